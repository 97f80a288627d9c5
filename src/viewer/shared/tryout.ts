// A tryout is a run of `retarget`, `optimize` or `check --fit` on the open model, for the panel that shows its result.
import type { PokeThrough } from '../../../transforms/fit/poke-through.js';
import type { Rotation, Vector } from '../../../transforms/math/rotation.js';
import type { DeviationInstant } from '../../../transforms/measure/trials.js';

/** Nodes go by their indices in their files. */
export interface Retargeted {
	/** For each new clip, the index of the source's. The new ones are the target's last. */
	clips: number[];
	pairs: { target: number; sources: number[]; part?: string }[];
	/** From the source's world to the target's: a point's way from the first anchor is turned and scaled. */
	turn: Rotation;
	scale: number;
	anchors: [Vector, Vector];
}

export interface Optimized {
	/** The cells of the table that the command prints, with its head. */
	table: string[][];
	/** The line above that table. */
	deviation: string;
	/** Where the most was lost, if anything was. */
	worst?: DeviationInstant;
}

export interface Fitted {
	/** Null where it could not be measured. */
	fit: PokeThrough | null;
	/** The finding that the command prints. */
	message: string;
	/** The names of the nodes that were taken for the body. */
	body: string[];
	/** The spots that the figure is taken from. */
	covered: number[];
}

export interface Details {
	retarget: Retargeted;
	optimize: Optimized;
	check: Fitted;
}
