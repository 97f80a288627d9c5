// A rig with all that a graphics card could get wrong. Each mesh has a number of vertices that no other has.
import { Primitive } from '@gltf-transform/core';
import { Vector3 } from 'three';
import { accessor, addChannel, chainRig, meshOf, randomFrom, skinOf } from './rigs.js';

const JOINTS = 13;

/** `Cloud` is large enough for its lists to fill more than one row of a texture. */
export const COUNTS = { Cloud: 700, Mirrored: 30, Face: 20, Dust: 10, Sail: 3 };
/** A triangle that stands clear of the rest, to be clicked. */
const SAIL = [
	[8, 0, 0],
	[20, 0, 0],
	[12, 12, 0],
];

/** Vertices have 1 to 13 influences. In the clip, joints turn, stretch unevenly and turn inside out, and shapes change. */
export function knottedRig() {
	const next = randomFrom(25);
	const { document, scene, joints } = chainRig(JOINTS);
	const [clip] = document.getRoot().listAnimations();
	addChannel(document, clip, joints[0], 'translation', [0, 2], [0, 0, 0, 60, 0, 0]);
	addChannel(document, clip, joints[2], 'scale', [0, 1], [1, 1, 1, 1.6, 0.7, 1]);
	addChannel(document, clip, joints[JOINTS - 1], 'scale', [0, 0.5], [1, 1, 1, -1, 1, 1]);
	const vector = () => [next(-1, 1), next(-1, 1), next(-1, 1)];
	const pullsOn = (vertex) => {
		const pulls = Array.from({ length: 1 + (vertex % JOINTS) }, (_, k) => (k === 0 ? 6 : next(0.1, 1)));
		const first = Math.floor(next(0, JOINTS));
		return pulls.map((pull, k) => [(first + k) % JOINTS, pull / pulls.reduce((a, b) => a + b)]);
	};
	for (const [name, count] of Object.entries(COUNTS)) {
		const each = (make) => Array.from({ length: count }, (_, vertex) => make(vertex));
		const positions = name === 'Sail' ? SAIL : each(() => [next(-2, 2), next(0, JOINTS), next(-2, 2)]);
		const mesh = meshOf(document, name, positions, name === 'Face' ? undefined : each(pullsOn));
		const [primitive] = mesh.listPrimitives();
		const normals = each(() => new Vector3(...vector()).normalize().toArray());
		primitive.setAttribute('NORMAL', accessor(document, 'VEC3', normals));
		if (name === 'Sail') primitive.setMaterial(document.createMaterial().setDoubleSided(true));
		if (name === 'Dust') primitive.setMode(Primitive.Mode.POINTS);
		// One shape moves every vertex, one a few and no normals, and one only normals.
		for (const [index, semantics] of [['POSITION', 'NORMAL'], ['POSITION'], ['NORMAL']].entries()) {
			const target = document.createPrimitiveTarget(`Shape ${index}`);
			for (const semantic of semantics) {
				const deltas = each((vertex) => (vertex % (1 + 2 * index) ? [0, 0, 0] : vector().map((part) => part / 3)));
				target.setAttribute(semantic, accessor(document, 'VEC3', deltas));
			}
			primitive.addTarget(target);
		}
		const node = document.createNode(name).setMesh(mesh);
		addChannel(document, clip, node, 'weights', [0, 2], [0, 0, 0, next(), -next(), next()]);
		if (name === 'Face') joints[3].addChild(node);
		else scene.addChild(node.setSkin(skinOf(document, name === 'Cloud' ? joints : joints.toReversed())));
		if (name === 'Mirrored' || name === 'Sail') node.setScale([-1, 1, 1]);
	}
	return document;
}
