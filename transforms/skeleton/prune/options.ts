import { aNumber, aString, listOf, type OptionSchemas, orInfinity } from '../../base/options.js';
import type { Diagnosed, Reporting } from '../../base/transform.js';
import type { Deviation } from '../../measure/deviation.js';
import { GATE_OPTIONS, type Gated } from '../../measure/gate.js';

export interface PruneJointsOptions extends Gated, Reporting<PruneJointsReport> {
	/**
	 * Names or globs of bones to remove, even if that moves vertices. No other bones are removed, unless `maxJoints` is
	 * given too.
	 */
	remove?: string[];
	/** Names or globs of bones that are never removed, even if `remove` matches them. */
	keep?: string[];
	/**
	 * The maximum number of joints in a skeleton, from 1 up. Skins that share joints, or are nested in one another, count
	 * as one skeleton.
	 */
	maxJoints?: number;
}

export const PRUNE_OPTIONS = {
	remove: listOf(aString),
	keep: listOf(aString),
	maxJoints: orInfinity(aNumber({ least: 1, whole: true })),
	...GATE_OPTIONS,
} satisfies OptionSchemas<PruneJointsOptions>;

export interface PruneJointsReport extends Diagnosed {
	/** The number of nodes that were joints of a skin. */
	jointsBefore: number;
	/** The number of joints that remain. */
	jointsAfter: number;
	/** The names of the removed bones, including those that were in no skin. */
	removed: string[];
	/**
	 * The names of the bones that were taken out of the skins, but remain as plain nodes because something needs them.
	 */
	demoted: string[];
	/** The number of animation channels that were removed. */
	channelsRemoved: number;
	/** The number of channels that were resampled to include the motion of removed bones. */
	channelsResampled: number;
	/** The number of vertices whose weights changed. */
	verticesReweighted: number;
	/** The number of removed bones that skin no mesh in this file. `deviation` does not include their effect. */
	bonesUnmeasured: number;
	/** The deviation, or null if the step was exact. */
	deviation: Deviation | null;
}
