import { aBoolean, aNumber, type OptionSchemas } from '../base/options.js';
import type { Diagnosed, Reporting } from '../base/transform.js';
import { aClipSelector, type ClipSelector } from '../rig/select-clips.js';

export interface BakePoseOptions extends Reporting<BakePoseReport> {
	/** It may be left out where there is only one. With `static` and no `time`, leaving it out means the rest pose. */
	clip?: ClipSelector;
	/** In seconds; 0 by default. */
	time?: number;
	/** Applies skins and morph targets to the vertices, and removes them and the clips. */
	static?: boolean;
}

export const POSE_OPTIONS = {
	clip: aClipSelector,
	time: aNumber({ least: 0 }),
	static: aBoolean,
} satisfies OptionSchemas<BakePoseOptions>;

export interface BakePoseReport extends Diagnosed {
	/** Null for the rest pose. */
	clip: string | null;
	time: number;
	nodesPosed: number;
	/** Constant tracks that keep the other clips as they were. */
	tracksAdded: number;
	meshesFrozen: number;
}
