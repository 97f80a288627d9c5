import { batchable, oneModelCommand } from './batchable.js';
import { MODEL_INPUT } from './shared-flags.js';

export const gmdfEmbed = oneModelCommand({
	name: 'gmdf embed',
	summary: 'Put the metadata of a .gmdf sidecar into the model',
	description:
		'Reads MODEL.gmdf from beside the model, and embeds its contents as AGI_articulations and AGI_stk_metadata.',
	examples: ['rover.glb -o out/rover.glb'],
	flags: [],
});

export const gmdfExtract = batchable(
	{
		name: 'gmdf extract',
		summary: "Write a model's metadata as a .gmdf sidecar",
		description:
			'If the output is a .gmdf, writes only the sidecar. If the output is a model, writes it without the metadata, and writes the sidecar beside it.',
		examples: ['rover.glb -o rover.gmdf', 'rover.glb -o plain/rover.glb'],
		inputs: [MODEL_INPUT],
		output: {
			value: 'FILE',
			description: 'The .gmdf file to write, or a model to write it beside',
		},
		flags: [],
	},
	'gmdf',
);
