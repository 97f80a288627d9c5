// Works out which body parts a garment covers, at rest. In doubt a part stays: skin that shows is better than a hole.
//
// The skin is sampled on a grid, and each sample casts five rays: one along its normal, and four that lean. A part is
// covered if every ray of every sample meets opaque cloth or the inside of the body, and most samples lie under cloth.
import type { Primitive } from '@gltf-transform/core';
import { vec3 } from 'gl-matrix';
import type { Work } from '../base/work.js';
import { RayCaster } from '../math/ray-caster.js';
import { deformInto } from '../rig/deform.js';
import type { Pose } from '../rig/pose.js';
import type { Instance } from '../rig/snapshot.js';
import { listTriangleCorners } from '../rig/triangles.js';
import type { Pixels } from './images.js';
import { colourOf } from './mask-material.js';
import { textureCoordinates, UvRaster } from './uv-raster.js';

/** All as shares of the model's size. */
const SAMPLE_SPACING = 0.01;
const FARTHEST_CLOTH = 0.15;
/** Skin that pokes this far through cloth still counts as under it. */
const POKE_THROUGH = 0.004;
const MOST_STEPS = 24;
/** A barycentric weight that keeps a sample off its triangle's edges. */
const LEAST_WEIGHT = 0.01;
/** Besides straight out, four rays lean by this slope. Near a hem one of them gets past the cloth. */
const LEAN = 0.5;
const LEANS = [0, 0, LEAN, 0, -LEAN, 0, 0, LEAN, 0, -LEAN];

export interface BodySurface {
	instance: Instance;
	ids: Pixels;
}

/** Nine numbers for each triangle, in world space. */
function worldTriangles(instances: readonly Instance[], pose: Pose): Float64Array {
	const lists = instances.map((instance) => listTriangleCorners(instance.primitive) ?? []);
	const triangles = new Float64Array(lists.reduce((sum, corners) => sum + corners.length * 3, 0));
	let at = 0;
	for (const [index, instance] of instances.entries()) {
		const positions = new Float64Array(instance.geometry.count * 3);
		deformInto(instance, pose, positions);
		for (const corner of lists[index]) for (let k = 0; k < 3; k++) triangles[at++] = positions[corner * 3 + k];
	}
	return triangles;
}

/** Lace and glass cover nothing. */
function isOpaque(primitive: Primitive): boolean {
	const material = primitive.getMaterial();
	return !material || (material.getAlphaMode() === 'OPAQUE' && !material.getExtension('KHR_materials_transmission'));
}

export class Coverage {
	private readonly bodyCaster: RayCaster;
	private readonly point = new Float64Array(3);
	private readonly origin = new Float64Array(3);
	private readonly direction = new Float64Array(3);
	private readonly along = new Float64Array(3);
	private readonly across = new Float64Array(3);
	private readonly normal = new Float64Array(3);

	constructor(
		private readonly body: readonly BodySurface[],
		private readonly pose: Pose,
		private readonly size: number,
	) {
		this.bodyCaster = RayCaster.ofTriangles(
			worldTriangles(
				body.map(({ instance }) => instance),
				pose,
			),
		);
	}

	/** The ids of which no sample can be seen, and of which most lie under this garment rather than inside the body. */
	*listCovered(garment: readonly Instance[]): Work<number[]> {
		const cloth = RayCaster.ofTriangles(
			worldTriangles(
				garment.filter(({ primitive }) => isOpaque(primitive)),
				this.pose,
			),
		);
		const tally = { balance: new Int32Array(256), isSeen: new Uint8Array(256) };
		for (const surface of this.body) yield* this.sampleSurface(surface, cloth, tally);
		return [...tally.balance.keys()].filter((id) => id > 0 && !tally.isSeen[id] && tally.balance[id] > 0);
	}

