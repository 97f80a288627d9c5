// Moves the points that stay so that their triangles lie on the old surface. Collapses leave every point on it, and so
// every triangle inside it: limbs grow thin.
//
// The method is iterated closest points. Samples of each surface find the nearest place on the same shell of the other,
// and each point moves by the mean gap of the samples in its triangles. Gaps are across the surface, so points do not
// slide along it, and their weights and texture coordinates stay right.
import { vec3 } from 'gl-matrix';
import type { Work } from '../../base/work.js';
import { ElementTree } from '../../math/element-tree.js';
import { samplePoints, spreadPoints } from '../../math/spread.js';
import { barycentricInto, interpolateInto, spanTriangle } from '../../math/triangle.js';
import type { Surface } from './surface.js';
import type { Wedges } from './wedges.js';

const ROUNDS = 5;
const SAMPLES_A_TRIANGLE = 4;
const LEAST_SAMPLES = 4000;
/** The samples' worth by which a point holds its place, so that one with few samples does not follow their noise. */
const INERTIA = 0.5;
/** Averaging moves a point too little, by about this factor. */
const OVERSHOOT = 1.5;

const [sample, shares, ownNormal, otherNormal] = [0, 1, 2, 3].map(() => new Float64Array(3));

export class Refitter {
	/** The old triangles. */
	readonly tree: ElementTree;

	constructor(
		private readonly surface: Surface,
		private readonly wedges: Wedges,
	) {
		this.tree = new ElementTree(surface.positions, surface.corners);
	}

	/** The root mean square distance, at rest, from the old surface to these triangles. */
	measure(corners: Uint32Array): number {
		const tree = new ElementTree(this.surface.positions, corners);
		const samples = samplePoints(this.surface.positions, this.wedges.corners, LEAST_SAMPLES);
		let squares = 0;
		for (let at = 0; at < samples.length; at += 3) squares += tree.nearest(samples, at, tree.found) ** 2;
		return Math.sqrt(squares / LEAST_SAMPLES);
	}

	/** For each wedge, how far it moves in world space. */
	*fit(corners: Uint32Array, pointOf: Uint32Array): Work<Float64Array> {
		const { positions: old } = this.surface;
		const { shellOf } = this.wedges;
		const [positions, shifts] = [old.slice(), new Float64Array(old.length)];
		const tree = new ElementTree(positions, corners);
		const [pulls, masses] = [new Float64Array(old.length), new Float64Array(pointOf.length)];
		const count = Math.max(LEAST_SAMPLES, (SAMPLES_A_TRIANGLE * corners.length) / 3);
		const isLeft = new Uint8Array(pointOf.length);
		for (const wedge of corners) isLeft[shellOf[wedge]] = 1;

		/** Adds a gap to the corners of one of the new triangles, by `shares`. */
		const pull = (triangle: number, gap: Float64Array, sign: number) => {
			for (let corner = 0; corner < 3; corner++) {
				const point = pointOf[corners[triangle * 3 + corner]];
				masses[point] += shares[corner];
				for (let k = 0; k < 3; k++) pulls[point * 3 + k] += sign * shares[corner] * gap[k];
			}
		};
		for (let round = 0; round < ROUNDS; round++) {
			pulls.fill(0);
			masses.fill(INERTIA);
			yield round / ROUNDS;
			this.pair(this.tree, tree, count, isLeft, () => {
				barycentricInto(shares, positions, corners, tree.found * 3, vec3.subtract(sample, sample, tree.away));
				pull(tree.found, tree.away, 1);
			});
			yield;
			this.pair(tree, this.tree, count, isLeft, (triangle) => pull(triangle, this.tree.away, -1));
			for (let at = 0; at < shifts.length; at++) {
				const point = pointOf[Math.floor(at / 3)];
				shifts[at] += (OVERSHOOT * pulls[point * 3 + (at % 3)]) / masses[point];
				positions[at] = old[at] + shifts[at];
			}
			tree.refit();
		}
		return shifts;
	}

	/** Visits the samples of `from` that find a place on `to`, with `sample`, `shares`, `to.found` and `to.away` set. */
	private pair(
		from: ElementTree,
		to: ElementTree,
		count: number,
		isLeft: Uint8Array,
		visit: (triangle: number) => void,
	): void {
		const { shellOf } = this.wedges;
		const { positions, corners } = from;
		let shell = 0;
		const isOnShell = (triangle: number) => shellOf[to.corners[triangle * 3]] === shell;
		spreadPoints(positions, corners, count, (_, triangle, second, third) => {
			shell = shellOf[corners[triangle * 3]];
			if (!isLeft[shell]) return;
			vec3.set(shares, 1 - second - third, second, third);
			interpolateInto(sample, positions, corners, triangle * 3, shares);
			if (to.nearestWithin(sample, 0, Infinity, isOnShell) === Infinity) return;
			// The far side of a thin part can be the nearer one.
			spanTriangle(ownNormal, positions, corners, triangle * 3);
			spanTriangle(otherNormal, to.positions, to.corners, to.found * 3);
			if (!(vec3.dot(ownNormal, otherNormal) > 0)) return;
			to.squaredDistanceTo(to.found, sample, 0);
			visit(triangle);
		});
	}
}
