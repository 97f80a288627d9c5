// Plays the channels of KHR_animation_pointer, which a `Clip` leaves out.
import { type AnimationChannel, Camera, type Document, Material, Mesh } from '@gltf-transform/core';
import { Light } from '@gltf-transform/extensions';
import { pluralize, quoteAll } from '../../../../../extensions/util/text.js';
import { type Clip, type Curve, curveOf, sampleCurve } from '../../../../../transforms/rig/clip.js';
import { blockOf, nodePointerOf, targetOf } from '../../../../../transforms/rig/node-pointers.js';
import { type Instant, Pose } from '../../../../../transforms/rig/pose.js';
import type { RigSnapshot } from '../../../../../transforms/rig/snapshot.js';
import type { Materials } from '../materials.js';
import type { Presence } from '../presence.js';
import type { Animatable } from './animatable.js';
import { materialMember } from './material-members.js';
import { cameraMember, elementMember, lightMember, type Movable, meshMember, numberMember } from './scene-members.js';

interface Track<Target = Animatable> {
	target: Target;
	curve: Curve;
	value: Float64Array;
}

function play(tracks: readonly Track[], time: number): void {
	for (const { target, curve, value } of tracks) {
		sampleCurve(curve, time, value);
		target.set(value);
	}
}

/** A pose that pointers move too. It remembers its instant, for what else they change. */
export class PointedPose extends Pose {
	instant: Instant = {};
	readonly moves = new Map<Clip, Track<Movable>[]>();

	override set(instant: Instant, nodes?: readonly number[]): this {
		super.set(instant, nodes);
		this.instant = instant;
		const moves = instant.clip && this.moves.get(instant.clip);
		if (!moves?.length) return this;
		play(moves, instant.time ?? 0);
		return this.updateWorlds(instant.offsets);
	}

	/** Whether a pointer of the present clip animates a morph weight. */
	pointsAtWeight(node: number, target: number): boolean {
		const moves = this.instant.clip && this.moves.get(this.instant.clip);
		return moves?.some((move) => move.target.setsWeight(node, target)) ?? false;
	}
}

export class PointerClips {
	/** The nodes whose visibility some clip switches. */
	readonly switched = new Set<number>();
	readonly notes: string[] = [];
	animatesLights = false;
	private readonly changes = new Map<Clip | undefined, Track[]>();
	private played?: Clip;

	/** It must be made before any surface puts a material on. */
	constructor(
		document: Document,
		{ clips }: RigSnapshot,
		private readonly pose: PointedPose,
		private readonly presence: Presence,
		private readonly materials: Materials,
	) {
		const unplayed: string[] = [];
		for (const [index, animation] of document.getRoot().listAnimations().entries()) {
			const [moves, changes]: [Track<Movable>[], Track[]] = [[], []];
			for (const channel of animation.listChannels().filter(blockOf)) {
				const [target, curve] = [this.find(channel), curveOf(channel.getSampler(), false)];
				if (!target || !curve) unplayed.push(pointerOf(channel));
				else if ('setsWeight' in target) moves.push({ target, curve, value: new Float64Array(curve.width) });
				else changes.push({ target, curve, value: new Float64Array(curve.width) });
			}
			pose.moves.set(clips[index], moves);
			this.changes.set(clips[index], changes);
		}
		if (unplayed.length > 0) {
			const channels = pluralize(unplayed.length, 'channel');
			this.notes.push(
				`The viewer does not play ${channels} of KHR_animation_pointer: ${quoteAll([...new Set(unplayed)])}.`,
			);
		}
	}

	/** Brings materials, lights, cameras and visibility to the pose's instant. What the last clip changed is put back. */
	update(): void {
		const { clip, time = 0 } = this.pose.instant;
		if (clip !== this.played)
			for (const { target } of this.changes.get(this.played) ?? []) if (target.rest) target.set(target.rest);
		this.played = clip;
		play(this.changes.get(clip) ?? [], time);
	}

	private find(channel: AnimationChannel): Animatable | Movable | undefined {
		const { pose, materials } = this;
		const pointer = nodePointerOf(channel);
		if (pointer) {
			const node = pose.rig.indexOf(pointer.node);
			if (pointer.path !== 'visible') return elementMember(pose, node, pointer.path, pointer.element);
			const { visible } = this.presence;
			this.switched.add(node);
			return numberMember(visible[node], (value) => visible.fill(Number(value !== 0), node, node + 1));
		}
		const { owner, member = '' } = targetOf(channel) ?? {};
		if (owner instanceof Mesh) return meshMember(pose, owner, member);
		if (owner instanceof Camera) return cameraMember(owner, member);
		if (owner instanceof Material) {
			const original = materials.originalOf(owner);
			return materialMember(original, materials.copiesOf(original), member);
		}
		if (!(owner instanceof Light)) return undefined;
		this.animatesLights = true;
		return lightMember(owner, member);
	}
}

function pointerOf(channel: AnimationChannel): string {
	return (blockOf(channel)?.getContent().value as { pointer: string } | undefined)?.pointer ?? '';
}
