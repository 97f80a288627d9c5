// Works out the target's tracks for a source's clips, and warns of what they lack. It changes neither document.

import type { Animation, Document, Node } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { phrase, step } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { getOrCreate } from '../../extensions/util/collections.js';
import { mapWork, type Work } from '../base/work.js';
import { addTrack, createTimes, type NewTrack } from '../edit/channels.js';
import type { Walker } from '../limbs/gait.js';
import { type Clip, compileClip } from '../rig/clip.js';
import { Pose } from '../rig/pose.js';
import { roundHeight, warnOfAssumptions } from './assumptions.js';
import { Body, varies } from './body.js';
import type { Floor, FloorKind } from './floor.js';
import { describeLock, type PlantedFeet, type Walkers, warnOfLocks } from './foot-lock.js';
import { HandLock } from './hand-lock.js';
import type { MappedRig } from './humanoid-map.js';
import { warnOfLeftOut, warnOfPointers } from './left-out.js';
import { withTurnsOfCopies } from './partners.js';
import type { ReferenceKind } from './reference-pose.js';
import { type Performance, sampleClip } from './sample-clip.js';
import type { Stance } from './stance.js';
import type { Transfer } from './transfer.js';

/** A gap between the hands shows from this share of the leg's length on. */
const PLAIN_GAP = 0.01;

/** What was measured on one rig. Lengths are in its world units. */
export interface RetargetedRig {
	/** The length of the thigh plus the shin. */
	legLength: number;
	/** The height of its floor. */
	floor: number;
	/** How that height was found. */
	floorFrom: FloorKind;
	/** The pose that its rotations are measured from. */
	referenceFrom: ReferenceKind;
}

export interface RetargetedClip {
	/** The name of the clip in the result. */
	name: string;
	/** The number of keys. */
	keys: number;
	/** The length of the clip, in seconds. */
	duration: number;
	/** With `lockFeet`: what planting the feet changed, if a foot is planted in this clip. */
	feet?: PlantedFeet;
}

/** Tracks with the very same `times` will share an accessor. */
export interface PlannedTrack extends Omit<NewTrack, 'times'> {
	times: ArrayLike<number>;
}

export interface PlannedClip {
	original: Animation;
	duration: number;
	tracks: PlannedTrack[];
	feet?: PlantedFeet;
	/** The target on its floor, if its feet were planted. */
	walker?: Walker;
}

export function bodyOf(rig: MappedRig): Body {
	const body = new Body(rig);
	const length = body.measureLeg(body.rest);
	if (length > 0 && length < Infinity) return body;
	throw new RigError(
		'HUMANOID_INCOMPLETE',
		phrase`the legs of one rig have no length. Check the output of ${step('findHumanoids')}.`,
	);
}

/** The tracks of the source's nodes in `apart` are another step's, and are passed over in silence. */
export function* transferClips(
	transfer: Transfer,
	animations: readonly Animation[],
	{ lockFeet = false, lockHands = false, apart = new Set<Node>() } = {},
): Work<PlannedClip[]> {
	const { source, target } = transfer;
	const clips = animations.map((animation) => {
		const clip = compileClip(source.rig, animation);
		const tracks = clip.tracks.filter(({ node }) => !apart.has(source.rig.nodes[node]));
		return withTurnsOfCopies(transfer.parts.source, { ...clip, tracks });
	});
	const hands = lockHands ? new HandLock(transfer) : undefined;
	const walkers = lockFeet ? transfer.walkers : undefined;
	const planned = yield* mapWork(clips, function* (clip, index) {
		const played = { ...clip, tracks: clip.tracks.filter((track) => source.plays(track)) };
		return yield* planClip(animations[index], { played, shown: clip }, perform(transfer, played, hands), walkers);
	});
	if (hands && hands.missed > PLAIN_GAP * target.legLength) {
		const gap = Number(hands.missed.toPrecision(2));
		warn(
			target.document,
			'HANDS_APART',
			`The arms are too short to bring the hands together, which stay up to ${gap} apart.`,
		);
	}
	if (walkers) warnOfLocks(target.document, walkers, planned);
	warnOfLeftOut(target.document, transfer, clips);
	warnOfPointers(target.document, animations);
	warnOfAssumptions(target.document, transfer);
	return planned;
}

function perform(transfer: Transfer, clip: Clip, hands?: HandLock): Performance {
	const { source, target, pose, drives, twisted } = transfer;
	const played = new Pose(source.rig);
	const isAtOrAboveRoot = (node: number) => source.rig.contains(node, source.at('root'));
	const movesRoot =
		source.at('root') >= 0 &&
		target.at('root') >= 0 &&
		clip.tracks.some((track) => isAtOrAboveRoot(track.node) && varies(track));
	return {
		pose,
		reference: target.pose,
		size: target.legLength,
		turned: new Set([...drives.keys(), ...twisted.flatMap(({ twists }) => twists.map(({ node }) => node))]),
		placed: [...new Set([...(movesRoot ? [target.at('root')] : []), target.carrier, ...target.tethers.keys()])],
		poseAt(time, stride) {
			transfer.apply(played.set({ clip, time }), movesRoot, stride);
			return played;
		},
		finish() {
			hands?.apply(played);
			transfer.spreadTwists();
		},
	};
}

/** Turns are read from the tracks that are `played`. Contacts are read from all, since a scaled foot may reach the floor. */
export function* planClip(
	original: Animation,
	{ played, shown }: Record<'played' | 'shown', Clip>,
	performance: Performance,
	walkers?: Walkers,
): Work<PlannedClip> {
	const isScaled = shown.tracks.some((track) => track.path === 'scale' && !played.tracks.includes(track));
	let scaled: Pose | undefined;
	const poseAt = (time: number, stride: number) => {
		const { rig } = performance.poseAt(time, stride);
		scaled ??= new Pose(rig);
		return scaled.set({ clip: shown, time });
	};
	const read = walkers && isScaled ? { ...performance, poseAt } : performance;
	const { times, tracks: sampled, lock } = yield* sampleClip(played, read, walkers);
	const tracks = sampled.map(({ node, path, values }) => ({
		node: performance.pose.rig.nodes[node],
		path,
		times,
		values: values,
	}));
	return {
		original,
		duration: played.duration,
		tracks,
		feet: lock && describeLock(lock),
		walker: lock && walkers?.target,
	};
}

/** For clips that move no bone. */
export function planWithoutBody(animations: readonly Animation[]): PlannedClip[] {
	return animations.map((original) => {
		const ends = original.listSamplers().map((sampler) => sampler.getInput()?.getMax([0])[0] ?? 0);
		return { original, duration: Math.max(0, ...ends), tracks: [] };
	});
}

export function addPlannedClip(
	document: Document,
	name: string,
	{ original, duration, tracks, feet }: PlannedClip,
): RetargetedClip {
	const animation = document.createAnimation(name).setExtras(structuredClone(original.getExtras()));
	const inputs = new Map<ArrayLike<number>, NewTrack['times']>();
	for (const track of tracks) {
		const times = getOrCreate(inputs, track.times, () => createTimes(document, track.times));
		addTrack(document, animation, { ...track, times });
	}
	return {
		name,
		keys: tracks.reduce((most, { times }) => Math.max(most, times.length), 0),
		duration,
		...(feet && { feet }),
	};
}

export function describeRig({ legLength, reference }: Stance, { height, from }: Floor): RetargetedRig {
	return { legLength, floor: roundHeight(height, legLength), floorFrom: from, referenceFrom: reference };
}
