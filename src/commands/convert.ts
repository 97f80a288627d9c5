import { BVH_OPTIONS, POSITION_CHOICES, UP_CHOICES } from '../importers/bvh/options.js';
import { batchable } from './batchable.js';
import { choiceFlag, numberFlag } from './flags.js';
import { MODEL_INPUT, MODEL_OUTPUT } from './shared-flags.js';

const SCALE = numberFlag(
	'scale',
	'X',
	"The length of one unit of a .bvh in metres, such as 0.01. Default: guessed from the skeleton's size.",
	BVH_OPTIONS.scale,
);
const POSITIONS = choiceFlag(
	'positions',
	POSITION_CHOICES,
	"Whether the position channels of a .bvh replace a joint's offset or are added to it. Default: replace, unless they start near zero.",
);
const UP = choiceFlag(
	'up',
	UP_CHOICES,
	'The axis that points up in a .bvh. Default: the one that a humanoid stands along, or else y.',
);

export const convert = batchable({
	name: 'convert',
	summary: 'Convert a model or a scene descriptor to glTF, without changing its rig',
	description:
		'Reads a model in any supported format, with the usual checks and repairs, and writes it with all its extensions. ' +
		'A .json scene descriptor is compiled to meshes, colliders and an articulated vehicle.',
	examples: ['model.gltf -o model.glb', 'scene.json -o scene.glb', 'walk.bvh --scale 0.01 -o walk.glb'],
	inputs: [{ ...MODEL_INPUT, description: `${MODEL_INPUT.description}, or a .json scene descriptor` }],
	output: MODEL_OUTPUT,
	flags: [SCALE, POSITIONS, UP],
});
