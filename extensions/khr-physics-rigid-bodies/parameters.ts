// The plain members of each object of the extension: their types, and the checks that reading holds them to.
import type { vec3, vec4 } from '@gltf-transform/core';
import { aBoolean, aNumber, aString, type Check, listOf, numbers, objectOf } from '../property/parametric.js';

/**
 * The dynamics of a rigid body, in metres, kilograms and radians, in the node's own space. An engine computes a mass or
 * inertia that is not given.
 */
export interface MotionParameters {
	/** Whether the body has infinite mass, so that forces and collisions do not move it. */
	isKinematic?: boolean;
	/** The mass, in kilograms. */
	mass?: number;
	/** The position of the centre of mass. */
	centerOfMass?: vec3;
	/** The principal moments of inertia. */
	inertiaDiagonal?: vec3;
	/** The rotation of the principal axes of inertia, as a quaternion. */
	inertiaOrientation?: vec4;
	/** The initial velocity, in metres per second. */
	linearVelocity?: vec3;
	/** The initial angular velocity, in radians per second. */
	angularVelocity?: vec3;
	/** A multiplier for the gravity that acts on this body. */
	gravityFactor?: number;
}

export const MOTION = objectOf({
	isKinematic: aBoolean,
	mass: aNumber,
	centerOfMass: numbers(3),
	inertiaDiagonal: numbers(3),
	inertiaOrientation: numbers(4),
	linearVelocity: numbers(3),
	angularVelocity: numbers(3),
	gravityFactor: aNumber,
});

const COMBINE_MODES = ['average', 'minimum', 'maximum', 'multiply'] as const;
const aCombineMode: Check = (field) => field.oneOf(COMBINE_MODES);

/** The friction and restitution of a surface. */
export interface PhysicsMaterialParameters {
	/** The coefficient of friction at rest. Default: 0.6. */
	staticFriction?: number;
	/** The coefficient of friction while sliding. Default: 0.6. */
	dynamicFriction?: number;
	/** How much the surface bounces. Default: 0. */
	restitution?: number;
	/** How the friction of two touching surfaces is combined. */
	frictionCombine?: (typeof COMBINE_MODES)[number];
	/** How the restitution of two touching surfaces is combined. */
	restitutionCombine?: (typeof COMBINE_MODES)[number];
}

export const MATERIAL = objectOf({
	staticFriction: aNumber,
	dynamicFriction: aNumber,
	restitution: aNumber,
	frictionCombine: aCombineMode,
	restitutionCombine: aCombineMode,
});

/** Which colliders interact. Give at most one of `collideWithSystems` and `notCollideWithSystems`. */
export interface CollisionFilterParameters {
	/** The names of the groups that the collider belongs to. */
	collisionSystems?: string[];
	/** The collider collides only with these groups. */
	collideWithSystems?: string[];
	/** The collider collides with every group except these. */
	notCollideWithSystems?: string[];
}

export const FILTER = objectOf({
	collisionSystems: listOf(aString),
	collideWithSystems: listOf(aString),
	notCollideWithSystems: listOf(aString),
});

/** X, Y or Z. */
type Axis = 0 | 1 | 2;
const anAxis: Check = (field) => field.index(3, 'axes');

/** A limit on the relative motion of two bodies. It has either linear or angular axes. */
interface JointLimit {
	/** The axes along which distance is limited. */
	linearAxes?: Axis[];
	/** The axes about which rotation is limited. */
	angularAxes?: Axis[];
	/** The lower limit, in metres or radians. */
	min?: number;
	/** The upper limit, in metres or radians. */
	max?: number;
	/** The spring constant of a soft limit. Without it, the limit is hard. */
	stiffness?: number;
	/** The damping of a soft limit. */
	damping?: number;
}

/** A motor or a spring on one axis of a joint. */
interface JointDrive {
	/** Whether it drives translation or rotation. */
	type: 'linear' | 'angular' | (string & {});
	/** Whether its output is a force or an acceleration. */
	mode: 'force' | 'acceleration' | (string & {});
	/** The axis that it drives. */
	axis: Axis;
	/** The largest force that it can apply. */
	maxForce?: number;
	/** The position or angle that it drives towards. It needs `stiffness`. */
	positionTarget?: number;
	/** The gain on the error in position. */
	stiffness?: number;
	/** The velocity that it drives towards. It needs `damping`. */
	velocityTarget?: number;
	/** The gain on the error in velocity. */
	damping?: number;
}

export interface PhysicsJointParameters {
	/** The limits on the relative motion of the two bodies. */
	limits?: JointLimit[];
	/** The motors and springs of the joint. */
	drives?: JointDrive[];
}

const SPRING = { stiffness: aNumber, damping: aNumber };
const LIMIT = objectOf({
	linearAxes: listOf(anAxis),
	angularAxes: listOf(anAxis),
	min: aNumber,
	max: aNumber,
	...SPRING,
});
const DRIVE = objectOf(
	{
		type: aString,
		mode: aString,
		axis: anAxis,
		maxForce: aNumber,
		positionTarget: aNumber,
		velocityTarget: aNumber,
		...SPRING,
	},
	['type', 'mode', 'axis'],
);
export const JOINT = objectOf({ limits: listOf(LIMIT), drives: listOf(DRIVE) });

export interface CollisionGeometryParameters {
	/** Whether the convex hull of the mesh is used instead of its triangles. */
	convexHull?: boolean;
}

export const GEOMETRY = objectOf({ convexHull: aBoolean });

export interface JointConnectionParameters {
	/** Lets the two bodies collide with each other. */
	enableCollision?: boolean;
}

export const CONNECTION = objectOf({ enableCollision: aBoolean });

/** For the objects that have only references. */
export const NO_PARAMETERS = objectOf({});
