import fc from 'fast-check';
import { CubicBezierCurve, Matrix4, Vector2 } from 'three';
import { expect, test } from 'vitest';
import { nodeNamed } from '../../../support/harness.js';
import { animation, CORNERS, convert, expectClose, node, rows, shift, show, tag } from './dae.js';
import { moved, STEPS, stepMatrix, VALUES, writeSteps } from './stacks.js';

const STACK = '<translate sid="t">0 0 0</translate><rotate sid="r">0 0 1 0</rotate><scale sid="s">1 1 1</scale>';
const MATRIX = tag('matrix', { sid: 'm' }, shift(0, 0, 0));
const play = (animations, stack = STACK, more = {}) =>
	convert({ animations, scene: node('it', stack, show('shape')), ...more });
const turn = (degrees) => new Matrix4().makeRotationZ((degrees * Math.PI) / 180);
const interpolationsOf = ({ animations }) =>
	animations[0].samplers.map(({ interpolation = 'LINEAR' }) => interpolation);
/** The third corner lies on the axis of `STACK`, so its x is the translation's. */
const xOf = (points) => points[2][0];
/** The stated 0.01 degrees, at a distance of 1. */
const TURN_TOLERANCE = (0.01 * Math.PI) / 180;

test('any stack with linear channels moves as the product of its matrices', async () => {
	const animated = fc.oneof(
		...['translate', 'rotate', 'scale'].map((kind) =>
			fc.record({ kind: fc.constant(kind), values: VALUES[kind], last: VALUES[kind], end: fc.constantFrom(1, 1.5, 2) }),
		),
	);
	const stacks = fc.tuple(
		fc.array(fc.oneof(STEPS, animated), { maxLength: 2 }),
		animated,
		fc.array(fc.oneof(STEPS, animated), { maxLength: 2 }),
	);
	const property = fc.asyncProperty(stacks, async (parts) => {
		const steps = parts
			.flat()
			.map((step) =>
				step.last && step.kind === 'rotate' ? { ...step, last: step.values.with(3, step.last[3]) } : step,
			);
		const animations = steps.map(({ values, last, end }, k) =>
			last ? animation(`a${k}`, `it/step${k}`, [0, end], [values, last]) : '',
		);
		const { at } = await play(animations, writeSteps(steps));
		for (const time of [0, 0.17, 0.5, 0.93, 1.31, 2]) {
			const matrices = steps.map(({ kind, values, last = values, end = 1 }) =>
				stepMatrix({ kind, values: values.map((value, k) => value + Math.min(1, time / end) * (last[k] - value)) }),
			);
			const lever = matrices.reduce((reach, matrix) => reach * Math.max(1, Math.hypot(...matrix.elements) / 2), 4);
			expectClose(
				at(time),
				moved(
					CORNERS,
					matrices.reduce((a, b) => a.multiply(b)),
				),
				lever * TURN_TOLERANCE,
			);
		}
	});
	await fc.assert(property, { seed: 4, numRuns: 60 });
});

test.each([
	[
		'it/t',
		[
			[0, 0, 0],
			[2, 4, 6],
		],
		new Matrix4().makeTranslation(1, 2, 3),
	],
	['it/t.Y', [0, 4], new Matrix4().makeTranslation(0, 2, 0)],
	['it/t(2)', [0, 4], new Matrix4().makeTranslation(0, 0, 2)],
	['it/r.ANGLE', [0, 60], turn(30)],
	['it/r(3)', [0, 60], turn(30)],
	['it/r', [0, 60], turn(30)],
	['it/s.X', [1, -3], new Matrix4().makeScale(-1, 1, 1)],
	['it/m(0)(3)', [0, 4], new Matrix4().makeTranslation(2, 0, 0)],
	['it/m(3)(1)', [0, 4], new Matrix4().makeTranslation(0, 2, 0)],
	['it/m(1)(1)', [1, -3], new Matrix4().makeScale(1, -1, 1)],
	['it/m(0)(1)', [0, 2], new Matrix4().makeShear(0, 0, 1, 0, 0, 0)],
])('the target %s is half way at half time', async (target, values, expected) => {
	const { at } = await play(animation('a', target, [0, 2], values), target.includes('/m') ? MATRIX : STACK);
	expectClose(at(1), moved(CORNERS, expected), 1e-3);
});

