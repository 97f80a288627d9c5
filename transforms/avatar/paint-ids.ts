// Makes a body-id texture from each texel's strongest joint.

import type { Work } from '../base/work.js';
import type { Instance } from '../rig/snapshot.js';
import { listTriangleCorners } from '../rig/triangles.js';
import type { Pixels } from './images.js';
import { colourOf } from './mask-material.js';
import { textureCoordinates, UvRaster } from './uv-raster.js';

/** Past its edge an island is filtered and mipmapped, so its ids run on for a little. */
const GUTTER_TEXELS = 2;
/** A texel that a triangle reads is its own, before it is the gutter of an island nearby. */
const TOUCHING = 0.5;
/** A centre this near an edge belongs to both of its triangles, and is no overlap. */
const ON_EDGE = 1e-4;
const [EMPTY, GUTTER, EDGE, INSIDE] = [0, 1, 2, 3];

/** Corners between two chances to stop. */
const CORNERS_A_CHANCE = 3 * 16;

export interface PaintedIds {
	pixels: Pixels;
	/** Texels that two triangles share. Where they disagree, the id is 0, which is never hidden. */
	overlapping: number;
}

/** `idOfJoint` is by index into the rig. */
export function* paintIds(
	instances: readonly Instance[],
	idOfJoint: Uint8Array,
	width: number,
	height: number,
): Work<PaintedIds> {
	const data = new Uint8Array(width * height * 4);
	for (let at = 3; at < data.length; at += 4) data[at] = 255;
	const states = new Uint8Array(width * height);
	const isShared = new Uint8Array(width * height);
	for (const reach of [0, TOUCHING, GUTTER_TEXELS]) {
		for (const instance of instances) {
			yield* walkStrongest(instance, idOfJoint, width, height, reach, (texel, id, isInside) => {
				const state = reach > 0 ? GUTTER : isInside ? INSIDE : EDGE;
				if (state === INSIDE && states[texel] === INSIDE) {
					isShared[texel] = 1;
					if (data[texel * 4] !== id) data[texel * 4] = 0;
				} else if (states[texel] === EMPTY || states[texel] < state) {
					data[texel * 4] = id;
					states[texel] = state;
				}
			});
		}
	}
	return { pixels: { width, height, data }, overlapping: isShared.reduce((sum, shared) => sum + shared, 0) };
}

type IdVisitor = (texel: number, id: number, isInside: boolean) => void;

function* walkStrongest(
	{ primitive, geometry: { influences }, binding }: Instance,
	idOfJoint: Uint8Array,
	width: number,
	height: number,
	reach: number,
	visit: IdVisitor,
): Work {
	const { info } = colourOf(primitive.getMaterial());
	const [corners, uvs] = [listTriangleCorners(primitive), textureCoordinates(primitive, info)];
	if (!corners || !uvs || !influences || !binding) return;
	const raster = new UvRaster(uvs, width, height, info);
	const totals = new Float64Array(256);
	let at = 0;
	const visitTexel = (texel: number, second: number, third: number) => {
		let strongest = 0;
		for (let corner = 0; corner < 3; corner++) {
			const share = Math.max(0, corner === 0 ? 1 - second - third : corner === 1 ? second : third);
			for (let slot = corners[at + corner] * influences.width, end = slot + influences.width; slot < end; slot++) {
				if (influences.weights[slot] === 0) continue;
				const id = idOfJoint[binding.joints[influences.joints[slot]]];
				totals[id] += share * influences.weights[slot];
				if (totals[id] > totals[strongest]) strongest = id;
			}
		}
		totals.fill(0);
		visit(texel, strongest, Math.min(second, third, 1 - second - third) > ON_EDGE);
	};
	for (; at < corners.length; at += 3) {
		if (at % CORNERS_A_CHANCE === 0) yield;
		raster.walk(corners, at, reach, visitTexel);
	}
}
