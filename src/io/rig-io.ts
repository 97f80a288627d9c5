import { dirname, extname } from 'node:path';
import { type Document, Format, type JSONDocument, NodeIO } from '@gltf-transform/core';
import { note } from '../../extensions/diagnostics/diagnostic.js';
import { phrase, step } from '../../extensions/diagnostics/phrase.js';
import { inFile, RigError } from '../../extensions/diagnostics/rig-error.js';
import type { Notify } from '../../extensions/diagnostics/warnings.js';
import { findExtension } from '../../extensions/property/definitions.js';
import { quote, quoteAll } from '../../extensions/util/text.js';
import { aString, checkOptions, describeMismatch, listOf, requireDocument } from '../../transforms/base/options.js';
import { Task, WATCHING_OPTIONS, type Watching } from '../../transforms/base/task.js';
import { VRM_ANIMATION } from '../../transforms/bones/vrm-humanoid.js';
import { isBytes } from '../codec/bytes.js';
import type { CodecOptions } from '../codec/codec.js';
import { CODEC_SCHEMAS, READ_SCHEMAS, type ReadOptions, type ReadsBytes, withCodec } from '../codec/codec-io.js';
import { listGlbParts } from '../codec/glb-parts.js';
import { listenerOf } from '../codec/listener.js';
import { openBytes, parseSidecar, type Sidecar, type Source } from '../codec/source.js';
import { formatByName, isVrmAnimationName, OUTPUT_ENDINGS_TEXT, OUTPUT_FORMATS } from '../importers/formats.js';
import type { Importer } from '../importers/importer.js';
import { refuseOtherFormat } from '../importers/other-formats.js';
import { followLink, Staging } from './atomic-write.js';
import { readJsonFile, readModelBytes } from './files.js';
import { agreesWithSidecar, findSidecar, readSidecar, sidecarPathOf } from './gmdf.js';
import { importFile } from './importers.js';
import { unlogged } from './read-log.js';
import { ResourceFolders } from './resources.js';
import { sourceFilesOf } from './source-files.js';
import { listResources, stageGltf, type Written } from './write-gltf.js';

export interface IOOptions extends CodecOptions {
	/** Folders that models may read buffers and images from, in addition to their own and the working folder. */
	resourceRoots?: string[];
}

export interface ReadsPaths {
	/** Reads a model of any format. The option `sidecar` is used instead of a `.gmdf` beside the model. */
	read(path: string, options?: ReadOptions): Promise<Document>;
	/** Writes all of the model's files, or none. */
	write(path: string, document: Document, options?: Watching): Promise<void>;
}

const SCHEMAS = { ...CODEC_SCHEMAS, resourceRoots: listOf(aString) };

/**
 * Creates a `NodeIO` that loses no data. It checks what it reads, repairs what it can, applies a `.gmdf` sidecar,
 * decodes Draco and meshopt, passes third-party extensions through, and writes atomically.
 *
 * @example
 * ```ts
 * const io = await createIO();
 * const document = await io.read('model.glb');
 * await io.write('out/model.glb', await document.transform(strictSkins()));
 * ```
 */
export async function createIO(options: IOOptions = {}): Promise<ReadsPaths & ReadsBytes & NodeIO> {
	return new RigIO(checkOptions('createIO', SCHEMAS, options));
}

export interface Output {
	path: string;
	content: Document | string | Uint8Array;
	/** It is listed as the buffers and images of a `.gltf` are, and not as an output of its own. */
	isResource?: boolean;
}

type Stager = (staging: Staging) => Promise<Written>;

function stageWhole(path: string, parts: Uint8Array[]): Stager {
	const bytes = parts.reduce((sum, { length }) => sum + length, 0);
	return (staging) => staging.add(path, parts).then(() => ({ bytes, resources: [] }));
}

function requirePath(owner: string, value: unknown): string {
	if (typeof value === 'string') return value;
	const advice = isBytes(value) && owner !== 'write' ? ' Read them with `io.readBinary`.' : '';
	throw new RigError('USAGE', phrase`${describeMismatch(owner, 'a path', value)}${advice}`);
}

