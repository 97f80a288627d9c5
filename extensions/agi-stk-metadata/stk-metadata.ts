import { Extension, type ReaderContext, type WriterContext } from '@gltf-transform/core';
import type { JsonField, JsonObject } from '../json/json-field.js';
import {
	defineBlock,
	namesToWrite,
	nodeBlocks,
	readExtras,
	rootField,
	unlessEmpty,
	writeBlock,
} from '../property/definitions.js';
import { RootList } from '../property/root-list.js';
import { firstByName } from '../util/collections.js';
import { quote, quoteAll } from '../util/text.js';
import { AGI_STK_METADATA, SolarPanelGroup, StkNode } from './properties.js';

/**
 * `AGI_stk_metadata`: solar panel groups, and geometry that sensors see through.
 *
 * @example
 * ```ts
 * const extension = document.createExtension(AGIStkMetadata);
 * const wings = extension.createSolarPanelGroup('Wings').setEfficiency(28);
 * node.setExtension('AGI_stk_metadata', extension.createStkNode().setSolarPanelGroup(wings));
 * ```
 */
export class AGIStkMetadata extends Extension {
	static override readonly EXTENSION_NAME = AGI_STK_METADATA;
	override readonly extensionName = AGI_STK_METADATA;

	/** Creates a solar panel group. */
	createSolarPanelGroup(name = ''): SolarPanelGroup {
		return RootList.of(this.document, AGI_STK_METADATA).add(new SolarPanelGroup(this.document.getGraph(), name));
	}

	/** Creates the data for one node, to be attached with `node.setExtension`. */
	createStkNode(): StkNode {
		return new StkNode(this.document.getGraph());
	}

	/** Lists the solar panel groups of the document. */
	listSolarPanelGroups(): SolarPanelGroup[] {
		return this.listProperties().filter((property) => property instanceof SolarPanelGroup);
	}

	override dispose(): void {
		this.document.getRoot().getExtension(AGI_STK_METADATA)?.dispose();
		super.dispose();
	}

	/** @hidden */
	read(context: ReaderContext): this {
		const block = rootField(context).extension(AGI_STK_METADATA);
		readExtras(RootList.of(this.document, AGI_STK_METADATA), block);
		const definitions = block.get('solarPanelGroups').items();
		const groups = firstByName(definitions.map((field) => readSolarPanelGroup(this, field)));
		for (const [node, field] of nodeBlocks(context, AGI_STK_METADATA)) {
			const name = field.get('solarPanelGroupName');
			const group = name.exists ? groups.get(name.string()) : null;
			if (group === undefined) {
				const reason = `no solar panel group is named ${quote(name.string())}. The file defines: ${quoteAll(groups.keys())}.`;
				throw name.error('DANGLING_NAME', reason);
			}
			const property = readExtras(this.createStkNode(), field)
				.setSolarPanelGroup(group)
				.setNoObscuration(field.get('noObscuration').optional()?.boolean() ?? false);
			node.setExtension(AGI_STK_METADATA, property);
		}
		return this;
	}

	/** @hidden */
	write(context: WriterContext): this {
		const { json } = context.jsonDoc;
		const names = namesToWrite(context, this.listSolarPanelGroups(), 'solar panel group');
		const solarPanelGroups = unlessEmpty([...names].map(([each, name]) => ({ ...defineSolarPanelGroup(each), name })));
		const rootList = this.document.getRoot().getExtension(AGI_STK_METADATA);
		writeBlock(json, AGI_STK_METADATA, defineBlock(rootList, { solarPanelGroups }));
		for (const [node, index] of context.nodeIndexMap) {
			const property = node.getExtension<StkNode>(AGI_STK_METADATA);
			if (!property) continue;
			const group = property.getSolarPanelGroup();
			const members = {
				solarPanelGroupName: group && names.get(group),
				noObscuration: property.getNoObscuration() || undefined,
			};
			writeBlock(json.nodes?.[index], AGI_STK_METADATA, defineBlock(property, members));
		}
		return this;
	}
}

/** Reads one group, from a model or from a sidecar. */
export function readSolarPanelGroup(extension: AGIStkMetadata, field: JsonField): SolarPanelGroup {
	const group = extension.createSolarPanelGroup(field.get('name').string());
	return readExtras(group, field).setEfficiency(field.get('efficiency').number());
}

export function defineSolarPanelGroup(group: SolarPanelGroup): JsonObject {
	return defineBlock(group, { name: group.getName(), efficiency: group.getEfficiency() });
}
