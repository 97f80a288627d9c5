// The way from a glTF's JSON to a document and back, with the settings of one IO.

import {
	type Document,
	type Extension,
	type Format,
	type ILogger,
	type JSONDocument,
	Logger,
	VertexLayout,
} from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import { createDiagnostic, type Diagnostic, logDiagnostic, note } from '../../extensions/diagnostics/diagnostic.js';
import { inFile, type RigError } from '../../extensions/diagnostics/rig-error.js';
import { type Notify, Warnings } from '../../extensions/diagnostics/warnings.js';
import { JsonField } from '../../extensions/json/json-field.js';
import type { UnknownPolicy } from '../../extensions/passthrough/collect.js';
import { RIG_EXTENSIONS } from '../../extensions/rig-extensions.js';
import { quote } from '../../extensions/util/text.js';
import { assignTask, Task } from '../../transforms/base/task.js';
import { setFileOf } from '../../transforms/base/transform.js';
import { contentStages } from './content-checks.js';
import { type ListenerOptions, listenerOf } from './listener.js';
import { decodeDocument } from './read-document.js';
import { repairDecoded } from './repair-decoded.js';
import { applySidecar, removeEmbeddedMetadata } from './sidecar.js';
import type { Sidecar, Source } from './source.js';
import { collectFaults, structureStages } from './structure.js';
import { encodeDocument } from './write-document.js';

export interface CodecOptions extends ListenerOptions {
	/**
	 * What to do with an unknown extension. By default it is passed through, or refused if it seems to hold indices that
	 * change.
	 */
	unknown?: UnknownPolicy;
}

function refuse([fault]: RigError[]): void {
	if (fault) throw fault;
}

export class Codec {
	readonly extensions = new Map<string, typeof Extension>(
		[...ALL_EXTENSIONS, ...RIG_EXTENSIONS].map((extension) => [extension.EXTENSION_NAME, extension]),
	);
	readonly dependencies: Record<string, unknown> = {};
	readonly onDiagnostic: ListenerOptions['onDiagnostic'];
	logger: ILogger;
	vertexLayout = VertexLayout.INTERLEAVED;
	private readonly unknown: UnknownPolicy | undefined;

	constructor({ logger = Logger.DEFAULT_INSTANCE, onDiagnostic, unknown }: CodecOptions) {
		this.logger = logger;
		this.onDiagnostic = onDiagnostic;
		this.unknown = unknown;
	}

	/** Checks and repairs what `open` gives. `file` is its name in errors and warnings. */
	async decode(open: (notify: Notify) => Promise<Source>, file?: string, task = new Task()): Promise<Document> {
		const logger = listenerOf(this);
		const repairs = new Warnings();
		const { notify } = repairs;
		const others: Diagnostic[] = [];
		try {
			const { jsonDoc, sidecar } = await open(notify);
			await task.stage('decoding');
			refuse(collectFaults(structureStages(jsonDoc), 1));
			const replaces = sidecar !== undefined && removeEmbeddedMetadata(jsonDoc.json);
			const { document, context, unfinished } = await decodeDocument(jsonDoc, {
				extensions: [...this.extensions.values()],
				dependencies: this.dependencies,
				logger,
				unknown: this.unknown,
				notify,
				warn: (code, pointer, text) => others.push(createDiagnostic(code, 'warning', text, { file, pointer })),
			});
			await task.stage('checking');
			refuse(collectFaults(contentStages(document), 1));
			if (file !== undefined) setFileOf(document, file);
			if (sidecar) this.useSidecar(document, file, sidecar, replaces);
			await task.stage('repairing');
			repairDecoded(document, context, unfinished, notify);
			for (const diagnostic of [...repairs.list(file), ...others]) logDiagnostic(logger, diagnostic);
			return assignTask(document.setLogger(this.logger), task);
		} catch (error) {
			throw inFile(error, file);
		}
	}

	useSidecar(document: Document, file: string | undefined, sidecar: Sidecar, replaces = false): void {
		const instead = replaces ? ', in place of what the model embeds' : '';
		const text = `articulations and metadata are read from the sidecar ${quote(sidecar.path)}${instead}.`;
		note(document, 'SIDECAR_USED', text, { file });
		try {
			applySidecar(document, new JsonField(sidecar.json), sidecar.path);
		} catch (error) {
			throw inFile(error, sidecar.path);
		}
	}

	encode(document: Document, { format, basename }: { format?: Format; basename?: string }): Promise<JSONDocument> {
		const { dependencies, vertexLayout, logger, onDiagnostic } = this;
		return encodeDocument(document, { format, basename, dependencies, vertexLayout, logger, onDiagnostic });
	}
}
