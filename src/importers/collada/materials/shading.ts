// An effect as a metallic-roughness material.
import type { Document, Material, Texture, TextureInfo } from '@gltf-transform/core';
import { KHRMaterialsUnlit } from '@gltf-transform/extensions';
import type { ImageLoader } from '../../images/image-loader.js';
import type { Picture } from '../../images/pictures.js';
import { roughnessOfExponent } from '../../roughness.js';
import type { ColladaFile } from '../collada-file.js';
import type { Element } from '../xml/element.js';
import type { Effect, TextureUse } from './effect.js';
import { locateImage } from './images.js';
import { readOpacity } from './opacity.js';
import { setSampling } from './sampling.js';

const UNMAPPED = ['ambient', 'specular', 'shininess', 'reflective'];

/** The textures that glTF has a place for. */
export type TextureUses = Record<'color' | 'emission' | 'opacity' | 'normal', TextureUse | undefined>;

/** A `<constant>` shows its emission. Exporters also give it a diffuse, which the schema has no place for. */
function colorPropertyOf(effect: Effect): string {
	const { shading } = effect;
	if (shading?.name !== 'constant') return 'diffuse';
	if (shading.child('emission', 'texture')) return 'emission';
	if (shading.child('diffuse', 'texture')) return 'diffuse';
	if (effect.color('emission')?.slice(0, 3).some(Boolean)) return 'emission';
	// SketchUp's edges have their colour only in `<transparent>`.
	const hasEdgeColor =
		shading.child('transparent', 'color') && !shading.child('transparent')?.attributes.opaque?.startsWith('RGB');
	return ['diffuse', 'emission'].find((name) => effect.color(name)) ?? (hasEdgeColor ? 'transparent' : 'emission');
}

export function listTextureUses(file: ColladaFile, effect: Effect): TextureUses {
	const slot = (name: string) => effect.shading?.child(name);
	const isUnlit = effect.shading?.name === 'constant';
	const bump = effect.extras.find(({ name, attributes }) => name === 'bump' && attributes.bumptype !== 'HEIGHTFIELD');
	const unmapped = [...UNMAPPED.map(slot), ...effect.extras.filter((extra) => extra !== bump)];
	for (const each of unmapped.filter((element) => element !== undefined)) {
		if (each.child('texture'))
			file.warnings.addOnLine(
				each,
				'COLLADA_TEXTURE_DROPPED',
				`<${each.name}> textures, which glTF has no slot for, are skipped in`,
				effect.element.label,
			);
	}
	return {
		color: effect.texture(slot(colorPropertyOf(effect))),
		emission: isUnlit ? undefined : effect.texture(slot('emission')),
		opacity: effect.texture(slot('transparent')),
		normal: effect.texture(bump),
	};
}

/** Without a highlight, a surface is matt. */
function roughnessOf(effect: Effect): number {
	const [shininess = 0] = effect.numbers('shininess') ?? [];
	const shines = effect.shading?.child('specular', 'texture') ?? effect.color('specular')?.slice(0, 3).some(Boolean);
	return shines && shininess > 0 ? roughnessOfExponent(shininess) : 1;
}

export interface Dressing {
	document: Document;
	file: ColladaFile;
	images: ImageLoader;
}

/** `texCoordOf` gives the primitive's UV set for a texture. */
export async function shade(
	{ document, file, images }: Dressing,
	material: Material,
	effect: Effect,
	uses: Partial<TextureUses>,
	texCoordOf: (texture: Element) => number,
): Promise<void> {
	const load = (use: TextureUse | undefined) => use && images.load(use.image, locateImage);
	const apply = (
		use: TextureUse | undefined,
		picture: Picture | undefined,
		set: (texture: Texture) => TextureInfo | null,
	) => {
		const info = use && picture && set(images.textureOf(picture));
		if (info) setSampling(document, file, info.setTexCoord(texCoordOf(use.element)), use);
	};
	const isUnlit = effect.shading?.name === 'constant';
	if (isUnlit)
		material.setExtension(KHRMaterialsUnlit.EXTENSION_NAME, document.createExtension(KHRMaterialsUnlit).createUnlit());

	const opacity = readOpacity(file, effect);
	const [color, mask] = [await load(uses.color), await load(uses.opacity)];
	// Whatever mode it states, an exporter that names the colour image again means that image's alpha.
	const painted = mask && mask !== color ? await images.masked(color, { ...opacity, picture: mask }) : undefined;
	const [red, green, blue] = (!color && effect.color(colorPropertyOf(effect))) || [1, 1, 1];
	material
		.setBaseColorFactor([red, green, blue, painted ? 1 : opacity.constant])
		.setRoughnessFactor(roughnessOf(effect));
	if (painted || mask?.hasAlpha || opacity.constant < 1) material.setAlphaMode('BLEND');
	apply(color ? uses.color : uses.opacity, painted ?? color, (texture) =>
		material.setBaseColorTexture(texture).getBaseColorTextureInfo(),
	);

	const glow = await load(uses.emission);
	const [r, g, b] = glow ? [1, 1, 1] : (!isUnlit && effect.color('emission')) || [0, 0, 0];
	material.setEmissiveFactor([r, g, b]);
	apply(uses.emission, glow, (texture) => material.setEmissiveTexture(texture).getEmissiveTextureInfo());
	apply(uses.normal, await load(uses.normal), (texture) => material.setNormalTexture(texture).getNormalTextureInfo());
}
