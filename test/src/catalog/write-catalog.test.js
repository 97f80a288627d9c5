import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { defineCatalogSchema } from '../../../scripts/catalog-schema.mjs';
import { CATALOG } from '../../../src/catalog/format.js';
import { writeCatalog } from '../../../src/index.js';
import { example, libraryOf } from '../../support/catalogs.js';
import {
	editFixture,
	editGlb,
	expectExact,
	fixture,
	jsonOf,
	nodeNamed,
	ROOT,
	readGlb,
	recorder,
	run,
	runOk,
	save,
	toGlb,
	validatorErrors,
} from '../../support/harness.js';
import { changeAxes, changeUnit, dressed, dropClips, exportOf, renameJoints } from '../../support/wardrobe.js';

const [BODY, COAT, HAT] = ['mannequin', 'coat', 'hat'].map((name) => readFileSync(fixture(name)));
const PLAIN_HAT = editFixture('hat', (json) => {
	for (const owner of [json, ...json.nodes]) delete owner.extensions;
	delete json.extensionsUsed;
});
const WITH_HAT = { 'body.glb': BODY, 'hats/felt.glb': HAT };
const listFiles = (folder) => readdirSync(folder, { recursive: true }).sort();

async function made(files, ...flags) {
	const library = libraryOf(files);
	const { code, out, err } = await library.make(...flags);
	expect(code, err).toBe(0);
	return { ...library, ...library.catalog(), out, err };
}

/** Of a picture: the share of opaque pixels that pass a test, and the share that are pale. */
async function sharesOf(picture, test) {
	const data = await sharp(picture).resize(64).ensureAlpha().raw().toBuffer();
	const pixels = Array.from({ length: data.length / 4 }, (_, at) => [...data.subarray(at * 4, at * 4 + 4)]);
	const shareOf = (pick) => pixels.filter(pick).length / pixels.length;
	return [shareOf((each) => each[3] > 250 && test(...each)), shareOf(([, , , alpha]) => alpha > 90 && alpha < 130)];
}

