// Lets every outfit of a wardrobe have its files as if it had read them itself, for less.
//
// A build only copies from its contents, so each of those is decoded once and lent. It changes its skeleton, so that is
// decoded for each outfit. The new document then takes the arrays and images of the first, which are declared
// constant: what the steps work out from them, such as sorted weights and masks, is worked out once.
import { BufferUtils, type Document, Logger } from '@gltf-transform/core';
import { type Diagnostic, DiagnosticLogger, logDiagnostic } from '../../extensions/diagnostics/diagnostic.js';
import { BoundedCache } from '../../transforms/avatar/bounded-cache.js';
import { HidingCache } from '../../transforms/avatar/hiding-cache.js';
import { assignTask, type Task } from '../../transforms/base/task.js';
import { declareConstant } from '../../transforms/rig/constant.js';
import { logReads, noteRead } from '../io/read-log.js';
import { type IOOptions, RigIO } from '../io/rig-io.js';
import type { JobHooks } from '../jobs/job.js';

const MOST_BYTES = 2 ** 30;

/** Takes the model's own file off the disk once, however often it is read. */
class RereadingIO extends RigIO {
	private bytes?: Uint8Array<ArrayBuffer>;

	protected override async readFile(path: string): Promise<Uint8Array<ArrayBuffer>> {
		this.bytes ??= await super.readFile(path);
		return this.bytes;
	}
}

/** All that reading a file did. */
interface Reading {
	io: RereadingIO;
	result: { document: Document } | { error: unknown };
	diagnostics: Diagnostic[];
	reads: Set<string>;
}

async function record(path: string, options: IOOptions, logsReads: boolean, task: Task): Promise<Reading> {
	const diagnostics: Diagnostic[] = [];
	const logger = new DiagnosticLogger((diagnostic) => diagnostics.push(diagnostic));
	const [io, reads] = [new RereadingIO({ ...options, logger }, task), new Set<string>()];
	const result = await (logsReads ? logReads(reads, () => io.read(path)) : io.read(path)).then(
		(document) => ({ document }),
		(error) => ({ error }),
	);
	return { io: io.setLogger(new Logger(Logger.Verbosity.SILENT)), result, diagnostics, reads };
}

/** Compares, since a buffer or an image beside the file may have changed since the first reading. */
function shareArrays(document: Document, first: Document): void {
	const [root, firstRoot] = [document.getRoot(), first.getRoot()];
	const [accessors, textures] = [firstRoot.listAccessors(), firstRoot.listTextures()];
	const shared = <T extends ArrayBufferView>(own: T | null, theirs: T | null | undefined): T | null => {
		if (!own || !theirs || own.constructor !== theirs.constructor) return own;
		if (Buffer.compare(BufferUtils.toView(own), BufferUtils.toView(theirs)) !== 0) return own;
		declareConstant(theirs);
		return theirs;
	};
	for (const [index, accessor] of root.listAccessors().entries())
		accessor.setArray(shared(accessor.getArray(), accessors[index]?.getArray()));
	for (const [index, texture] of root.listTextures().entries())
		texture.setImage(shared(texture.getImage(), textures[index]?.getImage()));
}

/** For one outfit. */
class OutfitIO extends RigIO {
	private readonly lent = new Set<Document>();

	constructor(
		private readonly settings: IOOptions,
		private readonly readings: BoundedCache<Reading>,
		private readonly logsReads: boolean,
		task: Task,
	) {
		super(settings, task);
	}

	override async read(path: string): Promise<Document> {
		const { resourceRoots, unknown } = this.settings;
		const key = JSON.stringify([path, resourceRoots, unknown]);
		const reading = this.readings.get(key) ?? (await record(path, this.settings, this.logsReads, this.task));
		// Its bytes, and as much again for its document.
		this.readings.set(key, reading, 2 * reading.io.lastReadBytes);
		const { logger } = this.codec;
		for (const diagnostic of reading.diagnostics) logDiagnostic(logger, diagnostic);
		for (const file of reading.reads) noteRead(file);
		for (const file of reading.io.inputs) this.inputs.add(file);
		if ('error' in reading.result) throw reading.result.error;

		// The first file that a build reads is its skeleton. A file that it names twice must be two documents.
		const { document } = reading.result;
		const isLent = this.lent.size > 0 && !this.lent.has(document);
		this.lent.add(document);
		if (isLent) return assignTask(document.setLogger(logger), this.task);
		const own = await reading.io.read(path);
		shareArrays(own, document);
		return assignTask(own.setLogger(logger), this.task);
	}
}

export class SharedInputs {
	private readonly readings = new BoundedCache<Reading>(MOST_BYTES);
	private readonly hidingCache = new HidingCache();

	/** For a job of `build`. Two must not run at once. */
	hooks(logsReads: boolean): JobHooks {
		return {
			hidingCache: this.hidingCache,
			createIO: (options, task) => new OutfitIO(options, this.readings, logsReads, task),
		};
	}
}
