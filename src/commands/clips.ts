import { MIRROR_AXES } from '../../transforms/animation/mirror/options.js';
import { JOB_OPTIONS } from '../jobs/options.js';
import { oneModelCommand } from './batchable.js';
import type { Command } from './command.js';
import { choiceFlag, negatedFlag, numberFlag, switchFlag, textFlag } from './flags.js';
import { BONE_MAP, CLIPS, MODEL_OUTPUT, ONE_CLIP } from './shared-flags.js';

const TO = textFlag('to', 'NAME', 'The new name.');
const START = numberFlag('start', 'S', 'The start of the range to keep, in seconds. Default: 0.', JOB_OPTIONS.start);
const END = numberFlag(
	'end',
	'S',
	'The end of the range to keep, in seconds. Default: the end of the clip.',
	JOB_OPTIONS.end,
);
const BLEND = numberFlag(
	'blend',
	'S',
	'The length of the blend at the end of the clip, in seconds. Default: 0.25, or half of a shorter clip.',
	JOB_OPTIONS.blend,
);
const HIPS = textFlag(
	'hips',
	'NODE',
	"The node that carries the root motion. Default: a humanoid's hips, or else the topmost joint whose position is animated.",
);

const CENTER = switchFlag(
	'center',
	'First move each clip horizontally, so that it starts where the model rests. Use it on a trimmed capture.',
);

const HUMANOID_MAP = textFlag(
	'boneMap',
	'FILE',
	'For .vrma output: a bone map in the format of "retarget", whose "source" names the bones that are not detected.',
);
const FLOOR = numberFlag(
	'floor',
	'Y',
	"For .vrma output: the height of the input's floor, in its own units. Default: where its feet stand.",
	JOB_OPTIONS.floor,
);

const add: Command = {
	name: 'clips add',
	summary: 'Add the clips of other files, matching bones by name',
	description:
		'Copies clips from files that have the same skeleton as the model, and converts their units and up axis. For a different skeleton, use "retarget". A clip whose name is already in use, or is "mixamo.com", is named after its file.',
	examples: ['hero.glb walk.glb run.glb -o hero-animated.glb', 'hero.fbx "mixamo/*.fbx" -o hero.glb'],
	inputs: [
		{ name: 'model', description: 'The model to add the clips to' },
		{ name: 'file', many: 'one or more', description: 'The files that have the clips, as paths or globs' },
	],
	output: MODEL_OUTPUT,
	flags: [CLIPS, BONE_MAP, negatedFlag('convert', 'Copy the keys unchanged, without converting their units and axes.')],
};

export const CLIP_COMMANDS: Command[] = [
	add,
	oneModelCommand({
		name: 'clips extract',
		summary: 'Write a file with only the bones and clips',
		description:
			'Writes the clips without meshes, materials or images, for use with "clips add" and "retarget". If the output ends in .vrma, the clips of any humanoid are converted to a VRM animation.',
		examples: ['hero.glb --clip Walk -o walk.glb', 'wave.bvh -o wave.vrma'],
		flags: [CLIPS, HUMANOID_MAP, FLOOR],
	}),
	oneModelCommand({
		name: 'clips remove',
		summary: 'Remove clips',
		description: 'Removes the clips named with --clip, or else all clips, and any key data that is no longer used.',
		examples: ['hero.glb --clip TPose -o hero.glb'],
		flags: [CLIPS],
	}),
	oneModelCommand({
		name: 'clips rename',
		summary: 'Rename a clip',
		description: 'Renames one clip. No other clip may have the new name.',
		examples: ['hero.glb --clip mixamo.com --to Walk -o hero.glb'],
		flags: [ONE_CLIP, TO],
	}),
	oneModelCommand({
		name: 'clips trim',
		summary: 'Trim clips to a time range',
		description:
			'Cuts each clip to the range, and shifts it to start at 0. Every track gets a key at both cuts, so the motion in the range is unchanged.',
		examples: ['hero.glb --clip Jump --start 0.4 --end 1.2 -o hero.glb'],
		flags: [CLIPS, START, END],
	}),
	oneModelCommand({
		name: 'clips in-place',
		summary: 'Remove root motion, so that clips play in place',
		description:
			'Removes the horizontal movement of the hips and their ancestors. Vertical movement is kept, and so is the sway of a steady walk.',
		examples: ['hero.glb --clip Run -o hero.glb'],
		flags: [
			CLIPS,
			HIPS,
			switchFlag(
				'heading',
				'Also remove rotation about the vertical axis, so that the character keeps its starting heading.',
			),
			CENTER,
		],
	}),
	oneModelCommand({
		name: 'clips root-motion',
		summary: "Move the hips' horizontal movement to a root node",
		description:
			'Extracts root motion, for engines that move a character by its root node. The motion in world space is unchanged.',
		examples: ['hero.glb -o hero.glb'],
		flags: [CLIPS, HIPS, switchFlag('heading', 'Also move rotation about the vertical axis to the root.'), CENTER],
	}),
	oneModelCommand({
		name: 'clips loop',
		summary: 'Make clips loop seamlessly',
		description:
			'Blends the end of each clip into the pose and velocity of its start, and reports how much that changed the motion. Root motion, including any turn, is kept.',
		examples: ['hero.glb --clip Walk --blend 0.3 -o hero.glb'],
		flags: [CLIPS, BLEND, HIPS],
	}),
	oneModelCommand({
		name: 'clips mirror',
		summary: 'Mirror clips from left to right',
		description:
			'Replaces each clip with its mirror image. Bones and morph targets are paired by name or position, and bones may have any local axes. Mirroring twice restores the original.',
		examples: ['hero.glb --clip Wave -o left-handed.glb'],
		flags: [
			CLIPS,
			choiceFlag('axis', MIRROR_AXES, 'The axis that runs from side to side. Default: detected from the bones.'),
			textFlag(
				'boneMap',
				'FILE',
				'A JSON file that pairs bones that are not paired automatically: {"left bone": "right bone"}.',
			),
		],
	}),
	oneModelCommand({
		name: 'clips ground',
		summary: 'Move clips so that the feet stand on the floor',
		description:
			'Raises or lowers each clip as a whole, so that the soles of the mesh stand on the floor. A jump keeps its height.',
		examples: ['capture.bvh --lock-feet -o walk.glb'],
		flags: [
			CLIPS,
			switchFlag('lockFeet', 'Also bend the legs, so that a planted foot stays on the floor and does not slide.'),
			numberFlag('floor', 'Y', "The floor's height. Default: 0.", JOB_OPTIONS.floor),
		],
	}),
];
