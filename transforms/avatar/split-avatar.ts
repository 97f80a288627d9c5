// Splits a copy of the character, so that the source stays as it is. A lone garment is first merged onto its skeleton
// file. The copy is repaired, its parts are chosen, and each part's hidden body ids are worked out while all are still
// in place. Each part is then cut out into a content file, and what is left is the skeleton file.
import type { Document, Material, Node } from '@gltf-transform/core';
import * as v from 'valibot';
import { gatherDiagnostics, warn } from '../../extensions/diagnostics/diagnostic.js';
import { fileOption, option, phrase } from '../../extensions/diagnostics/phrase.js';
import { inFile, RigError } from '../../extensions/diagnostics/rig-error.js';
import { avatarNodeOf, avatarOf, GLAvatar } from '../../extensions/gl-avatar/avatar.js';
import { type Avatar, GL_AVATAR } from '../../extensions/gl-avatar/properties.js';
import { NamePool, quote, quoteAll } from '../../extensions/util/text.js';
import { copyOfDocument } from '../base/copy.js';
import {
	aBoolean,
	aDocument,
	aFunction,
	aString,
	checkOptions,
	listOf,
	type OptionSchemas,
	recordOf,
	requireDocument,
} from '../base/options.js';
import { assignTask, type Task, taskOf, WATCHING_OPTIONS, type Watching } from '../base/task.js';
import { type Diagnosed, fileOf, type Outcome } from '../base/transform.js';
import { aBoneMap, type BoneMap } from '../bones/bone-names.js';
import { extractProperties } from '../edit/extract.js';
import { hasWildcard, matchNames } from '../edit/name-glob.js';
import { repairDocument } from '../repair/repair-rig.js';
import { listDepthFirst } from '../rig/rig.js';
import { sortWeights } from '../skin/sort-weights.js';
import { describeAbsentIds } from './absent-ids.js';
import { Body } from './body-ids.js';
import type { ImageEncoder } from './images.js';
import { hasLinks } from './links.js';
import { sceneOf } from './merge-avatar.js';
import { ContentMerger } from './merge-content.js';
import { planContents } from './merge-plan.js';
import { assignToParts, chooseAttachmentNodes, chooseParts, largest, type Part } from './split-choice.js';
import { ExposedNames, splitPart, surveyWhole } from './split-part.js';

export interface SplitAvatarOptions extends Watching {
	/**
	 * Names or globs of the nodes that each become a content file. If none of `parts`, `props` and `looks` is given,
	 * every skinned mesh except the largest does.
	 */
	parts?: string[];
	/** Splits off each unskinned mesh that is parented to a joint. */
	props?: boolean;
	/** Puts all the parts into one content file of this name. Use the same name in `hides`. */
	joinAs?: string;
	/** Splits nothing off, so that a character of several meshes becomes a skeleton file with all of them. */
	skeletonOnly?: boolean;
	/**
	 * Treats the document as a garment with no body. All its meshes become content for this skeleton file, with bones
	 * matched as in a merge.
	 */
	skeleton?: Document;
	/** With `skeleton`: maps the garment's bones to the body's. */
	boneMap?: BoneMap;
	/**
	 * Extra attachment nodes for the skeleton file to expose. Each key is the name to expose, and its value is a node's
	 * name or a glob that matches one node. A glob that is its own key, as in `{ '*Hand': '*Hand' }`, exposes every match
	 * under its own name.
	 */
	places?: Record<string, string>;
	/** A PNG with the body id in its red channel, or `auto` to make one from the joints. */
	bodyIds?: Uint8Array | ArrayBuffer | 'auto';
	/** The material that a `bodyIds` image is for. By default, that of the body's largest primitive. */
	bodyMaterial?: string;
	/**
	 * For each part, the ids or names of the body parts that it hides, or `auto` for those that it covers. `auto` alone
	 * applies to every part, and is the default with `bodyIds: 'auto'`. Any name may be a glob.
	 */
	hides?: Record<string, (number | string)[] | 'auto'> | 'auto';
	/**
	 * Names or globs of materials. Each becomes a texture override: a content file that replaces the textures of the
	 * material of that name.
	 */
	looks?: string[];
	/** Who made the content. Each content file has it in `asset.extras`. */
	author?: string;
	/** The content's licence, such as `CC-BY-4.0`. Each content file has it in `asset.extras`. */
	license?: string;
	/** `sharp`, or `browserEncoder` in a browser. It is needed only for `auto`. */
	encoder?: ImageEncoder;
}

