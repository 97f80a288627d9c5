// Measures how far one model is from another. Their primitives and clips are matched, and both are deformed at the same
// instants: at rest, through the clips, in seeded poses and with each morph target. Corresponding vertices are compared
// directly, and the rest as surfaces. The distances are tallied by mesh, and divided by the model's size.
import { type Document, Primitive } from '@gltf-transform/core';
import * as v from 'valibot';
import { checkOptions, listOf, type OptionSchemas, objectOf, requireDocument } from '../base/options.js';
import { taskOf, WATCHING_OPTIONS, type Watching } from '../base/task.js';
import { fileOf } from '../base/transform.js';
import { between, finish, inStage, mapWork, type Work } from '../base/work.js';
import type { Clip } from '../rig/clip.js';
import { type Instance, RigSnapshot } from '../rig/snapshot.js';
import { findReversed, type Reversed } from './facing.js';
import { addGap, noGap } from './gap.js';
import { clipsMoveJoints } from './instants.js';
import { type Correspondence, EXACT, type Matching, matchModels, type VertexMap } from './matching.js';
import { compareNodeMotion } from './node-motion.js';
import { nameUnpaired, type UnevenMesh } from './showing.js';
import { SurfaceComparison } from './surface-comparison.js';
import { type Tallies, type Tally, tallyOf } from './tally.js';
import type { DeviationInstant } from './trials.js';
import { VertexComparison } from './vertex-comparison.js';

export { type DeviationInstant, EXACT };

/** Stands for a distance that could not be measured. It is over any bound, and unlike Infinity it survives JSON. */
const UNMEASURED = Number.MAX_VALUE;

/**
 * `vertex` is the distance between vertices that correspond. `surface` is the distance from each posed surface to the
 * other, which cannot see a slide along them. `mixed` is some of each. `node` is the distance between the nodes of two
 * models that have no mesh, and `none` says that nothing was measured.
 */
export type DeviationMethod = 'vertex' | 'surface' | 'mixed' | 'node' | 'none';

/** Where a distance could not be measured, its four figures are `Number.MAX_VALUE`. */
export interface DeviationFigures {
	/** The largest distance, in model units. */
	max: number;
	/** The root mean square of the distances, in model units. */
	rms: number;
	/** `max` as a fraction of the model's size. */
	maxRelative: number;
	/** `rms` as a fraction of the model's size. */
	rmsRelative: number;
	/** The largest angle between corresponding normals. It is meaningful only if `normalsCompared` is true. */
	normalDegrees: number;
	/** Whether normals were compared. That needs corresponding vertices, and normals in both models. */
	normalsCompared: boolean;
	/** How the distance was measured. If it could not be, the four distances are `Number.MAX_VALUE`. */
	method: DeviationMethod;
}

/** The deviation of one mesh. */
export interface MeshDeviation extends DeviationFigures {
	/** The name of the mesh. */
	mesh: string;
	/** The pose in which the distance was largest. */
	worst: DeviationInstant;
}

/** The deviation of one node, in models that have no mesh. */
export interface NodeDeviation extends DeviationFigures {
	/** The name of the node. */
	node: string;
	/** The pose in which the distance was largest. */
	worst: DeviationInstant;
}

/** How far the second model, B, is from the first, A. */
export interface Deviation extends DeviationFigures {
	/** The diagonal of the bounding box of A's visible meshes, at its largest over the rest pose and the clips. */
	size: number;
	/** The deviation of each mesh, largest first. A mesh with a position that is not finite has the method `none`. */
	meshes: MeshDeviation[];
	/** The meshes and clips that have no counterpart visible at the same times. They are not in the figures. */
	unpaired: {
		/** The names of such meshes in A. */
		meshesOfA: string[];
		/** The names of such meshes in B. */
		meshesOfB: string[];
		/** The names of the clips that only A has. */
		clipsOfA: string[];
		/** The names of the clips that only B has. */
		clipsOfB: string[];
	};
	/**
	 * The unpaired meshes whose names are in both models, such as a mesh that one model hides or has fewer instances of.
	 */
	uneven: UnevenMesh[];
	/** The meshes whose triangles or normals face the other way in B. The distances do not show this. */
	reversed: Reversed;
	/** The meshes in levels of detail that only B has. They are not measured, and are not a failure. */
	levelsOfB?: string[];
	/** The comparison of the nodes, if neither model has a mesh. */
	nodes?: {
		/** The deviation of each node, largest first. */
		measured: NodeDeviation[];
		/** The names of the nodes that B does not have. */
		missing: string[];
	};
}

