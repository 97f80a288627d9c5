// Deforms vertices as glTF defines it, in 64 bits: morph targets first, and then linear blend skinning or the node's
// world matrix.
import { mat4 } from 'gl-matrix';
import { Bounds } from '../math/bounds.js';
import { lengthAt, matrixAt, normalMatrixInto, scaleAt, transformInto } from '../math/matrix.js';
import { blendInto } from './influences.js';
import { BLOCK } from './kernels.js';
import { Pose } from './pose.js';
import { skinWithKernel } from './skin-kernel.js';
import type { Binding, Instance, MorphedAttribute, RigSnapshot } from './snapshot.js';

/** `World · IBM` for each joint, packed. */
export function skinningMatrices({ joints, inverseBindMatrices, placement }: Binding, pose: Pose): Float64Array {
	const matrices = new Float64Array(inverseBindMatrices.length);
	for (let joint = 0; joint < joints.length; joint++) {
		const matrix = matrixAt(matrices, joint);
		mat4.multiply(matrix, pose.world(joints[joint]), matrixAt(inverseBindMatrices, joint));
		if (placement) mat4.multiply(matrix, placement, matrix);
	}
	return matrices;
}

/**
 * Fills `out` with the vertices from `first` on. `size` is the base's numbers for each vertex. A tangent has four, and
 * its deltas three.
 */
export function morphInto(
	out: Float64Array | Float32Array,
	{ base, deltas }: MorphedAttribute,
	weights?: Float64Array,
	size = 3,
	first = 0,
): void {
	out.set(base.subarray(first * size, first * size + out.length));
	for (let target = 0; weights && target < deltas.length; target++) {
		const delta = deltas[target];
		const weight = weights[target];
		if (!delta || !weight) continue;
		const deltaSize = (delta.length * size) / base.length;
		for (let from = first * deltaSize, to = 0; from < delta.length && to < out.length; from += deltaSize, to += size) {
			for (let k = 0; k < deltaSize && k < size; k++) out[to + k] += weight * delta[from + k];
		}
	}
}

/** One primitive in world space, with three numbers for each vertex. */
export interface DeformedVertices {
	/** The vertex positions. */
	positions: Float64Array;
	/** The vertex normals, or null if the primitive has none. */
	normals: Float64Array | null;
}

/** A run of an instance's vertices, and its skinning matrices if they are at hand. */
interface Run {
	first?: number;
	matrices?: Float64Array | null;
}

const blended = new Float64Array(16);
const forNormals = new Float64Array(16);

/**
 * Writes as many of an instance's vertices as there is room for, in world space: morphed, then skinned or placed by its
 * node. Normals have unit length.
 */
export function deformInto(
	{ geometry, binding, node, placement }: Instance,
	pose: Pose,
	positionRoom: Float64Array,
	normalRoom: Float64Array | null = null,
	{ first = 0, matrices = binding && skinningMatrices(binding, pose) }: Run = {},
): void {
	const { count, influences } = geometry;
	const positions = positionRoom.subarray(0, (count - first) * 3);
	const normals = geometry.normals && normalRoom ? normalRoom.subarray(0, positions.length) : null;
	morphInto(positions, geometry.positions, pose.weights.get(node), 3, first);
	if (normals && geometry.normals) morphInto(normals, geometry.normals, pose.weights.get(node), 3, first);
	if (matrices && influences && skinWithKernel(influences, matrices, first, positions, normals)) return;
	blended.set(pose.world(node));
	if (placement) mat4.multiply(blended, blended, placement);
	normalMatrixInto(forNormals, blended);
	for (let vertex = first, at = 0; at < positions.length; vertex++, at += 3) {
		if (matrices && influences) blendInto(blended, matrices, influences, vertex);
		transformInto(positions, at, blended, positions, at, 1);
		if (!normals) continue;
		if (matrices) normalMatrixInto(forNormals, blended);
		transformInto(normals, at, forNormals, normals, at, 0);
		scaleAt(normals, at, 1 / (lengthAt(normals, at) || 1));
	}
}

/** Room for the vertices of the largest of the instances. */
export function vertexBuffer(instances: readonly Instance[]): Float64Array {
	return new Float64Array(3 * instances.reduce((most, { geometry }) => Math.max(most, geometry.count), 0));
}

/** The diagonal of the box around what the model shows, or around `instances`, at rest; 1 where that has no extent. */
export function restSize(model: RigSnapshot, instances: readonly Instance[] = model.shown): number {
	const pose = new Pose(model.rig).set({ offsets: model.offsets });
	const matricesOf = new Map([...model.bindings.values()].map((binding) => [binding, skinningMatrices(binding, pose)]));
	const positions = new Float64Array(BLOCK * 3);
	const bounds = new Bounds();
	for (const instance of instances) {
		const { binding, geometry } = instance;
		for (let first = 0; first < geometry.count; first += BLOCK) {
			deformInto(instance, pose, positions, null, { first, matrices: binding && matricesOf.get(binding) });
			bounds.add(positions.subarray(0, (geometry.count - first) * 3));
		}
	}
	return bounds.diagonal() || 1;
}
