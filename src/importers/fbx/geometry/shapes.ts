// Blend shapes. A channel has one weight, and one shape or several in-betweens. Each shape becomes a morph target.
import type { Document, PrimitiveTarget } from '@gltf-transform/core';
import { NamePool } from '../../../../extensions/util/text.js';
import { createDeltaAccessor } from '../../../../transforms/edit/morph-targets.js';
import type { Matrix } from '../../../../transforms/math/matrix.js';
import { placeNormals, placePositions } from '../../mesh/attributes.js';
import { type Column, gather } from '../../mesh/columns.js';
import { childOf, type NumberList, numberOf } from '../container/records.js';
import type { FbxFile } from '../fbx-file.js';
import type { FbxObject } from '../fbx-object.js';

export interface Shape {
	object: FbxObject;
	name: string;
	/** The channel's weight, in per cent, at which it shows in full. */
	full: number;
	/** In per cent, for each of its vertices. Blender stores a shape key's vertex group so. */
	mask?: NumberList;
}

export interface ShapeChannel {
	object: FbxObject;
	/** In per cent. */
	rest: number;
	/** By rising `full`. */
	shapes: Shape[];
}

export function readShapeChannels(file: FbxFile, geometry: FbxObject): ShapeChannel[] {
	const names = new NamePool();
	return geometry.sourcesOf('Deformer', 'BlendShape').flatMap((deformer) =>
		deformer.sourcesOf('Deformer', 'BlendShapeChannel').flatMap((object): ShapeChannel[] => {
			// Maya puts the deformer's name before the channel's.
			const prefix = `${deformer.label}.`;
			const name = object.label.startsWith(prefix) ? object.label.slice(prefix.length) : object.label;
			const objects = object.sourcesOf('Geometry', 'Shape');
			const fulls = object.list('FullWeights');
			const isMask = objects.length === 1 && (file.isFromBlender || fulls.length > 1);
			const shapes = objects
				.map((shape, place) => ({
					object: shape,
					full: (isMask ? undefined : fulls[place]) ?? (100 * (place + 1)) / objects.length,
					mask: isMask && fulls.length === shape.list('Indexes').length ? fulls : undefined,
				}))
				.sort((a, b) => a.full - b.full)
				.map((shape, place) => {
					const isLast = place === objects.length - 1;
					return { ...shape, name: names.claim(isLast ? name : `${name}_${Number(shape.full.toPrecision(4))}`) };
				});
			// Up to version 7100, the weight is a property of the mesh that is named after the shape.
			const old = file.tree.version < 7200 ? geometry.number(object.label) : undefined;
			const own = object.properties.has('DeformPercent') ? object.number('DeformPercent') : undefined;
			const rest = old ?? own ?? numberOf(childOf(object.record, 'DeformPercent')) ?? 0;
			return shapes.length > 0 ? [{ object, rest, shapes }] : [];
		}),
	);
}

/** The weight of each shape. They fade from one to the next, with the base at 0, and the outer spans run on. */
export function weighShapes({ shapes }: ShapeChannel, percent: number): number[] {
	const weights = shapes.map(() => 0);
	const outward = shapes.map((_, place) => place).filter((place) => shapes[place].full < 0 === percent < 0);
	if (percent < 0) outward.reverse();
	if (outward.length === 0) {
		// With no shape on this side of the base, the nearest on the other is extrapolated.
		const nearest = percent < 0 ? 0 : shapes.length - 1;
		weights[nearest] = shapes[nearest].full && percent / shapes[nearest].full;
		return weights;
	}
	const beyond = outward.findIndex((place) => Math.abs(shapes[place].full) > Math.abs(percent));
	const step = beyond < 0 ? outward.length - 1 : beyond;
	const from = step > 0 ? shapes[outward[step - 1]].full : 0;
	const length = shapes[outward[step]].full - from;
	weights[outward[step]] = length ? (percent - from) / length : 0;
	if (step > 0) weights[outward[step - 1]] = 1 - weights[outward[step]];
	return weights;
}

/** One primitive's vertices. `normals` have the matrix in them. */
interface Base {
	position: Column;
	normal?: Column;
	normals?: Float32Array;
	corners: Uint32Array;
	pointCount: number;
	matrix: Matrix;
}

export function createTargets(document: Document, shapes: readonly Shape[], base: Base): PrimitiveTarget[] {
	const { position, normal, normals, corners, matrix } = base;
	const values = new Float32Array(shapes.length > 0 ? base.pointCount * 3 : 0);
	const offsetsOf = (shape: Shape, name: string) => {
		spread(shape, name, values);
		return gather({ ...position, source: { values, width: 3 } }, corners, 3);
	};
	const toAccessor = (offsets: Float32Array<ArrayBuffer>) => createDeltaAccessor(document, 'VEC3', offsets);
	// Some engines need every target to have the same attributes.
	const hasNormals = shapes.some(({ object }) => object.list('Normals').some(Boolean));
	return shapes.map((shape) => {
		const target = document.createPrimitiveTarget(shape.name);
		target.setAttribute('POSITION', toAccessor(placePositions(offsetsOf(shape, 'Vertices'), matrix, 0)));
		if (!hasNormals || !normal || !normals) return target;
		const [turns, plain] = [offsetsOf(shape, 'Normals'), gather(normal, corners, 3)];
		for (let at = 0; at < turns.length; at++) turns[at] += plain[at];
		placeNormals(turns, matrix);
		for (let at = 0; at < turns.length; at++) turns[at] -= normals[at];
		return target.setAttribute('NORMAL', toAccessor(turns));
	});
}

/** Writes a shape's offsets for every point, with zeros for those that it does not list. */
function spread({ object, mask }: Shape, name: string, out: Float32Array): void {
	const [indices, offsets] = [object.list('Indexes'), object.list(name)];
	out.fill(0);
	if (offsets.length !== indices.length * 3) {
		if (name === 'Normals') return;
		throw object.error('DATA_MISMATCH', `lists ${indices.length} vertices, and has ${offsets.length} coordinates.`);
	}
	for (let item = 0; item < indices.length; item++) {
		const at = indices[item] * 3;
		if (!(at >= 0 && at < out.length))
			object.warn('FBX_INDEX_REPAIRED', 'Offsets for vertices that the mesh lacks are skipped in');
		else for (let k = 0; k < 3; k++) out[at + k] += offsets[item * 3 + k] * (mask ? mask[item] / 100 : 1);
	}
}
