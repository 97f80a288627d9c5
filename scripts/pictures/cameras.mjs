// Three ways to take a picture. Each gives a function of a browser's page and a project's folder, which resolves to a PNG.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/** No server listens there: the page's requests are answered from the disk. */
const ORIGIN = 'http://pictures.test';

/** Serves the project's files, those of its `public` folder, and then this tree's. */
async function open(page, folder, path) {
	await page.route('**', (route) => {
		const { pathname } = new URL(route.request().url());
		const file = [folder, join(folder, 'public'), ROOT].map((base) => join(base, pathname)).find(existsSync);
		return file ? route.fulfill({ path: file }) : route.abort();
	});
	await page.goto(`${ORIGIN}/${path}`);
}

/** A row of figures, as `studio.html` draws them. */
export function inStudio(figures) {
	return async (page, folder) => {
		await open(page, folder, 'scripts/pictures/studio.html');
		await page.evaluate((given) => window.drawFigures(given), figures);
		return page.locator('main').screenshot();
	};
}

/** The page that the Cesium guide has its reader save. */
export function inCesium() {
	return async (page, folder) => {
		if (!existsSync(join(ROOT, 'node_modules/cesium'))) throw new Error('Run "npm install --no-save cesium" first.');
		await page.setViewportSize({ width: 840, height: 440 });
		await open(page, folder, 'index.html');
		// The page gives no sign when the globe's tiles are in.
		await page.waitForTimeout(30_000);
		// The picture is of our model, so Cesium's logo is left out.
		return page.screenshot({ style: '.cesium-widget-credits { display: none !important }', timeout: 120_000 });
	};
}

/** `gltf-rig view` with these arguments, after `prepare` has worked its controls. */
export function inViewer(args, prepare = async () => {}) {
	return async (page, folder) => {
		const bin = join(ROOT, 'dist/src/cli/bin.js');
		const viewer = spawn(process.execPath, [bin, 'view', ...args, '--no-open'], { cwd: folder });
		const settle = () => page.waitForFunction(() => document.body.dataset.state === 'ready');
		try {
			const [printed] = await once(viewer.stdout, 'data');
			await page.goto(String(printed).split('\n')[0]);
			await settle();
			await prepare(page);
			await page.evaluate(() => document.activeElement.blur());
			await settle();
			return await page.screenshot();
		} finally {
			viewer.kill();
		}
	};
}
