// Moves a whole clip over the ground, so that it starts where the model rests. A span that was cut out of a capture starts
// wherever the performer had got to. Each track gets a constant, so it keeps its times, interpolation and tangents.
import type { Animation, Document, Node } from '@gltf-transform/core';
import { vec3 } from 'gl-matrix';
import { createTimes, setTrack } from '../../edit/channels.js';
import { invert } from '../../math/matrix.js';
import { addScaled, carryVector, subtract, type Vector } from '../../math/rotation.js';
import { compileClip } from '../../rig/clip.js';
import type { Pose } from '../../rig/pose.js';
import { channelsOf, curveIn, isTangent, NO_TRAVEL } from './find-travel.js';

export interface Body {
	/** The hips, last, and every node above them. */
	lineage: readonly Node[];
	/** The bones beside the hips that go along with them. */
	followers: readonly Node[];
	/** The skeleton's. */
	size: number;
}

/** Returns how far the clip was moved, in the world. */
export function centerClip(
	document: Document,
	clip: Animation,
	pose: Pose,
	{ lineage, followers, size }: Body,
): number {
	pose.set({ clip: compileClip(pose.rig, clip) });
	let total: Vector = [0, 0, 0];
	for (const node of lineage) {
		const index = pose.rig.indexOf(node);
		const toWorld = pose.parentWorld(index);
		const toParent = invert(toWorld);
		const offset = subtract(node.getTranslation(), pose.local(index, 'translation'));
		const way = carryVector(toWorld, offset).with(1, 0) as Vector;
		// Keys are 32-bit floats, so what a first run leaves grows with the node's distance from its parent.
		const reach = Math.max(size, vec3.length(carryVector(toWorld, node.getTranslation())));
		if (!toParent || vec3.length(way) <= NO_TRAVEL * reach) continue;
		const moved = node === lineage.at(-1) ? [node, ...followers] : [node];
		for (const each of moved) shiftTrack(document, clip, each, carryVector(toParent, way));
		total = addScaled(total, way);
	}
	return vec3.length(total);
}

function shiftTrack(document: Document, clip: Animation, node: Node, shift: Vector): void {
	const curve = curveIn(clip, node, 'translation');
	const values = Array.from(curve?.values ?? node.getTranslation(), (part, at) =>
		curve && isTangent(curve, Math.floor(at / 3)) ? part : part + shift[at % 3],
	);
	const ownTimes = curve && channelsOf(clip, node, 'translation').at(-1)?.getSampler()?.getInput();
	const times = ownTimes ?? createTimes(document, [0]);
	setTrack(document, clip, { node, path: 'translation', times, values, interpolation: curve?.interpolation });
}
