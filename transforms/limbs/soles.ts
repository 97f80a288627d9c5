// Finds the vertices that a foot stands on. Of those that the foot carries, only the outermost can touch a floor, so
// each group that is skinned alike is cut down to its furthest vertex in each of many directions. Those few are then
// skinned exactly in any pose. A foot without a mesh gets a heel, a ball and a tip from its bones.
import { vec3 } from 'gl-matrix';
import { getOrCreate } from '../../extensions/util/collections.js';
import { IDENTITY, invert, matrixAt } from '../math/matrix.js';
import { addScaled, subtract, type Vector } from '../math/rotation.js';
import { deformInto, morphInto } from '../rig/deform.js';
import type { Pose } from '../rig/pose.js';
import type { Instance, RigSnapshot } from '../rig/snapshot.js';

/** A vertex is the foot's from this weight on. A heel shares much of its weight with the shin. */
const LEAST_WEIGHT = 0.25;
/** Lengths are shares of the leg's. A mesh that ends further above the foot's lowest joint has had its foot cut off. */
const CUT_OFF = 0.05;
/** Fewer vertices than a box has are no foot. */
const LEAST_VERTICES = 8;
/** A usual foot: its heel behind the ankle, its ball ahead of it, and its tip ahead of the ball. */
const [HEEL, BALL, TIP] = [0.06, 0.15, 0.07];
const DIRECTION_COUNT = 160;

/** Spread evenly over a sphere, along a golden spiral. */
const DIRECTIONS = Array.from({ length: DIRECTION_COUNT }, (_, index): Vector => {
	const y = 1 - (2 * index + 1) / DIRECTION_COUNT;
	const [radius, angle] = [Math.sqrt(1 - y * y), index * Math.PI * (3 - Math.sqrt(5))];
	return [radius * Math.cos(angle), y, radius * Math.sin(angle)];
});

/** A pose in which a rig stands on flat feet, and its directions in that pose's world, of unit length. */
export interface Standing {
	pose: Pose;
	up: Vector;
	ahead: Vector;
}

/** One foot's bones, and the length of its leg. */
export interface Foot {
	ankle: number;
	/** The bone above it. */
	shin: number;
	toes?: number;
	legLength: number;
}

/** A vertex as a sum over nodes, of a point in each node's own space. */
type SolePoint = { node: number; weight: number; local: Vector }[];

/** For each term of each point: in `links` its point and its node, and in `terms` its place and its weight. */
interface PackedPoints {
	count: number;
	links: Uint32Array;
	terms: Float64Array;
}

function pack(points: readonly SolePoint[]): PackedPoints {
	return {
		count: points.length,
		links: Uint32Array.from(points.flatMap((terms, point) => terms.flatMap(({ node }) => [point, node]))),
		terms: Float64Array.from(points.flat().flatMap(({ local, weight }) => [...local, weight])),
	};
}

export class Sole {
	/** How many of the points, from the first on, are the heel's. The others are the toes'. */
	readonly heelCount: number;
	/** From the standing ankle down to the lowest point. */
	readonly depth: number;
	private points: PackedPoints;

	constructor(
		readonly from: 'mesh' | 'bones',
		points: SolePoint[],
		{ pose, up, ahead }: Standing,
		ankle: number,
	) {
		this.points = pack(points);
		const placed = this.place(pose);
		const seen = points.map((point, index) => {
			const offset = subtract(placed.subarray(index * 3, index * 3 + 3), pose.position(ankle));
			return { point, along: vec3.dot(offset, ahead), height: vec3.dot(offset, up) };
		});
		seen.sort((a, b) => a.along - b.along);
		const middle = (seen[0].along + seen[seen.length - 1].along) / 2;
		this.points = pack(seen.map(({ point }) => point));
		this.heelCount = Math.max(1, seen.filter(({ along }) => along < middle).length);
		this.depth = -seen.reduce((least, { height }) => Math.min(least, height), Infinity);
	}

	/** The points in the world, three numbers each. */
	place(pose: Pose): Float64Array {
		const { count, links, terms } = this.points;
		const m = pose.worlds;
		const placed = new Float64Array(count * 3);
		for (let term = 0; term < links.length / 2; term++) {
			const to = links[term * 2] * 3;
			const at = links[term * 2 + 1] * 16;
			const x = terms[term * 4];
			const y = terms[term * 4 + 1];
			const z = terms[term * 4 + 2];
			for (let k = 0; k < 3; k++)
				placed[to + k] +=
					terms[term * 4 + 3] * (m[at + k] * x + m[at + 4 + k] * y + m[at + 8 + k] * z + m[at + 12 + k]);
		}
		return placed;
	}

	/** The height of the lowest point along `up`. */
	lowest(pose: Pose, up: Vector): number {
		const placed = this.place(pose);
		let lowest = Infinity;
		for (let at = 0; at < placed.length; at += 3) lowest = Math.min(lowest, heightAt(placed, at, up));
		return lowest;
	}
}

export function heightAt(points: Float64Array, at: number, up: Vector): number {
	return points[at] * up[0] + points[at + 1] * up[1] + points[at + 2] * up[2];
}

