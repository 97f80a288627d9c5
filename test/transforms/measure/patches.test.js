// The bounds by which a large primitive's vertices are passed over, held to three.js on seeded rigs.
import { Document } from '@gltf-transform/core';
import fc from 'fast-check';
import { Matrix3, Matrix4, Vector3 } from 'three';
import { describe, expect, it } from 'vitest';
import { measureDeviation, sortWeights } from '../../../src/index.js';
import { copyOfDocument } from '../../../transforms/base/copy.js';
import { PosedGroup } from '../../../transforms/measure/patches/posed-group.js';
import { SharedJoints } from '../../../transforms/measure/patches/shared-joints.js';
import { stretchInto } from '../../../transforms/measure/patches/stretch.js';
import { surveyGroup } from '../../../transforms/measure/patches/survey.js';
import { Terms } from '../../../transforms/measure/patches/terms.js';
import { RUN, Runs } from '../../../transforms/measure/runs.js';
import { Deformer } from '../../../transforms/rig/deformer.js';
import { RigSnapshot } from '../../../transforms/rig/snapshot.js';
import { bruteForce, largestOf, loadGaps, squaresOf, TIMES } from '../../support/brute-force.js';
import { recorder, toGlb } from '../../support/harness.js';
import { Oracle } from '../../support/oracle.js';
import {
	accessor,
	addChannel,
	matrixOf,
	meshOf,
	randomFrom,
	rotation,
	SEEDED,
	seeds,
	skinOf,
} from '../../support/rigs.js';

const JOINTS = 9;

const listOf = (length, make) => Array.from({ length }, (_, index) => make(index));
const primitiveOf = (document) => document.getRoot().listMeshes()[0].listPrimitives()[0];
const skinIn = (document) => document.getRoot().listSkins()[0];
const vectorOf = (random, most) => listOf(3, () => random(-most, most));

/** A tree of joints, which a clip turns a little or a lot, and may stretch unevenly. */
function addSkeleton(document, clip, random) {
	const swing = [0.03, 0.3, 1.2][Math.floor(random(0, 3))];
	const stretch = random() < 0.5 ? 0 : swing / 3;
	const joints = [];
	for (let index = 0; index < JOINTS; index++) {
		const joint = document.createNode(`Joint${index}`).setTranslation(vectorOf(random, 0.5));
		(joints[Math.floor(random(index / 2, index))] ?? document.getRoot().listScenes()[0]).addChild(joint);
		joints.push(joint);
		const keys = (make) => TIMES.map(make);
		addChannel(
			document,
			clip,
			joint,
			'rotation',
			TIMES,
			keys(() => rotation(...vectorOf(random, swing))),
		);
		addChannel(
			document,
			clip,
			joint,
			'scale',
			TIMES,
			keys(() => vectorOf(random, stretch).map((each) => 1 + each)),
		);
	}
	return joints;
}

/** Vertices near each other with the same joints, whose weights glide from one blend to another, or are scattered. */
function drawCluster(random, count) {
	const width = [1, 3, 3, 4, 4, 7][Math.floor(random(0, 6))];
	const first = Math.floor(random(0, JOINTS));
	const [centre, radius, scatter] = [vectorOf(random, 1), random(0, 0.3), random() < 0.3 ? 1 : 0.02];
	const [from, to] = listOf(2, () => listOf(width, () => random(0.01, 1) ** 2));
	return listOf(count, (vertex) => {
		const shares = from.map((share, k) => share + ((to[k] - share) * vertex) / count + random(0, scatter));
		const sum = shares.reduce((a, b) => a + b);
		return {
			position: vectorOf(random, radius).map((each, axis) => each + centre[axis]),
			influences: shares.map((share, k) => [(first + k) % JOINTS, share / sum]),
		};
	});
}

