import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import {
	expectExact,
	nodeNamed,
	readModel,
	runOk,
	save,
	scratch,
	toGlb,
	validatorErrors,
} from '../../support/harness.js';
import { accessor, addChannel, chainRig, meshOf, skinOf } from '../../support/rigs.js';

const TRIANGLE = [
	[0, 0, 0],
	[1, 0, 0],
	[0, 1, 0],
];
const firstSampler = (document) => document.getRoot().listAnimations()[0].listSamplers()[0];

it.each([
	['ROTATION_NON_UNIT', ({ joints }) => joints[1].setRotation([0, 0, 0.5, 0.5])],
	[
		'ACCESSOR_VECTOR3_NON_UNIT',
		({ document, primitive }) =>
			primitive.setAttribute('NORMAL', accessor(document, 'VEC3', Array(12).fill([0, 3, 4]))),
	],
	[
		'ACCESSOR_INVALID_SIGN',
		({ document, primitive }) =>
			primitive
				.setAttribute('NORMAL', accessor(document, 'VEC3', Array(12).fill([0, 1, 0])))
				.setAttribute('TANGENT', accessor(document, 'VEC4', Array(12).fill([1, 0, 0, 0]))),
	],
	['ACCESSOR_INVALID_IBM', ({ strip }) => strip.getSkin().getInverseBindMatrices().getArray().fill(0.9999999, 15, 16)],
	[
		'ACCESSOR_ANIMATION_INPUT_NON_INCREASING',
		({ document }) => firstSampler(document).getInput().getArray().fill(0.7, 0, 2),
	],
	[
		'ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION',
		({ document }) =>
			firstSampler(document)
				.getOutput()
				.setArray(Float32Array.from(Array(3).fill([0, 0, 1, 1]).flat())),
	],
	[
		'ANIMATION_DUPLICATE_TARGETS',
		({ document }) =>
			document
				.getRoot()
				.listAnimations()
				.map((clip) => clip.addChannel(clip.listChannels()[0].clone())),
	],
	[
		'ANIMATION_CHANNEL_TARGET_NODE_WEIGHTS_NO_MORPHS',
		({ document, strip }) =>
			addChannel(document, document.getRoot().listAnimations()[0], strip, 'weights', [0, 1], [0, 1]),
	],
	['NODE_WEIGHTS_INVALID', ({ strip }) => strip.setWeights([1])],
	['NODE_SKIN_NO_SCENE', ({ scene, joints }) => scene.removeChild(joints[0])],
])('build repairs %s, with a warning, and no vertex moves', async (code, spoil) => {
	const rig = chainRig();
	const strip = rig.addStrip('Strip', skinOf(rig.document, rig.joints));
	const sound = await toGlb(rig.document);
	spoil({ ...rig, strip, primitive: strip.getMesh().listPrimitives()[0] });
	const [path, glb] = [scratch(), await toGlb(rig.document)];
	expect(await validatorErrors(glb)).toContain(code);
	expect((await runOk('build', save(path('in.glb'), glb), '-o', path('out.glb'))).err).toMatch(
		/^warning: .* \(\d+\)\. \[REPAIRED_\w+]$/m,
	);
	// three.js cannot play the last two faults, which leave the vertices as they were.
	await expectExact(code.startsWith('NODE_') ? sound : glb, readFileSync(path('out.glb')));
});

it('build gives a normal of no length that of its faces, widens indices, and unskins a primitive without influences', async () => {
	const { document, joints, addStrip } = chainRig();
	const strip = addStrip('Strip', skinOf(document, joints));
	const [rigid] = meshOf(document, 'Rigid', [...TRIANGLE, ...Array(253).fill([0, 0, 0])]).listPrimitives();
	rigid
		.setIndices(accessor(document, 'SCALAR', [0, 1, 2, 255, 255, 255], Uint8Array))
		.setAttribute('NORMAL', accessor(document, 'VEC3', Array(768).fill(0)));
	strip.getMesh().addPrimitive(rigid);
	const path = scratch();
	expect(await validatorErrors(await toGlb(document))).toEqual(
		expect.arrayContaining(['ACCESSOR_VECTOR3_NON_UNIT', 'ACCESSOR_INDEX_PRIMITIVE_RESTART']),
	);
	await runOk('build', save(path('in.glb'), await toGlb(document)), '-o', path('out.glb'));
	expect(await validatorErrors(path('out.glb'))).toEqual([]);
	const node = nodeNamed(await readModel(path('out.glb')), 'Strip_rigid');
	expect([node.getSkin(), node.getMesh().listPrimitives()[0].getAttribute('NORMAL').getElement(1, [])]).toEqual([
		null,
		[0, 0, 1],
	]);
});
