// The lengths of KHR_physics_rigid_bodies. Shapes and centres of mass are in their node's space, and are scaled with
// it. Limits, targets, velocities and inertia are in metres, whatever the node's scale.
import type { Document } from '@gltf-transform/core';
import { warn } from '../../../extensions/diagnostics/diagnostic.js';
import { JsonField } from '../../../extensions/json/json-field.js';
import type { ImplicitShape } from '../../../extensions/khr-implicit-shapes/properties.js';
import { physicsOf } from '../../../extensions/khr-physics-rigid-bodies/links.js';
import type { PhysicsJoint, RigidBodyMotion } from '../../../extensions/khr-physics-rigid-bodies/properties.js';
import { objectAt } from '../../../extensions/passthrough/open-block.js';
import type { Parametric } from '../../../extensions/property/parametric.js';
import { scaleNumbers } from '../../edit/vrm-spaces.js';
import { listGeometries } from './holds.js';
import type { Plan } from './plan-frames.js';

const ROUND_SIZES = { height: 0.5, radiusTop: 0.25, radiusBottom: 0.25 };

/** Each shape's lengths, with their defaults. A plane without sizes is endless. */
const SHAPE_SIZES = new Map<string, Record<string, number | number[] | undefined>>([
	['plane', { sizeX: undefined, sizeZ: undefined }],
	['sphere', { radius: 0.5 }],
	['box', { size: [1, 1, 1] }],
	['capsule', ROUND_SIZES],
	['cylinder', ROUND_SIZES],
]);

function editParameters<P extends object>(property: Parametric<P>, edit: (parameters: JsonField) => void): void {
	const parameters = property.getParameters();
	edit(new JsonField(parameters));
	property.setParameters(parameters);
}

function scaleShape(shape: ImplicitShape, factor: number): void {
	editParameters(shape, (parameters) => {
		const type = String(parameters.at('type').value);
		for (const [name, fallback] of Object.entries(SHAPE_SIZES.get(type) ?? {})) {
			const sizes = objectAt(parameters, type);
			if (!sizes.at(name).exists) sizes.at(name).replace(structuredClone(fallback));
			scaleNumbers([sizes.at(name), ...sizes.at(name).children()], factor);
		}
	});
}

function scaleMotion(motion: RigidBodyMotion, ownScale: number, scale: number): void {
	editParameters(motion, (parameters) => {
		scaleNumbers(parameters.select('centerOfMass/*'), ownScale);
		scaleNumbers(parameters.select('linearVelocity/*'), scale);
		scaleNumbers(parameters.select('inertiaDiagonal/*'), scale * scale);
	});
}

function scaleJoint(joint: PhysicsJoint, scale: number): void {
	editParameters(joint, (parameters) => {
		for (const limit of parameters.select('limits/*').filter((each) => each.at('linearAxes').exists))
			scaleNumbers([limit.at('min'), limit.at('max')], scale);
		for (const drive of parameters.select('drives/*').filter((each) => each.at('type').value === 'linear'))
			scaleNumbers([drive.at('positionTarget'), drive.at('velocityTarget')], scale);
	});
}

/** `scale` is that of the whole model. The plan gives the users of one shape, or of one motion, one scale. */
export function scalePhysics(document: Document, plan: Plan, scale: number): void {
	const shapes = new Map<ImplicitShape | null, number>();
	const motions = new Map<RigidBodyMotion | null | undefined, number>();
	const joints = new Set<PhysicsJoint | null | undefined>();
	for (const [node, { frame }] of plan) {
		for (const geometry of listGeometries(node)) shapes.set(geometry.getShape(), frame.scale[0]);
		motions.set(physicsOf(node)?.getMotion(), frame.scale[0]);
		joints.add(physicsOf(node)?.getJoint()?.getJoint());
	}
	for (const [shape, factor] of shapes) if (shape && factor !== 1) scaleShape(shape, factor);
	for (const [motion, factor] of motions) if (motion) scaleMotion(motion, factor, scale);
	for (const joint of joints) if (joint) scaleJoint(joint, scale);
	if (scale === 1 || ![...motions.keys()].some(Boolean)) return;
	warn(
		document,
		'PHYSICS_RESIZED',
		'The rigid bodies are resized, but their masses, their forces and gravity are not, so they move differently.',
	);
}
