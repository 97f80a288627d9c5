import { Matrix4, Quaternion, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { animation, CORNERS, convert, expectClose, node, rows, show, tag } from './dae.js';
import { moved } from './stacks.js';

const TIMES = Array.from({ length: 13 }, (_, key) => key / 8);
const poseAt = (time, axis = new Vector3(1, 2, 3)) =>
	new Matrix4().compose(
		new Vector3(time, 2, -time * time),
		new Quaternion().setFromAxisAngle(axis.clone().normalize(), 0.3 + 2 * time),
		new Vector3(1, 1, 1),
	);

/** As ColladaMax writes it: a number that stands still has two keys, and the last one is 0. */
function curvesOf(poseAt, timesOf = () => TIMES) {
	return Array.from({ length: 16 }, (_, place) => {
		const values = timesOf(place).map((time) => (place === 15 ? 0 : rows(poseAt(time))[place]));
		const isStill = values.every((value) => Math.abs(value - values[0]) < 1e-9);
		return isStill ? { times: [0, 1.5], values: values.slice(0, 2) } : { times: timesOf(place), values };
	});
}

function play(curves, { columnFirst = false } = {}) {
	const animations = curves.map(({ times, values }, place) => {
		const indices = columnFirst ? [place % 4, place >> 2] : [place >> 2, place % 4];
		return animation(`a${place}`, `it/m(${indices.join(')(')})`, times, values);
	});
	return convert({ animations, scene: node('it', tag('matrix', { sid: 'm' }, rows(poseAt(0))), show('shape')) });
}

/** Each number on its own straight line from key to key. */
function literalAt(curves, time) {
	const numbers = curves.slice(0, 12).map(({ times, values }) => {
		const next = times.findIndex((each, key) => key > 0 && each >= time);
		const share = (time - times[next - 1]) / (times[next] - times[next - 1]);
		return values[next - 1] + share * (values[next] - values[next - 1]);
	});
	return new Matrix4().set(...numbers, 0, 0, 0, 1);
}

const keyCounts = ({ animations, accessors }) => animations[0].samplers.map(({ input }) => accessors[input].count);

function expectStatedError({ at, warnings }, curves) {
	expect(warnings).toEqual([expect.stringContaining('are sampled as poses')]);
	const stated = Number(/up to ([\d.]+)%/.exec(warnings[0])[1]) / 100;
	const distances = Array.from({ length: 97 }, (_, step) => step / 64).flatMap((time) => {
		const wanted = moved(CORNERS, literalAt(curves, time));
		return at(time).map((point, corner) => new Vector3(...point).distanceTo(new Vector3(...wanted[corner])));
	});
	// The figure has two digits, and is for the worst direction, which no corner need lie in.
	expect(Math.max(...distances)).toBeLessThanOrEqual(stated * 1.05);
	expect(Math.max(...distances)).toBeGreaterThan(stated / 2);
}

test.each([
	['row', false, new Vector3(0, 0, 1)],
	['column', true, new Vector3(0, 0, 1)],
	['row', false, new Vector3(1, 2, 3)],
])('a channel for each number, %s first, keeps its keys and its one node', async (_, columnFirst, axis) => {
	const curves = curvesOf((time) => poseAt(time, axis));
	const result = await play(curves, { columnFirst });
	expect(result.json.nodes).toHaveLength(1);
	expect(Math.max(...keyCounts(result.json))).toBe(TIMES.length);
	for (const time of TIMES) expectClose(result.at(time), moved(CORNERS, poseAt(time, axis)));
	expectStatedError(result, curves);
});

test('numbers that are keyed apart add few keys and no node', async () => {
	const curves = curvesOf(poseAt, (place) => (place % 3 === 0 ? TIMES.filter((_, key) => key % 2 === 0) : TIMES));
	const result = await play(curves);
	expect(result.json.nodes).toHaveLength(1);
	expect(Math.max(...keyCounts(result.json))).toBeLessThanOrEqual(TIMES.length + 24);
	expectStatedError(result, curves);
});

test('a matrix that only moves and stretches is exact, with no warning', async () => {
	const stretched = (time) => new Matrix4().makeScale(1 + time, 1, 2 - time).setPosition(time * time, 1, 0);
	const curves = curvesOf(stretched);
	const { at, warnings } = await play(curves);
	expect(warnings).toEqual([]);
	for (const time of [0, 0.3, 0.77, 1.5]) expectClose(at(time), moved(CORNERS, literalAt(curves, time)));
});

test('shear that the keys themselves have is kept', async () => {
	const sheared = (time) => poseAt(time).multiply(new Matrix4().makeShear(0.2 + time / 3, 0, 0, 0, 0, 0));
	const { at } = await play(curvesOf(sheared));
	for (const time of TIMES) expectClose(at(time), moved(CORNERS, sheared(time)));
});
