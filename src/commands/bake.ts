import { parseAimTarget } from '../codec/value-formats.js';
import { oneModelCommand } from './batchable.js';
import { listFlag, recordFlag, switchFlag, textFlag } from './flags.js';
import { SET, VALUES } from './shared-flags.js';

const AIM = recordFlag(
	'aim',
	'Name=X,Y,Z',
	"Aim an articulation's pointing vector at a point in world space. Name=NODE aims it at a node.",
	parseAimTarget,
);
const KEEP = switchFlag(
	'keep',
	'Keep the baked articulations in the file, so that viewers that support them can still move them.',
);
const ONLY = listFlag('only', 'NAME', 'Bake only this articulation, and leave the others unchanged.');
const TIMELINE = textFlag(
	'timeline',
	'FILE',
	'Add a clip made from the timed stage values or aim targets in a JSON or CSV file.',
);

export const BAKE_FLAGS = [SET, VALUES, AIM, KEEP, ONLY, TIMELINE];

export const bake = oneModelCommand({
	name: 'bake',
	summary: 'Bake articulation values into the nodes',
	description:
		'Applies AGI_articulations values to the nodes, so that any viewer shows them. ' +
		'A stage that is given no value is baked at its initial value. "inspect" lists the names and ranges.',
	examples: [
		'rover.glb --set Wheels.Drive=45 --aim Dish=0,100,40 -o posed.glb',
		'rover.glb --timeline sweep.csv -o animated.glb',
	],
	flags: BAKE_FLAGS,
});
