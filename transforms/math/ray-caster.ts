// Finds where rays meet triangles, through the boxes of an `ElementTree`.
//
// Boxes are tested by slabs, the nearer child first, and triangles by Cramer's rule.
import { ElementTree, STACK_SIZE } from './element-tree.js';

/** A ray along the edge between two triangles must hit one of them. */
const EDGE_SLACK = 1e-9;

/** Unlike `Math.max` and `Math.min`, these pass over the NaN of a ray that lies in a side of a box. */
function later(known: number, other: number): number {
	if (other > known) return other;
	return known;
}

function sooner(known: number, other: number): number {
	if (other < known) return other;
	return known;
}

export class RayCaster {
	/** Of the last hit: whether the ray met the triangle from behind. */
	hitBack = false;
	/** Of the last hit: the triangle, and the barycentric weights of its three corners. */
	found = 0;
	readonly shares = new Float64Array(3);
	private readonly stack = new Uint32Array(STACK_SIZE);

	/** It follows the tree through each `refit`. */
	constructor(private readonly tree: ElementTree) {}

	/** `corners` has nine numbers for each triangle. */
	static ofTriangles(corners: Float64Array): RayCaster {
		const vertices = new Uint32Array(corners.length / 3).map((_, vertex) => vertex);
		return new RayCaster(new ElementTree(corners, vertices));
	}

	/** The distance to the nearest hit within `reach`, or Infinity. `direction` has unit length. */
	cast(origin: Float64Array, direction: Float64Array, reach: number): number {
		const { stack } = this;
		const { branches, order, boxes } = this.tree;
		const x = origin[0];
		const y = origin[1];
		const z = origin[2];
		const perX = 1 / direction[0];
		const perY = 1 / direction[1];
		const perZ = 1 / direction[2];
		// Where in a box the side lies that the ray enters by.
		const nearX = perX < 0 ? 3 : 0;
		const nearY = perY < 0 ? 4 : 1;
		const nearZ = perZ < 0 ? 5 : 2;
		let limit = reach;
		let nearest = Infinity;
		stack[0] = 0;
		for (let size = order.length > 0 ? 1 : 0; size > 0; ) {
			const branch = stack[--size];
			const box = branch * 6;
			const enter = later(
				later(later(0, (boxes[box + nearX] - x) * perX), (boxes[box + nearY] - y) * perY),
				(boxes[box + nearZ] - z) * perZ,
			);
			const leave = sooner(
				sooner(sooner(limit, (boxes[box + 3 - nearX] - x) * perX), (boxes[box + 5 - nearY] - y) * perY),
				(boxes[box + 7 - nearZ] - z) * perZ,
			);
			if (enter > leave * (1 + EDGE_SLACK)) continue;
			const first = branches[branch * 2];
			const end = branches[branch * 2 + 1];
			for (let place = first; place < end; place++) {
				nearest = sooner(nearest, this.meetTriangle(order[place], origin, direction, limit));
				limit = sooner(limit, nearest);
			}
			if (end > 0) continue;
			// The child that the ray meets first goes on top, since a hit in it rules out much of the other.
			const low = first * 6;
			const lead =
				(boxes[low + 6] - boxes[low]) * direction[0] +
				(boxes[low + 7] - boxes[low + 1]) * direction[1] +
				(boxes[low + 8] - boxes[low + 2]) * direction[2];
			stack[size++] = lead < 0 ? first : first + 1;
			stack[size++] = lead < 0 ? first + 1 : first;
		}
		return nearest;
	}

	/** Cramer's rule for `origin + t · d = corner + u · e + v · f`. */
	private meetTriangle(triangle: number, origin: Float64Array, d: Float64Array, reach: number): number {
		const { positions: p, corners } = this.tree;
		const a = corners[triangle * 3] * 3;
		const b = corners[triangle * 3 + 1] * 3;
		const c = corners[triangle * 3 + 2] * 3;
		const ex = p[b] - p[a];
		const ey = p[b + 1] - p[a + 1];
		const ez = p[b + 2] - p[a + 2];
		const fx = p[c] - p[a];
		const fy = p[c + 1] - p[a + 1];
		const fz = p[c + 2] - p[a + 2];
		const sx = origin[0] - p[a];
		const sy = origin[1] - p[a + 1];
		const sz = origin[2] - p[a + 2];
		const volume = triple(ex, ey, ez, d[0], d[1], d[2], fx, fy, fz);
		const u = triple(sx, sy, sz, d[0], d[1], d[2], fx, fy, fz) / volume;
		if (!(u >= -EDGE_SLACK && u <= 1 + EDGE_SLACK)) return Infinity;
		const v = triple(d[0], d[1], d[2], sx, sy, sz, ex, ey, ez) / volume;
		const t = triple(fx, fy, fz, sx, sy, sz, ex, ey, ez) / volume;
		if (!(v >= -EDGE_SLACK && u + v <= 1 + EDGE_SLACK && t > 0 && t <= reach)) return Infinity;
		this.hitBack = volume < 0;
		this.found = triangle;
		this.shares[0] = 1 - u - v;
		this.shares[1] = u;
		this.shares[2] = v;
		return t;
	}
}

/** `a · (b × c)`. */
function triple(
	ax: number,
	ay: number,
	az: number,
	bx: number,
	by: number,
	bz: number,
	cx: number,
	cy: number,
	cz: number,
): number {
	return ax * (by * cz - bz * cy) + ay * (bz * cx - bx * cz) + az * (bx * cy - by * cx);
}
