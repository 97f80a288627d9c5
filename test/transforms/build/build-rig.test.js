import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { bakeArticulations, buildRig, mergeAvatar, repairRig, sortWeights, strictSkins } from '../../../src/index.js';
import { fixture, readGlb, readModel, runOk, save, scratch, toGlb, validatorErrors } from '../../support/harness.js';
import { deviationBetween } from '../../support/oracle.js';
import { accessor, chainRig, conflictRig, skinOf } from '../../support/rigs.js';

async function bytesOfCommand(...args) {
	const path = scratch();
	await runOk('build', ...args, '-o', path('out.glb'));
	return readFileSync(path('out.glb'));
}

async function build(document, options) {
	let report;
	await document.transform(buildRig({ ...options, onReport: (given) => (report = given) }));
	return { report, glb: Buffer.from(await toGlb(document)) };
}

const readAll = (...names) => Promise.all(names.map((name) => readModel(fixture(name))));

describe("gives the command's bytes", () => {
	it.each([
		[{}, []],
		[
			{ hide: 'triangles', morphs: { Belly: 1 }, weights: { limit: 2, refit: true }, strict: { bindPose: 'rest' } },
			['--hide', 'triangles', '--morph', 'Belly=1', '--limit', '2', '--refit', '--bind-pose', 'rest'],
		],
		[{ strict: false, weights: false, bake: true }, ['--no-strict', '--no-weights']],
	])('for the dressed mannequin with %j', async (options, flags) => {
		const names = ['mannequin', 'coat', 'hat', 'ponytail'];
		const [body, ...contents] = await readAll(...names);
		const { glb } = await build(body, { contents, encoder: sharp, ...options });
		expect(glb.equals(await bytesOfCommand(names.map(fixture), flags))).toBe(true);
	});

	it('for an articulated model on a mount', async () => {
		const [body, rover] = await readAll('mannequin', 'rover');
		const options = { attach: [{ document: rover, node: 'Head' }], bake: { values: { 'Arm.Bend': -20 } } };
		const flags = ['--attach', `${fixture('rover')}=Head`, '--set', 'Arm.Bend=-20'];
		expect((await build(body, options)).glb.equals(await bytesOfCommand(fixture('mannequin'), flags))).toBe(true);
	});

	it('for a file that needs repair, as does the chain of its steps', async () => {
		const { document, joints, addStrip } = chainRig();
		addStrip('Strip', skinOf(document, joints));
		const [primitive] = document.getRoot().listMeshes()[0].listPrimitives();
		joints[1].setRotation([0, 0, 0.5, 0.5]);
		primitive.setAttribute('NORMAL', accessor(document, 'VEC3', Array(12).fill([0, 3, 4])));
		const broken = await toGlb(document);
		const expected = await bytesOfCommand(save(scratch()('in.glb'), broken));
		const { glb, report } = await build(await readGlb(broken));
		const chain = [mergeAvatar(), repairRig(), bakeArticulations(), strictSkins(), sortWeights()];
		const chained = await toGlb(await (await readGlb(broken)).transform(...chain));
		expect([expected.equals(glb), expected.equals(chained)]).toEqual([true, true]);
		expect([(await validatorErrors(broken)).length, await validatorErrors(glb)]).toEqual([2, []]);
		expect(report.steps.repairRig.repairs).toEqual({ REPAIRED_ROTATIONS: 1, REPAIRED_NORMALS: 1 });
		expect(report.diagnostics.map(({ code }) => code)).toEqual(['REPAIRED_ROTATIONS', 'REPAIRED_NORMALS']);
	});
});

it('reports each step, what the lossy ones cost together, and each warning once', async () => {
	const input = await toGlb(conflictRig().document);
	const document = await readGlb(input);
	const seen = [];
	const { glb, report } = await build(document, { weights: { limit: 2, onReport: (each) => seen.push(each) } });
	expect(Object.keys(report.steps).join()).toBe('mergeAvatar,repairRig,bakeArticulations,strictSkins,sortWeights');
	expect(seen).toEqual([report.steps.sortWeights]);
	expect(report.deviation.maxRelative / (await deviationBetween(input, glb)).max).toBeCloseTo(1, 0.7);
	expect(report.diagnostics[0]).toMatchObject({ code: 'DEVIATION', severity: 'warning', option: 'conflicts' });
	expect(document.getLogger().warnings).toEqual(report.diagnostics.map(({ message }) => message));
});

it('reports no deviation where every step is exact', async () => {
	const { report } = await build(await readModel(fixture('mannequin')), { bake: false });
	expect(report).toMatchObject({ deviation: null, diagnostics: [] });
	expect(report.steps).not.toHaveProperty('bakeArticulations');
});

it.each([
	[{ weights: { limit: 1 }, maxDeviation: 1e-4 }, 'DEVIATION_EXCEEDED'],
	[{ weights: { limit: 1, maxDeviation: 1e-4 }, maxDeviation: 1 }, 'DEVIATION_EXCEEDED'],
	[{ bake: { values: { 'No.Stage': 1 } } }, 'UNKNOWN_NAME'],
	[{ strict: { conflicts: 'helpers', bindPose: 'rest' } }, 'USAGE'],
	[{ weights: { limt: 1 } }, 'USAGE'],
	[{ limit: 1 }, 'USAGE'],
	[{ encoder: undefined }, 'USAGE'],
])('changes nothing, and reports nothing, where it refuses %j', async (options, code) => {
	const [body, coat] = await readAll('mannequin', 'coat');
	const before = Buffer.from(await toGlb(body));
	await expect(build(body, { contents: [coat], encoder: sharp, ...options })).rejects.toMatchObject({ code });
	expect([before.equals(await toGlb(body)), body.getLogger().warnings]).toEqual([true, []]);
});

it('runs its steps once, and takes back an earlier step and its warning when a later one refuses', async () => {
	const input = await toGlb(conflictRig().document);
	const [document, starts, heard] = [await readGlb(input), [], []];
	const [logger, meshes] = [document.getLogger(), document.getRoot().listMeshes()];
	const refused = build(document, {
		strict: { onReport: (report) => heard.push(report) },
		weights: { limit: 1, maxDeviation: 0 },
		onProgress: ({ step }) => step !== starts.at(-1) && starts.push(step),
	});
	await expect(refused).rejects.toMatchObject({ code: 'DEVIATION_EXCEEDED' });
	expect(starts.filter((step) => step === 'strictSkins')).toHaveLength(1);
	expect([heard, logger.warnings, document.getLogger() === logger]).toEqual([[], [], true]);
	expect(
		document
			.getRoot()
			.listMeshes()
			.every((mesh, index) => mesh === meshes[index]),
	).toBe(true);
	expect(Buffer.from(await toGlb(document)).equals(await toGlb(await readGlb(input)))).toBe(true);
	// The document is still fit for work.
	expect((await build(document, {})).glb.equals((await build(await readGlb(input), {})).glb)).toBe(true);
});
