// Finds the texels that a triangle reads. Each texel centre in the triangle's bounding box is tested against its three
// edge functions, which are widened by a reach for conservative coverage. Texels outside the image wrap as the sampler
// does.
import type { ExtensionProperty, Primitive, TextureInfo } from '@gltf-transform/core';
import { valuesOf } from '../rig/accessors.js';

const CLAMP_TO_EDGE = 33071;
const MIRRORED_REPEAT = 33648;
/** A triangle that spans more repeats of a texture than this is taken to cover all of it. */
const MOST_REPEATS = 4;

interface TextureTransform extends ExtensionProperty {
	getOffset(): number[];
	getRotation(): number;
	getScale(): number[];
	getTexCoord(): number | null;
}

function mappingOf(primitive: Primitive, info: TextureInfo | null) {
	const transform = info?.getExtension<TextureTransform>('KHR_texture_transform');
	const accessor = primitive.getAttribute(`TEXCOORD_${transform?.getTexCoord() ?? info?.getTexCoord() ?? 0}`);
	return { transform, accessor };
}

/** All that decides which texel a vertex reads. */
export function describeMapping(primitive: Primitive, info: TextureInfo | null): unknown[] {
	const { transform, accessor } = mappingOf(primitive, info);
	const moves = transform ? [...transform.getOffset(), ...transform.getScale(), transform.getRotation()] : [];
	return [accessor?.getArray(), accessor?.getNormalized(), info?.getWrapS(), info?.getWrapT(), ...moves];
}

/** Whether two textures lie on a primitive in the same way. */
export function isMappedAlike(primitive: Primitive, a: TextureInfo | null, b: TextureInfo | null): boolean {
	const [first, second] = [a, b].map((info) => {
		const { transform, accessor } = mappingOf(primitive, info);
		const moves = transform
			? [...transform.getOffset(), ...transform.getScale(), transform.getRotation()]
			: [0, 0, 1, 1, 0];
		return { accessor, moves: moves.join() };
	});
	return first.accessor === second.accessor && first.moves === second.moves;
}

/** The UVs with which a primitive reads a texture, after `KHR_texture_transform`. Null if it has none. */
export function textureCoordinates(primitive: Primitive, info: TextureInfo | null): Float64Array | null {
	const { transform, accessor } = mappingOf(primitive, info);
	const uvs = accessor && new Float64Array(valuesOf(accessor));
	if (!uvs || !transform) return uvs;
	const [offset, scale] = [transform.getOffset(), transform.getScale()];
	const [cos, sin] = [Math.cos(transform.getRotation()), Math.sin(transform.getRotation())];
	for (let at = 0; at < uvs.length; at += 2) {
		const u = uvs[at] * scale[0];
		const v = uvs[at + 1] * scale[1];
		uvs[at] = offset[0] + cos * u + sin * v;
		uvs[at + 1] = offset[1] - sin * u + cos * v;
	}
	return uvs;
}

/** The texel that a sampler reads for one outside its image. */
export function wrapTexel(texel: number, size: number, mode: number | undefined): number {
	if (texel >= 0 && texel < size) return texel;
	if (mode === CLAMP_TO_EDGE) return Math.max(0, Math.min(size - 1, texel));
	const period = mode === MIRRORED_REPEAT ? 2 * size : size;
	const inside = ((texel % period) + period) % period;
	return inside < size ? inside : period - 1 - inside;
}

/** Receives a texel's number, and the barycentric weights of the second and third corner at its centre. */
export type TexelVisitor = (texel: number, second: number, third: number) => void;

/** Walks the texels under triangles in UV space. */
export class UvRaster {
	private readonly wrapS: number | undefined;
	private readonly wrapT: number | undefined;

	constructor(
		private readonly uvs: Float64Array,
		private readonly width: number,
		private readonly height: number,
		info: TextureInfo | null,
	) {
		this.wrapS = info?.getWrapS();
		this.wrapT = info?.getWrapT();
	}

	/** The texel at a point of a triangle, given by the barycentric weights of its second and third corner. */
	texelAt(corners: Uint32Array, at: number, second: number, third: number): number {
		const { uvs, width, height } = this;
		const first = 1 - second - third;
		const u = first * uvs[corners[at] * 2] + second * uvs[corners[at + 1] * 2] + third * uvs[corners[at + 2] * 2];
		const v =
			first * uvs[corners[at] * 2 + 1] + second * uvs[corners[at + 1] * 2 + 1] + third * uvs[corners[at + 2] * 2 + 1];
		return (
			wrapTexel(Math.floor(v * height), height, this.wrapT) * width +
			wrapTexel(Math.floor(u * width), width, this.wrapS)
		);
	}

	/**
	 * Visits each texel whose centre is within `reach` texels of the triangle on both axes: 0 for the centres inside
	 * it, 0.5 for all that it touches. Returns false, with no visit, for a triangle that is too large to walk.
	 */
	walk(corners: Uint32Array, at: number, reach: number, visit: TexelVisitor): boolean {
		const { uvs, width, height } = this;
		const x0 = uvs[corners[at] * 2] * width - 0.5;
		const y0 = uvs[corners[at] * 2 + 1] * height - 0.5;
		const x1 = uvs[corners[at + 1] * 2] * width - 0.5 - x0;
		const y1 = uvs[corners[at + 1] * 2 + 1] * height - 0.5 - y0;
		const x2 = uvs[corners[at + 2] * 2] * width - 0.5 - x0;
		const y2 = uvs[corners[at + 2] * 2 + 1] * height - 0.5 - y0;
		const left = Math.ceil(x0 + Math.min(0, x1, x2) - reach);
		const right = Math.floor(x0 + Math.max(0, x1, x2) + reach);
		const top = Math.ceil(y0 + Math.min(0, y1, y2) - reach);
		const bottom = Math.floor(y0 + Math.max(0, y1, y2) + reach);
		const isNear = Math.abs(x0) + Math.abs(y0) < 2 ** 40;
		if (
			!(isNear && right - left <= MOST_REPEATS * width + 2 * reach && bottom - top <= MOST_REPEATS * height + 2 * reach)
		)
			return false;
		const area = x1 * y2 - x2 * y1;
		const sign = area < 0 ? -1 : 1;
		const slackSecond = reach * (Math.abs(x2) + Math.abs(y2));
		const slackThird = reach * (Math.abs(x1) + Math.abs(y1));
		const slackFirst = reach * (Math.abs(x2 - x1) + Math.abs(y2 - y1));
		for (let y = top; y <= bottom; y++) {
			for (let x = left; x <= right; x++) {
				const second = sign * ((x - x0) * y2 - (y - y0) * x2);
				const third = sign * ((y - y0) * x1 - (x - x0) * y1);
				if (second < -slackSecond || third < -slackThird || sign * area - second - third < -slackFirst) continue;
				visit(
					wrapTexel(y, height, this.wrapT) * width + wrapTexel(x, width, this.wrapS),
					second / (sign * area || 1),
					third / (sign * area || 1),
				);
			}
		}
		return true;
	}
}
