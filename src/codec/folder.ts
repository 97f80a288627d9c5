// Where a model's other files come from. The disk, a server and a caller's function each stand behind one interface.
import { fileOption } from '../../extensions/diagnostics/phrase.js';
import type { Notify } from '../../extensions/diagnostics/warnings.js';
import type { JsonField } from '../../extensions/json/json-field.js';
import { quote } from '../../extensions/util/text.js';
import { decodeUri, encodePath } from './file-names.js';
import { isLfsPointer, LFS_REASON } from './text.js';

/** The option that allows further folders. */
export const RESOURCE_ROOTS = fileOption('resourceRoots', { inFile: 'DIR' });

export interface Resource {
	/** As a clean file would have it. */
	uri: string;
	bytes: Uint8Array<ArrayBuffer>;
}

export interface FoundFile {
	/** Equal for the same file. It ends in the file's name. */
	id: string;
	read(): Promise<Uint8Array>;
}

/** The files that one model may name. A `path` has forward slashes and no escapes, and leads from the model's folder. */
export interface Folder {
	/** Reads the file whose URI stands in `field`. Throws where it is missing or forbidden. */
	load(field: JsonField, notify: Notify): Promise<Resource>;
	/** The size of the file that `load` would read, where that is known without reading it. Else 0. */
	sizeOf?(field: JsonField): Promise<number>;
	/** For a format whose paths must be guessed at. */
	find(path: string): Promise<FoundFile | 'forbidden' | undefined>;
}

/** For a format whose files import one another, each naming files from its own folder. */
export interface ImportingFolder extends Folder {
	/** Equal for the same path from the same folder. */
	locate(path: string): string;
	/** Equal for the folders of one file, by whichever way it was reached. */
	identify(): Promise<string>;
	/** The folder of a file that was loaded from this one. */
	enter(path: string): Promise<ImportingFolder>;
}

export function isOnNetwork(uri: string): boolean {
	return /^(?!file:)[a-z][a-z\d+.-]+:\/\//i.test(uri) || /^(\/\/|\\\\)/.test(uri);
}

/** The path that a URI properly stands for, then the one meant by a writer who escaped nothing. */
export function pathsOf(field: JsonField): [proper: string, literal: string] {
	const uri = field.string();
	if (isOnNetwork(uri)) {
		const reason = `${quote(uri)} is a network address, and nothing is read from the network. Save it beside the model.`;
		throw field.error('RESOURCE_FORBIDDEN', reason);
	}
	const slashed = uri.replace(/^file:\/\/(localhost)?(\/(?=[a-z]:))?/i, '').replaceAll('\\', '/');
	return [decodeUri(slashed).replaceAll('\\', '/'), slashed];
}

export function missingResource(field: JsonField): Error {
	const reason = `the file ${quote(field.string())} is missing. Put it where the model says, or correct the name.`;
	return field.error('RESOURCE_MISSING', reason);
}

export interface Loaded {
	/** From the model's folder, with forward slashes. */
	path: string;
	/** Whether it lies where the URI properly leads. */
	isProper: boolean;
	bytes: Uint8Array<ArrayBuffer>;
}

/** Refuses what stands in for a file, and tells of a URI that had to be guessed at. */
export function toResource(field: JsonField, { path, isProper, bytes }: Loaded, notify: Notify): Resource {
	const uri = field.string();
	if (isLfsPointer(bytes)) throw field.error('FILE_MALFORMED', `${quote(uri)} ${LFS_REASON}`);
	if (!isProper || /\\|%5c|%(?![0-9a-f]{2})/i.test(uri))
		notify('RESOURCE_URI', field.pointer, `${quote(uri)} is read as ${quote(path)}.`);
	// glTF-Transform forgets a URI that starts with two underscores.
	return { uri: encodePath(path).replace(/^_(?=_)/, '%5F'), bytes };
}
