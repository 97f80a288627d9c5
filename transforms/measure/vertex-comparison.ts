// Two models in step, for the distance between vertices that correspond. The figures are those of deforming every
// vertex in every trial. But a vertex is passed over where it must come out alike in both models, or as it did at rest,
// and in a large primitive where a bound shows that it is not the worst: see ./patches.
import { mapWork, type Work } from '../base/work.js';
import { Bounds, boundsWithout } from '../math/bounds.js';
import { Deformer } from '../rig/deformer.js';
import { BLOCK } from '../rig/kernels.js';
import { pickVertices } from '../rig/pick-vertices.js';
import type { Instance, RigSnapshot } from '../rig/snapshot.js';
import { ClipReach } from './clip-reach.js';
import { Extents } from './extents.js';
import { IN_PLACE } from './facing.js';
import { addGap, type Gap, gapOver, noGap } from './gap.js';
import { thin } from './instants.js';
import { EXACT, type Matching, type VertexPair } from './matching.js';
import type { Peaks } from './patches/patch-comparison.js';
import { PatchedPairs } from './patches/patched-pairs.js';
import { arePosedAlike, isMorphed, listChangedVertices, onceForEachPair } from './sameness.js';
import { raiseTally, type Tallies, tallyOf } from './tally.js';
import type { Trial, Trials } from './trials.js';

/** Past this share of changed vertices, copying them out saves too little. */
const MOST_PICKED = 0.75;
/** Of the instants of the clips, and at the least. */
const SCOUTED_SHARE = 1 / 16;
const LEAST_SCOUTED = 4;

