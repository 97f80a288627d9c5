import { formatDiagnostic, type Location } from './diagnostic.js';
import type { ERROR_CODES } from './error-codes.js';
import { firstOption, type Phrase, spell } from './phrase.js';

/** Why a `RigError` was thrown. The codes are stable, and docs/reference/codes.md describes each. */
export type RigErrorCode = keyof typeof ERROR_CODES;

export interface RigErrorPlace extends Location {
	cause?: unknown;
}

/**
 * The error for bad input, bad options or a refused result. The message has the form `file: pointer: reason`.
 *
 * @example
 * ```ts
 * try {
 * 	await io.read('body.glb');
 * } catch (error) {
 * 	if (error instanceof RigError) console.error(error.code, error.pointer);
 * }
 * ```
 */
export class RigError extends Error {
	/** Always `RigError`. */
	override readonly name = 'RigError';
	/** Identifies the cause. Unlike the message, it is stable across releases. */
	readonly code: RigErrorCode;
	/** A JSON pointer to the location in the file. It is empty if the error is about the whole file. */
	readonly pointer: string;
	/** The file that the error is about, if it is known. */
	readonly file: string | undefined;
	/** The cause and what to do, without the file and the pointer. */
	readonly reason: string;
	/** The option that the error is about or recommends. */
	readonly option: string | undefined;
	readonly #text: Phrase;

	/** @internal */
	constructor(code: RigErrorCode, text: Phrase, { file, pointer = '', cause }: RigErrorPlace = {}) {
		const reason = spell(text);
		super(formatDiagnostic({ file, pointer, message: reason }), cause === undefined ? undefined : { cause });
		this.code = code;
		this.pointer = pointer;
		this.file = file;
		this.reason = reason;
		this.option = firstOption(text);
		this.#text = text;
	}

	/** The reason with its mentions, to be quoted in another message or spelled for the command line. @internal */
	get phrase(): Phrase {
		return this.#text;
	}
}

/** Names the file in a `RigError` that names none yet. Any other error is returned as it is. */
export function inFile(error: unknown, file: string | undefined): unknown {
	if (!(error instanceof RigError) || error.file !== undefined || file === undefined) return error;
	return new RigError(error.code, error.phrase, { file, pointer: error.pointer, cause: error.cause });
}

export function messageOf(error: unknown): string {
	return error instanceof Error ? error.message : String(error);
}
