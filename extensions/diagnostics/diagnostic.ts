// Warnings and notes. They travel through a document's logger: as data where it is ours, and as a line where it is not.
import type { Document, ILogger } from '@gltf-transform/core';
import { printable } from '../util/printable.js';
import type { DiagnosticCode } from './codes.js';
import { firstOption, type Phrase, spell } from './phrase.js';

export type Severity = 'error' | 'warning' | 'note';

/**
 * A warning or a note from a transform, a reader or a writer.
 *
 * @example
 * ```ts
 * const onReport = ({ diagnostics }) => diagnostics.filter(({ code }) => code === 'DEVIATION');
 * await document.transform(sortWeights({ limit: 2, onReport }));
 * ```
 */
export interface Diagnostic {
	/**
	 * Identifies the cause. Unlike the message, it is stable across releases. docs/reference/codes.md lists the codes.
	 */
	code: DiagnosticCode;
	/** `warning` or `note`. Only glTF-Transform itself logs an `error` without throwing. */
	severity: Severity;
	/** The cause and what to do, without the file and the pointer. */
	message: string;
	/** The file that the message is about, if it is known. */
	file?: string;
	/** A JSON pointer to the location in the file, if it is known. */
	pointer?: string;
	/** The option that the message is about or recommends, by its name in the library. */
	option?: string;
}

export type Location = Pick<Diagnostic, 'file' | 'pointer'>;

/** `option` is for a message that is about one without mentioning it. */
export type Subject = Location & Pick<Diagnostic, 'option'>;

const phrases = new WeakMap<Diagnostic, Phrase>();

export function createDiagnostic(
	code: DiagnosticCode,
	severity: Severity,
	text: Phrase,
	{ file, pointer, option = firstOption(text) }: Subject = {},
): Diagnostic {
	const diagnostic: Diagnostic = { code, severity, message: spell(text) };
	if (file) diagnostic.file = file;
	if (pointer) diagnostic.pointer = pointer;
	if (option) diagnostic.option = option;
	phrases.set(diagnostic, text);
	return diagnostic;
}

/** The message with its mentions, for a caller that spells them in its own way. */
export function phraseOf(diagnostic: Diagnostic): Phrase {
	return phrases.get(diagnostic) ?? diagnostic.message;
}

/** `file: pointer: message`, safe to show on a terminal. */
export function formatDiagnostic({ file, pointer, message }: Location & { message: string }): string {
	return printable([file, pointer, message].filter(Boolean).join(': '));
}

/** A logger that takes diagnostics as data. It hands each to `listener`, and then to the `next` logger. */
export class DiagnosticLogger implements ILogger {
	constructor(
		private readonly listener: (diagnostic: Diagnostic) => void,
		private readonly next?: ILogger,
	) {}

	log(diagnostic: Diagnostic): void {
		this.listener(diagnostic);
		if (this.next) logDiagnostic(this.next, diagnostic);
	}

	debug(text: string): void {
		this.next?.debug(text);
	}

	// Only glTF-Transform and other people's transforms log plain text.
	info(text: string): void {
		this.log(createDiagnostic('GLTF_TRANSFORM', 'note', text));
	}

	warn(text: string): void {
		this.log(createDiagnostic('GLTF_TRANSFORM', 'warning', text));
	}

	error(text: string): void {
		this.log(createDiagnostic('GLTF_TRANSFORM', 'error', text));
	}
}

const METHODS = { note: 'info', warning: 'warn', error: 'error' } as const;

export function logDiagnostic(to: Document | ILogger, diagnostic: Diagnostic): void {
	const logger = 'getLogger' in to ? to.getLogger() : to;
	if (logger instanceof DiagnosticLogger) logger.log(diagnostic);
	else logger[METHODS[diagnostic.severity]](formatDiagnostic(diagnostic));
}

/** For a result that may not be what the user expects. */
export function warn(to: Document | ILogger, code: DiagnosticCode, text: Phrase, subject?: Subject): void {
	logDiagnostic(to, createDiagnostic(code, 'warning', text, subject));
}

/** For what is worth knowing, and is no fault. */
export function note(to: Document | ILogger, code: DiagnosticCode, text: Phrase, subject?: Subject): void {
	logDiagnostic(to, createDiagnostic(code, 'note', text, subject));
}

/** Runs `work`, and gathers what it logs through the document. The document's own logger still gets it all. */
export async function gatherDiagnostics<T>(
	document: Document,
	work: () => T | Promise<T>,
): Promise<{ result: T; diagnostics: Diagnostic[] }> {
	const diagnostics: Diagnostic[] = [];
	const logger = document.getLogger();
	document.setLogger(new DiagnosticLogger((diagnostic) => diagnostics.push(diagnostic), logger));
	try {
		return { result: await work(), diagnostics: [...diagnostics] };
	} finally {
		document.setLogger(logger);
	}
}
