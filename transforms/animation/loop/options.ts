import { aNumber, aString, type OptionSchemas } from '../../base/options.js';
import type { Diagnosed, Reporting } from '../../base/transform.js';
import { CLIP_SELECTION, type ClipSelection } from '../../rig/select-clips.js';
import type { ClipChange } from '../clip-change.js';

export interface LoopClipsOptions extends ClipSelection, Reporting<LoopClipsReport> {
	/** The length of the blend at the end of a clip, in seconds. Default: 0.25, or half of a shorter clip. */
	blend?: number;
	/** The name of the node that carries the root motion, as for `inPlaceClips`. */
	hips?: string;
}

export const LOOP_OPTIONS = {
	...CLIP_SELECTION,
	blend: aNumber({ least: 0.01 }),
	hips: aString,
} satisfies OptionSchemas<LoopClipsOptions>;

export interface LoopClipsReport extends Diagnosed {
	/** One entry for each selected clip. */
	clips: LoopedClip[];
}

export interface LoopedClip {
	/** The name of the clip. */
	name: string;
	/** The seconds that were blended. */
	blend: number;
	/** The number of channels that changed. It is 0 for a clip that already looped. */
	channels: number;
	/** How much the blend changed the motion. */
	moved: ClipChange;
	/** The root motion of one cycle. */
	travel: {
		/** The horizontal distance, in model units. */
		distance: number;
		/** The rotation about +Y. */
		degrees: number;
	};
}
