import { readFileSync } from 'node:fs';
import { Document } from '@gltf-transform/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { extractClips, pruneJoints } from '../../../src/index.js';
import { exported } from '../../support/armatures.js';
import { GeneratedHumanoid } from '../../support/generated-humanoid.js';
import { generateRig } from '../../support/generated-rig.js';
import { fixture, jsonOf, readGlb, run, runOk, save, scratch, toGlb } from '../../support/harness.js';
import { listLightestLeaves } from '../../support/lightest-leaves.js';
import { Oracle } from '../../support/oracle.js';
import { expectRefusal, pruned } from '../../support/pruning.js';
import {
	addChannel,
	chainRig,
	conflictRig,
	meshOf,
	randomFrom,
	rotation,
	SEEDED,
	seeds,
	skinOf,
} from '../../support/rigs.js';
import { step, transformed } from '../../support/steps.js';

const THROUGH_THE_CLIP = Array.from({ length: 41 }, (_, k) => ({ clip: 0, time: 0.0497 * k }));

/** A row of joints that each stand 1 above the last. `weighted` names those that have a triangle of their own. */
function row(names, weighted) {
	const document = new Document();
	const scene = document.createScene();
	const nodes = {};
	let parent = scene;
	for (const name of names) {
		nodes[name] = document.createNode(name).setTranslation([0, parent === scene ? 0 : 1, 0]);
		parent.addChild(nodes[name]);
		parent = nodes[name];
	}
	const slots = weighted.flatMap((name) => Array(3).fill(names.indexOf(name)));
	const positions = slots.map((slot, k) => [k % 3 === 1 ? 0.5 : 0, slot, k % 3 === 2 ? 0.5 : 0]);
	const mesh = meshOf(
		document,
		'Body',
		positions,
		slots.map((slot) => [[slot, 1]]),
	);
	scene.addChild(
		document
			.createNode('Body')
			.setMesh(mesh)
			.setSkin(skinOf(document, Object.values(nodes))),
	);
	const clip = document.createAnimation('Move');
	const play = (name, path, times, keys, interpolation) => {
		const slope = keys[0].map((_, k) => 0.1 * (k + 1));
		const values = interpolation === 'CUBICSPLINE' ? keys.flatMap((key) => [slope, key, slope]) : keys;
		addChannel(document, clip, nodes[name], path, times, values, interpolation);
	};
	return { document, scene, nodes, play };
}

const TURNS = [rotation(0, 0, 0), rotation(0.6, 0.2, 0.9), rotation(-0.4, 0.5, 0.3)];

