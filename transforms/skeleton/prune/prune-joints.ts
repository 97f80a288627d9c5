// Removes joints in passes. A pass hands the weights of the bones that go to those that stay, and folds their motion
// into their children. That can leave other bones idle, so passes repeat until none goes. The result is measured once,
// and only if weights or motion were handed on.
import type { Document, Transform } from '@gltf-transform/core';
import { option, phrase } from '../../../extensions/diagnostics/phrase.js';
import { RigError } from '../../../extensions/diagnostics/rig-error.js';
import { defineTransform, type Outcome } from '../../base/transform.js';
import type { Work } from '../../base/work.js';
import { matchNodes } from '../../edit/find-node.js';
import { EXACT } from '../../measure/deviation.js';
import { type Judge, type PlannedStep, runGated, warnOfDeviation } from '../../measure/gate.js';
import { isWithin } from '../../measure/verdict.js';
import { RigSnapshot } from '../../rig/snapshot.js';
import { measurePruning } from './measure-pruning.js';
import { PRUNE_OPTIONS, type PruneJointsOptions, type PruneJointsReport } from './options.js';
import { applyPass, type Pass, type PassSettings, planPass } from './plan-pruning.js';
import { noteHeld, remarkOnPass, warnOfLostHumanoid } from './remarks.js';

/**
 * Removes bones and their channels. By default it removes only bones that affect no vertex, such as end bones and IK
 * helpers. A bone that is removed by name or for `maxJoints` passes its weights to the remaining joints and its motion
 * to its children, and the deviation is measured. A bone that something else needs, such as a prop or a spring, is
 * removed only if it is named.
 *
 * @example
 * ```ts
 * await document.transform(pruneJoints());
 * await document.transform(pruneJoints({ maxJoints: 24, keep: ['Jaw'], maxDeviation: 0.1 }));
 * ```
 */
export function pruneJoints(options: PruneJointsOptions = {}): Transform {
	return defineTransform('pruneJoints', PRUNE_OPTIONS, options, (document, given) =>
		runGated(document, given, planPruning(document, given)),
	);
}

function* planPruning(document: Document, options: PruneJointsOptions): Work<PlannedStep<Outcome<PruneJointsReport>>> {
	const { remove = [], keep = [], maxJoints, maxDeviation = Infinity } = options;
	const nodes = document.getRoot().listNodes();
	const settings: PassSettings = {
		remove,
		kept: keep.flatMap((glob) => matchNodes(nodes, glob)),
		maxJoints: maxJoints === Infinity ? undefined : maxJoints,
		removesIdle: remove.length === 0 || maxJoints !== undefined,
	};
	const pass = yield* planPass(document, settings);
	const unmeasured = listUnmeasured(pass);
	if (unmeasured.length > 0 && maxDeviation < Infinity) {
		const names = pass.removal.armature.quoteNames(unmeasured);
		throw new RigError(
			'DEVIATION_UNMEASURED',
			phrase`no mesh of this file is skinned to ${names}, so ${option('maxDeviation')} cannot be checked.`,
		);
	}
	const { armature, gone } = pass.removal;
	const isLossy = pass.folds.length > 0 || [...gone].some((bone) => armature.weighted.has(bone));
	return { isLossy, apply: (judge) => applyPruning(pass, settings, judge) };
}

/** In a model of rigid parts, whatever a bone moves is in the file. */
function listUnmeasured({ removal, holds }: Pass): number[] {
	const { joints, model } = removal.armature;
	const isBare = model.instances.length === 0;
	return [...removal.gone].filter((bone) => holds.has(bone, ['unskinned']) && (isBare || joints.has(bone)));
}

function* applyPruning(first: Pass, settings: PassSettings, judge: Judge): Work<Outcome<PruneJointsReport>> {
	const before = first.removal.armature;
	const { document } = before;
	const report: Outcome<PruneJointsReport> = {
		jointsBefore: before.joints.size,
		jointsAfter: before.joints.size,
		removed: [],
		demoted: [],
		channelsRemoved: 0,
		channelsResampled: 0,
		verticesReweighted: 0,
		bonesUnmeasured: listUnmeasured(first).length,
		deviation: null,
	};
	if (settings.removesIdle) noteHeld(first);
	if (first.removal.gone.size === 0) return report;

	// The loss of some bones can leave others idle. They go too, so that a second run changes nothing.
	let pass: Pass | undefined = first;
	let isFolded = false;
	while (pass && pass.removal.gone.size > 0) {
		addPass(report, pass);
		isFolded ||= pass.folds.length > 0;
		pass = settings.removesIdle ? yield* planPass(document, { ...settings, remove: [] }) : undefined;
	}
	const after = pass?.removal.armature.model ?? RigSnapshot.sharing(document);
	report.jointsAfter = after.joints.size;

	const mayMove = before.model.instances.length > 0 && (isFolded || report.verticesReweighted > 0);
	const deviation = mayMove ? yield* judge(() => measurePruning(before.model, after)) : null;
	warnOfLostHumanoid(before);
	if (!deviation) return report;
	warnOfDeviation(document, deviation, 'Joints removed');
	const isExact = report.verticesReweighted + report.channelsResampled === 0 && isWithin(deviation, EXACT);
	return { ...report, deviation: isExact ? null : deviation };
}

function addPass(report: Outcome<PruneJointsReport>, pass: Pass): void {
	const { removal, folds } = pass;
	for (const bone of [...removal.gone].sort((a, b) => a - b))
		(removal.isRemoved(bone) ? report.removed : report.demoted).push(removal.armature.rig.names[bone]);
	remarkOnPass(pass);
	const { channelsRemoved, verticesReweighted } = applyPass(pass);
	report.channelsRemoved += channelsRemoved;
	report.channelsResampled += folds.flatMap(({ tracks }) => tracks).filter(({ isResampled }) => isResampled).length;
	report.verticesReweighted += verticesReweighted;
}
