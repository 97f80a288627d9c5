// What every importer takes and gives. Where the bytes come from is its caller's affair.
import type { Document, ILogger } from '@gltf-transform/core';
import type { ImageConverter } from '../../transforms/avatar/images.js';
import type { Task } from '../../transforms/base/task.js';
import type { Folder } from '../codec/folder.js';
import { checkLimit, LIMITS } from '../codec/limits.js';

const CHUNK_BYTES = 2 ** 16;

/** A file's bytes, for an importer that needs them at once and for one that streams. */
export interface Content {
	/** Where the size is known beforehand, `checkSize` may refuse the file before it is read. */
	readWhole(checkSize?: (size: number) => void): Promise<Uint8Array>;
	readChunks(): AsyncIterable<Uint8Array>;
}

export interface ImportSource<Files extends Folder = Folder> {
	/** The file in messages. */
	name: string | undefined;
	/** Its name with no folder and no ending, for what the format leaves unnamed. */
	stem: string | undefined;
	content: Content;
	folder: Files;
	/** Called only for a file that has images. */
	loadEncoder(): Promise<ImageConverter>;
	logger: ILogger;
	task: Task;
}

export interface Imported {
	document: Document;
	byteLength: number;
}

/** `options` are those of the format's own reader, already checked. */
export type Importer<Files extends Folder = Folder> = (
	source: ImportSource<Files>,
	options?: object,
) => Promise<Imported>;

export function contentOf(bytes: Uint8Array): Content {
	return {
		readWhole: async () => bytes,
		async *readChunks() {
			checkLimit(bytes.length, LIMITS.fileBytes, 'bytes');
			for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
		},
	};
}
