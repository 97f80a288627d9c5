import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { takeShard } from '../../../src/batch/shard.js';
import { folderOf, hashOf, listFiles, readJson, saveTextured, snapshot } from '../../support/batches.js';
import { fixture, ROOT, readModel, run, runOk, scratch } from '../../support/harness.js';

const ART = { 'art/a.glb': 'mannequin', 'art/deep/b.GLB': 'rover', 'art/deep/c.vrm': 'ponytail', 'art/notes.txt': 'x' };

it('gives the bytes of single runs, and the same words and report, at any --jobs', async () => {
	const path = folderOf(ART);
	const expected = {};
	for (const name of ['a.glb', 'deep/b.GLB', 'deep/c.vrm']) {
		await runOk('weights', path('art', name), '--limit', '1', '-o', path('single', name));
		expected[name] = hashOf(path('single', name));
	}
	const seen = [];
	for (const jobs of [[], ['--jobs', '1'], ['--jobs', '3']]) {
		const out = scratch();
		const result = await runOk(
			'weights',
			path('art/**'),
			'--limit',
			'1',
			jobs,
			'-o',
			out(),
			'--report',
			path('r.json'),
		);
		expect(snapshot(out())).toEqual(expected);
		seen.push(JSON.stringify([result, readJson(path('r.json'))]).replaceAll(out(), 'OUT'));
	}
	expect(seen).toEqual([seen[0], seen[0], seen[0]]);
	expect(seen[0]).toContain('3 files: 3 written (3 with warnings).');
});

it.each([
	[['bake', '--set', 'Arm.Bend=5'], 'rover', 'bakeArticulations'],
	[['strict'], 'rover', 'strictSkins'],
	[['pose', '--time', '0.3'], 'mannequin', 'bakePose'],
	[['clips', 'extract'], 'mannequin', 'extractClips'],
	[['clips', 'remove'], 'mannequin', 'removeClips'],
	[['clips', 'rename', '--to', 'Stroll'], 'mannequin', 'renameClip'],
	[['clips', 'trim', '--end', '0.5'], 'mannequin', 'trimClips'],
	[['clips', 'in-place'], 'mannequin', 'inPlaceClips'],
	[['clips', 'root-motion'], 'mannequin', 'rootMotionClips'],
	[['clips', 'loop'], 'mannequin', 'loopClips'],
	[['clips', 'mirror'], 'mannequin', 'mirrorClips'],
	[['clips', 'ground'], 'mannequin', 'groundClips'],
])('%j takes a batch, and reports its transform', async (command, name, transform) => {
	const path = folderOf({ 'a.glb': name, 'b.glb': name });
	await runOk(command, path('a.glb'), '-o', path('single.glb'));
	await runOk(command, path('a.glb'), path('b.glb'), '-o', path('out'), '--report', path('r.json'));
	expect(snapshot(path('out'))).toEqual({ 'a.glb': hashOf(path('single.glb')), 'b.glb': hashOf(path('single.glb')) });
	expect(readJson(path('r.json')).items.map(({ reports }) => Object.keys(reports))).toEqual([[transform], [transform]]);
});

it('converts scenes, extracts and embeds sidecars, and splits each model into its own folder', async () => {
	const path = folderOf({ 'in/a.glb': 'rover', 'in/b.glb': 'rover' });
	await runOk('convert', join(ROOT, 'fixtures/scenes/r*.json'), '-o', path('scenes'));
	expect(listFiles(path('scenes'))).toEqual(['range.glb']);
	await runOk('gmdf', 'extract', path('in/*'), '-o', path('sidecars'));
	expect(listFiles(path('sidecars'))).toEqual(['a.gmdf', 'b.gmdf']);
	await runOk('gmdf', 'extract', path('in/*'), '--format', 'glb', '-o', path('plain'));
	await runOk('gmdf', 'embed', path('plain/*'), '-o', path('whole'));
	expect([listFiles(path('plain')).length, listFiles(path('whole'))]).toEqual([4, ['a.glb', 'b.glb']]);
	await runOk('merge', fixture('mannequin'), fixture('coat'), '-o', path('dressed/one.glb'));
	await runOk('split', path('dressed/one.glb'), '-o', path('single'));
	await runOk('split', path('dressed/*.glb'), '-o', path('parts'));
	expect(snapshot(path('parts/one'))).toEqual(snapshot(path('single')));
});

