import type { Document, GLTF, ReaderContext } from '@gltf-transform/core';
import { JsonField } from '../json/json-field.js';
import { parentIndices } from '../khr-skin-strict/rules.js';
import { nodeBlocks, readExtras, rootField } from '../property/definitions.js';
import { namedMembers } from './names.js';
import {
	Avatar,
	AvatarMaterial,
	AvatarNode,
	AvatarPrimitive,
	type BodyIds,
	GL_AVATAR,
	LinkedSkeleton,
} from './properties.js';

/** Makes the attributes held in the extension ordinary ones. The meshes are copied, since the JSON is the caller's. */
export function releaseHeldAttributes(json: GLTF.IGLTF): void {
	if (!json.meshes) return;
	json.meshes = structuredClone(json.meshes);
	for (const primitive of new JsonField(json).select('meshes/*/primitives/*')) {
		for (const held of namedMembers(primitive.extension(GL_AVATAR).get('attributes'))) {
			primitive.at('attributes', held.key).replace(held.index(json.accessors?.length ?? 0, 'accessors'));
		}
	}
}

/** glTF-Transform would take such a node from its parent, and so move it. */
export function dropChildrenFromScenes(json: GLTF.IGLTF, warn: (pointer: string, message: string) => void): void {
	const parents = parentIndices(json.nodes ?? []);
	const isChild = (node: number) => parents[node] >= 0;
	json.scenes &&= json.scenes.map((scene, index) => {
		const children = scene.nodes?.filter(isChild) ?? [];
		if (children.length === 0) return scene;
		warn(
			`/scenes/${index}/nodes`,
			`lists a child node as a root (node ${children.join(', ')}). It stays under its parent, and is no longer a root.`,
		);
		return { ...scene, nodes: scene.nodes.filter((node) => !isChild(node)) };
	});
}

export function readAvatar(document: Document, context: ReaderContext): void {
	const json = rootField(context);
	const avatar = readRoot(document, context, json.extension(GL_AVATAR));
	document.getRoot().setExtension(GL_AVATAR, avatar);
	const listedLinks = avatar.listLinkedSkeletons();
	for (const [node, block] of nodeBlocks(context, GL_AVATAR)) {
		node.setExtension(GL_AVATAR, readNode(context, avatar, listedLinks, block));
	}
	for (const [index, material] of json.get('materials').items().entries()) {
		const block = material.extension(GL_AVATAR);
		if (!block.exists) continue;
		const property = readExtras(new AvatarMaterial(document.getGraph()), block);
		readBodyIds(context, property, block.get('bodyIdLUT'));
		context.materials[index].setExtension(GL_AVATAR, property);
	}
	for (const [meshIndex, mesh] of context.meshes.entries()) {
		for (const [index, primitive] of mesh.listPrimitives().entries()) {
			const block = json.at('meshes', meshIndex, 'primitives', index).extension(GL_AVATAR);
			if (!block.exists) continue;
			const property = readExtras(new AvatarPrimitive(document.getGraph()), block);
			readBodyIds(context, property.setHoldsInfluences(block.get('attributes').exists), block.get('bodyIdTexture'));
			if (property.getBodyIdTexture() && listedLinks.length === 0) avatar.setDialect(1);
			primitive.setExtension(GL_AVATAR, property);
		}
	}
}

function readRoot(document: Document, context: ReaderContext, block: JsonField): Avatar {
	const list = <T>(key: string, read: (item: JsonField) => T) => block.get(key).items().map(read);
	const avatar = readExtras(new Avatar(document.getGraph()), block)
		.setType(
			block
				.get('type')
				.optional()
				?.oneOf(['skeleton', 'skin'] as const) ?? null,
		)
		.setBodyPartNames(list('visibilityId2Name', (item) => item.string()))
		.setVisibility(
			list('visibility', (item) => (typeof item.value === 'boolean' ? Number(item.value) : item.number())),
		);
	for (const skin of namedMembers(block.get('skins')))
		avatar.setSkin(String(skin.key), skin.pick(context.skins, 'skins'));
	for (const node of namedMembers(block.get('nodes')))
		avatar.setNode(String(node.key), node.pick(context.nodes, 'nodes'));
	for (const override of namedMembers(block.get('looks')))
		avatar.setLook(String(override.key), override.pick(context.materials, 'materials'));
	for (const link of block.get('linkedSkeletons').items()) {
		readLink(context, avatar, link, 'skeleton').setName(link.get('name').optional()?.string() ?? '');
	}
	return avatar;
}

function readLink(context: ReaderContext, avatar: Avatar, field: JsonField, nameKey: string): LinkedSkeleton {
	const link = readExtras(new LinkedSkeleton(avatar.getGraph()), field)
		.setSkeletonName(field.get(nameKey).string())
		.setInverseBindMatrices(field.get('inverseBindMatrices').optional()?.pick(context.accessors, 'accessors') ?? null);
	avatar.addLinkedSkeleton(link);
	return link;
}

function readNode(context: ReaderContext, avatar: Avatar, links: LinkedSkeleton[], block: JsonField): AvatarNode {
	const property = readExtras(new AvatarNode(avatar.getGraph()), block);
	property.setRootName(block.get('root').optional()?.string() ?? null);
	const skin = block.get('skin');
	if (Array.isArray(skin.value)) {
		for (const item of skin.items()) property.addKeptSkin(item.pick(context.skins, 'skins'));
	} else if (typeof skin.value === 'number') {
		if (exposesSkeleton(avatar) && links.length === 0) property.addKeptSkin(skin.pick(context.skins, 'skins'));
		else property.setLinkedSkeleton(skin.pick(links, 'linkedSkeletons'));
	} else if (skin.get('joint').exists) {
		property.setRigidBind({ skeletonName: skin.get('name').string(), joint: skin.get('joint').integer() });
	} else if (skin.exists) {
		property.setLinkedSkeleton(readLink(context, avatar, skin, 'name'));
	}
	if (skin.at('name').exists && links.length === 0) avatar.setDialect(1);
	return property;
}

function readBodyIds(context: ReaderContext, property: BodyIds, index: JsonField): void {
	if (!index.exists) return;
	const { source } = index.pick(context.jsonDoc.json.textures ?? [], 'textures');
	if (source === undefined) throw index.error('RESOURCE_MISSING', 'the body-id texture has no image.');
	const info = property.setBodyIdTexture(context.textures[source]).getBodyIdTextureInfo();
	if (info) context.setTextureInfo(info, { index: index.number() });
}

/** Whether this is a skeleton file: by its stated type, or else by what it exposes. */
export function exposesSkeleton(avatar: Avatar): boolean {
	const type = avatar.getType();
	return type ? type === 'skeleton' : avatar.listSkinNames().length + avatar.listNodeNames().length > 0;
}
