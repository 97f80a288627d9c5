// A job: one run of a command that writes files. What goes in and what comes out are plain data, with no flag text and
// no printed line in either.
import type { Document, ILogger, VertexLayout } from '@gltf-transform/core';
import type { HidingCache } from '../../transforms/avatar/hiding-cache.js';
import type { Progress, Task } from '../../transforms/base/task.js';
import type { FileBytes } from '../io/file-bytes.js';
import type { IOOptions, Output, RigIO } from '../io/rig-io.js';
import type { Failure } from './failure.js';
import type { LogEntry } from './job-log.js';
import type { JobFiles } from './load-options.js';
import { type JobOptions, listOptionFiles, type OptionName } from './options.js';
import type { Reports } from './reports.js';

export type JobName =
	| 'build'
	| 'merge'
	| 'bake'
	| 'strict'
	| 'weights'
	| 'pose'
	| 'split'
	| 'fit'
	| 'optimize'
	| 'retarget'
	| 'convert'
	| 'blender-addon'
	| 'skeleton apply'
	| 'skeleton rest'
	| 'skeleton prune'
	| 'skeleton rename'
	| `gmdf ${'embed' | 'extract'}`
	| `clips ${'add' | 'extract' | 'remove' | 'rename' | 'trim' | 'in-place' | 'root-motion' | 'loop' | 'mirror' | 'ground'}`;

/** What to read, where to write and how. */
export interface Order {
	inputs: readonly string[];
	/** A file, or for `split` a folder. */
	output: string;
	options: JobOptions;
}

export interface Job extends Order {
	command: JobName;
}

export interface JobResult {
	/** Null where it succeeded. */
	failure: Failure | null;
	log: LogEntry[];
	/** In the order in which the steps ran. A job that failed has those of the steps before. */
	reports: Partial<Reports>;
	/** Empty unless `logsReads` is set. */
	reads: string[];
	outputs: string[];
	/** The buffers and images of `.gltf` outputs. */
	resources: string[];
	bytesWritten: number;
}

/** What is the same for every job of a run. */
export interface JobSettings {
	layout?: VertexLayout;
	logsReads?: boolean;
	/** False where it is no loss that an input is decoded: nothing is written, or the output is optimized. */
	losesCompression?: boolean;
}

/** How the caller takes part in a job. */
export interface JobHooks {
	onLog?(entry: LogEntry): void;
	onProgress?(progress: Progress): void;
	/** May warn, refuse, or hold back the writing. */
	beforeWrite?(files: { reads: string[]; outputs: string[]; logger: ILogger }): Promise<void>;
	createIO?(options: IOOptions, task: Task): RigIO;
	/** For a caller whose IO keeps some files in memory. It gives undefined for those on the disk. */
	measureFile?(path: string): Promise<FileBytes> | undefined;
	/** Shared by the outfits of a wardrobe. */
	hidingCache?: HidingCache;
}

/** What a job works with. */
export interface JobContext extends Order, Pick<JobHooks, 'hidingCache' | 'measureFile'> {
	io: RigIO;
	files: JobFiles;
	logger: ILogger;
	/** An `onReport` that keeps a transform's report in the result. */
	keep<Name extends keyof Reports>(name: Name): (report: Reports[Name]) => void;
	/** Writes all or nothing. A lone document goes to `output`. */
	write(outputs: Document | readonly Output[]): Promise<void>;
}

export interface JobKind {
	/** Beside those that every job takes. */
	options: readonly OptionName[];
	/** Throws for an output that it cannot write, before any work. By default, an output is a model. */
	checkOutput?(path: string): unknown;
	run(context: JobContext): Promise<void>;
}

/** The files that are named, as inputs or in the options. */
export function listNamedFiles({ inputs, options }: Pick<Order, 'inputs' | 'options'>): string[] {
	return [...inputs, ...listOptionFiles(options)];
}
