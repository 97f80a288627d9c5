// Finds the skins that must become one. Each skin's joints are closed into a subtree, up to their common ancestor, and
// skins whose subtrees share a node are joined by union-find.
import type { Skin } from '@gltf-transform/core';
import { groupBy } from '../../extensions/util/collections.js';
import type { Rig } from '../rig/rig.js';

/** Skins that must become one, since their joints, and the nodes between them, overlap. */
export interface SkinGroup {
	skins: Skin[];
	/** Every joint and every node between two of them, as rising indices into the rig. */
	nodes: number[];
	/** The nodes whose parent is not among them. More than one means that the group needs a new root. */
	tops: number[];
}

function closeOverGaps(rig: Rig, skin: Skin): Set<number> {
	const joints = skin.listJoints().map((joint) => rig.indexOf(joint));
	// In depth-first order, what is above the first and the last is above all.
	const top = rig.commonAncestor(
		joints.reduce((a, b) => Math.min(a, b)),
		joints.reduce((a, b) => Math.max(a, b)),
	);
	const closed = new Set(top < 0 ? [] : [top]);
	for (const joint of joints) {
		for (let node = joint; node >= 0 && !closed.has(node); node = rig.parents[node]) closed.add(node);
	}
	return closed;
}

/** Two connected subtrees that overlap are one connected subtree, so a single pass of joining is enough. */
export function groupSkins(rig: Rig, skins: readonly Skin[]): SkinGroup[] {
	const leaders = skins.map((_, index) => index);
	const leaderOf = (index: number): number => {
		let leader = index;
		while (leaders[leader] !== leader) leader = leaders[leader];
		leaders[index] = leader;
		return leader;
	};
	const claims = new Map<number, number>();
	for (const [index, skin] of skins.entries()) {
		for (const node of closeOverGaps(rig, skin)) {
			const claim = claims.get(node);
			if (claim === undefined) claims.set(node, index);
			else leaders[leaderOf(index)] = leaderOf(claim);
		}
	}
	const claimed = groupBy(claims, ([, claim]) => leaderOf(claim));
	return [...groupBy(skins.keys(), leaderOf)].map(([leader, members]) => {
		const nodes = (claimed.get(leader) ?? []).map(([node]) => node).sort((a, b) => a - b);
		const inside = new Set(nodes);
		return {
			skins: members.map((index) => skins[index]),
			nodes,
			tops: nodes.filter((node) => !inside.has(rig.parents[node])),
		};
	});
}
