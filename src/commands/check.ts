import { pluralize, printable, quoteAll } from '../../extensions/util/text.js';
import { BUDGET_NAMES } from '../check/budget-findings.js';
import type { CheckOptions, CheckReport } from '../check/check-rig.js';
import type { Finding } from '../check/findings.js';
import type { JobContext } from '../jobs/job.js';
import { isRefused } from '../jobs/job-log.js';
import { describeFindings } from '../messages/findings.js';
import { describeFailure, failureAsJson, printableJson } from '../messages/messages.js';
import { flagOf } from '../messages/spelling.js';
import type { Answer, Command, Request } from './command.js';
import { converted, type Flag, listFlag, misuseOf, pairsFlag, switchFlag, textFlag } from './flags.js';
import { JOBS, JSON_OUTPUT, MODEL_INPUT, SHARD } from './shared-flags.js';
import type { Screen } from './terminal.js';

const STRICT = switchFlag(
	'strict',
	'Treat unsorted weights, and skins that break the rules of KHR_skin_strict, as errors.',
);
const SKELETON = textFlag('skeleton', 'FILE', 'Also check that the inputs, as content files, fit this skeleton file.');
const FIT = switchFlag('fit', 'Also measure how much skin pokes through the clothes, at rest and in the clips.');
const BODY = listFlag(
	'body',
	'GLOB',
	'With --fit: the nodes that make up the unclothed body. Default: the mesh that the most joints move.',
);

const BUDGETS = new Map(BUDGET_NAMES.map((name) => [flagOf(name), name]));
const FACTORS: Record<string, number> = { k: 1e3, m: 1e6, g: 1e9 };

/** A number from 0 up, which may end as `20k` and `1.5MB` do. */
function parseAmount(text: string): number | undefined {
	const [, digits, prefix = ''] = /^(\d+(?:\.\d+)?(?:e\d)?) ?([kmg])?b?$/i.exec(text) ?? [];
	return digits === undefined ? undefined : Math.round(Number(digits) * (FACTORS[prefix.toLowerCase()] ?? 1));
}

const BUDGET: Flag<CheckOptions['budget']> = converted(
	pairsFlag(
		'budget',
		'NAME=N',
		`Report an error if a cost is over N, such as 2 or 1.5MB. NAME is one of ${[...BUDGETS.keys()].join(', ')}.`,
		parseAmount,
	),
	(pairs) => {
		const [stray] = pairs.find(([name]) => !BUDGETS.has(name)) ?? [];
		if (stray !== undefined) throw misuseOf(BUDGET, `one of ${quoteAll(BUDGETS.keys())}`, stray);
		return Object.fromEntries(pairs.map(([name, most]) => [BUDGETS.get(name), most]));
	},
);

async function answer(context: JobContext & Request, screen: Screen): Promise<Answer> {
	const { options, get } = context;
	const { checkFiles } = await import('../batch/check-files.js');
	const unreadable: { file: string; code: string; message: string }[] = [];
	const files = await checkFiles(context, {
		workers: get(JOBS),
		shard: get(SHARD),
		budget: get(BUDGET),
		onProgress: screen.onStatus,
		onUnreadable(file, failure) {
			screen.message({ level: 'error', text: describeFailure(failure) }, failure.file ? undefined : file);
			unreadable.push({ file, code: failure.code, message: failureAsJson(failure).message });
		},
	});
	const refuses = (found: Finding) =>
		isRefused(found, options) && isRefused({ ...found, code: found.cause ?? found.code }, options);
	const isFaulty = ({ errors, findings }: CheckReport) => errors > 0 || findings.some(refuses);
	const faulty = files.filter(isFaulty).length;
	const exitCode = unreadable.length > 0 ? 2 : Math.min(faulty, 1);
	if (get(JSON_OUTPUT)) return { exitCode, lines: [printableJson({ files, unreadable })] };

	const lines = files.flatMap((report) => describeFindings(report.file, report));
	const total = files.length + unreadable.length;
	const counts = `${files.length - faulty} passed, ${faulty} failed, ${unreadable.length} unreadable`;
	if (files.some(({ findings }) => findings.some(refuses)))
		lines.push('--fail-on-warning treats these warnings as errors.');
	if (total !== 1) lines.push(`${pluralize(total, 'file')}: ${counts}.`);
	return { exitCode, lines: lines.map(printable) };
}

export const check: Command = {
	name: 'check',
	summary: 'List the problems in models, and exit with 1 if there is an error',
	description:
		'Checks the structure, skins, weights, articulations and gl_avatar links of each file, and runs the Khronos validator. Files are checked as they are saved, before any repair.',
	examples: [
		'--strict dist/*.glb',
		'coat.glb --skeleton body.glb --json',
		'hero.glb --budget draw-calls=2 --budget gzipped-bytes=500kB',
	],
	inputs: [{ ...MODEL_INPUT, description: `${MODEL_INPUT.description}, or a glob`, many: 'one or more' }],
	flags: [STRICT, SKELETON, FIT, BODY, BUDGET, JSON_OUTPUT, JOBS, SHARD],
	answer,
};
