// Boxes around runs of a primitive's vertices, before and after they are skinned.
import { getOrCreate, indexOfEach } from '../../extensions/util/collections.js';
import { areEqual, type Numbers } from '../math/matrix.js';
import type { Influences } from '../rig/influences.js';
import type { MorphedAttribute } from '../rig/snapshot.js';

/** Vertices in a run. */
export const RUN = 256;
/** Of a coordinate: more than rounding can take a vertex out of its bound. */
const SLACK = 1e-12;

/** Writes three lows, then three highs. A number that is not finite spoils its axis, so that its run is deformed. */
export function boxInto(boxes: Float64Array, to: number, vectors: Numbers, first: number, end: number): void {
	for (let axis = 0; axis < 3; axis++) {
		let low = Infinity;
		let high = -Infinity;
		let sum = 0;
		for (let at = first * 3 + axis; at < end * 3; at += 3) {
			const value = vectors[at];
			if (value < low) low = value;
			if (value > high) high = value;
			sum += value;
		}
		boxes[to + axis] = Number.isFinite(sum) ? low : Number.NaN;
		boxes[to + axis + 3] = high;
	}
}

/** Boxes before skinning, packed, and the joint that carries each. */
interface Carried {
	boxes: Float64Array;
	joints: readonly number[];
}

/** For each run and each joint in it, the box around the vertices that have weight on it. */
interface Parts extends Carried {
	/** Where each run's parts start, and where the last one's end. */
	starts: number[];
}

/** Widens the box at `to` by the one at `from`. A side that is not a number spoils it. */
function addBox(boxes: Float64Array, to: number, others: Float64Array, from: number): void {
	for (let axis = 0; axis < 3; axis++) {
		boxes[to + axis] = Math.min(boxes[to + axis], others[from + axis]);
		boxes[to + axis + 3] = Math.max(boxes[to + axis + 3], others[from + axis + 3]);
	}
}

function createBoxes(count: number): Float64Array {
	return new Float64Array(count * 6).map((_, side) => (side % 6 < 3 ? Infinity : -Infinity));
}

/** The first vertex after `first`, and up to `end`, whose slots with weight differ from those of `first`. */
function endOfLike({ width, joints, weights }: Influences, first: number, end: number): number {
	for (let slot = (first + 1) * width; slot < end * width; slot++) {
		if (joints[slot] !== joints[slot - width] || (weights[slot] === 0) !== (weights[slot - width] === 0))
			return Math.floor(slot / width);
	}
	return end;
}

function listParts(positions: Numbers, influences: Influences): Parts {
	const { width, weights } = influences;
	const count = positions.length / 3;
	const [joints, starts]: number[][] = [[], [0]];
	const partOf: number[] = [];
	const like = new Float64Array(6);
	let boxes = new Float64Array(6);
	for (let first = 0; first < count; ) {
		const endOfRun = Math.min(count, starts.length * RUN);
		const end = endOfLike(influences, first, endOfRun);
		boxInto(like, 0, positions, first, end);
		for (let slot = first * width; slot < (first + 1) * width; slot++) {
			const joint = influences.joints[slot];
			if (weights[slot] === 0) continue;
			if (partOf[joint] >= starts[starts.length - 1]) {
				addBox(boxes, partOf[joint] * 6, like, 0);
				continue;
			}
			if (boxes.length === joints.length * 6) boxes = doubled(boxes);
			partOf[joint] = joints.push(joint) - 1;
			boxes.set(like, partOf[joint] * 6);
		}
		if (end === endOfRun) starts.push(joints.length);
		first = end;
	}
	return { boxes: boxes.subarray(0, joints.length * 6), joints, starts };
}

function doubled(values: Float64Array): Float64Array<ArrayBuffer> {
	const longer = new Float64Array(values.length * 2);
	longer.set(values);
	return longer;
}

/** What holds of a primitive's runs in every pose. */
export class Runs {
	private readonly count: number;
	private readonly parts: Parts;
	private readonly boxes = new Map<Numbers, Float64Array>();
	/** For the last morph weights, which most poses share. */
	private morphed?: { weights: Numbers; byPart: Carried; byJoint: Carried };

