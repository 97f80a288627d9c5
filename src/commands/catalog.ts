import type { JobContext } from '../jobs/job.js';
import type { Command, Request } from './command.js';
import { textFlag } from './flags.js';

const TITLE = textFlag('title', 'TEXT', 'The site\'s name. Default: the "name" in about.json, or the folder\'s.');

async function run({ inputs, output, options, io, logger, keep, write, get }: JobContext & Request): Promise<void> {
	const { makeSite } = await import('../catalog/write-catalog.js');
	const context = { io, logger, write, title: get(TITLE), resourceRoots: options.resourceRoots };
	const { skeletons, items, slots, clips } = await makeSite(inputs[0], output, context);
	const countFiles = (entries: { id: string }[]) => new Set(entries.map(({ id }) => id)).size;
	keep('writeCatalog')({
		skeletons: skeletons.length,
		items: countFiles(items),
		slots: slots.length,
		clipFiles: countFiles(clips),
	});
}

export const catalog: Command = {
	name: 'catalog',
	summary: 'Make a static site with a character creator from a folder',
	description:
		'Checks that each item fits its skeleton. Then writes catalog.json, a repaired copy and a picture of each file, and a page ' +
		'that dresses and exports avatars. Each subfolder is a slot. ' +
		'If an item does not fit, or has errors that "build" cannot repair, it exits with 1 and writes nothing.',
	examples: ['library -o site', 'library --title "Guild outfits" --fail-on-warning -o public/creator'],
	inputs: [
		{
			name: 'folder',
			description: 'A folder of skeleton, content and clip files, with their credits in about.json files',
		},
	],
	output: { value: 'DIR', description: 'The folder to write the site to' },
	flags: [TITLE],
	run,
};
