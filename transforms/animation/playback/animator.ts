// Plays clips on a snapshot of a document. The main clip, those that fade out and the layers are actions on one clock.
// They are blended into one pose only when a result is asked for, and vertices are deformed from that pose.
import type { Animation, Document, Node, Skin } from '@gltf-transform/core';
import * as v from 'valibot';
import { RigError } from '../../../extensions/diagnostics/rig-error.js';
import { groupBy } from '../../../extensions/util/collections.js';
import { quote } from '../../../extensions/util/text.js';
import { checkArgument, checkOptions, requireDocument } from '../../base/options.js';
import { matchNodes } from '../../edit/find-node.js';
import { createCopyingReader } from '../../rig/accessors.js';
import { type DeformedVertices, deformInto, skinningMatrices } from '../../rig/deform.js';
import { Deformer } from '../../rig/deformer.js';
import { aClipSelector, type ClipSelector, selectOneOf } from '../../rig/select-clips.js';
import { type Instance, RigSnapshot } from '../../rig/snapshot.js';
import { Action, type Clock, checkTime } from './action.js';
import { AnimatorLayer, type AnimatorLayerOptions, LAYER_OPTIONS, PLAY_OPTIONS, type PlayOptions } from './layer.js';
import { Mixer } from './mixer.js';
import { Properties, type Score } from './properties.js';

export type { AnimatorLayer, AnimatorLayerOptions, DeformedVertices };

const REST: Score = { curves: [], slots: [], duration: 0 };
/** The clip may be left out where there is only one. */
const aClipOrRest = v.nullish(aClipSelector);

/**
 * Plays, cross-fades and layers a document's clips without a renderer. It reads the document once, and never changes it. Articulations
 * stand at their initial values.
 *
 * @example
 * ```ts
 * const animator = new Animator(document).play('Walk');
 * animator.advance(1 / 60);
 * const matrices = animator.getJointMatrices(skin);
 * const [{ positions }] = animator.getVertices(bodyNode);
 * ```
 */
export class Animator {
	private readonly model: RigSnapshot;
	private readonly deformer: Deformer;
	private readonly instances: Map<number, Instance[]>;
	private readonly animations: Animation[];
	private readonly scores: Score[];
	private readonly properties: Properties;
	private readonly mixer: Mixer;
	private readonly clock: Clock = { now: 0 };
	private main = new Action(this.clock, REST, 'mix', true);
	/** The clips that fade out, oldest first. */
	private leaving: Action[] = [];
	private layers: Action[] = [];
	private isStale = true;

	/** Creates an animator in the rest pose. */
	constructor(document: Document) {
		requireDocument('Animator', document);
		this.animations = document.getRoot().listAnimations();
		this.model = new RigSnapshot(document);
		this.deformer = new Deformer(this.model);
		this.instances = groupBy(this.model.instances, ({ node }) => node);
		this.properties = new Properties(this.model.rig);
		this.mixer = new Mixer(this.properties.rest);
		const read = createCopyingReader();
		this.scores = this.animations.map((animation, index) =>
			this.properties.compile(animation, this.model.clips[index].duration, read),
		);
	}

	/** The time in the clip that `play` started, in seconds. */
	get time(): number {
		return this.main.time;
	}

	/** The length of that clip, in seconds. */
	get duration(): number {
		return this.main.score.duration;
	}

	/**
	 * Starts a clip, given by name or index. `null` returns to the rest pose. With `fade`, the previous clip keeps
	 * playing while it fades out. Layers are not affected.
	 *
	 * @example
	 * ```ts
	 * animator.play('Run', { fade: 0.3 });
	 * ```
	 */
	play(clip: ClipSelector | null, options: PlayOptions = {}): this {
		const { loop = true, fade = 0 } = checkOptions('play', PLAY_OPTIONS, options);
		checkArgument('play', aClipOrRest, clip);
		const next = new Action(this.clock, clip === null ? REST : this.scoreOf(clip), 'mix', loop);
		this.leaving.push(this.main);
		for (const action of this.leaving) action.leave(fade);
		this.main = next;
		next.fadeTo(1, fade);
		return this.changed();
	}

	/**
	 * Starts a clip beside the main one. It plays until it is removed.
	 *
	 * @example
	 * ```ts
	 * const wave = animator.play('Walk').addLayer('Wave', { mask: ['RightShoulder'], fade: 0.2 });
	 * animator.advance(2);
	 * wave.remove(0.2);
	 * ```
	 */
	addLayer(clip: ClipSelector, options: AnimatorLayerOptions = {}): AnimatorLayer {
		const given = checkOptions('addLayer', LAYER_OPTIONS, options);
		const { loop = true, fade = 0, weight = 1, blend = 'override' } = given;
		checkArgument('addLayer', aClipSelector, clip);
		const [score, moves] = [this.scoreOf(clip), this.maskOf(given)];
		const slots = score.slots.filter(({ node }) => moves[node]);
		const action = new Action(this.clock, { ...score, slots }, blend, loop);
		const layer = new AnimatorLayer(action, () => this.changed()).fadeTo(weight, fade);
		this.layers.push(action);
		return layer;
	}

