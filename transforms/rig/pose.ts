// Forward kinematics. The rest values are overwritten by a clip's, and each node's world matrix is its parent's, times
// its own transform, times its offset, such as an articulation's.
import { mat4 } from 'gl-matrix';
import { IDENTITY, identity, type Matrix, matrixAt, type Numbers } from '../math/matrix.js';
import type { Vector } from '../math/rotation.js';
import { type Clip, keyBefore, sampleCurve } from './clip.js';
import { type Rig, TRS_OFFSET, TRS_SIZE } from './rig.js';
import { writeWorld } from './world-matrix.js';

/** One state of a rig. */
export interface Instant {
	clip?: Clip;
	time?: number;
	/** By node: matrices applied after its own transform, as articulation stages are. */
	offsets?: ReadonlyMap<number, Matrix>;
	/** A weight for each morph target, in place of the clip's and the file's. */
	morph?: (target: number, node: number) => number;
}

const own = identity();

/** The transforms and morph weights of a rig at one instant. It is made once, and set again and again. */
export class Pose {
	readonly locals: Float64Array;
	readonly worlds: Float64Array;
	readonly weights: Map<number, Float64Array>;
	/** Made on demand, since they would be most of a large rig's memory. */
	private readonly worldViews: Matrix[] = [];
	private readonly localViews: Record<keyof typeof TRS_OFFSET, Float64Array[]> = {
		translation: [],
		rotation: [],
		scale: [],
	};

	/** It starts at rest. */
	constructor(readonly rig: Rig) {
		this.locals = new Float64Array(rig.rest.length);
		this.worlds = new Float64Array(rig.nodes.length * 16);
		this.weights = new Map([...rig.restWeights].map(([node, weights]) => [node, weights.slice()]));
		this.set({});
	}

	/** A view that the next `set` overwrites. */
	world(node: number): Matrix {
		this.worldViews[node] ??= matrixAt(this.worlds, node);
		return this.worldViews[node];
	}

	/** A view that the next `set` overwrites. */
	local(node: number, path: keyof typeof TRS_OFFSET): Float64Array {
		const { translation, rotation, scale } = this.localViews;
		// A lookup by a name that varies is slow.
		const views = path === 'rotation' ? rotation : path === 'scale' ? scale : translation;
		if (views[node]) return views[node];
		const from = node * TRS_SIZE + TRS_OFFSET[path];
		views[node] = this.locals.subarray(from, from + (path === 'rotation' ? 4 : 3));
		return views[node];
	}

	/** With `nodes`, in rising order, only those are posed. They must include whatever above them has moved. */
	set({ clip, time = 0, offsets, morph }: Instant, nodes?: readonly number[]): this {
		const { rest, restWeights } = this.rig;
		if (!nodes) this.locals.set(rest);
		else
			for (const node of nodes) for (let k = node * TRS_SIZE; k < (node + 1) * TRS_SIZE; k++) this.locals[k] = rest[k];
		for (const node of nodes ?? restWeights.keys()) this.weights.get(node)?.set(restWeights.get(node) ?? []);
		// Most tracks of a clip share their times, and those between them mostly have a key or two.
		let longest: Numbers | undefined;
		let sharedKey = 0;
		for (const track of clip?.tracks ?? []) {
			const { times } = track;
			const key = times === longest ? sharedKey : keyBefore(times, time);
			if (times.length >= (longest?.length ?? 0)) {
				longest = times;
				sharedKey = key;
			}
			const out = track.path === 'weights' ? this.weights.get(track.node) : this.local(track.node, track.path);
			if (out) sampleCurve(track, time, out, key);
		}
		if (morph) {
			for (const [node, weights] of this.weights) for (let k = 0; k < weights.length; k++) weights[k] = morph(k, node);
		}
		if (!nodes) return this.updateWorlds(offsets);
		for (const node of nodes) this.updateWorld(node, offsets?.get(node));
		return this;
	}

	/** To be called after changing `locals`. */
	updateWorlds(offsets?: ReadonlyMap<number, Matrix>): this {
		for (let node = 0; node < this.rig.nodes.length; node++) this.updateWorld(node, offsets?.get(node));
		return this;
	}

	/** For one node whose parent is up to date. */
	updateWorld(node: number, offset?: Matrix): void {
		const { locals, worlds } = this;
		const parent = this.rig.anchors[node];
		if (!offset) {
			writeWorld(worlds, node * 16, parent * 16, locals, node * TRS_SIZE);
			return;
		}
		writeWorld(own, 0, -1, locals, node * TRS_SIZE);
		mat4.multiply(this.world(node), this.parentWorld(node), mat4.multiply(own, own, offset));
	}

	/** To be called after changing only this node's translation. What is below it moves along, which takes no product. */
	updatePlaces(node: number): void {
		const { rig, worlds } = this;
		const before = this.position(node);
		this.updateWorld(node);
		for (let k = 0; k < 3; k++) {
			const way = worlds[node * 16 + 12 + k] - before[k];
			for (let below = node + 1; rig.contains(node, below); below++) worlds[below * 16 + 12 + k] += way;
		}
	}

	position(node: number): Vector {
		const world = this.world(node);
		return [world[12], world[13], world[14]];
	}

	/** The identity for a root. */
	parentWorld(node: number): Matrix {
		return this.rig.anchors[node] < 0 ? IDENTITY : this.world(this.rig.anchors[node]);
	}
}