const isImage = (value: unknown): value is Uint8Array | ArrayBuffer =>
	value instanceof Uint8Array || value instanceof ArrayBuffer;

/** `auto`, or what the schema takes. A union would not say where in a value the fault lies. */
const autoOr = (schema: v.GenericSchema) => v.lazy((input) => (input === 'auto' ? v.literal('auto') : schema));
const aBodyPart = v.union([v.number(), v.string()], 'a body id or the name of a body part');

export const SPLIT_OPTIONS = {
	parts: listOf(aString),
	props: aBoolean,
	joinAs: aString,
	skeletonOnly: aBoolean,
	skeleton: aDocument,
	boneMap: aBoneMap,
	places: recordOf(aString),
	bodyIds: autoOr(v.custom(isImage, 'a Uint8Array, an ArrayBuffer or "auto"')),
	bodyMaterial: aString,
	hides: autoOr(recordOf(v.nullish(autoOr(listOf(aBodyPart))))),
	looks: listOf(aString),
	author: aString,
	license: aString,
	encoder: aFunction,
} satisfies OptionSchemas<SplitAvatarOptions>;

export interface AvatarContent {
	/** The name of its node or material, made unique. */
	name: string;
	/** The content file. */
	document: Document;
	/** The body ids that it hides. */
	hiddenIds: number[];
}

export interface SplitAvatarResult extends Diagnosed {
	/** The skeleton file. */
	skeleton: Document;
	/** One content file for each part and each texture override. */
	contents: AvatarContent[];
}

/**
 * Splits a dressed character into a gl_avatar skeleton file and content files, which `mergeAvatar` puts together
 * again. The document is not changed.
 *
 * @example
 * ```ts
 * const { skeleton, contents } = await splitAvatar(document, { parts: ['Coat'], bodyIds: 'auto', encoder: sharp });
 * await io.write('skeleton.glb', skeleton);
 * for (const { name, document } of contents) await io.write(`${name}.glb`, document);
 * ```
 */
export async function splitAvatar(document: Document, options: SplitAvatarOptions = {}): Promise<SplitAvatarResult> {
	requireDocument('splitAvatar', document);
	const given = checkOptions('splitAvatar', { ...SPLIT_OPTIONS, ...WATCHING_OPTIONS }, options);
	return taskOf(document).nest(given, 'splitAvatar', fileOf(document), (task) => splitCopy(document, given, task));
}

async function splitCopy(document: Document, given: SplitAvatarOptions, task: Task): Promise<SplitAvatarResult> {
	try {
		checkSplittable(document, given);
		const skeleton = assignTask(copyOfDocument(given.skeleton ?? document), task);
		const { result, diagnostics } = await gatherDiagnostics(skeleton, () => split(document, skeleton, given));
		// The parts were cut from the skeleton while its logger was the gathering one.
		for (const content of result.contents) content.document.setLogger(skeleton.getLogger());
		return { ...result, diagnostics };
	} catch (error) {
		throw inFile(error, fileOf(document));
	}
}

