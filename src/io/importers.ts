// The importers' entries for Node, on a path or on bytes.
import { extname, parse } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type Document, Logger } from '@gltf-transform/core';
import { option, phrase } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import type { ImageConverter } from '../../transforms/avatar/images.js';
import { aString, checkOptions, describeMismatch, listOf } from '../../transforms/base/options.js';
import { type Watching, watch } from '../../transforms/base/task.js';
import { type Bytes, isBytes } from '../codec/bytes.js';
import { CODEC_SCHEMAS } from '../codec/codec-io.js';
import type { ImportingFolder } from '../codec/folder.js';
import { type ListenerOptions, listenerOf } from '../codec/listener.js';
import type { BvhOptions } from '../importers/bvh/options.js';
import type { FbxOptions } from '../importers/fbx/report.js';
import {
	BVH_READER,
	COLLADA_READER,
	FBX_READER,
	isSceneDescriptor,
	SCENE_DESCRIPTOR_ENDING,
	SCENE_READER,
} from '../importers/formats.js';
import { IMPORT_SCHEMAS, type ImportOptions, importBytes, type Reader } from '../importers/import-bytes.js';
import type { Imported, Importer, ImportSource } from '../importers/importer.js';
import { readBytes, readChunks, readJsonFile } from './files.js';
import { ResourceFolders } from './resources.js';
import { setSourceFiles } from './source-files.js';

const LARGE_FILE = 32e6;
const BAIT_BYTES = 2 ** 28;

export interface ReadColladaOptions extends ImportOptions {
	/** For a path: folders that the file may read from, in addition to its own and the working folder. */
	resourceRoots?: string[];
}

export type ReadFbxOptions = ReadColladaOptions & FbxOptions;
export type SceneDescriptorOptions = ReadColladaOptions;

export interface ReadBvhOptions extends BvhOptions, ListenerOptions, Watching, Pick<ImportOptions, 'name'> {}

// With `unknown`, so that the options of `createIO` serve here too. These formats have no extension for it to decide on.
const PATH_SCHEMAS = { ...CODEC_SCHEMAS, ...IMPORT_SCHEMAS, resourceRoots: listOf(aString) };

export const loadSharp = async (): Promise<ImageConverter> => (await import('sharp')).default;

/**
 * Reads a COLLADA 1.4 or 1.5 file with its skins, morphs, clips, materials and images, in metres with +Y up.
 * Throws a `RigError` that names the line for a file that is broken. The `read` of `createIO` does the same for any
 * `.dae`, and also applies a `.gmdf` sidecar.
 *
 * @param input A path, or the file's bytes. With bytes, the images come from `resolve`.
 *
 * @example
 * ```ts
 * const document = await readCollada('hero.dae', { resourceRoots: ['../textures'] });
 * const unzipped = await readCollada(files['hero.dae'], { name: 'hero.dae', resolve: (path) => files[path] });
 * ```
 */
export function readCollada(input: string | Bytes, options: ReadColladaOptions = {}): Promise<Document> {
	return read(COLLADA_READER, input, options);
}

/**
 * Reads a binary or ASCII FBX file with its skins, blend shapes, takes, materials and images, in metres with +Y up.
 * Throws a `RigError` that names the byte, the line or the object for a file that is broken.
 * The `read` of `createIO` does the same for any `.fbx`, and also applies a `.gmdf` sidecar.
 *
 * @param input A path, or the file's bytes. With bytes, the images that are not embedded come from `resolve`.
 *
 * @example
 * ```ts
 * const document = await readFbx('hero.fbx', { onReport: ({ clips }) => console.table(clips) });
 * const unzipped = await readFbx(files['hero.fbx'], { name: 'hero.fbx', resolve: (path) => files[path] });
 * ```
 */
export function readFbx(input: string | Bytes, options: ReadFbxOptions = {}): Promise<Document> {
	return read(FBX_READER, input, options);
}

