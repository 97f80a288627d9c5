import { aBoolean, aString, type OptionSchemas } from '../../base/options.js';
import type { Diagnosed, Reporting } from '../../base/transform.js';
import { CLIP_SELECTION, type ClipSelection } from '../../rig/select-clips.js';

export interface TravelOptions extends ClipSelection, Reporting<TravelReport> {
	/**
	 * The name of the node that carries the root motion. Default: a humanoid's hips, or else the topmost joint of the
	 * body whose position is animated.
	 */
	hips?: string;
	/** Also treats rotation about the vertical axis as root motion. */
	turn?: boolean;
	/** First moves each clip horizontally, so that it starts where the model rests. A trimmed capture needs that. */
	center?: boolean;
}

export const TRAVEL_OPTIONS = {
	...CLIP_SELECTION,
	hips: aString,
	turn: aBoolean,
	center: aBoolean,
} satisfies OptionSchemas<TravelOptions>;

export interface TravelReport extends Diagnosed {
	/** The name of the node that the root motion was taken from. */
	hips: string;
	/**
	 * For each clip, the `distance` from the start of its root motion to the end, in model units. With `turn`, `degrees`
	 * is the change of heading: 90 turns +Z to +X, and whole circles count.
	 */
	clips: {
		name: string;
		/** From the start of the travel to its end, in model units. */
		distance: number;
		/** With `turn`: from the first heading to the last. 90 takes +Z to +X, and whole circles count. */
		degrees?: number;
		/** With `center`: how far the whole clip was moved, in model units. */
		shift?: number;
	}[];
}