describe('by default', () => {
	it('removes end bones and helpers with their channels, and nothing moves', async () => {
		const { document, clip, armature, head, body, add } = exported();
		const end = add('HeadTop_End', head, [0, 20, 0]);
		const target = add('IK_Foot', armature, [10, 0, 0]);
		add('Head_tip', end, [0, 5, 0]);
		addChannel(document, clip, target, 'translation', [0, 1], [0, 0, 0, 9, 9, 9]);
		const matrices = body.getSkin().addJoint(end).getInverseBindMatrices();
		matrices.setArray(Float32Array.of(...matrices.getArray(), ...matrices.getArray().slice(0, 16)));
		const { report, joints, miss, codes, json } = await pruned(document);
		expect(report.removed.sort()).toEqual(['HeadTop_End', 'Head_tip', 'IK_Foot']);
		expect(report).toMatchObject({ jointsBefore: 5, jointsAfter: 4, channelsRemoved: 1, deviation: null });
		expect(joints).toEqual(['Hips', 'Spine', 'Head', 'Hand']);
		expect([miss.max, codes, json.animations[0].channels.length]).toEqual([0, [], 4]);
	});

	it('keeps a joint that carries a prop or is named like a socket, and what `keep` names', async () => {
		const { document, nodes } = row(['A', 'B', 'Holder', 'Socket', 'Mine', 'End'], ['A', 'B']);
		nodes.Holder.addChild(document.createNode('Eye').setCamera(document.createCamera()));
		const { joints, report } = await pruned(document, { keep: ['M?ne'] });
		expect(joints).toEqual(['A', 'B', 'Holder', 'Socket', 'Mine']);
		expect(report.diagnostics).toMatchObject([{ code: 'JOINTS_HELD', message: expect.stringContaining('"Socket"') }]);
	});

	it("keeps a clip's length where its longest channel goes", async () => {
		const { document, play } = row(['A', 'B', 'End'], ['A', 'B']);
		play('B', 'rotation', [0, 0.5, 1], TURNS, 'CUBICSPLINE');
		play('End', 'rotation', [0, 1, 2], TURNS);
		const { glb, miss } = await pruned(document, {}, THROUGH_THE_CLIP);
		expect((await Oracle.load(glb)).clips[0].duration).toBe(2);
		expect(miss.max).toBeLessThan(1e-7);
	});

	it.each(['B', 'C'])(
		'keeps a middle joint without weight, which later clips may move, where %s turns',
		async (name) => {
			const { document, play } = row(['A', 'B', 'C'], ['A', 'C']);
			play(name, 'rotation', [0, 1, 2], TURNS);
			const { before, glb } = await pruned(document);
			expect(Buffer.compare(glb, before)).toBe(0);
		},
	);

	it('leaves a file of clips as it is, and says why', async () => {
		const clips = await transformed(readFileSync(fixture('mannequin')), step(extractClips));
		const document = await readGlb(clips.glb);
		const codes = [];
		await document.transform(pruneJoints({ onReport: ({ diagnostics }) => codes.push(...diagnostics) }));
		expect(codes).toMatchObject([{ code: 'JOINTS_HELD' }]);
		expect(Buffer.compare(await toGlb(document), clips.glb)).toBe(0);
	});

	it('is exact on generated rigs', async () => {
		let removed = 0;
		const property = fc.asyncProperty(fc.noShrink(fc.noBias(seeds)), async (seed) => {
			const glb = await generateRig(randomFrom(seed), { conflicts: seed % 3 === 0, vertexCount: 3 });
			const { report, miss } = await pruned(glb, {}, [{ morph: 0.6, stages: {} }]);
			expect(report).toMatchObject({ deviation: null, verticesReweighted: 0, channelsResampled: 0 });
			expect(miss.max).toBeLessThan(1e-6);
			removed += report.removed.length;
		});
		await fc.assert(property, { ...SEEDED, numRuns: 20 });
		expect(removed).toBeGreaterThan(10);
	});
});

