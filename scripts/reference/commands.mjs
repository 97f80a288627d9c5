// The reference of commands and flags, from their declarations.
import { COMMANDS } from '../../dist/src/commands/commands.js';
import { listFlags } from '../../dist/src/commands/shared-flags.js';
import { code, page, table } from './markdown.mjs';

/** The page of the manual that explains each command, or each group of commands. */
const TOPICS = {
	'commands.md': ['build'],
	'avatars.md': ['merge', 'split'],
	'articulations.md': ['bake', 'gmdf'],
	'skins.md': ['strict', 'weights'],
	'check.md': ['check', 'inspect', 'diff'],
	'fit.md': ['fit'],
	'batches.md': ['wardrobe'],
	'catalog.md': ['catalog'],
	'clip-editing.md': ['clips loop', 'clips mirror', 'clips ground'],
	'animation.md': ['pose', 'clips'],
	'skeleton.md': ['skeleton'],
	'retargeting.md': ['retarget'],
	'optimize.md': ['optimize'],
	'errors.md': ['convert'],
	'viewer.md': ['view'],
	'blender.md': ['blender-addon'],
};

const SHARED_FLAGS = {
	'Every command': listFlags({ flags: [] }),
	'Commands that write': listFlags({ flags: [], output: {} }),
	'Commands that run batches': listFlags({ flags: [], plan() {} }),
};

function topicOf(name) {
	const [path] =
		Object.entries(TOPICS).find(([, names]) => names.some((each) => `${name} `.startsWith(`${each} `))) ?? [];
	if (!path) throw new Error(`Add the command "${name}" to TOPICS in scripts/reference/commands.mjs.`);
	return path;
}

/** Help is plain text. Its flags and its JSON become code, and Markdown's own characters are escaped in the rest. */
function fromHelp(text) {
	return text
		.split(/(\{.*?\}|(?<![\w-])--[a-z][a-z-]*)/)
		.map((part, index) => (index % 2 ? code(part) : part.replace(/[*<]/g, '\\$&')))
		.join('');
}

const headingOf = (title) => `[${title}](#${title.toLowerCase().replaceAll(' ', '-')})`;

function flagRow({ name, value, description }) {
	const [, meaning, byDefault = '', repeats = ''] = /^(.*?)(?: Default: (.*?)\.)?( Repeatable\.)?$/.exec(description);
	return [code(value ? `--${name} ${value}` : `--${name}`), fromHelp(meaning + repeats), fromHelp(byDefault)];
}

const flagTable = (rows) => rows.length > 0 && table(['Option', 'Meaning', 'Default'], rows);

function spellInput({ name, many }) {
	const word = `${name.toUpperCase()}${many ? '...' : ''}`;
	return many === 'any' ? `[${word}]` : word;
}

function describeCommand(command) {
	const { name, description, examples, inputs, output, flags } = command;
	const usage = (...words) => words.flat().filter(Boolean).join(' ');
	const paths = inputs.map(spellInput);
	const all = listFlags(command);
	const shared = Object.keys(SHARED_FLAGS).filter((title) => SHARED_FLAGS[title].every((flag) => all.includes(flag)));
	const argumentRows = [
		...inputs.map((input) => [code(spellInput(input)), `${fromHelp(input.description)}.`]),
		...(output ? [[code(`-o, --output ${output.value}`), `${fromHelp(output.description)}.`]] : []),
	];
	return [
		`## ${name}`,
		`${fromHelp(description)} See [the manual](../${topicOf(name)}).`,
		[
			'```text',
			usage('gltf-rig', name, paths, output && `-o ${output.value}`),
			...(output ? [usage(`gltf-transform rig-${name}`, paths, 'OUTPUT', '--config FILE')] : []),
			'```',
		].join('\n'),
		table(['Argument', 'Meaning'], argumentRows),
		flagTable(flags.map(flagRow)),
		`Shared options: ${shared.map((title) => headingOf(title.toLowerCase())).join(', ')}.`,
		['```sh', ...examples.map((example) => `gltf-rig ${name} ${example}`), '```'].join('\n'),
	];
}

function describeSharedFlags() {
	const everywhere = SHARED_FLAGS['Every command'];
	const parserRows = [
		[code('--verbose'), 'Show stack traces and debugging notes.', ''],
		[code('--quiet'), 'Show no progress, notes or summaries. Warnings, errors and answers remain.', ''],
		[code('-h, --help'), 'Show the help of the command.', ''],
		[code('-V, --version'), 'Print the version of gltf-rig.', ''],
	];
	return Object.entries(SHARED_FLAGS).flatMap(([title, flags]) => [
		`### ${title}`,
		flagTable(
			flags === everywhere
				? [...flags.map(flagRow), ...parserRows]
				: flags.filter((flag) => !everywhere.includes(flag)).map(flagRow),
		),
	]);
}

export function writeCommands() {
	return page([
		'# Command reference',
		'Every command and option, as `gltf-rig COMMAND --help` shows them. [Commands](../commands.md) explains formats, ' +
			'globs and exit codes. An option written as `a|b` takes one of those values.',
		'Each command that writes files is also a command of the [`gltf-transform` plugin](../pipelines.md). There it ' +
			'has `rig-` before its name, takes the same options, and takes the output as its last argument.',
		table(
			['Command', 'What it does'],
			COMMANDS.map(({ name, summary }) => [headingOf(name), fromHelp(summary)]),
		),
		...COMMANDS.flatMap(describeCommand),
		'## Shared options',
		...describeSharedFlags(),
	]);
}
