import { type Mesh, type Node, PropertyType, RefList } from '@gltf-transform/core';
import type { ImplicitShape } from '../khr-implicit-shapes/properties.js';
import { type IParametric, Parametric } from '../property/parametric.js';
import type { PropertyKind } from '../property/rig-property.js';
import type {
	CollisionFilterParameters,
	CollisionGeometryParameters,
	JointConnectionParameters,
	MotionParameters,
	PhysicsJointParameters,
	PhysicsMaterialParameters,
} from './parameters.js';

export const KHR_PHYSICS_RIGID_BODIES = 'KHR_physics_rigid_bodies';

function kindOf(propertyType: string, ...parentTypes: string[]): PropertyKind {
	return { extensionName: KHR_PHYSICS_RIGID_BODIES, propertyType, parentTypes };
}

/** The friction and bounce of a surface. */
export class PhysicsMaterial extends Parametric<PhysicsMaterialParameters> {
	protected kind(): PropertyKind {
		return kindOf('PhysicsMaterial');
	}
}

/** The groups that a collider belongs to, and the groups that it collides with. */
export class CollisionFilter extends Parametric<CollisionFilterParameters> {
	protected kind(): PropertyKind {
		return kindOf('CollisionFilter');
	}
}

/** A kind of joint, such as a hinge, as limits and drives. Many connections may share it. */
export class PhysicsJoint extends Parametric<PhysicsJointParameters> {
	protected kind(): PropertyKind {
		return kindOf('PhysicsJoint');
	}
}

/** Makes a rigid body of its node and the colliders below it, down to the next node that has a motion. */
export class RigidBodyMotion extends Parametric<MotionParameters> {
	protected kind(): PropertyKind {
		return kindOf('RigidBodyMotion');
	}
}

interface ICollisionGeometry extends IParametric {
	shape: ImplicitShape;
	node: Node;
	mesh: Mesh;
}

/** The geometry of a collider or a trigger: an implicit shape, a node or a mesh. */
export class CollisionGeometry extends Parametric<CollisionGeometryParameters, ICollisionGeometry> {
	protected kind(): PropertyKind {
		return kindOf('CollisionGeometry');
	}
	protected override references(): object {
		return { shape: null, node: null, mesh: null };
	}

	/** The implicit shape, if the geometry is one. */
	getShape(): ImplicitShape | null {
		return this.getRef('shape');
	}
	setShape(shape: ImplicitShape | null): this {
		return this.setRef('shape', shape);
	}
	/** The node whose meshes, with those of its descendants, are the geometry. It need not be in a scene. */
	getNode(): Node | null {
		return this.getRef('node');
	}
	setNode(node: Node | null): this {
		return this.setRef('node', node);
	}
	/** The mesh that is the geometry. Later drafts of the extension use this instead of a node. */
	getMesh(): Mesh | null {
		return this.getRef('mesh');
	}
	setMesh(mesh: Mesh | null): this {
		return this.setRef('mesh', mesh);
	}
}

interface ICollider extends IParametric {
	geometry: CollisionGeometry;
	physicsMaterial: PhysicsMaterial;
	collisionFilter: CollisionFilter;
}

/** A solid part of a rigid body. If no node at or above it has a motion, it is static. */
export class Collider extends Parametric<object, ICollider> {
	protected kind(): PropertyKind {
		return kindOf('Collider');
	}
	protected override references(): object {
		return { geometry: null, physicsMaterial: null, collisionFilter: null };
	}

	/** The geometry of the collider. */
	getGeometry(): CollisionGeometry | null {
		return this.getRef('geometry');
	}
	setGeometry(geometry: CollisionGeometry | null): this {
		return this.setRef('geometry', geometry);
	}
	/** The friction and restitution of its surface. */
	getPhysicsMaterial(): PhysicsMaterial | null {
		return this.getRef('physicsMaterial');
	}
	setPhysicsMaterial(physicsMaterial: PhysicsMaterial | null): this {
		return this.setRef('physicsMaterial', physicsMaterial);
	}
	/** The filter that decides what it collides with. */
	getCollisionFilter(): CollisionFilter | null {
		return this.getRef('collisionFilter');
	}
	setCollisionFilter(collisionFilter: CollisionFilter | null): this {
		return this.setRef('collisionFilter', collisionFilter);
	}
}

