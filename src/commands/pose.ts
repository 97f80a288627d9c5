import { JOB_OPTIONS } from '../jobs/options.js';
import { oneModelCommand } from './batchable.js';
import { numberFlag, switchFlag } from './flags.js';
import { ONE_CLIP } from './shared-flags.js';

const TIME = numberFlag('time', 'S', 'The time in the clip, in seconds. Default: 0.', JOB_OPTIONS.time);
const STATIC = switchFlag(
	'static',
	'Bake skinning and morph targets into the vertices, and remove the skins, morph targets and clips.',
);

export const pose = oneModelCommand({
	name: 'pose',
	summary: 'Make one frame of a clip the rest pose',
	description:
		'Sets the node transforms and morph weights to their values at one time in a clip. With --static, the result is a static mesh. If --static is given without --clip and --time, the rest pose is baked.',
	examples: [
		'hero.glb --clip Walk --time 0.25 -o mid-stride.glb',
		'hero.glb --clip Wave --time 1 --static -o statue.glb',
	],
	flags: [ONE_CLIP, TIME, STATIC],
});