describe('inputs', () => {
	it.each([
		['art/a.*', 'out', ['a.glb']],
		['art/a.glb', 'out/', ['a.glb']],
		['art/a.glb', 'there', ['a.glb']],
		['art/**/*.glb', 'out', ['a.glb', 'deep/b.GLB']],
		['art/*/*.{glb,vrm}', 'out', ['deep/b.GLB', 'deep/c.vrm']],
		['odd [v2]/*', 'out', ['x (1).glb', 'x1.glb', 'x[1].glb']],
		['odd [v2]/x[1].glb', 'out/', ['x[1].glb']],
		['odd [v2]/x (1)*', 'out', ['x (1).glb']],
		['odd [v2]/!(x1).glb', 'out', ['x (1).glb', 'x[1].glb']],
	])('%s -o %s is a batch', async (input, folder, names) => {
		const odd = { 'odd [v2]/x[1].glb': 'hat', 'odd [v2]/x1.glb': 'hat', 'odd [v2]/x (1).glb': 'hat' };
		const path = folderOf({ ...ART, ...odd });
		mkdirSync(path('there'));
		expect((await runOk('convert', path(input), '-o', path(folder))).out).toContain(`${names.length} written.`);
		expect(listFiles(path(folder))).toEqual(names);
	});

	it('leave out what an earlier run wrote, and a file that is named twice is done once', async () => {
		const path = folderOf(ART);
		for (let turn = 0; turn < 2; turn++)
			expect((await runOk('convert', path('art/**/*.glb'), path('art/a.glb'), '-o', path('art/out'))).out).toContain(
				'2 files',
			);
		expect(listFiles(path('art/out'))).toEqual(['a.glb', 'deep/b.GLB']);
	});

	it('may be replaced by their own outputs', async () => {
		const path = folderOf({ 'a.glb': 'mannequin', 'b.glb': 'ponytail' });
		await runOk('clips', 'remove', path('*.glb'), '-o', path());
		for (const name of ['a.glb', 'b.glb']) expect((await readModel(path(name))).getRoot().listAnimations()).toEqual([]);
	});

	it.each([
		[['one/a.glb', 'none/*.glb'], 'out', /none\/\*\.glb: matches no file/],
		[['one/a.glb', 'two/A.glb'], 'out', /would be written for both .*glob in quotes/],
		[['one/b.dae', 'one/b.glb'], 'out', /would be written for both .*Rename one/],
		[['one/*.dae', '*/b.glb'], 'one', /matches only files in the output folder/],
		[['one/b.dae', 'on*/b.glb'], 'linked', /matches only files in the output folder/],
		[['one/b.dae', 'alias.glb'], 'linked', /alias.glb: is an input, and the output of .* would replace it/],
		[['one/*.glb'], 'out.glb', /-o is a folder/],
		[['one/a.glb'], 'out', /or in a slash if it is a folder/],
		[['one/*.glb'], 'notes', /is a file, and -o must be a folder/],
	])('%j -o %s is refused before any work', async (inputs, folder, message) => {
		const path = folderOf({ 'one/a.glb': 'hat', 'two/A.glb': 'hat', 'one/b.dae': '', 'one/b.glb': 'hat', notes: '' });
		symlinkSync(path('one'), path('linked'));
		symlinkSync(path('one/b.glb'), path('alias.glb'));
		const before = snapshot(path());
		const result = await run(
			'convert',
			inputs.map((input) => path(input)),
			'-o',
			path(folder),
		);
		expect(result).toEqual({ code: 2, out: '', err: expect.stringMatching(message) });
		expect(snapshot(path())).toEqual(before);
	});

	it('are never a batch for build', async () => {
		const path = folderOf(ART);
		expect(await run('build', path('art/*.glb'), '-o', path('x.glb'))).toMatchObject({ code: 2, out: '' });
		expect(await run('build', path('art/a.glb'), '-o', path('art'))).toMatchObject({ code: 2, out: '' });
	});
});

it.each(['1', '2'])(
	'goes on past a bad file, names each file, and exits with the highest code: --jobs %s',
	async (jobs) => {
		const path = folderOf({ 'a.glb': 'mannequin', 'b.glb': 'hat', 'c.glb': 'broken', 'd.glb': 'hat' });
		const flags = ['--limit', '1', '--fail-on-warning', '--jobs', jobs, '-o', path('out')];
		const { code, out, err } = await run('weights', path('*.glb'), flags);
		expect([code, listFiles(path('out'))]).toEqual([2, ['b.glb', 'd.glb']]);
		expect(
			err
				.trimEnd()
				.split('\n')
				.map((line) => line.split(': ').slice(0, 2)),
		).toEqual([
			['warning', path('a.glb')],
			['error', path('a.glb')],
			['error', path('c.glb')],
		]);
		expect(out).toContain(`4 files: 2 written, 1 refused ("${path('a.glb')}"), 1 failed ("${path('c.glb')}").`);
		expect((await run('weights', path('[ab].glb'), flags)).code).toBe(1);
	},
);

