// What holds of a group of vertices in every pose. The head of ./patch-comparison.ts has the method, and the symbols.
import { mat4 } from 'gl-matrix';
import {
	IDENTITY,
	invert,
	lengthAt,
	type Matrix,
	multiply,
	normalMatrixInto,
	transformInto,
} from '../../math/matrix.js';
import { morphInto } from '../../rig/deform.js';
import { type Influences, listJointsOf } from '../../rig/influences.js';
import type { Geometry, MorphedAttribute } from '../../rig/snapshot.js';
import type { Span } from './group-vertices.js';
import type { Link, SharedJoints } from './shared-joints.js';
import { stretchInto } from './stretch.js';
import { MOST_JOINTS, MOST_SLOTS, PATCH, type Terms } from './terms.js';

/** What is known of some vertices of one group. */
export interface Patch extends Span {
	/** The least and the most of each number of the terms H. */
	low: Float64Array;
	high: Float64Array;
	/** For each joint, the most weight that a vertex of the first model has on it. */
	heaviest: Float64Array;
	/** The longest between the stored unit normals, in the first model's bind space. */
	chord: number;
}

export interface Group extends Patch {
	/** Slots of the first skin, in the order of the sums. */
	slots: number[];
	/** `coupleOf` each joint and the next, then of each and the one after the next, and so on. */
	couples: number[];
	/** The point of the first model's bind space that the terms are counted from. */
	origin: number[];
	/** No coordinate in either bind space is larger. */
	reach: number;
	/** How much the joints' offsets differ, as the most that they take a unit vector apart. */
	skew: number;
	/** The upper triangle of Σ H Hᵀ, in a square. */
	moments: Float64Array;
	patches: Patch[];
}

/** One model's primitive, and the morph weights that it is surveyed with. */
export interface Surveyed {
	geometry: Geometry;
	weights?: Float64Array;
}

const rooms = [0, 1].map(() => new Float64Array(PATCH * 3));
const forNormals = new Float64Array(16);

/** Null where the group has a joint that the models do not share, or too many joints. */
export function surveyGroup(
	sides: readonly Surveyed[],
	joints: SharedJoints,
	terms: Terms,
	span: Span,
	patchSize: number,
): Group | null {
	const influences = sides.map(({ geometry }) => geometry.influences as Influences);
	const [ofA, ofB] = influences.map((each) => listJointsOf(each, span.first, span.end));
	const links = ofB.flatMap((slot) => joints.links[slot] ?? []);
	const nodes = joints.bindings[0].joints;
	// In the rig's order, a joint mostly follows its parent, and so moves much as the one before it does.
	const slots = [...new Set([...ofA, ...links.map(({ slot }) => slot)])].sort((x, y) => nodes[x] - nodes[y]);
	if (links.length < ofB.length || ofA.some((slot) => slot >= nodes.length)) return null;
	if (Math.max(slots.length, ofB.length) > MOST_JOINTS || Math.max(...ofA, ...ofB) >= MOST_SLOTS) return null;

	const origin = middleOf(sides[0].geometry, span);
	const toOrigin = mat4.fromTranslation(new Float64Array(16), [-origin[0], -origin[1], -origin[2]]) as Matrix;
	const negated = (matrix: Matrix) => matrix.map((entry) => -entry);
	terms.begin(slots.length, [
		ofA.map((slot) => ({ slot, place: slots.indexOf(slot), matrix: toOrigin })),
		links.map(({ slot, offset }, index) => ({
			slot: ofB[index],
			place: slots.indexOf(slot),
			matrix: negated(multiply(toOrigin, offset)),
		})),
	]);

	const comparesNormals = mayDifferInNormals(sides, links);
	normalMatrixInto(forNormals, links[0].offset);
	const patches: Patch[] = [];
	let reach = 0;
	for (let first = span.first; first < span.end; first += patchSize) {
		const patch = { first, end: Math.min(span.end, first + patchSize) };
		const positions = load(sides, 'positions', patch);
		reach = Math.max(reach, largestOf(positions[0]), largestOf(positions[1]));
		const { low, high, heaviest } = terms.add(patch, influences, positions);
		const chord = comparesNormals ? chordOf(load(sides, 'normals', patch)) : 0;
		patches.push({ first, end: patch.end, low, high, heaviest, chord });
	}
	const couples = slots.flatMap((_, step) => slots.slice(step + 1).map((slot, k) => joints.coupleOf(slots[k], slot)));
	const { low, high, heaviest, chord } = enclose(patches);
	const [skew, moments] = [skewOf(links), terms.moments()];
	return {
		first: span.first,
		end: span.end,
		low,
		high,
		heaviest,
		chord,
		slots,
		couples,
		origin,
		reach,
		skew,
		moments,
		patches,
	};
}

