import fc from 'fast-check';
import { expect, it } from 'vitest';
import { roundWeights } from '../../../transforms/optimize/geometry/round-weights.js';
import { validatorErrors } from '../../support/harness.js';
import { optimized, triangleDeviation } from '../../support/optimizing.js';
import { Oracle } from '../../support/oracle.js';
import {
	accessor,
	addChannel,
	chainRig,
	matrixOf,
	meshOf,
	randomFrom,
	SEEDED,
	seeds,
	skinOf,
} from '../../support/rigs.js';

function strip(shape) {
	const rig = chainRig();
	const node = rig.addStrip('Body', skinOf(rig.document, rig.joints, shape));
	return { ...rig, node, primitive: node.getMesh().listPrimitives()[0] };
}

it('rounds weights to a sorted set that sums to 1, within the allowance', () => {
	const property = (seed, allowance) => {
		const random = randomFrom(seed);
		const rows = Array.from({ length: 20 }, (_, row) => {
			// Nearly equal weights are where rounding can change the order.
			const pulls = Array.from({ length: 8 }, (_, k) => (k > row % 8 ? 0 : row % 2 ? random(1, 1.01) : random(0, 1)));
			return pulls.map((pull) => pull / pulls.reduce((a, b) => a + b)).sort((a, b) => b - a);
		});
		const influences = {
			width: 8,
			joints: Uint32Array.from(rows.flat().keys()),
			weights: Float64Array.from(rows.flat()),
		};
		const { weights } = roundWeights(influences, new Float32Array(160).fill(1), new Float32Array(20).fill(allowance));
		const total = 256 ** weights.BYTES_PER_ELEMENT - 1;
		for (const [index, row] of rows.entries()) {
			const stored = [...weights.subarray(8 * index, 8 * index + 8)];
			expect([stored.reduce((a, b) => a + b), stored]).toEqual([total, stored.toSorted((a, b) => b - a)]);
			const error = row.slice(1).reduce((sum, weight, k) => sum + Math.abs(stored[k + 1] / total - weight), 0);
			expect(error).toBeLessThanOrEqual(allowance);
		}
	};
	fc.assert(fc.property(seeds, fc.constantFrom(2e-4, 2e-3, 0.05), property), { ...SEEDED, numRuns: 20 });
});

it('rounds more finely where a clip enlarges the skin', async () => {
	const { document, joints } = strip(matrixOf([0, 0, 0], [0.1, 0.2, 0.3]));
	addChannel(
		document,
		document.createAnimation('Grow'),
		joints[2],
		'scale',
		[0, 1],
		[
			[1, 1, 1],
			[9, 9, 9],
		],
	);
	const { source, glb, report } = await optimized(document);
	expect(await triangleDeviation(source, glb, [{ clip: 1, time: 1 }])).toBeLessThan(1.25 * 5e-4);
	expect(report.totalDeviation).toBeGreaterThan(2e-5);
});

it('keeps a fine grid through Draco, whose options have six decimals', async () => {
	const { document, primitive } = strip(matrixOf([0, 0, 0], [0, 0, 0], [100, 100, 100]));
	const positions = primitive.getAttribute('POSITION');
	positions.setArray(positions.getArray().map((value) => value / 100));
	const [draco, plain] = [
		await optimized(document, { compress: 'draco' }),
		await optimized(document, { compress: 'none' }),
	];
	expect(draco.json.meshes[0].primitives[0].extensions).toHaveProperty('KHR_draco_mesh_compression');
	expect(await triangleDeviation(plain.glb, draco.plain, [{}])).toBe(0);
});

it('keeps the order of blended triangles', async () => {
	const { document, primitive } = strip();
	const order = [9, 0, 6, 3].flatMap((first) => [first, first + 1, first + 2]).concat(1, 7, 4, 10, 2, 5);
	primitive.setIndices(accessor(document, 'SCALAR', order, Uint16Array));
	primitive.setMaterial(document.createMaterial().setAlphaMode('BLEND'));
	const [{ object, positions }] = (await Oracle.load((await optimized(document, { compress: 'none' })).glb))
		.pose()
		.deform();
	expect(Array.from(object.geometry.index.array, (vertex) => Math.round(4 * positions[vertex].y) + 0)).toEqual(order);
});

it('welds a strip of loose triangles, drops vertices that nothing draws, and keeps morph targets in step', async () => {
	const { document, primitive } = strip();
	const picks = [0, 1, 2, 2, 1, 3, 5, 6, 7];
	for (const each of primitive.listAttributes())
		each.setArray(each.getArray().constructor.from([...picks, 9].flatMap((vertex) => each.getElement(vertex, []))));
	const deltas = [...picks, 9].map((vertex) => [0, 0, vertex / 7]);
	primitive.addTarget(
		document.createPrimitiveTarget('Lean').setAttribute('POSITION', accessor(document, 'VEC3', deltas)),
	);
	primitive.setIndices(accessor(document, 'SCALAR', [...picks.keys()], Uint16Array));
	const { source, glb, json } = await optimized(document);
	expect(json.accessors[json.meshes[0].primitives[0].attributes.POSITION].count).toBe(7);
	expect(await triangleDeviation(source, glb, [{ clip: 0, time: 0.7, morph: 1 }])).toBeLessThan(6e-4);
	expect(await validatorErrors(glb)).toEqual([]);
});

it('keeps the shape of a small mesh in a large scene', async () => {
	const { document, scene } = strip();
	const peak = meshOf(document, 'Peak', [
		[0, 0, 0],
		[1e4, 0, 0],
		[0, 1e4, 0],
	]);
	scene.addChild(document.createNode('Peak').setMesh(peak));
	const { report } = await optimized(document, { compress: 'none' });
	expect(report.deviation.meshes.find(({ mesh }) => mesh === 'Body').max).toBeLessThan(0.02);
});

it('drops vertex colours only where they are all white, and not of a kept node', async () => {
	const hasColours = async (last, options) => {
		const { document, primitive } = strip();
		const colours = Array.from({ length: primitive.getAttribute('POSITION').getCount() }, () => [1, 1, 1, 1]);
		primitive.setAttribute('COLOR_0', accessor(document, 'VEC4', colours.with(-1, last)));
		return 'COLOR_0' in (await optimized(document, options)).json.meshes[0].primitives[0].attributes;
	};
	expect(await hasColours([1, 1, 1, 1])).toBe(false);
	expect(await hasColours([1, 1, 1, 0.5])).toBe(true);
	expect(await hasColours([1, 1, 1, 1], { keep: ['Body'] })).toBe(true);
});
