import type { CodeOf, CodeTable } from './code-table.js';
import { READING_CODES } from './reading-codes.js';
import { REPAIR_CODES } from './repair-codes.js';
import { STEP_CODES } from './step-codes.js';

/**
 * The code of a warning or a note, as docs/reference/codes.md lists them. A released code never changes its meaning.
 */
export type DiagnosticCode = CodeOf<typeof STEP_CODES> | keyof typeof REPAIR_CODES | CodeOf<typeof READING_CODES>;

/** Every such code, with the manual's text for it. */
export const DIAGNOSTIC_CODES: Record<DiagnosticCode, string | CodeTable[string]> = Object.assign(
	{},
	...Object.values(STEP_CODES),
	REPAIR_CODES,
	...Object.values(READING_CODES),
);
