// Aims articulations at points or nodes. They are solved one at a time from the top of the node tree down, since one
// can carry another. Where a target is a node, which an aim may move, the pass is repeated until the values settle.
import type { Document, vec3 as Point } from '@gltf-transform/core';
import { vec3 } from 'gl-matrix';
import * as v from 'valibot';
import { isAttachPoint } from '../../extensions/agi-articulations/articulations.js';
import type { Articulation, ArticulationStage } from '../../extensions/agi-articulations/properties.js';
import { logDiagnostic } from '../../extensions/diagnostics/diagnostic.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { quote } from '../../extensions/util/text.js';
import {
	aNumber,
	aString,
	checkArgument,
	checkOptions,
	type OptionSchemas,
	orTypedArray,
	requireDocument,
} from '../base/options.js';
import type { Diagnosed } from '../base/transform.js';
import { matchOneNode } from '../edit/find-node.js';
import type { Numbers } from '../math/matrix.js';
import { Pose } from '../rig/pose.js';
import { articulationOffsets } from '../rig/stages.js';
import { type AimResult, aimStages, checkAimable } from './aim-stages.js';
import { type ArticulationValues, Catalogue, someValues } from './catalogue.js';

export { type AimResult, listAimStages } from './aim-stages.js';

/** Aims at one another's nodes need not settle. */
const MOST_PASSES = 8;
/** As a share of the distance from the origin. Two timelines with other keys give one point with other rounding. */
const SAME_TARGET = 1e-6;

/** A point in world space, or the name of a node, or a glob that matches one. */
export type AimTarget = Point | string;

export const anAimTarget = orTypedArray(
	v.union([aString, v.strictTuple([aNumber(), aNumber(), aNumber()])], "a node's name or a list of 3 numbers"),
);

export interface AimOptions {
	/**
	 * Values for the other stages. If several solutions are equally good, the nearest to these is chosen. Default: the
	 * initial values.
	 */
	values?: ArticulationValues;
}

const OPTIONS: OptionSchemas<AimOptions> = { values: someValues };

/**
 * Computes the values of an articulation's one or two rotation stages that bring its pointing vector closest to a
 * target, within their limits. The document is not changed.
 *
 * @example
 * ```ts
 * const { values, degreesLeft } = aimArticulation(document, 'Dish', [0, 100, 40]);
 * await document.transform(bakeArticulations({ values }));
 * ```
 */
export function aimArticulation(
	document: Document,
	name: string,
	target: AimTarget,
	options: AimOptions = {},
): AimResult & Diagnosed {
	requireDocument('aimArticulation', document);
	checkArgument('the name of the articulation', aString, name);
	checkArgument(`the target of ${quote(name)}`, anAimTarget, target);
	const { values = {} } = checkOptions('aimArticulation', OPTIONS, options);
	const catalogue = new Catalogue(document);
	const aimer = new Aimer(catalogue);
	const [result] = aimer.solve([aimer.aimAt(name, target)], catalogue.resolve(values));
	const diagnostics = Object.keys(values).flatMap((key) => catalogue.clamped.get(key) ?? []);
	for (const diagnostic of diagnostics) logDiagnostic(document, diagnostic);
	return { ...result, diagnostics };
}

/** Where a target is in a pose. */
export type Locator = (pose: Pose) => Numbers;

export interface Aim {
	articulation: Articulation;
	locate: Locator;
	/** The target is a node, which other aims may move. */
	isMoving: boolean;
}

/** Solves several aims together, since one articulation can carry another, or its target. */
export class Aimer {
	private readonly pose: Pose;

	constructor(private readonly catalogue: Catalogue) {
		this.pose = new Pose(catalogue.rig);
	}

	aimAt(name: string, target: AimTarget): Aim {
		const articulation = this.catalogue.findArticulation(name);
		checkAimable(articulation, this.catalogue.nodesOf(articulation).length > 0, this.catalogue.pointerOf(articulation));
		if (typeof target !== 'string') return { articulation, locate: () => target, isMoving: false };
		const { rig } = this.catalogue;
		const node = rig.indexOf(matchOneNode(rig.nodes, target, [isAttachPoint]));
		if (rig.contains(this.deciderOf(articulation), node)) {
			throw new RigError('USAGE', `${quote(name)} cannot aim at ${quote(target)}, which turns with it.`);
		}
		return { articulation, locate: (pose) => pose.position(node), isMoving: true };
	}

	/** Changes `values`. */
	solve(aims: readonly Aim[], values: Map<ArticulationStage, number>): AimResult[] {
		const ordered = aims.toSorted((a, b) => this.deciderOf(a.articulation) - this.deciderOf(b.articulation));
		const passes = aims.some(({ isMoving }) => isMoving) ? MOST_PASSES : 1;
		for (let pass = 1; ; pass++) {
			const before = [...values.values()];
			const results = ordered.map((aim) => this.solveOne(aim, values));
			const settled = [...values.values()].every((value, index) => Math.abs(value - before[index]) < 1e-4);
			if (settled || pass === passes) return results;
		}
	}

	/**
	 * For the results of the last `solve`: the angle by which each aim misses, by the name of its articulation.
	 * One that carries another with the same target has none, since the other turns the rest of the way.
	 */
	listMisses(aims: readonly Aim[], results: readonly AimResult[]): [string, number][] {
		return results
			.filter(({ articulation }) => !this.handsOn(articulation, aims))
			.map(({ articulation, degreesLeft }) => [articulation, degreesLeft]);
	}

	private handsOn(name: string, aims: readonly Aim[]): boolean {
		const own = aims.find(({ articulation }) => articulation.getName() === name);
		if (!own) return false;
		const target = Array.from(own.locate(this.pose));
		const isSame = (other: Numbers) => vec3.distance(target, Array.from(other)) <= SAME_TARGET * vec3.length(target);
		return aims.some(
			(other) =>
				other !== own &&
				this.catalogue.rig.contains(this.deciderOf(own.articulation), this.deciderOf(other.articulation)) &&
				isSame(other.locate(this.pose)),
		);
	}

	private deciderOf(articulation: Articulation): number {
		return this.catalogue.rig.indexOf(this.catalogue.nodesOf(articulation)[0]);
	}

	private solveOne({ articulation, locate }: Aim, values: Map<ArticulationStage, number>): AimResult {
		const { rig } = this.catalogue;
		const node = this.deciderOf(articulation);
		const offsets = articulationOffsets(rig, values);
		const target = locate(this.pose.set({ offsets }));
		offsets.delete(node);
		const world = this.pose.set({ offsets }).world(node);
		return aimStages(articulation, values, { name: rig.names[node], world }, target);
	}
}
