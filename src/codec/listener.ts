// Who hears the warnings of reading and writing.
import { type ILogger, Logger } from '@gltf-transform/core';
import * as v from 'valibot';
import { type Diagnostic, DiagnosticLogger } from '../../extensions/diagnostics/diagnostic.js';
import { aFunction } from '../../transforms/base/options.js';

export interface ListenerOptions {
	/**
	 * Receives messages about what was skipped, repaired or guessed. It becomes the logger of each document that is read.
	 */
	logger?: ILogger;
	/** Receives the same warnings and notes as data. Those of a later transform go to its own `onReport`. */
	onDiagnostic?: (diagnostic: Diagnostic) => void;
}

const isLogger = (value: unknown) =>
	(['debug', 'info', 'warn', 'error'] as const).every((level) => typeof (value as ILogger)[level] === 'function');

export const LISTENER_SCHEMAS = {
	logger: v.custom<ILogger>(isLogger, 'a logger with debug, info, warn and error'),
	onDiagnostic: aFunction,
};

/** The logger for the time of reading or writing. */
export function listenerOf({ logger = Logger.DEFAULT_INSTANCE, onDiagnostic }: ListenerOptions): ILogger {
	return onDiagnostic ? new DiagnosticLogger(onDiagnostic, logger) : logger;
}
