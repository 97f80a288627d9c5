// The flags and arguments that several commands have.

import { findMisspelt, quote } from '../../extensions/util/text.js';
import { aNumber } from '../../transforms/base/options.js';
import type { Shard } from '../batch/shard.js';
import { UNKNOWN_CHOICES } from '../codec/codec-io.js';
import { parseDecimal } from '../codec/text.js';
import { MODEL_ENDINGS_TEXT, OUTPUT_ENDINGS_TEXT } from '../importers/formats.js';
import { GATES } from '../jobs/failure.js';
import { JOB_OPTIONS, WARNING_CODES } from '../jobs/options.js';
import type { Command, Input } from './command.js';
import {
	choiceFlag,
	converted,
	type Flag,
	listFlag,
	misuseOf,
	numberFlag,
	recordFlag,
	switchFlag,
	textFlag,
} from './flags.js';

export const MODEL_INPUT: Input = { name: 'input', description: `A ${MODEL_ENDINGS_TEXT} file` };
export const MODEL_OUTPUT = { value: 'FILE', description: `The ${OUTPUT_ENDINGS_TEXT} file to write` } as const;

export const JSON_OUTPUT = switchFlag('json', 'Print the result as JSON.');
export const MAX_DEVIATION = numberFlag(
	'maxDeviation',
	'X',
	"Exit with 1 and write nothing if a vertex moves by more than this fraction of the model's size.",
	JOB_OPTIONS.maxDeviation,
);
export const BONE_MAP = textFlag(
	'boneMap',
	'FILE',
	'A JSON file that matches bones whose names differ: {"bone in the added file": "bone in the model"}.',
);
export const CLIPS = listFlag('clips', 'NAME', 'A clip, by name or by index from 0. Default: all clips.');
export const ONE_CLIP = textFlag(
	'clip',
	'NAME',
	'The clip, by name or by index from 0. It is not needed if the model has only one.',
);
export const SET = recordFlag(
	'set',
	'Name.Stage=VALUE',
	'Set an articulation stage to a value other than its initial one. Angles are in degrees.',
	parseDecimal,
);
export const VALUES = textFlag(
	'values',
	'FILE',
	'A JSON file of stage values: {"Name.Stage": 30}. --set overrides them.',
);

export const RESOURCE_ROOT = listFlag(
	'resourceRoots',
	'DIR',
	'Also let models read buffers and images from this folder.',
);
export const UNKNOWN = choiceFlag(
	'unknown',
	UNKNOWN_CHOICES,
	'What to do with an unknown extension. Default: keep it, unless it seems to hold indices that change.',
);
const FAIL_ON_WARNING = switchFlag('failOnWarning', 'Exit with 1 and write nothing if there is any warning.');

function adviseOnCode(text: string): string {
	if (text.includes(',')) return ' Give the flag once for each code.';
	if (GATES.includes(text)) return ' That is an error, and stops the command in any case.';
	const nearest = findMisspelt(text, WARNING_CODES);
	return nearest ? ` Did you mean ${quote(nearest)}?` : ' A warning ends with its code.';
}

const ALLOW: Flag<string[]> = converted(
	listFlag('allow', 'CODE', 'Exempt warnings with this code from --fail-on-warning.'),
	(codes) => {
		const stray = codes.find((code) => !WARNING_CODES.includes(code));
		if (stray === undefined) return codes;
		throw misuseOf(ALLOW, 'the code of a warning', stray, adviseOnCode(stray));
	},
);

export const REPORT = textFlag('report', 'FILE', 'Write a JSON report of the inputs, the steps and the outputs.');
export const DEPFILE = textFlag(
	'depfile',
	'FILE',
	'Write a dependency file for Make or Ninja, which lists the inputs of each output.',
);
export const JOBS = numberFlag(
	'jobs',
	'N',
	'The number of parallel workers. Default: one for every four files or outfits, up to the number of cores.',
	aNumber({ least: 1, whole: true }),
);
export const SHARD: Flag<Shard> = converted(
	textFlag('shard', 'I/N', 'Split the batch into N shards, and run only shard I. I counts from 1.'),
	(text) => {
		const [index, count] = /^(\d{1,9})\/(\d{1,9})$/.exec(text)?.slice(1).map(Number) ?? [0, 0];
		if (index < 1 || index > count) throw misuseOf(SHARD, 'I/N, with I from 1 to N', text);
		return { index, count };
	},
);

/** A command's own flags, and those that it has with the others. */
export function listFlags({ flags, plan, output }: Command): Flag[] {
	const forBatches = plan ? [JOBS, SHARD] : [];
	const forWriting = output ? [REPORT, DEPFILE] : [];
	return [...flags, ...forBatches, ...forWriting, RESOURCE_ROOT, UNKNOWN, FAIL_ON_WARNING, ALLOW];
}
