// Which nodes become content files, and which the skeleton file exposes.
import type { Document, Node } from '@gltf-transform/core';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { quote } from '../../extensions/util/text.js';
import { findNode, matchNodes, matchOneNode, noMatchError } from '../edit/find-node.js';
import { hasWildcard, matchNames } from '../edit/name-glob.js';
import { isJoint, NodeMaker } from '../edit/nodes.js';
import { listDepthFirst, Rig } from '../rig/rig.js';
import { listGarmentRoots } from './split-garment.js';
import { listPartRoots } from './split-part.js';

export interface Part {
	name: string;
	roots: Node[];
}

interface Wishes {
	parts?: string[];
	props?: boolean;
	looks?: string[];
	skeleton?: Document;
	joinAs?: string;
	skeletonOnly?: boolean;
}

const hasMesh = (node: Node) => Boolean(node.getMesh());
const namesOf = (nodes: readonly Node[]) => nodes.map((node) => node.getName());

export function largest(nodes: readonly Node[]): Node | undefined {
	const sizeOf = (node: Node) =>
		(node.getMesh()?.listPrimitives() ?? []).reduce(
			(sum, each) => sum + (each.getAttribute('POSITION')?.getCount() ?? 0),
			0,
		);
	return nodes.toSorted((a, b) => sizeOf(b) - sizeOf(a))[0];
}

const namesParts = ({ parts = [], props, looks = [] }: Wishes) => parts.length > 0 || props || looks.length > 0;

export function chooseParts(document: Document, candidates: readonly Node[], wishes: Wishes): Part[] {
	if (wishes.skeletonOnly) return [];
	if (wishes.joinAs === undefined) return listSeparateParts(document, candidates, wishes);
	const roots =
		wishes.skeleton && !namesParts(wishes)
			? listGarmentRoots(document, candidates)
			: listSeparateParts(document, candidates, wishes).flatMap((part) => part.roots);
	return roots.length > 0 ? [{ name: wishes.joinAs, roots }] : [];
}

function listSeparateParts(document: Document, candidates: readonly Node[], wishes: Wishes): Part[] {
	const [maker, rig] = [new NodeMaker(document), new Rig(document)];
	const nodes = choosePartNodes(rig, candidates, wishes);
	const bare = nodes.find(
		(node) =>
			!hasMesh(node) && listDepthFirst([node]).some((each) => isJoint(each) || (each !== node && nodes.includes(each))),
	);
	if (bare)
		throw new RigError(
			'USAGE',
			`${quote(bare.getName())} cannot be a part: it has no mesh, and holds joints or another part. Name a mesh.`,
		);
	return nodes.map((node) => ({
		name: node.getName() || (node.getMesh()?.getName() ?? ''),
		roots: listPartRoots(maker, rig, node, nodes),
	}));
}

function choosePartNodes(rig: Rig, candidates: readonly Node[], wishes: Wishes): Node[] {
	const { parts = [], props, skeleton } = wishes;
	if (namesParts(wishes)) {
		const named = listNamedParts(rig, candidates, parts);
		return props ? [...new Set([...named, ...listProps(rig, candidates, named)])] : named;
	}
	if (skeleton) return candidates.filter(hasMesh);
	const skinned = candidates.filter((node) => hasMesh(node) && node.getSkin());
	const body = largest(skinned);
	return skinned.filter((node) => node !== body);
}

/** The nodes that have one of these below them. */
function findHolders(rig: Rig, nodes: readonly Node[]): Set<Node> {
	const parents = nodes.map((node) => rig.parents[rig.indexOf(node)]);
	return new Set(rig.withAncestors(parents).map((index) => rig.nodes[index]));
}

/** A glob passes over what would be refused by name: a node without a mesh that holds joints or another part. */
function listNamedParts(rig: Rig, candidates: readonly Node[], globs: readonly string[]): Node[] {
	const meshHolders = findHolders(rig, rig.nodes.filter(hasMesh));
	const jointHolders = findHolders(rig, rig.nodes.filter(isJoint));
	const isGroup = (node: Node) => meshHolders.has(node) && !jointHolders.has(node) && !isJoint(node);
	const separable = candidates.filter((node) => hasMesh(node) || isGroup(node));
	const names = new Set(namesOf(candidates));
	const byName = new Set<Node>();
	const found = globs.flatMap((glob) => {
		if (hasWildcard(glob) && !names.has(glob)) return matchSeparable(separable, glob);
		const node = matchOneNode(candidates, glob, [hasMesh]);
		byName.add(node);
		return [node];
	});
	const partHolders = findHolders(rig, found);
	return [...new Set(found)].filter((node) => byName.has(node) || hasMesh(node) || !partHolders.has(node));
}

function matchSeparable(separable: readonly Node[], glob: string): Node[] {
	const names = namesOf(separable);
	if (matchNames(names, glob).length > 0) return matchNodes(separable, glob);
	throw noMatchError('mesh or prop', glob, names);
}

/** The unskinned meshes at or below a joint, but for those that go with a part above them. */
function listProps(rig: Rig, candidates: readonly Node[], named: readonly Node[]): Node[] {
	const [eligible, chosen] = [new Set(candidates), new Set(named)];
	// Of a part that holds a joint or another part, only the mesh goes.
	const staying = findHolders(rig, [...named, ...rig.nodes.filter(isJoint)]);
	const isOnJoint: boolean[] = [];
	const isCarriedOff: boolean[] = [];
	const props = new Set<Node>();
	for (const [index, node] of rig.nodes.entries()) {
		const parent = rig.parents[index];
		isOnJoint[index] = isJoint(node) || isOnJoint[parent];
		const isRigid = hasMesh(node) && !node.getSkin() && eligible.has(node);
		if (isRigid && isOnJoint[index] && !isCarriedOff[parent]) props.add(node);
		const isPart = props.has(node) || chosen.has(node);
		isCarriedOff[index] = isCarriedOff[parent] || (isPart && !staying.has(node) && !isJoint(node));
	}
	return candidates.filter((node) => props.has(node));
}

/** By exposed name. A glob that is its own key exposes each match under the node's name. */
export function chooseAttachmentNodes(nodes: readonly Node[], places: Record<string, string>): [string, Node][] {
	return Object.entries(places).flatMap(([name, glob]): [string, Node][] => {
		if (name !== glob || !hasWildcard(glob)) return [[name, matchOneNode(nodes, glob, [isJoint])]];
		const named = nodes.filter((node) => node.getName());
		const names = new Set(namesOf(matchNodes(named, glob)));
		return [...names].map((own) => [own, findNode(nodes, own, [isJoint])]);
	});
}

/** What is given for each part. Its own name wins over a glob, and a later glob over an earlier one. */
export function assignToParts<T>(parts: readonly Part[], given: Record<string, T>): (T | undefined)[] {
	const names = parts.map(({ name }) => name);
	const values = new Map<string, T>();
	for (const [glob, value] of Object.entries(given)) {
		const matched = matchNames(names, glob);
		if (matched.length === 0) throw noMatchError('part', glob, names);
		for (const name of matched) if (name === glob || !Object.hasOwn(given, name)) values.set(name, value);
	}
	return names.map((name) => values.get(name));
}
