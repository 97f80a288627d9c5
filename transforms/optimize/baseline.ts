// The model as it was, and where each of its vertices has gone since. Joining, welding and reordering tell it what they
// did, so that the result is measured by vertex, which sees more than a distance between surfaces and takes less time.
import type { Document, Node, Primitive } from '@gltf-transform/core';
import { getOrCreate, groupBy } from '../../extensions/util/collections.js';
import type { Work } from '../base/work.js';
import type { Numbers } from '../math/matrix.js';
import { compareMatched, compareSnapshots, type Deviation, EXACT } from '../measure/deviation.js';
import { thin } from '../measure/instants.js';
import type { VertexPair } from '../measure/matching.js';
import { pairClips } from '../measure/pairing.js';
import { listTrials, type Trial } from '../measure/trials.js';
import { restSize } from '../rig/deform.js';
import { pickVertices } from '../rig/pick-vertices.js';
import { type Geometry, type Instance, RigSnapshot } from '../rig/snapshot.js';

/** Where some of an instance's vertices are now. */
interface Trace {
	node: Node;
	primitive: Primitive;
	/** For each vertex that it had, its number now, or -1. */
	vertices?: Int32Array;
	/** For each morph target that it had, its index now. */
	targets?: readonly number[];
}

export interface Move {
	to: Primitive;
	/** For each vertex, its number in `to`, or -1 for one that nothing draws. */
	vertices: Int32Array;
	/** Where only one node's use of the primitive moves: that node, the one that has `to`, and each target's new index. */
	nodes?: { from: Node; to: Node; targets: readonly number[] };
}

/** A rough measurement tries one instant in so many, and at least so many in each clip. */
const [ROUGHNESS, LEAST_ROUGH] = [6, 4];

export class Baseline {
	readonly model: RigSnapshot;
	/** At rest, which is the least that a deviation is ever divided by. */
	readonly size: number;
	private readonly traces = new Map<Instance, Trace>();
	private readonly byPrimitive: Map<Primitive, Trace[]>;

	constructor(private readonly document: Document) {
		this.model = RigSnapshot.sharing(document);
		this.size = restSize(this.model);
		for (const instance of this.model.instances)
			this.traces.set(instance, { node: this.model.rig.nodes[instance.node], primitive: instance.primitive });
		this.byPrimitive = groupBy(this.traces.values(), ({ primitive }) => primitive);
	}

	follow(from: Primitive, { to, vertices, nodes }: Move): void {
		const all = this.byPrimitive.get(from) ?? [];
		const isMoved = (trace: Trace) => !nodes || trace.node === nodes.from;
		const moved = all.filter(isMoved);
		this.byPrimitive.set(
			from,
			all.filter((trace) => !isMoved(trace)),
		);
		for (const trace of moved) {
			trace.primitive = to;
			trace.vertices = trace.vertices?.map((vertex) => (vertex < 0 ? -1 : vertices[vertex])) ?? vertices;
			if (nodes) Object.assign(trace, { node: nodes.to, targets: nodes.targets });
			getOrCreate(this.byPrimitive, to, () => []).push(trace);
		}
	}

	/**
	 * How far the document is from the baseline: at rest, in every clip and with its morph targets on.
	 * `isRough` tries fewer instants, for a step that a full measurement follows.
	 */
	*measure({ isRough = false } = {}): Work<Deviation> {
		const now = RigSnapshot.sharing(this.document);
		if (this.model.drawn.length === 0) return yield* compareSnapshots(this.model, now);
		const { pairs, lost, targetsOf } = this.pairWith(now);
		const shown = new Set(this.model.shown);
		const before = viewOf(this.model, {
			drawn: pairs.map(({ a }) => a),
			shown: pairs.filter(({ whole }) => shown.has(whole)).map(({ a }) => a),
		});
		const after = viewOf(now, { drawn: pairs.map(({ b }) => b) });
		const clips = pairClips(before, after);
		const trials = listTrials(before, after, clips.pairs, EXACT * this.size);
		if (isRough)
			for (const [clip, played] of trials.played)
				trials.played.set(clip, thin(played, Math.max(LEAST_ROUGH, Math.ceil(played.length / ROUGHNESS))));
		for (const trial of [...trials.morphed, ...trials.targets, ...trials.seeded]) morphAlike(trial, targetsOf);
		const matching = { sizeAtRest: this.size, clips, trials, pairs, surfaces: [], onlyA: lost, onlyB: [] };
		return yield* compareMatched(before, after, { ...matching, playsNormals: false });
	}

	/** Each instance of the baseline, beside its vertices in the same order as they are now. */
	private pairWith(now: RigSnapshot) {
		const pairs: (VertexPair & { whole: Instance })[] = [];
		const lost: Instance[] = [];
		const targetsOf = new Map<number, readonly number[]>();
		const uses = groupBy(now.drawn, ({ node }) => now.rig.nodes[node]);
		const parts = new Map<Numbers | undefined, Map<Geometry, Geometry[]>>();
		for (const [original, copies] of groupBy(this.model.drawn, (instance) => instance.original ?? instance)) {
			const { node, primitive, vertices, targets } = this.traces.get(original) as Trace;
			const found = findOn(uses, node, primitive);
			if (targets) targetsOf.set(original.node, targets);
			for (const [index, whole] of copies.entries()) {
				const current = found[index];
				if (!current) {
					lost.push(whole);
					continue;
				}
				const known = getOrCreate(parts, vertices, () => new Map());
				const [a, b] = getOrCreate(known, whole.geometry, () => alignVertices(whole, current, vertices));
				pairs.push({ whole, a: { ...whole, geometry: a }, b: { ...current, geometry: b } });
			}
		}
		return { pairs, lost, targetsOf };
	}
}

function viewOf(model: RigSnapshot, lists: Partial<Pick<RigSnapshot, 'drawn' | 'shown'>>): RigSnapshot {
	return Object.assign(Object.create(model), lists);
}

/** A node that became a joint has handed its mesh to a new, last child. */
function findOn(uses: ReadonlyMap<Node, Instance[]>, node: Node, primitive: Primitive): Instance[] {
	const on = (each?: Node) => (each && uses.get(each)?.filter((instance) => instance.primitive === primitive)) ?? [];
	const own = on(node);
	return own.length > 0 ? own : on(node.listChildren().at(-1));
}

/** Gives each old morph target the weight of the one that it became. */
function morphAlike({ instants }: Trial, targetsOf: ReadonlyMap<number, readonly number[]>): void {
	const { morph } = instants[1];
	if (!morph) return;
	instants[0] = { ...instants[0], morph: (target, node) => morph(targetsOf.get(node)?.[target] ?? target, node) };
}

function alignVertices(before: Instance, after: Instance, vertices?: Int32Array): Geometry[] {
	if (!vertices) return [before.geometry, after.geometry];
	const drawn = Uint32Array.from(vertices.keys()).filter((vertex) => vertices[vertex] >= 0);
	const now = drawn.map((vertex) => vertices[vertex]);
	return [pickVertices(before.geometry, drawn), pickVertices(after.geometry, now)];
}
