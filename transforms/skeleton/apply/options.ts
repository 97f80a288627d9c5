import * as v from 'valibot';
import { aNumber, type OptionSchemas } from '../../base/options.js';
import type { Diagnosed, Reporting } from '../../base/transform.js';
import type { Deviation } from '../../measure/deviation.js';
import type { KeptTransform } from './leftovers.js';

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
	/** The nodes above a skeleton whose transforms went, in whole or in part. */
	applied: string[];
	nodesChanged: number;
	/** Counted once for each node that shows one. */
	meshesChanged: number;
	skinsChanged: number;
	channelsChanged: number;
	/** What stays on the joints and on the nodes above them, and why. */
	kept: KeptTransform[];
	/** Null where the step is exact. It is not where 32-bit floats cannot hold the result, as far from the origin. */
	deviation: Deviation | null;
}
