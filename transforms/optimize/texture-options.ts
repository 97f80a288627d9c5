export const TEXTURE_FORMATS = ['keep', 'webp'] as const;

export interface TextureOptions {
	/** The maximum width and height of an image, in pixels. Larger images are scaled down, keeping their aspect ratio. */
	textureSize?: number;
	/** `keep` (the default) leaves each image in its format. `webp` is lossy, and needs `EXT_texture_webp`. */
	textureFormat?: (typeof TEXTURE_FORMATS)[number];
}

export function changesTextures({ textureSize, textureFormat = 'keep' }: TextureOptions): boolean {
	return textureSize !== undefined || textureFormat !== 'keep';
}
