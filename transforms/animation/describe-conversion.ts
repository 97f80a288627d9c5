// What a conversion of keys took the two files to be, for the report and in words.
import { vec3 } from 'gl-matrix';
import { degreesBetween, NO_ROTATION, type Rotation, type Vector } from '../math/rotation.js';
import type { KeyConverter } from './convert-keys.js';

/** The transform from the source's world space to the model's: a scale, then a rotation, then a translation. */
export interface ClipConversion {
	/** The uniform scale. */
	scale: number;
	/** The rotation, as a quaternion. */
	rotation: Rotation;
	/** The translation, in the model's units. */
	translation: Vector;
	/** What the bones' own translations are multiplied by. It differs from `scale` where an armature node scales them. */
	boneScale: number;
}

const UNIT_NAMES = new Map([
	[0.01, 'centimetres'],
	[0.001, 'millimetres'],
	[0.0254, 'inches'],
]);

const round = (value: number, digits = 6): number => Number(value.toPrecision(digits));
/** Adding 0 turns -0 into 0. */
const roundNoise = (value: number): number => Number(value.toFixed(7)) + 0;

/** Undefined where the keys are copied as they are, and play in the model's world as in their own. */
export function reportConversion({ units, placement, changesBones }: KeyConverter): ClipConversion | undefined {
	const sign = placement.rotation[3] < 0 ? -1 : 1;
	const conversion = {
		scale: round(units.scale),
		rotation: placement.rotation.map((part) => roundNoise(sign * part)) as Rotation,
		translation: placement.translation.map(roundNoise) as Vector,
		boneScale: round(units.unit),
	};
	return changesBones || listWorldChanges(conversion).length > 0 ? conversion : undefined;
}

export function describeConversion(conversion: ClipConversion): string {
	const changes = listWorldChanges(conversion);
	const world = changes.length > 0 ? `is ${changes.join(', and ')}` : 'stays as it is';
	const { scale, boneScale } = conversion;
	const bones = boneScale === scale ? '' : ` The bones' own translations are ${describeFactor(boneScale)}.`;
	return `its keys are fitted to the model's armature. The motion in the world ${world}.${bones}`;
}

function describeFactor(factor: number): string {
	if (factor === 1) return 'not scaled';
	const [from, to] = [factor, 1 / factor].map((each) => UNIT_NAMES.get(round(each, 4)));
	const meaning = from ? `${from} to metres` : to ? `metres to ${to}` : 'another size, and no known unit';
	return `scaled by ${round(factor, 4)} (${meaning})`;
}

function describeTurn(rotation: Rotation): string {
	const axis = vec3.normalize([0, 0, 0], rotation.slice(0, 3) as Vector);
	const along = [...axis].findIndex((part) => Math.abs(part) > 0.9999);
	const degrees = round(degreesBetween(rotation, NO_ROTATION), 4);
	if (along < 0) return `turned by ${degrees}° about ${listParts([...axis])}`;
	const signed = degrees * Math.sign(axis[along]);
	const meaning = along === 0 && degrees === 90 ? ` (${signed < 0 ? 'Z up to Y up' : 'Y up to Z up'})` : '';
	return `turned by ${signed}° about ${'XYZ'[along]}${meaning}`;
}

const listParts = (vector: number[]): string => `(${vector.map((part) => Number(part.toFixed(4)) + 0).join(', ')})`;

function listWorldChanges({ scale, rotation, translation }: ClipConversion): string[] {
	return [
		...(Math.abs(scale - 1) > 1e-5 ? [describeFactor(scale)] : []),
		...(degreesBetween(rotation, NO_ROTATION) > 1e-3 ? [describeTurn(rotation)] : []),
		...(vec3.length(translation) > 1e-4 ? [`moved by ${listParts(translation)}`] : []),
	];
}
