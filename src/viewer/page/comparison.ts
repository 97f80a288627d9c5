// Two models in step, paired and posed as `diff` does it, for the distance of each vertex.

import { Vector3 } from 'three';
import { listSampleTimes } from '../../../transforms/measure/instants.js';
import { type Matching, matchModels, type Surfaces } from '../../../transforms/measure/matching.js';
import { SurfaceComparison } from '../../../transforms/measure/surface-comparison.js';
import type { Tallies } from '../../../transforms/measure/tally.js';
import type { Trials } from '../../../transforms/measure/trials.js';
import type { Clip } from '../../../transforms/rig/clip.js';
import { vertexBuffer } from '../../../transforms/rig/deform.js';
import { Deformer } from '../../../transforms/rig/deformer.js';
import type { Instant } from '../../../transforms/rig/pose.js';
import type { Instance, RigSnapshot } from '../../../transforms/rig/snapshot.js';

/** For A, and for B. */
export type Instants = [Instant, Instant];

/** A vertex that is off. It is B's, unless one of A's is further from B's surface than any of B's is from A's. */
export interface Stray {
	/** 0 for A, and 1 for B. */
	side: number;
	instance: Instance;
	vertex: number;
	distance: number;
	/** A's instance with the same vertices, if there is one. */
	twin?: Instance;
}

export class Comparison {
	/** A's counterpart of each of B's clips. */
	readonly clips: Map<Clip, Clip>;
	/** By B's instance: how far each vertex was off in the last `measure`. GPU instances share their largest. */
	readonly distances = new Map<Instance, Float32Array>();
	/** By A's name for a mesh, as `diff` lists them: its worst vertex in the last `measure`. */
	readonly strays = new Map<string, Stray>();
	/** The poses that `diff` tries. */
	readonly trials: Trials;
	private readonly matching: Matching;
	private readonly deformers: Deformer[];
	private readonly buffers: Float64Array[];
	private readonly tallies: Tallies = new Map();
	private readonly bySurface: SurfaceComparison[];

	constructor(
		private readonly a: RigSnapshot,
		private readonly b: RigSnapshot,
	) {
		this.matching = matchModels(a, b);
		const { clips, trials, pairs, surfaces, sizeAtRest } = this.matching;
		this.deformers = [a, b].map((model) => new Deformer(model));
		this.buffers = [a, b].map(({ instances }) => vertexBuffer(instances));
		this.clips = new Map(clips.pairs.map(([x, y]) => [y, x]));
		this.trials = trials;
		this.bySurface = surfaces.map((both) => new SurfaceComparison(both, this.tallies, sizeAtRest));
		const parts = surfaces.flatMap(([, ofB]) => ofB.parts);
		const compared = [...pairs.map((pair) => pair.b), ...parts.map((part) => part.instance)];
		for (const instance of new Set(compared.map((each) => each.original ?? each)))
			this.distances.set(instance, new Float32Array(instance.geometry.count));
	}

	/** At a time of one of B's clips, or at rest. */
	at(clip: Clip | undefined, time: number): Instants {
		return [
			{ offsets: this.a.offsets, clip: clip && this.clips.get(clip), time },
			{ offsets: this.b.offsets, clip, time },
		];
	}

	/** The keys of one of B's clips and its counterpart, and even steps between them. */
	timesOf(clip: Clip, most: number): number[] {
		return listSampleTimes([clip, this.clips.get(clip) ?? clip], most);
	}

	/** Fills `distances`, and returns the largest; of the meshes that A calls `label`, if it is given. */
	measure(instants: Instants, label?: string): number {
		for (const distances of this.distances.values()) distances.fill(0);
		this.strays.clear();
		return Math.max(this.measurePairs(instants, label), this.measureSurfaces(instants, label));
	}

	/** Where a vertex was in the pose of the last `measure`. */
	positionOf(side: number, instance: Instance, vertex: number): Vector3 {
		return new Vector3().fromArray(this.deformers[side].block(instance, vertex, false, 1).positions);
	}

