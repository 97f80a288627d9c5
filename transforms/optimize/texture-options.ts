export const TEXTURE_FORMATS = ['keep', 'webp'] as const;

export interface TextureOptions {
	/** The most texels on either side of an image. Larger ones are scaled down, and keep their shape. */
	textureSize?: number;
	/** `keep` (the default) leaves each image in its format. `webp` is lossy, and needs `EXT_texture_webp`. */
	textureFormat?: (typeof TEXTURE_FORMATS)[number];
}

export function changesTextures({ textureSize, textureFormat = 'keep' }: TextureOptions): boolean {
	return textureSize !== undefined || textureFormat !== 'keep';
}
