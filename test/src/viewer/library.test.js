import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { KHRDracoMeshCompression } from '@gltf-transform/extensions';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import {
	editFixture,
	expectExact,
	fixture,
	jsonOf,
	quietIO,
	ROOT,
	readGlb,
	readModel,
	runOk,
	save,
	scratch,
	toGlb,
} from '../../support/harness.js';
import { conflictRig } from '../../support/rigs.js';
import { body, RANGE, solid } from '../../support/scenes.js';
import { folderOf, saveByRename, serve } from '../../support/viewer.js';
import { dressed, exportOf } from '../../support/wardrobe.js';

const png = (background) =>
	sharp({ create: { width: 2, height: 2, channels: 3, background } })
		.png()
		.toBuffer();

/** What the page would get for the first model, or for the one of that label. */
async function show(server, { label, ...request } = {}) {
	const { files, first } = await server.call('list');
	const labelOf = (id) => files.find((file) => file.id === id)?.label;
	const model = label ? files.find((file) => file.label === label).id : first;
	const shown = await server.call('show', { model, hide: 'texture', ...request });
	const wardrobe = Object.fromEntries(shown.wardrobe.map(({ id, isWorn, error }) => [labelOf(id), error ?? isWorn]));
	const json = shown.models[0] && jsonOf(shown.models[0]);
	return { ...shown, files, labels: files.map((file) => file.label), model: labelOf(model), wardrobe, json };
}

const showFiles = async (inputs, request) => show(await serve(inputs), request);

