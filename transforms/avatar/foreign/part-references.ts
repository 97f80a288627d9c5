// What names a part from outside it, when the part is split off. Pointer channels go with the part. A block on the root
// stays with the skeleton file, which cannot name anything in a content file.
import { type AnimationChannel, type Document, Node, type Property, Skin } from '@gltf-transform/core';
import { warn } from '../../../extensions/diagnostics/diagnostic.js';
import { checkUnusedByGraph, graphLinksTo } from '../../../extensions/passthrough/behaviour.js';
import { holderOf, linksTo, PassthroughLink, passthroughValuesOf } from '../../../extensions/passthrough/properties.js';
import { RootList } from '../../../extensions/property/root-list.js';
import { quote, quoteAll } from '../../../extensions/util/text.js';
import { disposeChannel } from '../../edit/channels.js';
import { listOwners } from '../../edit/data.js';
import { disposeWithDependencies } from '../../edit/extract.js';
import { channelOf } from '../../edit/references.js';

/** These hold for all that is below their node. */
const INHERITED = ['KHR_node_visibility', 'KHR_node_selectability', 'KHR_node_hoverability'];

/** Whether even a skinned mesh must stay below this node: one that can hide it, or is told when it is picked. */
export function governsDescendants(node: Node): boolean {
	const names = passthroughValuesOf(node).map((value) => value.getContent().extension);
	const isListening = graphLinksTo(node).some((link) => link.getPlace().path.includes('nodeIndex'));
	return isListening || INHERITED.some((name) => node.getExtension(name) || names.includes(name));
}

export class PartReferences {
	/** The part's nodes and all that they use, each after what uses it. */
	private readonly contents: Set<Property>;
	/** The KHR_animation_pointer channels that move some of that. */
	readonly channels = new Set<AnimationChannel>();
	/** What is named from outside, with the channels on it. */
	private readonly named = new Map<Property, AnimationChannel[]>();

	/** Refuses a part that a behaviour graph needs, and warns of what else will not reach it. */
	constructor(document: Document, nodes: ReadonlySet<Node>, name: string) {
		this.contents = new Set<Property>(nodes);
		for (const property of this.contents) {
			for (const child of document.getGraph().listChildren(property))
				if (!(child instanceof Node || child instanceof Skin)) this.contents.add(child);
		}
		checkUnusedByGraph(document, this.contents, `split off with ${quote(name)}`);
		const [extensions, names] = [new Set<string>(), new Set<string>()];
		// An image is copied into the content file, and stays for whatever else shows it.
		for (const target of [...this.contents].filter(({ propertyType }) => propertyType !== 'Texture')) {
			const links = linksTo(target).filter((link) => !this.contents.has(link));
			const channels = links.flatMap((link) => channelOf(link) ?? []);
			if (links.length > 0) this.named.set(target, channels);
			for (const channel of channels) this.channels.add(channel);
			for (const link of links.filter((each) => !channelOf(each))) {
				extensions.add(holderOf(link)?.getContent().extension ?? '');
				names.add(target.getName());
			}
		}
		if (extensions.size === 0) return;
		const finding = `Part ${quote(name)} loses the data about ${quoteAll(names)} in ${quoteAll(extensions)}`;
		warn(
			document,
			'PART_MATERIAL_REFERENCED',
			`${finding}, because root extensions are not copied into a content file.`,
		);
	}

	/** Once the part's nodes are gone: disposes what only the part used, though an extension names it. */
	release(isPinned: (property: Property) => boolean): void {
		const isHolder = (owner: Property) => !(owner instanceof PassthroughLink || owner instanceof RootList);
		for (const target of this.contents) {
			if (!this.named.has(target) || (!target.isDisposed() && listOwners(target).some(isHolder))) continue;
			for (const channel of this.named.get(target) ?? []) {
				for (const value of passthroughValuesOf(channel)) value.dispose();
				disposeChannel(channel);
			}
			const isListed = !target.isDisposed() && listOwners(target).some((owner) => owner instanceof RootList);
			if (!isListed && !isPinned(target)) disposeWithDependencies([target], isPinned);
		}
	}
}
