import { readFileSync } from 'node:fs';
import { EXTMeshGPUInstancing } from '@gltf-transform/extensions';
import { quantize } from '@gltf-transform/functions';
import fc from 'fast-check';
import { Matrix4, Vector3 } from 'three';
import { describe, expect, it } from 'vitest';
import { addClips, applyTransforms, checkRig, extractClips, removeClips } from '../../../src/index.js';
import { applied, exported, missAfter, near, triangle } from '../../support/armatures.js';
import { generateRig } from '../../support/generated-rig.js';
import { jsonOf, nodeNamed, readGlb, recorder, run, runOk, save, scratch, toGlb } from '../../support/harness.js';
import { Oracle } from '../../support/oracle.js';
import { accessor, addChannel, randomFrom, rotation, SEEDED, seeds, skinOf } from '../../support/rigs.js';
import { step, transformed } from '../../support/steps.js';

const transformOf = ({ translation, rotation, scale, matrix }) => ({ translation, rotation, scale, matrix });
const listScaled = ({ nodes }) => nodes.filter(({ scale }) => scale).map(({ name }) => name);
const boundsOf = (json, name) => {
	const { min, max } = json.accessors[json.meshes.find((mesh) => mesh.name === name).primitives[0].attributes.POSITION];
	return [...min, ...max];
};