describe('what goes with what', () => {
	it('finds the avatar of a folder, and lists the rest as models', async () => {
		const server = await serve([join(ROOT, 'fixtures')]);
		const shown = await show(server);
		expect(shown.labels.slice(0, 5)).toEqual(['coat.glb', 'hat.glb', 'mannequin.glb', 'ponytail.glb', 'rover.glb']);
		// The example catalog's items fit too, but have a skeleton file of their own.
		const worn = Object.keys(shown.wardrobe).filter((label) => shown.wardrobe[label]);
		expect([shown.model, worn]).toEqual(['mannequin.glb', ['coat.glb', 'hat.glb', 'ponytail.glb']]);
		expect(shown.wardrobe['beanie.glb']).toBe(false);
		for (const label of ['rover.glb', 'range.json', 'coat.glb']) {
			const alone = await show(server, { label });
			expect([alone.error, alone.wardrobe, alone.models.length]).toEqual([undefined, {}, 1]);
		}
	});

	it('takes named files in any order, each once, and keeps an unrelated rig apart', async () => {
		const shown = await showFiles(['coat', 'mannequin', 'rover', 'coat'].map(fixture));
		expect([shown.model, shown.labels.length, shown.wardrobe]).toEqual(['mannequin.glb', 3, { 'coat.glb': true }]);
	});

	it('wears one of two coats in a folder, tells them apart, and does not wear an export', async () => {
		const path = folderOf('mannequin');
		for (const season of ['summer', 'winter']) {
			mkdirSync(path(season));
			copyFileSync(fixture('coat'), path(season, 'Coat.GLB'));
		}
		await runOk('build', fixture('mannequin'), fixture('coat'), '-o', path('mannequin.build.glb'));
		const { model, wardrobe } = await showFiles([path()]);
		expect([model, wardrobe]).toEqual(['mannequin.glb', { 'summer/Coat.GLB': true, 'winter/Coat.GLB': false }]);
	});

	it('matches ordinary exports by their bones', async () => {
		const path = scratch();
		const whole = await dressed('coat');
		save(path('body.glb'), await toGlb(await exportOf(whole, 'Body')));
		const coat = await exportOf(whole, 'Coat');
		for (const clip of coat.getRoot().listAnimations()) clip.dispose();
		save(path('a-coat.glb'), await toGlb(coat));
		const found = await showFiles([path()]);
		expect([found.model, found.wardrobe]).toEqual(['body.glb', { 'a-coat.glb': false }]);
		const { json } = await showFiles([path('body.glb'), path('a-coat.glb')]);
		expect(json.meshes.map(({ name }) => name)).toEqual(['Body', 'Coat']);
	});

	it('does not offer a model and its optimized version to each other', async () => {
		const path = scratch();
		const [whole, small] = [path('whole.glb'), path('small.glb')];
		await runOk('build', fixture('mannequin'), fixture('coat'), '-o', whole);
		await runOk('optimize', whole, '--atlas', '--triangles', '600', '-o', small);
		expect(jsonOf(readFileSync(small)).meshes.length).toBe(1);
		const server = await serve([path()]);
		for (const label of ['whole.glb', 'small.glb']) expect((await show(server, { label })).wardrobe).toEqual({});
		expect((await showFiles([whole, small])).wardrobe).toEqual({});
	});

	it("wears a garment whose mesh has the name of the body's", async () => {
		const path = scratch();
		const whole = await dressed('coat');
		for (const name of ['Body', 'Coat']) {
			const part = await exportOf(whole, name);
			part.getRoot().listMeshes()[0].setName('Mesh');
			save(path(`${name}.glb`), await toGlb(part));
		}
		expect((await showFiles([path('Body.glb'), path('Coat.glb')])).wardrobe).toEqual({ 'Coat.glb': true });
	});

	it('does not wear a file that has only clips', async () => {
		const shown = await showFiles([join(ROOT, 'fixtures/catalog/clips/dance.glb'), fixture('mannequin')]);
		expect([shown.model, shown.wardrobe, shown.warnings]).toEqual(['mannequin.glb', {}, []]);
	});

	it('takes one shared name in another folder for chance', async () => {
		const path = scratch();
		for (const folder of ['hero', 'props']) mkdirSync(path(folder));
		copyFileSync(fixture('mannequin'), path('hero', 'hero.glb'));
		const lamp = editFixture('rover', ({ nodes }) => {
			nodes.find(({ name }) => name === 'Shoulder').name = 'Head';
		});
		save(path('hero', 'near.glb'), lamp);
		save(path('props', 'far.glb'), lamp);
		expect((await showFiles([path()])).wardrobe).toEqual({ 'near.glb': false });
	});

	it('leaves out a garment that does not fit, and says why', async () => {
		const path = folderOf('mannequin', 'ponytail');
		const misfit = editFixture('hat', ({ nodes }) => {
			nodes[0].extensions.gl_avatar.root = 'tail';
		});
		save(path('hat.glb'), misfit);
		const { error, wardrobe, steps } = await showFiles([path()]);
		expect(error).toBeUndefined();
		expect(wardrobe).toEqual({
			'hat.glb': expect.stringContaining('needs the attachment node "tail"'),
			'ponytail.glb': true,
		});
		expect(steps[0].inputs).toEqual([path('mannequin.glb'), path('ponytail.glb')]);
	});
});

