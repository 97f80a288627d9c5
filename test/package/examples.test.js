// The examples and the guides' three.js pages, in a project that has the packed tarball installed.
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { main } from '../../src/cli/main.js';
import { launchChromium } from '../support/chromium.js';
import { followGuide } from '../support/guides.js';
import { expectStrict, fixture, jsonOf, ROOT, validatorErrors } from '../support/harness.js';
import { installedProject } from '../support/installed.js';
import { serveWithVite } from '../support/vite.js';

let browser;
beforeAll(async () => {
	browser = await launchChromium();
});
afterAll(() => browser?.close());

/** A project in which these pages of the installed manual have been followed. */
async function follow(...pages) {
	const path = installedProject();
	symlinkSync(join(ROOT, 'node_modules/three'), path('node_modules/three'), 'junction');
	for (const page of pages) await followGuide(readFileSync(path('node_modules/gltf-rig', page), 'utf8'), path(), main);
	return path;
}

/** Opens the project's page as `npx vite` serves it. `count` gives the number of pixels whose colour passes a test. */
async function open(path) {
	const server = await serveWithVite(path(), 'dev');
	const page = await browser.newPage({ viewport: { width: 480, height: 320 } });
	const faults = [];
	page.on('pageerror', (error) => faults.push(error.stack));
	page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
	onTestFinished(async () => {
		await page.close();
		await server.stop();
		expect(faults).toEqual([]);
	});
	// WebGL runs in software here, so the page gets a few frames a second.
	await page.addInitScript(() => {
		window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 250);
	});
	await page.goto(server.address);
	const count = async (test) => {
		// The controls are hidden, since they have colours too.
		const pixels = await sharp(await page.screenshot({ style: 'form { opacity: 0 }' }))
			.removeAlpha()
			.raw()
			.toBuffer();
		return pixels.filter((red, at) => at % 3 === 0 && test(red, pixels[at + 1], pixels[at + 2])).length;
	};
	return { page, pixels: (test) => expect.poll(() => count(test), { timeout: 60_000, interval: 300 }) };
}

it('runs the chain and the plugin config, and plays the character of the Mixamo guide', async () => {
	const path = await follow('examples/README.md', 'docs/guides/mixamo.md');
	const [chain, guide, avatar, unreal] = ['out/hero', 'public/hero', 'out/avatar', 'out/unreal'].map((name) =>
		readFileSync(path(`${name}.glb`)),
	);
	const contentsOf = ({ meshes, animations }) => [
		meshes.map(({ primitives }) => primitives.length),
		animations.map(({ name }) => name),
	];
	for (const hero of [chain, guide]) expect(contentsOf(jsonOf(hero))).toEqual([[1], ['Idle', 'Walking', 'Waving']]);
	expectStrict(jsonOf(avatar));
	expect(jsonOf(unreal).nodes.map(({ name }) => name)).toContain('thigh_l');
	expect(await validatorErrors(path('out/small.glb'))).toEqual([]);

	const { pixels } = await open(path);
	const isSweater = (red, green, blue) => green > red + 50 && blue > red + 50 && green >= blue;
	await pixels(isSweater).toBeGreaterThan(1000);
});

it('changes clothes in the example page', async () => {
	const path = await follow();
	cpSync(path('node_modules/gltf-rig/examples/three'), path(), { recursive: true });
	// The wardrobe guide is slow to follow, so fixtures stand in for the files that it writes.
	const guide = readFileSync(join(ROOT, 'docs/guides/wardrobe.md'), 'utf8');
	const files = {
		skeleton: 'mannequin',
		Coat: 'coat',
		Hat: 'hat',
		Jeans: 'catalog/legs/jeans',
		Boots: 'catalog/shoes/boots',
	};
	for (const [name, source] of Object.entries(files)) {
		expect(guide).toContain(`public/${name}.glb`);
		cpSync(fixture(source), path('public', `${name}.glb`));
	}
	const { page, pixels } = await open(path);
	const isHat = (red, green, blue) => red > 1.9 * green && Math.abs(green - blue) < 15;
	await pixels(isHat).toBeGreaterThan(100);
	await page.getByLabel('Hat').uncheck();
	await pixels(isHat).toBeLessThan(10);
	await page.getByLabel('Hat').check();
	await pixels(isHat).toBeGreaterThan(100);
});
