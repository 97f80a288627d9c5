// Each file is loaded and read once, however many avatars use it, and freed when the last of them lets go.
import type { GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { inFile, messageOf, RigError } from '../../extensions/diagnostics/rig-error.js';
import { describeValue } from '../../extensions/json/json-field.js';
import { getOrCreate } from '../../extensions/util/collections.js';
import { ModelFile } from './model-file.js';

/** A URL to load, or a file that is already loaded. The caller remains responsible for disposing of a loaded file. */
export type LiveSource = string | URL | GLTF;

export interface Lease {
	file: Promise<ModelFile>;
	/** A second call does nothing. */
	release(): void;
}

interface Entry {
	file: Promise<ModelFile>;
	users: number;
}

const byUrl = new WeakMap<GLTFLoader, Map<string, Entry>>();
const byResult = new WeakMap<GLTF, Entry>();

/** The same for all spellings of a URL, and another once the loader's path or the page's address leads elsewhere. */
export function keyOf(loader: GLTFLoader, source: LiveSource): string | GLTF {
	if (typeof source === 'string' || source instanceof URL) {
		const url = loader.path + source;
		try {
			return String(new URL(url, (globalThis as { document?: { baseURI: string } }).document?.baseURI));
		} catch {
			// Outside a page there is nothing to be relative to.
			return url;
		}
	}
	if (source?.parser) return source;
	throw new RigError('USAGE', `expected a URL or the result of a GLTFLoader, found ${describeValue(source)}.`);
}

export function leaseFile(loader: GLTFLoader, source: LiveSource, key = keyOf(loader, source)): Lease {
	const isUrl = typeof key === 'string';
	const urls = getOrCreate(byUrl, loader, () => new Map<string, Entry>());
	const create = () => ({ file: read(loader, isUrl ? String(source) : key), users: 0 });
	const entry = isUrl ? getOrCreate(urls, key, create) : getOrCreate(byResult, key, create);
	let isHeld = true;
	entry.users++;
	return {
		file: entry.file,
		release() {
			if (!isHeld) return;
			isHeld = false;
			if (--entry.users > 0) return;
			if (isUrl) urls.delete(key);
			// Whoever asked for a file that failed has had its error.
			entry.file.then(
				(file) => entry.users === 0 && file.dispose(isUrl),
				() => {},
			);
		},
	};
}

async function read(loader: GLTFLoader, key: string | GLTF): Promise<ModelFile> {
	const url = typeof key === 'string' ? key : undefined;
	try {
		return await ModelFile.read(typeof key === 'string' ? await loader.loadAsync(key) : key, url);
	} catch (cause) {
		if (cause instanceof RigError) throw inFile(cause, url);
		const code = cause instanceof SyntaxError ? 'FILE_MALFORMED' : 'FILE_UNREADABLE';
		throw new RigError(code, `three.js cannot load it (${messageOf(cause)}).`, { file: url, cause });
	}
}