function mayDifferInNormals(sides: readonly Surveyed[], links: readonly Link[]): boolean {
	const [a, b] = sides.map(({ geometry }) => geometry.normals);
	if (!a || !b) return false;
	const isMorphed = sides.some(({ weights }) => weights?.some((weight) => weight !== 0));
	return isMorphed || a.base !== b.base || links.some(({ offset }) => offset !== IDENTITY);
}

/** Each model's vectors, which the next call overwrites. */
function load(sides: readonly Surveyed[], attribute: 'positions' | 'normals', { first, end }: Span): Float64Array[] {
	return sides.map(({ geometry, weights }, side) => {
		const room = rooms[side].subarray(0, (end - first) * 3);
		morphInto(room, geometry[attribute] as MorphedAttribute, weights, 3, first);
		return room;
	});
}

function enclose(patches: readonly Patch[]): Omit<Patch, keyof Span> {
	const all = {
		low: patches[0].low.slice(),
		high: patches[0].high.slice(),
		heaviest: patches[0].heaviest.slice(),
		chord: 0,
	};
	for (const { low, high, heaviest, chord } of patches) {
		for (let k = 0; k < low.length; k++) {
			all.low[k] = Math.min(all.low[k], low[k]);
			all.high[k] = Math.max(all.high[k], high[k]);
		}
		for (let k = 0; k < heaviest.length; k++) all.heaviest[k] = Math.max(all.heaviest[k], heaviest[k]);
		all.chord = Math.max(all.chord, chord);
	}
	return all;
}

/** Any point would be right. One among the vertices makes the bounds tight, and the moments precise. */
function middleOf({ positions: { base } }: Geometry, { first, end }: Span): number[] {
	const picks = Array.from({ length: 16 }, (_, k) => first + Math.floor(((k + 0.5) / 16) * (end - first)));
	return [0, 1, 2].map((axis) => picks.reduce((sum, vertex) => sum + base[vertex * 3 + axis], 0) / picks.length);
}

function skewOf(links: readonly Link[]): number {
	if (links.every(({ offset }) => offset === IDENTITY)) return 0;
	const inverse = invert(links[0].offset);
	if (!inverse) return Infinity;
	const skews = links.map(({ offset }) => {
		const change = multiply(offset, inverse);
		mat4.subtract(change, change, IDENTITY);
		return stretchInto({ least: 0, most: 0 }, change).most;
	});
	return Math.max(...skews);
}

function largestOf(values: Float64Array): number {
	let largest = 0;
	for (let at = 0; at < values.length; at++) if (Math.abs(values[at]) > largest) largest = Math.abs(values[at]);
	return largest;
}

/** The second model's normals are carried by `forNormals` first. Not a number where one has no direction. */
function chordOf([a, b]: readonly Float64Array[]): number {
	let most = 0;
	for (let at = 0; at < a.length; at += 3) {
		transformInto(b, at, forNormals, b, at, 0);
		const ofA = 1 / lengthAt(a, at);
		const ofB = 1 / lengthAt(b, at);
		const x = a[at] * ofA - b[at] * ofB;
		const y = a[at + 1] * ofA - b[at + 1] * ofB;
		const z = a[at + 2] * ofA - b[at + 2] * ofB;
		most = Math.max(most, x * x + y * y + z * z);
	}
	return Math.sqrt(most);
}
