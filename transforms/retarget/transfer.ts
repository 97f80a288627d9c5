// Gives a target humanoid the pose of a source. Each bone takes its partner's turn away from the stance, in world
// space, so that other bone axes do not matter and a bone that one side lacks still counts through its neighbours.

import { vec3 } from 'gl-matrix';
import { FINGERS, HUMAN_BONES, type HumanBone, POINTS_AT, SPINE } from '../bones/human-bones.js';
import { IDENTITY, identity, invert, type Matrix, multiply } from '../math/matrix.js';
import {
	addScaled,
	chain,
	degreesBetweenVectors,
	frameOf,
	inverseOf,
	NO_ROTATION,
	type Rotation,
	rotate,
	rotationMatrix,
	rotationOf,
	subtract,
	swing,
	turnInto,
	type Vector,
} from '../math/rotation.js';
import { Pose } from '../rig/pose.js';
import { followLimbs, localRotationFor, placeNode } from '../rig/posing.js';
import { blendChain, blendTurns, type Share, shareOf } from './chains/blend.js';
import type { ChainPair } from './chains/chain-map.js';
import { findFingerTip } from './finger-tips.js';
import { type Floor, findFloor } from './floor.js';
import { carry, type Walkers } from './foot-lock.js';
import { Parts, pairRows } from './partners.js';
import type { Stance } from './stance.js';
import { findTwistedBones, spreadTwist, type TwistedBone } from './twist.js';
import { walkerOf } from './walker.js';

const [wanted, endWorld] = [identity(), identity()];

type Role = 'source' | 'target';

interface Drive {
	shares: Share[];
	/** Turns the target's bone from its stance into the source's, as an A-pose into a T-pose. */
	alignment: Rotation;
	/** The same as a turn of the world, once it has been needed. */
	aligned?: Rotation;
	aim?: Aim;
}

/** For a limb's bone: the target's next joint, `end`, must lie the way that the source's joint `to` does from `from`. */
interface Aim {
	from: number;
	to: number;
	end: number;
}

/** What the bones after a humanoid bone need of it: its alignment, and the last node of its row on each side. */
interface Link {
	alignment: Rotation;
	theirLast: number;
	ourLast: number;
}

export class Transfer {
	/** The target, as last posed. */
	readonly pose: Pose;
	/** By the target's node. */
	readonly drives = new Map<number, Drive>();
	/** From the source's lengths to the target's. */
	readonly scale: number;
	/** From the source's world to the target's. */
	readonly turn: Rotation;
	readonly parts: { source: Parts; target: Parts };
	readonly floors: Record<Role, Floor>;
	/** The last bones of curled fingers whose bend is a guess. */
	readonly guessedTips: Record<Role, Set<number>> = { source: new Set(), target: new Set() };
	/** Those whose twist is spread over twist bones, each limb's lower bone first. */
	readonly twisted: TwistedBone[];
	private found?: Walkers;

	/** `floor` overrules the height of the source's. `chains` are followed beside the humanoid's bones, or in their place. */
	constructor(
		readonly source: Stance,
		readonly target: Stance,
		floor?: number,
		chains: readonly ChainPair[] = [],
	) {
		this.pose = new Pose(target.rig);
		this.scale = target.legLength / source.legLength;
		this.floors = { source: findFloor(source, target, 'source', floor), target: findFloor(target, source, 'target') };
		this.turn = chain(target.facing, inverseOf(source.facing));
		this.parts = { source: new Parts(source), target: new Parts(target) };
		const links = new Map<number, Link>();
		const shared = HUMAN_BONES.filter((bone) => bone !== 'root' && this.partnerOf(bone));
		for (const bone of shared.sort((a, b) => target.at(a) - target.at(b))) {
			const carrier = target.rig.between(-1, target.at(bone)).findLast((above) => links.has(above)) ?? -1;
			links.set(target.at(bone), this.link(bone, links.get(carrier)));
		}
		for (const [node, shares] of chains.flatMap((pair) => [...blendChain(pair, source.pose, target.pose)]))
			this.drives.set(node, { alignment: [...NO_ROTATION], ...this.drives.get(node), shares });
		this.twisted = findTwistedBones(this.parts.target, (node) => this.drives.has(node)).reverse();
	}

