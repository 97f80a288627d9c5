// Rounds what places a vertex: its position, its morph targets, its weights and its joints. The precision comes from each one's
// leverage. The result is then measured, and rounded again more finely until it holds.
import type { Accessor, Document, Primitive, TypedArray } from '@gltf-transform/core';
import { note, warn } from '../../../extensions/diagnostics/diagnostic.js';
import { option, phrase } from '../../../extensions/diagnostics/phrase.js';
import { avatarOf } from '../../../extensions/gl-avatar/avatar.js';
import { groupBy } from '../../../extensions/util/collections.js';
import { pluralize, quoteAll } from '../../../extensions/util/text.js';
import { inStage, type Work } from '../../base/work.js';
import { accessorLike, disposeIfUnused, IdentityKeys } from '../../edit/data.js';
import type { Deviation } from '../../measure/deviation.js';
import { valuesOf } from '../../rig/accessors.js';
import { type Influences, listInfluenceSets, readInfluences } from '../../rig/influences.js';
import { RigSnapshot } from '../../rig/snapshot.js';
import type { Baseline } from '../baseline.js';
import { type Column, listColumns } from './gather.js';
import { gridStep, onGrid } from './grid.js';
import { type Clearances, type Collapse, Layers } from './layers.js';
import { type Leverage, measureLeverage } from './leverage.js';
import { roundSkeleton } from './round-skeleton.js';
import { roundWeights } from './round-weights.js';

/** The furthest that a point is from a grid, in steps. */
const HALF_DIAGONAL = Math.sqrt(3) / 2;
/** Shares of the aim. They add up to more than 1, since the two errors seldom peak at one vertex and in one direction. */
const POSITION_SHARE = 0.9;
const WEIGHT_SHARE = 0.6;
/** Across a mesh. A small one in a large scene is also seen from nearby. */
const LEAST_STEPS = 512;
/** Of the surface. Most models have a few slivers that touch in a crease. */
const SPECK = 1e-4;
const ATTEMPTS = 6;
const RETREAT = 0.6;

export interface ShapeBudget {
	/** What to spend, in model units. */
	aim: number;
	/** What the measured result must not pass. */
	most: number;
	/** How far a vertex may always move, however close it is to another surface. */
	leastClearance: number;
}

/** Where no attempt holds, nothing is rounded. Returns how far the document then is from the baseline. */
export function* roundShape(
	document: Document,
	baseline: Baseline,
	{ aim, most, leastClearance }: ShapeBudget,
): Work<Deviation> {
	// Where there are clips, all is measured again once they are compressed.
	const isRough = document.getRoot().listAnimations().length > 0;
	if (!(aim > 0)) return yield* baseline.measure({ isRough });
	const model = RigSnapshot.sharing(document);
	const leverages = yield* inStage('choosing precision', measureLeverage(model));
	const layers = yield* inStage('finding close surfaces', Layers.find(model, baseline.size, 2 * aim));
	const clearances = layers.listClearances(leastClearance);
	// Files that are merged later must still agree on where the joints are.
	const roundsSkeleton = leverages.size > 0 && !avatarOf(document);
	const columns = [...leverages.keys()].flatMap(listColumns);
	for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
		const allowance = aim * RETREAT ** attempt;
		yield;
		roundPositions(document, leverages, clearances, POSITION_SHARE * allowance);
		yield;
		roundInfluences(document, leverages, clearances, WEIGHT_SHARE * allowance);
		yield;
		const settle = roundsSkeleton && attempt < ATTEMPTS / 2 && roundSkeleton(document, model, baseline.size, allowance);
		const deviation = yield* baseline.measure({ isRough });
		if (settle) settle(deviation.max <= most);
		if (deviation.max <= most) {
			for (const { accessor } of columns) disposeIfUnused(accessor);
			warnOfCollapse(document, layers.findCollapse(RigSnapshot.sharing(document)));
			return deviation;
		}
		restore(columns);
	}
	return yield* baseline.measure({ isRough });
}

function warnOfCollapse(document: Document, { triangles, areaShare, gap, meshes }: Collapse): void {
	if (triangles === 0) return;
	const where = `${pluralize(triangles, 'triangle')} of ${quoteAll(meshes)} (${(100 * areaShare).toPrecision(2)}% of the surface)`;
	const finding = `Rounding closed a gap of up to ${gap.toPrecision(2)} units between another surface and ${where}.`;
	const advice = phrase`If both are visible, they may flicker. Move them apart, or give a smaller ${option('maxDeviation')}.`;
	const say = areaShare < SPECK ? note : warn;
	say(document, 'LAYERS_TOUCH', phrase`${finding} ${advice}`);
}

