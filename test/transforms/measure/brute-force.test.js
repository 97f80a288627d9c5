// Measuring passes over most vertices. Its figures must still be those of deforming all of them, which three.js does here.

import { Document } from '@gltf-transform/core';
import { Vector3 } from 'three';
import { describe, expect, it } from 'vitest';
import { measureDeviation } from '../../../src/index.js';
import { copyOfDocument } from '../../../transforms/base/copy.js';
import { bruteForce, TIMES } from '../../support/brute-force.js';
import { accessor, addChannel, randomFrom, rotation, skinOf } from '../../support/rigs.js';

const [COUNT, JOINTS] = [4500, 6];

/** A cloud of triangles along a chain that coils, with a morph target on its far end that the clip drives both ways. */
function makeCloud(seed, restWeight) {
	const random = randomFrom(seed);
	const signed = (most) => (2 * random() - 1) * most;
	const document = new Document();
	document.createBuffer();
	const scene = document.createScene();
	const clip = document.createAnimation('Coil');
	const joints = [];
	for (let index = 0; index < JOINTS; index++) {
		const joint = document.createNode(`Joint${index}`).setTranslation([0, index ? 1 : 0, 0]);
		(joints.at(-1) ?? scene).addChild(joint);
		joints.push(joint);
	}
	const skin = skinOf(document, joints);
	for (const joint of joints) {
		addChannel(
			document,
			clip,
			joint,
			'rotation',
			TIMES,
			TIMES.flatMap(() => rotation(signed(0.7), signed(0.7), signed(0.7))),
		);
	}
	const heights = Array.from({ length: COUNT }, (_, vertex) => (vertex / COUNT) * (JOINTS - 2));
	const shares = heights.map(() => [1 + Math.floor(random() * 20), 1 + Math.floor(random() * 20)]);
	const vectors = (make) => accessor(document, 'VEC3', heights.flatMap(make));
	const primitive = document
		.createPrimitive()
		.setAttribute(
			'POSITION',
			vectors((y) => [signed(0.4), y + 1, signed(0.4)]),
		)
		.setAttribute(
			'NORMAL',
			vectors(() => new Vector3(signed(1), signed(1), 1).normalize().toArray()),
		)
		.setAttribute(
			'JOINTS_0',
			accessor(
				document,
				'VEC4',
				heights.flatMap((y) => [0, 1, 2].map((k) => Math.floor(y) + k).concat(0)),
				Uint8Array,
			),
		)
		.setAttribute(
			'WEIGHTS_0',
			accessor(
				document,
				'VEC4',
				shares.flatMap(([a, b]) => [a / 64, b / 64, 1 - (a + b) / 64, 0]),
			),
		)
		.addTarget(
			document.createPrimitiveTarget().setAttribute(
				'POSITION',
				vectors((y) => [y > 3.8 ? 2 * random() : 0, 0, 0]),
			),
		);
	const mesh = document.createMesh('Cloud').addPrimitive(primitive).setWeights([restWeight]);
	const node = document.createNode('Cloud').setMesh(mesh).setSkin(skin);
	scene.addChild(node);
	addChannel(
		document,
		clip,
		node,
		'weights',
		TIMES,
		TIMES.map(() => signed(0.9)),
	);
	return document;
}

const primitiveOf = (document) => document.getRoot().listMeshes()[0].listPrimitives()[0];

function edit(owner, semantic, vertices, change) {
	const attribute = owner.getAttribute(semantic);
	for (const vertex of vertices) attribute.setElement(vertex, change(attribute.getElement(vertex, [])));
}

const every = (step) => Array.from({ length: COUNT / step }, (_, index) => index * step);
const rotated = ([a, b, c, d]) => [b, c, a, d];

const CHANGES = {
	'the weights of one vertex': (primitive) => edit(primitive, 'WEIGHTS_0', [3001], rotated),
	'the weights of every tenth vertex, and the order of all slots': (primitive) => {
		edit(primitive, 'WEIGHTS_0', every(10), rotated);
		for (const semantic of ['JOINTS_0', 'WEIGHTS_0']) edit(primitive, semantic, every(1), rotated);
	},
	'the weights of all vertices': (primitive) => edit(primitive, 'WEIGHTS_0', every(1), rotated),
	'a joint that is named twice': (primitive) => edit(primitive, 'JOINTS_0', [77], ([a, , c, d]) => [a, a, c, d]),
	'one position, and the normal of another vertex': (primitive) => {
		edit(primitive, 'POSITION', [COUNT - 1], ([x, y, z]) => [x, y + 0.01, z]);
		edit(primitive, 'NORMAL', [5], () => [1, 0, 0]);
	},
	'one delta of the morph target': (primitive) =>
		edit(primitive.listTargets()[0], 'POSITION', [2100], () => [0, 0.3, 0]),
	'every position, and one delta more': (primitive) => {
		edit(primitive, 'POSITION', every(1), ([x, y, z]) => [x + 1e-3, y, z]);
		edit(primitive.listTargets()[0], 'POSITION', [2100], () => [0, 0.3, 0]);
	},
	'one weight and one inverse bind matrix': (primitive, document) => {
		edit(primitive, 'WEIGHTS_0', [9], rotated);
		document.getRoot().listSkins()[0].getInverseBindMatrices().getArray()[5 * 16 + 12] += 1;
	},
};

describe('the figures are those of every vertex', () => {
	it.each([
		...Object.keys(CHANGES).map((name) => [name, 0]),
		['one delta of the morph target', 0.5],
		['the weights of one vertex', 0.5],
	])('after a change to %s, with a morph weight of %f at rest', async (name, restWeight) => {
		const a = makeCloud(name.length, restWeight);
		const b = copyOfDocument(a);
		CHANGES[name](primitiveOf(b), b);
		const expected = await bruteForce(a, b);
		expect(expected.max).toBeGreaterThan(1e-3);
		const identity = [{ from: primitiveOf(a), to: primitiveOf(b), vertices: every(1) }];
		for (const { max, rms, size, normalDegrees } of [
			measureDeviation(a, b),
			measureDeviation(a, b, { vertexMaps: identity }),
		]) {
			expect(max).toBeCloseTo(expected.max, 5);
			expect(rms / expected.rms).toBeCloseTo(1, 5);
			expect(size).toBeCloseTo(expected.size, 5);
			expect(normalDegrees).toBeCloseTo(expected.normalDegrees, 3);
		}
	});
});
