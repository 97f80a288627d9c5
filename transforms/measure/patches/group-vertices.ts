// Brings the vertices that have the same joints together. They differ only in where they are and in their weights.
import { getOrCreate } from '../../../extensions/util/collections.js';
import type { Influences } from '../../rig/influences.js';
import { pickVertices } from '../../rig/pick-vertices.js';
import type { Geometry } from '../../rig/snapshot.js';

/** A smaller group is deformed sooner than it is bounded. */
const LEAST_VERTICES = 16;

/** From `first` to before `end`. */
export interface Span {
	first: number;
	end: number;
}

export interface Grouping {
	/** Both primitives, with their vertices in the order of the groups. */
	geometries: Geometry[];
	groups: Span[];
	/** The vertices that too few others share their joints with. */
	loose: Span;
}

/** Numbers the sets of joints as they come. Two sets may get one number by chance, which only makes a wider group. */
function numberJointSets({ width, joints, weights }: Influences): { numbers: Uint32Array; sizes: number[] } {
	const numbers = new Uint32Array(joints.length / width);
	const sizes: number[] = [];
	const known = new Map<number, number>();
	const addSet = () => sizes.push(0) - 1;
	let [lastHash, number] = [-1, 0];
	for (let vertex = 0, slot = 0; vertex < numbers.length; vertex++) {
		let hash = 0;
		for (const end = slot + width; slot < end; slot++) {
			if (weights[slot] === 0) continue;
			const bits = Math.imul(joints[slot] + 1, 0x9e3779b1);
			hash = (hash + Math.imul(bits ^ (bits >>> 15), 0x85ebca6b)) & 0x3fffffff;
		}
		if (hash !== lastHash) number = getOrCreate(known, hash, addSet);
		lastHash = hash;
		numbers[vertex] = number;
		sizes[number]++;
	}
	return { numbers, sizes };
}

/** Groups two primitives of one count by the joints in `influences`. Within a group, vertices keep their order. */
export function groupVertices(geometries: Geometry[], influences: Influences): Grouping {
	const { numbers, sizes } = numberJointSets(influences);
	const groups: Span[] = [];
	const places = new Uint32Array(sizes.length);
	let grouped = 0;
	for (const [number, size] of sizes.entries()) {
		if (size < LEAST_VERTICES) continue;
		places[number] = grouped;
		groups.push({ first: grouped, end: grouped + size });
		grouped += size;
	}
	const order = new Uint32Array(numbers.length);
	let isInOrder = true;
	for (let vertex = 0, nextLoose = grouped; vertex < order.length; vertex++) {
		const number = numbers[vertex];
		const place = sizes[number] < LEAST_VERTICES ? nextLoose++ : places[number]++;
		order[place] = vertex;
		isInOrder &&= place === vertex;
	}
	return {
		geometries: isInOrder ? geometries : geometries.map((each) => pickVertices(each, order)),
		groups,
		loose: { first: grouped, end: order.length },
	};
}
