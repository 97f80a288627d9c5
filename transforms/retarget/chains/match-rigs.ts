// Decides whether two rigs are taken as humanoids or as creatures, and pairs their bones.
import type { Document } from '@gltf-transform/core';
import { vec3 } from 'gl-matrix';
import { warn } from '../../../extensions/diagnostics/diagnostic.js';
import { fileOption, phrase } from '../../../extensions/diagnostics/phrase.js';
import type { BoneMap } from '../../bones/bone-names.js';
import { type HumanBone, REQUIRED_BONES, SIDES } from '../../bones/human-bones.js';
import { readVrmHumanoid } from '../../bones/vrm-humanoid.js';
import { degreesBetweenVectors, subtract } from '../../math/rotation.js';
import type { Pose } from '../../rig/pose.js';
import {
	describeHumanoids,
	type FoundMap,
	type HumanoidMap,
	isHumanoidMap,
	type MappedRig,
	mapHumanoids,
} from '../humanoid-map.js';
import type { Anatomy } from './anatomy.js';
import { pairAppendages } from './appendages.js';
import { type ChainPair, describeChains, isLeg, overrule, ROLES, readChains, warnOfIdleNulls } from './chain-map.js';
import { readCreaturePose } from './creature-pose.js';
import { meanOf } from './facing.js';
import { kindOf } from './kinds.js';
import { matchCreatures } from './match-creatures.js';

/** A humanoid's trunk is within the first angle of the line of its legs. With a tail, as a bird has, it is within the second. */
const [UPRIGHT_DEGREES, TAILED_DEGREES] = [60, 30];
/** Its left and right limbs are of one length within this share, where the right bones were found. */
const EVEN_LIMBS = 0.2;

export interface Match {
	rigs: [MappedRig, MappedRig];
	/** All of a creature's, or those that a humanoid has beside its own bones. */
	chains: ChainPair[];
	/** The source and the target, if they are taken as creatures. */
	creatures?: [Anatomy, Anatomy];
	map: FoundMap;
}

/** The warnings go to the target. */
export function matchRigs(source: Document, target: Document, boneMap: HumanoidMap | BoneMap = {}): Match {
	const rigs = mapHumanoids(source, target, boneMap);
	const listed = isHumanoidMap(boneMap) ? boneMap.chains : undefined;
	const given = readChains(rigs, listed);
	const bones = isHumanoidMap(boneMap) ? { ...boneMap.source, ...boneMap.target } : boneMap;
	if (Object.keys(bones).length === 0 && !areHumanoids(rigs, listed && given)) {
		const { chains, creatures } = matchCreatures(rigs, given, listed);
		return { rigs, chains, creatures, map: { source: {}, target: {}, chains: describeChains(rigs, chains, listed) } };
	}
	const appendages = pairAppendages(rigs);
	warnOfIdleNulls(target, appendages, listed);
	const chains = overrule(appendages, given, listed);
	const described = describeChains(rigs, chains, listed);
	const map = { ...describeHumanoids(rigs), ...(Object.keys(described).length > 0 && { chains: described }) };
	return { rigs, chains, map };
}

/** One that stands upright makes a humanoid of the other, unless a map asks for chains, and for more than a tail or the like. */
function areHumanoids(rigs: readonly MappedRig[], given?: readonly ChainPair[]): boolean {
	const upright = rigs.map(isUpright);
	if (!upright.includes(true)) return false;
	const isComplete = rigs.every(({ humanoid }) => REQUIRED_BONES.every((bone) => humanoid.has(bone)));
	if (!given) {
		const other = upright.indexOf(false);
		if (isComplete && other >= 0 && standsOnAllFours(rigs[other])) warnOfQuadruped(rigs[1].document, other);
		return true;
	}
	const onlyAdds = given.length > 0 && !given.some((pair) => isLeg(pair) || pair.name === 'spine');
	return isComplete && (onlyAdds || !upright.includes(false));
}

/** Its hands are about as low as its feet in its bind pose. */
function standsOnAllFours({ document, rig, humanoid }: MappedRig): boolean {
	const { pose, isBound } = readCreaturePose(document, rig, humanoid.get('hips') ?? -1, []);
	const [hip, hand, foot] = (['leftUpperLeg', 'leftHand', 'leftFoot'] as const).map(
		(bone) => pose.position(humanoid.get(bone) ?? -1)[1],
	);
	return isBound && hip > foot && hand - foot < (hip - foot) / 2;
}

function warnOfQuadruped(target: Document, side: number): void {
	const finding = `The ${ROLES[side]} stands on all fours, but is treated as a humanoid, since the ${ROLES[1 - side]} is one.`;
	const advice = phrase`To pair them as creatures, pass {"chains": {}} as ${fileOption('boneMap')}.`;
	warn(target, 'CHAINS_UNCERTAIN', phrase`${finding} ${advice}`, { option: 'boneMap' });
}

/** A quadruped has bones that pass for arms and legs, but its trunk lies across them. */
function isUpright({ document, rig, humanoid }: MappedRig): boolean {
	if (readVrmHumanoid(document, rig).size > 0) return true;
	const parts = ['UpperArm', 'UpperLeg', 'LowerLeg'] as const;
	const [arms, hips, knees] = parts.map((part) => SIDES.map((side): HumanBone => `${side}${part}`));
	if (![arms, hips, knees].flat().every((bone) => humanoid.has(bone))) return false;
	if (arms.some((bone) => kindOf(rig.names[humanoid.get(bone) ?? -1]) === 'wing')) return false;
	const limbs = rig.withDescendants([...hips, 'spine' as const].flatMap((bone) => humanoid.get(bone) ?? []));
	const body = new Set(rig.withAncestors(limbs));
	const strays = rig.withDescendants([humanoid.get('hips') ?? []].flat()).filter((node) => !body.has(node));
	const stands = (pose: Pose) => {
		const placeOf = (bone: HumanBone) => pose.position(humanoid.get(bone) ?? -1);
		const feet = SIDES.map((side, index) => placeOf(humanoid.has(`${side}Foot`) ? `${side}Foot` : knees[index]));
		const [left, right] = hips.map((hip, index) => vec3.distance(placeOf(hip), placeOf(knees[index])));
		const [top, middle] = [arms, hips].map((bones) => meanOf(bones.map(placeOf)));
		const degrees = degreesBetweenVectors(subtract(top, middle), subtract(middle, meanOf(feet)));
		const hasTail = strays.some((node) => vec3.distance(pose.position(node), middle) > left / 2);
		return degrees < (hasTail ? TAILED_DEGREES : UPRIGHT_DEGREES) && Math.abs(left - right) <= EVEN_LIMBS * left;
	};
	const { pose, isBound } = readCreaturePose(document, rig, humanoid.get('hips') ?? -1, []);
	// Without a bind pose a body may be saved in any frame, and fingers then tell more than its posture.
	return stands(pose) || (!isBound && humanoid.has('leftThumb1'));
}
