// Values are rounded to whole multiples of a power of two, and stay floats. The codecs store those as small integers,
// and no node, inverse bind matrix or texture transform has to make up for a change of scale.
import type { Accessor, Document } from '@gltf-transform/core';
import { accessorLike } from '../../edit/data.js';
import { valuesOf } from '../../rig/accessors.js';

/** The largest power of two that is no more than `step`. */
export function gridStep(step: number): number {
	return 2 ** Math.floor(Math.log2(step));
}

/** `refinements` has a power of two for each element, by which its step is multiplied. */
export function onGrid(document: Document, accessor: Accessor, step: number, refinements?: Float32Array): Accessor {
	const values = valuesOf(accessor);
	const rounded = new Float32Array(values.length);
	const size = accessor.getElementSize();
	for (let at = 0; at < values.length; at++) {
		const own = refinements ? step * refinements[Math.floor(at / size)] : step;
		// Adding 0 turns -0 into 0, so that equal values have equal bytes.
		rounded[at] = Math.round(values[at] / own) * own + 0;
	}
	return accessorLike(document, accessor, rounded);
}
