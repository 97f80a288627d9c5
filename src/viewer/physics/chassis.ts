// Finds the player's vehicle by how it is built, since baking drops its articulations and merging may rename it.
import type RAPIER from '@dimforge/rapier3d-compat';
import { vec3 } from 'gl-matrix';
import { decompose } from '../../../transforms/math/matrix.js';
import {
	addScaled,
	chain,
	inverseOf,
	type Rotation,
	rotate,
	subtract,
	type Vector,
} from '../../../transforms/math/rotation.js';
import type { Bodies, Body, MovingBody } from './bodies.js';
import { type AxisPlan, FIRST_ANGULAR, isLocked } from './joint-plan.js';
import type { Joint } from './joints.js';
import type { Layout } from './layout.js';
import { isPlayerCollider } from './player.js';
import { fromXyz, fromXyzw, toXyz } from './vectors.js';

/** A part on a hinge. Its place is in the hull's frame: X to the left, Y up and Z forwards. */
export interface Pivot {
	joint: Joint;
	body: Body;
	axis: number;
	range: AxisPlan;
	/** -1 where the joint's axis points against the hull's. */
	sign: number;
	place: Vector;
}

export interface Wheel extends Pivot {
	radius: number;
}

export interface Chassis {
	hull: MovingBody;
	/** Takes the hull's frame to its body's. */
	frame: Rotation;
	/** Of the hull, and all that hangs on it. */
	mass: number;
	wheels: Wheel[];
	/** The parts that turn about Y and carry a wheel. */
	knuckles: Pivot[];
	/** The other hinged parts: the turret and the barrel. */
	mounts: Pivot[];
}

export function listColliders({ rigid }: Body): RAPIER.Collider[] {
	return Array.from({ length: rigid.numColliders() }, (_, index) => rigid.collider(index));
}

/** How far a body's colliders reach from its origin. Seen from far away, the nearest point is the outermost. */
function reachOf(body: Body, direction: Vector): number {
	const far = toXyz(addScaled(body.origin, direction, 1000));
	const reaches = listColliders(body).map((collider) => {
		const point = collider.projectPoint(far, true)?.point;
		return point ? vec3.dot(subtract(fromXyz(point), body.origin), direction) : 0;
	});
	return reaches.reduce((most, reach) => Math.max(most, reach), 0);
}

function findHull(layout: Layout, bodies: Bodies): MovingBody | undefined {
	const players = new Set(layout.nodes.filter(isPlayerCollider).map((node) => bodies.of(node)));
	return bodies.moving.find((body) => players.has(body) && body.rigid.isDynamic());
}

export function findChassis(layout: Layout, bodies: Bodies, joints: readonly Joint[]): Chassis | undefined {
	const hull = findHull(layout, bodies);
	if (!hull) return undefined;
	const frame = decompose(layout.worldOf(hull.node)).rotation;
	const toHull = inverseOf(frame);
	const parts = new Set<Body>([hull]);
	const [rollers, turners, others]: Pivot[][] = [[], [], []];
	for (const joint of joints) {
		const [carrier, body] = joint.bodies;
		const [axis, ...more] = [...joint.axes.keys()].filter((index) => !isLocked(joint.axes[index]));
		if (!parts.has(carrier) || !body.rigid.isDynamic()) continue;
		parts.add(body);
		if (more.length > 0 || !(axis >= FIRST_ANGULAR)) continue;
		const along = [0, 1, 2].map((each) => Number(each + FIRST_ANGULAR === axis)) as Vector;
		// A wheel's axle may have been steered, by up to 45 degrees.
		const [x, y] = rotate(toHull, rotate(joint.rotations[0], along));
		const range = joint.axes[axis];
		const pivot = { joint, body, axis, range, place: rotate(toHull, subtract(body.origin, hull.origin)) };
		if (Math.abs(x) > Math.SQRT1_2 && range.max === Infinity) rollers.push({ ...pivot, sign: Math.sign(x) });
		else if (Math.abs(y) > Math.SQRT1_2) turners.push({ ...pivot, sign: Math.sign(y) });
		else others.push({ ...pivot, sign: 1 });
	}
	const down = rotate(frame, [0, -1, 0]);
	const wheels = rollers
		.map((pivot) => ({ ...pivot, radius: reachOf(pivot.body, down) }))
		.filter(({ radius }) => radius);
	if (wheels.length === 0) return undefined;
	const knuckles = turners.filter(({ body }) => wheels.some(({ joint }) => joint.bodies[0] === body));
	const mass = [...parts].reduce((sum, { rigid }) => sum + rigid.mass(), 0);
	const mounts = [...turners.filter((pivot) => !knuckles.includes(pivot)), ...others];
	return { hull, frame, mass, wheels, knuckles, mounts };
}

/** The hull's velocity along its own Z. */
export function forwardSpeedOf({ hull: { rigid }, frame }: Chassis): number {
	return vec3.dot(fromXyz(rigid.linvel()), rotate(chain(fromXyzw(rigid.rotation()), frame), [0, 0, 1]));
}