	/** Both rigs with their soles, which are looked for only when asked for. */
	get walkers(): Walkers {
		const { source, target, floors, turn, scale } = this;
		this.found ??= {
			source: walkerOf(source, floors.source, 'source'),
			target: walkerOf(target, floors.target, 'target'),
			turn,
			scale,
		};
		return this.found;
	}

	/** Drives the target's nodes that have a part in a bone, and those on the way to it from the bone `before`. */
	private link(bone: HumanBone, before?: Link): Link {
		const { source, target, parts } = this;
		const partner = this.partnerOf(bone) ?? bone;
		const node = target.at(bone);
		const [theirRow, ourRow] = [parts.source.row(partner), parts.target.row(bone)];
		const inherited = before?.alignment ?? NO_ROTATION;
		const alignment = this.align(bone, inherited);
		const pairs = pairRows(parts.source, parts.target, partner, bone);
		const [, followed] = pairs.find(([ours]) => ours === node) ?? [node, source.at(partner)];
		const next = /Arm|Leg/.test(bone) ? POINTS_AT.get(bone) : undefined;
		const aimAt = (end?: number): Aim | undefined =>
			next && end !== undefined ? { from: theirRow[0], to: parts.source.row(next)[0], end } : undefined;
		this.addDrive(node, followed, alignment, aimAt(next && parts.target.row(next)[0]));
		for (const [ours, theirs] of pairs)
			this.addDrive(ours, theirs, ours < node && theirs !== followed ? inherited : alignment);
		const copy = parts.target.copies.get(bone);
		if (copy !== undefined) this.addDrive(copy, followed, alignment, aimAt(next && parts.target.copies.get(next)));
		if (before) {
			// A wrist with no partner stays with the forearm.
			for (const ours of ourRow.filter((each) => each < node)) this.addDrive(ours, before.theirLast, inherited);
			// Where both have as many bones on the way, as two long spines do, those follow one another too.
			const theirs = source.rig.between(before.theirLast, theirRow[0]);
			const ours = target.rig.between(before.ourLast, ourRow[0]);
			for (const [index, between] of theirs.length === ours.length ? ours.entries() : [])
				this.addDrive(between, theirs[index], inherited);
		}
		return { alignment, theirLast: theirRow[theirRow.length - 1], ourLast: ourRow[ourRow.length - 1] };
	}

	/** A source point's place in the target's world. */
	private place(point: Vector, stride: number): Vector {
		const { source, target } = this.floors;
		return addScaled(target.anchor, carry(this, this.target.up, subtract(point, source.anchor), stride));
	}

	/** `movesRoot` lets the target's root bone follow the source's. `stride` is a further factor on the travel. */
	apply(played: Pose, movesRoot: boolean, stride = 1): void {
		const { pose, source, target } = this;
		const root = movesRoot ? target.at('root') : -1;
		pose.locals.set(target.pose.locals);
		for (let node = 0; node < target.rig.nodes.length; node++) {
			const drive = this.drives.get(node);
			if (node === root) this.followRoot(played, stride);
			if (drive) this.turnTo(node, this.worldFor(node, drive, played));
			pose.updateWorld(node);
		}
		this.shiftHips(subtract(this.place(source.middle(played, 'UpperLeg'), stride), target.middle(pose, 'UpperLeg')));
		// A source that stretches, or has twist bones in a limb, points it otherwise than its rotations say.
		for (const [node, { aim }] of this.drives) {
			if (!aim) continue;
			const direction = rotate(this.turn, subtract(played.position(aim.to), played.position(aim.from)));
			this.swingBone(node, aim.end, direction);
		}
	}

	/** To be called once the limbs are where they will stay. */
	spreadTwists(): void {
		const { pose, target } = this;
		for (const bone of this.twisted) {
			const direction = subtract(pose.position(bone.next), pose.position(bone.node));
			spreadTwist(pose, target.pose, bone);
			// A segment may lie a little off the line of its limb.
			this.swingBone(bone.node, bone.next, direction);
		}
	}

	/** Points a bone another way. The joint at its end keeps its rotation in the world. */
	private swingBone(node: number, end: number, direction: Vector): void {
		const { pose } = this;
		const present = subtract(pose.position(end), pose.position(node));
		if (!(vec3.length(direction) > 0 && degreesBetweenVectors(present, direction) > 1e-3)) return;
		endWorld.set(pose.world(end));
		this.turnTo(node, turnInto(wanted, swing(present, direction), pose.world(node)));
		this.update(node);
		this.turnTo(end, endWorld);
		this.update(end);
	}