describe('a site', () => {
	it('describes each file as its schema says, with a copy and a picture', async () => {
		const files = { ...WITH_HAT, 'tops/long_coat.glb': COAT, 'clips/wave.glb': example('clips/wave') };
		const site = await made({ ...files, 'tops/about.json': { name: 'Upper body' } }, '--title', 'Shop');
		expect([site.err, site.out]).toEqual(['', expect.stringContaining('1 skeleton, 2 items, 2 slots, 1 clip file')]);
		const schema = JSON.parse(site.read(site.$schema));
		expect(schema).toEqual(defineCatalogSchema(CATALOG));
		const validate = new Ajv().compile(schema);
		expect([validate(site.catalog()), validate({ ...site.catalog(), version: 2 })]).toEqual([true, false]);

		const [hat, coat] = site.items;
		const { meshes, accessors } = jsonOf(COAT);
		expect(site).toMatchObject({
			version: 1,
			title: 'Shop',
			slots: [{ name: 'Hats' }, { id: 'tops', name: 'Upper body' }],
		});
		expect(site.skeletons).toMatchObject([{ id: 'body', facing: 0, outfit: ['hats/felt', 'tops/long_coat'] }]);
		expect(coat).toMatchObject({
			name: 'Long coat',
			skeleton: 'body',
			slot: 'tops',
			license: 'MIT',
			morphs: ['Belly'],
		});
		expect(coat.hides.map(({ id, name }) => `${id} ${name}`)).toEqual(['2 torso', '3 left arm', '4 right arm']);
		expect(coat.triangles).toBe(accessors[meshes[0].primitives[0].indices].count / 3);
		expect(site.clips).toMatchObject([{ skeleton: 'body', animations: [{ name: 'Wave', seconds: 2 }] }]);
		for (const { file, bytes } of [...site.skeletons, ...site.items, ...site.clips]) {
			expect([site.read(file).length, await validatorErrors(site.read(file))]).toEqual([bytes, []]);
		}
		const [isRed, isBlue] = [(r, g, b) => r > 1.8 * g && r > 1.8 * b, (r, _, b) => b > r + 40];
		const [[red, pale], [blue], [stray]] = await Promise.all(
			[
				[hat, isRed],
				[coat, isBlue],
				[coat, isRed],
			].map(([{ picture }, test]) => sharesOf(site.read(picture), test)),
		);
		expect(Math.min(red, blue)).toBeGreaterThan(0.1);
		expect(pale).toBeGreaterThan(0.05);
		expect(stray).toBe(0);
	});

	it('takes credits from the about file, the model and the folder, in that order, and puts them in the copy', async () => {
		const extras = { title: 'Own <b>', author: 'Ada', licence: 'CC0-1.0' };
		const credited = editFixture('hat', ({ asset }) => Object.assign(asset, { extras, copyright: '2031 Ada' }));
		const picture = await sharp({ create: { width: 8, height: 8, channels: 3, background: '#0f0' } })
			.png()
			.toBuffer();
		const { items, skeletons, err, read } = await made({
			'about.json': '\uFEFF{\r\n"author": "Guild"\r\n}',
			'body.glb': BODY,
			'hats/a.glb': credited,
			'hats/Bé #1.GLB': credited,
			'hats/bé #1.About.json': { author: 'Bo', tags: ['red'], worn: true, picture: 'green.png' },
			'hats/green.png': picture,
			'hats/gone.about.json': {},
		});
		expect([...skeletons, ...items].map(({ name, author, license }) => [name, author, license])).toEqual([
			['Body', 'Guild', null],
			['Own <b>', 'Ada', 'CC0-1.0'],
			['Own <b>', 'Bo', 'CC0-1.0'],
		]);
		expect(items[1]).toMatchObject({ tags: ['red'], file: expect.stringMatching(/^models\/be-1-\w{12}\.glb$/) });
		expect(skeletons[0].outfit).toEqual(['hats/Bé #1']);
		expect(jsonOf(read(items[1].file)).asset.copyright).toBe('Own <b> by Bo (CC0-1.0); 2031 Ada');
		expect((await sharesOf(read(items[1].picture), (r, g) => g > r + 200))[0]).toBe(1);
		expect(err.match(/[\w.]+(?=: )|\[\w+\]/g).filter((word) => word !== 'warning')).toEqual([
			...['gone.about.json', '[CATALOG_FILE_UNUSED]', 'body.glb', '[CATALOG_NO_LICENSE]'],
		]);
	});

	it("gives a skeleton the items below its folder, and all skeletons those that are nobody's", async () => {
		const turned = editFixture('mannequin', (json) => {
			json.scenes[0].nodes = [json.nodes.push({ rotation: [0, 1, 0, 0], children: json.scenes[0].nodes }) - 1];
		});
		const { items, skeletons } = await made({
			'elf/scene.glb': BODY,
			'elf/hats/felt.glb': HAT,
			'orc/scene.glb': turned,
			'face/round/eyes.glb': example('face/eyes'),
		});
		expect(skeletons.map(({ name, facing }) => [name, facing])).toEqual([
			['Elf', 0],
			['Orc', 180],
		]);
		expect(items.map(({ id, skeleton, slot }) => [id, skeleton, slot].join())).toEqual([
			'elf/hats/felt,elf/scene,hats',
			'face/round/eyes,elf/scene,face',
			'face/round/eyes,orc/scene,face',
		]);
		expect(items[1].file).toBe(items[2].file);
	});

	it("puts an ordinary export of another convention, and a plain prop, on the body's own bones", async () => {
		const whole = await dressed('coat', 'ponytail');
		const garment = await exportOf(whole, 'Coat');
		dropClips(garment);
		changeAxes(garment);
		changeUnit(garment, 100);
		renameJoints(garment, (name) => `mixamorig:${name}`);
		const body = await toGlb(await exportOf(await dressed(), 'Body'));
		const { items, path, err, read } = await made({
			'body.glb': body,
			'coat.glb': await toGlb(garment),
			'hats/plain.glb': PLAIN_HAT,
			'hats/plain.about.json': { attach: 'Head' },
		});
		expect(err).toBe('');
		expect(items).toMatchObject([{ id: 'coat', slot: null }, { slot: 'hats' }]);
		const { nodes, meshes } = jsonOf(read(items[0].file));
		expect(meshes.map(({ name }) => name)).toEqual(['Coat']);
		expect(nodes.find(({ name }) => name === 'Hips').translation[1]).toBeCloseTo(0.94, 6);
		const [skeleton, hat] = [path('library/body.glb'), `${path('library/hats/plain.glb')}=Head`];
		await runOk('merge', skeleton, path('library/coat.glb'), '--attach', hat, '-o', path('direct.glb'));
		await runOk('merge', skeleton, ...items.map(({ file }) => path('site', file)), '-o', path('copied.glb'));
		await expectExact(readFileSync(path('direct.glb')), readFileSync(path('copied.glb')));
	});
});

