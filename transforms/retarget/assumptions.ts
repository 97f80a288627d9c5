// Warns of what retargeting had to assume of a rig, where that may be wrong.
import type { Document } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { option, phrase } from '../../extensions/diagnostics/phrase.js';
import { quoteAll } from '../../extensions/util/text.js';
import { degreesBetweenVectors } from '../math/rotation.js';
import { UP } from '../rig/posing.js';
import type { Floor } from './floor.js';
import type { Transfer } from './transfer.js';

/** The trunks of upright characters lean within this of one another. */
const SAME_POSTURE_DEGREES = 20;

/** A height to a ten-thousandth of the leg's length or so, which hides the noise of 32-bit numbers. */
export function roundHeight(height: number, legLength: number): number {
	return Number(height.toFixed(Math.min(20, Math.max(0, 4 - Math.round(Math.log10(legLength)))))) + 0;
}

export function warnOfAssumptions(document: Document, transfer: Transfer): void {
	for (const role of ['source', 'target'] as const) {
		const { isUpAssumed, guessedFeet, reference, rig, legLength } = transfer[role];
		if (isUpAssumed) {
			const reason = `The ${role} is not saved upright, and its up axis is unclear, so +Y is assumed to be up.`;
			warn(document, 'UP_AXIS_ASSUMED', `${reason} If it is not, export it standing, in its bind pose.`);
		}
		if (reference === 'guess') {
			const reason = `The ${role} has no bind pose, and its rest pose may be a frame of a clip, so one is guessed.`;
			const effect =
				'The limbs point in the right directions but may be twisted, and the spine, head, hands and feet may be turned.';
			warn(document, 'REFERENCE_POSE_GUESSED', `${reason} ${effect} Export it with its skin, or in a T-pose.`);
		}
		const tips = [...transfer.guessedTips[role]].map((node) => rig.labelOf(node));
		if (tips.length > 0) {
			const reason = `The ${role}'s fingers are curled, and nothing shows how far ${quoteAll(tips)} bend.`;
			const advice =
				'They are assumed to bend like the joints before them. Export it with end bones, or with open hands.';
			warn(document, 'REFERENCE_POSE_GUESSED', `${reason} ${advice}`);
		}
		if (guessedFeet.length > 0) {
			const feet = quoteAll(guessedFeet.map((node) => rig.labelOf(node)));
			const reason = `The ${role}'s knees are bent and its toes point down, so ${feet} are assumed to be flat under an upright shin.`;
			warn(document, 'REFERENCE_POSE_GUESSED', `${reason} Export it standing.`);
		}
		warnOfFloor(document, role, transfer.floors[role], legLength);
	}
	warnOfPostures(document, transfer);
}

function warnOfPostures(document: Document, { source, target }: Transfer): void {
	const [theirs, ours] = [source, target].map((stance) => stance.upright(stance.trunk(stance.pose)));
	const degrees = degreesBetweenVectors(theirs, ours);
	if (!(degrees > SAME_POSTURE_DEGREES)) return;
	const role = degreesBetweenVectors(theirs, UP) > degreesBetweenVectors(ours, UP) ? 'source' : 'target';
	const finding = `The ${role} is built stooping. A trunk keeps its own posture, so the two are ${Math.round(degrees)} degrees apart in every clip.`;
	warn(document, 'POSTURES_DIFFER', `${finding} If that is not meant, export the ${role} upright.`);
}

export function warnOfFloor(
	document: Document,
	role: string,
	{ height, doubt }: Pick<Floor, 'height' | 'doubt'>,
	legLength: number,
): void {
	if (!doubt) return;
	const rival = doubt.height === undefined ? '' : ` It may be at ${roundHeight(doubt.height, legLength)}.`;
	const finding = `The ${role}'s floor is assumed to be at ${roundHeight(height, legLength)}, but ${doubt.reason}.${rival}`;
	const advice = role === 'source' ? phrase`Give its height as ${option('floor')}.` : 'Export it standing.';
	warn(document, 'FLOOR_UNCERTAIN', phrase`${finding} ${advice}`);
}
