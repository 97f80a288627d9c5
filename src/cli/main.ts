import { createRequire } from 'node:module';
import { CommanderError, Command as Parser, Option as ParserOption } from 'commander';
import { printable } from '../../extensions/util/text.js';
import type { Command, Input } from '../commands/command.js';
import { COMMANDS, GROUPS } from '../commands/commands.js';
import type { Flag } from '../commands/flags.js';
import { runCommand, type Terminal } from '../commands/run.js';
import { listFlags } from '../commands/shared-flags.js';

const EXIT_CODES = `
Exit codes:
  0  success
  1  check, diff or catalog found a problem, or a gate such as --max-deviation refused the result
  2  bad input or usage`;

/** Runs `gltf-rig` with these arguments, and resolves to its exit code. */
export async function main(args: readonly string[], terminal: Terminal): Promise<number> {
	const { version } = createRequire(import.meta.url)('gltf-rig/package.json') as { version: string };
	const program = new Parser('gltf-rig')
		.description('The rigging half of a glTF build pipeline. Every step is exact, or says by how much it is not.')
		.version(version)
		.option('--verbose', 'Show stack traces and debugging notes.')
		.option('--quiet', 'Show no progress, notes or summaries. Warnings, errors and answers remain.')
		.addHelpText('after', EXIT_CODES)
		.showHelpAfterError('Add --help to see how it is used.')
		.configureHelp({ showGlobalOptions: true })
		.configureOutput({
			writeOut: terminal.out,
			writeErr: terminal.err,
			outputError: (text, write) => write(`${printable(text.trimEnd().replace('\n(Did', ' (Did'))}\n`),
		})
		.exitOverride();
	let exitCode = 0;
	for (const command of COMMANDS) {
		const parser = addParser(program, command);
		const given = collectFlags(parser, listFlags(command));
		parser.action(async () => {
			const {
				output = '',
				verbose = false,
				quiet,
			} = parser.optsWithGlobals<{ output?: string; verbose?: boolean; quiet?: boolean }>();
			exitCode = await runCommand(
				command,
				{ inputs: parser.args, output, verbose, quiet, given: (flag) => given.get(flag) ?? [] },
				terminal,
			);
		});
	}
	try {
		await program.parseAsync(args, { from: 'user' });
		return exitCode;
	} catch (error) {
		if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
		throw error;
	}
}

function spellInput({ name, many }: Input): string {
	return many === 'any' ? `[${name}...]` : `<${name}${many ? '...' : ''}>`;
}

function addParser(program: Parser, { name, summary, description, examples, inputs, output }: Command): Parser {
	const [first, verb] = name.split(' ');
	const group =
		verb &&
		(program.commands.find((each) => each.name() === first) ?? program.command(first).description(GROUPS[first]));
	const parser = (group ? group.command(verb) : program.command(first)).summary(summary).description(description);
	// The parser lets only the last argument repeat. It hands over all the same those that it has no place for.
	const repeatsEarlier = inputs.slice(0, -1).some(({ many }) => many);
	for (const input of inputs)
		parser.argument(repeatsEarlier ? `<${input.name}>` : spellInput(input), input.description);
	if (repeatsEarlier) parser.allowExcessArguments().usage(`[options] ${inputs.map(spellInput).join(' ')}`);
	if (output)
		parser.addOption(
			new ParserOption(`-o, --output <${output.value}>`, `${output.description}.`).makeOptionMandatory(!output.unless),
		);
	return parser.addHelpText(
		'after',
		`\nExamples:\n${examples.map((example) => `  gltf-rig ${name} ${example}`).join('\n')}`,
	);
}

/** The map fills as the command line is parsed. */
function collectFlags(parser: Parser, flags: readonly Flag[]): Map<Flag, string[]> {
	return new Map(
		flags.map((flag) => {
			const given: string[] = [];
			const declared = new ParserOption(`--${flag.name}${flag.value ? ` <${flag.value}>` : ''}`, flag.description);
			parser.addOption(declared).on(`option:${declared.name()}`, (text?: string) => given.push(text ?? ''));
			return [flag, given];
		}),
	);
}
