// Finds surfaces that lie flat on each other, such as a decal or a stocking, so closely that rounding could make them
// touch or change places. No vertex would move far, and yet a whole patch would flicker or vanish.
//
// At rest, a short ray is cast from the middle of each triangle to either side. A triangle that it hits is a layer if
// the first one lies along its plane. Surfaces that only cross are not, since rounding just shifts the line where they
// meet. The corners of both triangles may then move by half of the gap, and each pair is checked once it is rounded.
import type { Primitive } from '@gltf-transform/core';
import { vec3 } from 'gl-matrix';
import type { Work } from '../../base/work.js';
import { RayCaster } from '../../math/ray-caster.js';
import { spanTriangle } from '../../math/triangle.js';
import { weld } from '../../math/weld.js';
import { PosedSurface } from '../../measure/posed-surface.js';
import type { RigSnapshot } from '../../rig/snapshot.js';

/** Of the model's size. A depth buffer cannot tell closer surfaces apart, so they touch already. */
const LEAST_GAP = 2e-6;
/** The cosine of 10°. A small triangle is near the plane of any surface that it crosses. */
const PARALLEL = 0.985;
/** Triangles whose rays are cast between two chances to stop. */
const RUN = 2048;

/** For each vertex, how far it may move in the world. It is Infinity for a vertex that is in no layer. */
export type Clearances = Map<Primitive, Float32Array>;

/** The triangles that touch another surface after rounding, or have passed through it. */
export interface Collapse {
	triangles: number;
	/** Their share of the model's surface. */
	areaShare: number;
	/** In model units: the widest gap that was closed. */
	gap: number;
	/** The labels of their meshes. */
	meshes: Set<string>;
}

const [normal, otherNormal] = [new Float64Array(3), new Float64Array(3)];

/** One use of each primitive, so that the work is bounded by the size of the file. */
function surfaceOf(model: RigSnapshot): PosedSurface {
	return new PosedSurface(model, [...new Map(model.shown.map((each) => [each.primitive, each])).values()]);
}

/** How far a vertex is in front of the plane of a triangle, whose unit normal is in `otherNormal`. */
function heightOver({ positions, corners }: PosedSurface, vertex: number, triangle: number): number {
	let height = 0;
	for (let k = 0; k < 3; k++)
		height += (positions[vertex * 3 + k] - positions[corners[triangle * 3] * 3 + k]) * otherNormal[k];
	return height;
}

/** The mean height of a triangle over the plane of another, or NaN if a corner is further from it than `reach`. */
function gapBetween(surface: PosedSurface, triangle: number, other: number, reach = Infinity): number {
	spanTriangle(otherNormal, surface.positions, surface.corners, other * 3);
	vec3.normalize(otherNormal, otherNormal);
	let sum = 0;
	for (let k = 0; k < 3; k++) {
		const height = heightOver(surface, surface.corners[triangle * 3 + k], other);
		sum += Math.abs(height) <= reach ? height : Number.NaN;
	}
	return sum / 3;
}

export class Layers {
	/** Two numbers for each triangle: the layers behind it and in front of it, or -1. */
	private readonly neighbours: Int32Array;
	private isEmpty = true;

	/** `size` is the model's, and `reach` the most that rounding brings two surfaces together. */
	static *find(model: RigSnapshot, size: number, reach: number): Work<Layers> {
		const layers = new Layers(surfaceOf(model), LEAST_GAP * size);
		const count = layers.surface.partOf.length;
		const caster = new RayCaster(layers.surface.tree);
		for (let first = 0; first < count; first += RUN) {
			yield first / count;
			layers.findNeighbours(caster, reach, first, Math.min(count, first + RUN));
		}
		return layers;
	}

	private constructor(
		private readonly surface: PosedSurface,
		private readonly leastGap: number,
	) {
		this.neighbours = new Int32Array(surface.partOf.length * 2).fill(-1);
	}

