// Hands each of a clip's channels to the other side.
//
// Where both sides have the same chain above a bone, its keys are mapped one for one. Otherwise the chain's motion is
// folded into the partner, and new keys are fitted.
import type { Accessor, Animation, AnimationChannel, Document } from '@gltf-transform/core';
import { mat4 } from 'gl-matrix';
import { quote } from '../../../extensions/util/text.js';
import { addTrack, createTimes, disposeChannel, replaceKeys } from '../../edit/channels.js';
import { accessorLike } from '../../edit/data.js';
import { addPointerTrack, type NodePointer, nodePointerOf, visibilityOf } from '../../edit/pointer-channels.js';
import { IDENTITY, identity, invert, largestScale, type Matrix, multiply } from '../../math/matrix.js';
import { type Clip, type Curve, curveOf, listKeyValues, reachFrom, type TrackPath } from '../../rig/clip.js';
import { Pose } from '../../rig/pose.js';
import type { Rig } from '../../rig/rig.js';
import type { KeyBudget } from '../fit-keys.js';
import { foldCarriers } from '../fold-carriers.js';
import { productOf, TRS_PATHS, type TrsPath } from '../skeleton-pair.js';
import type { BoneMirrors, KeyMap } from './bone-mirrors.js';
import type { MorphPairs } from './morph-pairs.js';

/** A smaller change of a quaternion, a scale or a share of the skeleton's size is rounding. */
const STILL = 2e-6;
/** A smaller one does not show. */
const UNSEEN = 1e-3;

/** Rewrites the clips of one document. Nothing changes until the function that `plan` returns is called. */
export class TrackMirror {
	/** What moves in some clip, and has no partner to hand that to. */
	readonly unpaired = new Set<string>();
	private readonly rig: Rig;
	private readonly rest: Pose;
	private readonly partners: Int32Array;
	/** The nodes that have no partner but lie between two that do. Their motion goes into the one below. */
	private readonly folded = new Set<number>();
	/** The values that nodes need where their partners rest, if those are not their own at rest. */
	private readonly resting: { node: number; path: TrsPath; values: number[] }[] = [];
	private readonly indirect: number[] = [];

	constructor(
		private readonly document: Document,
		private readonly bones: BoneMirrors,
		private readonly morphs: MorphPairs,
		private readonly budget: KeyBudget,
	) {
		this.rig = bones.symmetry.pose.rig;
		this.rest = new Pose(this.rig);
		this.partners = bones.symmetry.partners;
		for (const [node, partner] of this.partners.entries()) {
			if (partner < 0) continue;
			if (bones.isDirect(node)) {
				this.findResting(node, partner);
				continue;
			}
			this.indirect.push(node);
			for (const between of this.rig.between(bones.anchorsOf(node)[0], node))
				if (this.partners[between] < 0) this.folded.add(between);
		}
	}

	plan(animation: Animation, clip: Clip): () => void {
		const { document, rig, partners } = this;
		const edits = animation.listChannels().flatMap((channel) => this.planChannel(animation, channel) ?? []);
		const tracked = new Set(clip.tracks.map(({ node, path }) => `${node} ${path}`));
		const held = this.resting.filter(({ node, path }) => !tracked.has(`${partners[node]} ${path}`));
		const fitted = this.indirect.flatMap((node) => this.fold(clip, node).map((keys) => ({ ...keys, node })));
		return () => {
			for (const edit of edits) edit();
			let start: Accessor | undefined;
			for (const { node, path, values } of held) {
				start ??= createTimes(document, [0]);
				addTrack(document, animation, { node: rig.nodes[node], path, times: start, values });
			}
			for (const keys of fitted)
				addTrack(document, animation, {
					...keys,
					node: rig.nodes[keys.node],
					times: createTimes(document, keys.times),
				});
		};
	}

	/** What a difference in a node's value is a share of. */
	private sizeOf(node: number, path: TrackPath): number {
		if (path === 'scale') return Math.max(...this.rest.local(node, path).map(Math.abs)) || 1;
		return path === 'translation' ? this.bones.symmetry.size / (largestScale(this.rest.parentWorld(node)) || 1) : 1;
	}

	private findResting(node: number, partner: number): void {
		for (const path of TRS_PATHS) {
			const values = this.bones.keyMapOf(node, path)(Array.from(this.rest.local(partner, path)), false);
			const curve: Curve = {
				times: [0],
				values,
				width: values.length,
				interpolation: 'STEP',
				isRotation: path === 'rotation',
			};
			if (reachFrom(curve, this.rest.local(node, path)) > STILL * this.sizeOf(node, path))
				this.resting.push({ node, path, values });
		}
	}

