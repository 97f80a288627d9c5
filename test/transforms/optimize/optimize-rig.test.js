import { readFileSync, statSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { optimizeRig } from '../../../src/index.js';
import {
	editFixture,
	expectStrict,
	fixture,
	jsonOf,
	readGlb,
	recorder,
	run,
	runOk,
	save,
	scratch,
	toGlb,
	validatorErrors,
} from '../../support/harness.js';
import { optimized, triangleDeviation } from '../../support/optimizing.js';
import { deviationBetween } from '../../support/oracle.js';
import { chainRig, conflictRig, skinOf } from '../../support/rigs.js';
import { modelOf, sheet } from '../../support/sheets.js';
import { surfaceDistanceBetween } from '../../support/surface-oracle.js';

const model = readFileSync(fixture('ponytail'));
const INSTANTS = [{}, { clip: 0, time: 0.31 }, { morph: 1 }];

it.each([
	['meshopt', ['EXT_meshopt_compression', 'KHR_mesh_quantization']],
	['draco', ['KHR_draco_mesh_compression']],
	['none', undefined],
])('writes a smaller file with %s, which three.js plays within the reported deviation', async (compress, required) => {
	const { glb, plain, json, report } = await optimized(model, { compress });
	expect(json.extensionsRequired).toEqual(required);
	expect(await validatorErrors(glb)).toEqual([]);
	expect(gzipSync(glb).length).toBeLessThan(0.9 * gzipSync(model).length);
	expect(report.totalDeviation).toBeLessThanOrEqual(5e-4);
	const seen = await triangleDeviation(model, plain, INSTANTS);
	expect(seen).toBeGreaterThan(5e-5);
	expect(seen).toBeLessThan(1.25 * report.totalDeviation);
});

it.each([
	[4, []],
	[5, [expect.objectContaining({ severity: 'note', message: expect.stringContaining('"Strip" have more than four') })]],
])('says whether three.js will draw all of %i influences', async (count, expected) => {
	const { document, joints, addStrip } = chainRig(count);
	addStrip('Strip', skinOf(document, joints));
	const { report } = await optimized(document);
	expect(report.diagnostics.filter(({ code }) => code === 'INFLUENCES_OVER_FOUR')).toEqual(expected);
});

it('packs the clips of a file without meshes, which then move a model by about as much', async () => {
	const file = scratch();
	await runOk('clips', 'extract', fixture('mannequin'), '-o', file('clips.glb'));
	const { out } = await runOk('optimize', file('clips.glb'), '-o', file('small.glb'));
	expect(out).toMatch(/^clips: (\d+) of \1 tracks and \d+ of \d+ keys remain$/m);
	expect(
		jsonOf(readFileSync(file('small.glb'))).bufferViews.map((view) => view.extensions.EXT_meshopt_compression.filter),
	).toContain('QUATERNION');
	save(
		file('bare.glb'),
		editFixture('mannequin', (json) => delete json.animations),
	);
	await runOk('clips', 'add', file('bare.glb'), file('small.glb'), '-o', file('again.glb'));
	const { max } = await deviationBetween(readFileSync(fixture('mannequin')), readFileSync(file('again.glb')));
	expect(max).toBeGreaterThan(5e-5);
	expect(max).toBeLessThan(5e-4);
});

describe('the allowance', () => {
	it('rounds nothing at 0, even where two skins conflict', async () => {
		const { source, glb, json } = await optimized(conflictRig().document, { maxDeviation: 0 });
		expect(json.skins).toHaveLength(1);
		expectStrict(json);
		expect(await triangleDeviation(source, glb)).toBeLessThan(1e-6);
	});

	it('reports a loss that was asked for, and refuses it only past a bound that was given', async () => {
		const { source, glb, report } = await optimized(conflictRig().document, { maxJoints: 2 });
		expect(report.deviation.maxRelative).toBeLessThan(5e-4);
		const seen = await surfaceDistanceBetween(source, glb);
		expect(seen).toBeGreaterThan(0.1);
		expect(report.totalDeviation * report.deviation.size).toBeGreaterThan(seen);

		const document = (await readGlb(source)).setLogger(recorder());
		const bytes = await toGlb(document);
		const refusal = document.transform(optimizeRig({ maxJoints: 2, maxDeviation: 1e-3 }));
		await expect(refusal).rejects.toMatchObject({ code: 'DEVIATION_EXCEEDED' });
		expect(await toGlb(document)).toEqual(bytes);
	});
});

describe('the command', () => {
	it("gives the library's bytes, and a table of before and after", async () => {
		const path = scratch()('out.glb');
		const { out, err } = await runOk('optimize', fixture('ponytail'), '-o', path);
		expect(readFileSync(path).equals((await optimized(model)).glb)).toBe(true);
		const kilobytes = (bytes) => `${(bytes / 1000).toFixed(1)} kB`;
		const sizes = [model.length, statSync(path).size, gzipSync(model).length, gzipSync(readFileSync(path)).length];
		expect(out + err).toMatch(new RegExp(`file +${sizes.map(kilobytes).join(' +')}\n`));
		expect(jsonOf(readFileSync(path)).animations).toHaveLength(jsonOf(model).animations.length);
	});

	it('does not warn that an input is decoded, and nor does a command that writes nothing', async () => {
		const path = scratch();
		const packed = save(path('in.glb'), (await optimized(model)).glb);
		await runOk('optimize', packed, '--fail-on-warning', '-o', path('out.glb'));
		expect((await runOk('diff', packed, packed)).err).toBe('');
		expect((await runOk('convert', packed, '-o', path('plain.glb'))).err).toContain('COMPRESSION_DROPPED');
	});

	it('has no advice on bones for --max-joints where there is no skin', async () => {
		const path = scratch();
		const box = save(path('in.glb'), await toGlb(modelOf(sheet(2))));
		expect((await runOk('optimize', box, '--max-joints', '4', '-o', path('out.glb'))).err).not.toContain('bones');
	});

	it('exits 1 for a loss past --max-deviation', async () => {
		const path = scratch();
		save(path('in.glb'), await toGlb(conflictRig().document));
		const { code, err } = await run(
			'optimize',
			path('in.glb'),
			'--max-joints',
			'1',
			'--max-deviation',
			'1e-3',
			'-o',
			path('out.glb'),
		);
		expect([code, err]).toEqual([1, expect.stringContaining('DEVIATION_EXCEEDED')]);
	});
});
