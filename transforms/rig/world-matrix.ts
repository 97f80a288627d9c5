// The step that all posing repeats for each node. It is written out on the packed arrays, in gl-matrix's order of
// operations: gl-matrix would need a copy of each operand, and is several times slower once it has seen every kind of array.

/**
 * Writes `worlds[parent] · T · R · S` for the transform at `locals[from]`. `to`, `parent` and `from` are offsets into
 * the arrays, and a `parent` below 0 is none.
 */
export function writeWorld(worlds: Float64Array, to: number, parent: number, locals: Float64Array, from: number): void {
	let x = locals[from + 3];
	let y = locals[from + 4];
	let z = locals[from + 5];
	let w = locals[from + 6];
	const squared = x * x + y * y + z * z + w * w;
	const factor = squared > 0 ? 1 / Math.sqrt(squared) : squared;
	x *= factor;
	y *= factor;
	z *= factor;
	w *= factor;
	const x2 = x + x;
	const y2 = y + y;
	const z2 = z + z;
	const sx = locals[from + 7];
	const sy = locals[from + 8];
	const sz = locals[from + 9];
	worlds[to] = (1 - (y * y2 + z * z2)) * sx;
	worlds[to + 1] = (x * y2 + w * z2) * sx;
	worlds[to + 2] = (x * z2 - w * y2) * sx;
	worlds[to + 4] = (x * y2 - w * z2) * sy;
	worlds[to + 5] = (1 - (x * x2 + z * z2)) * sy;
	worlds[to + 6] = (y * z2 + w * x2) * sy;
	worlds[to + 8] = (x * z2 + w * y2) * sz;
	worlds[to + 9] = (y * z2 - w * x2) * sz;
	worlds[to + 10] = (1 - (x * x2 + y * y2)) * sz;
	worlds[to + 12] = locals[from];
	worlds[to + 13] = locals[from + 1];
	worlds[to + 14] = locals[from + 2];
	worlds[to + 3] = worlds[to + 7] = worlds[to + 11] = 0;
	worlds[to + 15] = 1;
	if (parent >= 0) carryBy(worlds, to, parent);
}

/** Multiplies the affine matrix at `to` by the one at `by`, from the left. */
function carryBy(m: Float64Array, to: number, by: number): void {
	const xx = m[by];
	const xy = m[by + 1];
	const xz = m[by + 2];
	const yx = m[by + 4];
	const yy = m[by + 5];
	const yz = m[by + 6];
	const zx = m[by + 8];
	const zy = m[by + 9];
	const zz = m[by + 10];
	for (let at = to; at < to + 16; at += 4) {
		const x = m[at];
		const y = m[at + 1];
		const z = m[at + 2];
		m[at] = x * xx + y * yx + z * zx;
		m[at + 1] = x * xy + y * yy + z * zy;
		m[at + 2] = x * xz + y * yz + z * zz;
	}
	m[to + 12] += m[by + 12];
	m[to + 13] += m[by + 13];
	m[to + 14] += m[by + 14];
}
