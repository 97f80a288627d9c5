// Several primitives as one list of vertices, and that list welded into a surface.
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { quote } from '../../extensions/util/text.js';
import type { Numbers } from '../math/matrix.js';
import { type Welding, weld } from '../math/weld.js';
import { arePlaced } from '../measure/gap.js';
import type { Instance } from '../rig/snapshot.js';
import { viewElementCorners } from '../rig/triangles.js';
import { Surface } from './surface.js';

/** Of the body's size: vertices this close are one point, as those of a split seam are. */
const SEAM = 2e-5;
/** Of a body's vertices, and of a garment's. Fitting takes about 1 kB for each. */
const MOST_VERTICES = 2e6;

export interface Part {
	instance: Instance;
	/** Where its vertices start among those of all parts. */
	first: number;
}

export class Assembly {
	readonly parts: Part[] = [];
	readonly count: number;

	/** `turnsOver` says whose triangles have their front the other way round in the world. */
	constructor(
		instances: readonly Instance[],
		private readonly turnsOver: (instance: Instance) => boolean,
	) {
		let first = 0;
		for (const instance of instances) {
			this.parts.push({ instance, first });
			first += instance.geometry.count;
		}
		this.count = first;
		if (first > MOST_VERTICES)
			throw new RigError('LIMIT_EXCEEDED', `it has ${first} vertices, and the limit for fitting is ${MOST_VERTICES}.`);
	}

	/** A vector for each vertex. `write` fills in one part's. */
	gather(write: (instance: Instance, out: Float64Array) => void): Float64Array {
		const values = new Float64Array(this.count * 3);
		for (const { instance, first } of this.parts)
			write(instance, values.subarray(first * 3, (first + instance.geometry.count) * 3));
		return values;
	}

	/** Three vertices for each triangle, line or point, with a triangle's front outwards. */
	listCorners(): Uint32Array {
		const lists = this.parts.map(({ instance }) => viewElementCorners(instance.geometry));
		const corners = new Uint32Array(lists.reduce((sum, { length }) => sum + length, 0));
		let to = 0;
		for (const [index, { instance, first }] of this.parts.entries()) {
			const [own, step] = [lists[index], this.turnsOver(instance) ? 2 : 1];
			for (let at = 0; at < own.length; at++) corners[to++] = first + own[at - (at % 3) + ((at * step) % 3)];
		}
		return corners;
	}

	/** Throws for a stored vertex that has no place. */
	checkPlaced(): void {
		const broken = this.parts.find(({ instance }) => !arePlaced(instance.geometry.positions.base));
		if (broken)
			throw new RigError('DATA_MISMATCH', `a vertex of ${quote(broken.instance.label)} is not a finite number.`);
	}
}

/** `size` is the body's. */
export function weldSurface(
	positions: Float64Array,
	corners: Uint32Array,
	size: number,
): Welding & { surface: Surface } {
	const { pointOf, vertexOf } = weld(positions, SEAM * size);
	const welded = corners.map((vertex) => pointOf[vertex]);
	return { pointOf, vertexOf, surface: new Surface(pickVectors(positions, vertexOf), welded) };
}

/** The vectors of the listed vertices, in that order. */
export function pickVectors(values: Numbers, vertices: Uint32Array): Float64Array {
	const picked = new Float64Array(vertices.length * 3);
	for (let at = 0; at < picked.length; at++) picked[at] = values[vertices[Math.floor(at / 3)] * 3 + (at % 3)];
	return picked;
}
