// Works out a creature's tracks for another's clips, and warns of what they lack. It changes neither document.
import type { Animation } from '@gltf-transform/core';
import { vec3 } from 'gl-matrix';
import type { DiagnosticCode } from '../../../extensions/diagnostics/codes.js';
import { warn } from '../../../extensions/diagnostics/diagnostic.js';
import { quoteAll } from '../../../extensions/util/text.js';
import { mapWork, type Work } from '../../base/work.js';
import { listSampleTimes } from '../../measure/instants.js';
import { type Clip, compileClip, reachFrom, type Track } from '../../rig/clip.js';
import { Pose } from '../../rig/pose.js';
import { followLimbs } from '../../rig/posing.js';
import { roundHeight, warnOfFloor } from '../assumptions.js';
import { varies } from '../body.js';
import { warnOfLocks } from '../foot-lock.js';
import { warnOfPointers } from '../left-out.js';
import { type PlannedClip, planClip, type RetargetedRig } from '../transfer-clips.js';
import type { Anatomy } from './anatomy.js';
import type { ChainPair } from './chain-map.js';
import { type Build, CreatureTransfer, slides } from './creature-transfer.js';

/** Shares of the leg's length: feet that get deeper under their floor than the first stand on another. The second is near. */
const [OTHER_FLOOR, SAME_FLOOR] = [0.3, 0.1];
const INSTANTS = 12;
/** A loose part has left its bone from this share of the size on. */
const ADRIFT = 0.01;

export interface CreatureOptions {
	lockFeet?: boolean;
	lockHands?: boolean;
	floor?: number;
}

export function* planCreature(
	[from, to]: [Anatomy, Anatomy],
	chains: readonly ChainPair[],
	animations: readonly Animation[],
	{ lockFeet, lockHands, floor }: CreatureOptions,
): Work<{ clips: PlannedClip[]; bones: number; scale: number; source: RetargetedRig; target: RetargetedRig }> {
	const transfer = new CreatureTransfer(from, to, chains, floor);
	const { document } = to.tree;
	const { rig, hub } = from.tree;
	const compiled = animations.map((animation) => compileClip(rig, animation));
	const walkers = lockFeet && transfer.target.legs.length > 0 ? transfer : undefined;
	const clips = yield* mapWork(compiled, function* (clip, index) {
		// A scale above the hub sets the rig's size, and counts. One on a bone would bend what is read from it.
		const tracks = clip.tracks.filter(({ node, path }) => path !== 'scale' || !rig.contains(hub, node));
		const played = { ...clip, tracks };
		return yield* planClip(animations[index], { played, shown: clip }, transfer.perform(played), walkers);
	});
	if (walkers) warnOfLocks(document, walkers, clips);
	else if (lockFeet) warn(document, 'FEET_NOT_LOCKED', 'No foot is planted, since no pair of legs has three joints.');
	if (lockHands) warn(document, 'HANDS_NOT_LOCKED', 'No hands are kept together, since the rigs are not humanoids.');
	warnOfDropped(from, to, transfer, compiled);
	warnOfPointers(document, animations);
	if (floor === undefined) doubtFloor(from, to, transfer.source, compiled);
	const [source, target] = [describe(from, transfer.source), describe(to, transfer.target)];
	if (floor !== undefined) source.floorFrom = 'option';
	return { clips, bones: transfer.drives.size, scale: transfer.scale, source, target };
}

function describe({ tree }: Anatomy, { legLength, floor }: Build): RetargetedRig {
	const referenceFrom = tree.isBound ? 'bind-pose' : 'rest-pose';
	return { legLength, floor: roundHeight(floor, legLength), floorFrom: 'rest-pose', referenceFrom };
}

function warnOfDropped(from: Anatomy, to: Anatomy, { drives, twins }: CreatureTransfer, clips: readonly Clip[]): void {
	const { rig, pose, hub, parents } = from.tree;
	const warnOf = (code: DiagnosticCode, kind: string, test: (track: Track) => boolean) => {
		const names = new Set(clips.flatMap(({ tracks }) => tracks.filter(test)).map(({ node }) => rig.labelOf(node)));
		if (names.size > 0) warn(to.tree.document, code, `${kind} are left out: ${quoteAll(names)}.`);
	};
	const counted = new Set(rig.withAncestors([...drives.values()].flat().map(({ node }) => node)));
	const carried = new Set([hub, ...twins.values(), ...listHeld(from, clips)]);
	const differs = (track: Track, path: 'rotation' | 'scale') =>
		track.path === path && parents.has(track.node) && reachFrom(track, pose.local(track.node, path)) > 1e-3;
	warnOf('SCALE_TRACKS_DROPPED', 'Scale tracks', (track) => differs(track, 'scale'));
	warnOf(
		'TRANSLATION_TRACKS_DROPPED',
		'Translations of bones with no single partner',
		(track) => parents.has(track.node) && !carried.has(track.node) && slides(from, track),
	);
	warnOf(
		'ROTATION_TRACKS_DROPPED',
		'Rotations of bones with no partner',
		(track) => differs(track, 'rotation') && !counted.has(track.node),
	);
	warnOf('MORPH_TRACKS_DROPPED', 'Morph tracks', (track) => track.path === 'weights' && varies(track));
}

/** The loose parts that stay on their bones, as a hoof on its leg, so that nothing is lost with their translations. */
function listHeld({ tree, size }: Anatomy, clips: readonly Clip[]): number[] {
	const held = new Set(tree.tethers.keys());
	const pose = new Pose(tree.rig);
	for (const clip of held.size > 0 ? clips : []) {
		for (const time of listSampleTimes([clip], INSTANTS)) {
			pose.set({ clip, time });
			const played = new Map([...held].map((top) => [top, pose.position(top)]));
			followLimbs(pose, tree.pose, tree.tethers);
			for (const [top, place] of played) if (vec3.distance(place, pose.position(top)) > ADRIFT * size) held.delete(top);
		}
	}
	return [...held];
}

/** A clip may fly. It casts doubt if its feet get far under the floor, or stand on the origin while the bind pose does not. */
function doubtFloor(from: Anatomy, to: Anatomy, { legs, up, floor, legLength }: Build, clips: readonly Clip[]): void {
	const pose = new Pose(from.tree.rig);
	let lowest = Infinity;
	for (const clip of legs.length > 0 ? clips : []) {
		for (const time of listSampleTimes([clip], INSTANTS)) {
			pose.set({ clip, time });
			lowest = Math.min(lowest, ...legs.map(({ sole }) => sole.lowest(pose, up)));
		}
	}
	const isElsewhere = Math.abs(lowest - floor) > OTHER_FLOOR * legLength;
	if (!isElsewhere || (lowest > floor && Math.abs(lowest) > SAME_FLOOR * legLength)) return;
	const doubt = { reason: `its clips stand ${lowest < floor ? 'lower' : 'higher'} than its rest pose`, height: lowest };
	warnOfFloor(to.tree.document, 'source', { height: floor, doubt }, legLength);
}
