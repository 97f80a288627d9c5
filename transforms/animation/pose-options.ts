import { aBoolean, aNumber, type OptionSchemas } from '../base/options.js';
import type { Diagnosed, Reporting } from '../base/transform.js';
import { aClipSelector, type ClipSelector } from '../rig/select-clips.js';

export interface BakePoseOptions extends Reporting<BakePoseReport> {
	/**
	 * The clip to take the pose from. It may be left out if there is only one. With `static` and no `time`, leaving it
	 * out bakes the rest pose.
	 */
	clip?: ClipSelector;
	/** The time in the clip, in seconds. Default: 0. */
	time?: number;
	/** Bakes skinning and morph targets into the vertices, and removes the skins, morph targets and clips. */
	static?: boolean;
}

export const POSE_OPTIONS = {
	clip: aClipSelector,
	time: aNumber({ least: 0 }),
	static: aBoolean,
} satisfies OptionSchemas<BakePoseOptions>;

export interface BakePoseReport extends Diagnosed {
	/** The name of the clip, or null for the rest pose. */
	clip: string | null;
	/** The time in the clip that was used, in seconds. */
	time: number;
	/** The number of nodes that were posed. */
	nodesPosed: number;
	/** The number of constant tracks that were added so that the clips play as before. */
	tracksAdded: number;
	/** With `static`: the number of meshes whose deformation was baked. */
	meshesFrozen: number;
}