/** The sole of the shown meshes, or undefined for a foot that has none. */
export function findSole(model: RigSnapshot, standing: Standing, foot: Foot): Sole | undefined {
	const { pose, up } = standing;
	const bones = pose.rig.withDescendants(foot.toes === undefined ? [foot.ankle] : [foot.ankle, foot.toes]);
	const heightOf = (node: number) => vec3.dot(subtract(pose.position(node), pose.position(foot.ankle)), up);
	const lowestJoint = Math.min(0, heightOf(foot.toes ?? foot.ankle));
	// A simple figure's foot may be part of its shin.
	for (const nodes of [bones, pose.rig.withDescendants([foot.shin])]) {
		const carriers = new Set(nodes);
		const found = model.shown.map((instance) => findOutermost(instance, standing, carriers));
		if (found.reduce((sum, { count }) => sum + count, 0) < LEAST_VERTICES) continue;
		const points = found.flatMap((each) => each.points);
		const sole = new Sole('mesh', points, standing, foot.ankle);
		return -sole.depth < lowestJoint + CUT_OFF * foot.legLength ? sole : undefined;
	}
	return undefined;
}

/** A flat sole of a usual length, `depth` under the standing ankle. */
export function soleFromBones(standing: Standing, { ankle, toes, legLength }: Foot, depth: number): Sole {
	const { pose, up, ahead } = standing;
	const level = vec3.dot(pose.position(ankle), up) - depth;
	const under = (node: number, forward: number): SolePoint => {
		const joint = pose.position(node);
		const point = addScaled(addScaled(joint, up, level - vec3.dot(joint, up)), ahead, forward * legLength);
		return [
			{ node, weight: 1, local: vec3.transformMat4(point, point, invert(pose.world(node)) ?? IDENTITY) as Vector },
		];
	};
	const front = toes === undefined ? [under(ankle, BALL)] : [under(toes, 0), under(toes, TIP)];
	return new Sole('bones', [under(ankle, -HEEL), ...front], standing, ankle);
}

/** The vertices that `carriers` move, by their heaviest joint and roughly its weight. */
function groupVertices({ geometry, binding, node }: Instance, carriers: ReadonlySet<number>): number[][] {
	const { count, influences } = geometry;
	if (!binding || !influences) return carriers.has(node) ? [Array.from({ length: count }, (_, vertex) => vertex)] : [];
	const { width, joints, weights } = influences;
	const isCarrier = Uint8Array.from(binding.joints, (joint) => Number(carriers.has(joint)));
	const groups = new Map<number, number[]>();
	const newGroup = (): number[] => [];
	for (let vertex = 0; vertex < count; vertex++) {
		let carried = 0;
		let heaviest = vertex * width;
		for (let slot = vertex * width; slot < (vertex + 1) * width; slot++) {
			if (isCarrier[joints[slot]]) carried += weights[slot];
			if (weights[slot] > weights[heaviest]) heaviest = slot;
		}
		if (carried < LEAST_WEIGHT) continue;
		getOrCreate(groups, joints[heaviest] * 2 + Number(weights[heaviest] > 0.85), newGroup).push(vertex);
	}
	return [...groups.values()];
}

function findOutermost(
	instance: Instance,
	{ pose, up }: Standing,
	carriers: ReadonlySet<number>,
): { points: SolePoint[]; count: number } {
	const groups = groupVertices(instance, carriers);
	if (groups.length === 0) return { points: [], count: 0 };
	const { geometry, binding, node, placement = IDENTITY } = instance;
	const [placed, unposed] = [0, 1].map(() => new Float64Array(geometry.count * 3));
	deformInto(instance, pose, placed);
	morphInto(unposed, geometry.positions, pose.weights.get(node));
	const lowestAlong = (group: number[], direction: Vector): number => {
		let [best, least] = [group[0], Infinity];
		for (const vertex of group) {
			const height = heightAt(placed, vertex * 3, direction);
			if (!(height < least)) continue;
			best = vertex;
			least = height;
		}
		return best;
	};
	const outermost = new Set(groups.flatMap((group) => [up, ...DIRECTIONS].map((way) => lowestAlong(group, way))));
	const points = [...outermost].map((vertex): SolePoint => {
		const localIn = (matrix: Float64Array) =>
			vec3.transformMat4([0, 0, 0], unposed.subarray(vertex * 3, vertex * 3 + 3), matrix) as Vector;
		if (!binding || !geometry.influences) return [{ node, weight: 1, local: localIn(placement) }];
		const { width, joints, weights } = geometry.influences;
		return Array.from({ length: width }, (_, slot) => vertex * width + slot)
			.filter((slot) => weights[slot] > 0 && joints[slot] < binding.joints.length)
			.map((slot) => ({
				node: binding.joints[joints[slot]],
				weight: weights[slot],
				local: localIn(matrixAt(binding.inverseBindMatrices, joints[slot])),
			}));
	});
	return { points, count: groups.reduce((sum, group) => sum + group.length, 0) };
}
