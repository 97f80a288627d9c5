// Changes the rest pose. Only the transforms of nodes change, so meshes, bind matrices and keys stay as they are, and
// whatever is given in a joint's space goes with the joint. A clip shows the rest pose wherever it has no channel, and
// so it gets the old values there.
import type { Document, Transform } from '@gltf-transform/core';
import { vec3, vec4 } from 'gl-matrix';
import { note, warn } from '../../../extensions/diagnostics/diagnostic.js';
import { option, phrase } from '../../../extensions/diagnostics/phrase.js';
import { RigError } from '../../../extensions/diagnostics/rig-error.js';
import { avatarNodeOf } from '../../../extensions/gl-avatar/avatar.js';
import { findExtension } from '../../../extensions/property/definitions.js';
import { quoteAll } from '../../../extensions/util/text.js';
import { defineTransform, type Outcome } from '../../base/transform.js';
import type { Work } from '../../base/work.js';
import { detectHumanoid } from '../../bones/detect-humanoid.js';
import { type Humanoid, REQUIRED_BONES } from '../../bones/human-bones.js';
import { holdRest, type RestChange } from '../../edit/hold-rest.js';
import { setTrs, trsOf } from '../../edit/nodes.js';
import { nodeOf } from '../../edit/pointer-channels.js';
import { degreesBetween } from '../../math/rotation.js';
import { compareSnapshots, EXACT } from '../../measure/deviation.js';
import { warnOfDeviation } from '../../measure/gate.js';
import { readGiven } from '../../retarget/humanoid-map.js';
import { Pose } from '../../rig/pose.js';
import { Rig } from '../../rig/rig.js';
import { RigSnapshot } from '../../rig/snapshot.js';
import { TRS_PATHS } from '../apply/node-motion.js';
import { findBoundPose, ROUNDED_DEGREES, ROUNDED_SHARE } from './bound-pose.js';
import { findBoundHumanoid, findStraightPose, isTPose, requireHumanoid } from './humanoid-pose.js';
import { REST_OPTIONS, type RestPose, type SetRestPoseOptions, type SetRestPoseReport } from './options.js';
import { checkChanges } from './refusals.js';

/**
 * Changes the rest pose of a humanoid to a T-pose or an A-pose, or of any rig to its bind pose. Every clip still plays
 * as before. The bind pose is unchanged: use `strictSkins({ bindPose: 'rest' })` to bind the meshes in the new pose.
 *
 * @example
 * ```ts
 * await document.transform(setRestPose({ pose: 't' }), strictSkins({ bindPose: 'rest' }));
 * ```
 */
export function setRestPose(options: SetRestPoseOptions = {}): Transform {
	return defineTransform('setRestPose', REST_OPTIONS, options, changeRest);
}

function* changeRest(
	document: Document,
	{ pose: kind, boneMap }: SetRestPoseOptions,
): Work<Outcome<SetRestPoseReport>> {
	if (!kind) throw new RigError('USAGE', phrase`${option('pose')} must be given: t, a or bind.`);

	// 1. Work out the pose, and refuse before anything changes.
	const rig = new Rig(document);
	const rest = new Pose(rig);
	const pose = findPose(document, rest, detectHumanoid(document, rig, readGiven(document, rig, boneMap)), kind);
	const changes = listChanges(rest, pose);
	checkChanges(changes, rest, pose);

	// 2. Hold the clips. The rest pose is still the old one, so all that can differ is the rounding of the new keys.
	noteBystanders(document, changes);
	const before = RigSnapshot.sharing(document);
	let tracksAdded = 0;
	for (const animation of document.getRoot().listAnimations()) tracksAdded += holdRest(document, animation, changes);
	const mayRound = tracksAdded > 0 && changes.some(({ path }) => path === 'translation');
	const measured = mayRound
		? yield* compareSnapshots(before, RigSnapshot.sharing(document), { keepsVertexOrder: true })
		: null;
	const deviation = measured && measured.maxRelative > EXACT ? measured : null;
	if (deviation) warnOfDeviation(document, deviation, 'The old rest pose is rounded to 32-bit keys');

	// 3. Move the nodes.
	for (const { node, path, posed } of changes) setTrs(node, { ...trsOf(node), [path]: posed });
	return { pose: kind, nodesPosed: new Set(changes.map(({ node }) => node)).size, tracksAdded, deviation };
}

