import fc from 'fast-check';
import { Matrix4, Vector3 } from 'three';
import { describe, expect, it } from 'vitest';
import { measureDeviation } from '../../../src/index.js';
import { compose, decomposeAny, multiply } from '../../../transforms/math/matrix.js';
import { deformInto } from '../../../transforms/rig/deform.js';
import { Pose } from '../../../transforms/rig/pose.js';
import { RigSnapshot } from '../../../transforms/rig/snapshot.js';
import { generateRig } from '../../support/generated-rig.js';
import { nodeNamed, readGlb, toGlb } from '../../support/harness.js';
import { compareFrames, Oracle } from '../../support/oracle.js';
import {
	addChannel,
	chainRig,
	matrixOf,
	meshOf,
	randomFrom,
	rotation,
	SEEDED,
	seeds,
	skinOf,
} from '../../support/rigs.js';

function frameOf(document, time) {
	const model = new RigSnapshot(document);
	const pose = new Pose(model.rig).set({ clip: model.clips[0], time });
	return model.instances
		.filter(({ label }) => label !== 'Elsewhere')
		.map((instance) => {
			const [positions, normals] = [0, 1].map(() => new Float64Array(instance.geometry.count * 3));
			deformInto(instance, pose, positions, normals);
			const points = (values) =>
				Array.from({ length: values.length / 3 }, (_, vertex) => new Vector3().fromArray(values, vertex * 3));
			return { positions: points(positions), directions: instance.geometry.normals ? points(normals) : [] };
		});
}

async function expectAsThree(document, times) {
	const oracle = await Oracle.load(await toGlb(document));
	const { max, degrees } = compareFrames(
		times.map((time) => oracle.pose({ clip: 0, time }).deform()),
		times.map((time) => frameOf(document, time)),
	);
	expect(max).toBeLessThan(1e-6);
	expect(degrees).toBeLessThan(0.01);
}

it('deforms generated rigs as three.js does', () =>
	fc.assert(
		fc.asyncProperty(seeds, async (seed) =>
			expectAsThree(await readGlb(await generateRig(randomFrom(seed))), [0, 0.37, 1]),
		),
		{ ...SEEDED, numRuns: 25 },
	));

it.each(['LINEAR', 'STEP', 'CUBICSPLINE'])(
	'samples %s keys as three.js does, and holds their ends',
	(interpolation) => {
		const { document, joints, addStrip } = chainRig(2, { clip: false });
		addStrip('Strip', skinOf(document, joints));
		const clip = document.createAnimation();
		const spline = (keys) =>
			interpolation === 'CUBICSPLINE'
				? keys.flatMap((key) => [key.map((part) => 0.5 - part), key, key.map((part) => part / 3)])
				: keys;
		// The last key has the far sign, which slerp must not follow the long way.
		const turns = [rotation(0, 0, 0), rotation(0, 2, 1), rotation(1, 1, 0).map((part) => -part)];
		addChannel(document, clip, joints[1], 'rotation', [0.5, 1, 3], spline(turns), interpolation);
		addChannel(
			document,
			clip,
			joints[0],
			'translation',
			[0, 2],
			spline([
				[0, 0, 0],
				[1, 2, 3],
			]),
			interpolation,
		);
		addChannel(
			document,
			clip,
			joints[0],
			'scale',
			[0, 2.5],
			spline([
				[1, 1, 1],
				[2, 0.5, 1],
			]),
			interpolation,
		);
		return expectAsThree(document, [0, 0.25, 0.75, 1, 1.9, 2.7, 3]);
	},
);

it('splits any matrix into transforms whose product it is, with shear, mirrors and zero scales', () => {
	const number = fc.double({ min: -3, max: 3, noNaN: true }).map((value) => Math.round(value * 100) / 100);
	const triple = (each) => fc.tuple(each, each, each);
	const factor = fc.tuple(triple(number), triple(number), triple(fc.oneof(number, fc.constant(0), fc.constant(1))));
	const property = fc.property(fc.array(factor, { minLength: 1, maxLength: 2 }), (factors) => {
		const { elements } = factors.reduce((product, parts) => product.multiply(matrixOf(...parts)), new Matrix4());
		expect([...multiply(...decomposeAny(elements).map(compose))]).toEqual(
			elements.map((value) => expect.closeTo(value, 4)),
		);
	});
	fc.assert(property, { ...SEEDED, numRuns: 2000 });
});

