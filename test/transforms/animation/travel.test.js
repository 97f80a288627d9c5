import { readFileSync } from 'node:fs';
import { Vector3 } from 'three';
import { describe, expect, it } from 'vitest';
import { extractClips, inPlaceClips, rootMotionClips } from '../../../src/index.js';
import {
	expectExact,
	fixture,
	jsonOf,
	nodeNamed,
	readModel,
	runOk,
	save,
	scratch,
	toGlb,
} from '../../support/harness.js';
import { Oracle } from '../../support/oracle.js';
import { addChannel, chainRig, rotation, skinOf } from '../../support/rigs.js';
import { dropClips } from '../../support/wardrobe.js';

const TIMES = [0, 1, 2];
const STEADY = [
	[0, 0.94, 0],
	[0.03, 1, 1],
	[0, 0.94, 2],
];
const SWERVING = [
	[0, 0.94, 0],
	[1, 1, 0.2],
	[0, 0.94, 2],
];

/** The mannequin, with hips that take this path in the world. `above` names a parent that is Z-up and in centimetres. */
async function traveller(path, { above, interpolation = 'LINEAR' } = {}) {
	const document = await readModel(fixture('mannequin'));
	const hips = nodeNamed(document, 'Hips');
	const local = ([x, y, z]) => (above ? [100 * x, -100 * z, 100 * y] : [x, y, z]);
	dropClips(document);
	if (above) {
		const parent = document
			.createNode(above)
			.setRotation(rotation(-Math.PI / 2, 0, 0))
			.setScale([0.01, 0.01, 0.01]);
		hips
			.setTranslation(local(hips.getTranslation()))
			.setRotation(rotation(Math.PI / 2, 0, 0))
			.setScale([100, 100, 100]);
		document.getRoot().listScenes()[0].addChild(parent.addChild(hips));
	}
	const keys = path.flatMap((point) =>
		interpolation === 'CUBICSPLINE' ? [[0.1, 0.2, 0.7], point, [0.1, 0.2, 0.7]] : [point],
	);
	addChannel(document, document.createAnimation('Go'), hips, 'translation', TIMES, keys.map(local), interpolation);
	return document;
}

async function pathOf(glb, name, times = TIMES) {
	const oracle = await Oracle.load(glb);
	return times.map((time) => new Vector3().setFromMatrixPosition(oracle.pose({ clip: 0, time }).world(name)).toArray());
}

const near = (path) => path.map((point) => point.map((value) => expect.closeTo(value, 4)));

describe('clips in-place', () => {
	it.each([undefined, 'Armature'])('keeps the bob and the sway of a steady walk, under %s', async (above) => {
		const glb = await toGlb(await (await traveller(STEADY, { above })).transform(inPlaceClips()));
		expect(await pathOf(glb, 'Hips')).toEqual(
			near([
				[0, 0.94, 0],
				[0.03, 1, 0],
				[0, 0.94, 0],
			]),
		);
	});

	it.each(['LINEAR', 'CUBICSPLINE'])(
		'takes out all of a swerving %s path, between the keys too',
		async (interpolation) => {
			const document = await traveller(SWERVING, { interpolation });
			const times = [0.3, 1, 1.8];
			const before = await pathOf(await toGlb(document), 'Hips', times);
			const glb = await toGlb(await document.transform(inPlaceClips()));
			expect(await pathOf(glb, 'Hips', times)).toEqual(near(before.map(([, y]) => [0, y, 0])));
		},
	);

	it('takes out the travel of a root, and reports the distance', async () => {
		const path = scratch();
		await runOk(
			'clips',
			'root-motion',
			save(path('in.glb'), await toGlb(await traveller(SWERVING))),
			'-o',
			path('root.glb'),
		);
		const { out } = await runOk('clips', 'in-place', path('root.glb'), '-o', path('out.glb'));
		expect(out).toContain('"Go": 2 units');
		expect(await pathOf(readFileSync(path('out.glb')), 'Hips')).toEqual(near(SWERVING.map(([, y]) => [0, y, 0])));
	});
});

