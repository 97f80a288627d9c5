// Works out the pose in which a rig's skins were bound.
//
// A joint was bound at the inverse of its inverse bind matrix. Skins are placed in the world from the top of the tree
// down, each by a joint that it shares with an earlier one, if it has one. A matrix that vertices depend on prevails
// over one that none does, and otherwise the earlier skin prevails. A node with no matrix keeps its place on its parent.
import { type Document, Node, type Skin } from '@gltf-transform/core';
import { vec3 } from 'gl-matrix';
import { note, warn } from '../../../extensions/diagnostics/diagnostic.js';
import { quote, quoteAll } from '../../../extensions/util/text.js';
import type { Humanoid } from '../../bones/human-bones.js';
import { Bounds } from '../../math/bounds.js';
import {
	allFinite,
	invert,
	isNearIdentity,
	largestScale,
	lengthAt,
	type Matrix,
	matrixAt,
	multiply,
} from '../../math/matrix.js';
import { degreesBetween, subtract, type Vector } from '../../math/rotation.js';
import { EXACT } from '../../measure/deviation.js';
import { inverseBindMatricesOf } from '../../rig/accessors.js';
import { Pose } from '../../rig/pose.js';
import { localRotationFor, mirrors, originOf, placeNode } from '../../rig/posing.js';
import type { Rig } from '../../rig/rig.js';
import { listWeightedJoints } from '../../rig/weighted-joints.js';
import { areAlike, gapBetween } from '../apply/bind-space.js';
import { movesInClips, TRS_PATHS } from '../apply/node-motion.js';
import { type BoundJoint, findBindPlace } from './bind-place.js';

/** Less than these is the rounding of 32-bit matrices: a share of a scale or of the skeleton's size, and an angle. */
export const [ROUNDED_SHARE, ROUNDED_DEGREES] = [2e-6, 2e-4];
/** A joint with no weights whose matrix would resize it by more than this factor has a matrix from another space. */
const STRAY_SCALE = 1.01;

interface BoundSkin {
	users: number[];
	/** Parents first. */
	joints: BoundJoint[];
	/** Identities throughout say what no matrices say: each vertex is in its joint's space. */
	isBlank: boolean;
}

interface Target {
	world: Matrix;
	isWeighted: boolean;
}

function readSkin(rig: Rig, skin: Skin): BoundSkin {
	const users = skin.listParents().filter((parent) => parent instanceof Node);
	const [matrices, weighted] = [inverseBindMatricesOf(skin), listWeightedJoints(users)];
	const all = skin
		.listJoints()
		.flatMap((joint, slot): BoundJoint[] => {
			const inverseBind = matrixAt(matrices, slot);
			const bound = allFinite(inverseBind) && invert(inverseBind);
			return bound ? [{ node: rig.indexOf(joint), inverseBind, bound, isWeighted: weighted.has(joint) }] : [];
		})
		.sort((a, b) => a.node - b.node);
	// Exporters give the identity to joints that no vertex depends on. A root that clips move has it in earnest.
	const isPlaceholder = ({ node, inverseBind, isWeighted }: BoundJoint, index: number) =>
		!isWeighted &&
		isNearIdentity(inverseBind) &&
		!(index === 0 && TRS_PATHS.some((path) => movesInClips(rig.nodes[node], path)));
	const isBlank = all.every(({ inverseBind }) => isNearIdentity(inverseBind));
	return {
		users: users.map((user) => rig.indexOf(user)),
		joints: isBlank ? all : all.filter((joint, index) => !isPlaceholder(joint, index)),
		isBlank,
	};
}

/** Gives a node the translation, rotation and scale that bring it nearest to `world`, but for those that it has already. */
function moveTo(pose: Pose, node: number, world: Matrix, size: number): void {
	const toParent = invert(pose.parentWorld(node));
	if (!toParent) return;
	const [local, scale] = [multiply(toParent, world), pose.local(node, 'scale')];
	const sizes = [0, 1, 2].map((axis) => lengthAt(local, 4 * axis) * (Math.sign(scale[axis]) || 1));
	if (mirrors(local) !== sizes[0] * sizes[1] * sizes[2] < 0)
		sizes[
			Math.max(
				0,
				sizes.findIndex((each) => each < 0),
			)
		] *= -1;
	if (sizes.some((each, axis) => Math.abs(scale[axis] / each - 1) > ROUNDED_SHARE)) scale.set(sizes);
	const rotation = localRotationFor(pose, node, world);
	if (degreesBetween(rotation, pose.local(node, 'rotation')) > ROUNDED_DEGREES)
		pose.local(node, 'rotation').set(rotation);
	if (vec3.distance(pose.position(node), originOf(world)) > ROUNDED_SHARE * size)
		placeNode(pose, node, originOf(world));
}