describe('what is shown', () => {
	it('is the build, with its warnings, or on request the files as they are', async () => {
		const source = await toGlb(conflictRig().document);
		const path = scratch();
		const server = await serve([save(path('conflict.glb'), source)]);
		const [built, raw] = [await show(server), await show(server, { isRaw: true })];
		const exported = await server.call('export', { model: 0, hide: 'texture' });
		expect(built.warnings.join()).toContain('Bind conflict');
		expect(built.models[0].equals(exported.models[0])).toBe(true);
		await expectExact(source, raw.models[0]);
		expect(readdirSync(path())).toEqual(['conflict.glb']);
	});

	it.each(['conflict', 'rover'])('has the report of its command line, whatever the picture is of: %s', async (name) => {
		const path = folderOf('rover');
		save(path('conflict.glb'), await toGlb(conflictRig().document));
		const server = await serve([path(`${name}.glb`)]);
		const { out, err } = await runOk('build', path(`${name}.glb`), '-o', path('built.glb'));
		for (const isRaw of [true, false]) {
			const { summary, warnings } = await show(server, { isRaw });
			expect(summary.join()).toMatch(/bake: .*strict: /);
			expect(warnings.length).toBe(err.match(/^warning/gm)?.length ?? 0);
			for (const line of [...summary, ...warnings]) expect(out + err).toContain(line);
		}
	});

	it('is the file as it is where the build fails', async () => {
		const document = await readModel(fixture('mannequin'));
		document.getRoot().listSkins()[0].getInverseBindMatrices().setElement(3, Array(16).fill(Number.NaN));
		const { error, json } = await showFiles([save(scratch()('faulty.glb'), await toGlb(document))]);
		expect([error, json.meshes.length]).toEqual([expect.stringContaining('IBM_NOT_FINITE'), 1]);
	});

	it('needs no decoder and no other file', async () => {
		const path = scratch();
		const document = await readModel(fixture('mannequin'));
		document.createExtension(KHRDracoMeshCompression).setRequired(true);
		await (await quietIO()).write(path('packed.GLTF'), document);
		expect(readFileSync(path('packed.GLTF'), 'utf8')).toContain('KHR_draco_mesh_compression');
		const { json } = await showFiles([path('packed.GLTF')]);
		expect(JSON.stringify(json)).not.toMatch(/draco|"uri"/);
		expect(json.images.length).toBeGreaterThan(0);
	});

	it('passes on the options of reading', async () => {
		const options = { resourceRoots: ['art'], unknown: 'drop' };
		const { steps } = await show(await serve([RANGE], options));
		expect(steps).toEqual([
			{ command: 'convert', inputs: [RANGE], options, output: 'range.build.glb' },
			{ command: 'build', inputs: ['range.build.glb'], options, output: 'range.build.glb' },
		]);
	});
});

