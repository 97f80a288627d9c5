import {
	type Accessor,
	type IProperty,
	type Material,
	type Node,
	type Nullable,
	PropertyType,
	RefList,
	RefMap,
	type Skin,
	type Texture,
	TextureChannel,
	TextureInfo,
} from '@gltf-transform/core';
import { type PropertyKind, RigProperty } from '../property/rig-property.js';

import { GL_AVATAR } from './names.js';

export { GL_AVATAR };

type Defaults<T> = Omit<Nullable<T>, keyof IProperty>;

function kindOf(propertyType: string, ...parentTypes: string[]): PropertyKind {
	return { extensionName: GL_AVATAR, propertyType, parentTypes };
}

/** `RefMap` fails on keys such as `constructor` and reorders numeric ones, so names are kept behind a prefix. */
const KEY_PREFIX = ':';

interface ILinkedSkeleton extends IProperty {
	skeletonName: string;
	inverseBindMatrices: Accessor;
}

/** A content file's binding to a joint list that the skeleton file exposes by name. */
export class LinkedSkeleton extends RigProperty<ILinkedSkeleton> {
	protected kind(): PropertyKind {
		return kindOf('LinkedSkeleton');
	}
	protected ownDefaults(): Defaults<ILinkedSkeleton> {
		return { skeletonName: '', inverseBindMatrices: null };
	}

	/** The name of the joint list in the skeleton file. */
	getSkeletonName(): string {
		return this.get('skeletonName');
	}
	setSkeletonName(name: string): this {
		return this.set('skeletonName', name);
	}
	/** One matrix for each joint of the named list, in its order. */
	getInverseBindMatrices(): Accessor | null {
		return this.getRef('inverseBindMatrices');
	}
	setInverseBindMatrices(matrices: Accessor | null): this {
		return this.setRef('inverseBindMatrices', matrices, { usage: 'INVERSE_BIND_MATRICES' });
	}
}

/** `skin` is the format's word for a content file. */
export type AvatarType = 'skeleton' | 'skin';

interface IAvatar extends IProperty {
	type: AvatarType | null;
	dialect: 1 | 2;
	skins: RefMap<Skin>;
	nodes: RefMap<Node>;
	looks: RefMap<Material>;
	bodyPartNames: string[];
	visibility: number[];
	linkedSkeletons: RefList<LinkedSkeleton>;
}

/** What `gl_avatar` says about the whole file. */
export class Avatar extends RigProperty<IAvatar> {
	protected kind(): PropertyKind {
		return kindOf('Avatar', PropertyType.ROOT);
	}
	protected ownDefaults(): Defaults<IAvatar> {
		return {
			type: null,
			dialect: 2,
			skins: new RefMap<Skin>(),
			nodes: new RefMap<Node>(),
			looks: new RefMap<Material>(),
			bodyPartNames: [],
			visibility: [],
			linkedSkeletons: new RefList<LinkedSkeleton>(),
		};
	}

	/** Whether the file declares itself a skeleton file or a content file, or null if it does not say. */
	getType(): AvatarType | null {
		return this.get('type');
	}
	setType(type: AvatarType | null): this {
		return this.set('type', type);
	}
	/** Dialect 1 writes a link on each node that uses it; dialect 2 lists the links on the root. */
	getDialect(): 1 | 2 {
		return this.get('dialect');
	}
	setDialect(dialect: 1 | 2): this {
		return this.set('dialect', dialect);
	}

	/** The names of the joint lists that a skeleton file exposes. */
	listSkinNames(): string[] {
		return this.listRefMapKeys('skins').map((key) => key.slice(KEY_PREFIX.length));
	}
	/** The skin that is exposed as the joint list of this name. */
	getSkin(name: string): Skin | null {
		return this.getRefMap('skins', KEY_PREFIX + name);
	}
	setSkin(name: string, skin: Skin | null): this {
		return this.setRefMap('skins', KEY_PREFIX + name, skin);
	}

	/** The names of the attachment nodes that a skeleton file exposes. */
	listNodeNames(): string[] {
		return this.listRefMapKeys('nodes').map((key) => key.slice(KEY_PREFIX.length));
	}
	/** The node that is exposed as the attachment node of this name. */
	getNode(name: string): Node | null {
		return this.getRefMap('nodes', KEY_PREFIX + name);
	}
	setNode(name: string, node: Node | null): this {
		return this.setRefMap('nodes', KEY_PREFIX + name, node);
	}

	/** The names of the materials in earlier files whose textures this content file overrides. */
	listLookNames(): string[] {
		return this.listRefMapKeys('looks').map((key) => key.slice(KEY_PREFIX.length));
	}
	/** The material of this file that holds the texture override for the material of this name. */
	getLook(name: string): Material | null {
		return this.getRefMap('looks', KEY_PREFIX + name);
	}
	setLook(name: string, material: Material | null): this {
		return this.setRefMap('looks', KEY_PREFIX + name, material);
	}

