import { HIDE_CHOICES } from '../../transforms/avatar/hide-body.js';
import { parseDecimal } from '../codec/text.js';
import type { Command, Input } from './command.js';
import { choiceFlag, converted, pairsFlag, recordFlag } from './flags.js';
import { BONE_MAP, MODEL_OUTPUT } from './shared-flags.js';

const HIDE = choiceFlag(
	'hide',
	HIDE_CHOICES,
	'How to hide the body parts that clothes cover: mask the texture, also remove the triangles, or do not hide them. Default: texture.',
);
export const ATTACH = converted(
	pairsFlag(
		'attach',
		'FILE=NODE',
		'Attach a whole model to an attach point, a joint or any other named node.',
		(name) => name,
	),
	(pairs) => pairs.map(([file, node]) => ({ file, node })),
);
const MORPH = recordFlag(
	'morphs',
	'Name=VALUE',
	'Set the weight of a morph target, on every mesh that has a target of that name.',
	parseDecimal,
);

export const MERGE_FLAGS = [HIDE, ATTACH, MORPH, BONE_MAP];
export const CONTENT_INPUTS: Input = {
	name: 'content',
	many: 'any',
	description: 'Clothes, hair and props: gl_avatar content files, or ordinary exports',
};

export const merge: Command = {
	name: 'merge',
	summary: 'Merge a body and its clothes into one plain glTF file',
	description:
		'Binds each content file to the skeleton, joins clips that have the same name, and hides the body parts that clothes cover. ' +
		'The bones of files without gl_avatar are matched by name, humanoid role and position.',
	examples: [
		'body.glb coat.glb hat.glb -o avatar.glb',
		'rover.glb --attach drill.glb=ToolMount -o rover-with-drill.glb',
	],
	inputs: [
		{ name: 'skeleton', description: 'The file with the joints, the clips and usually the body' },
		CONTENT_INPUTS,
	],
	output: MODEL_OUTPUT,
	flags: MERGE_FLAGS,
};
