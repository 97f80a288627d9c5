// Binary FBX. A record is its end, its number of values, their length, its name, the values and then further records.
//
// Babylon's parser recurses, allocates what an array claims, gives no place for most faults, and inflates bit by bit.
// This one gives the same tree. It holds every length against the file and the limits, and only then fills the arrays.
import { messageOf, RigError } from '../../../../extensions/diagnostics/rig-error.js';
import { quote } from '../../../../extensions/util/text.js';
import type { Work } from '../../../../transforms/base/work.js';
import { checkLimit, LIMITS } from '../../../codec/limits.js';
import type { FbxRecord, Tree, Value } from '../babylon.js';
import { ARRAY_KINDS, type StoredArray, Unpacker } from './arrays.js';
import { decodeString } from './records.js';

const HEADER_BYTES = 27;
/** From this version on, a record's header has 64-bit numbers. */
const WIDE_VERSION = 7500;
/** Deflate cannot pack more bytes than this into one. */
const BEST_RATIO = 1032;

/** By a value's type: its bytes, or those before its data. */
const HEAD_BYTES: Record<string, number | undefined> = { C: 1, Z: 1, Y: 2, I: 4, F: 4, D: 8, L: 8, S: 4, R: 4 };
const ARRAY_HEAD_BYTES = 12;

export function* parseBinary(bytes: Uint8Array): Work<Tree> {
	return yield* new BinaryParser(bytes).parse();
}

/** Records between two chances to stop. */
const RECORDS_A_CHANCE = 256;

class BinaryParser {
	private readonly view: DataView;
	private readonly isLittleEndian: boolean;
	/** The bytes of each of the three numbers in a record's header. */
	private width = 4;
	/** Where the record in hand starts. */
	private record = HEADER_BYTES;
	private position = HEADER_BYTES;
	private readonly arrays: (StoredArray & { record: number; value: Value })[] = [];
	private arrayBytes = 0;

	constructor(private readonly bytes: Uint8Array) {
		this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
		this.isLittleEndian = bytes[22] === 0;
	}

	*parse(): Work<Tree> {
		if (this.bytes.length < HEADER_BYTES) throw this.cutShort('its header');
		const version = this.word(23);
		if (version >= WIDE_VERSION) this.width = 8;
		const nodes = yield* this.readRecords();
		const unpacker = new Unpacker(this.bytes, this.isLittleEndian);
		for (const array of this.arrays) {
			yield;
			try {
				array.value.value = unpacker.unpack(array);
			} catch (error) {
				this.record = array.record;
				throw this.corrupt(`has an array that cannot be inflated (${messageOf(error)})`);
			}
		}
		return { version, nodes };
	}

	private *readRecords(): Work<FbxRecord[]> {
		const { bytes, width } = this;
		const open = [{ end: bytes.length, children: [] as FbxRecord[] }];
		for (let entries = 0, records = 0; ; ) {
			const at = this.position;
			if (++records % RECORDS_A_CHANCE === 0) yield at / bytes.length;
			while (open.length > 1 && at === open[open.length - 1].end) open.pop();
			const parent = open[open.length - 1];
			const name = at + 3 * width + 1;
			if (name > bytes.length) throw this.cutShort('its list of records');
			this.record = at;
			if (name > parent.end) throw this.corrupt('runs past the record that holds it');

			// A header of zeros closes a list.
			const end = this.size(at);
			if (end === 0) {
				if (this.size(at + width) !== 0 || bytes[name - 1] !== 0) throw this.corrupt('has no length');
				if (open.length === 1) return parent.children;
				if (bytes.subarray(name, parent.end).some(Boolean)) throw this.corrupt('closes a list before its end');
				this.position = parent.end;
				continue;
			}
			if (end > bytes.length && open.length === 1) throw this.cutShort(`${this.describe()}, which ends at byte ${end}`);
			const start = name + bytes[name - 1];
			const [count, length] = [this.size(at + width), this.size(at + 2 * width)];
			if (end > parent.end || start + length > end) throw this.corrupt('has a length that does not fit its place');
			if (count > length) throw this.corrupt(`claims ${count} values in ${length} bytes`);
			entries += 1 + count;
			if (entries > LIMITS.fbxEntries) checkLimit(entries, LIMITS.fbxEntries, `records and values by byte ${at}`);
			if (open.length > LIMITS.fbxDepth) checkLimit(open.length, LIMITS.fbxDepth, `levels of records at byte ${at}`);

			this.position = start;
			const properties = new Array<Value>(count);
			for (let place = 0; place < count; place++) properties[place] = this.readValue(start + length);
			if (this.position !== start + length) throw this.corrupt('has values that do not add up to their stated length');
			const children: FbxRecord[] = [];
			parent.children.push({ name: decodeString(bytes, name, start), properties, children });
			if (this.position < end) open.push({ end, children });
		}
	}

