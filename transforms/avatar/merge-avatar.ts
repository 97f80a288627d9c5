// Merges an avatar's files. Every content file and the hiding are planned first, which is where a merge can be refused.
// The contents are then added in order, the covered body parts are hidden, and the gl_avatar data is removed together
// with whatever only it used.
import type { Document, Primitive, Property, Scene, Transform } from '@gltf-transform/core';
import * as v from 'valibot';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { avatarNodeOf, avatarOf, listBodyIds } from '../../extensions/gl-avatar/avatar.js';
import { GL_AVATAR } from '../../extensions/gl-avatar/properties.js';
import { hasUnknownExtension } from '../../extensions/passthrough/foreign-extension.js';
import { findExtension } from '../../extensions/property/definitions.js';
import { quote } from '../../extensions/util/text.js';
import {
	aDocument,
	aFunction,
	aNumber,
	aString,
	listOf,
	type OptionSchemas,
	oneOf,
	recordOf,
} from '../base/options.js';
import { taskOf } from '../base/task.js';
import { type Diagnosed, defineTransform, type Outcome, type Reporting } from '../base/transform.js';
import { mapEach } from '../base/work.js';
import type { BoneMap } from '../bones/bone-names.js';
import { aBoneMap } from '../bones/bone-names.js';
import { disposeClip } from '../edit/channels.js';
import { disposeIfUnused, listOwners } from '../edit/data.js';
import { disposeWithDependencies } from '../edit/extract.js';
import { describeShift, shiftToZero } from '../edit/negative-times.js';
import { listShownRoots } from '../rig/rig.js';
import { describeAbsentIds, listUsedIds } from './absent-ids.js';
import {
	HIDE_CHOICES,
	type HideMode,
	type Hiding,
	listHiddenIds,
	maskBody,
	removeHiddenTriangles,
} from './hide-body.js';
import { HidingCache } from './hiding-cache.js';
import type { ImageEncoder } from './images.js';
import { type Duplicates, joinDuplicates } from './join-duplicates.js';
import { ContentMerger, type MergedContent } from './merge-content.js';
import { type Attachment, isContentFile, planContents, planHiding } from './merge-plan.js';
import { applyMorphs, checkMorphs } from './morphs.js';

export interface MergeAvatarOptions extends Reporting<MergeAvatarReport> {
	/** gl_avatar content files, or ordinary exports whose bones are matched to the body's. They are not changed. */
	contents?: Document[];
	/** Whole models to attach to named nodes, after the contents are merged. */
	attach?: Attachment[];
	/** `sharp`, or `browserEncoder` in a browser. It is needed only if a content file hides body parts. */
	encoder?: ImageEncoder;
	/**
	 * How to hide covered body parts. `texture`, the default, makes them transparent. `triangles` also removes their
	 * triangles, and `none` leaves them visible.
	 */
	hide?: HideMode;
	/** For ordinary exports: maps their bones to the body's. It overrides automatic matching. */
	boneMap?: BoneMap;
	/** Morph weights by target name. Each is set on every mesh that has a target of that name. */
	morphs?: Record<string, number>;
}

export const MERGE_OPTIONS = {
	contents: listOf(aDocument),
	// Both members are needed, so another one is the caller's own and no slip.
	attach: listOf(v.object({ document: aDocument, node: aString }, 'an object with a document and a node')),
	encoder: aFunction,
	hide: oneOf(HIDE_CHOICES),
	boneMap: aBoneMap,
	morphs: recordOf(aNumber()),
} satisfies OptionSchemas<MergeAvatarOptions>;

export interface MergeAvatarReport extends Diagnosed {
	/** What was done with each merged file. */
	contents: MergedContent[];
	/** The body ids that were hidden. */
	hiddenIds: number[];
	/** The names of the materials that were given a mask to hide body parts. */
	maskedMaterials: string[];
	/** The number of hidden triangles that were removed. */
	trianglesRemoved: number;
	/** The number of meshes whose morph weights were set. */
	meshesMorphed: number;
	/** How many images and materials of the contents were already in the model, and are stored only once. */
	duplicates: Duplicates;
}

/**
 * Merges content files into a skeleton's document. The result is plain glTF, in which each content deforms with the
 * skeleton's joints and the body parts that it covers are hidden.
 *
 * @example
 * ```ts
 * const avatar = await io.read('body.glb');
 * await avatar.transform(mergeAvatar({ contents: [await io.read('coat.glb')], encoder: sharp }));
 * ```
 */
export function mergeAvatar(options: MergeAvatarOptions = {}): Transform {
	return mergeAvatarWith(options);
}

/** With one cache for many merges, each image is decoded once and each mask made once. */
export function mergeAvatarWith(options: MergeAvatarOptions, cache?: HidingCache): Transform {
	return defineTransform('mergeAvatar', MERGE_OPTIONS, options, (document, given) =>
		merge(document, given, cache ?? new HidingCache()),
	);
}

