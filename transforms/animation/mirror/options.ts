import { type OptionSchemas, oneOf } from '../../base/options.js';
import type { Diagnosed, Reporting } from '../../base/transform.js';
import { aBoneMap, type BoneMap } from '../../bones/bone-names.js';
import type { Vector } from '../../math/rotation.js';
import { CLIP_SELECTION, type ClipSelection } from '../../rig/select-clips.js';
import type { Axis, Symmetry } from './symmetry.js';

export const MIRROR_AXES = ['x', 'y', 'z'] as const;

export interface MirrorClipsOptions extends ClipSelection, Reporting<MirrorClipsReport> {
	/** The world axis that runs from side to side. By default it is detected from the bones. */
	axis?: Axis;
	/**
	 * Pairs of left and right bones, each given once. Map a bone to itself if it is in the middle, or to null to leave
	 * its tracks unchanged.
	 */
	boneMap?: BoneMap;
}

export const MIRROR_OPTIONS = {
	...CLIP_SELECTION,
	axis: oneOf(MIRROR_AXES),
	boneMap: aBoneMap,
} satisfies OptionSchemas<MirrorClipsOptions>;

export interface MirrorClipsReport extends Diagnosed {
	/** The mirror plane, in world space. */
	plane: {
		/** The plane's normal. */
		normal: Vector;
		/** The dot product of `normal` with any point of the plane. */
		offset: number;
	};
	/** The pose in which the two sides were compared. `guess` comes with a warning. */
	referenceFrom: Symmetry['from'];
	/** The names of the pairs of nodes whose tracks were swapped. */
	pairs: [string, string][];
	/** The mirrored clips, each with how far it is from an exact mirror image. */
	clips: { name: string; asymmetry: Asymmetry }[];
}

/** The largest distance of any bone from the mirror image of its counterpart's original motion. */
export interface Asymmetry {
	/** The distance, in model units. */
	distance: number;
	/** The distance as a fraction of the skeleton's size. */
	share: number;
	/** The name of that bone, if there is one. */
	bone: string | null;
}
