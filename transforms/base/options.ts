// Checks options against valibot schemas. A schema's message says what it takes, such as "a whole number from 1 up",
// so that the library, the command line and a manifest can each put it into their own sentence.
import type { Document } from '@gltf-transform/core';
import * as v from 'valibot';
import { option, type Phrase, phrase } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { describeValue, type JsonPath } from '../../extensions/json/json-field.js';
import { findMisspelt, quote, quoteAll } from '../../extensions/util/text.js';

/** A schema for each member of an options type, so that the compiler finds one that is forgotten. */
export type OptionSchemas<Options> = Record<
	Exclude<keyof Options, 'onReport' | 'signal' | 'onProgress'>,
	v.GenericSchema
>;

export const isDocument = (value: unknown): value is Document =>
	typeof (value as Document | null)?.getRoot === 'function';
const isBytes = (value: unknown): boolean => value instanceof ArrayBuffer || ArrayBuffer.isView(value);

/** Valibot would take a list or a `Map` for an object, and find nothing in it. */
function isPlainObject(value: unknown): boolean {
	return Object.prototype.toString.call(value) === '[object Object]' && !isDocument(value);
}

export const aBoolean = v.boolean('true or false');
export const aString = v.string('a string');
export const aFunction = v.function('a function');
export const aDocument = v.custom<Document>(isDocument, 'a Document');

export function aNumber({ least = -Infinity, most = Infinity, whole = false } = {}): v.GenericSchema<number> {
	const range = least === -Infinity ? '' : ` from ${least} ${most < Infinity ? `to ${most}` : 'up'}`;
	const takes = `a ${whole ? 'whole ' : ''}number${range}`;
	let schema: v.GenericSchema<number> = v.pipe(v.number(takes), whole ? v.integer(takes) : v.finite(takes));
	if (least > -Infinity) schema = v.pipe(schema, v.minValue(least, takes));
	return most < Infinity ? v.pipe(schema, v.maxValue(most, takes)) : schema;
}

/** For a bound that can be lifted. */
export function orInfinity(schema: v.GenericSchema<number>): v.GenericSchema<number> {
	return v.lazy((input) => (input === Infinity ? v.number() : schema));
}

/** For a list of numbers that may be a typed array, as gl-matrix's vectors are. */
export function orTypedArray<T>(schema: v.GenericSchema<T>): v.GenericSchema<T> {
	const asList = v.pipe(
		v.any(),
		v.transform((input): unknown => Array.from(input)),
		schema as v.GenericSchema<unknown, T>,
	);
	return v.lazy((input) => (ArrayBuffer.isView(input) ? asList : schema));
}

export function oneOf<const T extends readonly string[]>(choices: T): v.GenericSchema<T[number]> {
	return v.picklist(choices, `one of ${quoteAll(choices)}`);
}

export function listOf<T>(item: v.GenericSchema<T>): v.GenericSchema<T[]> {
	return v.array(item, 'a list');
}

function plain<T>(schema: v.GenericSchema<T>): v.GenericSchema<T> {
	return v.pipe(v.any(), v.check(isPlainObject, 'an object'), schema);
}

/** An object whose keys are the user's own names. */
export function recordOf<T>(
	value: v.GenericSchema<T>,
	name: v.GenericSchema<string> = aString,
): v.GenericSchema<Record<string, T>> {
	// Valibot passes over these keys, and a bone or a morph target may have any name.
	const checkSkipped = v.rawCheck<Record<string, T>>(({ dataset, addIssue }) => {
		const input = dataset.value as Record<string, unknown>;
		for (const key of ['__proto__', 'prototype', 'constructor'].filter((each) => Object.hasOwn(input, each))) {
			const [issue] = v.safeParse(value, input[key]).issues ?? [];
			const path = { type: 'object', origin: 'value', input, key, value: input[key] } as const;
			if (issue) addIssue({ message: issue.message, input: issue.input, path: [path, ...(issue.path ?? [])] });
		}
	});
	return v.pipe(v.any(), v.check(isPlainObject, 'an object'), checkSkipped, v.record(name, value));
}

export type Members<Entries extends v.ObjectEntries> = v.InferOutput<v.StrictObjectSchema<Entries, undefined>>;

/** Its message lists the members, for the fault of a stray one. */
function closedObject<Entries extends v.ObjectEntries>(entries: Entries) {
	return v.strictObject(entries, Object.keys(entries).join());
}

/** An object with these members and no others. */
export function objectOf<Entries extends v.ObjectEntries>(entries: Entries): v.GenericSchema<Members<Entries>> {
	return plain(closedObject(entries) as v.GenericSchema<Members<Entries>>);
}

/** An object with any of these members, and no others. */
export function optionsOf<Entries extends v.ObjectEntries>(
	entries: Entries,
): v.GenericSchema<Partial<Members<Entries>>> {
	return plain(v.partial(closedObject(entries)) as v.GenericSchema<Partial<Members<Entries>>>);
}

const requiredSchemas = new WeakSet<v.GenericSchema>();

/** Marks an option of `checkOptions` that must be given. */
export function required<T>(schema: v.GenericSchema<T>): v.GenericSchema<T> {
	const marked = v.pipe(schema);
	requiredSchemas.add(marked);
	return marked;
}

