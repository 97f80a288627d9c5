// Optimizes a job's document: a model that was read, or an outfit that was just built. It needs no disk.
import type { Document } from '@gltf-transform/core';
import { option, phrase } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { type Deviation, EXACT } from '../../transforms/measure/deviation.js';
import { DEFAULT_DEVIATION, type OptimizeRigReport } from '../../transforms/optimize/options.js';
import { changesTextures } from '../../transforms/optimize/texture-options.js';
import type { JobFiles } from './load-options.js';
import { type JobOptions, OPTIMIZING_OPTIONS, pickOptions } from './options.js';

export async function optimizeDocument(
	document: Document,
	given: JobOptions,
	files: JobFiles,
): Promise<OptimizeRigReport> {
	const { keepNodes, ...options } = pickOptions(given, OPTIMIZING_OPTIONS);
	const encoder = options.atlas || changesTextures(options) ? await files.loadEncoder() : undefined;
	const { optimizeRigInPlace } = await import('../../transforms/optimize/optimize-rig.js');
	const reports: OptimizeRigReport[] = [];
	await document.transform(
		optimizeRigInPlace({ ...options, keep: keepNodes, encoder, onReport: (each) => reports.push(each) }),
	);
	const { checkReadBack } = await import('../codec/read-back.js');
	await checkReadBack(document);
	return reports[0];
}

/** The outfit's own `maxDeviation` is a gate on building and optimizing together. `built` is what building cost. */
export async function optimizeOutfit(
	document: Document,
	{ optimize, maxDeviation = Infinity }: JobOptions,
	files: JobFiles,
	built: Deviation | null,
): Promise<OptimizeRigReport> {
	const options: JobOptions = { ...optimize };
	const left = Math.max(0, maxDeviation - (built?.maxRelative ?? 0));
	if (left < (options.maxDeviation ?? DEFAULT_DEVIATION)) options.maxDeviation = left;
	const report = await optimizeDocument(document, options, files);
	if (report.totalDeviation <= Math.max(left, EXACT)) return report;
	const finding = `optimizing moves a vertex by up to ${report.totalDeviation.toExponential(2)} of the model's size`;
	throw new RigError(
		'DEVIATION_EXCEEDED',
		phrase`${finding}, which takes the outfit over the ${option('maxDeviation')} of ${maxDeviation}.`,
	);
}
