// Decides how two models are compared: what by vertex, what as surfaces, and what has no counterpart.
import type { Node, Primitive } from '@gltf-transform/core';
import { option, phrase } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { groupBy } from '../../extensions/util/collections.js';
import type { Matrix, Numbers } from '../math/matrix.js';
import type { Clip } from '../rig/clip.js';
import { restSize } from '../rig/deform.js';
import type { Instance, RigSnapshot } from '../rig/snapshot.js';
import { viewElementCorners } from '../rig/triangles.js';
import { listMissing } from './missing-parts.js';
import { VertexPairer } from './pair-vertices.js';
import { type Pairing, pairClips } from './pairing.js';
import { PosedSurface } from './posed-surface.js';
import { onceForEachPair } from './sameness.js';
import { createShowing } from './showing.js';
import { pairTargetsByName } from './target-names.js';
import { fingerprintElements } from './topology.js';
import { listProbeTrials, listTrials, type SeededPair, type Trials } from './trials.js';

/** A step that moves no vertex by more than this share of the model's size counts as exact. */
export const EXACT = 1e-5;

/** Where the vertices of one of the second model's primitives came from. */
export interface VertexMap {
	/** The primitive of the first model. */
	from: Primitive;
	/** The primitive of the second. */
	to: Primitive;
	/** For each vertex of `to`, its index in `from`. */
	vertices: ArrayLike<number>;
}

/** What a step knows of the change that it made. */
export interface Correspondence {
	vertexMaps?: VertexMap[];
	/** No primitive that kept its indices had its vertices renumbered, so that need not be looked into. */
	keepsVertexOrder?: boolean;
	/** For the nodes of `b` that have a new space: what takes coordinates from the old one into it. */
	spaces?: ReadonlyMap<Node, Matrix>;
	/** One made-up pose as each model takes it, from a step that knows better than a pairing of the joints. */
	seededPair?: SeededPair;
}

export interface VertexPair {
	a: Instance;
	b: Instance;
	/** For each vertex of `b`, its number in `a`. Without it, they have the same numbers. */
	map?: Numbers;
}

/** Of A and of B. */
export type Surfaces = [PosedSurface, PosedSurface];

export interface Matching {
	sizeAtRest: number;
	clips: Pairing<Clip>;
	trials: Trials;
	pairs: VertexPair[];
	/** One entry for each set of meshes that are shown at the same times. A pair whose elements differ is here too. */
	surfaces: Surfaces[];
	onlyA: Instance[];
	onlyB: Instance[];
	/** False compares no normals in the clips, which halves the work. */
	playsNormals?: boolean;
}

function checkVertexMaps(models: readonly RigSnapshot[], maps: readonly VertexMap[]): void {
	const [ofA, ofB] = models.map(({ instances }) => groupBy(instances, ({ primitive }) => primitive));
	for (const [index, { from, to, vertices }] of maps.entries()) {
		const refuse = (fault: string) => new RigError('USAGE', phrase`${option('vertexMaps')}: map ${index} ${fault}.`);
		const [before, after] = [ofA.get(from), ofB.get(to)].map((instances) => instances?.[0].geometry.count);
		if (before === undefined) throw refuse('is from a primitive that no node of the first model has');
		if (after === undefined) throw refuse('is to a primitive that no node of the second model has');
		if (vertices.length !== after) throw refuse(`has ${vertices.length} entries, for ${after} vertices`);
		for (let vertex = 0; vertex < after; vertex++) {
			const source = vertices[vertex];
			if (!Number.isInteger(source) || source < 0 || source >= before)
				throw refuse(`takes vertex ${vertex} from ${source}, which is none of the ${before} there`);
		}
	}
}

function pairThroughMaps(pairer: VertexPairer, maps: readonly VertexMap[]): VertexPair[] {
	const indices = [new Map(maps.map(({ from }, k) => [from, k])), new Map(maps.map(({ to }, k) => [to, k]))];
	const indexOf = ({ primitive }: Instance, side: number) => indices[side].get(primitive);
	const pairs = pairer.pairBy((instance, side) => indexOf(instance, side)?.toString() ?? null);
	return pairs.map(([a, b]) => ({ a, b, map: maps[indexOf(b, 1) as number].vertices }));
}

