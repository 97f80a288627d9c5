import { EXTMeshGPUInstancing } from '@gltf-transform/extensions';
import { transformMesh } from '@gltf-transform/functions';
import { expect, it } from 'vitest';
import { buildRig } from '../../../src/index.js';
import { finish } from '../../../transforms/base/work.js';
import { compareSnapshots } from '../../../transforms/measure/deviation.js';
import { declareConstant } from '../../../transforms/rig/constant.js';
import { RigSnapshot } from '../../../transforms/rig/snapshot.js';
import { recorder } from '../../support/harness.js';
import { accessor, addChannel, chainRig, conflictRig, matrixOf, skinOf } from '../../support/rigs.js';

/** A rig with every kind of array that decides where a vertex is. */
function fullRig() {
	const { document, scene, joints, addStrip } = chainRig(3);
	const node = addStrip('Strip', skinOf(document, joints));
	const [primitive] = node.getMesh().listPrimitives();
	const target = accessor(document, 'VEC3', Array(12).fill([0, 0, 0.2]));
	const normals = accessor(document, 'VEC3', Array(12).fill([0, 0, 1]));
	primitive
		.setAttribute('NORMAL', normals)
		.addTarget(document.createPrimitiveTarget().setAttribute('POSITION', target));
	const [clip] = document.getRoot().listAnimations();
	addChannel(document, clip, node, 'weights', [0, 1], [0, 1]);
	const places = accessor(document, 'VEC3', [3, 0, 0, 6, 0, 0]);
	const instancing = document
		.createExtension(EXTMeshGPUInstancing)
		.createInstancedMesh()
		.setAttribute('TRANSLATION', places);
	scene.addChild(
		document.createNode('Copies').setMesh(node.getMesh()).setExtension('EXT_mesh_gpu_instancing', instancing),
	);
	return { document, node, joints, primitive, target, normals, places, sampler: clip.listSamplers()[0] };
}

const shift = (array, by) => array.set(array.map((value) => value + by));

it.each([
	['positions', ({ primitive }) => shift(primitive.getAttribute('POSITION').getArray(), 0.1)],
	['normals', ({ normals }) => normals.setElement(0, [1, 0, 0])],
	['weights', ({ primitive }) => primitive.getAttribute('WEIGHTS_0').setElement(11, [1, 0, 0, 0])],
	['joints', ({ primitive }) => primitive.getAttribute('JOINTS_0').setElement(11, [2, 1, 0, 0])],
	['indices', ({ primitive }) => primitive.getIndices().getArray().fill(0, 12)],
	['the mode', ({ primitive }) => primitive.setMode(0)],
	['inverse bind matrices', ({ node }) => node.getSkin().getInverseBindMatrices().getArray().fill(1, 12, 15)],
	['a morph target', ({ target }) => shift(target.getArray(), 0.1)],
	['key times', ({ sampler }) => shift(sampler.getInput().getArray(), 0.5)],
	['key values', ({ sampler }) => sampler.getOutput().setElement(1, [0, 0, 0, 1])],
	['GPU instances', ({ places }) => shift(places.getArray(), 0.1)],
	['a joint', ({ joints }) => joints[1].setTranslation([0, 2, 0])],
	['a mesh, by transformMesh', ({ node }) => transformMesh(node.getMesh(), matrixOf([0, 0.7, 0]).elements)],
])('stays what it was after a change in place to %s', (_, change) => {
	const [rig, untouched] = [fullRig(), fullRig().document];
	const snapshot = new RigSnapshot(rig.document);
	change(rig);
	const { max, normalDegrees } = finish(compareSnapshots(snapshot, new RigSnapshot(rig.document)));
	expect(Math.max(max, normalDegrees)).toBeGreaterThan(0.01);
	expect(finish(compareSnapshots(snapshot, new RigSnapshot(untouched)))).toMatchObject({
		method: 'vertex',
		max: 0,
		normalDegrees: 0,
	});
});

it('shares an array that is constant, and copies any other once', () => {
	const { document, primitive, sampler } = fullRig();
	const positions = primitive.getAttribute('POSITION').getArray();
	declareConstant(positions);
	document.getRoot().listAnimations()[0].listSamplers()[1].setInput(sampler.getInput());
	const { instances, clips } = new RigSnapshot(document);
	expect(instances[0].geometry.positions.base).toBe(positions);
	expect(clips[0].tracks[0].times).toBe(clips[0].tracks[1].times);
});

it('copies no array where it is sharing, and still outlasts our own steps', async () => {
	const { document } = conflictRig();
	const snapshot = RigSnapshot.sharing(document);
	const [{ geometry, primitive }] = snapshot.instances;
	expect(geometry.positions.base).toBe(primitive.getAttribute('POSITION').getArray());
	await document.setLogger(recorder()).transform(buildRig({ strict: { bindPose: 'rest' }, weights: { limit: 1 } }));
	expect(finish(compareSnapshots(snapshot, new RigSnapshot(document))).max).toBeGreaterThan(0.01);
	expect(finish(compareSnapshots(snapshot, new RigSnapshot(conflictRig().document))).max).toBe(0);
});