	/** By a way in the world. */
	private shiftHips(way: Vector): void {
		const { pose, target } = this;
		placeNode(pose, target.carrier, addScaled(pose.position(target.carrier), way));
		if (target.tethers.size > 0) this.update(target.carrier);
		else pose.updatePlaces(target.carrier);
	}

	/** Brings the world matrices up to date. A bone that its limb does not carry is taken along by hand. */
	private update(changed: number): void {
		const { pose, target } = this;
		if (target.tethers.size > 0) followLimbs(pose, target.pose, target.tethers);
		else for (const below of pose.rig.withDescendants([changed])) pose.updateWorld(below);
	}

	private turnTo(node: number, world: Matrix): void {
		const [local, rotation] = [this.pose.local(node, 'rotation'), localRotationFor(this.pose, node, world)];
		for (let k = 0; k < 4; k++) local[k] = rotation[k];
	}

	/** The top of the target's spine follows the top of the source's, so that the chest turns in full. */
	private partnerOf(bone: HumanBone): HumanBone | undefined {
		const topOf = ({ humanoid }: Stance) => SPINE.findLast((each) => humanoid.has(each));
		if (!this.target.humanoid.has(bone)) return undefined;
		if (bone === topOf(this.target)) return topOf(this.source);
		// A spine of one bone bends the target's at its foot.
		const isSpared = bone === topOf(this.source) && bone !== 'spine';
		return this.source.humanoid.has(bone) && !isSpared ? bone : undefined;
	}

	private addDrive(node: number, partner: number, alignment: Readonly<Rotation>, aim?: Aim): void {
		if (!this.drives.has(node))
			this.drives.set(node, {
				shares: [shareOf(this.source.pose, partner)],
				alignment: [...alignment],
				aim,
			});
	}

	/** The trunk and the feet keep the target's own posture. Limbs, hands and fingers take the source's. */
	private align(bone: HumanBone, inherited: Readonly<Rotation>): Rotation {
		const stances = [this.source, this.target];
		const isShared = (other: HumanBone) => stances.every(({ humanoid }) => humanoid.has(other));
		const side = bone.startsWith('left') ? 'left' : 'right';
		const knuckles = bone.endsWith('Hand')
			? FINGERS.slice(1)
					.map((finger) => `${side}${finger}1` as const)
					.filter(isShared)
			: [];
		if (knuckles.length > 1) {
			const [first, last] = [knuckles[0], knuckles[knuckles.length - 1]];
			const [theirs, ours] = stances.map((each) =>
				frameOf(addScaled(each.direction(bone, first), each.direction(bone, last)), each.direction(first, last)),
			);
			return chain(theirs, inverseOf(ours));
		}
		const [theirs, ours] = (['source', 'target'] as const).map((role) => this.directionOf(role, bone));
		if (!theirs || !ours) return /Hand|\d/.test(bone) ? [...inherited] : [...NO_ROTATION];
		return chain(swing(rotate(inherited, ours), theirs), inherited);
	}

	/** The way that a bone of a limb or a finger points, for a body that stands along +Y with its left to +X. */
	private directionOf(role: Role, bone: HumanBone): Vector | undefined {
		const stance = this[role];
		const next = POINTS_AT.get(bone);
		if (next && stance.humanoid.has(next)) return stance.direction(bone, next);
		const tip = findFingerTip(stance, bone);
		if (tip?.isGuess) this.guessedTips[role].add(stance.at(bone));
		return tip && stance.upright(tip.direction);
	}

	private worldFor(node: number, drive: Drive, played: Pose): Matrix {
		const { source, target } = this;
		drive.aligned ??= chain(source.frame, drive.alignment, inverseOf(target.frame));
		return turnInto(wanted, chain(this.turn, blendTurns(played, drive.shares), drive.aligned), target.pose.world(node));
	}

	private followRoot(played: Pose, stride: number): void {
		const { source, target, turn } = this;
		const [theirs, ours] = [source.at('root'), target.at('root')];
		const turned = rotationOf(multiply(played.world(theirs), invert(source.pose.world(theirs)) ?? IDENTITY));
		this.turnTo(ours, multiply(rotationMatrix(chain(turn, turned, inverseOf(turn))), target.pose.world(ours)));
		const way = carry(this, target.up, subtract(played.position(theirs), source.pose.position(theirs)), stride);
		placeNode(this.pose, ours, addScaled(target.pose.position(ours), way));
	}
}