	/** No clearance is below `least`, since each halving of it costs a bit for every coordinate. */
	listClearances(least: number): Clearances {
		if (this.isEmpty) return new Map();
		const { surface, neighbours } = this;
		// Vertices at one place must be rounded alike, or their seam would open.
		const { pointOf, vertexOf } = weld(surface.positions, this.leastGap / 4);
		const ofPoint = new Float32Array(vertexOf.length).fill(Infinity);
		for (let at = 0; at < neighbours.length; at++) {
			if (neighbours[at] < 0) continue;
			const clearance = Math.max(least, Math.abs(gapBetween(surface, at >> 1, neighbours[at])) / 2);
			for (let k = 0; k < 6; k++) {
				const point = pointOf[surface.corners[(k < 3 ? at >> 1 : neighbours[at]) * 3 + (k % 3)]];
				ofPoint[point] = Math.min(ofPoint[point], clearance);
			}
		}
		const clearances = Float32Array.from(pointOf, (point) => ofPoint[point]);
		return new Map(
			surface.parts.map(({ instance, firstVertex }) => [
				instance.primitive,
				clearances.subarray(firstVertex, firstVertex + instance.geometry.count),
			]),
		);
	}

	/** `rounded` is the same model, with the same triangles. */
	findCollapse(rounded: RigSnapshot): Collapse {
		const collapse: Collapse = { triangles: 0, areaShare: 0, gap: 0, meshes: new Set() };
		if (this.isEmpty) return collapse;
		const { surface, neighbours } = this;
		const after = surfaceOf(rounded);
		let [lostArea, wholeArea] = [0, 0];
		for (let triangle = 0; triangle < surface.partOf.length; triangle++) {
			let closed = 0;
			for (let at = triangle * 2; at < triangle * 2 + 2; at++) {
				if (neighbours[at] < 0) continue;
				const gap = gapBetween(surface, triangle, neighbours[at]);
				if (gapBetween(after, triangle, neighbours[at]) * Math.sign(gap) < this.leastGap / 2)
					closed = Math.max(closed, Math.abs(gap));
			}
			const area = spanTriangle(normal, surface.positions, surface.corners, triangle * 3);
			wholeArea += area;
			if (closed === 0) continue;
			lostArea += area;
			collapse.triangles++;
			collapse.gap = Math.max(collapse.gap, closed);
			collapse.meshes.add(surface.parts[surface.partOf[triangle]].instance.label);
		}
		return { ...collapse, areaShare: lostArea / wholeArea };
	}

	private findNeighbours(caster: RayCaster, reach: number, first: number, end: number): void {
		const { surface, leastGap, neighbours } = this;
		const { positions: p, corners, parts, partOf } = surface;
		const [origin, direction] = [new Float64Array(3), new Float64Array(3)];
		const materials = parts.map(({ instance }) => instance.primitive.getMaterial());
		const isDoubleSided = materials.map((material) => material?.getDoubleSided() ?? false);
		const isBlended = materials.map((material) => material?.getAlphaMode() === 'BLEND');

		const isLayer = (triangle: number, other: number): boolean => {
			// Blended surfaces write no depth, and cover each other in the order in which they are drawn.
			if (isBlended[partOf[triangle]] && isBlended[partOf[other]]) return false;
			if (Number.isNaN(gapBetween(surface, triangle, other, reach))) return false;
			const facing = vec3.dot(normal, otherNormal);
			if (facing > 0) return facing > PARALLEL;
			// Surfaces that face opposite ways are never drawn together, unless one is drawn from both sides. The two sides
			// of one thin wall are then lit alike.
			const differ = materials[partOf[triangle]] !== materials[partOf[other]];
			return facing < -PARALLEL && differ && (isDoubleSided[partOf[triangle]] || isDoubleSided[partOf[other]]);
		};

		for (let triangle = first, at = first * 3; triangle < end; triangle++, at += 3) {
			if (spanTriangle(normal, p, corners, at) === 0) continue;
			vec3.normalize(normal, normal);
			for (let side = 0; side < 2; side++) {
				for (let k = 0; k < 3; k++) {
					direction[k] = side ? normal[k] : -normal[k];
					const middle = (p[corners[at] * 3 + k] + p[corners[at + 1] * 3 + k] + p[corners[at + 2] * 3 + k]) / 3;
					origin[k] = middle + leastGap * direction[k];
				}
				if (caster.cast(origin, direction, reach) < Infinity && isLayer(triangle, caster.found)) {
					neighbours[triangle * 2 + side] = caster.found;
					this.isEmpty = false;
				}
			}
		}
	}
}