function restore(columns: readonly Column[]): void {
	for (const { owner, semantic, accessor } of columns) {
		const rounded = owner.getAttribute(semantic);
		owner.setAttribute(semantic, accessor);
		disposeIfUnused(rounded);
	}
}

/** The most morph targets that move any one vertex. */
function countOverlap(deltas: readonly Accessor[]): number {
	const counts = new Uint32Array(deltas[0]?.getCount() ?? 0);
	for (const values of deltas.map(valuesOf))
		for (let at = 0; at < values.length; at += 3) if (values[at] || values[at + 1] || values[at + 2]) counts[at / 3]++;
	return counts.reduce((most, count) => Math.max(most, count), 0);
}

/** For each vertex of something that several primitives share, the least of their numbers. */
function leastOfEach(lists: readonly (Float32Array | undefined)[]): Float32Array | undefined {
	const given = lists.filter((list) => list !== undefined);
	return given.length > 0
		? given.reduce((least, list) => least.map((value, at) => Math.min(value, list[at])))
		: undefined;
}

function roundPositions(
	document: Document,
	leverages: ReadonlyMap<Primitive, Leverage>,
	clearances: Clearances,
	allowance: number,
): void {
	const wanted: (Column & { step: number; refinements?: Float32Array })[] = [];
	for (const [primitive, { stretch, extent }] of leverages) {
		if (!(stretch > 0 && stretch < Infinity)) continue;
		const step = gridStep(Math.min(allowance / stretch / HALF_DIAGONAL, extent / LEAST_STEPS));
		const [base, ...deltas] = listColumns(primitive).filter(({ semantic }) => semantic === 'POSITION');
		// The errors of targets that are on together add up as independent ones do.
		const overlap = countOverlap(deltas.map(({ accessor }) => accessor));
		const deltaStep = gridStep(step / 2 / Math.sqrt(overlap || 1));
		const error = step * stretch * HALF_DIAGONAL;
		const refinements = clearances.get(primitive)?.map((clearance) => gridStep(Math.min(1, clearance / error)));
		wanted.push({ ...base, step, refinements }, ...deltas.map((delta) => ({ ...delta, step: deltaStep, refinements })));
	}
	for (const [accessor, uses] of groupBy(wanted, (column) => column.accessor)) {
		const rounded = onGrid(
			document,
			accessor,
			uses.reduce((least, { step }) => Math.min(least, step), Infinity),
			leastOfEach(uses.map(({ refinements }) => refinements)),
		);
		for (const { owner } of uses) owner.setAttribute('POSITION', rounded);
	}
}

function roundInfluences(
	document: Document,
	leverages: ReadonlyMap<Primitive, Leverage>,
	clearances: Clearances,
	allowance: number,
): void {
	const keys = new IdentityKeys();
	// A garment whose skeleton is in another file has no spreads, and its weights stay.
	const skinned = [...leverages.keys()].filter((primitive) => leverages.get(primitive)?.spreads);
	const sharers = groupBy(skinned, (each) => keys.of(listInfluenceSets(each).flatMap(Object.values)));
	for (const primitives of sharers.values()) {
		const sets = listInfluenceSets(primitives[0]);
		const influences = readInfluences(sets) as Influences;
		const spreads = primitives
			.map((each) => leverages.get(each)?.spreads as Float32Array)
			.reduce((widest, each) => widest.map((spread, slot) => Math.max(spread, each[slot])));
		const everywhere = new Float32Array(spreads.length / influences.width).fill(allowance);
		const allowances = leastOfEach([everywhere, ...primitives.map((each) => clearances.get(each))]) as Float32Array;
		const { joints, weights } = roundWeights(influences, spreads, allowances);
		const narrow = joints.some((joint) => joint > 0xff) ? Uint16Array.from(joints) : Uint8Array.from(joints);
		for (const [index, set] of sets.entries()) {
			const ofSet = (values: typeof weights) =>
				values.filter((_, slot) => (slot % influences.width) >> 2 === index) as TypedArray;
			const stored = [
				accessorLike(document, set.joints, ofSet(narrow)),
				accessorLike(document, set.weights, ofSet(weights), true),
			];
			for (const each of primitives)
				each.setAttribute(`JOINTS_${set.number}`, stored[0]).setAttribute(`WEIGHTS_${set.number}`, stored[1]);
		}
	}
}
