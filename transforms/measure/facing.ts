// Finds the meshes that are inside out in B: their triangles, or their normals, point the other way. No distance shows
// that. Both are judged at rest. As the specification says, a node that mirrors reverses the winding of its triangles.
//
// Where vertices correspond, the indices settle it. Between surfaces, each of A's triangles is taken to the nearest of
// B's. It is opposed if that points the other way and none about as near points its own way, as on a two-sided sheet.
import { mat4, vec3 } from 'gl-matrix';
import { Deformer } from '../rig/deformer.js';
import type { Instance, RigSnapshot } from '../rig/snapshot.js';
import type { Gap } from './gap.js';
import type { Matching, Surfaces, VertexPair } from './matching.js';
import type { Part, PosedSurface } from './posed-surface.js';
import { onceForEachPair } from './sameness.js';
import { fingerprintElements, fingerprintWinding } from './topology.js';

/** Of the model's size. A mesh that moved further may have been turned or mirrored, which its distance tells. */
export const IN_PLACE = 0.01;
/** Of the model's size, the distance within which two surfaces lie on each other, and the least that rounding gives. */
const CONTACT = 2e-4;
const ROUNDING = 1e-6;
/** The cosine from which on two directions are opposed: 170° at a vertex, and about 155° between triangles. */
const OPPOSED_AT_VERTEX = -0.985;
const OPPOSED = -0.9;
/** Where the surfaces differ, as after simplifying, the share of a mesh's area that must be opposed. */
const MOST_OF_AREA = 2 / 3;

/** Meshes, by their names in A, of which something points the other way in B. */
export interface Reversed {
	/** The meshes with reversed triangles. */
	triangles: string[];
	/** The meshes with reversed normals. */
	normals: string[];
}

/** For each element of a surface, a unit vector; zero where it has none. */
type Directions = Record<keyof Reversed, Float32Array>;

const [point, first, second] = [0, 1, 2].map(() => new Float64Array(3));

function handednessOf({ pose }: Deformer, { node, placement }: Instance): number {
	return mat4.determinant(pose.world(node)) * (placement ? mat4.determinant(placement) : 1) < 0 ? -1 : 1;
}

/** Leaves two of a triangle's edges in `first` and `second`, and their cross product in `point`. Returns its area. */
function spanTriangle({ positions, corners }: PosedSurface, element: number): number {
	for (let axis = 0; axis < 3; axis++) {
		const origin = positions[corners[element * 3] * 3 + axis];
		first[axis] = positions[corners[element * 3 + 1] * 3 + axis] - origin;
		second[axis] = positions[corners[element * 3 + 2] * 3 + axis] - origin;
	}
	return vec3.length(vec3.cross(point, first, second)) / 2 || 0;
}

/** Leaves the mean of an element's three vectors in `point`. */
function averageCorners(vectors: Float64Array, corners: Uint32Array, element: number, firstVertex = 0): void {
	point.fill(0);
	for (let at = element * 3; at < element * 3 + 3; at++)
		for (let axis = 0; axis < 3; axis++) point[axis] += vectors[(corners[at] - firstVertex) * 3 + axis] / 3;
}

function listDirections(surface: PosedSurface, deformer: Deformer): Directions {
	const [triangles, normals] = [0, 1].map(() => new Float32Array(surface.corners.length));
	for (const { instance, positions, firstVertex, firstElement, endElement } of surface.parts) {
		const handedness = handednessOf(deformer, instance);
		const atVertices = instance.geometry.normals && new Float64Array(positions.length);
		if (atVertices) deformer.write(instance, new Float64Array(positions.length), atVertices);
		for (let element = firstElement; element < endElement; element++) {
			const area = spanTriangle(surface, element);
			if (area > 0) triangles.set(vec3.scale(point, point, handedness / (2 * area)), element * 3);
			if (!atVertices) continue;
			averageCorners(atVertices, surface.corners, element, firstVertex);
			// Normals that nearly cancel have no direction in common.
			if (vec3.length(point) > 0.5) normals.set(vec3.normalize(point, point), element * 3);
		}
	}
	return { triangles, normals };
}