describe('a review', () => {
	it('repairs the copy with a warning, which --fail-on-warning refuses', async () => {
		const document = await readGlb(COAT);
		const weights = document.getRoot().listMeshes()[0].listPrimitives()[0].getAttribute('WEIGHTS_0');
		weights.setArray(weights.getArray().map((weight) => 0.88 * weight));
		const library = libraryOf({ 'body.glb': BODY, 'tops/coat.glb': await toGlb(document) });
		const { code, err } = await library.make('--fail-on-warning');
		expect([code, existsSync(library.path('site'))]).toEqual([1, false]);
		expect(err).toMatch(
			/coat.glb: these errors are repaired in the site's copy: WEIGHTS_NOT_NORMALIZED.*CATALOG_REPAIRED/,
		);
		const { catalog, diagnostics } = await writeCatalog(library.path('library'), library.path('site'), {
			logger: recorder(),
		});
		expect([catalog, diagnostics.map(({ code }) => code)]).toEqual([library.catalog(), ['CATALOG_REPAIRED']]);
		const copy = (await readGlb(library.read(catalog.items[0].file))).getRoot().listMeshes()[0].listPrimitives()[0];
		expect(
			copy
				.getAttribute('WEIGHTS_0')
				.getElement(0, [])
				.reduce((a, b) => a + b),
		).toBeCloseTo(1, 6);
	});

	it('tells of every bad file in one run, and leaves the site as it was', async () => {
		const library = await made(WITH_HAT);
		const before = [listFiles(library.path('site')), library.catalog()];
		const lanky = await exportOf(await dressed('coat'), 'Coat');
		nodeNamed(lanky, 'LeftLowerArm').setTranslation([0.5, 0, 0]);
		const skin = nodeNamed(lanky, 'Coat').getSkin();
		for (const [slot, joint] of skin.listJoints().entries())
			if (/Left(LowerArm|Hand)/.test(joint.getName())) skin.getInverseBindMatrices().getArray()[16 * slot + 12] -= 0.22;
		library.put({
			'tops/lanky.glb': await toGlb(lanky),
			'hats/cut.glb': HAT.subarray(0, 900),
			'hats/loose.glb': PLAIN_HAT,
			'hats/rough.glb': editFixture('hat', ({ materials }) => (materials[0].pbrMetallicRoughness.roughnessFactor = 7)),
			'hats/tail.glb': editFixture('hat', ({ nodes }) => (nodes[0].extensions.gl_avatar.root = 'tail')),
			'clips/other.glb': editGlb(example('clips/wave'), ({ nodes }) =>
				nodes.map((node, at) => (node.name = `Fin${at}`)),
			),
		});
		const { code, err } = await library.make('--report', library.path('report.json'));
		const lines = err.trim().split('\n');
		expect([code, lines.length], err).toEqual([1, 7]);
		expect(lines.map((line) => /(\w+)\.glb.*\[(\w+)\]$/.exec(line).slice(1).join(' '))).toEqual([
			'cut FILE_MALFORMED',
			'loose AVATAR_LINK',
			'rough VALIDATOR_VALUE_NOT_IN_RANGE',
			'tail AVATAR_LINK',
			'lanky AVATAR_LINK',
			'other UNKNOWN_NAME',
			'cut CATALOG_REFUSED',
		]);
		expect(lines[1]).toContain('Name a bone with "attach" in "loose.about.json"');
		const [{ diagnostics }] = JSON.parse(readFileSync(library.path('report.json'))).items;
		expect(diagnostics[3]).toMatchObject({ code: 'CATALOG_FINDING', pointer: '/nodes/0/extensions/gl_avatar/root' });
		expect([listFiles(library.path('site')), library.catalog()]).toEqual(before);
	});

	it('goes on after a bad about file and a repeated id, and names a model of a format that it does not read', async () => {
		const library = libraryOf({
			...WITH_HAT,
			'hats/about.json': '{"name": "Hats",}',
			'hats/cut.glb': HAT.subarray(0, 900),
			'hats/felt.gltf': '{}',
			'hats/loose.glb': PLAIN_HAT,
			'hats/loose.about.json': { atach: 'Head' },
			'hats/crown.OBJ': 'v 0 0 0',
			'sources/Felt.blend': 'BLENDER',
		});
		const { code, err } = await library.make();
		const findings = err.trim().split('\n').slice(0, -1);
		expect([code, ...findings.map((line) => /hats.([\w.]+):.*\[(\w+)\]$/.exec(line).slice(1).join(' '))]).toEqual([
			1,
			'about.json FILE_MALFORMED',
			'felt.gltf AMBIGUOUS_NAME',
			'loose.about.json UNKNOWN_NAME',
			'crown.OBJ CATALOG_FILE_UNUSED',
			'cut.glb FILE_MALFORMED',
		]);
	});

	it.each([
		[{ 'hats/felt.glb': HAT }, 2, /library: has no skeleton/],
		[{}, 2, /library: has no \.gltf/],
		[{ ...WITH_HAT, 'hats/Felt.gltf': '{}' }, 1, /has the same id as/],
		[{ ...WITH_HAT, 'about.json': { licence: 'MIT' } }, 1, /about.json: \/licence: .*Did you mean "license"/],
		[{ ...WITH_HAT, 'body.about.json': { tags: 'red' } }, 1, /body.about.json: \/tags: /],
		[
			{ 'body.glb': BODY, 'body.about.json': { picture: '../own.png' }, '../own.png': 'x' },
			1,
			/outside the catalog's folder/,
		],
	])('refuses a folder that is not in order (%#)', async (files, exitCode, message) => {
		const library = libraryOf(files);
		const { code, err } = await library.make();
		expect([code, err, existsSync(library.path('site'))]).toEqual([exitCode, expect.stringMatching(message), false]);
	});
});

