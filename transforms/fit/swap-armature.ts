// Replaces a garment's own armature with a copy of the body's. Its props, and the bones that are its own, hang on that.
import type { Node } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { phrase, step } from '../../extensions/diagnostics/phrase.js';
import { quoteAll } from '../../extensions/util/text.js';
import type { ArmatureMatch } from '../avatar/armature-match.js';
import { adaptToBody } from '../avatar/foreign/replaced-bones.js';
import { graftArmature } from '../avatar/graft.js';
import { nearestAbove } from '../avatar/matching/bone-tree.js';
import { sceneOf } from '../avatar/merge-avatar.js';
import { disposeClip } from '../edit/channels.js';
import { NodeMaker } from '../edit/nodes.js';
import { listWeightedJoints } from '../rig/weighted-joints.js';
import { copyArmature, showArmature } from './armature-copy.js';
import type { Body } from './body.js';
import type { Anchor } from './bone-fit.js';
import type { Garment } from './garment.js';

export interface SwappedArmature {
	/** By index into the body's rig. */
	copies: Map<number, Node>;
	/** The garment's own bones, such as a skirt's, by index into its former rig. */
	own: number[];
	/** Whether the weights of a joint went to the one above it, since the body has nothing in its place. */
	hasFolded: boolean;
	/** The node that shows each mesh now, where that is a new one. */
	carriers: Map<Node, Node>;
}

/** The unmatched joints that hang below a matched node, lead to none, and are no part of a body. */
function listOwnJoints({ model: { rig, joints } }: Garment, { matches, spare, doubles }: ArmatureMatch): number[] {
	const matched = [...matches.keys()].map((node) => rig.indexOf(node));
	const inner = new Set(rig.withAncestors(matched));
	const above = nearestAbove(rig, (node) => matches.has(rig.nodes[node]));
	const isAnatomy = (node: Node) => spare.has(node) || doubles.has(node);
	return [...joints].filter((joint) => above[joint] >= 0 && !inner.has(joint) && !isAnatomy(rig.nodes[joint]));
}

/** `anchors` say how the garment's nodes hang on `body`, and `scale` leads from its units to the body's. */
export function swapArmature(
	garment: Garment,
	body: Body,
	anchors: readonly Anchor[] | null,
	scale: number,
): SwappedArmature {
	const { document, match } = garment;
	const { rig } = garment.model;
	const root = document.getRoot();
	if (!match || !anchors) {
		const copies = copyArmature(document, body, body.joints);
		showArmature(document, copies);
		return { copies, own: [], hasFolded: false, carriers: new Map() };
	}
	const own = listOwnJoints(garment, match);
	const ownNodes = new Set(own.map((node) => rig.nodes[node]));
	const weighted = listWeightedJoints(rig.nodes);
	const folded = [...weighted].filter((joint) => !match.matches.has(joint) && !ownNodes.has(joint));
	const replaced = [...match.matches.keys(), ...folded];
	const anchorOf = (node: Node) => anchors[rig.indexOf(node)];
	const tops = root.listNodes().filter((node) => !node.getParentNode());
	const shown = new Set(sceneOf(document).listChildren());
	const copies = copyArmature(document, body, [...body.joints, ...replaced.map((node) => anchorOf(node).target)]);
	const matches: ArmatureMatch['matches'] = new Map(
		replaced.map((node) => [
			node,
			{ target: copies.get(anchorOf(node).target) as Node, by: 'name', conversion: anchorOf(node).rigid },
		]),
	);
	const onCopies = { ...match, matches, weighted, scale };

	const counts = new Map(root.listAnimations().map((clip) => [clip, clip.listChannels().length]));
	const finishAdapting = adaptToBody(
		document,
		(property) => property,
		onCopies,
		(code, message) => warn(document, code, message),
	);
	const bearing = tops.filter(
		(top) => shown.has(top) || replaced.some((node) => rig.contains(rig.indexOf(top), rig.indexOf(node))),
	);
	const { roots, stripped, carriers } = graftArmature(new NodeMaker(document), bearing, root.listSkins(), onCopies);
	finishAdapting();
	showArmature(document, copies);
	for (const node of roots) sceneOf(document).addChild(node);

	if (stripped.length > 0)
		warn(
			document,
			'BONE_DATA_DROPPED',
			`The body's bones replace the garment's, whose extras and extensions are left out: ${quoteAll(stripped)}.`,
		);
	const known = new Set(body.model.clips.map(({ name }) => name));
	const cut = [...counts].filter(([clip, count]) => clip.listChannels().length < count && !known.has(clip.getName()));
	if (cut.length > 0) {
		const names = quoteAll(cut.map(([clip]) => clip.getName()));
		warn(
			document,
			'BODY_CHANNELS_DROPPED',
			phrase`The channels of these clips that animate the body's bones are dropped: ${names}. To play them on the body, use ${step('addClips')}.`,
		);
	}
	for (const clip of counts.keys()) if (clip.listChannels().length === 0) disposeClip(clip);
	return { copies, own: own.filter((node) => !rig.nodes[node].isDisposed()), hasFolded: folded.length > 0, carriers };
}
