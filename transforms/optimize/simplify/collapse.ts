// Collapses edges with meshoptimizer until no more than a number of triangles are drawn.
//
// The simplifier counts each triangle once, however often it is drawn, so the count to ask of it is searched for: by
// proportion at first, and then by bisection.
import type { MeshoptSimplifier } from 'meshoptimizer/simplifier';
import { spanTriangle } from '../../math/triangle.js';
import { ATTRIBUTE_SIZE, type Measures, weighAttributes } from './attributes.js';
import type { Surface } from './surface.js';
import type { Wedges } from './wedges.js';

/**
 * What a collapse may do, from the least harm to the most. `seams` keeps each seam where it is. `charts` lets triangles
 * span seams. `parts` lets primitives part from each other. `clusters` merges whatever is near, joined or not.
 */
export type Freedom = 'seams' | 'charts' | 'parts' | 'clusters';

/** The simplifier's flag for a seam that it may shorten but not cross. */
const PROTECT = 2;
/** Of the model's size: a few steps of a 32-bit float. The simplifier takes equal positions for one point. */
const NUDGE = 2e-7;
const NO_LIMIT = 1e18;
const MOST_TRIES = 12;
/** A count within this share of the one that was asked for is searched no further. */
const NEAR_ENOUGH = 0.995;

export class Collapser {
	/** For each part, the corners of its largest triangle. It stays if all others go, since a primitive needs one. */
	private readonly lastTriangles: Uint32Array;

	constructor(
		private readonly simplifier: typeof MeshoptSimplifier,
		private readonly surface: Surface,
		private readonly wedges: Wedges,
		private readonly measures: Measures,
	) {
		const { parts, positions } = surface;
		const normal = new Float64Array(3);
		this.lastTriangles = new Uint32Array(parts.length * 3);
		for (const [index, { corners }] of parts.entries()) {
			for (let at = 0, largest = -1; at < corners.length; at += 3) {
				const area = spanTriangle(normal, positions, corners, at);
				if (area <= largest) continue;
				largest = area;
				for (let k = 0; k < 3; k++) this.lastTriangles[index * 3 + k] = wedges.wedgeOf[corners[at + k]];
			}
		}
	}

	/** Three wedges for each triangle that stays, or null if so little freedom leaves more than `most` to draw. */
	reach(most: number, freedom: Freedom): Uint32Array | null {
		const collapse = this.prepare(freedom);
		// Where meshes are drawn several times or not at all, the count to ask of the simplifier has to be searched for.
		const whole = this.wedges.corners.length / 3;
		let [low, high] = [-1, whole + 1];
		let target = Math.min(whole, Math.floor((most * whole) / Math.max(1, this.countDrawn(this.wedges.corners))));
		let best: Uint32Array | null = null;
		for (let tries = 1; high - low > 1 && (tries <= MOST_TRIES || !best); tries++) {
			const collapsed = collapse(target);
			const corners = this.restoreParts(collapsed);
			const drawn = this.countDrawn(corners);
			if (drawn <= most) [low, best] = [target, corners];
			else if (collapsed.length > target * 3 && !best) return null;
			else high = target;
			if (drawn <= most && drawn >= Math.min(most - 1, NEAR_ENOUGH * most)) break;
			const guess = Math.floor((target * most) / drawn);
			target = tries < MOST_TRIES / 2 && guess > low && guess < high ? guess : Math.floor((low + high) / 2);
		}
		return best;
	}

	countDrawn(corners: Uint32Array): number {
		const { parts, partOf } = this.surface;
		let count = 0;
		for (let at = 0; at < corners.length; at += 3) count += parts[partOf[corners[at]]].copies;
		return count;
	}

	/** For each wedge, the one that it moves with under this freedom. */
	pointsUnder(freedom: Freedom): Uint32Array {
		const { pointOf } = this.wedges;
		if (freedom === 'seams' || freedom === 'charts') return pointOf;
		// The wedges of a part stand together, so a point's first wedge in each part is the first that is met there.
		const [{ partOf }, firsts] = [this.surface, pointOf.slice()];
		return pointOf.map((point, wedge) => {
			if (partOf[firsts[point]] !== partOf[wedge]) firsts[point] = wedge;
			return firsts[point];
		});
	}

	private prepare(freedom: Freedom): (target: number) => Uint32Array {
		const { simplifier, surface } = this;
		const { attributes } = this.measures;
		const { corners } = this.wedges;
		const pointOf = this.pointsUnder(freedom);
		const positions = this.placePoints(pointOf);
		if (freedom === 'clusters') return (target) => this.cluster(positions, target / (corners.length / 3));
		const locks = new Uint8Array(pointOf.length);
		for (let wedge = 0; wedge < pointOf.length; wedge++) {
			const point = pointOf[wedge];
			if (freedom === 'seams' ? point !== wedge : surface.partOf[point] !== surface.partOf[wedge])
				locks[point] = PROTECT;
		}
		for (let wedge = 0; wedge < pointOf.length; wedge++) locks[wedge] = locks[pointOf[wedge]];
		return (target) =>
			simplifier.simplifyWithAttributes(
				corners,
				positions,
				3,
				attributes,
				ATTRIBUTE_SIZE,
				weighAttributes(target),
				locks,
				target * 3,
				NO_LIMIT,
				['Permissive', 'PreserveFolds'],
			)[0];
	}

	/** The same three numbers for the wedges of a point, and others for any other point. */
	private placePoints(pointOf: Uint32Array): Float32Array {
		const { positions } = this.measures;
		const [placed, taken] = [new Float32Array(positions.length), new Uint32Array(pointOf.length)];
		for (let wedge = 0; wedge < pointOf.length; wedge++) {
			const point = pointOf[wedge];
			const nudge =
				point === wedge && this.wedges.wedgeOf[wedge] === wedge ? NUDGE * taken[this.wedges.places[wedge]]++ : 0;
			for (let k = 0; k < 3; k++)
				placed[wedge * 3 + k] = point === wedge ? positions[wedge * 3 + k] + nudge : placed[point * 3 + k];
		}
		return placed;
	}

	private cluster(positions: Float32Array, share: number): Uint32Array {
		const kept = new Uint32Array(this.surface.corners.length);
		let length = 0;
		for (const { corners, firstVertex, vertices } of this.surface.parts) {
			const own = corners.map((vertex) => this.wedges.wedgeOf[vertex] - firstVertex);
			const places = positions.subarray(firstVertex * 3, (firstVertex + vertices.length) * 3);
			const target = 3 * Math.floor((share * corners.length) / 3);
			for (const wedge of this.simplifier.simplifySloppy(own, places, 3, null, target, NO_LIMIT)[0])
				kept[length++] = firstVertex + wedge;
		}
		return kept.subarray(0, length);
	}

	private restoreParts(corners: Uint32Array): Uint32Array {
		const isLeft = new Uint8Array(this.surface.parts.length);
		for (let at = 0; at < corners.length; at += 3) isLeft[this.surface.partOf[corners[at]]] = 1;
		const lost = this.lastTriangles.filter((_, at) => !isLeft[Math.floor(at / 3)]);
		const all = new Uint32Array(corners.length + lost.length);
		all.set(corners);
		all.set(lost, corners.length);
		return all;
	}
}
