import { vec3 } from 'gl-matrix';
import type { Pose } from '../rig/pose.js';
import { type Humanoid, SIDES } from './human-bones.js';

/**
 * Degrees about +Y from +Z to where a humanoid looks, in whole quarter turns, by its legs or else its arms. Undefined
 * if it has a pair of neither.
 */
export function findHumanoidFacing(humanoid: Humanoid, pose: Pose): number | undefined {
	for (const limb of ['UpperLeg', 'UpperArm'] as const) {
		const [left, right] = SIDES.map((side) => humanoid.get(`${side}${limb}`));
		if (left === undefined || right === undefined) continue;
		const [x, , z] = vec3.subtract([0, 0, 0], pose.position(left), pose.position(right));
		return 90 * ((Math.round(Math.atan2(-z, x) / (Math.PI / 2)) + 4) % 4);
	}
	return undefined;
}
