import * as v from 'valibot';
import { aNumber, type OptionSchemas } from '../../base/options.js';
import type { Diagnosed, Reporting } from '../../base/transform.js';
import type { Deviation } from '../../measure/deviation.js';
import type { KeptTransform } from './kept-transforms.js';

export interface ApplyTransformsOptions extends Reporting<ApplyTransformsReport> {
	/** Resizes the whole model about the origin, by a factor from 1e-6 to 1e6. Default: 1. */
	scale?: number;
	/** Turns the whole model about the Y axis, in degrees. 90 takes +Z to +X. Default: 0. */
	turn?: number;
}

const SCALES = 'a number from 0.000001 to 1000000';

export const APPLY_OPTIONS = {
	scale: v.pipe(v.number(SCALES), v.minValue(1e-6, SCALES), v.maxValue(1e6, SCALES)),
	turn: aNumber(),
} satisfies OptionSchemas<ApplyTransformsOptions>;

export interface ApplyTransformsReport extends Diagnosed, Required<Pick<ApplyTransformsOptions, 'scale' | 'turn'>> {
	/** The names of the nodes above a skeleton whose transforms were applied, in whole or in part. */
	applied: string[];
	/** The number of nodes that changed. */
	nodesChanged: number;
	/** The number of meshes that changed, counted once for each node that uses one. */
	meshesChanged: number;
	/** The number of skins that changed. */
	skinsChanged: number;
	/** The number of animation channels that changed. */
	channelsChanged: number;
	/** The transforms that could not be applied, with the reasons. */
	kept: KeptTransform[];
	/**
	 * The deviation, or null if the step was exact. It can be inexact where 32-bit floats lack precision, as far from the
	 * origin.
	 */
	deviation: Deviation | null;
}
