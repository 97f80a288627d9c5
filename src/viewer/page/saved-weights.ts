// A primitive's weights as its file has them. The snapshot that deforms it has scaled them to a sum of 1.
import { getOrCreate } from '../../../extensions/util/collections.js';
import type { Numbers } from '../../../transforms/math/matrix.js';
import { valuesOf } from '../../../transforms/rig/accessors.js';
import { listInfluenceSets } from '../../../transforms/rig/influences.js';
import type { Geometry, Instance } from '../../../transforms/rig/snapshot.js';

const SLOTS = 4;
const known = new WeakMap<Geometry, { joints: Numbers; weights: Numbers }[]>();

function setsOf({ geometry, primitive }: Instance) {
	return getOrCreate(known, geometry, () =>
		listInfluenceSets(primitive).map(({ joints, weights }) => ({
			joints: valuesOf(joints),
			weights: valuesOf(weights),
		})),
	);
}

/** Calls `visit` for each weight above 0, with its joint as a node of the rig. */
export function forEachWeight(
	instance: Instance,
	visit: (vertex: number, joint: number, weight: number) => void,
): void {
	const { binding } = instance;
	if (!binding) return;
	for (const { joints, weights } of setsOf(instance))
		for (let slot = 0; slot < weights.length; slot++)
			if (weights[slot] > 0) visit(Math.floor(slot / SLOTS), binding.joints[joints[slot]], weights[slot]);
}

/** Every weight of one vertex that is not 0, the largest first. Those that are negative or no number are listed too. */
export function listWeights(instance: Instance, vertex: number): [joint: number, weight: number][] {
	const { binding } = instance;
	if (!binding) return [];
	const found: [number, number][] = [];
	for (const { joints, weights } of setsOf(instance))
		for (let slot = vertex * SLOTS; slot < (vertex + 1) * SLOTS; slot++)
			if (weights[slot] !== 0) found.push([binding.joints[joints[slot]], weights[slot]]);
	return found.sort((a, b) => (b[1] || 0) - (a[1] || 0));
}
