// Which bone follows which. A report's `map` has only the humanoid's own bones, and not those between or beside them.
import type { Document, Node } from '@gltf-transform/core';
import type { Rotation, Vector } from '../math/rotation.js';
import type { Share } from './chains/blend.js';
import { CreatureTransfer } from './chains/creature-transfer.js';
import { type Match, matchRigs } from './chains/match-rigs.js';
import { type RetargetOptions, transferOf } from './retarget.js';
import { lacksBody } from './vrm/animation-block.js';

export interface BonePair {
	target: Node;
	/** Several where a chain has more bones than its partner, the one that counts most first. */
	sources: Node[];
	/** The humanoid bone or the chain that the target's bone is, or lies in. */
	part?: string;
}

export interface BonePairs {
	/** In the order of the target's tree. There are as many as a report has `bones`. */
	pairs: BonePair[];
	/** From the source's world to the target's: a point's way from the first anchor is turned and scaled. */
	turn: Rotation;
	scale: number;
	anchors: [source: Vector, target: Vector];
}

function listPairs({ rigs: [from, to], chains, creatures }: Match, drives: [number, Share[]][]): BonePair[] {
	const parts = new Map<number, string>([
		...chains.flatMap(({ name, target }) => target.map((node): [number, string] => [node, name])),
		...(creatures ? [] : [...to.humanoid].map(([bone, node]): [number, string] => [node, bone])),
	]);
	return drives
		.sort(([a], [b]) => a - b)
		.map(([node, shares]) => ({
			target: to.rig.nodes[node],
			sources: shares.toSorted((a, b) => b.weight - a.weight).map((share) => from.rig.nodes[share.node]),
			part: parts.get(node),
		}));
}

/** What `retarget` pairs with these options. It samples no clip. Undefined for a source that has only a face. */
export function pairBones(
	source: Document,
	target: Document,
	{ boneMap, floor }: Pick<RetargetOptions, 'boneMap' | 'floor'>,
): BonePairs | undefined {
	const match = matchRigs(source, target, boneMap);
	if (match.creatures) {
		const { drives, turn, scale, anchors } = new CreatureTransfer(...match.creatures, match.chains, floor);
		return { pairs: listPairs(match, [...drives]), turn, scale, anchors };
	}
	if (lacksBody(source)) return undefined;
	const { drives, turn, scale, floors } = transferOf(match, floor);
	const shares = [...drives].map(([node, drive]): [number, Share[]] => [node, drive.shares]);
	return { pairs: listPairs(match, shares), turn, scale, anchors: [floors.source.anchor, floors.target.anchor] };
}
