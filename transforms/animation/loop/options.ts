import { aNumber, aString, type OptionSchemas } from '../../base/options.js';
import type { Diagnosed, Reporting } from '../../base/transform.js';
import { CLIP_SELECTION, type ClipSelection } from '../../rig/select-clips.js';
import type { ClipChange } from '../clip-change.js';

export interface LoopClipsOptions extends ClipSelection, Reporting<LoopClipsReport> {
	/** The seconds before a clip's end that may change. By default 0.25, or half of a shorter clip. */
	blend?: number;
	/** The name of the node that travels, as for `inPlaceClips`. */
	hips?: string;
}

export const LOOP_OPTIONS = {
	...CLIP_SELECTION,
	blend: aNumber({ least: 0.01 }),
	hips: aString,
} satisfies OptionSchemas<LoopClipsOptions>;

export interface LoopClipsReport extends Diagnosed {
	clips: LoopedClip[];
}

export interface LoopedClip {
	name: string;
	/** The seconds that were blended. */
	blend: number;
	/** How many channels changed. None in a clip whose ends met. */
	channels: number;
	/** How far the blend moved the motion. */
	moved: ClipChange;
	/** What the hips gain in each round: a way over the ground in model units, and a turn about +Y. */
	travel: { distance: number; degrees: number };
}
