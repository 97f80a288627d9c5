import { readFileSync } from 'node:fs';
import { Document } from '@gltf-transform/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { addClips, extractClips, removeClips, renameClip, trimClips } from '../../../src/index.js';
import {
	expectExact,
	fixture,
	jsonOf,
	nodeNamed,
	readGlb,
	readModel,
	recorder,
	run,
	runOk,
	save,
	scratch,
	toGlb,
	validatorErrors,
} from '../../support/harness.js';
import { deviationAt } from '../../support/humanoids.js';
import { Oracle } from '../../support/oracle.js';
import {
	accessor,
	addChannel,
	chainRig,
	meshOf,
	randomFrom,
	rotation,
	SEEDED,
	seeds,
	skinOf,
} from '../../support/rigs.js';
import { changeAxes, dropClips, renameJoints } from '../../support/wardrobe.js';

const MANNEQUIN = fixture('mannequin');
const clipNames = (glb) => jsonOf(glb).animations.map(({ name }) => name);

async function mannequin(...edits) {
	const document = await readModel(MANNEQUIN);
	for (const edit of edits) edit(document);
	return document;
}

async function add(document, options) {
	const logger = recorder();
	await document.setLogger(logger).transform(addClips(options));
	return { glb: await toGlb(document), warnings: logger.warnings };
}

/** A mesh named Face, each of whose targets moves it along the axis that it is named after. */
function face(nodeName, targets) {
	const document = new Document();
	const corners = [
		[0, 0, 0],
		[1, 0, 0],
		[0, 1, 0],
	];
	const mesh = meshOf(document, 'Face', corners);
	for (const name of targets) {
		const deltas = corners.map(() => ['x', 'y', 'z'].map((axis) => Number(axis === name)));
		mesh
			.listPrimitives()[0]
			.addTarget(document.createPrimitiveTarget(name).setAttribute('POSITION', accessor(document, 'VEC3', deltas)));
	}
	const node = document.createNode(nodeName).setMesh(mesh);
	document.createScene().addChild(node);
	return { document, node, mesh };
}

describe('clips extract, remove and add', () => {
	it('give the model back', async () => {
		const path = scratch();
		await runOk('clips', 'extract', MANNEQUIN, '-o', path('walk.glb'));
		await runOk('clips', 'remove', MANNEQUIN, '-o', path('bare.glb'));
		const { err } = await runOk('clips', 'add', path('bare.glb'), path('walk.glb'), '-o', path('again.glb'));
		const [walk, bare, again] = ['walk', 'bare', 'again'].map((name) => readFileSync(path(`${name}.glb`)));
		expect(['meshes', 'materials', 'images'].filter((key) => key in jsonOf(walk))).toEqual([]);
		expect(await validatorErrors(walk)).toEqual([]);
		expect(jsonOf(bare).animations).toBeUndefined();
		// The mesh's eight and the inverse bind matrices.
		expect(jsonOf(bare).accessors).toHaveLength(9);
		expect(err).not.toContain('warning');
		expect(clipNames(again)).toEqual(['Walk']);
		await expectExact(readFileSync(MANNEQUIN), again);
	});

	it('keep a constant track, which holds a bone away from its rest', async () => {
		const source = await mannequin(dropClips, (document) =>
			addChannel(
				document,
				document.createAnimation('Hold'),
				nodeNamed(document, 'Spine'),
				'rotation',
				[0, 1],
				[rotation(1, 0, 0), rotation(1, 0, 0)],
			),
		);
		const original = await toGlb(source);
		const { glb } = await add(await mannequin(dropClips), { sources: [await source.transform(extractClips())] });
		await expectExact(original, glb);
	});

	it('remove only the chosen clip, and spare keys that another shares', async () => {
		const document = await mannequin();
		const [walk] = document.getRoot().listAnimations();
		const copy = document.createAnimation('Copy');
		for (const channel of walk.listChannels()) {
			const sampler = channel.getSampler().clone();
			copy.addSampler(sampler).addChannel(channel.clone().setSampler(sampler));
		}
		const glb = await toGlb(await document.transform(removeClips({ clips: ['Walk'] })));
		expect(clipNames(glb)).toEqual(['Copy']);
		await expectExact(readFileSync(MANNEQUIN), glb);
	});

	it('refuse to extract clips that move no node', async () => {
		const document = await mannequin();
		for (const channel of document.getRoot().listAnimations()[0].listChannels()) channel.setTargetNode(null);
		await expect(document.transform(extractClips())).rejects.toThrow(/move no node/);
	});
});

