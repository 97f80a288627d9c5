import { type Document, type JSONDocument, WebIO } from '@gltf-transform/core';
import * as v from 'valibot';
import { phrase } from '../../extensions/diagnostics/phrase.js';
import { inFile, RigError } from '../../extensions/diagnostics/rig-error.js';
import type { Notify } from '../../extensions/diagnostics/warnings.js';
import { aString, checkOptions, describeMismatch, listOf, recordOf } from '../../transforms/base/options.js';
import { Task, watch } from '../../transforms/base/task.js';
import { isBytes } from '../codec/bytes.js';
import type { CodecOptions } from '../codec/codec.js';
import { CODEC_SCHEMAS, READ_SCHEMAS, type ReadOptions, type ReadsBytes, withCodec } from '../codec/codec-io.js';
import { decodeUri, splitPath } from '../codec/file-names.js';
import { listenerOf } from '../codec/listener.js';
import { openBytes, parseSidecar, type Sidecar, type Source } from '../codec/source.js';
import { formatByBytes, formatByName } from '../importers/formats.js';
import { contentOf, type Importer } from '../importers/importer.js';
import { refuseOtherFormat } from '../importers/other-formats.js';
import { loadBrowserEncoder } from './importers.js';
import { download, ServerFolder, type ServerOptions, toUrl } from './server-folder.js';

export interface IOOptions extends CodecOptions, ServerOptions {}

export interface ReadsUrls {
	/** Fetches a model of any format, and the buffers and images that it names. */
	read(url: string | URL, options?: ReadOptions): Promise<Document>;
}

const SCHEMAS = { ...CODEC_SCHEMAS, resourceRoots: listOf(aString), fetchOptions: recordOf(v.unknown()) };

/**
 * A `WebIO` for pages and workers, with the checks, repairs and output bytes of the one for Node. It loads a decoder
 * or an importer only when a file needs it, and takes a sidecar only where it is given one.
 *
 * @example
 * ```ts
 * const io = await createIO();
 * const document = await io.read('/models/body.glb');
 * const glb = await io.writeBinary(await document.transform(strictSkins()));
 * ```
 */
export async function createIO(options: IOOptions = {}): Promise<ReadsUrls & ReadsBytes & WebIO> {
	return new RigWebIO(checkOptions('createIO', SCHEMAS, options));
}

function requireUrl(owner: string, url: unknown): string {
	if (typeof url === 'string' || url instanceof URL) return String(url);
	const advice = isBytes(url) ? ' Read them with `io.readBinary`.' : '';
	throw new RigError('USAGE', phrase`${describeMismatch(owner, 'a URL', url)}${advice}`);
}

/** A data URL is the whole file, which no message should repeat. */
const nameOf = (url: string) => url.replace(/^(data:[^,]*,).*/is, '$1…');

/** Has one read's signal stop its downloads, as the one in `fetchOptions` stops all. */
function withSignal(options: ServerOptions, signal?: AbortSignal): ServerOptions {
	if (!signal) return options;
	const { fetchOptions } = options;
	const either = fetchOptions?.signal ? AbortSignal.any([fetchOptions.signal, signal]) : signal;
	return { ...options, fetchOptions: { ...fetchOptions, signal: either } };
}

interface Fetched {
	bytes: Uint8Array<ArrayBuffer>;
	url: URL;
	/** As messages show it. */
	name: string;
	server: ServerOptions;
	/** Absent for glTF. */
	importer?: Importer;
}

class RigWebIO extends withCodec(WebIO) {
	constructor(private readonly options: IOOptions) {
		super(options);
	}

	override async read(url: string | URL, options: ReadOptions = {}): Promise<Document> {
		const given = checkOptions('read', READ_SCHEMAS, options);
		const address = requireUrl('read', url);
		const server = withSignal(this.options, given.signal);
		return watch(given, 'read', nameOf(address), async (task) => {
			const model = await this.fetchModel(address, server);
			const sidecar = given.sidecar && parseSidecar(given.sidecar, model.url.pathname);
			if (model.importer) return this.runImporter(model.importer, model, task, sidecar);
			return this.codec.decode(async (notify) => ({ ...(await this.open(model, notify)), sidecar }), model.name, task);
		});
	}

	override async readAsJSON(url: string | URL): Promise<JSONDocument> {
		const model = await this.fetchModel(requireUrl('readAsJSON', url), this.options);
		if (model.importer) return this.writeJSON(await this.runImporter(model.importer, model, new Task()));
		return (await this.open(model, () => {}).catch((error) => Promise.reject(inFile(error, model.name)))).jsonDoc;
	}

	private async fetchModel(given: string, server: ServerOptions): Promise<Fetched> {
		const name = nameOf(given);
		const url = toUrl(given);
		const bytes = await download(url, server).catch((error) => Promise.reject(inFile(error, name)));
		if (!bytes)
			throw new RigError('FILE_UNREADABLE', 'cannot be fetched: the server has no such file.', { file: name });
		this.lastReadBytes = bytes.length;
		// The URL of a blob or of a download script tells no format.
		const format = formatByName(url.pathname) ?? formatByBytes(bytes);
		return { bytes, url, name, server, importer: await format?.loadImporter?.() };
	}

	private async open({ bytes, url, name, server }: Fetched, notify: Notify): Promise<Source> {
		refuseOtherFormat(bytes, name);
		const source = await openBytes(bytes, notify, new ServerFolder(url, server));
		this.lastReadBytes = source.byteLength;
		return source;
	}

	private async runImporter(
		importer: Importer,
		{ bytes, url, name, server }: Fetched,
		task: Task,
		sidecar?: Sidecar,
	): Promise<Document> {
		const { document } = await importer({
			name,
			stem: formatByName(url.pathname) && splitPath(decodeUri(url.pathname)).stem,
			content: contentOf(bytes),
			folder: new ServerFolder(url, server),
			loadEncoder: loadBrowserEncoder,
			logger: listenerOf(this.codec),
			task,
		});
		if (sidecar) this.codec.useSidecar(document, name, sidecar);
		return document.setLogger(this.codec.logger);
	}
}
