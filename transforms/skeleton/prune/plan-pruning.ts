// One pass of pruning: all that can be refused is worked out first, and then the document is changed.
import type { Document, Node } from '@gltf-transform/core';
import { RigError } from '../../../extensions/diagnostics/rig-error.js';
import { KeyBudget } from '../../animation/fit-keys.js';
import type { Work } from '../../base/work.js';
import { setTrs } from '../../edit/nodes.js';
import { Armature } from './armature.js';
import { dropChannels, retireTracks, writeTracks } from './edit-clips.js';
import { editSkins } from './edit-skins.js';
import { editTree } from './edit-tree.js';
import { type Fold, planFold } from './fold-motion.js';
import { Holds } from './holds.js';
import { findIdleBones } from './idle-bones.js';
import { JointBudget, type Refit } from './joint-budget.js';
import { removeNamed } from './named-bones.js';
import { Removal } from './removal.js';
import { holdRoots } from './roots.js';
import { releaseVrmLinks } from './vrm-links.js';

export interface PassSettings {
	remove: readonly string[];
	kept: readonly Node[];
	maxJoints?: number;
	/** Whether the bones that move nothing go too. */
	removesIdle: boolean;
}

export interface Pass {
	removal: Removal;
	holds: Holds;
	/** The bones that were named, and those that the number of joints cost. */
	named: ReadonlySet<number>;
	chosen: readonly number[];
	refits: readonly Refit[];
	adoptions: ReadonlyMap<number, number>;
	folds: readonly Fold[];
}

export function* planPass(document: Document, { remove, kept, maxJoints, removesIdle }: PassSettings): Work<Pass> {
	const armature = new Armature(document);
	const { rig } = armature;
	const holds = new Holds(
		armature,
		kept.map((node) => rig.indexOf(node)),
	);
	const removal = new Removal(armature);
	const { gone } = removal;

	// 1. Choose the bones: those that are named, those that are idle, and as many more as the number asks.
	removeNamed(removal, holds, remove);
	const named = new Set(gone);
	if (gone.size > 0 && rig.nodes.every((_, node) => removal.isRemoved(node)))
		throw new RigError('USAGE', 'every node is named for removal, so nothing would be left.');
	holdRoots(removal, holds);
	const budget = maxJoints === undefined ? undefined : new JointBudget(removal, holds, maxJoints);
	if (removesIdle) for (const bone of budget?.findIdle() ?? findIdleBones(removal, holds)) gone.add(bone);
	const free = gone.size;
	const refits = budget ? yield* budget.enforce() : [];
	const chosen = [...gone].slice(free);

	// 2. Work out the motion of the nodes that lose their parent. A skinned mesh is placed by its joints alone.
	const adoptions = removal.listAdoptions();
	const isPlaced = (node: number) =>
		!rig.nodes[node].getSkin() || armature.joints.has(node) || armature.children[node].length > 0;
	const keys = new KeyBudget();
	const folds = [...adoptions]
		.filter(([node]) => isPlaced(node))
		.map(([node, parent]) => planFold(armature, [...rig.between(parent, node), node], keys));
	return { removal, holds, named, chosen, refits, adoptions, folds };
}

export interface PassCounts {
	channelsRemoved: number;
	verticesReweighted: number;
}

export function applyPass({ removal, holds, refits, adoptions, folds }: Pass): PassCounts {
	const { document, rig } = removal.armature;
	releaseVrmLinks(document, new Set([...removal.gone].map((bone) => rig.nodes[bone])));
	const verticesReweighted = editSkins(removal, refits);
	const added = folds.map(({ chain, rest, tracks }) => {
		const node = rig.nodes[chain[chain.length - 1]];
		return writeTracks(document, setTrs(node, rest), tracks);
	});
	for (const [index, { tracks }] of folds.entries()) retireTracks(tracks, added[index]);
	const channelsRemoved = dropChannels(removal, holds);
	editTree(removal, adoptions);
	return { channelsRemoved, verticesReweighted };
}
