// The files of a model that lies on a server.

import { option, phrase } from '../../extensions/diagnostics/phrase.js';
import { messageOf, RigError } from '../../extensions/diagnostics/rig-error.js';
import type { Notify } from '../../extensions/diagnostics/warnings.js';
import type { JsonField } from '../../extensions/json/json-field.js';
import { getOrCreate } from '../../extensions/util/collections.js';
import { quote } from '../../extensions/util/text.js';
import { encodePath, isRooted, normalizePath } from '../codec/file-names.js';
import {
	type Folder,
	type FoundFile,
	isOnNetwork,
	missingResource,
	pathsOf,
	type Resource,
	toResource,
} from '../codec/folder.js';
import { checkLimit, LIMITS } from '../codec/limits.js';

export interface ServerOptions {
	/** URLs of folders that models may read buffers and images from, in addition to their own origin. */
	resourceRoots?: string[];
	/** Options for every `fetch`, such as headers, credentials or a signal. */
	fetchOptions?: RequestInit;
}

/** Relative to the page or the worker. */
export function toUrl(url: string | URL): URL {
	try {
		return new URL(url, (globalThis as { location?: { href: string } }).location?.href);
	} catch (cause) {
		throw new RigError('USAGE', `${quote(String(url))} is not a URL.`, { cause });
	}
}

/** A development server, or the host of a single-page app, answers any unknown path with its page. */
function isWebPage({ headers }: Response, bytes: Uint8Array): boolean {
	const head = new TextDecoder().decode(bytes.subarray(0, 256));
	// A page need not start with its doctype, and a careless server calls every file HTML.
	if (headers.get('content-type')?.startsWith('text/html')) return /^\s*<(?!\?xml|COLLADA)/.test(head);
	return /^\s*<(!doctype html|html)/i.test(head);
}

/** Undefined where the server has no such file. */
export async function download(
	url: URL,
	{ fetchOptions }: ServerOptions,
): Promise<Uint8Array<ArrayBuffer> | undefined> {
	try {
		const response = await fetch(url, fetchOptions);
		if (response.status === 404 || response.status === 410) return undefined;
		if (!response.ok) throw new Error(`the server answers with status ${response.status}`);
		checkLimit(Number(response.headers.get('content-length')), LIMITS.fileBytes, 'bytes');
		const bytes = new Uint8Array(await response.arrayBuffer());
		return isWebPage(response, bytes) ? undefined : bytes;
	} catch (cause) {
		if (cause instanceof RigError || fetchOptions?.signal?.aborted) throw cause;
		throw new RigError('FILE_UNREADABLE', `cannot be fetched: ${messageOf(cause)}.`, { cause });
	}
}

export class ServerFolder implements Folder {
	private readonly guesses = new Map<string, Promise<Uint8Array<ArrayBuffer> | undefined>>();

	constructor(
		private readonly modelUrl: URL,
		private readonly options: ServerOptions,
	) {}

	async load(field: JsonField, notify: Notify): Promise<Resource> {
		const uri = field.string();
		const isWhole = isOnNetwork(uri) || uri.startsWith('blob:');
		const paths = isWhole ? [uri] : pathsOf(field).map(normalizePath);
		// A query is the server's, and no part of the file's name.
		const references = isWhole || uri.includes('?') ? [uri] : paths.map(encodePath);
		for (const [index, reference] of [...new Set(references)].entries()) {
			const bytes = await download(this.admit(field, reference), this.options).catch((error) =>
				Promise.reject(error instanceof RigError ? field.error(error.code, `${quote(uri)} ${error.reason}`) : error),
			);
			if (!bytes) continue;
			const resource = toResource(field, { path: paths[index], isProper: index === 0, bytes }, notify);
			return isWhole ? { ...resource, uri } : resource;
		}
		throw missingResource(field);
	}

	/** Some hosts refuse what they lack, so no failure of a guess ends the search. The importer warns if all fail. */
	async find(path: string): Promise<FoundFile | undefined> {
		if (isRooted(path) || !URL.canParse(encodePath(path), this.modelUrl.href)) return undefined;
		const url = new URL(encodePath(path), this.modelUrl);
		const bytes = await getOrCreate(this.guesses, url.href, () =>
			download(url, this.options).catch((error) => (error instanceof RigError ? undefined : Promise.reject(error))),
		);
		return bytes && { id: path, read: async () => bytes };
	}

	/** A model must not send the page, with the caller's headers, to a host of its own choice. */
	private admit(field: JsonField, reference: string): URL {
		const url = URL.canParse(reference, this.modelUrl.href) ? new URL(reference, this.modelUrl) : undefined;
		if (!url) throw missingResource(field);
		const roots = (this.options.resourceRoots ?? []).map((root) => toUrl(root).href.replace(/\/?$/, '/'));
		const isOwn = url.origin === this.modelUrl.origin && url.origin !== 'null';
		if (isOwn || roots.some((root) => url.href.startsWith(root))) return url;
		const reason = phrase`${quote(field.string())} lies on another origin than the model. To allow it, pass ${option('resourceRoots')} with a URL that holds it.`;
		throw new RigError('RESOURCE_FORBIDDEN', reason, { pointer: field.pointer });
	}
}
