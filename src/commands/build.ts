import { BAKE_FLAGS } from './bake.js';
import type { Command } from './command.js';
import { negatedFlag } from './flags.js';
import { CONTENT_INPUTS, MERGE_FLAGS } from './merge.js';
import { MAX_DEVIATION, MODEL_OUTPUT } from './shared-flags.js';
import { STRICT_FLAGS } from './strict.js';
import { WEIGHTS_FLAGS } from './weights.js';

const FLAGS = [
	...MERGE_FLAGS,
	negatedFlag('bake', 'Do not bake the articulations.'),
	...BAKE_FLAGS,
	negatedFlag('strict', 'Do not make the skins strict.'),
	...STRICT_FLAGS,
	negatedFlag('weights', 'Do not sort or normalise the weights.'),
	...WEIGHTS_FLAGS,
	MAX_DEVIATION,
];

export const build: Command = {
	name: 'build',
	summary: 'Build a finished model: run merge, bake, strict and weights',
	description:
		'Merges the content files into the model, repairs validator errors, bakes articulations, makes the skins strict ' +
		'and sorts the weights. A step that moves any vertex warns, and says how far.',
	examples: [
		'body.gltf dress.gltf hair.gltf -o avatar.glb',
		'hero.glb --limit 4 --max-deviation 1e-3 -o hero.build.glb',
	],
	inputs: [{ name: 'model', description: 'Any model, or the skeleton file of an avatar' }, CONTENT_INPUTS],
	output: MODEL_OUTPUT,
	flags: FLAGS,
};