describe('an exported character', () => {
	it('loses its armature and every scale, and is stored in metres with Y up', async () => {
		const { json, node, codes } = await applied(exported().document);
		expect(codes).toEqual([]);
		expect(transformOf(node('Armature'))).toEqual({});
		expect(transformOf(node('Body'))).toEqual({});
		expect(listScaled(json)).toEqual([]);
		expect(node('Hips').translation).toEqual(near([0, 1, 0]));
		expect(node('Head').translation).toEqual(near([0, 0.4, 0]));
		expect(boundsOf(json, 'Body')).toEqual(near([-0.2, 0, -0.1, 0.6, 1.8, 0.1]));
		expect(boundsOf(json, 'Sword')).toEqual(near([0, 0, 0, 0.1, 0.2, 0.05]));
	});

	it('keeps its keys, their times and their interpolation', async () => {
		const { json, before } = await applied(exported().document);
		const shapeOf = ({ animations: [{ samplers }], accessors }) =>
			samplers.map(({ input, output, interpolation }) => [
				interpolation,
				accessors[input].max,
				accessors[output].count,
			]);
		expect(shapeOf(json)).toEqual(shapeOf(jsonOf(before)));
	});

	it('is resized and turned about the origin', async () => {
		const { document, scene } = exported();
		scene.addChild(document.createNode('Stool').setTranslation([0, 0, 1]).setMesh(triangle(document, 'Stool')));
		const { json, node } = await applied(document, { scale: 2, turn: 90 });
		expect(listScaled(json)).toEqual([]);
		expect(transformOf(node('Armature'))).toEqual({});
		expect(node('Hips').translation).toEqual(near([0, 2, 0]));
		expect(node('Stool').translation).toEqual(near([2, 0, 0]));
	});

	it('has the bounds of its bind pose, though it was saved in another', async () => {
		const { document, hips, spine } = exported();
		hips.setTranslation([5, 0, -90]).setRotation(rotation(-1.3, 0.2, 0));
		spine.setRotation(rotation(0.5, 0, 0));
		expect(boundsOf((await applied(document)).json, 'Body')).toEqual(near([-0.2, 0, -0.1, 0.6, 1.8, 0.1]));
	});

	it('has upright bounds where a limb is posed and the armature only turns', async () => {
		const { document, armature, hand } = exported();
		armature.setScale([1, 1, 1]);
		hand.setRotation(rotation(0, 0, 0));
		const bounds = boundsOf((await applied(document)).json, 'Body');
		expect(bounds.map((each) => each / 100)).toEqual(near([-0.2, 0, -0.1, 0.6, 1.8, 0.1]));
	});

	it('has upright bounds where a limb is posed and a bind shape hides the up axis', async () => {
		const { document, hips, hand } = exported();
		const [skin] = document.getRoot().listSkins();
		const [shape, matrices] = [new Matrix4().makeRotationX(Math.PI / 2), skin.getInverseBindMatrices()];
		const positions = nodeNamed(document, 'Body').getMesh().listPrimitives()[0].getAttribute('POSITION');
		// The vertices are stored upside down, which is no node's space, and the hips are raised as by a T-pose.
		const undo = shape.clone().invert();
		for (let slot = 0; slot < matrices.getCount(); slot++)
			matrices.setElement(slot, new Matrix4().fromArray(matrices.getElement(slot, [])).multiply(shape).toArray());
		for (let vertex = 0; vertex < positions.getCount(); vertex++)
			positions.setElement(vertex, new Vector3(...positions.getElement(vertex, [])).applyMatrix4(undo).toArray());
		hips.setTranslation([0, 0, -102]);
		hand.setRotation(rotation(0, 0, 0));
		expect(boundsOf((await applied(document)).json, 'Body')).toEqual(near([-0.2, 0, -0.1, 0.6, 1.8, 0.1]));
	});

	it('loses an armature that has tracks, and several nodes above it', async () => {
		const { document, scene, clip, armature, add } = exported();
		add('Import', scene, [3, 0, 1], [0, 0.7, 0]).setScale([2, 2, 2]).addChild(armature);
		addChannel(document, clip, armature, 'scale', [0, 1], [armature.getScale(), armature.getScale()]);
		addChannel(document, clip, armature, 'rotation', [0], [armature.getRotation()]);
		addChannel(document, clip, armature, 'translation', [0, 1], [0, 0, 0, 1, 0, 2]);
		const { node, codes } = await applied(document);
		expect([transformOf(node('Import')), transformOf(node('Armature')), codes]).toEqual([{}, {}, []]);
	});

	it('loses the scales of its joints, and an uneven one where nothing below turns', async () => {
		const { document, spine, head } = exported();
		spine.setScale([1.5, 1.5, 1.5]);
		head.setScale([1, 2, 3]);
		const { json, codes } = await applied(document);
		expect([listScaled(json), codes]).toEqual([[], []]);
	});

	it("rounds an exporter's scales to 1, unless that would move it", async () => {
		const { document, spine } = exported();
		spine.setScale([1.0000002, 0.9999997, 1]);
		expect(listScaled((await applied(document)).json)).toEqual([]);
		spine.setScale([1.00009, 0.99991, 1]);
		const { json, codes } = await applied(document);
		expect([listScaled(json), codes]).toEqual([['Spine'], []]);
	});

	it('gives channels that shared a sampler their own keys', async () => {
		const { document, clip, hips, head } = exported();
		const shared = clip.listChannels().find((channel) => channel.getTargetNode() === hips);
		clip.addChannel(shared.clone().setTargetNode(head));
		expect((await applied(document)).json.animations[0].samplers).toHaveLength(5);
	});

	it.each([
		['with its skin', () => {}],
		['with no skin', (root) => root.listSkins()[0].dispose()],
	])('still fits its file of clips, %s, when both are applied', async (_, edit) => {
		const original = await toGlb(exported().document);
		const clips = await (await readGlb(original)).transform(extractClips());
		edit(clips.getRoot());
		const { glb, json, codes } = await transformed(await toGlb(clips), step(applyTransforms));
		expect([listScaled(json), codes]).toEqual([[], []]);
		for (const source of [glb, original]) {
			const adding = step(addClips, { sources: [await readGlb(source)] });
			const model = await transformed(original, step(removeClips), step(applyTransforms), adding);
			expect(model.codes).toEqual([]);
			expect((await missAfter(original, model.glb)).max).toBeLessThan(1e-6);
		}
	});
});