export class VertexComparison {
	/** Filled by `play`. A `max` or `chord` below `restCeiling` may be too low. */
	readonly restGaps = new Map<VertexPair, Gap>();
	/** `findReversed` asks whether a pair has left its place, and whether a normal has turned by far over these 60°. */
	private readonly restCeiling: Peaks;
	private readonly pairs: readonly VertexPair[];
	private readonly sizeAtRest: number;
	private readonly playsNormals: boolean;
	private readonly sides: Deformer[];
	private readonly patched: PatchedPairs;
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
		{ pairs, trials, sizeAtRest, playsNormals = true }: Matching,
		private readonly tallies: Tallies,
	) {
		this.restCeiling = { max: IN_PLACE * sizeAtRest, chord: 1 };
		this.pairs = pairs;
		this.sizeAtRest = sizeAtRest;
		this.playsNormals = playsNormals;
		this.sides = models.map((model) => new Deformer(model));
		const poses = [...trials.played.values()].reduce((sum, { length }) => sum + length, 0);
		this.patched = new PatchedPairs(models, this.sides, EXACT * sizeAtRest, poses);
		this.pairOf = new Map(pairs.map((pair) => [pair.a, pair]));
		this.extents = new Extents(this.sides[0]);
		const mapOf = new Map(pairs.map(({ b, map }) => [b, map]));
		const align = onceForEachPair((a, b) => pickVertices(a.geometry, Uint32Array.from(mapOf.get(b) ?? [])));
		this.aligned = new Map(pairs.filter(({ map }) => map).map(({ a, b }) => [b, { ...a, geometry: align(a, b) }]));
	}

	/** Runs the rest pose and the clips, and returns the largest size of what the first model shows, at rest or in a clip. */
	*play({ rest, played }: Trials): Work<number> {
		const all = [...played.values()].flat();
		let size = yield* this.scout(all);
		const reaches = this.models.map((model) => new ClipReach(model));
		const counterparts = new Map(this.pairs.map(({ a, b }) => [b, a]));
		const timesMoved = new Map<Instance, number>();
		this.pose(rest);
		const boxes = new Map(this.models[0].shown.map((instance) => [instance, new Bounds()]));
		for (const pair of this.pairs) this.restGaps.set(pair, this.compare(pair, rest, boxes.get(pair.a)));
		const unboxed = this.listUnboxed(this.models[0].shown);
		let boundsOfOthers: ReturnType<typeof boundsWithout<Instance>> | undefined;
		let trialCount = 0;
		for (const [clips, trials] of played) {
			const [inA, inB] = reaches.map((reach, side) => reach.of(clips[side]));
			const nodes = [inA.nodes, inB.nodes];
			const moved = new Set([...inA.instances, ...inB.instances.flatMap((each) => counterparts.get(each) ?? [])]);
			const shown = [...moved].filter((instance) => boxes.has(instance));
			// The boxes at rest are not needed until a clip leaves something alone.
			if (!boundsOfOthers && shown.length < boxes.size) {
				for (const instance of unboxed) this.extents.enclose([instance], boxes.get(instance) as Bounds);
				boundsOfOthers = boundsWithout(boxes);
			}
			const still = boundsOfOthers?.(moved) ?? new Bounds();
			const pairs = [...moved].flatMap((instance) => this.pairOf.get(instance) ?? []);
			for (const trial of trials) {
				yield trialCount++ / all.length;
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

	/**
	 * Surveys the large pairs, and tries a few instants of the clips, so that the bounds have figures to fall short of.
	 * Returns the largest size that it has seen.
	 */
	private *scout(played: readonly Trial[]): Work<number> {
		let size = this.sizeAtRest;
		let pairs = this.pairs.filter((pair) => this.patched.mayPay(pair));
		for (const trial of thin(played, LEAST_SCOUTED)) {
			if (pairs.length === 0) return size;
			this.pose(trial);
			pairs = pairs.filter((pair) => this.patched.movesAlike(pair));
		}
		const scouted = thin(played, Math.max(LEAST_SCOUTED, Math.ceil(SCOUTED_SHARE * played.length)));
		// A clip that starts near the rest pose is furthest from it at its end.
		for (const trial of pairs.length > 0 ? scouted.reverse() : []) {
			this.pose(trial);
			for (const pair of pairs) {
				yield;
				const changed = this.listChanged(pair);
				this.patched.scout(pair, changed, this.comparesNormals(changed, trial.where));
			}
			size = Math.max(size, this.extents.enclose(this.models[0].shown, new Bounds(), size).diagonal());
		}
		return size;
	}

	/** The pair's instances, less the vertices that must come out alike in this pose. */
	private listChanged(pair: VertexPair): Instance[] {
		const [a, b] = [this.aligned.get(pair.b) ?? pair.a, pair.b];
		if (!arePosedAlike(a, b, this.sides)) return [a, b];
		const [ofA, ofB] = this.changedOf(a, b);
		return [
			{ ...a, geometry: ofA },
			{ ...b, geometry: ofB },
		];
	}

	private comparesNormals(instances: readonly Instance[], { pose }: Trial['where']): boolean {
		if (instances.some(({ geometry }) => !geometry.normals)) return false;
		// Where no target has deltas for them, they are as they were at rest.
		if (pose === 'morphed') return instances.some(({ geometry }) => geometry.normals?.deltas.some(Boolean));
		return this.playsNormals || pose !== 'clip';
	}

	/** Where it deforms all of the first model's instance, it adds that to `bounds`. */
	private compare(pair: VertexPair, { where }: Trial, bounds?: Bounds): Gap {
		const tally = tallyOf(this.tallies, pair.a.label);
		const isOneTarget = where.target !== undefined;
		const [a, b] = this.listChanged(pair);
		const gap = this.gapOf(pair, [a, b], where, bounds);
		gap.samples = pair.b.geometry.count;
		// A seeded pose only turns what had a place at rest, and each morph target has been on with all the others.
		const mayBeLost = b.geometry !== pair.b.geometry && where.pose !== 'seeded' && !isOneTarget;
		if (mayBeLost && !this.extents.isPlaced(this.aligned.get(pair.b) ?? pair.a)) gap.max = Infinity;
		tally.byVertex = true;
		tally.withNormals ||= !!a.geometry.normals && !!b.geometry.normals;
		raiseTally(tally, gap.max, where);
		addGap(tally, gap, isOneTarget ? 0 : 1);
		return gap;
	}

	private gapOf(pair: VertexPair, [a, b]: Instance[], where: Trial['where'], bounds?: Bounds): Gap {
		const { sides } = this;
		const { count } = b.geometry;
		const withNormals = this.comparesNormals([a, b], where);
		// Where the rest pose has no morph target on, the vertices that this one leaves alone have been compared there.
		if (where.target !== undefined && !isMorphedAtRest(a, sides[0]) && !isMorphedAtRest(b, sides[1])) {
			const gap = noGap();
			for (let first = 0; first < count; first += BLOCK) {
				const end = Math.min(count, first + BLOCK);
				if (isMorphed(a, sides[0], first, end) || isMorphed(b, sides[1], first, end))
					addGap(gap, gapOver([a, b], sides, first, end, withNormals));
			}
			return gap;
		}
		const ceiling = where.pose === 'rest' ? this.restCeiling : undefined;
		const byPatches = this.patched.compare(pair, b.geometry, withNormals, ceiling);
		if (byPatches) return byPatches;
		const box = a.geometry === pair.a.geometry ? bounds : undefined;
		if (box) this.boxed.add(pair.a);
		return gapOver([a, b], sides, 0, count, withNormals, box);
	}
}

function isMorphedAtRest({ node }: Instance, { pose }: Deformer): boolean {
	return !!pose.rig.restWeights.get(node)?.some((weight) => weight !== 0);
}