/** For each of a part's elements, the nearest of the other surface to its centre, and how far that is. */
function findNearest([own, other]: Surfaces, { firstElement, endElement }: Part) {
	const elements = new Uint32Array(endElement - firstElement);
	const distances = new Float64Array(elements.length);
	for (let k = 0; k < elements.length; k++) {
		averageCorners(own.positions, own.corners, firstElement + k);
		distances[k] = other.tree.nearest(point, 0, other.tree.found);
		elements[k] = other.tree.found;
	}
	return { elements, distances, furthest: distances.reduce((most, distance) => Math.max(most, distance), 0) };
}

function isOpposed(
	[own, other]: Surfaces,
	part: Part,
	{ elements, distances, furthest }: ReturnType<typeof findNearest>,
	[p, q]: Float32Array[],
	size: number,
): boolean {
	const noise = Math.max(ROUNDING * size, Math.min(furthest, CONTACT * size));
	let element = part.firstElement;
	const cosineTo = (to: number) =>
		p[element * 3] * q[to * 3] + p[element * 3 + 1] * q[to * 3 + 1] + p[element * 3 + 2] * q[to * 3 + 2];
	const agrees = (to: number) => cosineTo(to) > 0;
	let [wholeArea, opposedArea] = [0, 0];
	for (let k = 0; element < part.endElement; element++, k++) {
		const area = spanTriangle(own, element);
		wholeArea += area;
		if (!(cosineTo(elements[k]) < OPPOSED)) continue;
		// Rounding can turn a sliver over.
		const isSliver = area < 5 * noise * Math.max(vec3.length(first), vec3.length(second));
		averageCorners(own.positions, own.corners, element);
		if (other.tree.hasWithin(point, 0, 2 * (distances[k] + noise), agrees)) continue;
		if (furthest <= CONTACT * size && !isSliver) return true;
		opposedArea += area;
	}
	return opposedArea > MOST_OF_AREA * wholeArea;
}

/** The surfaces must be at rest. `restGaps` has how far apart each pair is at rest. */
export function findReversed(
	models: readonly RigSnapshot[],
	{ surfaces, sizeAtRest: size }: Matching,
	restGaps: ReadonlyMap<VertexPair, Gap>,
): Reversed {
	const deformers = models.map((model) => new Deformer(model).set({ offsets: model.offsets }));
	const found = { triangles: new Set<string>(), normals: new Set<string>() };

	const mapOf = new Map([...restGaps.keys()].map(({ b, map }) => [b, map]));
	const windingsOf = onceForEachPair((a, b) => [
		fingerprintWinding(a.geometry),
		fingerprintWinding(b.geometry, mapOf.get(b)),
	]);
	const haveSameElements = onceForEachPair(
		(a, b) => fingerprintElements(a.geometry) === fingerprintElements(b.geometry, mapOf.get(b)),
	);
	for (const [{ a, b, map }, { max, chord }] of restGaps) {
		const isInPlace = max <= IN_PLACE * size;
		if (isInPlace && 1 - (chord * chord) / 2 < OPPOSED_AT_VERTEX) found.normals.add(a.label);
		const mirror = handednessOf(deformers[0], a) * handednessOf(deformers[1], b);
		const sharesIndices = !map && a.geometry.indices === b.geometry.indices && a.geometry.mode === b.geometry.mode;
		if (mirror > 0 ? sharesIndices : !isInPlace) continue;
		const [ofA, ofB] = windingsOf(a, b);
		if (ofA !== mirror * ofB && haveSameElements(a, b)) found.triangles.add(a.label);
	}

	for (const both of surfaces) {
		const directions = both.map((surface, side) => listDirections(surface, deformers[side]));
		for (const part of both[0].parts.filter(({ isPlaced }) => isPlaced)) {
			const nearest = findNearest(both, part);
			for (const kind of ['triangles', 'normals'] as const) {
				const ofKind = directions.map((each) => each[kind]);
				if (isOpposed(both, part, nearest, ofKind, size)) found[kind].add(part.instance.label);
			}
		}
	}
	return { triangles: [...found.triangles], normals: [...found.normals] };
}
