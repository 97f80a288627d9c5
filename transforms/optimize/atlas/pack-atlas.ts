// Gives compatible materials one material and one set of images, so that their primitives can be joined.
//
// 1. Materials that must stay as they are are set aside (holds.ts), and the others are sorted into groups (groups.ts).
// 2. The factors in which a group's members differ become changes to their texels (tones.ts).
// 3. What their triangles read of their maps is cut into charts and packed (plan.ts, sheets.ts, layout.ts).
// 4. Every image is painted and saved (paint.ts, encode.ts). Only then is the document changed (rewrite.ts).
import { BufferUtils, type Document, type Node } from '@gltf-transform/core';
import { EXTTextureWebP } from '@gltf-transform/extensions';
import { groupBy } from '../../../extensions/util/collections.js';
import { NamePool } from '../../../extensions/util/text.js';
import { type ImageConverter, requireEncoder } from '../../avatar/images.js';
import { taskOf } from '../../base/task.js';
import { disposeIfUnused, listPrimitives } from '../../edit/data.js';
import { disposeIdleExtensions } from '../../edit/extract.js';
import { isReferenced } from '../../protect/references.js';
import type { TextureOptions } from '../texture-options.js';
import { type Encoded, encodeImage } from './encode.js';
import { groupMembers } from './groups.js';
import { findHold } from './holds.js';
import { createMapReader, type Member, type Slot } from './maps.js';
import { findUsedCells, paintImage } from './paint.js';
import { findUvStep, type Plan, planAll } from './plan.js';
import {
	type Atlas,
	type AtlasImage,
	type AtlasReport,
	explainGroups,
	noteApart,
	warnOfGrowth,
	weighImages,
} from './report.js';
import { type NewMap, rewriteGroup } from './rewrite.js';

export interface AtlasOptions extends TextureOptions {
	encoder?: ImageConverter;
	/** A material that only these nodes have stays as it is. */
	kept?: ReadonlySet<Node>;
}

type Painted = Encoded & Omit<AtlasImage, 'slots'> & { slots: Slot[]; set: number };

async function paintAll(
	{ layouts = [] }: Plan,
	options: AtlasOptions,
	beforeImage: () => Promise<void>,
): Promise<Painted[]> {
	const painted: Painted[] = [];
	for (const [set, layout] of layouts.entries()) {
		const encoder = requireEncoder(options.encoder, 'packing an atlas');
		const used = findUsedCells(layout);
		for (const slots of layout.layer.images) {
			await beforeImage();
			const pixels = await paintImage(encoder, layout, used, slots);
			const uses = layout.layer.sheets.flatMap(({ sources }) => slots.flatMap((slot) => sources.get(slot)?.use ?? []));
			const sources = [...new Set(uses.map(({ texture }) => texture))];
			const encoded = await encodeImage(encoder, pixels, {
				sources,
				density: layout.density,
				isWebpWanted: options.textureFormat === 'webp',
			});
			const twin = painted.find((each) => each.set === set && BufferUtils.equals(each.image, encoded.image));
			if (twin) twin.slots.push(...slots);
			else painted.push({ ...encoded, slots: [...slots], set, width: pixels.width, height: pixels.height });
		}
	}
	return painted;
}

function applyPlan(document: Document, plan: Plan, painted: readonly Painted[], names: NamePool): Atlas {
	const { members, toning, layouts } = plan;
	const from = members.map(({ material }) => material.getName());
	// VRM 0's entry for the first material repeats its name.
	const name = members.length > 1 && !isReferenced(members[0].material) ? names.claim('atlas') : from[0];
	const maps = painted.flatMap(({ image, mimeType, slots, set }): NewMap[] => {
		if (mimeType === 'image/webp') document.createExtension(EXTTextureWebP).setRequired(true);
		const label = `${name}_${slots[0].name.replace(/Texture$/, '')}`;
		const texture = document.createTexture(label).setImage(image).setMimeType(mimeType);
		return slots.map((slot) => ({ slot, texture, set }));
	});
	rewriteGroup(document, members, toning, layouts && { layouts, maps }).setName(name);
	return {
		material: name,
		from,
		images: painted.map(({ slots, width, height, error }) => ({
			slots: slots.map((slot) => slot.name),
			width,
			height,
			error,
		})),
		density: Math.min(1, ...(layouts ?? []).map(({ density }) => density)),
	};
}

/**
 * Packs the maps and flat colours of compatible materials into atlases, and gives their primitives one material and
 * new UVs. No vertex is moved, added or reordered. `uvStep` is the coarsest grid to which those UVs may be rounded.
 *
 * @example
 * ```ts
 * const { report } = await packAtlas(document, { encoder: sharp });
 * ```
 */
export async function packAtlas(
	document: Document,
	options: AtlasOptions = {},
): Promise<{ report: AtlasReport; uvStep: number }> {
	const root = document.getRoot();
	const weight = weighImages(document);
	const names = new NamePool(root.listMaterials().map((material) => material.getName()));
	const listUsers = () => groupBy(listPrimitives(document), (primitive) => primitive.getMaterial());
	const readMaps = createMapReader();
	// A primitive without a material is drawn with a new one's defaults.
	const standIn = document.createMaterial('default');
	try {
		const members = [...listUsers()].map(([own, primitives]): Member => {
			const material = own ?? standIn;
			return { material, primitives, maps: readMaps(material) };
		});
		const holds = new Map(members.map((member) => [member, findHold(document, member, options.kept ?? new Set())]));
		const groups = groupMembers(members.filter((member) => !holds.get(member)));
		const plans = planAll(groups, options.textureSize);
		for (const [member, reason] of explainGroups(groups, plans)) holds.set(member, reason);
		const apart = [...holds].flatMap(([{ material }, reason]) =>
			reason && members.length > 1 ? [{ material: material.getName(), reason }] : [],
		);

		const painted: Painted[][] = [];
		const task = taskOf(document);
		for (const [index, plan] of plans.entries())
			painted.push(await paintAll(plan, options, () => task.stage('painting an atlas', index / plans.length)));
		const atlases = plans.map((plan, index) => applyPlan(document, plan, painted[index], names));
		if (plans.length > 0) disposeIdleExtensions(document);
		const report = { materials: { before: members.length, after: listUsers().size }, atlases, apart };
		noteApart(document, report);
		warnOfGrowth(document, weight, options);
		return { report, uvStep: findUvStep(plans) };
	} finally {
		disposeIfUnused(standIn);
	}
}
