import { printable } from '../../extensions/util/text.js';
import type { Batch } from '../batch/batch.js';
import { FORMAT_NAMES } from '../batch/plan-files.js';
import { aMaxOutfits, DEFAULT_MAX_OUTFITS } from '../wardrobe/manifest.js';
import { refuseFileName } from './batchable.js';
import { build } from './build.js';
import type { Answer, Command, Request } from './command.js';
import { choiceFlag, converted, listFlag, numberFlag, switchFlag } from './flags.js';
import { SHARD } from './shared-flags.js';

const OUTFIT = listFlag('outfits', 'NAME', 'Build only this outfit.');
const LIST = switchFlag('list', "Print the outfits' names, one a line, and build nothing.");
const FORMAT = choiceFlag('format', FORMAT_NAMES, 'The format of the outfits. Default: glb.');
const OPTIMIZE = converted(
	switchFlag('optimize', 'Optimize each outfit, with the "optimize" options of the manifest if it has any.'),
	() => ({ isOn: true }),
);
const MAX_OUTFITS = numberFlag(
	'maxOutfits',
	'N',
	`The maximum number of outfits that the slots may combine into. Default: ${DEFAULT_MAX_OUTFITS}.`,
	aMaxOutfits,
);

async function planOutfits(request: Request): Promise<Batch> {
	const { get, output } = request;
	await refuseFileName(output, FORMAT_NAMES, 'for a wardrobe');
	const selection = {
		names: get(OUTFIT) ?? [],
		mostOutfits: get(MAX_OUTFITS) ?? DEFAULT_MAX_OUTFITS,
		format: get(FORMAT) ?? 'glb',
	};
	return (await import('../wardrobe/plan-outfits.js')).planOutfits(request, selection);
}

async function list(request: Request): Promise<Answer> {
	const { takeShard } = await import('../batch/shard.js');
	const { jobs } = await planOutfits(request);
	return { lines: takeShard(jobs, ({ key }) => key, request.get(SHARD)).map(({ name }) => printable(name)) };
}

export const wardrobe: Command = {
	name: 'wardrobe',
	summary: 'Build many outfits of one skeleton, from a manifest',
	description:
		'Builds each named outfit and each combination of the slots, exactly as "build" would. ' +
		'The manifest may contain options of "build". Options on the command line are applied after those.',
	examples: [
		'wardrobe.json -o outfits',
		'wardrobe.json --outfit winter --depfile winter.d -o outfits',
		'wardrobe.json --list',
	],
	inputs: [{ name: 'manifest', description: 'A JSON file with a "version", a "skeleton", and "outfits" or "slots"' }],
	output: { value: 'DIR', description: 'The folder to write to', unless: LIST },
	flags: [OUTFIT, LIST, FORMAT, MAX_OUTFITS, OPTIMIZE, ...build.flags],
	plan: planOutfits,
	answer: list,
};
