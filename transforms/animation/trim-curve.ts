// Cuts a span out of a curve. The keys inside it stay, and each cut gets a key with the curve's value there, and for a
// cubic curve its slope, so the span plays as it did.
import { type Curve, sampleCurve, slopeOfCurve } from '../rig/clip.js';

/** A cubic rotation is not of unit length between its keys, but a key must be. A cut piece is then redrawn in steps. */
const REDRAWN_STEPS = 24;
const UNIT_ENOUGH = 1e-3;

/** The part of a curve from `start` to `end`, moved to begin at 0, with a key at both cuts. */
export function trimCurve(curve: Curve, start: number, end: number): { times: number[]; values: number[] } {
	const { width, interpolation } = curve;
	const [value, slope] = [new Float64Array(width), new Float64Array(width)];
	const lengthAt = (time: number): number => {
		sampleCurve(curve, time, value);
		return curve.isRotation && interpolation === 'CUBICSPLINE' ? Math.hypot(...value) : 1;
	};
	const isOff = (time: number) => Math.abs(lengthAt(time) - 1) > UNIT_ENOUGH;
	const knots = [start, ...Array.from(curve.times).filter((time) => time > start && time < end), end];
	const isRedrawn = (piece: number) => (piece === 0 && isOff(start)) || (piece === knots.length - 2 && isOff(end));

	const result = { times: [] as number[], values: [] as number[] };
	const addKey = (time: number, redrawsBefore: boolean, redrawsAfter: boolean) => {
		const shifted = Math.fround(time - start);
		if (shifted <= (result.times.at(-1) ?? -1)) return;
		const length = lengthAt(time);
		const point = Array.from(value, (part) => (redrawsBefore || redrawsAfter ? part / length : part));
		const tangent = (side: -1 | 1, isOfUnitCurve: boolean): number[] => {
			slopeOfCurve(curve, time, side, slope);
			const along = point.reduce((sum, part, k) => sum + part * slope[k], 0);
			return Array.from(slope, (part, k) => (isOfUnitCurve ? (part - along * point[k]) / length : part));
		};
		result.times.push(shifted);
		result.values.push(
			...(interpolation === 'CUBICSPLINE'
				? [...tangent(-1, redrawsBefore), ...point, ...tangent(1, redrawsAfter)]
				: point),
		);
	};
	for (const [piece, from] of knots.slice(0, -1).entries()) {
		const steps = isRedrawn(piece) ? REDRAWN_STEPS : 1;
		addKey(from, piece > 0 && isRedrawn(piece - 1), steps > 1);
		for (let step = 1; step < steps; step++) addKey(from + ((knots[piece + 1] - from) * step) / steps, true, true);
	}
	addKey(end, isRedrawn(knots.length - 2), false);
	return result;
}
