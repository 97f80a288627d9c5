// Every long function of the library, stopped at the last stage that it tells of.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import * as rig from '../src/index.js';
import * as web from '../src/web.js';
import { walkingBvh } from './support/bvh.js';
import { example, libraryOf } from './support/catalogs.js';
import { fixture, quietIO, ROOT, readModel, recorder, save, scratch, toGlb } from './support/harness.js';

const REASON = new Error('enough');
const FACTORIES = { ...rig };
const pathOf = (name) => (name === 'hero' ? join(ROOT, 'examples/samples/motion/hero.glb') : fixture(name));
const read = (name) => readModel(pathOf(name));
const keyOf = ({ step, stage }) => `${step} ${stage}`;

/** The distinct steps and stages of a whole run, and its result. */
async function follow(call) {
	const heard = [];
	const result = await call({ signal: new AbortController().signal, onProgress: (each) => heard.push(each) });
	expect(heard.filter(({ fraction }) => fraction !== null && !(fraction >= 0 && fraction <= 1))).toEqual([]);
	return { result, keys: [...new Set(heard.map(keyOf))], heard };
}

async function expectStopped(call, key) {
	const controller = new AbortController();
	const onProgress = (progress) => keyOf(progress) === key && controller.abort(REASON);
	await expect(call({ signal: controller.signal, onProgress }), key).rejects.toBe(REASON);
}

const TRANSFORMS = {
	addClips: ['mannequin', async () => ({ sources: [await read('mannequin')] })],
	applyTransforms: ['hero', { scale: 2 }],
	bakeArticulations: ['rover'],
	bakePose: ['mannequin', { clip: 0, time: 0.2 }],
	buildRig: ['mannequin', async () => ({ contents: [await read('hat')], encoder: sharp, weights: { limit: 1 } })],
	extractClips: ['mannequin'],
	fitGarment: ['hat', async () => ({ body: await read('mannequin'), encoder: sharp })],
	groundClips: ['mannequin', { lockFeet: true }],
	inPlaceClips: ['mannequin'],
	loopClips: ['mannequin'],
	mergeAvatar: ['mannequin', async () => ({ contents: [await read('coat')], encoder: sharp })],
	mirrorClips: ['mannequin'],
	optimizeRig: ['rover', { atlas: true, encoder: sharp }],
	pruneJoints: ['hero', { remove: ['*Foot*'] }],
	removeClips: ['mannequin'],
	renameClip: ['mannequin', { clip: 0, to: 'Other' }],
	renameJoints: ['mannequin', { to: 'unreal' }],
	repairRig: ['mannequin'],
	retarget: ['mannequin', async () => ({ source: await read('mannequin'), lockFeet: true })],
	rootMotionClips: ['mannequin'],
	setRestPose: ['mannequin', { pose: 'a' }],
	sortWeights: ['mannequin', { limit: 1, maxDeviation: 1 }],
	strictSkins: ['mannequin'],
	trimClips: ['mannequin', { end: 0.5 }],
};

it.each(Object.keys(TRANSFORMS))('%s leaves the document as it was, and fit to try again', async (name) => {
	const [model, given = {}] = TRANSFORMS[name];
	const options = typeof given === 'function' ? await given() : given;
	const on = (document) => (watching) => document.transform(FACTORIES[name]({ ...options, ...watching }));
	const { result, keys, heard } = await follow(on(await read(model)));
	expect(heard[0]).toEqual({ step: name, stage: null, fraction: null, file: pathOf(model) });

	const document = await read(model);
	const [before, nodes] = [await toGlb(document), document.getRoot().listNodes()];
	await expectStopped(on(document), keys.at(-1));
	expect(await toGlb(document)).toEqual(before);
	expect(
		document
			.getRoot()
			.listNodes()
			.filter((node, at) => node === nodes[at]).length,
	).toBe(nodes.length);
	expect(await toGlb(await on(document)({}))).toEqual(await toGlb(result));
});

it('undoes a transform that is stopped after its last change, and gives no report', async () => {
	const [document, controller, reports] = [await read('mannequin'), new AbortController(), []];
	const before = await toGlb(document);
	document.setLogger({ ...recorder(), warn: () => controller.abort(REASON) });
	const sorting = rig.sortWeights({ limit: 1, signal: controller.signal, onReport: (each) => reports.push(each) });
	await expect(document.transform(sorting)).rejects.toBe(REASON);
	expect([await toGlb(document), reports]).toEqual([before, []]);
});

it('refuses a controller for a signal', async () => {
	const transforming = (await read('hat')).transform(rig.repairRig({ signal: new AbortController() }));
	await expect(transforming).rejects.toThrow(/`signal` takes an AbortSignal/);
});

it('forgets a signal when its call is over', async () => {
	const controller = new AbortController();
	const { signal } = controller;
	const document = await (await quietIO()).read(fixture('mannequin'), { signal });
	const { skeleton } = await rig.splitAvatar(document, { skeletonOnly: true, signal });
	await document.transform(rig.repairRig({ signal }));
	controller.abort();
	for (const each of [document, skeleton]) await expect(each.transform(rig.sortWeights())).resolves.toBe(each);
});

