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
	'A JSON file with the edited output of --print-map, or with pairs: {"source bone": "target bone"}.',
);
const PRINT_MAP = switchFlag('printMap', 'Print the bones and chains that were found, as JSON, and write nothing.');
const LOCK_FEET = switchFlag('lockFeet', "Keep the feet planted on the floor whenever SOURCE's are planted.");
const LOCK_HANDS = switchFlag('lockHands', "Keep the hands together whenever SOURCE's are, as in a two-handed grip.");
const FLOOR = numberFlag(
	'floor',
	'Y',
	"The height of SOURCE's floor, in its units. Default: where its feet stand.",
	JOB_OPTIONS.floor,
);
const NAME_FROM_FILE = switchFlag(
	'nameFromFile',
	"Name every clip after SOURCE's file. By default, only unnamed clips are.",
);

export const retarget: Command = {
	name: 'retarget',
	summary: 'Transfer clips to a humanoid or a creature with a different skeleton',
	description:
		'Writes TARGET with the clips of SOURCE added. Clips keep their names, but with several sources or a glob they are named as in "clips add". Bones are detected by name and by the shape of the skeleton. Differences in axes, bind pose, facing, units and height are corrected. Creatures are matched by their bone chains: spine, neck, tail, legs, wings and fins.',
	examples: [
		'library.glb avatar.vrm --clip Walk --lock-feet -o walking.vrm',
		'"captures/*.bvh" hero.glb -o hero-animated.glb',
		'fox.glb horse.glb --lock-feet -o horse-animated.glb',
		'library.glb odd-rig.glb --print-map > map.json',
	],
	inputs: [
		{
			name: 'source',
			many: 'one or more',
			description: 'The rig that has the clips. It may be several paths or globs',
		},
		{ name: 'target', description: 'The rig to add the clips to' },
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
