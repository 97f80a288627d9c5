import { Document, Logger } from '@gltf-transform/core';
import { measureGlbBytes } from '../../io/file-bytes.js';
import { type IOOptions, type Output, RigIO } from '../../io/rig-io.js';
import type { JobHooks } from '../../jobs/job.js';

type Written = Map<string, Uint8Array<ArrayBuffer>>;

class MemoryIO extends RigIO {
	constructor(
		options: IOOptions,
		private readonly written: Written,
	) {
		super(options);
	}

	override read(path: string): Promise<Document> {
		const glb = this.written.get(path);
		return glb ? this.readBinary(glb) : super.read(path);
	}

	override async writeAll(outputs: readonly Output[]): Promise<string[]> {
		for (const { path, content } of outputs)
			if (content instanceof Document) this.written.set(path, await this.writeBinary(content));
		return [];
	}
}

/** Keeps what jobs write in memory, from where a later one reads it. The viewer leaves the disk alone. */
export class MemoryFiles {
	readonly written: Written = new Map();
	readonly hooks: JobHooks = {
		createIO: (options) => new MemoryIO(options, this.written),
		measureFile: (path) => {
			const glb = this.written.get(path);
			return glb && measureGlbBytes(glb);
		},
	};

	/** For a second look at a job's files, whose warnings that job has given. */
	createQuietIO({ resourceRoots, unknown }: IOOptions): RigIO {
		return new MemoryIO({ resourceRoots, unknown, logger: new Logger(Logger.Verbosity.SILENT) }, this.written);
	}
}
