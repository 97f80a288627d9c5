// Removes the triangles of hidden body parts. Each is rasterised over the body-id texture, as far as filtering reads,
// and goes only if every texel there is hidden. One that has both hidden and visible texels stays, and needs a mask.
// The vertices that no triangle uses any more are then dropped.
import {
	type Accessor,
	ComponentTypeToTypedArray,
	type Document,
	Primitive,
	type TextureInfo,
} from '@gltf-transform/core';
import { accessorLike, createAccessor, disposeIfUnused, replaceAttribute } from '../edit/data.js';
import { listTriangleCorners } from '../rig/triangles.js';
import type { HidingCache } from './hiding-cache.js';
import type { Pixels } from './images.js';
import { describeMapping, textureCoordinates, UvRaster } from './uv-raster.js';

/** Filtering reads half a texel past what a triangle touches. */
const FILTER_REACH = 1;

export interface Culling {
	/** The corners of the triangles that stay. */
	corners: Uint32Array<ArrayBuffer>;
	removed: number;
	/** Some triangle that stays is partly hidden. */
	needsMask: boolean;
}

/** For a triangle that reaches more than one id, or is too large to walk. */
const MIXED = -1;

/** `hidden` is by body id. Null for a primitive without triangles or UVs, which only a mask can hide. */
export async function cullTriangles(
	primitive: Primitive,
	info: TextureInfo | null,
	ids: Pixels,
	hidden: Uint8Array,
	cache: HidingCache,
): Promise<Culling | null> {
	const [corners, uvs] = [listTriangleCorners(primitive), textureCoordinates(primitive, info)];
	if (!corners || !uvs) return null;
	const raster = new UvRaster(uvs, ids.width, ids.height, info);
	const shape = [primitive.getIndices()?.getArray(), primitive.getMode(), ...describeMapping(primitive, info)];
	const soleIds = await cache.array(['sole ids', ids, ...shape], () => findSoleIds(corners, raster, ids));
	return cull(corners, soleIds, raster, ids, hidden);
}

/** For each triangle, the one id within its reach. Most have one, and need no walk when other ids are hidden. */
function findSoleIds(corners: Uint32Array, raster: UvRaster, { data }: Pixels): Int16Array {
	const soleIds = new Int16Array(corners.length / 3);
	const range = new Int16Array(2);
	const visit = (texel: number) => {
		range[0] = Math.min(range[0], data[texel * 4]);
		range[1] = Math.max(range[1], data[texel * 4]);
	};
	for (let triangle = 0; triangle < soleIds.length; triangle++) {
		range[0] = 256;
		range[1] = -1;
		raster.walk(corners, triangle * 3, FILTER_REACH, visit);
		soleIds[triangle] = range[0] === range[1] ? range[0] : MIXED;
	}
	return soleIds;
}

/** Overwrites `corners`. */
function cull(
	corners: Uint32Array<ArrayBuffer>,
	soleIds: Int16Array,
	raster: UvRaster,
	ids: Pixels,
	hidden: Uint8Array,
): Culling {
	const seen = new Uint8Array(2);
	const visit = (texel: number) => {
		seen[hidden[ids.data[texel * 4]]] = 1;
	};
	let length = 0;
	let needsMask = false;
	for (let triangle = 0, at = 0; at < corners.length; triangle++, at += 3) {
		if (soleIds[triangle] === MIXED) {
			seen.fill(0);
			if (!raster.walk(corners, at, FILTER_REACH, visit)) seen.fill(1);
			if (!seen[0]) continue;
			needsMask ||= seen[1] === 1;
		} else if (hidden[soleIds[triangle]]) continue;
		for (let k = 0; k < 3; k++) corners[length++] = corners[at + k];
	}
	return { corners: corners.subarray(0, length), removed: (corners.length - length) / 3, needsMask };
}

/** Leaves a primitive these triangles, and only the vertices that they use, in their old order. */
export function keepTriangles(document: Document, primitive: Primitive, corners: Uint32Array): void {
	const places = new Uint32Array(primitive.getAttribute('POSITION')?.getCount() ?? 0);
	const isUsed = new Uint8Array(places.length);
	for (let at = 0; at < corners.length; at++) isUsed[corners[at]] = 1;
	let count = 0;
	for (let vertex = 0; vertex < places.length; vertex++) if (isUsed[vertex]) places[vertex] = count++;

	const compact = (accessor: Accessor): Accessor => {
		const [from, size] = [accessor.getArray() ?? new Uint8Array(), accessor.getElementSize()];
		const to = new ComponentTypeToTypedArray[accessor.getComponentType()](count * size);
		// Vertices mostly stay in long runs, which are copied whole.
		for (let start = isUsed.indexOf(1), end = 0; start >= 0; start = isUsed.indexOf(1, end)) {
			end = isUsed.indexOf(0, start);
			if (end < 0) end = isUsed.length;
			to.set(from.subarray(start * size, end * size), places[start] * size);
		}
		return accessorLike(document, accessor, to, accessor.getNormalized());
	};
	for (const owner of [primitive, ...primitive.listTargets()]) {
		const attributes = owner.listAttributes();
		for (const [index, semantic] of owner.listSemantics().entries())
			replaceAttribute(owner, semantic, compact(attributes[index]));
	}
	const old = primitive.getIndices();
	const array = count < 65535 ? new Uint16Array(corners.length) : new Uint32Array(corners.length);
	for (let at = 0; at < corners.length; at++) array[at] = places[corners[at]];
	primitive
		.setMode(Primitive.Mode.TRIANGLES)
		.setIndices(old ? accessorLike(document, old, array) : createAccessor(document, 'SCALAR', array));
	disposeIfUnused(old);
}
