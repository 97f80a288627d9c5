import { expect, it, onTestFinished, vi } from 'vitest';
import { runBatch } from '../../../src/batch/run-batch.js';
import { main } from '../../../src/cli/main.js';
import { describeStatus, StatusLine } from '../../../src/commands/status-line.js';
import { fixture, scratch } from '../../support/harness.js';

const progress = { step: 'optimizeRig', stage: 'measuring', fraction: 0.426, file: 'art/hero.glb' };
const inFile = (file) => ({ progress: { ...progress, file } });

it('names the file, the step and how far it is', () => {
	expect(describeStatus({ progress }, 0.6, 80)).toBe('art/hero.glb: optimizing, measuring 42%');
	const batch = { count: { done: 3, total: 40 }, name: 'winter', progress: { ...progress, fraction: null } };
	expect(describeStatus(batch, 12.9, 80)).toBe('3 of 40 done; winter: optimizing, measuring (12 s)');
});

it("keeps a file's name text", () => {
	expect(describeStatus(inFile('a\x1b[2J\r\nb.glb'), 0, 80)).toMatch(/^a[ -~]+b\.glb: optimizing/);
});

it('cuts the path first, and never fills the width', () => {
	const path = inFile('some/deep/folder/of/art/hero.glb');
	expect(describeStatus(path, 0, 45)).toBe('…f/art/hero.glb: optimizing, measuring 42%');
	for (let columns = 5; columns < 90; columns++) {
		const line = describeStatus(inFile(`${'衣装😀'.repeat(20)}.glb`), 3, columns);
		expect(line.isWellFormed()).toBe(true);
		expect(line.replace(/[衣装😀]/gu, '__').length).toBeLessThanOrEqual(columns - 3);
	}
});

it('waits half a second, keeps drawing while nothing is heard, and erases itself', () => {
	vi.useFakeTimers();
	onTestFinished(() => vi.useRealTimers());
	const shown = [];
	const line = new StatusLine({ show: (text) => shown.push(text), columns: () => 80 });
	line.update({ progress });
	vi.advanceTimersByTime(499);
	expect(shown).toEqual([]);
	vi.advanceTimersByTime(1501);
	expect(shown.at(-1)).toBe('art/hero.glb: optimizing, measuring 42% (2 s)');
	line.clear();
	vi.advanceTimersByTime(1000);
	expect(shown.at(-1)).toBe('');
});

/** Runs a command on a screen, with a clock by which all work is long. */
async function runSlowly(...args) {
	let now = 0;
	const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 500));
	const [printed, shown] = [{ out: '', err: '' }, []];
	await main(args, {
		out: (text) => (printed.out += text),
		err: (text) => (printed.err += text),
		status: { show: (text) => shown.push(text.replace(/ \(\d+ s\)$/, '')), columns: () => 400 },
	}).finally(() => clock.mockRestore());
	return { ...printed, shown };
}

it('follows a command from reading to writing', async () => {
	const [model, output] = [fixture('mannequin'), scratch()('out.glb')];
	const { shown } = await runSlowly('build', model, '--limit', '1', '-o', output);
	const steps = [`${model}: reading`, `${model}: sorting weights, measuring 0%`, `${output}: writing, encoding`];
	expect([...new Set(shown)].filter((line) => steps.includes(line))).toEqual(steps);
	expect(shown.at(-1)).toBe('');
});

it('counts the files of a batch', async () => {
	const { shown, out } = await runSlowly('check', fixture('hat'), fixture('rover'), '--json');
	expect(shown).toContain(`1 of 2 done; ${fixture('rover')}: checking, validating`);
	expect([shown.at(-1), JSON.parse(out).files.length]).toEqual(['', 2]);
});

it('leaves only warnings and answers with --quiet', async () => {
	const [model, output] = [fixture('mannequin'), scratch()('out.glb')];
	const quiet = await runSlowly('weights', model, '--limit', '1', '-o', output, '--quiet');
	expect(quiet).toEqual({ out: '', err: expect.stringMatching(/^warning: .*\[DEVIATION\]\n$/), shown: [] });
	expect((await runSlowly('inspect', model, '--quiet')).out).toBe((await runSlowly('inspect', model)).out);
});

it('hears from workers', async () => {
	const [path, heard] = [scratch(), []];
	const jobs = ['hat', 'rover'].map((name) => ({
		command: 'convert',
		name,
		key: name,
		inputs: [fixture(name)],
		output: path(`${name}.gltf`),
		options: {},
	}));
	const options = { workers: 2, settings: {}, onItem() {}, onProgress: (each) => heard.push(each) };
	const items = await runBatch({ unit: 'file', jobs, sources: [], named: [] }, options);
	expect(items.map(({ result }) => result.failure)).toEqual([null, null]);
	expect(heard.filter(({ name }) => name === 'hat').map(({ progress }) => progress.step)).toContain('write');
	expect(heard.at(-1)).toEqual({ count: { done: 2, total: 2 } });
});
