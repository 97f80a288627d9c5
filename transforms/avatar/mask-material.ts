// Hides body parts in a material. Its colour texture gets alpha 0 wherever the nearest body id is hidden. An opaque
// material becomes a masked one, so all its other alpha, in the texture, the factor and the vertex colours, is set to
// 1.
import type {
	Document,
	ExtensionProperty,
	Material,
	Primitive,
	Texture,
	TextureInfo,
	vec4,
} from '@gltf-transform/core';
import { accessorLike, replaceAttribute } from '../edit/data.js';
import { flagUsedIds } from './absent-ids.js';
import { maskVrm0Material, warnOfMovingMask } from './foreign/toon-materials.js';
import type { HidingCache } from './hiding-cache.js';
import { encodePng, type ImageEncoder, type Pixels } from './images.js';

const SPECULAR_GLOSSINESS = 'KHR_materials_pbrSpecularGlossiness';
const CUTOFF = 0.5;

interface SpecularGlossiness extends ExtensionProperty {
	getDiffuseTexture(): Texture | null;
	getDiffuseTextureInfo(): TextureInfo | null;
	setDiffuseTexture(texture: Texture): unknown;
	getDiffuseFactor(): vec4;
	setDiffuseFactor(factor: vec4): unknown;
}

/** The texture whose alpha decides what is drawn, in either material model. */
export function colourOf(material: Material | null): { texture: Texture | null; info: TextureInfo | null } {
	const old = material?.getExtension<SpecularGlossiness>(SPECULAR_GLOSSINESS);
	if (old) return { texture: old.getDiffuseTexture(), info: old.getDiffuseTextureInfo() };
	return { texture: material?.getBaseColorTexture() ?? null, info: material?.getBaseColorTextureInfo() ?? null };
}

/** Alpha that the material ignored must not start to cut holes. */
function ignoresAlpha(material: Material): boolean {
	return (
		material.getAlphaMode() === 'OPAQUE' || (material.getAlphaMode() === 'MASK' && material.getAlphaCutoff() === 0)
	);
}

/** The colour texture, or white where there is none, with alpha 0 where the nearest texel of `ids` is hidden. */
function maskPixels(colour: Pixels | undefined, ids: Pixels, hidden: Uint8Array, makeOpaque: boolean): Pixels {
	const { width, height } = colour ?? ids;
	const data = colour ? new Uint8Array(colour.data) : new Uint8Array(width * height * 4).fill(255);
	const columns = Uint32Array.from({ length: width }, (_, x) => Math.floor(((x + 0.5) * ids.width) / width));
	for (let y = 0; y < height; y++) {
		const row = Math.floor(((y + 0.5) * ids.height) / height) * ids.width;
		for (let x = 0; x < width; x++) {
			const id = ids.data[(row + columns[x]) * 4];
			if (hidden[id]) data[(y * width + x) * 4 + 3] = 0;
			else if (makeOpaque) data[(y * width + x) * 4 + 3] = 255;
		}
	}
	return { width, height, data };
}

export interface Mask {
	material: Material;
	primitives: Primitive[];
	colour: Pixels | undefined;
	ids: Pixels;
	hidden: Uint8Array;
}

export async function maskMaterial(
	document: Document,
	encoder: ImageEncoder,
	cache: HidingCache,
	{ material, primitives, colour, ids, hidden }: Mask,
): Promise<void> {
	const wasOpaque = ignoresAlpha(material);
	// An id that no texel has makes no other mask.
	const used = await flagUsedIds(ids, cache);
	const effect = used.map((isUsed, id) => isUsed & hidden[id]).join('');
	const image = await cache.array(['mask', colour, ids, effect, wasOpaque], () =>
		encodePng(encoder, maskPixels(colour, ids, hidden, wasOpaque)),
	);
	const oldModel = material.getExtension<SpecularGlossiness>(SPECULAR_GLOSSINESS)?.clone();
	if (oldModel) {
		const shared = material.getExtension(SPECULAR_GLOSSINESS);
		material.setExtension(SPECULAR_GLOSSINESS, oldModel);
		if (shared?.listParents().length === 0) shared.dispose();
	}
	const { texture: old } = colourOf(material);
	// The root is one owner, and this slot the other.
	const isOwn = old && document.getGraph().listParentEdges(old).length === 2;
	const texture = isOwn
		? old
		: document.createTexture(old?.getName() ?? '').setExtras(structuredClone(old?.getExtras() ?? {}));
	const stem = old?.getURI().replace(/\.[^./]*$/, '');
	texture
		.setImage(image)
		.setMimeType('image/png')
		.setURI(stem ? `${stem}-masked.png` : '');
	if (oldModel) oldModel.setDiffuseTexture(texture);
	else material.setBaseColorTexture(texture);
	maskVrm0Material(document, material, texture, wasOpaque ? CUTOFF : undefined);
	warnOfMovingMask(document, material);
	if (!wasOpaque) return;

	material.setAlphaMode('MASK').setAlphaCutoff(CUTOFF).setAlpha(1);
	const [red, green, blue] = oldModel?.getDiffuseFactor() ?? [1, 1, 1];
	oldModel?.setDiffuseFactor([red, green, blue, 1]);
	for (const primitive of primitives) makeVertexColoursOpaque(document, primitive);
}

function makeVertexColoursOpaque(document: Document, primitive: Primitive): void {
	const colours = primitive.getAttribute('COLOR_0');
	const array = colours?.getType() === 'VEC4' && colours.getArray()?.slice();
	if (!colours || !array) return;
	const full = colours.getNormalized() ? 256 ** array.BYTES_PER_ELEMENT - 1 : 1;
	if (colours.getMin([])[3] === full) return;
	for (let at = 3; at < array.length; at += 4) array[at] = full;
	replaceAttribute(primitive, 'COLOR_0', accessorLike(document, colours, array, colours.getNormalized()));
}
