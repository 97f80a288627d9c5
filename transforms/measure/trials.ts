// The states in which two models are compared.
import type { Clip } from '../rig/clip.js';
import type { Instant } from '../rig/pose.js';
import type { RigSnapshot } from '../rig/snapshot.js';
import { seededInstant, seededMorph, thin } from './instants.js';
import { pairJoints } from './pairing.js';
import { listTrialTimes } from './trial-times.js';

const SEEDED_POSES = 8;
/** Vertices to deform in all, which bounds the instants that a clip gets. */
const VERTEX_BUDGET = 6e6;
const LEAST_INSTANTS = 6;
const PAIRING_TRIALS = 7;

/** Where the largest deviation was seen. */
export interface DeviationInstant {
	/**
	 * The kind of pose. `morphed` is the rest pose with morph targets applied, and `seeded` is a repeatable random pose.
	 */
	pose: 'rest' | 'clip' | 'morphed' | 'seeded';
	/** The name of the clip, for a pose from a clip. */
	clip?: string;
	/** The time in that clip, in seconds. */
	time?: number;
	/** Set where the time is the last before a STEP key. */
	beforeKey?: true;
	/** The index of the morph target that is on alone, at weight 1. Without it, all are partly on. */
	target?: number;
}

export interface Trial {
	where: DeviationInstant;
	instants: [Instant, Instant];
}

export type SeededPair = (seed: number) => [Instant, Instant];

export interface Trials {
	rest: Trial;
	played: Map<[Clip, Clip], Trial[]>;
	morphed: Trial[];
	/** One for each morph target. They count for the largest distance, but would swamp the mean square. */
	targets: Trial[];
	seeded: Trial[];
}

export function listTrials(
	a: RigSnapshot,
	b: RigSnapshot,
	clips: readonly [Clip, Clip][],
	tolerance: number,
	seededPair?: SeededPair,
): Trials {
	const trial = (where: DeviationInstant, forA: Instant, forB: Instant): Trial => ({
		where,
		instants: [
			{ offsets: a.offsets, ...forA },
			{ offsets: b.offsets, ...forB },
		],
	});
	const work = a.drawn.reduce((sum, { geometry }) => sum + geometry.count, 5 * a.rig.nodes.length);
	const most = Math.max(LEAST_INSTANTS, Math.floor(VERTEX_BUDGET / work / clips.length));
	const play = (pair: [Clip, Clip]) =>
		listTrialTimes(pair, most).map(({ time, beforeKey }) => {
			const where: DeviationInstant = { pose: 'clip', clip: pair[0].name, time, ...(beforeKey && { beforeKey }) };
			return trial(where, { clip: pair[0], time }, { clip: pair[1], time });
		});
	const morph = seededMorph(0);
	const weights = [...a.rig.restWeights.values(), ...b.rig.restWeights.values()];
	const targetCount = weights.reduce((count, { length }) => Math.max(count, length), 0);
	const alone = (target: number) => {
		const instant = { morph: (each: number) => Number(each === target) };
		return trial({ pose: 'morphed', target }, instant, instant);
	};
	return {
		rest: trial({ pose: 'rest' }, {}, {}),
		played: new Map(clips.map((pair) => [pair, play(pair)])),
		morphed: targetCount > 0 ? [trial({ pose: 'morphed' }, { morph }, { morph })] : [],
		targets: Array.from({ length: targetCount }, (_, target) => alone(target)),
		seeded: a.joints.size > 0 ? listSeeded(seededPair ?? pairSeeded(a, b, tolerance)) : [],
	};
}

/** A few of the trials, which tell primitives that are alike apart. */
export function listProbeTrials({ rest, played, morphed, seeded }: Trials): Trial[] {
	return thin([rest, ...[...played.values()].flat(), ...morphed, ...seeded], PAIRING_TRIALS);
}

/** A trial in a clip, moved to another time. */
export function trialAtTime({ where, instants: [forA, forB] }: Trial, time: number): Trial {
	return {
		where: { pose: where.pose, clip: where.clip, time },
		instants: [
			{ ...forA, time },
			{ ...forB, time },
		],
	};
}

function pairSeeded(a: RigSnapshot, b: RigSnapshot, tolerance: number): SeededPair {
	const joints = pairJoints(a, b, tolerance);
	const [keysA, keysB] = [0, 1].map((side) => new Map(joints.map((pair, key) => [pair[side], key])));
	return (seed) => [seededInstant(a, keysA, seed), seededInstant(b, keysB, seed)];
}

function listSeeded(pairOf: SeededPair): Trial[] {
	return Array.from({ length: SEEDED_POSES }, (_, seed) => ({ where: { pose: 'seeded' }, instants: pairOf(seed) }));
}
