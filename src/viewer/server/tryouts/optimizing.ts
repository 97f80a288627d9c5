import { listMeasured } from '../../../../transforms/measure/gate.js';
import type { OptimizeRigReport } from '../../../../transforms/optimize/options.js';
import { describeDeviation, listOptimizeRows } from '../../../messages/optimize-summary.js';
import type { Optimized } from '../../shared/tryout.js';
import type { Inspection, Run } from './inspection.js';

/** The output as it is decoded again, the input, and the table. */
export async function inspectOptimizing({ step, io, reports }: Run): Promise<Inspection<Optimized>> {
	const report = reports.optimizeRig as OptimizeRigReport;
	const decode = async (path: string) => io.writeBinary(await io.read(path));
	const losses = [report.deviation, report.steps.joints?.deviation, report.steps.simplify?.levels[0].deviation];
	const [worst] = losses
		.flatMap((loss) => (loss ? listMeasured(loss) : []))
		.filter(({ max }) => max > 0)
		.sort((a, b) => b.max - a.max);
	return {
		details: { table: listOptimizeRows(report, reports), deviation: describeDeviation(report), worst: worst?.worst },
		shown: await decode(step.output as string),
		beside: await decode(step.inputs[0]),
	};
}
