// Works out a humanoid's T-pose or A-pose.
import type { Document } from '@gltf-transform/core';
import { note, warn } from '../../../extensions/diagnostics/diagnostic.js';
import { fileOption, option, phrase } from '../../../extensions/diagnostics/phrase.js';
import { RigError } from '../../../extensions/diagnostics/rig-error.js';
import { quoteAll } from '../../../extensions/util/text.js';
import { type Humanoid, REQUIRED_BONES } from '../../bones/human-bones.js';
import { degreesBetween } from '../../math/rotation.js';
import { Body } from '../../retarget/body.js';
import { measurePosture } from '../../retarget/posture.js';
import { findReference } from '../../retarget/reference-pose.js';
import { Stance } from '../../retarget/stance.js';
import { Pose } from '../../rig/pose.js';
import { Rig } from '../../rig/rig.js';
import { findBoundPose } from './bound-pose.js';
import { Straightener } from './straighten.js';

/** In degrees below the horizontal. */
const ARM_DROP = { t: 0, a: 45 };
/** How far a T-pose that an artist made is from a straight one: in the limbs, and in the fingers but the thumb. */
const [LIMB_DEGREES, FINGER_DEGREES] = [15, 30];
const SAME_DEGREES = 0.01;
/** A trunk that was built to lean further from its legs is an animal's. */
export const MOST_STOOP_DEGREES = 60;
const ADVICE = phrase`Name a humanoid's bones in ${fileOption('boneMap')}, or use ${option('pose', 'bind')} for any other rig.`;

export function requireHumanoid(document: Document, rig: Rig, humanoid: Humanoid): void {
	const missing = REQUIRED_BONES.filter((bone) => !humanoid.has(bone));
	if (missing.length > 0)
		throw new RigError('HUMANOID_INCOMPLETE', phrase`these bones were not found: ${missing.join(', ')}. ${ADVICE}`);
	const body = new Body({ document, rig, humanoid });
	const leg = body.measureLeg(body.rest);
	if (!(leg > 0 && leg < Infinity)) throw new RigError('HUMANOID_INCOMPLETE', 'the legs have no length at rest.');
}

/** The body as if its file had been saved in this pose. */
function bodyIn(document: Document, pose: Pose, humanoid: Humanoid): Body {
	const rig = new Rig(document);
	rig.rest.set(pose.locals);
	return new Body({ document, rig, humanoid });
}

/** Whether the pose passes for a T-pose, as that of a VRM must. */
export function isTPose(document: Document, pose: Pose, humanoid: Humanoid): boolean {
	const body = bodyIn(document, pose, humanoid);
	const { errors } = new Straightener(new Stance(body, { from: 'rest-pose', pose: new Pose(body.rig) }), 0);
	return [...errors].every(
		([bone, degrees]) => bone.includes('Thumb') || degrees < (/\d/.test(bone) ? FINGER_DEGREES : LIMB_DEGREES),
	);
}

/** The rest pose with the humanoid's skins, and all that hang from it, as they were bound. */
export function findBoundHumanoid(document: Document, rig: Rig, humanoid: Humanoid): Pose {
	const hips = humanoid.get('hips') ?? -1;
	const skins = document.getRoot().listSkins();
	const own = skins.filter((skin) => skin.listJoints().some((joint) => rig.contains(hips, rig.indexOf(joint))));
	const joints = new Set(own.flatMap((skin) => skin.listJoints()));
	const others = skins
		.map((skin) => skin.listJoints())
		.filter((all) => all.length >= REQUIRED_BONES.length && !all.some((joint) => joints.has(joint)));
	if (others.length > 0) {
		const names = quoteAll(new Set(others.map(([first]) => first.getName())));
		warn(
			document,
			'POSE_KEPT',
			phrase`One humanoid is posed, and the skeleton of ${names} is not. To pose another, name its bones in ${fileOption('boneMap')}.`,
		);
	}
	return findBoundPose(document, rig, own, humanoid);
}

/** `bound` is the pose to start from. */
export function findStraightPose(document: Document, bound: Pose, humanoid: Humanoid, kind: 't' | 'a'): Pose {
	const body = bodyIn(document, bound, humanoid);
	const stance = new Stance(body, findReference(body));
	const { stoop } = measurePosture(stance, stance.pose);
	if (stoop > MOST_STOOP_DEGREES) {
		const finding = `this rig was not built upright: its trunk leans ${Math.round(stoop)}° from its legs, as an animal's does`;
		throw new RigError('HUMANOID_INCOMPLETE', phrase`${finding}. ${ADVICE}`);
	}
	const { pose, missed, splitHands, guessedTips } = new Straightener(stance, ARM_DROP[kind]);
	// A body that has the pose already stays where it stands.
	const rest = new Pose(bound.rig);
	const isTurned = (node: number) =>
		degreesBetween(pose.local(node, 'rotation'), rest.local(node, 'rotation')) > SAME_DEGREES;
	if (![...body.rig.nodes.keys()].some(isTurned)) return rest;

	const namesOf = (nodes: number[]) => quoteAll(nodes.map((node) => body.rig.names[node]));
	if (missed.length > 0)
		warn(
			document,
			'POSE_NOT_REACHED',
			`${namesOf(missed)} could not be straightened, because of an uneven scale or a scale of 0.`,
		);
	if (splitHands.length > 0)
		warn(
			document,
			'POSE_NOT_REACHED',
			`Some fingers are siblings of ${namesOf(splitHands)} instead of children, so the hand is not straightened.`,
		);
	if (stance.isUpAssumed)
		warn(
			document,
			'UP_AXIS_ASSUMED',
			'The rig is not saved upright, and its up axis is unclear, so +Y is assumed to be up.',
		);
	if (stance.reference === 'guess') {
		const finding = 'The rig has no bind pose, and its rest pose may be a frame of a clip, so its posture is guessed.';
		warn(
			document,
			'REFERENCE_POSE_GUESSED',
			`${finding} The limbs are straight but may be twisted. Export it with its skin.`,
		);
	}
	if (guessedTips.length > 0)
		warn(
			document,
			'REFERENCE_POSE_GUESSED',
			`Nothing shows how far ${namesOf(guessedTips)} bend, so they may not be straight. Export the rig with end bones.`,
		);
	if (stance.guessedFeet.length > 0)
		note(
			document,
			'REFERENCE_POSE_GUESSED',
			`The knees are bent and the toes point down, so ${namesOf(stance.guessedFeet)} are assumed to be flat under an upright shin.`,
		);
	return pose;
}
