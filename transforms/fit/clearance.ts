// Pushes cloth out until it clears the skin.
//
// A point only ever moves along its way out, so the push is one number for each. What a point lacks is first spread to
// the cloth around it, as a tent hangs from its poles. That takes along the layers over and under it, so they keep their
// order, and folds keep their shape. The tent is then smoothed, with its poles held. A few rounds of that meet every goal
// that can be met.
import type { Drape } from './drape.js';
import { type GapSearch, measureGaps } from './gaps.js';
import { Inpainter } from './inpainter.js';
import type { Surface } from './surface.js';

/** Of the body's size: the deepest that cloth is fetched from. Carried cloth is near its place, or is meant to be inside. */
export const DEEPEST = { placed: 0.04, carried: 0.025 };
/** How fast a push falls off along the cloth, and over what share of the body's size it is smoothed. */
const SLOPE = 0.5;
const SMOOTHING = 0.01;
/** Of the body's size: a gap that lacks no more than this is met, and a push overshoots by as much. */
const SLACK = 5e-5;
/** Of the body's size: a point that still lacks this much in the end is counted. */
const UNMET = 1e-3;
const ROUNDS = 6;
/** Beyond what it first needs, a point asks for no more than this share of it. */
const RETRY = 0.5;

function apart(vectors: Float64Array, a: number, b: number): number {
	let squared = 0;
	for (let k = 0; k < 3; k++) squared += (vectors[a * 3 + k] - vectors[b * 3 + k]) ** 2;
	return Math.sqrt(squared);
}

/** Raises each value to that of any neighbour, less the fall between them. It falls faster round a bend of the skin. */
function pitchTent(
	needs: Float64Array,
	ways: Float64Array,
	{ graph: { starts, neighbours }, cloth: { count, positions } }: Drape,
): Float64Array {
	const tent = needs.slice();
	const [queue, isQueued] = [new Uint32Array(count).map((_, point) => point), new Uint8Array(count).fill(1)];
	for (let next = 0, waiting = count; waiting > 0; next = (next + 1) % count, waiting--) {
		const point = queue[next];
		for (let at = starts[point]; tent[point] > 0 && at < starts[point + 1]; at++) {
			const other = neighbours[at];
			const height = tent[point] * (1 - apart(ways, point, other)) - SLOPE * apart(positions, point, other);
			if (height <= tent[other] * 1.01) continue;
			tent[other] = height;
			if (!isQueued[other]) queue[(next + waiting++) % count] = other;
			isQueued[other] = 1;
		}
		isQueued[point] = 0;
	}
	return tent;
}

/** What a point needs, the cloth that it lies on needs too, and the other way round. */
function shareNeeds(needs: Float64Array, { layers, trimmings }: Drape): void {
	for (let at = 0; at < trimmings.hosts.corners.length; at++) {
		const host = trimmings.hosts.corners[at];
		needs[host] = Math.max(needs[host], needs[trimmings.points[Math.floor(at / 3)]]);
	}
	for (let point = 0; point < needs.length; point++)
		if (layers.links[point] > 0) needs[point] = Math.max(needs[point], layers.hosts.sample(point, needs));
}

/**
 * Moves the drape's cloth along `ways` until each point has the gap that `goals` gives it. Returns the number of points
 * that still lack theirs, for example where two limbs leave no room between them.
 */
export function pushOut(
	drape: Drape,
	ways: Float64Array,
	skin: Surface,
	goals: Float64Array,
	{ size, depth }: Omit<GapSearch, 'reach'>,
): number {
	const { cloth, graph, trimmings } = drape;
	const reach = goals.reduce((most, goal) => Math.max(most, goal), 0);
	const left = new Float64Array(cloth.count).fill(depth + reach);
	const [needs, moves] = [new Float64Array(cloth.count), new Float64Array(cloth.count)];
	for (let round = 0; ; round++) {
		const { heights, rooms } = measureGaps(cloth, ways, skin, { size, reach, depth });
		let unmet = 0;
		for (let point = 0; point < cloth.count; point++) {
			const lack = goals[point] - heights[point];
			if (lack > UNMET * size) unmet++;
			// Between two limbs, the best that cloth can do is to keep to the middle.
			const need = Math.min(lack, (rooms[point] - heights[point]) / 2, left[point]);
			needs[point] = need > SLACK * size ? need + SLACK * size : 0;
			// Where a push does not help, a larger one only inflates the cloth.
			if (needs[point] > 0) left[point] = Math.min(left[point], (1 + RETRY) * needs[point] + UNMET * size);
		}
		if (round === ROUNDS || needs.every((need) => need === 0)) return unmet;
		shareNeeds(needs, drape);
		const pushes = pitchTent(needs, ways, drape);
		const squared = (SMOOTHING * size) ** 2;
		const stiffness = pushes.map((push, point) =>
			push > 0 && push === needs[point] ? Infinity : (cloth.areas[point] || squared) / squared,
		);
		new Inpainter(graph, stiffness).fill(pushes);
		for (let point = 0; point < cloth.count; point++) left[point] -= pushes[point];
		for (let axis = 0; axis < 3; axis++) {
			for (let point = 0; point < cloth.count; point++) moves[point] = pushes[point] * ways[point * 3 + axis];
			trimmings.align(moves);
			for (let point = 0; point < cloth.count; point++) cloth.positions[point * 3 + axis] += moves[point];
		}
		cloth.update();
	}
}
