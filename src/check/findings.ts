import type { DiagnosticCode } from '../../extensions/diagnostics/codes.js';
import type { Severity } from '../../extensions/diagnostics/diagnostic.js';
import { type Phrase, spell } from '../../extensions/diagnostics/phrase.js';
import type { RigError, RigErrorCode } from '../../extensions/diagnostics/rig-error.js';
import type { FINDING_CODES } from './finding-codes.js';

export type FindingCode =
	keyof typeof FINDING_CODES | RigErrorCode | DiagnosticCode | `${string}_IMPORT` | `VALIDATOR_${string}`;

export type SpellText = (text: Phrase) => string;

/** One problem or remark that `checkRig` found. */
export interface Finding {
	/** Identifies the kind of finding, and is stable across releases. docs/reference/codes.md lists the codes. */
	code: string;
	/** For a warning from an importer: the code of that warning. */
	cause?: string;
	/** How serious it is. Only an error fails the check. */
	severity: Severity;
	/** JSON pointer into the file. */
	pointer: string;
	/** The nodes, meshes, skins or articulations concerned. */
	names: string[];
	/** A description of the problem. */
	message: string;
	/** The command that repairs it, or null if it must be corrected in the source. */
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
