// What Mixamo, Unreal's mannequins and VRM 1 call the bones of a humanoid.
import type { HumanBone, Side } from '../../bones/human-bones.js';

export const CONVENTION_NAMES = ['mixamo', 'unreal', 'vrm'] as const;
/**
 * A set of names for humanoid bones.
 *
 * @useDeclaredType
 */
export type NamingConvention = (typeof CONVENTION_NAMES)[number];

/** A humanoid bone, or one beside them that only some conventions have. Numbers count from 1. */
export type Role = HumanBone | 'jaw' | 'headTip' | `${'spine' | 'neck'}${number}` | `${Side}${string}`;

interface Convention {
	prefix: string;
	/** By role. A `#` stands for the role's number, and `##` for the same in two digits. */
	middle: Record<string, string>;
	/** By role without its side. */
	sided: Record<string, string>;
	addSide(name: string, side: Side): string;
}

const forFingers = (role: string, spell: (finger: string) => string, fingers = ['Index', 'Middle', 'Ring', 'Little']) =>
	Object.fromEntries(fingers.map((finger) => [finger + role, spell(finger)]));
const ALL_FINGERS = ['Thumb', 'Index', 'Middle', 'Ring', 'Little'];
const pinky = (finger: string) => finger.replace('Little', 'Pinky');
const asTheyAre = (...roles: string[]) => Object.fromEntries(roles.map((role) => [role, role]));

const CONVENTIONS: Record<NamingConvention, Convention> = {
	mixamo: {
		prefix: 'mixamorig:',
		middle: {
			hips: 'Hips',
			spine: 'Spine',
			chest: 'Spine1',
			upperChest: 'Spine2',
			neck: 'Neck',
			head: 'Head',
			headTip: 'HeadTop_End',
		},
		sided: {
			...asTheyAre('Eye', 'Shoulder', 'Hand', 'Foot'),
			UpperArm: 'Arm',
			LowerArm: 'ForeArm',
			UpperLeg: 'UpLeg',
			LowerLeg: 'Leg',
			Toes: 'ToeBase',
			ToesTip: 'Toe_End',
			...forFingers('#', (finger) => `Hand${pinky(finger)}#`, ALL_FINGERS),
			...forFingers('Tip', (finger) => `Hand${pinky(finger)}4`, ALL_FINGERS),
		},
		addSide: (name, side) => (side === 'left' ? 'Left' : 'Right') + name,
	},
	unreal: {
		prefix: '',
		middle: { root: 'root', hips: 'pelvis', 'spine#': 'spine_##', 'neck#': 'neck_##', head: 'head' },
		sided: {
			Shoulder: 'clavicle',
			UpperArm: 'upperarm',
			LowerArm: 'lowerarm',
			Hand: 'hand',
			UpperLeg: 'thigh',
			LowerLeg: 'calf',
			Foot: 'foot',
			Toes: 'ball',
			'UpperArmTwist#': 'upperarm_twist_##',
			'LowerArmTwist#': 'lowerarm_twist_##',
			'UpperLegTwist#': 'thigh_twist_##',
			'LowerLegTwist#': 'calf_twist_##',
			...forFingers('#', (finger) => `${pinky(finger).toLowerCase()}_##`, ALL_FINGERS),
			...forFingers('Palm', (finger) => `${pinky(finger).toLowerCase()}_metacarpal`),
		},
		addSide: (name, side) => `${name}_${side[0]}`,
	},
	vrm: {
		prefix: '',
		middle: asTheyAre('hips', 'spine', 'chest', 'upperChest', 'neck', 'head', 'jaw'),
		sided: {
			...asTheyAre('Eye', 'Shoulder', 'UpperArm', 'LowerArm', 'Hand', 'UpperLeg', 'LowerLeg', 'Foot', 'Toes'),
			Thumb1: 'ThumbMetacarpal',
			Thumb2: 'ThumbProximal',
			Thumb3: 'ThumbDistal',
			...forFingers('1', (finger) => `${finger}Proximal`),
			...forFingers('2', (finger) => `${finger}Intermediate`),
			...forFingers('3', (finger) => `${finger}Distal`),
		},
		addSide: (name, side) => side + name,
	},
};

export function prefixOf(convention: NamingConvention): string {
	return CONVENTIONS[convention].prefix;
}

/** Without the convention's prefix. Undefined where it has no such bone. */
export function nameOfRole(convention: NamingConvention, role: Role): string | undefined {
	const { middle, sided, addSide } = CONVENTIONS[convention];
	const [, side, stem, number] = /^(left|right)?(\D+)(\d*)$/.exec(role) ?? [];
	const table = side ? sided : middle;
	const pattern: string | undefined = table[stem + number] ?? (number ? table[`${stem}#`] : undefined);
	const name = pattern?.replace('##', number.padStart(2, '0')).replace('#', number);
	return name && side ? addSide(name, side as Side) : name;
}
