// The pose that a model's skins were bound in, as transforms of its nodes.
import { decompose, invert, isNearIdentity, type Matrix, multiply } from '../../math/matrix.js';
import { rotationOf } from '../../math/rotation.js';
import { Pose } from '../../rig/pose.js';
import type { RigSnapshot } from '../../rig/snapshot.js';
import { combineBindPoses } from '../../skin/bind-pose.js';
import { BindSource } from '../../skin/bind-source.js';

export interface BoundPose {
	/** Its first joint is where it rests. A node without a matrix rests in its parent. */
	pose: Pose;
	/** From the bind space to the world of `pose`. */
	placing: Matrix;
	/** The joints that some vertex has weight on. */
	weighted: Set<number>;
}

/** Undefined where the skins have no matrices that say anything. */
export function readBoundPose(model: RigSnapshot, rest: Pose, size: number): BoundPose | undefined {
	const sources = [...model.bindings].map(([skin, binding], index) => {
		const instances = model.instances.filter((instance) => instance.binding === binding);
		return new BindSource(skin, `/skins/${index}`, instances, rest, () => size);
	});
	sources.sort((a, b) => b.used.length - a.used.length);
	const weighted = new Set(sources.flatMap(({ used, joints }) => used.map((slot) => joints[slot])));
	const all = [...combineBindPoses(sources, rest)].filter(([, matrix]) => invert(matrix));
	// An exporter may give an identity to a joint that it has no use for, or to all.
	const matrices = new Map(all.filter(([joint, matrix]) => weighted.has(joint) || !isNearIdentity(matrix)));
	if (all.every(([, matrix]) => isNearIdentity(matrix))) return undefined;
	const first = (joints: Iterable<number>) => [...joints].reduce((a, b) => Math.min(a, b), Infinity);
	const anchor = first(matrices.keys());
	const placing = multiply(rest.world(anchor), matrices.get(anchor) as Matrix);
	const pose = new Pose(model.rig);
	for (const node of model.rig.nodes.keys()) {
		const bound = matrices.has(node) && invert(matrices.get(node) as Matrix);
		if (bound && node !== anchor) setWorld(pose, node, multiply(placing, bound));
		pose.updateWorld(node);
	}
	return { pose, placing, weighted };
}

/** Gives a node the local transform that puts it there. Its scale keeps its signs, as its tracks have them. */
export function setWorld(pose: Pose, node: number, world: Matrix): void {
	const toParent = invert(pose.parentWorld(node));
	if (!toParent || !invert(world)) return;
	const local = multiply(toParent, world);
	const signs = Array.from(pose.local(node, 'scale'), (part) => (part < 0 ? -1 : 1));
	const { translation, scale } = decompose(local);
	pose.local(node, 'translation').set(translation);
	pose.local(node, 'rotation').set(rotationOf(local.map((value, k) => value * (signs[k >> 2] ?? 1))));
	pose.local(node, 'scale').set(scale.map((part, axis) => Math.abs(part) * signs[axis]));
}
