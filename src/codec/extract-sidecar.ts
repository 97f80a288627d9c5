import { BufferUtils, type Document } from '@gltf-transform/core';
import { inFile, RigError } from '../../extensions/diagnostics/rig-error.js';
import { findExtension } from '../../extensions/property/definitions.js';
import { aBoolean, checkOptions, requireDocument } from '../../transforms/base/options.js';
import { fileOf } from '../../transforms/base/transform.js';
import { defineSidecar, GMDF_EXTENSIONS } from './sidecar.js';

export interface ExtractSidecarOptions {
	/** Also removes the metadata from the document, for a model that is saved beside its sidecar. */
	remove?: boolean;
}

/**
 * Returns a document's articulations, attach points and STK metadata as the bytes of a `.gmdf` sidecar. Throws a
 * `RigError` if there are none, or if a node that has metadata has no unique name.
 *
 * @example
 * ```ts
 * const sidecar = extractSidecar(rover, { remove: true });
 * const plain = await io.writeBinary(rover);
 * const whole = await io.readBinary(plain, { sidecar });
 * ```
 */
export function extractSidecar(document: Document, options: ExtractSidecarOptions = {}): Uint8Array {
	requireDocument('extractSidecar', document);
	const { remove } = checkOptions('extractSidecar', { remove: aBoolean }, options);
	try {
		const json = defineSidecar(document);
		if (Object.keys(json).length === 0)
			throw new RigError('USAGE', 'has no articulations, attach points or STK metadata to extract.');
		if (remove) for (const name of GMDF_EXTENSIONS) findExtension(document, name)?.dispose();
		return BufferUtils.encodeText(`${JSON.stringify(json, null, 2)}\n`);
	} catch (error) {
		throw inFile(error, fileOf(document));
	}
}
