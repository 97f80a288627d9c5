import { resolve } from 'node:path';
import { Document } from '@gltf-transform/core';
import { checkOptions } from '../../transforms/base/options.js';
import { Task } from '../../transforms/base/task.js';
import { readTextFile } from '../io/files.js';
import { loadSharp } from '../io/importers.js';
import { logReads } from '../io/read-log.js';
import { formatOf, RigIO } from '../io/rig-io.js';
import { BLENDER_ADDON_JOB } from './blender-addon-job.js';
import { failureOf } from './failure.js';
import { FIT_JOB } from './fit-job.js';
import { EMBED_JOB, EXTRACT_JOB } from './gmdf-jobs.js';
import type { Job, JobContext, JobHooks, JobKind, JobName, JobResult, JobSettings, Order } from './job.js';
import { JobLog } from './job-log.js';
import { MODEL_JOBS } from './model-jobs.js';
import { OPTIMIZE_JOB } from './optimize-job.js';
import { COMMON_OPTIONS, JOB_OPTIONS } from './options.js';
import { SKELETON_JOBS } from './skeleton-jobs.js';
import { SPLIT_JOB } from './split-job.js';

export const JOB_KINDS: Record<JobName, JobKind> = {
	...MODEL_JOBS,
	...SKELETON_JOBS,
	split: SPLIT_JOB,
	fit: FIT_JOB,
	optimize: OPTIMIZE_JOB,
	'blender-addon': BLENDER_ADDON_JOB,
	'gmdf embed': EMBED_JOB,
	'gmdf extract': EXTRACT_JOB,
};

/**
 * Checks a job's options, reads its inputs, runs its steps and writes all or nothing. It never rejects: what went
 * wrong is the result's `failure`.
 *
 * @example
 * ```ts
 * const job: Job = { command: 'build', inputs: ['body.glb', 'coat.glb'], output: 'avatar.glb', options: { limit: 4 } };
 * const { failure, reports } = await runJob(job);
 * ```
 */
export function runJob(job: Job, settings: JobSettings = {}, hooks: JobHooks = {}): Promise<JobResult> {
	const kind = JOB_KINDS[job.command];
	const schemas = Object.fromEntries([...kind.options, ...COMMON_OPTIONS].map((name) => [name, JOB_OPTIONS[name]]));
	const losesCompression = job.command !== 'optimize' && !job.options.optimize;
	return runAsJob(job, { ...settings, losesCompression }, hooks, async (context) => {
		const options = checkOptions(job.command, schemas, job.options);
		(kind.checkOutput ?? formatOf)(job.output);
		await kind.run({ ...context, options });
	});
}

/** Gives `work` what a job has, and keeps what became of it in the same way. For a command that writes nothing. */
export async function runAsJob(
	order: Order,
	settings: JobSettings,
	hooks: JobHooks,
	work: (context: JobContext) => Promise<void>,
): Promise<JobResult> {
	const run = new JobRun(order, settings, hooks);
	try {
		const start = () => work(run.createContext());
		await (settings.logsReads ? logReads(run.reads, start) : start());
		// A job that writes was held to this just before it did.
		if (run.result.outputs.length === 0) run.log.refuseWarnings(order.options);
	} catch (error) {
		run.result.failure = failureOf(error);
	}
	run.task.end();
	return { ...run.result, log: run.log.entries, reads: [...run.reads] };
}

/** For a job that could not even start. */
export function failedResult(error: unknown): JobResult {
	return { ...blankResult(), failure: failureOf(error) };
}

function blankResult(): JobResult {
	return { failure: null, log: [], reports: {}, reads: [], outputs: [], resources: [], bytesWritten: 0 };
}

class JobRun {
	readonly result = blankResult();
	readonly reads = new Set<string>();
	readonly log: JobLog;
	/** Goes along with each document that the job reads, so its steps need not be told of it. */
	readonly task: Task;

	constructor(
		private readonly order: Order,
		private readonly settings: JobSettings,
		private readonly hooks: JobHooks,
	) {
		this.log = new JobLog(hooks.onLog, settings.losesCompression);
		this.task = new Task({ onProgress: hooks.onProgress });
	}

	createContext(): JobContext {
		const { order, result, hooks, log } = this;
		const io = this.createIO();
		return {
			inputs: order.inputs,
			output: order.output,
			options: order.options,
			io,
			files: {
				logger: log.logger,
				readModel: (path) => io.read(path),
				readText: readTextFile,
				identify: (path) => resolve(path),
				loadEncoder: loadSharp,
			},
			logger: log.logger,
			hidingCache: hooks.hidingCache,
			measureFile: hooks.measureFile,
			keep: (name) => (report) => {
				result.reports[name] = report;
			},
			write: async (what) => {
				const outputs = what instanceof Document ? [{ path: order.output, content: what }] : what;
				const paths = outputs.filter(({ isResource }) => !isResource).map(({ path }) => path);
				result.resources = await io.writeAll(outputs, async () => {
					await hooks.beforeWrite?.({ reads: [...this.reads], outputs: paths, logger: log.logger });
					log.refuseWarnings(order.options);
				});
				result.outputs = paths;
				result.bytesWritten = io.lastWriteBytes;
			},
		};
	}

	private createIO(): RigIO {
		const { resourceRoots, unknown } = this.order.options;
		const options = { resourceRoots, unknown, logger: this.log.logger };
		const io = this.hooks.createIO?.(options, this.task) ?? new RigIO(options, this.task);
		return this.settings.layout ? io.setVertexLayout(this.settings.layout) : io;
	}
}
