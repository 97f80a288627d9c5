// Warns where a step changes what a VRM's loader counts on.
import type { Document, Node } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { linksTo, passthroughValuesOf } from '../../extensions/passthrough/properties.js';
import { findExtension } from '../../extensions/property/definitions.js';
import { quote, quoteAll } from '../../extensions/util/text.js';
import { listDepthFirst } from '../rig/rig.js';
import type { RestChange } from './hold-rest.js';

/** A key that only repeats the rest value differs from it by the rounding to 32 bits. */
const ROUNDING = 1e-5;

function isNamedIn(node: Node, member: string): boolean {
	return linksTo(node).some((link) => link.getPlace().path.includes(member));
}

/** In VRM 0 every node below a spring's first bone swings. Returns whether it warned of a node added below this one. */
export function warnOfNewSpringJoint(document: Document, parent: Node): boolean {
	if (!findExtension(document, 'VRM')) return false;
	let top: Node | null = parent;
	while (top && !isNamedIn(top, 'bones')) top = top.getParentNode();
	if (!top) return false;
	const finding = `Nodes are added to the VRM 0 spring of ${quote(top.getName())}`;
	warn(
		document,
		'VRM_SPRING_CHANGED',
		`${finding}. Each swings as a joint of its own, so the spring moves differently.`,
	);
	return true;
}

/** To be called before a merge. The function that it returns warns if a VRM 0 spring has gained a node since. */
export function watchVrm0Springs(document: Document): () => void {
	const nodes = findExtension(document, 'VRM') ? document.getRoot().listNodes() : [];
	const swinging = listDepthFirst(nodes.filter((node) => isNamedIn(node, 'bones')));
	const known = new Set(swinging);
	return () => {
		const parent = swinging.find((node) => node.listChildren().some((child) => !known.has(child)));
		if (parent) warnOfNewSpringJoint(document, parent);
	};
}

function movesNode({ path, rest, posed }: RestChange): boolean {
	if (path === 'weights' || path === 'visible') return false;
	const differsFrom = (sign: number) => rest.some((value, at) => Math.abs(value - sign * posed[at]) > ROUNDING);
	return differsFrom(1) && (path !== 'rotation' || differsFrom(-1));
}

/** Roll and rotation constraints pass on a turn from the source's rest, and all kinds start from their own node's. */
export function isRestOfConstraint(node: Node): boolean {
	const isConstrained = passthroughValuesOf(node).some(
		(value) => value.getContent().extension === 'VRMC_node_constraint',
	);
	const paths = linksTo(node).map((link) => link.getPlace().path);
	return isConstrained || paths.some(([block, kind]) => block === 'constraint' && kind !== 'aim');
}

/** Loaders take a VRM's rest pose for a T-pose on the floor, and play every VRM clip and constraint from there. */
export function warnOfChangedRest(document: Document, changes: readonly RestChange[]): void {
	const carriers = new Set(
		document
			.getRoot()
			.listNodes()
			.filter((node) => isNamedIn(node, 'humanBones')),
	);
	for (const node of carriers) carriers.add(node.getParentNode() ?? node);
	const moves = changes.filter(movesNode);
	const namesOf = (some: RestChange[]) => quoteAll(new Set(some.map(({ node }) => node.getName())));
	const ofBones = moves.filter(({ node }) => carriers.has(node));
	if (ofBones.length > 0)
		warn(document, 'VRM_REST_POSE_CHANGED', `A VRM must rest in a T-pose, and the pose moves ${namesOf(ofBones)}.`);
	const ofConstraints = moves.filter(({ node, path }) => path === 'rotation' && isRestOfConstraint(node));
	if (ofConstraints.length > 0) {
		const finding = `Node constraints work from the rest pose, and the pose turns ${namesOf(ofConstraints)}`;
		warn(document, 'VRM_REST_POSE_CHANGED', `${finding}, so the constrained nodes rotate differently.`);
	}
}

/** A player of VRM clips takes a translation from the hips alone. */
export function warnOfVrmRootMotion(document: Document): void {
	if (!findExtension(document, 'VRMC_vrm_animation')) return;
	warn(
		document,
		'VRM_ROOT_MOTION',
		'A VRM clip moves only the humanoid bones, so its players will not show the root motion.',
	);
}
