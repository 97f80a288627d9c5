import type { Document, Transform } from '@gltf-transform/core';
import {
	createDiagnostic,
	type Diagnostic,
	DiagnosticLogger,
	gatherDiagnostics,
	logDiagnostic,
	phraseOf,
} from '../../extensions/diagnostics/diagnostic.js';
import { inFile, RigError } from '../../extensions/diagnostics/rig-error.js';
import { aFunction, checkOptions, isDocument, type OptionSchemas, requireDocument } from './options.js';
import { createSavepoint } from './savepoint.js';
import { assignTask, type Task, taskOf, WATCHING_OPTIONS, type Watching } from './task.js';
import { isWork, type Work } from './work.js';

const ownTransforms = new WeakSet<Transform>();
const files = new WeakMap<Document, string>();

/** What every report has. */
export interface Diagnosed {
	/** The warnings and notes of the step. The document's logger also receives them. */
	diagnostics: Diagnostic[];
}

/** A report without its diagnostics. */
export type Outcome<Report> = Omit<Report, 'diagnostics'>;

export interface Reporting<Report> extends Watching {
	/** Receives the transform's report when it has finished. */
	onReport?: (report: Report) => void;
}

/**
 * Makes a named transform. It checks its options against `schemas`, its errors name the document's file, and its
 * report goes to `onReport` with the diagnostics that `run` logged. With a `signal`, it puts the document back when it
 * is stopped, so `run` may yield at any point.
 */
export function defineTransform<Report extends Diagnosed, Options extends Reporting<Report>>(
	name: string,
	schemas: OptionSchemas<NoInfer<Options>>,
	options: Options & Reporting<Report>,
	run: (document: Document, options: Options) => Outcome<Report> | Promise<Outcome<Report>> | Work<Outcome<Report>>,
): Transform {
	// Nothing would ever run a transform that was made of a document, so that mistake must not wait for it.
	if (isDocument(options))
		throw new RigError(
			'USAGE',
			`${name} takes options, not a Document. Write \`await document.transform(${name}())\`.`,
		);
	const transform = async (document: Document): Promise<void> => {
		requireDocument(name, document);
		const { signal, onProgress, ...given } = checkOptions(
			name,
			{ ...schemas, onReport: aFunction, ...WATCHING_OPTIONS },
			options,
		);
		const [outer, file] = [taskOf(document), fileOf(document)];
		const perform = (task: Task) =>
			gatherDiagnostics(assignTask(document, task), () => {
				const outcome = run(document, given as Options);
				return isWork<Outcome<Report>>(outcome) ? task.run(outcome) : outcome;
			}).catch((error) => Promise.reject(inFile(error, file)));
		signal?.throwIfAborted();
		const rollBack = signal && createSavepoint(document);
		const { result, diagnostics } = await outer
			.nest({ signal, onProgress }, name, file, perform)
			.catch((error) => {
				rollBack?.();
				throw error;
			})
			.finally(() => assignTask(document, outer));
		given.onReport?.({ ...result, diagnostics } as Report);
	};
	ownTransforms.add(transform);
	return Object.defineProperty(transform, 'name', { value: name });
}

export function isOwnTransform(transform: Transform): boolean {
	return ownTransforms.has(transform);
}

/** The path that a document was read from, where that is known. */
export function fileOf(document: Document): string | undefined {
	return files.get(document);
}

export function setFileOf(document: Document, file: string): void {
	files.set(document, file);
}

/** Runs a step's work on one of several files. What it logs or throws names that file, unless it names another. */
export function* aboutFile<T>(document: Document, file: string | undefined, work: Work<T>): Work<T> {
	const logger = document.getLogger();
	const forward = (said: Diagnostic) =>
		logDiagnostic(logger, createDiagnostic(said.code, said.severity, phraseOf(said), { file, ...said }));
	document.setLogger(new DiagnosticLogger(forward));
	try {
		return yield* work;
	} catch (error) {
		throw inFile(error, file);
	} finally {
		document.setLogger(logger);
	}
}