	/** `end` is that of the record's values. */
	private readValue(end: number): Value {
		const { bytes, view, isLittleEndian } = this;
		const type = String.fromCharCode(bytes[this.position]);
		const at = this.position + 1;
		const head = HEAD_BYTES[type] ?? (ARRAY_KINDS[type] && ARRAY_HEAD_BYTES);
		if (!head) throw this.corrupt(`has a value of the unknown type ${quote(type)}`);
		const data = at + head;
		const hasData = data <= end && (head === ARRAY_HEAD_BYTES || type === 'S' || type === 'R');
		this.position = data + (hasData ? this.word(data - 4) : 0);
		if (this.position > end) throw this.corrupt('has a value that runs past its end');
		switch (type) {
			case 'C':
				// Old files keep the letters of a key's mode in these.
				return bytes[at] > 1 ? { type: 'int32', value: bytes[at] } : { type: 'boolean', value: bytes[at] === 1 };
			case 'Z':
				return { type: 'int32', value: bytes[at] };
			case 'Y':
				return { type: 'int16', value: view.getInt16(at, isLittleEndian) };
			case 'I':
				return { type: 'int32', value: view.getInt32(at, isLittleEndian) };
			case 'F':
				return { type: 'float32', value: view.getFloat32(at, isLittleEndian) };
			case 'D':
				return { type: 'float64', value: view.getFloat64(at, isLittleEndian) };
			case 'L': {
				// An id may have more digits than a double keeps.
				const whole = view.getBigInt64(at, isLittleEndian);
				const value = Number(whole);
				return Number.isSafeInteger(value) ? { type: 'int64', value } : { type: 'int64', value, raw: String(whole) };
			}
			case 'S':
				return { type: 'string', value: decodeString(bytes, data, this.position) };
			case 'R':
				return { type: 'raw', value: new Uint8Array(bytes.subarray(data, this.position)) };
			default:
				return this.noteArray(ARRAY_KINDS[type], at);
		}
	}

	/** The value is filled in once all records are read. */
	private noteArray(kind: StoredArray['kind'], at: number): Value {
		const [size, encoding, length] = [this.word(at) * kind.width, this.word(at + 4), this.word(at + 8)];
		if (encoding > 1) throw this.corrupt(`has an array in the unknown encoding ${encoding}`);
		if (encoding === 0 ? size !== length : size > length * BEST_RATIO)
			throw this.corrupt(`claims an array of ${size} bytes, and has ${length} for it`);
		this.arrayBytes += size;
		if (this.arrayBytes > LIMITS.decodedBytes)
			checkLimit(this.arrayBytes, LIMITS.decodedBytes, `bytes in the arrays up to byte ${at}, once inflated`);
		const value: Value = { type: kind.type, value: 0 };
		const start = at + ARRAY_HEAD_BYTES;
		this.arrays.push({
			kind,
			start,
			end: start + length,
			size,
			isDeflated: encoding === 1,
			record: this.record,
			value,
		});
		return value;
	}

	private word(at: number): number {
		return this.view.getUint32(at, this.isLittleEndian);
	}

	private size(at: number): number {
		if (this.width === 4) return this.word(at);
		const low = this.isLittleEndian ? 0 : 4;
		return this.word(at + low) + this.word(at + 4 - low) * 2 ** 32;
	}

	private describe(): string {
		const name = this.record + 3 * this.width + 1;
		return `the record ${quote(String.fromCharCode(...this.bytes.subarray(name, name + this.bytes[name - 1])))}`;
	}

	private corrupt(fault: string): RigError {
		const reason = `byte ${this.record}: ${this.describe()} ${fault}: the file is corrupt. Copy or export it again.`;
		return new RigError('FILE_MALFORMED', reason);
	}

	private cutShort(part: string): RigError {
		const reason = `byte ${this.bytes.length}: it ends inside ${part}: the file is cut short. Copy or export it again.`;
		return new RigError('FILE_MALFORMED', reason);
	}
}
