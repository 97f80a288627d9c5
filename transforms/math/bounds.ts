import type { Numbers } from './matrix.js';

/** The box around some points. Numbers that are not finite are passed over. */
export class Bounds {
	readonly low = [Infinity, Infinity, Infinity];
	readonly high = [-Infinity, -Infinity, -Infinity];

	add(positions: Numbers): this {
		const { low, high } = this;
		let lowX = low[0];
		let lowY = low[1];
		let lowZ = low[2];
		let highX = high[0];
		let highY = high[1];
		let highZ = high[2];
		for (let at = 0; at < positions.length; at += 3) {
			const x = positions[at];
			const y = positions[at + 1];
			const z = positions[at + 2];
			if (x < lowX && x > -Infinity) lowX = x;
			if (x > highX && x < Infinity) highX = x;
			if (y < lowY && y > -Infinity) lowY = y;
			if (y > highY && y < Infinity) highY = y;
			if (z < lowZ && z > -Infinity) lowZ = z;
			if (z > highZ && z < Infinity) highZ = z;
		}
		low[0] = lowX;
		low[1] = lowY;
		low[2] = lowZ;
		high[0] = highX;
		high[1] = highY;
		high[2] = highZ;
		return this;
	}

	include({ low, high }: Bounds): this {
		return this.add(Float64Array.of(...low, ...high));
	}

	diagonal(): number {
		const diagonal = Math.hypot(...this.high.map((high, axis) => high - this.low[axis]));
		return Number.isFinite(diagonal) ? diagonal : 0;
	}
}

/** Returns a function that gives the box around all the items but some, at a cost that grows with those alone. */
export function boundsWithout<T>(boxes: ReadonlyMap<T, Bounds>): (skipped: ReadonlySet<T>) => Bounds {
	const outermostFirst = [0, 1, 2].flatMap((axis) => [
		[...boxes].sort(([, a], [, b]) => a.low[axis] - b.low[axis]),
		[...boxes].sort(([, a], [, b]) => b.high[axis] - a.high[axis]),
	]);
	return (skipped) => {
		const bounds = new Bounds();
		for (const order of outermostFirst) {
			const outermost = order.find(([item]) => !skipped.has(item));
			if (outermost) bounds.include(outermost[1]);
		}
		return bounds;
	};
}
