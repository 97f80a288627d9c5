// Records a pose that is known as a function of time as linear tracks, which share their times.
import { vec3 } from 'gl-matrix';
import type { Work } from '../base/work.js';
import { degreesBetween } from '../math/rotation.js';
import { listKeyTimes } from '../measure/instants.js';
import type { Clip } from '../rig/clip.js';
import type { Pose } from '../rig/pose.js';
import { varies } from './body.js';

/** A step is halved while its middle is further than this from what the keys on either side give. */
const TOLERANCE_DEGREES = 0.25;
const TOLERANCE_OF_HEIGHT = 1e-3;
const SHORTEST_STEP = 1 / 500;
/** A longer step could have a right middle by chance. */
const LONGEST_STEP = 0.25;
const MOST_EXTRA_STEPS = 1000;

const halfway = new Float64Array(4);

export interface SampledTrack {
	node: number;
	path: 'translation' | 'rotation';
	/** One value for each time, packed. */
	values: Float32Array<ArrayBuffer>;
}

interface Sample {
	time: number;
	/** One for each track. */
	values: Float64Array[];
}

/** The middle of the shorter arc between two unit quaternions. Its own length is not 1. */
function halfwayBetween(a: Float64Array, b: Float64Array): Float64Array {
	const sign = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] < 0 ? -1 : 1;
	for (let k = 0; k < 4; k++) halfway[k] = a[k] + sign * b[k];
	return halfway;
}

/** The clip's keys, and more at its jumps and in its long steps. */
export function listStartTimes(clip: Clip): number[] {
	// A jump needs a key just before it.
	const jumps = listKeyTimes([
		{ ...clip, tracks: clip.tracks.filter((track) => track.interpolation === 'STEP' && varies(track)) },
	]);
	const keys = [
		...new Set(
			[0, ...listKeyTimes([clip]), ...jumps.map((time) => Math.max(0, time - 1e-4)), clip.duration].map(Math.fround),
		),
	].sort((a, b) => a - b);
	const times = keys.flatMap((time, key) => {
		const gap = (keys[key + 1] ?? time) - time;
		const steps = Math.min(MOST_EXTRA_STEPS, Math.max(1, Math.ceil(gap / LONGEST_STEP)));
		return Array.from({ length: steps }, (_, step) => Math.fround(time + (gap * step) / steps));
	});
	return [...new Set(times)];
}

export interface Recording {
	/** The nodes whose translation is recorded, and those whose rotation is. */
	placed: readonly number[];
	turned: readonly number[];
	/** A unit of a node's translation, as a share of the leg's length. */
	unitOf(node: number): number;
	/** Set for tracks that will step, and so need no keys between the given ones. */
	steps?: boolean;
}

export function* samplePoses(
	startTimes: readonly number[],
	poseAt: (time: number) => Pose,
	{ placed, turned, unitOf, steps }: Recording,
): Work<{ times: number[]; tracks: SampledTrack[] }> {
	const tracks = [
		...placed.map((node) => ({ node, path: 'translation' as const, width: 3, values: new Float32Array() })),
		...turned.map((node) => ({ node, path: 'rotation' as const, width: 4, values: new Float32Array() })),
	];
	// Making a sample's arrays takes longer than posing, so those that are done with are used again.
	const spare: Sample[] = [];
	const sampleAt = (time: number): Sample => {
		const pose = poseAt(time);
		const sample = spare.pop() ?? { time, values: tracks.map(({ width }) => new Float64Array(width)) };
		sample.time = time;
		for (let index = 0; index < tracks.length; index++) {
			const { node, path, width } = tracks[index];
			const value = pose.local(node, path);
			for (let k = 0; k < width; k++) sample.values[index][k] = value[k];
		}
		return sample;
	};
	const isStraight = (from: Sample, middle: Sample, to: Sample): boolean =>
		!tracks.some(({ node, path }, index) => {
			const [a, b, c] = [from.values[index], middle.values[index], to.values[index]];
			if (path === 'rotation') return degreesBetween(b, halfwayBetween(a, c)) > TOLERANCE_DEGREES;
			return vec3.distance(b, vec3.lerp(halfway, a, c, 0.5)) * unitOf(node) > TOLERANCE_OF_HEIGHT;
		});
	const times: number[] = [];
	const keep = (sample: Sample): Sample => {
		const key = times.push(sample.time) - 1;
		for (const [index, track] of tracks.entries()) {
			const { width, values } = track;
			if (values.length === key * width) {
				track.values = new Float32Array(Math.max(2 * key, startTimes.length) * width);
				track.values.set(values);
			}
			for (let k = 0; k < width; k++) track.values[key * width + k] = sample.values[index][k];
		}
		return sample;
	};

	let from = keep(sampleAt(startTimes[0]));
	for (const [index, time] of startTimes.slice(1).entries()) {
		yield index / startTimes.length;
		const pending = [sampleAt(time)];
		for (let to = pending.pop(); to; to = pending.pop()) {
			const half = Math.fround((from.time + to.time) / 2);
			const middle =
				!steps && to.time - from.time > SHORTEST_STEP && half > from.time && half < to.time
					? sampleAt(half)
					: undefined;
			if (middle && !isStraight(from, middle, to)) pending.push(to, middle);
			else {
				spare.push(from, ...(middle ? [middle] : []));
				from = keep(to);
			}
		}
	}
	return {
		times,
		tracks: tracks.map(({ node, path, width, values }) => ({
			node,
			path,
			values: values.slice(0, times.length * width),
		})),
	};
}
