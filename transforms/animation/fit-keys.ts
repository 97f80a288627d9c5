// Keys that glTF can play, for a value that is known as a function of time.
//
// Each span between the source's keys is probed at five points, and halved until its interpolation is within a
// tolerance. Rotations stay linear. Other values get the cubic through a span's ends and thirds. If that takes too many
// keys, the tolerance is widened and the fit starts again.
import type { GLTF } from '@gltf-transform/core';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { areEqual } from '../math/matrix.js';
import { degreesBetween } from '../math/rotation.js';
import { justBefore } from '../measure/trial-times.js';
import { type Curve, sampleCurve } from '../rig/clip.js';
import { thinKeys } from './thin-keys.js';

/** For a rotation in degrees; for any other value as a share of the range that it moves through. */
export const TOLERANCE = { degrees: 0.01, share: 1e-5 };
/** The error is known only at the probes, so they are held to a part of the tolerance. */
const MARGIN = 0.8;
const PROBES = [0.125, 0.3, 0.5, 0.7, 0.875];
const MOST_ADDED_KEYS = 2_000_000;
/** A tolerance this much wider takes a quarter of the linear keys, or half of the cubic ones. */
const WIDENING = 16;

export interface Signal {
	/** Rising. Between two of them the value is smooth, and turns by less than half a circle. */
	times: readonly number[];
	/** Those of the times at which the value may jump. */
	jumps: ReadonlySet<number>;
	/** A jump takes the least time that a file can hold, so that it measures as a STEP track's. `start` must be 0. */
	hasSharpJumps?: boolean;
	/** The time that becomes 0. */
	start: number;
	isRotation: boolean;
	/** Set where linear keys at `times` are known to be exact, which spares the search. */
	isLinear: boolean;
	/** Where the tolerance would take more keys than this, it is widened. The fit's `error` says how far it strays. */
	mostAddedKeys?: number;
	/** Tells the spans that are played straight, whatever the value does inside them. The fit's `departure` measures that. */
	isStraight?(from: number, to: number): boolean;
	/** What an error in a number is a share of, in place of the range. */
	sizeOf?(value: number, range: number): number;
	/** The tolerance of a rotation, in place of the usual one. */
	degrees?: number;
	/** Set to drop the linear and stepped keys that the tolerance does not need. */
	isThinned?: boolean;
	valueAt(time: number): number[];
}

export interface FittedKeys {
	times: number[];
	values: Float32Array;
	interpolation: GLTF.AnimationSamplerInterpolation;
	/** The largest distance found from the signal: in degrees, or as a share of its range. */
	error: number;
	/** The same, in the middle of the spans that are played straight. */
	departure?: number;
}

interface Key {
	time: number;
	value: number[];
	arrive?: number[];
	leave?: number[];
	isAdded?: boolean;
}

/** Counts the keys that fitting adds to one model, so that no curve can ask for all memory. */
export class KeyBudget {
	private spent = 0;

	spend(keys: number): void {
		this.spent += keys;
		if (this.spent <= MOST_ADDED_KEYS) return;
		const reason = `its curves need over ${MOST_ADDED_KEYS.toLocaleString('en')} more keys. Bake them on export, or check that the file is sound.`;
		throw new RigError('LIMIT_EXCEEDED', reason);
	}
}

/** The shortest time that 32-bit keys tell apart with room to spare. */
export function momentAt(time: number, start: number): number {
	return Math.max(1e-6, Math.abs(time - start) * 2 ** -22);
}

/** A jump is a key, and another a moment before. Of times that a file cannot tell apart, the last counts. */
function listKeyTimes({ times, jumps, hasSharpJumps, start }: Signal): number[] {
	const all: number[] = [];
	for (const time of times) {
		const before = hasSharpJumps ? justBefore(time) : time - momentAt(time, start);
		if (jumps.has(time) && before > all[all.length - 1]) all.push(before);
		all.push(time);
	}
	return all.filter((time, key) => Math.fround(time - start) !== Math.fround(all[key + 1] - start));
}

