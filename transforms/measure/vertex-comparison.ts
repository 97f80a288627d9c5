// Two models in step, for the distance between vertices that correspond. The figures are those of deforming every
// vertex in every trial. But a vertex is passed over where it must come out alike in both models, or as it did at rest.

import type { Work } from '../base/work.js';
import { mapWork } from '../base/work.js';
import { Bounds, boundsWithout } from '../math/bounds.js';
import { Deformer } from '../rig/deformer.js';
import { BLOCK } from '../rig/kernels.js';
import { pickVertices } from '../rig/pick-vertices.js';
import type { Instance, RigSnapshot } from '../rig/snapshot.js';
import { ClipReach } from './clip-reach.js';
import { Extents } from './extents.js';
import { addGap, type Gap, gapBetween, noGap } from './gap.js';
import type { VertexPair } from './matching.js';
import { arePosedAlike, isMorphed, listChangedVertices, onceForEachPair } from './sameness.js';
import { raiseTally, type Tallies, tallyOf } from './tally.js';
import type { Trial, Trials } from './trials.js';

/** Past this share of changed vertices, copying them out saves too little. */
const MOST_PICKED = 0.75;

export class VertexComparison {
	/** Filled by `play`. */
	readonly restGaps = new Map<VertexPair, Gap>();
	private readonly sides: Deformer[];
	private readonly pairOf: Map<Instance, VertexPair>;
	private readonly extents: Extents;
	/** The first model's instances of which every vertex has been added to a box, in this pose. */
	private readonly boxed = new Set<Instance>();
	/** For each instance of the second model that has a map, its counterpart with the vertices in its order. */
	private readonly aligned: Map<Instance, Instance>;
	private readonly changedOf = onceForEachPair(({ geometry: a }, { geometry: b }) => {
		const changed = listChangedVertices(a, b);
		return changed.length > MOST_PICKED * b.count ? [a, b] : [a, b].map((each) => pickVertices(each, changed));
	});

	constructor(
		private readonly models: [RigSnapshot, RigSnapshot],
		private readonly pairs: readonly VertexPair[],
		private readonly tallies: Tallies,
		private readonly playsNormals = true,
	) {
		this.sides = models.map((model) => new Deformer(model));
		this.pairOf = new Map(pairs.map((pair) => [pair.a, pair]));
		this.extents = new Extents(this.sides[0]);
		const mapOf = new Map(pairs.map(({ b, map }) => [b, map]));
		const align = onceForEachPair((a, b) => pickVertices(a.geometry, Uint32Array.from(mapOf.get(b) ?? [])));
		this.aligned = new Map(pairs.filter(({ map }) => map).map(({ a, b }) => [b, { ...a, geometry: align(a, b) }]));
	}

	/** Runs the rest pose and the clips, and returns the largest size of what the first model shows in a clip. */
	*play({ rest, played }: Trials): Work<number> {
		this.pose(rest);
		const boxes = new Map(this.models[0].shown.map((instance) => [instance, new Bounds()]));
		for (const pair of this.pairs) this.restGaps.set(pair, this.compare(pair, rest, boxes.get(pair.a)));
		for (const [instance, box] of boxes) this.extents.enclose(this.listUnboxed([instance]), box);
		const boundsOfOthers = boundsWithout(boxes);
		const reaches = this.models.map((model) => new ClipReach(model));
		const counterparts = new Map(this.pairs.map(({ a, b }) => [b, a]));
		const timesMoved = new Map<Instance, number>();
		const total = [...played.values()].reduce((sum, trials) => sum + trials.length, 0);
		let [size, trialCount] = [0, 0];
		for (const [clips, trials] of played) {
			const [inA, inB] = reaches.map((reach, side) => reach.of(clips[side]));
			const nodes = [inA.nodes, inB.nodes];
			const moved = new Set([...inA.instances, ...inB.instances.flatMap((each) => counterparts.get(each) ?? [])]);
			const still = boundsOfOthers(moved);
			const shown = [...moved].filter((instance) => boxes.has(instance));
			const pairs = [...moved].flatMap((instance) => this.pairOf.get(instance) ?? []);
			for (const trial of trials) {
				yield trialCount++ / total;
				this.pose(trial, nodes);
				const bounds = new Bounds().include(still);
				for (const pair of pairs) this.compare(pair, trial, boxes.has(pair.a) ? bounds : undefined);
				size = Math.max(size, this.extents.enclose(this.listUnboxed(shown), bounds, size).diagonal());
			}
			this.pose(rest, nodes);
			for (const instance of moved) timesMoved.set(instance, (timesMoved.get(instance) ?? 0) + trials.length);
		}
		// What a clip leaves alone is as far apart at each of its instants as at rest.
		for (const [{ a }, gap] of this.restGaps)
			addGap(tallyOf(this.tallies, a.label), gap, trialCount - (timesMoved.get(a) ?? 0));
		return size;
	}

