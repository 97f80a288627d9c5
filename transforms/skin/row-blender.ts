// Weighted sums of the same few rows of numbers, for vertex after vertex.
import { createWorkspace } from '../rig/kernels.js';

/** Numbers in a row. */
export const ROW = 24;
/** Enough for each two of 16 influences. */
const MOST_ROWS = 136;

const createSpace = () =>
	createWorkspace({
		shares: [Float64Array, MOST_ROWS],
		rows: [Float64Array, MOST_ROWS * ROW],
		sum: [Float64Array, ROW],
	});
let space: ReturnType<typeof createSpace> = null;

export interface RowBlender {
	shares: Float64Array;
	rows: Float64Array;
	sum: Float64Array;
	/** Whoever wrote the rows. Blenders may be one and the same. */
	owner?: object;
	/** Sets `sum` to the first `count` rows, each times its share. */
	blend(count: number): void;
}

let shared: RowBlender | undefined;

export function getRowBlender(mostRows: number): RowBlender {
	space ??= createSpace();
	if (!space || mostRows > MOST_ROWS) return createPlainBlender(mostRows);
	const { blendRows } = space.kernels;
	const [shares, rows, sum] = Object.values(space.arrays).map(({ byteOffset }) => byteOffset);
	shared ??= { ...space.arrays, blend: (count) => blendRows(count, ROW * 8, shares, rows, sum) };
	return shared;
}

function createPlainBlender(mostRows: number): RowBlender {
	const [shares, rows, sum] = [mostRows, mostRows * ROW, ROW].map((length) => new Float64Array(length));
	const blend = (count: number) => {
		for (let k = 0; k < ROW; k++) {
			let total = 0;
			for (let row = 0; row < count; row++) total += shares[row] * rows[row * ROW + k];
			sum[k] = total;
		}
	};
	return { shares, rows, sum, blend };
}
