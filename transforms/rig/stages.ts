// The mathematics of articulations. Each stage is one translation, rotation or scale, and their product, in order,
// follows the node's own transform.
import { articulationOf } from '../../extensions/agi-articulations/articulations.js';
import type { StageType } from '../../extensions/agi-articulations/names.js';
import type { ArticulationStage } from '../../extensions/agi-articulations/properties.js';
import { compose, identityTrs, type Matrix, multiply, type Numbers, type Trs } from '../math/matrix.js';
import type { Rig } from './rig.js';

/** What posing reads of a stage, whether a document holds it or the run-time. */
export interface ReadonlyStage {
	getName(): string;
	getType(): StageType;
	getMinimumValue(): number;
	getMaximumValue(): number;
	getInitialValue(): number;
}

export interface ReadonlyArticulation<Stage = ReadonlyStage> {
	getName(): string;
	listStages(): Stage[];
	getPointingVector(): Numbers | null;
}

export type StageValues = ReadonlyMap<ArticulationStage, number>;

/** A stage at one value. */
export interface Motion {
	type: StageType;
	value: number;
}

export function partOf(type: StageType): keyof Trs {
	if (type.endsWith('Translate')) return 'translation';
	return type.endsWith('Rotate') ? 'rotation' : 'scale';
}

/** 0, 1 or 2; -1 for `uniformScale`. */
export function axisOf(type: StageType): number {
	return 'xyz'.indexOf(type[0]);
}

export function motionTrs({ type, value }: Motion): Trs {
	const [trs, part, axis] = [identityTrs(), partOf(type), axisOf(type)];
	if (part === 'rotation') {
		trs.rotation[axis] = Math.sin((value * Math.PI) / 360);
		trs.rotation[3] = Math.cos((value * Math.PI) / 360);
	} else if (axis < 0) trs.scale.fill(value);
	else trs[part][axis] = value;
	return trs;
}

export function isStill({ type, value }: Motion): boolean {
	const part = partOf(type);
	return part === 'rotation' ? value % 360 === 0 : value === (part === 'scale' ? 1 : 0);
}

export function clampToStage(stage: ReadonlyStage, value: number): number {
	return Math.min(stage.getMaximumValue(), Math.max(stage.getMinimumValue(), value));
}

/** A stage without a value has its initial one. */
export function listMotions(articulation: ReadonlyArticulation, values?: ReadonlyMap<ReadonlyStage, number>): Motion[] {
	return articulation.listStages().map((stage) => ({
		type: stage.getType(),
		value: clampToStage(stage, values?.get(stage) ?? stage.getInitialValue()),
	}));
}

export function motionsMatrix(motions: readonly Motion[]): Matrix {
	return motions.reduce((product, motion) => multiply(product, compose(motionTrs(motion))), multiply());
}

/** By node: what its articulation adds after its own transform. */
export function articulationOffsets(rig: Rig, values?: StageValues): Map<number, Matrix> {
	const offsets = new Map<number, Matrix>();
	for (const [index, node] of rig.nodes.entries()) {
		const articulation = articulationOf(node);
		if (articulation) offsets.set(index, motionsMatrix(listMotions(articulation, values)));
	}
	return offsets;
}
