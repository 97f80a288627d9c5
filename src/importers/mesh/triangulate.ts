// Triangulates polygons. Each is projected along the axis where it shows the most area. A convex one becomes a fan, and
// any other is cut by ear clipping, with earcut.
import earcut from 'earcut';
import { type Column, startOf } from './columns.js';

/** Cuts polygons into triangles that keep their winding. Corners are known by their place in the primitive. */
export class Triangulator {
	private readonly corners: Uint32Array;
	private length = 0;
	/** The polygon in hand, flattened so that its outline runs anticlockwise. */
	private plane = new Float64Array(64);

	constructor(
		private readonly positions: Column,
		mostTriangles: number,
	) {
		this.corners = new Uint32Array(mostTriangles * 3);
	}

	finish(): Uint32Array {
		return this.corners.subarray(0, this.length);
	}

	addTriangle(a: number, b: number, c: number): void {
		this.corners[this.length++] = a;
		this.corners[this.length++] = b;
		this.corners[this.length++] = c;
	}

	addFan(first: number, count: number): void {
		for (let corner = first + 2; corner < first + count; corner++) this.addTriangle(first, corner - 1, corner);
	}

	addStrip(first: number, count: number): void {
		for (let k = 0; k < count - 2; k++) this.addTriangle(first + k + (k & 1), first + k + 1 - (k & 1), first + k + 2);
	}

	/** `holes` gives where each hole starts among the `count` corners. */
	addPolygon(first: number, count: number, holes?: number[]): void {
		const outline = holes?.[0] ?? count;
		if (outline < 3) return;
		if (count > 3) this.flatten(first, outline, count);
		if (count === 3 || (outline === count && this.isConvex(count))) {
			this.addFan(first, count);
			return;
		}
		const cut = earcut(this.plane.subarray(0, count * 2), holes);
		// A polygon without area at rest may open up once it is deformed.
		if (cut.length === 0) this.addFan(first, outline);
		for (let at = 0; at < cut.length; at += 3) {
			const flip = this.turn(cut[at], cut[at + 1], cut[at + 2]) < 0 ? 1 : 0;
			this.addTriangle(first + cut[at], first + cut[at + 1 + flip], first + cut[at + 2 - flip]);
		}
	}

	/** Drops the axis along which the outline shows the most area. */
	private flatten(first: number, outline: number, count: number): void {
		const { values } = this.positions.source;
		let axis = 0;
		let largest = 0;
		for (let candidate = 0; candidate < 3; candidate++) {
			const area = this.areaAlong(candidate, first, outline);
			if (Math.abs(area) <= Math.abs(largest)) continue;
			axis = candidate;
			largest = area;
		}
		if (this.plane.length < count * 2) this.plane = new Float64Array(count * 4);
		for (let k = 0; k < count; k++) {
			const at = startOf(this.positions, first + k);
			this.plane[k * 2] = values[at + ((axis + 1) % 3)];
			this.plane[k * 2 + 1] = values[at + ((axis + 2) % 3)] * (largest < 0 ? -1 : 1);
		}
	}

	private areaAlong(axis: number, first: number, count: number): number {
		const { values } = this.positions.source;
		const u = (axis + 1) % 3;
		const v = (axis + 2) % 3;
		let area = 0;
		let from = startOf(this.positions, first + count - 1);
		for (let corner = first; corner < first + count; corner++) {
			const to = startOf(this.positions, corner);
			area += (values[from + u] - values[to + u]) * (values[from + v] + values[to + v]);
			from = to;
		}
		return area;
	}

	/** A straight or repeated corner could hide a dent, so it does not count as convex. */
	private isConvex(count: number): boolean {
		for (let k = 0; k < count; k++) if (this.turn(k, (k + 1) % count, (k + 2) % count) <= 0) return false;
		return true;
	}

	private turn(a: number, b: number, c: number): number {
		const { plane } = this;
		return (
			(plane[b * 2] - plane[a * 2]) * (plane[c * 2 + 1] - plane[a * 2 + 1]) -
			(plane[b * 2 + 1] - plane[a * 2 + 1]) * (plane[c * 2] - plane[a * 2])
		);
	}
}
