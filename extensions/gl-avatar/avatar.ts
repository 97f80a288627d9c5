import {
	type Document,
	Extension,
	type Node,
	PropertyType,
	type ReaderContext,
	type WriterContext,
} from '@gltf-transform/core';
import { warn } from '../diagnostics/diagnostic.js';
import {
	Avatar,
	AvatarMaterial,
	AvatarNode,
	AvatarPrimitive,
	BodyIds,
	GL_AVATAR,
	LinkedSkeleton,
} from './properties.js';
import { dropChildrenFromScenes, readAvatar, releaseHeldAttributes } from './read.js';
import { bodyIdTextureIndex, writeAvatar } from './write.js';

/**
 * `gl_avatar`: a skeleton file exposes joint lists and attachment nodes by name, and content files bind to them. Both
 * dialects are read. A file is written in the dialect that it was read in, and a new file in dialect 2.
 *
 * @example
 * ```ts
 * const extension = coat.createExtension(GLAvatar);
 * coat.getRoot().setExtension('gl_avatar', extension.createAvatar().setType('skin').setVisibility([1, 0]));
 * const link = extension.createLinkedSkeleton().setSkeletonName('main').setInverseBindMatrices(matrices);
 * node.setExtension('gl_avatar', extension.createAvatarNode().setLinkedSkeleton(link));
 * ```
 */
export class GLAvatar extends Extension {
	static override readonly EXTENSION_NAME = GL_AVATAR;
	override readonly extensionName = GL_AVATAR;
	/** @hidden */
	override readonly prereadTypes = [PropertyType.MESH, PropertyType.SCENE];
	/** @hidden */
	override readonly prewriteTypes = [PropertyType.MATERIAL];
	private textureIndices = new Map<BodyIds, number | undefined>();

	/** Creates the data for the whole file, to be attached to the document's root. */
	createAvatar(): Avatar {
		return new Avatar(this.document.getGraph());
	}

	/** Creates a binding to a joint list of the skeleton file. */
	createLinkedSkeleton(name = ''): LinkedSkeleton {
		return new LinkedSkeleton(this.document.getGraph(), name);
	}

	/** Creates the data for one node. */
	createAvatarNode(): AvatarNode {
		return new AvatarNode(this.document.getGraph());
	}

	/** Creates the data for one primitive. */
	createAvatarPrimitive(): AvatarPrimitive {
		return new AvatarPrimitive(this.document.getGraph());
	}

	/** Creates the data for one material. */
	createAvatarMaterial(): AvatarMaterial {
		return new AvatarMaterial(this.document.getGraph());
	}

	/** @hidden */
	override preread({ jsonDoc: { json } }: ReaderContext, type: PropertyType): this {
		if (type === PropertyType.MESH) releaseHeldAttributes(json);
		else
			dropChildrenFromScenes(json, (pointer, message) =>
				warn(this.document, 'SCENE_LISTS_CHILD', message, { pointer }),
			);
		return this;
	}

	/** @hidden */
	read(context: ReaderContext): this {
		readAvatar(this.document, context);
		return this;
	}

	/** Texture definitions must exist before the extensions for image formats rewrite them. @hidden */
	override prewrite(context: WriterContext): this {
		this.textureIndices = new Map(listBodyIds(this.document).map((ids) => [ids, bodyIdTextureIndex(context, ids)]));
		return this;
	}

	/** @hidden */
	write(context: WriterContext): this {
		writeAvatar(this.document, context, this.textureIndices);
		return this;
	}
}

export function avatarOf(document: Document): Avatar | null {
	return document.getRoot().getExtension<Avatar>(GL_AVATAR);
}

/** The nodes that a skeleton file exposes, for content files to attach to. */
export function listAttachmentNodes(document: Document): Node[] {
	const avatar = avatarOf(document);
	return avatar?.listNodeNames().flatMap((name) => avatar.getNode(name) ?? []) ?? [];
}

export function avatarNodeOf(node: Node): AvatarNode | null {
	return node.getExtension<AvatarNode>(GL_AVATAR);
}

/** The blocks of the primitives and materials that name a body-id texture. */
export function listBodyIds(document: Document): BodyIds[] {
	const root = document.getRoot();
	const owners = [...root.listMaterials(), ...root.listMeshes().flatMap((mesh) => mesh.listPrimitives())];
	return owners
		.map((owner) => owner.getExtension(GL_AVATAR))
		.filter((block) => block instanceof BodyIds)
		.filter((block) => block.getBodyIdTexture());
}
