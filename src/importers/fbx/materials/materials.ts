// Binds materials to primitives. One that is used with different UV sets becomes one for each.
import type { Document, Material, Texture, TextureInfo } from '@gltf-transform/core';
import { KHRMaterialsEmissiveStrength } from '@gltf-transform/extensions';
import { getOrCreate } from '../../../../extensions/util/collections.js';
import { quote } from '../../../../extensions/util/text.js';
import { IdentityKeys } from '../../../../transforms/edit/data.js';
import type { Vector } from '../../../../transforms/math/rotation.js';
import type { Picture } from '../../images/pictures.js';
import type { FbxFile } from '../fbx-file.js';
import type { FbxObject } from '../fbx-object.js';
import type { Surface } from '../geometry/surfaces.js';
import { readUserProperties } from '../scene/user-properties.js';
import { type Look, readLook, SLOTS, type Slot } from './look.js';
import { findFileTexture, type Textures } from './textures.js';

const isTexture = ({ kind }: FbxObject) => kind === 'Texture' || kind === 'LayeredTexture';
/** From 0 to 1, also for what is no number. */
const clamp = (value: number) => (value > 0 ? Math.min(1, value) : 0);

export class Materials {
	private readonly looks = new Map<string, Look>();
	private readonly materials = new Map<string, Promise<Material>>();
	private readonly made = new Map<string, Promise<Picture | undefined>>();
	private readonly keys = new IdentityKeys();

	constructor(
		private readonly document: Document,
		private readonly file: FbxFile,
		private readonly textures: Textures,
	) {}

	/** The material of a surface under one of its models. */
	async choose(model: FbxObject, { slot, textures: places, uvNames }: Surface): Promise<Material | null> {
		const all = model.sourcesOf('Material');
		const object: FbxObject | undefined = all[slot] ?? all[0];
		const laid = model.sources.map((link) => link.object).filter(isTexture);
		const linked = object?.sources.filter((link) => isTexture(link.object)) ?? [];
		const uses = [
			...[...places].flatMap(([property, place]) => (laid[place] ? [[property, laid[place]] as const] : [])),
			...linked.map((link) => [link.property ?? 'DiffuseColor', link.object] as const),
		];
		if (!object && uses.length === 0) return null;
		const lookKey = this.keys.of([object, ...uses.flat()]);
		const look = getOrCreate(this.looks, lookKey, () => this.readLook(object, new Map(uses.toReversed())));

		const used = Object.values(look.textures).filter((texture) => texture !== undefined);
		const lacksUvs = used.length > 0 && uvNames.length === 0;
		if (lacksUvs) model.warn('FBX_TEXTURE_DROPPED', 'Textures are skipped on meshes without UVs');
		const texCoordOf = (texture: FbxObject) => Math.max(0, uvNames.indexOf(texture.text('UVSet')));
		return getOrCreate(this.materials, [lookKey, lacksUvs, ...used.map(texCoordOf)].join(' '), () =>
			this.create(object, lacksUvs ? { ...look, textures: {} } : look, texCoordOf),
		);
	}

	private readLook(object: FbxObject | undefined, uses: Map<string, FbxObject>): Look {
		const look = readLook(this.file, object, uses);
		const mapped = new Set(Object.values(look.textures));
		for (const [property, texture] of uses) {
			// Stingray materials always name the images of their viewport's sky.
			if (mapped.has(texture) || /TEX_(global_\w+_cube|brdf_lut)$/.test(property)) continue;
			const cause = `${quote(property)} textures, which glTF has no slot for, are skipped in`;
			(object ?? texture).warn('FBX_TEXTURE_DROPPED', cause);
		}
		for (const slot of SLOTS) {
			const texture = look.textures[slot];
			look.textures[slot] = texture && findFileTexture(texture);
		}
		if (look.opacity < 1e-6 && !look.textures.opacity) {
			const cause = 'Materials that would be invisible are made opaque, since many exporters invert transparency';
			object?.warn('FBX_MATERIAL_MADE_OPAQUE', cause);
			look.opacity = 1;
		}
		return look;
	}

	private async create(
		object: FbxObject | undefined,
		look: Look,
		texCoordOf: (texture: FbxObject) => number,
	): Promise<Material> {
		const { document, textures } = this;
		const { loader } = textures;
		const material = document.createMaterial(object?.label).setDoubleSided(look.isDoubleSided ?? false);
		if (object) material.setExtras(readUserProperties(object));
		const pictures: Partial<Record<Slot, Picture>> = {};
		for (const slot of SLOTS) pictures[slot] = await textures.load(look.textures[slot]);
		const apply = (slot: Slot, picture: Picture | undefined, set: (texture: Texture) => TextureInfo | null) => {
			const texture = look.textures[slot];
			const info = texture && picture && set(loader.textureOf(picture));
			if (info) textures.place(info.setTexCoord(texCoordOf(texture)), texture);
		};
		const make = (parts: unknown[], paint: () => Promise<Picture | undefined>) =>
			getOrCreate(this.made, this.keys.of(parts), paint);

		const { color, opacity: mask, roughness, metalness, emission } = pictures;
		const painted =
			mask && mask !== color
				? await make([color, mask], () =>
						loader.masked(color, { picture: mask, channel: 'alpha', opacityOf: (value) => value }),
					)
				: undefined;
		const [red, green, blue] = (color ? [1, 1, 1] : look.color).map((value) => clamp(value * look.colorStrength));
		const alpha = look.textures.opacity ? 1 : clamp(look.opacity);
		material.setBaseColorFactor([red, green, blue, alpha]);
		// Maya links a colour image to the transparency as soon as it has an alpha channel, and blending spoils sorting.
		const masked = painted ?? mask;
		if (alpha < 1 || (masked && (await loader.isSeeThrough(masked)))) material.setAlphaMode('BLEND');
		apply(color ? 'color' : 'opacity', painted ?? color, (texture) =>
			material.setBaseColorTexture(texture).getBaseColorTextureInfo(),
		);

		const packed = await make([roughness, metalness, look.isGlossy], () =>
			loader.packed(
				roughness && { picture: roughness, isInverted: look.isGlossy },
				metalness && { picture: metalness },
			),
		);
		material.setRoughnessFactor(packed && roughness ? 1 : clamp(look.roughness));
		material.setMetallicFactor(packed && metalness ? 1 : clamp(look.metalness));
		apply(roughness ? 'roughness' : 'metalness', packed, (texture) =>
			material.setMetallicRoughnessTexture(texture).getMetallicRoughnessTextureInfo(),
		);

		this.setEmission(material, emission ? [1, 1, 1] : look.emission, look.emissionStrength);
		apply('emission', emission, (texture) => material.setEmissiveTexture(texture).getEmissiveTextureInfo());
		apply('normal', pictures.normal, (texture) => material.setNormalTexture(texture).getNormalTextureInfo());
		apply('occlusion', pictures.occlusion, (texture) =>
			material.setOcclusionTexture(texture).getOcclusionTextureInfo(),
		);
		return material;
	}

	private setEmission(material: Material, color: Vector, strength: number): void {
		const brightest = Math.max(1, ...color.map((value) => value * strength).filter(Number.isFinite));
		material.setEmissiveFactor(color.map((value) => clamp((value * strength) / brightest)) as Vector);
		if (brightest === 1) return;
		const extension = this.document.createExtension(KHRMaterialsEmissiveStrength);
		material.setExtension(extension.extensionName, extension.createEmissiveStrength().setEmissiveStrength(brightest));
	}
}
