import * as v from 'valibot';
import { aNumber, listOf, type OptionSchemas } from '../../base/options.js';

export interface SimplifyOptions {
	/** The maximum number of triangles that the model draws. The error of simplifying is measured. */
	triangles?: number;
	/** Lower levels of detail to write as `MSFT_lod`, each as a fraction of the top level's triangles. */
	lods?: number[];
}

const SHARE = 'a share above 0 and below 1';

export const aShare = v.pipe(v.number(SHARE), v.gtValue(0, SHARE), v.ltValue(1, SHARE));

export const SIMPLIFY_OPTIONS = {
	triangles: aNumber({ least: 1, whole: true }),
	lods: listOf(aShare),
} satisfies OptionSchemas<SimplifyOptions>;
