// Runs the real jobs, so that what the page gets is what the command line gives.
import type { LogEntry } from '../../jobs/job-log.js';
import type { Reports } from '../../jobs/reports.js';
import { runJob } from '../../jobs/run-job.js';
import { describeFailure, textsOf } from '../../messages/messages.js';
import { summarise } from '../../messages/summaries.js';
import type { Transcript } from '../shared/protocol.js';
import type { Step } from '../shared/steps.js';
import { MemoryFiles } from './memory-files.js';

export interface Outcome extends Transcript {
	glb?: Uint8Array<ArrayBuffer>;
}

/** `onReports` gets those of each step that succeeds. */
export async function runSteps(
	steps: readonly Step[],
	files = new MemoryFiles(),
	onReports?: (reports: Partial<Reports>) => void,
): Promise<Outcome> {
	const log: LogEntry[] = [];
	const lines: string[] = [];
	const transcript = () => ({ summary: [...textsOf(log, 'note'), ...lines], warnings: textsOf(log, 'warning') });
	for (const step of steps) {
		const result = await runJob(step, {}, files.hooks);
		log.push(...result.log);
		if (result.failure) return { ...transcript(), error: describeFailure(result.failure) };
		lines.push(...summarise(result.reports));
		onReports?.(result.reports);
	}
	return { ...transcript(), glb: files.written.get(steps.at(-1)?.output ?? '') };
}
