// Parses numbers from text in pieces. A plain decimal is read digit by digit and divided by a power of ten, which makes
// no string. Only unusual spellings, such as exponents, take the general parser.
import { quote } from '../../../../extensions/util/text.js';
import { parseDecimal } from '../../../codec/text.js';
import { errorAt } from './element.js';

type NumberArray = Float32Array | Float64Array | Int32Array;

const [LINE_FEED, RETURN, SPACE, COMMA, MINUS, POINT, ZERO, NINE] = [10, 13, 32, 44, 45, 46, 48, 57];
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const LONGEST_NUMBER = 512;
/** As XML Schema, C libraries and Microsoft's runtime print them. */
const NOT_FINITE = /^[+-]?(nan(\(\w*\))?|inf(inity)?|1[.,]#[a-z]+\d*(e[+-]?\d+)?)$/i;

/** Reads a list of numbers that comes in pieces, which may be cut anywhere. */
export class NumberReader<T extends NumberArray> {
	/** Whether a number was not finite as a 32-bit float, and so is read as 0. */
	hadNonFinite = false;
	private values: T;
	private count = 0;
	private unfinished = '';
	private endedInReturn = false;
	private readonly isWhole: boolean;

	constructor(
		private readonly Values: new (length: number) => T,
		public line: number,
	) {
		this.values = new Values(16);
		this.isWhole = this.values instanceof Int32Array;
	}

	write(piece: string): void {
		const text = this.unfinished + piece;
		let end = text.length;
		while (end > 0 && text.charCodeAt(end - 1) > SPACE) end--;
		this.scan(text, end);
		this.unfinished = text.slice(end);
		if (this.unfinished.length > LONGEST_NUMBER) throw this.refuse(this.unfinished);
	}

	finish(): T {
		this.scan(`${this.unfinished} `, this.unfinished.length + 1);
		return this.values.slice(0, this.count) as T;
	}

	/** The text has a blank before `end`, so no number runs past it. */
	private scan(text: string, end: number): void {
		for (let at = 0; at < end; ) {
			let code = text.charCodeAt(at);
			if (code <= SPACE) {
				if (code === RETURN || (code === LINE_FEED && !this.endedInReturn)) this.line++;
				this.endedInReturn = code === RETURN;
				at++;
				continue;
			}
			this.endedInReturn = false;
			const start = at;
			const isNegative = code === MINUS;
			if (isNegative) code = text.charCodeAt(++at);
			let mantissa = 0;
			let digits = 0;
			let point = -1;
			for (; ; code = text.charCodeAt(++at)) {
				if (code >= ZERO && code <= NINE) {
					mantissa = mantissa * 10 + (code - ZERO);
					digits++;
				} else if ((code === POINT || code === COMMA) && point < 0) point = digits;
				else break;
			}
			const isPlain = this.isWhole ? digits < 10 && point < 0 : digits < POWERS_OF_TEN.length;
			if (code <= SPACE && digits > 0 && isPlain) {
				const size = point < 0 ? mantissa : mantissa / POWERS_OF_TEN[digits - point];
				// Subtracting gives no -0, so equal numbers have equal bits.
				this.push(isNegative ? 0 - size : size);
				continue;
			}
			while (text.charCodeAt(at) > SPACE) at++;
			this.push(this.readUnusual(text.slice(start, at)));
		}
	}

	private readUnusual(word: string): number {
		const listed = word.replace(/,$/, '');
		const value = parseDecimal(this.isWhole ? listed : listed.replace(',', '.'));
		if (this.isWhole) {
			if (value === undefined || value !== (value | 0)) throw this.refuse(word);
			return value;
		}
		if (value !== undefined && Number.isFinite(Math.fround(value))) return value + 0;
		if (value === undefined && !NOT_FINITE.test(word)) throw this.refuse(word);
		this.hadNonFinite = true;
		return 0;
	}

	private push(value: number): void {
		if (this.count === this.values.length) {
			const larger = new this.Values(this.count * 2);
			larger.set(this.values);
			this.values = larger;
		}
		this.values[this.count++] = value;
	}

	private refuse(word: string): Error {
		return errorAt(this.line, 'WRONG_TYPE', `${quote(word)} is not ${this.isWhole ? 'an index' : 'a number'}.`);
	}
}
