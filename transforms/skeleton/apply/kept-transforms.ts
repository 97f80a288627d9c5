// Says what could not be applied.
import type { Document, Node } from '@gltf-transform/core';
import { note, warn } from '../../../extensions/diagnostics/diagnostic.js';
import { isDescribed } from '../../../extensions/passthrough/index-table.js';
import { holderOf, linksTo, passthroughValuesOf } from '../../../extensions/passthrough/properties.js';
import { groupBy } from '../../../extensions/util/collections.js';
import { quoteAll } from '../../../extensions/util/text.js';
import { isNearIdentity } from '../../math/matrix.js';
import { rotationMatrix } from '../../math/rotation.js';
import { isIdentity } from './key-maps.js';
import { movesInClips, reachInClips, type TrsPath } from './node-motion.js';
import type { NodePlan, Plan } from './plan-frames.js';

/** A scale nearer to 1 than this goes unmentioned. Up to `SLIGHT` it gets a note, and past that a warning. */
const UNIT = 1e-5;
const SLIGHT = 1e-3;

/** A part of a transform that could not be applied, on a joint or on a node above the skeleton. */
export interface KeptTransform {
	/** The name of the node. */
	node: string;
	/** The part of its transform that remains. */
	path: TrsPath;
	/** Why it remains, worded to follow "because it". */
	reason: string;
	/** For a scale: the furthest that it is from 1, at rest or in a clip. */
	amount?: number;
}

function findKeptScale(node: Node, { hold }: NodePlan): Omit<KeptTransform, 'node' | 'path'> | undefined {
	const scale = node.getScale();
	const amount = Math.max(...scale.map((size) => Math.abs(size - 1)));
	if (amount <= UNIT) {
		const reach = reachInClips(node, 'scale') * Math.hypot(...scale);
		return reach > SLIGHT ? { reason: 'is scaled by a clip', amount: reach } : undefined;
	}
	if (hold.scale) return { reason: hold.scale, amount };
	if (scale.some((size) => size < 0)) return { reason: 'is mirrored', amount };
	if (scale.some((size) => size < UNIT)) return { reason: 'has a scale of 0', amount };
	return {
		reason: hold.axes ? `is scaled unevenly, and ${hold.axes}` : 'is scaled unevenly, above nodes that turn',
		amount,
	};
}

function listKeptOf(node: Node, nodePlan: NodePlan): Omit<KeptTransform, 'node'>[] {
	const { role, hold } = nodePlan;
	if (role !== 'bone' && role !== 'armature') return [];
	const scale = findKeptScale(node, nodePlan);
	const kept: Omit<KeptTransform, 'node'>[] = scale ? [{ path: 'scale', ...scale }] : [];
	if (role === 'bone') return kept;
	if (!isNearIdentity(rotationMatrix(node.getRotation())))
		kept.push({ path: 'rotation', reason: hold.axes ?? 'keeps a scale along its own axes' });
	if (node.getTranslation().some(Boolean)) {
		const isPivot = movesInClips(node, 'rotation') || movesInClips(node, 'scale');
		kept.push({
			path: 'translation',
			reason: hold.axes ?? (isPivot ? 'is the pivot of a clip' : 'has a scale of 0'),
		});
	}
	return kept;
}

/** Returns what gives a node's name, or its index if it has none. */
export function labelsOf(document: Document): (node: Node) => string {
	const nodes = document.getRoot().listNodes();
	const indices = new Map(nodes.map((node, index) => [node, index]));
	return (node) => node.getName() || `unnamed node ${indices.get(node)}`;
}

/** To be called once the plan is carried out. Logs one diagnostic for each part and reason. */
export function reportKept(document: Document, plan: Plan): KeptTransform[] {
	const labelOf = labelsOf(document);
	const kept = [...plan].flatMap(([node, nodePlan]) =>
		listKeptOf(node, nodePlan).map((each) => ({ node: labelOf(node), ...each })),
	);
	for (const group of groupBy(kept, ({ path, reason }) => `${path} ${reason}`).values()) {
		const [{ path, reason }] = group;
		const names = quoteAll(group.map(({ node }) => node));
		const finding = `The ${path} of ${names} stays, because ${group.length > 1 ? 'each' : 'it'} ${reason}.`;
		if (path !== 'scale') {
			warn(document, 'TRANSFORM_KEPT', finding);
			continue;
		}
		const amount = group.reduce((most, each) => Math.max(most, each.amount ?? 0), 0);
		(amount > SLIGHT ? warn : note)(
			document,
			'SCALE_KEPT',
			`${finding} It is up to ${Number(amount.toPrecision(2))} from 1.`,
		);
	}
	return kept;
}

/** An extension that nobody described may hold lengths or directions in a node's space. */
export function warnOfUnknownLengths(document: Document, plan: Plan): void {
	const blocks = [...plan]
		.filter(([, { frame }]) => !isIdentity(frame))
		.flatMap(([node]) => [...passthroughValuesOf(node), ...linksTo(node).flatMap((link) => holderOf(link) ?? [])]);
	const names = new Set(blocks.flatMap((block) => block.getContent().extension ?? []));
	const unknown = [...names].filter((name) => !isDescribed(name));
	if (unknown.length === 0) return;
	const finding = `Nodes that ${quoteAll(unknown)} uses have a new scale`;
	warn(document, 'LENGTHS_NOT_SCALED', `${finding}. Any lengths that it stores in their local spaces are not updated.`);
}
