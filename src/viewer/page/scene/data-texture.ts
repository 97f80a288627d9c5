// A long list of numbers that a shader reads by index, four at a time.
import { DataTexture, FloatType, RGBAFormat } from 'three';

const WIDTH = 4096;

export const GLSL_TEXEL_AT = `
vec4 texelAt(highp sampler2D list, int index) {
	return texelFetch(list, ivec2(index % ${WIDTH}, index / ${WIDTH}), 0);
}`;

/** Room for at least so many texels. After a change to `numbers`, set the texture's `needsUpdate`. */
export function createList(texels: number): { texture: DataTexture; numbers: Float32Array } {
	const width = Math.min(WIDTH, texels) || 1;
	const height = Math.ceil(texels / width) || 1;
	const numbers = new Float32Array(4 * width * height);
	const texture = new DataTexture(numbers, width, height, RGBAFormat, FloatType);
	texture.needsUpdate = true;
	return { texture, numbers };
}
