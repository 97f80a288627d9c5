// A mesh is the counterpart only of one that is shown at the same times. So one that is hidden, or taken out of the
// shown scene, is missing; and what both models hide is still measured, against what the other hides. A lower level
// of detail is measured against the same level.
import { getOrCreate, groupBy } from '../../extensions/util/collections.js';
import type { Clip } from '../rig/clip.js';
import type { Instance, RigSnapshot } from '../rig/snapshot.js';

/** The same text for instances that are shown at the same times. `side` is 0 for A and 1 for B. */
export type Showing = (instance: Instance, side: number) => string;

/** A mesh whose name is in both models, but which still has no counterpart, in whole or in part. */
export interface UnevenMesh {
	/** The name of the mesh. */
	mesh: string;
	/** The number of nodes and GPU instances that show it at rest in the first model. */
	shownInA: number;
	/** The same number in the second model. */
	shownInB: number;
}

export function createShowing(models: readonly RigSnapshot[], clips: readonly [Clip, Clip][]): Showing {
	const inClips = models.map(({ shownNodes }, side) => {
		const texts = new Map<number, string[]>();
		for (const [index, pair] of clips.entries()) {
			for (const [node, { startsShown, switches }] of shownNodes.blinking.get(pair[side]) ?? [])
				getOrCreate(texts, node, () => []).push(`${index} ${startsShown} ${switches.map((time) => time.toFixed(4))}`);
		}
		return texts;
	});
	return ({ node }, side) => {
		const { shownNodes, rig } = models[side];
		return `${rig.levels[node]} ${shownNodes.isShownAtRest(node)} ${inClips[side].get(node) ?? ''}`;
	};
}

function countShown({ shownNodes }: RigSnapshot, instances: readonly Instance[]): number {
	const shown = instances.filter(({ node }) => shownNodes.isShownAtRest(node));
	// The primitives of one mesh have their node, or their placement, in common.
	return new Set(shown.map(({ node, placement }) => placement ?? node)).size;
}

/** Names the instances that have no counterpart. A mesh that one model shows and the other hides is the first's alone. */
export function nameUnpaired(
	models: readonly RigSnapshot[],
	unpaired: readonly Instance[][],
): { meshesOfA: string[]; meshesOfB: string[]; uneven: UnevenMesh[] } {
	const [ofA, ofB] = unpaired.map((list) => new Set(list.map(({ label }) => label)));
	const byLabel = models.map(({ drawn }) => groupBy(drawn, ({ label }) => label));
	const uneven = [...new Set([...ofA, ...ofB])]
		.filter((mesh) => byLabel.every((groups) => groups.has(mesh)))
		.map((mesh) => {
			const [shownInA, shownInB] = models.map((model, side) => countShown(model, byLabel[side].get(mesh) ?? []));
			return { mesh, shownInA, shownInB };
		});
	for (const { mesh, shownInA, shownInB } of uneven) {
		if (shownInA > shownInB && ofA.has(mesh)) ofB.delete(mesh);
		if (shownInB > shownInA && ofB.has(mesh)) ofA.delete(mesh);
	}
	return { meshesOfA: [...ofA], meshesOfB: [...ofB], uneven };
}
