// The examples and the Mixamo guide's page, in a project that has the packed tarball installed.
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { launchChromium } from '../support/chromium.js';
import { followGuide } from '../support/guides.js';
import { expectStrict, fixture, jsonOf, ROOT, validatorErrors } from '../support/harness.js';
import { installedProject } from '../support/installed.js';
import { serveWithVite } from '../support/vite.js';

const path = installedProject();
const readPage = (name) => readFileSync(path('node_modules/gltf-rig', name), 'utf8');
const readJson = (name) => jsonOf(readFileSync(path(name)));

beforeAll(() => followGuide(readPage('examples/README.md'), path()));

it('makes one draw call of the FBX files with the chain', async () => {
	const { meshes, animations } = readJson('out/hero.glb');
	expect(meshes.map(({ primitives }) => primitives.length)).toEqual([1]);
	expect(animations.map(({ name }) => name)).toEqual(['Idle', 'Walking', 'Waving']);
	expect(await validatorErrors(path('out/hero.glb'))).toEqual([]);
});

it("runs the plugin's commands and its own with the config", () => {
	expectStrict(readJson('out/avatar.glb'));
	expect(readJson('out/unreal.glb').nodes.map(({ name }) => name)).toContain('thigh_l');
});

describe('served by Vite', () => {
	/** Fixtures stand in for the files that the wardrobe guide writes, since it is slow to follow. */
	const WARDROBE = {
		skeleton: 'mannequin',
		Coat: 'coat',
		Hat: 'hat',
		Jeans: 'catalog/legs/jeans',
		Boots: 'catalog/shoes/boots',
	};
	const faults = [];
	let [server, browser, page] = [];

	beforeAll(async () => {
		symlinkSync(join(ROOT, 'node_modules/three'), path('node_modules/three'), 'junction');
		cpSync(path('examples/three'), path(), { recursive: true });
		for (const [name, source] of Object.entries(WARDROBE)) cpSync(fixture(source), path('public', `${name}.glb`));
		writeFileSync(path('hero.html'), /^```html.*\n([\s\S]*?)^```/m.exec(readPage('docs/guides/mixamo.md'))[1]);
		cpSync(path('out/hero.glb'), path('public/hero.glb'));

		[server, browser] = await Promise.all([serveWithVite(path(), 'dev'), launchChromium()]);
		page = await browser.newPage({ viewport: { width: 480, height: 320 } });
		page.on('pageerror', (error) => faults.push(error.stack));
		page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
		// WebGL runs in software here, so the page gets two frames a second.
		await page.addInitScript(() => {
			window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 500);
		});
	});
	afterEach(() => expect(faults.splice(0)).toEqual([]));
	afterAll(() => Promise.all([browser?.close(), server?.stop()]));

	/** Waits for the number of pixels whose colour passes a test. */
	function expectPixels(test) {
		const count = async () => {
			const pixels = await sharp(await page.screenshot())
				.removeAlpha()
				.raw()
				.toBuffer();
			return pixels.filter((red, at) => at % 3 === 0 && test(red, pixels[at + 1], pixels[at + 2])).length;
		};
		return expect.poll(count, { timeout: 60_000, interval: 600 });
	}

	it('changes clothes in the example page', async () => {
		for (const name of Object.keys(WARDROBE))
			expect(readPage('docs/guides/wardrobe.md')).toContain(`public/${name}.glb`);
		const isHat = (red, green, blue) => red > 1.9 * green && Math.abs(green - blue) < 15;
		await page.goto(server.address);
		await expectPixels(isHat).toBeGreaterThan(100);
		await page.getByLabel('Hat').uncheck();
		await expectPixels(isHat).toBeLessThan(10);
		await page.getByLabel('Hat').check();
		await expectPixels(isHat).toBeGreaterThan(100);
	});

	it("draws the chain's character in the Mixamo guide's page", async () => {
		const isSweater = (red, green, blue) => green > red + 50 && blue > red + 50 && green >= blue;
		await page.goto(`${server.address}hero.html`);
		await expectPixels(isSweater).toBeGreaterThan(1000);
	});
});
