// A job's diagnostics and its failure, in the words of the command line. The terminal, the report and the viewer's
// page all show these.
import { formatDiagnostic, type Severity } from '../../extensions/diagnostics/diagnostic.js';
import { printable } from '../../extensions/util/text.js';
import type { Failure } from '../jobs/failure.js';
import type { LogEntry } from '../jobs/job-log.js';
import { spellForCommandLine } from './spelling.js';

export interface Message {
	/** `debug` and `stack` are shown only on request. */
	level: Severity | 'debug' | 'stack';
	text: string;
	/** Of a warning, for `--allow`. */
	code?: string;
}

export function messageOfEntry(entry: LogEntry): Message {
	if ('debug' in entry) return { level: 'debug', text: entry.debug };
	const { severity: level, code } = entry.diagnostic;
	const text = formatDiagnostic({ ...entry.diagnostic, message: spellForCommandLine(entry.phrase) });
	return level === 'warning' ? { level, text, code } : { level, text };
}

export function textsOf(log: readonly LogEntry[], severity: Severity): string[] {
	return log.map(messageOfEntry).flatMap(({ level, text }) => (level === severity ? [text] : []));
}

export function describeFailure({ code, file, pointer, phrase }: Failure): string {
	const message = spellForCommandLine(phrase);
	if (code === 'INTERNAL') return `${message}. This is a bug in gltf-rig. Use --verbose to see the stack trace.`;
	return `${formatDiagnostic({ file, pointer, message })} [${code}]`;
}

export function messagesOfFailure(failure: Failure | null): Message[] {
	if (!failure) return [];
	return [
		{ level: 'error', text: describeFailure(failure) },
		...failure.stacks.map((text): Message => ({ level: 'stack', text })),
	];
}

/** As a report has it. */
export function failureAsJson(failure: Failure): {
	code: string;
	file: string | null;
	pointer: string;
	message: string;
} {
	const { code, file = null, pointer, phrase } = failure;
	return { code, file, pointer, message: spellForCommandLine(phrase) };
}

/** JSON that is safe to show on a terminal, and parses to the same value. */
export function printableJson(value: unknown): string {
	return JSON.stringify(value, null, 2).split('\n').map(printable).join('\n');
}
