// Picking one of a figure's meshes, and showing some alone.
import { Mesh, type Raycaster } from 'three';
import type { Instance } from '../../../../transforms/rig/snapshot.js';
import type { Figure } from './figure.js';

/** No camera or ray sees this layer. Unlike `visible`, it is nothing that a file can set. */
const ASIDE = 31;

/** Without a test, all are shown again. */
export function showOnly({ surfaces }: Figure, isShown: (instance: Instance) => boolean = () => true): void {
	for (const { object, instance } of surfaces)
		object.traverse(({ layers }) => layers.set(isShown(instance) ? 0 : ASIDE));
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
