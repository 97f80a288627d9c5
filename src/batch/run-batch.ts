import type { JobSettings } from '../jobs/job.js';
import { failedResult } from '../jobs/run-job.js';
import type { Batch, Item } from './batch.js';
import { JobRunner } from './job-runner.js';
import { type BatchProgress, runTasks } from './pool.js';
import { type Shard, takeShard } from './shard.js';

export interface BatchOptions {
	workers?: number;
	shard?: Shard;
	settings: JobSettings;
	report?: string;
	depfile?: string;
	onProgress?(progress: BatchProgress): void;
	/** Called in the order of the jobs, whichever ends first. */
	onItem(item: Item): void;
}

/** Runs a batch's share of jobs. One that fails spoils no other. */
export async function runBatch(batch: Batch, options: BatchOptions): Promise<Item[]> {
	const { workers, shard, settings, report, depfile, onProgress, onItem } = options;
	const jobs = takeShard(batch.jobs, ({ key }) => key, shard);
	const sharesInputs = batch.unit === 'outfit' && jobs.length > 1;
	const records = { report, depfile, sources: batch.sources };
	const runner = new JobRunner();
	const items: Item[] = [];
	await runTasks({
		tasks: jobs.map((job) => ({ job, settings, records, sharesInputs })),
		workers,
		entry: 'runJob',
		runHere: (task, listener) => runner.run(task, async () => {}, listener),
		nameOf: ({ job }) => job.name,
		resultOfDeath: failedResult,
		onProgress,
		onResult: (result, { job }) => {
			const item = { job, name: job.name, result: { ...result, reads: [...batch.sources, ...result.reads] } };
			items.push(item);
			onItem(item);
		},
	});
	return items;
}