	/** Without `influences`, one matrix places it. */
	constructor(
		private readonly positions: MorphedAttribute,
		influences: Influences | null,
	) {
		this.count = Math.ceil(positions.base.length / 3 / RUN);
		this.parts = influences
			? listParts(positions.base, influences)
			: {
					boxes: this.boxesOf(positions.base),
					joints: new Array(this.count).fill(0),
					starts: Array.from({ length: this.count + 1 }, (_, run) => run),
				};
	}

	/** A box around each run, packed. */
	bound(matrices: Float64Array, weights: Numbers = []): Float64Array {
		const { boxes, joints } = this.morph(weights).byPart;
		const { starts } = this.parts;
		const bounds = new Float64Array(this.count * 6);
		for (let run = 0; run < this.count; run++)
			carryInto(bounds, run * 6, boxes, joints, starts[run], starts[run + 1], matrices);
		return bounds;
	}

	/** One box around all the runs. It is wider than theirs, and takes a step for each joint only. */
	outline(matrices: Float64Array, weights: Numbers = []): Float64Array {
		const { boxes, joints } = this.morph(weights).byJoint;
		const bounds = new Float64Array(joints.length > 0 ? 6 : 0);
		carryInto(bounds, 0, boxes, joints, 0, joints.length, matrices);
		return bounds;
	}

	private morph(weights: Numbers) {
		if (this.morphed && areEqual(this.morphed.weights, weights)) return this.morphed;
		const { joints, starts } = this.parts;
		const boxes = this.parts.boxes.slice();
		for (const [target, delta] of this.positions.deltas.entries()) {
			const weight = weights[target];
			if (!delta || !weight) continue;
			const [terms, flip] = [this.boxesOf(delta), weight < 0 ? 3 : 0];
			for (let run = 0; run < this.count; run++) {
				for (let at = starts[run] * 6; at < starts[run + 1] * 6; at++)
					boxes[at] += weight * terms[run * 6 + ((at + flip) % 6)];
			}
		}
		const byPart = { boxes, joints };
		this.morphed = { weights: Array.from(weights), byPart, byJoint: gatherByJoint(byPart) };
		return this.morphed;
	}

	private boxesOf(vectors: Numbers): Float64Array {
		return getOrCreate(this.boxes, vectors, () => {
			const boxes = new Float64Array(this.count * 6);
			for (let run = 0; run < this.count; run++)
				boxInto(boxes, run * 6, vectors, run * RUN, Math.min(vectors.length / 3, (run + 1) * RUN));
			return boxes;
		});
	}
}

function gatherByJoint(parts: Carried): Carried {
	const joints = [...new Set(parts.joints)];
	const places = indexOfEach(joints);
	const boxes = createBoxes(joints.length);
	for (let part = 0; part < parts.joints.length; part++)
		addBox(boxes, 6 * (places.get(parts.joints[part]) ?? 0), parts.boxes, part * 6);
	return { boxes, joints };
}

/** Writes the box around all the places to which their joints carry the boxes from `first` to before `end`. */
function carryInto(
	out: Float64Array,
	to: number,
	boxes: Float64Array,
	joints: readonly number[],
	first: number,
	end: number,
	matrices: Float64Array,
): void {
	for (let axis = 0; axis < 3; axis++) {
		let low = Infinity;
		let high = -Infinity;
		let sum = 0;
		for (let box = first, at = first * 6; box < end; box++, at += 6) {
			const row = joints[box] * 16 + axis;
			let centre = matrices[row + 12];
			let half = 0;
			for (let k = 0; k < 3; k++) {
				const factor = 0.5 * matrices[row + k * 4];
				centre += factor * (boxes[at + k + 3] + boxes[at + k]);
				half += Math.abs(factor) * (boxes[at + k + 3] - boxes[at + k]);
			}
			if (centre - half < low) low = centre - half;
			if (centre + half > high) high = centre + half;
			sum += centre + half;
		}
		const slack = Number.isFinite(sum) ? SLACK * (Math.abs(low) + Math.abs(high)) : Number.NaN;
		out[to + axis] = low - slack;
		out[to + axis + 3] = high + slack;
	}
}