test('ids and sids may hold dots, blanks and slashes, and a path may go through sids', async () => {
	const inner = tag('node', { sid: 'inner' }, ['<translate sid="t.X">0 0 0</translate>', show('shape')]);
	const { at } = await convert({
		animations: animation(
			'a',
			'A b/c.001/inner/t.X',
			[0, 1],
			[
				[0, 0, 0],
				[0, 0, 2],
			],
		),
		scene: node('A b/c.001', inner),
	});
	expectClose(at(1), moved(CORNERS, new Matrix4().makeTranslation(0, 0, 2)));
});

test.each([180, 270, 360, -720, 1440])(
	'a turn of %d degrees between two keys goes all the way round, exactly',
	async (degrees) => {
		const { at, warnings } = await play(animation('a', 'it/r.ANGLE', [0, 1], [0, degrees]));
		for (const time of [0.1, 0.26, 0.5, 0.77, 1]) expectClose(at(time), moved(CORNERS, turn(degrees * time)));
		expect(warnings).toEqual([]);
	},
);

test('whole matrices turn as rigid bodies between their keys, mirrored or not', async () => {
	for (const scale of [new Matrix4().makeScale(2, 2, 2), new Matrix4().makeScale(1, -1, 3)]) {
		const pose = (degrees) => turn(degrees).multiply(scale);
		const { at, json } = await play(
			animation(
				'a',
				'it/m',
				[0, 1, 2],
				[10, 130, 250].map((degrees) => rows(pose(degrees))),
			),
			MATRIX,
		);
		expectClose(at(0.25), moved(CORNERS, pose(40)));
		expectClose(at(1.5), moved(CORNERS, pose(190)));
		expect(json.nodes).toHaveLength(1);
	}
});

test('sixteen channels with the same keys are one matrix', async () => {
	const keys = [0, 120].map((degrees) => rows(turn(degrees).setPosition(degrees / 60, 0, 0)));
	const animations = keys[0].map((_, k) =>
		animation(
			`a${k}`,
			`it/m(${k % 4})(${k >> 2})`,
			[0, 1],
			keys.map((key) => key[k]),
		),
	);
	const { at } = await play(animations, MATRIX, {
		asset: '<contributor><authoring_tool>FCollada</authoring_tool></contributor>',
	});
	expectClose(at(0.5), moved(CORNERS, turn(60).setPosition(1, 0, 0)));
});

test('any matrices, sheared or flat, are met at their keys', async () => {
	const property = fc.asyncProperty(fc.array(VALUES.matrix, { minLength: 2, maxLength: 4 }), async (keys) => {
		const { at } = await play(animation('a', 'it/m', [...keys.keys()], keys), MATRIX);
		for (const [time, values] of keys.entries())
			expectClose(at(time), moved(CORNERS, stepMatrix({ kind: 'matrix', values })));
	});
	await fc.assert(property, { seed: 5, numRuns: 40 });
});

test('slight shear that changes its axes does not make a node swing between keys', async () => {
	const keys = [
		new Matrix4().makeShear(0.01, 0, 0, 0, 0, 0),
		turn(40).multiply(new Matrix4().makeShear(0, 0.01, 0, 0.01, 0, 0)),
	];
	const { at } = await play(animation('a', 'it/m', [0, 1], keys.map(rows)), MATRIX);
	expectClose(at(0.5), moved(CORNERS, turn(20)), 0.02);
});

test('an animated lookat keeps facing its point of interest', async () => {
	const { at } = await play(animation('a', 'it/l(0)', [0, 2], [-4, 4]), '<lookat sid="l">0 0 2 0 0 0 0 1 0</lookat>');
	expectClose(at(1.5), moved(CORNERS, new Matrix4().makeRotationY(Math.PI / 4).setPosition(2, 0, 2)), TURN_TOLERANCE);
});

test('STEP stays STEP, beside a channel that glides', async () => {
	const { at, json } = await play([
		animation('a', 'it/t.X', [0, 1, 2], [1, 5, 9], { kind: 'STEP' }),
		animation('b', 'it/s.Z', [0, 2], [1, 2]),
	]);
	expect([0, 0.999, 1, 1.999, 2].map((time) => xOf(at(time)))).toEqual([1, 1, 5, 5, 9]);
	expect(interpolationsOf(json)).toEqual(['STEP', 'LINEAR']);
});

test('one curve may step, glide and jump at a repeated time', async () => {
	const { at } = await play(
		animation('a', 'it/t.X', [0, 1, 2, 2, 3], [0, 4, 6, 10, 12], {
			kind: ['STEP', 'LINEAR', 'LINEAR', 'LINEAR', 'LINEAR'],
		}),
	);
	expectClose(
		[0.999, 1, 1.5, 1.999, 2, 2.5].map((time) => xOf(at(time))),
		[0, 4, 5, 5.998, 10, 11],
	);
});

