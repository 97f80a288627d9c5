import { type Document, Logger } from '@gltf-transform/core';
import type { Watching } from '../../transforms/base/task.js';
import { type CheckOptions, type CheckReport, checkSpelled } from '../check/check-rig.js';
import { type IOOptions, RigIO } from '../io/rig-io.js';
import { type Failure, failureOf } from '../jobs/failure.js';
import { spellForCommandLine } from '../messages/spelling.js';

export interface CheckTask
	extends Pick<IOOptions, 'resourceRoots' | 'unknown'>,
		Pick<CheckOptions, 'fit' | 'body' | 'budget'> {
	file: string;
	strict: boolean;
	skeletonFile?: string;
}

export type CheckResult = { report: CheckReport } | { failure: Failure };

/** Checks files one after another, against a skeleton that it reads once. */
export class FileChecker {
	constructor(private skeleton?: Document) {}

	async check(
		{ file, skeletonFile, resourceRoots, unknown, ...options }: CheckTask,
		onProgress?: Watching['onProgress'],
	): Promise<CheckResult> {
		try {
			// The main process has read it too, and shown its warnings.
			const logger = new Logger(Logger.Verbosity.SILENT);
			if (skeletonFile !== undefined)
				this.skeleton ??= await new RigIO({ resourceRoots, unknown, logger }).read(skeletonFile);
			return {
				report: await checkSpelled(
					file,
					{ ...options, skeleton: this.skeleton, resourceRoots, onProgress },
					spellForCommandLine,
				),
			};
		} catch (error) {
			return { failure: failureOf(error) };
		}
	}
}
