import { type OptionSchemas, oneOf } from '../../base/options.js';
import type { Diagnosed, Reporting } from '../../base/transform.js';
import type { Deviation } from '../../measure/deviation.js';
import { type HumanoidBones, someBones } from '../../retarget/humanoid-map.js';

export const REST_POSES = ['t', 'a', 'bind'] as const;

export type RestPose = (typeof REST_POSES)[number];

export interface SetRestPoseOptions extends Reporting<SetRestPoseReport> {
	/** It must be given. `t` and `a` straighten a humanoid, and `bind` returns any rig to the pose of its skins. */
	pose?: RestPose;
	/** The nodes of humanoid bones, as one side of the result of `findHumanoids` has them. The others are detected. */
	boneMap?: HumanoidBones;
}

export const REST_OPTIONS = { pose: oneOf(REST_POSES), boneMap: someBones } satisfies OptionSchemas<SetRestPoseOptions>;

export interface SetRestPoseReport extends Diagnosed {
	pose: RestPose;
	nodesPosed: number;
	/** Constant tracks that keep the clips as they were. */
	tracksAdded: number;
	/** Of the clips. Null where they are exact. They are not where 32-bit keys cannot hold the old rest pose. */
	deviation: Deviation | null;
}
