// ASCII FBX, as the same tree that a binary file gives. Babylon's own text parser takes a backslash for an
// escape, which spoils every Windows path, and it has neither lines nor limits.
//
//     Name: value, "text", word { Child: ... }
//     Name: *3 { a: 1,2,3 }
import { RigError } from '../../../../extensions/diagnostics/rig-error.js';
import { quote } from '../../../../extensions/util/text.js';
import type { Work } from '../../../../transforms/base/work.js';
import { checkLimit, LIMITS } from '../../../codec/limits.js';
import type { FbxRecord, Value } from '../babylon.js';
import { Scanner } from './scanner.js';

const [OPEN, CLOSE, STAR] = [...'{}*'].map((character) => character.charCodeAt(0));

const ESCAPES: Record<string, string> = { quot: '"', cr: '\r', lf: '\n' };

/** Before version 7000, these are runs of values. Packed, they take a sixth of the memory. */
const RUNS = new Set(
	'Vertices PolygonVertexIndex Edges Normals NormalsIndex UV UVIndex Colors ColorIndex Indexes Weights'.split(' '),
);

export function* parseAscii(bytes: Uint8Array): Work<FbxRecord[]> {
	const scanner = new Scanner(bytes);
	const root: FbxRecord = { name: '', properties: [], children: [] };
	const open = [{ record: root, line: 0 }];
	let last: FbxRecord | undefined;
	let [entries, arrayBytes] = [0, 0];
	while (scanner.next()) {
		const { kind, line } = scanner;
		if (++entries > LIMITS.fbxEntries) checkLimit(entries, LIMITS.fbxEntries, `records and values by line ${line}`);
		if (kind === CLOSE) yield;
		if (kind === 'name') {
			last = { name: scanner.text, properties: [], children: [] };
			open[open.length - 1].record.children.push(last);
		} else if (kind === CLOSE && open.length > 1) {
			open.pop();
			last = undefined;
		} else if (!last || kind === CLOSE) {
			throw scanner.error(`${scanner.describe()} stands where the name of a record is expected.`);
		} else if (kind === OPEN) {
			checkLimit(open.push({ record: last, line }) - 1, LIMITS.fbxDepth, `levels of records at line ${line}`);
			last = undefined;
		} else if (kind === STAR) {
			const count = readCount(scanner, bytes.length);
			arrayBytes += count * 8;
			checkLimit(arrayBytes, LIMITS.decodedBytes, `bytes in the arrays up to line ${line}`);
			last.properties.push({ type: 'float64[]', value: readArray(scanner, last.name, count) });
			last = undefined;
		} else if (kind === 'number' && last.properties.length === 0 && RUNS.has(last.name)) {
			last.properties.push({ type: 'float64[]', value: readRun(scanner) });
		} else if (kind === 'word' && RUNS.has(last.name)) {
			throw scanner.error(`${scanner.describe()} stands among the numbers of ${quote(last.name)}.`);
		} else last.properties.push(toValue(scanner));
	}
	if (open.length === 1) return root.children;
	const { record, line } = open[open.length - 1];
	throw scanner.cutShort(`the record ${quote(record.name)} of line ${line}`);
}

function toValue({ kind, text, number }: Scanner): Value {
	if (kind !== 'number') return { type: 'string', value: text.replace(/&(quot|cr|lf);/g, (_, name) => ESCAPES[name]) };
	// An id may have more digits than a double keeps.
	return text ? { type: 'int64', value: number, raw: text } : { type: 'float64', value: number };
}

function readCount(scanner: Scanner, fileBytes: number): number {
	if (!scanner.next()) throw scanner.cutShort('an array');
	const { kind, number: count } = scanner;
	if (kind !== 'number' || !Number.isInteger(count) || count < 0)
		throw scanner.error(`${scanner.describe()} stands where the length of an array is expected.`);
	if (count > (fileBytes - scanner.position) / 2) throw scanner.cutShort(`an array that claims ${count} numbers`);
	return count;
}

function readArray(scanner: Scanner, name: string, count: number): Float64Array {
	const { line } = scanner;
	const values = new Float64Array(count);
	let found = 0;
	for (let token = 0; scanner.next(); token++) {
		const { kind } = scanner;
		if (kind === 'number' && token > 0) values[found++] = scanner.number;
		else if (kind === CLOSE) {
			if (found === count) return values;
			throw new RigError('DATA_MISMATCH', `line ${line}: ${quote(name)} claims ${count} numbers, and has ${found}.`);
		} else if (token > 1 || kind !== (token === 0 ? OPEN : 'name'))
			throw scanner.error(`${scanner.describe()} stands among the numbers of ${quote(name)}.`);
	}
	throw scanner.cutShort(`the array ${quote(name)} of line ${line}`);
}

/** Starts with the number in hand. */
function readRun(scanner: Scanner): Float64Array {
	let values = new Float64Array(64);
	let count = 0;
	do {
		if (count === values.length) {
			checkLimit(count * 16, LIMITS.decodedBytes, `bytes in the array at line ${scanner.line}`);
			const grown = new Float64Array(count * 2);
			grown.set(values);
			values = grown;
		}
		values[count++] = scanner.number;
	} while (scanner.nextNumber());
	return values.slice(0, count);
}
