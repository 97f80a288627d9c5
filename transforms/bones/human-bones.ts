// The bones of a humanoid. The names are VRM's, with each finger's bones numbered from 1.

export const SIDES = ['left', 'right'] as const;
/**
 * A side of the body.
 *
 * @useDeclaredType
 */
export type Side = (typeof SIDES)[number];
export const FINGERS = ['Thumb', 'Index', 'Middle', 'Ring', 'Little'] as const;
export const SPINE = ['spine', 'chest', 'upperChest'] as const;

const LIMB_BONES = ['Shoulder', 'UpperArm', 'LowerArm', 'Hand', 'UpperLeg', 'LowerLeg', 'Foot', 'Toes'] as const;
const FINGER_BONES = FINGERS.flatMap((finger) => ([1, 2, 3] as const).map((n) => `${finger}${n}` as const));

/**
 * The name of a humanoid bone.
 *
 * @useDeclaredType
 */
export type HumanBone =
	| 'root'
	| 'hips'
	| (typeof SPINE)[number]
	| 'neck'
	| 'head'
	| `${Side}${(typeof LIMB_BONES)[number] | (typeof FINGER_BONES)[number]}`;

/** Each after the bone that carries it. */
export const HUMAN_BONES: readonly HumanBone[] = [
	'root',
	'hips',
	...SPINE,
	'neck',
	'head',
	...SIDES.flatMap((side) => [...LIMB_BONES, ...FINGER_BONES].map((bone) => `${side}${bone}` as const)),
];

export const REQUIRED_BONES: readonly HumanBone[] = [
	'hips',
	'spine',
	'head',
	...SIDES.flatMap((side) =>
		(['UpperArm', 'LowerArm', 'Hand', 'UpperLeg', 'LowerLeg', 'Foot'] as const).map(
			(bone) => `${side}${bone}` as const,
		),
	),
];

/** Each bone's node, by index into a rig. */
export type Humanoid = Map<HumanBone, number>;

/** The bone that a limb's or a finger's bone points at. */
export const POINTS_AT: ReadonlyMap<HumanBone, HumanBone> = new Map(
	SIDES.flatMap((side) => {
		const chains = [
			['UpperArm', 'LowerArm', 'Hand'],
			['UpperLeg', 'LowerLeg', 'Foot'],
			...FINGERS.map((finger) => [1, 2, 3].map((n) => finger + n)),
		];
		return chains.flatMap((bones) =>
			[0, 1].map((k) => [side + bones[k], side + bones[k + 1]] as [HumanBone, HumanBone]),
		);
	}),
);
