// The report of `check`, as the terminal shows it.
import { pluralize, quoteAll } from '../../extensions/util/text.js';
import type { CheckReport } from '../check/check-rig.js';
import { describeEchoes, type FindingGroup, groupFindings } from '../check/finding-groups.js';
import type { Finding } from '../check/findings.js';

const MOST_NAMES = 6;
/** Of one group: the places that share a message, and those that each have their own. */
const MOST_PLACES = { alike: 3, unlike: 10 };

function describePlace({ cause, pointer, names }: Finding): string {
	const who = `(${quoteAll(names.slice(0, MOST_NAMES))}${names.length > MOST_NAMES ? ', ...' : ''})`;
	return [cause ?? pointer, names.length > 0 && who].filter(Boolean).join(' ');
}

function describeGroup(group: FindingGroup): string[] {
	const { severity, code, findings, message, fix, advice } = group;
	const remedy = fix ? `Repair with: ${fix}` : advice;
	const listed = findings.length > 1 ? findings.slice(0, message ? MOST_PLACES.alike : MOST_PLACES.unlike) : [];
	const places = listed.map((each) => [describePlace(each), !message && each.message].filter(Boolean).join(': '));
	const rest = findings.length - listed.length;
	const lines = [
		message ? [message, remedy].filter(Boolean).join(' ') : undefined,
		...places,
		listed.length > 0 && rest > 0 && `and ${rest} more; --json lists all`,
		!message && remedy,
		describeEchoes(group),
	];
	const where = findings.length > 1 ? `in ${findings.length} places` : describePlace(findings[0]);
	return [`  ${severity} ${code} ${where}`.trimEnd(), ...lines.flatMap((line) => (line ? `    ${line}` : []))];
}

export function describeFindings(file: string, { errors, warnings, notes, findings }: CheckReport): string[] {
	return [
		`${file}: ${pluralize(errors, 'error')}, ${pluralize(warnings, 'warning')}, ${pluralize(notes, 'note')}`,
		...groupFindings(findings).flatMap(describeGroup),
	];
}
