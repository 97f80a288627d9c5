// Compares two models that have no mesh, such as clip files, by where their nodes go. A node stands for four points:
// its origin, and one a short way along each of its axes, which shows a turn or a scale. A morph weight of 1 counts as
// a move of that same length.

import type { Work } from '../base/work.js';
import { Bounds } from '../math/bounds.js';
import { lengthAt, multiply } from '../math/matrix.js';
import { type Clip, sampleCurve, type Track } from '../rig/clip.js';
import { Pose } from '../rig/pose.js';
import type { RigSnapshot } from '../rig/snapshot.js';
import { type Correspondence, EXACT } from './matching.js';
import { pairNodes } from './pairing.js';
import { raiseTally, type Tallies, tallyOf } from './tally.js';
import type { Trial, Trials } from './trials.js';

/** Of the model's size, how far along its axes a node is probed. */
const REACH = 0.1;

export interface NodeMotion {
	/** The diagonal of the box around A's nodes at rest; 1 where that has no extent. */
	size: number;
	tallies: Tallies;
	/** The names of A's nodes that B lacks. */
	missing: string[];
}

function mapWeightTracks({ tracks }: Clip): Map<number, Track> {
	return new Map(tracks.filter(({ path }) => path === 'weights').map((track) => [track.node, track]));
}

/** The largest difference of a weight. One that no track drives is 0. */
function weightGap(tracks: (Track | undefined)[], time: number): number {
	const width = Math.max(...tracks.map((track) => track?.width ?? 0));
	const [p, q] = tracks.map((track) => {
		const weights = new Float64Array(width);
		if (track) sampleCurve(track, time, weights);
		return weights;
	});
	return p.reduce((most, weight, k) => Math.max(most, Math.abs(weight - q[k])), 0);
}

/** Between the origins (column 3), or between the points at `length` along an axis. */
function pointGap(p: Float64Array, q: Float64Array, column: number, length: number): number {
	let squared = 0;
	for (let k = 0; k < 3; k++)
		squared += (p[12 + k] - q[12 + k] + length * (p[column * 4 + k] - q[column * 4 + k])) ** 2;
	return Math.sqrt(squared);
}

export function* compareNodeMotion(
	a: RigSnapshot,
	b: RigSnapshot,
	{ rest, played }: Trials,
	{ spaces }: Correspondence,
): Work<NodeMotion> {
	const poses = [a, b].map(({ rig, offsets }) => new Pose(rig).set({ offsets }));
	const listNodes = ({ rig }: RigSnapshot) => [...rig.nodes.keys()];
	const size = new Bounds().add(listNodes(a).flatMap((node) => poses[0].position(node))).diagonal() || 1;
	const tallies: Tallies = new Map();
	const pairs = pairNodes(a, b, listNodes, EXACT * size).map(([ofA, ofB]) => {
		const lengths = [0, 1, 2].map((axis) => (REACH * size) / (lengthAt(poses[0].world(ofA), axis * 4) || 1));
		return { ofA, ofB, lengths: [...lengths, 0], tally: tallyOf(tallies, a.rig.labelOf(ofA)) };
	});
	const run = ({ instants, where }: Trial, weightTracks: Map<number, Track>[]) => {
		for (const [side, pose] of poses.entries()) pose.set(instants[side]);
		for (const { ofA, ofB, lengths, tally } of pairs) {
			const tracks = [weightTracks[0]?.get(ofA), weightTracks[1]?.get(ofB)];
			let distance = tracks.some(Boolean) ? REACH * size * weightGap(tracks, where.time ?? 0) : 0;
			const space = spaces?.get(b.rig.nodes[ofB]);
			const worldOfB = space ? multiply(poses[1].world(ofB), space) : poses[1].world(ofB);
			for (const [column, length] of lengths.entries())
				distance = Math.max(distance, pointGap(poses[0].world(ofA), worldOfB, column, length));
			raiseTally(tally, distance, where);
			tally.squares += distance * distance;
			tally.samples++;
			tally.byNode = true;
		}
	};
	run(rest, []);
	for (const [clips, trials] of played) {
		const weightTracks = clips.map(mapWeightTracks);
		for (const trial of trials) {
			yield;
			run(trial, weightTracks);
		}
	}
	const paired = new Set(pairs.map(({ ofA }) => ofA));
	const missing = listNodes(a).filter((node) => !paired.has(node));
	return { size, tallies, missing: missing.map((node) => a.rig.labelOf(node)) };
}
