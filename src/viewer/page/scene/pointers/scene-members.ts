// What a pointer to a node, a mesh, a camera or a light changes. One to a node's whole translation, rotation, scale or
// weights has become an ordinary channel when the file was read.
import type { Camera, Mesh } from '@gltf-transform/core';
import type { Light } from '@gltf-transform/extensions';
import type { Numbers } from '../../../../../transforms/math/matrix.js';
import type { TrackPath } from '../../../../../transforms/rig/clip.js';
import type { Pose } from '../../../../../transforms/rig/pose.js';
import type { Animatable } from './animatable.js';

const WEIGHTS = /^\/weights(?:\/(\d+))?$/;

/** Part of a pose. */
export interface Movable extends Animatable {
	setsWeight(node: number, target: number): boolean;
}

export const numberMember = (rest: number, set: (value: number) => unknown): Animatable => ({
	rest: [rest],
	set: (value) => set(value[0]),
});

/** All the weights of some nodes, or one weight of each. */
function weightsMember(pose: Pose, nodes: readonly number[], element?: number): Movable {
	return {
		setsWeight: (node, target) => nodes.includes(node) && (element ?? target) === target,
		set(value: Numbers) {
			for (const node of nodes) {
				const weights = pose.weights.get(node) ?? [];
				for (let k = 0, to = element ?? 0; k < value.length && to < weights.length; k++, to++) weights[to] = value[k];
			}
		},
	};
}

export function elementMember(pose: Pose, node: number, path: TrackPath, element: number): Movable {
	if (path === 'weights') return weightsMember(pose, [node], element);
	return { setsWeight: () => false, set: (value) => pose.local(node, path).fill(value[0], element, element + 1) };
}

/** A mesh's weights count for the nodes that have none of their own. */
export function meshMember(pose: Pose, mesh: Mesh, member: string): Movable | undefined {
	const match = WEIGHTS.exec(member);
	if (!match) return undefined;
	const nodes = pose.rig.nodes.flatMap((node, index) =>
		node.getMesh() === mesh && node.getWeights().length === 0 ? index : [],
	);
	return weightsMember(pose, nodes, match[1] === undefined ? undefined : Number(match[1]));
}

/** The viewer takes the aspect from its window, and the near and far planes from the model. */
export function cameraMember(camera: Camera, member: string): Animatable | undefined {
	return member === '/perspective/yfov' ? numberMember(camera.getYFov(), (value) => camera.setYFov(value)) : undefined;
}

export function lightMember(light: Light, member: string): Animatable | undefined {
	switch (member) {
		case '/color':
			return { rest: light.getColor(), set: (value) => light.setColor([value[0], value[1], value[2]]) };
		case '/intensity':
			return numberMember(light.getIntensity(), (value) => light.setIntensity(value));
		case '/range':
			return numberMember(light.getRange() ?? 0, (value) => light.setRange(value || null));
		case '/spot/innerConeAngle':
			return numberMember(light.getInnerConeAngle(), (value) => light.setInnerConeAngle(value));
		case '/spot/outerConeAngle':
			return numberMember(light.getOuterConeAngle(), (value) => light.setOuterConeAngle(value));
		default:
			return undefined;
	}
}