/** STEP or LINEAR keys where they are exact. Else rotations get more linear keys, and other values cubic ones. */
export function fitKeys(signal: Signal, budget: KeyBudget): FittedKeys {
	const keys: Key[] = listKeyTimes(signal).map((time) => ({ time, value: signal.valueAt(time) }));
	const fitter = new SpanFitter(signal, keys);
	const pack = (list: Key[], interpolation: FittedKeys['interpolation'], error = 0): FittedKeys => ({
		times: list.map(({ time }) => time - signal.start),
		values: concatenate(list.map(interpolation === 'CUBICSPLINE' ? cubicValues : ({ value }) => value)),
		interpolation,
		error,
		departure: fitter.departure,
	});
	const packLinear = (list: Key[], error: number): FittedKeys => {
		if (!signal.isThinned) return pack(list, 'LINEAR', error);
		const thinned = thinKeys(list, signal.isRotation, fitter.tolerance / MARGIN - error, fitter.distance);
		return pack(thinned.kept, 'LINEAR', error + thinned.error);
	};
	const isMoment = (key: number) => fitter.isMoment(keys[key], keys[key + 1]);
	const spans = keys.slice(1).map((_, key) => key);
	const straight = signal.isLinear
		? 0
		: spans.reduce((most, key) => Math.max(most, fitter.miss(keys[key], keys[key + 1])), 0);
	if (straight > fitter.tolerance) {
		const { fitted, error } = fitter.refine(keys, budget);
		return signal.isRotation ? packLinear(fitted, error) : pack(fitted, 'CUBICSPLINE', error);
	}
	if (signal.jumps.size === 0 || !spans.every((key) => isMoment(key) || areEqual(keys[key].value, keys[key + 1].value)))
		return packLinear(keys, straight);
	const isNeeded = ({ time }: Key, key: number) =>
		key === 0 || key === keys.length - 1 || signal.jumps.has(time) || !isMoment(key);
	const changes = ({ value }: Key, key: number, list: Key[]) =>
		!signal.isThinned || key === 0 || key === list.length - 1 || !areEqual(value, list[key - 1].value);
	return pack(keys.filter(isNeeded).filter(changes), 'STEP', straight);
}

function concatenate(values: number[][]): Float32Array {
	const width = values[0].length;
	const all = new Float32Array(values.length * width);
	for (let at = 0; at < all.length; at++) all[at] = values[Math.floor(at / width)][at % width];
	return all;
}

function cubicValues({ value, arrive = value.map(() => 0), leave = value.map(() => 0) }: Key): number[] {
	return [...arrive, ...value, ...leave];
}

class SpanFitter {
	readonly tolerance: number;
	departure = 0;
	private readonly range: number = 1;
	private readonly played: Float64Array;

	constructor(
		private readonly signal: Signal,
		keys: Key[],
	) {
		this.played = new Float64Array(keys[0].value.length);
		this.tolerance = MARGIN * (signal.isRotation ? (signal.degrees ?? TOLERANCE.degrees) : TOLERANCE.share);
		if (!signal.isRotation && !signal.isLinear) this.range = rangeOf(signal, keys);
	}

	isMoment(from: Key, to: Key): boolean {
		return to.time - from.time <= 2 * momentAt(to.time, this.signal.start);
	}

	readonly distance = (played: Float64Array, wanted: number[]): number => {
		const { isRotation, sizeOf } = this.signal;
		if (isRotation) return degreesBetween(played, wanted);
		let far = 0;
		for (let k = 0; k < wanted.length; k++)
			far = Math.max(far, Math.abs(wanted[k] - played[k]) / (sizeOf?.(wanted[k], this.range) ?? this.range));
		return far;
	};

