import type { Document, Node, Property, WriterContext } from '@gltf-transform/core';
import { warn } from '../diagnostics/diagnostic.js';
import type { JsonObject } from '../json/json-field.js';
import { listShapes } from '../khr-implicit-shapes/implicit-shapes.js';
import { defineBlock, unlessEmpty, writeBlock } from '../property/definitions.js';
import { defineParametric, type Parametric } from '../property/parametric.js';
import { quote } from '../util/text.js';
import { physicsOf } from './links.js';
import { Collider, type JointConnection, KHR_PHYSICS_RIGID_BODIES, type Trigger } from './properties.js';

export class PhysicsWriter {
	private readonly indices: Map<Property | null, number>;

	/** `lists` are those of the root block, by their keys. */
	constructor(
		private readonly document: Document,
		private readonly context: WriterContext,
		private readonly lists: Record<string, Parametric<object>[]>,
	) {
		this.indices = new Map<Property | null, number>([...context.nodeIndexMap, ...context.meshIndexMap]);
		for (const list of [listShapes(document), ...Object.values(lists)]) {
			for (const [index, property] of list.entries()) this.indices.set(property, index);
		}
	}

	write(): void {
		const { json } = this.context.jsonDoc;
		const members = Object.entries(this.lists).map(([key, list]) => [
			key,
			unlessEmpty(list.map((each) => defineParametric(each))),
		]);
		const rootList = this.document.getRoot().getExtension(KHR_PHYSICS_RIGID_BODIES);
		writeBlock(json, KHR_PHYSICS_RIGID_BODIES, defineBlock(rootList, Object.fromEntries(members)));
		for (const [node, index] of this.context.nodeIndexMap) {
			const physics = physicsOf(node);
			if (!physics) continue;
			const [motion, collider, trigger, joint] = [
				physics.getMotion(),
				physics.getCollider(),
				physics.getTrigger(),
				physics.getJoint(),
			];
			const block = defineParametric(physics, {
				motion: motion && defineParametric(motion),
				collider: collider && (this.defineVolume(collider) ?? this.leaveOut(node, 'collider', 'geometry')),
				trigger: trigger && (this.defineVolume(trigger) ?? this.leaveOut(node, 'trigger', 'geometry')),
				joint: joint && (this.defineConnection(joint) ?? this.leaveOut(node, 'joint', 'other node or definition')),
			});
			writeBlock(json.nodes?.[index], KHR_PHYSICS_RIGID_BODIES, block);
		}
	}

	private leaveOut(node: Node, what: string, missing: string): undefined {
		const text = `The ${what} of the node ${quote(node.getName())} is not written, because its ${missing} was removed.`;
		warn(this.context.logger, 'PHYSICS_DROPPED', text);
	}

	private defineVolume(volume: Collider | Trigger): JsonObject | undefined {
		const geometry = volume.getGeometry();
		const forms = geometry && {
			shape: this.indices.get(geometry.getShape()),
			node: this.indices.get(geometry.getNode()),
			mesh: this.indices.get(geometry.getMesh()),
		};
		const hasForm = forms && Object.values(forms).some((index) => index !== undefined);
		const isCollider = volume instanceof Collider;
		const block = defineParametric(volume, {
			geometry: hasForm ? defineParametric(geometry, forms) : undefined,
			nodes: isCollider ? undefined : unlessEmpty(volume.listNodes().map((node) => this.indices.get(node))),
			physicsMaterial: isCollider ? this.indices.get(volume.getPhysicsMaterial()) : undefined,
			collisionFilter: this.indices.get(volume.getCollisionFilter()),
		});
		const isOfAnotherDraft = !geometry && Object.keys(volume.getParameters()).length > 0;
		return block.geometry || block.nodes || isOfAnotherDraft ? block : undefined;
	}

	private defineConnection(connection: JointConnection): JsonObject | undefined {
		const connectedNode = this.indices.get(connection.getConnectedNode());
		const joint = this.indices.get(connection.getJoint());
		if (connectedNode === undefined || joint === undefined) return undefined;
		return defineParametric(connection, { connectedNode, joint });
	}
}
