// Changing accessors and meshes without harm to whatever else shares them.
import {
	type Accessor,
	type Document,
	type GLTF,
	type Mesh,
	type Primitive,
	type PrimitiveTarget,
	type Property,
	PropertyType,
	type TypedArray,
} from '@gltf-transform/core';
import type { Matrix } from '../math/matrix.js';

export function listOwners(property: Property): Property[] {
	return property.listParents().filter(({ propertyType }) => propertyType !== PropertyType.ROOT);
}

export function disposeIfUnused(property: Property | null | undefined): void {
	if (property && listOwners(property).length === 0) property.dispose();
}

export function createAccessor(document: Document, type: GLTF.AccessorType, array: TypedArray): Accessor {
	const buffer = document.getRoot().listBuffers()[0] ?? document.createBuffer();
	return document.createAccessor('', buffer).setType(type).setArray(array);
}

/** A new accessor with other values, and the name, extras and place of the one that it replaces. */
export function accessorLike(document: Document, original: Accessor, array: TypedArray, normalized = false): Accessor {
	const accessor = createAccessor(document, original.getType(), array)
		.setName(original.getName())
		.setExtras(structuredClone(original.getExtras()))
		.setNormalized(normalized)
		.setSparse(original.getSparse() && !normalized);
	if (original.getBuffer()) accessor.setBuffer(original.getBuffer());
	for (const extension of original.listExtensions()) accessor.setExtension(extension.extensionName, extension);
	return accessor;
}

export function packMatrices(matrices: readonly Matrix[]): Float32Array<ArrayBuffer> {
	const packed = new Float32Array(matrices.length * 16);
	for (const [index, matrix] of matrices.entries()) packed.set(matrix, index * 16);
	return packed;
}

export function replaceAttribute(
	owner: Primitive | PrimitiveTarget,
	semantic: string,
	accessor: Accessor | null,
): void {
	const old = owner.getAttribute(semantic);
	if (old === accessor) return;
	owner.setAttribute(semantic, accessor);
	disposeIfUnused(old);
}

export function listPrimitives(document: Document): Primitive[] {
	return [
		...new Set(
			document
				.getRoot()
				.listMeshes()
				.flatMap((mesh) => mesh.listPrimitives()),
		),
	];
}

/** Gives a mesh primitives and morph targets of its own, if it shares any. */
export function unsharePrimitives(mesh: Mesh): Primitive[] {
	const primitives = mesh.listPrimitives();
	const parts = primitives.flatMap((primitive) => [primitive, ...primitive.listTargets()]);
	if (parts.every((part) => listOwners(part).length === 1)) return primitives;
	return primitives.map((primitive) => {
		const copy = primitive.clone();
		const targets = primitive.listTargets();
		for (const target of targets) copy.removeTarget(target).addTarget(target.clone());
		mesh.removePrimitive(primitive).addPrimitive(copy);
		disposeIfUnused(primitive);
		for (const target of targets) disposeIfUnused(target);
		return copy;
	});
}

/** Tells lists of properties apart by which they are, for caching work on shared data. */
export class IdentityKeys {
	private readonly ids = new Map<unknown, number>();

	of(items: readonly unknown[]): string {
		for (const item of items) if (!this.ids.has(item)) this.ids.set(item, this.ids.size);
		return items.map((item) => this.ids.get(item)).join();
	}
}

/** The stock writer corrupts normalised integers in a sparse accessor. */
export function keepNormalisedDense(document: Document): void {
	for (const accessor of document.getRoot().listAccessors()) {
		if (accessor.getSparse() && accessor.getNormalized()) accessor.setSparse(false);
	}
}
