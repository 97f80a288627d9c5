// The library's reference is what the built declarations give today. `npm run generate` brings it up to date.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import * as library from '../../src/index.js';
import { ROOT } from '../support/harness.js';

const FOLDER = join(ROOT, 'docs/reference/library');
const SCRIPT = `import { writeLibrary } from './scripts/reference/library.mjs';
console.log(JSON.stringify(await writeLibrary()));`;

let pages;
let gaps;
// In a process of its own, so that the worker does not keep a compiler in memory for the tests after this one.
beforeAll(() => {
	({ pages, gaps } = JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', SCRIPT], { cwd: ROOT })));
});

it('has the current pages, and no others', () => {
	expect(readdirSync(FOLDER).sort()).toEqual(Object.keys(pages).sort());
	for (const [name, text] of Object.entries(pages)) expect(readFileSync(join(FOLDER, name), 'utf8'), name).toBe(text);
});

it('has an example for each function and class, and a description of each member', () => {
	expect(gaps).toEqual([]);
});

it('lists every export in its index', () => {
	expect(Object.keys(library).filter((name) => !pages['README.md'].includes(`[\`${name}\`]`))).toEqual([]);
});