function checkSplittable(source: Document, options: SplitAvatarOptions): void {
	if (hasLinks(source))
		throw new RigError('AVATAR_LINK', 'this is a content file already.', { pointer: `/extensions/${GL_AVATAR}` });
	if (options.bodyMaterial !== undefined && !isImage(options.bodyIds)) {
		const image = fileOption('bodyIds', { inMemory: 'as an image' });
		throw new RigError('USAGE', phrase`${option('bodyMaterial')} needs ${image}.`);
	}
	if (options.boneMap && !options.skeleton)
		throw new RigError('USAGE', phrase`${option('boneMap')} needs ${option('skeleton')}.`);
	const choice = (['parts', 'props', 'looks', 'joinAs', 'skeleton'] as const).find((name) => options[name]);
	if (options.skeletonOnly && choice)
		throw new RigError(
			'USAGE',
			phrase`${option('skeletonOnly')} splits nothing off, so it cannot go with ${option(choice)}.`,
		);
}

/** `skeleton` starts as a copy of the source, or of the given skeleton, and is left without the parts. */
async function split(
	source: Document,
	skeleton: Document,
	options: SplitAvatarOptions,
): Promise<Outcome<SplitAvatarResult>> {
	const avatar = (avatarOf(skeleton) ?? skeleton.createExtension(GLAvatar).createAvatar())
		.setType('skeleton')
		.setDialect(2);
	skeleton.getRoot().setExtension(GL_AVATAR, avatar);
	const exposed = new ExposedNames(avatar);
	const candidates = options.skeleton ? await dress(skeleton, source, options.boneMap) : skeleton.getRoot().listNodes();
	// Each file must be valid alone.
	repairDocument(skeleton);
	await skeleton.transform(sortWeights());
	const parts = chooseParts(skeleton, candidates, options);
	const hasOtherAim = options.skeletonOnly || options.looks?.length || options.bodyIds || options.places;
	if (parts.length === 0 && !hasOtherAim) {
		const names = quoteAll(candidates.filter((node) => node.getMesh()).map((node) => node.getName()));
		warn(
			skeleton,
			'NOTHING_TO_SPLIT',
			phrase`Nothing is split off. Name a node with ${option('parts')}; those with a mesh are: ${names}.`,
		);
	}
	const partNodes = new Set(listDepthFirst(parts.flatMap(({ roots }) => roots)));
	const staying = skeleton
		.getRoot()
		.listNodes()
		.filter((node) => !partNodes.has(node));
	const bodySkin = largest(staying.filter((node) => node.getSkin()))?.getSkin();
	if (bodySkin && avatar.listSkinNames().length === 0) exposed.exposeJoints(new Set(), bodySkin);
	for (const [name, node] of chooseAttachmentNodes(staying, options.places ?? {})) avatar.setNode(name, node);

	const body = new Body(skeleton, avatar, partNodes, options.encoder);
	const hadIds = body.hasIds;
	const hidden = await chooseHiddenIds(body, parts, options);
	const hidesAny = hidden.some((ids) => ids.length > 0);
	const usedIds = hidesAny ? await body.listUsedIds() : [];
	for (const [index, { name }] of parts.entries()) {
		const text = describeAbsentIds(quote(name), hidden[index], usedIds);
		if (text) warn(skeleton, 'BODY_ID_ABSENT', text, { option: 'hides' });
	}
	const names = new NamePool();
	const contents: AvatarContent[] = [];
	for (const material of chooseOverriddenMaterials(source, options.looks ?? [])) {
		const document = await extractTextureOverride(source, material);
		contents.push({ name: names.claim(material.getName()), document, hiddenIds: [] });
	}
	const whole = surveyWhole(skeleton);
	for (const [index, { name, roots }] of parts.entries()) {
		await taskOf(skeleton).stage('cutting parts', index / parts.length);
		const [document, hiddenIds] = [await splitPart(whole, exposed, roots), hidden[index]];
		avatarOf(document)?.setVisibility(
			Array.from({ length: Math.max(-1, ...hiddenIds) + 1 }, (_, id) => Number(!hiddenIds.includes(id))),
		);
		contents.push({ name: names.claim(name || 'part'), document, hiddenIds });
	}
	for (const { document } of contents) addCredits(document, options);
	markExposedSkins(skeleton, avatar);
	const needsNewIds = hidesAny && !hadIds && !options.bodyIds;
	if (options.skeleton && (exposed.hasGrown || needsNewIds)) {
		warn(
			skeleton,
			'SKELETON_EXTENDED',
			'The content needs bones or names that the given skeleton does not expose. Use the new skeleton file with it.',
			{ option: 'skeleton' },
		);
	}
	return { skeleton, contents };
}

