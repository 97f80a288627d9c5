// The model files of a folder, and what the about files say of them.
import { stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { ILogger } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { groupBy } from '../../extensions/util/collections.js';
import { quote } from '../../extensions/util/text.js';
import { comparable, splitPath } from '../codec/file-names.js';
import { formatByName, MODEL_ENDINGS_TEXT } from '../importers/formats.js';
import { otherFormatByName } from '../importers/other-formats.js';
import { describeSystemError } from '../io/files.js';
import { listFolder } from '../io/inputs.js';
import { type About, nameFromFile, readAbout } from './about.js';
import { isSiteCopy } from './site.js';

const ABOUT_FILE = /(^|[/.])about\.json$/i;

export interface Source {
	/** As messages name it. */
	path: string;
	/** Its path below the catalog's folder, without the ending. */
	id: string;
	/** The folders on that path. */
	folders: string[];
	/** For a model that has no name of its own. */
	defaultName: string;
	about: About;
	/** The credits of the nearest folders that give any. */
	inherited: About;
}

export interface Sources {
	models: Source[];
	/** What a folder's about.json calls it. */
	nameOf(folders: readonly string[]): string | undefined;
}

/** What a review does here. A `RigError` in an attempt refuses that file, and the search goes on. */
interface Reviewer {
	logger: ILogger;
	attempt<T>(file: Pick<Source, 'path' | 'id'>, work: () => Promise<T>): Promise<T | undefined>;
}

export async function findSources(folder: string, review: Reviewer): Promise<Sources> {
	const stats = await stat(folder).catch((cause) => {
		throw new RigError('FILE_UNREADABLE', `cannot be read: ${describeSystemError(cause)}.`, { file: folder, cause });
	});
	if (!stats.isDirectory())
		throw new RigError('USAGE', 'is a file, but the input of a catalog must be a folder.', { file: folder });
	const all = (await listFolder(folder)).sort(new Intl.Collator('en', { numeric: true }).compare);
	const listed = new Set(all);
	const names = all.filter((name) => formatByName(name) && !isSiteCopy(name, listed));
	if (names.length === 0) throw new RigError('FILE_UNREADABLE', `has no ${MODEL_ENDINGS_TEXT} file.`, { file: folder });

	const read = (name: string, subject: 'folder' | 'model') => {
		const path = join(folder, name);
		return review.attempt({ path, id: name }, () => readAbout(path, subject));
	};
	const unread = new Map(all.filter((name) => ABOUT_FILE.test(name)).map((name) => [comparable(name), name]));
	const ofFolders = new Map<string, About | undefined>();
	for (const [key, name] of unread) {
		if (posix.basename(key) !== 'about.json') continue;
		ofFolders.set(posix.dirname(name), await read(name, 'folder'));
		unread.delete(key);
	}
	const aboutOf = (folders: readonly string[]) => ofFolders.get(folders.join('/') || '.');

	const byStem = groupBy(names, (name) => comparable(splitPath(name).stem));
	const byFolder = groupBy(names, posix.dirname);
	// As in "knight/scene.gltf" beside "wizard/scene.gltf".
	const isNamedByFolder = (name: string) =>
		name.includes('/') &&
		byFolder.get(posix.dirname(name))?.length === 1 &&
		byStem.get(comparable(splitPath(name).stem))?.length !== 1;

	const models = new Map<string, Source>();
	for (const name of names) {
		const id = name.slice(0, -splitPath(name).ending.length).normalize('NFC');
		const [path, folders, key] = [join(folder, name), name.split('/').slice(0, -1), comparable(id)];
		const twin = models.get(key);
		if (twin) {
			const reason = `has the same id as ${quote(twin.path)}. Rename or remove one.`;
			await review.attempt({ path, id }, () => Promise.reject(new RigError('AMBIGUOUS_NAME', reason)));
			continue;
		}
		const ownFile = unread.get(`${key}.about.json`);
		unread.delete(`${key}.about.json`);
		const about = ownFile ? await read(ownFile, 'model') : {};
		// Without its mount or its bone map, the model would be blamed too.
		if (!about) continue;
		const above = [[], ...folders.map((_, depth) => folders.slice(0, depth + 1))].map(aboutOf);
		const { author, license }: About = Object.assign({}, ...above);
		const defaultName = nameFromFile(posix.basename(isNamedByFolder(name) ? posix.dirname(id) : id));
		models.set(key, { path, id, folders, defaultName, about, inherited: { author, license } });
	}
	const passOver = (name: string, reason: string) =>
		warn(review.logger, 'CATALOG_FILE_UNUSED', reason, { file: join(folder, name) });
	for (const name of unread.values()) passOver(name, 'no model beside it has its name.');
	for (const name of all) {
		const format = otherFormatByName(name);
		// An artist's own file is often kept along with its export.
		if (format && !byStem.has(comparable(splitPath(name).stem)))
			passOver(name, `it is ${format}, which is not read, and no model has its name. Export it as a GLB.`);
	}
	return { models: [...models.values()], nameOf: (folders) => aboutOf(folders)?.name };
}
