import { readFileSync } from 'node:fs';
import { Document } from '@gltf-transform/core';
import { unweld } from '@gltf-transform/functions';
import { expect, it } from 'vitest';
import { useViewer } from '../support/browser.js';
import {
	editFixture,
	expectStrict,
	fixture,
	jsonOf,
	readModel,
	run,
	runOk,
	save,
	scratch,
	toGlb,
	validatorErrors,
} from '../support/harness.js';
import { accessor } from '../support/rigs.js';
import { folderOf, paste, saveByRename } from '../support/viewer.js';

const open = useViewer();
const isCoat = (r, g, b) => b > r + 50 && g > r + 20;
const isHat = (r, g, b) => r > 2 * g && r > 2 * b;
const isSkin = (r, g, b) => r > g + 10 && g > b + 10 && r < 1.6 * g;
const isHot = (r, g, b) => r > 110 && r > 3 * g && r > 3 * b;
const isWarm = (r, g, b) => Math.max(r, g) > b + 50;
const meshNames = (glb) => jsonOf(glb).meshes.map(({ name }) => name);

it('frames an avatar, switches its clothes, and exports what the command line gives', async () => {
	const path = folderOf('mannequin', 'coat', 'hat');
	const viewer = await open([path()]);
	const dressed = await viewer.picture();
	const [hat, skin, coat] = [isHat, isSkin, isCoat].map((test) => dressed.where(test));
	expect(hat.bottom).toBeLessThan(coat.top);
	expect(hat.top).toBeGreaterThan(0);
	expect(skin.bottom).toBeLessThan(dressed.height - 1);
	expect(skin.bottom - hat.top).toBeGreaterThan(dressed.height / 2);

	await viewer.click('checkbox', 'coat.glb');
	const bare = await viewer.picture();
	expect(bare.where(isCoat).count).toBe(0);
	expect(bare.where(isSkin).count).toBeGreaterThan(1.5 * skin.count);
	expect(meshNames((await viewer.export()).glb)).toEqual(['Body', 'Hat']);

	await viewer.click('checkbox', 'coat.glb');
	expect((await viewer.picture()).changedFrom(dressed).count).toBe(0);
	await viewer.click('checkbox', 'hat.glb');
	await viewer.slide('Belly', 0.8);
	const stout = await viewer.picture();
	expect(stout.where(isHat).count).toBe(0);
	expect(stout.where(isCoat).count).toBeGreaterThan(coat.count + 50);

	const { name, glb } = await viewer.export();
	const command = await viewer.text('#export pre');
	expect(command).toBe(`gltf-rig build ${path('mannequin.glb')} ${path('coat.glb')} --morph Belly=0.8 -o ${name}`);
	expect(paste(command).glb.equals(glb)).toBe(true);
	expect(jsonOf(glb).meshes.map((mesh) => [mesh.name, mesh.weights])).toEqual([
		['Body', [0.8]],
		['Coat', [0.8]],
	]);
	expectStrict(jsonOf(glb));
	expect(await validatorErrors(glb)).toEqual([]);
});

it('hides the body parts that a content file covers', async () => {
	// A coat without cloth leaves the hole to be seen.
	const path = folderOf('mannequin');
	save(
		path('coat.glb'),
		editFixture('coat', ({ materials }) =>
			Object.assign(materials[0], { alphaMode: 'MASK', pbrMetallicRoughness: { baseColorFactor: [1, 1, 1, 0] } }),
		),
	);
	const viewer = await open([path('mannequin.glb'), path('coat.glb')]);
	const masked = await viewer.picture();
	await viewer.choose('Covered parts', 'Leave showing');
	const whole = await viewer.picture();
	expect(masked.where(isSkin).count).toBeLessThan(0.65 * whole.where(isSkin).count);
	await viewer.choose('Covered parts', 'Remove the triangles');
	expect((await viewer.picture()).changedFrom(masked).count).toBeLessThan(100);
	expect(await viewer.text('#export pre')).toContain('--hide triangles');
});