describe('changes on the disk', () => {
	const imageOf = async ({ models }) => Buffer.from((await readGlb(models[0])).getRoot().listTextures()[0].getImage());

	it("sees a .gltf's image, buffer and sidecar change, go and come back", async () => {
		const path = scratch();
		await runOk('convert', fixture('mannequin'), '-o', path('model.gltf'));
		const { images, buffers } = JSON.parse(readFileSync(path('model.gltf'), 'utf8'));
		const [image, buffer] = [images[0], buffers[0]].map(({ uri }) => path(decodeURIComponent(uri)));
		const server = await serve([path('model.gltf')]);
		const { key } = await show(server);
		const { revision } = await server.call('list');
		save(path('notes.txt'), 'unrelated');
		expect([(await show(server)).key, (await server.call('list')).revision]).toEqual([key, revision]);

		const red = await png('red');
		saveByRename(image, red);
		expect((await imageOf(await show(server))).equals(red)).toBe(true);
		expect((await server.call('list')).revision).toBe(revision + 1);

		const bytes = readFileSync(buffer);
		rmSync(buffer);
		expect((await show(server)).error).toContain('RESOURCE_MISSING');
		save(buffer, bytes);
		await expect.poll(async () => (await show(server)).error, { timeout: 30_000 }).toBeUndefined();

		const stages = [{ name: 'Turn', type: 'yRotate', minimumValue: -9, maximumValue: 9, initialValue: 0 }];
		save(path('model.GMDF'), {
			AGI_articulations: { articulations: [{ name: 'Neck', modelNodes: ['Neck'], stages }] },
		});
		expect((await show(server)).json.extensionsUsed).toContain('AGI_articulations');
		rmSync(path('model.GMDF'));
		expect((await show(server)).json.extensionsUsed).not.toContain('AGI_articulations');
	});

	it("sees a scene's import change, and its missing image arrive", async () => {
		const path = scratch();
		const crate = (...textures) => ({ macros: { crate: solid('box', [1, 1, 1], ...textures) } });
		save(path('props.json'), crate());
		const server = await serve([save(path('yard.json'), { imports: ['props.json'], scene: [body('crate')] })]);
		expect((await show(server)).warnings).toEqual([]);
		save(path('props.json'), crate({ file: 'wood.png' }));
		expect((await show(server)).warnings.join()).toContain('wood.png');
		save(path('wood.png'), await png('tan'));
		await expect.poll(async () => (await show(server)).json.images?.length, { timeout: 30_000 }).toBe(1);
	});

	it('gives a file that comes back to its folder its old id', async () => {
		const path = folderOf('mannequin', 'hat');
		const server = await serve([path()]);
		const [hat] = (await show(server)).files;
		rmSync(path('hat.glb'));
		copyFileSync(fixture('coat'), path('coat.glb'));
		expect((await show(server)).wardrobe).toEqual({ 'coat.glb': false });
		expect((await server.call('list')).gone).toMatchObject([{ id: hat.id, label: 'hat.glb' }]);
		expect((await server.call('check', { file: hat.id })).error).toContain('hat.glb: is no longer in the folder');
		copyFileSync(fixture('hat'), path('hat.glb'));
		expect((await show(server)).wardrobe).toEqual({ 'coat.glb': false, 'hat.glb': true });
		const { wardrobe } = await show(server, { switched: { [hat.id]: false } });
		expect(wardrobe).toEqual({ 'coat.glb': false, 'hat.glb': false });
	});

	it('lets no new file take the place of the model or of what it wears', async () => {
		const path = folderOf('mannequin', 'coat');
		const server = await serve([path()]);
		await server.call('list');
		for (const name of ['mannequin', 'coat']) copyFileSync(fixture(name), path(`${name} copy.glb`));
		const { model, wardrobe } = await show(server);
		expect([model, wardrobe]).toEqual(['mannequin.glb', { 'coat copy.glb': false, 'coat.glb': true }]);
	});

	it('says why a worn file now fits only another skeleton', async () => {
		const path = folderOf('mannequin', 'hat');
		const server = await serve([path()]);
		const [hat] = (await show(server)).files;
		const renamed = editFixture('mannequin', ({ extensions, nodes }) => {
			nodes[extensions.gl_avatar.nodes.head].name = 'Crown';
			delete extensions.gl_avatar.nodes.head;
		});
		saveByRename(path('mannequin.glb'), renamed);
		copyFileSync(fixture('mannequin'), path('old.glb'));
		const { wardrobe, steps } = await show(server, { switched: { [hat.id]: true } });
		expect(wardrobe['hat.glb']).toMatch(/hat\.glb: does not fit .*mannequin\.glb: .*"head"/);
		expect(steps[0].inputs).toEqual([path('mannequin.glb')]);
	});
});

it('checks a worn file as "check --skeleton" does', async () => {
	const server = await serve([fixture('mannequin'), fixture('coat')]);
	await server.call('list');
	const { findings } = await server.call('check', { file: 1, skeleton: 0 });
	const { out } = await runOk('check', fixture('coat'), '--skeleton', fixture('mannequin'), '--json');
	expect(findings.map(({ nodes, ...finding }) => finding)).toEqual(JSON.parse(out).files[0].findings);
});

it('gives each finding of "check" the node that it is about', async () => {
	const faulty = editFixture('rover', ({ nodes, extensions }) => {
		extensions.AGI_articulations.articulations.find(({ name }) => name === 'Mast').stages[0].initialValue = 9;
		nodes.find(({ name }) => name === 'Panel').rotation = [0, 0, 0, 0.5];
	});
	const server = await serve([save(scratch()('rover.glb'), faulty)]);
	await server.call('list');
	const { findings } = await server.call('check', { file: 0 });
	expect(Object.fromEntries(findings.map(({ code, nodes }) => [code, nodes[0].name]))).toEqual({
		ARTICULATION_RANGE: 'Mast',
		VALIDATOR_ROTATION_NON_UNIT: 'Panel',
		STRICT_NO_SKELETON: 'Shoulder',
		NODE_BELOW_JOINT: 'ToolMount',
	});
});
