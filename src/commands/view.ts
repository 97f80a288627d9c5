import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { aNumber } from '../../transforms/base/options.js';
import type { Answer, Command, Request } from './command.js';
import { numberFlag, switchFlag } from './flags.js';
import { ATTACH } from './merge.js';
import { BONE_MAP, MODEL_INPUT } from './shared-flags.js';
import type { Screen } from './terminal.js';

const PORT = numberFlag(
	'port',
	'N',
	'The port to listen on, at 127.0.0.1. Default: 0, which picks a free port.',
	aNumber({ least: 0, most: 65535, whole: true }),
);
const NO_OPEN = switchFlag('noOpen', 'Only print the URL, and open no browser.');
const COMPARE = switchFlag('compare', 'Colour the second of two models by how far it is from the first.');

function untilInterrupted(): Promise<void> {
	return new Promise((resolve) => {
		const stop = () => {
			process.off('SIGINT', stop).off('SIGTERM', stop);
			resolve();
		};
		process.on('SIGINT', stop).on('SIGTERM', stop);
	});
}

async function answer({ inputs, options, get }: Request, screen: Screen): Promise<Answer> {
	if (get(COMPARE) && inputs.length !== 2)
		throw new RigError('USAGE', `--compare takes two files, A and B, not ${inputs.length}.`);
	// Loaded here, so that no other command pays for it.
	const { startViewer, openBrowser } = await import('../viewer/server/start.js');
	const viewer = await startViewer({
		inputs,
		port: get(PORT) ?? 0,
		isComparing: get(COMPARE) ?? false,
		attach: options.attach,
		boneMap: options.boneMap,
		resourceRoots: options.resourceRoots,
		unknown: options.unknown,
	});
	const interrupted = untilInterrupted();
	const note = (text: string) => screen.message({ level: 'note', text });
	screen.lines([viewer.address]);
	note('The viewer reloads when a file changes. Ctrl-C ends it.');
	if (!get(NO_OPEN)) openBrowser(viewer.address, () => note('No browser could be started. Open the URL.'));
	await interrupted;
	await viewer.close();
	return { lines: [] };
}

export const view: Command = {
	name: 'view',
	summary: 'Open models in a browser, to try on clothes and inspect rigs',
	description:
		'Opens the models in a page that is served to this machine only, and prints its URL. ' +
		'The page can export the current selection, and shows the "build" command that writes the same file. ' +
		'Its panels also try "retarget", "optimize" and "check --fit" on the open model.',
	examples: [
		'body.glb coat.glb hat.glb',
		'art/',
		'walk.bvh hero.glb',
		'rover.glb --attach drill.glb=ToolMount',
		'--compare hero.glb hero.build.glb',
	],
	inputs: [
		{
			name: 'file',
			many: 'one or more',
			description: `${MODEL_INPUT.description}, a .json scene descriptor, or a folder of them`,
		},
	],
	flags: [ATTACH, BONE_MAP, COMPARE, PORT, NO_OPEN],
	answer,
};
