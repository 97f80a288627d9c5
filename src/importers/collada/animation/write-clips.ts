// Writes the clips. Each animated property of a glTF node is known as a function of time, and keys are fitted to it.
// Every copy of an instanced node shares those keys, and the largest error of each clip is reported.
import type { Accessor, Document, Node } from '@gltf-transform/core';
import type { Warnings } from '../../../../extensions/diagnostics/warnings.js';
import { getOrCreate } from '../../../../extensions/util/collections.js';
import { fitKeys, KeyBudget, type Signal } from '../../../../transforms/animation/fit-keys.js';
import type { Work } from '../../../../transforms/base/work.js';
import { addTrack, createTimes } from '../../../../transforms/edit/channels.js';
import { areEqual, type Trs } from '../../../../transforms/math/matrix.js';
import { EXACT } from '../../../../transforms/measure/deviation.js';
import type { TrackPath } from '../../../../transforms/rig/clip.js';
import type { FrameChange } from '../frame-change.js';
import type { Link } from '../scene/links.js';
import type { Step } from '../scene/steps.js';
import type { Element } from '../xml/element.js';
import type { Channel } from './channels.js';
import type { ClipPlan } from './clips.js';
import { linkSignals, weightSignal } from './signals.js';
import { departureOf, type Motion, motionOf } from './step-motion.js';

/** A turn that moves nothing by more than 1e-5 of its distance from the pivot. */
const EXACT_DEGREES = (1e-5 * 180) / Math.PI;

/** What became of a `<node>` or a `<morph>`. Each copy of a node has one glTF node a link. */
export interface Animated {
	links: Link[];
	copies: Node[][];
	/** From the node's own unit and up axis to the file's. */
	change?: FrameChange;
}

export function* writeClips(
	document: Document,
	clips: ClipPlan[],
	animated: ReadonlyMap<Element, Animated>,
	warnings: Warnings,
): Work {
	const budget = new KeyBudget();
	const motionCache = new MotionCache(sharesChannels(clips));
	for (const [index, clip] of clips.entries()) {
		const animation = document.createAnimation(clip.name);
		let shared: Accessor | undefined;
		const errors = { degrees: 0, share: 0, matrix: 0 };
		const write = (nodes: Node[], path: TrackPath, signal: Signal) => {
			const { values, interpolation, ...fitted } = fitKeys(signal, budget);
			if (path === 'rotation') errors.degrees = Math.max(errors.degrees, fitted.error);
			else errors.share = Math.max(errors.share, fitted.error);
			// Baked clips have the same times in every track.
			if (!shared || !areEqual(shared.getArray() ?? [], new Float32Array(fitted.times)))
				shared = createTimes(document, fitted.times);
			const first = addTrack(document, animation, { node: nodes[0], path, times: shared, values, interpolation });
			for (const node of nodes.slice(1)) animation.addChannel(first.clone().setTargetNode(node));
		};
		for (const [owner, channels] of new Map([...clip.channels.values()].map((each) => [each[0].owner, each]))) {
			yield index / clips.length;
			const { links = [], copies = [], change } = animated.get(owner) ?? {};
			const nodesAt = (place: number) => copies.map((nodes) => nodes[place]);
			if (copies.length === 0) {
				const [{ element }] = channels;
				warnings.addOnLine(
					element,
					'COLLADA_CHANNEL_DROPPED',
					'Channels on nodes that are in no scene are skipped',
					element.attributes.target,
				);
			} else if (owner.name === 'morph') write(nodesAt(0), 'weights', weightSignal(clip, channels));
			const motions = new Map<Step, Motion>();
			for (const { motion } of links.flat()) {
				const own = motion && clip.channels.get(motion.step);
				if (!motion || !own || motions.has(motion.step)) continue;
				const played = motionCache.get(motion.step, own, motion.factors);
				motions.set(motion.step, played.motion);
				errors.matrix = Math.max(errors.matrix, played.departure);
			}
			for (const [place, link] of links.entries()) {
				for (const [path, signal] of linkSignals(clip, link, motions, budget)) {
					const valueAt = change ? (time: number) => change.apply(path, signal.valueAt(time)) : signal.valueAt;
					write(nodesAt(place), path, { ...signal, valueAt });
				}
			}
		}
		warnOfErrors(clip, errors, warnings);
		if (animation.listChannels().length > 0) continue;
		warnings.addOnLine(clip.element, 'COLLADA_CLIP_EMPTY', 'Clips that move nothing are skipped', clip.name);
		animation.dispose();
	}
}

function warnOfErrors(
	{ element, name }: ClipPlan,
	{ degrees, share, matrix }: Record<'degrees' | 'share' | 'matrix', number>,
	warnings: Warnings,
): void {
	const rounded = (value: number) => Number(value.toPrecision(2));
	if (degrees > EXACT_DEGREES) {
		const cause = `Rotations that glTF cannot interpolate are resampled, with an error of up to ${rounded(degrees)} degrees a node in`;
		warnings.addOnLine(element, 'COLLADA_ROTATION_RESAMPLED', cause, name);
	}
	if (share > EXACT) {
		const cause = `Curves that would need too many keys get fewer, with an error of up to ${rounded(share * 100)}% of their range in`;
		warnings.addOnLine(element, 'COLLADA_CURVE_RESAMPLED', cause, name);
	}
	if (matrix > EXACT) {
		const cause = `Matrices with a curve for each number are sampled as poses. A point deviates from the curves by up to ${rounded(matrix * 100)}% of its distance from a node in`;
		warnings.addOnLine(element, 'COLLADA_MATRIX_RESAMPLED', cause, name);
	}
}

function sharesChannels(clips: ClipPlan[]): boolean {
	const all = clips.flatMap(({ channels }) => [...channels.values()].flat());
	return new Set(all).size < all.length;
}

/** Clips are often ranges of one long take, whose poses need to be found only once. */
class MotionCache {
	private readonly known = new Map<string, { motion: Motion; departure: number }>();

	/** With `keeps` off nothing is held, since the poses of a long take fill much memory. */
	constructor(private readonly keeps: boolean) {}

	get(step: Step, channels: Channel[], rest: Trs[]) {
		if (!this.keeps) this.known.clear();
		return getOrCreate(this.known, channels.map(({ element }) => element.order).join(), () => {
			const motion = motionOf(step, channels, rest);
			return { motion, departure: departureOf(step, channels, motion) };
		});
	}
}
