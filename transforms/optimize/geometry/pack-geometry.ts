// Prepares vertices for compression, in this order: sorts their weights, rounds normals, UVs and colours, welds and
// reorders them, and rounds the shape within geometry's share of the allowance.
import type { Accessor, Document, Primitive } from '@gltf-transform/core';
import { note } from '../../../extensions/diagnostics/diagnostic.js';
import { option, phrase, step } from '../../../extensions/diagnostics/phrase.js';
import { quoteAll } from '../../../extensions/util/text.js';
import { taskOf } from '../../base/task.js';
import type { Deviation } from '../../measure/deviation.js';
import { listInfluenceSets } from '../../rig/influences.js';
import { RigSnapshot } from '../../rig/snapshot.js';
import { sortPrimitives } from '../../skin/store-influences.js';
import type { Baseline } from '../baseline.js';
import type { Compression } from '../compression.js';
import { listColumns } from './gather.js';
import { orderVertices } from './order-vertices.js';
import { roundShading } from './round-shading.js';
import { roundShape } from './round-shape.js';

/** Of the model's size. A coarser grid would save little more, and fold small triangles over. */
const COARSEST = 1e-3;
/** Of the allowance: the least and the most that geometry aims at where there are clips, and the most that it may take. */
const [LEAST_SHARE, MOST_SHARE, CEILING] = [0.25, 0.6, 0.85];
/** Of the allowance: what the vertices of close layers may always use. */
const LAYER_SHARE = 0.1;
/** About one key value in this many outlives the dropping of keys. */
const KEYS_KEPT = 6;

/**
 * A value takes one more bit for each halving of its error. So the sum of two errors costs least where each has a share
 * in proportion to its number of values.
 */
function shareOfGeometry({ instances, clips }: RigSnapshot): number {
	const geometries = new Set(instances.map(({ geometry }) => geometry));
	const coordinates = [...geometries].reduce((sum, { count }) => sum + 3 * count, 0);
	const keys = clips.flatMap(({ tracks }) => tracks).reduce((sum, { values }) => sum + values.length, 0);
	if (keys === 0) return 1;
	return Math.min(MOST_SHARE, Math.max(LEAST_SHARE, coordinates / (coordinates + keys / KEYS_KEPT)));
}

/** A sparse accessor is small by itself, but meshopt cannot take it. */
function chooseSparse(primitives: readonly Primitive[], compression: Compression): void {
	const isMostlyZero = (accessor: Accessor) => {
		const values = accessor.getArray() ?? [];
		let nonZero = 0;
		for (let at = 0; at < values.length; at++) if (values[at] !== 0) nonZero++;
		return nonZero < values.length / 4;
	};
	for (const primitive of primitives) {
		for (const { owner, accessor } of listColumns(primitive))
			accessor.setSparse(compression !== 'meshopt' && owner !== primitive && isMostlyZero(accessor));
	}
}

/** Sorting has removed empty sets, so a second set holds a fifth influence. */
function noteManyInfluences(document: Document, { instances }: RigSnapshot): void {
	const many = instances.filter(({ primitive }) => listInfluenceSets(primitive).length > 1);
	if (many.length === 0) return;
	const finding = `Some vertices of ${quoteAll(new Set(many.map(({ label }) => label)))} have more than four influences.`;
	const effect = 'three.js draws only four, and the deviation does not include that error.';
	note(
		document,
		'INFLUENCES_OVER_FOUR',
		phrase`${finding} ${effect} To limit them, first run ${step('sortWeights')} with ${option('limit', '4')}.`,
	);
}

/** Rounds, welds and orders the vertices of every mesh on a node. Returns what has been spent since the baseline. */
export async function packGeometry(
	document: Document,
	baseline: Baseline,
	{ maxDeviation, compression, uvStep }: { maxDeviation: number; compression: Compression; uvStep?: number },
): Promise<Deviation> {
	const task = taskOf(document);
	const model = RigSnapshot.sharing(document);
	const primitives = [...new Set(model.instances.map(({ primitive }) => primitive))];
	sortPrimitives(
		document,
		primitives.filter((primitive) => listInfluenceSets(primitive).length > 0),
	);
	await task.stage('packing geometry');
	// Rounding first lets vertices be welded that differ only by noise in their normals.
	if (maxDeviation > 0) await roundShading(document, primitives, compression, uvStep);
	await task.stage('packing geometry');
	await orderVertices(document, primitives, baseline, compression !== 'draco');
	const share = shareOfGeometry(model);
	const deviation = await task.run(
		roundShape(document, baseline, {
			aim: baseline.size * Math.min(COARSEST, share * maxDeviation),
			most: baseline.size * maxDeviation * (share < 1 ? CEILING : 1),
			leastClearance: baseline.size * Math.min(COARSEST, maxDeviation) * LAYER_SHARE,
		}),
	);
	chooseSparse(primitives, compression);
	noteManyInfluences(document, model);
	return deviation;
}
