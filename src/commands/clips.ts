import { MIRROR_AXES } from '../../transforms/animation/mirror/options.js';
import { JOB_OPTIONS } from '../jobs/options.js';
import { oneModelCommand } from './batchable.js';
import type { Command } from './command.js';
import { choiceFlag, negatedFlag, numberFlag, switchFlag, textFlag } from './flags.js';
import { BONE_MAP, CLIPS, MODEL_OUTPUT, ONE_CLIP } from './shared-flags.js';

const TO = textFlag('to', 'NAME', 'The new name.');
const START = numberFlag('start', 'S', 'Where the kept span starts, in seconds. Default: 0.', JOB_OPTIONS.start);
const END = numberFlag('end', 'S', "Where it ends. Default: the clip's end.", JOB_OPTIONS.end);
const BLEND = numberFlag(
	'blend',
	'S',
	'The seconds before the end that may change. Default: 0.25, or half of a shorter clip.',
	JOB_OPTIONS.blend,
);
const HIPS = textFlag(
	'hips',
	'NODE',
	"The node that travels. Default: a humanoid's hips, or the topmost joint that moves about.",
);

const HUMANOID_MAP = textFlag(
	'boneMap',
	'FILE',
	'For a .vrma: the bones that are not found, as the "source" of a map for "retarget".',
);
const FLOOR = numberFlag(
	'floor',
	'Y',
	'For a .vrma: the height of the input\'s floor, as for "retarget".',
	JOB_OPTIONS.floor,
);

const add: Command = {
	name: 'clips add',
	summary: 'Add the clips of other files, bound by bone name',
	description:
		'For files with the same skeleton; "retarget" is for another. Units and the up axis are converted. A clip whose name is taken, or is "mixamo.com", is named after its file.',
	examples: ['hero.glb walk.glb run.glb -o hero-animated.glb', 'hero.fbx "mixamo/*.fbx" -o hero.glb'],
	inputs: [
		{ name: 'model', description: 'The model to add them to' },
		{ name: 'file', many: 'one or more', description: 'Models that have the clips, or globs' },
	],
	output: MODEL_OUTPUT,
	flags: [CLIPS, BONE_MAP, negatedFlag('convert', 'Copy the keys as they are, whatever their units and axes.')],
};

export const CLIP_COMMANDS: Command[] = [
	add,
	oneModelCommand({
		name: 'clips extract',
		summary: 'Write a file with only the bones and clips',
		description:
			'Leaves out meshes, materials and images. "clips add" and "retarget" read the result. An output that ends in .vrma is a VRM animation, which any humanoid can become.',
		examples: ['hero.glb --clip Walk -o walk.glb', 'wave.bvh -o wave.vrma'],
		flags: [CLIPS, HUMANOID_MAP, FLOOR],
	}),
	oneModelCommand({
		name: 'clips remove',
		summary: 'Remove clips',
		description: 'Removes the named clips, or all, with the keys that only they used.',
		examples: ['hero.glb --clip TPose -o hero.glb'],
		flags: [CLIPS],
	}),
	oneModelCommand({
		name: 'clips rename',
		summary: 'Rename a clip',
		description: 'Gives one clip a name that no other has.',
		examples: ['hero.glb --clip mixamo.com --to Walk -o hero.glb'],
		flags: [ONE_CLIP, TO],
	}),
	oneModelCommand({
		name: 'clips trim',
		summary: 'Keep a span of clips',
		description:
			'Cuts each clip to the span, and moves that to start at 0. Every track gets a key at both cuts, so it plays as it did.',
		examples: ['hero.glb --clip Jump --start 0.4 --end 1.2 -o hero.glb'],
		flags: [CLIPS, START, END],
	}),
	oneModelCommand({
		name: 'clips in-place',
		summary: 'Take the travel over the ground out of clips',
		description:
			'Removes the horizontal travel of the hips and the nodes above them. Bobbing stays, and so does the sway of a steady walk.',
		examples: ['hero.glb --clip Run -o hero.glb'],
		flags: [
			CLIPS,
			HIPS,
			switchFlag('heading', 'Also remove the turn about the vertical, so that a clip faces as it starts.'),
		],
	}),
	oneModelCommand({
		name: 'clips root-motion',
		summary: "Move the hips' travel to a root node",
		description: 'For engines that drive a character by its root. The motion in the world stays the same.',
		examples: ['hero.glb -o hero.glb'],
		flags: [CLIPS, HIPS, switchFlag('heading', 'Also move the turn about the vertical to the root.')],
	}),
	oneModelCommand({
		name: 'clips loop',
		summary: 'Make clips end as they start',
		description:
			'Blends the end of each clip to the pose and the velocity of its start, and says how far that moved the motion. The travel over the ground stays, and so does a turn.',
		examples: ['hero.glb --clip Walk --blend 0.3 -o hero.glb'],
		flags: [CLIPS, BLEND, HIPS],
	}),
	oneModelCommand({
		name: 'clips mirror',
		summary: 'Swap the left and the right of clips',
		description:
			'Replaces each clip with its mirror image. Bones and morph targets are paired by name or by place, and may have any axes. Twice gives a clip back.',
		examples: ['hero.glb --clip Wave -o left-handed.glb'],
		flags: [
			CLIPS,
			choiceFlag('axis', MIRROR_AXES, 'The axis that runs from side to side. Default: found from the bones.'),
			textFlag('boneMap', 'FILE', 'JSON that pairs the bones that are not found: {"left bone": "right bone"}.'),
		],
	}),
	oneModelCommand({
		name: 'clips ground',
		summary: 'Put the soles on the floor',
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
