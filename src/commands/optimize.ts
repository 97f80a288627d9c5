import { COMPRESSIONS } from '../../transforms/optimize/compression.js';
import { aShare } from '../../transforms/optimize/simplify/options.js';
import { TEXTURE_FORMATS } from '../../transforms/optimize/texture-options.js';
import { JOB_OPTIONS } from '../jobs/options.js';
import { oneModelCommand } from './batchable.js';
import { choiceFlag, listFlag, numberFlag, numbersFlag, switchFlag } from './flags.js';

const FLAGS = [
	numberFlag(
		'maxDeviation',
		'X',
		"The most that a vertex may move, as a share of the model's size. Default: 5e-4, for rounding alone. One that is given covers every loss.",
		JOB_OPTIONS.maxDeviation,
	),
	switchFlag('atlas', 'Pack the maps and colours of compatible materials, so that one material draws them.'),
	listFlag('keepNodes', 'GLOB', 'Nodes that a program looks up: their meshes stay apart, and such joints stay.'),
	numberFlag('maxJoints', 'N', 'The most joints that a skeleton keeps. The rest are refitted.', JOB_OPTIONS.maxJoints),
	numberFlag(
		'triangles',
		'N',
		'Simplify to at most this many triangles, by the error in the clips.',
		JOB_OPTIONS.triangles,
	),
	numbersFlag('lods', 'R,R', 'Add lower levels of detail as MSFT_lod, with these shares of the triangles.', aShare),
	numberFlag('textureSize', 'N', 'Scale images down to at most this many texels a side.', JOB_OPTIONS.textureSize),
	choiceFlag('textureFormat', TEXTURE_FORMATS, 'The format of the images. Default: keep.'),
	choiceFlag('compress', COMPRESSIONS, 'The codec. Default: meshopt, or none for a VRM.'),
];

export const optimize = oneModelCommand({
	name: 'optimize',
	summary: 'The fewest draw calls and bytes, within a stated error',
	description:
		'The last step before shipping. Joins meshes, drops unused joints, and rounds and compresses vertices and clips as far as --max-deviation allows. The result is measured, at rest and in every clip.',
	examples: [
		'hero.glb -o hero.min.glb',
		'hero.glb --atlas --keep Sword --texture-size 1024 --texture-format webp -o hero.min.glb',
		'hero.glb --triangles 8000 --lods 0.5,0.2 -o hero.min.glb',
	],
	flags: FLAGS,
});
