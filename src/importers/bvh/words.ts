// Splits BVH text into words, and counts lines as it goes. Any mix of CR, LF and CRLF ends a line.
import { RigError, type RigErrorCode } from '../../../extensions/diagnostics/rig-error.js';
import { quote } from '../../../extensions/util/text.js';
import { parseDecimal } from '../../codec/text.js';

const [LINE_FEED, RETURN, SPACE, NINE, COLON, OPEN, CLOSE, NO_BREAK_SPACE] = [10, 13, 32, 57, 58, 123, 125, 160];
/** Times the largest `scale`, it still fits in 32 bits. */
const LARGEST_NUMBER = 1e30;

const isBlank = (code: number) => code <= SPACE || code === NO_BREAK_SPACE;
const standsAlone = (code: number) => code === OPEN || code === CLOSE || code === COLON;
const endsLine = (code: number) => code === LINE_FEED || code === RETURN;

export class Words {
	/** Of the last word that was taken, from 1. */
	line = 1;
	private at = 0;

	constructor(private readonly text: string) {}

	/** Empty at the end of the text. A brace or a colon is a word, with or without blanks beside it. */
	next(): string {
		const { text } = this;
		let { at, line } = this;
		for (; at < text.length && isBlank(text.charCodeAt(at)); at++) {
			const code = text.charCodeAt(at);
			if (code === RETURN || (code === LINE_FEED && text.charCodeAt(at - 1) !== RETURN)) line++;
		}
		if (at === text.length) return '';
		const start = at++;
		if (!standsAlone(text.charCodeAt(start)))
			while (at < text.length && !isBlank(text.charCodeAt(at)) && !standsAlone(text.charCodeAt(at))) at++;
		this.at = at;
		this.line = line;
		return text.slice(start, at);
	}

	/** Takes the next word only if it is this keyword, which is given in upper case. */
	accept(keyword: string): boolean {
		const { at, line } = this;
		if (this.next().toUpperCase() === keyword) return true;
		this.at = at;
		this.line = line;
		return false;
	}

	expect(keyword: string): void {
		if (!this.accept(keyword)) throw this.unexpected(this.next(), quote(keyword));
	}

	/** A name may have spaces and colons, so it runs to the end of its line, or to a brace. */
	name(): string {
		const { text, at: start } = this;
		while (this.at < text.length && !endsLine(text.charCodeAt(this.at)) && text.charCodeAt(this.at) !== OPEN) this.at++;
		return text.slice(start, this.at).trim();
	}

	/** An exporter may have followed its locale, and written a decimal comma. */
	number(): number {
		const word = this.next();
		// `Number` is fast, but would also take `''` and `0x10`.
		const quick = word === '' || word.charCodeAt(1) > NINE ? Number.NaN : Number(word);
		const value = Number.isNaN(quick) ? parseDecimal(word.replace(',', '.')) : quick;
		if (value === undefined || !(Math.abs(value) < LARGEST_NUMBER)) throw this.unexpected(word, 'a number');
		return value;
	}

	count(): number {
		const word = this.next();
		if (!/^\d+(\.0*)?$/.test(word)) throw this.unexpected(word, 'a whole number');
		return Number(word);
	}

	/** Whether another word stands on the line of the last. */
	hasMoreOnLine(): boolean {
		const { text } = this;
		for (let { at } = this; at < text.length && !endsLine(text.charCodeAt(at)); at++)
			if (!isBlank(text.charCodeAt(at))) return true;
		return false;
	}

	/** The words that are left, taken as numbers are: from blank to blank. */
	countRest(): number {
		const { text } = this;
		let count = 0;
		for (let { at } = this; at < text.length; at++)
			if (!isBlank(text.charCodeAt(at)) && (at === this.at || isBlank(text.charCodeAt(at - 1)))) count++;
		return count;
	}

	error(code: RigErrorCode, reason: string, line = this.line): RigError {
		return new RigError(code, `line ${line}: ${reason}`);
	}

	cutShort(detail: string): RigError {
		return this.error('FILE_MALFORMED', `the file is cut short: ${detail}. Copy or export it again.`);
	}

	unexpected(word: string, wanted: string): RigError {
		if (word === '') return this.cutShort(`${wanted} should follow`);
		return this.error('FILE_MALFORMED', `${quote(word)} was found where ${wanted} is expected.`);
	}

	checkLimit(amount: number, limit: number, what: string): void {
		if (amount > limit)
			throw this.error('LIMIT_EXCEEDED', `it has more than ${limit.toLocaleString('en')} ${what}, which is the limit.`);
	}
}
