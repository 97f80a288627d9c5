// Finds what of a body goes under the floor. Soles are all that is put on it, so a hand, a knee or a tail may pass through.
import type { Document } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { listAll, quote } from '../../extensions/util/text.js';
import type { Clip } from '../rig/clip.js';
import { Deformer } from '../rig/deformer.js';
import type { Instance, RigSnapshot } from '../rig/snapshot.js';
import type { Walker } from './gait.js';

/** A depth shows from this share of the leg's length on. */
const PLAIN_DEPTH = 0.02;
/** A prime number of even steps falls between a clip's keys too. */
const STEPS = 47;

export interface Sinking {
	/** The depth below the floor, in model units. */
	depth: number;
	/** The bone that carries the deepest vertex, or the node of its mesh. */
	bone: string;
	/** The time in the clip, in seconds. */
	time: number;
}

export class SinkingMeter {
	private readonly deformer: Deformer;
	/** The meshes that go with the walker, and so no scenery. */
	private readonly body: Instance[];
	private readonly findings: string[] = [];

	/** Only the clips may have changed since the snapshot was taken. */
	constructor(
		private readonly model: RigSnapshot,
		private readonly walker: Walker,
	) {
		const own = new Set(model.rig.withDescendants([walker.carrier, ...walker.legs.flatMap(({ joints }) => joints)]));
		const blinks = (node: number) => [...model.shownNodes.blinking.values()].some((nodes) => nodes.has(node));
		this.deformer = new Deformer(model);
		this.body = model.shown.filter(
			({ node, binding }) =>
				!blinks(node) && (binding ? binding.joints.some((joint) => own.has(joint)) : own.has(node)),
		);
	}

	/** Null where nothing goes plainly under the floor. `label` is what a warning calls the clip. */
	measure(clip: Clip, label: string): Sinking | null {
		const { rig, offsets } = this.model;
		const { up, floor, legLength } = this.walker;
		let deepest: Sinking | null = null;
		for (let step = 0; step <= (clip.duration > 0 ? STEPS : 0); step++) {
			const time = (clip.duration * step) / STEPS;
			this.deformer.set({ clip, time, offsets });
			for (const instance of this.body) {
				const { vertex, height } = findLowest(this.deformer.floatPositions(instance), up);
				if (floor - height > (deepest?.depth ?? PLAIN_DEPTH * legLength))
					deepest = { depth: floor - height, bone: rig.labelOf(carrierOf(instance, vertex)), time };
			}
		}
		if (deepest) {
			const [depth, time] = [Number(deepest.depth.toPrecision(2)), Number(deepest.time.toFixed(2))];
			this.findings.push(`${quote(deepest.bone)} by ${depth} at ${time} s of ${quote(label)}`);
		}
		return deepest;
	}

	/** One warning for all the clips that were measured. */
	remark(document: Document): void {
		if (this.findings.length === 0) return;
		warn(document, 'BODY_UNDER_FLOOR', `The mesh goes under the floor, in model units: ${listAll(this.findings)}.`);
	}
}

function findLowest(positions: Float32Array, [x, y, z]: Walker['up']): { vertex: number; height: number } {
	let [lowest, least] = [0, Infinity];
	for (let at = 0; at < positions.length; at += 3) {
		const height = positions[at] * x + positions[at + 1] * y + positions[at + 2] * z;
		if (!(height < least)) continue;
		lowest = at;
		least = height;
	}
	return { vertex: lowest / 3, height: least };
}

function carrierOf({ node, binding, geometry: { influences } }: Instance, vertex: number): number {
	if (!binding || !influences) return node;
	const { width, joints, weights } = influences;
	const own = Array.from(weights.subarray(vertex * width, (vertex + 1) * width));
	return binding.joints[joints[vertex * width + own.indexOf(Math.max(...own))]] ?? node;
}
