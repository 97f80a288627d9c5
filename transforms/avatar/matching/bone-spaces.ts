// Finds the change of axes from each of a garment's bones to the body's. The two armatures are laid over each other in
// a bind or rest pose that they share, or else limb by limb, which leaves the twist uncertain. Where the overlay shows
// the same axes on both, no bone's axes are converted.
import { IDENTITY, type Matrix } from '../../math/matrix.js';
import { degreesBetween, NO_ROTATION, nearestRotation } from '../../math/rotation.js';
import type { Armature } from './armature.js';
import type { Pairing } from './bone-tree.js';
import { listConversions } from './conversions.js';
import { areStraight, listLongBones, type Overlay, Overlayer } from './overlay.js';
import { PairedBones, type Poses } from './paired-bones.js';

/** A bind pose twists a limb by less than this, and another convention rolls it by more. */
const ROLL_DEGREES = 45;

export interface BoneSpaces {
	/** By node of the garment: from its space to that of its match. */
	conversions: Map<number, Matrix>;
	/** From the garment's world units to the body's. */
	scale: number;
	/** False where both the axes and the pose differ, so that the twist of each bone is a guess. */
	isCertain: boolean;
}

/** `inner` holds the garment's nodes that are joints or below one. Those above are placed by the rest pose. */
export function relateBoneSpaces(
	garment: Armature,
	body: Armature,
	pairing: Pairing,
	inner: ReadonlySet<number>,
): BoneSpaces {
	const bones = new PairedBones(garment, body, pairing, inner);
	const overlayer = new Overlayer(bones);
	const choices: Poses[] = [
		[garment.bound, body.bound],
		bones.rests,
		[garment.bound, body.rest],
		[garment.rest, body.bound],
	];
	const samePose = choices.map((poses) => overlayer.findSamePose(poses)).find(Boolean);
	const { laid, isCertain } = samePose
		? { laid: overlayer.lay(samePose, new Map()), isCertain: true }
		: overlayer.layLimbByLimb();
	const hasSameAxes = haveSameAxes(bones, laid, samePose);
	const conversions = listConversions(bones, hasSameAxes ? undefined : laid);
	return { conversions, scale: bones.scale, isCertain: hasSameAxes || isCertain };
}

/** Bones that point along the same axis may still be rolled about it, which only the overlay shows. */
function haveSameAxes(
	bones: PairedBones<Armature>,
	laid: ReadonlyMap<number, Matrix>,
	samePose: Overlay | undefined,
): boolean {
	if (new Set(bones.listMirrorings()).size > 1) return false;
	const strays = bones.listStrays();
	if (strays.length > (samePose ? 0 : 0.2 * bones.direct.length)) return false;
	// Rigs whose bones all have the world's axes differ in those of the arms, if one is bound with its arms down.
	if (strays.some(({ from }) => listLongBones(bones.body).has(from[1]))) return false;

	const rollOf = (node: number) => degreesBetween(nearestRotation(laid.get(node) ?? IDENTITY), NO_ROTATION);
	const rolled = new Set(bones.long.map(({ from }) => from[0]).filter((node) => rollOf(node) > ROLL_DEGREES));
	const isOneConvention = [...bones.pairing].every(
		([node, { by }]) => by === 'name' || by === 'map' || !bones.inner.has(node),
	);
	if (isOneConvention) return !samePose || rolled.size < 2 || areStraight(bones, samePose.poses);
	if (!samePose) return strays.length === 0 && rolled.size === 0;
	return [...bones.matches.keys()].every((node) => !bones.inner.has(node) || rollOf(node) < 1e-3);
}