it('scrubs and plays a clip, in the pose that "pose" bakes', async () => {
	const path = folderOf('mannequin');
	const viewer = await open([path('mannequin.glb')]);
	const rest = await viewer.picture();
	await viewer.click('button', 'Skeleton');
	const bones = (await viewer.picture()).changedFrom(rest);
	expect(bones.count).toBeGreaterThan(500);
	expect(bones.right - bones.left).toBeGreaterThan(0.7 * (rest.where(isSkin).right - rest.where(isSkin).left));
	await viewer.press('s');

	await viewer.choose('Clip', 'Walk');
	await viewer.choose('Speed', '0.25×');
	await viewer.control('button', 'Play').click();
	await viewer.until(() => viewer.text('#transport output')).not.toBe('0.00 / 1.00 s');
	await viewer.click('button', 'Pause');
	await viewer.slide('Time', 0.75);
	const later = await viewer.picture();
	await viewer.slide('Time', 0.25);
	const stride = await viewer.picture();
	expect(await viewer.text('#transport output')).toBe('0.25 / 1.00 s');
	expect(stride.changedFrom(later).count).toBeGreaterThan(1000);

	await viewer.choose('Clip', 'Rest pose');
	expect((await viewer.picture()).changedFrom(rest).count).toBe(0);
	await runOk('pose', fixture('mannequin'), '--time', '0.25', '--static', '-o', path('posed.glb'));
	saveByRename(path('mannequin.glb'), readFileSync(path('posed.glb')));
	await viewer.until(async () => (await viewer.picture()).changedFrom(stride).count).toBeLessThan(10);
});

it('shows the weights of a joint, and the influences of a vertex', async () => {
	const viewer = await open([fixture('mannequin')]);
	const body = (await viewer.picture()).where(isSkin);
	await viewer.click('tab', 'Weights');
	await viewer.choose('Joint', 'LeftLowerArm');
	const arm = (await viewer.picture()).where(isHot);
	expect(arm.left).toBeGreaterThan(body.x + 0.25 * (body.right - body.x));
	expect(arm.bottom).toBeLessThan(body.y);
	await viewer.choose('Joint', 'RightLowerLeg');
	const shin = (await viewer.picture()).where(isHot);
	expect(shin.x).toBeLessThan(body.x);
	expect(shin.y).toBeGreaterThan(body.y + 0.4 * (body.bottom - body.y));

	await viewer.page.mouse.click(arm.x, arm.y);
	await viewer.settle();
	expect(await viewer.text('#legend')).toContain('Weight of LeftLowerArm');
	expect(await viewer.text('#panel')).toMatch(/Vertex \d+ of BodyLeftLowerArm(1\.0000|0\.[5-9])/);
	await viewer.click('tab', 'Morphs');
	await viewer.press('Escape');
	expect((await viewer.picture()).where(isSkin).count).toBe(body.count);
});

it('deforms by all eight influences of a vertex', async () => {
	// Eight joints share a triangle equally. The last four move it 1 to the right; four influences would not move it.
	const triangle = [
		[-0.5, 0, 0],
		[0.5, 0, 0],
		[0, 1, 0],
	];
	const modelOf = (shift, skinned) => {
		const document = new Document();
		const material = document.createMaterial().setBaseColorFactor([1, 0, 0, 1]).setMetallicFactor(0);
		const primitive = document.createPrimitive().setMaterial(material);
		const node = document.createNode('Triangle').setMesh(document.createMesh().addPrimitive(primitive));
		const holder = document.createNode('Holder');
		document.createScene().addChild(node).addChild(holder);
		const corners = triangle.map(([x, y, z]) => [x + shift, y, z]);
		primitive.setAttribute('POSITION', accessor(document, 'VEC3', corners));
		if (!skinned) return document;
		const skin = document.createSkin();
		for (let joint = 0; joint < 8; joint++) {
			const bone = document.createNode(`J${joint}`).setTranslation([joint < 4 ? 0 : 2, 0, 0]);
			skin.addJoint(bone);
			holder.addChild(bone);
		}
		for (const set of [0, 1]) {
			const joints = triangle.map(() => [0, 1, 2, 3].map((slot) => set * 4 + slot));
			primitive.setAttribute(`JOINTS_${set}`, accessor(document, 'VEC4', joints, Uint8Array));
			primitive.setAttribute(`WEIGHTS_${set}`, accessor(document, 'VEC4', Array(12).fill(1 / 8)));
		}
		node.setSkin(skin);
		return document;
	};
	const path = scratch()('triangle.glb');
	const viewer = await open([save(path, await toGlb(modelOf(1, false)))]);
	const onPaper = await viewer.picture();
	expect(onPaper.where(isHat).count).toBeGreaterThan(10_000);
	saveByRename(path, await toGlb(modelOf(0, true)));
	await viewer.control('tab', 'Weights').waitFor();
	await viewer.click('tab', 'Check');
	expect((await viewer.picture()).changedFrom(onPaper).count).toBe(0);
});

