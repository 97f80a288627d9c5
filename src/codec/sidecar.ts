// GMDF: the two AGI extensions in a file beside the model, naming nodes instead of indexing them.

import type { Document, GLTF, Node } from '@gltf-transform/core';
import {
	AGIArticulations,
	articulationOf,
	defineArticulation,
	editArticulatedNode,
	isAttachPoint,
	readArticulation,
} from '../../extensions/agi-articulations/articulations.js';
import { AGI_ARTICULATIONS } from '../../extensions/agi-articulations/properties.js';
import { AGI_STK_METADATA, type StkNode } from '../../extensions/agi-stk-metadata/properties.js';
import {
	AGIStkMetadata,
	defineSolarPanelGroup,
	readSolarPanelGroup,
} from '../../extensions/agi-stk-metadata/stk-metadata.js';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { JsonField, type JsonObject } from '../../extensions/json/json-field.js';
import { defineBlock, findExtension, readExtras, unlessEmpty } from '../../extensions/property/definitions.js';
import { RootList } from '../../extensions/property/root-list.js';
import { groupBy } from '../../extensions/util/collections.js';
import { quote, quoteAll } from '../../extensions/util/text.js';
import { findNode } from '../../transforms/edit/find-node.js';

export const GMDF_EXTENSIONS = [AGI_ARTICULATIONS, AGI_STK_METADATA];

const BLOCK_MEMBERS = {
	[AGI_ARTICULATIONS]: ['articulations', 'attachPoints'],
	[AGI_STK_METADATA]: ['solarPanelGroups', 'noObscurationNodes'],
};

function listUnread(block: JsonField, known: readonly string[]): JsonField[] {
	return block.members().filter(({ key }) => ![...known, 'extras', 'extensions', '$schema'].includes(String(key)));
}

/** A sidecar is written by hand, and a misspelt member would silently take its metadata away. */
function warnOfUnread(document: Document, sidecar: JsonField, file?: string): void {
	const blocks = Object.entries(BLOCK_MEMBERS).map(([name, known]) => [sidecar.get(name), known] as const);
	for (const [block, known] of [[sidecar, GMDF_EXTENSIONS] as const, ...blocks]) {
		for (const { pointer } of listUnread(block, known)) {
			const text = `The sidecar's ${quote(pointer)} is ignored. The known properties are: ${quoteAll(known)}.`;
			warn(document, 'SIDECAR_MEMBER_UNREAD', text, { file, pointer });
		}
	}
}

/** Gives a document that has no AGI metadata the sidecar's. */
export function applySidecar(document: Document, sidecar: JsonField, file?: string): void {
	const strays = listUnread(sidecar, GMDF_EXTENSIONS);
	if (strays.length > 0 && !GMDF_EXTENSIONS.some((name) => sidecar.get(name).exists)) {
		throw strays[0].error(
			'UNKNOWN_NAME',
			`a sidecar holds ${quoteAll(GMDF_EXTENSIONS)} at its top level, and this one has neither.`,
		);
	}
	warnOfUnread(document, sidecar, file);
	const nodes = document.getRoot().listNodes();
	const byName = groupBy(nodes, (node) => node.getName());
	const nodesIn = (list: JsonField): [Node, JsonField][] =>
		list
			.items()
			.map((item) => [
				findNode(
					byName.get(item.string())?.length === 1 ? (byName.get(item.string()) ?? []) : nodes,
					item.string(),
					[],
					{ pointer: item.pointer },
				),
				item,
			]);
	const membersOf = (field: JsonField, what: string, claimed: Map<Node, JsonField>): Node[] => {
		if (!field.get('modelNodes').exists) throw field.get('modelNodes').expected("a list of nodes' names");
		return nodesIn(field.get('modelNodes')).map(([node, item]) => {
			if ((claimed.get(node) ?? field) !== field)
				throw item.error('AMBIGUOUS_NAME', `node ${quote(node.getName())} can be in one ${what} only, and is in two.`);
			claimed.set(node, field);
			return node;
		});
	};

	const motion = sidecar.get(AGI_ARTICULATIONS);
	if (motion.exists) {
		const extension = document.createExtension(AGIArticulations);
		const claimed = new Map<Node, JsonField>();
		readExtras(RootList.of(document, AGI_ARTICULATIONS), motion);
		for (const field of motion.get('articulations').items()) {
			const articulation = readArticulation(extension, field);
			for (const node of membersOf(field, 'articulation', claimed))
				editArticulatedNode(node, (block) => block.setArticulation(articulation));
		}
		for (const [node] of nodesIn(motion.get('attachPoints')))
			editArticulatedNode(node, (block) => block.setAttachPoint(true));
	}
	const stk = sidecar.get(AGI_STK_METADATA);
	if (stk.exists) {
		const extension = document.createExtension(AGIStkMetadata);
		const claimed = new Map<Node, JsonField>();
		const blockOf = (node: Node): StkNode => {
			const block = node.getExtension<StkNode>(AGI_STK_METADATA) ?? extension.createStkNode();
			node.setExtension(AGI_STK_METADATA, block);
			return block;
		};
		readExtras(RootList.of(document, AGI_STK_METADATA), stk);
		for (const field of stk.get('solarPanelGroups').items()) {
			const group = readSolarPanelGroup(extension, field);
			for (const node of membersOf(field, 'solar panel group', claimed)) blockOf(node).setSolarPanelGroup(group);
		}
		for (const [node] of nodesIn(stk.get('noObscurationNodes'))) blockOf(node).setNoObscuration(true);
	}
}