describe('clips add', () => {
	it('names a clip after its file where its name is taken or says nothing', async () => {
		const path = scratch();
		const files = [];
		for (const [file, to] of Object.entries({ jump: 'mixamo.com', stroll: 'Walk', other: 'Run' }))
			files.push(save(path(`${file}.glb`), await toGlb(await (await mannequin()).transform(renameClip({ to })))));
		await runOk('clips', 'add', MANNEQUIN, files, '-o', path('out.glb'));
		expect(clipNames(readFileSync(path('out.glb')))).toEqual(['Walk', 'jump', 'stroll', 'Run']);
	});

	it('binds bones through a prefix, and through a map', async () => {
		const source = await mannequin((document) =>
			renameJoints(document, (name) => (name === 'Spine' ? 'Back' : `mixamorig:${name}`)),
		);
		const { glb, warnings } = await add(await mannequin(dropClips), { sources: [source], boneMap: { Back: 'Spine' } });
		expect(warnings).toEqual([]);
		await expectExact(readFileSync(MANNEQUIN), glb);
	});

	it('refuses a key of the map that is in no source, and takes one that is in some', async () => {
		const sources = [await mannequin(), await mannequin((document) => nodeNamed(document, 'Spine').setName('Back'))];
		await expect(add(await mannequin(), { sources, boneMap: { Bakc: 'Spine' } })).rejects.toThrow(/"Bakc".*"Back"/);
		const { glb } = await add(await mannequin(), { sources, boneMap: { Back: 'Spine' } });
		expect(jsonOf(glb).animations.map(({ channels }) => channels.length)).toEqual([15, 15, 15]);
	});

	it('binds morph tracks by the names of the mesh and its targets', async () => {
		const source = face('Theirs', ['x', 'w', 'y']);
		addChannel(
			source.document,
			source.document.createAnimation('Talk'),
			source.node,
			'weights',
			[0, 1],
			[0, 0, 0, 0.2, 0.9, 0.6],
		);
		const target = face('Ours', ['y', 'z', 'x']);
		target.mesh.setWeights([0, 0.25, 0]);
		const extracted = await readGlb(await toGlb(await source.document.transform(extractClips())));
		const { glb, warnings } = await add(target.document, { sources: [extracted] });
		const [{ positions }] = (await Oracle.load(glb)).pose({ clip: 0, time: 0.5 }).deform();
		expect(positions[0].toArray()).toEqual([0.1, 0.3, 0.25].map((value) => expect.closeTo(value, 6)));
		expect(warnings).toEqual([expect.stringContaining('morph targets "w"')]);
	});

	it.each([
		['another rest pose', changeAxes, /rest pose differs.*retarget/],
		[
			'few bones in common',
			(document) => renameJoints(document, (name) => (name === 'Hips' ? name : `${name}Q`)),
			/are dropped.*"SpineQ".*retarget/,
		],
	])('warns of %s, and points to retarget', async (_, edit, warning) => {
		const { warnings } = await add(await mannequin(), { sources: [await mannequin(edit)] });
		expect(warnings).toEqual([expect.stringMatching(warning)]);
	});

	it('refuses clips that move nothing of the model', async () => {
		await expect(add(await mannequin(), { sources: [chainRig().document] })).rejects.toThrow(/none of.*"J0"/);
	});
});

describe('clips rename', () => {
	it('renames by place, and refuses a name that is taken', async () => {
		const path = scratch();
		const two = save(path('two.glb'), (await add(await mannequin(), { sources: [await mannequin()] })).glb);
		await runOk('clips', 'rename', two, '--clip', '1', '--to', 'Run', '-o', path('out.glb'));
		expect(clipNames(readFileSync(path('out.glb')))).toEqual(['Walk', 'Run']);
		expect((await run('clips', 'rename', two, '--clip', '1', '--to', 'Walk', '-o', path('no.glb'))).err).toContain(
			'AMBIGUOUS_NAME',
		);
	});
});

describe('clips trim', () => {
	/** A chain whose tracks have few keys, at times of their own, so that the cuts fall between or outside them. */
	function sparseRig(interpolation, random) {
		const { document, joints, addStrip } = chainRig(3, { clip: false });
		addStrip('Strip', skinOf(document, joints));
		const clip = document.createAnimation('Wild');
		const vector = (length) => Array.from({ length }, () => random(-0.5, 0.5));
		for (const [index, times] of [[0, 3], [0.9, 1.4, 2.1], [2.9]].entries()) {
			for (const path of ['translation', 'rotation']) {
				const kind = times.length > 1 ? interpolation : 'LINEAR';
				const keys = times.flatMap(() => {
					const value = path === 'rotation' ? rotation(...vector(3)) : vector(3);
					return kind === 'CUBICSPLINE' ? [vector(value.length), value, vector(value.length)] : [value];
				});
				addChannel(document, clip, joints[index], path, times, keys, kind);
			}
		}
		return document;
	}

	it.each(['LINEAR', 'STEP', 'CUBICSPLINE'])('plays a span of %s tracks as it played', async (interpolation) => {
		const property = fc.asyncProperty(seeds, async (seed) => {
			const random = randomFrom(seed);
			const [document, start, end] = [sparseRig(interpolation, random), random(0, 1.3), random(1.5, 3)];
			const before = await toGlb(document);
			const after = await toGlb(await document.transform(trimClips({ start, end })));
			const pairs = [0, 0.03, 0.3, 0.55, 0.96, 1].map((share) =>
				[start, 0].map((from) => ({ clip: 0, time: from + share * (end - start) })),
			);
			expect((await deviationAt(before, after, pairs)).max).toBeLessThan(2e-5);
			expect((await Oracle.load(after)).clips[0].duration).toBeCloseTo(end - start, 5);
			expect(await validatorErrors(after)).toEqual([]);
		});
		await fc.assert(property, { ...SEEDED, numRuns: 12 });
	});

	it('reads its span from the command line, and stops at the end of the clip', async () => {
		const out = scratch()('out.glb');
		await runOk('clips', 'trim', MANNEQUIN, '--start', '0.25', '--end', '9', '-o', out);
		expect((await Oracle.load(readFileSync(out))).clips[0].duration).toBe(0.75);
	});

	it.each([
		[{ start: 0.5, end: 0.5 }, /end after it/],
		[{ start: 1 }, /"Walk" ends at 1 s/],
	])('refuses %j', async (span, message) => {
		await expect((await mannequin()).transform(trimClips(span))).rejects.toThrow(message);
	});
});
