// The files of a site, and how they take the place of an earlier site's.
//
// A model or a picture is named after its bytes, so a new one replaces nothing, and a host may cache it for ever.
// catalog.json is put in place last. Until then, whoever opens the site finds the old catalog whole.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join, posix } from 'node:path';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { canonicalPath } from '../io/canonical-path.js';
import { readJsonFile } from '../io/files.js';
import { listFolder } from '../io/inputs.js';
import { unlogged } from '../io/read-log.js';
import { isInside } from '../io/resources.js';
import type { Output } from '../io/rig-io.js';
import { type Catalog, GENERATOR } from './format.js';

const CATALOG_FILE = 'catalog.json';
const PAGE_FILE = 'index.html';
export const SCHEMA_FILE = 'catalog.schema.json';
const ENDINGS = { models: 'glb', pictures: 'webp' };
const HASHED_FILE = /^(?:models|pictures)\/[a-z0-9-]*-([0-9a-f]{12})\.(?:glb|webp)$/;
const LONGEST_STEM = 40;

const hashOf = (bytes: Uint8Array) => createHash('sha256').update(bytes).digest('hex').slice(0, 12);

/** Whether a file of a folder is a copy that a site within it has. `all` are the folder's files. */
export function isSiteCopy(name: string, all: ReadonlySet<string>): boolean {
	const site = posix.dirname(posix.dirname(name));
	return HASHED_FILE.test(posix.relative(site, name)) && all.has(posix.join(site, SCHEMA_FILE));
}

export class Site {
	/** By their paths below the folder. */
	private readonly files = new Map<string, Uint8Array>();

	/** Refuses a folder whose files would mix with the sources. */
	constructor(
		private readonly folder: string,
		sourceFolder: string,
	) {
		const source = canonicalPath(sourceFolder);
		const isMixed = Object.keys(ENDINGS).some((kind) => isInside(canonicalPath(join(folder, kind)), source));
		if (isMixed || source === canonicalPath(folder))
			throw new RigError('USAGE', 'the site would be written among the source files. Choose another folder.', {
				file: folder,
			});
	}

	/** Returns its URL, which needs no escapes on any host. */
	add(kind: keyof typeof ENDINGS, id: string, bytes: Uint8Array): string {
		const words = posix
			.basename(id)
			.normalize('NFKD')
			.toLowerCase()
			.match(/[a-z0-9]+/g) ?? ['item'];
		const name = `${kind}/${words.join('-').slice(0, LONGEST_STEM)}-${hashOf(bytes)}.${ENDINGS[kind]}`;
		this.files.set(name, bytes);
		return name;
	}

	/** `write` is all or nothing. */
	async write(catalog: Catalog, write: (outputs: Output[]) => Promise<unknown>): Promise<void> {
		const files = new Map([...this.files, ...(await readPage())]);
		files.set(CATALOG_FILE, Buffer.from(`${JSON.stringify(catalog, null, '\t')}\n`));
		const earlier = await unlogged(() => this.listEarlierFiles());
		const outputs = [...files].map(([name, content]) => ({
			path: join(this.folder, name),
			content,
			isResource: name !== CATALOG_FILE && name !== PAGE_FILE,
		}));
		if (!earlier) for (const { path, content } of outputs) await refuseToReplace(path, content);
		await write(outputs);
		for (const name of earlier ?? []) if (!files.has(name)) await removeIfUnchanged(this.folder, name);
	}

	/** The models and pictures of the site that is there now. Undefined where there is none. */
	private listEarlierFiles(): Promise<string[] | undefined> {
		return readJsonFile(join(this.folder, CATALOG_FILE), (root) => {
			if (root.at('generator').value !== GENERATOR) return undefined;
			return [...root.select('*/*/file'), ...root.select('*/*/picture')].map(({ value }) => String(value));
		}).catch(() => undefined);
	}
}

async function refuseToReplace(path: string, bytes: Uint8Array): Promise<void> {
	if (!existsSync(path) || (await readFile(path).catch(() => undefined))?.equals(bytes)) return;
	const reason = 'is in the way, and is not part of an earlier catalog. Move it, or choose another folder.';
	throw new RigError('WRITE_FAILED', reason, { file: path });
}

/** An item that was withdrawn must not stay on the host. Only a file that still has the bytes of its name is ours. */
async function removeIfUnchanged(folder: string, name: string): Promise<void> {
	const [path, hash] = [join(folder, name), HASHED_FILE.exec(name)?.[1]];
	const bytes = hash && (await readFile(path).catch(() => undefined));
	if (bytes && hashOf(bytes) === hash) await rm(path);
}

/** The bundled page, and the schema. */
async function readPage(): Promise<[string, Uint8Array][]> {
	const home = dirname(createRequire(import.meta.url).resolve('gltf-rig/package.json'));
	const folder = join(home, 'dist', 'catalog');
	if (!existsSync(folder))
		throw new RigError('FILE_UNREADABLE', 'the page is not built. Run "npm run build".', { file: folder });
	const paths = (await listFolder(folder)).map((name) => [name, join(folder, name)]);
	const all = [[SCHEMA_FILE, join(home, 'schemas', SCHEMA_FILE)], ...paths];
	return Promise.all(all.map(async ([name, path]) => [name, await readFile(path)]));
}
