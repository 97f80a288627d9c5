// Chromium on the page of test/package/web, which runs tasks by their names.
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { launchChromium } from './chromium.js';

/** The project's page, with what it has loaded and each of its warnings, errors and requests to another server. */
class Visit {
	faults = [];
	scripts = [];

	async open(browser, { address }) {
		const { faults, scripts } = this;
		const page = await browser.newPage();
		page.on('pageerror', (error) => faults.push(error.stack));
		page.on('console', (message) => ['warning', 'error'].includes(message.type()) && faults.push(message.text()));
		page.on('request', (request) => request.url().startsWith(address) || faults.push(request.url()));
		page.on('response', (response) => response.url().endsWith('.js') && scripts.push(new URL(response.url()).pathname));
		await page.goto(address);
		this.page = page;
	}

	attempt(place, ...task) {
		return this.page.evaluate(([place, task]) => window.runIn[place](task), [place, task]);
	}

	async run(place, ...task) {
		const { result, error } = await this.attempt(place, ...task);
		if (error) throw new Error(error.stack);
		return result;
	}

	async reload() {
		this.scripts.length = 0;
		await this.page.reload();
	}
}

/** One server and one page for the tests of a group. No test may leave a fault. */
export function useVisit(startServer) {
	const visit = new Visit();
	let browser;
	beforeAll(async () => {
		visit.server = await startServer();
		browser = await launchChromium();
		await visit.open(browser, visit.server);
	});
	afterEach(() => expect(visit.faults.splice(0)).toEqual([]));
	afterAll(async () => {
		await browser?.close();
		await visit.server?.stop();
	});
	return visit;
}