test('any Bezier span is followed within the tolerance, in translation and in rotation', async () => {
	const handle = fc.tuple(
		fc.integer({ min: 1, max: 15 }).map((eighths) => eighths / 8),
		fc.integer({ min: -200, max: 400 }),
	);
	const property = fc.asyncProperty(handle, handle, async (first, second) => {
		const curve = new CubicBezierCurve(...[[0, 0], first, second, [2, 200]].map((point) => new Vector2(...point)));
		const tangents = { kind: 'BEZIER', leave: [first, [3, 200]], arrive: [[-1, 0], second] };
		const { at } = await play(
			['t.X', 'r.ANGLE'].map((target) => animation(target, `it/${target}`, [0, 2], [0, 200], tangents)),
		);
		const points = curve.getPoints(23);
		const range = Math.max(...points.map(({ y }) => y)) - Math.min(...points.map(({ y }) => y));
		for (const { x: time, y: value } of points) {
			const [[x, y], , [origin]] = at(time);
			expectClose([origin], [value], 1e-5 * range);
			expectClose([x - origin, y], moved(CORNERS, turn(value))[0].slice(0, 2), TURN_TOLERANCE);
		}
	});
	await fc.assert(property, { seed: 6, numRuns: 25 });
});

// Each is x(s) = 3s - 9s² + 12s³ over three seconds: control values 0, 1, -1, 6, so slopes 3 and 21.
test.each([
	['BEZIER', 'with times', { leave: [1, 1, 4, 6], arrive: [-1, 0, 2, -1] }],
	['BEZIER', 'without times', { leave: [1, 0], arrive: [0, -1] }],
	['BEZIER', 'as offsets', { leave: [1, 0], arrive: [0, 7] }, 'ColladaMaya v2.03'],
	['HERMITE', 'with times', { leave: [3, 3, 3, 0], arrive: [3, 0, 3, 21] }],
	['HERMITE', 'without times', { leave: [3, 0], arrive: [0, 21] }],
])('%s tangents %s that glTF can hold become one cubic span', async (kind, _, tangents, tool = '') => {
	const asset = `<contributor><authoring_tool>${tool}</authoring_tool></contributor>`;
	const { at, json, warnings } = await play(animation('a', 'it/t.X', [0, 3], [0, 6], { kind, ...tangents }), STACK, {
		asset,
	});
	for (const s of [0.2, 0.5, 0.9]) expect(xOf(at(3 * s))).toBeCloseTo(3 * s - 9 * s ** 2 + 12 * s ** 3, 5);
	expect(interpolationsOf(json)).toEqual(['CUBICSPLINE']);
	expect(json.accessors[json.animations[0].samplers[0].input].count).toBe(2);
	expect(warnings).toEqual([]);
});

test('a resampled rotation says how far it strays', async () => {
	const { warnings } = await play(
		animation('a', 'it/r.ANGLE', [0, 1], [0, 90], { kind: 'HERMITE', leave: [0, 0], arrive: [0, 0] }),
	);
	expect(Number(/error of up to (\S+) degrees/.exec(warnings[0])[1])).toBeLessThanOrEqual(0.01);
});

test('nested animations play together, in a clip named after the file', async () => {
	const nested = tag('animation', {}, tag('animation', {}, animation('b', 'it/t.Y', [0, 2], [0, 4])));
	const { at, json } = await play([animation('a', 'it/t.X', [1, 2], [3, 5]), nested]);
	expectClose(at(0.5)[2], [3, 1, 1]);
	expect(json.animations.map(({ name }) => name)).toEqual(['model']);
});

test('clips are cut to their range and start at 0; what none plays is one more clip', async () => {
	const clip = (name, start, end) => tag('animation_clip', { name, start, end }, '<instance_animation url="#all"/>');
	const animations = [
		tag('animation', { id: 'all' }, animation('a', 'it/t.X', [0, 4, 8], [0, 8, 0])),
		animation('b', 'it/t.X', [0, 1], [7, 7]),
	];
	const { at, oracle } = await play(animations, STACK, { animation_clips: [clip('out', 1, 5), clip('back', 6)] });
	expect(oracle.clips.map(({ name, duration }) => [name, duration])).toEqual([
		['out', 4],
		['back', 2],
		['model', 1],
	]);
	expectClose([at(0), at(3), at(4), at(0, 1), at(0, 2)].map(xOf), [2, 8, 6, 4, 7]);
});

