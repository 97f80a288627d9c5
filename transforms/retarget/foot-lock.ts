// Plants the target's feet where the source's are planted. The point that a foot bears on moves as the source's does,
// scaled by the stride: so it stands where that stands, and keeps pace on a treadmill.
//
// The stride is the scale at which the source's planted feet, seen from the hips, best fit the target's own. It differs
// from the scale of the legs where the feet, the hips' width or the shares of thigh and shin do.
import type { Animation, Document } from '@gltf-transform/core';
import { vec3 } from 'gl-matrix';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import type { Work } from '../base/work.js';
import { type Footfall, findContacts, stepOf } from '../limbs/contacts.js';
import { Gait, level, listGaitTimes, type Walker } from '../limbs/gait.js';
import { Planting } from '../limbs/planting.js';
import { addScaled, type Rotation, rotate, subtract, type Vector } from '../math/rotation.js';
import type { Pose } from '../rig/pose.js';
import { quoteClip } from '../rig/select-clips.js';

/** Feet that sweep less than this share of the leg's length under the hips say little of the stride. */
const SHORT_SWEEP = 0.12;
const [SHORTEST_STRIDE, LONGEST_STRIDE] = [0.7, 1.4];
/** How far a planted foot may wander in the source, as a share of the leg's length, before the target's follows. */
const JITTER = 0.003;
/** A miss of this share of the leg's length shows, and so does a leg that is turned by these degrees. */
const [PLAIN_MISS, PLAIN_BEND] = [0.01, 30];

/** Two rigs on legs, paired in order, and how a way in the source's world becomes one in the target's. */
export interface Walkers {
	source: Walker;
	target: Walker;
	turn: Readonly<Rotation>;
	scale: number;
}

/** What planting did to one clip. */
export interface PlantedFeet {
	/** The factor on the root motion and the step length, in addition to the scale of the legs. */
	stride: number;
	/** The largest rotation of a leg bone away from the source's direction, in degrees. */
	bent: number;
	/** The furthest that a planted foot is from its target position, in the target's world units. */
	missed: number;
}

export interface FootLock {
	/** The factor on the hips' travel, beyond the scale of the legs. */
	stride: number;
	/** For poses whose travel has that factor. */
	planting: Planting;
}

/** From a way in the source's world to one in the target's, with the stride's factor along the floor. */
export function carry({ turn, scale }: Pick<Walkers, 'turn' | 'scale'>, up: Vector, way: Vector, stride = 1): Vector {
	const scaled = addScaled([0, 0, 0], rotate(turn, way), scale);
	return addScaled(scaled, level(scaled, up), stride - 1);
}

/** `poseAt` gives the source's and the target's pose at a time. Undefined for a clip in which no foot is planted. */
export function* lockFeet(
	{ source, target, turn, scale }: Walkers,
	keyTimes: readonly number[],
	poseAt: (time: number) => [Pose, Pose],
): Work<FootLock | undefined> {
	const [theirs, ours] = [new Gait(source), new Gait(target)];
	const times = listGaitTimes(keyTimes);
	for (const [index, time] of times.entries()) {
		yield index / times.length;
		const [played, posed] = poseAt(time);
		theirs.record(played, time);
		ours.record(posed, time);
	}
	const footfalls = findContacts(theirs).footfalls.map((falls, leg) =>
		followSource(theirs, leg, falls).map(({ lift, step, ...fall }) => ({
			...fall,
			lift: lift === undefined ? undefined : lift * scale,
			step: addScaled([0, 0, 0], rotate(turn, step), scale),
		})),
	);
	if (theirs.times.length > 1 && !footfalls.some((falls) => falls.some(({ isPlanted }) => isPlanted))) return undefined;
	const stride = fitStride(ours, footfalls);
	// The gait was recorded without the stride, so what that adds to the hips' travel is taken off the steps.
	for (const falls of footfalls) {
		for (const [frame, fall] of falls.entries())
			fall.step = addScaled(ours.travel[frame], subtract(fall.step, ours.travel[frame]), stride);
	}
	return { stride, planting: new Planting(ours, footfalls) };
}

/** Each step becomes the source's own, but for the jitter of a planted foot. */
function followSource(gait: Gait, leg: number, falls: readonly Footfall[]): Footfall[] {
	const most = JITTER * gait.walker.legLength;
	let owed: Vector = [0, 0, 0];
	return falls.map((fall, frame) => {
		const own = stepOf(gait.feet[leg][frame], fall.bearing);
		const due: Vector = fall.isPlanted ? addScaled(owed, subtract(own, fall.step)) : [0, 0, 0];
		owed = addScaled([0, 0, 0], due, Math.min(1, most / (vec3.length(due) || 1)));
		return { ...fall, step: addScaled(fall.step, subtract(due, owed)) };
	});
}

/** Least squares over the paths of all contacts, each about its own mean. */
function fitStride(gait: Gait, footfalls: readonly Footfall[][]): number {
	const contacts: [Vector, Vector][][] = [];
	for (const [leg, falls] of footfalls.entries()) {
		for (const [frame, { isPlanted, step, bearing }] of falls.entries()) {
			if (!isPlanted) continue;
			if (!falls[frame - 1].isPlanted) contacts.push([[vec3.zero([0, 0, 0]) as Vector, [0, 0, 0]]]);
			const path = contacts[contacts.length - 1];
			const [theirs, ours] = [step, stepOf(gait.feet[leg][frame], bearing)].map((each, side) =>
				addScaled(path[path.length - 1][side], subtract(each, gait.travel[frame])),
			);
			path.push([theirs, ours]);
		}
	}
	let [product, square] = [0, 0];
	for (const path of contacts) {
		const [theirMean, ourMean] = [0, 1].map((side) =>
			path.reduce<Vector>((sum, pair) => addScaled(sum, pair[side], 1 / path.length), [0, 0, 0]),
		);
		const prior = (SHORT_SWEEP * gait.walker.legLength) ** 2;
		for (const [theirs, ours] of path) {
			product += vec3.dot(subtract(theirs, theirMean), subtract(ours, ourMean)) + prior;
			square += vec3.squaredDistance(theirs, theirMean) + prior;
		}
	}
	return square > 0 ? Math.min(LONGEST_STRIDE, Math.max(SHORTEST_STRIDE, product / square)) : 1;
}

/** To be called once the clip has been sampled. */
export function describeLock({ stride, planting: { bent, missed } }: FootLock): PlantedFeet {
	return { stride, bent, missed };
}

export function warnOfLocks(
	document: Document,
	{ target }: Walkers,
	clips: readonly { original: Animation; feet?: PlantedFeet }[],
): void {
	for (const { original, feet } of clips) {
		const findings = [
			...(feet && feet.missed > PLAIN_MISS * target.legLength
				? [`a leg is too short by ${Number(feet.missed.toPrecision(2))} to reach its planted position`]
				: []),
			...(feet && feet.bent > PLAIN_BEND ? [`a leg is turned ${Math.round(feet.bent)} degrees from the source's`] : []),
		];
		if (findings.length > 0)
			warn(
				document,
				'FEET_STRAINED',
				`To plant the feet in ${quoteClip(original.getName())}, ${findings.join(', and ')}.`,
			);
	}
}