	private *sampleSurface(
		{ instance, ids }: BodySurface,
		cloth: RayCaster,
		{ balance, isSeen }: { balance: Int32Array; isSeen: Uint8Array },
	): Work {
		const { info } = colourOf(instance.primitive.getMaterial());
		const [corners, uvs] = [listTriangleCorners(instance.primitive), textureCoordinates(instance.primitive, info)];
		if (!corners || !uvs) return;
		const raster = new UvRaster(uvs, ids.width, ids.height, info);
		const triangles = worldTriangles([instance], this.pose);
		const { point, along, across, normal } = this;
		const lastSampledAt = new Int32Array(256).fill(-1);
		let at = 0;
		const judge = (id: number, second: number, third: number) => {
			for (let k = 0; k < 3; k++) {
				point[k] =
					(1 - second - third) * triangles[at * 3 + k] +
					second * triangles[at * 3 + 3 + k] +
					third * triangles[at * 3 + 6 + k];
			}
			const verdict = this.judgePoint(cloth);
			if (verdict === 0) isSeen[id] = 1;
			lastSampledAt[id] = at;
			return verdict;
		};
		// Where UVs overlap, as on a palette, a triangle may read a far part's texel between its samples.
		const judgeMissed = (texel: number, second: number, third: number) => {
			const id = ids.data[texel * 4];
			if (id === 0 || isSeen[id] || lastSampledAt[id] === at) return;
			const b = Math.max(LEAST_WEIGHT, second);
			const c = Math.max(LEAST_WEIGHT, third);
			const sum = Math.max(LEAST_WEIGHT, 1 - second - third) + b + c;
			judge(id, b / sum, c / sum);
		};
		for (; at < corners.length; at += 3) {
			yield;
			for (let k = 0; k < 3; k++) {
				along[k] = triangles[at * 3 + 3 + k] - triangles[at * 3 + k];
				across[k] = triangles[at * 3 + 6 + k] - triangles[at * 3 + k];
			}
			const longest = Math.max(vec3.length(along), vec3.length(across));
			if (!(vec3.length(vec3.cross(normal, along, across)) > 1e-9 * longest * longest)) continue;
			vec3.cross(across, vec3.normalize(normal, normal), vec3.normalize(along, along));
			const steps = Math.min(MOST_STEPS, Math.ceil(longest / (SAMPLE_SPACING * this.size)));
			for (let i = 0; i <= steps; i++) {
				for (let j = 0; i + j <= steps; j++) {
					// A little inside the corners and edges, which belong to the neighbours too.
					const second = (i + 0.05) / (steps + 0.15);
					const third = (j + 0.05) / (steps + 0.15);
					const id = ids.data[raster.texelAt(corners, at, second, third) * 4];
					if (id !== 0 && !isSeen[id]) balance[id] += judge(id, second, third);
				}
			}
			raster.walk(corners, at, 0.5, judgeMissed);
		}
	}

	/** 1 for a point under cloth, -1 for one that only the body encloses, and 0 for one that can be seen. */
	private judgePoint(cloth: RayCaster): number {
		const { point, origin, direction, along, across, normal, size, bodyCaster } = this;
		let verdict = 1;
		for (let ray = 0; ray < LEANS.length; ray += 2) {
			for (let k = 0; k < 3; k++) direction[k] = normal[k] + LEANS[ray] * along[k] + LEANS[ray + 1] * across[k];
			vec3.normalize(direction, direction);
			if (
				cloth.cast(
					vec3.scaleAndAdd(origin, point, normal, -POKE_THROUGH * size) as Float64Array,
					direction,
					FARTHEST_CLOTH * size,
				) < Infinity
			)
				continue;
			const distance = bodyCaster.cast(
				vec3.scaleAndAdd(origin, point, normal, 1e-6 * size) as Float64Array,
				direction,
				size,
			);
			if (distance === Infinity || !bodyCaster.hitBack) return 0;
			if (ray === 0) verdict = -1;
		}
		return verdict;
	}
}