it('colours B by its deviation from A, with the figures of "diff"', async () => {
	const path = scratch();
	await runOk('weights', fixture('mannequin'), '--limit', '1', '-o', path('stiff.glb'));
	const diff = JSON.parse((await run('diff', fixture('mannequin'), path('stiff.glb'), '--json')).out);
	const figure = diff.maxRelative.toExponential(2);
	const viewer = await open([fixture('mannequin'), path('stiff.glb')], { isComparing: true });
	expect(await viewer.text('#panel .figure')).toBe(figure);
	// It opens at the worst instant, where the page's own measure must meet the server's.
	expect(await viewer.text('#panel')).toContain(`Now: ${figure}`);
	expect(await viewer.text('#transport output')).toContain(diff.meshes[0].worst.time.toFixed(2));
	const now = (await viewer.picture()).where(isWarm).count;
	expect(now).toBeGreaterThan(20);
	await viewer.choose('Show', 'B, by its worst in the clip');
	expect((await viewer.picture()).where(isWarm).count).toBeGreaterThan(now);
	await viewer.choose('Show', 'A as it is');
	const a = await viewer.picture();
	await viewer.choose('Show', 'B as it is');
	expect(a.where(isSkin).count).toBeGreaterThan(3000);
	expect((await viewer.picture()).changedFrom(a).count).toBeGreaterThan(50);
	await viewer.slide('Time', 0.11);
	await viewer.reloadAt(/time=0\.11&.*show=b/);
	await viewer.settle();
	expect(await viewer.text('#transport output')).toBe('0.11 / 1.00 s');
	expect(await viewer.control('combobox', 'Show').inputValue()).toBe('B as it is');
	await viewer.choose('Show', 'B, by deviation now');
	await viewer.choose('Clip', 'Rest pose');
	expect((await viewer.picture()).where((r, g, b) => Math.max(r, g, b) - Math.min(r, g, b) > 40).count).toBe(0);

	// Without a clip, only a seeded pose shows the change.
	await runOk('clips', 'remove', path('stiff.glb'), '-o', path('stiff.glb'));
	const seeded = JSON.parse((await run('diff', fixture('mannequin'), path('stiff.glb'), '--json')).out);
	await viewer.until(() => viewer.text('#panel')).toContain('Clips only in A, so not compared: "Walk"');
	await viewer.click('button', /^Body/);
	expect(await viewer.text('#panel')).toContain(`Now, in a seeded pose: ${seeded.maxRelative.toExponential(2)}`);
	expect((await viewer.picture()).where(isWarm).count).toBeGreaterThan(20);
	expect(await viewer.text('#panel')).toContain('Measured by vertex.');
});

it('colours a B whose vertices are not those of A by its distance from the surface', async () => {
	const path = scratch();
	await runOk('weights', fixture('mannequin'), '--limit', '1', '-o', path('stiff.glb'));
	saveByRename(path('stiff.glb'), await toGlb(await (await readModel(path('stiff.glb'))).transform(unweld())));
	const diff = JSON.parse((await run('diff', fixture('mannequin'), path('stiff.glb'), '--json')).out);
	const viewer = await open([fixture('mannequin'), path('stiff.glb')], { isComparing: true });
	expect(await viewer.text('#panel .figure')).toBe(diff.maxRelative.toExponential(2));
	const text = await viewer.text('#panel');
	expect(text).toContain('Measured between the surfaces.');
	expect(Math.abs(/Now: (\S+)/.exec(text)[1] / diff.maxRelative - 1)).toBeLessThan(0.02);
	expect((await viewer.picture()).where(isWarm).count).toBeGreaterThan(20);
});