describe('a named joint', () => {
	it('hands its weights to its parent, and the deviation is the one on paper', async () => {
		const { document, play } = row(['A', 'B', 'C'], ['A', 'B', 'C']);
		play(
			'C',
			'translation',
			[0, 1],
			[
				[0, 1, 0],
				[3, 1, 4],
			],
		);
		const { glb, report, joints, codes } = await pruned(document, { remove: ['C'] });
		const [primitive] = (await readGlb(glb)).getRoot().listMeshes()[0].listPrimitives();
		expect([joints, codes, report.verticesReweighted]).toEqual([['A', 'B'], ['DEVIATION'], 3]);
		expect(primitive.getAttribute('JOINTS_0').getElement(8, [])).toEqual([1, 0, 0, 0]);
		expect(report.deviation.max).toBeCloseTo(5, 6);
	});

	const INTERPOLATIONS = ['LINEAR', 'STEP', 'CUBICSPLINE'];
	it.each(INTERPOLATIONS)('hands %s translation keys to its child one for one', async (interpolation) => {
		const { document, play } = row(['A', 'B', 'C'], ['A', 'C']);
		play(
			'B',
			'translation',
			[0, 1, 2],
			[
				[0, 1, 0],
				[1, 2, 0],
				[0, 1, 3],
			],
			interpolation,
		);
		play('C', 'rotation', [0, 0.7, 2], TURNS, interpolation);
		const { json, report, miss } = await pruned(document, { remove: ['B'] }, THROUGH_THE_CLIP);
		expect(json.animations[0].samplers.map((each) => each.interpolation)).toEqual([interpolation, interpolation]);
		expect([report.channelsResampled, report.deviation]).toEqual([0, null]);
		expect(miss.max).toBeLessThan(1e-6);
	});

	it.each(INTERPOLATIONS.flatMap((own) => INTERPOLATIONS.map((child) => [own, child])))(
		"folds its %s turn into a child's %s one",
		async (own, child) => {
			const { document, play } = row(['A', 'B', 'C'], ['A', 'C']);
			play('B', 'rotation', [0, 1, 1.8], TURNS, own);
			play(
				'B',
				'scale',
				[0, 2],
				[
					[1, 1, 1],
					[1.5, 1.5, 1.5],
				],
			);
			play('C', 'rotation', [0.2, 0.7, 1.9], TURNS, child);
			const { joints, miss, report } = await pruned(document, { remove: ['B'] }, THROUGH_THE_CLIP);
			expect(joints).toEqual(['A', 'C']);
			expect(miss.max).toBeLessThan(5e-5);
			expect(report.deviation.maxRelative).toBeLessThan(1e-4);
			expect(report.deviation.maxRelative).toBeGreaterThan(0.9 * miss.max - 1e-7);
		},
	);

	it('warns of the shear that its uneven scale gave its child', async () => {
		const { document, nodes, play } = row(['A', 'B', 'C'], ['A', 'C']);
		nodes.B.setScale([2, 1, 1]);
		play('C', 'rotation', [0, 1, 2], TURNS);
		expect((await pruned(document, { remove: ['B'] })).codes).toEqual(['SHEAR_DROPPED', 'DEVIATION']);
	});

	it('leaves vertices in place at rest where it was bound in another pose', async () => {
		const { document } = conflictRig({ clip: false });
		const { miss, report } = await pruned(document, { remove: ['J1'] });
		expect(miss.max).toBeLessThan(1e-6);
		// Without clips, seeded poses show what is lost.
		expect(report.deviation.maxRelative).toBeGreaterThan(0.01);
	});

	it('leaves its prop where it was through the clip', async () => {
		const { before, glb } = await pruned(exported().document, { remove: ['H*d'], keep: ['Head'] });
		for (const time of [0, 0.3, 0.8]) {
			const sword = async (bytes) => (await Oracle.load(bytes)).pose({ clip: 0, time }).world('Sword').elements;
			expect(await sword(glb)).toEqual((await sword(before)).map((value) => expect.closeTo(value, 6)));
		}
	});

	it('never moves a generated rig at rest, nor by more than it states in a clip', async () => {
		const property = fc.asyncProperty(fc.noShrink(fc.noBias(seeds)), async (seed) => {
			const glb = await generateRig(randomFrom(seed), { nodeCount: 7, conflicts: seed % 2 === 0 });
			const { nodes, skins } = jsonOf(glb);
			const isFree = (node) => nodes.some(({ children }) => children?.includes(node)) && !nodes[node].extensions;
			const joint = skins[0].joints.findLast(isFree);
			// The validator misses some skins without a common root, until their joints change.
			const topOf = (node) => {
				const parent = nodes.findIndex(({ children }) => children?.includes(node));
				return parent < 0 ? node : topOf(parent);
			};
			fc.pre(joint !== undefined && skins.every(({ joints }) => new Set(joints.map(topOf)).size === 1));
			const { before, glb: after, report, codes } = await pruned(glb, { remove: [nodes[joint].name] });
			const [a, b] = [await Oracle.load(before), await Oracle.load(after)];
			const furthest = (instant) => {
				const [was, is] = [a, b].map((oracle) => oracle.pose({ ...instant, stages: {} }).deform());
				const gapTo = ({ positions }, other) => Math.max(...positions.map((p, k) => p.distanceTo(other.positions[k])));
				return Math.max(...was.map((mesh) => Math.min(...is.map((other) => gapTo(mesh, other)))));
			};
			if (!codes.includes('SHEAR_DROPPED')) expect(furthest({})).toBeLessThan(1e-5);
			for (const time of [0, 0.5, 1])
				expect(furthest({ clip: 0, time })).toBeLessThan(1.01 * (report.deviation?.max ?? 0) + 1e-5);
		});
		await fc.assert(property, { ...SEEDED, numRuns: 20 });
	});

	it.each([
		[{ remove: ['Haed'] }, 'UNKNOWN_NAME', /nearest names are: .*"Head"/],
		[{ keep: ['Spin?_*'] }, 'UNKNOWN_NAME', /nearest names are: .*"Spine"/],
		[{ remove: ['Sword'] }, 'UNKNOWN_NAME', /matches no bone, only meshes/],
		[{ remove: ['Hips', 'Armature'] }, 'SKELETON_IN_USE', /no node above it stays/],
		[{ remove: ['Hand'], maxDeviation: 1e-3 }, 'DEVIATION_EXCEEDED', /mesh "Body" moves by up to/],
		[{ maxJoints: 1 }, 'SKELETON_IN_USE', /"Hand" carries a prop/],
	])('is refused with %j', (options, code, reason) => expectRefusal(exported().document, options, code, reason));
});

