import { join } from 'node:path';
import Ajv from 'ajv';
import { expect, it } from 'vitest';
import { defineWardrobeSchema } from '../../../scripts/wardrobe-schema.mjs';
import { MANIFEST_OPTIONS } from '../../../src/wardrobe/manifest-options.js';
import { folderOf, listFiles, readJson } from '../../support/batches.js';
import { ROOT, run, runOk, save, scratch } from '../../support/harness.js';

const SCHEMA = readJson(join(ROOT, 'schemas/wardrobe.schema.json'));
const fitsSchema = new Ajv({ allowUnionTypes: true, strictTypes: false }).compile(SCHEMA);
const BASE = { version: 1, skeleton: 'body.glb', outfits: { a: [] } };
const list = (manifest, ...flags) => run('wardrobe', save(scratch()('w.json'), manifest), '--list', flags);

it.each([
	[readJson(join(ROOT, 'fixtures/wardrobe.json')), /^winter\nportly\n/],
	[
		{ contents: 'face.glb', outfits: { a: null, 'b c': 'x.glb', ü: { contents: ['x.glb'] }, d: {} } },
		/^a\nb c\nü\nd\n$/,
	],
	[
		{ outfits: undefined, slots: { x: ['in\\p.glb', null], y: [], z: { q: ['1.glb', '2.glb'], r: null } } },
		/^p-q\np-r\nnone-q\nnone-r\n$/,
	],
])('takes %j, as the schema does', async (members, names) => {
	const manifest = JSON.parse(JSON.stringify({ ...BASE, ...members }));
	expect([await list(manifest), fitsSchema(manifest)]).toEqual([
		{ code: 0, err: '', out: expect.stringMatching(names) },
		true,
	]);
});

it.each([
	[{ version: undefined }, '/version: expected the version'],
	[{ version: 2, novelty: 1 }, '/version: this gltf-rig reads version 1'],
	[{ skeleton: undefined }, '/skeleton: expected a string'],
	[{ skeleton: '' }, "/skeleton: expected a file's path"],
	[{ outfits: undefined }, '/outfits: there is nothing to build'],
	[{ outfit: {} }, '/outfit: "outfit" is not known here. Did you mean "outfits"?'],
	[{ outfits: [] }, '/outfits: expected an object'],
	[{ outfits: { a: 3 } }, "/outfits/a: expected a file's path, or a list"],
	[{ outfits: { a: [null] } }, '/outfits/a/0: expected a string'],
	[{ outfits: { a: { content: [] } } }, '/outfits/a/content: "content" is not known here. Did you mean "contents"?'],
	[
		{ options: { maxDeviation: 1 } },
		'/options/maxDeviation: "maxDeviation" is not known here. Did you mean "max-deviation"?',
	],
	[{ options: { limit: 0 } }, '/options/limit: expected a whole number from 1 up'],
	[{ slots: { x: 'a.glb' } }, '/slots/x: expected a list of files'],
	[{ slots: { x: [['a.glb']] } }, '/slots/x/0: expected a string'],
	[{ slots: { x: ['a.glb', 'a.glb'] } }, '/slots/x/1: "a" would be written to the same file as /slots/x/0'],
	[{ slots: { x: { '..': null } } }, '/slots/x/..: ".." cannot be the name of a file'],
	...['../up', '/abs', 'a\\b', 'C:x', '', '.hidden', 'a\nb'].map((name) => [
		{ outfits: { [name]: [] } },
		'cannot be the name of a file',
	]),
])('refuses %j, as the schema does', async (members, message) => {
	const manifest = JSON.parse(JSON.stringify({ ...BASE, ...members }));
	const { code, err } = await list(manifest);
	expect([code, err, fitsSchema(manifest)]).toEqual([2, expect.stringContaining(message), false]);
	expect(err).toContain('w.json: /');
});

it('has the schema that its options give, which `npm run generate` writes', () => {
	expect(SCHEMA).toEqual(defineWardrobeSchema(MANIFEST_OPTIONS));
});

it('takes the same values for each option as the schema does', async () => {
	const { properties } = SCHEMA.definitions.options;
	const words = Object.values(properties).flatMap((each) => each.enum ?? []);
	const values = [
		true,
		-1,
		0,
		0.5,
		2,
		'',
		'x',
		[],
		['x'],
		[1],
		{ a: 1 },
		{ a: 'x' },
		{ a: '' },
		{ '': 1 },
		{ a: [1, 2, 3] },
	];
	const path = scratch();
	for (const flag of Object.keys(MANIFEST_OPTIONS)) {
		for (const value of new Set([...values, ...words, ['DEVIATION']])) {
			const manifest = { ...BASE, options: { [flag]: value } };
			const { code } = await run('wardrobe', save(path('w.json'), manifest), '--list');
			expect(code === 0, JSON.stringify(manifest.options)).toBe(fitsSchema(manifest));
		}
	}
});

it.each([
	[{ ...BASE, outfits: { a: [], A: [] } }, '/outfits/A: "A" would be written to the same file as /outfits/a'],
	[{ ...BASE, slots: { x: ['a.glb'] } }, '/slots: "a" would be written to the same file as /outfits/a'],
	[{ ...BASE, slots: { x: ['p-q.glb', 'p.glb'], y: ['r.glb', 'q-r.glb'] } }, 'the same file as another combination'],
	[{ ...BASE, outfits: { nul: [] } }, 'cannot be the name of a file'],
	[
		'{"version": 1, "skeleton": "a\\":", "slots": {"x": [{}, {"b": 1, "\\u0062": 2}]}}',
		'/slots/x/1/b: "b" appears twice',
	],
])('refuses names that would lose an outfit: %j', async (manifest, message) => {
	expect(await list(manifest)).toMatchObject({ code: 2, err: expect.stringContaining(message) });
});

it('stops runaway combinations before it makes them', async () => {
	const slotsOf = (count) => Object.fromEntries(Array.from({ length: count }, (_, slot) => [slot, ['a.glb', null]]));
	expect((await list({ ...BASE, slots: slotsOf(40) })).err).toContain(
		'make 1,099,511,627,776 outfits, and the limit is 10,000',
	);
	expect((await list({ ...BASE, slots: slotsOf(3) }, '--max-outfits', '7')).code).toBe(2);
	expect((await list({ ...BASE, slots: slotsOf(3) }, '--max-outfits', '8')).code).toBe(0);
});

it('lets no outfit replace an input', async () => {
	const manifest = { ...BASE, outfits: { a: [], Hat: [], b: ['hat.glb'] } };
	const path = folderOf({ 'body.glb': 'mannequin', 'hat.glb': 'hat', 'w.json': manifest });
	expect((await run('wardrobe', path('w.json'), '-o', path())).err).toContain(
		'/outfits/Hat: the outfit "Hat" would replace the input',
	);
	expect(listFiles(path())).toHaveLength(3);
});

it('reads a manifest as Windows saves it, with paths in another letter case', async () => {
	const options = { attach: { 'Art\\HAT.glb': 'Head' }, 'bone-map': 'Map.json' };
	const text = JSON.stringify({ version: 1, skeleton: '..\\Art\\Body.GLB', outfits: { a: [] }, options }, null, 2);
	const files = { 'art/body.glb': 'mannequin', 'sets/art/hat.glb': 'rover', 'sets/map.json': {} };
	const path = folderOf({ ...files, 'sets/w.json': Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le') });
	await runOk('wardrobe', path('sets/w.json'), '-o', path('out'), '--report', path('r.json'));
	expect(readJson(path('r.json')).items[0].reads).toEqual(
		['sets/w.json', ...Object.keys(files)].map((name) => path(name)),
	);
});
