// Hides the body parts that content files cover.

import { type Document, type Material, Node, type Primitive, type Texture } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { avatarOf } from '../../extensions/gl-avatar/avatar.js';
import { groupBy } from '../../extensions/util/collections.js';
import { quote } from '../../extensions/util/text.js';
import { disposeChannel } from '../edit/channels.js';
import { disposeIfUnused, listOwners, unsharePrimitives } from '../edit/data.js';
import { listChannelsOn } from '../edit/nodes.js';
import { nameCopyToo } from '../edit/references.js';
import { cullTriangles, keepTriangles } from './hide-triangles.js';
import type { HidingCache } from './hiding-cache.js';
import type { ImageEncoder, Pixels } from './images.js';
import { colourOf, maskMaterial } from './mask-material.js';
import { bodyIdsOf, idTextureOf, listMaterialUses, type MaterialUse } from './material-uses.js';
import { isMappedAlike } from './uv-raster.js';

export const HIDE_CHOICES = ['texture', 'triangles', 'none'] as const;
export type HideMode = (typeof HIDE_CHOICES)[number];

export interface Hiding {
	/** By body id: 1 where some content file hides it. */
	hidden: Uint8Array;
	encoder: ImageEncoder;
	/** Every id texture and colour texture of the body, decoded before anything changed. */
	pixels: Map<Texture, Pixels>;
	cache: HidingCache;
}

export function listHiddenIds(contents: readonly Document[]): number[] {
	const hidden = contents.flatMap((content) =>
		(avatarOf(content)?.getVisibility() ?? []).flatMap((shown, id) => (shown === 0 && id < 256 ? id : [])),
	);
	return [...new Set(hidden)].sort((a, b) => a - b);
}

/** Returns how many triangles went, and the primitives that are then wholly visible. */
export async function removeHiddenTriangles(
	document: Document,
	{ hidden, pixels, cache }: Hiding,
): Promise<{ removed: number; whole: Set<Primitive> }> {
	const result = { removed: 0, whole: new Set<Primitive>() };
	for (const mesh of document.getRoot().listMeshes()) {
		if (!mesh.listPrimitives().some(bodyIdsOf)) continue;
		for (const primitive of unsharePrimitives(mesh)) {
			const table = bodyIdsOf(primitive);
			const ids = table && pixels.get(table);
			const culling =
				ids && (await cullTriangles(primitive, colourOf(primitive.getMaterial()).info, ids, hidden, cache));
			if (!culling) continue;
			result.removed += culling.removed;
			if (!culling.needsMask) result.whole.add(primitive);
			if (culling.corners.length === 0) for (const part of [...primitive.listTargets(), primitive]) part.dispose();
			else if (culling.removed > 0) keepTriangles(document, primitive, culling.corners);
		}
		if (mesh.listPrimitives().length > 0) continue;
		for (const node of listOwners(mesh).filter((owner) => owner instanceof Node)) {
			listChannelsOn(node.setSkin(null).setWeights([]))
				.filter((channel) => channel.getTargetPath() === 'weights')
				.forEach(disposeChannel);
		}
		mesh.dispose();
	}
	return result;
}

/** Returns the masked materials. `whole` are primitives that need no mask. */
export async function maskBody(
	document: Document,
	{ hidden, encoder, pixels, cache }: Hiding,
	whole: ReadonlySet<Primitive>,
): Promise<Material[]> {
	const jobs = planMasks(document, whole);
	for (const { material, table, uses } of jobs) {
		const [ids, { texture }] = [pixels.get(table), colourOf(material)];
		if (!ids) continue;
		await maskMaterial(document, encoder, cache, {
			material,
			primitives: uses.flatMap(({ primitive, holder }) => (holder === primitive ? primitive : [])),
			ids,
			hidden,
			colour: texture ? pixels.get(texture) : undefined,
		});
		const mapping = colourOf(uses[0]?.mappedAs ?? null).info;
		if (!texture && mapping) colourOf(material).info?.copy(mapping);
		disposeIfUnused(texture);
	}
	return jobs.map(({ material }) => material);
}

interface MaskJob {
	material: Material;
	table: Texture;
	uses: MaterialUse[];
}

/** Gives each body a material of its own, where it shares one with something that has other ids or none. */
function planMasks(document: Document, whole: ReadonlySet<Primitive>): MaskJob[] {
	const all = listMaterialUses(document).map((use) => (canMask(document, use) ? use : { ...use, table: null }));
	const usesOf = groupBy(all, ({ material }) => material);
	const jobs: MaskJob[] = [];
	for (const material of [...document.getRoot().listMaterials(), null]) {
		// Another extension may show a material that no primitive has.
		const ownTable = idTextureOf(material);
		if (material && ownTable && !usesOf.has(material) && listOwners(material).length > 0)
			jobs.push({ material, table: ownTable, uses: [] });

		const groups = groupBy(usesOf.get(material) ?? [], ({ table }) => table);
		const needed = [...groups].flatMap(([table, uses]) =>
			table && uses.some(({ primitive }) => !whole.has(primitive)) ? table : [],
		);
		if (needed.length === 0) continue;
		// The body keeps the material, and whatever shared it gets a copy.
		for (const [table, uses] of groups) {
			const isKeeper = material && table === needed[0];
			const own = isKeeper ? material : (material?.clone() ?? (table && document.createMaterial('body')));
			if (material && own && !isKeeper) nameCopyToo(document, material, own);
			for (const { holder } of uses) holder.setMaterial(own);
			if (own && table && needed.includes(table)) jobs.push({ material: own, table, uses });
		}
	}
	return jobs;
}

/** A mask is the colour texture's alpha, so that texture must lie on the mesh as the ids do. Warns where it does not. */
function canMask(document: Document, { primitive, material, table, mappedAs }: MaterialUse): boolean {
	const { texture, info } = colourOf(material);
	if (!table || !texture || mappedAs === undefined || isMappedAlike(primitive, info, colourOf(mappedAs).info))
		return true;
	const text = `The variant material ${quote(material?.getName() ?? '')} uses different UVs from the body-id texture, so it is not masked. Give it a body-id texture of its own.`;
	warn(document, 'VARIANT_NOT_MASKED', text);
	return false;
}
