// Which files are an avatar, and which can be worn on which.
import { dirname } from 'node:path';
import type { Document, Node } from '@gltf-transform/core';
import { avatarOf } from '../../../extensions/gl-avatar/avatar.js';
import { exposesSkeleton } from '../../../extensions/gl-avatar/read.js';
import { listHiddenIds } from '../../../transforms/avatar/hide-body.js';
import { resolveLinks } from '../../../transforms/avatar/links.js';
import { matchBones } from '../../../transforms/bones/bone-names.js';
import type { BoneMap } from '../../../transforms/bones/match-names.js';
import { matchNames } from '../../../transforms/edit/name-glob.js';
import { isInside } from '../../io/resources.js';
import type { Garment, Outfit } from '../shared/protocol.js';
import type { Library } from './library.js';
import { describeError } from './read-model.js';
import type { Outline, WatchedFile } from './watched-file.js';

/** Unrelated files often share a name or two, such as `Root`. */
const BEYOND_CHANCE = 3;
/** Quantizing and simplifying change a model's size by less than this fraction. */
const SAME_SIZE = 0.02;

function jointsOf({ document }: Outline): Node[] {
	const skins = document.getRoot().listSkins();
	return [...new Set(skins.flatMap((skin) => skin.listJoints()))];
}

function isSkeletonFile({ document, isContent }: Outline): boolean {
	const avatar = avatarOf(document);
	return !isContent && avatar !== null && exposesSkeleton(avatar);
}

function hasClips({ document }: Outline): boolean {
	return document.getRoot().listAnimations().length > 0;
}

function succeeds(attempt: () => unknown): boolean {
	try {
		return attempt() !== false;
	} catch {
		return false;
	}
}

function isMotion(outline: Outline): boolean {
	return outline.vertices === 0 && hasClips(outline);
}

/** Whether `retarget` has bones to work with: those of a skin, or in a file without meshes, those that clips move. */
export function hasSkeleton(outline: Outline): boolean {
	return jointsOf(outline).length > 0 || isMotion(outline);
}

/**
 * The file that the others are most likely made for. Of named files, that is the first which is no content file and has
 * a mesh, so that a file of clips may be named before its target. A file that is to be attached comes last.
 */
export function chooseFirst({ files, merging }: Library): WatchedFile | undefined {
	const merits = ({ outline, isNamed, isNew }: WatchedFile): (number | boolean)[] => {
		if (!outline) return [true, isNamed, false, false, !isNew, false, 0, 0];
		const isRigged = jointsOf(outline).length > 0;
		const found = isNamed ? [false, 0, 0] : [isSkeletonFile(outline), +isRigged + +hasClips(outline), outline.vertices];
		return [!outline.isContent, isNamed, true, outline.vertices > 0, !isNew, ...found];
	};
	const isLoose = (file: WatchedFile) => merging.mountsOf(file).length === 0;
	const ranked = files.map((file) => ({ file, merits: [isLoose(file), ...merits(file)].map(Number) }));
	ranked.sort((a, b) => b.merits.map((merit, k) => merit - a.merits[k]).find(Boolean) ?? 0);
	return ranked[0]?.file;
}

/**
 * Another version of the model, or an export of it, has all of its meshes. `optimize` joins meshes under the name of
 * one of them, so one shared name is enough if the two are also of one size.
 */
function repeatsMeshes(model: Outline, other: Outline): boolean {
	const [own, theirs] = [model, other].map(({ document }) =>
		document
			.getRoot()
			.listMeshes()
			.map((mesh) => mesh.getName()),
	);
	const isSameSize = Math.abs(other.size - model.size) < SAME_SIZE * model.size;
	if (isSameSize && own.some((name) => name && theirs.includes(name))) return true;
	return own.some(Boolean) && own.every((name) => theirs.includes(name)) && other.vertices >= model.vertices / 2;
}

/** An ordinary export fits if it shares bones with the model, or if it is a prop that was named along with it. */
function fitsByName(model: Outline, other: Outline, isNamed: boolean, isNear: boolean, boneMap: BoneMap): boolean {
	const [own, theirs] = [jointsOf(model), jointsOf(other)];
	if (own.length === 0 || other.isScene || isSkeletonFile(other) || repeatsMeshes(model, other)) return false;
	// `build` would drop its clips, and leave nothing of it. It is a source for `retarget`.
	if (isMotion(other)) return false;
	if (isNamed ? theirs.length === 0 : other.vertices === 0) return isNamed;
	const bones = theirs.length > 0 ? theirs : other.document.getRoot().listNodes();
	const least = isNamed ? 1 : Math.max(theirs.length / 2, isNear ? 1 : BEYOND_CHANCE);
	// A named file that the map speaks of is meant to fit. If the map is wrong, `build` says how.
	if (isNamed && bones.some((bone) => Object.hasOwn(boneMap, bone.getName()))) return true;
	return succeeds(() => matchBones(bones, own, { boneMap }).size >= least);
}

