// How a humanoid stands when no clip moves it: its reference pose, and which way is up and ahead.
import { vec3 } from 'gl-matrix';
import { HUMAN_BONES, type HumanBone, type Humanoid, SIDES, type Side } from '../bones/human-bones.js';
import type { Matrix } from '../math/matrix.js';
import {
	addScaled,
	chain,
	degreesBetween,
	degreesBetweenVectors,
	frameOf,
	inverseOf,
	NO_ROTATION,
	type Rotation,
	rotate,
	subtract,
	swing,
	type Vector,
} from '../math/rotation.js';
import type { Pose } from '../rig/pose.js';
import { axesOf, degreesOffAxis, mirrors, nearestAxis, snap, turnNode, UP } from '../rig/posing.js';
import { Body } from './body.js';
import { findFrame } from './posture.js';
import type { Reference, ReferenceKind } from './reference-pose.js';

/** A body that leans or is turned by less than this is taken to be meant along the axis. */
const UPRIGHT_DEGREES = 30;
const LYING_DEGREES = 60;
const SQUARE_DEGREES = 2;
const AT_BIND_DEGREES = 1;
/** A shin that slants by more than the first, below a thigh that slants by less than the second, lifts its foot. */
const [LIFTED_SHIN_DEGREES, PLUMB_THIGH_DEGREES] = [15, 6];
/** Legs that spread this far in a skeleton with no mesh are a convention of motion capture, whose feet tilt with them. */
const SPREAD_DEGREES = 15;
/** How far toes usually lie below the level of their ankle, and how far at the most in a foot that is flat. */
const [USUAL_TOES_DEGREES, STEEP_TOES_DEGREES] = [28, 45];

function swapSides(humanoid: Humanoid): Humanoid {
	const across = (bone: HumanBone) => bone.replace(/^(left|right)/, (side) => (side === 'left' ? 'right' : 'left'));
	return new Map(
		[...humanoid].map(([bone, node]) => [HUMAN_BONES.find((each) => each === across(bone)) ?? bone, node]),
	);
}

/** Its `humanoid` goes by the sides of the body as it is seen, which in a mirror image are not those of its names. */
export class Stance extends Body {
	readonly reference: ReferenceKind;
	/** The reference pose. */
	readonly pose: Pose;
	/** For a bind pose: from the bind space to the world of `pose`. */
	readonly placing?: Matrix;
	/** From a body that stands along +Y with its left to +X, to `pose`. */
	readonly frame: Rotation;
	/** From that body to the world of the clips. */
	readonly facing: Rotation;
	/** In the world of the clips. */
	readonly up: Vector;
	/** Thigh plus shin. */
	readonly legLength: number;
	/** Whether the file was saved in the reference pose, so that its rest pose says where it stands. */
	readonly isSavedStanding: boolean;
	/**
	 * Saved lying and out of its bind pose, or aslant in it. That leaves no telling a fallen or leaning body from a world
	 * with another up axis.
	 */
	readonly isUpAssumed: boolean;
	/** The feet that were taken to have tilted with their shins, on the word of their toes alone. */
	readonly guessedFeet: number[] = [];

	constructor(body: Body, { from, pose, placing }: Reference) {
		super(body);
		this.reference = from;
		this.pose = pose;
		this.placing = placing;
		this.legLength = this.measureLeg(pose);
		if (this.isMirrorImage()) this.humanoid = swapSides(this.humanoid);
		const isAtReference = [...this.humanoid.values()].every(
			(node) => degreesBetween(this.rest.local(node, 'rotation'), pose.local(node, 'rotation')) < AT_BIND_DEGREES,
		);
		const isAslant = isAtReference && this.isAslant();
		this.isSavedStanding = isAtReference && !isAslant && !this.risesInClips();

		const axes = this.isSavedStanding ? NO_ROTATION : axesOf(placing ?? this.armature);
		const inAxes = (vector: Vector) => rotate(inverseOf(axes), vector);
		const up = snap(inAxes(this.upward(pose)), UPRIGHT_DEGREES);
		const left = snap(inAxes(this.leftward(pose)), SQUARE_DEGREES);
		this.frame = chain(axes, frameOf(up, left));
		this.facing = this.isSavedStanding ? this.frame : frameOf(UP, this.findLeft(up, left));
		this.up = rotate(this.facing, UP);
		const isLying = (each: Pose) => degreesBetweenVectors(this.upward(each), UP) > LYING_DEGREES;
		this.isUpAssumed = isAslant || (!this.isSavedStanding && isLying(this.rest) && this.listStarts().every(isLying));
		this.lowerFeet();
	}

	/** A direction in `pose`, for a body that stands along +Y with its left to +X. */
	upright(direction: Vector): Vector {
		return rotate(inverseOf(this.frame), direction);
	}

	/** From one bone to another, for that body. */
	direction(from: HumanBone, to: HumanBone): Vector {
		return this.upright(this.span(this.pose, from, to));
	}

