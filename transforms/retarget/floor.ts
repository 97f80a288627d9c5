// Finds where a rig stands. A rig whose reference pose has its soles at the origin's height plainly stands there, and
// its clips may leave that floor as they like. Any other stands where its feet do in its file's clips.
//
// The work is done on the level of a standing ankle, which the bones show exactly. The floor is a sole's depth below.
import { vec3 } from 'gl-matrix';
import { findExtension } from '../../extensions/property/definitions.js';
import { VRM_ANIMATION } from '../bones/vrm-humanoid.js';
import { addScaled, degreesBetween, NO_ROTATION, type Vector } from '../math/rotation.js';
import { type Foothold, findFoothold, observeFeet } from './footholds.js';
import { Grounding, OTHER_LEVEL, SAME_LEVEL } from './grounding.js';
import type { Stance } from './stance.js';

/** How far under the origin's floor the feet of a jump or a swim may hang, as a share of the leg's length. */
const DANGLING = 0.5;

/** How the height of a floor was found. */
export type FloorKind = 'rest-pose' | 'clips' | 'origin' | 'lowest-point' | 'option';

export interface Floor {
	from: FloorKind;
	/** Along the rig's up axis, in its world. */
	height: number;
	/** The point that its travel is counted from, at the level of a standing ankle. */
	anchor: Vector;
	/** Why the floor may be wrong, and another height that it may have. */
	doubt?: { reason: string; height?: number };
}

interface Level {
	from: FloorKind;
	/** Of a standing ankle. */
	level: number;
	reason?: string;
	rival?: number;
}

/**
 * `given` overrules the height. A target that plainly stands needs no look at its clips, whereas a source's may
 * contradict its rest pose. `other` is the rig of the other file, which may have lent this one its reference pose.
 */
export function findFloor(stance: Stance, other: Stance, role: 'source' | 'target', given?: number): Floor {
	const ground = new Grounding(stance, stance.reference === 'other-rig' ? new Grounding(other) : undefined);
	const found = new LevelFinder(stance, ground).findLevel(role);
	const depth = ground.measureSole(found.level);
	const place = ground.findPlace(found.level);
	const level = given === undefined ? found.level : given + depth;
	const anchor = addScaled(place, stance.up, level - vec3.dot(place, stance.up));
	if (given !== undefined) return { from: 'option', height: given, anchor };
	const { from, reason, rival } = found;
	const doubt = reason ? { reason, height: rival === undefined ? undefined : rival - depth } : undefined;
	return { from, height: level - depth, anchor, doubt };
}

class LevelFinder {
	constructor(
		private readonly stance: Stance,
		private readonly ground: Grounding,
	) {}

	findLevel(role: 'source' | 'target'): Level {
		const { stance } = this;
		const { restLevel } = this.ground;
		const isGrounded = restLevel !== undefined && this.ground.originBelow(restLevel) !== undefined;
		if (isGrounded && role === 'target') return { from: 'rest-pose', level: restLevel };
		if (isGrounded) return this.findCapturedLevel(restLevel) ?? this.checkRestLevel(restLevel);
		const footholds = stance.clips.map((clip) => findFoothold(stance, clip));
		const standing = this.findStandingLevel(footholds);
		if (role === 'target' && (!standing || standing.reason)) return this.findSavedLevel();
		return standing ?? this.guessLevel(footholds);
	}

	/** A skeleton that was fitted to an actor only nearly has the actor's legs, so its steps land a little off its floor. */
	private findCapturedLevel(restLevel: number): Level | undefined {
		const { stance, ground } = this;
		if (!looksCaptured(stance)) return undefined;
		const { level, isFirm } = findFoothold(stance, stance.clips[0]);
		if (level === undefined || !isFirm || ground.isWithin(SAME_LEVEL, level, restLevel)) return undefined;
		return ground.isWithin(OTHER_LEVEL, level, restLevel) ? { from: 'clips', level } : undefined;
	}