/**
 * Compiles a JSON scene of rigid bodies into a document with meshes, colliders and an articulated vehicle. An entry
 * that is switched off or misspelt is skipped with a warning; a malformed one throws a `RigError`.
 *
 * @param input A path, or the file's bytes. With bytes, the imports and images come from `resolve`.
 *
 * @example
 * ```ts
 * const scene = await readSceneDescriptor('range.json');
 * await scene.transform(bakeArticulations({ aim: { Turret: 'Target', Barrel: 'Target' } }));
 * await (await createIO()).write('range.glb', scene);
 * ```
 */
export function readSceneDescriptor(input: string | Bytes, options: SceneDescriptorOptions = {}): Promise<Document> {
	return read(SCENE_READER, input, options);
}

/**
 * Reads a BVH motion capture as a skeleton with one clip, in metres. The format states no unit, so a note says which
 * was taken. Throws a `RigError` that names the line for a file that is broken.
 *
 * @param input A path, or the file's bytes.
 *
 * @example
 * ```ts
 * const source = await readBvh('walk.bvh', { scale: 0.01 });
 * await avatar.transform(retarget({ source }));
 * ```
 */
export function readBvh(input: string | Bytes, options: ReadBvhOptions = {}): Promise<Document> {
	return read(BVH_READER, input, options);
}

export async function isSceneDescriptorFile(path: string): Promise<boolean> {
	return extname(path).toLowerCase() === SCENE_DESCRIPTOR_ENDING && readJsonFile(path, isSceneDescriptor);
}

async function read(reader: Reader, input: unknown, options: ReadColladaOptions): Promise<Document> {
	if (isBytes(input)) {
		refuseOptions(reader, options, ['resourceRoots'], 'a path');
		return importBytes(reader, input, options, loadSharp);
	}
	if (typeof input !== 'string') throw new RigError('USAGE', describeMismatch(reader.name, 'a path or bytes', input));
	if (/^\s*(<|\{\s*"|HIERARCHY\s+ROOT\s)/.test(input))
		throw new RigError('USAGE', `${reader.name} takes a path or bytes, not a file's text. Encode it with TextEncoder.`);
	refuseOptions(reader, options, ['resolve', 'name'], 'bytes');
	const given = checkOptions(reader.name, { ...reader.schemas, ...PATH_SCHEMAS }, options);
	const folders = new ResourceFolders(input, given.resourceRoots ?? []);
	const importer = await reader.loadImporter();
	const { document } = await watch(given, reader.name, input, (task) =>
		importFile((source) => importer(source, given), folders, { logger: listenerOf(given), task }, given.encoder),
	);
	return document.setLogger(given.logger ?? Logger.DEFAULT_INSTANCE);
}

/** `form` is the input that these options go with. */
function refuseOptions(reader: Reader, options: ReadColladaOptions, names: (keyof ReadColladaOptions)[], form: string) {
	const misplaced = names.find((name) => options?.[name]);
	if (misplaced) throw new RigError('USAGE', phrase`${reader.name} takes ${option(misplaced)} only with ${form}.`);
}

/** Imports the model of `folders`, which learn what other files it is made of. */
export async function importFile(
	importer: Importer<ImportingFolder>,
	folders: ResourceFolders,
	{ logger, task }: Pick<ImportSource, 'logger' | 'task'>,
	encoder?: ImageConverter,
): Promise<Imported> {
	const path = folders.modelPath;
	const imported = await importer({
		name: path,
		stem: parse(path).name,
		content: { readWhole: (checkSize) => readBytes(path, checkSize), readChunks: () => readChunks(path) },
		folder: folders,
		loadEncoder: async () => encoder ?? loadSharp(),
		logger,
		task,
	});
	setSourceFiles(imported.document, [...folders.read]);
	if (imported.byteLength > LARGE_FILE) await inviteCollection();
	return imported;
}

/**
 * The parsed text is garbage by now, but V8 would keep it until the next step had piled its own buffers on top.
 * It collects when memory outside its heap grows fast, and a buffer that is never touched takes no pages.
 */
async function inviteCollection(): Promise<void> {
	await setImmediate();
	try {
		new ArrayBuffer(BAIT_BYTES);
	} catch {
		// Address space is capped, and V8 has collected before giving up.
	}
	await setImmediate();
}
