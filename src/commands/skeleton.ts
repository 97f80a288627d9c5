import { CONVENTION_NAMES } from '../../transforms/skeleton/rename/conventions.js';
import { REST_POSES } from '../../transforms/skeleton/rest/options.js';
import { JOB_OPTIONS } from '../jobs/options.js';
import { oneModelCommand } from './batchable.js';
import type { Command } from './command.js';
import { choiceFlag, listFlag, numberFlag, switchFlag, textFlag } from './flags.js';
import { MAX_DEVIATION } from './shared-flags.js';

const apply = oneModelCommand({
	name: 'skeleton apply',
	summary: "Apply the armature's transform and the joints' scales",
	description:
		'Makes the nodes above the skeleton the identity, and gives the joints a scale of 1. Meshes, props and clips follow, so the model looks and moves as it did.',
	examples: ['mixamo.glb -o hero.glb', 'hero.glb --scale 1.1 --turn 180 -o hero.glb'],
	flags: [
		numberFlag('scale', 'X', 'Also resize the whole model about the origin, by this factor.', JOB_OPTIONS.scale),
		numberFlag('turn', 'DEGREES', 'Also turn the whole model about the Y axis. 90 takes +Z to +X.', JOB_OPTIONS.turn),
	],
});

const prune = oneModelCommand({
	name: 'skeleton prune',
	summary: 'Remove joints that move nothing, are named, or cost least',
	description:
		'By default, removes only bones whose loss moves nothing, such as end bones and IK helpers. Other bones hand on their weights and motion, and what that costs is measured.',
	examples: [
		'hero.glb -o lean.glb',
		'hero.glb --remove "*Hand*" --keep "*Hand" -o mittens.glb',
		'hero.glb --max-joints 24 -o crowd.glb',
	],
	flags: [
		listFlag('remove', 'GLOB', 'Remove these bones, whatever that costs.'),
		listFlag('keepJoints', 'GLOB', 'Never remove these bones.'),
		numberFlag(
			'maxJoints',
			'N',
			'The most joints that a skeleton keeps. The rest are refitted.',
			JOB_OPTIONS.maxJoints,
		),
		MAX_DEVIATION,
	],
});

const rename = oneModelCommand({
	name: 'skeleton rename',
	summary: "Rename bones to Mixamo's, Unreal's or VRM's names, by a map, or without a prefix",
	description:
		'Nothing moves. Give files of clips the same command as their model. Content files fit a renamed skeleton file as they are.',
	examples: ['hero.glb --to unreal -o out/hero.glb', 'hero.glb walk.glb run.glb --strip-prefix -o out/'],
	flags: [
		choiceFlag('to', CONVENTION_NAMES, "Give a humanoid's bones the names of this convention."),
		textFlag('boneMap', 'FILE', 'JSON that gives new names, and wins over the other options: {"old": "new"}.'),
		switchFlag('stripPrefix', 'Drop prefixes such as "mixamorig:", "Bip01 " and "DEF-".'),
	],
});

const rest = oneModelCommand({
	name: 'skeleton rest',
	summary: 'Change the rest pose to a T-pose, an A-pose or the bind pose',
	description:
		'Only the joints move, and every clip plays as before. To bind the meshes in the new pose, follow it with strict --bind-pose rest.',
	examples: ['hero.glb --pose t -o hero.glb', 'fox.glb --pose bind -o fox.glb'],
	flags: [
		choiceFlag('pose', REST_POSES, 'Required. t and a straighten a humanoid. bind is for any rig with a skin.'),
		textFlag('boneMap', 'FILE', 'JSON that names the humanoid bones that are not found: {"hips": "Pelvis"}.'),
	],
});

export const SKELETON_COMMANDS: Command[] = [apply, prune, rename, rest];