describe('what cannot go stays, with a warning', () => {
	it.each([
		['an uneven scale', 'Spine', [2, 3, 2], [1, 1.5, 1], /"Spine" stays, because it is scaled unevenly/],
		['a mirror', 'Hand', [-2, 2, 2], [-1, 1, 1], /"Hand" stays, because it is mirrored/],
		['a scale of 0', 'Head', [0, 0, 0], [0, 0, 0], /"Head" stays, because it has a scale of 0/],
		// The quarter turn goes, so the stretch changes its axis.
		["the armature's uneven scale", 'Armature', [0.01, 0.01, 0.02], [1, 2, 1], /"Armature" stays/],
		["the armature's mirror", 'Armature', [-0.01, 0.01, 0.01], [-1, 1, 1], /"Armature" stays, because it is mirrored/],
	])('%s', async (_, name, scale, kept, message) => {
		const rig = exported();
		rig[name.toLowerCase()].setScale(scale);
		const { json, node, codes, text } = await applied(rig.document);
		expect([listScaled(json), codes]).toEqual([[name], ['SCALE_KEPT']]);
		expect(node(name).scale).toEqual(near(kept));
		expect(node('Armature').rotation).toBeUndefined();
		expect(text).toMatch(message);
	});

	it('a scale that a clip changes, which is then a share of the scale at rest', async () => {
		const { document, clip, spine } = exported();
		addChannel(document, clip, spine.setScale([2, 2, 2]), 'scale', [0, 1], [2, 2, 2, 2, 3, 2]);
		const { json, glb, text } = await applied(document);
		expect(listScaled(json)).toEqual([]);
		const [, keys] = (await Oracle.load(glb)).clips[0].tracks.map(({ values }) => [...values]).slice(-2);
		expect(keys).toEqual([1, 1, 1, 1, 1.5, 1]);
		expect(text).toMatch(/"Spine" stays, because it is scaled by a clip\. It is up to 0\.5 from 1/);
	});

	it('a slanted rotation above an uneven scale, and the pivot of a clip', async () => {
		const { document, clip, armature } = exported();
		armature
			.setTranslation([1, 0, 0])
			.setRotation(rotation(1, 0.3, 0))
			.setScale([0.01, 0.02, 0.01]);
		addChannel(document, clip, armature, 'rotation', [0, 1], [rotation(1, 0, 0), rotation(0, 1, 0)]);
		const { codes, text } = await applied(document);
		expect(codes).toEqual(['SCALE_KEPT', 'TRANSFORM_KEPT']);
		expect(text).toMatch(/rotation of "Armature" stays.*\n.*translation of "Armature" stays, because it is the pivot/);
	});

	it('says by how much 32-bit floats miss a model that is far from the origin', async () => {
		const { document, armature } = exported();
		armature.setTranslation([30000.123, 0, 0]);
		const before = await toGlb(document);
		let report;
		await document.setLogger(recorder()).transform(applyTransforms({ onReport: (each) => (report = each) }));
		expect(report.diagnostics.map(({ code }) => code)).toContain('DEVIATION');
		const { max } = await missAfter(before, await toGlb(document));
		expect(report.deviation.maxRelative / max).toBeGreaterThan(0.5);
	});
});

describe('props', () => {
	it('that were made in metres keep their vertices', async () => {
		const { document, sword } = exported();
		sword.setScale([100, 100, 100]);
		const { json } = await applied(document);
		expect([listScaled(json), boundsOf(json, 'Sword')]).toEqual([[], [0, 0, 0, 10, 20, 5]]);
	});

	it('go on sharing a mesh, at one scale or at several', async () => {
		const { document, head, sword, add } = exported();
		const other = add('Dagger', head, [0, 9, 0]).setMesh(sword.getMesh());
		const alike = await applied(document);
		expect([listScaled(alike.json), alike.json.meshes.length]).toEqual([[], 2]);
		other.setScale([0.5, 0.5, 0.5]);
		const { json, node, codes } = await applied(document);
		expect([json.meshes.length, node('Dagger').scale, codes]).toEqual([2, near([0.005, 0.005, 0.005]), []]);
	});

	it('stay quantized, and so do skinned meshes', async () => {
		const { document } = exported();
		const { json } = await applied(await document.setLogger(recorder()).transform(quantize()));
		const types = json.meshes.map(({ primitives }) => json.accessors[primitives[0].attributes.POSITION].componentType);
		expect([types, listScaled(json)]).toEqual([[5122, 5122], ['Sword']]);
	});

	it('keep their GPU instances in place', async () => {
		const { document, sword } = exported();
		sword.getMesh().listPrimitives()[0].listTargets()[0].dispose();
		const instances = document.createExtension(EXTMeshGPUInstancing).createInstancedMesh();
		instances.setAttribute('TRANSLATION', accessor(document, 'VEC3', [0, 0, 0, 30, 0, 0]));
		sword.setExtension('EXT_mesh_gpu_instancing', instances);
		expect(listScaled((await applied(document)).json)).toEqual(['Sword']);
	});

	it('on the armature itself take its whole transform', async () => {
		const { document, armature } = exported();
		armature.setTranslation([0, 1, 0]).setMesh(triangle(document, 'Base'));
		expect(boundsOf((await applied(document)).json, 'Base')).toEqual(near([0, 0.95, 0, 0.1, 1, 0.2]));
	});
});

