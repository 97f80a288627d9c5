// What the page keeps through changes on the disk and a reload, and what it keeps in sight.
import { copyFileSync, readFileSync, rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { SMALL, useViewer } from '../support/browser.js';
import { editFixture, fixture, nodeNamed, readModel, save, scratch, toGlb } from '../support/harness.js';
import { accessor } from '../support/rigs.js';
import { folderOf, saveByRename } from '../support/viewer.js';

const open = useViewer();
const isSkin = (r, g, b) => r > g + 10 && g > b + 10 && r < 1.6 * g;

it('keeps the outfit, the clip and the view through a new file, a broken one and a reload', async () => {
	const path = folderOf('mannequin', 'coat', 'hat');
	const ponytail = editFixture('ponytail', ({ animations }) => {
		animations[0].name = 'Sway';
	});
	save(path('ponytail.glb'), ponytail);
	// It is the first model of the folder, but not the one that is chosen.
	copyFileSync(fixture('mannequin'), path('another.glb'));
	const viewer = await open([path()], {
		viewport: SMALL,
		fragment: 'model=mannequin.glb&wear=coat.glb&wear=ponytail.glb',
	});
	const { page } = viewer;
	const command = () => viewer.text('#export pre');
	const clip = () => page.locator('[name="Clip"] :checked').textContent();
	await viewer.slide('Belly', 0.8);
	const dressed = await command();
	expect(dressed).toContain(
		`${['mannequin', 'coat', 'ponytail'].map((name) => path(`${name}.glb`)).join(' ')} --morph`,
	);

	copyFileSync(path('coat.glb'), path('coat copy.glb'));
	expect(await viewer.control('checkbox', 'coat copy.glb').isChecked()).toBe(false);
	expect(await command()).toBe(dressed);

	await viewer.choose('Clip', 'Sway');
	await viewer.slide('Time', 0.25);
	saveByRename(path('ponytail.glb'), 'garbage');
	await viewer.until(clip).toBe('Missing: Sway');
	saveByRename(path('ponytail.glb'), ponytail);
	await viewer.until(clip).toBe('Sway');
	await viewer.click('button', 'Frame');
	await viewer.press('ArrowLeft', '+', 's');
	expect(await viewer.text('#transport output')).toBe('0.25 / 1.00 s');

	const before = await viewer.picture();
	await viewer.reloadAt(/orbit=.*skeleton=true/);
	await viewer.settle();
	expect([await command(), await clip()]).toEqual([dressed, 'Sway']);
	expect((await viewer.picture()).changedFrom(before).count).toBeLessThan(20);

	await viewer.control('button', 'Play').click();
	await viewer.reloadAt(/clip=Sway(?!&time)/);
	await viewer.click('button', 'Pause');
	expect(await clip()).toBe('Sway');
});

it('names a file that is gone, no longer fits, or has an image that cannot be drawn', async () => {
	const path = folderOf('mannequin', 'coat', 'hat');
	const viewer = await open([path()], { viewport: SMALL });
	const problems = () => viewer.page.locator('#problems').innerText();
	rmSync(path('hat.glb'));
	saveByRename(path('coat.glb'), readFileSync(fixture('rover')));
	const badImage = editFixture('mannequin', ({ images, bufferViews }) => {
		bufferViews[images[0].bufferView].byteLength = 40;
	});
	saveByRename(path('mannequin.glb'), badImage);
	await viewer.until(problems).toContain('Image "wood" cannot be decoded');
	expect(await problems()).toContain(`${path('hat.glb')}: is no longer in the folder.`);
	expect(await problems()).toContain(
		`${path('coat.glb')}: does not fit ${path('mannequin.glb')}: too few of its bones`,
	);
	await viewer.control('checkbox', 'hat.glb').click();
	await viewer.until(problems).not.toContain('hat.glb');

	rmSync(path('mannequin.glb'));
	await viewer.until(problems).toContain(`${path('mannequin.glb')}: is no longer in the folder.`);
	expect(await viewer.page.locator('[name="Model"] :checked').textContent()).toBe('mannequin.glb (error)');
	// three.js logs the image that it could not load.
	expect(viewer.takeFaults().join()).toMatch(/^THREE.GLTFLoader: Couldn't load texture[^,]*$/);
});

it('faces and follows a character, and keeps its controls and answers in sight', async () => {
	const name = 'Armature|Take 001|BaseLayer|A walk of twenty metres';
	const document = await readModel(fixture('mannequin'));
	const [scene, walk] = [document.getRoot().listScenes()[0], document.getRoot().listAnimations()[0].setName(name)];
	const turned = document.createNode('Turned').setRotation([0, 1, 0, 0]);
	scene.addChild(turned.addChild(nodeNamed(document, 'Hips')));
	const travel = document
		.createAnimationSampler()
		.setInput(accessor(document, 'SCALAR', [0, 1]))
		.setOutput(accessor(document, 'VEC3', [0, 0, 0, 20, 0, 0]));
	const channel = document.createAnimationChannel().setTargetNode(turned).setTargetPath('translation');
	walk.addSampler(travel).addChannel(channel.setSampler(travel));
	const viewer = await open([save(scratch()('walker.glb'), await toGlb(document))], { viewport: SMALL });
	const { page } = viewer;
	expect((await viewer.control('slider', 'Time').boundingBox()).width).toBeGreaterThan(150);

	const atHome = (await viewer.picture()).where(isSkin);
	await viewer.slide('Time', 1);
	const away = (await viewer.picture()).where(isSkin);
	expect(away.count).toBeGreaterThan(0.7 * atHome.count);
	expect(Math.abs(away.x - atHome.x)).toBeLessThan((atHome.bottom - atHome.top) / 5);
	await viewer.press('c');
	expect((await viewer.picture()).where(isSkin).count).toBe(0);

	// A list that was used with the pointer gives the keys back, and one that is used by keyboard does not.
	const clips = viewer.control('combobox', 'Clip');
	await clips.focus();
	await viewer.press('ArrowUp');
	expect(await viewer.focused()).toBe('Clip');
	await clips.click();
	await clips.selectOption({ label: name });
	expect(await viewer.focused()).toBe('picture');
	await viewer.choose('Clip', 'Rest pose');

	let downloads = 0;
	page.on('download', () => downloads++);
	await Promise.all([page.waitForEvent('download'), viewer.control('button', 'Export GLB').dblclick()]);

	await viewer.click('tab', 'Weights');
	await viewer.choose('Joint', 'LeftHand');
	// Seen from the front, the left hand is on the right.
	expect((await page.locator('.tag').boundingBox()).x).toBeGreaterThan(atHome.x + 20);
	await viewer.press('Escape');
	expect(await viewer.text('#panel')).toContain('No joint is selected.');
	await page.mouse.click(atHome.x, atHome.y - 10);
	const influences = await page.locator('#panel .ends').last().boundingBox();
	const panel = await page.locator('#panel').boundingBox();
	expect(influences.y).toBeGreaterThan(panel.y);
	expect(influences.y + influences.height).toBeLessThanOrEqual(panel.y + panel.height);

	await viewer.control('searchbox', 'Find a joint').fill('tail');
	expect(await viewer.text('#panel')).toContain('No joint has "tail" in its name.');
	await viewer.choose('Colour by', 'Number of influences');
	const ramp = await page.locator('.ramp').evaluate((element) => getComputedStyle(element).backgroundImage);
	expect(ramp).toMatch(/^linear-gradient\(to right, rgb\(39, 71, 230\)/);
	expect(downloads).toBe(1);
});

it('gives each fault one card, whose places select their nodes', async () => {
	const path = folderOf('mannequin');
	const coat = await readModel(fixture('coat'));
	const [mesh] = coat.getRoot().listMeshes();
	mesh.listPrimitives()[0].getAttribute('WEIGHTS_0').setElement(0, [0.5, 0, 0, 0]);
	mesh.addPrimitive(mesh.listPrimitives()[0].clone());
	save(path('coat.glb'), await toGlb(coat));
	const viewer = await open([path()], { viewport: SMALL, fragment: 'panel=Check' });
	const cards = viewer.page.locator('#panel > .card', { hasText: 'NORMALIZED' });
	expect(await cards.locator('summary').allTextContents()).toEqual(['2 places']);
	expect(await cards.count()).toBe(1);
	const coatPixels = (await viewer.picture()).where((r, g, b) => b > r + 50 && g > r + 20);
	await cards.getByRole('button', { name: /primitives\/1/ }).click();
	await viewer.settle();
	const tag = viewer.page.locator('.tag');
	expect(await tag.allTextContents()).toEqual(['Coat']);
	// The node's origin is on the floor.
	const { y, height } = await tag.boundingBox();
	expect(y + height).toBeGreaterThan(coatPixels.top);
	expect(y + height).toBeLessThan(coatPixels.bottom);
});
