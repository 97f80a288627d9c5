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
		'Resets the transforms of the nodes above the skeleton to the identity, and gives the joints a scale of 1. Meshes, props and clips are adjusted, so the model looks and moves as before.',
	examples: ['mixamo.glb -o hero.glb', 'hero.glb --scale 1.1 --turn 180 -o hero.glb'],
	flags: [
		numberFlag('scale', 'X', 'Also resize the whole model about the origin, by this factor.', JOB_OPTIONS.scale),
		numberFlag('turn', 'DEGREES', 'Also rotate the whole model about the Y axis. 90 turns +Z to +X.', JOB_OPTIONS.turn),
	],
});

const prune = oneModelCommand({
	name: 'skeleton prune',
	summary: 'Remove unused joints, named joints, or joints over a limit',
	description:
		'By default, removes only bones that affect no vertex, such as end bones and IK helpers. With --remove or --max-joints, the weights and motion of removed bones go to the remaining ones, and the error is measured.',
	examples: [
		'hero.glb -o lean.glb',
		'hero.glb --remove "*Hand*" --keep "*Hand" -o mittens.glb',
		'hero.glb --max-joints 24 -o crowd.glb',
	],
	flags: [
		listFlag('remove', 'GLOB', 'Remove these bones, even if that moves vertices.'),
		listFlag('keepJoints', 'GLOB', 'Never remove these bones.'),
		numberFlag(
			'maxJoints',
			'N',
			'The maximum number of joints in a skeleton. The weights of removed joints are refitted to the others.',
			JOB_OPTIONS.maxJoints,
		),
		MAX_DEVIATION,
	],
});

const rename = oneModelCommand({
	name: 'skeleton rename',
	summary: 'Rename bones to a convention or by a map, or strip their prefixes',
	description:
		'Renames bones, and moves nothing. Run the same command on the model and on its clip files. Content files still fit a renamed skeleton file.',
	examples: ['hero.glb --to unreal -o out/hero.glb', 'hero.glb walk.glb run.glb --strip-prefix -o out/'],
	flags: [
		choiceFlag('to', CONVENTION_NAMES, "Give a humanoid's bones the names of this convention."),
		textFlag('boneMap', 'FILE', 'A JSON file of new names, which overrides the other options: {"old": "new"}.'),
		switchFlag('stripPrefix', 'Drop prefixes such as "mixamorig:", "Bip01 " and "DEF-".'),
	],
});

const rest = oneModelCommand({
	name: 'skeleton rest',
	summary: 'Change the rest pose to a T-pose, an A-pose or the bind pose',
	description:
		'Poses the joints without changing the bind pose, and every clip plays as before. To bind the meshes in the new pose, run "strict --bind-pose rest" afterwards.',
	examples: ['hero.glb --pose t -o hero.glb', 'fox.glb --pose bind -o fox.glb'],
	flags: [
		choiceFlag(
			'pose',
			REST_POSES,
			'The new rest pose, which must be given. The T-pose and the A-pose need a humanoid. The bind pose works for any rig with a skin.',
		),
		textFlag('boneMap', 'FILE', 'A JSON file that names humanoid bones that are not detected: {"hips": "Pelvis"}.'),
	],
});

export const SKELETON_COMMANDS: Command[] = [apply, prune, rename, rest];
