import type { Extension } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import { RIG_EXTENSIONS } from '../extensions/rig-extensions.js';
import { addRigCommands } from './plugin/rig-commands.js';
import { protectStockCommands } from './plugin/stock-commands.js';
import type { StockContext } from './plugin/stock-types.js';

/**
 * The plugin for glTF-Transform's `gltf-transform` command line. It adds the `rig-*` commands, and makes the built-in
 * commands safe for rigs.
 *
 * @example
 * ```js
 * // rig.config.mjs, for: gltf-transform rig-build body.glb coat.glb avatar.glb --config rig.config.mjs
 * export { default } from 'gltf-rig/config';
 * ```
 */
const config: { extensions: (typeof Extension)[]; onProgramReady(context: StockContext): Promise<void> } = {
	extensions: [...ALL_EXTENSIONS, ...RIG_EXTENSIONS],
	async onProgramReady(context) {
		addRigCommands(context.program);
		protectStockCommands(context);
	},
};

export default config;
