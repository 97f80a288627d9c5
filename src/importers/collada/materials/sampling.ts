import { type Document, type GLTF, TextureInfo } from '@gltf-transform/core';
import { KHRTextureTransform } from '@gltf-transform/extensions';
import type { ColladaFile } from '../collada-file.js';
import type { TextureUse } from './effect.js';

const { CLAMP_TO_EDGE, MIRRORED_REPEAT, REPEAT } = TextureInfo.WrapMode;
const WRAP_MODES = new Map<string | undefined, GLTF.TextureWrapMode>([
	['MIRROR', MIRRORED_REPEAT],
	['MIRROR_ONCE', MIRRORED_REPEAT],
	['CLAMP', CLAMP_TO_EDGE],
	['BORDER', CLAMP_TO_EDGE],
	['NONE', CLAMP_TO_EDGE],
]);

/** Wrapping and filters, and the tiling that Maya and 3ds Max put in `<extra>`. */
export function setSampling(document: Document, file: ColladaFile, info: TextureInfo, use: TextureUse): void {
	const setting = (name: string) => use.sampler?.child(name)?.text;
	info.setWrapS(WRAP_MODES.get(setting('wrap_s')) ?? REPEAT).setWrapT(WRAP_MODES.get(setting('wrap_t')) ?? REPEAT);
	const [magnify] = Object.entries(TextureInfo.MagFilter).filter(([name]) => name === setting('magfilter'));
	// Version 1.5 names the filter between mipmaps apart, and glTF has both in one.
	const minNames = [`${setting('minfilter')}_MIPMAP_${setting('mipfilter')}`, setting('minfilter')];
	const [minify] = minNames.flatMap((wanted) =>
		Object.entries(TextureInfo.MinFilter).filter(([name]) => name === wanted),
	);
	info.setMagFilter(magnify?.[1] ?? null).setMinFilter(minify?.[1] ?? null);

	const placement = (name: string) => file.number(use.element.find(name));
	const [repeatU = 1, repeatV = 1, offsetU = 0, offsetV = 0] = ['repeatU', 'repeatV', 'offsetU', 'offsetV'].map(
		placement,
	);
	if (placement('rotateUV'))
		file.warnings.addOnLine(
			use.element,
			'COLLADA_TEXTURE_TURN_DROPPED',
			'The rotation of a texture is ignored for',
			use.image.label,
		);
	if (repeatU === 1 && repeatV === 1 && offsetU === 0 && offsetV === 0) return;
	const transform = document.createExtension(KHRTextureTransform).createTransform();
	transform.setScale([repeatU, repeatV]).setOffset([offsetU, 1 - repeatV - offsetV]);
	info.setExtension(KHRTextureTransform.EXTENSION_NAME, transform);
}
