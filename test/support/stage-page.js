// A page that has `stage.js` as `stage`. It loads the built entry through an import map, and every request is answered here.
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { launchChromium } from './chromium.js';
import { ROOT } from './harness.js';

const IMPORTS = {
	three: '/node_modules/three/build/three.module.js',
	'three/addons/': '/node_modules/three/examples/jsm/',
	'gltf-rig/three': '/dist/src/three/index.js',
};
const HTML = `<!doctype html><script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script><body>`;

/** `files` has bytes by name. Any other path is below the repository, or below the folder that `folders` has for its first part. */
export async function openStage(browser, files = {}, folders = {}) {
	const page = await browser.newPage();
	const faults = [];
	page.on('pageerror', (error) => faults.push(error.stack));
	page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
	await page.route('**/*', (route) => {
		const [first, ...rest] = decodeURIComponent(new URL(route.request().url()).pathname).slice(1).split('/');
		if (first === '') return route.fulfill({ body: HTML, contentType: 'text/html' });
		if (files[first]) return route.fulfill({ body: Buffer.from(files[first]) });
		return route.fulfill({ path: join(folders[first] ?? join(ROOT, first), ...rest) });
	});
	await page.goto('http://localhost/');
	await page.evaluate("import('/test/support/stage.js').then((stage) => { globalThis.stage = stage; })");
	return { page, faults };
}

/** One page for a test file. Returns a function that runs another in it. An error on its console fails the test. */
export function useStage(files, folders) {
	let [browser, opened] = [];
	beforeAll(async () => {
		browser = await launchChromium();
		opened = await openStage(browser, files, folders);
	});
	afterEach(() => expect(opened.faults.splice(0)).toEqual([]));
	afterAll(() => browser?.close());
	return (work, argument) => opened.page.evaluate(work, argument);
}
