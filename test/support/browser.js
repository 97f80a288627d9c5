// Headless Chromium on the viewer.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from './chromium.js';
import { saveByRename, serve } from './viewer.js';

/** A pixel counts as changed past this, of 255. */
const NOTICEABLE = 24;
/** Software WebGL costs by the pixel. This is as small as the wide layout goes. */
export const SMALL = { width: 770, height: 400 };

class Picture {
	constructor(data, { width, height }) {
		Object.assign(this, { data, width, height });
	}

	/** The pixels for which `test(r, g, b, offset)` holds: their number, their centre and their box. */
	where(test) {
		const found = { count: 0, x: 0, y: 0, left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
		for (let at = 0; at < this.data.length; at += 3) {
			if (!test(this.data[at], this.data[at + 1], this.data[at + 2], at)) continue;
			const [x, y] = [(at / 3) % this.width, Math.floor(at / 3 / this.width)];
			found.count++;
			found.x += (x - found.x) / found.count;
			found.y += (y - found.y) / found.count;
			[found.left, found.right] = [Math.min(found.left, x), Math.max(found.right, x)];
			[found.top, found.bottom] = [Math.min(found.top, y), Math.max(found.bottom, y)];
		}
		return found;
	}

	changedFrom({ data }) {
		expect(data.length).toBe(this.data.length);
		const differs = (value, at) => Math.abs(value - data[at]) > NOTICEABLE;
		return this.where((r, g, b, at) => differs(r, at) || differs(g, at + 1) || differs(b, at + 2));
	}
}

/** The viewer's page, worked as a user would. Each action returns once its picture is drawn. */
class ViewerPage {
	constructor(page, server, faults) {
		Object.assign(this, { page, server, faults });
	}

	/** The errors that the page has logged. Those that are not taken fail the test. */
	takeFaults() {
		return this.faults.splice(0);
	}

	/** Presses F5 once the address, which is written a few times a second at most, has this in it. */
	async reloadAt(pattern) {
		await this.until(() => this.page.url()).toMatch(pattern);
		await this.page.reload();
	}

	focused() {
		return this.page.evaluate(() => document.activeElement.name ?? document.activeElement.id);
	}

	settle() {
		return this.page.waitForFunction(() => document.body.dataset.state === 'ready');
	}

	control(role, name) {
		return this.page.getByRole(role, { name, exact: typeof name === 'string' });
	}

	async click(role, name) {
		await this.control(role, name).click();
		await this.settle();
	}

	async slide(name, value) {
		await this.control('slider', name).fill(String(value));
		await this.settle();
	}

	async type(name, value) {
		await this.control('spinbutton', name).fill(String(value));
		await this.press('Enter');
	}

	async choose(name, label) {
		await this.page.locator(`select[aria-label="${name}"]`).selectOption({ label });
		await this.settle();
	}

	async press(...keys) {
		for (const key of keys) await this.page.keyboard.press(key);
		await this.settle();
	}

	text(selector) {
		return this.page.locator(selector).textContent();
	}

	/** Waits until `read` gives what the matcher wants, as after a change on the disk. */
	until(read) {
		return expect.poll(read, { timeout: 60_000 });
	}

	async picture() {
		const url = await this.page.evaluate(() => document.getElementById('picture').toDataURL());
		const png = Buffer.from(url.split(',')[1], 'base64');
		const { data, info } = await sharp(png).removeAlpha().raw().toBuffer({ resolveWithObject: true });
		return new Picture(data, info);
	}

	async export() {
		const [download] = await Promise.all([this.page.waitForEvent('download'), this.click('button', 'Export GLB')]);
		return { name: download.suggestedFilename(), glb: readFileSync(await download.path()) };
	}
}

/** Starts one browser for the test file. Returns a function that opens the page of a running server. */
export function useBrowser(contextOptions = {}) {
	let browser;
	let context;
	beforeAll(async () => {
		browser = await launchChromium();
		// Tabs of one window share its compiled shaders. Each server has an origin of its own, so they share no storage.
		context = await browser.newContext(contextOptions);
		// A blank tab keeps the window open between tests, since a new one costs a second.
		await context.newPage();
	});
	afterAll(() => browser?.close());
	return async (server, viewport = { width: 860, height: 560 }, fragment = '', whenDone = onTestFinished) => {
		const page = await context.newPage();
		await page.setViewportSize(viewport);
		const faults = [];
		page.setDefaultTimeout(60_000);
		page.on('pageerror', (error) => faults.push(error.stack));
		page.on('console', (message) => message.type() === 'error' && server.isOpen && faults.push(message.text()));
		page.on(
			'request',
			(request) => request.url().includes(new URL(server.address).origin) || faults.push(request.url()),
		);
		whenDone(async () => {
			await page.close();
			expect(faults).toEqual([]);
		});
		await page.goto(`${server.address}#${fragment}`);
		const viewer = new ViewerPage(page, server, faults);
		await viewer.settle();
		return viewer;
	};
}

/** As `useBrowser`, but the function takes files, and starts a server for them. */
export function useViewer() {
	const visit = useBrowser();
	return async (inputs, { viewport, fragment, ...options } = {}) =>
		visit(await serve(inputs, options), viewport, fragment);
}

/**
 * One server and one small page for all the tests of a file. `show` saves a model under a name in the served folder,
 * opens it from the Model list, and gives the page. `visit` opens another server's page in the same browser.
 */
export function useSharedViewer() {
	const visit = useBrowser();
	const endings = [];
	const whenDone = (end) => endings.unshift(end);
	let folder;
	let viewer;
	beforeAll(async () => {
		folder = mkdtempSync(join(tmpdir(), 'gltf-rig-'));
		whenDone(() => rmSync(folder, { recursive: true }));
		// The page has a list of models only where there are two.
		for (const name of ['blank.gltf', 'empty.gltf']) saveByRename(join(folder, name), { asset: { version: '2.0' } });
		viewer = await visit(await serve([folder], {}, whenDone), SMALL, '', whenDone);
	});
	afterAll(async () => {
		for (const end of endings) await end();
	});
	const show = async (name, glb) => {
		if (glb) saveByRename(join(folder, name), glb);
		await viewer.choose('Model', name);
		return viewer;
	};
	return { show, visit };
}
