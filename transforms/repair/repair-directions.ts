// Brings normals and tangents to unit length, and scales their morph targets alike. A zero-length normal becomes the
// area-weighted normal of its faces, and a zero-length tangent any direction across the normal.
import type { Accessor, Document, Primitive } from '@gltf-transform/core';
import { vec3 } from 'gl-matrix';
import { accessorLike, replaceAttribute, unsharePrimitives } from '../edit/data.js';
import { IDENTITY, lengthAt, type Numbers, scaleAt } from '../math/matrix.js';
import { valuesOf } from '../rig/accessors.js';
import { carryVertices } from '../rig/carry.js';
import { onceFor } from '../rig/constant.js';
import { listTriangleCorners } from '../rig/triangles.js';

/** A little inside what the validator allows, which covers the rounding of 8-bit values. */
export const UNIT_TOLERANCE = 0.0067;

function isFaulty(primitive: Primitive, semantic: string): boolean {
	const accessor = primitive.getAttribute(semantic);
	if (!accessor) return false;
	const name = `faulty ${accessor.getType()} ${accessor.getNormalized()}`;
	return onceFor([accessor.getArray()], name, () => hasFaultyDirection(accessor));
}

function hasFaultyDirection(accessor: Accessor): boolean {
	const [values, stride] = [valuesOf(accessor), accessor.getElementSize()];
	for (let at = 0; at < values.length; at += stride) {
		if (!(Math.abs(lengthAt(values, at) - 1) <= UNIT_TOLERANCE) || (stride === 4 && Math.abs(values[at + 3]) !== 1))
			return true;
	}
	return false;
}

/** For each vertex, the sum of the normals of its triangles. */
function faceNormals(primitive: Primitive, positions: Numbers): Float64Array {
	const normals = new Float64Array(positions.length);
	const corners = listTriangleCorners(primitive) ?? [];
	const [u, v] = [new Float64Array(3), new Float64Array(3)];
	for (let at = 0; at < corners.length; at += 3) {
		for (let k = 0; k < 3; k++) {
			u[k] = positions[corners[at + 1] * 3 + k] - positions[corners[at] * 3 + k];
			v[k] = positions[corners[at + 2] * 3 + k] - positions[corners[at] * 3 + k];
		}
		vec3.cross(u, u, v);
		for (let k = 0; k < 9; k++) normals[corners[at + Math.floor(k / 3)] * 3 + (k % 3)] += u[k % 3];
	}
	return normals;
}

/** Gives the directions that have none one: a normal its faces', a tangent any that is across the normal. */
function fillDirections(values: Float32Array, stride: number, guides: Numbers): void {
	for (let vertex = 0, at = 0; at < values.length; vertex++, at += stride) {
		if (stride === 4) values[at + 3] = values[at + 3] < 0 ? -1 : 1;
		if (lengthAt(values, at) > 0.5 && lengthAt(values, at) < 2) continue;
		const from = vertex * 3;
		values[at] = stride === 4 ? guides[from + 2] : guides[from];
		values[at + 1] = stride === 4 ? 0 : guides[from + 1];
		values[at + 2] = stride === 4 ? -guides[from] : guides[from + 2];
		if (lengthAt(values, at) > 0) scaleAt(values, at, 1 / lengthAt(values, at));
		else values.fill(0, at, at + 3).fill(1, at + (stride === 4 ? 0 : 1), at + (stride === 4 ? 1 : 2));
	}
}

/** Brings normals and tangents to unit length. Returns how many attributes changed. */
export function repairDirections(document: Document): number {
	let count = 0;
	for (const mesh of document.getRoot().listMeshes()) {
		for (const semantic of ['NORMAL', 'TANGENT']) {
			if (!mesh.listPrimitives().some((primitive) => isFaulty(primitive, semantic))) continue;
			for (const primitive of unsharePrimitives(mesh).filter((each) => isFaulty(each, semantic))) {
				repairAttribute(document, primitive, semantic);
				count++;
			}
		}
	}
	return count;
}

/** As `repairDirections`, for one primitive that no other mesh shares. */
export function repairDirectionsOf(document: Document, primitive: Primitive): void {
	for (const semantic of ['NORMAL', 'TANGENT'])
		if (isFaulty(primitive, semantic)) repairAttribute(document, primitive, semantic);
}

function repairAttribute(document: Document, primitive: Primitive, semantic: string): void {
	const read = (name: string): Numbers => {
		const accessor = primitive.getAttribute(name);
		return accessor ? valuesOf(accessor) : [];
	};
	const guides = semantic === 'NORMAL' ? faceNormals(primitive, read('POSITION')) : read('NORMAL');
	for (const carried of carryVertices(primitive, (out) => out.set(IDENTITY))) {
		const owner = primitive.listTargets()[carried.target] ?? primitive;
		const original = owner.getAttribute(semantic);
		if (carried.semantic !== semantic || !original) continue;
		if (carried.target < 0) fillDirections(carried.values, original.getElementSize(), guides);
		replaceAttribute(owner, semantic, accessorLike(document, original, carried.values));
	}
}
