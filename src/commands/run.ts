// Turns a command line into a job or a batch, and what became of it into lines and an exit code.

import type { VertexLayout } from '@gltf-transform/core';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import type { Batch, Item } from '../batch/batch.js';
import type { ReportWriter } from '../batch/report-writer.js';
import { guardRecords } from '../batch/write-guard.js';
import { exitCodeOf, type Failure, failureOf } from '../jobs/failure.js';
import type { Job, JobHooks, JobName, JobSettings } from '../jobs/job.js';
import { JOB_OPTIONS } from '../jobs/options.js';
import { runAsJob, runJob } from '../jobs/run-job.js';
import { describeFailure, messageOfEntry } from '../messages/messages.js';
import type { Answer, Command, Request } from './command.js';
import { describeBatch, describeResult } from './describe-results.js';
import { type Flag, readFlag } from './flags.js';
import { DEPFILE, JOBS, listFlags, REPORT, SHARD } from './shared-flags.js';
import { Screen, type Terminal } from './terminal.js';

export { PROCESS_TERMINAL, type Terminal } from './terminal.js';

/** A command line, as either parser gives it. */
export interface Invocation {
	inputs: readonly string[];
	output: string;
	given(flag: Flag): readonly string[];
	verbose: boolean;
	quiet?: boolean;
	layout?: VertexLayout;
}

interface Outcome {
	items: Item[];
	/** What stopped the command before it had any job. */
	refusal?: Failure;
	/** Of an answer. */
	exitCode?: number;
}

/** Runs a command, and turns any failure into a message and an exit code. */
export async function runCommand(command: Command, invocation: Invocation, terminal: Terminal): Promise<number> {
	const screen = new Screen(terminal, invocation.verbose, invocation.quiet);
	const { request, misuse } = readRequest(command, invocation);
	const [report, depfile] = [request.get(REPORT), request.get(DEPFILE)];
	const settings = { layout: invocation.layout, logsReads: (report ?? depfile) !== undefined };
	let lastFailure: Failure | null | undefined;
	try {
		const writer = settings.logsReads
			? new (await import('../batch/report-writer.js')).ReportWriter(command.name, request, report, depfile)
			: undefined;
		await writer?.refuseUnwritable();
		const outcome = await new CommandRun(command, request, settings, screen, writer).finish(misuse);
		const { items, refusal = null } = outcome;
		const failures = [refusal, ...items.map(({ result }) => result.failure)];
		const exitCode = failures.reduce((most, failure) => Math.max(most, exitCodeOf(failure)), outcome.exitCode ?? 0);
		lastFailure = failures.at(-1);
		await writer?.write(items, exitCode, refusal);
		return exitCode;
	} catch (error) {
		const failure = failureOf(error);
		// A job may have been refused for the same clash that now stops the report.
		if (!lastFailure || describeFailure(lastFailure) !== describeFailure(failure)) screen.failure(failure);
		return exitCodeOf(failure);
	} finally {
		screen.endStatus();
	}
}

/** Reads on after a mistyped flag, since the report of that failure must not replace a file that another names. */
function readRequest(command: Command, { inputs, output, given }: Invocation): { request: Request; misuse?: unknown } {
	const values = new Map<Flag, unknown>();
	let misuse: unknown;
	for (const flag of listFlags(command)) {
		try {
			values.set(flag, readFlag(flag, given(flag)));
		} catch (error) {
			misuse ??= error;
		}
	}
	const forJob = [...values].filter(([{ option }, value]) => option in JOB_OPTIONS && value !== undefined);
	const options = Object.fromEntries(forJob.map(([{ option }, value]) => [option, value]));
	const get = <T>(flag: Flag<T>) => values.get(flag) as T | undefined;
	return { request: { inputs, output, options, get }, misuse };
}

class CommandRun {
	private readonly hooks: JobHooks;

	constructor(
		private readonly command: Command,
		private readonly request: Request,
		private readonly settings: JobSettings,
		private readonly screen: Screen,
		private readonly writer?: ReportWriter,
	) {
		const { onStatus } = screen;
		this.hooks = {
			onLog: (entry) => screen.message(messageOfEntry(entry)),
			onProgress: onStatus && ((progress) => onStatus({ progress })),
		};
	}

	async finish(misuse: unknown): Promise<Outcome> {
		const { command, request } = this;
		const writes = command.output && !(command.output.unless && request.get(command.output.unless));
		let batch: Batch | undefined;
		try {
			if (misuse) throw misuse;
			if (writes && !request.output) throw new RigError('USAGE', 'name the output with -o.');
			if (writes) batch = await command.plan?.(request);
		} catch (error) {
			const refusal = failureOf(error);
			this.screen.failure(refusal);
			return { items: [], refusal };
		}
		if (batch) return this.runMany(batch);
		return writes ? this.runOne() : this.answer();
	}

	private async runOne(): Promise<Outcome> {
		const { inputs, output, options } = this.request;
		const job: Job = { command: this.command.name as JobName, inputs, output, options };
		const records = { report: this.request.get(REPORT), depfile: this.request.get(DEPFILE), sources: [] };
		const hooks = { ...this.hooks, beforeWrite: guardRecords(job, records) };
		const { run } = this.command;
		const result = await (run
			? runAsJob(job, this.settings, hooks, (context) => run({ ...context, get: this.request.get }))
			: runJob(job, this.settings, hooks));
		this.screen.endStatus();
		this.screen.failure(result.failure);
		this.screen.summary(describeResult(result));
		return { items: [{ job, result }] };
	}

	private async runMany(batch: Batch): Promise<Outcome> {
		const { request, screen, writer } = this;
		writer?.admit(batch.named, batch.jobs);
		const { runBatch } = await import('../batch/run-batch.js');
		const items = await runBatch(batch, {
			workers: request.get(JOBS),
			shard: request.get(SHARD),
			settings: this.settings,
			report: request.get(REPORT),
			depfile: request.get(DEPFILE),
			onProgress: screen.onStatus,
			onItem({ name, result }) {
				for (const entry of result.log) screen.message(messageOfEntry(entry), name);
				screen.failure(result.failure, name);
				screen.summary(describeResult(result), name);
			},
		});
		screen.endStatus();
		screen.summary([describeBatch(items, batch, request.get(SHARD))]);
		return { items };
	}

	private async answer(): Promise<Outcome> {
		const { command, request, screen } = this;
		let answer: Answer | undefined;
		const result = await runAsJob(
			request,
			{ ...this.settings, losesCompression: false },
			this.hooks,
			async (context) => {
				answer = await command.answer?.({ ...context, get: request.get }, screen);
			},
		);
		screen.endStatus();
		screen.failure(result.failure);
		screen.lines(answer?.lines ?? []);
		return { items: [{ job: request, result }], exitCode: answer?.exitCode };
	}
}