/** A member that is none of the `known` ones, or a value that is not what its place `takes`. */
export type Fault = { path: JsonPath } & ({ known: string[] } | { takes: string; found: unknown });

/** The first thing that a schema refuses. */
export function findFault(schema: v.GenericSchema, value: unknown): Fault | undefined {
	const [issue] = v.safeParse(schema, value, { abortEarly: true }).issues ?? [];
	if (!issue) return undefined;
	const path = (issue.path ?? []).map(({ key }) => key as string | number);
	if (issue.path?.at(-1)?.origin !== 'key') return { path, takes: issue.message, found: issue.input };
	if (issue.expected === 'never') return { path, known: issue.message.split(',').filter(Boolean) };
	return { path, takes: 'a value', found: undefined };
}

function describeArgument(value: unknown): string {
	if (isBytes(value)) return 'bytes';
	if (isDocument(value)) return 'a Document';
	if (typeof value === 'function') return 'a function';
	const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
	const isBuiltIn = typeof value === 'object' && !['Object', 'Array', 'Null'].includes(kind);
	return isBuiltIn ? `a ${kind}` : describeValue(value);
}

function adviceFor(takes: string, found: unknown): string {
	if (found instanceof Promise) return ' Await it first.';
	if (takes !== 'a Document') return '';
	if (isBytes(found)) return ' Read them with `io.readBinary` first.';
	return typeof found === 'string' ? ' Read the file with `io.read` first.' : '';
}

export function describeMismatch(subject: Phrase, takes: string, found: unknown): Phrase {
	return phrase`${subject} takes ${takes}, not ${describeArgument(found)}.${adviceFor(takes, found)}`;
}

/** `owner` is the function or the command whose options they are. */
export function describeFault(owner: string, fault: Fault): Phrase {
	const [name, ...inner] = fault.path.map(String);
	if ('known' in fault) {
		const nearest = findMisspelt(String(fault.path.at(-1)), fault.known);
		const hint = nearest === undefined ? ` It has: ${fault.known.join(', ')}.` : ` Did you mean ${quote(nearest)}?`;
		return `${owner} has no option ${quote(fault.path.join('.'))}.${hint}`;
	}
	if (name === undefined) return describeMismatch(owner, `${fault.takes} of options`, fault.found);
	const subject = phrase`${option(name)}${inner.length > 0 ? ` at ${quote(inner.join('.'))}` : ''}`;
	return describeMismatch(subject, fault.takes, fault.found);
}

/** What a program without types means by a value: `1` for true, a numeral for its number, `condition && x` for nothing. */
function asMeant(schema: v.GenericSchema | undefined, value: unknown): unknown {
	const isLoose = typeof value === 'string' || value === false || value === 0 || value === 1;
	const fault = schema && isLoose ? findFault(schema, value) : undefined;
	if (!schema || !fault) return value;
	// Where a list or a number is wanted, a 0 or an empty string may be a slip, and to drop it would lift a limit.
	const wantsObject = 'takes' in fault && /^(an object|a function)$/.test(fault.takes);
	if (value === false || (!value && wantsObject)) return undefined;
	const meant = typeof value === 'string' && value.trim() !== '' ? Number(value) : value === 1;
	return v.is(schema, meant) ? meant : value;
}

/** The options that have a value. Those that are known may be inherited, as from an object of defaults. */
function pickGiven(schemas: Record<string, v.GenericSchema>, options: Record<string, unknown>): object {
	const known = new Map(Object.entries(schemas));
	const names = new Set([...Object.keys(options), ...known.keys()]);
	const entries = [...names].map((name) => [name, asMeant(known.get(name), options[name])]);
	return Object.fromEntries(entries.filter(([, value]) => value !== undefined && value !== null));
}

/**
 * Throws a `USAGE` error for an option that is unknown, or has a value that it cannot take. Returns the options that
 * are given: one that is undefined or null is not.
 */
export function checkOptions<Options extends object>(
	owner: string,
	schemas: Record<string, v.GenericSchema>,
	options: Options,
): Options {
	const all = options || {};
	const given = isPlainObject(all) ? pickGiven(schemas, all as Record<string, unknown>) : all;
	const fault = findFault(optionsOf(schemas), given);
	if (fault) throw new RigError('USAGE', describeFault(owner, fault));
	const missing = Object.keys(schemas).find((name) => requiredSchemas.has(schemas[name]) && !(name in given));
	if (missing) throw new RigError('USAGE', phrase`${owner} needs ${option(missing)}.`);
	return given as Options;
}

/** As `checkOptions`, for an argument that stands alone. `subject` is what the message calls it. */
export function checkArgument(subject: string, schema: v.GenericSchema, value: unknown): void {
	const [issue] = v.safeParse(schema, value).issues ?? [];
	if (issue) throw new RigError('USAGE', describeMismatch(subject, issue.message, value));
}

/** For a function that a program without types may call with bytes, a path or a promise. */
export function requireDocument(owner: string, value: unknown): asserts value is Document {
	checkArgument(owner, aDocument, value);
}

/** An option that takes one of a few words. The first is its default. */
export function choose<T extends string>(name: string, given: string | undefined, choices: readonly T[]): T {
	const choice = given === undefined ? choices[0] : choices.find((candidate) => candidate === given);
	if (choice) return choice;
	throw new RigError('USAGE', `${name} must be one of ${quoteAll(choices)}, not ${quote(String(given))}.`);
}
