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
		"How far a vertex may move, as a fraction of the model's size. If given, it also limits the error of simplifying and of removing joints. Default: 5e-4, for quantization only.",
		JOB_OPTIONS.maxDeviation,
	),
	switchFlag(
		'atlas',
		'Pack the textures and colours of compatible materials into an atlas, so that they become one material.',
	),
	listFlag(
		'keepNodes',
		'GLOB',
		'Preserve nodes that your application looks up by name: do not join their meshes, or remove them as joints.',
	),
	numberFlag(
		'maxJoints',
		'N',
		'The maximum number of joints in a skeleton. The weights of removed joints are refitted to the others.',
		JOB_OPTIONS.maxJoints,
	),
	numberFlag(
		'triangles',
		'N',
		'Simplify to at most this many triangles, minimising the error during the clips.',
		JOB_OPTIONS.triangles,
	),
	numbersFlag(
		'lods',
		'R,R',
		'Add lower levels of detail as MSFT_lod, with these fractions of the triangle count.',
		aShare,
	),
	numberFlag(
		'textureSize',
		'N',
		'Scale images down to at most this width and height, in pixels.',
		JOB_OPTIONS.textureSize,
	),
	choiceFlag('textureFormat', TEXTURE_FORMATS, 'The format of the images. Default: keep.'),
	choiceFlag('compress', COMPRESSIONS, 'The compression method. Default: meshopt, or none for a VRM.'),
];

export const optimize = oneModelCommand({
	name: 'optimize',
	summary: 'Reduce draw calls and file size, within an error limit',
	description:
		'The last step before shipping. Joins meshes, removes unused joints, and quantizes and compresses vertices and clips as far as --max-deviation allows. The result is measured, at rest and in every clip.',
	examples: [
		'hero.glb -o hero.min.glb',
		'hero.glb --atlas --keep Sword --texture-size 1024 --texture-format webp -o hero.min.glb',
		'hero.glb --triangles 8000 --lods 0.5,0.2 -o hero.min.glb',
	],
	flags: FLAGS,
});
