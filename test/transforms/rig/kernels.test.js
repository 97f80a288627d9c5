// Large meshes go through the vector kernels, which the small rigs of the other tests never reach.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Document } from '@gltf-transform/core';
import fc from 'fast-check';
import { Vector3 } from 'three';
import { expect, it } from 'vitest';
import { Animator, sortWeights } from '../../../src/index.js';
import { BLOCK, createWorkspace, KERNEL_VERTICES } from '../../../transforms/rig/kernels.js';
import { listDepthFirst } from '../../../transforms/rig/rig.js';
import { generateRig } from '../../support/generated-rig.js';
import { ROOT, readGlb, recorder, save, scratch } from '../../support/harness.js';
import { compareFrames, Oracle } from '../../support/oracle.js';
import { chainRig, meshOf, randomFrom, SEEDED, seeds, skinOf } from '../../support/rigs.js';

const LARGE = BLOCK + 77;
const points = (numbers) =>
	Array.from({ length: numbers.length / 3 }, (_, k) => new Vector3().fromArray(numbers, k * 3));

it('has its kernels in this runtime', () => {
	const { arrays, kernels } = createWorkspace({ first: [Uint8Array, 3], second: [Float64Array, 5] });
	expect([arrays.first.length, arrays.second.length, typeof kernels.skinPackets]).toEqual([3, 5, 'function']);
});

it('skins and morphs as three.js does, in 64 bits and in 32', () =>
	fc.assert(
		fc.asyncProperty(seeds, async (seed) => {
			const glb = await generateRig(randomFrom(seed), { vertexCount: LARGE });
			const [oracle, document] = [await Oracle.load(glb), await readGlb(glb)];
			const nodes = listDepthFirst(document.getRoot().listScenes()[0].listChildren());
			const animator = new Animator(document).play(0, { loop: false });
			const frames = { expected: [], doubles: [], floats: [] };
			for (const time of [0, 1, 0]) {
				animator.seek(time);
				frames.expected.push(oracle.pose({ clip: 0, time, stages: {} }).deform());
				const doubles = nodes
					.flatMap((node) => animator.getVertices(node))
					.map(({ positions, normals }) => ({ positions: points(positions), directions: points(normals) }));
				frames.doubles.push(doubles);
				const floats = nodes.flatMap((node) => animator.viewPositions(node).map(points));
				frames.floats.push(floats.map((positions, k) => ({ ...doubles[k], positions })));
			}
			const { max, degrees } = compareFrames(frames.expected, frames.doubles);
			expect(max).toBeLessThan(1e-7);
			expect(degrees).toBeLessThan(0.01);
			expect(compareFrames(frames.expected, frames.floats).max).toBeLessThan(1e-6);
		}),
		{ ...SEEDED, numRuns: 8 },
	));

it('hands out vertices that a later pose leaves alone', () => {
	const { document, joints, scene } = chainRig(2);
	const positions = Array.from({ length: LARGE }, () => [1, 1, 0]);
	const mesh = meshOf(document, 'Dots', positions, Array(LARGE).fill([[1, 1]]));
	const node = document.createNode().setMesh(mesh).setSkin(skinOf(document, joints));
	scene.addChild(node);
	const animator = new Animator(document);
	const [atRest] = animator.getVertices(node);
	const [bent] = animator.play(0).seek(1).getVertices(node);
	expect([...atRest.positions]).toEqual(positions.flat());
	expect([...bent.positions]).not.toEqual(positions.flat());
});

/** For each vertex, the numbers in its used slots. */
async function sortInPieces(influences, pieceLength, types, options) {
	const document = new Document().setLogger(recorder());
	const primitives = [];
	for (let first = 0; first < influences.length; first += pieceLength) {
		const piece = influences.slice(first, first + pieceLength);
		primitives.push(meshOf(document, '', Array(piece.length).fill([0, 0, 0]), piece, types).listPrimitives()[0]);
	}
	let report;
	await document.transform(sortWeights({ ...options, onReport: (each) => (report = each) }));
	const vertices = primitives.flatMap((primitive) => {
		const sets = [0, 1, 2].filter((set) => primitive.getAttribute(`JOINTS_${set}`));
		const slots = (role, vertex) =>
			sets.flatMap((set) => [
				...primitive
					.getAttribute(`${role}_${set}`)
					.getArray()
					.subarray(vertex * 4, vertex * 4 + 4),
			]);
		return Array.from({ length: primitive.getAttribute('POSITION').getCount() }, (_, vertex) =>
			['JOINTS', 'WEIGHTS']
				.map((role) =>
					slots(role, vertex)
						.join()
						.replace(/(,0)+$/, ''),
				)
				.join(' '),
		);
	});
	const { verticesUnweighted, verticesTrimmed, maxInfluences } = report;
	return { vertices, verticesUnweighted, verticesTrimmed, maxInfluences };
}

