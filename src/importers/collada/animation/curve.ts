// A <sampler>: keys with an interpolation each, evaluated as COLLADA defines it.
import { keyBefore } from '../../../../transforms/rig/clip.js';
import type { ColladaFile } from '../collada-file.js';
import { inputOf, needInput, readNames, readSource } from '../sources.js';
import type { Element } from '../xml/element.js';
import { type Handles, readHandles, solveBezier } from './bezier.js';

export interface SamplerCurve {
	times: Float32Array;
	values: Float32Array;
	width: number;
	/** For the span that starts at each key. */
	spans: ('STEP' | 'LINEAR' | 'CURVED')[];
	handles?: Handles;
}

export function hasOneNumberAKey(file: ColladaFile, sampler: Element): boolean {
	const [input, output] = ['INPUT', 'OUTPUT'].map((semantic) => readSource(file, needInput(sampler, semantic), 1));
	return output.values.length === input.count;
}

/** Undefined for a sampler without keys. `width` is the count of numbers that its channel drives. */
export function readCurve(file: ColladaFile, sampler: Element, width: number): SamplerCurve | undefined {
	const input = readSource(file, needInput(sampler, 'INPUT'), 1);
	const { values } = readSource(file, needInput(sampler, 'OUTPUT'), width);
	const times = input.values;
	if (times.length === 0) return undefined;
	if (values.length !== times.length * width) {
		const reason = `has ${times.length} keys and ${values.length} output numbers, and its target takes ${width} a key.`;
		throw sampler.error('DATA_MISMATCH', reason);
	}
	const backwards = times.findIndex((time, key) => time < times[key - 1]);
	if (backwards >= 0) throw input.element.error('DATA_MISMATCH', `has key times that decrease, at key ${backwards}.`);

	const interpolation = inputOf(sampler, 'INTERPOLATION');
	const names = interpolation ? readNames(file, interpolation).names : [];
	const kinds = Array.from(times, (_, key) => (names[key] ?? names.at(-1) ?? 'LINEAR').toUpperCase());
	const isCubic = (kind: string) => kind === 'BEZIER' || kind === 'HERMITE' || kind === 'CARDINAL';
	const handles = kinds.some(isCubic) ? readHandles(file, sampler, { times, values, width }, kinds) : undefined;
	const spans = kinds.map((kind, key) => {
		if (kind === 'STEP' || kind === 'LINEAR') return kind;
		if (handles && isCubic(kind)) return 'CURVED';
		if (key < kinds.length - 1)
			file.warnings.addOnLine(
				sampler,
				'COLLADA_INTERPOLATION_UNKNOWN',
				'Interpolations that are unknown or lack tangents are read as LINEAR',
				kind,
			);
		return 'LINEAR';
	});
	warnOfRepeats(file, sampler);
	return { times, values, width, spans, handles };
}

function warnOfRepeats(file: ColladaFile, sampler: Element): void {
	const { pre_behavior, post_behavior } = sampler.attributes;
	for (const behavior of [pre_behavior, post_behavior])
		if (behavior && behavior !== 'CONSTANT' && behavior !== 'UNDEFINED')
			file.warnings.addOnLine(
				sampler,
				'COLLADA_CURVE_ENDS_HELD',
				'Curves hold their first and last values, instead of',
				behavior,
			);
}

/** How far `time` is through the span after `key`: 0 where the key's value holds. */
export function shareOfSpan(
	{ times, spans }: Pick<SamplerCurve, 'times' | 'spans'>,
	key: number,
	time: number,
): number {
	if (key === times.length - 1 || time <= times[key] || spans[key] === 'STEP') return 0;
	return (time - times[key]) / (times[key + 1] - times[key]);
}

/** Writes the curve's numbers at `time` into `out`, from `offset` on. */
export function evaluateInto(out: Float64Array, offset: number, curve: SamplerCurve, time: number): void {
	const { times, values, width, spans, handles } = curve;
	const key = keyBefore(times, time);
	const share = shareOfSpan(curve, key, time);
	for (let k = 0, at = key * width; k < width; k++, at++) {
		if (share === 0) out[offset + k] = values[at];
		else if (handles && spans[key] === 'CURVED')
			out[offset + k] = solveBezier(handles, at, values[at], values[at + width], share);
		else out[offset + k] = values[at] + share * (values[at + width] - values[at]);
	}
}

/** The times at which the value may jump: after a STEP, or where two keys share a time. */
export function listJumps({ times, spans }: SamplerCurve): number[] {
	return Array.from(times.filter((time, key) => spans[key - 1] === 'STEP' || time === times[key - 1]));
}

/** The furthest that one number can travel in the span after `key`. */
export function travelOf({ values, width, spans, handles }: SamplerCurve, key: number, component: number): number {
	const at = key * width + component;
	const [from, to] = [values[at], values[at + width]];
	if (spans[key] === 'STEP') return 0;
	if (!handles || spans[key] === 'LINEAR') return Math.abs(to - from);
	const [leave, arrive] = [handles[at * 4 + 1], handles[at * 4 + 3]];
	return 3 * Math.max(Math.abs(leave - from), Math.abs(arrive - leave), Math.abs(to - arrive));
}
