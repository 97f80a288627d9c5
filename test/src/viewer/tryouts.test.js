import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { commandLine } from '../../../src/viewer/shared/steps.js';
import { conventionRig } from '../../support/conventions.js';
import { fixture, jsonOf, run, save, scratch, toGlb } from '../../support/harness.js';
import { folderOf, serve } from '../../support/viewer.js';

const ask = (server, command, more = {}) => server.call('tryout', { model: 0, hide: 'texture', command, ...more });

/** Runs the command lines of a tryout in this process, with what they write in a folder of its own. */
async function runLines(steps) {
	const path = scratch();
	const outputs = new Set(steps.map(({ output }) => output));
	let printed = '';
	for (const line of commandLine(steps, 'posix').split(' &&\n')) {
		const words = line.replaceAll("'", '').split(' ').slice(1);
		const { out, err } = await run(words.map((word) => (outputs.has(word) ? path(word) : word)));
		printed += out + err;
	}
	return { printed, glb: readFileSync(path(steps.findLast(({ output }) => output).output)) };
}

describe('a tryout', () => {
	it('has the bytes and the figures of its command line, and writes nothing', async () => {
		const path = folderOf('mannequin', 'coat');
		const { document } = conventionRig('KayKit', { turns: { 'lowerarm.l': [0, 0.6, 0, 0.8] } });
		const source = save(path('source.glb'), await toGlb(document));
		const boneMap = save(path('map.json'), { source: { chest: null } });
		const server = await serve([path('mannequin.glb'), path('coat.glb'), source], { boneMap });
		await server.call('list');
		const worn = { switched: { 2: false } };
		const expectAsPrinted = async ({ steps, summary, warnings, models, places }) => {
			const { printed, glb } = await runLines(steps);
			expect(models[places.output].equals(glb)).toBe(true);
			for (const line of [...summary, ...warnings]) expect(printed).toContain(line.replace(/^[A-Z_]+: /, ''));
			return printed;
		};

		const options = { atlas: true };
		const optimizing = ask(server, 'optimize', { ...worn, options, ticket: 'first' });
		const stepNow = async () => (await server.call('progress', { ticket: 'first' })).step;
		await expect.poll(stepNow, { timeout: 60_000, interval: 20 }).toBeTruthy();
		const optimized = await optimizing;
		expect(await stepNow()).toBeUndefined();
		const lines = (await expectAsPrinted(optimized)).split('\n').map((line) => line.trim().split(/ {2,}/));
		expect(optimized.details.table.at(-1)).toEqual(['file', ...Array(4).fill(expect.stringMatching(/ kB$/))]);
		for (const cells of optimized.details.table) expect(lines).toContainEqual(cells.filter(Boolean));
		const used = (place) => jsonOf(optimized.models[optimized.places[place]]).extensionsUsed;
		expect(['output', 'shown'].map((place) => used(place).includes('EXT_meshopt_compression'))).toEqual([true, false]);

		const fitted = await ask(server, 'check', { ...worn, hide: 'none' });
		expect(commandLine(fitted.steps, 'posix')).toMatch(/check mannequin\.build\.glb --fit --body Body$/);
		expect(await expectAsPrinted(fitted)).toContain(fitted.details.message);
		expect(fitted.details.fit.worst.share).toBeGreaterThan(0.005);

		// The source is not worn, though it was named; and with nothing worn, nothing is built.
		const retargeted = await ask(server, 'retarget', { switched: { 1: false }, source: 2, options: { floor: -0.5 } });
		expect(retargeted.steps.map(({ inputs }) => inputs)).toEqual([[source, path('mannequin.glb')]]);
		expect(retargeted.steps[0].options).toEqual({ floor: -0.5, boneMap });
		const { pairs, clips } = retargeted.details;
		expect(await expectAsPrinted(retargeted)).toContain(`retarget: ${pairs.length} bones matched`);
		const [ours, theirs] = retargeted.models.map((glb) => jsonOf(glb).nodes.map(({ name }) => name));
		const named = Object.fromEntries(pairs.map(({ target, sources }) => [ours[target], theirs[sources[0]]]));
		// The forearm takes the turn of a wrist that the target lacks, and the map has taken the source's chest away.
		expect([named, clips]).toMatchObject([{ LeftLowerArm: 'wrist.l', RightFoot: 'foot.r', Chest: 'spine' }, [0]]);

		const refused = await ask(server, 'optimize', { ...worn, options: { triangles: -1, boneMap: 'x' } });
		expect(refused.error).toContain('--triangles');
		expect(refused.steps.at(-1).options).toEqual({ triangles: -1 });
		expect(readdirSync(path()).sort()).toEqual(['coat.glb', 'mannequin.glb', 'map.json', 'source.glb']);
	});

	it('leaves the server free, and ends when its request does', async () => {
		const server = await serve([fixture('mannequin')]);
		await server.call('list');
		const started = new Promise((resolve) => {
			subscribe('child_process', resolve);
			onTestFinished(() => void unsubscribe('child_process', resolve));
		});
		const cancel = new AbortController();
		const request = { model: 0, hide: 'texture', command: 'optimize' };
		const outcome = server.call('tryout', request, cancel.signal).then(
			() => 'done',
			({ name }) => name,
		);
		const exit = once((await started).process, 'exit');
		expect((await server.call('list')).files).toHaveLength(1);
		cancel.abort();
		expect(await outcome).toBe('AbortError');
		// One that had finished would be kept for the next.
		expect((await exit)[1]).toBe('SIGTERM');
	});
});
