// Tells which vertices must come out alike, which spares deforming them. Most steps change few of a model's vertices.

import { getOrCreate } from '../../extensions/util/collections.js';
import { areEqual, type Numbers } from '../math/matrix.js';
import type { Deformer } from '../rig/deformer.js';
import { type Influences, listUsedJoints } from '../rig/influences.js';
import type { Geometry, Instance, MorphedAttribute } from '../rig/snapshot.js';

const areAlike = (a?: Numbers, b?: Numbers) => a === b || (!!a && !!b && areEqual(a, b));

function markVectors(changed: Uint8Array, a?: Numbers, b?: Numbers): void {
	if (a === b) return;
	if (!a || !b) {
		markVectors(changed, a ?? b, new Float32Array(changed.length * 3));
		return;
	}
	for (let vertex = 0, at = 0; vertex < changed.length; vertex++, at += 3)
		if (a[at] !== b[at] || a[at + 1] !== b[at + 1] || a[at + 2] !== b[at + 2]) changed[vertex] = 1;
}

function markAttribute(changed: Uint8Array, a: MorphedAttribute, b: MorphedAttribute): void {
	markVectors(changed, a.base, b.base);
	for (let target = 0; target < Math.max(a.deltas.length, b.deltas.length); target++)
		markVectors(changed, a.deltas[target], b.deltas[target]);
}

/** The weight that a vertex has on a joint, in whichever slots. */
function weightOn({ width, joints, weights }: Influences, vertex: number, joint: number): number {
	let sum = 0;
	for (let slot = vertex * width, end = slot + width; slot < end; slot++)
		if (joints[slot] === joint) sum += weights[slot];
	return sum;
}

/** Whether each joint that has weight in `a` has the same in `b`. */
function keepsWeights(a: Influences, b: Influences, vertex: number): boolean {
	for (let slot = vertex * a.width, end = slot + a.width; slot < end; slot++) {
		const joint = a.joints[slot];
		if (a.weights[slot] !== 0 && weightOn(a, vertex, joint) !== weightOn(b, vertex, joint)) return false;
	}
	return true;
}

/** Whether each slot is as it was, which is quicker to tell and mostly so. */
function keepsSlots(a: Influences, b: Influences, vertex: number): boolean {
	if (a.width !== b.width) return false;
	for (let slot = vertex * a.width, end = slot + a.width; slot < end; slot++)
		if (a.weights[slot] !== b.weights[slot] || a.joints[slot] !== b.joints[slot]) return false;
	return true;
}

function markInfluences(changed: Uint8Array, a: Influences, b: Influences): void {
	if (areAlike(a.weights, b.weights) && areAlike(a.joints, b.joints)) return;
	for (let vertex = 0; vertex < changed.length; vertex++) {
		if (changed[vertex] || keepsSlots(a, b, vertex)) continue;
		if (!keepsWeights(a, b, vertex) || !keepsWeights(b, a, vertex)) changed[vertex] = 1;
	}
}

/** The vertices that two primitives of one count store otherwise. The order of a vertex's influences does not count. */
export function listChangedVertices(a: Geometry, b: Geometry): Uint32Array {
	const changed = new Uint8Array(b.count);
	markAttribute(changed, a.positions, b.positions);
	if (a.normals && b.normals) markAttribute(changed, a.normals, b.normals);
	if (a.influences && b.influences) markInfluences(changed, a.influences, b.influences);
	const vertices = new Uint32Array(b.count);
	let count = 0;
	for (let vertex = 0; vertex < b.count; vertex++) if (changed[vertex]) vertices[count++] = vertex;
	return vertices.subarray(0, count);
}

/** Whether a morph target has a delta for any vertex from `first` to before `end`. */
export function hasDeltas({ positions, normals }: Geometry, target: number, first: number, end: number): boolean {
	return [positions.deltas[target], normals?.deltas[target]].some((delta) => {
		if (!delta) return false;
		for (let at = first * 3, last = Math.min(end * 3, delta.length); at < last; at++) if (delta[at] !== 0) return true;
		return false;
	});
}

/** Whether a morph target that is on has a delta for any vertex from `first` to before `end`. */
export function isMorphed({ geometry, node }: Instance, { pose }: Deformer, first: number, end: number): boolean {
	return !!pose.weights.get(node)?.some((weight, target) => !!weight && hasDeltas(geometry, target, first, end));
}

/** Whether the vertices that two instances store alike come out alike, each in the pose of its own deformer. */
export function arePosedAlike(a: Instance, b: Instance, [forA, forB]: readonly Deformer[]): boolean {
	if (!areAlike(forA.pose.weights.get(a.node), forB.pose.weights.get(b.node))) return false;
	if (!areAlike(a.placement, b.placement)) return false;
	const { influences } = a.geometry;
	if (!a.binding || !b.binding || !influences)
		return !a.binding && !b.binding && areEqual(forA.pose.world(a.node), forB.pose.world(b.node));
	const [p, q] = [forA.matricesOf(a.binding), forB.matricesOf(b.binding)];
	for (const joint of listUsedJoints(influences)) {
		for (let at = joint * 16; at < joint * 16 + 16; at++) if (p[at] !== q[at]) return false;
	}
	return true;
}

/** Keeps what `work` says of two geometries, which thousands of instances may share. */
export function onceForEachPair<T>(work: (a: Instance, b: Instance) => T): (a: Instance, b: Instance) => T {
	const results = new Map<Geometry, Map<Geometry, T>>();
	return (a, b) =>
		getOrCreate(
			getOrCreate(results, a.geometry, () => new Map()),
			b.geometry,
			() => work(a, b),
		);
}
