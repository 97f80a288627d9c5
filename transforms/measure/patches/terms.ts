// Brings a group's vertices to the kernels that find the range and the second moments of their terms H.
import type { Matrix } from '../../math/matrix.js';
import type { Influences } from '../../rig/influences.js';
import { createWorkspace } from '../../rig/kernels.js';
import type { Span } from './group-vertices.js';

/** The most vertices in a patch. */
export const PATCH = 256;
/** The moments of a group with more joints would cost as much as deforming it. */
export const MOST_JOINTS = 12;
export const MOST_SLOTS = 2 ** 16;
export const MOST_WIDTH = 16;

const MOST_SIZE = MOST_JOINTS * 4;

const createSpace = () =>
	createWorkspace({
		joints: [Uint32Array, PATCH * MOST_WIDTH],
		weights: [Float64Array, PATCH * MOST_WIDTH],
		positions: [Float64Array, PATCH * 3],
		entries: [Uint8Array, 2 * MOST_SLOTS],
		matrices: [Float64Array, 2 * MOST_JOINTS * 16],
		places: [Uint32Array, 2 * MOST_JOINTS],
		terms: [Float64Array, PATCH * MOST_SIZE],
		low: [Float64Array, MOST_SIZE],
		high: [Float64Array, MOST_SIZE],
		moments: [Float64Array, MOST_SIZE * MOST_SIZE],
	});
let space: ReturnType<typeof createSpace> = null;

/** A joint in one model. Its weight times `matrix` times the position goes into the term with the number `place`. */
export interface Contribution {
	slot: number;
	place: number;
	matrix: Matrix;
}

/** While the terms have the first model's part alone, the last number of each is its weight. */
function noteHeaviest(heaviest: Float64Array, terms: Float64Array, count: number): void {
	const size = heaviest.length * 4;
	for (let joint = 0; joint < heaviest.length; joint++) {
		let most = 0;
		for (let at = joint * 4 + 3; at < count * size; at += size) if (terms[at] > most) most = terms[at];
		heaviest[joint] = most;
	}
}

/** For one group after another. */
export class Terms {
	/** Numbers in a vertex's terms. */
	private size = 0;

	private constructor(private readonly space: NonNullable<ReturnType<typeof createSpace>>) {}

	/** Null where the kernels cannot run. Without them, a survey is too slow to pay. */
	static create(): Terms | null {
		space ??= createSpace();
		return space && new Terms(space);
	}

	/** Starts a group of so many joints, with each model's contributions. */
	begin(joints: number, sides: readonly Contribution[][]): void {
		const { entries, matrices, places, moments } = this.space.arrays;
		this.size = joints * 4;
		moments.fill(0);
		for (const [side, contributions] of sides.entries()) {
			for (const [index, { slot, place, matrix }] of contributions.entries()) {
				const entry = side * MOST_JOINTS + index;
				entries[side * MOST_SLOTS + slot] = entry;
				places[entry] = place;
				matrices.set(matrix, entry * 16);
			}
		}
	}

	/**
	 * Takes in a patch, with each model's influences and its positions there. Returns the range of its terms, and
	 * the first model's largest weight on each joint.
	 */
	add({ first, end }: Span, influences: readonly Influences[], positions: readonly Float64Array[]) {
		const { size } = this;
		const { arrays, kernels } = this.space;
		const [count, stride, terms] = [end - first, size * 8, arrays.terms.byteOffset];
		const heaviest = new Float64Array(size / 4);
		arrays.terms.fill(0, 0, count * size);
		for (const [side, { width, joints, weights }] of influences.entries()) {
			arrays.joints.set(joints.subarray(first * width, end * width));
			arrays.weights.set(weights.subarray(first * width, end * width));
			arrays.positions.set(positions[side]);
			kernels.addTerms(
				count,
				width,
				stride,
				arrays.joints.byteOffset,
				arrays.weights.byteOffset,
				arrays.positions.byteOffset,
				arrays.entries.byteOffset + side * MOST_SLOTS,
				arrays.matrices.byteOffset,
				arrays.places.byteOffset,
				terms,
			);
			if (side === 0) noteHeaviest(heaviest, arrays.terms, count);
		}
		kernels.sumTerms(count, stride, terms, arrays.low.byteOffset, arrays.high.byteOffset);
		kernels.addMoments(count, stride, terms, arrays.moments.byteOffset);
		return { low: arrays.low.slice(0, size), high: arrays.high.slice(0, size), heaviest };
	}

	/** Of the patches since `begin`: the upper triangle of Σ H Hᵀ, in a square. */
	moments(): Float64Array {
		return this.space.arrays.moments.slice(0, this.size * this.size);
	}
}
