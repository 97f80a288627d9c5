// Puts each vertex's influences in order. A kernel first takes the ordinary vertices in bulk. Each of the others is
// gathered from all sets, has its repeated joints added up, and is sorted, trimmed or refitted to the limit, and
// rounded.
import { valuesOf } from '../rig/accessors.js';
import type { InfluenceSet } from '../rig/influences.js';
import type { WeightFitter } from './fit-weights.js';
import { sortOrdinaryVertices, type Trimming } from './sort-kernel.js';
import { VertexWeights } from './vertex-weights.js';

export const WEIGHT_TYPES = ['float', 'u8', 'u16'] as const;
export type WeightType = (typeof WEIGHT_TYPES)[number];

const WEIGHT_ARRAYS = { float: Float32Array, u8: Uint8Array, u16: Uint16Array };
const WEIGHT_TOTALS = { float: 0, u8: 255, u16: 65535 };

export interface SortSettings {
	limit: number;
	minWeight: number;
	type?: WeightType;
}

export interface SortedInfluences extends Trimming {
	/** No set is empty. */
	sets: {
		joints: Uint8Array<ArrayBuffer> | Uint16Array<ArrayBuffer>;
		weights: InstanceType<(typeof WEIGHT_ARRAYS)[WeightType]>;
	}[];
	type: WeightType;
	/** Counts of vertices. */
	unweighted: number;
	rounded: number;
	mostInfluences: number;
}

/** The widest type among the sets, so that mixing them loses nothing. */
export function ownType(sets: readonly InfluenceSet[]): WeightType {
	const types = sets.map(({ weights }) => weights.getComponentType());
	if (types.every((type) => type === 5121)) return 'u8';
	return types.every((type) => type === 5121 || type === 5123) ? 'u16' : 'float';
}

export function sortInfluences(
	sets: readonly InfluenceSet[],
	settings: SortSettings,
	fitter?: WeightFitter,
): SortedInfluences {
	const { limit, minWeight, type = ownType(sets) } = settings;
	const total = WEIGHT_TOTALS[type];
	const length = sets[0].joints.getCount() * 4;
	const inJoints = sets.map(({ joints }) => joints.getArray() ?? []);
	const JointArray = sets.every(({ joints }) => joints.getComponentSize() === 1) ? Uint8Array : Uint16Array;
	const out = sets
		.slice(0, Math.ceil(limit / 4))
		.map(() => ({ joints: new JointArray(length), weights: new WEIGHT_ARRAYS[type](length) }));
	const result = { type, unweighted: 0, trimmed: 0, rounded: 0, mostInfluences: 0, largestCut: 0 };
	const vertex = new VertexWeights(sets.length * 4);
	const counts = sortOrdinaryVertices(sets, out, { total, limit, minWeight }, fitter ? undefined : result);
	const inWeights = counts.includes(0) ? sets.map(({ weights }) => valuesOf(weights)) : [];
	for (let count = out.length * 4; count > 0 && result.mostInfluences === 0; count--)
		if (counts.includes(count)) result.mostInfluences = count;

	for (let index = counts.indexOf(0); index >= 0; index = counts.indexOf(0, index + 1)) {
		const at = index * 4;
		vertex.count = 0;
		for (let set = 0; set < sets.length; set++) {
			for (let i = at; i < at + 4; i++) vertex.add(inJoints[set][i], inWeights[set][i]);
		}
		if (vertex.count === 0) {
			vertex.add(inJoints[0][at], 1);
			result.unweighted++;
		}
		vertex.sort();
		const keep = Math.min(limit, minWeight > 0 ? vertex.countFrom(minWeight) : vertex.count);
		if (keep < vertex.count) {
			result.trimmed++;
			result.largestCut = Math.max(result.largestCut, trim(vertex, index, keep, minWeight, fitter));
		}
		if (total === 0) vertex.roundToFloats();
		else if (roundAboveMinimum(vertex, total, minWeight)) result.rounded++;
		result.mostInfluences = Math.max(result.mostInfluences, vertex.count);
		for (let slot = 0; slot < out.length * 4; slot++) {
			out[slot >> 2].joints[at + (slot & 3)] = slot < vertex.count ? vertex.joints[slot] : 0;
			out[slot >> 2].weights[at + (slot & 3)] = slot < vertex.count ? vertex.weights[slot] : 0;
		}
	}
	return { ...result, sets: out.slice(0, Math.max(1, Math.ceil(result.mostInfluences / 4))) };
}

/** Returns the share of the weight that lay past the `keep` largest. */
function trim(vertex: VertexWeights, index: number, keep: number, minWeight: number, fitter?: WeightFitter): number {
	let cut = 0;
	for (let slot = keep; slot < vertex.count; slot++) cut += vertex.weights[slot];
	cut /= vertex.sum();
	if (fitter?.fit(index, vertex, keep)) {
		vertex.sort();
		vertex.count = vertex.countFrom(minWeight);
	} else vertex.count = keep;
	return cut;
}

/** Rounding down can take a weight below the minimum, where a second run would find it. */
function roundAboveMinimum(vertex: VertexWeights, total: number, minWeight: number): boolean {
	const changed = vertex.roundToIntegers(total);
	while (changed && minWeight > 0 && vertex.countFrom(minWeight) < vertex.count) {
		vertex.count--;
		vertex.roundToIntegers(total);
	}
	return changed;
}
