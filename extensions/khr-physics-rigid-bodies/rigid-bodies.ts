import { Extension, type Property, type ReaderContext, type WriterContext } from '@gltf-transform/core';
import { RootList } from '../property/root-list.js';
import type {
	CollisionFilterParameters,
	CollisionGeometryParameters,
	JointConnectionParameters,
	MotionParameters,
	PhysicsJointParameters,
	PhysicsMaterialParameters,
} from './parameters.js';
import {
	Collider,
	CollisionFilter,
	CollisionGeometry,
	JointConnection,
	KHR_PHYSICS_RIGID_BODIES,
	PhysicsJoint,
	PhysicsMaterial,
	PhysicsNode,
	RigidBodyMotion,
	Trigger,
} from './properties.js';
import { PhysicsReader } from './read.js';
import { PhysicsWriter } from './write.js';

/**
 * `KHR_physics_rigid_bodies`: moving bodies, colliders, triggers and joints. Register `KHRImplicitShapes` with it.
 *
 * @example
 * ```ts
 * const ball = document.createExtension(KHRImplicitShapes).createShape({ type: 'sphere', sphere: { radius: 2 } });
 * const physics = document.createExtension(KHRPhysicsRigidBodies);
 * const collider = physics.createCollider().setGeometry(physics.createGeometry().setShape(ball));
 * const body = physics.createPhysicsNode().setCollider(collider).setMotion(physics.createMotion({ mass: 5 }));
 * node.setExtension('KHR_physics_rigid_bodies', body);
 * ```
 */
export class KHRPhysicsRigidBodies extends Extension {
	static override readonly EXTENSION_NAME = KHR_PHYSICS_RIGID_BODIES;
	override readonly extensionName = KHR_PHYSICS_RIGID_BODIES;

	/** Creates a physics material, which colliders can share. */
	createPhysicsMaterial(parameters: PhysicsMaterialParameters = {}): PhysicsMaterial {
		return this.listed(new PhysicsMaterial(this.document.getGraph()).setParameters(parameters));
	}

	/** Creates a collision filter, which colliders and triggers can share. */
	createCollisionFilter(parameters: CollisionFilterParameters = {}): CollisionFilter {
		return this.listed(new CollisionFilter(this.document.getGraph()).setParameters(parameters));
	}

	/** Creates a joint definition, which connections can share. */
	createPhysicsJoint(parameters: PhysicsJointParameters = {}): PhysicsJoint {
		return this.listed(new PhysicsJoint(this.document.getGraph()).setParameters(parameters));
	}

	/** Creates the data for one node, to be attached with `node.setExtension`. */
	createPhysicsNode(): PhysicsNode {
		return new PhysicsNode(this.document.getGraph());
	}

	/** Creates the dynamics of a rigid body. */
	createMotion(parameters: MotionParameters = {}): RigidBodyMotion {
		return new RigidBodyMotion(this.document.getGraph()).setParameters(parameters);
	}

	/** Creates the geometry of a collider or a trigger. */
	createGeometry(parameters: CollisionGeometryParameters = {}): CollisionGeometry {
		return new CollisionGeometry(this.document.getGraph()).setParameters(parameters);
	}

	/** Creates a collider. */
	createCollider(): Collider {
		return new Collider(this.document.getGraph());
	}

	/** Creates a trigger volume. */
	createTrigger(): Trigger {
		return new Trigger(this.document.getGraph());
	}

	/** Creates a connection from one node to another. */
	createJointConnection(parameters: JointConnectionParameters = {}): JointConnection {
		return new JointConnection(this.document.getGraph()).setParameters(parameters);
	}

	/** Lists the physics materials of the document. */
	listPhysicsMaterials(): PhysicsMaterial[] {
		return this.listProperties().filter((property) => property instanceof PhysicsMaterial);
	}

	/** Lists the collision filters of the document. */
	listCollisionFilters(): CollisionFilter[] {
		return this.listProperties().filter((property) => property instanceof CollisionFilter);
	}

	/** Lists the joint definitions of the document. */
	listPhysicsJoints(): PhysicsJoint[] {
		return this.listProperties().filter((property) => property instanceof PhysicsJoint);
	}

	override dispose(): void {
		this.document.getRoot().getExtension(KHR_PHYSICS_RIGID_BODIES)?.dispose();
		super.dispose();
	}

	/** @hidden */
	read(context: ReaderContext): this {
		new PhysicsReader(this.document, context).read();
		return this;
	}

	/** @hidden */
	write(context: WriterContext): this {
		const lists = {
			physicsMaterials: this.listPhysicsMaterials(),
			collisionFilters: this.listCollisionFilters(),
			physicsJoints: this.listPhysicsJoints(),
		};
		new PhysicsWriter(this.document, context, lists).write();
		return this;
	}

	private listed<T extends Property>(definition: T): T {
		return RootList.of(this.document, KHR_PHYSICS_RIGID_BODIES).add(definition);
	}
}
