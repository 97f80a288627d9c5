import type { Texture } from '@gltf-transform/core';
import { option, type Phrase, phrase } from '../../extensions/diagnostics/phrase.js';
import { messageOf, RigError } from '../../extensions/diagnostics/rig-error.js';
import { quote } from '../../extensions/util/text.js';

/** The methods of a `sharp` instance that merging and splitting call. @internal */
interface ImagePipeline {
	toColourspace(name: 'srgb'): ImagePipeline;
	ensureAlpha(): ImagePipeline;
	raw(): ImagePipeline;
	png(): ImagePipeline;
	toBuffer(options: {
		resolveWithObject: true;
	}): Promise<{ data: Uint8Array; info: { width: number; height: number } }>;
}

/** The options of `sharp` that are passed to an encoder. @internal */
interface InputOptions {
	ignoreIcc?: boolean;
	raw?: { width: number; height: number; channels: 4 };
}

/** The part of `sharp` that merging and splitting use. Pass `sharp` itself, or in a browser `browserEncoder`. */
export type ImageEncoder = (input: Uint8Array, options: InputOptions) => ImagePipeline;

export interface ImageFacts {
	/** `png`, `jpeg`, or the name of a format that glTF does not allow. */
	format: string;
	width: number;
	height: number;
	hasAlpha: boolean;
}

/** The methods of a `sharp` instance that the importers and atlases call. @internal */
export interface ConverterPipeline {
	metadata(): Promise<ImageFacts>;
	toColourspace(name: 'srgb'): ConverterPipeline;
	ensureAlpha(): ConverterPipeline;
	removeAlpha(): ConverterPipeline;
	resize(width: number, height: number, options: { fit: 'fill' }): ConverterPipeline;
	raw(): ConverterPipeline;
	png(options?: { compressionLevel: number; adaptiveFiltering: boolean }): ConverterPipeline;
	jpeg(options: { quality: number; chromaSubsampling: '4:4:4' }): ConverterPipeline;
	webp(options: { quality: number; lossless?: boolean }): ConverterPipeline;
	toBuffer(): Promise<Uint8Array>;
	toBuffer(options: {
		resolveWithObject: true;
	}): Promise<{ data: Uint8Array; info: { width: number; height: number } }>;
}

/** The larger part of `sharp` that the importers and atlases use. `sharp` and `browserEncoder` both have it. */
export type ImageConverter = (input: Uint8Array, options?: InputOptions) => ConverterPipeline;

/** Four bytes a texel, as stored: no colour management. */
export interface Pixels {
	width: number;
	height: number;
	data: Uint8Array;
}

export function requireEncoder<T extends ImageEncoder>(encoder: T | undefined, job: string): T {
	if (encoder) return encoder;
	throw new RigError(
		'USAGE',
		`${job} needs an image encoder. Pass { encoder: sharp }, or in a browser { encoder: browserEncoder }.`,
	);
}

export async function decodeBytes(encoder: ImageEncoder, image: Uint8Array): Promise<Pixels> {
	const pipeline = encoder(image, { ignoreIcc: true }).toColourspace('srgb').ensureAlpha().raw();
	const { data, info } = await pipeline.toBuffer({ resolveWithObject: true });
	return { width: info.width, height: info.height, data };
}

export async function decodeImage(
	encoder: ImageEncoder,
	texture: Texture,
	pointer: string,
	remedy: Phrase = phrase`Save it as PNG, or merge with ${option('hide', 'none')}.`,
): Promise<Pixels> {
	try {
		return await decodeBytes(encoder, texture.getImage() ?? new Uint8Array());
	} catch (cause) {
		const name = quote(texture.getName() || texture.getURI() || texture.getMimeType());
		const reason = phrase`the image ${name} cannot be decoded (${messageOf(cause)}). ${remedy}`;
		throw new RigError('IMAGE_UNREADABLE', reason, { pointer, cause });
	}
}

export async function encodePng(
	encoder: ImageEncoder,
	{ width, height, data }: Pixels,
): Promise<Uint8Array<ArrayBuffer>> {
	const encoded = await encoder(data, { raw: { width, height, channels: 4 } })
		.png()
		.toBuffer({ resolveWithObject: true });
	return new Uint8Array(encoded.data);
}
