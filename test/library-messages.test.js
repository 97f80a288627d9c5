// The library's messages are for programs: none names a flag or a command line, and each warning has a code.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseSync } from '@swc/core';
import { expect, it } from 'vitest';
import { DIAGNOSTIC_CODES } from '../extensions/diagnostics/codes.js';
import { STEP_CODES } from '../extensions/diagnostics/step-codes.js';
import { ROOT } from './support/harness.js';

const FOLDERS =
	'extensions transforms src/codec src/importers src/images src/fetch src/io src/check src/three src/catalog'.split(
		' ',
	);
const FLAG = /(^|[^\w-])(--[a-z]|-o\b)|gltf-rig [a-z]/;
/** These tables hold the manual's text for each code, and no message. */
const MANUAL_TEXT = /(step|reading|error|finding)-codes\.ts$/;
const UNCODED = /(getLogger\(\)|[lL]ogger)\s*\.(warn|info|error)\(/;

/** The text of every string and template, without the comments. */
function listLiterals(source) {
	const literals = [];
	const queue = [parseSync(source, { syntax: 'typescript', decorators: true })];
	for (const node of queue) {
		if (node.type === 'StringLiteral') literals.push(node.value);
		else if (node.type === 'TemplateElement') literals.push(node.raw);
		else queue.push(...Object.values(node).filter((child) => child && typeof child === 'object'));
	}
	return literals;
}

const FILES = FOLDERS.flatMap((folder) =>
	readdirSync(join(ROOT, folder), { recursive: true })
		.filter((name) => name.endsWith('.ts') && !MANUAL_TEXT.test(name))
		.map((name) => {
			const source = readFileSync(join(ROOT, folder, name), 'utf8');
			return { path: `${folder}/${name}`, source, literals: listLiterals(source) };
		}),
);

it('is scanned for flags in strings and templates, and not in comments or code', () => {
	// biome-ignore lint/suspicious/noTemplateCurlyInString: This is source text.
	const source = "// --no\nlet a = --b; f('use --keep', `${a} with -o.`, 'run \"gltf-rig strict\"', 'x-gltf-rig-y');";
	const found = listLiterals(source).filter((text) => FLAG.test(text));
	expect(found.sort()).toEqual([' with -o.', 'run "gltf-rig strict"', 'use --keep']);
});

it('names no flag and no command line', () => {
	const found = FILES.flatMap(({ path, literals }) =>
		literals.filter((text) => FLAG.test(text)).map((text) => `${path}: ${text}`),
	);
	expect(found).toEqual([]);
});

it('logs nothing without a code', () => {
	expect(FILES.filter(({ source }) => UNCODED.test(source)).map(({ path }) => path)).toEqual([]);
});

it("gives each of the steps' codes, and says what each code means", () => {
	const given = new Set(FILES.flatMap(({ literals }) => literals));
	expect(
		Object.values(STEP_CODES)
			.flatMap(Object.keys)
			.filter((code) => !given.has(code)),
	).toEqual([]);
	for (const text of Object.values(DIAGNOSTIC_CODES).flat()) expect(text).toMatch(/^\S.*\.$/);
});
