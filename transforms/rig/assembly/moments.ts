// The range and the second moments of the terms by which two models of a skinned primitive differ. A vertex has a term
// of four doubles for each joint, and `stride` bytes of terms in all.
import { addTimes } from './vectors';

/**
 * Adds each weight, times a matrix, times the position, to one of the vertex's terms. The byte of a joint in `entries`
 * says which of the 4x4 `matrices` it has, and which of the 32-bit `places` has the number of its term.
 */
export function addTerms(
	count: usize,
	width: usize,
	stride: usize,
	joints: usize,
	weights: usize,
	positions: usize,
	entries: usize,
	matrices: usize,
	places: usize,
	terms: usize,
): void {
	let joint = joints;
	let weightAt = weights;
	for (let vertex: usize = 0; vertex < count; vertex++) {
		const x = v128.load_splat<f64>(positions + vertex * 24);
		const y = v128.load_splat<f64>(positions + vertex * 24, 8);
		const z = v128.load_splat<f64>(positions + vertex * 24, 16);
		for (const end = joint + width * 4; joint < end; joint += 4, weightAt += 8) {
			if (load<u64>(weightAt) === 0) continue;
			const weight = v128.load_splat<f64>(weightAt);
			const entry = load<u8>(entries + load<u32>(joint)) as usize;
			const matrix = matrices + (entry << 7);
			const term = terms + vertex * stride + (load<u32>(places + entry * 4) << 5);
			v128.store(term, addTimes<f64>(v128.load(term), weight, transformHalf(matrix, x, y, z)));
			v128.store(term, addTimes<f64>(v128.load(term, 16), weight, transformHalf(matrix + 16, x, y, z)), 16);
		}
	}
}

/** Two rows of a matrix, times a point. */
function transformHalf(rows: usize, x: v128, y: v128, z: v128): v128 {
	const sum = addTimes<f64>(f64x2.mul(x, v128.load(rows)), y, v128.load(rows, 32));
	return f64x2.add(addTimes<f64>(sum, z, v128.load(rows, 64)), v128.load(rows, 96));
}

/** Replaces each term by its sum with the vertex's earlier ones, and writes the least and the most of each number. */
export function sumTerms(count: usize, stride: usize, terms: usize, lows: usize, highs: usize): void {
	for (let column: usize = 0; column < stride; column += 16) {
		let low = f64x2.splat(Infinity);
		let high = f64x2.splat(-Infinity);
		for (let at = terms + column; at < terms + count * stride; at += stride) {
			const sum = column < 32 ? v128.load(at) : f64x2.add(v128.load(at), v128.load(at - 32));
			v128.store(at, sum);
			low = f64x2.pmin(low, sum);
			high = f64x2.pmax(high, sum);
		}
		v128.store(lows + column, low);
		v128.store(highs + column, high);
	}
}

function addRow(at: usize, left: v128, right: v128): void {
	v128.store(at, f64x2.add(v128.load(at), left));
	v128.store(at, f64x2.add(v128.load(at, 16), right), 16);
}

/** Adds the products of each two numbers of a vertex to the upper triangle of a square, four by four at a time. */
export function addMoments(count: usize, stride: usize, terms: usize, moments: usize): void {
	const end = terms + count * stride;
	for (let row: usize = 0; row < stride; row += 32) {
		for (let column = row; column < stride; column += 32) {
			let xLeft = f64x2.splat(0);
			let xRight = xLeft;
			let yLeft = xLeft;
			let yRight = xLeft;
			let zLeft = xLeft;
			let zRight = xLeft;
			let wLeft = xLeft;
			let wRight = xLeft;
			for (let vertex = terms; vertex < end; vertex += stride) {
				const left = v128.load(vertex + column);
				const right = v128.load(vertex + column, 16);
				let factor = v128.load_splat<f64>(vertex + row);
				xLeft = addTimes<f64>(xLeft, factor, left);
				xRight = addTimes<f64>(xRight, factor, right);
				factor = v128.load_splat<f64>(vertex + row, 8);
				yLeft = addTimes<f64>(yLeft, factor, left);
				yRight = addTimes<f64>(yRight, factor, right);
				factor = v128.load_splat<f64>(vertex + row, 16);
				zLeft = addTimes<f64>(zLeft, factor, left);
				zRight = addTimes<f64>(zRight, factor, right);
				factor = v128.load_splat<f64>(vertex + row, 24);
				wLeft = addTimes<f64>(wLeft, factor, left);
				wRight = addTimes<f64>(wRight, factor, right);
			}
			const corner = moments + (row >> 3) * stride + column;
			addRow(corner, xLeft, xRight);
			addRow(corner + stride, yLeft, yRight);
			addRow(corner + 2 * stride, zLeft, zRight);
			addRow(corner + 3 * stride, wLeft, wRight);
		}
	}
}