/** Sorts what no vertex pair covers into two surfaces and what has no counterpart. */
function matchSurfaces(
	models: readonly RigSnapshot[],
	leftOver: Instance[][],
	reconnected: readonly VertexPair[],
	size: number,
): Pick<Matching, 'surfaces' | 'onlyA' | 'onlyB'> {
	const paired = [reconnected.map(({ a }) => a), reconnected.map(({ b }) => b)];
	const hasElements = onceForEachPair(({ geometry }) => viewElementCorners(geometry).length > 0);
	const candidates = leftOver.map((list, side) => [...paired[side], ...list].filter((each) => hasElements(each, each)));
	const build = (lists: Instance[][]): Surfaces | null =>
		lists.every(({ length }) => length > 0)
			? [new PosedSurface(models[0], lists[0]), new PosedSurface(models[1], lists[1])]
			: null;
	let surfaces = build(candidates);
	const known = new Set(paired.flat());
	const missing = new Set(surfaces?.flatMap((own, side, both) => listMissing(own, both[1 - side], known, size)));
	if (missing.size > 0) surfaces = build(candidates.map((list) => list.filter((instance) => !missing.has(instance))));
	const compared = new Set(surfaces?.flatMap(({ parts }) => parts.map(({ instance }) => instance)));
	const [onlyA, onlyB] = leftOver.map((list, side) => [...paired[side], ...list].filter((each) => !compared.has(each)));
	return { surfaces: surfaces ? [surfaces] : [], onlyA, onlyB };
}

export function matchModels(a: RigSnapshot, b: RigSnapshot, known: Correspondence = {}): Matching {
	const { vertexMaps = [], keepsVertexOrder = false } = known;
	checkVertexMaps([a, b], vertexMaps);
	const sizeAtRest = restSize(a);
	const clips = pairClips(a, b);
	const trials = pairTargetsByName(a, b, listTrials(a, b, clips.pairs, EXACT * sizeAtRest, known.seededPair));

	const showing = createShowing([a, b], clips.pairs);
	const pairer = new VertexPairer([a, b], listProbeTrials(trials), EXACT * sizeAtRest, showing);
	const toPair = ([ofA, ofB]: [Instance, Instance]): VertexPair => ({ a: ofA, b: ofB });
	const mapped = pairThroughMaps(pairer, vertexMaps);
	const alike = pairer.pairSameElements(keepsVertexOrder).map(toPair);
	const rejoined = pairer.pairSameVertices().map(toPair);

	// Vertices that stay where they were say nothing of a triangle that is gone.
	const mapOf = new Map(mapped.map(({ b: ofB, map }) => [ofB, map]));
	const keepsElements = onceForEachPair(
		(ofA, ofB) => fingerprintElements(ofA.geometry) === fingerprintElements(ofB.geometry, mapOf.get(ofB)),
	);
	const reconnected = [...mapped.filter((pair) => !keepsElements(pair.a, pair.b)), ...rejoined];
	const leftOver = [pairer.onlyA, pairer.onlyB].map((list, side) => groupBy(list, (each) => showing(each, side)));
	const reconnectedBy = groupBy(reconnected, (pair) => showing(pair.a, 0));
	const showings = new Set([...leftOver, reconnectedBy].flatMap((groups) => [...groups.keys()]));
	const rest = [...showings].map((key) => {
		const lists = leftOver.map((groups) => groups.get(key) ?? []);
		return matchSurfaces([a, b], lists, reconnectedBy.get(key) ?? [], sizeAtRest);
	});
	return {
		sizeAtRest,
		clips,
		trials,
		pairs: [...mapped, ...alike, ...rejoined],
		surfaces: rest.flatMap(({ surfaces }) => surfaces),
		onlyA: rest.flatMap(({ onlyA }) => onlyA),
		onlyB: rest.flatMap(({ onlyB }) => onlyB),
	};
}
