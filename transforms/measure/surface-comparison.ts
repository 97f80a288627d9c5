// Two surfaces in step, measured both ways. Vertices are measured in every trial, and between the trials where they
// are worst. The search within elements costs more, so it takes the worst trials first, for as long as its budget lasts.

import { between, mapEach, mapWork, type Work } from '../base/work.js';
import type { Clip } from '../rig/clip.js';
import type { RigSnapshot } from '../rig/snapshot.js';
import { ClipReach } from './clip-reach.js';
import type { PosedSurface } from './posed-surface.js';
import { SurfaceDistance } from './surface-distance.js';
import { raiseTally, type Tallies, type Tally, tallyOf } from './tally.js';
import { type Trial, type Trials, trialAtTime } from './trials.js';

/** Of the model's size: a tenth of what counts as exact, and well above the rounding of 32-bit positions. */
const FLOOR = 1e-6;
/** Vertices of each side that the mean square is taken from, in all trials together. */
const SAMPLE_BUDGET = 1e5;
/** Boxes and elements to test within elements, in one run of trials. */
const SEARCH_BUDGET = 1.5e7;
/** The trials that are searched whatever it costs. */
const LEAST_SEARCHED = 3;
/** How many of the worst instants are looked at more closely, and how often the step in time is halved there. */
const PEAKS = 3;
const HALVINGS = 3;

interface Scored {
	trial: Trial;
	/** The largest distance of a vertex. It can be too low where it is well below the worst. */
	score: number;
	/** The longer of the steps in time to its two neighbours. */
	step: number;
}

export class SurfaceComparison {
	/** From A to B, and from B to A. Both are tallied under A's meshes, since B's may have lost their names. */
	readonly directions: [SurfaceDistance, SurfaceDistance];
	private readonly ofParts: Tally[];
	private readonly vertexCount: number;

	constructor(
		private readonly surfaces: [PosedSurface, PosedSurface],
		private readonly tallies: Tallies,
		size: number,
	) {
		const [a, b] = surfaces;
		const ofParts = a.parts.map(({ instance }) => tallyOf(tallies, instance.label));
		for (const tally of ofParts) tally.bySurface = true;
		this.ofParts = ofParts;
		this.vertexCount = Math.max(a.positions.length, b.positions.length) / 3;
		this.directions = [
			new SurfaceDistance(a, b, (part) => ofParts[part], FLOOR * size),
			new SurfaceDistance(b, a, (_, element) => ofParts[a.partOf[element]], FLOOR * size),
		];
	}

	/** Runs the rest pose, the pose with morph targets, and the clips that move either surface. */
	*play(models: readonly RigSnapshot[], { rest, played, morphed }: Trials): Work {
		const reaches = models.map((model) => new ClipReach(model));
		const shown = new Set(this.surfaces.flatMap(({ parts }) => parts.map(({ instance }) => instance)));
		const movesAny = (clip: Clip, side: number) => reaches[side].of(clip).instances.some((each) => shown.has(each));
		const clips = [...played].flatMap(([pair, trials]) => (pair.some(movesAny) ? [trials] : []));
		const stride = this.strideFor(1 + morphed.length + clips.flat().length);
		const still = yield* between(0, 0, this.score([rest, ...morphed], stride));
		const scoring = mapWork(clips, (trials) => this.score(trials, stride));
		const moving = (yield* between(0, 0.6, scoring)).flat().sort((x, y) => y.score - x.score);
		const climbing = mapWork(moving.slice(0, PEAKS), (peak) => this.climb(peak, stride));
		const peaks = yield* between(0.6, 0.7, climbing);
		const order = [...still, ...peaks.slice(0, 1), ...interleave(moving)];
		yield* between(0.7, 1, this.searchElements(order, still.length + LEAST_SEARCHED));
	}

