// The reference of error, finding and diagnostic codes, from their tables.
import { ERROR_CODES } from '../../dist/extensions/diagnostics/error-codes.js';
import { READING_CODES } from '../../dist/extensions/diagnostics/reading-codes.js';
import { REPAIR_CODES } from '../../dist/extensions/diagnostics/repair-codes.js';
import { STEP_CODES } from '../../dist/extensions/diagnostics/step-codes.js';
import { FINDING_CODES } from '../../dist/src/check/finding-codes.js';
import { GATES } from '../../dist/src/jobs/failure.js';
import { code, page, table } from './markdown.mjs';

const rowsOf = (codes) => Object.entries(codes).map(([name, texts]) => [code(name), texts].flat());

const groupsOf = (groups) =>
	Object.entries(groups).flatMap(([title, codes]) => [
		`### ${title}`,
		table(['Code', 'Meaning', 'What to do'], rowsOf(codes)),
	]);

export function writeCodes() {
	const errors = Object.entries(ERROR_CODES).map(([name, texts]) => [
		code(name),
		GATES.includes(name) ? '1' : '2',
		...texts,
	]);
	return page([
		'# Codes',
		'Every error, warning, note and finding has a code. A code stays the same across releases, but the text of a ' +
			'message may change, so match on the code. The remedies below name commands and flags. The ' +
			'[library](library/README.md) has a function for each command and an option for each flag.',
		[
			'- [Errors](#errors) stop a command.',
			'- [Warnings and notes](#warnings-and-notes) describe a result that was produced.',
			'- [Findings](#findings-of-check) are what `check` reports about a file.',
		].join('\n'),

		'## Errors',
		'The library throws a `RigError` with one of these codes. A command prints it and writes no output. The exit ' +
			'code is 1 if a result was refused, and 2 for bad input or usage. Any other failure has the code `INTERNAL`, ' +
			'and is a bug in gltf-rig: `--verbose` prints the stack trace to report.',
		table(['Code', 'Exit code', 'Meaning', 'What to do'], errors),

		'## Warnings and notes',
		'A warning says that a result may not be what you expect. A note is only for information. See ' +
			'[Warnings and notes](../diagnostics.md) for how to fail a build on them, and how to read them in a program.',
		...groupsOf(STEP_CODES),
		'### Repairs by `build`',
		'`build` and `repairRig` repair these errors of the Khronos validator. There is nothing to do, unless you want ' +
			'to correct the source too.',
		table(['Code', 'Meaning'], rowsOf(REPAIR_CODES)),
		...groupsOf(READING_CODES),

		'## Findings of `check`',
		'[`check`](../check.md) exits with 1 if a file has a finding whose severity is error. The severity "strict" ' +
			'means a note, or an error with `--strict`. The five rules of `KHR_skin_strict` are also errors in a file that ' +
			'declares the extension.',
		table(['Code', 'Severity', 'Meaning', 'What to do'], rowsOf(FINDING_CODES)),
		'`check` also reports these under their own codes:',
		[
			'- Each kind of error that the Khronos validator finds is one error, with `VALIDATOR_` before its code. The ' +
				'finding names the command that repairs it, if there is one.',
			'- What reading refuses is an [error](#errors). Checks that depend on the broken part are not run. Unusable ' +
				'inverse bind matrices are `IBM_SINGULAR`, `IBM_NOT_FINITE` or `IBM_TOO_FEW`.',
			'- What [reading repairs](#reading-gltf) is a warning. `convert` writes the repaired file.',
			'- With `--skeleton`, the warnings and notes of a [merge](#merging-avatars) say how the file would fit. An ' +
				'ordinary export whose bones have no match is a warning.',
		].join('\n'),
	]);
}
