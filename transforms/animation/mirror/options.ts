import { type OptionSchemas, oneOf } from '../../base/options.js';
import type { Diagnosed, Reporting } from '../../base/transform.js';
import { aBoneMap, type BoneMap } from '../../bones/bone-names.js';
import type { Vector } from '../../math/rotation.js';
import { CLIP_SELECTION, type ClipSelection } from '../../rig/select-clips.js';
import type { Axis, Symmetry } from './symmetry.js';

export const MIRROR_AXES = ['x', 'y', 'z'] as const;

export interface MirrorClipsOptions extends ClipSelection, Reporting<MirrorClipsReport> {
	/** The world's axis that runs from side to side. By default it is found from the bones. */
	axis?: Axis;
	/** Pairs of bones, each given once. A bone's own name puts it in the middle, and null leaves its tracks alone. */
	boneMap?: BoneMap;
}

export const MIRROR_OPTIONS = {
	...CLIP_SELECTION,
	axis: oneOf(MIRROR_AXES),
	boneMap: aBoneMap,
} satisfies OptionSchemas<MirrorClipsOptions>;

export interface MirrorClipsReport extends Diagnosed {
	/** In the world: the points whose dot product with `normal` is `offset`. */
	plane: { normal: Vector; offset: number };
	/** The pose in which the sides were compared. A `guess` is warned of. */
	referenceFrom: Symmetry['from'];
	/** The names of the nodes that swapped. */
	pairs: [string, string][];
	clips: { name: string; asymmetry: Asymmetry }[];
}

/** The furthest that a bone gets from the mirror image of its partner's old motion. */
export interface Asymmetry {
	/** In model units, and as a share of the skeleton's size. */
	distance: number;
	share: number;
	bone: string | null;
}
