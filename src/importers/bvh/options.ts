// Apart from the importer, so that checking them does not load it.
import { type OptionSchemas, oneOf } from '../../../transforms/base/options.js';
import { APPLY_OPTIONS } from '../../../transforms/skeleton/apply/options.js';

export const POSITION_CHOICES = ['replace', 'add'] as const;
export const UP_CHOICES = ['y', 'z'] as const;

export type UpAxis = (typeof UP_CHOICES)[number];

/** What a BVH file does not record. */
export interface BvhOptions {
	/** The length of one unit of the file in metres, such as 0.01. By default it is guessed from the skeleton. */
	scale?: number;
	/**
	 * Whether position channels replace a joint's offset or are added to it. By default they replace it, unless that
	 * would collapse the bones.
	 */
	positions?: (typeof POSITION_CHOICES)[number];
	/**
	 * The axis that points up in the file. The result has +Y up. By default it is detected from a humanoid, or else is Y.
	 */
	up?: 'y' | 'z';
}

export const BVH_OPTIONS = {
	scale: APPLY_OPTIONS.scale,
	positions: oneOf(POSITION_CHOICES),
	up: oneOf(UP_CHOICES),
} satisfies OptionSchemas<BvhOptions>;