/** A document's metadata as a sidecar's JSON. Throws where a node's name would not lead back to it. */
export function defineSidecar(document: Document): JsonObject {
	const root = document.getRoot();
	const nodes = root.listNodes();
	const byName = groupBy(nodes, (node) => node.getName());
	const nameOf = (node: Node): string => {
		const name = node.getName();
		if (name && byName.get(name)?.length === 1) return name;
		const place = { pointer: `/nodes/${nodes.indexOf(node)}` };
		if (name) return findNode(nodes, name, [], place).getName();
		throw new RigError(
			'UNKNOWN_NAME',
			'this node has metadata but no name, and a sidecar finds nodes by name. Name it.',
			place,
		);
	};
	const namesOf = (test: (node: Node) => unknown): string[] => nodes.filter(test).map(nameOf);
	const stkOf = (node: Node) => node.getExtension<StkNode>(AGI_STK_METADATA);
	const byArticulation = groupBy(nodes, articulationOf);
	const byGroup = groupBy(nodes, (node) => stkOf(node)?.getSolarPanelGroup());
	const articulations = findExtension<AGIArticulations>(document, AGI_ARTICULATIONS)?.listArticulations() ?? [];
	const groups = findExtension<AGIStkMetadata>(document, AGI_STK_METADATA)?.listSolarPanelGroups() ?? [];
	const blocks = {
		[AGI_ARTICULATIONS]: defineBlock(root.getExtension(AGI_ARTICULATIONS), {
			articulations: unlessEmpty(
				articulations.map((each) => ({
					...defineArticulation(each),
					modelNodes: (byArticulation.get(each) ?? []).map(nameOf),
				})),
			),
			attachPoints: unlessEmpty(namesOf(isAttachPoint)),
		}),
		[AGI_STK_METADATA]: defineBlock(root.getExtension(AGI_STK_METADATA), {
			solarPanelGroups: unlessEmpty(
				groups.map((each) => ({
					...defineSolarPanelGroup(each),
					modelNodes: (byGroup.get(each) ?? []).map(nameOf),
				})),
			),
			noObscurationNodes: unlessEmpty(namesOf((node) => stkOf(node)?.getNoObscuration())),
		}),
	};
	return Object.fromEntries(Object.entries(blocks).filter(([, block]) => Object.keys(block).length > 0));
}

/** A sidecar replaces the embedded metadata wholly, faults and all. Returns whether there was any. */
export function removeEmbeddedMetadata(json: GLTF.IGLTF): boolean {
	const root = new JsonField(json);
	const blocks = GMDF_EXTENSIONS.flatMap((name) => [
		...root.select(`extensions/${name}`),
		...root.select(`nodes/*/extensions/${name}`),
	]);
	for (const block of blocks) block.replace(undefined);
	for (const list of ['extensionsUsed', 'extensionsRequired'] as const)
		json[list] = json[list]?.filter((name) => !GMDF_EXTENSIONS.includes(name));
	return blocks.length > 0;
}
