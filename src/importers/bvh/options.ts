// Apart from the importer, so that checking them does not load it.
import { type OptionSchemas, oneOf } from '../../../transforms/base/options.js';
import { APPLY_OPTIONS } from '../../../transforms/skeleton/apply/options.js';

export const POSITION_CHOICES = ['replace', 'add'] as const;
export const UP_CHOICES = ['y', 'z'] as const;

export type UpAxis = (typeof UP_CHOICES)[number];

/** What a BVH file leaves unsaid. */
export interface BvhOptions {
	/** The metres in one of the file's units, such as 0.01 for centimetres. By default it is guessed from the skeleton. */
	scale?: number;
	/** What position channels do to a joint's offset. By default they replace it, unless that would collapse the bones. */
	positions?: (typeof POSITION_CHOICES)[number];
	/** The axis that points up in the file's frames. The result has +Y up. By default a humanoid shows it, and else it is Y. */
	up?: 'y' | 'z';
}

export const BVH_OPTIONS = {
	scale: APPLY_OPTIONS.scale,
	positions: oneOf(POSITION_CHOICES),
	up: oneOf(UP_CHOICES),
} satisfies OptionSchemas<BvhOptions>;
