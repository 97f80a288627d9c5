import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { loadRetarget } from '../jobs/clip-jobs.js';
import { JOB_OPTIONS } from '../jobs/options.js';
import { printableJson } from '../messages/messages.js';
import type { Command } from './command.js';
import { numberFlag, switchFlag, textFlag } from './flags.js';
import { CLIPS, MODEL_OUTPUT } from './shared-flags.js';

const BONE_MAP = textFlag(
	'boneMap',
	'FILE',
	'The output of --print-map, edited; or JSON pairs {"source bone": "target bone"}.',
);
const PRINT_MAP = switchFlag('printMap', 'Print the bones and chains that were found, as JSON, and write nothing.');
const LOCK_FEET = switchFlag('lockFeet', "Plant the soles on the floor wherever SOURCE's are planted.");
const LOCK_HANDS = switchFlag('lockHands', "Keep the hands together wherever SOURCE's are, as on a two-handed grip.");
const FLOOR = numberFlag(
	'floor',
	'Y',
	"The height of SOURCE's floor, in its units. Default: where its feet stand.",
	JOB_OPTIONS.floor,
);
const NAME_FROM_FILE = switchFlag('nameFromFile', "Name the clips after SOURCE's file, as a clip with no name is.");

export const retarget: Command = {
	name: 'retarget',
	summary: "Give a humanoid or a creature another's clips",
	description:
		'Writes TARGET with SOURCE\'s clips, under their names. With several sources or a glob, they are named as "clips add" names them. Bones are found by name and by the shape of the skeleton; axes, bind pose, facing, units and height are corrected. Creatures are paired by their chains: spine, neck, tail, legs, wings and fins.',
	examples: [
		'library.glb avatar.vrm --clip Walk --lock-feet -o walking.vrm',
		'"captures/*.bvh" hero.glb -o hero-animated.glb',
		'fox.glb horse.glb --lock-feet -o horse-animated.glb',
		'library.glb odd-rig.glb --print-map > map.json',
	],
	inputs: [
		{ name: 'source', many: 'one or more', description: 'The rig that has the clips; or many, or globs' },
		{ name: 'target', description: 'The rig that gets them' },
	],
	output: { ...MODEL_OUTPUT, unless: PRINT_MAP },
	flags: [CLIPS, LOCK_FEET, LOCK_HANDS, FLOOR, NAME_FROM_FILE, BONE_MAP, PRINT_MAP],
	async answer(context) {
		const { document, options } = await loadRetarget(context);
		const [source, ...others] = options.source ? [options.source] : (options.sources ?? []);
		if (others.length > 0) throw new RigError('USAGE', '--print-map takes one source.');
		const { findHumanoids } = await import('../../transforms/retarget/find-humanoids.js');
		return { lines: [printableJson(findHumanoids(source, document, { boneMap: options.boneMap }))] };
	},
};