it('does not copy a mesh that two characters share', async () => {
	const { document, scene, body, add } = exported();
	const twin = add('Twin', scene, [2, 0, 0]).setScale([0.02, 0.02, 0.02]);
	const joints = [0, 1, 2, 3].map((k) => add(`Bone${k}`, twin, [0, 30 * k, 0]));
	const skin = skinOf(document, joints, new Matrix4().fromArray(twin.getWorldMatrix()));
	add('Other', scene, [0, 0, 0]).setMesh(body.getMesh()).setSkin(skin);
	const { json } = await applied(document);
	expect([json.meshes.length, listScaled(json)]).toEqual([2, []]);
});

it('is exact on any rig, at any size and heading, and leaves no even scale on a joint', async () => {
	const property = fc.asyncProperty(fc.noShrink(fc.noBias(seeds)), async (seed) => {
		const random = randomFrom(seed);
		const document = await readGlb(await generateRig(random, { conflicts: random() < 0.3 }));
		const [clip] = document.getRoot().listAnimations();
		// The oracle resizes and turns only the scene that it shows.
		nodeNamed(document, 'Elsewhere')?.dispose();
		const vector = (low, high) => [0, 1, 2].map(() => random(low, high));
		for (const node of document.getRoot().listNodes()) {
			const size = random() < 0.5 ? random(0.5, 2) : 1;
			node.setScale(node.getScale().map((each) => each * size));
			const keys = (low, high) => Array.from({ length: 6 }, () => vector(low, high));
			if (random() < 0.3) addChannel(document, clip, node, 'translation', [0, 1], keys(-1, 1), 'CUBICSPLINE');
			if (random() < 0.1) addChannel(document, clip, node, 'scale', [0, 1], keys(0.7, 1.4).slice(4));
		}
		const options = random() < 0.5 ? {} : { scale: random(0.01, 5), turn: random(-400, 400) };
		const before = await toGlb(document);
		const { glb, json, codes } = await transformed(before, step(applyTransforms, options));
		const { max, degrees } = await missAfter(before, glb, options);
		expect(max).toBeLessThan(1e-6);
		expect(degrees).toBeLessThan(0.01);
		expect(codes).not.toContain('DEVIATION');
		for (const { scale } of json.skins.flatMap(({ joints }) => joints.map((joint) => json.nodes[joint])))
			if (scale)
				expect([scale.toSorted()[1], codes]).toEqual([expect.closeTo(1, 9), expect.arrayContaining(['SCALE_KEPT'])]);
	});
	await fc.assert(property, { ...SEEDED, numRuns: 30 });
});

describe('the command', () => {
	it('is what check names for a scaled armature, and repairs that', async () => {
		const path = scratch();
		save(path('in.glb'), await toGlb(exported().document));
		const scaled = async (file) => (await checkRig(file)).findings.filter(({ code }) => code === 'ARMATURE_SCALED');
		expect(await scaled(path('in.glb'))).toMatchObject([
			{ severity: 'note', names: ['Armature'], pointer: '/nodes/0/scale', fix: 'gltf-rig skeleton apply' },
		]);
		const { out, err } = await runOk('skeleton', 'apply', path('in.glb'), '-o', path('out.glb'), '--fail-on-warning');
		expect(out + err).toMatch(/applied "Armature"; changed 6 nodes, 2 meshes, 1 skin, 3 channels; exact/);
		expect(await scaled(path('out.glb'))).toEqual([]);
	});

	it('takes a negative turn, and no scale of 0 or less', async () => {
		const path = scratch();
		const before = await toGlb(exported().document);
		save(path('in.glb'), before);
		await runOk('skeleton', 'apply', path('in.glb'), '--turn', '-90', '--scale', '0.5', '-o', path('out.glb'));
		expect((await missAfter(before, readFileSync(path('out.glb')), { scale: 0.5, turn: -90 })).max).toBeLessThan(1e-6);
		for (const scale of ['0', '-1', 'big']) {
			const { code, err } = await run('skeleton', 'apply', path('in.glb'), '--scale', scale, '-o', path('no.glb'));
			expect([code, err]).toEqual([2, expect.stringContaining('--scale takes a number from 0.000001')]);
		}
	});
});
