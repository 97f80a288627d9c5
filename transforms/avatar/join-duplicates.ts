// Stores an image or a material once, where a merge brought in one that is there already.
//
// The parts that were split from one character each carry its atlas and its material. Two count as one only if their
// names and all their content are equal. What the first file has is never removed, so its indices stay.
import { BufferUtils, type Document, type Material, type Property, type Texture } from '@gltf-transform/core';
import { linksTo, passthroughValuesOf } from '../../extensions/passthrough/properties.js';
import { describeTextureEntry } from '../../extensions/passthrough/texture-entries.js';
import { groupBy } from '../../extensions/util/collections.js';
import { listOwners } from '../edit/data.js';
import { disposeWithDependencies } from '../edit/extract.js';

/** How many duplicates were removed. */
export interface Duplicates {
	/** The number of images. */
	images: number;
	/** The number of materials. */
	materials: number;
}

/** `own` are the images and materials of the first file. */
export function joinDuplicates(document: Document, own: ReadonlySet<Property>): Duplicates {
	const root = document.getRoot();
	// Images come first, since materials are then compared without looking at their texels again.
	const images = joinEqual(root.listTextures(), own, canStandFor);
	// A clip or an expression that changes one material must not come to change its twin.
	const unreferenced = root.listMaterials().filter((material) => linksTo(material).length === 0);
	const materials = joinEqual(unreferenced, own, (first: Material, later) => first.equals(later));
	return { images, materials };
}

function joinEqual<T extends Property>(
	all: readonly T[],
	own: ReadonlySet<Property>,
	areEqual: (first: T, later: T) => boolean,
): number {
	let count = 0;
	for (const alike of groupBy(all, (each) => each.getName()).values()) {
		const staying: T[] = [];
		for (const later of alike) {
			const first = own.has(later) ? undefined : staying.find((each) => areEqual(each, later));
			if (!first) {
				staying.push(later);
				continue;
			}
			for (const owner of listOwners(later)) owner.swap(later, first);
			disposeWithDependencies([later], (child) => own.has(child));
			count++;
		}
	}
	return count;
}

/** Where an image was saved is no part of its content. */
function canStandFor(first: Texture, later: Texture): boolean {
	const [image, other] = [first.getImage(), later.getImage()];
	if (!image || !other || !BufferUtils.equals(image, other)) return false;
	if (!first.equals(later, new Set(['image', 'uri', 'extensions']))) return false;
	const known = new Set(describeCarried(first));
	return describeCarried(later).every((text) => text !== undefined && known.has(text));
}

/** What an image carries beside its bytes, as texts. One that cannot be compared is undefined. */
function describeCarried(texture: Texture): (string | undefined)[] {
	const blocks = texture.listExtensions().filter(({ propertyType }) => propertyType !== 'Passthrough');
	const values = passthroughValuesOf(texture).map((value) => {
		if (value.listLinks().length > 0) return undefined;
		return value.getContent().entry ? describeTextureEntry(value) : JSON.stringify(value.getContent());
	});
	return [...blocks.map(() => undefined), ...values.filter((text) => text !== '{}')];
}
