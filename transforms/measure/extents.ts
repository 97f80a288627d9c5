// The box around posed meshes, for which few of their vertices are deformed.
//
// A skinned vertex is a weighted mean of where its joints put it. So a run of vertices stays within the boxes to which
// each joint carries the box around its part of the run, once that is widened by what morph targets add. One box for each joint
// settles most poses. In the others, only a run whose bound sticks out of what has been found so far is deformed,
// those first that could add most to the diagonal.
import { getOrCreate } from '../../extensions/util/collections.js';
import { Bounds } from '../math/bounds.js';
import { multiply } from '../math/matrix.js';
import type { Deformer } from '../rig/deformer.js';
import type { Geometry, Instance } from '../rig/snapshot.js';
import { arePlaced } from './gap.js';
import { boxInto, RUN, Runs } from './runs.js';

/** Each round deforms the runs that could add this share of the most that any run could. */
const ROUNDS = [0.6, 0.5, 0.4, 0.2, 0];

/** `inner`, widened on each side as far as adds a `share` of the most that any side of `outer` adds to its diagonal. */
function widen(inner: Bounds, outer: Bounds, share: number): Pick<Bounds, 'low' | 'high'> {
	const lengths = outer.high.map((high, axis) => high - outer.low[axis]);
	const gains = lengths.map(
		(length, axis) => length * Math.max(inner.low[axis] - outer.low[axis], outer.high[axis] - inner.high[axis]),
	);
	const margins = lengths.map((length) => (share * Math.max(...gains)) / length || 0);
	return {
		low: inner.low.map((low, axis) => low - margins[axis]),
		high: inner.high.map((high, axis) => high + margins[axis]),
	};
}

function isInside(boxes: Float64Array, at: number, { low, high }: Pick<Bounds, 'low' | 'high'>): boolean {
	for (let axis = 0; axis < 3; axis++)
		if (!(boxes[at + axis] >= low[axis] && boxes[at + axis + 3] <= high[axis])) return false;
	return true;
}

/** An instance, and a box around each of its runs. */
interface Boxed {
	instance: Instance;
	boxes: Float64Array;
}

/** Of one model's instances, in the pose that its deformer has. */
export class Extents {
	/** Of placed instances, and of skinned ones. */
	private readonly runs = [new Map<Geometry, Runs>(), new Map<Geometry, Runs>()];
	private readonly outlines = new Map<Instance, Float64Array>();

	constructor(private readonly deformer: Deformer) {}

	/** To be called when the deformer has another pose. */
	forget(): void {
		this.outlines.clear();
	}

	/** Whether every vertex has a finite position. */
	isPlaced(instance: Instance): boolean {
		if (arePlaced(this.outlineOf(instance))) return true;
		for (let run = 0; run * RUN < instance.geometry.count; run++)
			if (!arePlaced(this.deform(instance, run))) return false;
		return true;
	}

	/** Widens `bounds` to hold the instances. That is left undone where its diagonal could not pass `enough`. */
	enclose(instances: readonly Instance[], bounds: Bounds, enough = -1): Bounds {
		const around = (lists: Float64Array[]) =>
			lists.reduce((sum, boxes) => sum.add(boxes), new Bounds().include(bounds));
		const outlines = instances.map((instance) => this.outlineOf(instance));
		const isBounded = outlines.every(arePlaced);
		if (isBounded && around(outlines).diagonal() <= enough) return bounds;
		const all = instances.map((instance) => ({ instance, boxes: this.boxesOf(instance, 'bound') }));
		for (const [round, share] of ROUNDS.entries()) {
			const outer = around(all.map(({ boxes }) => boxes));
			if (isBounded && outer.diagonal() <= enough) break;
			if (round === 0) this.settleOutermost(all, outer, bounds);
			const margin = widen(bounds, outer, share);
			for (const each of all) {
				for (let at = 0; at < each.boxes.length; at += 6)
					if (!isInside(each.boxes, at, margin) && !isInside(each.boxes, at, bounds)) this.settle(each, at, bounds);
			}
		}
		return bounds;
	}

	/** Deforms one run for each side of `outer` that a run makes. */
	private settleOutermost(all: readonly Boxed[], outer: Bounds, bounds: Bounds): void {
		const open = [...outer.low, ...outer.high];
		for (const each of all) {
			for (let at = 0; at < each.boxes.length; at += 6) {
				let isOutermost = false;
				for (let side = 0; side < 6; side++) {
					if (each.boxes[at + side] !== open[side]) continue;
					isOutermost = true;
					open[side] = Number.NaN;
				}
				if (isOutermost) this.settle(each, at, bounds);
			}
		}
	}

	/** Deforms the run whose box is at `at`, and makes that box exact. */
	private settle({ instance, boxes }: Boxed, at: number, bounds: Bounds): void {
		const positions = this.deform(instance, at / 6);
		const exact = boxes.subarray(at, at + 6);
		boxInto(exact, 0, positions, 0, positions.length / 3);
		bounds.add(arePlaced(exact) ? exact : positions);
	}

	private deform(instance: Instance, run: number): Float64Array {
		return this.deformer.block(instance, run * RUN, false, RUN).positions;
	}

	private outlineOf(instance: Instance): Float64Array {
		return getOrCreate(this.outlines, instance, () => this.boxesOf(instance, 'outline'));
	}

	private boxesOf({ geometry, binding, node, placement }: Instance, kind: 'bound' | 'outline'): Float64Array {
		const { pose } = this.deformer;
		const palette = binding && geometry.influences && this.deformer.matricesOf(binding);
		const runs = getOrCreate(
			this.runs[palette ? 1 : 0],
			geometry,
			() => new Runs(geometry.positions, palette && geometry.influences),
		);
		const matrices = palette ?? (placement ? multiply(pose.world(node), placement) : pose.world(node));
		return runs[kind](matrices, pose.weights.get(node));
	}
}