describe('maxJoints', () => {
	it('drops the joint that moves least, and not the lightest', async () => {
		const { document, play } = row(['A', 'B', 'C', 'D'], ['A', 'B', 'B', 'C', 'C', 'D']);
		for (const name of ['B', 'D']) play(name, 'rotation', [0, 1, 2], TURNS);
		const { joints, miss } = await pruned(document, { maxJoints: 3 });
		expect(joints).toEqual(['A', 'B', 'D']);
		expect(miss.max).toBeLessThan(1e-6);
	});

	it('refits the weights, which beats handing them to the parent', async () => {
		const { document, joints, addStrip } = chainRig(4);
		addStrip('Body', skinOf(document, joints));
		const fitted = await pruned(document, { maxJoints: 3, keep: ['J1', 'J3'] });
		const folded = await pruned(document, { remove: ['J2'] });
		expect(fitted.joints).toEqual(folded.joints);
		expect(fitted.miss.rms).toBeLessThan(0.8 * folded.miss.rms);
	});

	it.each(['Mixamo', 'Unreal', 'Rigify'])('keeps both sides of a %s rig alike, though one moves', async (names) => {
		const wave = (time) => ({ turns: { leftMiddle2: [0, 0, 80 * time], leftLowerArm: [0, 40 * time, 0] } });
		const { document, nodes } = new GeneratedHumanoid({ names, clips: { wave } });
		const { joints, codes, glb } = await pruned(document, { maxJoints: 18 });
		const left = [...nodes].filter(([, node]) => joints.includes(node.getName())).map(([bone]) => bone);
		const side = (word) => left.filter((bone) => bone.startsWith(word)).map((bone) => bone.slice(word.length));
		expect(side('left')).toEqual(['UpperArm', 'LowerArm', 'Hand', 'Middle2', 'UpperLeg', 'LowerLeg', 'Foot']);
		expect(side('right')).toEqual(side('left'));
		expect(joints).toHaveLength(18);
		expect(codes).not.toContain('HUMANOID_LOST');
		expect(Buffer.compare((await transformed(glb, step(pruneJoints, { maxJoints: 18 }))).glb, glb)).toBe(0);
	});

	it('beats the lightest leaves, and warns where retargeting loses its bones', async () => {
		const { document } = new GeneratedHumanoid({ clips: ['walk'] });
		const ours = await pruned(document, { maxJoints: 10 });
		const plain = await pruned(document, { remove: listLightestLeaves(document, 10) });
		expect(ours.miss.rms).toBeLessThan(plain.miss.rms / 2);
		expect(ours.codes).toContain('HUMANOID_LOST');
	});
});

it('the command says why it names more bones than the joint count fell by', async () => {
	const [path, { document }] = [scratch(), exported()];
	const head = document
		.getRoot()
		.listNodes()
		.find((node) => node.getName() === 'Head');
	head.addChild(document.createNode('Head_end').setTranslation([0, 10, 0]));
	const { out } = await runOk('skeleton', 'prune', save(path('in.glb'), await toGlb(document)), '-o', path('out.glb'));
	expect(out).toMatch(/4 of 4 joints left; removed .*"Head_end".*, counting bones that were in no skin/);
});

it('the command takes globs, gates with exit code 1, and names its flags', async () => {
	const path = scratch();
	const input = save(path('in.glb'), await toGlb(exported().document));
	const flags = ['--remove', 'H*d', '--keep', 'Hand', '-o', path('out.glb')];
	const { out } = await runOk('skeleton', 'prune', input, flags);
	expect(out).toMatch(/3 of 4 joints left; removed "Head"; 2 vertices reweighted; moves by up to/);
	expect((await run('skeleton', 'prune', input, flags, '--max-deviation', '0')).code).toBe(1);
	expect(await run('skeleton', 'prune', input, '--max-joints', '1', '-o', path('out.glb'))).toMatchObject({
		code: 2,
		err: expect.stringMatching(/--max-joints of 1 cannot be reached.*--remove/s),
	});
});
