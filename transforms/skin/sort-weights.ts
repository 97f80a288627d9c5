// The step `sortWeights`. The new influences of every primitive are worked out before any is stored. Only where a
// vertex loses or rounds a weight is the model snapshotted, measured and held to the gate.
import type { Document, Primitive, Transform } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { option, phrase } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { pluralize, quote } from '../../extensions/util/text.js';
import { aBoolean, aNumber, type OptionSchemas, oneOf, orInfinity } from '../base/options.js';
import { type Diagnosed, defineTransform, type Outcome, type Reporting } from '../base/transform.js';
import type { Work } from '../base/work.js';
import { listOwners, listPrimitives } from '../edit/data.js';
import { compareSnapshots, type Deviation } from '../measure/deviation.js';
import { GATE_OPTIONS, type Gated, type Judge, type PlannedStep, runGated, warnOfDeviation } from '../measure/gate.js';
import { listInfluenceSets } from '../rig/influences.js';
import { RigSnapshot } from '../rig/snapshot.js';
import { Refitter } from './refitter.js';
import { type SortSettings, WEIGHT_TYPES, type WeightType } from './sort-influences.js';
import { planSorting, type SortJob, storeSorted } from './store-influences.js';

export interface SortWeightsOptions extends Gated, Reporting<SortWeightsReport> {
	/** The maximum number of influences per vertex, from 1 up. Default: no limit. */
	limit?: number;
	/** Drops weights below this fraction of a vertex's total. The largest weight is never dropped. */
	minWeight?: number;
	/** Where weights are dropped, chooses the kept joints and weights by least squares over the clips. */
	refit?: boolean;
	/** The component type that weights are stored in. Default: the type of the input. */
	type?: WeightType;
}

export const WEIGHTS_OPTIONS = {
	limit: orInfinity(aNumber({ least: 1, whole: true })),
	minWeight: aNumber({ least: 0, most: 1 }),
	refit: aBoolean,
	type: oneOf(WEIGHT_TYPES),
	...GATE_OPTIONS,
} satisfies OptionSchemas<SortWeightsOptions>;

export interface SortWeightsReport extends Diagnosed {
	/** The number of primitives that have weights. */
	primitives: number;
	/** The number of those that changed. */
	primitivesChanged: number;
	/** The number of vertices that had no weight, and now follow the joint in their first slot. */
	verticesUnweighted: number;
	/** The number of vertices that lost an influence to `limit` or `minWeight`. */
	verticesTrimmed: number;
	/** The largest number of influences on any vertex afterwards. */
	maxInfluences: number;
	/**
	 * The number of primitives that lost weight or precision, but have no skin in this file. `deviation` does not include
	 * them.
	 */
	primitivesUnmeasured: number;
	/** The deviation, or null if the step was exact. */
	deviation: Deviation | null;
}

/**
 * Sorts each vertex's influences across all sets, merges repeated joints, drops invalid weights and normalises the
 * rest. Any error from a limit or an integer type is measured and reported as a warning.
 *
 * @example
 * ```ts
 * await document.transform(sortWeights({ limit: 4, refit: true, maxDeviation: 1e-3 }));
 * ```
 */
export function sortWeights(options: SortWeightsOptions = {}): Transform {
	return defineTransform('sortWeights', WEIGHTS_OPTIONS, options, (document, given) =>
		runGated(document, given, planSort(document, given)),
	);
}

interface SortPlan {
	skinned: Primitive[];
	jobs: SortJob[];
	/** Only where something is lost. */
	before?: RigSnapshot;
	unmeasured: SortJob[];
}