export interface MeasureDeviationOptions {
	/** Where the vertices of `b`'s primitives came from, if that is known. They are then measured by vertex. */
	vertexMaps?: VertexMap[];
}

const aPrimitive = v.instance(Primitive, 'a Primitive');
const someNumbers = v.custom((value) => Array.isArray(value) || ArrayBuffer.isView(value), 'a list of numbers');
const MEASURE_OPTIONS = {
	vertexMaps: listOf(objectOf({ from: aPrimitive, to: aPrimitive, vertices: someNumbers })),
} satisfies OptionSchemas<MeasureDeviationOptions>;

/**
 * Measures how far `b`'s meshes are from `a`'s: at rest, through every clip, with each morph target alone, and in
 * seeded poses where the clips show no difference. Primitives whose vertices correspond are measured by vertex, and all
 * others between their posed surfaces. Where neither model has a mesh, their nodes are measured. Articulations are at
 * their initial values.
 *
 * @example
 * ```ts
 * const { maxRelative, meshes, unpaired } = measureDeviation(await io.read('before.glb'), await io.read('after.glb'));
 * for (const mesh of unpaired.meshesOfA) console.log(`${mesh} is gone`);
 * if (maxRelative > 1e-5) console.log(`${meshes[0]?.mesh} moved`);
 * ```
 */
export function measureDeviation(a: Document, b: Document, options: MeasureDeviationOptions = {}): Deviation {
	requireDocument('measureDeviation', a);
	requireDocument('measureDeviation', b);
	const given = checkOptions('measureDeviation', MEASURE_OPTIONS, options);
	return finish(compareSnapshots(RigSnapshot.sharing(a), RigSnapshot.sharing(b), given));
}

/**
 * As `measureDeviation`, for a caller that wants to stop it, or to hear how far it is.
 *
 * @example
 * ```ts
 * const { maxRelative } = await measureDeviationAsync(before, after, { signal: AbortSignal.timeout(5000) });
 * ```
 */
export async function measureDeviationAsync(
	a: Document,
	b: Document,
	options: MeasureDeviationOptions & Watching = {},
): Promise<Deviation> {
	requireDocument('measureDeviationAsync', a);
	requireDocument('measureDeviationAsync', b);
	const { signal, onProgress, ...known } = checkOptions(
		'measureDeviationAsync',
		{ ...MEASURE_OPTIONS, ...WATCHING_OPTIONS },
		options,
	);
	return taskOf(b).nest({ signal, onProgress }, 'measureDeviation', fileOf(b), (task) =>
		task.run(compareSnapshots(RigSnapshot.sharing(a), RigSnapshot.sharing(b), known)),
	);
}

function methodOf(tallies: readonly Tally[]): DeviationMethod {
	const measured = tallies.filter(({ max }) => max < Infinity);
	if (measured.some((tally) => tally.byNode)) return 'node';
	const byVertex = measured.some((tally) => tally.byVertex);
	if (measured.some((tally) => tally.bySurface)) return byVertex ? 'mixed' : 'surface';
	return byVertex ? 'vertex' : 'none';
}

function figuresOf(tallies: readonly Tally[], size: number, isMeasured = true): DeviationFigures {
	const { max, squares, samples, chord } = tallies.reduce((total, gap) => addGap(total, gap), noGap());
	const rms = Math.sqrt(squares / (samples || 1));
	const distances =
		isMeasured && max < Infinity
			? { max, rms, maxRelative: max / size, rmsRelative: rms / size }
			: { max: UNMEASURED, rms: UNMEASURED, maxRelative: UNMEASURED, rmsRelative: UNMEASURED };
	return {
		...distances,
		normalDegrees: (Math.asin(Math.min(1, chord / 2)) * 360) / Math.PI,
		normalsCompared: tallies.some((tally) => tally.withNormals && tally.max < Infinity),
		method: methodOf(tallies),
	};
}

function listWorstFirst(tallies: Tallies, size: number): [string, Omit<MeshDeviation, 'mesh'>][] {
	return [...tallies]
		.sort(([, x], [, y]) => y.max - x.max || 0)
		.map(([label, tally]) => [label, { ...figuresOf([tally], size), worst: tally.worst }]);
}

