import { type Accessor, Primitive } from '@gltf-transform/core';
import type { InstancedMesh as Instancing } from '@gltf-transform/extensions';
import {
	BufferAttribute,
	BufferGeometry,
	DynamicDrawUsage,
	InstancedMesh,
	Line,
	LineLoop,
	LineSegments,
	type Material,
	Matrix4,
	Mesh,
	Points,
	Quaternion,
	Vector3,
} from 'three';
import { getOrCreate } from '../../../../extensions/util/collections.js';
import { valuesOf } from '../../../../transforms/rig/accessors.js';
import { deformInto } from '../../../../transforms/rig/deform.js';
import type { Pose } from '../../../../transforms/rig/pose.js';
import type { Instance } from '../../../../transforms/rig/snapshot.js';
import { listTriangleCorners } from '../../../../transforms/rig/triangles.js';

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

function instancedMesh(
	geometry: BufferGeometry,
	material: Material,
	instancing: Instancing,
): Mesh<BufferGeometry, Material> {
	const [move, turn, scale] = ['TRANSLATION', 'ROTATION', 'SCALE'].map((name) => instancing.getAttribute(name));
	const mesh = new InstancedMesh(geometry, material, instancing.listAttributes()[0]?.getCount() ?? 0);
	for (let copy = 0; copy < mesh.count; copy++) {
		const matrix = new Matrix4().compose(
			new Vector3().fromArray(move?.getElement(copy, []) ?? [0, 0, 0]),
			new Quaternion().fromArray(turn?.getElement(copy, []) ?? [0, 0, 0, 1]),
			new Vector3().fromArray(scale?.getElement(copy, []) ?? [1, 1, 1]),
		);
		mesh.setMatrixAt(copy, matrix);
	}
	return mesh;
}

/**
 * One primitive on one node. A skinned or morphed one is deformed by the code that `diff` measures with, and not by
 * the graphics card, whose shaders stop at four influences.
 */
export class Surface {
	readonly object: Mesh<BufferGeometry, Material> | Line<BufferGeometry, Material> | Points<BufferGeometry, Material>;
	/** Its own material, while a heat map takes its place. */
	material: Material;
	private readonly isDeformed: boolean;

	constructor(
		readonly instance: Instance,
		material: Material,
		instancing: Instancing | null,
	) {
		const { primitive, binding } = instance;
		const geometry = new BufferGeometry().setIndex(indexOf(primitive));
		this.isDeformed = !instancing && (binding !== null || primitive.listTargets().length > 0);
		for (const [semantic, name] of ATTRIBUTE_NAMES) {
			const accessor = primitive.getAttribute(semantic);
			// Without tangents, the shader derives them from the deformed triangles.
			if (!accessor || (this.isDeformed && name === 'tangent')) continue;
			const isRewritten = this.isDeformed && (name === 'position' || name === 'normal');
			const attribute = attributeOf(accessor);
			geometry.setAttribute(name, isRewritten ? attribute.clone().setUsage(DynamicDrawUsage) : attribute);
		}
		const mode = primitive.getMode();
		if (mode === POINTS) this.object = new Points(geometry, material);
		else if (mode in LINE_KINDS) this.object = new LINE_KINDS[mode](geometry, material);
		else this.object = instancing ? instancedMesh(geometry, material, instancing) : new Mesh(geometry, material);
		this.object.matrixAutoUpdate = false;
		this.object.frustumCulled = !this.isDeformed;
		this.material = material;
	}

	/** The two buffers have room for its vertices. */
	update(pose: Pose, buffers: readonly Float64Array[]): void {
		const { matrix, geometry } = this.object;
		matrix.fromArray(pose.world(this.instance.node));
		if (this.isDeformed) {
			// The vertices are in world space. A mirrored node turns its triangles over, which three.js reads off the matrix.
			const mirror = matrix.determinant() < 0 ? -1 : 1;
			matrix.makeScale(mirror, 1, 1);
			const [positions, normals] = buffers.map((buffer) => buffer.subarray(0, 3 * this.instance.geometry.count));
			deformInto(this.instance, pose, positions, this.instance.geometry.normals && normals);
			this.upload('position', positions, mirror);
			this.upload('normal', normals, mirror);
			geometry.boundingBox = null;
			geometry.boundingSphere = null;
		}
		this.object.matrixWorld.copy(matrix);
	}

	/** Where a vertex is now, in world space. Ask this, and not the geometry, whose attributes need not be posed. */
	positionOf(vertex: number, out = new Vector3()): Vector3 {
		return out.fromBufferAttribute(this.object.geometry.attributes.position, vertex).applyMatrix4(this.object.matrix);
	}

	/** One number for each vertex. It is sent to the graphics card again after each call. */
	heat(): Float32Array {
		const { geometry } = this.object;
		if (!geometry.hasAttribute('heat'))
			geometry.setAttribute('heat', new BufferAttribute(new Float32Array(this.instance.geometry.count), 1));
		geometry.attributes.heat.needsUpdate = true;
		return geometry.attributes.heat.array as Float32Array;
	}

	private upload(name: string, values: Float64Array, mirror: number): void {
		const attribute = this.object.geometry.attributes[name];
		if (!attribute) return;
		const { array } = attribute;
		array.set(values);
		if (mirror < 0) for (let at = 0; at < array.length; at += 3) array[at] = -array[at];
		attribute.needsUpdate = true;
	}
}
