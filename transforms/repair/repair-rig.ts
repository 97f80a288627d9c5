import type { Document, Transform } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { REPAIR_CODES } from '../../extensions/diagnostics/repair-codes.js';
import { type Diagnosed, defineTransform, type Reporting } from '../base/transform.js';
import { listPrimitives } from '../edit/data.js';
import { repairBooleanKeys, repairChannels, repairKeyTimes, repairRotationKeys } from './repair-clips.js';
import { repairDirections } from './repair-directions.js';
import {
	repairMatrixRows,
	repairMorphWeights,
	repairRotations,
	repairScenes,
	repairUnskinnedPrimitives,
} from './repair-nodes.js';

/** The largest value of an index type means "restart" to a graphics card, so a mesh that needs it needs a wider type. */
function repairIndexTypes(document: Document): number {
	if (
		document
			.getRoot()
			.listExtensionsUsed()
			.some(({ extensionName }) => extensionName === 'KHR_mesh_primitive_restart')
	)
		return 0;
	let count = 0;
	for (const indices of new Set(listPrimitives(document).map((primitive) => primitive.getIndices()))) {
		const array = indices?.getArray();
		if (!indices || !array || array.BYTES_PER_ELEMENT > 2 || !array.includes(256 ** array.BYTES_PER_ELEMENT - 1))
			continue;
		indices.setArray(array.BYTES_PER_ELEMENT === 1 ? new Uint16Array(array) : new Uint32Array(array));
		count++;
	}
	return count;
}

/**
 * The code of a repair.
 *
 * @useDeclaredType
 */
type RepairCode = keyof typeof REPAIR_CODES;

/** In the order in which they run. Each returns how many things it changed. */
const REPAIRS: [RepairCode, (document: Document) => number][] = [
	['REPAIRED_ROTATIONS', repairRotations],
	['REPAIRED_MORPH_WEIGHTS', repairMorphWeights],
	['REPAIRED_UNWEIGHTED_SKIN', repairUnskinnedPrimitives],
	['REPAIRED_BIND_MATRICES', repairMatrixRows],
	['REPAIRED_SCENE_JOINTS', repairScenes],
	['REPAIRED_NORMALS', repairDirections],
	['REPAIRED_INDEX_TYPES', repairIndexTypes],
	['REPAIRED_CHANNELS', repairChannels],
	['REPAIRED_KEY_TIMES', repairKeyTimes],
	['REPAIRED_ROTATION_KEYS', repairRotationKeys],
	['REPAIRED_BOOLEAN_KEYS', repairBooleanKeys],
];

export type RepairRigOptions = Reporting<RepairRigReport>;

export interface RepairRigReport extends Diagnosed {
	/** How many things each kind of repair changed, by the code of its warning. Kinds that changed none are left out. */
	repairs: Partial<Record<RepairCode, number>>;
}

/**
 * Repairs the Khronos validator errors that have one right answer, such as normals that are not of unit length, with a
 * warning for each kind. `buildRig` runs it after merging.
 *
 * @example
 * ```ts
 * await document.transform(repairRig({ onReport: ({ repairs }) => console.log(repairs) }));
 * ```
 */
export function repairRig(options: RepairRigOptions = {}): Transform {
	return defineTransform('repairRig', {}, options, (document) => ({ repairs: repairDocument(document) }));
}

export function repairDocument(document: Document): RepairRigReport['repairs'] {
	const repairs: RepairRigReport['repairs'] = {};
	for (const [code, repair] of REPAIRS) {
		const count = repair(document);
		if (count === 0) continue;
		repairs[code] = count;
		warn(document, code, REPAIR_CODES[code].replace(/\.$/, ` (${count}).`));
	}
	return repairs;
}