/** Clusters of the given `sizes`. A morph target moves the last one. */
function makeRig(random, sizes, { isShuffled = false, playsMorph = true } = {}) {
	const document = new Document().setLogger(recorder());
	const [scene, clip] = [document.createScene(), document.createAnimation('Clip')];
	const joints = addSkeleton(document, clip, random);
	const vertices = sizes.flatMap((count, index) =>
		drawCluster(random, count).map((vertex) => ({ ...vertex, isMorphed: index === sizes.length - 1, rank: random() })),
	);
	if (isShuffled) vertices.sort((a, b) => a.rank - b.rank);
	const mesh = meshOf(
		document,
		'Clusters',
		...['position', 'influences'].map((key) => vertices.map((each) => each[key])),
	);
	const vectors = (make) => accessor(document, 'VEC3', vertices.map(make));
	const deltas = () => vectors(({ isMorphed }) => vectorOf(random, isMorphed ? 0.3 : 0));
	primitiveOf(document)
		.setAttribute(
			'NORMAL',
			vectors(() => new Vector3(...vectorOf(random, 1)).normalize().toArray()),
		)
		.addTarget(document.createPrimitiveTarget().setAttribute('POSITION', deltas()).setAttribute('NORMAL', deltas()));
	mesh.setWeights([random() < 0.5 ? 0 : 0.4]);
	const bent = random() < 0.5 ? {} : { Joint3: matrixOf(vectorOf(random, 0.1), vectorOf(random, 0.3)) };
	const node = document
		.createNode('Clusters')
		.setMesh(mesh)
		.setSkin(skinOf(document, joints, new Matrix4(), bent));
	scene.addChild(node);
	if (playsMorph)
		addChannel(
			document,
			clip,
			node,
			'weights',
			TIMES,
			TIMES.map(() => random(-1, 1)),
		);
	return document;
}

function editAll(attribute, change) {
	for (let index = 0; index < attribute.getCount(); index++)
		attribute.setElement(index, change(attribute.getElement(index, []), index));
}

function editMatrices(document, change) {
	editAll(skinIn(document).getInverseBindMatrices(), (each) => change(new Matrix4().fromArray(each)).toArray());
}

/** Stores the vertices in a space that is moved, turned, unevenly scaled and maybe mirrored, which shows nowhere. */
function changeBindSpace(document, random) {
	const space = matrixOf(vectorOf(random, 3), vectorOf(random, 3), [random() < 0.3 ? -2 : 2, random(1.5, 2.5), 2]);
	const [linear, forNormals] = [new Matrix3().setFromMatrix4(space), new Matrix3().getNormalMatrix(space)];
	const primitive = primitiveOf(document);
	for (const owner of [primitive, ...primitive.listTargets()]) {
		const carry = (vector) => (owner === primitive ? vector.applyMatrix4(space) : vector.applyMatrix3(linear));
		editAll(owner.getAttribute('POSITION'), (each) => carry(new Vector3(...each)).toArray());
		editAll(owner.getAttribute('NORMAL'), (each) => new Vector3(...each).applyMatrix3(forNormals).toArray());
	}
	editMatrices(document, (matrix) => matrix.multiply(space.clone().invert()));
}

function reverseJoints(document) {
	const skin = skinIn(document);
	const joints = skin.listJoints();
	for (const joint of joints) skin.removeJoint(joint);
	for (const joint of joints.toReversed()) skin.addJoint(joint);
	const matrices = listOf(JOINTS, (slot) => skin.getInverseBindMatrices().getElement(slot, []));
	editAll(skin.getInverseBindMatrices(), (_, slot) => matrices[JOINTS - 1 - slot]);
	const primitive = primitiveOf(document);
	for (const semantic of primitive.listSemantics().filter((each) => each.startsWith('JOINTS')))
		editAll(primitive.getAttribute(semantic), (slots) => slots.map((slot) => JOINTS - 1 - slot));
}

const nudge = (document, semantic, random, most) =>
	editAll(primitiveOf(document).getAttribute(semantic), (each) => each.map((value) => value + random(-most, most)));

/** Each leaves the joints' motion alone, and changes nearly all vertices. */
const CHANGES = {
	async weights(document, random) {
		await document.transform(sortWeights({ limit: random() < 0.3 ? 1 : 2 }));
	},
	binding(document, random) {
		editMatrices(document, (matrix) => matrix.multiply(matrixOf(vectorOf(random, 0.02), vectorOf(random, 0.05))));
	},
	vertices(document, random) {
		nudge(document, 'POSITION', random, 0.01);
		nudge(document, 'NORMAL', random, 0.05);
	},
	async everything(document, random) {
		for (const name of ['weights', 'binding', 'vertices']) await CHANGES[name](document, random);
	},
};