export class RigIO extends withCodec(NodeIO) {
	/** The real paths of the buffers, images and sidecars that were read, which no write may replace. */
	readonly inputs = new Set<string>();

	/** `task` is that of a job or a function that owns this IO. It goes along with each document that is read. */
	constructor(
		private readonly options: IOOptions = {},
		readonly task = new Task(),
	) {
		super(options);
	}

	override async read(path: string, options: ReadOptions = {}): Promise<Document> {
		requirePath('read', path);
		// `map` hands its callback an index too.
		const given = typeof options === 'number' ? {} : checkOptions('read', READ_SCHEMAS, options);
		const sidecar = given.sidecar && parseSidecar(given.sidecar, path);
		return this.task.nest(given, 'read', path, async (task) => {
			const importer = await formatByName(path)?.loadImporter?.();
			if (importer) return this.runImporter(importer, path, task, sidecar);
			return this.codec.decode((notify) => this.open(path, notify, sidecar), path, task);
		});
	}

	override async readAsJSON(path: string): Promise<JSONDocument> {
		if (formatByName(requirePath('readAsJSON', path))?.loadImporter) return this.writeJSON(await this.read(path));
		return (await this.open(path, () => {}).catch((error) => Promise.reject(inFile(error, path)))).jsonDoc;
	}

	override async write(path: string, document: Document, options: Watching = {}): Promise<void> {
		requirePath('write', path);
		requireDocument('write', document);
		await this.writeAll([{ path, content: document }], undefined, checkOptions('write', WATCHING_OPTIONS, options));
	}

	/**
	 * Writes models and other files. None takes its place until all are on the disk, and `approve` may still refuse,
	 * or make them wait. Resolves to the buffers and images that stand beside them.
	 */
	writeAll(outputs: readonly Output[], approve: () => unknown = () => {}, watching: Watching = {}): Promise<string[]> {
		const place = outputs.length > 1 ? dirname(outputs[outputs.length - 1].path) : outputs[0].path;
		return this.task.nest(watching, 'write', place, (task) => unlogged(() => this.commitAll(outputs, approve, task)));
	}

	private async commitAll(outputs: readonly Output[], approve: () => unknown, task: Task): Promise<string[]> {
		const stagers = await this.prepareAll(outputs, task);
		await approve();
		const written = await Staging.commit(outputs[0].path, async (staging) => {
			const all: Written[] = [];
			for (const [index, stage] of stagers.entries()) {
				staging.label = outputs[index].path;
				await task.stage('saving', outputs.length > 1 ? index / outputs.length : null);
				all.push(await stage(staging));
			}
			task.commit();
			return all;
		});
		for (const [index, { leftBehind = [] }] of written.entries()) this.noteLeftBehind(outputs[index].path, leftBehind);
		this.lastWriteBytes = written.reduce((sum, { bytes }) => sum + bytes, 0);
		return written.flatMap(({ resources }, index) => (outputs[index].isResource ? outputs[index].path : resources));
	}

	private noteLeftBehind(file: string, files: readonly string[]): void {
		if (files.length === 0) return;
		const text = `it no longer uses ${quoteAll(files)}. They are not deleted, because another model may use them.`;
		note(listenerOf(this.codec), 'RESOURCE_LEFT_BEHIND', text, { file });
	}

	private async prepareAll(outputs: readonly Output[], task: Task): Promise<Stager[]> {
		const stagers: Stager[] = [];
		for (const [index, { path, content }] of outputs.entries()) {
			if (typeof content === 'string' || content instanceof Uint8Array) {
				stagers.push(
					stageWhole(await followLink(path), [typeof content === 'string' ? Buffer.from(content) : content]),
				);
				continue;
			}
			await task.stage('encoding', outputs.length > 1 ? index / outputs.length : null);
			for (const file of sourceFilesOf(content)) this.inputs.add(file);
			await refuseStaleSidecar(path, content, outputs);
			stagers.push(await this.prepare(path, content).catch((error) => Promise.reject(inFile(error, path))));
		}
		return stagers;
	}