function fits({ outline: model, path }: WatchedFile, file: WatchedFile, { files, merging }: Library): boolean {
	const { outline, isNamed } = file;
	if (!model || !outline) return false;
	if (!outline.isContent)
		return fitsByName(model, outline, isNamed, isInside(dirname(path), file.path), merging.boneMap);
	const linksTo = (skeleton: Outline) => succeeds(() => resolveLinks(outline.document, skeleton.document));
	if (!isSkeletonFile(model)) return isNamed || linksTo(model);
	// Content that fits no skeleton is listed all the same, since its owner will want to know why it does not.
	return linksTo(model) || !files.some((each) => each.outline && isSkeletonFile(each.outline) && linksTo(each.outline));
}

/** Whether a file lies in a folder that has a skeleton file of its own, and not the wearer. */
function isAnothers(file: WatchedFile, wearer: WatchedFile, files: readonly WatchedFile[]): boolean {
	const isHome = (folder: string) => isInside(folder, file.path) && !isInside(folder, wearer.path);
	return files.some(({ outline, path }) => outline && isSkeletonFile(outline) && isHome(dirname(path)));
}

/** Id 0 is the background of the texture, which most content files hide. */
function hiddenBy(content: Document): number[] {
	return listHiddenIds([content]).filter((id) => id > 0);
}

/**
 * The files that can go on a model. Named files start worn. So does a folder's gl_avatar content, unless it competes
 * with an earlier file for a body part or a material, is another skeleton's, or is new and so may be a backup. An
 * ordinary export there may be a character of its own.
 */
function listFitting(wearer: WatchedFile, library: Library): Garment[] {
	const { files, merging } = library;
	const model = wearer.outline;
	if (!model || model.isContent || model.isScene) return [];
	const partNames = avatarOf(model.document)?.getBodyPartNames() ?? [];
	const taken = new Set<number | string>();
	return files.flatMap((file) => {
		const { outline, isNamed, error } = file;
		if (!outline || file === wearer || merging.mountsOf(file).length > 0 || !fits(wearer, file, library)) return [];
		const isForAnother = !isNamed && outline.isContent && isAnothers(file, wearer, files);
		if (isForAnother && !isSkeletonFile(model)) return [];
		const hidden = hiddenBy(outline.document);
		const claims = [...hidden, ...(avatarOf(outline.document)?.listLookNames() ?? [])];
		const isFree = !claims.some((claim) => taken.has(claim));
		const isWorn = isNamed || (outline.isContent && isFree && !isForAnother && !file.isNew);
		for (const claim of isWorn ? claims : []) taken.add(claim);
		return { id: file.id, isWorn, hides: hidden.map((part) => partNames[part] ?? ''), error };
	});
}

/**
 * The files of `--attach` are offered to any model. They start on a model that has their node, and on the first, where
 * the node may be in something that it wears, or else be misspelt.
 */
function listAttachments(wearer: WatchedFile, library: Library): Garment[] {
	const { files, merging } = library;
	if (!wearer.outline) return [];
	const { document } = wearer.outline;
	const nodes = document.getRoot().listNodes();
	const names = [...nodes.map((node) => node.getName()), ...(avatarOf(document)?.listNodeNames() ?? [])];
	return merging.listAttached(files).flatMap((file) => {
		const mounts = merging.mountsOf(file);
		const isWorn = wearer === chooseFirst(library) || mounts.every((glob) => matchNames(names, glob).length > 0);
		return file === wearer ? [] : { id: file.id, isWorn, hides: [], mounts, error: file.error };
	});
}

function explainMisfit(model: Outline, other: Outline): string {
	if (other.isContent) {
		try {
			resolveLinks(other.document, model.document);
			return 'it lies nearer to another skeleton file.';
		} catch (error) {
			return describeError(error);
		}
	}
	if (other.isScene || isSkeletonFile(other) || repeatsMeshes(model, other)) return 'it is a whole model.';
	if (isMotion(other)) return 'it has clips, but no mesh.';
	return jointsOf(model).length > 0 ? "too few of its bones are the model's." : 'the model has no skin.';
}

/** A model's wardrobe, as the user has switched it. A worn file that is gone or no longer fits stays, with an error. */
export function listWardrobe(wearer: WatchedFile, library: Library, switched: Outfit['switched']): Garment[] {
	const fitting = [...listFitting(wearer, library), ...listAttachments(wearer, library)].map((garment) => ({
		...garment,
		isWorn: switched[garment.id] ?? garment.isWorn,
	}));
	const lost = [...library.files, ...library.gone].flatMap((file) => {
		const { id, path, outline } = file;
		if (!switched[id] || !wearer.outline || file === wearer || fitting.some((each) => each.id === id)) return [];
		const misfit = outline && `${path}: does not fit ${wearer.path}: ${explainMisfit(wearer.outline, outline)}`;
		return { id, isWorn: true, hides: [], error: file.error ?? misfit };
	});
	return [...fitting, ...lost];
}
