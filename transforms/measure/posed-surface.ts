// Joins primitives into one surface for nearest-point queries. Its tree of boxes is built once at rest, and only
// refitted for each pose.
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { getOrCreate } from '../../extensions/util/collections.js';
import { ElementTree } from '../math/element-tree.js';
import type { Numbers } from '../math/matrix.js';
import { Deformer } from '../rig/deformer.js';
import type { Instant } from '../rig/pose.js';
import type { Geometry, Instance, RigSnapshot } from '../rig/snapshot.js';
import { viewElementCorners } from '../rig/triangles.js';
import { arePlaced } from './gap.js';

/** Of vertices, and of elements. A surface takes about 200 bytes for each. */
const MOST_ITEMS = 1e7;

/** One instance within a surface. Each span ends before its second number. */
export interface Part {
	instance: Instance;
	/** Its share of the surface's positions. */
	positions: Float64Array;
	firstVertex: number;
	/** The vertices that some element uses, counted from the part's first. */
	used: Uint32Array;
	firstElement: number;
	endElement: number;
	/** Whether all of it has a place in the present pose. */
	isPlaced: boolean;
}

function readElements(geometry: Geometry): { corners: Numbers; used: Uint32Array } {
	const corners = viewElementCorners(geometry);
	const isUsed = new Uint8Array(geometry.count);
	for (let at = 0; at < corners.length; at++) isUsed[corners[at]] = 1;
	return {
		corners,
		used: new Uint32Array(geometry.count).map((_, vertex) => vertex).filter((vertex) => isUsed[vertex]),
	};
}

/** Some of a model's instances as one surface in world space. It starts at rest. */
export class PosedSurface {
	readonly parts: Part[] = [];
	readonly positions: Float64Array;
	readonly corners: Uint32Array;
	/** For each element, the index of its part. */
	readonly partOf: Uint32Array;
	readonly tree: ElementTree;
	private readonly deformer: Deformer;

	constructor(model: RigSnapshot, instances: readonly Instance[]) {
		const known = new Map<Geometry, ReturnType<typeof readElements>>();
		const elements = instances.map(({ geometry }) => getOrCreate(known, geometry, readElements));
		const vertexCount = instances.reduce((sum, { geometry }) => sum + geometry.count, 0);
		const elementCount = elements.reduce((sum, { corners }) => sum + corners.length / 3, 0);
		if (Math.max(vertexCount, elementCount) > MOST_ITEMS) {
			const found = `${vertexCount} vertices and ${elementCount} triangles, lines and points`;
			throw new RigError(
				'DEVIATION_UNMEASURED',
				`a surface of ${found} is too large to compare: the limit is ${MOST_ITEMS} of each.`,
			);
		}
		this.positions = new Float64Array(vertexCount * 3);
		this.corners = new Uint32Array(elementCount * 3);
		this.partOf = new Uint32Array(elementCount);
		let [firstVertex, firstElement] = [0, 0];
		for (const [index, instance] of instances.entries()) {
			const { corners, used } = elements[index];
			const endVertex = firstVertex + instance.geometry.count;
			const endElement = firstElement + corners.length / 3;
			for (let at = 0; at < corners.length; at++) this.corners[firstElement * 3 + at] = firstVertex + corners[at];
			this.partOf.fill(index, firstElement, endElement);
			const positions = this.positions.subarray(firstVertex * 3, endVertex * 3);
			this.parts.push({ instance, positions, firstVertex, used, firstElement, endElement, isPlaced: true });
			[firstVertex, firstElement] = [endVertex, endElement];
		}
		this.deformer = new Deformer(model);
		this.deform({ offsets: model.offsets });
		this.tree = new ElementTree(this.positions, this.corners);
	}

	pose(instant: Instant): void {
		this.deform(instant);
		this.tree.refit();
	}

	private deform(instant: Instant): void {
		this.deformer.set(instant);
		for (const part of this.parts) {
			const { instance, positions } = part;
			this.deformer.write(instance, positions);
			part.isPlaced = arePlaced(positions);
			// The tree passes over NaN, but an infinite box would hold every point.
			if (!part.isPlaced) positions.set(positions.map((value) => (Number.isFinite(value) ? value : Number.NaN)));
		}
	}
}
