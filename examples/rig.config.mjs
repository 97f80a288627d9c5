// A config for the gltf-transform command line: gltf-transform COMMAND ... --config rig.config.mjs
// If you add nothing of your own, one line is enough: export { default } from 'gltf-rig/config';
import { createIO, renameJoints } from 'gltf-rig';
import plugin from 'gltf-rig/config';

export default {
	// Add the classes of your own extensions to this list.
	extensions: [...plugin.extensions],

	async onProgramReady(context) {
		context.program
			.command('for-unreal', "Give a humanoid's joints the names that Unreal uses")
			.argument('<input>', 'The model to read')
			.argument('<output>', 'The model to write')
			.action(async ({ args }) => {
				const io = await createIO();
				const document = await io.read(args.input);
				await document.transform(renameJoints({ to: 'unreal' }));
				await io.write(args.output, document);
			});

		// This adds the rig-* commands, and makes the stock ones safe for rigs.
		await plugin.onProgramReady(context);
	},
};
