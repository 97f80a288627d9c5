import type { ImageConverter } from '../avatar/images.js';
import { aBoolean, aFunction, aNumber, aString, listOf, type OptionSchemas, oneOf } from '../base/options.js';
import type { Diagnosed, Outcome, Reporting } from '../base/transform.js';
import type { Deviation } from '../measure/deviation.js';
import { GATE_OPTIONS } from '../measure/gate.js';
import { PRUNE_OPTIONS, type PruneJointsReport } from '../skeleton/prune/options.js';
import type { AtlasReport } from './atlas/report.js';
import type { ClipsReport } from './clips/compress-clips.js';
import { COMPRESSIONS, type Compression } from './compression.js';
import type { JoinReport } from './join/join-meshes.js';
import type { RenderCost } from './render-cost.js';
import { SIMPLIFY_OPTIONS, type SimplifyOptions } from './simplify/options.js';
import type { SimplifyReport } from './simplify/simplify-meshes.js';
import { TEXTURE_FORMATS, type TextureOptions } from './texture-options.js';

/** About a millimetre on a person. */
export const DEFAULT_DEVIATION = 5e-4;

export interface OptimizeRigOptions extends SimplifyOptions, TextureOptions, Reporting<OptimizeRigReport> {
	/**
	 * The most that a vertex may move, as a share of the model's size. The default, 5e-4, holds for rounding alone. One
	 * that is given covers the losses that other options ask for too. At 0, nothing is rounded.
	 */
	maxDeviation?: number;
	/** Packs the maps and flat colours of compatible materials, so that one material draws them. Needs `encoder`. */
	atlas?: boolean;
	/** Names or globs of nodes that a program looks up. Their meshes stay apart, and such joints are not removed. */
	keep?: string[];
	/** The most joints that a skeleton keeps. What that costs is measured. */
	maxJoints?: number;
	/** The default is `meshopt`, or `none` for a VRM. `none` needs no decoder, and leaves the rest to gzip. */
	compress?: Compression;
	/** `sharp`, or in a browser `browserEncoder`, for the options that change images. */
	encoder?: ImageConverter;
}

export const OPTIMIZE_OPTIONS = {
	...GATE_OPTIONS,
	...SIMPLIFY_OPTIONS,
	atlas: aBoolean,
	keep: listOf(aString),
	maxJoints: PRUNE_OPTIONS.maxJoints,
	compress: oneOf(COMPRESSIONS),
	textureSize: aNumber({ least: 1, whole: true }),
	textureFormat: oneOf(TEXTURE_FORMATS),
	encoder: aFunction,
} satisfies OptionSchemas<OptimizeRigOptions>;

/** The report of each step that ran. */
export interface OptimizeSteps {
	atlas?: AtlasReport;
	join?: JoinReport;
	joints?: Outcome<PruneJointsReport>;
	simplify?: SimplifyReport;
	clips?: ClipsReport;
}

export interface OptimizeRigReport extends Diagnosed {
	before: RenderCost;
	after: RenderCost;
	compress: Compression;
	steps: OptimizeSteps;
	/** What joining and rounding moved, measured by vertex on the values that are written. */
	deviation: Deviation;
	/** As a share of the model's size: `deviation`, and the losses that options asked for, added up. Of several levels of detail, the worst counts. */
	totalDeviation: number;
}
