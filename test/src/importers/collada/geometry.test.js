import fc from 'fast-check';
import { Euler, Triangle, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { CORNERS, convert, dae, expectClose, geometry, input, node, show, source, tag } from './dae.js';

const drawn = (positions, faces, sources) =>
	convert({ geometries: geometry('shape', positions, faces, sources), scene: node('it', show('shape')) });
const flat = (...points) => points.map(([x, y]) => [x, y, 0]);
const upTo = (count) => Array.from({ length: count }, (_, index) => index);

function cornersOf(primitive, semantic = 'POSITION') {
	return Array.from(primitive.getIndices().getArray(), (vertex) =>
		primitive.getAttribute(semantic).getElement(vertex, []),
	);
}

/** Each triangle's area, counted negative where it faces away from `normal`. */
function areasOf(primitive, normal = new Vector3(0, 0, 1)) {
	const corners = cornersOf(primitive).map((point) => new Vector3(...point));
	return upTo(corners.length / 3).map((face) => {
		const triangle = new Triangle(...corners.slice(face * 3, face * 3 + 3));
		return triangle.getArea() * Math.sign(triangle.getNormal(new Vector3()).dot(normal));
	});
}
const sum = (values) => values.reduce((a, b) => a + b, 0);

const BAND = flat([0, 0], [1, 0], [2, 0], [0, 1], [1, 1], [2, 1]);

test.each([
	['triangles', '<p>0 1 4 0 4 3 1 2 5 1 5 4</p>'],
	['polylist', '<vcount>4 3 3</vcount><p>0 1 4 3 1 2 5 1 5 4</p>'],
	['polygons', '<p>0 1 4 3</p><p>1 2 5 4</p>'],
	['tristrips', '<p>3 0 4 1 5</p><p>1 2 5</p>'],
	['trifans', '<p>1 2 5 4 3</p><p>0 1 3</p>'],
])('<%s> cover a band, facing one way, with each vertex once', async (kind, lists) => {
	const { primitives, warnings } = await drawn(BAND, (vertex) => tag(kind, {}, [vertex, lists]));
	expect(areasOf(primitives[0])).toEqual([0.5, 0.5, 0.5, 0.5]);
	expect(primitives[0].getAttribute('POSITION').getCount()).toBe(6);
	expect(warnings).toEqual([]);
});

test.each([
	['lines', '<p>0 1 1 2 3 4</p>'],
	['linestrips', '<p>0 1 2</p><p>3 4</p>'],
])('<%s> become lines', async (kind, lists) => {
	const { primitives } = await drawn(BAND, (vertex) => tag(kind, {}, [vertex, lists]));
	expect(primitives[0].getMode()).toBe(1);
	expect(cornersOf(primitives[0])).toEqual([0, 1, 1, 2, 3, 4].map((vertex) => BAND[vertex]));
});

test('a polygon keeps its hole', async () => {
	const points = flat([0, 0], [4, 0], [4, 4], [0, 4], [1, 1], [1, 2], [3, 2], [3, 1]);
	const { primitives } = await drawn(points, (vertex) =>
		tag('polygons', {}, [vertex, '<ph><p>0 1 2 3</p><h>4 5 6 7</h></ph>']),
	);
	expect(sum(areasOf(primitives[0]).map(Math.abs))).toBeCloseTo(16 - 2);
	expect(sum(areasOf(primitives[0]))).toBeCloseTo(16 - 2);
});

test('any star, in any plane, is covered exactly once', async () => {
	const angle = fc.integer({ min: 0, max: 23 }).map((step) => (step * Math.PI) / 12);
	const radii = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 4, maxLength: 12 });
	const property = fc.asyncProperty(radii, fc.tuple(angle, angle, angle), async (lengths, turn) => {
		const [count, euler] = [lengths.length, new Euler(...turn)];
		const step = (2 * Math.PI) / count;
		const points = lengths.map((r, k) =>
			new Vector3(r * Math.cos(k * step), r * Math.sin(k * step), 0).applyEuler(euler).toArray(),
		);
		const { primitives } = await drawn(points, (vertex) =>
			tag('polylist', {}, [vertex, tag('vcount', {}, count), tag('p', {}, upTo(count))]),
		);
		const area = sum(lengths.map((r, k) => 0.5 * r * lengths[(k + 1) % count] * Math.sin(step)));
		const areas = areasOf(primitives[0], new Vector3(0, 0, 1).applyEuler(euler));
		expectClose([sum(areas), sum(areas.map(Math.abs))], [area, area], 1e-3);
	});
	await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('inputs follow their own offsets, and UV sets their numbers', async () => {
	const inputs = [
		input('TEXCOORD', 'late', 3, 7),
		input('NORMAL', 'normals', 1),
		input('TEXCOORD', 'early', 2, 2),
		input('COLOR', 'colors', 2),
	];
	const { primitives } = await drawn(
		CORNERS,
		(vertex) => tag('triangles', {}, [vertex, inputs, '<p>0 1 0 1  1 0 1 1  2 1 1 0</p>']),
		[
			source('normals', [0, 0, 2, 0, 3, 0], 3),
			source('early', [0.25, 0.25, 9, 0.5, 1, 9], 3),
			source('late', [0, 0, 1, 0.125], 2),
			source('colors', [1, 0, 0, 0.5, 0, 1, 0, 1], 4),
		],
	);
	const [normals, first, second, colors] = ['NORMAL', 'TEXCOORD_0', 'TEXCOORD_1', 'COLOR_0'].map((semantic) =>
		cornersOf(primitives[0], semantic).flat(),
	);
	expect(normals).toEqual([0, 1, 0, 0, 0, 1, 0, 1, 0]);
	expect(first).toEqual([0.25, 0.75, 0.5, 0, 0.5, 0]);
	expect(second).toEqual([1, 0.875, 1, 0.875, 0, 1]);
	expect(colors).toEqual([1, 0, 0, 0.5, 0, 1, 0, 1, 0, 1, 0, 1]);
});

test('corners share a vertex where their values are equal, whatever their indices', async () => {
	const countWith = async (last) => {
		const normals = source('normals', [...upTo(5).map(() => [0, 0, 1]), last], 3);
		const faces = (vertex) =>
			tag('triangles', {}, [vertex, input('NORMAL', 'normals', 1), '<p>0 0 1 1 4 2 4 3 3 4 0 5</p>']);
		return (await drawn(BAND, faces, normals)).primitives[0].getAttribute('POSITION').getCount();
	};
	expect([await countWith([0, 0, 1]), await countWith([0, 1, 0])]).toEqual([4, 5]);
});

test('a tangent takes its sign from the binormal', async () => {
	const inputs = [input('NORMAL', 'n', 1), input('TEXTANGENT', 't', 1), input('TEXBINORMAL', 'b', 2)];
	const sources = [source('n', [0, 0, 1], 3), source('t', [2, 0, 0], 3), source('b', [0, 1, 0, 0, -1, 0], 3)];
	const { primitives } = await drawn(
		BAND,
		(vertex) => tag('triangles', {}, [vertex, inputs, '<p>0 0 0 1 0 1 4 0 0</p>']),
		sources,
	);
	expect(cornersOf(primitives[0], 'TANGENT').flat()).toEqual([1, 0, 0, 1, 1, 0, 0, -1, 1, 0, 0, 1]);
});

test("an accessor's offset, stride and unnamed parameters pick the numbers", async () => {
	const params = ['X', undefined, 'Y', 'Z'].map((name) => tag('param', { name, type: 'float' }));
	const sparse = tag('source', { id: 'shape-positions' }, [
		tag('float_array', { id: 'all' }, [9, 9, CORNERS.map(([x, y, z]) => [x, 9, y, z, 9])]),
		tag('technique_common', {}, tag('accessor', { source: '#all', count: 3, offset: 2, stride: 5 }, params)),
	]);
	const { at } = await convert(
		dae({ scene: node('it', show('shape')) }).replace(source('shape-positions', CORNERS, 3), sparse),
	);
	expect(at()).toEqual(CORNERS);
});

test('more than 65,535 vertices get wide indices', async () => {
	const points = upTo(65_538).map((k) => [k, k % 2, 0]);
	const { primitives } = await drawn(points, (vertex) =>
		tag('triangles', {}, [vertex, tag('p', {}, upTo(points.length))]),
	);
	expect(cornersOf(primitives[0]).at(-1)).toEqual(points.at(-1));
});

test('zero normals, bright colours and short faces are repaired, each with a warning', async () => {
	const inputs = [input('NORMAL', 'n', 1), input('COLOR', 'c', 1), input('TANGENT', 'n', 1)];
	const faces = (vertex) => tag('polylist', {}, [vertex, inputs, '<vcount>2 3</vcount><p>0 0 1 0 0 0 1 0 4 0</p>']);
	const { primitives, warnings } = await drawn(BAND, faces, [source('n', [0, 0, 0], 3), source('c', [2, -1, 0.5], 3)]);
	expect(cornersOf(primitives[0], 'NORMAL')[0]).toEqual([0, 0, 1]);
	expect(cornersOf(primitives[0], 'COLOR_0')[0]).toEqual([1, 0, 0.5]);
	for (const cause of [/zero length/, /clamped/, /too few corners/, /"TANGENT"/])
		expect(warnings.join('\n')).toMatch(cause);
});
