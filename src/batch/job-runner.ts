// The work that a batch hands out. The same code runs in a worker and in the main process.

import type { Watching } from '../../transforms/base/task.js';
import type { JobResult, JobSettings } from '../jobs/job.js';
import { runJob } from '../jobs/run-job.js';
import type { BatchJob } from './batch.js';
import { SharedInputs } from './shared-inputs.js';
import { guardRecords, type Records } from './write-guard.js';

export interface JobTask {
	job: BatchJob;
	settings: JobSettings;
	records: Records;
	/** Its inputs are other jobs' too, and are worth keeping. */
	sharesInputs: boolean;
}

/** Runs jobs one after another, and keeps what they share. */
export class JobRunner {
	private readonly shared = new SharedInputs();

	/** `awaitTurn` resolves once all jobs before this one are done. */
	async run(
		{ job, settings, records, sharesInputs }: JobTask,
		awaitTurn: () => Promise<void>,
		onProgress?: Watching['onProgress'],
	): Promise<JobResult> {
		return runJob(job, settings, {
			...(sharesInputs && this.shared.hooks(settings.logsReads === true)),
			onProgress,
			beforeWrite: async (files) => {
				await guardRecords(job, records)(files);
				// Which of two images keeps a name that both have must not depend on which worker is faster.
				if (/\.gltf$/i.test(job.output)) await awaitTurn();
			},
		});
	}
}
