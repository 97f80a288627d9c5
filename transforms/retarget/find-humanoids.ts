import type { Document } from '@gltf-transform/core';
import { checkOptions, type OptionSchemas, requireDocument } from '../base/options.js';
import type { BoneMap } from '../bones/bone-names.js';
import { matchRigs } from './chains/match-rigs.js';
import { aHumanoidOrBoneMap, type FoundMap, type HumanoidMap } from './humanoid-map.js';

export interface FindHumanoidsOptions {
	/** A bone map in the format of `retarget`. The bones that it does not list are detected. */
	boneMap?: HumanoidMap | BoneMap;
}

const OPTIONS: OptionSchemas<FindHumanoidsOptions> = { boneMap: aHumanoidOrBoneMap };

/**
 * Returns the node that `retarget` would use for each humanoid bone of two rigs, or `null` where it finds none. It also
 * returns the bone chains that would be paired, such as a humanoid's tail or all the chains of two creatures. Edit the
 * result and pass it to `retarget` as `boneMap`. Neither document is changed.
 *
 * @example
 * ```ts
 * const boneMap = findHumanoids(library, avatar);
 * boneMap.target.hips = 'Pelvis';
 * await avatar.transform(retarget({ source: library, boneMap }));
 * ```
 */
export function findHumanoids(source: Document, target: Document, options: FindHumanoidsOptions = {}): FoundMap {
	requireDocument('findHumanoids', source);
	requireDocument('findHumanoids', target);
	const { boneMap } = checkOptions('findHumanoids', OPTIONS, options);
	return matchRigs(source, target, boneMap).map;
}
