// What pruning has to say, beside the deviation.

import { note, warn } from '../../../extensions/diagnostics/diagnostic.js';
import { option, phrase, step } from '../../../extensions/diagnostics/phrase.js';
import { pluralize, quoteAll } from '../../../extensions/util/text.js';
import { detectHumanoid } from '../../bones/detect-humanoid.js';
import { REQUIRED_BONES } from '../../bones/human-bones.js';
import { Rig } from '../../rig/rig.js';
import type { Armature } from './armature.js';
import { EVEN_SCALE } from './chain-motion.js';
import { HARMLESS_SHEAR } from './fold-trs.js';
import { describeHeld, HOLD_KINDS, type HoldKind } from './hold-kinds.js';
import type { Pass } from './plan-pruning.js';

/** Says why joints that move no vertex stay. */
export function noteHeld({ removal, holds }: Pass): void {
	const { armature, gone } = removal;
	const { document, rig, bones, joints, skinning } = armature;
	if (skinning.size === 0) {
		const cause = armature.borrowsJoints ? 'is skinned to joints of its own' : 'has a skin';
		const finding = `No mesh of this file ${cause}, so it is not known which bones are unused`;
		if (gone.size === 0) note(document, 'JOINTS_HELD', phrase`${finding}. Name the bones in ${option('remove')}.`);
		return;
	}
	const loaded = new Set(rig.withAncestors(removal.listWeighted()));
	const kindOf = (bone: number) => holds.of(bone)[0];
	// That a prop stays where it is goes without saying.
	const isWorthSaying = (bone: number) =>
		holds.has(bone) && !holds.has(bone, ['kept', 'prop']) && (joints.has(bone) || kindOf(bone) === 'socket');
	const held = [...bones].filter((bone) => !gone.has(bone) && !loaded.has(bone) && isWorthSaying(bone));
	if (held.length === 0) return;
	const reasons = describeHeld(armature, held, (bone) => HOLD_KINDS[kindOf(bone)].reason);
	note(
		document,
		'JOINTS_HELD',
		`${pluralize(held.length, 'unweighted bone is', 'unweighted bones are')} not removed. ${reasons}`,
	);
}

/** To be called before the pass is applied, while every bone has its place. */
export function remarkOnPass(pass: Pass): void {
	const { removal, holds, chosen, folds } = pass;
	const { armature, gone, demoted } = removal;
	const { document } = armature;
	const heldAs = (bones: Iterable<number>, ...kinds: HoldKind[]) => [...bones].filter((bone) => holds.has(bone, kinds));

	if (demoted.size > 0) {
		const reasonOf = (bone: number) =>
			holds
				.of(bone)
				.map((kind) => HOLD_KINDS[kind])
				.filter(({ ifNamed }) => ifNamed === 'demote')[0].reason;
		const finding = `${pluralize(demoted.size, 'bone stays as a plain node', 'bones stay as plain nodes')}, in no skin`;
		note(document, 'JOINT_DEMOTED', `${finding}. ${describeHeld(armature, [...demoted], reasonOf)}`);
	}
	const swinging = heldAs(gone, 'spring', 'springParent');
	if (swinging.length > 0) {
		const finding = `Springs lose ${armature.quoteNames(swinging)}`;
		warn(document, 'VRM_SPRING_CHANGED', `${finding}. The remaining joints swing differently, which is not measured.`);
	}
	const eyes = heldAs(gone, 'gaze');
	if (eyes.length > 0)
		warn(document, 'VRM_BONES_DROPPED', `The VRM's gaze rotated ${armature.quoteNames(eyes)}, and now has no effect.`);
	const yielded = heldAs(chosen, 'socket', 'rootMotion');
	if (yielded.length > 0) {
		const reasonOf = (bone: number) => HOLD_KINDS[holds.has(bone, ['socket']) ? 'socket' : 'rootMotion'].reason;
		const reasons = describeHeld(armature, yielded, reasonOf);
		warn(
			document,
			'JOINTS_YIELDED',
			phrase`${option('maxJoints')} removes joints that would otherwise be kept. ${reasons}`,
		);
	}
	remarkOnFolds(armature, folds);
}

function remarkOnFolds(armature: Armature, folds: Pass['folds']): void {
	const { document } = armature;
	const namesOf = (list: Pass['folds']) => armature.quoteNames(list.map(({ chain }) => chain[chain.length - 1]));
	if (folds.length > 0) {
		const finding = `The transforms of removed bones are folded into ${namesOf(folds)}`;
		note(document, 'JOINTS_FOLDED', `${finding}. Remove the same bones from any clip files, so that they still fit.`);
	}
	const resampled = folds.filter(({ tracks }) => tracks.some(({ isResampled }) => isResampled));
	if (resampled.length > 0) {
		const tolerance = 'within 0.01 degrees, and 1e-5 of the range of a translation or a scale';
		note(document, 'KEYS_RESAMPLED', `The keys of ${namesOf(resampled)} are resampled, ${tolerance}.`);
	}
	const sheared = folds.filter(({ shear }) => shear > EVEN_SCALE);
	if (sheared.length > 0) {
		const most = sheared.reduce((largest, { shear }) => Math.max(largest, shear), 0);
		const finding = `A removed bone's uneven scale sheared ${namesOf(sheared)} by up to ${most.toExponential(1)}`;
		const say = most > HARMLESS_SHEAR ? warn : note;
		say(document, 'SHEAR_DROPPED', `${finding}. No node can hold shear, so it is dropped.`);
	}
}

/** To be called once the document is pruned. */
export function warnOfLostHumanoid(before: Armature): void {
	if (!before.isHumanoid) return;
	const { document } = before;
	const rig = new Rig(document);
	const humanoid = detectHumanoid(document, rig);
	const lost = REQUIRED_BONES.filter((bone) => {
		const [was, is] = [before.rig.nodes[before.humanoid.get(bone) ?? -1], rig.nodes[humanoid.get(bone) ?? -1]];
		// Another bone of the trunk serves as well as one that went.
		return !is || (is !== was && /^(left|right)/.test(bone));
	});
	if (lost.length === 0) return;
	warn(document, 'HUMANOID_LOST', phrase`${step('retarget')} no longer finds the humanoid bones ${quoteAll(lost)}.`);
}