	/** How far the span's interpolation strays from the signal. */
	miss(from: Key, to: Key, isCubic = false): number {
		if (this.isMoment(from, to)) return 0;
		const { played, signal } = this;
		const curve: Curve = {
			times: [from.time, to.time],
			values: isCubic ? [from, to].flatMap(cubicValues) : [...from.value, ...to.value],
			width: played.length,
			interpolation: isCubic ? 'CUBICSPLINE' : 'LINEAR',
			isRotation: signal.isRotation,
		};
		const missAt = (share: number) => {
			const time = from.time + share * (to.time - from.time);
			sampleCurve(curve, time, played);
			return this.distance(played, signal.valueAt(time));
		};
		if (!this.isStraight(from, to)) return PROBES.reduce((most, share) => Math.max(most, missAt(share)), 0);
		this.departure = Math.max(this.departure, missAt(0.5));
		return 0;
	}

	/** The halves of a curved span stay curved. */
	private isStraight(from: Key, to: Key): boolean {
		return !from.isAdded && !to.isAdded && (this.signal.isStraight?.(from.time, to.time) ?? false);
	}

	refine(keys: Key[], budget: KeyBudget): { fitted: Key[]; error: number } {
		for (let { tolerance } = this; ; tolerance *= WIDENING) {
			const result = this.halveSpans(keys, tolerance);
			if (!result) continue;
			budget.spend(result.fitted.length - keys.length);
			return result;
		}
	}

	/** Halves each span until it is within the tolerance. Undefined if that takes too many keys. */
	private halveSpans(keys: Key[], tolerance: number): { fitted: Key[]; error: number } | undefined {
		const { start, isRotation, valueAt, mostAddedKeys = MOST_ADDED_KEYS } = this.signal;
		const fitted = [keys[0]];
		const waiting = keys.slice(1).reverse();
		let error = 0;
		for (let to = waiting.pop(); to; to = waiting.pop()) {
			const from = fitted[fitted.length - 1];
			if (!isRotation) this.setTangents(from, to);
			const miss = this.miss(from, to, !isRotation);
			if (miss > tolerance) {
				const time = start + Math.fround((from.time + to.time) / 2 - start);
				if (fitted.length + waiting.length + 2 - keys.length > mostAddedKeys) return undefined;
				waiting.push(to, { time, value: valueAt(time), isAdded: true });
			} else {
				fitted.push(to);
				error = Math.max(error, miss);
			}
		}
		return { fitted, error };
	}

	/** The cubic through the span's ends and thirds, which is the signal itself where that is a cubic. */
	private setTangents(from: Key, to: Key): void {
		from.leave = to.arrive = undefined;
		if (this.isMoment(from, to)) return;
		const span = to.time - from.time;
		if (this.isStraight(from, to)) {
			from.leave = to.arrive = from.value.map((a, k) => (to.value[k] - a) / span);
			return;
		}
		const [b, c] = [1, 2].map((third) => this.signal.valueAt(from.time + (span * third) / 3));
		from.leave = from.value.map((a, k) => (-11 * a + 18 * b[k] - 9 * c[k] + 2 * to.value[k]) / (2 * span));
		to.arrive = from.value.map((a, k) => (-2 * a + 9 * b[k] - 18 * c[k] + 11 * to.value[k]) / (2 * span));
	}
}

/** The widest range of any component, but no less than what the tolerance needs to clear 32-bit rounding. */
function rangeOf({ valueAt }: Signal, keys: Key[]): number {
	const [low, high] = [[...keys[0].value], [...keys[0].value]];
	for (const [key, { time, value }] of keys.entries()) {
		const between = key > 0 ? [0.3, 0.7].map((share) => valueAt(time + share * (keys[key - 1].time - time))) : [];
		for (const sample of [value, ...between]) {
			for (let k = 0; k < sample.length; k++) {
				low[k] = Math.min(low[k], sample[k]);
				high[k] = Math.max(high[k], sample[k]);
			}
		}
	}
	const rounding = 2 ** -24 / TOLERANCE.share;
	return low.reduce((most, least, k) => Math.max(most, high[k] - least, Math.abs(least) * rounding), 1e-6);
}
