// Refits a vertex's weights to fewer joints by constrained least squares. Subsets of its joints are tried in turn. For
// each, the weights that sum to 1 and stay nearest to the vertex's old path are solved for, and the most negative is
// dropped until none is left. The subset with the least error wins.
import { type Numbers, solveSymmetric } from '../math/matrix.js';

/** One pose's skinning matrices, and how much the pose counts. */
export interface WeightedPose {
	matrices: Float64Array;
	importance: number;
}

/** A vertex's sorted influences, which a fit changes in place. */
export interface FitVertex {
	joints: Uint32Array;
	weights: Float64Array;
	count: number;
}

const MOST_SUBSETS = 128;
/** Pulls the fit to the old weights where the poses cannot tell joints apart. */
const PULL = 1e-6;

function binomial(n: number, k: number): number {
	let product = 1;
	for (let i = 1; i <= k; i++) product = (product * (n - k + i)) / i;
	return product;
}

/**
 * Picks the few of a vertex's joints, and the non-negative weights summing to 1, that stay closest to its old path
 * through the poses. With `d[j]` the way from that path to where joint j alone would put the vertex, the error of
 * weights x is `xᵀ G x` for the Gram matrix G of the d.
 */
export abstract class GramFitter {
	protected readonly gram: Float64Array;
	private readonly system: Float64Array;
	private readonly sides: Float64Array;
	private readonly subset: Uint32Array;
	private readonly active: Uint32Array;
	private readonly trial: Float64Array;
	private readonly best: Float64Array;

	constructor(width: number) {
		this.gram = new Float64Array(width * width);
		this.system = new Float64Array(width * width);
		this.sides = new Float64Array(width * 2);
		this.subset = new Uint32Array(width);
		this.active = new Uint32Array(width);
		this.trial = new Float64Array(width);
		this.best = new Float64Array(width);
	}

	/** Leaves the weights that are not kept at 0. Returns false, and changes nothing, where the poses say nothing. */
	fit(vertex: number, influences: FitVertex, limit: number): boolean {
		const { subset, best, trial } = this;
		const { count, weights } = influences;
		const pull = PULL * this.fillGram(vertex, influences);
		if (!(pull > 0 && pull < Infinity)) return false;
		let candidates = count;
		while (candidates > limit + 1 && binomial(candidates, limit) > MOST_SUBSETS) candidates--;
		for (let k = 0; k < limit; k++) subset[k] = k;
		let least = Infinity;
		do {
			const error = this.solveSubset(influences, limit, pull);
			// Subsets of larger weights come first, and one that is only as good does not displace them.
			if (error < least - pull) {
				least = error;
				best.set(trial);
			}
		} while (nextSubset(subset, limit, candidates));
		if (least === Infinity) return false;
		for (let slot = 0; slot < count; slot++) weights[slot] = best[slot];
		return true;
	}

	/** Returns the trace. */
	protected abstract fillGram(vertex: number, influences: FitVertex): number;

	/** Writes the subset's best weights into `trial`, dropping the most negative until none is. Returns their error. */
	private solveSubset({ weights, count }: FitVertex, limit: number, pull: number): number {
		const { gram, system, sides, active, trial } = this;
		active.set(this.subset);
		for (let size = limit; size > 0; size--) {
			for (let i = 0; i < size; i++) {
				for (let j = 0; j < size; j++)
					system[i * size + j] = gram[active[i] * count + active[j]] + (i === j ? pull : 0);
				sides[i] = 1;
				sides[size + i] = pull * weights[active[i]];
			}
			if (!solveSymmetric(system, sides, size, 2)) break;
			let free = 0;
			let pulled = 0;
			for (let i = 0; i < size; i++) {
				free += sides[i];
				pulled += sides[size + i];
			}
			trial.fill(0);
			let lowest = 0;
			for (let i = 0; i < size; i++) {
				trial[active[i]] = sides[size + i] + (sides[i] * (1 - pulled)) / free;
				if (trial[active[i]] < trial[active[lowest]]) lowest = i;
			}
			if (trial[active[lowest]] >= 0) return this.errorOf(trial, count);
			active[lowest] = active[size - 1];
		}
		return Infinity;
	}

	protected errorOf(weights: Float64Array, count: number): number {
		let error = 0;
		for (let i = 0; i < count; i++)
			for (let j = 0; j < count; j++) error += weights[i] * this.gram[i * count + j] * weights[j];
		return error;
	}
}

/** Sums each vertex's Gram matrix over a list of poses. */
export class WeightFitter extends GramFitter {
	private readonly ways: Float64Array;

	constructor(
		private readonly poses: readonly WeightedPose[],
		private readonly positions: Numbers,
		width: number,
	) {
		super(width);
		this.ways = new Float64Array(width);
	}

	/** Scales the weights to sum to 1 first. */
	protected fillGram(vertex: number, { joints, weights, count }: FitVertex): number {
		const { gram, ways, positions, poses } = this;
		const x = positions[vertex * 3];
		const y = positions[vertex * 3 + 1];
		const z = positions[vertex * 3 + 2];
		let sum = 0;
		for (let slot = 0; slot < count; slot++) sum += weights[slot];
		for (let slot = 0; slot < count; slot++) weights[slot] /= sum;
		gram.fill(0);
		for (let pose = 0; pose < poses.length; pose++) {
			const { matrices, importance } = poses[pose];
			for (let axis = 0; axis < 3; axis++) {
				let path = 0;
				for (let slot = 0; slot < count; slot++) {
					const at = joints[slot] * 16 + axis;
					ways[slot] = matrices[at] * x + matrices[at + 4] * y + matrices[at + 8] * z + matrices[at + 12];
					path += weights[slot] * ways[slot];
				}
				for (let i = 0; i < count; i++) {
					for (let j = 0; j < count; j++) gram[i * count + j] += importance * (ways[i] - path) * (ways[j] - path);
				}
			}
		}
		let trace = 0;
		for (let slot = 0; slot < count; slot++) trace += gram[slot * count + slot];
		return trace;
	}
}

function nextSubset(subset: Uint32Array, size: number, from: number): boolean {
	let k = size - 1;
	while (k >= 0 && subset[k] === from - size + k) k--;
	if (k < 0) return false;
	subset[k]++;
	for (let next = k + 1; next < size; next++) subset[next] = subset[next - 1] + 1;
	return true;
}
