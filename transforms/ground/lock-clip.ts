// Plants a clip's feet by its own contacts, and writes the legs' new keys.
import type { Animation, Document } from '@gltf-transform/core';
import { vec3 } from 'gl-matrix';
import type { Work } from '../base/work.js';
import { createTimes, setTrack } from '../edit/channels.js';
import { DEEPEST, type Footfall, findContacts, isDownAt, stepOf } from '../limbs/contacts.js';
import { Gait, listGaitTimes, type Walker } from '../limbs/gait.js';
import { Planting } from '../limbs/planting.js';
import { largestScale } from '../math/matrix.js';
import { addScaled, subtract, type Vector } from '../math/rotation.js';
import { listKeyTimes, mergeTimes } from '../measure/instants.js';
import { varies } from '../retarget/body.js';
import { listStartTimes, samplePoses } from '../retarget/sample-poses.js';
import { type Clip, compileClip } from '../rig/clip.js';
import { Pose } from '../rig/pose.js';
import type { Rig } from '../rig/rig.js';

/** Feet that slide, float and sink by less than these shares of the leg's length are planted already. */
const PLANTED = { slide: 0.01, lift: 0.005 };

/** A clip as far as it moves the legs. */
export class LegMotion {
	readonly clip: Clip;
	/** Whether all of it steps, so that only its keys say anything. */
	readonly steps: boolean;
	readonly times: number[];
	private readonly pose: Pose;

	constructor(
		readonly rig: Rig,
		readonly walker: Walker,
		animation: Animation,
	) {
		const whole = compileClip(rig, animation);
		const joints = walker.legs.flatMap((leg) => leg.joints);
		const nodes = new Set([...rig.withAncestors(joints), ...rig.withDescendants(joints)]);
		const moving = { ...whole, tracks: whole.tracks.filter((track) => nodes.has(track.node) && varies(track)) };
		this.clip = whole;
		this.steps = moving.tracks.every(({ interpolation }) => interpolation === 'STEP');
		this.times = this.steps
			? mergeTimes([[0, whole.duration], listKeyTimes([moving])])
			: listGaitTimes(listStartTimes(moving));
		this.pose = new Pose(rig);
	}

	/** Each overwrites the last. */
	poseAt(time: number): Pose {
		return this.pose.set({ clip: this.clip, time });
	}

	record(times = this.times): Gait {
		const gait = new Gait(this.walker);
		for (const time of times) gait.record(this.poseAt(time), time);
		return gait;
	}
}

export interface Lock {
	/** The furthest that a planted foot slid from where it landed, before locking. */
	slideBefore: number;
	/** The same distance after locking. */
	slide: number;
	/** The furthest that a planted foot is from its target, where the leg cannot reach. */
	missed: number;
	/** The largest rotation applied to a leg bone, in degrees. */
	bent: number;
}

/** Undefined for a clip whose feet need nothing. */
export function* lockClip(document: Document, animation: Animation, motion: LegMotion): Work<Lock | undefined> {
	const { rig, walker, times, steps } = motion;
	const { legs, carrier, tethers, legLength } = walker;
	const gait = motion.record();
	const { footfalls } = findContacts(gait);
	const slideBefore = measureSlide(gait, footfalls);
	const isOff = (falls: Footfall[], leg: number) =>
		gait.feet[leg].some(({ lift }, frame) => {
			const off = isDownAt(falls, frame) ? Math.abs(lift) : -lift;
			return falls[frame].lift !== undefined && off > PLANTED.lift * legLength;
		});
	if (slideBefore < PLANTED.slide * legLength && !footfalls.some(isOff) && !sinksBetweenKeys(motion)) return undefined;

	const planting = new Planting(gait, footfalls);
	const plantedAt = (time: number) => {
		const pose = motion.poseAt(time);
		planting.apply(pose, time);
		return pose;
	};
	const first = new Pose(rig).set({ clip: motion.clip });
	const sampled = yield* samplePoses(times, plantedAt, {
		placed: [carrier, ...tethers.keys()],
		turned: [...new Set(legs.flatMap(({ joints }) => joints))],
		unitOf: (node) => largestScale(first.parentWorld(node)) / legLength,
		steps,
	});
	const shared = { times: createTimes(document, sampled.times), interpolation: steps ? 'STEP' : 'LINEAR' } as const;
	for (const { node, path, values } of sampled.tracks)
		setTrack(document, animation, { ...shared, node: rig.nodes[node], path, values });
	const slide = measureSlide(new LegMotion(rig, walker, animation).record(times), footfalls);
	return { slideBefore, slide, missed: planting.missed, bent: planting.bent };
}

/** A leg that bends fast swings its foot through the floor, from one key at which it stands to the next. */
function sinksBetweenKeys(motion: LegMotion): boolean {
	const { times, walker } = motion;
	const middles = times.slice(1).map((time, key) => (times[key] + time) / 2);
	const isSunk = (depth: number) => depth > PLANTED.lift && depth < DEEPEST;
	return motion.record(middles).feet.some((frames) => frames.some(({ lift }) => isSunk(-lift / walker.legLength)));
}

function measureSlide(gait: Gait, footfalls: readonly Footfall[][]): number {
	let most = 0;
	for (const [leg, falls] of footfalls.entries()) {
		let slipped: Vector = [0, 0, 0];
		for (const [frame, { isPlanted, step, bearing }] of falls.entries()) {
			slipped = isPlanted ? addScaled(slipped, subtract(stepOf(gait.feet[leg][frame], bearing), step)) : [0, 0, 0];
			most = Math.max(most, vec3.length(slipped));
		}
	}
	return most;
}
