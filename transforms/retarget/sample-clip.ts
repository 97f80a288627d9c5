// Plays a source clip on the target, and records its tracks.

import type { Work } from '../base/work.js';
import { between } from '../base/work.js';
import { largestScale } from '../math/matrix.js';
import { degreesBetween } from '../math/rotation.js';
import type { Clip } from '../rig/clip.js';
import { Pose } from '../rig/pose.js';
import { type FootLock, lockFeet, type Walkers } from './foot-lock.js';
import { listStartTimes, type SampledTrack, samplePoses } from './sample-poses.js';

/** Of a clip's time, as a rule, for finding where the feet are planted. */
const LOCKING_SHARE = 0.35;

/** How one clip poses the target. */
export interface Performance {
	/** The target, as last posed, and in the pose that its turns are counted from. */
	pose: Pose;
	reference: Pose;
	/** The length that an error of place is a share of. */
	size: number;
	/** The nodes whose rotation it sets, and those whose translation it sets. */
	turned: ReadonlySet<number>;
	placed: readonly number[];
	/** Poses the target, with a further factor on its travel, and returns the source's pose. */
	poseAt(time: number, stride: number): Pose;
	/** For what must follow the planting of the feet. */
	finish?(): void;
}

/** With `walkers`, the feet are planted. */
export function* sampleClip(
	clip: Clip,
	performance: Performance,
	walkers?: Walkers,
): Work<{ times: number[]; tracks: SampledTrack[]; lock?: FootLock }> {
	const { pose, reference, size, placed, poseAt, finish } = performance;
	const startTimes = listStartTimes(clip);
	const share = walkers ? LOCKING_SHARE : 0;
	const lock =
		walkers &&
		(yield* between(
			0,
			share,
			lockFeet(walkers, startTimes, (time) => [poseAt(time, 1), pose]),
		));
	const sampleAt = (time: number): Pose => {
		poseAt(time, lock?.stride ?? 1);
		lock?.planting.apply(pose, time);
		finish?.();
		return pose;
	};

	// The joints that are saved in another pose than the bind pose must be held in it.
	const rest = new Pose(pose.rig);
	const isHeld = (node: number) =>
		degreesBetween(rest.local(node, 'rotation'), reference.local(node, 'rotation')) > 0.01;
	const turned = [...pose.rig.nodes.keys()].filter(
		(node) => performance.turned.has(node) || placed.includes(node) || isHeld(node),
	);
	const unitOf = (node: number) => largestScale(reference.parentWorld(node)) / size;
	return { ...(yield* between(share, 1, samplePoses(startTimes, sampleAt, { placed, turned, unitOf }))), lock };
}
