import type { Command } from './command.js';

export const blenderAddon: Command = {
	name: 'blender-addon',
	summary: 'Write the Blender add-on, for exporting clothes and editing articulations',
	description:
		'Writes a zip that Blender 3.4 installs as an add-on, and 4.2 and later as an extension. The add-on runs this program, so keep it installed.',
	examples: ['-o gltf_rig.zip'],
	inputs: [],
	output: { value: 'FILE', description: 'The .zip file to write' },
	flags: [],
};
