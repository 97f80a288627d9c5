// Finds and converts the images of an imported model. An embedded image comes first, then the file that is named, and
// then a PNG or JPEG of the same name.
import type { Document, Texture } from '@gltf-transform/core';
import { phrase } from '../../../extensions/diagnostics/phrase.js';
import type { Warnings } from '../../../extensions/diagnostics/warnings.js';
import { getOrCreate } from '../../../extensions/util/collections.js';
import { encodePath, safeFileName, splitPath } from '../../codec/file-names.js';
import { RESOURCE_ROOTS } from '../../codec/folder.js';
import type { ImportSource } from '../importer.js';
import { findImageFile } from './image-files.js';
import {
	type Gauge,
	type ImageOwner,
	isSeeThrough,
	type Mask,
	type Picture,
	packMetalRough,
	paintMask,
	toPicture,
} from './pictures.js';

const CAUSES = {
	IMAGE_MISSING: 'Images that are missing are skipped. Put them beside the model',
	IMAGE_FORBIDDEN: phrase`Images outside the model's folder and the working folder are skipped. Pass ${RESOURCE_ROOTS} for`,
	IMAGE_UNDECODABLE: 'Images that cannot be read or decoded are skipped. Save them as PNG or JPEG',
};

type Cause = keyof typeof CAUSES;

export interface ImageReference {
	/** Its path as its author's machine had it. */
	reference: string;
	embedded?: Uint8Array;
}

/** Loads each image once. One that cannot be had is a warning. */
export class ImageLoader {
	private readonly pictures = new Map<ImageOwner | string, Promise<Picture | undefined>>();
	private readonly textures = new Map<Picture, Texture>();

	constructor(
		private readonly document: Document,
		private readonly ownFolders: readonly string[],
		private readonly source: ImportSource,
		private readonly warnings: Warnings,
	) {}

	/** `locate` is called the first time that an image is asked for. */
	load<Owner extends ImageOwner>(image: Owner, locate: (image: Owner) => ImageReference): Promise<Picture | undefined> {
		return getOrCreate(this.pictures, image, () => this.read(image, locate(image)));
	}

	textureOf(picture: Picture): Texture {
		const { owner, bytes, mimeType, fileName } = picture;
		return getOrCreate(this.textures, picture, () =>
			this.document.createTexture(owner.label).setImage(bytes).setMimeType(mimeType).setURI(encodePath(fileName)),
		);
	}

	async masked(color: Picture | undefined, mask: Mask): Promise<Picture | undefined> {
		const { owner, fileName } = mask.picture;
		return paintMask(await this.source.loadEncoder(), color, mask).catch(() =>
			this.skip(owner, 'IMAGE_UNDECODABLE', fileName),
		);
	}

	/** An image whose texels cannot be read is judged by its channels. */
	async isSeeThrough(picture: Picture): Promise<boolean> {
		return isSeeThrough(await this.source.loadEncoder(), picture).catch(() => picture.hasAlpha);
	}

	async packed(rough: Gauge | undefined, metal: Gauge | undefined): Promise<Picture | undefined> {
		const picture = (rough ?? metal)?.picture;
		if (!picture) return undefined;
		return packMetalRough(await this.source.loadEncoder(), [rough, metal]).catch(() =>
			this.skip(picture.owner, 'IMAGE_UNDECODABLE', picture.fileName),
		);
	}

	private async read(image: ImageOwner, { reference, embedded }: ImageReference): Promise<Picture | undefined> {
		if (embedded) {
			const picture = await toPicture(await this.source.loadEncoder(), image, embedded, safeFileName(image.label));
			return picture ?? this.skip(image, 'IMAGE_UNDECODABLE', image.label);
		}
		const { picture, cause } = await this.readFile(image, reference);
		if (picture) return picture;
		// Whoever converts a folder of textures leaves the model's references as they were.
		for (const ending of ['png', 'jpg']) {
			const converted = (await this.readFile(image, reference.replace(/\.\w+$/, `.${ending}`))).picture;
			if (!converted) continue;
			this.warnings.addOnLine(image, 'IMAGE_SUBSTITUTED', `A .${ending} of the same name is used for`, reference);
			return converted;
		}
		return this.skip(image, cause, reference || image.label);
	}

	/** `cause` says why there is no picture. */
	private async readFile(image: ImageOwner, reference: string): Promise<{ picture?: Picture; cause: Cause }> {
		const found = await findImageFile(this.ownFolders, reference, this.source.folder);
		if (!found) return { cause: 'IMAGE_MISSING' };
		if (found === 'forbidden') return { cause: 'IMAGE_FORBIDDEN' };
		const { stem, ending } = splitPath(found.id);
		const picture = await getOrCreate(this.pictures, found.id, async () => {
			const bytes = await found.read().catch(() => undefined);
			return bytes && toPicture(await this.source.loadEncoder(), image, bytes, stem + ending);
		});
		return { picture, cause: 'IMAGE_UNDECODABLE' };
	}

	private skip(image: ImageOwner, cause: Cause, name: string): undefined {
		this.warnings.addOnLine(image, cause, CAUSES[cause], name);
		return undefined;
	}
}