test('animations that drive the same target become clips of their own', async () => {
	const take = (name, x) => tag('animation', { name }, animation(`${name}-x`, 'it/t.X', [0, 1], [x, x]));
	const { at, json } = await play(tag('animation', {}, [take('walk', 1), take('run', 2)]));
	expect(json.animations.map(({ name }, clip) => [name, xOf(at(0, clip))])).toEqual([
		['walk', 1],
		['run', 2],
	]);
});

test('key times below 0 shift the clip', async () => {
	const { at, warnings } = await play(animation('a', 'it/t.X', [-1, 1], [0, 4]));
	expect(xOf(at(0.5))).toBe(1);
	expect(warnings).toEqual([expect.stringContaining('below 0')]);
});

test('a file of bones and a clip gives named nodes at rest, and the clip', async () => {
	const bone = tag(
		'node',
		{ id: 'Rig_Hips', name: 'Hips', type: 'JOINT' },
		tag('matrix', { sid: 'm' }, shift(0, 9, 0)),
	);
	const { document, oracle, warnings } = await convert({
		geometries: '',
		animations: animation('a', 'Rig_Hips/m', [0, 1], [shift(0, 1, 0), shift(4, 1, 0)]),
		scene: bone,
	});
	expect(nodeNamed(document, 'Hips').getTranslation()).toEqual([0, 9, 0]);
	expectClose(rows(oracle.pose({ clip: 0, time: 0.5 }).world('Hips')), shift(2, 1, 0));
	expect(warnings).toEqual([]);
});

test('a file of nothing but channels gets a node for each that they name', async () => {
	const animations = [
		animation('a', 'Hips/transform', [0, 1], [shift(0, 1, 0), shift(4, 1, 0)]),
		animation('b', 'Arm/rotationZ.ANGLE', [0, 1], [0, 90]),
	];
	const { document, oracle } = await convert({ geometries: '', animations });
	expect(nodeNamed(document, 'Hips').getTranslation()).toEqual([0, 1, 0]);
	expectClose(rows(oracle.pose({ clip: 0, time: 0.5 }).world('Arm')), rows(turn(45)));
});

test('channels that glTF cannot play are named, and the others kept', async () => {
	const targets = ['it/t.X', 'it/visibility', 'gone/t.X', 'it/t(7)'];
	const { at, warnings } = await play(
		targets.map((target, k) => animation(`a${k}`, target, [0, 1], [0, 2], { kind: 'BSPLINE' })),
	);
	expect(xOf(at(0.5))).toBe(1);
	for (const name of [...targets.slice(1), 'BSPLINE']) expect(warnings.join()).toContain(`"${name}"`);
});

test.each([
	['DATA_MISMATCH', animation('a', 'it/t', [0, 1], [0, 1])],
	['DATA_MISMATCH', animation('a', 'it/t.X', [1, 0], [0, 1])],
	['LIMIT_EXCEEDED', animation('a', 'it/r.ANGLE', [0, 1], [0, 1e30])],
])('a faulty curve gives %s', async (code, animations) => {
	await expect(play(animations)).rejects.toMatchObject({ code });
});

test.each(['it/k.ANGLE', 'it/k(0)', 'it/k'])('%s drives the angle of a skew', async (target) => {
	const { at } = await play(animation('a', target, [0, 2], [0, 60]), '<skew sid="k">0 0 1 0 1 0 0</skew>');
	expectClose(at(1), [1, 0, 0, Math.tan(Math.PI / 6), 1, 0, 0, 0, 1], 1e-3);
	expectClose(at(1.5), [1, 0, 0, 1, 1, 0, 0, 0, 1], 1e-3);
});

test.each([
	['ends at', [0, 90], {}],
	['passes', [0, 130], {}],
	['swings past', [80, 80], { kind: 'HERMITE', leave: [100, 0], arrive: [0, -100] }],
])('a skew that %s a right angle is refused', async (_, angles, curve) => {
	await expect(
		play(animation('a', 'it/k.ANGLE', [0, 2], angles, curve), '<skew sid="k">0 0 1 0 1 0 0</skew>'),
	).rejects.toMatchObject({
		code: 'DATA_MISMATCH',
		message: expect.stringMatching(/line \d+: <channel> takes the skew "it\/k.ANGLE", from key 0 on/),
	});
});

test('the angle of a transform that has none is skipped with a warning', async () => {
	const { json, warnings } = await play(animation('a', 'it/m.ANGLE', [0, 1], [0, 60]), MATRIX);
	expect(json.animations).toBeUndefined();
	expect(warnings).toEqual([expect.stringContaining('"it/m.ANGLE"')]);
});
