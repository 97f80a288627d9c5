// Aims one articulation whose node's place is known. It needs no document, so the run-time aims with it too.
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { quote } from '../../extensions/util/text.js';
import { type Matrix, multiply, type Numbers } from '../math/matrix.js';
import {
	axisOf,
	listMotions,
	motionsMatrix,
	partOf,
	type ReadonlyArticulation,
	type ReadonlyStage,
} from '../rig/stages.js';
import { solveAim } from './aim-solver.js';
import type { ArticulationValues } from './stage-catalogue.js';

export interface AimResult {
	/** The name of the articulation. */
	articulation: string;
	/** The node that was aimed. If several nodes share the articulation, it is the first in the node tree. */
	node: string;
	/** The values of the rotation stages, by `Articulation.Stage`. */
	values: ArticulationValues;
	/**
	 * The remaining angle between the pointing vector and the target. It is above 0 if the limits prevent an exact aim.
	 */
	degreesLeft: number;
}

/** The rotation stages. Past two, those that are fixed do not count. */
export function listAimStages<S extends ReadonlyStage>(articulation: ReadonlyArticulation<S>): S[] {
	const rotations = articulation.listStages().filter((stage) => partOf(stage.getType()) === 'rotation');
	return rotations.length <= 2
		? rotations
		: rotations.filter((stage) => stage.getMinimumValue() < stage.getMaximumValue());
}

export function checkAimable(articulation: ReadonlyArticulation, isUsed: boolean, pointer: string): void {
	const refuse = (cause: string) =>
		new RigError('ARTICULATION_POINTING', `${quote(articulation.getName())} cannot aim: ${cause}.`, { pointer });
	const count = listAimStages(articulation).length;
	if (!Array.from(articulation.getPointingVector() ?? []).some(Boolean)) throw refuse('it has no pointingVector');
	if (count < 1 || count > 2) throw refuse(`it has ${count} rotation stages, and aiming takes one or two`);
	if (!isUsed) throw refuse('no node uses it');
}

/** `world` is the node's matrix without its own stages. Changes `values`. */
export function aimStages<S extends ReadonlyStage>(
	articulation: ReadonlyArticulation<S>,
	values: Map<S, number>,
	node: { name: string; world: Matrix },
	target: Numbers,
): AimResult {
	const stages = listAimStages(articulation);
	const places = stages.map((stage) => articulation.listStages().indexOf(stage));
	const motions = listMotions(articulation, values);
	const solution = solveAim({
		before: multiply(node.world, motionsMatrix(motions.slice(0, places[0]))),
		turns: stages.map((stage, index) => ({
			axis: axisOf(stage.getType()),
			least: stage.getMinimumValue(),
			most: stage.getMaximumValue(),
			present: motions[places[index]].value,
			after: motionsMatrix(motions.slice(places[index] + 1, places[index + 1])),
		})),
		direction: articulation.getPointingVector() ?? [],
		target,
	});
	for (const [index, stage] of stages.entries()) values.set(stage, solution.values[index]);
	const name = articulation.getName();
	const named = stages.map((stage, index) => [`${name}.${stage.getName()}`, solution.values[index]]);
	return {
		articulation: name,
		node: node.name,
		values: Object.fromEntries(named),
		degreesLeft: solution.degreesLeft,
	};
}