	/** A label for each body id. */
	getBodyPartNames(): string[] {
		return this.get('bodyPartNames');
	}
	setBodyPartNames(names: string[]): this {
		return this.set('bodyPartNames', names);
	}
	/** The visibility of each body id: 0 hides that part. Ids past the end of the list stay visible. */
	getVisibility(): number[] {
		return this.get('visibility');
	}
	setVisibility(visibility: number[]): this {
		return this.set('visibility', visibility);
	}

	/** Lists a content file's bindings to joint lists. */
	listLinkedSkeletons(): LinkedSkeleton[] {
		return this.listRefs('linkedSkeletons');
	}
	addLinkedSkeleton(link: LinkedSkeleton): this {
		return this.addRef('linkedSkeletons', link);
	}
	removeLinkedSkeleton(link: LinkedSkeleton): this {
		return this.removeRef('linkedSkeletons', link);
	}
}

/** One entry of a joint list that the skeleton file exposes by name. */
export type RigidBind = {
	/** The name of the joint list. */
	skeletonName: string;
	/** The index of the joint in that list. */
	joint: number;
};

interface IAvatarNode extends IProperty {
	linkedSkeleton: LinkedSkeleton;
	rigidBind: RigidBind | null;
	rootName: string | null;
	keptSkins: RefList<Skin>;
}

/** What `gl_avatar` says about one node. */
export class AvatarNode extends RigProperty<IAvatarNode> {
	protected kind(): PropertyKind {
		return kindOf('AvatarNode', PropertyType.NODE);
	}
	protected ownDefaults(): Defaults<IAvatarNode> {
		return { linkedSkeleton: null, rigidBind: null, rootName: null, keptSkins: new RefList<Skin>() };
	}

	/** Skins the node's mesh to the skeleton file's joints. */
	getLinkedSkeleton(): LinkedSkeleton | null {
		return this.getRef('linkedSkeleton');
	}
	setLinkedSkeleton(link: LinkedSkeleton | null): this {
		return this.setRef('linkedSkeleton', link);
	}
	/** Makes the node a child of one of the skeleton file's joints. */
	getRigidBind(): RigidBind | null {
		return this.get('rigidBind');
	}
	setRigidBind(bind: RigidBind | null): this {
		return this.set('rigidBind', bind);
	}
	/** Makes the node a child of the skeleton file's attachment node of this name. */
	getRootName(): string | null {
		return this.get('rootName');
	}
	setRootName(name: string | null): this {
		return this.set('rootName', name);
	}
	/** In a skeleton file: skins that a loader must not discard, though no mesh uses them. */
	listKeptSkins(): Skin[] {
		return this.listRefs('keptSkins');
	}
	addKeptSkin(skin: Skin): this {
		return this.addRef('keptSkins', skin);
	}
	removeKeptSkin(skin: Skin): this {
		return this.removeRef('keptSkins', skin);
	}
}

interface IBodyIds extends IProperty {
	bodyIdTexture: Texture;
	bodyIdTextureInfo: TextureInfo;
	holdsInfluences: boolean;
}

/** The part that a primitive (dialect 1) and a material (dialect 2) have in common. */
export abstract class BodyIds extends RigProperty<IBodyIds> {
	protected ownDefaults(): Defaults<IBodyIds> {
		const bodyIdTextureInfo = new TextureInfo(this.graph, 'bodyIdTextureInfo');
		return { bodyIdTexture: null, bodyIdTextureInfo, holdsInfluences: false };
	}

	/** The texture whose red channel holds the body ids. It uses the UVs of the base colour texture. */
	getBodyIdTexture(): Texture | null {
		return this.getRef('bodyIdTexture');
	}
	setBodyIdTexture(texture: Texture | null): this {
		return this.setRef('bodyIdTexture', texture, { channels: TextureChannel.R });
	}
	/** The sampler settings of the body-id texture, or null if there is no such texture. */
	getBodyIdTextureInfo(): TextureInfo | null {
		return this.getBodyIdTexture() && this.getRef('bodyIdTextureInfo');
	}
}

/** What `gl_avatar` says about one material. */
export class AvatarMaterial extends BodyIds {
	protected kind(): PropertyKind {
		return kindOf('AvatarMaterial', PropertyType.MATERIAL);
	}
}

/** What `gl_avatar` says about one primitive. */
export class AvatarPrimitive extends BodyIds {
	protected kind(): PropertyKind {
		return kindOf('AvatarPrimitive', PropertyType.PRIMITIVE);
	}

	/**
	 * Whether `JOINTS_n` and `WEIGHTS_n` are saved inside the extension. In a document they are always ordinary
	 * attributes, so that welding and reordering keep them in step.
	 */
	getHoldsInfluences(): boolean {
		return this.get('holdsInfluences');
	}
	setHoldsInfluences(holds: boolean): this {
		return this.set('holdsInfluences', holds);
	}
}
