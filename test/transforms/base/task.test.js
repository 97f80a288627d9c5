import { expect, it } from 'vitest';
import { watch } from '../../../transforms/base/task.js';
import { between, finish, inStage, mapEach, mapWork } from '../../../transforms/base/work.js';

function* endless(onEnd = () => {}) {
	try {
		for (;;) yield;
	} finally {
		onEnd();
	}
}

const runWatched = (watching, work) => watch(watching, 'step', 'a.glb', (task) => task.run(work));

it('lets a timer stop synchronous work, and runs its finally blocks', async () => {
	const signal = AbortSignal.timeout(1);
	let hasEnded = false;
	const inner = endless(() => {
		hasEnded = true;
	});
	const error = await runWatched({ signal }, inStage('spinning', between(0, 1, inner))).catch((each) => each);
	expect(error).toBe(signal.reason);
	expect([error.name, hasEnded]).toEqual(['TimeoutError', true]);
});

it('rejects with the reason, whatever the work made of it', async () => {
	for (const handle of [() => 'swallowed', () => Promise.reject(new Error('wrapped'))]) {
		const controller = new AbortController();
		setTimeout(() => controller.abort('enough'));
		const watching = watch(controller, 'step', undefined, (task) => task.run(endless()).catch(handle));
		await expect(watching).rejects.toBe('enough');
	}
});

it('cannot be stopped once it has committed', async () => {
	const controller = new AbortController();
	const result = await watch(controller, 'step', undefined, (task) => {
		task.commit();
		controller.abort();
		return 'written';
	});
	expect(result).toBe('written');
});

it('tells of each stage as it begins, and goes back to the outer one', async () => {
	function* outer() {
		yield 0.25;
		yield* inStage('inner', mapEach([1], String));
		yield 0.75;
		return 'done';
	}
	const heard = [];
	expect(await runWatched({ onProgress: (each) => heard.push(each) }, inStage('outer', outer()))).toBe('done');
	// A slow machine hears more of a stage.
	expect(heard.filter(({ stage }, at) => stage !== heard[at - 1]?.stage)).toEqual([
		{ step: 'step', stage: null, fraction: null, file: 'a.glb' },
		{ step: 'step', stage: 'outer', fraction: null, file: 'a.glb' },
		{ step: 'step', stage: 'inner', fraction: null, file: 'a.glb' },
		{ step: 'step', stage: 'outer', fraction: 0.75, file: 'a.glb' },
	]);
});

it('gives each item its share of the whole', () => {
	const doubling = () => mapWork([[1, 2], [3]], (list) => mapEach(list, (value) => 2 * value));
	expect([...new Set(doubling())]).toEqual([0, 0.25, 0.5]);
	expect([...new Set(between(0.5, 1, doubling()))]).toEqual([0.5, 0.625, 0.75]);
	expect(finish(doubling())).toEqual([[2, 4], [6]]);
});
