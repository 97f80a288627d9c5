import type { Document } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { option, type Phrase, phrase } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { pluralize, quote } from '../../extensions/util/text.js';
import { aNumber, type OptionSchemas, orInfinity } from '../base/options.js';
import { createSavepoint } from '../base/savepoint.js';
import type { Work } from '../base/work.js';
import {
	type Deviation,
	type DeviationFigures,
	type DeviationInstant,
	type DeviationMethod,
	EXACT,
	type MeshDeviation,
	type NodeDeviation,
} from './deviation.js';
import type { UnevenMesh } from './showing.js';
import { isFullyCompared, isReversed } from './verdict.js';

const MOST_WARNED = 10;

export interface Gated {
	/**
	 * How far a vertex may move, as a fraction of the model's size. Beyond it, the transform throws and changes nothing.
	 */
	maxDeviation?: number;
}

export const GATE_OPTIONS = { maxDeviation: orInfinity(aNumber({ least: 0 })) } satisfies OptionSchemas<Gated>;

export function describeFigures({ max, maxRelative, rmsRelative }: DeviationFigures): string {
	const units = Number(max.toPrecision(3));
	return `${maxRelative.toExponential(2)} of the model's size (${units} units; rms ${rmsRelative.toExponential(2)})`;
}

export function describeInstant({ pose, clip, time = 0, beforeKey, target }: DeviationInstant): string {
	const when = `${beforeKey ? 'just before' : 'at'} ${Number(time.toFixed(3))} s`;
	if (pose === 'clip') return `in ${clip ? `clip ${quote(clip)}` : 'an unnamed clip'} ${when}`;
	if (target !== undefined) return `with morph target ${target} alone`;
	return { rest: 'at rest', morphed: 'with its morph targets on', seeded: 'in a seeded pose' }[pose];
}

/** Completes "Measured …". */
export function describeMethod(method: DeviationMethod): string {
	const methods = {
		vertex: 'by vertex',
		surface: 'between the surfaces',
		mixed: 'partly by vertex and partly between the surfaces',
		node: 'by the motion of the nodes, since neither model has a mesh',
		none: 'nothing',
	};
	return methods[method];
}

function nameOf(deviation: MeshDeviation | NodeDeviation): string {
	return 'mesh' in deviation ? `mesh ${quote(deviation.mesh)}` : `node ${quote(deviation.node)}`;
}

function describeMove(deviation: MeshDeviation | NodeDeviation): string {
	const { method, worst } = deviation;
	const how = method === 'vertex' ? '' : `, measured ${describeMethod(method)}`;
	return `${nameOf(deviation)} moves by up to ${describeFigures(deviation)} ${describeInstant(worst)}${how}`;
}

/** The meshes, or else the nodes; the worst first. */
export function listMeasured({ meshes, nodes }: Deviation): (MeshDeviation | NodeDeviation)[] {
	return nodes?.measured ?? meshes;
}

/** Follows the mesh's name. `inA` and `inB` say where or when each model is, as "in A" and "before" do. */
export function describeUneven({ shownInA, shownInB }: UnevenMesh, inA: string, inB: string): string {
	if (shownInA === shownInB) return `is not equally visible ${inA} and ${inB}: a part is missing, or a clip hides it`;
	const times = (count: number) => (count === 1 ? 'once' : pluralize(count, 'time'));
	if (shownInA > 0 && shownInB > 0) return `is shown ${times(shownInA)} ${inA} and ${times(shownInB)} ${inB}`;
	const [shown, hidden] = shownInA > 0 ? [inA, inB] : [inB, inA];
	return `is shown ${shown}, but is invisible or outside the shown scene ${hidden}`;
}

/** Why the figures do not cover both models. */
function listOmissions(deviation: Deviation): string[] {
	const { unpaired, uneven, nodes } = deviation;
	const lost = listMeasured(deviation).filter(({ method }) => method === 'none');
	const inBoth = new Set(uneven.map(({ mesh }) => mesh));
	return [
		...lost.map((each) => `${nameOf(each)} has a position that is not finite ${describeInstant(each.worst)}`),
		...uneven.map((each) => `mesh ${quote(each.mesh)} ${describeUneven(each, 'before', 'afterwards')}`),
		...unpaired.meshesOfA.filter((mesh) => !inBoth.has(mesh)).map((mesh) => `mesh ${quote(mesh)} is gone`),
		...unpaired.meshesOfB.filter((mesh) => !inBoth.has(mesh)).map((mesh) => `mesh ${quote(mesh)} is new`),
		...unpaired.clipsOfA.map((clip) => `clip ${quote(clip)} is gone`),
		...(nodes?.missing ?? []).map((node) => `node ${quote(node)} is gone`),
	];
}

