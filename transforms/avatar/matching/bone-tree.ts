// One file's bones, as matching sees them: their tree and their rest pose. It needs no document,
// so the run-time matches garments with it too.

import { mat4 } from 'gl-matrix';
import type { Matrix } from '../../math/matrix.js';
import type { Vector } from '../../math/rotation.js';
import type { NodeTree } from '../../rig/node-tree.js';

/**
 * How a bone was matched: by the bone map, by name, by its role in a humanoid, by position or by the shape of its
 * chain.
 */
export type MatchMethod = 'map' | 'name' | 'humanoid' | 'position' | 'shape';

/** From a node of the garment to one of the body, by index into each rig. */
export type Pairing = Map<number, { target: number; by: MatchMethod }>;

/** What is worn or grown, and has bones of its own wherever they lie. */
const ACCESSORY =
	/skirt|cape(?![a-z])|cloak|hair|tail|braid|pauldron|pad(?![a-z])|armou?r|ribbon|scarf|(?<![a-z])wing|tassel|スカート|髪/;

/** The word that names a bone as an accessory's, if any does. */
export function accessoryWord(name: string): string | undefined {
	return ACCESSORY.exec(name.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase())?.[0];
}

export const mirrors = (matrix: Matrix): boolean => mat4.determinant(matrix) < 0;

/** Where each node of a tree is in the world. */
export interface WorldPose {
	world(node: number): Matrix;
	position(node: number): Vector;
}

export function poseOf(world: WorldPose['world']): WorldPose {
	return { world, position: (node) => [...world(node).subarray(12, 15)] as Vector };
}

export interface BoneTree {
	readonly rig: NodeTree;
	readonly rest: WorldPose;
	readonly joints: ReadonlySet<number>;
	/** From one node to another, in the bind pose where that is known. */
	distance(from: number, to: number): number;
}

/** For each node, the nearest one above it that `isMarked`, or -1. */
export function nearestAbove({ parents }: NodeTree, isMarked: (node: number) => boolean): Int32Array {
	const above = new Int32Array(parents.length);
	for (const [node, parent] of parents.entries()) above[node] = parent < 0 || isMarked(parent) ? parent : above[parent];
	return above;
}
