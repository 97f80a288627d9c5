// Poses single nodes by what they should do in the world.
import { mat4, vec3 } from 'gl-matrix';
import { compose, IDENTITY, identity, identityTrs, invert, type Matrix, multiply } from '../math/matrix.js';
import {
	degreesBetweenVectors,
	nearestRotation,
	type Rotation,
	rotationUnder,
	turnInto,
	type Vector,
} from '../math/rotation.js';
import { Pose } from './pose.js';

export const UP: Vector = [0, 1, 0];

const turned = identity();

export function nearestAxis(vector: Vector): Vector {
	const sizes = vector.map(Math.abs);
	return vector.map((part, k) => (k === sizes.indexOf(Math.max(...sizes)) ? Math.sign(part) : 0)) as Vector;
}

export function degreesOffAxis(vector: Vector): number {
	return degreesBetweenVectors(vector, nearestAxis(vector));
}

export function snap(vector: Vector, degrees: number): Vector {
	return degreesOffAxis(vector) < degrees ? nearestAxis(vector) : vector;
}

export const mirrors = (matrix: Matrix): boolean => mat4.determinant(matrix) < 0;

export const originOf = (matrix: Matrix): Vector => [matrix[12], matrix[13], matrix[14]];

/** A mirror is taken to be along X, which leaves both usual up axes as they are. */
export function axesOf(matrix: Matrix): Rotation {
	return nearestRotation(mirrors(matrix) ? multiply(matrix, compose({ ...identityTrs(), scale: [-1, 1, 1] })) : matrix);
}

export function transformDirection(m: Matrix, [x, y, z]: Vector): Vector {
	return [0, 1, 2].map((row) => m[row] * x + m[4 + row] * y + m[8 + row] * z) as Vector;
}

/** A direction of the world, in a node's own axes. */
export function toLocal(pose: Pose, node: number, direction: Vector): Vector {
	return transformDirection(invert(pose.world(node)) ?? IDENTITY, direction);
}

export function toWorld(pose: Pose, node: number, direction: Vector): Vector {
	return transformDirection(pose.world(node), direction);
}

export function copyPose(pose: Pose): Pose {
	const copy = new Pose(pose.rig);
	copy.locals.set(pose.locals);
	return copy.updateWorlds();
}

/** The local rotation that gives a node this world matrix, whatever its own and its parents' scales. */
export function localRotationFor(pose: Pose, node: number, world: Matrix): Rotation {
	const rotation = rotationUnder(pose.parentWorld(node), world, pose.local(node, 'scale'));
	return rotation ?? ([...pose.local(node, 'rotation')] as Rotation);
}

/** Turns a node about its joint, by a rotation of the world, and takes along what is below it. */
export function turnNode(pose: Pose, node: number, turn: Rotation): void {
	pose.local(node, 'rotation').set(localRotationFor(pose, node, turnInto(turned, turn, pose.world(node))));
	for (const below of pose.rig.withDescendants([node])) pose.updateWorld(below);
}

/** Sets the local translation that puts a node at this point of the world. */
export function placeNode(pose: Pose, node: number, point: Vector): void {
	vec3.transformMat4(pose.local(node, 'translation'), point, invert(pose.parentWorld(node)) ?? IDENTITY);
}

/** Brings the world matrices up to date, and keeps each tethered bone where it lies on its limb in `model`. */
export function followLimbs(pose: Pose, model: Pose, tethers: ReadonlyMap<number, number>): void {
	pose.updateWorlds();
	for (const [node, before] of tethers) {
		const moved = multiply(pose.world(before), invert(model.world(before)) ?? IDENTITY);
		const place = model.position(node);
		vec3.transformMat4(place, place, moved);
		placeNode(pose, node, place);
		for (const below of pose.rig.withDescendants([node])) pose.updateWorld(below);
	}
}
