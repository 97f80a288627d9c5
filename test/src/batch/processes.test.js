import { expect, it } from 'vitest';
import { beforeCall, folderOf, hashOf, listFiles, readJson, snapshot, start } from '../../support/batches.js';
import { runOk } from '../../support/harness.js';

const hats = (count) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`in/${index}.glb`, 'hat']));

it('loses to a worker that dies only the file that it had', async () => {
	const path = folderOf(hats(5));
	const preload = beforeCall(
		'stat',
		`if (process.send && /1\\.glb$/.test(args[0])) process.kill(process.pid, 'SIGKILL')`,
	);
	// A .gltf waits for the files before it, the lost one too.
	const args = ['convert', 'in/*', '--format', 'gltf', '--jobs', '2', '-o', 'out', '--report', 'r.json'];
	const { code, err } = await start(args, { cwd: path(), preload }).done;
	expect([code, err]).toEqual([
		2,
		expect.stringMatching(/^error: in\/1.glb: the worker process died .*\[WORKER_DIED]\n$/),
	]);
	expect(listFiles(path('out'))).toEqual([0, 2, 3, 4].flatMap((name) => [`${name}.bin`, `${name}.gltf`]));
	expect(readJson(path('r.json')).items.map(({ exitCode }) => exitCode)).toEqual([0, 2, 0, 0, 0]);
});

it('starts no worker for one file, or for --jobs 1', async () => {
	const path = folderOf(hats(2));
	const preload = `if (process.send) console.error('a worker');`;
	const errOf = async (...args) => (await start(['convert', args, '-o', 'out/'], { cwd: path(), preload }).done).err;
	expect(await errOf('in/0.glb', '--jobs', '8')).toBe('');
	expect(await errOf('in/*', '--jobs', '1')).toBe('');
	expect(await errOf('in/*')).toBe('');
	expect(await errOf('in/*', '--jobs', '8')).toBe('a worker\na worker\n');
});

it.each([
	['a single run', ['in/0.glb', '-o', 'out/0.glb'], 1],
	['a batch', ['in/*', '-o', 'out', '--jobs', '1'], 3],
	['a batch in workers', ['in/*', '-o', 'out', '--jobs', '2'], 3],
])('leaves no half or temporary file when %s is interrupted as it writes', async (_, args, nth) => {
	const path = folderOf(hats(12));
	await runOk('convert', path('in/0.glb'), '-o', path('whole.glb'));
	const interrupt = `if (/\\.tmp$/.test(args[0]) && (globalThis.count = (globalThis.count ?? 0) + 1) === ${nth}) {
		const file = await original(...args);
		const alive = setInterval(() => {}, 1000);
		const signalled = new Promise((resolve) => process.once(process.send ? 'SIGTERM' : 'SIGINT', resolve));
		process.kill(process.send ? process.ppid : process.pid, 'SIGINT');
		await signalled;
		clearInterval(alive);
		return file;
	}`;
	const { signal, err } = await start(['convert', args], { cwd: path(), preload: beforeCall('open', interrupt) }).done;
	expect([signal, err]).toEqual(['SIGINT', '']);
	const left = Object.entries(snapshot(path('out')));
	expect(left.filter(([name, hash]) => !name.endsWith('.glb') || hash !== hashOf(path('whole.glb')))).toEqual([]);
	expect(left.length).toBeGreaterThanOrEqual(nth - 1);
	expect(left.length).toBeLessThan(2 * nth - 1);
});
