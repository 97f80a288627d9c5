// How far two copies of a primitive are apart, in one pose or over many.
import type { Bounds } from '../math/bounds.js';
import type { DeformedVertices } from '../rig/deform.js';
import type { Deformer } from '../rig/deformer.js';
import { BLOCK } from '../rig/kernels.js';
import type { Instance } from '../rig/snapshot.js';

export interface Gap {
	/** Infinity where a vertex has no place, so that nothing can be said. */
	max: number;
	/** The sum of the squared distances of `samples` vertices. */
	squares: number;
	samples: number;
	/** The longest between two unit normals. */
	chord: number;
}

export function noGap(): Gap {
	return { max: 0, squares: 0, samples: 0, chord: 0 };
}

export function addGap(total: Gap, { max, squares, samples, chord }: Gap, times = 1): Gap {
	total.max = Math.max(total.max, max);
	total.chord = Math.max(total.chord, chord);
	if (times > 0) total.squares += times * squares;
	total.samples += times * samples;
	return total;
}

/** Deforms the vertices from `first` to before `end` in both models, and adds those of the first to `bounds`. */
export function gapOver(
	[a, b]: readonly Instance[],
	[forA, forB]: readonly Deformer[],
	first: number,
	end: number,
	withNormals: boolean,
	bounds?: Bounds,
): Gap {
	const gap = noGap();
	for (let from = first; from < end; from += BLOCK) {
		const most = Math.min(BLOCK, end - from);
		const ofA = forA.block(a, from, withNormals, most);
		bounds?.add(ofA.positions);
		addGap(gap, gapBetween(ofA, forB.block(b, from, withNormals, most)));
	}
	return gap;
}

export function gapBetween(a: DeformedVertices, b: DeformedVertices): Gap {
	const [p, q] = [a.positions, b.positions];
	let most = 0;
	let squares = 0;
	for (let at = 0; at < p.length; at += 3) {
		let squared = squaredDistance(p, q, at);
		if (Number.isNaN(squared)) squared = Infinity;
		squares += squared;
		if (squared > most) most = squared;
	}
	const chord = a.normals && b.normals ? longestChord(a.normals, b.normals) : 0;
	return { max: Math.sqrt(most), squares, samples: p.length / 3, chord };
}

function longestChord(a: Float64Array, b: Float64Array): number {
	let most = 0;
	for (let at = 0; at < a.length; at += 3) {
		const squared = squaredDistance(a, b, at);
		if (squared > most && (a[at] || a[at + 1] || a[at + 2])) most = squared;
	}
	return Math.sqrt(most);
}

function squaredDistance(a: Float64Array, b: Float64Array, at: number): number {
	const x = a[at] - b[at];
	const y = a[at + 1] - b[at + 1];
	const z = a[at + 2] - b[at + 2];
	return x * x + y * y + z * z;
}

/** Whether every number is finite. */
export function arePlaced(positions: Float64Array): boolean {
	let sum = 0;
	for (let at = 0; at < positions.length; at++) sum += positions[at];
	return Number.isFinite(sum);
}