async function changed(document, name, random) {
	const copy = copyOfDocument(document).setLogger(recorder());
	await CHANGES[name](copy, random);
	if (random() < 0.5) changeBindSpace(copy, random);
	if (random() < 0.5) reverseJoints(copy);
	return copy;
}

const changes = fc.constantFrom(...Object.keys(CHANGES));

it('finds how far a matrix stretches, and errs outwards', () =>
	fc.assert(
		fc.property(
			seeds,
			fc.array(fc.constantFrom(0, 1e-3, 1, 1, 1 + 1e-7, -2, 7), { minLength: 3, maxLength: 3 }),
			(seed, scales) => {
				const random = randomFrom(seed);
				const matrix = matrixOf([1, 2, 3], vectorOf(random, 3), scales).multiply(
					matrixOf([0, 0, 0], vectorOf(random, 3)),
				);
				const { least, most } = stretchInto({}, matrix.elements);
				const [shortest, , longest] = scales.map(Math.abs).sort((a, b) => a - b);
				expect(most).toBeGreaterThanOrEqual(longest);
				expect(most).toBeLessThanOrEqual(longest * (1 + 1e-5));
				expect(least).toBeLessThanOrEqual(shortest);
				expect(least).toBeGreaterThanOrEqual(shortest - 2e-3 * longest);
			},
		),
		{ ...SEEDED, numRuns: 300 },
	));

it("bounds each patch's gaps and normals, often closely, and sums each group's squares", async () => {
	const sizes = [1, 1, 1, 1, 2, 2, 5, 30, 300, 9];
	const spans = sizes.map((size, index) => {
		const first = sizes.slice(0, index).reduce((a, b) => a + b, 0);
		return { first, end: first + size };
	});
	const close = { patches: 0, gaps: 0, chords: 0 };
	const check = (posed, group, { gaps, chords }) => {
		const squares = squaresOf(gaps.subarray(group.first, group.end));
		expect(Math.abs(Math.sqrt(posed.squares()) - Math.sqrt(squares))).toBeLessThan(1e-5);
		for (const patch of [group, ...group.patches]) {
			const [gap, chord] = [gaps, chords].map((each) => largestOf(each.subarray(patch.first, patch.end)));
			expect(Math.min(posed.boundGap(patch) - gap, posed.boundChord(patch) - chord)).toBeGreaterThan(-1e-6);
			close.patches++;
			close.gaps += Number(posed.boundGap(patch) < 1.5 * gap);
			close.chords += Number(posed.boundChord(patch) < 1.5 * chord);
		}
	};
	const property = fc.asyncProperty(seeds, changes, async (seed, change) => {
		const random = randomFrom(seed);
		const a = makeRig(random, sizes, { playsMorph: false });
		const b = await changed(a, change, random);
		const gapsAt = await loadGaps(a, b);
		const models = [a, b].map((document) => new RigSnapshot(document));
		const instances = models.map(({ instances: [instance] }) => instance);
		const joints = new SharedJoints(
			instances.map(({ binding }) => binding),
			new Map([...models[0].joints].map((node) => [node, node])),
		);
		const sides = instances.map(({ geometry, node }, side) => ({
			geometry,
			weights: models[side].rig.restWeights.get(node),
		}));
		const groups = spans.map((span) => surveyGroup(sides, joints, Terms.create(), span, 64));
		const posed = new PosedGroup(joints);
		for (const time of TIMES.slice(0, 5)) {
			const expected = gapsAt({ clip: 0, time });
			joints.update(models.map((model) => new Deformer(model).set({ clip: model.clips[0], time })));
			for (const group of groups) {
				posed.set(group);
				check(posed, group, expected);
			}
		}
	});
	await fc.assert(property, { ...SEEDED, numRuns: 30 });
	expect(close.gaps / close.patches).toBeGreaterThan(0.5);
	expect(close.chords / close.patches).toBeGreaterThan(0.1);
});

