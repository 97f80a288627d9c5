import { type Document, Extension, PropertyType, type ReaderContext, type WriterContext } from '@gltf-transform/core';
import { defineBlock, findExtension, readExtras, rootField, unlessEmpty, writeBlock } from '../property/definitions.js';
import {
	aBoolean,
	aNumber,
	aString,
	defineParametric,
	numbers,
	objectOf,
	readParametric,
} from '../property/parametric.js';
import { RootList } from '../property/root-list.js';
import { ImplicitShape, type ImplicitShapeParameters, KHR_IMPLICIT_SHAPES } from './properties.js';

const ROUND = objectOf({ height: aNumber, radiusTop: aNumber, radiusBottom: aNumber });
const SHAPE = objectOf(
	{
		type: aString,
		plane: objectOf({ sizeX: aNumber, sizeZ: aNumber, doubleSided: aBoolean }),
		sphere: objectOf({ radius: aNumber }),
		box: objectOf({ size: numbers(3) }),
		capsule: ROUND,
		cylinder: ROUND,
	},
	['type'],
);

/**
 * `KHR_implicit_shapes`: planes, spheres, boxes, capsules and cylinders, for other extensions to refer to.
 *
 * @example
 * ```ts
 * const ball = document.createExtension(KHRImplicitShapes).createShape({ type: 'sphere', sphere: { radius: 2 } });
 * ```
 */
export class KHRImplicitShapes extends Extension {
	static override readonly EXTENSION_NAME = KHR_IMPLICIT_SHAPES;
	override readonly extensionName = KHR_IMPLICIT_SHAPES;
	/** @hidden */
	override readonly prereadTypes = [PropertyType.NODE];

	/** Creates a shape. The default is a box of size 1. */
	createShape(parameters: ImplicitShapeParameters = { type: 'box', box: {} }): ImplicitShape {
		const shape = new ImplicitShape(this.document.getGraph()).setParameters(parameters);
		return RootList.of(this.document, KHR_IMPLICIT_SHAPES).add(shape);
	}

	/** Lists the shapes of the document. */
	listShapes(): ImplicitShape[] {
		return this.listProperties().filter((property) => property instanceof ImplicitShape);
	}

	override dispose(): void {
		this.document.getRoot().getExtension(KHR_IMPLICIT_SHAPES)?.dispose();
		super.dispose();
	}

	/** @hidden Early, so that other extensions find the shapes whichever of them is read first. */
	override preread(context: ReaderContext): this {
		const block = rootField(context).extension(KHR_IMPLICIT_SHAPES);
		readExtras(RootList.of(this.document, KHR_IMPLICIT_SHAPES), block);
		for (const field of block.get('shapes').items()) readParametric(this.createShape(), field, SHAPE);
		return this;
	}

	/** @hidden */
	read(): this {
		return this;
	}

	/** @hidden */
	write({ jsonDoc }: WriterContext): this {
		const shapes = unlessEmpty(this.listShapes().map((shape) => defineParametric(shape)));
		const rootList = this.document.getRoot().getExtension(KHR_IMPLICIT_SHAPES);
		writeBlock(jsonDoc.json, KHR_IMPLICIT_SHAPES, defineBlock(rootList, { shapes }));
		return this;
	}
}

/** In the order of the file. */
export function listShapes(document: Document): ImplicitShape[] {
	return findExtension<KHRImplicitShapes>(document, KHR_IMPLICIT_SHAPES)?.listShapes() ?? [];
}