describe('writing', () => {
	it("replaces an earlier site, without its withdrawn items and with all of its owner's files", async () => {
		const library = await made({ ...WITH_HAT, 'face/eyes.glb': example('face/eyes') });
		const [eyes, hat] = library.items;
		for (const name of ['CNAME', 'models/mine.glb', eyes.picture]) save(library.path('site', name), 'mine');
		rmSync(library.path('library/face'), { recursive: true });
		await library.make();
		expect(library.catalog().items).toEqual([hat]);
		expect(existsSync(library.path('site', eyes.file))).toBe(false);
		for (const name of ['CNAME', 'models/mine.glb', eyes.picture]) expect(String(library.read(name))).toBe('mine');
	});

	it("replaces nobody's page, and writes nothing where one file cannot be written", async () => {
		const { path, make } = libraryOf({ 'body.glb': BODY });
		mkdirSync(path('site'));
		writeFileSync(path('site/index.html'), 'mine');
		expect(await make()).toMatchObject({ code: 2, err: expect.stringMatching(/index.html: is in the way/) });
		rmSync(path('site/index.html'));
		writeFileSync(path('site/creator'), 'mine');
		expect(await make()).toMatchObject({ code: 2, err: expect.stringContaining('[WRITE_FAILED]') });
		expect(listFiles(path('site')).filter((name) => name.includes('.'))).toEqual([]);
		expect((await run('catalog', path('library'), '-o', path('library'))).err).toContain('among the source files');
	});

	it('passes over a site inside the folder, so that a second run changes nothing', async () => {
		const { path } = libraryOf({ 'body.glb': BODY });
		const contents = [];
		for (const _ of [1, 2]) {
			await runOk('catalog', path('library'), '-o', path('library/site'), '--depfile', path('site.d'));
			contents.push([listFiles(path('library/site')), readFileSync(path('library/site/catalog.json'), 'utf8')]);
		}
		expect(contents[1]).toEqual(contents[0]);
		expect(readFileSync(path('site.d'), 'utf8')).toMatch(/catalog.json:[^:]*about.json/);
		expect(readFileSync(path('library/site/index.html'))).toEqual(
			readFileSync(join(ROOT, 'src/catalog/page/index.html')),
		);
	});
});
