import { Extension, type Node, type ReaderContext, type vec3, type WriterContext } from '@gltf-transform/core';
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
import { AGI_ARTICULATIONS, ArticulatedNode, Articulation, ArticulationStage, STAGE_TYPES } from './properties.js';

/**
 * `AGI_articulations`: named ranges of motion, pointing vectors and attach points.
 *
 * @example
 * ```ts
 * const extension = document.createExtension(AGIArticulations);
 * const azimuth = extension.createStage('Azimuth').setType('yRotate').setMinimumValue(-180).setMaximumValue(180);
 * const dish = extension.createArticulation('Dish').addStage(azimuth).setPointingVector([0, 0, 1]);
 * node.setExtension('AGI_articulations', extension.createArticulatedNode().setArticulation(dish));
 * ```
 */
export class AGIArticulations extends Extension {
	static override readonly EXTENSION_NAME = AGI_ARTICULATIONS;
	override readonly extensionName = AGI_ARTICULATIONS;

	/** Creates an articulation with no stages. */
	createArticulation(name = ''): Articulation {
		return RootList.of(this.document, AGI_ARTICULATIONS).add(new Articulation(this.document.getGraph(), name));
	}

	/** Creates a stage, to be added to an articulation. */
	createStage(name = ''): ArticulationStage {
		return new ArticulationStage(this.document.getGraph(), name);
	}

	/** Creates the data for one node, to be attached with `node.setExtension`. */
	createArticulatedNode(): ArticulatedNode {
		return new ArticulatedNode(this.document.getGraph());
	}

	/** Lists the articulations of the document. */
	listArticulations(): Articulation[] {
		return this.listProperties().filter((property) => property instanceof Articulation);
	}

	override dispose(): void {
		this.document.getRoot().getExtension(AGI_ARTICULATIONS)?.dispose();
		super.dispose();
	}

	/** @hidden */
	read(context: ReaderContext): this {
		const block = rootField(context).extension(AGI_ARTICULATIONS);
		readExtras(RootList.of(this.document, AGI_ARTICULATIONS), block);
		const definitions = block.get('articulations').items();
		const byName = firstByName(definitions.map((field) => readArticulation(this, field)));
		for (const [node, field] of nodeBlocks(context, AGI_ARTICULATIONS)) {
			const property = readExtras(this.createArticulatedNode(), field);
			property.setAttachPoint(field.get('isAttachPoint').optional()?.boolean() ?? false);
			const name = field.get('articulationName');
			if (name.exists) {
				const articulation = byName.get(name.string());
				if (!articulation) {
					const reason = `no articulation is named ${quote(name.string())}. The file defines: ${quoteAll(byName.keys())}.`;
					throw name.error('DANGLING_NAME', reason);
				}
				property.setArticulation(articulation);
			}
			node.setExtension(AGI_ARTICULATIONS, property);
		}
		return this;
	}

	/** @hidden */
	write(context: WriterContext): this {
		const { json } = context.jsonDoc;
		const names = namesToWrite(context, this.listArticulations(), 'articulation');
		const articulations = unlessEmpty([...names].map(([each, name]) => ({ ...defineArticulation(each), name })));
		const rootList = this.document.getRoot().getExtension(AGI_ARTICULATIONS);
		writeBlock(json, AGI_ARTICULATIONS, defineBlock(rootList, { articulations }));
		for (const [node, index] of context.nodeIndexMap) {
			const property = node.getExtension<ArticulatedNode>(AGI_ARTICULATIONS);
			if (!property) continue;
			const articulation = property.getArticulation();
			const members = {
				articulationName: articulation && names.get(articulation),
				isAttachPoint: property.isAttachPoint() || undefined,
			};
			writeBlock(json.nodes?.[index], AGI_ARTICULATIONS, defineBlock(property, members));
		}
		return this;
	}
}

/** Reads one articulation, from a model or from a sidecar. */
export function readArticulation(extension: AGIArticulations, field: JsonField): Articulation {
	const articulation = readExtras(extension.createArticulation(field.get('name').string()), field);
	articulation.setPointingVector((field.get('pointingVector').optional()?.numbers(3) as vec3 | undefined) ?? null);
	if (!field.get('stages').exists) throw field.get('stages').expected('a list of stages');
	for (const stage of field.get('stages').items()) {
		articulation.addStage(
			readExtras(extension.createStage(stage.get('name').string()), stage)
				.setType(stage.get('type').oneOf(STAGE_TYPES))
				.setMinimumValue(stage.get('minimumValue').number())
				.setMaximumValue(stage.get('maximumValue').number())
				.setInitialValue(stage.get('initialValue').number()),
		);
	}
	return articulation;
}

export function defineArticulation(articulation: Articulation): JsonObject {
	const stages = articulation.listStages().map((stage) =>
		defineBlock(stage, {
			name: stage.getName(),
			type: stage.getType(),
			minimumValue: stage.getMinimumValue(),
			maximumValue: stage.getMaximumValue(),
			initialValue: stage.getInitialValue(),
		}),
	);
	const pointingVector = articulation.getPointingVector();
	return defineBlock(articulation, { name: articulation.getName(), stages, pointingVector });
}

export function articulationOf(node: Node): Articulation | null {
	return node.getExtension<ArticulatedNode>(AGI_ARTICULATIONS)?.getArticulation() ?? null;
}

export function isAttachPoint(node: Node): boolean {
	return node.getExtension<ArticulatedNode>(AGI_ARTICULATIONS)?.isAttachPoint() ?? false;
}

/** Changes what the extension says about one node. The block is copied first, since two nodes may share it. */
export function editArticulatedNode(node: Node, edit: (property: ArticulatedNode) => void): void {
	const property =
		node.getExtension<ArticulatedNode>(AGI_ARTICULATIONS)?.clone() ?? new ArticulatedNode(node.getGraph());
	edit(property);
	const says = property.getArticulation() || property.isAttachPoint() || Object.keys(property.getExtras()).length > 0;
	node.setExtension(AGI_ARTICULATIONS, says ? property : null);
}
