// A GLB is read twice. Here the suite's own reader makes a document of it, so that the page sees the rig that a command
// sees. `Materials` has three.js read the rest. The server has decoded any compression.
import { type Document, Logger, WebIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import { RIG_EXTENSIONS } from '../../../../extensions/rig-extensions.js';
import { decodeDocument } from '../../../codec/read-document.js';

export async function readGlb(glb: Uint8Array<ArrayBuffer>): Promise<Document> {
	const { document } = await decodeDocument(await new WebIO().binaryToJSON(glb), {
		extensions: [...ALL_EXTENSIONS, ...RIG_EXTENSIONS],
		dependencies: {},
		logger: new Logger(Logger.Verbosity.SILENT),
		// The server has said all that there is to say of the file.
		unknown: 'keep',
		notify() {},
		warn() {},
	});
	return document;
}
