import { stat } from 'node:fs/promises';
import { extname, sep } from 'node:path';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { quote } from '../../extensions/util/text.js';
import { FORMAT_NAMES, planFiles } from '../batch/plan-files.js';
import { OUTPUT_ENDINGS_TEXT } from '../importers/formats.js';
import { isGlob } from '../io/inputs.js';
import type { JobName } from '../jobs/job.js';
import type { Command, Request } from './command.js';
import { choiceFlag } from './flags.js';
import { MODEL_INPUT, MODEL_OUTPUT, SHARD } from './shared-flags.js';

const endsInSlash = (path: string) => path.endsWith('/') || path.endsWith(sep);

async function isFolder(path: string): Promise<boolean> {
	return endsInSlash(path) || (await stat(path).catch(() => undefined))?.isDirectory() === true;
}

function isNamedLikeFile(path: string, formats: readonly string[]): boolean {
	return !endsInSlash(path) && formats.includes(extname(path).slice(1).toLowerCase());
}

/** Keeps a mistaken `-o hero.glb` from making a folder of that name. `cause` says why a folder is needed. */
export async function refuseFileName(output: string, formats: readonly string[], cause: string): Promise<void> {
	if (isNamedLikeFile(output, formats) && !(await isFolder(output)))
		throw new RigError('USAGE', `${cause}, -o is a folder, and ${quote(output)} is named like a file.`);
}

/**
 * Lets a command that takes one model take many, or globs, with a folder as its output. `ownFormat` is what it then
 * writes unless told otherwise, if that is no model. A command that writes a folder gets one for each input.
 */
export function batchable(single: Command, ownFormat?: string): Command {
	const writesFolder = single.output?.value === 'DIR';
	const formats = [...(ownFormat ? [ownFormat] : []), ...FORMAT_NAMES];
	const FORMAT = choiceFlag(
		'format',
		formats,
		`The format of the outputs, when writing to a folder. Default: ${ownFormat ?? "each input's own format, or else glb"}.`,
	);
	const plan = async ({ inputs, output, options, get }: Request) => {
		const isMany = inputs.length > 1 || (await isGlob(inputs[0]));
		const asksForBatch = isMany || get(SHARD) || get(FORMAT);
		if (writesFolder && !isMany) {
			if (get(SHARD)) throw new RigError('USAGE', '--shard needs several inputs, or a glob in quotes.');
			return undefined;
		}
		if (!writesFolder && asksForBatch) {
			const cause = isMany
				? 'too many arguments for one output: with several inputs or a glob'
				: 'with --shard or --format';
			await refuseFileName(output, formats, cause);
		} else if (!writesFolder && (isNamedLikeFile(output, formats) || !(await isFolder(output)))) {
			if (extname(output)) return undefined;
			// A shell's glob that matches one file gets here.
			throw new RigError('USAGE', `an output must end in ${OUTPUT_ENDINGS_TEXT}, or in a slash if it is a folder.`, {
				file: output,
			});
		}
		const all = { command: single.name as JobName, inputs, output, options };
		return planFiles(all, writesFolder ? null : (get(FORMAT) ?? ownFormat));
	};
	const [input] = single.inputs;
	const inBatch = writesFolder ? '. With several inputs, each gets a subfolder' : ', or a folder for a batch';
	return {
		...single,
		inputs: [
			{ ...input, description: `${input.description}. Several paths or globs make a batch`, many: 'one or more' },
		],
		output: single.output && { ...single.output, description: single.output.description + inBatch },
		flags: writesFolder ? single.flags : [...single.flags, FORMAT],
		plan,
	};
}

/** A command that reads one model, changes it and writes it. */
export function oneModelCommand(declaration: Omit<Command, 'inputs' | 'output'>): Command {
	return batchable({ ...declaration, inputs: [MODEL_INPUT], output: MODEL_OUTPUT });
}
