// Measures a pruning. In a seeded pose, a node of the pruned model gets the product of the turns of its lost ancestors,
// so that both models take the same pose as far as the remaining joints allow.
import type { Work } from '../../base/work.js';
import { composeInto, IDENTITY, identity, invert, type Matrix, multiply } from '../../math/matrix.js';
import { compareSnapshots, type Deviation } from '../../measure/deviation.js';
import { seededInstant } from '../../measure/instants.js';
import { type Instant, Pose } from '../../rig/pose.js';
import type { RigSnapshot } from '../../rig/snapshot.js';

function localOf(pose: Pose, node: number): Matrix {
	return composeInto(
		identity(),
		pose.local(node, 'translation'),
		pose.local(node, 'rotation'),
		pose.local(node, 'scale'),
	);
}

/**
 * Compares two snapshots of one document. Seeded poses usually turn only the joints that both models have, which would
 * hide the loss of a joint. Here they turn all, and the turn of one that went is handed to the nodes below it, as a
 * clip's is.
 */
export function* measurePruning(before: RigSnapshot, after: RigSnapshot): Work<Deviation> {
	const [restBefore, restAfter] = [new Pose(before.rig), new Pose(after.rig)];
	const turned = new Map([...before.joints].map((joint) => [joint, joint]));
	const originals = after.rig.nodes.map((node) => before.rig.indexOf(node));
	const seededPair = (seed: number): [Instant, Instant] => {
		const instant = seededInstant(before, turned, seed);
		const offsetOf = (node: number) => instant.offsets?.get(node) ?? IDENTITY;
		const offsets = originals.map((original, node): [number, Matrix] => {
			const lost = before.rig.between(originals[after.rig.parents[node]] ?? -1, original);
			const inverse = lost.length > 0 && invert(localOf(restAfter, node));
			if (!inverse) return [node, offsetOf(original)];
			const append = (product: Matrix, each: number) => multiply(product, localOf(restBefore, each), offsetOf(each));
			return [node, [...lost, original].reduce(append, inverse)];
		});
		return [instant, { ...instant, offsets: new Map(offsets) }];
	};
	return yield* compareSnapshots(before, after, { keepsVertexOrder: true, seededPair });
}
