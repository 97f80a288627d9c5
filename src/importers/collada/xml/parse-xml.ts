// Builds a tree of elements from streamed XML, with the SAX parser saxes. Lists of numbers are most of a file, so their
// text bypasses that parser, and is read straight into typed arrays.
import { SaxesParser, type SaxesTagPlain } from 'saxes';
import { RigError } from '../../../../extensions/diagnostics/rig-error.js';
import type { Warnings } from '../../../../extensions/diagnostics/warnings.js';
import { getOrCreate } from '../../../../extensions/util/collections.js';
import { quote } from '../../../../extensions/util/text.js';
import { checkLimit, LIMITS } from '../../../codec/limits.js';
import { decoderFor } from './decode.js';
import { Element, errorAt, warnOfNonFinite } from './element.js';
import { narrowed } from './integers.js';
import { NumberReader } from './number-reader.js';

const FLOAT_LISTS = new Set(['float_array', 'int_array']);
const INDEX_LISTS = new Set(['p', 'h', 'v', 'vcount']);
/** A file with this many is searched for more than the limit, before the rest of it is parsed. */
const MANY_NODES = 10_000;
const BARE_AMPERSANDS = /&(?!#?[\w.-]+;)/g;

export interface Xml {
	/** In document order, so the root is the first. */
	elements: Element[];
	byteLength: number;
}

/** Parses COLLADA as it streams in. Entities that a DTD defines are refused, never expanded or fetched. */
export async function parseXml(readChunks: () => AsyncIterable<Uint8Array>, warnings: Warnings): Promise<Xml> {
	const builder = new TreeBuilder(warnings);
	let decoder: ReturnType<typeof decoderFor> | undefined;
	let byteLength = 0;
	let areNodesCounted = false;
	for await (const chunk of readChunks()) {
		decoder ??= decoderFor(chunk);
		byteLength += chunk.length;
		builder.write(decoder.decode(chunk, { stream: true }));
		if (areNodesCounted || builder.nodeCount < MANY_NODES) continue;
		areNodesCounted = true;
		checkLimit(await countNodeTags(readChunks()), LIMITS.listLength, 'nodes');
	}
	return { elements: builder.finish(), byteLength };
}

/** By a plain search, which is many times quicker than parsing. */
async function countNodeTags(chunks: AsyncIterable<Uint8Array>): Promise<number> {
	let decoder: ReturnType<typeof decoderFor> | undefined;
	let count = 0;
	let cutOff = '';
	for await (const chunk of chunks) {
		decoder ??= decoderFor(chunk);
		const text = cutOff + decoder.decode(chunk, { stream: true });
		count += text.match(/<node[\s/>]/g)?.length ?? 0;
		cutOff = text.slice(-'<node'.length);
	}
	return count;
}

class TreeBuilder {
	nodeCount = 0;
	private readonly parser = new SaxesParser();
	private readonly elements: Element[] = [];
	private readonly names = new Map<string, string>();
	private readonly attributeSets = new Map<string, Element['attributes']>();
	private open: Element | null = null;
	private depth = 0;
	/** The outermost open element whose content is an application's own, where tag names mean other things. */
	private foreign: Element | null = null;
	private numbers: NumberReader<Float32Array | Int32Array> | null = null;
	/** saxes would gather a list into one string, so the text that follows a list's start tag goes around it. */
	private isBypassing = false;
	private hasStarted = false;
	private hasEnded = false;
	private tagLine = 1;
	private unfed = '';
	/** Inside a comment, CDATA or a DTD, where an ampersand is no markup. */
	private isVerbatim = false;

	constructor(private readonly warnings: Warnings) {
		this.parser.on('opentagstart', () => {
			this.tagLine = this.parser.line;
		});
		this.parser.on('opentag', (tag) => this.enter(tag));
		this.parser.on('closetag', () => this.leave());
		this.parser.on('text', (text) => this.addText(text));
		const endVerbatim = () => {
			this.isVerbatim = false;
		};
		this.parser.on('cdata', (text) => {
			this.addText(text);
			endVerbatim();
		});
		this.parser.on('comment', endVerbatim);
		this.parser.on('doctype', endVerbatim);
		this.parser.on('error', (error) => {
			throw this.describe(error);
		});
	}

	write(text: string): void {
		let at = this.hasStarted ? 0 : this.skipLeadingBlanks(text);
		while (at < text.length) {
			if (this.isBypassing) at = this.bypass(text, at);
			const end = text.indexOf('>', at) + 1;
			this.unfed += text.slice(at, end || text.length);
			checkLimit(this.unfed.length, LIMITS.jsonBytes, 'bytes of text in one place');
			if (end === 0) return;
			this.feed();
			at = end;
		}
	}

	/** Hands the parser the text up to a `>`, with the one fault repaired that exporters are known for. */
	private feed(): void {
		const piece = this.unfed;
		this.unfed = '';
		this.isVerbatim ||= piece.includes('<!');
		const repaired = this.isVerbatim || !piece.includes('&') ? piece : piece.replace(BARE_AMPERSANDS, '&amp;');
		this.parser.write(repaired);
		if (repaired !== piece)
			this.warnings.addOnLine(this.parser, 'COLLADA_XML_REPAIRED', 'A bare "&", which XML forbids, is read as text');
		if (piece.includes('\ufffd'))
			this.warnings.addOnLine(this.parser, 'TEXT_ENCODING', 'Bytes that are not in the declared encoding are replaced');
	}

	finish(): Element[] {
		if (!this.hasStarted) throw new RigError('FILE_MALFORMED', 'is empty.');
		this.feed();
		this.hasEnded = true;
		this.parser.close();
		return this.elements;
	}

	/** XML forbids them before the declaration, but templates leave them there. */
	private skipLeadingBlanks(text: string): number {
		const at = text.length - text.trimStart().length;
		this.parser.line += countBreaks(text.slice(0, at));
		this.hasStarted = at < text.length;
		if (this.hasStarted && text[at] !== '<') throw new RigError('FILE_MALFORMED', 'is not COLLADA: it is not XML.');
		return at;
	}

	private bypass(text: string, from: number): number {
		const tag = text.indexOf('<', from);
		const toTag = text.slice(from, tag < 0 ? text.length : tag);
		const run = toTag.includes('&') ? toTag.slice(0, toTag.indexOf('&')) : toTag;
		this.numbers?.write(run);
		this.parser.line = this.numbers?.line ?? this.parser.line;
		this.isBypassing = from + run.length === text.length;
		return from + run.length;
	}

	private enter(tag: SaxesTagPlain): void {
		const name = getOrCreate(this.names, tag.name, () => detach(tag.name.slice(tag.name.indexOf(':') + 1)));
		if (this.numbers) throw errorAt(this.tagLine, 'FILE_MALFORMED', `<${name}> stands inside a list of numbers.`);
		if (!this.open && name !== 'COLLADA')
			throw errorAt(this.tagLine, 'FILE_MALFORMED', `is not COLLADA: its root element is ${quote(name)}.`);
		checkLimit(++this.depth, LIMITS.nodeDepth, 'levels of nested XML');
		this.open = new Element(name, this.attributesOf(tag), this.open, this.tagLine, this.elements.length);
		this.elements.push(this.open);
		if (name === 'node') this.nodeCount++;
		if (name === 'extra' || (name === 'technique' && tag.attributes.profile)) this.foreign ??= this.open;
		if (this.foreign) return;
		if (FLOAT_LISTS.has(name)) this.numbers = new NumberReader(Float32Array, this.parser.line);
		else if (INDEX_LISTS.has(name)) this.numbers = new NumberReader(Int32Array, this.parser.line);
		this.isBypassing = this.numbers !== null;
	}

	/** A small copy. Sets that name nothing are shared, since a file of many meshes repeats a few of them throughout. */
	private attributesOf({ attributes }: SaxesTagPlain): Element['attributes'] {
		const text = JSON.stringify(attributes);
		const isOwn = 'id' in attributes || text.includes('"#');
		return isOwn ? JSON.parse(text) : getOrCreate(this.attributeSets, text, () => JSON.parse(text));
	}

	private leave(): void {
		const element = this.open;
		if (!element) return;
		const values = this.numbers?.finish();
		if (values instanceof Int32Array) element.integers = narrowed(values);
		else if (values) element.floats = values;
		if (this.numbers?.hadNonFinite) warnOfNonFinite(this.warnings, element);
		element.text &&= detach(element.text.trim());
		element.close(this.elements.length - 1);
		if (this.foreign === element) this.foreign = null;
		this.numbers = null;
		this.isBypassing = false;
		this.open = element.parent;
		this.depth--;
	}

	private addText(text: string): void {
		if (this.numbers) this.numbers.write(text);
		else if (this.open?.children.length === 0) this.open.text += text;
	}

	private describe({ message }: Error): RigError {
		const cause = message.replace(/^\d+:\d+: /, '').replace(/\.$/, '');
		const fail = (reason: string) => errorAt(this.parser.line, 'FILE_MALFORMED', reason);

		if (cause === 'undefined entity') return fail('the XML uses an entity, and none is expanded. Write its text out.');
		if (this.hasEnded && this.open)
			return fail(`the XML ends inside <${this.open.name}>: the file is cut short. Copy or export it again.`);
		return fail(`the XML is broken: ${cause}.`);
	}
}

/** The parser's strings are views that would keep all of the file's text alive. */
function detach(text: string): string {
	return JSON.parse(JSON.stringify(text));
}

function countBreaks(text: string): number {
	return text.match(/\r\n?|\n/g)?.length ?? 0;
}
