// The ways in which a gl_avatar content file is bound to a skeleton file.

import type { Accessor, Document, Node, Skin } from '@gltf-transform/core';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { avatarNodeOf, avatarOf } from '../../extensions/gl-avatar/avatar.js';
import { type Avatar, GL_AVATAR, type LinkedSkeleton } from '../../extensions/gl-avatar/properties.js';
import { pluralize, quote, quoteAll } from '../../extensions/util/text.js';
import type { CopyOf } from '../base/copy.js';
import { findBoneNamed } from '../bones/bone-names.js';
import { setJoints } from '../edit/nodes.js';
import { listInfluenceSets, listUsedJoints, readInfluences } from '../rig/influences.js';
import { isBone } from './matching/armature.js';

export function hasLinks(document: Document): boolean {
	return document
		.getRoot()
		.listNodes()
		.some((node) => {
			const block = avatarNodeOf(node);
			return block && (block.getLinkedSkeleton() || block.getRigidBind() || block.getRootName() !== null);
		});
}

function describeExposed(avatar: Avatar | null): string {
	const lists = (avatar?.listSkinNames() ?? []).map(
		(name) => `${quote(name)} (${pluralize(avatar?.getSkin(name)?.listJoints().length ?? 0, 'joint')})`,
	);
	return `The skeleton file exposes the joint lists: ${lists.join(', ') || 'none'}; and the nodes: ${quoteAll(avatar?.listNodeNames() ?? [])}.`;
}

/** What a node of a content file needs from the skeleton file. */
export interface ResolvedLink {
	parent?: Node;
	/** The attachment node that it asks for, where the skeleton exposes none such and `parent` is the bone of that name. */
	unexposed?: string;
	skin?: { link: LinkedSkeleton; list: Skin };
}

/** Looks up every link of a content file. Changes nothing. */
export function resolveLinks(content: Document, skeleton: Document): Map<Node, ResolvedLink> {
	const avatar = avatarOf(skeleton);
	const resolved = new Map<Node, ResolvedLink>();
	for (const [index, node] of content.getRoot().listNodes().entries()) {
		const block = avatarNodeOf(node);
		if (!block) continue;
		const refuse = (member: string, cause: string): never => {
			const pointer = `/nodes/${index}/extensions/${GL_AVATAR}/${member}`;
			throw new RigError('AVATAR_LINK', `node ${quote(node.getName())} ${cause}. ${describeExposed(avatar)}`, {
				pointer,
			});
		};
		const listNamed = (name: string) => avatar?.getSkin(name) ?? refuse('skin', `needs the joint list ${quote(name)}`);
		const [rootName, bind, link] = [block.getRootName(), block.getRigidBind(), block.getLinkedSkeleton()];
		const result: ResolvedLink = {};
		if (rootName !== null) {
			const exposed = avatar?.getNode(rootName);
			if (!exposed) result.unexposed = rootName;
			result.parent =
				exposed ??
				findBoneNamed(rootName, skeleton.getRoot().listNodes().filter(isBone)) ??
				refuse('root', `needs the attachment node ${quote(rootName)}`);
		} else if (bind) {
			result.parent =
				listNamed(bind.skeletonName).listJoints()[bind.joint] ??
				refuse('skin', `needs joint ${bind.joint} of ${quote(bind.skeletonName)}`);
		}
		if (link && node.getMesh()) {
			const list = listNamed(link.getSkeletonName());
			const misfit = describeMisfit(node, link.getInverseBindMatrices(), list.listJoints().length);
			if (misfit) refuse('skin', `${misfit}, which does not fit the joint list ${quote(link.getSkeletonName())}`);
			result.skin = { link, list };
		}
		resolved.set(node, result);
	}
	return resolved;
}

function areBelow(values: ArrayLike<number>, limit: number): boolean {
	for (let at = 0; at < values.length; at++) if (values[at] >= limit) return false;
	return true;
}

/** What keeps a linked node from using a list of `count` joints, if anything does. */
export function describeMisfit(node: Node, matrices: Accessor | null, count: number): string | undefined {
	if (matrices && matrices.getType() !== 'MAT4') return `has inverse bind matrices of type ${matrices.getType()}`;
	if (matrices && matrices.getCount() !== count)
		return `has ${pluralize(matrices.getCount(), 'inverse bind matrix', 'inverse bind matrices')}`;
	for (const primitive of node.getMesh()?.listPrimitives() ?? []) {
		const sets = listInfluenceSets(primitive);
		// Only a joint past the list makes the weights worth reading.
		if (sets.every(({ joints }) => areBelow(joints.getArray() ?? [], count))) continue;
		const influences = readInfluences(sets);
		const last = (influences && listUsedJoints(influences).at(-1)) ?? -1;
		if (last >= count) return `has weight on joint ${last}`;
	}
	return undefined;
}

/** `copyOf` gives a content property's copy in the skeleton's document. */
export function applyLinks(document: Document, links: Map<Node, ResolvedLink>, copyOf: CopyOf): void {
	const skins = new Map<LinkedSkeleton, Skin>();
	for (const [original, { parent, skin }] of links) {
		const node = copyOf(original);
		parent?.addChild(node);
		if (!skin) continue;
		const { link, list } = skin;
		if (!skins.has(link)) {
			const matrices = link.getInverseBindMatrices();
			const created = document
				.createSkin(link.getName())
				.setExtras(structuredClone(link.getExtras()))
				.setSkeleton(list.getSkeleton());
			setJoints(created.setInverseBindMatrices(matrices && copyOf(matrices)), list.listJoints());
			skins.set(link, created);
		}
		node.setSkin(skins.get(link) ?? null);
	}
}