it('keeps each run of vertices in its box, and all in their outline', () =>
	fc.assert(
		fc.asyncProperty(seeds, fc.boolean(), async (seed, isShuffled) => {
			const document = makeRig(randomFrom(seed), [200, 3, 100, 260, 90], { isShuffled });
			const [oracle, model] = [await Oracle.load(await toGlb(document)), new RigSnapshot(document)];
			const [{ geometry, binding, node }] = model.instances;
			const runs = new Runs(geometry.positions, geometry.influences);
			for (const time of TIMES.slice(0, 4)) {
				const deformer = new Deformer(model).set({ clip: model.clips[0], time });
				const posed = [deformer.matricesOf(binding), deformer.pose.weights.get(node)];
				const [boxes, outline] = [runs.bound(...posed), runs.outline(...posed)];
				const outside = oracle
					.pose({ clip: 0, time })
					.deformPacked()[0]
					.positions.map((value, at) => {
						const side = 6 * Math.floor(at / 3 / RUN) + (at % 3);
						return Math.max(
							boxes[side] - value,
							value - boxes[side + 3],
							outline[at % 3] - value,
							value - outline[3 + (at % 3)],
						);
					});
				expect(largestOf(outside)).toBeLessThan(1e-6);
			}
		}),
		{ ...SEEDED, numRuns: 10 },
	));

describe('the figures of a large primitive are those of every vertex', () => {
	const SIZES = [...listOf(12, () => 480), 3, 5, 200];

	async function expectBruteForce(a, b, times) {
		const expected = await bruteForce(a, b, times);
		const { max, rms, size, normalDegrees, meshes } = measureDeviation(a, b);
		for (const [key, figure] of Object.entries({ max, rms, size, normalDegrees }))
			expect(figure / expected[key], key).toBeCloseTo(1, 5);
		const worst = expected.peaks.filter((peak) => peak.max > expected.max * (1 - 1e-6));
		expect(worst.map(({ where }) => where)).toContainEqual(meshes[0].worst);
	}

	it('whatever changed', () =>
		fc.assert(
			fc.asyncProperty(seeds, changes, fc.boolean(), fc.boolean(), async (seed, change, isShuffled, playsMorph) => {
				const random = randomFrom(seed);
				const a = makeRig(random, SIZES, { isShuffled, playsMorph });
				await expectBruteForce(a, await changed(a, change, random));
			}),
			{ ...SEEDED, numRuns: 6 },
		));

	it('where one joint moves otherwise at one key, which no scouted instant has', async () => {
		const random = randomFrom(7);
		const a = makeRig(random, SIZES);
		const b = await changed(a, 'vertices', random);
		const turns = b.getRoot().listAnimations()[0].listSamplers()[2 * (JOINTS - 1)].getOutput();
		turns.setElement(8, rotation(1, 2, 3));
		await expectBruteForce(
			a,
			b,
			listOf(33, (half) => half / 32),
		);
	});

	it('and one vertex without a place leaves it unmeasured', async () => {
		const random = randomFrom(8);
		const a = makeRig(random, SIZES);
		const b = await changed(a, 'binding', random);
		primitiveOf(b).getAttribute('POSITION').setElement(1000, [0, Number.NaN, 0]);
		const vertices = listOf(primitiveOf(a).getAttribute('POSITION').getCount(), (vertex) => vertex);
		const vertexMaps = [{ from: primitiveOf(a), to: primitiveOf(b), vertices }];
		expect(measureDeviation(a, b, { vertexMaps }).meshes[0].method).toBe('none');
	});

	it.each([
		[0, ['Clusters']],
		[0.15, []],
	])(
		'and so are those at rest, where a vertex moved by %f, which decide on a reversed normal',
		async (shift, meshes) => {
			const a = makeRig(randomFrom(9), SIZES);
			const b = copyOfDocument(a).setLogger(recorder());
			for (const document of [a, b]) {
				const joints = skinIn(document).listJoints();
				skinIn(document).setInverseBindMatrices(skinOf(document, joints).getInverseBindMatrices());
			}
			await b.transform(sortWeights({ limit: 1 }));
			editAll(primitiveOf(b).getAttribute('NORMAL'), (each, vertex) =>
				each.map((value) => (vertex === 700 ? -value : value)),
			);
			editAll(primitiveOf(b).getAttribute('POSITION'), ([x, y, z], vertex) => [
				x + (vertex === 3000 ? shift : 0),
				y,
				z,
			]);
			const { reversed, max } = measureDeviation(a, b);
			expect(max).toBeGreaterThan(0.45);
			expect(reversed.normals).toEqual(meshes);
		},
	);
});