describe('what makes something new', () => {
	const logger = recorder();
	const bvh = () => Buffer.from(walkingBvh());
	const fbx = join(ROOT, 'examples/samples/mixamo/clips/Waving.fbx');
	const dae = Buffer.from('<COLLADA version="1.4.1"><asset/></COLLADA>');
	const dataUrl = `data:model/gltf-binary;base64,${readFileSync(fixture('hat'), 'base64')}`;
	const resolve = (path) =>
		existsSync(join(ROOT, 'fixtures', path)) ? readFileSync(join(ROOT, 'fixtures', path)) : undefined;
	const CALLS = {
		read: async (watching) => (await quietIO()).read(fixture('hat'), watching),
		readBinary: async (watching) => (await quietIO()).readBinary(readFileSync(fixture('hat')), watching),
		'read on the web': async (watching) => (await web.createIO({ logger })).read(dataUrl, watching),
		readFbx: (watching) => rig.readFbx(fbx, { logger, ...watching }),
		readBvh: (watching) => rig.readBvh(bvh(), { logger, ...watching }),
		'readBvh on the web': (watching) => web.readBvh(bvh(), { logger, ...watching }),
		readCollada: (watching) => rig.readCollada(dae, { logger, ...watching }),
		readSceneDescriptor: (watching) =>
			rig.readSceneDescriptor(join(ROOT, 'fixtures/scenes/range.json'), { logger, ...watching }),
		checkRig: (watching) => rig.checkRig(fixture('hat'), watching),
		splitAvatar: async (watching) => rig.splitAvatar(await read('mannequin'), { skeletonOnly: true, ...watching }),
		createVrmAnimation: async (watching) => rig.createVrmAnimation(await read('mannequin'), watching),
		measureDeviationAsync: async (watching) =>
			rig.measureDeviationAsync(await read('rover'), await read('rover'), watching),
		"a wardrobe's build": async (watching) => {
			const manifest = JSON.stringify({ version: 1, skeleton: 'mannequin.glb', outfits: { hatted: ['hat.glb'] } });
			return (await rig.readWardrobe(Buffer.from(manifest), { resolve, logger })).build('hatted', watching);
		},
	};

	it.each(Object.keys(CALLS))('%s rejects with the reason', async (name) => {
		await expect(CALLS[name]({ signal: AbortSignal.abort(REASON) })).rejects.toBe(REASON);
		await expectStopped(CALLS[name], (await follow(CALLS[name])).keys.at(-1));
	});
});

it('measures the same with measureDeviationAsync', async () => {
	const [a, b] = [await read('mannequin'), await (await read('mannequin')).transform(rig.sortWeights({ limit: 1 }))];
	const { result } = await follow((watching) => rig.measureDeviationAsync(a, b, watching));
	expect(result.max).toBeGreaterThan(0);
	expect(result).toEqual(rig.measureDeviation(a, b));
});

it.each(['out.glb', 'out.gltf'])('leaves the old %s, and no other file, when a write is stopped', async (name) => {
	const [path, io, document] = [scratch(), await quietIO(), await read('mannequin')];
	const writeTo = (folder) => (watching) => io.write(path(folder, name), document, watching);
	const { keys } = await follow(writeTo('whole'));
	save(path(name), 'old');
	for (const key of keys) await expectStopped(writeTo('.'), key);

	// The last chance is after the temporary files are written.
	const controller = new AbortController();
	const onProgress = ({ stage }) => stage === 'saving' && setImmediate(() => controller.abort(REASON));
	await expect(writeTo('.')({ signal: controller.signal, onProgress })).rejects.toBe(REASON);
	expect([readdirSync(path()).sort(), readFileSync(path(name), 'utf8')]).toEqual([[name, 'whole'], 'old']);
});

it('writes no site when a catalog is stopped, and names the file that it is at', async () => {
	const { path } = libraryOf({ 'figure.glb': example('figure') });
	const [controller, files] = [new AbortController(), []];
	const onProgress = ({ stage, file }) => stage === 'compiling' && files.push(file) && controller.abort(REASON);
	const writing = rig.writeCatalog(path('library'), path('site'), { signal: controller.signal, onProgress });
	await expect(writing).rejects.toBe(REASON);
	expect([files, existsSync(path('site'))]).toEqual([[path('library/figure.glb')], false]);
});

it('gives the same bytes when several steps take turns at every chance', async () => {
	const runs = [
		['mannequin', (watching) => rig.sortWeights({ limit: 1, ...watching })],
		['hero', (watching) => rig.sortWeights({ limit: 1, ...watching })],
		['hero', (watching) => rig.pruneJoints({ remove: ['*Foot*'], ...watching })],
		['rover', (watching) => rig.optimizeRig(watching)],
	];
	const start = async ([model, make], watching) => toGlb(await (await read(model)).transform(make(watching)));
	const alone = [];
	for (const run of runs) alone.push(await start(run, {}));
	let now = 0;
	const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 100));
	onTestFinished(() => clock.mockRestore());
	expect(await Promise.all(runs.map((run) => start(run, { onProgress() {} })))).toEqual(alone);
});
