// Findings as a person reads them, in the terminal and in the viewer: each fault once, with its places and its remedy.
import type { Severity } from '../../extensions/diagnostics/diagnostic.js';
import { groupBy } from '../../extensions/util/collections.js';
import type { Finding } from './findings.js';
import { adviseOn, ownCodeOf } from './validator-codes.js';

export interface FindingGroup<F extends Finding = Finding> {
	code: string;
	/** The worst of its findings and its echoes. */
	severity: Severity;
	/** They have one `code`, `cause`, `severity` and `fix`. */
	findings: F[];
	/** What all of the findings say, if they say the same. */
	message?: string;
	/** The Khronos validator's findings of the same fault. It counts in its own way, so their figures are not shown. */
	echoes: F[];
	/** The command that repairs it. */
	fix: string | null;
	/** What to do about an error of the validator that no command repairs. */
	advice?: string;
}

/** The findings come with the errors first, and so do the groups. */
export function groupFindings<F extends Finding>(all: readonly F[]): FindingGroup<F>[] {
	// Where another command is needed, the validator has found more than we have.
	const originalOf = (echo: F) => {
		const code = ownCodeOf(echo.code);
		return code && all.find((each) => each.code === code && each.fix === echo.fix);
	};
	const keyOf = ({ code, cause, severity, fix }: F) => [code, cause, severity, fix].join();
	return [...groupBy(all, (each) => keyOf(originalOf(each) || each)).values()].map((members) => {
		const findings = members.filter((each) => !originalOf(each));
		const [{ code, message, fix }] = findings;
		return {
			code,
			severity: members[0].severity,
			findings,
			message: findings.every((each) => each.message === message) ? message : undefined,
			echoes: members.filter(originalOf),
			fix,
			advice: fix ? undefined : adviseOn(code),
		};
	});
}

/** Undefined for a group that has no echo. */
export function describeEchoes({ echoes }: FindingGroup): string | undefined {
	if (echoes.length === 0) return undefined;
	return `The Khronos validator reports this too, as ${echoes.map(({ code }) => code).join(', ')}.`;
}
