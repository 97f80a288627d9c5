// Runs an importer on a caller's bytes, for the readers of both entries.

import { type Document, Logger } from '@gltf-transform/core';
import type { GenericSchema } from 'valibot';
import type { ImageConverter } from '../../transforms/avatar/images.js';
import { aFunction, aString, checkOptions } from '../../transforms/base/options.js';
import { Task, WATCHING_OPTIONS, type Watching } from '../../transforms/base/task.js';
import { requireBytes } from '../codec/bytes.js';
import { splitPath } from '../codec/file-names.js';
import type { ImportingFolder } from '../codec/folder.js';
import { LISTENER_SCHEMAS, type ListenerOptions, listenerOf } from '../codec/listener.js';
import { ResolverFolder, type ResolverOptions } from '../codec/resolver-folder.js';
import { contentOf, type Importer } from './importer.js';

export interface ImportOptions extends ListenerOptions, ResolverOptions, Watching {
	/** Converts and makes images. The default is `sharp` in Node, and `browserEncoder` on the web. */
	encoder?: ImageConverter;
}

export const IMPORT_SCHEMAS = { ...LISTENER_SCHEMAS, ...WATCHING_OPTIONS, encoder: aFunction };

/** An exported reader: its name for errors, and the importer behind it. */
export interface Reader {
	name: string;
	/** Of the options that only this reader has. Its importer is given them. */
	schemas?: Record<string, GenericSchema>;
	loadImporter(): Promise<Importer<ImportingFolder>>;
}

export async function importBytes(
	reader: Reader,
	input: unknown,
	options: ImportOptions,
	loadDefaultEncoder: () => Promise<ImageConverter>,
	outer = new Task(),
): Promise<Document> {
	const bytes = requireBytes(reader.name, input);
	const schemas = { ...reader.schemas, ...IMPORT_SCHEMAS, resolve: aFunction, name: aString };
	const given = checkOptions(reader.name, schemas, options);
	const importer = await reader.loadImporter();
	const source = {
		name: given.name,
		stem: splitPath(given.name ?? '').stem,
		content: contentOf(bytes),
		folder: ResolverFolder.of(given),
		loadEncoder: async () => given.encoder ?? loadDefaultEncoder(),
		logger: listenerOf(given),
	};
	const { document } = await outer.nest(given, reader.name, given.name, (task) => importer({ ...source, task }, given));
	return document.setLogger(given.logger ?? Logger.DEFAULT_INSTANCE);
}
