// A primitive as an object of three.js.
import { type Accessor, Primitive } from '@gltf-transform/core';
import {
	BufferAttribute,
	BufferGeometry,
	InstancedBufferAttribute,
	InstancedMesh,
	Line,
	LineLoop,
	LineSegments,
	type Material,
	Mesh,
	Points,
} from 'three';
import { getOrCreate } from '../../../../extensions/util/collections.js';
import type { Matrix } from '../../../../transforms/math/matrix.js';
import { valuesOf } from '../../../../transforms/rig/accessors.js';
import { listTriangleCorners } from '../../../../transforms/rig/triangles.js';

export type Drawable =
	Mesh<BufferGeometry, Material> | Line<BufferGeometry, Material> | Points<BufferGeometry, Material>;

const ATTRIBUTE_NAMES = Object.entries({
	POSITION: 'position',
	NORMAL: 'normal',
	TANGENT: 'tangent',
	COLOR_0: 'color',
	TEXCOORD_0: 'uv',
	TEXCOORD_1: 'uv1',
	TEXCOORD_2: 'uv2',
	TEXCOORD_3: 'uv3',
});
const { POINTS, LINES, LINE_LOOP, LINE_STRIP } = Primitive.Mode;
const LINE_KINDS = { [LINES]: LineSegments, [LINE_LOOP]: LineLoop, [LINE_STRIP]: Line };

/** What several surfaces share goes to the graphics card once. */
const shared = new WeakMap<Accessor | Primitive, BufferAttribute>();

function attributeOf(accessor: Accessor): BufferAttribute {
	return getOrCreate(
		shared,
		accessor,
		() => new BufferAttribute(new Float32Array(valuesOf(accessor)), accessor.getElementSize()),
	);
}

function indexOf(primitive: Primitive): BufferAttribute | null {
	if (!shared.has(primitive)) {
		const indices = listTriangleCorners(primitive) ?? primitive.getIndices()?.getArray();
		if (indices) shared.set(primitive, new BufferAttribute(new Uint32Array(indices), 1));
	}
	return shared.get(primitive) ?? null;
}

export function geometryOf(primitive: Primitive): BufferGeometry {
	const geometry = new BufferGeometry().setIndex(indexOf(primitive));
	for (const [semantic, name] of ATTRIBUTE_NAMES) {
		const accessor = primitive.getAttribute(semantic);
		if (accessor) geometry.setAttribute(name, attributeOf(accessor));
	}
	return geometry;
}

/** Returns a function that makes objects of the primitive's kind. `placements` are its GPU instances, if it has any. */
export function drawablesFor(
	primitive: Primitive,
	placements: readonly Matrix[] | null,
): (geometry: BufferGeometry, material?: Material) => Drawable {
	const mode = primitive.getMode();
	if (mode === POINTS) return (geometry, material) => new Points(geometry, material);
	if (mode in LINE_KINDS) return (geometry, material) => new LINE_KINDS[mode](geometry, material);
	if (!placements) return (geometry, material) => new Mesh(geometry, material);
	const instanceMatrix = new InstancedBufferAttribute(new Float32Array(16 * placements.length), 16);
	for (const [copy, matrix] of placements.entries()) instanceMatrix.set(matrix, 16 * copy);
	return (geometry, material) =>
		Object.assign(new InstancedMesh(geometry, material, 0), { instanceMatrix, count: placements.length });
}
