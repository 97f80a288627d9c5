// Picking one of a figure's meshes, and showing some alone.
import { Mesh, type Raycaster } from 'three';
import type { Instance } from '../../../../transforms/rig/snapshot.js';
import type { Figure } from './figure.js';

/** Without a test, all are shown again. */
export function showOnly({ surfaces }: Figure, isShown: (instance: Instance) => boolean = () => true): void {
	for (const { object, instance } of surfaces) object.visible = isShown(instance);
}

/** The nearest that is drawn. */
export function pickInstance({ surfaces }: Figure, ray: Raycaster): Instance | undefined {
	const drawn = surfaces.filter(({ object }) => object.visible && object instanceof Mesh);
	const [hit] = ray.intersectObjects(
		drawn.map(({ object }) => object),
		false,
	);
	return hit && drawn.find(({ object }) => object === hit.object)?.instance;
}
