import type { DiagnosticCode } from '../../extensions/diagnostics/codes.js';
import type { Severity } from '../../extensions/diagnostics/diagnostic.js';
import { type Phrase, spell } from '../../extensions/diagnostics/phrase.js';
import type { RigError, RigErrorCode } from '../../extensions/diagnostics/rig-error.js';
import type { FINDING_CODES } from './finding-codes.js';

export type FindingCode =
	keyof typeof FINDING_CODES | RigErrorCode | DiagnosticCode | `${string}_IMPORT` | `VALIDATOR_${string}`;

export type SpellText = (text: Phrase) => string;

export interface Finding {
	/** Stable. docs/reference/codes.md lists the codes. */
	code: string;
	/** For a warning of an import: the code that it has when the file is read. */
	cause?: string;
	severity: Severity;
	/** JSON pointer into the file. */
	pointer: string;
	/** The nodes, meshes, skins or articulations concerned. */
	names: string[];
	message: string;
	/** The command that repairs it, or null where only the model's author can. */
	fix: string | null;
}

/** A command as a finding's `fix` spells it. */
export const fixOf = (command: string): string => `gltf-rig ${command}`;

export function finding(
	code: FindingCode,
	severity: Severity,
	pointer: string,
	names: (string | undefined)[],
	message: string,
	command?: string,
): Finding {
	return {
		code,
		severity,
		pointer,
		names: names.filter((name): name is string => Boolean(name)),
		message,
		fix: command ? fixOf(command) : null,
	};
}

/** `spellText` is how the caller writes the options that a message mentions. */
export function findingOf(error: RigError, names: (string | undefined)[] = [], spellText: SpellText = spell): Finding {
	return finding(error.code, 'error', error.pointer, names, capitalise(spellText(error.phrase)));
}

export function capitalise(text: string): string {
	return /^gl(TF|_avatar)/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
}
