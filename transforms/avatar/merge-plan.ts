// Everything that can refuse a merge, done before anything changes.

import type { Document, Node, Texture } from '@gltf-transform/core';
import { isAttachPoint } from '../../extensions/agi-articulations/articulations.js';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { inFile, RigError } from '../../extensions/diagnostics/rig-error.js';
import { avatarOf } from '../../extensions/gl-avatar/avatar.js';
import { GL_AVATAR } from '../../extensions/gl-avatar/properties.js';
import { exposesSkeleton } from '../../extensions/gl-avatar/read.js';
import { quoteAll } from '../../extensions/util/text.js';
import { fileOf } from '../base/transform.js';
import { type BoneMap, findIdleKeys } from '../bones/bone-names.js';
import { findNode, noMatchError, severalMatchesError } from '../edit/find-node.js';
import { matchNames } from '../edit/name-glob.js';
import { isJoint } from '../edit/nodes.js';
import { type ContentFit, fitAttachment, fitContent } from './content-fit.js';
import { checkGraphMergeable } from './foreign/graph-merging.js';
import type { Hiding } from './hide-body.js';
import type { HidingCache } from './hiding-cache.js';
import { type ImageEncoder, type Pixels, requireEncoder } from './images.js';
import { hasLinks } from './links.js';
import { colourOf } from './mask-material.js';
import { Armature } from './matching/armature.js';
import { idTextureOf, listMaterialUses } from './material-uses.js';
import { resolveTextureOverrides, type TextureOverride } from './texture-overrides.js';

/** A whole model, to be attached to a node of the skeleton file or of a file that was merged before it. */
export interface Attachment {
	/** The model to attach. */
	document: Document;
	/** An attach point, a joint, a gl_avatar attachment node or any other node, by name or by a glob. */
	node: string;
}

export interface ContentPlan extends ContentFit {
	source: Document;
	/** What messages call it. */
	label: string;
	textureOverrides: TextureOverride[];
	mount?: Node;
}

export function isContentFile(document: Document): boolean {
	return avatarOf(document)?.getType() === 'skin' || hasLinks(document);
}

export function planContents(
	skeleton: Document,
	contents: readonly Document[],
	attach: readonly Attachment[],
	boneMap?: BoneMap,
): ContentPlan[] {
	const inputs = [...contents.map((document) => ({ document, node: undefined })), ...attach];
	if (inputs.length > 0 && hasLinks(skeleton)) {
		throw new RigError('AVATAR_LINK', 'this is a content file. Give the skeleton file first.', {
			pointer: `/extensions/${GL_AVATAR}`,
		});
	}
	warnOfIdleKeys(skeleton, boneMap, contents);
	let body: Armature | undefined;
	const plans: ContentPlan[] = [];
	for (const [index, { document: source, node }] of inputs.entries()) {
		const label = fileOf(source) ?? `content ${index + 1}`;
		const earlier = [skeleton, ...inputs.slice(0, index).map(({ document }) => document)];
		if (source === skeleton) throw new RigError('USAGE', 'a document cannot be merged into itself.');
		const mount = node === undefined ? undefined : keepMount(findMount(earlier, node), plans);
		try {
			const avatar = avatarOf(source);
			if (!mount && avatar && exposesSkeleton(avatar) && !hasLinks(source)) {
				throw new RigError('AVATAR_LINK', 'this is a skeleton file. Give one skeleton file, first.', {
					pointer: `/extensions/${GL_AVATAR}`,
				});
			}
			checkGraphMergeable(source, earlier);
			body ??= new Armature(skeleton);
			const fit = mount ? fitAttachment(source, skeleton) : fitContent(source, body, boneMap);
			plans.push({ ...fit, source, label, textureOverrides: resolveTextureOverrides(source, earlier), mount });
		} catch (error) {
			throw inFile(error, label);
		}
	}
	return plans;
}

/** A mount on a garment's bone goes to the body's that replaces it. Any other bone of a garment must then be grafted. */
function keepMount(mount: Node, plans: readonly ContentPlan[]): Node {
	for (const { armature } of plans) armature?.spare.delete(mount);
	return plans.map(({ armature }) => armature?.matches.get(mount)?.target).find(Boolean) ?? mount;
}

/** One map may serve a whole wardrobe, so this is no error. But a misspelt key would graft the bone that it meant. */
function warnOfIdleKeys(skeleton: Document, boneMap: BoneMap = {}, contents: readonly Document[]): void {
	const { idle } = findIdleKeys(contents, boneMap);
	if (idle.length > 0)
		warn(skeleton, 'BONE_MAP_UNUSED', `The bone map names bones that no content file has: ${quoteAll(idle)}.`, {
			option: 'boneMap',
		});
}

function findMount(documents: readonly Document[], glob: string): Node {
	const nodes = documents.flatMap((document) => document.getRoot().listNodes());
	const avatar = avatarOf(documents[0]);
	const mountNamed = (name: string) => {
		const exposed = avatar?.getNode(name);
		if (exposed && !nodes.some((node) => node.getName() === name && isAttachPoint(node))) return exposed;
		return findNode(nodes, name, [isAttachPoint, isJoint]);
	};
	const known = [...(avatar?.listNodeNames() ?? []), ...nodes.map((node) => node.getName())];
	const names = matchNames(known, glob);
	if (names.length === 0) throw noMatchError('node', glob, known);
	// A node's own name and its exposed one may both match.
	const [mount, ...others] = new Set(names.map(mountNamed));
	if (others.length > 0) throw severalMatchesError(glob, names);
	return mount;
}

/** Null where no file has a body-id texture. The keys of its `pixels` are the input documents' textures. */
export async function planHiding(
	skeleton: Document,
	plans: readonly ContentPlan[],
	ids: readonly number[],
	cache: HidingCache,
	given?: ImageEncoder,
): Promise<Hiding | null> {
	const documents = [skeleton, ...plans.map(({ source }) => source)];
	const textures = new Set<Texture | null>();
	for (const document of documents) {
		const bodies = listMaterialUses(document).filter(({ table }) => table);
		const materials = [
			...bodies.map(({ material }) => material),
			...document.getRoot().listMaterials().filter(idTextureOf),
		];
		const overrides = plans
			.flatMap((plan) => plan.textureOverrides)
			.filter(({ onto }) => onto.some((material) => materials.includes(material)));
		for (const { table } of bodies) textures.add(table);
		for (const material of [...materials, ...overrides.map(({ from }) => from)])
			textures.add(idTextureOf(material)).add(colourOf(material).texture);
	}
	if (textures.size === 0) return null;
	const encoder = requireEncoder(given, 'hiding body parts');
	const pixels = new Map<Texture, Pixels>();
	for (const document of documents) {
		for (const [index, texture] of document.getRoot().listTextures().entries()) {
			if (!textures.has(texture)) continue;
			const decoded = await cache
				.decode(encoder, texture, `/images/${index}`)
				.catch((error) => Promise.reject(inFile(error, fileOf(document))));
			pixels.set(texture, decoded);
		}
	}
	const hidden = new Uint8Array(256);
	for (const id of ids) hidden[id] = 1;
	return { hidden, encoder, pixels, cache };
}