async function merge(
	document: Document,
	options: MergeAvatarOptions,
	cache: HidingCache,
): Promise<Outcome<MergeAvatarReport>> {
	const { contents = [], attach = [], hide = 'texture', morphs = {} } = options;
	const plans = planContents(document, contents, attach, options.boneMap);
	const sources = plans.map(({ source }) => source);
	checkMorphs(morphs, [document, ...sources]);
	const wantedIds = hide === 'none' ? [] : listHiddenIds(sources);
	const hiding = wantedIds.length > 0 ? await planHiding(document, plans, wantedIds, cache, options.encoder) : null;

	// Id 0 is the texture's background, which content files hide as a matter of course.
	if (!hiding && wantedIds.some((id) => id > 0))
		warn(
			document,
			'NO_BODY_IDS',
			'A content file hides body parts, but no file has a body-id texture. Nothing is hidden.',
		);
	const usedIds = hiding ? await listUsedIds([document, ...sources], hiding.encoder, cache) : [];
	for (const { source, label } of plans) {
		const text = describeAbsentIds('it', listHiddenIds([source]), usedIds);
		if (text) warn(document, 'BODY_ID_ABSENT', text, { file: label });
	}
	for (const clip of document.getRoot().listAnimations()) {
		const shift = shiftToZero(document, clip);
		if (shift > 0) warn(document, 'KEY_TIME_NEGATIVE', `Clip ${quote(clip.getName())} ${describeShift(shift)}`);
	}
	const isLoneContent = plans.length === 0 && isContentFile(document);
	if (isLoneContent)
		warn(
			document,
			'CONTENT_WITHOUT_SKELETON',
			'This is a gl_avatar content file with no skeleton file before it, so the output is still a content file.',
		);
	const spent = [document, ...sources].flatMap(listAvatarOnlyProperties);
	const report: Outcome<MergeAvatarReport> = {
		contents: [],
		hiddenIds: wantedIds.filter((id) => usedIds.includes(id)),
		maskedMaterials: [],
		trianglesRemoved: 0,
		meshesMorphed: 0,
		duplicates: { images: 0, materials: 0 },
	};
	const own = new Set<Property>([...document.getRoot().listTextures(), ...document.getRoot().listMaterials()]);
	if (plans.length > 0) {
		const merger = new ContentMerger(document, sceneOf(document));
		report.contents = await taskOf(document).run(mapEach(plans, (plan) => merger.add(plan)));
		if (hiding) await taskOf(document).stage('hiding the body');
		if (hiding) Object.assign(report, await hideBody(document, hide, hiding, merger));
		spent.push(...spent.flatMap((property) => merger.copiesOf(property)), ...merger.replaced);
	}
	report.meshesMorphed = applyMorphs(document, morphs);
	if (!isLoneContent) removeAvatarData(document, spent);
	if (plans.length > 0) report.duplicates = joinDuplicates(document, own);
	return report;
}

export function sceneOf(document: Document): Scene {
	const root = document.getRoot();
	const existing = root.getDefaultScene() ?? root.listScenes()[0];
	if (existing) return existing;
	const roots = listShownRoots(document);
	const scene = document.createScene();
	for (const node of roots) scene.addChild(node);
	root.setDefaultScene(scene);
	return scene;
}

async function hideBody(
	document: Document,
	mode: HideMode,
	hiding: Hiding,
	merger: ContentMerger,
): Promise<Partial<Outcome<MergeAvatarReport>>> {
	for (const [texture, pixels] of [...hiding.pixels])
		for (const copy of merger.copiesOf(texture)) hiding.pixels.set(copy, pixels);
	const { removed, whole } =
		mode === 'triangles' ? await removeHiddenTriangles(document, hiding) : { removed: 0, whole: new Set<Primitive>() };
	for (const clip of removed > 0 ? document.getRoot().listAnimations() : [])
		if (clip.listChannels().length === 0) disposeClip(clip);
	const materials = await maskBody(document, hiding, whole);
	return { trianglesRemoved: removed, maskedMaterials: materials.map((material) => material.getName()) };
}

/** What may be left without a use once gl_avatar is gone: joint lists, texture overrides and id textures. */
function listAvatarOnlyProperties(document: Document): Property[] {
	const avatar = avatarOf(document);
	const overrides = avatar?.listLookNames().map((name) => avatar.getLook(name)) ?? [];
	return [
		...(avatar?.listSkinNames().map((name) => avatar.getSkin(name)) ?? []),
		...document
			.getRoot()
			.listNodes()
			.flatMap((node) => avatarNodeOf(node)?.listKeptSkins() ?? []),
		...overrides,
		...listBodyIds(document).map((ids) => ids.getBodyIdTexture()),
	].filter((property) => property !== null);
}

function removeAvatarData(document: Document, spent: readonly Property[]): void {
	findExtension(document, GL_AVATAR)?.dispose();
	// An unknown extension may count on the order of materials and textures.
	const isPinned = (property: Property) => property.propertyType !== 'Skin' && hasUnknownExtension(document);
	const isSpent = (property: Property) =>
		property.getGraph() === document.getGraph() && listOwners(property).length === 0;
	disposeWithDependencies(
		spent.filter((property) => isSpent(property) && !isPinned(property)),
		isPinned,
	);
	if (!hasUnknownExtension(document)) document.getRoot().listAccessors().forEach(disposeIfUnused);
}