	*run(trials: readonly Trial[], pairs: readonly VertexPair[]): Work {
		for (const [index, trial] of pairs.length > 0 ? trials.entries() : []) {
			yield index / trials.length;
			this.pose(trial);
			for (const pair of pairs) this.compare(pair, trial);
		}
	}

	/** Runs each morph target alone, on the pairs that have it. */
	*runTargets(trials: readonly Trial[]): Work {
		const having = (pairs: readonly VertexPair[], target = 0) =>
			pairs.filter(({ a, b }) => [a, b].some(({ geometry }) => geometry.positions.deltas.length > target));
		const morphed = having(this.pairs);
		yield* mapWork(trials, (trial) => this.run([trial], having(morphed, trial.where.target)));
	}

	private pose({ instants }: Trial, nodes?: number[][]): void {
		for (const [index, side] of this.sides.entries()) side.set(instants[index], nodes?.[index]);
		this.extents.forget();
		this.boxed.clear();
	}

	private listUnboxed(instances: readonly Instance[]): Instance[] {
		return instances.filter((instance) => !this.boxed.has(instance));
	}

	/** Where it deforms all of the first model's instance, it adds that to `bounds`. */
	private compare(pair: VertexPair, { where }: Trial, bounds?: Bounds): Gap {
		const [a, b] = [this.aligned.get(pair.b) ?? pair.a, pair.b];
		const tally = tallyOf(this.tallies, a.label);
		const isOneTarget = where.target !== undefined;
		const [ofA, ofB] = arePosedAlike(a, b, this.sides) ? this.changedOf(a, b) : [a.geometry, b.geometry];
		const isWhole = ofA === pair.a.geometry;
		if (isWhole && bounds) this.boxed.add(pair.a);
		const gap = this.gapOf({ ...a, geometry: ofA }, { ...b, geometry: ofB }, where, isWhole ? bounds : undefined);
		gap.samples = b.geometry.count;
		// A seeded pose only turns what had a place at rest, and each morph target has been on with all the others.
		const mayBeLost = ofB !== b.geometry && where.pose !== 'seeded' && !isOneTarget;
		if (mayBeLost && !this.extents.isPlaced(a)) gap.max = Infinity;
		tally.byVertex = true;
		tally.withNormals ||= !!ofA.normals && !!ofB.normals;
		raiseTally(tally, gap.max, where);
		addGap(tally, gap, isOneTarget ? 0 : 1);
		return gap;
	}

	private gapOf(a: Instance, b: Instance, where: Trial['where'], bounds?: Bounds): Gap {
		const [gap, [forA, forB]] = [noGap(), this.sides];
		const withNormals = !!a.geometry.normals && !!b.geometry.normals && (this.playsNormals || where.pose !== 'clip');
		// Where the rest pose has no morph target on, the vertices that this one leaves alone have been compared there.
		const isOnlyMorphed = where.target !== undefined && !isMorphedAtRest(a, forA) && !isMorphedAtRest(b, forB);
		for (let first = 0, end = BLOCK; first < b.geometry.count; first = end, end += BLOCK) {
			if (isOnlyMorphed && !isMorphed(a, forA, first, end) && !isMorphed(b, forB, first, end)) continue;
			const ofA = forA.block(a, first, withNormals);
			bounds?.add(ofA.positions);
			addGap(gap, gapBetween(ofA, forB.block(b, first, withNormals)));
		}
		return gap;
	}
}

function isMorphedAtRest({ node }: Instance, { pose }: Deformer): boolean {
	return !!pose.rig.restWeights.get(node)?.some((weight) => weight !== 0);
}