	private async prepare(path: string, document: Document): Promise<Stager> {
		if (isVrmAnimationName(path) && !findExtension(document, VRM_ANIMATION)) {
			const advice = phrase`Make one with ${step('createVrmAnimation')}, or write a .glb.`;
			throw new RigError('USAGE', phrase`is named as a VRM animation, but the model is not one. ${advice}`);
		}
		if (formatOf(path) === Format.GLB) {
			const parts = listGlbParts(await this.writeJSON(document, { format: Format.GLB }));
			const target = await followLink(path);
			if (this.inputs.has(target))
				throw new RigError('WRITE_FAILED', 'is a buffer or an image of an input. Choose another name.');
			return stageWhole(target, parts);
		}
		const textures = document.getRoot().listTextures();
		const images = textures.map((texture) => ({
			bytes: texture.getImage() ?? new Uint8Array(),
			uri: texture.getURI(),
		}));
		const jsonDoc = await withoutUris(document, () => this.writeJSON(document));
		const resources = listResources(jsonDoc, images);
		return (staging) => stageGltf(staging, path, jsonDoc.json, resources, this.inputs);
	}

	protected readFile(path: string): Promise<Uint8Array<ArrayBuffer>> {
		return readModelBytes(path);
	}

	private async open(path: string, notify: Notify, given?: Sidecar): Promise<Source> {
		const folders = new ResourceFolders(path, this.options.resourceRoots ?? []);
		const bytes = await this.readFile(path);
		refuseOtherFormat(bytes, path);
		const source = await openBytes(bytes, notify, folders);
		for (const file of folders.read) this.inputs.add(file);
		this.lastReadBytes = source.byteLength;
		return { ...source, sidecar: given ?? (await readSidecar(path, folders)) };
	}

	private async runImporter(importer: Importer, path: string, task: Task, given?: Sidecar): Promise<Document> {
		const folders = new ResourceFolders(path, this.options.resourceRoots ?? []);
		const { document, byteLength } = await importFile(importer, folders, { logger: listenerOf(this.codec), task });
		for (const file of folders.read) this.inputs.add(file);
		this.lastReadBytes = byteLength;
		const sidecar = given ?? (await readSidecar(path, folders).catch((error) => Promise.reject(inFile(error, path))));
		if (sidecar) this.codec.useSidecar(document, path, sidecar);
		return document.setLogger(this.codec.logger);
	}
}

export function formatOf(path: string): Format {
	const format = OUTPUT_FORMATS.get(extname(path).toLowerCase());
	if (format) return format;
	throw new RigError('USAGE', `an output must end in ${OUTPUT_ENDINGS_TEXT}.`, { file: path });
}

/** The stock writer then makes up distinct names, where it would fail on two that are alike. */
async function withoutUris<T>(document: Document, run: () => Promise<T>): Promise<T> {
	const root = document.getRoot();
	const owners = [...root.listBuffers(), ...root.listTextures()];
	const uris = owners.map((owner) => owner.getURI());
	const types = root.listTextures().map((texture) => texture.getMimeType());
	for (const owner of owners) owner.setURI('');
	try {
		return await run();
	} finally {
		for (const [index, owner] of owners.entries()) owner.setURI(uris[index]);
		// Setting a URI also guesses the type from it.
		for (const [index, texture] of root.listTextures().entries()) texture.setMimeType(types[index]);
	}
}

async function refuseStaleSidecar(path: string, document: Document, outputs: readonly Output[]): Promise<void> {
	const sidecar = await findSidecar(path);
	if (outputs.some((other) => other.path === sidecar || other.path === sidecarPathOf(path))) return;
	if (!sidecar || (await readJsonFile(sidecar, (json) => agreesWithSidecar(document, json)).catch(() => false))) return;
	const reason = `the sidecar ${quote(sidecar)} beside it would replace its metadata whenever it is read. Write to another name, or remove the sidecar.`;
	throw new RigError('STALE_SIDECAR', reason, { file: path });
}
