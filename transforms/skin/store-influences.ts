// Sorts the influences once for all primitives that share them, and replaces only the accessors whose values changed.
import type { Accessor, Document, Primitive, TypedArray } from '@gltf-transform/core';
import { groupBy } from '../../extensions/util/collections.js';
import { finish, mapEach, type Work } from '../base/work.js';
import { accessorLike, IdentityKeys, replaceAttribute } from '../edit/data.js';
import { areEqual } from '../math/matrix.js';
import { onceFor } from '../rig/constant.js';
import { type InfluenceSet, listInfluenceSets, onceForSets } from '../rig/influences.js';
import type { Refitter } from './refitter.js';
import { type SortedInfluences, type SortSettings, sortInfluences } from './sort-influences.js';

/** Primitives that share their influences, and so go on sharing them. */
export interface SortJob {
	primitives: Primitive[];
	sets: InfluenceSet[];
	sorted: SortedInfluences;
}

export function* planSorting(
	skinned: readonly Primitive[],
	settings: SortSettings,
	refitter?: Refitter,
): Work<SortJob[]> {
	const keys = new IdentityKeys();
	const sharers = groupBy(skinned, (primitive) =>
		keys.of([...listInfluenceSets(primitive).flatMap(Object.values), ...(refitter?.dependenciesOf(primitive) ?? [])]),
	);
	return yield* mapEach([...sharers.values()], (primitives) => {
		const sets = listInfluenceSets(primitives[0]);
		const fitter = refitter?.fitterFor(primitives[0], sets.length * 4);
		const sort = () => sortInfluences(sets, settings, fitter);
		const listArrays = (sorted: SortedInfluences) => sorted.sets.flatMap(({ joints, weights }) => [joints, weights]);
		const name = `sorted ${settings.limit} ${settings.minWeight} ${settings.type}`;
		return { primitives, sets, sorted: fitter ? sort() : onceForSets(sets, name, sort, listArrays) };
	});
}

/** Sorts and normalises, with no limit and no measurement. */
export function sortPrimitives(document: Document, skinned: readonly Primitive[]): void {
	for (const job of finish(planSorting(skinned, { limit: Infinity, minWeight: 0 }))) storeSorted(document, job);
}

/** For arrays of one type. Comparing their bytes four at a time is much faster, and settles most. */
function holdSame(a: TypedArray, b: TypedArray): boolean {
	if (a.length !== b.length || a.byteOffset % 4 !== 0) return areEqual(a, b);
	const [p, q] = [a, b].map(({ buffer, byteOffset, byteLength }) => new Int32Array(buffer, byteOffset, byteLength / 4));
	const first = (firstDifference(p, q) * 4) / a.BYTES_PER_ELEMENT;
	return areEqual(a.subarray(first), b.subarray(first));
}

/** Where the first four words start that are not all alike, or the fewer that are left. */
function firstDifference(p: Int32Array, q: Int32Array): number {
	let at = 0;
	while (
		at + 4 <= p.length &&
		((p[at] ^ q[at]) | (p[at + 1] ^ q[at + 1]) | (p[at + 2] ^ q[at + 2]) | (p[at + 3] ^ q[at + 3])) === 0
	)
		at += 4;
	return at;
}

/** Accessors that would not change stay. Returns whether anything changed. */
export function storeSorted(document: Document, { primitives, sets, sorted }: SortJob): boolean {
	const wanted = new Map<string, Accessor>(
		sorted.sets.flatMap((arrays, index) =>
			(['joints', 'weights'] as const).map((role) => {
				const [old, array] = [sets[index][role], arrays[role] as TypedArray];
				const normalized = role === 'weights' && sorted.type !== 'float';
				const isSame =
					old.getArray()?.constructor === array.constructor &&
					old.getNormalized() === normalized &&
					onceFor([old.getArray(), array], 'equal', () => holdSame(old.getArray() as TypedArray, array));
				return [
					`${role.toUpperCase()}_${index}`,
					isSame ? old : accessorLike(document, old, array, normalized),
				] as const;
			}),
		),
	);
	const semantics = new Set([
		...wanted.keys(),
		...sets.flatMap(({ number }) => [`JOINTS_${number}`, `WEIGHTS_${number}`]),
	]);
	const stale = [...semantics].filter(
		(semantic) => primitives[0].getAttribute(semantic) !== (wanted.get(semantic) ?? null),
	);
	for (const primitive of primitives)
		for (const semantic of stale) replaceAttribute(primitive, semantic, wanted.get(semantic) ?? null);
	return stale.length > 0;
}
