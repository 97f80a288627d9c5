// Flattens a node tree into arrays in depth-first order. A parent then has a lower index than its children, so one
// forward loop poses the whole tree, and no walk needs to recurse.
import type { Document, Node } from '@gltf-transform/core';
import { indexOfEach } from '../../extensions/util/collections.js';
import { listLowerLevels } from './detail-levels.js';
import { NodeTree } from './node-tree.js';

/** Numbers that a node has in `Rig.rest`: translation, rotation, scale. */
export const TRS_SIZE = 10;
export const TRS_OFFSET = { translation: 0, rotation: 3, scale: 7 } as const;

/** The given nodes and all below them, each before its children. */
export function listDepthFirst(roots: readonly Node[]): Node[] {
	const order: Node[] = [];
	const stack = roots.toReversed();
	for (let node = stack.pop(); node; node = stack.pop()) {
		order.push(node);
		for (const child of node.listChildren().reverse()) stack.push(child);
	}
	return order;
}

/** The roots that a viewer shows: the default scene's, or every root of a file without scenes. */
export function listShownRoots(document: Document): Node[] {
	const root = document.getRoot();
	const scene = root.getDefaultScene() ?? root.listScenes()[0];
	return scene ? scene.listChildren() : root.listNodes().filter((node) => !node.getParentNode());
}

/** A document's nodes as flat arrays, parents first. It is a snapshot: later changes to the document miss it. */
export class Rig extends NodeTree {
	readonly nodes: readonly Node[];
	/** As `parents`, but a lower level of detail, which has none in the file, is shown below its highest level's. */
	readonly anchors: Int32Array;
	/** For each node, the level of detail that it is in: 1 for the first lower one, and 0 where it is in none. */
	readonly levels: Uint32Array;
	readonly rest: Float64Array;
	/** Morph weights at rest, for the nodes whose mesh has targets. */
	readonly restWeights = new Map<number, Float64Array>();
	private readonly indices: Map<Node, number>;
	private readonly fileIndices: Map<Node, number>;

	constructor(document: Document) {
		const all = document.getRoot().listNodes();
		const children = new Set(all.flatMap((node) => node.listChildren()));
		const lowers = new Map(
			all.flatMap((highest) => listLowerLevels(highest).map((lower, k) => [lower, { highest, level: k + 1 }])),
		);
		const tops = all.filter((node) => !children.has(node));
		const nodes = listDepthFirst(tops.sort((a, b) => Number(lowers.has(a)) - Number(lowers.has(b))));
		const indices = indexOfEach(nodes);
		const parents = new Int32Array(nodes.length).fill(-1);
		for (const [index, node] of nodes.entries())
			for (const child of node.listChildren()) parents[indices.get(child) ?? -1] = index;
		super(
			nodes.map((node) => node.getName()),
			parents,
		);
		this.nodes = nodes;
		this.indices = indices;
		this.anchors = parents.slice();
		this.levels = new Uint32Array(nodes.length);
		for (const [lower, { highest, level }] of lowers) {
			const [top, anchor] = [this.indexOf(lower), parents[this.indexOf(highest)]];
			if (parents[top] >= 0) continue;
			for (const node of this.withDescendants([top])) this.levels[node] = level;
			if (anchor < top) this.anchors[top] = anchor;
		}
		this.fileIndices = indexOfEach(all);
		this.rest = new Float64Array(this.nodes.length * TRS_SIZE);
		for (const [index, node] of this.nodes.entries()) {
			this.rest.set([...node.getTranslation(), ...node.getRotation(), ...node.getScale()], index * TRS_SIZE);
			const count = morphTargetCount(node);
			if (count === 0) continue;
			const weights = node.getWeights().length > 0 ? node.getWeights() : (node.getMesh()?.getWeights() ?? []);
			this.restWeights.set(
				index,
				Float64Array.from({ length: count }, (_, target) => weights[target] ?? 0),
			);
		}
	}

	indexOf(node: Node): number {
		return this.indices.get(node) ?? -1;
	}

	/** What messages call a node: its name, or else its index in the file, by which a bone map finds it. */
	labelOf(node: number): string {
		return this.names[node] || `unnamed node ${this.fileIndices.get(this.nodes[node])}`;
	}

	/** The nodes below `ancestor` that lead to `node`, top first and without either. None if it is no ancestor. */
	between(ancestor: number, node: number): number[] {
		const nodes: number[] = [];
		let above = this.parents[node];
		for (; above > ancestor; above = this.parents[above]) nodes.push(above);
		return above === ancestor ? nodes.reverse() : [];
	}

	/** The deepest node that is at or above both, or -1 if they are in different trees. */
	commonAncestor(first: number, second: number): number {
		let [a, b] = [first, second];
		while (a !== b) {
			if (a > b) a = this.parents[a];
			else b = this.parents[b];
		}
		return a;
	}
}

export function morphTargetCount(node: Node): number {
	const primitives = node.getMesh()?.listPrimitives() ?? [];
	return primitives.reduce((most, primitive) => Math.max(most, primitive.listTargets().length), 0);
}
