import { readFileSync, rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { useViewer } from '../support/browser.js';
import { editFixture, fixture, jsonOf, save, scratch } from '../support/harness.js';
import { folderOf, paste, saveByRename } from '../support/viewer.js';

const open = useViewer();
const isCoat = (r, g, b) => b > r + 50 && g > r + 20;
const isGreen = (r, g, b) => g > 100 && g > 2 * r && g > 2 * b;

it('reloads a changed file, shows a bad one, and keeps the camera and the choices', async () => {
	const path = folderOf('mannequin', 'coat', 'hat');
	const viewer = await open(['mannequin', 'coat', 'hat'].map((name) => path(`${name}.glb`)));
	const count = async (test) => (await viewer.picture()).where(test).count;
	await viewer.press('ArrowLeft', 'ArrowLeft', '+');
	await viewer.click('checkbox', 'hat.glb');
	await viewer.slide('Belly', 1);
	await viewer.slide('Time', 0.3);
	const chosen = await viewer.picture();

	const green = editFixture('coat', ({ materials }) => {
		materials[0].pbrMetallicRoughness = { baseColorFactor: [0, 1, 0, 1], metallicFactor: 0 };
	});
	saveByRename(path('coat.glb'), green);
	await viewer.until(() => count(isGreen)).toBeGreaterThan(0.9 * chosen.where(isCoat).count);

	save(path('coat.glb'), green.subarray(0, 500));
	await viewer.until(() => viewer.text('#problems')).toMatch(/coat\.glb: .*\[FILE_MALFORMED\]/);
	await viewer.settle();
	expect(await count(isGreen)).toBe(0);
	expect(jsonOf((await viewer.export()).glb).meshes.map(({ name }) => name)).toEqual(['Body']);

	rmSync(path('mannequin.glb'));
	await viewer.until(() => viewer.text('#problems')).toContain('mannequin.glb: cannot be read: there is no such file');
	for (const name of ['coat', 'mannequin']) saveByRename(path(`${name}.glb`), readFileSync(fixture(name)));
	await viewer.until(() => viewer.text('#problems')).toBe('');
	await viewer.settle();
	expect((await viewer.picture()).changedFrom(chosen).count).toBe(0);

	await viewer.server.close();
	await viewer.until(() => viewer.text('#problems')).toContain('The viewer has stopped');
});

it('shows names as text, quotes them for the shell, and lists the warnings of the build', async () => {
	const markup = `<img src=x onerror="document.title='run'">`;
	const path = folderOf('rover');
	const file = `<b>it's $HOME [1] & "co".GLB`;
	const odd = editFixture('mannequin', ({ nodes, meshes, animations }) => {
		for (const named of [nodes.find(({ name }) => name === 'Hips'), meshes[0], animations[0]]) named.name = markup;
		meshes[0].extras.targetNames = [markup];
		nodes.find(({ name }) => name === 'Head').rotation = [0, 0, 0, 1.01];
	});
	save(path(file), odd);
	const viewer = await open([path()]);
	expect(await viewer.page.locator('#models option').allTextContents()).toEqual([file, 'rover.glb']);
	await viewer.choose('Model', file);
	await viewer.choose('Clip', markup);
	await viewer.slide(markup, 0.5);
	for (const tab of ['Weights', 'Check']) {
		await viewer.click('tab', tab);
		expect(await viewer.text('#panel')).toContain(tab === 'Check' ? file : markup);
		expect(await viewer.page.locator('body img, body b').count()).toBe(0);
	}
	expect(await viewer.page.title()).toBe(`${file} · gltf-rig`);
	const { glb } = await viewer.export();
	expect(await viewer.text('#export summary.warning')).toBe('Report: 1 warning');
	expect(await viewer.text('#export li.warning')).toContain('rotations that were not of unit length');
	const pasted = paste(await viewer.text('#export pre'));
	expect([pasted.name, pasted.others]).toEqual([file.replace('.GLB', '.build.glb'), []]);
	expect(pasted.glb.equals(glb)).toBe(true);

	// An exception while a model is put in the viewport, and then one in a panel. Neither may leave the page loading.
	await viewer.page.evaluate(() => {
		const { log10 } = Math;
		// The grid's cells are sized by it.
		Math.log10 = () => {
			Math.log10 = log10;
			throw new Error('No grid.');
		};
	});
	await viewer.choose('Model', 'rover.glb');
	expect(await viewer.text('#problems')).toBe('The page cannot draw the model: No grid.');
	await viewer.page.locator('#legend').evaluate((legend) => {
		legend.replaceChildren = () => {
			delete legend.replaceChildren;
			throw new Error('No legend.');
		};
	});
	await viewer.choose('Model', file);
	expect(await viewer.text('#problems')).toMatch(/^The page has met an error.*No legend\.$/);
	expect(await viewer.text('#tabs')).toContain('Morphs');
	expect(viewer.takeFaults()).toEqual([expect.stringContaining('No legend.')]);

	await viewer.choose('Model', 'rover.glb');
	expect(await viewer.text('#problems')).toBe('');
	await viewer.click('tab', 'Articulations');
	expect(await viewer.control('slider', 'Dish.Azimuth').inputValue()).toBe('40');
});

it('draws a mirrored skin right side out, and says which textures it leaves out', async () => {
	const path = scratch()('model.glb');
	const oneSided = (edit) =>
		editFixture('mannequin', (json) => {
			for (const material of json.materials) material.doubleSided = false;
			edit(json);
		});
	const viewer = await open([
		save(
			path,
			oneSided(() => {}),
		),
	]);
	const plain = await viewer.picture();
	// The mannequin is symmetrical, so its mirror image looks the same.
	const mirrored = oneSided(({ nodes, scenes, animations }) => {
		scenes[0].nodes = [nodes.push({ scale: [-1, 1, 1], children: scenes[0].nodes }) - 1];
		animations[0].name = 'Mirrored';
	});
	saveByRename(path, mirrored);
	await viewer.until(() => viewer.text('#transport')).toContain('Mirrored');
	await viewer.settle();
	expect((await viewer.picture()).changedFrom(plain).count).toBeLessThan(100);

	const packed = oneSided((json) => {
		json.extensionsRequired = ['KHR_texture_basisu'];
		json.extensionsUsed.push('KHR_texture_basisu');
		json.textures = json.textures.map(({ source }) => ({ extensions: { KHR_texture_basisu: { source } } }));
		for (const image of json.images) image.mimeType = 'image/ktx2';
		// The reader goes by an image's first bytes.
		for (const { bufferView } of json.images) json.bufferViews[bufferView] = { buffer: 0, byteLength: 64 };
	});
	saveByRename(path, packed);
	await viewer.until(() => viewer.text('#problems')).toContain('cannot be decoded');
	await viewer.settle();
	expect(viewer.takeFaults()).toEqual([expect.stringContaining("Couldn't load texture")]);
	expect((await viewer.picture()).where((r, _, b) => r > 150 && b > 0.9 * r).count).toBeGreaterThan(5000);
});
