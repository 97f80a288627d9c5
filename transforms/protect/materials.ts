// Guards of materials, and of the vertex attributes that they read.
import {
	type Document,
	type ExtensionProperty,
	type IProperty,
	type Material,
	PropertyType,
	type Texture,
	TextureInfo,
} from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { type AvatarMaterial, type AvatarPrimitive, GL_AVATAR } from '../../extensions/gl-avatar/properties.js';
import { JsonField } from '../../extensions/json/json-field.js';
import { PassthroughValue } from '../../extensions/passthrough/properties.js';
import { type PropertyKind, RigProperty } from '../../extensions/property/rig-property.js';
import { pluralize } from '../../extensions/util/text.js';
import { listPrimitives } from '../edit/data.js';
import { ALL_CHANNELS, type Guard, NOTHING_TO_LIFT, PRIVATE_MIME_TYPE } from './guard.js';
import { hasMToon, mapHiddenNeeds, mapVrmShaders, UNLIT } from './material-needs.js';
import { isReferenced, listCarriedBlocks } from './references.js';

const EXPRESSION_MATERIALS = 'blendShapeMaster/blendShapeGroups/*/materialValues/*/materialName';
const GUARD = 'gltf-rig:guard';
const HIDDEN_UNLIT = `${GUARD}:unlit`;
/** A UV set that no primitive has, and that sorts last even as text. */
const NO_UV_SET = 99;

interface ISlot extends IProperty {
	texture: Texture;
	textureInfo: TextureInfo;
	normalTexture: Texture;
}

/** A use of a texture, from which `prune` learns that a material reads a UV set, or tangents. */
class Slot extends RigProperty<ISlot> {
	protected kind(): PropertyKind {
		return { extensionName: GUARD, propertyType: 'Slot', parentTypes: [PropertyType.MATERIAL] };
	}
	protected ownDefaults(): { texture: null; textureInfo: TextureInfo; normalTexture: null } {
		return { texture: null, textureInfo: new TextureInfo(this.graph, 'textureInfo'), normalTexture: null };
	}

	readUvSet(decoy: Texture, set: number): this {
		this.getRef('textureInfo')?.setTexCoord(set);
		return this.setRef('texture', decoy, { channels: ALL_CHANNELS });
	}
	readTangents(decoy: Texture): this {
		return this.setRef('normalTexture', decoy, { channels: ALL_CHANNELS });
	}
}

function createDecoy(document: Document): Texture {
	return document.createTexture().setMimeType(PRIVATE_MIME_TYPE).setImage(new Uint8Array());
}

/** `prune` keeps the attributes that it sees a material read, and the normals of one that is not unlit. */
export const declareAttributes: Guard = (document, { references }) => {
	const needs = mapHiddenNeeds(document, references);
	if (needs.size === 0) return NOTHING_TO_LIFT;
	const decoy = createDecoy(document);
	const createSlot = () => new Slot(document.getGraph());
	const tangentSlot = createSlot().readTangents(decoy);
	const uvSlots: Slot[] = [];
	for (const [material, { normals, tangents, uvSets }] of needs) {
		for (let set = 0; set < uvSets; set++) {
			uvSlots[set] ??= createSlot().readUvSet(decoy, set);
			material.setExtension(`${GUARD}:${set}`, uvSlots[set]);
		}
		if (tangents) material.setExtension(`${GUARD}:tangents`, tangentSlot);
		const unlit = material.getExtension(UNLIT);
		if (normals && unlit) material.setExtension(HIDDEN_UNLIT, unlit).setExtension(UNLIT, null);
	}
	const vrmShaders = mapVrmShaders(references);
	const isToon = (material: Material) =>
		hasMToon(material) || vrmShaders.get(material)?.at('shader').value === 'VRM/MToon';
	return () => {
		for (const property of [decoy, tangentSlot, ...uvSlots]) property.dispose();
		const inVain = [...needs.keys()].filter((material) => isToon(material) && material.getExtension(UNLIT));
		if (inVain.length > 0) {
			const count = pluralize(inVain.length, 'material');
			warn(document, 'UNLIT_OVERRULED', `MToon overrides ${UNLIT} on ${count}, so a VRM player shades as before.`);
		}
		// A copy of a material has the hidden block too.
		for (const material of document.getRoot().listMaterials()) {
			const unlit = material.getExtension<ExtensionProperty>(HIDDEN_UNLIT);
			if (unlit) material.setExtension(UNLIT, material.getExtension(UNLIT) ?? unlit).setExtension(HIDDEN_UNLIT, null);
		}
	};
};

/** An expression of VRM 0 finds its materials by name. A link shows that to `dedup`, and to the other guards. */
export const linkNamedMaterials: Guard = (document) => {
	const root = document.getRoot();
	const names = listCarriedBlocks(root)
		.filter((value) => value.getContent().extension === 'VRM')
		.flatMap((value) => new JsonField(value.getContent().value).select(EXPRESSION_MATERIALS))
		.map(({ value }) => value);
	const named = root.listMaterials().filter((material) => names.includes(material.getName()));
	const standIn = new PassthroughValue(document.getGraph()).setContent({ path: [], value: null, isOnRoot: true });
	for (const material of named) standIn.addLink({ path: [] }).setTarget(material);
	return () => standIn.dispose();
};

function listBodyMaterials(document: Document): Set<Material> {
	const hasIds = (block: AvatarMaterial | AvatarPrimitive | null) => Boolean(block?.getBodyIdTexture());
	const primitives = listPrimitives(document).filter((primitive) => hasIds(primitive.getExtension(GL_AVATAR)));
	const materials = document.getRoot().listMaterials();
	return new Set([
		...primitives.flatMap((primitive) => primitive.getMaterial() ?? []),
		...materials.filter((material) => hasIds(material.getExtension(GL_AVATAR))),
	]);
}

/** `palette` spares a material that has a texture, and `prune` keeps the UVs of one, which body ids need. */
export const textureMaterials: Guard = (document) => {
	const ofBodies = listBodyMaterials(document);
	const materials = document
		.getRoot()
		.listMaterials()
		.filter((material) => ofBodies.has(material) || isReferenced(material) || listCarriedBlocks(material).length > 0)
		.filter((material) => !material.getMetallicRoughnessTexture());
	if (materials.length === 0) return NOTHING_TO_LIFT;
	const decoy = createDecoy(document);
	for (const material of materials) {
		const set = ofBodies.has(material) ? (material.getBaseColorTextureInfo()?.getTexCoord() ?? 0) : NO_UV_SET;
		material.setMetallicRoughnessTexture(decoy).getMetallicRoughnessTextureInfo()?.setTexCoord(set);
	}
	return () => {
		for (const material of document.getRoot().listMaterials())
			if (material.getMetallicRoughnessTexture() === decoy) material.getMetallicRoughnessTextureInfo()?.setTexCoord(0);
		decoy.dispose();
	};
};
