// Finds the pose from which a rig's turns are counted. That is its bind pose, since a file may be saved in mid-stride.
// Without one, the rest pose may be a frame of a clip, and so these are tried in turn:
//
// 1. the rest pose, if it is a T-pose or an A-pose that no clip passes through
// 2. the other rig's reference pose, if it has the same skeleton
// 3. a clip that is named as such a pose, and holds one
// 4. the pose with no rotation on any bone, if the body stands in it, as in motion capture and VRM
// 5. the rest pose, if a rig could have been built in it
// 6. a guess: the pose of the other rig if that has the same bone axes, a frame that looks like a T-pose or an A-pose,
//    or a pose that is rebuilt from the bones
import { findExtension } from '../../extensions/property/definitions.js';
import { VRM_ANIMATION } from '../bones/vrm-humanoid.js';
import type { Matrix } from '../math/matrix.js';
import { chain, degreesBetween, inverseOf, NO_ROTATION } from '../math/rotation.js';
import { Pose } from '../rig/pose.js';
import { axesOf, copyPose, turnNode } from '../rig/posing.js';
import { readBindPose } from './bind-pose.js';
import type { Body } from './body.js';
import { findFrame, isEven, isNeutral, measurePosture } from './posture.js';
import { rebuildPose } from './rebuild-pose.js';
import { borrowPose, comesNear, compareSkeletons } from './same-skeleton.js';

const POSE_CLIP = /(^|[^a-z])([at]|bind|rest|ref(erence)?)[^a-z]?pose/i;
/** The asymmetry, in degrees, of a skeleton that an artist built, and of one that was fitted to an actor. */
const [BUILT, CAPTURED] = [3, 15];

/**
 * Where a rig's reference pose came from. `other-rig` is the same skeleton in the other file. `guess` comes with a
 * warning.
 */
export type ReferenceKind = 'bind-pose' | 'rest-pose' | 'other-rig' | 'pose-clip' | 'zero-rotations' | 'guess';

export interface Reference {
	from: ReferenceKind;
	/** A bind pose has its hips as they were saved. Any other has them turned as they stand. */
	pose: Pose;
	/** For a bind pose: from the bind space to the world of `pose`. */
	placing?: Matrix;
}

/** For the source and the target. */
export function findReferences(bodies: [Body, Body]): Reference[] {
	const found = bodies.map(readReference);
	const lend = (side: number, isSame: boolean) => borrow(bodies[side], bodies[1 - side], found[1 - side], isSame);
	for (const side of [0, 1]) found[side] ??= lend(side, true) ?? recover(bodies[side]);
	return [0, 1].map((side) => {
		found[side] ??= lend(side, true) ?? lend(side, false) ?? guess(bodies[side]);
		return found[side];
	});
}

/** For a rig that has no other to borrow from. */
export function findReference(body: Body): Reference {
	return readReference(body) ?? recover(body) ?? guess(body);
}

/** What the file itself leaves no doubt of. */
function readReference(body: Body): Reference | undefined {
	const bound = readBindPose(body);
	if (bound) {
		const { pose, placing, isUsed } = bound;
		const isFrame = !isUsed && !isEven(measurePosture(body, pose), BUILT) && findFrame(body, pose);
		return isFrame ? undefined : { from: 'bind-pose', pose, placing };
	}
	// A VRM animation must rest in a T-pose, so one that looks even is believed, whatever its clips pass through.
	const posture = measurePosture(body, body.rest);
	const isStated = findExtension(body.document, VRM_ANIMATION) && isEven(posture, CAPTURED);
	const isPlain = isStated || (isNeutral(posture) && !findFrame(body, body.rest));
	return isPlain ? { from: 'rest-pose', pose: copyPose(body.rest) } : undefined;
}

function borrow(body: Body, lender: Body, lent: Reference | undefined, isSame: boolean): Reference | undefined {
	const likeness = lent && compareSkeletons(body, lender);
	if (!lent || likeness?.isSame !== isSame) return undefined;
	const pose = borrowPose(body, lender, standing(lender, lent), likeness);
	return pose && { from: isSame ? 'other-rig' : 'guess', pose };
}

/** The pose with its hips turned as they stand. A bind space has the axes of the world or of the armature. */
function standing(body: Body, { pose, placing }: Reference): Pose {
	if (!placing) return pose;
	const candidates = [axesOf(body.armature), NO_ROTATION].map((axes) => chain(axes, inverseOf(axesOf(placing))));
	const [turn] = candidates.sort((a, b) => degreesBetween(a, NO_ROTATION) - degreesBetween(b, NO_ROTATION));
	const stood = copyPose(pose);
	turnNode(stood, body.at('hips'), turn);
	return stood;
}

function recover(body: Body): Reference | undefined {
	const named = body.clips.filter(({ name }) => POSE_CLIP.test(name)).map((clip) => new Pose(body.rig).set({ clip }));
	const held = named.find((pose) => isEven(measurePosture(body, pose), BUILT));
	if (held) return { from: 'pose-clip', pose: held };

	const zero = zeroRotations(body);
	const zeroPosture = measurePosture(body, zero);
	const stands = isEven(zeroPosture, CAPTURED) && zeroPosture.armDrop < 95 && comesNear(body, zero);
	if (stands) return { from: 'zero-rotations', pose: zero };

	const [posture, frame] = [measurePosture(body, body.rest), findFrame(body, body.rest)];
	// A clip may well start from the pose that the rig was built in.
	const isBuilt = frame ? frame.time === 0 && isNeutral(posture) : isEven(posture, BUILT);
	return isBuilt ? { from: 'rest-pose', pose: copyPose(body.rest) } : undefined;
}

function guess(body: Body): Reference {
	return { from: 'guess', pose: isNeutral(measurePosture(body, body.rest)) ? copyPose(body.rest) : rebuildPose(body) };
}

function zeroRotations(body: Body): Pose {
	const pose = new Pose(body.rig);
	for (const node of body.rig.withDescendants([body.at('hips'), ...body.tethers.keys()]))
		pose.local(node, 'rotation').set(NO_ROTATION);
	return pose.updateWorlds();
}
