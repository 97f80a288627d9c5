// How much a matrix can lengthen and shorten a vector: its outer singular values, from the roots of a cubic.
import type { Numbers } from '../../math/matrix.js';

/** Of the largest root. Where two roots meet, the closed form loses half of its digits. */
const MARGIN = 1e-6;

export interface Stretch {
	least: number;
	most: number;
}

function dot(m: Numbers, i: number, j: number): number {
	return m[i] * m[j] + m[i + 1] * m[j + 1] + m[i + 2] * m[j + 2];
}

/** Of the 3x3 part of the 4x4 matrix that starts at `at`. Both figures err outwards. */
export function stretchInto(out: Stretch, m: Numbers, at = 0): Stretch {
	const mean = (dot(m, at, at) + dot(m, at + 4, at + 4) + dot(m, at + 8, at + 8)) / 3;
	// MᵀM over the mean of its roots, less the identity.
	const scale = 1 / (mean || 1);
	const xx = dot(m, at, at) * scale - 1;
	const yy = dot(m, at + 4, at + 4) * scale - 1;
	const zz = dot(m, at + 8, at + 8) * scale - 1;
	const xy = dot(m, at, at + 4) * scale;
	const xz = dot(m, at, at + 8) * scale;
	const yz = dot(m, at + 4, at + 8) * scale;
	const spread = Math.sqrt((xx * xx + yy * yy + zz * zz + 2 * (xy * xy + xz * xz + yz * yz)) / 6);
	let above = 2 * spread;
	let below = -above;
	if (spread > MARGIN) {
		const determinant = xx * (yy * zz - yz * yz) - xy * (xy * zz - yz * xz) + xz * (xy * yz - yy * xz);
		const angle = Math.acos(Math.max(-1, Math.min(1, determinant / (2 * spread * spread * spread)))) / 3;
		above = 2 * spread * Math.cos(angle);
		below = 2 * spread * Math.cos(angle + (2 * Math.PI) / 3);
	}
	out.most = Math.sqrt(mean * (1 + above + MARGIN));
	out.least = Math.sqrt(mean * Math.max(0, 1 + below - MARGIN));
	return out;
}
