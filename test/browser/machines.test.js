import { Matrix4, Vector3 } from 'three';
import { expect, it } from 'vitest';
import { useViewer } from '../support/browser.js';
import { fixture, nodeNamed, readGlb, save, scratch, validatorErrors } from '../support/harness.js';
import { body, solid } from '../support/scenes.js';
import { folderOf, paste, saveByRename } from '../support/viewer.js';

const open = useViewer();
const isPanel = (r, g, b) => b > r + 60 && b > g + 40;
const isRed = (r, g, b) => r > 100 && r > 3 * g && r > 3 * b;

it('moves stages within their limits, aims at a dragged target, and exports that pose', async () => {
	const path = folderOf('rover');
	const viewer = await open([path('rover.glb')]);
	expect(await viewer.page.locator('.tag').allTextContents()).toEqual(['DishFeed', 'ToolMount']);
	const closed = (await viewer.picture()).where(isPanel);
	await viewer.slide('Panel.Open', 50);
	expect((await viewer.picture()).where(isPanel).top).toBeLessThan(closed.top - 15);
	await viewer.type('Arm.Bend value', -400);
	expect(await viewer.control('spinbutton', 'Arm.Bend value').inputValue()).toBe('-90');

	await viewer.type('Arm.Bend value', '');
	expect(await viewer.control('spinbutton', 'Arm.Bend value').inputValue()).toBe('-90');

	const before = await viewer.picture();
	const ring = await viewer.control('button', 'Target').boundingBox();
	await viewer.page.mouse.move(ring.x + ring.width / 2, ring.y + ring.height / 2);
	await viewer.page.mouse.down();
	await viewer.page.mouse.move(800, 130);
	await viewer.settle();
	const atEdge = await viewer.control('button', 'Target').boundingBox();
	expect(atEdge.x + atEdge.width).toBeLessThan(before.width);
	await viewer.page.mouse.move(90, 130);
	await viewer.page.mouse.up();
	await viewer.press('ArrowDown');
	const moved = await viewer.control('button', 'Target').boundingBox();
	expect(Math.hypot(moved.x + moved.width / 2 - 90, moved.y + moved.height / 2 - 142)).toBeLessThan(2);
	expect(await viewer.control('checkbox', 'Dish follows').isChecked()).toBe(true);
	expect((await viewer.picture()).changedFrom(before).count).toBeGreaterThan(500);

	const { glb } = await viewer.export();
	const command = await viewer.text('#export pre');
	const [, target] = /--set Panel\.Open=50 --set Arm\.Bend=-90 --aim Dish=(\S+) -o/.exec(command);
	expect(paste(command).glb.equals(glb)).toBe(true);
	expect(await validatorErrors(glb)).toEqual([]);
	const dish = new Matrix4().fromArray(nodeNamed(await readGlb(glb), 'Dish').getWorldMatrix());
	const toTarget = new Vector3(...target.split(',').map(Number)).sub(new Vector3().setFromMatrixPosition(dish));
	expect(new Vector3(0, 0, 1).transformDirection(dish).angleTo(toTarget)).toBeLessThan(1e-4);

	// The baked file, seen from the same place, is the picture that was exported.
	await viewer.click('tab', 'Check');
	const posed = await viewer.picture();
	saveByRename(path('rover.glb'), glb);
	await viewer.until(() => viewer.text('#export pre')).not.toContain('--set');
	await viewer.settle();
	expect((await viewer.picture()).changedFrom(posed).count).toBeLessThan(10);
});

