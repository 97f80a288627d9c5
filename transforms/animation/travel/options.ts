import { aBoolean, aString, type OptionSchemas } from '../../base/options.js';
import type { Diagnosed, Reporting } from '../../base/transform.js';
import { CLIP_SELECTION, type ClipSelection } from '../../rig/select-clips.js';

export interface TravelOptions extends ClipSelection, Reporting<TravelReport> {
	/** The name of the node that travels. By default a humanoid's hips, or else the topmost joint of the body whose place is animated. */
	hips?: string;
	/** Also takes the change of heading, which is the turn about the vertical. */
	turn?: boolean;
}

export const TRAVEL_OPTIONS = {
	...CLIP_SELECTION,
	hips: aString,
	turn: aBoolean,
} satisfies OptionSchemas<TravelOptions>;

export interface TravelReport extends Diagnosed {
	hips: string;
	clips: {
		name: string;
		/** From the start of the travel to its end, in model units. */
		distance: number;
		/** With `turn`: from the first heading to the last. 90 takes +Z to +X, and whole circles count. */
		degrees?: number;
	}[];
}
