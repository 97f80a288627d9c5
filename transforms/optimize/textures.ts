// Resizes and converts images with the stock `textureCompress`, under the guards that spare body ids and the images
// that a VRM needs as PNG or JPEG.
import type { Document, Texture } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { messageOf, RigError } from '../../extensions/diagnostics/rig-error.js';
import { listBodyIds } from '../../extensions/gl-avatar/avatar.js';
import { quoteAll } from '../../extensions/util/text.js';
import type { ImageEncoder } from '../avatar/images.js';
import { PRIVATE_MIME_TYPE } from '../protect/guard.js';
import { protect } from '../protect/protect.js';
import { sizeOfTexture } from './render-cost.js';
import { changesTextures, type TextureOptions } from './texture-options.js';

const CONVERTIBLE = /^image\/(png|jpeg|webp|avif)$/;

export async function shrinkTextures(
	document: Document,
	options: TextureOptions & { encoder?: ImageEncoder },
): Promise<void> {
	const { textureSize = Infinity, textureFormat, encoder } = options;
	if (!changesTextures(options)) return;
	const bodyIds = new Set(listBodyIds(document).map((ids) => ids.getBodyIdTexture()));
	const textures = document.getRoot().listTextures();
	const isDue = (texture: Texture) =>
		Math.max(...(sizeOfTexture(texture) ?? [0])) > textureSize ||
		(textureFormat === 'webp' && texture.getMimeType() !== 'image/webp');
	const due = new Set(textures.filter((texture) => !bodyIds.has(texture) && isDue(texture)));
	const stuck = [...due].filter((texture) => !CONVERTIBLE.test(texture.getMimeType()));
	if (stuck.length > 0) {
		const names = quoteAll(stuck.map((texture) => texture.getName() || texture.getURI() || texture.getMimeType()));
		warn(document, 'TEXTURE_SPARED', `Only PNG, JPEG, WebP and AVIF can be changed. These stay as they are: ${names}.`);
	}
	if (due.size === stuck.length) return;

	const { textureCompress } = await import('@gltf-transform/functions');
	const compress = textureCompress({
		// Without sharp, as in a browser, the stock function has an encoder of its own.
		encoder: encoder && 'format' in encoder ? encoder : undefined,
		targetFormat: textureFormat === 'webp' ? 'webp' : undefined,
		resize: textureSize < Infinity ? [textureSize, textureSize] : undefined,
	});
	// It would encode the others again, which only harms a lossy image.
	const others = new Map(textures.filter((each) => !due.has(each)).map((each) => [each, each.getMimeType()]));
	for (const texture of others.keys()) texture.setMimeType(PRIVATE_MIME_TYPE);
	try {
		await protect(compress)(document);
	} catch (cause) {
		throw new RigError('IMAGE_UNREADABLE', `an image cannot be converted (${messageOf(cause)}).`, { cause });
	} finally {
		for (const [texture, type] of others) texture.setMimeType(type);
	}
	await declareFormats(document);
}

/** The stock function has declared those of the images that it saw. */
async function declareFormats(document: Document): Promise<void> {
	const { EXTTextureAVIF, EXTTextureWebP } = await import('@gltf-transform/extensions');
	const textures = document.getRoot().listTextures();
	for (const [type, Extension] of [['image/webp', EXTTextureWebP] as const, ['image/avif', EXTTextureAVIF] as const]) {
		const extension = document.createExtension<InstanceType<typeof Extension>>(Extension).setRequired(true);
		if (!textures.some((texture) => texture.getMimeType() === type)) extension.dispose();
	}
}