function findUpward({ joints }: BoundSkin, humanoid: Humanoid): Vector | undefined {
	const [head, foot] = (['head', 'leftFoot'] as const).map((bone) =>
		joints.find(({ node }) => node === humanoid.get(bone)),
	);
	return head && foot && subtract(originOf(head.bound), originOf(foot.bound));
}

const sizeOf = (worlds: Matrix[]) => new Bounds().add(worlds.flatMap(originOf)).diagonal() || largestScale(worlds[0]);

/** The rest pose with the joints of these skins as they were bound. `humanoid` tells which way is up, and may be empty. */
export function findBoundPose(document: Document, rig: Rig, skins: readonly Skin[], humanoid: Humanoid): Pose {
	const pose = new Pose(rig);
	const targets = new Map<number, Target>();
	const bound = skins
		.map((skin) => readSkin(rig, skin))
		.filter(({ joints }) => joints.length > 0)
		.sort((a, b) => a.joints[0].node - b.joints[0].node || b.joints.length - a.joints.length);
	for (const skin of bound.filter(({ isBlank }) => !isBlank)) {
		// 1. Place the skin.
		const { joints, users } = skin;
		const shared = joints.filter(({ node }) => targets.has(node));
		const link = shared.find(({ node, isWeighted }) => isWeighted && targets.get(node)?.isWeighted) ?? shared[0];
		const isCarried = rig.between(-1, joints[0].node).some((node) => targets.has(node));
		const { space, isAssumed } = link
			? { space: multiply(pose.world(link.node), link.inverseBind), isAssumed: false }
			: findBindPlace(pose, joints, { users, upward: findUpward(skin, humanoid), isCarried });
		if (isAssumed) {
			const finding = `The file does not say where ${quote(rig.names[joints[0].node])} stood when it was bound`;
			note(
				document,
				'BIND_PLACE_ASSUMED',
				`${finding}. The pose is right, but the skeleton as a whole may be moved or turned.`,
			);
		}

		// 2. Move its joints.
		const worlds = joints.map((joint) => multiply(space, joint.bound));
		for (const [index, { node, isWeighted }] of joints.entries()) {
			const growth = Math.abs(Math.log(largestScale(worlds[index]) / largestScale(pose.world(node))));
			const prevails = isWeighted
				? !targets.get(node)?.isWeighted
				: !targets.has(node) && growth < Math.log(STRAY_SCALE);
			if (prevails) targets.set(node, { world: worlds[index], isWeighted });
		}
		const size = sizeOf(worlds);
		for (const node of rig.withDescendants(joints.map((joint) => joint.node))) {
			const target = targets.get(node);
			pose.updateWorld(node);
			if (target) moveTo(pose, node, target.world, size);
			pose.updateWorld(node);
		}
	}
	for (const skin of bound) warnOfMisses(document, pose, skin);

	// 3. A rig that only rounding would move is in its bind pose.
	const rest = new Pose(rig);
	const joints = [...targets.keys()];
	const size = joints.length > 0 ? sizeOf(joints.map((node) => rest.world(node))) : 1;
	return joints.every((node) => gapBetween(pose.world(node), rest.world(node), size) <= EXACT) ? rest : pose;
}

/** In its bind pose, all of a skin's joints take its vertices to the same place. */
function warnOfMisses(document: Document, pose: Pose, { joints, users, isBlank }: BoundSkin): void {
	const weighted = joints.filter(({ isWeighted }) => isWeighted);
	if (weighted.length === 0) return;
	const size = sizeOf(weighted.map(({ node }) => pose.world(node)));
	const spaces = weighted.map(({ node, inverseBind }) => multiply(pose.world(node), inverseBind));
	const missed = weighted.filter((_, index) => !areAlike(spaces[0], spaces[index], size));
	if (missed.length === 0) return;
	const { names } = pose.rig;
	const gap = spaces.reduce((most, space) => Math.max(most, gapBetween(spaces[0], space, size)), 0);
	const subject = `The skin of ${quote(names[users[0]])} misses its bind pose by about ${gap.toExponential(1)} of its size at ${quoteAll(missed.map(({ node }) => names[node]))}`;
	const cause = isBlank
		? 'It has no inverse bind matrices that define one.'
		: 'Another skin binds them differently, or they were bound with a shear or below a scale of 0.';
	warn(document, 'POSE_NOT_REACHED', `${subject}. ${cause}`);
}