function listReversals({ reversed }: Deviation): string[] {
	return [
		...reversed.triangles.map((mesh) => `mesh ${quote(mesh)} has triangles that now face the other way`),
		...reversed.normals.map((mesh) => `mesh ${quote(mesh)} has normals that now point the other way`),
	];
}

/** One warning for each mesh that moved, and for each thing that could not be compared. */
export function warnOfDeviation(document: Document, deviation: Deviation, cause: string, advice?: Phrase): void {
	const omissions = listOmissions(deviation);
	for (const omission of omissions.slice(0, MOST_WARNED))
		warn(document, 'DEVIATION_UNMEASURED', `${cause}: ${omission}, so its deviation is not measured.`);
	if (omissions.length > MOST_WARNED)
		warn(document, 'DEVIATION_UNMEASURED', `${cause}: ${omissions.length - MOST_WARNED} more are not measured.`);
	for (const reversal of listReversals(deviation).slice(0, MOST_WARNED))
		warn(document, 'DEVIATION', `${cause}: ${reversal}.`);
	const moved = listMeasured(deviation).filter(({ method, maxRelative }) => method !== 'none' && maxRelative > EXACT);
	for (const mesh of moved.slice(0, MOST_WARNED)) {
		const finding = `${cause}: ${describeMove(mesh)}.`;
		warn(document, 'DEVIATION', advice ? phrase`${finding} ${advice}` : finding);
	}
	if (moved.length > MOST_WARNED)
		warn(
			document,
			'DEVIATION',
			`${cause}: ${moved.length - MOST_WARNED} more ${deviation.nodes ? 'nodes' : 'meshes'} move, each by less.`,
		);
}

/** Throws unless everything was compared, faces as it did and is within `maxDeviation`. A bound of Infinity is no gate. */
export function refuseDeviation(deviation: Deviation | null, maxDeviation: number | undefined): void {
	if (!deviation || maxDeviation === undefined || maxDeviation === Infinity) return;
	const [omission] = listOmissions(deviation);
	if (omission)
		throw new RigError('DEVIATION_UNMEASURED', phrase`${omission}, so ${option('maxDeviation')} cannot be checked.`);
	const [reversal] = listReversals(deviation);
	if (reversal)
		throw new RigError('DEVIATION_EXCEEDED', phrase`${reversal}, which no ${option('maxDeviation')} allows.`);
	if (deviation.maxRelative <= maxDeviation) return;
	throw new RigError(
		'DEVIATION_EXCEEDED',
		phrase`${describeMove(listMeasured(deviation)[0])}, which is over the ${option('maxDeviation')} of ${maxDeviation}.`,
	);
}

/** A step that is worked out, and has changed nothing yet. */
export interface PlannedStep<Report> {
	isLossy: boolean;
	/** A lossy step gets its deviation from `judge`, before it warns of anything. */
	apply(judge: Judge): Work<Report>;
}

/** Takes a step's way of measuring itself, and gives its deviation. It may throw a refusal. */
export type Judge = (measure: () => Work<Deviation>) => Work<Deviation>;

const expendable = new WeakSet<Document>();

/** For a caller that has no use for the document after a refusal: within `work`, gated steps keep no savepoint. */
export async function withoutSavepoints<T>(document: Document, work: () => Promise<T>): Promise<T> {
	expendable.add(document);
	try {
		return await work();
	} finally {
		expendable.delete(document);
	}
}

/** With a gate, a lossy step is undone when it is refused, so that the document is as it was. */
export function* runGated<Report>(
	document: Document,
	{ maxDeviation }: Gated,
	plan: Work<PlannedStep<Report>>,
): Work<Report> {
	const step = yield* plan;
	if (!step.isLossy || maxDeviation === undefined) return yield* step.apply((measure) => measure());
	const rollBack = expendable.has(document) ? undefined : createSavepoint(document);
	try {
		return yield* step.apply(function* (measure) {
			const deviation = yield* measure();
			refuseDeviation(deviation, maxDeviation);
			return deviation;
		});
	} catch (error) {
		rollBack?.();
		throw error;
	}
}

/** The last words of a step's summary. */
export function describeOutcome(deviation: Deviation | null): string {
	if (!deviation) return 'exact';
	if (!isFullyCompared(deviation)) return 'not fully measured';
	return `moves by up to ${describeFigures(deviation)}${isReversed(deviation) ? ', and is partly inside out' : ''}`;
}
