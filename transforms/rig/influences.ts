import type { Accessor, Primitive } from '@gltf-transform/core';
import { getOrCreate } from '../../extensions/util/collections.js';
import { makeAffine, type Numbers } from '../math/matrix.js';
import { deferValues } from './accessors.js';
import { onceFor } from './constant.js';

/** Vertices that are combined at a time, so that they stay in the processor's cache. */
const RUN = 512;

export interface InfluenceSet {
	/** The `n` of `JOINTS_n`. */
	number: number;
	joints: Accessor;
	weights: Accessor;
}

/** The complete pairs of `JOINTS_n` and `WEIGHTS_n`, in order. */
export function listInfluenceSets(primitive: Primitive): InfluenceSet[] {
	return primitive
		.listSemantics()
		.flatMap((semantic) => {
			const number = /^JOINTS_(\d+)$/.exec(semantic)?.[1];
			const [joints, weights] = [primitive.getAttribute(semantic), primitive.getAttribute(`WEIGHTS_${number}`)];
			return joints && weights ? [{ number: Number(number), joints, weights }] : [];
		})
		.sort((a, b) => a.number - b.number);
}

export function isUsableWeight(weight: number): boolean {
	return weight > 0 && weight < Infinity;
}

/**
 * A primitive's influences as an engine applies them: `width` slots a vertex, with weights that sum to 1. A vertex
 * without weight is wholly on the joint in its first slot.
 */
export interface Influences {
	width: number;
	joints: Uint32Array;
	weights: Float64Array;
}

/** As `onceFor`, for work on a primitive's sets. */
export function onceForSets<T>(
	sets: readonly InfluenceSet[],
	name: string,
	work: () => T,
	listArrays?: (result: T) => ArrayBufferView[],
): T {
	return onceFor(...identifySets(sets, name), work, listArrays);
}

function identifySets(sets: readonly InfluenceSet[], name: string): [arrays: (object | null)[], name: string] {
	const arrays = sets.flatMap(({ joints, weights }) => [joints.getArray(), weights.getArray()]);
	return [arrays, `${name} ${sets.map(({ weights }) => weights.getNormalized())}`];
}

/** The result may be shared: never change it. */
export function readInfluences(sets: readonly InfluenceSet[]): Influences | null {
	return deferInfluences(sets)();
}

/** Gives `readInfluences` when it is called, from the arrays that the sets have now. They take 48 bytes a vertex. */
export function deferInfluences(sets: readonly InfluenceSet[]): () => Influences | null {
	if (sets.length === 0) return () => null;
	const identity = identifySets(sets, 'influences');
	const count = sets[0].joints.getCount();
	const held = sets.map(({ joints, weights }) => ({ joints: joints.getArray() ?? [], weights: deferValues(weights) }));
	let influences: Influences | undefined;
	return () => {
		influences ??= onceFor(...identity, () => combineSets(held, count));
		return influences;
	};
}

function combineSets(sets: readonly { joints: Numbers; weights: () => Numbers }[], count: number): Influences {
	const width = sets.length * 4;
	const joints = new Uint32Array(count * width);
	const weights = new Float64Array(count * width);
	const values = sets.map((set) => set.weights());
	for (let first = 0; first < count; first += RUN) {
		const end = Math.min(count, first + RUN);
		for (const [index, set] of sets.entries())
			copySet({ width, joints, weights }, index, set.joints, values[index], first, end);
		normalise(weights, width, first, end);
	}
	return { width, joints, weights };
}

function copySet(
	out: Influences,
	set: number,
	fromJoints: Numbers,
	fromWeights: Numbers,
	first: number,
	end: number,
): void {
	const { width, joints, weights } = out;
	for (let from = first * 4, to = first * width + set * 4; from < end * 4; from += 4, to += width) {
		joints[to] = fromJoints[from];
		joints[to + 1] = fromJoints[from + 1];
		joints[to + 2] = fromJoints[from + 2];
		joints[to + 3] = fromJoints[from + 3];
		weights[to] = fromWeights[from];
		weights[to + 1] = fromWeights[from + 1];
		weights[to + 2] = fromWeights[from + 2];
		weights[to + 3] = fromWeights[from + 3];
	}
}

function normalise(weights: Float64Array, width: number, first: number, end: number): void {
	for (let start = first * width; start < end * width; start += width) {
		let sum = 0;
		for (let slot = start; slot < start + width; slot++) {
			if (isUsableWeight(weights[slot])) sum += weights[slot];
			else weights[slot] = 0;
		}
		if (sum === 0) weights[start] = 1;
		else if (sum !== 1) for (let slot = start; slot < start + width; slot++) weights[slot] /= sum;
	}
}

const usedJoints = new WeakMap<Influences, readonly number[]>();

/** The joints that some vertex has weight on, in rising order. */
export function listUsedJoints(influences: Influences): readonly number[] {
	return getOrCreate(usedJoints, influences, () =>
		listJointsOf(influences, 0, influences.joints.length / influences.width).sort((a, b) => a - b),
	);
}

/** Spares the set of `listJointsOf` most of its look-ups. */
const recent = new Float64Array(256);

/** The joints that the vertices from `first` to before `end` have weight on. */
export function listJointsOf({ width, joints, weights }: Influences, first: number, end: number): number[] {
	const used = new Set<number>();
	recent.fill(-1);
	for (let slot = first * width, last = Math.min(joints.length, end * width); slot < last; slot++) {
		const joint = joints[slot];
		if (recent[joint & 255] === joint || !(weights[slot] > 0)) continue;
		recent[joint & 255] = joint;
		used.add(joint);
	}
	return [...used];
}

/** Writes the weighted sum of one vertex's joint matrices. */
export function blendInto(out: Float64Array, matrices: Float64Array, influences: Influences, vertex: number): void {
	const { width, joints, weights } = influences;
	for (let row = 0; row < 3; row++) {
		let x = 0;
		let y = 0;
		let z = 0;
		let shift = 0;
		for (let slot = vertex * width, end = slot + width; slot < end; slot++) {
			const weight = weights[slot];
			if (weight === 0) continue;
			const at = joints[slot] * 16 + row;
			x += weight * matrices[at];
			y += weight * matrices[at + 4];
			z += weight * matrices[at + 8];
			shift += weight * matrices[at + 12];
		}
		out[row] = x;
		out[row + 4] = y;
		out[row + 8] = z;
		out[row + 12] = shift;
	}
	makeAffine(out);
}
