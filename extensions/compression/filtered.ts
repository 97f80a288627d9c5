// A meshopt filter turns compact bytes into an accessor's values when a file is read. A step that rounds values through
// one leaves the decoded values in the document, and says here which bytes give them.
import { BufferUtils, type TypedArray } from '@gltf-transform/core';
import { findGrid, type Grid } from './grid.js';

const MANTISSA_LIMIT = 2 ** 23;
const EXPONENT_LIMIT = 100;
/** Of the values. Where more than this need the finest bits, a byte of their own costs more than it saves. */
const FEW = 0.1;

export interface Filtered {
	filter: 'OCTAHEDRAL' | 'QUATERNION' | 'EXPONENTIAL';
	/** Bytes for each element. */
	stride: number;
	bytes: Uint8Array;
}

const known = new WeakMap<TypedArray, { filtered: Filtered; values: Uint8Array }>();

/** Says that `filtered` decodes to `array`. */
export function setFiltered(array: TypedArray, filtered: Filtered): void {
	known.set(array, { filtered, values: BufferUtils.toView(array).slice() });
}

/** What was said of an array, unless other code has changed it since. */
export function filteredOf(array: TypedArray): Filtered | undefined {
	const entry = known.get(array);
	return entry && BufferUtils.equals(entry.values, BufferUtils.toView(array)) ? entry.filtered : undefined;
}

/**
 * The codec works on bytes. Where only a few values need the last bits of a grid, those bits get the lowest byte to
 * themselves, which is then nearly all zeros, and the other values cost no more than on their own grid.
 */
function chooseExponent(values: Float32Array, { exponent, reach }: Grid): number {
	let spare = 0;
	while (spare < 8 && shareOffGrid(values, exponent + spare + 1) < FEW) spare++;
	const shift = spare > 0 ? 8 - spare : 0;
	const fits = reach * 2 ** shift < MANTISSA_LIMIT && exponent - shift >= -EXPONENT_LIMIT;
	return fits ? exponent - shift : exponent;
}

/** Of the values that are not 0, which is on every grid and is most of a morph target. */
function shareOffGrid(values: Float32Array, exponent: number): number {
	const perUnit = 2 ** -exponent;
	let [off, nonZero] = [0, 0];
	for (let at = 0; at < values.length; at++) {
		if (values[at] !== 0) nonZero++;
		if (!Number.isInteger(values[at] * perUnit)) off++;
	}
	return off / nonZero;
}

/** Undefined for floats that one exponent cannot hold. */
export function asExponential(values: Float32Array, stride: number): Filtered | undefined {
	const grid = findGrid(values);
	if (!grid || grid.reach >= MANTISSA_LIMIT || Math.abs(grid.exponent) > EXPONENT_LIMIT) return undefined;
	const exponent = chooseExponent(values, grid);
	const perUnit = 2 ** -exponent;
	const words = new Int32Array(values.length);
	for (let at = 0; at < words.length; at++) words[at] = (exponent << 24) | ((values[at] * perUnit) & 0xffffff);
	return { filter: 'EXPONENTIAL', stride, bytes: new Uint8Array(words.buffer) };
}
