// What `fitGarment` takes, and what it reports.
import type { Document } from '@gltf-transform/core';
import type { ImageEncoder } from '../avatar/images.js';
import { aBoolean, aDocument, aFunction, aNumber, type OptionSchemas, oneOf, required } from '../base/options.js';
import type { Diagnosed, Reporting } from '../base/transform.js';
import { aBoneMap, type BoneMap } from '../bones/bone-names.js';
import type { CarriedMorphs } from './carry-morphs.js';
import type { PokeThrough } from './poke-through.js';

export const WEIGHT_SOURCES = ['auto', 'transfer', 'keep'] as const;

export interface FitGarmentOptions extends Reporting<FitGarmentReport> {
	/** The body that is to wear the garment. It is not changed. */
	body: Document;
	/**
	 * Which meshes get the body's weights. `auto`, the default, chooses those that have no weights, or only weights for a
	 * `fromBody` with different bones. `transfer` replaces all weights, and `keep` replaces none.
	 */
	weights?: (typeof WEIGHT_SOURCES)[number];
	/** The maximum number of influences transferred to a vertex. Default: 4. */
	limit?: number;
	/** The body that the garment was made for, if it is not `body`. It is not changed. */
	fromBody?: Document;
	/**
	 * Pushes the cloth out until it is at least this far from the skin, in the body's units. By default it is not pushed.
	 */
	clearance?: number;
	/** Whether to transfer the body's morph targets to the garment. Default: true. */
	morphs?: boolean;
	/** Maps the bones of `fromBody`, or else of the garment, to the body's. It overrides automatic matching. */
	boneMap?: BoneMap;
	/** `sharp`, or `browserEncoder` in a browser. With it, hidden skin does not count as poking through. */
	encoder?: ImageEncoder;
}

export const FIT_OPTIONS = {
	body: required(aDocument),
	weights: oneOf(WEIGHT_SOURCES),
	limit: aNumber({ least: 1, most: 16, whole: true }),
	fromBody: aDocument,
	clearance: aNumber({ least: 0 }),
	morphs: aBoolean,
	boneMap: aBoneMap,
	encoder: aFunction,
} satisfies OptionSchemas<FitGarmentOptions>;

export interface FitGarmentReport extends Diagnosed {
	/**
	 * Each mesh, and where its weights came from. They are `adapted` if `fromBody` has different bones. A `prop` has no
	 * weights, and is parented to its bone.
	 */
	meshes: { name: string; weights: 'transferred' | 'kept' | 'adapted' | 'prop' }[];
	/** The pose of the body that the garment was modelled on. */
	pose: 'rest' | 'bind';
	/**
	 * What the garment's proportions were adapted by: the two bodies, or its own skeleton. It is null if they were not.
	 */
	reshapedBy: 'body' | 'skeleton' | null;
	/** The fraction of the cloth's area that got its weights from the skin under it, or null if none were transferred. */
	held: number | null;
	/** The number of small parts, such as buttons and buckles, that move rigidly. */
	trimmings: number;
	/** The furthest that the cloth was pushed out from the skin, in the body's units. */
	pushed: number;
	/** What became of each morph target of the body. */
	morphs: CarriedMorphs;
	/** How much skin pokes through the fitted garment. */
	pokeThrough: PokeThrough;
}