function findPose(document: Document, rest: Pose, humanoid: Humanoid, kind: RestPose): Pose {
	const { rig } = rest;
	const skins = document
		.getRoot()
		.listSkins()
		.filter((skin) => skin.listJoints().length > 0);
	const isHumanoid = REQUIRED_BONES.every((bone) => humanoid.has(bone));
	const isContent = rig.nodes.some(
		(node) =>
			avatarNodeOf(node)?.getLinkedSkeleton() ||
			avatarNodeOf(node)?.getRootName() ||
			avatarNodeOf(node)?.getRigidBind(),
	);
	if (isContent && (skins.length === 0 || (kind !== 'bind' && !isHumanoid)))
		throw new RigError(
			'SKELETON_IN_USE',
			'this is a content file, which takes its pose from its skeleton file. Pose that file, and this one follows.',
		);
	const isVrm = ['VRM', 'VRMC_vrm', 'VRMC_vrm_animation'].some((name) => findExtension(document, name));
	const notForVrm = (finding: string) =>
		new RigError(
			'SKELETON_IN_USE',
			`a VRM must rest in a T-pose, from which players measure every rotation, and ${finding}.`,
		);

	if (kind === 'bind') {
		if (skins.length === 0) throw new RigError('NO_BIND_POSE', 'the file has no skin, and so no bind pose.');
		const bound = findBoundPose(document, rig, skins, humanoid);
		const leavesT = isVrm && isHumanoid && isTPose(document, rest, humanoid) && !isTPose(document, bound, humanoid);
		if (leavesT) throw notForVrm('its bind pose is not one');
		return bound;
	}
	if (isVrm && kind === 'a') throw notForVrm('so it cannot take an A-pose');
	requireHumanoid(document, rig, humanoid);
	if (isVrm && isTPose(document, rest, humanoid)) {
		note(
			document,
			'POSE_KEPT',
			'This VRM already rests in a T-pose. It is not changed, because players measure every rotation from it.',
		);
		return rest;
	}
	const bound = findBoundHumanoid(document, rig, humanoid);
	if (isVrm && isTPose(document, bound, humanoid)) return bound;
	if (findExtension(document, 'VRM'))
		warn(
			document,
			'VRM_REST_POSE_CHANGED',
			'VRM 0 expects bones to have no rotation at rest, but the straightened bones have one. A player that relies on that will show the old pose.',
		);
	return findStraightPose(document, bound, humanoid, kind);
}

/** A value that differs only by rounding stays, and needs no channel. */
function listChanges(before: Pose, after: Pose): RestChange[] {
	return before.rig.nodes.flatMap((node, index) =>
		TRS_PATHS.flatMap((path) => {
			const [rest, posed] = [before.local(index, path), after.local(index, path)];
			const differs =
				path === 'rotation'
					? degreesBetween(rest, posed) > ROUNDED_DEGREES
					: vec3.distance(rest, posed) > (ROUNDED_SHARE / 2) * vec3.length(rest) + Number.EPSILON ** 0.75;
			// Not every engine blends two rotations the short way.
			const sign = path === 'rotation' && vec4.dot(rest, posed) < 0 ? -1 : 1;
			return differs ? [{ node, path, rest: [...rest], posed: Array.from(posed, (part) => sign * part + 0) }] : [];
		}),
	);
}

/** A clip of the face or of a prop is often played over another, which its new channels would pull towards the old pose. */
function noteBystanders(document: Document, changes: readonly RestChange[]): void {
	const posed = new Set<unknown>(changes.map(({ node }) => node));
	const clips = document
		.getRoot()
		.listAnimations()
		.filter((clip) => !clip.listChannels().some((channel) => posed.has(nodeOf(channel))));
	if (posed.size === 0 || clips.length === 0) return;
	const finding = `The posed joints had no channel in ${quoteAll(clips.map((clip) => clip.getName()))}, and are now held there in the old rest pose`;
	note(document, 'CLIP_HOLDS_POSE', `${finding}. To play such a clip over another, mask those joints.`);
}