describe('measureDeviation', () => {
	const pair = (options) =>
		[0, 1].map(() => {
			const rig = chainRig(3, options);
			rig.addStrip('Strip', skinOf(rig.document, rig.joints));
			return rig;
		});

	it('gives the distance, the share, the mesh, the clip and the time', () => {
		const [a, b] = [0, 0.5].map((lift) => {
			const { document, scene } = chainRig(0, { clip: false });
			const node = document.createNode('Bar').setMesh(
				meshOf(document, 'Bar', [
					[0, 0, 0],
					[3, 4, 0],
				]),
			);
			scene.addChild(node);
			addChannel(
				document,
				document.createAnimation('Hop'),
				node,
				'translation',
				[0, 0.3, 1],
				[
					[0, 0, 0],
					[0, 0, lift],
					[0, 0, 0],
				],
			);
			return document;
		});
		expect(measureDeviation(a, b)).toMatchObject({
			size: 5,
			max: 0.5,
			maxRelative: 0.1,
			meshes: [{ mesh: 'Bar', worst: { pose: 'clip', clip: 'Hop', time: expect.closeTo(0.3) } }],
		});
	});

	it('sees changed weights that the rest pose hides, in a model without clips', () => {
		const [a, b] = pair({ clip: false });
		nodeNamed(b.document, 'Strip').getMesh().listPrimitives()[0].getAttribute('WEIGHTS_0').setElement(11, [1, 0, 0, 0]);
		const { maxRelative, meshes } = measureDeviation(a.document, b.document);
		expect(maxRelative).toBeGreaterThan(0.01);
		expect(meshes[0].worst.pose).toBe('seeded');
	});

	it('sees a moved pivot, and is blind to other bone axes', () => {
		const [a, b] = pair({ clip: false });
		const rebind = () => nodeNamed(b.document, 'Strip').setSkin(skinOf(b.document, b.joints));
		b.joints[2].setRotation(rotation(1, 2, 3));
		rebind();
		expect(measureDeviation(a.document, b.document).maxRelative).toBeLessThan(1e-6);
		b.joints[2].setTranslation([0, 0.5, 0]);
		rebind();
		expect(measureDeviation(a.document, b.document).maxRelative).toBeGreaterThan(0.01);
	});

	it('pairs instances of one mesh that were renamed and reordered, and lists what has no counterpart', () => {
		const [a, b] = [
			[1, 2, 3],
			[3, 1, 2],
		].map((places, side) => {
			const { document, scene } = chainRig(0, { clip: false });
			const mesh = meshOf(document, `Dot${side}`, [[0, 0, 0]]);
			for (const x of places) scene.addChild(document.createNode().setMesh(mesh).setTranslation([x, 0, 0]));
			return document;
		});
		b.createNode().setMesh(
			meshOf(b, 'Extra', [
				[0, 0, 0],
				[1, 1, 1],
			]),
		);
		expect(measureDeviation(a, b)).toMatchObject({ max: 0, unpaired: { meshesOfA: [], meshesOfB: ['Extra'] } });
	});
});

it('sees a changed deformation that the clips do not show', () => {
	const [a, b] = [1, 2].map((second) => {
		const { document, scene, joints } = chainRig(4, { clip: false });
		const mesh = meshOf(
			document,
			'Flap',
			[
				[1, 0, 0],
				[1, 1, 0],
				[1, 1, 1],
			],
			[[[0, 1]], [[0, 1]], [[second, 1]]],
		);
		scene.addChild(document.createNode().setMesh(mesh).setSkin(skinOf(document, joints)));
		addChannel(
			document,
			document.createAnimation('Nod'),
			joints[3],
			'rotation',
			[0, 1],
			[rotation(0, 0, 0), rotation(1, 0, 0)],
		);
		return document;
	});
	const [flap] = measureDeviation(a, b).meshes;
	expect(flap.worst.pose).toBe('seeded');
	expect(flap.maxRelative).toBeGreaterThan(0.01);
});

it('keeps no trace of an offset that was not finite', () => {
	const { rig } = new RigSnapshot(chainRig().document);
	const shifted = { offsets: new Map([[1, Float64Array.from(matrixOf([1, 2, 3]).elements)]]) };
	const [pose, expected] = [new Pose(rig), [{}, shifted].map((instant) => new Pose(rig).set(instant).worlds)];
	pose.set({ offsets: new Map([[1, new Float64Array(16).fill(Number.NaN)]]) });
	expect([{}, shifted].map((instant) => pose.set(instant).worlds.slice())).toEqual(expected);
});