	/** Runs each morph target alone, as far as either surface has targets. */
	*runTargets(trials: readonly Trial[]): Work {
		const parts = this.surfaces.flatMap((surface) => surface.parts);
		const count = parts.reduce((most, { instance }) => Math.max(most, instance.geometry.positions.deltas.length), 0);
		const own = trials.filter(({ where }) => (where.target ?? 0) < count);
		const worstFirst = (yield* this.score(own, 0)).sort((x, y) => y.score - x.score);
		yield* this.searchElements(worstFirst, LEAST_SEARCHED);
	}

	/** Runs made-up poses for the meshes that `isWanted` takes. The others are tallied no further. */
	*finish(trials: readonly Trial[], isWanted: (tally: Tally) => boolean): Work {
		if (!this.ofParts.some(isWanted)) return;
		for (const [part, tally] of this.ofParts.entries())
			if (!isWanted(tally)) this.ofParts[part] = { ...tally, max: Infinity };
		const scored = yield* this.score(trials, this.strideFor(trials.length));
		yield* this.searchElements(
			scored.sort((x, y) => y.score - x.score),
			LEAST_SEARCHED,
		);
	}

	/** Tallies one trial whole, and leaves the surfaces in its pose. */
	measure(trial: Trial): void {
		this.measureVertices(trial, Infinity);
		for (const direction of this.directions) direction.measureElements(trial.where);
	}

	private strideFor(trialCount: number): number {
		return Math.ceil((this.vertexCount * trialCount) / SAMPLE_BUDGET);
	}

	private pose({ instants, where }: Trial): void {
		for (const [side, surface] of this.surfaces.entries()) {
			surface.pose(instants[side]);
			for (const { instance, isPlaced } of surface.parts)
				if (!isPlaced) raiseTally(tallyOf(this.tallies, instance.label), Infinity, where);
		}
	}

	private measureVertices(trial: Trial, stride: number): number {
		this.pose(trial);
		return Math.max(...this.directions.map((direction) => direction.measureVertices(trial.where, stride)));
	}

	private *score(trials: readonly Trial[], stride: number): Work<Scored[]> {
		const timeAt = (index: number) => trials[Math.max(0, Math.min(trials.length - 1, index))].where.time ?? 0;
		return yield* mapEach(trials, (trial, index) => ({
			trial,
			score: this.measureVertices(trial, stride),
			step: Math.max(timeAt(index) - timeAt(index - 1), timeAt(index + 1) - timeAt(index)),
		}));
	}

	/** Moves in time towards a larger distance, by ever shorter steps. */
	private *climb(start: Scored, stride: number): Work<Scored> {
		const duration = Math.max(...start.trial.instants.map(({ clip }) => clip?.duration ?? 0));
		let best = start;
		for (let halving = 1; halving <= HALVINGS; halving++) {
			const step = start.step / 2 ** halving;
			const { time = 0 } = best.trial.where;
			for (const next of [time - step, time + step].filter((each) => each >= 0 && each <= duration)) {
				yield;
				const trial = trialAtTime(start.trial, next);
				const score = this.measureVertices(trial, stride);
				if (score > best.score) best = { trial, score, step };
			}
		}
		return best;
	}

	private *searchElements(order: readonly Scored[], least: number): Work {
		const work = () => this.surfaces[0].tree.steps + this.surfaces[1].tree.steps;
		const end = work() + SEARCH_BUDGET;
		for (const [index, trial] of [...new Set(order.map((each) => each.trial))].entries()) {
			if (index >= least && work() > end) return;
			yield;
			this.pose(trial);
			for (const direction of this.directions) direction.measureElements(trial.where);
		}
	}
}

/** The worst by turns with others from all over the list, since a hole can gape where no vertex is far off. */
function interleave(worstFirst: readonly Scored[]): Scored[] {
	const spread = (index: number) => worstFirst[Math.floor((((index + 1) * 0.618034) % 1) * worstFirst.length)];
	return worstFirst.flatMap((each, index) => [each, spread(index)]);
}
