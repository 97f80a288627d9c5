import { aNumber, aString, listOf, type OptionSchemas, orInfinity } from '../../base/options.js';
import type { Diagnosed, Reporting } from '../../base/transform.js';
import type { Deviation } from '../../measure/deviation.js';
import { GATE_OPTIONS, type Gated } from '../../measure/gate.js';

export interface PruneJointsOptions extends Gated, Reporting<PruneJointsReport> {
	/** Names or globs of bones to remove, whatever that costs. Unless `maxJoints` is given too, no others go. */
	remove?: string[];
	/** Names or globs of bones that stay, also where `remove` matches them. */
	keep?: string[];
	/** The most joints that a skeleton keeps, from 1 up. Skins that share joints, or hang from one another, count as one. */
	maxJoints?: number;
}

export const PRUNE_OPTIONS = {
	remove: listOf(aString),
	keep: listOf(aString),
	maxJoints: orInfinity(aNumber({ least: 1, whole: true })),
	...GATE_OPTIONS,
} satisfies OptionSchemas<PruneJointsOptions>;

export interface PruneJointsReport extends Diagnosed {
	/** The nodes that are joints of some skin. */
	jointsBefore: number;
	jointsAfter: number;
	/** The names of the bones that are gone, those that were in no skin too. */
	removed: string[];
	/** The names of the bones that left the skins, and stay as plain nodes for what they hold. */
	demoted: string[];
	channelsRemoved: number;
	/** Channels that took on the motion of removed bones with fitted keys, since no exact ones exist. */
	channelsResampled: number;
	verticesReweighted: number;
	/** Bones that went and skin no mesh of this file, so that `deviation` leaves out what their loss costs. */
	bonesUnmeasured: number;
	/** Null where the step is exact. */
	deviation: Deviation | null;
}