	/** Jumps to a time since the last `play`. Layers and fades follow, but a fade that has ended does not restart. */
	seek(seconds: number): this {
		checkTime(seconds);
		const { origin } = this.main;
		this.clock.now = origin + seconds;
		for (const action of this.listActions()) action.goTo(seconds + (origin - action.origin));
		return this.changed();
	}

	/** Moves the time on by these seconds. A negative step plays backwards. */
	advance(seconds: number): this {
		checkTime(seconds);
		this.clock.now += seconds;
		for (const action of this.listActions()) action.goTo(action.time + seconds);
		return this.changed();
	}

	/** Returns the node's world matrix, as 16 numbers in column-major order. */
	getWorldMatrix(node: Node): Float64Array {
		return this.posed().pose.world(this.indexOf(node)).slice();
	}

	/** Returns the weight of each morph target of the node's mesh. */
	getMorphWeights(node: Node): Float64Array {
		return this.posed().pose.weights.get(this.indexOf(node))?.slice() ?? new Float64Array();
	}

	/** False while `KHR_node_visibility` hides the node or one above it. A hidden mesh still has its vertices. */
	isVisible(node: Node): boolean {
		this.posed();
		const isOn = (index: number) => this.properties.viewOf(this.mixer.values, index, 'visible')[0] !== 0;
		return this.model.rig.withAncestors([this.indexOf(node)]).every(isOn);
	}

	/** Returns `World · IBM` for each joint of the skin, as 16 numbers each. This is what a skinning shader needs. */
	getJointMatrices(skin: Skin): Float64Array {
		const binding = this.model.bindings.get(skin);
		if (!binding)
			throw new RigError(
				'USAGE',
				`the skin ${quote(skin.getName())} was not in the document when the animator was made.`,
			);
		return skinningMatrices(binding, this.posed().pose);
	}

	/** Returns the vertices of each primitive of the node's mesh, in world space, after morphing and skinning. */
	getVertices(node: Node): DeformedVertices[] {
		return this.instancesOf(node).map((instance) => {
			const { count, normals: hasNormals } = instance.geometry;
			const [positions, normals] = [new Float64Array(count * 3), hasNormals && new Float64Array(count * 3)];
			deformInto(instance, this.posed().pose, positions, normals);
			return { positions, normals };
		});
	}

	/**
	 * Returns the same positions as `getVertices`, several times as fast, for playback. They are computed in 32-bit
	 * floats, as on a GPU. The arrays belong to the animator, and the next call for the same mesh overwrites them.
	 *
	 * @example
	 * ```ts
	 * const [positions] = animator.advance(1 / 60).viewPositions(bodyNode);
	 * ```
	 */
	viewPositions(node: Node): Float32Array[] {
		return this.instancesOf(node).map((instance) => this.posed().floatPositions(instance));
	}

	private listActions(): Action[] {
		return [...this.leaving, this.main, ...this.layers];
	}

	private changed(): this {
		this.leaving = this.leaving.filter(({ isOver }) => !isOver);
		this.layers = this.layers.filter(({ isOver }) => !isOver);
		this.isStale = true;
		return this;
	}

	/** Clips are blended when a result is asked for, so several changes in a frame cost one blend. */
	private posed(): Deformer {
		const { deformer, mixer } = this;
		if (!this.isStale) return deformer;
		mixer.blend(this.listActions());
		const { locals, weights } = deformer.pose;
		locals.set(mixer.values.subarray(0, locals.length));
		for (const [node, each] of weights) each.set(this.properties.viewOf(mixer.values, node, 'weights'));
		this.isStale = false;
		return deformer.update(this.model.offsets);
	}

	private scoreOf(clip: ClipSelector | undefined): Score {
		return this.scores[this.animations.indexOf(selectOneOf(this.animations, clip))];
	}

	/** By node, whether a layer moves it. The nearest of the named nodes at or above it decides. */
	private maskOf({ mask, except = [] }: AnimatorLayerOptions): boolean[] {
		const { nodes, parents } = this.model.rig;
		const [included, excluded] = [mask ?? [], except].map((list) => {
			const named = list.flatMap((each) => (typeof each === 'string' ? matchNodes(nodes, each) : each));
			return new Set(named.map((node) => this.indexOf(node)));
		});
		const moves: boolean[] = [];
		for (const [node, parent] of parents.entries())
			moves[node] = !excluded.has(node) && (included.has(node) || (parent < 0 ? !mask : moves[parent]));
		return moves;
	}

	private instancesOf(node: Node): Instance[] {
		return this.instances.get(this.indexOf(node)) ?? [];
	}

	private indexOf(node: Node): number {
		const index = this.model.rig.indexOf(node);
		if (index < 0)
			throw new RigError(
				'USAGE',
				`the node ${quote(node.getName())} was not in the document when the animator was made.`,
			);
		return index;
	}
}