function* planSort(document: Document, options: SortWeightsOptions): Work<PlannedStep<Outcome<SortWeightsReport>>> {
	const settings: SortSettings = {
		limit: options.limit ?? Infinity,
		minWeight: options.minWeight ?? 0,
		type: options.type,
	};
	const refitter = options.refit ? new Refitter(RigSnapshot.sharing(document)) : undefined;
	const skinned = listPrimitives(document).filter((primitive) => listInfluenceSets(primitive).length > 0);
	const jobs = yield* planSorting(skinned, settings, refitter);
	const lossy = jobs.filter(({ sorted }) => sorted.trimmed + sorted.rounded > 0);
	const before = lossy.length > 0 ? (refitter?.model ?? RigSnapshot.sharing(document)) : undefined;
	const unmeasured = before ? listUnmeasured(before, lossy) : [];
	if (unmeasured.length > 0 && options.maxDeviation !== undefined) {
		throw new RigError(
			'DEVIATION_EXCEEDED',
			phrase`mesh ${meshLabel(unmeasured[0].primitives[0])} has no skin in this file, so ${option('maxDeviation')} cannot be checked. Merge it with its skeleton first.`,
		);
	}
	const plan = { skinned, jobs, before, unmeasured };
	return { isLossy: lossy.length > 0, apply: (judge) => applySort(document, plan, options, judge) };
}

function* applySort(
	document: Document,
	{ skinned, jobs, before, unmeasured }: SortPlan,
	options: SortWeightsOptions,
	judge: Judge,
): Work<Outcome<SortWeightsReport>> {
	const changed = jobs.filter((job) => storeSorted(document, job));
	const deviation = before
		? yield* judge(() => compareSnapshots(before, RigSnapshot.sharing(document), { keepsVertexOrder: true }))
		: null;

	const total = (key: 'unweighted' | 'trimmed') => jobs.reduce((sum, { sorted }) => sum + sorted[key], 0);
	for (const { primitives, sorted } of jobs.filter((job) => job.sorted.unweighted > 0)) {
		const count = pluralize(sorted.unweighted, 'vertex has', 'vertices have');
		warn(
			document,
			'VERTEX_UNWEIGHTED',
			`Mesh ${meshLabel(primitives[0])}: ${count} no weight, and will follow the joint in the first slot.`,
		);
	}
	if (deviation) {
		const advice =
			total('trimmed') > 0 && !options.refit ? phrase`${option('refit')} usually makes that smaller.` : undefined;
		warnOfDeviation(document, deviation, total('trimmed') > 0 ? 'Weights dropped' : 'Weights rounded', advice);
		warnOfUnmeasured(document, unmeasured);
	}
	return {
		primitives: skinned.length,
		primitivesChanged: changed.reduce((sum, { primitives }) => sum + primitives.length, 0),
		verticesUnweighted: total('unweighted'),
		verticesTrimmed: total('trimmed'),
		maxInfluences: jobs.reduce((most, { sorted }) => Math.max(most, sorted.mostInfluences), 0),
		primitivesUnmeasured: unmeasured.reduce((sum, { primitives }) => sum + primitives.length, 0),
		deviation,
	};
}

function meshLabel(primitive: Primitive): string {
	const [mesh] = listOwners(primitive);
	return quote(mesh.getName() || listOwners(mesh)[0]?.getName() || '');
}

/** A content file's joints are in another file, so what its weights lose cannot be measured here. */
function listUnmeasured(model: RigSnapshot, lossy: SortJob[]): SortJob[] {
	const bound = new Set(model.instances.filter(({ binding }) => binding).map(({ primitive }) => primitive));
	return lossy.filter(({ primitives }) => !primitives.some((primitive) => bound.has(primitive)));
}

function warnOfUnmeasured(document: Document, unmeasured: SortJob[]): void {
	for (const { primitives, sorted } of unmeasured) {
		const loss =
			sorted.trimmed > 0
				? `lost up to ${(100 * sorted.largestCut).toFixed(1)}% of a vertex's weight`
				: 'had its weights rounded';
		warn(
			document,
			'DEVIATION_UNMEASURED',
			`Mesh ${meshLabel(primitives[0])} ${loss}. It has no skin in this file, so the deviation is not measured.`,
		);
	}
}
