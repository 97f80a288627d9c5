import { VertexLayout } from '@gltf-transform/core';
import type { Command } from '../commands/command.js';
import { COMMANDS } from '../commands/commands.js';
import { type Flag, readFlag } from '../commands/flags.js';
import { PROCESS_TERMINAL, runCommand } from '../commands/run.js';
import { listFlags, MAX_DEVIATION, RESOURCE_ROOT, UNKNOWN } from '../commands/shared-flags.js';
import { outliveStreams } from '../commands/terminal.js';
import { handleInterruptions } from '../io/interruption.js';
import { readArguments } from './arguments.js';
import type { StockProgram } from './stock-types.js';

/** The stock commands take these too. */
export const GLOBAL_FLAGS: Flag[] = [RESOURCE_ROOT, UNKNOWN, MAX_DEVIATION];

/** With the three dots, the stock parser accepts it more than once. */
function spell({ name, value }: Flag): string {
	return value ? `--${name} <${value.replace(/[^\w]+/g, '-').replace(/^-/, '')}...>` : `--${name}`;
}

function usageOf({ name, inputs, output, plan }: Command): string {
	const isBatch = plan && inputs[0].many;
	const paths = inputs.map((input) => (input.many && !isBatch ? `[${input.name}...]` : `<${input.name}>`));
	const usage = `gltf-transform rig-${name} ${paths.join(' ')} <output ${output?.value.toLowerCase()}> --config FILE`;
	return isBatch ? `${usage}, or many inputs and an output folder` : usage;
}

async function run(command: Command): Promise<number> {
	const { positionals, given, verbose } = readArguments(process.argv.slice(2), listFlags(command));
	// The stock parser lets it pass on every command, and a gate must not be ignored.
	if (given(MAX_DEVIATION).length > 0 && !command.flags.some(({ name }) => name === MAX_DEVIATION.name)) {
		PROCESS_TERMINAL.err(`error: rig-${command.name} has no --${MAX_DEVIATION.name}\n`);
		return 1;
	}
	const paths = positionals.slice(command.name.split(' ').length);
	const least = command.inputs.filter(({ many }) => many !== 'any').length;
	const unless = command.output?.unless;
	const needsNoOutput = unless && readFlag(unless, given(unless)) && paths.length === least;
	const output = needsNoOutput ? '' : (paths.pop() ?? '');
	if (paths.length < least || (paths.length > least && !command.inputs.some(({ many }) => many))) {
		PROCESS_TERMINAL.err(`error: expected ${usageOf(command)}\n`);
		return 2;
	}
	const layout =
		given({ name: 'vertex-layout' }).at(-1) === VertexLayout.SEPARATE
			? VertexLayout.SEPARATE
			: VertexLayout.INTERLEAVED;
	outliveStreams();
	handleInterruptions();
	return runCommand(command, { inputs: paths, output, given, verbose, layout }, PROCESS_TERMINAL);
}

/** Registers each command that writes files as `rig-COMMAND INPUT... OUTPUT`. */
export function addRigCommands(program: StockProgram): void {
	for (const flag of GLOBAL_FLAGS) program.option(spell(flag), flag.description, {});
	for (const command of COMMANDS.filter(({ output }) => output)) {
		const stock = program
			.command(`rig-${command.name}`, command.summary)
			.help(`${command.description}\n\n${usageOf(command)}`)
			.argument('[paths...]', 'The inputs, then the output');
		for (const flag of listFlags(command))
			if (!GLOBAL_FLAGS.some(({ name }) => name === flag.name)) stock.option(spell(flag), flag.description);
		stock.action(async () => {
			process.exitCode = await run(command);
		});
	}
}
