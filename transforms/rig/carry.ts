// Applies an affine matrix to each vertex of a primitive. Positions take all of it, displacements and tangents its
// linear part, and normals its normal matrix.
import type { Primitive, PrimitiveTarget } from '@gltf-transform/core';
import { lengthAt, normalMatrixInto, transformInto } from '../math/matrix.js';
import { valuesOf } from './accessors.js';

/** Writes the affine matrix that one vertex takes. */
export type VertexMatrices = (out: Float64Array, vertex: number) => void;

/** New values for an attribute of the primitive (target -1) or of one of its morph targets. */
export interface CarriedAttribute {
	target: number;
	semantic: string;
	values: Float32Array<ArrayBuffer>;
}

function copyAttribute(owners: (Primitive | PrimitiveTarget)[], semantic: string): CarriedAttribute[] {
	if (!owners[0].getAttribute(semantic)) return [];
	return owners.flatMap((owner, index) => {
		const accessor = owner.getAttribute(semantic);
		return accessor ? [{ target: index - 1, semantic, values: new Float32Array(valuesOf(accessor)) }] : [];
	});
}

/** The base is renormalised, and its deltas are divided by the same length, so that their sum keeps its direction. */
function carryDirections(
	attributes: CarriedAttribute[],
	stride: number,
	matrix: Float64Array,
	vertex: number,
	scratch: Float64Array,
): void {
	if (attributes.length === 0) return;
	transformInto(scratch, 0, matrix, attributes[0].values, vertex * stride, 0);
	const length = lengthAt(scratch, 0);
	if (!(length > 0)) return;
	const factor = 1 / length;
	for (let index = 0; index < attributes.length; index++) {
		const { values } = attributes[index];
		const at = vertex * (index === 0 ? stride : 3);
		if (index > 0) transformInto(scratch, 0, matrix, values, at, 0);
		values[at] = scratch[0] * factor;
		values[at + 1] = scratch[1] * factor;
		values[at + 2] = scratch[2] * factor;
	}
}

/**
 * A primitive's positions, normals, tangents and morph targets under a matrix for each vertex, as floats. Winding
 * and `tangent.w` are left alone: the callers make up for the matrix elsewhere, also where it mirrors.
 */
export function carryVertices(primitive: Primitive, matrixOf: VertexMatrices): CarriedAttribute[] {
	const owners = [primitive, ...primitive.listTargets()];
	const [positions, normals, tangents] = ['POSITION', 'NORMAL', 'TANGENT'].map((semantic) =>
		copyAttribute(owners, semantic),
	);
	const [matrix, forNormals, scratch] = [new Float64Array(16), new Float64Array(16), new Float64Array(3)];
	const count = primitive.getAttribute('POSITION')?.getCount() ?? 0;
	for (let vertex = 0; vertex < count; vertex++) {
		matrixOf(matrix, vertex);
		for (let index = 0; index < positions.length; index++) {
			const { values } = positions[index];
			transformInto(values, vertex * 3, matrix, values, vertex * 3, index === 0 ? 1 : 0);
		}
		normalMatrixInto(forNormals, matrix);
		carryDirections(normals, 3, forNormals, vertex, scratch);
		carryDirections(tangents, 4, matrix, vertex, scratch);
	}
	return [...positions, ...normals, ...tangents];
}
