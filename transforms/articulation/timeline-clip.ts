// Samples a timeline into an ordinary clip, with keys wherever straight interpolation would stray.
import type { Document, Node } from '@gltf-transform/core';
import { quat, vec3 } from 'gl-matrix';
import type { Articulation } from '../../extensions/agi-articulations/properties.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { NamePool } from '../../extensions/util/text.js';
import { addTrack, createTimes } from '../edit/channels.js';
import { type NodeMaker, trsOf } from '../edit/nodes.js';
import type { Trs } from '../math/matrix.js';
import { degreesBetween } from '../math/rotation.js';
import { listMotions, type StageValues } from '../rig/stages.js';
import { animatedPathsOf, applyChain } from './bake-node.js';
import type { Catalogue } from './catalogue.js';
import { assignLinks, foldIntoLinks } from './motion-chain.js';
import { checkKeyCount, type TimelinePlayer } from './timeline.js';

/** For the sum over any chain of nodes. It is half the promise, since only three points of a step are tried. */
const TOLERANCE_DEGREES = 0.05;
/** A longer step could hide whole turns between the points that are tried. */
const LONGEST_TURN = 60;
const AIM_STEP_SECONDS = 0.5;
/** An aim can jump, as from one limit to the other. Its step is halved no further than this. */
const SHORTEST_STEP = 1e-4;

export interface TimelineReport {
	/** The name of the clip. */
	clip: string;
	/** The number of keys in the clip. */
	keys: number;
	/** The length of the clip, in seconds. */
	duration: number;
	/** The largest error measured between keys, not counting jumps. */
	maxDegrees: number;
	/** The times at which an aim jumps, as from one limit to the other. */
	jumps: number[];
}

interface Mover {
	node: Node;
	articulation: Articulation;
	base: Trs;
	links: number[];
}

interface Sample {
	time: number;
	values: StageValues;
	/** For each mover. */
	chains: Trs[][];
}

export class TimelineClip {
	readonly articulations: Set<Articulation>;
	private readonly movers: Mover[];
	private readonly samples: Sample[] = [];
	private readonly jumps: number[] = [];
	private maxDegrees = 0;
	/** The most movers that lie on one path from a root, whose errors add up. */
	private readonly depth: number;

	/** Samples at once, and changes nothing. `rest` has the values of the rest pose. */
	constructor(
		catalogue: Catalogue,
		private readonly player: TimelinePlayer,
		private readonly rest: StageValues,
	) {
		this.articulations = new Set(
			catalogue.stages.filter(({ stage }) => player.varying.has(stage)).map((each) => each.articulation),
		);
		this.movers = [...this.articulations].flatMap((articulation) => {
			const stages = articulation.listStages();
			const motions = listMotions(articulation, rest).map((motion, k) => ({
				...motion,
				varies: player.varying.has(stages[k]),
			}));
			return catalogue.nodesOf(articulation).map((node) => {
				const base = trsOf(node);
				return { node, articulation, base, links: assignLinks(base, animatedPathsOf(node), motions) };
			});
		});
		if (this.movers.length === 0)
			throw new RigError('USAGE', 'no node uses the articulations that the timeline moves.');
		const { nodes, parents } = catalogue.rig;
		const moving = new Set(this.movers.map(({ node }) => node));
		const depths = new Int32Array(nodes.length);
		for (const [index, node] of nodes.entries())
			depths[index] = (depths[parents[index]] ?? 0) + Number(moving.has(node));
		this.depth = depths.reduce((a, b) => Math.max(a, b));
		this.sampleAll();
	}

	/** Bakes the rest pose into the nodes, and adds the clip. */
	apply(document: Document, maker: NodeMaker, wantedName: string): TimelineReport {
		const name = new NamePool(
			document
				.getRoot()
				.listAnimations()
				.map((clip) => clip.getName()),
		).claim(wantedName);
		const animation = document.createAnimation(name);
		const times = createTimes(
			document,
			this.samples.map(({ time }) => time),
		);
		for (const [index, restChain] of this.chainsFor(this.rest).entries()) {
			const nodes = applyChain(maker, this.movers[index].node, restChain);
			for (const [link, node] of nodes.entries()) {
				for (const path of ['translation', 'rotation', 'scale'] as const) {
					const values = this.samples.flatMap(({ chains }) => chains[index][link][path]);
					const atRest = restChain[link][path];
					// A clip needs one channel at least, even if the timeline never leaves the rest pose.
					const isLastChance =
						animation.listChannels().length === 0 &&
						path === 'scale' &&
						index === this.movers.length - 1 &&
						node === nodes.at(-1);
					if (isLastChance || values.some((value, k) => value !== atRest[k % atRest.length]))
						addTrack(document, animation, { node, path, times, values });
				}
			}
		}
		const { maxDegrees, jumps, samples } = this;
		return { clip: name, keys: samples.length, duration: samples[samples.length - 1].time, maxDegrees, jumps };
	}