	/** The tracks of a node whose side has another number of nodes above it than its partner's. */
	private fold(clip: Clip, node: number): ReturnType<typeof foldCarriers> {
		const { rig, bones } = this;
		const [own, other] = bones.anchorsOf(node);
		const partner = this.partners[node];
		const toParent = invert(productOf(this.rest, rig.between(own, node))) ?? IDENTITY;
		const before = multiply(toParent, mat4.transpose(identity(), bones.basisOf(own)) as Matrix);
		const nodes = [...rig.between(other, partner), partner];
		const holds = { ...clip, tracks: [...clip.tracks, this.heldTrack(partner, clip)] };
		return foldCarriers(rig, holds, { nodes, before, after: bones.basisOf(node) }, this.budget);
	}

	/** Gives a row without tracks a time to be sampled at. */
	private heldTrack(node: number, clip: Clip): Clip['tracks'][number] {
		const own = clip.tracks.findLast((track) => track.node === node && track.path === 'translation');
		const values = this.rest.local(node, 'translation');
		return (
			own ?? { node, path: 'translation', times: [0], values, width: 3, interpolation: 'LINEAR', isRotation: false }
		);
	}

	private planChannel(animation: Animation, channel: AnimationChannel): (() => void) | undefined {
		const [target, pointer] = [channel.getTargetNode(), nodePointerOf(channel)];
		const path = channel.getTargetPath() as TrackPath;
		const curve = curveOf(channel.getSampler(), path === 'rotation');
		if (!curve) return undefined;
		if (pointer) return this.planPointer(animation, channel, pointer, curve);
		if (!target) return undefined;
		const node = this.rig.indexOf(target);
		if (path === 'weights') return this.planWeights(channel, node, curve);
		if (!TRS_PATHS.includes(path)) return undefined;
		const partner = this.partners[node];
		if (this.folded.has(node) || (partner >= 0 && !this.bones.isDirect(partner))) return () => disposeChannel(channel);
		if (partner >= 0) return () => this.handOver(channel, partner, curve, this.bones.keyMapOf(partner, path));
		if (reachFrom(curve, this.rest.local(node, path)) > UNSEEN * this.sizeOf(node, path))
			this.unpaired.add(this.labelOf(node));
		return undefined;
	}

	private planWeights(channel: AnimationChannel, node: number, curve: Curve): (() => void) | undefined {
		if (this.rig.restWeights.get(node)?.length !== curve.width) return undefined;
		const [holder, targets, keys] = [this.morphs.holderOf(node), this.morphs.of(node), listKeyValues(curve)];
		for (const [target, partner] of targets.entries())
			if (partner < 0 && keys.some((key) => Math.abs(key[target]) > UNSEEN))
				this.unpaired.add(this.labelOf(node, target));
		const sources = targets.map((_, target) => (targets.includes(target) ? targets.indexOf(target) : target));
		if (holder === node && sources.every((source, target) => source === target)) return undefined;
		return () => this.handOver(channel, holder, curve, (weights) => sources.map((source) => weights[source]));
	}

	private planPointer(
		animation: Animation,
		channel: AnimationChannel,
		pointer: NodePointer,
		{ values, interpolation }: Curve,
	): (() => void) | undefined {
		const { nodes } = this.rig;
		const node = this.rig.indexOf(pointer.node);
		let image: NodePointer | undefined;
		if (pointer.path === 'visible') {
			const partner = nodes[this.partners[node]];
			if (partner === pointer.node) return undefined;
			if (partner && visibilityOf(partner)) image = { node: partner, path: 'visible' };
		} else if (pointer.path === 'weights' && this.rig.restWeights.has(node)) {
			const element = this.morphs.of(node)[pointer.element] ?? -1;
			if (element >= 0) image = { node: nodes[this.morphs.holderOf(node)], path: 'weights', element };
			if (element === pointer.element && image?.node === pointer.node) return undefined;
		}
		if (!image) {
			this.unpaired.add(this.labelOf(node, pointer.path === 'weights' ? pointer.element : undefined));
			return undefined;
		}
		return () => {
			const times = channel.getSampler()?.getInput() as Accessor;
			addPointerTrack(this.document, animation, image, { times, values, interpolation }).setExtras(channel.getExtras());
			disposeChannel(channel);
		};
	}

	private handOver(channel: AnimationChannel, node: number, curve: Curve, map: KeyMap): void {
		const { values, width, interpolation } = curve;
		const keys = new Float32Array(values.length);
		for (let row = 0; row * width < keys.length; row++) {
			const value = Array.from({ length: width }, (_, k) => values[row * width + k]);
			keys.set(map(value, interpolation === 'CUBICSPLINE' && row % 3 !== 1), row * width);
		}
		replaceKeys(channel, accessorLike(this.document, channel.getSampler()?.getOutput() as Accessor, keys));
		channel.setTargetNode(this.rig.nodes[node]);
	}

	private labelOf(node: number, target?: number): string {
		const name = quote(this.rig.labelOf(node));
		return target === undefined
			? name
			: `the morph target ${quote(this.morphs.namesOf(node)[target] || String(target))} of ${name}`;
	}
}