	/** How far a point of `pose` is above the ankles. */
	aboveAnkles(point: Vector): number {
		return this.upright(subtract(point, this.middle(this.pose, 'Foot')))[1];
	}

	/** How far a bone is above the ankles when the rig stands. */
	heightOf(bone: HumanBone): number {
		return this.aboveAnkles(this.pose.position(this.at(bone)));
	}

	/** A turned armature takes its floor along. A body that is along no axis of it, nor of the world, only leans. */
	private isAslant(): boolean {
		const up = this.upward(this.rest);
		return [up, rotate(inverseOf(axesOf(this.armature)), up)].every((each) => degreesOffAxis(each) >= UPRIGHT_DEGREES);
	}

	/** A rig may rest on its back, with the turn that stands it up in the hips' track of every clip. */
	private risesInClips(): boolean {
		const isUpright = (pose: Pose) => degreesBetweenVectors(this.upward(pose), UP) < LYING_DEGREES;
		return !isUpright(this.rest) && this.clips.length > 0 && this.listStarts().every(isUpright);
	}

	/**
	 * A pose in mid-stride only hints at the facing. The reference pose has it exactly, if the axes that `up` and `left`
	 * are given in are the world's or the armature's.
	 */
	private findLeft(up: Vector, left: Vector): Vector {
		const frame = findFrame(this, this.rest);
		// A body may have turned any way by the middle of a clip.
		const shown = frame ? this.listStarts()[this.clips.indexOf(frame.clip)] : this.rest;
		const isLevel = degreesBetweenVectors(this.upward(shown), UP) < LYING_DEGREES;
		const hint = this.leftward(isLevel ? shown : (this.listStarts()[0] ?? shown)).with(1, 0) as Vector;
		const offHint = (side: Vector) => degreesBetweenVectors(side, hint);
		const armature = axesOf(this.armature);
		const [found = rotate(armature, nearestAxis(rotate(inverseOf(armature), hint)))] = [
			...(this.placing ? [NO_ROTATION] : []),
			armature,
		]
			.filter((axes) => degreesBetweenVectors(rotate(axes, up), UP) < SQUARE_DEGREES)
			.map((axes) => rotate(axes, left))
			.filter((side) => offHint(side) < 60)
			.sort((a, b) => offHint(a) - offHint(b));
		return found;
	}

	/** Feet are assumed to be flat in the reference pose, as in a crouch. Those that a leg has plainly tilted are put down. */
	private lowerFeet(): void {
		const down = rotate(this.frame, [0, -1, 0]);
		for (const side of SIDES) {
			const [thigh, shin, foot] = (['UpperLeg', 'LowerLeg', 'Foot'] as const).map((part) => `${side}${part}` as const);
			const [upper, lower] = [this.span(this.pose, thigh, shin), this.span(this.pose, shin, foot)];
			if (this.tethers.has(this.at(foot))) continue;
			const isPlumb = degreesBetweenVectors(upper, down) < PLUMB_THIGH_DEGREES;
			if (isPlumb && degreesBetweenVectors(lower, down) > LIFTED_SHIN_DEGREES)
				turnNode(this.pose, this.at(shin), swing(lower, upper));
			else if (degreesBetweenVectors(upper, lower) > 2 * LIFTED_SHIN_DEGREES) this.levelFoot(side, lower, down);
			const leg = addScaled(upper, lower);
			const spread = Math.abs(90 - degreesBetweenVectors(this.upright(leg), [1, 0, 0]));
			if (!this.placing && spread > SPREAD_DEGREES) turnNode(this.pose, this.at(thigh), swing(leg, down));
		}
	}

	/** Under a bent knee, toes that point steeply down show a foot that went with its shin. */
	private levelFoot(side: Side, shin: Vector, down: Vector): void {
		if (!this.humanoid.has(`${side}Toes`)) return;
		const [toes, turn] = [this.span(this.pose, `${side}Foot`, `${side}Toes`), swing(shin, down)];
		const [bound, levelled] = [toes, rotate(turn, toes)].map((way) => {
			const [, y, z] = this.upright(way);
			return (Math.atan2(-y, z) * 180) / Math.PI;
		});
		const isNearer = Math.abs(levelled - USUAL_TOES_DEGREES) < Math.abs(bound - USUAL_TOES_DEGREES);
		if (bound < STEEP_TOES_DEGREES || !isNearer) return;
		turnNode(this.pose, this.at(`${side}Foot`), turn);
		this.guessedFeet.push(this.at(`${side}Foot`));
	}

	/** A negative scale may also undo one in the bones. The toes tell which it is, or else whether it reaches the mesh. */
	private isMirrorImage(): boolean {
		const { pose, placing } = this;
		if (!mirrors(pose.world(this.at('hips')))) return false;
		if (!this.humanoid.has('leftToes')) return !placing || mirrors(placing);
		const ahead = rotate(frameOf(this.upward(pose), this.leftward(pose)), [0, 0, 1]);
		return vec3.dot(this.span(pose, 'leftFoot', 'leftToes'), ahead) < 0;
	}
}
