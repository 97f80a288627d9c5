// What the IO for Node and the one for the web have in common: all but the way to a file.

import {
	BufferUtils,
	type Document,
	type Extension,
	Format,
	type ILogger,
	type JSONDocument,
	type PlatformIO,
	type VertexLayout,
	type WebIO,
} from '@gltf-transform/core';
import * as v from 'valibot';
import type { Notify } from '../../extensions/diagnostics/warnings.js';
import { aFunction, aString, checkOptions, oneOf, requireDocument } from '../../transforms/base/options.js';
import { WATCHING_OPTIONS, type Watching, watch } from '../../transforms/base/task.js';
import { BYTES_TEXT, type Bytes, isBytes, requireBytes } from './bytes.js';
import { Codec, type CodecOptions } from './codec.js';
import { listGlbParts } from './glb-parts.js';
import { LISTENER_SCHEMAS } from './listener.js';
import { ResolverFolder, type ResolverOptions } from './resolver-folder.js';
import { openBytes, openJson, parseSidecar } from './source.js';

export const UNKNOWN_CHOICES = ['keep', 'drop', 'fail'] as const;

export const CODEC_SCHEMAS = { ...LISTENER_SCHEMAS, unknown: oneOf(UNKNOWN_CHOICES) };

const WRITE_SCHEMAS = { format: oneOf([Format.GLTF, Format.GLB]), basename: aString };

export interface ReadOptions extends Watching {
	/** The bytes of a `.gmdf`, whose articulations and metadata replace any that the model embeds. */
	sidecar?: Bytes;
}

export const READ_SCHEMAS = { sidecar: v.custom<Bytes>(isBytes, BYTES_TEXT), ...WATCHING_OPTIONS };

export interface ReadBinaryOptions extends ResolverOptions, ReadOptions {}

const BINARY_SCHEMAS = { ...READ_SCHEMAS, resolve: aFunction, name: aString };

/** The methods of glTF-Transform's I/O classes that accept more here. */
export interface ReadsBytes {
	/** Reads the bytes of a `.glb`, a `.vrm` or a `.gltf`. */
	readBinary(glb: Bytes, options?: ReadBinaryOptions): Promise<Document>;
	/** Parses the bytes of a model into its JSON and resources. */
	binaryToJSON(glb: Bytes): Promise<JSONDocument>;
}

/** Hands the reading and writing of bytes and JSON to a `Codec`. A mixin, since each IO must remain a stock one. */
export function withCodec<IO extends PlatformIO>(
	Base: new () => IO,
): new (
	options: CodecOptions,
) => ReadsBytes & IO & { readonly codec: Codec } {
	class CodecIO extends (Base as unknown as typeof WebIO) {
		readonly codec: Codec;

		constructor(options: CodecOptions) {
			super();
			this.codec = new Codec(options);
			super.setLogger(this.codec.logger);
			super.registerExtensions([...this.codec.extensions.values()]);
		}

		override setLogger(logger: ILogger): this {
			this.codec.logger = logger;
			return super.setLogger(logger);
		}

		override registerExtensions(extensions: (typeof Extension)[]): this {
			for (const extension of extensions) this.codec.extensions.set(extension.EXTENSION_NAME, extension);
			return super.registerExtensions(extensions);
		}

		override registerDependencies(dependencies: Record<string, unknown>): this {
			Object.assign(this.codec.dependencies, dependencies);
			return this;
		}

		override setVertexLayout(layout: VertexLayout): this {
			this.codec.vertexLayout = layout;
			return this;
		}

		override readJSON(jsonDoc: JSONDocument): Promise<Document> {
			return this.codec.decode((notify) => openJson(jsonDoc, notify));
		}

		override async readBinary(glb: Bytes, options: ReadBinaryOptions = {}): Promise<Document> {
			const bytes = requireBytes('readBinary', glb);
			const given = checkOptions('readBinary', BINARY_SCHEMAS, options);
			const folder = given.resolve && ResolverFolder.of(given);
			const sidecar = given.sidecar && parseSidecar(given.sidecar, given.name);
			const open = async (notify: Notify) => ({ ...(await openBytes(bytes, notify, folder)), sidecar });
			return watch(given, 'read', given.name, (task) => this.codec.decode(open, given.name, task));
		}

		override async binaryToJSON(glb: Bytes): Promise<JSONDocument> {
			return (await openBytes(requireBytes('binaryToJSON', glb), () => {})).jsonDoc;
		}

		override async writeJSON(document: Document, options = {}): Promise<JSONDocument> {
			requireDocument('writeJSON', document);
			return this.codec.encode(document, checkOptions('writeJSON', WRITE_SCHEMAS, options));
		}

		override async writeBinary(document: Document): Promise<Uint8Array<ArrayBuffer>> {
			requireDocument('writeBinary', document);
			return BufferUtils.concat(listGlbParts(await this.writeJSON(document, { format: Format.GLB })));
		}
	}
	return CodecIO as unknown as ReturnType<typeof withCodec<IO>>;
}
