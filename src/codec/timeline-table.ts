import type { vec3 } from '@gltf-transform/core';
import type Papa from 'papaparse';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { getOrCreate } from '../../extensions/util/collections.js';
import { quote } from '../../extensions/util/text.js';
import type { AimTarget } from '../../transforms/articulation/aim-articulation.js';
import { checkKeyCount, type TimelineKey } from '../../transforms/articulation/timeline.js';
import { parseDecimal } from './text.js';

const TIME_HEADING = /^time(\s*[([]s[)\]])?$/i;
const AIM_HEADING = /^(.+)\.aim(?:\.([xyz]))?$/i;
/** What a spreadsheet saves for a broken formula, as `#REF!` or `#N/A`. It is no comment. */
const ERROR_CELL = /^#([\p{Lu}\d/]+[!?]|N\/?[AV])$/u;
const GROUPED_BY_POINT = /^[+-]?[1-9]\d{0,2}\.\d{3}$/;
const GROUPED = /^([+\u2212-]?[1-9]\d{0,2}([\s.,'])\d{3}(?:\2\d{3})*)(?:([.,])(\d+))?$/;
/** Under `time`, in a row of units. */
const TIME_UNIT = /^[([]?(s|sec|seconds|-)[)\]]?$/i;
const REMARK_HEADING = /^(notes?|comments?|remarks?|description|label)$/i;
/** `Name.Stage`, or an aim whose point was left out. */
const NAMING_HEADING = /^[^(]*\S\.\S|[\s_-]aim$|[a-z]Aim$/;
const STARTS_AS_NUMBER = /^[+\u2212-]?[.,]?\d/;
const DELIMITERS = [',', ';', '\t'];

function refuse(line: number, cause: string): never {
	throw new RigError('FILE_MALFORMED', `line ${line}: ${cause}.`);
}

/** `1,080.5`, `1.080,5` or `1 080`, in which the marks can be read in only one way. */
function parseGrouped(cell: string): number | undefined {
	const [, whole, mark, point, fraction = ''] = GROUPED.exec(cell) ?? [];
	if (!whole || mark === point || (!point && /[.,]/.test(mark))) return undefined;
	return parseDecimal(`${whole.replaceAll(mark, '')}.${fraction}`);
}

/** The header is the first row with a `time` cell, under the delimiter that gives it one. Rows above it are a title. */
function findTable(papa: typeof Papa, text: string): { rows: string[][]; start: number; delimiter: string } {
	for (const delimiter of DELIMITERS) {
		const { data, errors } = papa.parse<string[]>(text.replace(/\r\n?/g, '\n'), {
			delimiter,
			newline: '\n',
			transform: (cell) => cell.trim(),
		});
		const start = data.findIndex((row) => row.length > 1 && row.some((cell) => TIME_HEADING.test(cell)));
		if (start < 0) continue;
		if (errors.length > 0) refuse((errors[0].row ?? 0) + 1, errors[0].message);
		return { rows: data, start, delimiter };
	}
	return refuse(1, 'expected a header such as "time,Dish.Azimuth"');
}

/** The lines below the header that have a digit and are no comment. To parse them all would take seconds. */
function countRows(text: string): number {
	const row = /^[^#\r\n\d]*\d/gm;
	row.lastIndex = text.search(/(^|[,;\t])[" ]*time\b/im) + 2;
	let count = 0;
	while (row.test(text)) count++;
	return count;
}

/** A heading that may be a misspelt stage's is no remark's, and neither is one over numbers. Both are then refused. */
function holdsRemarks(heading: string, cells: readonly string[]): boolean {
	if (cells.length === 0 || TIME_HEADING.test(heading) || NAMING_HEADING.test(heading)) return false;
	return REMARK_HEADING.test(heading) || cells.filter((cell) => STARTS_AS_NUMBER.test(cell)).length < cells.length / 2;
}

/** For each column, the articulation that it aims and the axis. The columns of one point take the first one's spelling. */
function listAims(header: readonly string[]): (string | undefined)[][] {
	const spellings = new Map<string, string>();
	const exact = header.map((heading) => AIM_HEADING.exec(heading)?.slice(1) ?? []);
	const folded = exact.flatMap(([name, axis]) => (name ? `${name}.${axis}`.toLowerCase() : []));
	// Two columns for one axis are those of articulations that differ in letter case alone.
	if (new Set(folded).size < folded.length) return exact;
	return exact.map(([name, axis]) => (name ? [getOrCreate(spellings, name.toLowerCase(), () => name), axis] : []));
}

function findRemarkColumns(header: readonly string[], rows: readonly string[][]): Set<number> {
	const columns: string[][] = [];
	for (const row of rows) {
		for (const [column, cell] of row.entries()) {
			columns[column] ??= [];
			if (cell) columns[column].push(cell);
		}
	}
	return new Set([...columns.keys()].filter((column) => holdsRemarks(header[column] ?? '', columns[column])));
}

export interface TimelineTable {
	keys: TimelineKey[];
	/** The headings of the columns that were passed over, or their numbers where they have none. */
	remarks: string[];
}

/** Reads CSV with a `time` column, and columns `Name.Stage`, `Name.aim` or `Name.aim.x`, `.y` and `.z`. An empty cell is no key. */
export function parseTimelineTable(papa: typeof Papa, text: string): TimelineTable {
	checkKeyCount(countRows(text));
	const { rows, start, delimiter } = findTable(papa, text);
	const header = rows[start];
	const timeColumn = header.findIndex((heading) => TIME_HEADING.test(heading));
	const headerText = header.join();
	const holdsKey = (row: string[], index: number) => {
		const isComment = /^(#|```)/.test(row[0]) && !ERROR_CELL.test(row[0]);
		const isUnits = index === start + 1 && TIME_UNIT.test(row[timeColumn] ?? '') && !/\d/.test(row.join());
		return index > start && row.some(Boolean) && !isComment && !isUnits && row.join() !== headerText;
	};
	const remarks = findRemarkColumns(header, rows.filter(holdsKey));
	for (const row of rows.filter(holdsKey)) for (const column of row.keys()) if (remarks.has(column)) row[column] = '';
	// The stages of a model may differ in letter case alone, and the words of the format do not.
	const plain = header.map((heading) =>
		TIME_HEADING.test(heading) ? 'time' : heading.replace(/\.aim(\.[xyz])?$/i, (end) => end.toLowerCase()),
	);
	const twice = header.find(
		(heading, column) => heading && !remarks.has(column) && plain.indexOf(plain[column]) < column,
	);
	if (twice) refuse(start + 1, `two columns are headed ${quote(twice)}`);
	const aims = listAims(header);
	const hasDecimalPoints = rows.flat().some((cell) => /^[+-]?\d*\.\d+$/.test(cell) && !GROUPED_BY_POINT.test(cell));
	const keys = rows.flatMap((row, index) => {
		const line = index + 1;
		if (!holdsKey(row, index)) return [];
		const numberIn = (column: number): number => {
			if (delimiter === ';' && !hasDecimalPoints && GROUPED_BY_POINT.test(row[column]))
				refuse(line, `the point in ${quote(row[column])} may group thousands. Use a decimal comma, or no grouping`);
			// A comma in a number is a decimal mark wherever it cannot be the delimiter or group thousands.
			const isDecimalComma = delimiter === ';' || !/^[+-]?[1-9]\d{0,2},\d{3}$/.test(row[column]);
			const value =
				parseGrouped(row[column]) ?? parseDecimal(isDecimalComma ? row[column].replace(',', '.') : row[column]);
			return value ?? refuse(line, `${quote(row[column])} under ${quote(header[column])} is not a plain number`);
		};
		const key = { time: Number.NaN, values: new Map<string, number>(), aim: new Map<string, AimTarget>() };
		for (const [column, cell] of row.entries()) {
			if (!cell) continue;
			const heading = header[column] || refuse(line, `${quote(cell)} is in a column that has no heading`);
			const [name, axis] = aims[column];
			if (TIME_HEADING.test(heading)) key.time = numberIn(column);
			else if (name === undefined) key.values.set(heading, numberIn(column));
			else if (key.aim.has(name) && (!axis || typeof key.aim.get(name) === 'string'))
				refuse(line, `${quote(name)} is aimed at both a node and a point`);
			else if (!axis) key.aim.set(name, cell);
			else {
				const point = (key.aim.get(name) ?? [Number.NaN, Number.NaN, Number.NaN]) as vec3;
				point['xyz'.indexOf(axis.toLowerCase())] = numberIn(column);
				key.aim.set(name, point);
			}
		}
		if (!(key.time >= 0)) refuse(line, 'expected a time from 0 up');
		for (const [name, target] of key.aim) {
			if (typeof target !== 'string' && target.some(Number.isNaN))
				refuse(line, `the target of ${quote(name)} needs all of x, y and z`);
		}
		return [{ time: key.time, values: Object.fromEntries(key.values), aim: Object.fromEntries(key.aim) }];
	});
	return { keys, remarks: [...remarks].map((column) => header[column] || `column ${column + 1}`) };
}