describe('clips root-motion', () => {
	it.each([
		['root_motion', {}],
		['root_motion', { above: 'Armature', interpolation: 'CUBICSPLINE' }],
		['Root', { above: 'Root' }],
		['Root', { above: 'Root', interpolation: 'STEP' }],
	])('moves the travel to %s with %j, and the world motion stays', async (root, options) => {
		const document = await traveller(SWERVING, options);
		const before = await toGlb(document);
		const after = await toGlb(await document.transform(rootMotionClips()));
		expect(await pathOf(after, root)).toEqual(near(SWERVING.map(([x, , z]) => [x, 0, z])));
		await expectExact(before, after, { turned: false });
	});

	it('leaves a bone beside the hips where it was, in a file with no weights', async () => {
		const { document, joints } = chainRig(3, { clip: false });
		const foot = document.createNode('Foot').setTranslation([1, 0, 0]);
		joints[0].addChild(foot);
		skinOf(document, [...joints, foot]);
		addChannel(document, document.createAnimation('Go'), joints[1], 'translation', TIMES, SWERVING);
		const glb = await toGlb(await document.transform(extractClips(), rootMotionClips({ hips: 'J1' })));
		expect(await pathOf(glb, 'Foot', [2])).toEqual(near([[1, 0, 0]]));
		expect(await pathOf(glb, 'root_motion', [2])).toEqual(near([[0, 0, 2]]));
	});

	it('adds no node where nothing travels', async () => {
		const document = await traveller(STEADY.map(([, y]) => [0, y, 0]));
		expect(jsonOf(await toGlb(await document.transform(rootMotionClips()))).nodes).toHaveLength(18);
	});
});

describe('center', () => {
	const FAR = SWERVING.map(([x, y, z]) => [x + 2, y, z - 1.5]);
	const closeToPath = (path) => path.map((point) => point.map((part) => expect.closeTo(part, 5)));
	const placings = [{}, { above: 'Armature' }, { interpolation: 'STEP' }, { interpolation: 'CUBICSPLINE' }];

	it.each(placings)('starts root motion at the rest position, and keeps its course, with %o', async (placing) => {
		const times = [0, 0.4, 1, 1.7, 2];
		const [far, near] = [await traveller(FAR, placing), await traveller(SWERVING, placing)];
		const reports = [];
		await far.transform(rootMotionClips({ center: true, onReport: (report) => reports.push(report) }));
		expect(await pathOf(await toGlb(far), 'Hips', times)).toEqual(
			closeToPath(await pathOf(await toGlb(near), 'Hips', times)),
		);
		expect(reports[0].clips).toEqual([{ name: 'Go', distance: expect.closeTo(2, 5), shift: expect.closeTo(2.5, 5) }]);
	});

	it('plays a clip in place above the rest position, and a second run changes nothing', async () => {
		const path = scratch();
		save(path('far.glb'), await toGlb(await traveller(FAR, { above: 'Armature' })));
		const { out } = await runOk('clips', 'in-place', path('far.glb'), '--center', '-o', path('once.glb'));
		await runOk('clips', 'in-place', path('once.glb'), '--center', '-o', path('twice.glb'));
		const [once, twice] = ['once', 'twice'].map((name) => readFileSync(path(`${name}.glb`)));
		expect(out).toContain('by 2.5 units');
		expect(await pathOf(once, 'Hips')).toEqual(closeToPath(FAR.map(([, y]) => [0, y, 0])));
		expect(twice.equals(once)).toBe(true);
	});

	it('takes a root that carries the hips, and a foot beside them, along', async () => {
		const document = await traveller(FAR);
		const [hips, foot, root] = [
			nodeNamed(document, 'Hips'),
			nodeNamed(document, 'LeftFoot'),
			document.createNode('Root'),
		];
		document.getRoot().listScenes()[0].addChild(root.addChild(hips).addChild(foot));
		const [clip] = document.getRoot().listAnimations();
		addChannel(
			document,
			clip,
			root,
			'translation',
			TIMES,
			TIMES.map((time) => [5, 0, time]),
		);
		addChannel(
			document,
			clip,
			foot,
			'translation',
			TIMES,
			FAR.map(([x, , z]) => [x + 0.1, 0.08, z]),
		);
		const glb = await toGlb(await document.transform(inPlaceClips({ center: true, hips: 'Hips' })));
		expect(await pathOf(glb, 'Hips')).toEqual(closeToPath(FAR.map(([, y]) => [0, y, 0])));
		expect(await pathOf(glb, 'LeftFoot')).toEqual(closeToPath(TIMES.map(() => [0.1, 0.08, 0])));
	});
});