it('works by keyboard in a narrow window, and selects the node of a finding', async () => {
	const viewer = await open([fixture('rover')], { viewport: { width: 360, height: 640 } });
	const { page } = viewer;
	const tabTo = async (role, name) => {
		const isFocused = () => viewer.control(role, name).evaluate((control) => control.matches(':focus'));
		for (let presses = 0; presses < 40 && !(await isFocused()); presses++) await page.keyboard.press('Tab');
		expect(await isFocused()).toBe(true);
	};
	const overflow = () =>
		[document.documentElement, document.querySelector('aside')].map((e) => e.scrollWidth - e.clientWidth);
	expect(await page.evaluate(overflow)).toEqual([0, 0]);
	const first = await viewer.picture();
	await viewer.press('Tab', 'ArrowLeft');
	expect((await viewer.picture()).changedFrom(first).count).toBeGreaterThan(1000);
	await viewer.press('ArrowRight', '+');
	expect((await viewer.picture()).where(isPanel).count).toBeGreaterThan(1.2 * first.where(isPanel).count);
	await viewer.press('f');
	expect((await viewer.picture()).where(isPanel).count).toBeCloseTo(first.where(isPanel).count, -1);

	await tabTo('slider', 'Wheels.Drive');
	await viewer.press('End');
	expect(await viewer.text('#export pre')).toContain('--set Wheels.Drive=3600');
	await viewer.press('Shift+Tab', 'ArrowRight');
	expect(await viewer.text('#panel')).toContain('0 errors, 0 warnings, 2 notes');
	const unselected = await viewer.picture();
	await tabTo('button', /NODE_BELOW_JOINT/);
	await viewer.press('Enter');
	expect(await page.locator('.tag').allTextContents()).toEqual(['ToolMount']);
	expect((await viewer.picture()).changedFrom(unselected).count).toBeGreaterThan(10);
	await viewer.press('Escape');
	expect(await page.locator('.tag').count()).toBe(0);
});

it('opens a scene at its own camera, and drives its vehicle with the camera following', async () => {
	const paint = (color) => ({ color, repeat: 0 });
	const scene = save(scratch()('yard.json'), {
		player: { vehicle: 'V150', origin: [0, 4, 0] },
		camera: { eye: [0, 9, -22], follow: true },
		scene: [body(solid('ground', [400, 400], paint('tan'))), body(solid('box', [3, 3, 3], paint('red')), [14, 3, 30])],
	});
	const viewer = await open([scene]);
	const loadedPhysics = () =>
		viewer.page.evaluate(() => performance.getEntriesByType('resource').some(({ name }) => /simulation/.test(name)));
	const muzzle = () => viewer.page.locator('.tag').boundingBox();
	const muzzleZ = async () => Number((await viewer.text('#panel .card code')).split(', ')[2]);
	const start = await viewer.picture();
	const [box, startMuzzle, startZ] = [start.where(isRed), await muzzle(), await muzzleZ()];
	// On paper: from the eye, the box is 14 to the left of +Z, and 51 deep along a sight line that dips by 22°.
	expect(box.x).toBeCloseTo(start.width / 2 - ((14 / 51.6) * start.height) / 2 / Math.tan(Math.PI / 6), -1.3);
	const { glb } = await viewer.export();
	expect(paste(await viewer.text('#export pre')).glb.equals(glb)).toBe(true);
	expect(await loadedPhysics()).toBe(false);

	await viewer.control('button', 'Run physics').click();
	await viewer.page.getByText('The arrow keys drive.').waitFor();
	await viewer.page.keyboard.down('ArrowUp');
	await viewer.page.waitForFunction(
		(z) => document.querySelector('#panel .card code').textContent.split(', ')[2] > z,
		startZ + 8,
	);
	await viewer.click('button', 'Pause physics');
	// A key that is held repeats.
	await viewer.page.keyboard.down('ArrowUp');
	await viewer.page.keyboard.up('ArrowUp');
	await viewer.settle();
	expect(await viewer.control('combobox', 'Camera').inputValue()).toBe('Through Camera');
	expect(await loadedPhysics()).toBe(true);
	expect((await viewer.picture()).changedFrom(start).count).toBeGreaterThan(box.count);
	const followed = await muzzle();
	expect(Math.hypot(followed.x - startMuzzle.x, followed.y - startMuzzle.y)).toBeLessThan(25);

	await viewer.click('button', 'Reset physics');
	expect(await muzzleZ()).toBe(startZ);
	expect((await viewer.picture()).changedFrom(start).count).toBe(0);

	await viewer.page.keyboard.press('p');
	await viewer.page.getByText('The arrow keys drive.').waitFor();
	await viewer.control('slider', 'Turret.Yaw').fill('90');
	await viewer.page.getByText('A stage moved, so the physics started again.').waitFor();
	await viewer.click('button', 'Pause physics');
	expect(await muzzleZ()).toBeLessThan(startZ - 1);

	const vehicleWidth = async () => {
		const { left, right } = (await viewer.picture()).where((r, _, b) => r < 90 && Math.abs(r - b) < 6);
		return Math.max(0, right - left) / start.width;
	};
	await viewer.press('f');
	expect(await vehicleWidth()).toBeGreaterThan(0.3);
	await viewer.press('f');
	expect(await vehicleWidth()).toBeLessThan(0.05);
});
