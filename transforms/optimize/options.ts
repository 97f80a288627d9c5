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
	 * How far a vertex may move, as a fraction of the model's size. The default, 5e-4, applies to quantization only. A
	 * value that you give also limits the error of the other options. At 0, nothing is quantized.
	 */
	maxDeviation?: number;
	/**
	 * Packs the textures and colours of compatible materials into an atlas, so that they become one material. It needs
	 * `encoder`.
	 */
	atlas?: boolean;
	/**
	 * Names or globs of nodes that your application looks up. Their meshes are not joined, and they are not removed as
	 * joints.
	 */
	keep?: string[];
	/** The maximum number of joints in a skeleton. The error of removing the others is measured. */
	maxJoints?: number;
	/**
	 * The compression method. The default is `meshopt`, or `none` for a VRM. `none` needs no decoder, and relies on gzip.
	 */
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
	/** The report of packing atlases. */
	atlas?: AtlasReport;
	/** The report of joining meshes. */
	join?: JoinReport;
	/** The report of removing joints. */
	joints?: Outcome<PruneJointsReport>;
	/** The report of simplifying. */
	simplify?: SimplifyReport;
	/** The report of compressing the clips. */
	clips?: ClipsReport;
}

export interface OptimizeRigReport extends Diagnosed {
	/** The cost of drawing the input. */
	before: RenderCost;
	/** The cost of drawing the result. */
	after: RenderCost;
	/** The compression method that the document will be written with. */
	compress: Compression;
	/** The report of each step that ran. */
	steps: OptimizeSteps;
	/** The deviation from joining and quantization, measured by vertex on the values that are written. */
	deviation: Deviation;
	/**
	 * The sum of `deviation` and the errors of the other lossy options, as a fraction of the model's size. Of several
	 * levels of detail, the worst counts.
	 */
	totalDeviation: number;
}