function addCredits(document: Document, { author, license }: SplitAvatarOptions): void {
	if (author || license)
		document.getRoot().getAsset().extras = { ...(author && { author }), ...(license && { license }) };
}

/** Merges a garment in, and returns its nodes. */
async function dress(skeleton: Document, garment: Document, boneMap?: BoneMap): Promise<Node[]> {
	const own = new Set(skeleton.getRoot().listNodes());
	const [plan] = planContents(skeleton, [garment], [], boneMap);
	await new ContentMerger(skeleton, sceneOf(skeleton)).add(plan);
	return skeleton
		.getRoot()
		.listNodes()
		.filter((node) => !own.has(node));
}

async function chooseHiddenIds(
	body: Body,
	parts: readonly Part[],
	{ bodyIds, bodyMaterial, hides = {} }: SplitAvatarOptions,
): Promise<number[][]> {
	const given = assignToParts(parts, hides === 'auto' ? {} : hides);
	const wishes = given.map((wish) => wish ?? (hides === 'auto' || bodyIds === 'auto' ? 'auto' : []));
	if (isImage(bodyIds)) body.setIds(new Uint8Array(bodyIds), bodyMaterial);
	else if (bodyIds === 'auto' || (!body.hasIds && wishes.some((wish) => wish.length > 0))) await body.paintIds();
	const hidden: number[][] = [];
	for (const [index, wish] of wishes.entries()) {
		hidden.push(
			wish === 'auto' ? await body.listCoveredIds(new Set(listDepthFirst(parts[index].roots))) : body.resolveIds(wish),
		);
	}
	return hidden;
}

/** The first material of each name that a glob matches. */
function chooseOverriddenMaterials(source: Document, globs: readonly string[]): Material[] {
	const materials = source.getRoot().listMaterials();
	const names = materials.map((material) => material.getName());
	const chosen: string[] = [];
	for (const glob of globs) {
		// A texture override finds its material by name, so a glob passes over those that have none.
		const matched = matchNames(glob ? names.filter(Boolean) : names, glob);
		if (matched.length === 0) {
			const cause = `no material ${hasWildcard(glob) ? 'matches' : 'is named'} ${quote(glob)}`;
			throw new RigError('UNKNOWN_NAME', `${cause}. The model has: ${quoteAll(names)}.`);
		}
		chosen.push(...matched.filter((name) => name === glob || !(chosen.includes(name) || globs.includes(name))));
	}
	return chosen.map((name) => materials[names.indexOf(name)]);
}

async function extractTextureOverride(source: Document, material: Material): Promise<Document> {
	const name = material.getName();
	const { document, copyOf } = await extractProperties(source, [material]);
	const avatar = document.createExtension(GLAvatar).createAvatar().setType('skin').setLook(name, copyOf(material));
	document.getRoot().setExtension(GL_AVATAR, avatar);
	return document;
}

/** The format's own loader discards a skin that no node names. */
function markExposedSkins(document: Document, avatar: Avatar): void {
	const nodes = document.getRoot().listNodes();
	const named = new Set(nodes.flatMap((node) => [node.getSkin(), ...(avatarNodeOf(node)?.listKeptSkins() ?? [])]));
	const unnamed = avatar
		.listSkinNames()
		.flatMap((name) => avatar.getSkin(name) ?? [])
		.filter((skin) => !named.has(skin));
	const holder = nodes.find((node) => node.getSkin()) ?? nodes[0];
	if (unnamed.length === 0 || !holder) return;
	const block = avatarNodeOf(holder) ?? document.createExtension(GLAvatar).createAvatarNode();
	for (const skin of unnamed) block.addKeptSkin(skin);
	holder.setExtension(GL_AVATAR, block);
}
