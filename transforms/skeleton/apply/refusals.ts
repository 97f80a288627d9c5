// What counts on the old spaces, and cannot be made to follow.
import type { Document, Node } from '@gltf-transform/core';
import { option, phrase } from '../../../extensions/diagnostics/phrase.js';
import { RigError } from '../../../extensions/diagnostics/rig-error.js';
import { avatarNodeOf, avatarOf, listAttachmentNodes } from '../../../extensions/gl-avatar/avatar.js';
import { GL_AVATAR } from '../../../extensions/gl-avatar/properties.js';
import { graphConflict } from '../../../extensions/passthrough/behaviour.js';
import { linksTo } from '../../../extensions/passthrough/properties.js';
import { quote } from '../../../extensions/util/text.js';
import { listPlacements } from '../../rig/gpu-instances.js';
import { isCollisionSource, listGeometries } from './holds.js';
import { changesNothing, type Frame, isIdentity } from './key-maps.js';
import { TRS_PATHS } from './node-motion.js';
import { isExpressionNode, type NodePlan, type Plan } from './plan-frames.js';

const AVATAR_PLACE = { pointer: `/extensions/${GL_AVATAR}` };

/** Content files hold bind matrices and offsets in the spaces of the nodes that a skeleton file exposes. */
function checkExposed(document: Document, plan: Plan): void {
	const avatar = avatarOf(document);
	if (!avatar) return;
	const joints = avatar.listSkinNames().flatMap((name) => avatar.getSkin(name)?.listJoints() ?? []);
	const [moved] = [...joints, ...listAttachmentNodes(document)].filter((node) => {
		const frame = plan.get(node)?.frame;
		return frame && !isIdentity(frame);
	});
	if (!moved) return;
	const finding = `this is a skeleton file, and its content files depend on the current transform of ${quote(moved.getName())}`;
	const advice = 'Merge them into it first, and split the result again if you need separate files';
	throw new RigError('SKELETON_IN_USE', `${finding}, so they would no longer fit. ${advice}.`, AVATAR_PLACE);
}

/** A content file's nodes hang in the spaces of another file. */
function checkContent(node: Node, { arriving }: NodePlan, world: Frame): void {
	const block = avatarNodeOf(node);
	const isAttached = Boolean(block?.getRootName() || block?.getRigidBind());
	if (!isIdentity(world) && (isAttached || block?.getLinkedSkeleton())) {
		const options = phrase`${option('scale')} and ${option('turn')}`;
		const reason = phrase`this is a content file, whose size and heading are its skeleton file's. Merge the two before you use ${options}.`;
		throw new RigError('SKELETON_IN_USE', reason, AVATAR_PLACE);
	}
	if (isAttached && !isIdentity(arriving)) {
		const finding = `${quote(node.getName())} is attached to a node of the skeleton file, and cannot take its parent's transform`;
		throw new RigError('SKELETON_IN_USE', `${finding}. Merge the two files first.`, AVATAR_PLACE);
	}
}

/** A graph computes its values, and a pointer to one element cannot follow a turn. */
function checkPointers(node: Node, { maps, frame }: NodePlan, world: Frame): void {
	const changed = TRS_PATHS.filter((path) => !changesNothing(maps[path]));
	const isStale = (part: string) => {
		if (part === 'globalMatrix') return !isIdentity(frame) || !isIdentity(world);
		return part === 'matrix' ? changed.length > 0 : changed.some((path) => path === part);
	};
	for (const link of linksTo(node)) {
		const { members = [], inGraph } = link.getPlace();
		const part = members.map((member) => member.split('/')[1]).find(isStale);
		if (!part) continue;
		const subject = `the ${part} of ${quote(node.getName())}`;
		if (inGraph) throw graphConflict(`uses ${subject}, whose values would change their meaning.`);
		throw new RigError(
			'SKELETON_IN_USE',
			`a pointer channel animates one element of ${subject}, and cannot follow it.`,
		);
	}
}

/** Nodes whose own numbers are read as something other than a place in the world. */
function findOtherUse(node: Node, { maps }: NodePlan, world: Frame): string | undefined {
	if (isExpressionNode(node) && !changesNothing(maps.translation))
		return 'its translation is the weight of a VRM expression';
	const isOwnSource = listGeometries(node).some((geometry) => geometry.getNode() === node);
	const changes = TRS_PATHS.some((path) => !changesNothing(maps[path]));
	if (changes && isCollisionSource(node) && !isOwnSource) return "its transform places another node's collider";
	if (node.getSkin() && listPlacements(node) && !isIdentity(world)) return 'it has GPU instances of a skinned mesh';
	return undefined;
}

/** Throws where the plan would break something. */
export function checkPlan(document: Document, plan: Plan, world: Frame): void {
	checkExposed(document, plan);
	for (const [node, nodePlan] of plan) {
		checkContent(node, nodePlan, world);
		checkPointers(node, nodePlan, world);
		const use = findOtherUse(node, nodePlan, world);
		if (use) throw new RigError('SKELETON_IN_USE', `${quote(node.getName())} cannot follow, since ${use}.`);
	}
}
