import type { Accessor, Document, GLTF, Mesh, TypedArray } from '@gltf-transform/core';
import { createAccessor } from './data.js';

export function listTargetNames(mesh: Mesh): string[] {
	return (
		mesh
			.listPrimitives()[0]
			?.listTargets()
			.map((target) => target.getName()) ?? []
	);
}

/** An accessor of a morph target's displacements. Where under half of the vertices move, a sparse one is smaller. */
export function createDeltaAccessor(document: Document, type: GLTF.AccessorType, deltas: TypedArray): Accessor {
	const accessor = createAccessor(document, type, deltas);
	const width = accessor.getElementSize();
	let moved = 0;
	for (let start = 0; start < deltas.length; start += width) {
		let at = start;
		while (at < start + width && !deltas[at]) at++;
		if (at < start + width) moved++;
	}
	return accessor.setSparse(moved < accessor.getCount() / 2);
}
