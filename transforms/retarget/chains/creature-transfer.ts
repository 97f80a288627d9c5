// Gives a creature the pose of another. Each bone takes its partners' turn away from the bind pose, in world space, so
// the target keeps its own posture. The body goes where the source's does, scaled by the legs, or without any by its size.
import { vec3 } from 'gl-matrix';
import type { Walker } from '../../limbs/gait.js';
import { findLegs } from '../../limbs/legs.js';
import { lengthAlong } from '../../limbs/reach.js';
import { largestScale, multiply } from '../../math/matrix.js';
import {
	addScaled,
	chain,
	inverseOf,
	type Rotation,
	rotate,
	rotationMatrix,
	subtract,
	type Vector,
} from '../../math/rotation.js';
import { type Clip, reachFrom, type Track } from '../../rig/clip.js';
import { Pose } from '../../rig/pose.js';
import { followLimbs, localRotationFor, placeNode, transformDirection, UP } from '../../rig/posing.js';
import { carry, type Walkers } from '../foot-lock.js';
import type { Performance } from '../sample-clip.js';
import { snapToOrigin } from '../walker.js';
import type { Anatomy } from './anatomy.js';
import { blendChain, blendTurns, type Share, shareOf } from './blend.js';
import { type ChainPair, isLeg } from './chain-map.js';
import { meanOf } from './facing.js';

/** A bone that moves on its parent by less than this share of the size is still. */
const STILL = 1e-5;

type Role = 'source' | 'target';

/** One rig as it stands. A creature without legs has its size for their length. */
export interface Build extends Walker {
	/** The joints whose mean is the body's place. */
	frame: number[];
}

function buildOf({ tree, frame, size }: Anatomy, chains: readonly ChainPair[], role: Role): Build {
	const { document, pose, bones, hub, tethers } = tree;
	const [up, ahead] = [rotate(frame, UP), rotate(frame, [0, 0, 1])];
	const heightOf = (point: Vector) => vec3.dot(point, up);
	const pairs = chains.filter(isLeg);
	const rows = pairs.map((pair) => pair[role]);
	const ends = (rows.length > 0 ? rows.flatMap((row) => tree.below(row[row.length - 1])) : bones).map((node) =>
		heightOf(tree.tipOf(node)),
	);
	const lowest = ends.reduce((a, b) => Math.min(a, b));
	const depthOf = (joints: number[]) => heightOf(pose.position(joints[joints.length - 1])) - lowest;
	// It takes two bones and a foot to plant one.
	const jointed = pairs
		.filter(({ source, target }) => Math.min(source.length, target.length) > 2)
		.map((pair) => pair[role]);
	const legs = findLegs(
		document,
		{ pose, up, ahead },
		jointed.map((joints) => ({ joints, depth: depthOf(joints) })),
	);
	const soles = legs.length > 0 ? Math.min(...legs.map(({ sole }) => sole.lowest(pose, up))) : lowest;
	// Two legs are measured alike, so the sole counts only if both rigs have a mesh.
	const underfoot = tree.byMesh ? lowest - soles : 0;
	const lengths = rows.map((row) => lengthAlong(row.map((node) => pose.position(node))) + depthOf(row) + underfoot);
	const legLength = lengths.reduce((sum, length) => sum + length / lengths.length, 0) || size;
	const spine = (chains.find(({ name }) => name === 'spine') ?? chains[0])[role];
	return {
		legs,
		carrier: hub,
		tethers,
		up,
		floor: role === 'target' ? snapToOrigin(soles, [0], legLength) : soles,
		legLength,
		frame: rows.length > 0 ? rows.map(([top]) => top) : [spine[0], spine[spine.length - 1]],
	};
}

export class CreatureTransfer implements Walkers {
	readonly source: Build;
	readonly target: Build;
	readonly turn: Rotation;
	readonly scale: number;
	/** By the target's bone. */
	readonly drives: Map<number, Share[]>;
	/** From the target's bones to the source's, where chains follow one another bone by bone and may slide. */
	readonly twins = new Map<number, number>();
	/** Where the source's body is when it stands on its floor. */
	private readonly anchor: Vector;

