// A weighted sum of rows of doubles, added up in the order in which a plain loop adds them, so that the two agree.
import { addTimes } from './vectors';

/** Each of the `count` rows has `stride` bytes, a multiple of 64, and a double in `shares`. */
export function blendRows(count: usize, stride: usize, shares: usize, rows: usize, out: usize): void {
	for (let column: usize = 0; column < stride; column += 64) {
		let first = f64x2.splat(0);
		let second = first;
		let third = first;
		let fourth = first;
		for (let at = shares, row = rows + column; at < shares + count * 8; at += 8, row += stride) {
			const share = v128.load_splat<f64>(at);
			first = addTimes<f64>(first, share, v128.load(row));
			second = addTimes<f64>(second, share, v128.load(row, 16));
			third = addTimes<f64>(third, share, v128.load(row, 32));
			fourth = addTimes<f64>(fourth, share, v128.load(row, 48));
		}
		v128.store(out + column, first);
		v128.store(out + column, second, 16);
		v128.store(out + column, third, 32);
		v128.store(out + column, fourth, 48);
	}
}