it('keeps apart the images of .gltf outputs that share a folder, as single runs in that order do', async () => {
	const path = scratch();
	// The first is the slowest, so that the others would overtake it.
	const names = ['mannequin', 'hat', 'ponytail', 'coat'];
	const inputs = names.map((name) => path(name, `${name}.gltf`));
	for (const [index, name] of names.entries()) {
		await saveTextured(inputs[index], name, 'glow.png', index);
		await runOk('weights', inputs[index], '--limit', '1', '-o', path('single', `${name}.gltf`));
	}
	for (let turn = 0; turn < 2; turn++) {
		await runOk('weights', inputs, '--limit', '1', '--jobs', '4', '-o', path('out'));
		expect(snapshot(path('out'))).toEqual(snapshot(path('single')));
	}
	await Promise.all(inputs.map((input) => runOk('convert', input, '-o', `${path('race')}/`)));
	for (const folder of ['out', 'race']) {
		const models = await Promise.all(names.map((name) => readModel(path(folder, `${name}.gltf`))));
		const marks = models.map((model) => model.getRoot().listMaterials()[0].getEmissiveTexture().getImage().at(-1));
		expect(marks).toEqual([0, 1, 2, 3]);
	}
});

describe('shards', () => {
	it('cover a batch exactly once, wherever it lies, and an empty one is a success', async () => {
		const names = [...'abcde'].map((letter) => `${letter}.glb`);
		const shares = async (inputsIn) => {
			const path = folderOf(Object.fromEntries(names.map((name) => [name, 'hat'])));
			const all = [];
			for (let index = 1; index <= 6; index++) {
				await runOk('convert', inputsIn(path), '--shard', `${index}/6`, '-o', path(`${index}`));
				all.push(existsSync(path(`${index}`)) ? listFiles(path(`${index}`)) : []);
			}
			return all;
		};
		const first = await shares((path) => path('*.glb'));
		expect(first.flat().sort()).toEqual(names);
		expect(await shares((path) => names.toReversed().map((name) => path(name)))).toEqual(first);
	});

	it('keep an item whatever else comes or goes', () => {
		const keys = fc.uniqueArray(fc.string(), { maxLength: 30 });
		fc.assert(
			fc.property(keys, fc.integer({ min: 1, max: 7 }), (all, count) => {
				const share = (items, index) => takeShard(items, String, { index: index + 1, count });
				const shares = Array.from({ length: count }, (_, index) => share(all, index));
				expect(shares.flat().sort()).toEqual(all.toSorted());
				expect(share(all.slice(1), 0)).toEqual(shares[0].filter((key) => key !== all[0]));
			}),
			{ seed: 11 },
		);
		// SHA-256 of "abc" starts with ba7816bf, which is 3128432319.
		expect(takeShard(['abc'], String, { index: 320, count: 1000 })).toEqual(['abc']);
	});

	it.each(['0/2', '3/2', '1', '1/0', 'a/b'])('refuse %s', async (text) => {
		expect(await run('check', fixture('hat'), '--shard', text)).toMatchObject({
			code: 2,
			err: expect.stringContaining('--shard takes I/N'),
		});
	});
});

it('checks globs, in workers and in shards, with the JSON of a list of files', async () => {
	const path = folderOf({ 'a.glb': 'coat', 'b.glb': 'broken', 'c.glb': 'hat', 'd.glb': 'rover' });
	const flags = ['--json', '--skeleton', fixture('rover')];
	const listed = await run(
		'check',
		[...'abcd'].map((name) => path(`${name}.glb`)),
		flags,
		'--jobs',
		'1',
	);
	const { files, unreadable } = JSON.parse(listed.out);
	expect([listed.code, files.map(({ errors }) => errors > 0), unreadable]).toEqual([
		2,
		[true, true, false],
		[{ file: path('b.glb'), code: 'FILE_MALFORMED', message: expect.stringContaining('is not glTF') }],
	]);
	expect(await run('check', path('*.glb'), flags, '--jobs', '2')).toEqual(listed);
	const { unreadable: unmatched } = JSON.parse((await run('check', path('*.vrm'), '--json')).out);
	expect(unmatched).toEqual([{ file: path('*.vrm'), code: 'FILE_UNREADABLE', message: 'matches no file.' }]);
	const shards = [];
	for (const shard of ['1/2', '2/2'])
		shards.push(...JSON.parse((await run('check', path('*.glb'), flags, '--shard', shard)).out).files);
	expect(shards.sort((a, b) => a.file.localeCompare(b.file))).toEqual(files);
});