	/** A clip may be in the air throughout. It casts doubt on the floor only if no clip stands there, and it stands elsewhere. */
	private checkRestLevel(level: number): Level {
		const { stance } = this;
		const atRest: Level = { from: 'rest-pose', level };
		const footholds: Foothold[] = [];
		for (const clip of stance.clips) {
			const foothold = findFoothold(stance, clip);
			if (this.ground.isWithin(OTHER_LEVEL, foothold.level ?? foothold.lowest, level)) return atRest;
			footholds.push(foothold);
		}
		const [firm] = sortLevels(footholds.filter(({ isFirm }) => isFirm));
		const [lowest] = sortLevels(footholds);
		if (firm !== undefined) {
			const reason = `its clips stand ${firm < level ? 'lower' : 'higher'} than its rest pose`;
			// A character may walk on a stage, whereas a bare skeleton's offset is often added to its hips' track twice.
			const isOnStage = firm > level && stance.reference === 'bind-pose';
			return isOnStage ? { ...atRest, reason, rival: firm } : { from: 'clips', level: firm, reason, rival: level };
		}
		if (lowest < level) return { ...atRest, reason: 'its feet are under the floor of its rest pose', rival: lowest };
		return atRest;
	}

	private findStandingLevel(footholds: Foothold[]): Level | undefined {
		const { restLevel } = this.ground;
		const firm = sortLevels(footholds.filter(({ isFirm }) => isFirm));
		const levels = firm.length > 0 ? firm : sortLevels(footholds);
		if (levels.length === 0) return undefined;
		const isAtRest = (level: number) => restLevel !== undefined && this.ground.isWithin(SAME_LEVEL, level, restLevel);
		const onOrigin = levels.filter((level) => this.ground.originBelow(level) !== undefined);
		const chosen = [onOrigin, levels.filter(isAtRest)].find((each) => each.length > 0);
		const group = chosen ?? levels.filter((level) => this.ground.isWithin(OTHER_LEVEL, level, levels[0]));
		const middle = group[group.length >> 1];
		const level =
			this.ground.findLentLevel(middle) ?? (restLevel !== undefined && isAtRest(middle) ? restLevel : middle);
		const rival = levels.find((each) => !this.ground.isWithin(OTHER_LEVEL, each, level));
		if (rival !== undefined && (chosen !== onOrigin || (rival < level && !isAtRest(rival))))
			return { from: 'clips', level, reason: 'its clips stand at several heights', rival };
		if (chosen || firm.length > 0) return { from: 'clips', level };
		return { from: 'clips', level, reason: 'its feet may be in the air at that height' };
	}

	/** For a source whose feet never stand. */
	private guessLevel(footholds: Foothold[]): Level {
		const { stance } = this;
		const { restLevel } = this.ground;
		const lowest = Math.min(...footholds.map((each) => each.lowest));
		if (restLevel !== undefined && (footholds.length === 0 || this.ground.isWithin(SAME_LEVEL, lowest, restLevel)))
			return { from: 'rest-pose', level: restLevel };
		const reason = 'its feet stand in no clip, and it does not rest on a floor';
		const level = vec3.dot(this.ground.origins[0], stance.up) + this.ground.measureSole(Number.NaN);
		if (lowest > level - DANGLING * stance.legLength) return { from: 'origin', level, reason, rival: restLevel };
		if (restLevel !== undefined && restLevel < lowest)
			return { from: 'rest-pose', level: restLevel, reason, rival: level };
		return { from: 'lowest-point', level: lowest, reason, rival: level };
	}

	/** For a target, whose floor is under its feet wherever it was put. */
	private findSavedLevel(): Level {
		if (this.ground.restLevel !== undefined) return { from: 'rest-pose', level: this.ground.restLevel };
		const { ankle, lift } = observeFeet(this.stance, this.stance.rest);
		if (ankle !== undefined) return { from: 'rest-pose', level: ankle };
		return { from: 'lowest-point', level: lift, reason: 'it was saved with neither foot flat on a floor' };
	}
}

/** As a BVH file is: one clip on a skeleton with no skin and no rotations. A VRM animation is so too, but states its floor. */
function looksCaptured({ document, reference, pose, humanoid, clips }: Stance): boolean {
	if (clips.length !== 1 || findExtension(document, VRM_ANIMATION)) return false;
	const isUnturned = (node: number) => degreesBetween(pose.local(node, 'rotation'), NO_ROTATION) === 0;
	return reference === 'zero-rotations' || (reference === 'rest-pose' && [...humanoid.values()].every(isUnturned));
}

function sortLevels(footholds: Foothold[]): number[] {
	return footholds.flatMap(({ level }) => level ?? []).sort((a, b) => a - b);
}