	private chainsFor(values: StageValues): Trs[][] {
		return this.movers.map(({ base, articulation, links }) =>
			foldIntoLinks(base, listMotions(articulation, values), links),
		);
	}

	private sampleAt(time: number, near: StageValues): Sample {
		const values = this.player.valuesAt(time, near);
		return { time, values, chains: this.chainsFor(values) };
	}

	private sampleAll(): void {
		const { player, samples } = this;
		const spans = player.times.slice(1).map((end, index) => {
			const start = player.times[index];
			const forAims = player.hasAims ? Math.min(8, Math.ceil((end - start) / AIM_STEP_SECONDS)) : 1;
			return { start, end, steps: Math.max(forAims, Math.ceil(player.largestTurn(start, end) / LONGEST_TURN)) };
		});
		checkKeyCount(spans.reduce((sum, { steps }) => sum + steps, 1));
		samples.push(this.sampleAt(player.times[0], this.rest));
		for (const { start, end, steps } of spans) {
			for (let step = 1; step <= steps; step++) this.sampleUpTo(Math.fround(start + ((end - start) * step) / steps));
		}
	}

	private sampleUpTo(end: number): void {
		const pending = [end];
		while (pending.length > 0) {
			const from = this.samples[this.samples.length - 1];
			const time = pending[pending.length - 1];
			const middle = Math.fround((from.time + time) / 2);
			const to = this.sampleAt(time, from.values);
			const error = this.errorBetween(from, to);
			const isClose = error <= TOLERANCE_DEGREES;
			if (
				!isClose &&
				middle > from.time &&
				middle < time &&
				!(this.player.hasAims && time - from.time < SHORTEST_STEP)
			) {
				pending.push(middle);
				continue;
			}
			pending.pop();
			if (time <= from.time) continue;
			if (isClose) this.maxDegrees = Math.max(this.maxDegrees, error);
			else if (!(time - (this.jumps.at(-1) ?? -1) < 100 * SHORTEST_STEP)) this.jumps.push(time);
			checkKeyCount(this.samples.length + 1);
			this.samples.push(to);
		}
	}

	/** Stops at the first point that is out of tolerance. */
	private errorBetween(from: Sample, to: Sample): number {
		let error = 0;
		for (const share of [0.5, 0.2, 0.8]) {
			const truth = this.sampleAt(from.time + share * (to.time - from.time), from.values);
			for (const [index, chain] of truth.chains.entries()) {
				const origin = (link: number) => (link === 0 ? this.movers[index].base.translation : [0, 0, 0]);
				const errors = chain.map((trs, link) =>
					linkError(trs, from.chains[index][link], to.chains[index][link], share, origin(link)),
				);
				error = Math.max(error, this.depth * errors.reduce((a, b) => a + b));
			}
			if (error > TOLERANCE_DEGREES) break;
		}
		return error;
	}
}

/** In degrees. A translation or a scale that strays counts as the angle that its error subtends. */
function linkError(truth: Trs, from: Trs, to: Trs, share: number, origin: number[]): number {
	const subtended = (part: 'translation' | 'scale', centre: number[]) => {
		const reach = Math.max(...[truth, from, to].map((trs) => vec3.distance(trs[part], centre)));
		const miss = vec3.distance(truth[part], vec3.lerp([0, 0, 0], from[part], to[part], share));
		return miss > 1e-9 * vec3.length(truth[part]) ? (miss / reach) * (180 / Math.PI) : 0;
	};
	const turned = degreesBetween(truth.rotation, quat.slerp([0, 0, 0, 1], from.rotation, to.rotation, share));
	return Math.max(turned, subtended('translation', origin), subtended('scale', [0, 0, 0]));
}
