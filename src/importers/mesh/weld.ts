// Welds corners into vertices in one pass, through a hash table with open addressing on the bits of their attributes.
import { type Column, indexAt, startOf } from './columns.js';

export interface Welded {
	indices: Uint16Array<ArrayBuffer> | Uint32Array<ArrayBuffer>;
	/** For each vertex, a corner that has its data. */
	corners: Uint32Array;
}

/**
 * Makes one vertex of the corners that have one position index and equal values of all else. Values count, not
 * indices, since many exporters write a normal for every corner. Positions stay apart, as their weights may differ.
 */
export function weld(positions: Column, others: readonly Column[], drawn: Uint32Array | null): Welded {
	const total = Math.min(positions.indices.length / positions.stride, drawn?.length ?? Infinity);
	const columns = others.filter(({ indices, offset }) => indices !== positions.indices || offset !== positions.offset);
	const bits = columns.map(({ source: { values } }) => new Int32Array(values.buffer, values.byteOffset, values.length));

	const hashOf = (corner: number): number => {
		let hash = 0;
		for (let c = 0; c < columns.length; c++) {
			const start = startOf(columns[c], corner);
			for (let at = start; at < start + columns[c].source.width; at++) {
				hash = Math.imul(hash ^ bits[c][at], 0x9e3779b1);
				hash ^= hash >>> 15;
			}
		}
		return hash + Math.imul(indexAt(positions, corner), 0x85ebca6b);
	};
	const areAlike = (a: number, b: number): boolean => {
		if (indexAt(positions, a) !== indexAt(positions, b)) return false;
		for (let c = 0; c < columns.length; c++) {
			const from = startOf(columns[c], a);
			const to = startOf(columns[c], b);
			for (let k = 0; k < columns[c].source.width; k++) if (bits[c][from + k] !== bits[c][to + k]) return false;
		}
		return true;
	};

	// Open addressing. A slot holds a vertex's number plus 1.
	const table = new Uint32Array(2 ** Math.ceil(Math.log2(total * 1.25 + 1)));
	const mask = table.length - 1;
	const indices = new Uint32Array(drawn?.length ?? total);
	const corners = new Uint32Array(total);
	let count = 0;
	for (let at = 0; at < indices.length; at++) {
		const corner = drawn ? drawn[at] : at;
		let slot = hashOf(corner) & mask;
		while (table[slot] !== 0 && !areAlike(corners[table[slot] - 1], corner)) slot = (slot + 1) & mask;
		if (table[slot] === 0) {
			corners[count++] = corner;
			table[slot] = count;
		}
		indices[at] = table[slot] - 1;
	}
	return { indices: count <= 0xffff ? new Uint16Array(indices) : indices, corners: corners.subarray(0, count) };
}
