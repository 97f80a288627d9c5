import fc from 'fast-check';
import { AnimationMixer, Box3, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { MeshoptWriter } from '../../../extensions/compression/meshopt-writer.js';
import { GLAvatar } from '../../../extensions/gl-avatar/avatar.js';
import { finish } from '../../../transforms/base/work.js';
import { compressClips } from '../../../transforms/optimize/clips/compress-clips.js';
import { fixture, jsonOf, readGlb, readModel, toGlb, validatorErrors } from '../../support/harness.js';
import { loadWithThree, Oracle } from '../../support/oracle.js';
import { blinker, pointedTracks, VISIBLE } from '../../support/pointers.js';
import {
	accessor,
	addChannel,
	chainRig,
	meshOf,
	randomFrom,
	rotation,
	SEEDED,
	seeds,
	skinOf,
} from '../../support/rigs.js';

const frames = (count, start = 0) => Array.from({ length: count }, (_, key) => start + key / 30);
const sway = (time, phase = 0) => rotation(0.6 * Math.sin(5 * time + phase), 0.3 * Math.cos(3 * time), 0.2 * time);

/** A skinned chain. `clips` has, by name, tracks of a joint's index, a path, times, a function of time and more. */
function character(clips, length = 3) {
	const rig = chainRig(length, { clip: false });
	rig.strip = rig.addStrip('Strip', skinOf(rig.document, rig.joints));
	for (const [name, tracks] of Object.entries(clips)) {
		const clip = rig.document.createAnimation(name);
		for (const [joint, path, times, valueAt, interpolation] of tracks)
			addChannel(rig.document, clip, rig.joints[joint], path, times, times.map(valueAt), interpolation);
	}
	return rig;
}

function samplerOf(document, clip, name, path) {
	const channels = document.getRoot().listAnimations()[clip].listChannels();
	return channels
		.find((each) => each.getTargetNode().getName() === name && each.getTargetPath() === path)
		?.getSampler();
}

const timesOf = (sampler) => [...sampler.getInput().getArray()];
const verticesOf = (oracle) => oracle.deformPacked().flatMap(({ positions }) => [...positions]);

/** Compresses, and gives the furthest that three.js moves a point, at times that are no keys, as a share of the size. */
async function compress(document, options, { steps = 97, pointsOf = verticesOf } = {}) {
	const before = await Oracle.load(await toGlb(document));
	const report = finish(compressClips(document, options));
	if (options.isPacked !== false) document.createExtension(MeshoptWriter).setRequired(true);
	const glb = await toGlb(document);
	const after = await Oracle.load(glb);
	const size = options.size ?? new Box3().setFromArray(verticesOf(before.pose())).getSize(new Vector3()).length();
	let most = 0;
	for (const [clip, { duration }] of before.clips.entries()) {
		expect(after.clips[clip].duration).toBe(duration);
		for (let step = 0; step <= steps; step++) {
			const [a, b] = [before, after].map((oracle) => pointsOf(oracle.pose({ clip, time: (duration * step) / steps })));
			for (let at = 0; at < a.length; at += 3)
				most = Math.max(most, Math.hypot(a[at] - b[at], a[at + 1] - b[at + 1], a[at + 2] - b[at + 2]));
		}
	}
	return { report, glb, moved: most / size };
}

describe('the error', () => {
	test('is spent, reported and not exceeded on the mannequin', async () => {
		const { report, glb, moved } = await compress(
			await readModel(fixture('mannequin')),
			{ maxDeviation: 1e-3 },
			{ steps: 23 },
		);
		expect(moved).toBeLessThan(1e-3);
		expect(moved).toBeGreaterThan(0.6e-3);
		expect(report.deviation).toBeGreaterThan(0.97 * moved);
		expect(report.deviation).toBeLessThan(1e-3);
		expect(await validatorErrors(glb)).toEqual([]);
	});

	test('holds between the keys of any tracks', async () => {
		const property = fc.asyncProperty(
			seeds,
			fc.constantFrom(1e-4, 1e-3, 1e-2),
			fc.boolean(),
			async (seed, maxDeviation, isPacked) => {
				const random = randomFrom(seed);
				const tracks = [0, 1, 2, 3].flatMap((joint) =>
					['translation', 'rotation', 'scale'].map((path) => {
						let time = random(0, 0.2);
						const gap = random() < 0.5 ? 0.02 : 0.5;
						const times = Array.from(
							{ length: Math.ceil(random(0, 0.8 / gap + 2)) },
							() => (time += random(gap / 2, gap)),
						);
						const [reach, phase] = [10 ** random(-4, 0.3), random(0, 6)];
						const valueAt = (at) => {
							const wave = [2, 3, 5].map((rate) => reach * Math.sin(rate * at + phase));
							return path === 'rotation' ? rotation(...wave) : wave.map((value) => 1 + value / 8);
						};
						const kind =
							times.length > 1 ? ['LINEAR', 'LINEAR', 'STEP', 'CUBICSPLINE'][Math.floor(random(0, 4))] : 'LINEAR';
						const tangentAt = (at) => valueAt(at).map(() => random(-reach, reach) / 4);
						const keyAt = kind === 'CUBICSPLINE' ? (at) => [tangentAt(at), valueAt(at), tangentAt(at)].flat() : valueAt;
						return [joint, path, times, keyAt, kind];
					}),
				);
				const { report, glb, moved } = await compress(
					character({ Any: tracks }, 4).document,
					{ maxDeviation, isPacked },
					{ steps: 211 },
				);
				expect(moved).toBeLessThan(maxDeviation);
				expect(moved).toBeLessThan(1.03 * report.deviation);
				expect(await validatorErrors(glb)).toEqual([]);
			},
		);
		await fc.assert(property, { ...SEEDED, numRuns: 12 });
	});

	test('is none at 0, where only repeats go', async () => {
		const { document } = character({
			A: [
				[0, 'rotation', frames(20), sway],
				[1, 'scale', frames(20), () => [2, 2, 2]],
			],
		});
		const { report, moved } = await compress(document, { maxDeviation: 0 });
		expect(moved).toBe(0);
		expect(report.keys).toEqual({ before: 40, after: 21 });
	});

	test('counts a far vertex with little weight on a joint', async () => {
		const { document, scene, joints, strip } = character({ A: [[2, 'rotation', frames(40), sway]] });
		const places = [
			[0, 0, 0],
			[300, 0, 0],
			[0, 1, 0],
		];
		const mesh = meshOf(
			document,
			'Far',
			places,
			places.map(() => [
				[0, 0.9],
				[2, 0.1],
			]),
		);
		scene.addChild(document.createNode('Far').setMesh(mesh).setSkin(strip.getSkin()));
		joints[2].addChild(
			document.createNode('Prop').setMesh(
				meshOf(document, 'Prop', [
					[0, 0, 0],
					[0, 0, 20],
					[1, 0, 0],
				]),
			),
		);
		expect((await compress(document, { maxDeviation: 1e-2, size: 3 })).moved).toBeLessThan(1e-2);
	});

	test('holds a prop at a node that is kept, or exposed to content files', async () => {
		const tipOf = (oracle) => new Vector3(0.7, 0, 0).applyMatrix4(oracle.world('Socket')).toArray();
		const moveOf = async (kind) => {
			const { document, joints } = character({});
			const socket = document.createNode('Socket');
			joints[2].addChild(socket);
			if (kind === 'exposed') {
				const avatar = document.createExtension(GLAvatar).createAvatar().setNode('hand', socket);
				document.getRoot().setExtension('gl_avatar', avatar);
			}
			addChannel(document, document.createAnimation(), socket, 'rotation', frames(40), frames(40).map(sway));
			return (
				await compress(document, { maxDeviation: 1e-3, keep: kind === 'kept' ? [socket] : [] }, { pointsOf: tipOf })
			).moved;
		};
		expect(await moveOf('kept')).toBeLessThan(1e-3);
		expect(await moveOf('exposed')).toBeLessThan(1e-3);
		expect(await moveOf('plain')).toBeGreaterThan(2e-3);
	});

	test.each([
		['translation', (time) => [0, 40 * time, 0]],
		['scale', (time) => [time * 40, time * 40, time * 40]],
	])('holds midway where a %s draws a prop out while the errors above it fade', async (path, valueAt) => {
		for (const turn of [1e-5, 3e-5, 6e-5, 1e-4]) {
			const fades = [0, 1, 2, 3, 4, 5].map((joint) => [
				joint,
				'rotation',
				[0, 1],
				(time) => rotation(turn * (1 - time), 0, 0),
			]);
			const { document, joints } = character({ Throw: fades }, 6);
			const prop = document.createNode('Prop').setMesh(
				meshOf(document, 'Prop', [
					[0, 0, 0],
					[0, 1, 0],
					[0.1, 1, 0],
				]),
			);
			joints[5].addChild(prop);
			addChannel(document, document.getRoot().listAnimations()[0], prop, path, [0, 1], [0, 1].map(valueAt));
			const { report, moved } = await compress(document, { maxDeviation: 1e-3, size: 6 }, { steps: 10 });
			expect(moved).toBeLessThan(1.03 * report.deviation);
		}
	});

	test('sends no half turn the other way round', async () => {
		const { document } = character({
			Spin: [[1, 'rotation', [0, 1, 2, 3], (time) => rotation(0.3, time * (Math.PI - 1e-4), 0)]],
		});
		expect((await compress(document, { maxDeviation: 1e-2 })).moved).toBeLessThan(1e-2);
	});
});

describe('tracks', () => {
	const still = (joint, path, value, times = frames(30)) => [joint, path, times, () => value];

	test('go where every clip rests, and keep one key where another clip moves them', async () => {
		const { document } = character({
			Wave: [[1, 'rotation', frames(30), sway], still(2, 'scale', [1, 1, 1.000001])],
			Bow: [[0, 'rotation', frames(30), sway], still(1, 'rotation', [0, 0, 0, 1]), still(2, 'scale', [1, 1, 1])],
		});
		const { report, glb } = await compress(document, { maxDeviation: 5e-4 });
		expect(report.tracks).toEqual({ before: 5, after: 3 });
		expect(timesOf(samplerOf(document, 1, 'J1', 'rotation'))).toEqual([0]);

		// The first mixer leaves its pose behind, as the players of most engines do.
		const { scene, animations } = await loadWithThree(glb);
		for (const clip of animations) new AnimationMixer(scene).clipAction(clip).play().getMixer().update(0.5);
		expect(scene.getObjectByName('J1').quaternion.toArray()).toEqual([0, 0, 0, 1]);
	});

	test('stay on a node that is kept, which a program may move', async () => {
		const { document, joints } = character({
			A: [[0, 'rotation', frames(30), sway], still(1, 'scale', [1, 1, 1]), still(2, 'scale', [1, 1, 1])],
		});
		finish(compressClips(document, { maxDeviation: 5e-4, keep: [joints[2]] }));
		expect(samplerOf(document, 0, 'J1', 'scale')).toBeUndefined();
		expect(timesOf(samplerOf(document, 0, 'J2', 'scale'))).toEqual([0]);
	});

	test('that all rest leave a clip with its start and its end', async () => {
		const { document } = character({
			Pose: [0, 1, 2].map((joint) => still(joint, 'scale', [1, 1, 1], [0.5, 1, 2 + joint])),
		});
		const { report, glb } = await compress(document, { maxDeviation: 5e-4 });
		expect(report.tracks.after).toBe(1);
		expect(timesOf(samplerOf(document, 0, 'J0', 'scale'))).toEqual([0.5, 4]);
		expect(await validatorErrors(glb)).toEqual([]);
	});

	test('stay in a file without meshes, whose nodes keep their places', async () => {
		const { document, strip } = character({
			A: [[0, 'rotation', frames(40), sway], still(1, 'translation', [0, 1, 0])],
		});
		strip.dispose();
		const pointsOf = (oracle) => new Vector3(0.2, 0, 0).applyMatrix4(oracle.world('J2')).toArray();
		const { report, moved } = await compress(document, { maxDeviation: 1e-3, size: 2 }, { pointsOf });
		expect(report.tracks).toEqual({ before: 2, after: 2 });
		expect(moved).toBeGreaterThan(3e-4);
		expect(moved).toBeLessThan(1e-3);
	});

	test('lose the keys on a straight line, and cubic ones their tangents', async () => {
		const { document } = character({
			A: [
				[0, 'translation', frames(61), (time) => [Math.abs(time - 0.7), 0, 0]],
				[1, 'translation', frames(61), (time) => [1, 0, 0, time, 1, 0, 1, 0, 0], 'CUBICSPLINE'],
			],
		});
		await compress(document, { maxDeviation: 5e-4 });
		expect(timesOf(samplerOf(document, 0, 'J0', 'translation'))).toEqual([0, Math.fround(0.7), 2]);
		expect(samplerOf(document, 0, 'J1', 'translation').getInterpolation()).toBe('LINEAR');
		expect(timesOf(samplerOf(document, 0, 'J1', 'translation')).length).toBeLessThan(6);
	});

	test('step when they did, and a scale is 0 only where it was', async () => {
		const scaleAt = (time) => Array(3).fill([1, 0, 1e-6][Math.floor(time * 2)]);
		const { document } = character({ A: [[2, 'scale', frames(45), scaleAt, 'STEP']] });
		await compress(document, { maxDeviation: 1e-2 });
		const sampler = samplerOf(document, 0, 'J2', 'scale');
		expect(sampler.getInterpolation()).toBe('STEP');
		expect(timesOf(sampler)).toEqual([0, 0.5, 1, Math.fround(44 / 30)]);
		expect([0, 3, 6].map((at) => sampler.getOutput().getArray()[at])).toEqual([1, 0, expect.closeTo(1e-6, 6)]);
	});

	test('of a loop end as they start, even on the edge of a step', async () => {
		for (let bits = 6; bits < 12; bits++) {
			const liftAt = (time) => [0, 2 ** -bits * (1 - 1e-6 * (time - 0.5)) + Math.sin(Math.PI * time) ** 2, 0];
			const { document } = character({ Hop: [[0, 'translation', frames(31), liftAt]] });
			finish(compressClips(document, { maxDeviation: 1e-3 }));
			const values = samplerOf(document, 0, 'J0', 'translation').getOutput().getArray();
			expect(values.at(-2)).toBe(values[1]);
		}
	});

	test('that share a sampler are each rounded for their own node, and leave nothing unused', async () => {
		const { document, joints } = character({ A: [[2, 'rotation', frames(40), sway]] });
		const [clip] = document.getRoot().listAnimations();
		clip.addChannel(clip.listChannels()[0].clone().setTargetNode(joints[0]));
		clip.listSamplers()[0].setExtras({ note: 'kept' });
		expect((await compress(document, { maxDeviation: 1e-3 })).moved).toBeLessThan(1e-3);
		expect(clip.listChannels().map((channel) => channel.getSampler().getExtras().note)).toEqual(['kept', 'kept']);
		expect(
			document
				.getRoot()
				.listAccessors()
				.filter((each) => each.listParents().length < 2),
		).toEqual([]);
	});

	test.each([
		['a value that is not finite', frames(9), (time) => [time > 0.1 ? NaN : 0, 0, 0]],
		['times that go back', [0, 2, 1], (time) => [time, 0, 0]],
	])('stay as they are in a clip with %s', async (_, times, valueAt) => {
		const { document } = character({
			A: [
				[0, 'translation', times, valueAt],
				[1, 'rotation', frames(30), sway],
			],
		});
		const before = await toGlb(document);
		expect(finish(compressClips(document, { maxDeviation: 1e-2 })).deviation).toBe(0);
		expect(await toGlb(document)).toEqual(before);
	});
});

test('morph weights share the error with the joints that carry their targets', async () => {
	const { document, strip } = character({ Talk: [0, 1].map((joint) => [joint, 'rotation', frames(50), sway]) });
	const [primitive] = strip.getMesh().listPrimitives();
	for (const delta of [
		[4, 0, 0],
		[0, 0, 0.5],
	]) {
		const deltas = accessor(document, 'VEC3', Array(12).fill(delta));
		primitive.addTarget(document.createPrimitiveTarget().setAttribute('POSITION', deltas));
	}
	const weights = frames(50).map((time) => [Math.sin(4 * time) ** 2, Math.min(1, time)]);
	addChannel(document, document.getRoot().listAnimations()[0], strip, 'weights', frames(50), weights);
	const { glb, moved } = await compress(document, { maxDeviation: 2e-3 });
	expect(moved).toBeLessThan(2e-3);
	const stored = samplerOf(document, 0, 'Strip', 'weights').getOutput().getArray();
	expect(stored.every((weight) => Number.isInteger(weight * 2 ** 12))).toBe(true);
	expect(stored.at(-1)).toBe(1);
	expect(await validatorErrors(glb)).toEqual([]);
});

describe('the file', () => {
	/** A strip with so many morph targets, whose weights rise and fall out of step. */
	function talker(targets, gain = 1) {
		const { document, strip } = character({});
		for (let target = 0; target < targets; target++) {
			const deltas = accessor(
				document,
				'VEC3',
				Array.from({ length: 12 }, (_, vertex) => [vertex === target % 12 ? 0.02 : 0, 0, 0]),
			);
			strip.getMesh().listPrimitives()[0].addTarget(document.createPrimitiveTarget().setAttribute('POSITION', deltas));
		}
		const weightsAt = (time) => Array.from({ length: targets }, (_, target) => gain * Math.sin(9 * time + target) ** 2);
		addChannel(document, document.createAnimation(), strip, 'weights', frames(20), frames(20).map(weightsAt));
		return document;
	}

	function storageOf(glb) {
		const { animations, accessors, bufferViews } = jsonOf(glb);
		const { componentType, bufferView } = accessors[animations[0].samplers[0].output];
		const { filter, byteStride } = bufferViews[bufferView].extensions?.EXT_meshopt_compression ?? {};
		return [componentType, filter, byteStride];
	}

	test.each([1e-2, 1e-3, 1e-4])('has packed rotations that decode to those measured, at %s', async (maxDeviation) => {
		const { document } = character({ A: [[0, 'rotation', frames(60), (time) => rotation(4 * time, 7 * time, 1)]] });
		const { glb } = await compress(document, { maxDeviation }, { steps: 1 });
		expect(storageOf(glb)).toEqual([5122, 'QUATERNION', 8]);
		const [written, read] = [document, await readGlb(glb)].map((each) => samplerOf(each, 0, 'J0', 'rotation'));
		expect(read.getOutput().getArray()).toEqual(written.getOutput().getArray());
	});

	test('has an accessor each for times and for weights that equal them', async () => {
		const document = talker(1);
		const [sampler] = document.getRoot().listAnimations()[0].listSamplers();
		sampler.setInput(accessor(document, 'SCALAR', [0, 1])).setOutput(accessor(document, 'SCALAR', [0, 1]));
		const { glb } = await compress(document, { maxDeviation: 0, isPacked: false }, { steps: 2 });
		expect(await validatorErrors(glb)).toEqual([]);
	});

	test.each([
		['a key at a time', 5, 1, true, [5126, 'EXPONENTIAL', 20]],
		['as bytes where meshopt cannot hold a key', 65, 1, true, [5121, undefined, undefined]],
		['as bytes without meshopt', 5, 1, false, [5121, undefined, undefined]],
		['as floats if they pass 1', 5, 1.5, false, [5126, undefined, undefined]],
		['as floats if they are negative', 5, -1, false, [5126, undefined, undefined]],
	])('has morph weights %s', async (_, targets, gain, isPacked, storage) => {
		const { glb, moved } = await compress(talker(targets, gain), { maxDeviation: 5e-4, isPacked }, { steps: 13 });
		expect(storageOf(glb)).toEqual(storage);
		expect(moved).toBeLessThan(5e-4);
		expect(await validatorErrors(glb)).toEqual([]);
	});
});

test('pointer channels keep their values and lose their repeats', async () => {
	const times = [0, 1, 2, 3, 4, 5, 6, 7];
	const document = await readGlb(
		await blinker({
			Blink: [
				{ node: 'Face', member: VISIBLE, times, values: Uint8Array.of(1, 1, 1, 0, 0, 0, 0, 0), step: true },
				{
					node: 'Face',
					member: '/weights/1',
					times,
					values: Float32Array.of(0, 0, 0, 0.123, 0.123, 0.123, 0.123, 0.123),
				},
			],
			Rest: [
				{ node: 'Face', times: [0], values: Float32Array.of(0, 0, 0) },
				{ node: 'J1', path: 'translation', times: [0], values: Float32Array.of(0, 2, 0) },
			],
		}),
	);
	finish(compressClips(document, { maxDeviation: 1e-2 }));
	const { Blink, Rest } = await pointedTracks(await toGlb(document));
	expect(Blink.map(({ member, times, values }) => [member, [...times], values])).toEqual([
		[VISIBLE, [0, 3, 7], Uint8Array.of(1, 0, 0)],
		['/weights/1', [0, 2, 3, 7], Float32Array.of(0, 0, 0.123, 0.123)],
	]);
	expect(Rest.map(({ node }) => node)).toEqual(['Face', 'J1']);
});