	/** `floor` overrules the height of the source's. */
	constructor(
		private readonly from: Anatomy,
		private readonly to: Anatomy,
		chains: readonly ChainPair[],
		floor?: number,
	) {
		const standing = buildOf(from, chains, 'source');
		this.source = { ...standing, floor: floor ?? standing.floor };
		this.target = buildOf(to, chains, 'target');
		this.anchor = addScaled(placeOf(standing, from.tree.pose), standing.up, this.source.floor - standing.floor);
		this.turn = chain(to.frame, inverseOf(from.frame));
		this.scale = this.target.legLength / this.source.legLength;
		this.drives = new Map(chains.flatMap((pair) => [...blendChain(pair, from.tree.pose, to.tree.pose)]));
		const { hub, tethers } = to.tree;
		if (!this.drives.has(hub)) this.drives.set(hub, [shareOf(from.tree.pose, from.tree.hub)]);
		// A loose part with no partner turns with the bone that it hangs on.
		for (const top of tethers.keys()) {
			const driven = to.tree.path(top, hub).find((node) => this.drives.has(node)) ?? hub;
			this.drives.set(top, this.drives.get(driven) ?? []);
		}
		const isCarried = ({ tree }: Anatomy, node: number) => node !== tree.hub && !tree.tethers.has(node);
		for (const { source, target } of chains.filter((pair) => pair.source.length === pair.target.length)) {
			for (const [index, node] of target.entries())
				if (isCarried(to, node) && isCarried(from, source[index])) this.twins.set(node, source[index]);
		}
	}

	/** Where the source's body and the target's are when each stands on its floor. */
	get anchors(): [Vector, Vector] {
		return [this.anchor, placeOf(this.target, this.to.tree.pose)];
	}

	perform(clip: Clip): Performance {
		const { from, to, target, drives, turn } = this;
		const [theirs, reference] = [from.tree.pose, to.tree.pose];
		const [played, pose] = [new Pose(theirs.rig), new Pose(reference.rig)];
		const sliding = new Set(clip.tracks.filter((track) => slides(from, track)).map(({ node }) => node));
		const slid = new Map([...this.twins].filter(([, twin]) => sliding.has(twin)));
		const standing = placeOf(target, reference);
		const poseAt = (time: number, stride: number): Pose => {
			played.set({ clip, time });
			pose.locals.set(reference.locals);
			for (const node of pose.rig.nodes.keys()) {
				const [shares, twin] = [drives.get(node), slid.get(node)];
				if (shares) {
					const turned = rotationMatrix(chain(turn, blendTurns(played, shares), inverseOf(turn)));
					pose.local(node, 'rotation').set(localRotationFor(pose, node, multiply(turned, reference.world(node))));
				}
				pose.updateWorld(node);
				if (twin === undefined) continue;
				const offset = subtract(played.local(twin, 'translation'), theirs.local(twin, 'translation'));
				placeNode(
					pose,
					node,
					addScaled(pose.position(node), carry(this, target.up, transformDirection(played.parentWorld(twin), offset))),
				);
				pose.updateWorld(node);
			}
			followLimbs(pose, reference, target.tethers);
			const wanted = addScaled(
				standing,
				carry(this, target.up, subtract(placeOf(this.source, played), this.anchor), stride),
			);
			placeNode(
				pose,
				target.carrier,
				addScaled(pose.position(target.carrier), subtract(wanted, placeOf(target, pose))),
			);
			followLimbs(pose, reference, target.tethers);
			return played;
		};
		const placed = [target.carrier, ...target.tethers.keys(), ...slid.keys()];
		return { pose, reference, size: target.legLength, turned: new Set(drives.keys()), placed, poseAt };
	}
}

function placeOf({ frame }: Build, pose: Pose): Vector {
	return meanOf(frame.map((node) => pose.position(node)));
}

/** Whether a track moves a bone on its parent. Exporters key every bone's rest values. */
export function slides({ tree: { pose }, size }: Anatomy, track: Track): boolean {
	if (track.path !== 'translation') return false;
	const reach = reachFrom(track, pose.local(track.node, 'translation'));
	return reach * largestScale(pose.parentWorld(track.node)) > STILL * size;
}
