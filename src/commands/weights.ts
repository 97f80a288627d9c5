import { WEIGHT_TYPES } from '../../transforms/skin/sort-influences.js';
import { JOB_OPTIONS } from '../jobs/options.js';
import { oneModelCommand } from './batchable.js';
import { choiceFlag, numberFlag, switchFlag } from './flags.js';
import { MAX_DEVIATION } from './shared-flags.js';

const LIMIT = numberFlag(
	'limit',
	'N',
	'The maximum number of influences per vertex. Default: no limit.',
	JOB_OPTIONS.limit,
);
const MIN_WEIGHT = numberFlag(
	'minWeight',
	'X',
	"Drop weights below this fraction of a vertex's total weight.",
	JOB_OPTIONS.minWeight,
);
const REFIT = switchFlag('refit', 'Where weights are dropped, refit the remaining ones to the clips by least squares.');
const TYPE = choiceFlag(
	'type',
	WEIGHT_TYPES,
	'The component type that weights are stored in. Default: the type of the input.',
);

export const WEIGHTS_FLAGS = [LIMIT, MIN_WEIGHT, REFIT, TYPE];

export const weights = oneModelCommand({
	name: 'weights',
	summary: 'Sort, normalise and limit skin weights',
	description:
		"Sorts each vertex's influences from largest to smallest, across all sets, and normalises them. Any error from a limit or an integer type is measured.",
	examples: ['hero.glb -o sorted.glb', 'hero.glb --limit 2 --refit --max-deviation 0.01 -o mobile.glb'],
	flags: [...WEIGHTS_FLAGS, MAX_DEVIATION],
});
