import type { CheckOptions, CheckReport } from '../check/check-rig.js';
import { expandInputs, type InputFile } from '../io/inputs.js';
import { type Failure, failureOf } from '../jobs/failure.js';
import type { JobContext } from '../jobs/job.js';
import { type CheckResult, FileChecker } from './file-checker.js';
import { runTasks } from './pool.js';
import type { BatchOptions } from './run-batch.js';
import { takeShard } from './shard.js';

export interface CheckFilesOptions extends Pick<BatchOptions, 'workers' | 'shard' | 'onProgress'> {
	budget?: CheckOptions['budget'];
	onUnreadable(file: string, failure: Failure): void;
}

/** Checks the inputs' share of files, and gives the reports of those that could be read, in their order. */
export async function checkFiles(
	{ inputs, io, options: { strict = false, skeleton: skeletonFile, fit, body, resourceRoots, unknown } }: JobContext,
	{ workers, shard, budget, onProgress, onUnreadable }: CheckFilesOptions,
): Promise<(CheckReport & { file: string })[]> {
	const checker = new FileChecker(skeletonFile === undefined ? undefined : await io.read(skeletonFile));
	const lists: InputFile[][] = [];
	for (const input of inputs) {
		await expandInputs([input]).then(
			(files) => lists.push(files),
			(error) => onUnreadable(input, failureOf(error)),
		);
	}
	const share = takeShard(lists.flat(), ({ name }) => name, shard);
	const reports: (CheckReport & { file: string })[] = [];
	await runTasks({
		tasks: share.map(({ path }) => ({ file: path, strict, skeletonFile, fit, body, budget, resourceRoots, unknown })),
		workers,
		entry: 'checkFile',
		runHere: (task, listener) => checker.check(task, listener),
		nameOf: ({ file }) => file,
		resultOfDeath: (error): CheckResult => ({ failure: failureOf(error) }),
		onProgress,
		onResult(result, { file }) {
			if ('report' in result) reports.push({ file, ...result.report });
			else onUnreadable(file, result.failure);
		},
	});
	return reports;
}
