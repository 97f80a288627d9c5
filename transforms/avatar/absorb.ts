// Copies one document into another, and joins what a file has only one of.

import type { Animation, Document, ExtensionProperty, Node, Property } from '@gltf-transform/core';
import type { AGIArticulations } from '../../extensions/agi-articulations/articulations.js';
import { AGI_ARTICULATIONS } from '../../extensions/agi-articulations/properties.js';
import { AGI_STK_METADATA } from '../../extensions/agi-stk-metadata/properties.js';
import type { AGIStkMetadata } from '../../extensions/agi-stk-metadata/stk-metadata.js';
import { GL_AVATAR } from '../../extensions/gl-avatar/properties.js';
import { PASSTHROUGH } from '../../extensions/passthrough/properties.js';
import { findExtension } from '../../extensions/property/definitions.js';
import { RootList } from '../../extensions/property/root-list.js';
import { groupBy } from '../../extensions/util/collections.js';
import { NamePool, quote } from '../../extensions/util/text.js';
import { type CopyOf, copyInto } from '../base/copy.js';
import { disposeChannel, disposeClip } from '../edit/channels.js';
import { disposeIfUnused, listOwners } from '../edit/data.js';
import { disposeWithDependencies } from '../edit/extract.js';
import { joinExtras } from '../edit/extras.js';
import { listChannelsOn } from '../edit/nodes.js';
import { dropRepeated } from '../edit/overlapping-channels.js';
import { listDepthFirst, listShownRoots } from '../rig/rig.js';
import type { WarnOfContent } from './foreign/join.js';

export interface Renaming {
	/** What was renamed. */
	kind: 'articulation' | 'solar panel group';
	/** Its name in the content file. */
	from: string;
	/** Its name in the result. */
	to: string;
}

export interface Absorbed {
	copyOf: CopyOf;
	/** The copies of the roots that the source showed. They are in no scene. */
	roots: Node[];
	renamed: Renaming[];
}

/** The root blocks of extensions that have no class are left to `joinForeignBlocks`. */
export function absorb(target: Document, source: Document, warn: WarnOfContent): Absorbed {
	const [root, sourceRoot] = [target.getRoot(), source.getRoot()];
	const [buffer] = root.listBuffers();
	const copyOf = copyInto(target, source);

	for (const copy of sourceRoot.listBuffers().map(copyOf)) {
		const first = buffer ?? root.listBuffers()[0];
		if (copy === first) continue;
		for (const owner of listOwners(copy)) owner.swap(copy, first);
		copy.dispose();
	}
	for (const scene of sourceRoot.listScenes()) copyOf(scene).dispose();
	const notices = [root, sourceRoot].flatMap((each) => each.getAsset().copyright?.split('; ') ?? []);
	if (notices.length > 0) root.getAsset().copyright = [...new Set(notices)].join('; ');
	if (!joinExtras(root, sourceRoot))
		warn('ROOT_EXTRAS_DROPPED', "some extras on its root are left out, since they clash with an earlier file's.");

	joinRootBlocks(target, source, copyOf, warn);
	joinVariants(target);
	return { copyOf, roots: listShownRoots(source).map(copyOf), renamed: renameClashes(target, source, copyOf) };
}

function joinRootBlocks(target: Document, source: Document, copyOf: CopyOf, warn: WarnOfContent): void {
	const root = target.getRoot();
	const dropped = (name: string) =>
		warn('ROOT_EXTENSION_DROPPED', `its ${quote(name)} is left out, since an earlier file has that on its root too.`);
	for (const block of source.getRoot().listExtensions()) {
		const name = block.extensionName;
		if (block instanceof RootList) {
			for (const item of block.listItems() as ExtensionProperty[])
				RootList.of(target, item.extensionName).add(copyOf(item));
			copyOf(block).dispose();
		} else if (name === PASSTHROUGH || name === GL_AVATAR) continue;
		else if (root.getExtension(name)) dropped(name);
		else root.setExtension<ExtensionProperty>(name, copyOf(block));
	}
}

/** Choosing a variant by name should then dress the whole avatar in it. */
function joinVariants(document: Document): void {
	const variants = findExtension(document, 'KHR_materials_variants')
		?.listProperties()
		.filter(({ propertyType }) => propertyType === 'Variant');
	for (const [first, ...others] of groupBy(variants ?? [], (variant) => variant.getName()).values()) {
		for (const other of others) {
			for (const owner of listOwners(other)) owner.swap(other, first);
			other.dispose();
		}
	}
}

function renameClashes(target: Document, source: Document, copyOf: CopyOf): Renaming[] {
	const lists = [
		['articulation', (each: Document) => findExtension<AGIArticulations>(each, AGI_ARTICULATIONS)?.listArticulations()],
		[
			'solar panel group',
			(each: Document) => findExtension<AGIStkMetadata>(each, AGI_STK_METADATA)?.listSolarPanelGroups(),
		],
	] as const;
	return lists.flatMap(([kind, list]) => {
		const all: Property[] = list(target) ?? [];
		const added = new Set<Property>((list(source) ?? []).map(copyOf));
		const earlier = new Set(all.filter((each) => !added.has(each)).map((each) => each.getName()));
		const pool = new NamePool(all.map((each) => each.getName()));
		return [...added].flatMap((each) => {
			const from = each.getName();
			return earlier.has(from) ? [{ kind, from, to: each.setName(pool.claim(from)).getName() }] : [];
		});
	});
}

/** A clip named like one of an earlier file joins it. Returns the names of those that did. */
export function joinClips(document: Document, added: readonly Animation[], warnOf: WarnOfContent): string[] {
	const isAdded = new Set(added);
	const earlier = groupBy(
		document
			.getRoot()
			.listAnimations()
			.filter((clip) => !isAdded.has(clip)),
		(clip) => clip.getName(),
	);
	const joined: string[] = [];
	for (const clip of added) {
		const hasChannels = clip.listChannels().length > 0;
		const into = clip.getName() ? earlier.get(clip.getName())?.shift() : undefined;
		if (into && hasChannels) {
			for (const sampler of clip.listSamplers()) into.addSampler(sampler);
			for (const channel of clip.listChannels()) into.addChannel(channel);
			if (dropRepeated(into, clip.listChannels())) {
				const subject = `its clip ${quote(clip.getName())} and the earlier clip of that name`;
				warnOf(
					'BODY_CHANNELS_DROPPED',
					`${subject} animate one property differently. The earlier file's keys are used.`,
				);
			}
			into.setExtras({ ...clip.getExtras(), ...into.getExtras() });
			joined.push(clip.getName());
			clip.dispose();
		} else if (!hasChannels) disposeClip(clip);
	}
	return joined;
}

/** Many channels often share their key times, whose owners are then counted once and not for each. */
export function disposeChannelsOn(nodes: readonly Node[]): void {
	const channels = nodes.flatMap(listChannelsOn);
	const keys = new Set(channels.map((channel) => channel.getSampler()?.getInput()));
	for (const channel of channels) {
		const sampler = channel.getSampler();
		const users = sampler
			? listOwners(sampler).filter(({ propertyType }) => propertyType === channel.propertyType)
			: [];
		if (users.length === 1) sampler?.setInput(null);
		disposeChannel(channel);
	}
	keys.forEach(disposeIfUnused);
}

/** Disposes trees of nodes, with their channels and whatever only they used. */
export function disposeTrees(roots: readonly Node[], isSpared?: (property: Property) => boolean): void {
	const nodes = listDepthFirst(roots);
	disposeChannelsOn(nodes);
	disposeWithDependencies(nodes, isSpared);
}
