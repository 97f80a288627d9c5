import type { Node } from '@gltf-transform/core';
import { physicsOf } from '../../../extensions/khr-physics-rigid-bodies/links.js';

/** The collision system that a compiled vehicle is in. */
const PLAYER = 'player';

/** Whether the node's collider is a part of the player's vehicle. */
export function isPlayerCollider(node: Node): boolean {
	const filter = physicsOf(node)?.getCollider()?.getCollisionFilter();
	return filter?.getParameters().collisionSystems?.includes(PLAYER) ?? false;
}
