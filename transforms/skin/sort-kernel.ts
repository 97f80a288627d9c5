// Sorts the ordinary vertices of a large primitive with the vector kernel.
import type { TypedArray } from '@gltf-transform/core';
import type { InfluenceSet } from '../rig/influences.js';
import { BLOCK, createWorkspace, KERNEL_VERTICES } from '../rig/kernels.js';
import { UNIT_SUM } from './vertex-weights.js';

const MOST_SETS = 4;

const createSpace = () =>
	createWorkspace({
		joints: [Uint16Array, MOST_SETS * BLOCK * 4],
		weights: [Float32Array, MOST_SETS * BLOCK * 4],
		keys: [Float64Array, MOST_SETS * 8],
		counts: [Uint8Array, BLOCK],
		cuts: [Float64Array, BLOCK],
	});
let space: ReturnType<typeof createSpace> = null;

export interface SetArrays {
	joints: TypedArray;
	weights: TypedArray;
}

export interface Trimming {
	/** Vertices that lost an influence. */
	trimmed: number;
	/** The largest share of a vertex's weight that was cut. */
	largestCut: number;
}

function noteCuts(counts: Uint8Array, cuts: Float64Array, trimming?: Trimming): void {
	for (let vertex = 0; vertex < counts.length; vertex++) {
		if (counts[vertex] === 0 || cuts[vertex] === 0) continue;
		if (trimming) {
			trimming.trimmed++;
			if (cuts[vertex] > trimming.largestCut) trimming.largestCut = cuts[vertex];
		} else counts[vertex] = 0;
	}
}

/**
 * Fills `out`, and returns each vertex's number of influences. That is 0 for a vertex which needs more than sorting,
 * cutting at the limit and scaling: its slots are then left for the caller to write. `total` is the sum of whole
 * weights, or 0 for floats. What is cut is added to `trimming`; without that, such a vertex is left too.
 */
export function sortOrdinaryVertices(
	sets: readonly InfluenceSet[],
	out: readonly SetArrays[],
	{ total, limit, minWeight }: Record<'total' | 'limit' | 'minWeight', number>,
	trimming?: Trimming,
): Uint8Array {
	const count = sets[0].joints.getCount();
	const counts = new Uint8Array(count);
	const inputs = sets.flatMap((set) => {
		const [joints, weights] = [set.joints.getArray(), set.weights.getArray()];
		const areJointsPlain = joints instanceof Uint8Array || joints instanceof Uint16Array;
		const keepsType = weights?.constructor === out[0].weights.constructor && set.weights.getNormalized() === total > 0;
		return areJointsPlain && keepsType && joints.length === count * 4 && weights.length === count * 4
			? [{ joints, weights }]
			: [];
	});
	if (count < KERNEL_VERTICES || inputs.length < sets.length || sets.length > MOST_SETS) return counts;
	space ??= createSpace();
	if (!space) return counts;
	const { joints, weights, keys, counts: blockCounts, cuts } = space.arrays;
	const kept = Math.min(limit, sets.length * 4);
	const addresses = [joints, weights, keys, blockCounts, cuts].map(({ byteOffset }) => byteOffset);
	for (let first = 0; first < count; first += BLOCK) {
		const size = Math.min(BLOCK, count - first);
		const part = (array: TypedArray, from: number) => array.subarray(from * 4, (from + size) * 4);
		for (const [set, input] of inputs.entries()) {
			joints.set(part(input.joints, first), set * BLOCK * 4);
			weights.set(part(input.weights, first), set * BLOCK * 4);
		}
		space.kernels.sortVertices(size, sets.length, BLOCK, ...addresses, total, UNIT_SUM, kept, minWeight);
		if (kept < sets.length * 4) noteCuts(blockCounts.subarray(0, size), cuts, trimming);
		for (const [set, output] of out.entries()) {
			output.joints.set(part(joints, set * BLOCK), first * 4);
			output.weights.set(part(weights, set * BLOCK), first * 4);
		}
		counts.set(blockCounts.subarray(0, size), first);
	}
	return counts;
}
