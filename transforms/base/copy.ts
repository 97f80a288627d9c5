// As the stock `mergeDocuments` and `cloneDocument`, whose package takes longer to load than most jobs take.

import { Document, type Extension, type Graph, type Property, PropertyType } from '@gltf-transform/core';
import { listExtensionLists } from '../../extensions/passthrough/owners.js';
import { assignTask, taskOf } from './task.js';

export type CopyOf = <T extends Property>(original: T) => T;

/** Copies every property of `source` but its root into `target`, in their order, and declares its extensions. */
export function copyInto(target: Document, source: Document): CopyOf {
	for (const extension of source.getRoot().listExtensionsUsed()) {
		const copy = target.createExtension(extension.constructor as new (document: Document) => Extension);
		if (extension.isRequired()) copy.setRequired(true);
	}
	const copies = new Map<Property, Property>();
	// An extension writes its lights, variants and the like in the order in which they were made.
	const listed = listExtensionLists(source).flatMap(([, items]) => items);
	const edges = source.getGraph().listEdges();
	for (const original of [...listed, ...edges.map((edge) => edge.getChild())]) {
		// A `TextureInfo` is made, and copied, by its owner.
		if (copies.has(original) || original.propertyType === PropertyType.TEXTURE_INFO) continue;
		const Class = original.constructor as new (graph: Graph<Property>) => Property;
		copies.set(original, new Class(target.getGraph()));
	}
	for (const [original, copy] of copies) copy.copy(original, (child) => copies.get(child) ?? child);
	return (original) => copies.get(original) as typeof original;
}

export function copyOfDocument(document: Document): Document {
	const copy = assignTask(new Document().setLogger(document.getLogger()), taskOf(document));
	const copyOf = copyInto(copy, document);
	copy.getRoot().copy(document.getRoot(), (child) => copyOf(child) ?? child);
	return copy;
}