function drawWeights(random, width, total) {
	const pick = (list) => list[Math.floor(random(0, list.length))];
	const odd = [0, 0, 0, -1, Number.NaN, Infinity, 1e-44, 3e38, 0.25, 0.25, 0.7, 0.70000005];
	const shares = Array.from({ length: width }, () => (random() < 0.3 ? pick(total ? [0, 0.25] : odd) : random()));
	const sum = random() < 0.7 ? shares.reduce((a, b) => (b > 0 && b < 2 ? a + b : a), 0) || 1 : width;
	if (!total) return shares.map((share) => share / sum);
	const whole = shares.map((share) => Math.floor((share / sum) * total));
	if (random() < 0.8) whole[0] += total - whole.reduce((a, b) => a + b);
	return whole;
}

it('sorts a large primitive just as it sorts the same vertices in small ones', () =>
	fc.assert(
		fc.asyncProperty(
			seeds,
			fc.constantFrom(4, 8, 12),
			fc.constantFrom([Float32Array, 0], [Float32Array, 0], [Uint8Array, 255], [Uint16Array, 65535]),
			fc.constantFrom([Uint8Array, 5], [Uint8Array, 256], [Uint16Array, 65536]),
			fc.constantFrom({}, {}, { limit: 3 }, { limit: 7 }, { minWeight: 0.02 }, { type: 'u16' }),
			async (seed, width, [Weights, total], [Joints, jointCount], options) => {
				const random = randomFrom(seed);
				const joint = () => (random() < 0.1 ? [0, jointCount - 1][Math.floor(random(0, 2))] : random(0, jointCount));
				const influences = Array.from({ length: BLOCK + 51 }, () =>
					drawWeights(random, width, total).map((weight) => [joint(), weight]),
				);
				const sort = (pieceLength) => sortInPieces(influences, pieceLength, { Joints, Weights }, options);
				expect(await sort(influences.length)).toEqual(await sort(KERNEL_VERTICES - 1));
			},
		),
		{ ...SEEDED, numRuns: 30 },
	));

it('counts the vertices that a limit cuts in a large primitive, and finds the largest cut', async () => {
	const logger = recorder();
	const document = new Document().setLogger(logger);
	const influences = Array.from({ length: LARGE }, (_, vertex) => {
		const shares =
			vertex === LARGE - 2
				? [3, 2, 2, 1]
				: [
						[6, 1, 1],
						[1, 1],
					][vertex % 2];
		return shares.map((share, joint) => [joint, share / 8]);
	});
	meshOf(document, 'Dots', Array(LARGE).fill([0, 0, 0]), influences);
	let report;
	await document.transform(sortWeights({ limit: 2, onReport: (each) => (report = each) }));
	expect(report.verticesTrimmed).toBe((LARGE + 1) / 2 + 1);
	expect(logger.warnings).toEqual([expect.stringContaining('lost up to 37.5%')]);
});

it('refits a large primitive just as it refits the same vertices in a small one', async () => {
	const refit = async (count) => {
		const { document, joints, scene } = chainRig(3);
		const blend = [0.4, 0.35, 0.25].map((weight, joint) => [joint, weight]);
		const mesh = meshOf(document, 'Dots', Array(count).fill([0.3, 2.5, 0]), Array(count).fill(blend));
		scene.addChild(document.createNode().setMesh(mesh).setSkin(skinOf(document, joints)));
		await document.setLogger(recorder()).transform(sortWeights({ limit: 2, refit: true }));
		return mesh.listPrimitives()[0].getAttribute('WEIGHTS_0').getElement(1, []);
	};
	const small = await refit(3);
	expect(small[0]).not.toBeCloseTo(0.4 / 0.75, 2);
	expect(await refit(KERNEL_VERTICES)).toEqual(small);
});

it('writes the same file and the same figures where there is no WebAssembly', async () => {
	const path = scratch();
	const input = save(
		path('in.glb'),
		await generateRig(randomFrom(5), { nodeCount: 12, vertexCount: LARGE, conflicts: true }),
	);
	const bin = JSON.parse(readFileSync(join(ROOT, 'package.json'))).bin['gltf-rig'];
	const [vector, plain] = [[], ['--no-expose-wasm']].map((flags) => {
		const node = (...args) => execFileSync(process.execPath, [...flags, join(ROOT, bin), ...args], { stdio: 'pipe' });
		node('build', input, '--limit', '3', '-o', path('out.glb'));
		const figures = JSON.parse(node('diff', input, path('out.glb'), '--json', '--tolerance', '9'));
		return { figures, bytes: readFileSync(path('out.glb')).toString('base64') };
	});
	expect(vector.figures.maxRelative).toBeGreaterThan(1e-3);
	expect(plain).toEqual(vector);
});
