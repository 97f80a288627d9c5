// Rounds sorted skin weights. The first weight takes what the others leave, so an error in another one moves the vertex
// by that error times the distance between where the two joints put it.
//
// Where 8 bits do for every vertex, they are used. Otherwise each vertex gets as many of 16 bits as it needs, from 8 up,
// and the bits that it does not need are zeros, which the codecs store for next to nothing.
import type { Influences } from '../../rig/influences.js';

const BYTE_TOTAL = 0xff;
const SHORT_TOTAL = 0xffff;

export interface RoundedWeights {
	/** Laid out as the influences are. A joint whose weight became 0 is 0. */
	joints: Uint32Array;
	weights: Uint8Array | Uint16Array;
}

/** `allowances` has one number for each vertex, in the units of `spreads`. */
export function roundWeights(influences: Influences, spreads: Float32Array, allowances: Float32Array): RoundedWeights {
	const { width, weights } = influences;
	const count = weights.length / width;
	const holds = (out: RoundedWeights['weights'], vertex: number, total: number, step: number) => {
		roundVertex(out, influences, vertex, total, step);
		let error = 0;
		for (let slot = vertex * width + 1; slot < (vertex + 1) * width; slot++)
			error += Math.abs(out[slot] / total - weights[slot]) * spreads[slot];
		return error <= allowances[vertex];
	};

	const bytes = new Uint8Array(weights.length);
	let vertex = 0;
	while (vertex < count && holds(bytes, vertex, BYTE_TOTAL, 1)) vertex++;
	if (vertex === count) return withJoints(bytes, influences);

	const shorts = new Uint16Array(weights.length);
	for (vertex = 0; vertex < count; vertex++) {
		let step = 256;
		while (!holds(shorts, vertex, SHORT_TOTAL, step) && step > 1) step /= 2;
	}
	return withJoints(shorts, influences);
}

/** The result is sorted too. */
function roundVertex(
	out: Uint8Array | Uint16Array,
	{ width, weights }: Influences,
	vertex: number,
	total: number,
	step: number,
): void {
	const start = vertex * width;
	let left = total;
	for (let slot = start + 1; slot < start + width; slot++) {
		out[slot] = Math.round((weights[slot] * total) / step) * step;
		left -= out[slot];
	}
	// Of weights that are nearly equal, the others may have been rounded up past the first.
	while (left < out[start + 1]) {
		let last = start + 1;
		while (last + 1 < start + width && out[last + 1] === out[start + 1]) last++;
		out[last] -= step;
		left += step;
	}
	out[start] = left;
}

function withJoints(weights: RoundedWeights['weights'], influences: Influences): RoundedWeights {
	return { weights, joints: influences.joints.map((joint, slot) => (weights[slot] > 0 ? joint : 0)) };
}
