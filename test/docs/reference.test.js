// The generated reference is what the source gives today. `npm run generate` brings it up to date.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { DIAGNOSTIC_CODES } from '../../extensions/diagnostics/codes.js';
import { writeCodes } from '../../scripts/reference/codes.mjs';
import { writeCommands } from '../../scripts/reference/commands.mjs';
import { COMMANDS } from '../../src/commands/commands.js';
import { ROOT, run } from '../support/harness.js';

const readPage = (name) => readFileSync(join(ROOT, 'docs/reference', name), 'utf8');
const sectionOf = (page, title) => page.split(/^## /m).find((section) => section.startsWith(`${title}\n`));

it('has the current commands and codes', () => {
	expect(readPage('commands.md')).toBe(writeCommands());
	expect(readPage('codes.md')).toBe(writeCodes());
});

it('lists each code of a warning or a note once', () => {
	const listed = sectionOf(readPage('codes.md'), 'Warnings and notes').match(/(?<=^\| `)[A-Z_\d]+(?=` \|)/gm);
	expect(listed.sort()).toEqual(Object.keys(DIAGNOSTIC_CODES).sort());
});

it('has every flag that the help of a command has', async () => {
	const page = readPage('commands.md');
	const flagsIn = (text, row) => [...text.matchAll(row)].map(([, flag]) => flag);
	for (const { name } of COMMANDS) {
		const { out } = await run(...name.split(' '), '--help');
		const inHelp = flagsIn(out, /^ {2}(?:-\w, )?(--[a-z-]+)/gm);
		const inPage = flagsIn(sectionOf(page, name) + sectionOf(page, 'Shared options'), /^\| `(?:-\w, )?(--[a-z-]+)/gm);
		expect(inHelp).toContain('--allow');
		expect(inPage, name).toEqual(expect.arrayContaining(inHelp));
	}
});

it('recommends only flags that exist', () => {
	const commands = readPage('commands.md');
	const recommended = new Set(readPage('codes.md').match(/--[a-z][a-z-]*/g));
	expect(recommended.size).toBeGreaterThan(20);
	expect([...recommended].filter((flag) => !new RegExp(`^\\| \`(-\\w, )?${flag}[ \`]`, 'm').test(commands))).toEqual(
		[],
	);
});
