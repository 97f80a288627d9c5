// Clips as plain arrays, and their sampling as glTF defines it: a binary search for the key, and then a step, a linear
// or spherical blend, or a cubic Hermite spline.
import type { Animation, AnimationSampler, GLTF } from '@gltf-transform/core';
import { quat } from 'gl-matrix';
import type { Numbers } from '../math/matrix.js';
import { degreesBetween } from '../math/rotation.js';
import { type ValueReader, valuesOf } from './accessors.js';
import type { Rig } from './rig.js';

export type TrackPath = 'translation' | 'rotation' | 'scale' | 'weights';
const TRACK_PATHS: readonly string[] = ['translation', 'rotation', 'scale', 'weights'];

/** A sampler's keys. A cubic key is three values: in-tangent, value, out-tangent. */
export interface Curve {
	times: Numbers;
	values: Numbers;
	/** Numbers in one value. */
	width: number;
	interpolation: GLTF.AnimationSamplerInterpolation;
	isRotation: boolean;
}

export interface Track extends Curve {
	node: number;
	path: TrackPath;
}

export interface Clip {
	name: string;
	tracks: Track[];
	duration: number;
}

export function curveOf(
	sampler: AnimationSampler | null,
	isRotation: boolean,
	read: ValueReader = valuesOf,
): Curve | null {
	const [input, output] = [sampler?.getInput(), sampler?.getOutput()];
	if (!sampler || !input?.getCount() || !output) return null;
	const [times, values, interpolation] = [read(input), read(output), sampler.getInterpolation()];
	const width = Math.floor(values.length / times.length / (interpolation === 'CUBICSPLINE' ? 3 : 1));
	return { times, values, width, interpolation, isRotation };
}

export function compileClip(rig: Rig, animation: Animation, read: ValueReader = valuesOf): Clip {
	const tracks: Track[] = [];
	let duration = 0;
	for (const channel of animation.listChannels()) {
		const [node, path] = [channel.getTargetNode(), channel.getTargetPath()];
		const curve = curveOf(channel.getSampler(), path === 'rotation', read);
		if (!curve) continue;
		duration = Math.max(duration, curve.times[curve.times.length - 1]);
		// Copying the curve would take as long as all the rest.
		if (node && path && TRACK_PATHS.includes(path))
			tracks.push(Object.assign(curve, { node: rig.indexOf(node), path }));
	}
	return { name: animation.getName(), tracks, duration };
}

/** The last key at or before `time`; 0 before the first. */
export function keyBefore(times: Numbers, time: number): number {
	let low = 0;
	let high = times.length - 1;
	while (low < high) {
		const middle = (low + high + 1) >> 1;
		if (times[middle] <= time) low = middle;
		else high = middle - 1;
	}
	return low;
}

const fromRotation = new Float64Array(4);
const toRotation = new Float64Array(4);

/** Writes the curve's value at `time` into `out`. Outside its keys, a curve holds its end. A caller may know the `key`. */
export function sampleCurve(curve: Curve, time: number, out: Float64Array, key = keyBefore(curve.times, time)): void {
	const { times, values, width, interpolation } = curve;
	const count = Math.min(width, out.length);
	const stride = interpolation === 'CUBICSPLINE' ? 3 * width : width;
	const from = key * stride + (interpolation === 'CUBICSPLINE' ? width : 0);
	const to = from + stride;
	if (interpolation === 'STEP' || key === times.length - 1 || time <= times[key]) {
		for (let k = 0; k < count; k++) out[k] = values[from + k];
		return;
	}
	const span = times[key + 1] - times[key];
	const u = (time - times[key]) / span;
	if (interpolation === 'CUBICSPLINE') {
		const ease = u * u * (3 - 2 * u);
		const leave = span * u * (1 - u) * (1 - u);
		const arrive = span * u * u * (u - 1);
		for (let k = 0; k < count; k++) {
			const tangents = leave * values[from + width + k] + arrive * values[to - width + k];
			out[k] = (1 - ease) * values[from + k] + ease * values[to + k] + tangents;
		}
	} else if (curve.isRotation) {
		for (let k = 0; k < 4; k++) {
			fromRotation[k] = values[from + k];
			toRotation[k] = values[to + k];
		}
		quat.slerp(out, quat.normalize(fromRotation, fromRotation), quat.normalize(toRotation, toRotation), u);
	} else {
		for (let k = 0; k < count; k++) out[k] = values[from + k] + u * (values[to + k] - values[from + k]);
	}
}

/** As `sampleCurve`, into a new array. */
export function valueOfCurve(curve: Curve, time: number): number[] {
	const value = new Float64Array(curve.width);
	sampleCurve(curve, time, value);
	return [...value];
}

/** Writes a cubic curve's rate of change just before (-1) or just after (1) a time. Outside its keys it is 0. */
export function slopeOfCurve({ times, values, width }: Curve, time: number, side: -1 | 1, out: Float64Array): void {
	const at = keyBefore(times, time);
	const key = side < 0 && times[at] === time ? at - 1 : at;
	out.fill(0);
	if (key < 0 || key === times.length - 1 || time < times[0]) return;
	const span = times[key + 1] - times[key];
	const u = (time - times[key]) / span;
	const from = (key * 3 + 1) * width;
	for (let k = 0; k < width; k++) {
		const rise = (values[from + 3 * width + k] - values[from + k]) / span;
		out[k] =
			6 * u * (1 - u) * rise +
			(1 - u) * (1 - 3 * u) * values[from + width + k] +
			u * (3 * u - 2) * values[from + 2 * width + k];
	}
}

/** The value of each key, without a cubic curve's tangents. */
export function listKeyValues(curve: Curve): number[][] {
	return Array.from(curve.times, (_, key) => {
		const value: number[] = [];
		for (let at = startOfKey(curve, key); value.length < curve.width; at++) value.push(curve.values[at]);
		return value;
	});
}

function startOfKey({ width, interpolation }: Curve, key: number): number {
	return (interpolation === 'CUBICSPLINE' ? key * 3 + 1 : key) * width;
}

/** The furthest that any key of a rotation curve is from `rotation`, in degrees. */
export function degreesFrom(curve: Curve, rotation: Float64Array): number {
	let most = 0;
	for (let key = 0; key < curve.times.length; key++) {
		for (let k = 0, from = startOfKey(curve, key); k < 4; k++) toRotation[k] = curve.values[from + k];
		most = Math.max(most, degreesBetween(rotation, toRotation));
	}
	return most;
}

/** The furthest that any key's number is from `value`'s. A rotation and its negative are one. It stops once past `enough`. */
export function reachFrom(curve: Curve, value: Numbers, enough = Infinity): number {
	const { times, values, width, isRotation } = curve;
	let most = 0;
	for (let key = 0; key < times.length && !(most > enough); key++) {
		let apart = 0;
		let negated = isRotation ? 0 : Infinity;
		for (let k = 0, at = startOfKey(curve, key); k < width; k++, at++) {
			apart = Math.max(apart, Math.abs(values[at] - value[k]));
			negated = Math.max(negated, Math.abs(values[at] + value[k]));
		}
		most = Math.max(most, Math.min(apart, negated));
	}
	return most;
}
