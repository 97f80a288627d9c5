import { messageOf, RigError } from '../../extensions/diagnostics/rig-error.js';
import type { Notify } from '../../extensions/diagnostics/warnings.js';
import type { JsonField } from '../../extensions/json/json-field.js';
import { getOrCreate } from '../../extensions/util/collections.js';
import { quote } from '../../extensions/util/text.js';
import { describeMismatch } from '../../transforms/base/options.js';
import { type Bytes, isBytes, viewOf } from './bytes.js';
import { isRooted, normalizePath, splitPath } from './file-names.js';
import { type FoundFile, type ImportingFolder, missingResource, pathsOf, type Resource, toResource } from './folder.js';

type Resolved = Bytes | null | undefined;

/**
 * Returns the bytes of a file that a model refers to, or `undefined` if there is no such file. `path` is relative to
 * the model's folder, with forward slashes and no URI escapes. It may start with `../`, so the resolver decides what a
 * model may read.
 */
export type Resolver = (path: string) => Resolved | Promise<Resolved>;

export interface ResolverOptions {
	/** Supplies the buffers, images and imports that the file refers to. Without it, they are all missing. */
	resolve?: Resolver;
	/** The file's name in messages. An unnamed clip or scene is given this name, without its extension. */
	name?: string;
}

type Reading = Promise<Uint8Array<ArrayBuffer> | undefined>;

async function ask(resolve: Resolver, path: string): Reading {
	let answer: unknown;
	try {
		answer = await resolve(path);
	} catch (cause) {
		// So that Node's `readFile` can serve as it is.
		if ((cause as { code?: unknown } | null)?.code === 'ENOENT') return undefined;
		throw new RigError('FILE_UNREADABLE', `${quote(path)} cannot be read: ${messageOf(cause)}`, { cause });
	}
	if (answer === undefined || answer === null) return undefined;
	if (isBytes(answer)) return viewOf(answer);
	const subject = `the resolver's result for ${quote(path)}`;
	throw new RigError('USAGE', describeMismatch(subject, 'a Uint8Array, an ArrayBuffer or undefined', answer));
}

export class ResolverFolder implements ImportingFolder {
	/** `path` is that of the model, or of a file that it imports, from the model's folder. */
	private constructor(
		private readonly read: (path: string) => Reading,
		private readonly path: string,
	) {}

	/** The resolver is asked once for each path. */
	static of({ resolve = () => undefined, name = '' }: ResolverOptions): ResolverFolder {
		const answers = new Map<string, Reading>();
		const { stem, ending } = splitPath(name);
		return new ResolverFolder((path) => getOrCreate(answers, path, () => ask(resolve, path)), stem + ending);
	}

	async load(field: JsonField, notify: Notify): Promise<Resource> {
		for (const [index, path] of pathsOf(field).map(normalizePath).entries()) {
			const bytes = await this.readAt(path).catch((error: RigError) => {
				throw new RigError(error.code, error.phrase, { pointer: field.pointer, cause: error.cause });
			});
			if (bytes) return toResource(field, { path, isProper: index === 0, bytes }, notify);
		}
		throw missingResource(field);
	}

	async find(path: string): Promise<FoundFile | undefined> {
		const bytes = await this.readAt(path);
		return bytes && { id: this.locate(path), read: async () => bytes };
	}

	locate(path: string): string {
		return normalizePath(splitPath(this.path).folder + path);
	}

	async identify(): Promise<string> {
		return this.path;
	}

	async enter(path: string): Promise<ResolverFolder> {
		return new ResolverFolder(this.read, this.locate(path));
	}

	private async readAt(path: string): Reading {
		const located = this.locate(path);
		return isRooted(path) || isRooted(located) || located === '' ? undefined : this.read(located);
	}
}
