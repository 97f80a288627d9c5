// The program of the process in which tryouts run, so that the server stays free and a slow one can be ended.
import type { Reports } from '../../../jobs/reports.js';
import type { Answer } from '../../shared/protocol.js';
import type { Invocation, PanelCommand } from '../../shared/steps.js';
import type { Details } from '../../shared/tryout.js';
import { MemoryFiles } from '../memory-files.js';
import { describeError } from '../read-model.js';
import { runSteps } from '../run-steps.js';
import type { Inspection, Run } from './inspection.js';

const INSPECTORS: { [Command in PanelCommand]: (run: Run) => Promise<Inspection<Details[Command]>> } = {
	retarget: async (run) => (await import('./retargeting.js')).inspectRetargeting(run),
	optimize: async (run) => (await import('./optimizing.js')).inspectOptimizing(run),
	check: async (run) => (await import('./fitting.js')).inspectFit(run),
};

/** The last step is a panel's command. What goes wrong is the report's `error`. */
export async function tryOut({ task: steps }: { task: Invocation[] }): Promise<Answer<'tryout'>> {
	const [files, step] = [new MemoryFiles(), steps[steps.length - 1]];
	files.hooks.onProgress = (progress) => void process.send?.(progress);
	const reports: Partial<Reports>[] = [];
	const jobs = steps.filter((each) => each.command !== 'check');
	const { glb: output, ...transcript } = await runSteps(jobs, files, (each) => reports.push(each));
	if (transcript.error) return { report: { ...transcript, steps }, models: [] };
	const stage = step.command === 'check' ? 'measuring' : 'preparing the view';
	files.hooks.onProgress({ step: step.command, stage, fraction: null, file: null });
	try {
		const run = { step, io: files.createQuietIO(step.options), reports: reports.at(-1) ?? {}, output };
		const { details, shown, beside, summary = [], warnings = [] } = await INSPECTORS[step.command as PanelCommand](run);
		const models = [...new Set([shown, beside, output].filter((glb) => glb !== undefined))];
		const report = {
			summary: [...transcript.summary, ...summary],
			warnings: [...transcript.warnings, ...warnings],
			places: { shown: 0, beside: beside && models.indexOf(beside), output: output && models.indexOf(output) },
		};
		return { report: { ...report, steps, details }, models };
	} catch (error) {
		return { report: { ...transcript, steps, error: describeError(error) }, models: [] };
	}
}
