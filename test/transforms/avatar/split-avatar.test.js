import { readdirSync, readFileSync } from 'node:fs';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { splitAvatar } from '../../../src/index.js';
import { paintIds } from '../../../transforms/avatar/paint-ids.js';
import { finish } from '../../../transforms/base/work.js';
import { RigSnapshot } from '../../../transforms/rig/snapshot.js';
import {
	expectExact,
	expectStrict,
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
import { addChannel } from '../../support/rigs.js';
import { changeUnit, dressed, dropClips, exportOf, renameJoints } from '../../support/wardrobe.js';

async function splitAndBuild(glb, ...flags) {
	const path = scratch();
	const result = await runOk('split', save(path('in.glb'), glb), flags, '-o', path('parts'));
	const files = readdirSync(path('parts'));
	for (const file of files) expect(await validatorErrors(path('parts', file)), file).toEqual([]);
	const contents = files.filter((file) => file !== 'skeleton.glb').map((file) => path('parts', file));
	await runOk('build', path('parts', 'skeleton.glb'), contents, '-o', path('out.glb'));
	const built = readFileSync(path('out.glb'));
	expectStrict(jsonOf(built));
	await expectExact(glb, built);
	return { ...result, files, built, jsonIn: (file) => jsonOf(readFileSync(path('parts', file))) };
}

it('splits off every skinned mesh but the largest, a sub-skeleton with its share of the clip', async () => {
	const { files, jsonIn } = await splitAndBuild(await dressed('coat', 'hat', 'ponytail'));
	expect(files).toEqual(['Coat.glb', 'Ponytail.glb', 'skeleton.glb']);
	expect(jsonIn('skeleton.glb').extensions.gl_avatar).toEqual({
		type: 'skeleton',
		skins: { main: 0 },
		nodes: { Head: 4 },
	});
	expect(jsonIn('skeleton.glb').materials.map(({ name }) => name)).toEqual(['Wood', 'Felt']);
	expect(jsonIn('Coat.glb')).toMatchObject({
		nodes: [{ name: 'Coat' }],
		extensions: { gl_avatar: { type: 'skin', linkedSkeletons: [{ skeleton: 'main' }] } },
	});
	expect(jsonIn('Ponytail.glb')).toMatchObject({
		skins: [{ joints: { length: 3 } }],
		animations: [{ name: 'Walk', channels: { length: 3 } }],
	});
});

it('splits off a prop under a joint, at a place of a given name', async () => {
	const { jsonIn } = await splitAndBuild(await dressed('hat'), '--part', 'Hat', '--place', 'crown=Head');
	expect(jsonIn('Hat.glb').nodes[0].extensions.gl_avatar).toEqual({ root: 'crown' });
});

it('keeps the order of clips that are unnamed, or wholly in the part', async () => {
	const document = await readGlb(await dressed('coat'));
	const [walk] = document.getRoot().listAnimations();
	addChannel(document, walk.setName(''), nodeNamed(document, 'Coat'), 'weights', [0, 1], [0, 1]);
	addChannel(document, document.createAnimation('Breathe'), nodeNamed(document, 'Coat'), 'weights', [0, 3], [1, 0]);
	addChannel(
		document,
		document.createAnimation('Jump'),
		nodeNamed(document, 'Hips'),
		'translation',
		[0, 1],
		[0, 1, 0, 0, 2, 0],
	);
	const { built, err } = await splitAndBuild(await toGlb(document));
	expect([jsonOf(built).animations.map(({ name }) => name), err]).toEqual([
		['clip', 'Breathe', 'Jump'],
		expect.stringContaining('Clip 0 is now named "clip"'),
	]);
});

it('makes safe, distinct file names of any node names', async () => {
	const document = await readGlb(await dressed('coat', 'ponytail'));
	nodeNamed(document, 'Coat').setName('../a/b');
	nodeNamed(document, 'Ponytail').setName('Skeleton');
	expect((await splitAndBuild(await toGlb(document))).files).toEqual(['Skeleton_2.glb', '_._a_b.glb', 'skeleton.glb']);
});

it('leaves the document that it is given as it was', async () => {
	const document = await readGlb(await dressed('coat'));
	const before = await toGlb(document);
	expect((await splitAvatar(document, { bodyIds: 'auto', encoder: sharp })).contents).toHaveLength(1);
	expect(await toGlb(document)).toEqual(before);
});

it('turns a lone garment into content for a given skeleton file', async () => {
	const path = scratch();
	const original = await dressed('coat');
	const garment = await exportOf(original, 'Coat');
	dropClips(garment);
	changeUnit(garment, 100);
	renameJoints(garment, (name) => `mixamorig:${name}`);
	const { err } = await runOk(
		'split',
		save(path('coat.glb'), await toGlb(garment)),
		'--skeleton',
		fixture('mannequin'),
		'--hides',
		'Coat=torso,3',
		'-o',
		path('parts'),
	);
	expect([err, jsonOf(readFileSync(path('parts', 'Coat.glb'))).extensions.gl_avatar.visibility]).toEqual([
		'',
		[1, 1, 0, 0],
	]);
	await runOk('build', fixture('mannequin'), path('parts', 'Coat.glb'), '-o', path('out.glb'));
	await expectExact(original, readFileSync(path('out.glb')));
});

describe('body ids', () => {
	const split = async (document, options) => {
		const { skeleton, contents } = await splitAvatar(document, { bodyIds: 'auto', encoder: sharp, ...options });
		const names = skeleton.getRoot().getExtension('gl_avatar').getBodyPartNames();
		return { skeleton, names, hidden: contents.map(({ hiddenIds }) => hiddenIds.map((id) => names[id])) };
	};

	it("are each texel's strongest joint", async () => {
		const { skeleton, names } = await split(await readGlb(await dressed('coat')));
		const [primitive] = nodeNamed(skeleton, 'Body').getMesh().listPrimitives();
		const { data, info } = await sharp(primitive.getMaterial().getExtension('gl_avatar').getBodyIdTexture().getImage())
			.raw()
			.toBuffer({ resolveWithObject: true });
		const joints = nodeNamed(skeleton, 'Body').getSkin().listJoints();
		const read = (semantic, vertex) => primitive.getAttribute(semantic).getElement(vertex, []);
		const firm = [...Array(primitive.getAttribute('POSITION').getCount()).keys()].filter(
			(vertex) => read('WEIGHTS_0', vertex)[0] > 0.8,
		);
		const idAt = ([u, v]) =>
			data[(Math.floor(v * info.height) * info.width + Math.floor(u * info.width)) * info.channels];
		expect(firm.length).toBeGreaterThan(500);
		expect(firm.map((vertex) => names[idAt(read('TEXCOORD_0', vertex))])).toEqual(
			firm.map((vertex) => joints[read('JOINTS_0', vertex)[0]].getName()),
		);
	});

	it('hide what the coat covers wholly, and nothing that sticks out of it or under a ponytail', async () => {
		const {
			hidden: [coat, ponytail],
		} = await split(await readGlb(await dressed('coat', 'ponytail')));
		expect(coat).toEqual(expect.arrayContaining(['Spine', 'LeftUpperArm', 'RightUpperArm']));
		expect([coat.filter((name) => /Head|Hand|Leg|Foot|LowerArm/.test(name)), ponytail]).toEqual([[], []]);
	});

	it('hide nothing under a garment that can be seen through', async () => {
		const document = await readGlb(await dressed('coat'));
		document.getRoot().listMaterials()[1].setAlphaMode('BLEND');
		expect((await split(document)).hidden).toEqual([[]]);
	});

	it('warn of UVs that overlap', async () => {
		const logger = recorder();
		const document = (await readGlb(await dressed('coat'))).setLogger(logger);
		const uvs = nodeNamed(document, 'Body').getMesh().listPrimitives()[0].getAttribute('TEXCOORD_0');
		uvs.setArray(uvs.getArray().map((value) => value % 0.25));
		await split(document);
		expect(logger.warnings).toEqual([expect.stringMatching(/UVs of material "Wood" overlap/)]);
	});

	it("give a texel to the triangle that reads it, and not to a neighbour's gutter", async () => {
		const { instances, rig } = RigSnapshot.sharing(await readModel(fixture('mannequin')));
		const [{ primitive }] = instances;
		const [positions, uvs] = ['POSITION', 'TEXCOORD_0'].map((name) => primitive.getAttribute(name));
		const vertices = [...Array(uvs.getCount()).keys()];
		const head = vertices.filter((vertex) => positions.getElement(vertex, [])[1] > 1.7).slice(0, 3);
		const hand = vertices.filter((vertex) => positions.getElement(vertex, [])[0] > 0.82).slice(0, 3);
		for (const [column, corners] of [head, hand].entries())
			for (const [k, vertex] of corners.entries())
				uvs.setElement(vertex, [(column + (k === 1 ? 0.3 : 0.1)) / 8, (k === 2 ? 0.3 : 0.1) / 8]);
		primitive.getIndices().setArray(Uint16Array.from([...head, ...hand]));
		const { data } = finish(paintIds(instances, Uint8Array.from(rig.names.keys()), 8, 8)).pixels;
		expect([rig.names[data[0]], rig.names[data[4]]]).toEqual(['Head', 'LeftHand']);
	});

	it.each([
		['hide a part of one texel under the coat', false, [1]],
		['keep that part if the bare head reads the texel too', true, []],
	])('%s', async (_, isShared, hides) => {
		const document = await readGlb(await dressed('coat'));
		const [body] = nodeNamed(document, 'Body').getMesh().listPrimitives();
		const [positions, uvs] = ['POSITION', 'TEXCOORD_0'].map((name) => body.getAttribute(name));
		for (let vertex = 0; vertex < uvs.getCount(); vertex++) {
			const [x, y] = positions.getElement(vertex, []);
			const onHead = isShared && y > 1.6 ? [0.3 + 3 * x, 4 * (y - 1.6)] : [0, 0];
			uvs.setElement(vertex, y > 1.05 && y < 1.3 ? [100.5 / 512, 200.5 / 512] : onHead);
		}
		const pixels = Buffer.alloc(512 * 512 * 3);
		pixels[(200 * 512 + 100) * 3] = 1;
		const bodyIds = await sharp(pixels, { raw: { width: 512, height: 512, channels: 3 } })
			.png()
			.toBuffer();
		const path = scratch();
		const flags = ['--body-ids', save(path('ids.png'), bodyIds), '--hides', 'auto', '--report', path('report.json')];
		await runOk('split', save(path('in.glb'), await toGlb(document)), flags, '-o', path('out'));
		const [{ reports }] = JSON.parse(readFileSync(path('report.json'), 'utf8')).items;
		expect(reports.splitAvatar.contents[0].hides).toEqual(hides);
	});

	it('can be a painted image, and refuse a part that the body lacks', async () => {
		const path = scratch();
		const ids = save(path('ids.png'), (await readModel(fixture('mannequin'))).getRoot().listTextures()[1].getImage());
		const { built } = await splitAndBuild(await dressed('coat'), '--body-ids', ids, '--hides', 'Coat=2,3,4');
		expect(jsonOf(built).materials[0].alphaMode).toBe('MASK');
		expect(
			(await run('split', save(path('in.glb'), await dressed('coat')), '--hides', 'Coat=Tail', '-o', path('x'))).err,
		).toMatch(/"Tail" is neither.*nearest names are: "/);
	});
});

it("makes a look, which replaces a material's texture before the body is masked", async () => {
	const path = scratch();
	const painted = await readModel(fixture('mannequin'));
	const red = await sharp({ create: { width: 8, height: 8, channels: 3, background: '#c80000' } })
		.png()
		.toBuffer();
	painted.getRoot().listTextures()[0].setImage(red);
	await runOk('split', save(path('red.glb'), await toGlb(painted)), '--look', 'Wood', '-o', path('looks'));
	expect(await validatorErrors(path('looks', 'Wood.glb'))).toEqual([]);
	await runOk('merge', fixture('mannequin'), fixture('coat'), path('looks', 'Wood.glb'), '-o', path('out.glb'));
	const root = (await readModel(path('out.glb'))).getRoot();
	expect([root.listMaterials().map((material) => material.getName()), root.listTextures().length]).toEqual([
		['Wood', 'Coat'],
		1,
	]);
	const texels = await sharp(root.listMaterials()[0].getBaseColorTexture().getImage()).raw().toBuffer();
	expect([...texels.subarray(12, 20)]).toEqual([200, 0, 0, 255, 200, 0, 0, 0]);
	expect((await run('merge', fixture('rover'), path('looks', 'Wood.glb'), '-o', path('no.glb'))).err).toMatch(
		/material "Wood", but the files before it have: "Hull"/,
	);
});