interface ITrigger extends IParametric {
	geometry: CollisionGeometry;
	collisionFilter: CollisionFilter;
	nodes: RefList<Node>;
}

/** A volume that reports what enters it. It is either a geometry, or the union of the triggers of some descendants. */
export class Trigger extends Parametric<object, ITrigger> {
	protected kind(): PropertyKind {
		return kindOf('Trigger');
	}
	protected override references(): object {
		return { geometry: null, collisionFilter: null, nodes: new RefList<Node>() };
	}

	/** The geometry of the volume. */
	getGeometry(): CollisionGeometry | null {
		return this.getRef('geometry');
	}
	setGeometry(geometry: CollisionGeometry | null): this {
		return this.setRef('geometry', geometry);
	}
	/** The filter that decides what it detects. */
	getCollisionFilter(): CollisionFilter | null {
		return this.getRef('collisionFilter');
	}
	setCollisionFilter(collisionFilter: CollisionFilter | null): this {
		return this.setRef('collisionFilter', collisionFilter);
	}
	/** Lists the descendants whose triggers make up this one. */
	listNodes(): Node[] {
		return this.listRefs('nodes');
	}
	addNode(node: Node): this {
		return this.addRef('nodes', node);
	}
	removeNode(node: Node): this {
		return this.removeRef('nodes', node);
	}
}

interface IJointConnection extends IParametric {
	connectedNode: Node;
	joint: PhysicsJoint;
}

/** Joins its node's body to that of another node. The two nodes are the frames of the joint. */
export class JointConnection extends Parametric<JointConnectionParameters, IJointConnection> {
	protected kind(): PropertyKind {
		return kindOf('JointConnection');
	}
	protected override references(): object {
		return { connectedNode: null, joint: null };
	}

	/** The node at the other end of the joint. */
	getConnectedNode(): Node | null {
		return this.getRef('connectedNode');
	}
	setConnectedNode(connectedNode: Node | null): this {
		return this.setRef('connectedNode', connectedNode);
	}
	/** The limits and drives of the joint. */
	getJoint(): PhysicsJoint | null {
		return this.getRef('joint');
	}
	setJoint(joint: PhysicsJoint | null): this {
		return this.setRef('joint', joint);
	}
}

interface IPhysicsNode extends IParametric {
	motion: RigidBodyMotion;
	collider: Collider;
	trigger: Trigger;
	joint: JointConnection;
}

/** What `KHR_physics_rigid_bodies` says about one node. */
export class PhysicsNode extends Parametric<object, IPhysicsNode> {
	protected kind(): PropertyKind {
		return kindOf('PhysicsNode', PropertyType.NODE);
	}
	protected override references(): object {
		return { motion: null, collider: null, trigger: null, joint: null };
	}

	/** The dynamics that make the node a rigid body, if it is one. */
	getMotion(): RigidBodyMotion | null {
		return this.getRef('motion');
	}
	setMotion(motion: RigidBodyMotion | null): this {
		return this.setRef('motion', motion);
	}
	/** The node's collider, if any. */
	getCollider(): Collider | null {
		return this.getRef('collider');
	}
	setCollider(collider: Collider | null): this {
		return this.setRef('collider', collider);
	}
	/** The node's trigger volume, if any. */
	getTrigger(): Trigger | null {
		return this.getRef('trigger');
	}
	setTrigger(trigger: Trigger | null): this {
		return this.setRef('trigger', trigger);
	}
	/** The joint that connects the node to another, if any. */
	getJoint(): JointConnection | null {
		return this.getRef('joint');
	}
	setJoint(joint: JointConnection | null): this {
		return this.setRef('joint', joint);
	}
}
