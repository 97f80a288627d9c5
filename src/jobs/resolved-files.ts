// A job's files, from a caller's resolver in place of the disk.

import type { Document, ILogger } from '@gltf-transform/core';
import { inFile, RigError } from '../../extensions/diagnostics/rig-error.js';
import type { UnknownPolicy } from '../../extensions/passthrough/collect.js';
import type { ImageConverter } from '../../transforms/avatar/images.js';
import type { Task } from '../../transforms/base/task.js';
import { viewOf } from '../codec/bytes.js';
import { Codec } from '../codec/codec.js';
import { normalizePath, splitPath } from '../codec/file-names.js';
import { type Resolver, ResolverFolder } from '../codec/resolver-folder.js';
import { openBytes, parseSidecar } from '../codec/source.js';
import { decodeText } from '../codec/text.js';
import { formatByName } from '../importers/formats.js';
import { contentOf } from '../importers/importer.js';
import { refuseOtherFormat } from '../importers/other-formats.js';
import type { JobFiles } from './load-options.js';

export interface ResolvedFilesOptions {
	resolve: Resolver;
	logger: ILogger;
	unknown?: UnknownPolicy;
	task: Task;
	loadEncoder(): Promise<ImageConverter>;
}

export class ResolvedFiles implements JobFiles {
	private readonly root: ResolverFolder;
	private readonly codec: Codec;
	private readonly task: Task;
	readonly logger: ILogger;
	readonly identify = normalizePath;
	readonly loadEncoder: ResolvedFilesOptions['loadEncoder'];

	constructor({ resolve, logger, unknown, loadEncoder, task }: ResolvedFilesOptions) {
		this.root = ResolverFolder.of({ resolve });
		this.codec = new Codec({ logger, unknown });
		this.task = task;
		this.logger = logger;
		this.loadEncoder = loadEncoder;
	}

	readModel(path: string): Promise<Document> {
		return this.task.step('read', path, () => this.decode(path));
	}

	/** With the sidecar beside it, as on the disk. */
	private async decode(path: string): Promise<Document> {
		const { codec, loadEncoder, task } = this;
		const [bytes, folder] = [await this.read(path), await this.root.enter(path)];
		const { stem } = splitPath(path);
		const sidecarFile = await folder.find(`${stem}.gmdf`);
		const sidecar = sidecarFile && parseSidecar(await sidecarFile.read(), path);
		const importer = await formatByName(path)?.loadImporter?.();
		if (!importer) {
			refuseOtherFormat(bytes, path);
			return codec.decode(async (notify) => ({ ...(await openBytes(bytes, notify, folder)), sidecar }), path, task);
		}

		const source = { name: path, stem, content: contentOf(bytes), folder, loadEncoder, logger: codec.logger, task };
		const { document } = await importer(source);
		if (sidecar) codec.useSidecar(document, path, sidecar);
		return document;
	}

	async readText<T>(path: string, parse: (text: string) => T | Promise<T>): Promise<T> {
		try {
			return await parse(decodeText(await this.read(path)).text);
		} catch (error) {
			throw inFile(error, path);
		}
	}

	private async read(path: string): Promise<Uint8Array<ArrayBuffer>> {
		const file = await this.root.find(path);
		if (file) return viewOf(await file.read());
		throw new RigError('FILE_UNREADABLE', 'cannot be read: the resolver has no such file.', { file: path });
	}
}
