// Each vertex's influences and morph deltas, as lists of any length in one texture. Only what is not zero is listed,
// so a face with a hundred shapes costs the rest of the body nothing.
import { BufferAttribute, type DataTexture } from 'three';
import type { Geometry } from '../../../../transforms/rig/snapshot.js';
import { createList } from './data-texture.js';

export interface VertexLists {
	/**
	 * A texel of influences has two: a joint, its weight, a joint and its weight. A delta takes two texels: that of the
	 * position with the number of the target, and that of the normal.
	 */
	texture: DataTexture;
	/** For each vertex, the texels at which its influences start, its deltas start, and its deltas end. */
	spans: BufferAttribute;
}

/** Calls `visit` for each target and vertex whose position or normal it changes. */
function forEachDelta({ count, positions, normals }: Geometry, visit: (vertex: number, target: number) => void): void {
	for (const [target, moves] of positions.deltas.entries()) {
		const turns = normals?.deltas[target];
		for (let vertex = 0, at = 0; vertex < count; vertex++, at += 3) {
			const isMoved = moves && (moves[at] || moves[at + 1] || moves[at + 2]);
			if (isMoved || (turns && (turns[at] || turns[at + 1] || turns[at + 2]))) visit(vertex, target);
		}
	}
}

function layOut(geometry: Geometry): Uint32Array {
	const { count, influences } = geometry;
	const { width = 0, weights = [] } = influences ?? {};
	const deltas = new Uint32Array(count);
	forEachDelta(geometry, (vertex) => deltas[vertex]++);
	const spans = new Uint32Array(3 * count);
	for (let vertex = 0, texel = 0; vertex < count; vertex++) {
		let used = 0;
		for (let slot = vertex * width; slot < (vertex + 1) * width; slot++) if (weights[slot] > 0) used++;
		spans[3 * vertex] = texel;
		texel += Math.ceil(used / 2);
		spans[3 * vertex + 1] = texel;
		texel += 2 * deltas[vertex];
		spans[3 * vertex + 2] = texel;
	}
	return spans;
}

function writeInfluences(numbers: Float32Array, spans: Uint32Array, { count, influences }: Geometry): void {
	if (!influences) return;
	const { width, joints, weights } = influences;
	for (let vertex = 0; vertex < count; vertex++) {
		for (let slot = vertex * width, to = 4 * spans[3 * vertex]; slot < (vertex + 1) * width; slot++) {
			if (!(weights[slot] > 0)) continue;
			numbers[to++] = joints[slot];
			numbers[to++] = weights[slot];
		}
	}
}

function writeDeltas(numbers: Float32Array, spans: Uint32Array, geometry: Geometry): void {
	const { count, positions, normals } = geometry;
	const written = new Uint32Array(count);
	forEachDelta(geometry, (vertex, target) => {
		const to = 4 * (spans[3 * vertex + 1] + 2 * written[vertex]++);
		for (let axis = 0; axis < 3; axis++) {
			numbers[to + axis] = positions.deltas[target]?.[3 * vertex + axis] ?? 0;
			numbers[to + 4 + axis] = normals?.deltas[target]?.[3 * vertex + axis] ?? 0;
		}
		numbers[to + 3] = target;
	});
}

export function packVertexLists(geometry: Geometry): VertexLists {
	const spans = layOut(geometry);
	const { texture, numbers } = createList(spans.at(-1) ?? 0);
	writeInfluences(numbers, spans, geometry);
	writeDeltas(numbers, spans, geometry);
	return { texture, spans: new BufferAttribute(spans, 3) };
}