function* measureMeshes(
	models: [RigSnapshot, RigSnapshot],
	matching: Matching,
): Work<{ size: number; tallies: Tallies; reversed: Reversed }> {
	const { sizeAtRest, clips, trials, pairs, surfaces } = matching;
	const tallies: Tallies = new Map();
	const byVertex = new VertexComparison(models, matching, tallies);

	// Of the time, as a rule: playing the clips takes most, and surfaces take far more than vertices.
	const [vertexShare, playedShare] = [surfaces.length > 0 ? 0.05 : 0.85, 0.85];

	// 1. Run the poses that the files have. The surfaces are at rest until they are played.
	const size = Math.max(sizeAtRest, yield* between(0, vertexShare, byVertex.play(trials)));
	yield* between(vertexShare, vertexShare, byVertex.run(trials.morphed, pairs));
	const reversed = findReversed(models, matching, byVertex.restGaps);
	const bySurface = surfaces.map((both) => new SurfaceComparison(both, tallies, sizeAtRest));
	const playing = mapWork(bySurface, (comparison) => comparison.play(models, trials));
	yield* between(vertexShare, playedShare, playing);

	// 2. Clips that leave the changed joints alone would hide the change, so seeded poses try what still seems exact.
	const isPlayed = clips.pairs.length > 0 && clipsMoveJoints(models[0]);
	const needSeeded = new Set([...tallies.values()].filter(({ max }) => !isPlayed || max <= EXACT * size));
	const seemExact = pairs.filter((pair) => needSeeded.has(tallyOf(tallies, pair.a.label)));
	yield* between(playedShare, 0.9, byVertex.run(trials.seeded, seemExact));

	// 3. Try each morph target alone: together, they can hide each other.
	yield* between(0.9, 1, byVertex.runTargets(trials.targets));
	for (const comparison of bySurface) {
		yield* comparison.runTargets(trials.targets);
		yield* comparison.finish(trials.seeded, (tally) => needSeeded.has(tally));
	}
	return { size, tallies, reversed };
}

/** As `measureDeviation`, for a step that took a snapshot before its work, and may say what it knows. */
export function* compareSnapshots(a: RigSnapshot, b: RigSnapshot, known: Correspondence = {}): Work<Deviation> {
	return yield* compareMatched(a, b, matchModels(a, b, known), known);
}

/** As `compareSnapshots`, for a step that knows which vertex became which. */
export function* compareMatched(
	a: RigSnapshot,
	b: RigSnapshot,
	matching: Matching,
	known: Correspondence = {},
): Work<Deviation> {
	const { clips, trials, onlyA, onlyB } = matching;
	const lowestOfA = a.rig.levels.reduce((lowest, level) => Math.max(lowest, level), 0);
	const isNewLevel = ({ node }: Instance) => b.rig.levels[node] > lowestOfA;
	const levelsOfB = [...new Set(onlyB.filter(isNewLevel).map(({ label }) => label))];
	const { uneven, ...unpairedMeshes } = nameUnpaired([a, b], [onlyA, onlyB.filter((each) => !isNewLevel(each))]);
	const names = (list: Clip[]) => list.map(({ name }) => name);
	const unpaired = { ...unpairedMeshes, clipsOfA: names(clips.onlyA), clipsOfB: names(clips.onlyB) };

	if (a.drawn.length + b.drawn.length === 0) {
		const { size, tallies, missing } = yield* inStage('measuring', compareNodeMotion(a, b, trials, known));
		const figures = figuresOf([...tallies.values()], size, tallies.size > 0 || missing.length === 0);
		const nodes = { measured: listWorstFirst(tallies, size).map(([node, rest]) => ({ node, ...rest })), missing };
		return { ...figures, size, meshes: [], unpaired, uneven, reversed: { triangles: [], normals: [] }, nodes };
	}
	const { size, tallies, reversed } = yield* inStage('measuring', between(0, 1, measureMeshes([a, b], matching)));
	const figures = figuresOf([...tallies.values()], size, tallies.size > 0);
	const meshes = listWorstFirst(tallies, size).map(([mesh, rest]) => ({ mesh, ...rest }));
	return { ...figures, size, meshes, unpaired, uneven, reversed, ...(levelsOfB.length > 0 && { levelsOfB }) };
}
