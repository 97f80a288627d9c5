import { type OptionSchemas, oneOf } from '../../base/options.js';
import type { Diagnosed, Reporting } from '../../base/transform.js';
import type { Deviation } from '../../measure/deviation.js';
import { type HumanoidBones, someBones } from '../../retarget/humanoid-map.js';

export const REST_POSES = ['t', 'a', 'bind'] as const;

export type RestPose = (typeof REST_POSES)[number];

export interface SetRestPoseOptions extends Reporting<SetRestPoseReport> {
	/** The new rest pose, which must be given. `t` and `a` need a humanoid. `bind` works for any rig with a skin. */
	pose?: RestPose;
	/**
	 * The nodes of humanoid bones, in the format of the `source` that `findHumanoids` returns. The others are detected.
	 */
	boneMap?: HumanoidBones;
}

export const REST_OPTIONS = { pose: oneOf(REST_POSES), boneMap: someBones } satisfies OptionSchemas<SetRestPoseOptions>;

export interface SetRestPoseReport extends Diagnosed {
	/** The pose that was set. */
	pose: RestPose;
	/** The number of nodes that moved. */
	nodesPosed: number;
	/** The number of constant tracks that were added so that the clips play as before. */
	tracksAdded: number;
	/**
	 * The deviation in the clips, or null if they are exact. They can be inexact where 32-bit keys cannot hold the old
	 * rest pose.
	 */
	deviation: Deviation | null;
}