	/** B's instances for one of A's meshes. Where B has no mesh of its name, they are those whose names A lacks. */
	counterpartsOf(label: string): Set<Instance> {
		const found = this.matching.pairs.filter(({ a }) => a.label === label).map(({ b }) => b);
		for (const both of this.matching.surfaces) {
			const [ofA, ofB] = both.map(({ parts }) => parts.map(({ instance }) => instance));
			const labels = new Set(ofA.map((each) => each.label));
			if (!labels.has(label)) continue;
			const candidates = [
				ofB.filter((each) => each.label === label),
				ofB.filter((each) => !labels.has(each.label)),
				ofB,
			];
			found.push(...(candidates.find(({ length }) => length > 0) ?? []));
		}
		return new Set(found.map((each) => each.original ?? each));
	}

	private offer(label: string, side: number, instance: Instance, vertex: number, distance: number, twin?: Instance) {
		if (distance > (this.strays.get(label)?.distance ?? 0))
			this.strays.set(label, { side, instance, vertex, distance, twin });
	}

	private distancesOf(instance: Instance): Float32Array {
		return this.distances.get(instance.original ?? instance) as Float32Array;
	}

	private measurePairs(instants: Instants, label?: string): number {
		const [forA, forB] = this.deformers.map((deformer, side) => deformer.set(instants[side]));
		const [p, q] = this.buffers;
		let most = 0;
		for (const { a, b } of this.matching.pairs) {
			if (label !== undefined && a.label !== label) continue;
			const distances = this.distancesOf(b);
			forA.write(a, p);
			forB.write(b, q);
			let [worst, furthest] = [0, 0];
			for (let vertex = 0, at = 0; vertex < distances.length; vertex++, at += 3) {
				const distance = Math.sqrt((p[at] - q[at]) ** 2 + (p[at + 1] - q[at + 1]) ** 2 + (p[at + 2] - q[at + 2]) ** 2);
				if (distance > distances[vertex]) distances[vertex] = distance;
				if (!(distance > furthest)) continue;
				worst = vertex;
				furthest = distance;
			}
			this.offer(a.label, 1, b, worst, furthest, a);
			most = Math.max(most, furthest);
		}
		return most;
	}

	/** The largest distance can lie between B's vertices, or on a part of A that B lacks, where no colour shows it. */
	private measureSurfaces(instants: Instants, label?: string): number {
		const { bySurface, tallies } = this;
		for (const tally of tallies.values()) tally.max = 0;
		for (const [index, comparison] of bySurface.entries()) {
			comparison.measure({ where: { pose: 'rest' }, instants });
			this.measureVertices(comparison, this.matching.surfaces[index], label);
		}
		const wanted = [...tallies].filter(([each]) => label === undefined || each === label);
		return wanted.reduce((most, [, { max }]) => Math.max(most, max), 0);
	}

	/** As in `diff`, a vertex of B counts for the mesh of A that it is nearest to. */
	private measureVertices({ directions }: SurfaceComparison, [ofA, ofB]: Surfaces, label?: string): void {
		for (const { instance, used, firstVertex } of ofB.parts) {
			const distances = this.distancesOf(instance);
			for (const vertex of used) {
				const distance = directions[1].fromVertex(firstVertex + vertex);
				const owner = distance > 0 ? ofA.parts[ofA.partOf[ofA.tree.found]]?.instance.label : undefined;
				if (owner === undefined) continue;
				this.offer(owner, 1, instance, vertex, distance);
				// Where B has joined several meshes, the others cannot be hidden, so they are left grey.
				if ((label ?? owner) === owner && distance > distances[vertex]) distances[vertex] = distance;
			}
		}
		for (const { instance, used, firstVertex } of ofA.parts)
			for (const vertex of used)
				this.offer(instance.label, 0, instance, vertex, directions[0].fromVertex(firstVertex + vertex));
	}
}
