import { FIT_OPTIONS, WEIGHT_SOURCES } from '../../transforms/fit/fit-options.js';
import type { Command } from './command.js';
import { choiceFlag, negatedFlag, numberFlag, textFlag } from './flags.js';
import { BONE_MAP, MODEL_OUTPUT } from './shared-flags.js';

// A build has options that are named `weights` and `morphs`, and mean something else.
const WEIGHTS = {
	...choiceFlag(
		'weights',
		WEIGHT_SOURCES,
		"Which meshes get the body's weights: those that have no weights (auto), all (transfer), or none (keep). Default: auto.",
	),
	option: 'weightSource',
};
const NO_MORPHS = {
	...negatedFlag('carriesMorphs', "Do not transfer the body's morph targets to the garment."),
	name: 'no-morphs',
};
const FROM_BODY = textFlag('fromBody', 'FILE', 'The body that the garment was made for, if it was not made for BODY.');
const CLEARANCE = numberFlag(
	'clearance',
	'X',
	"Push the cloth out until it is at least this far from the skin, in the body's units.",
	FIT_OPTIONS.clearance,
);
const LIMIT = numberFlag(
	'limit',
	'N',
	'The maximum number of influences transferred to a vertex. Default: 4.',
	FIT_OPTIONS.limit,
);

export const fit: Command = {
	name: 'fit',
	summary: 'Fit a garment to a body: transfer weights, morph targets and proportions',
	description:
		'Writes GARMENT skinned to the skeleton of BODY, ready for "build" and "split". The vertex order is unchanged. Reports how much skin pokes through the cloth.',
	examples: [
		'body.glb coat.glb -o coat-fitted.glb',
		'tall.glb dress.glb --from-body short.glb --clearance 0.003 -o dress-tall.glb',
	],
	inputs: [
		{ name: 'body', description: 'The skinned body that will wear the garment' },
		{ name: 'garment', description: 'The garment, with or without weights' },
	],
	output: MODEL_OUTPUT,
	flags: [WEIGHTS, FROM_BODY, CLEARANCE, NO_MORPHS, LIMIT, BONE_MAP],
};
