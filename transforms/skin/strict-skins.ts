// Makes skins strict. Skins whose joints overlap are planned as one group, with one bind pose. The vertices of the
// other skins are rebound to that pose, and each group becomes a single skin over one subtree. That is exact unless a
// bind conflict is rebound, which is then measured.
import type { Document, Skin, Transform } from '@gltf-transform/core';
import { option, phrase } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { KHR_SKIN_STRICT, KHRSkinStrict } from '../../extensions/khr-skin-strict/skin-strict.js';
import { findExtension } from '../../extensions/property/definitions.js';
import { quoteAll } from '../../extensions/util/text.js';
import { type OptionSchemas, oneOf } from '../base/options.js';
import { type Diagnosed, defineTransform, type Outcome, type Reporting } from '../base/transform.js';
import type { Work } from '../base/work.js';
import { NodeMaker } from '../edit/nodes.js';
import { compareSnapshots, type Deviation } from '../measure/deviation.js';
import { GATE_OPTIONS, type Gated, type Judge, type PlannedStep, runGated, warnOfDeviation } from '../measure/gate.js';
import { RigSnapshot } from '../rig/snapshot.js';
import { FitSampler } from './fit-sampler.js';
import { joinSkins } from './join-skins.js';
import { BIND_POSE_CHOICES, CONFLICT_CHOICES, type GroupPlan, planGroups, type Settings } from './plan-groups.js';
import { listMoves } from './rebind-moves.js';
import type { RebindPlan } from './rebind-plan.js';
import { rewriteMeshes, type SkinRewrite } from './rewrite-meshes.js';

export { BIND_POSE_CHOICES, CONFLICT_CHOICES };

const FIT_POSES = 64;

export interface StrictSkinsOptions extends Gated, Reporting<StrictSkinsReport> {
	/**
	 * What to do if skins that share joints were bound in different poses. `rebind`, the default, refits the vertices to
	 * one pose and measures the error. `helpers` adds joints and is exact. `fail` throws.
	 */
	conflicts?: (typeof CONFLICT_CHOICES)[number];
	/** `keep` (the default) keeps the first skin's bind pose. `rest` makes the rest pose the bind pose. */
	bindPose?: (typeof BIND_POSE_CHOICES)[number];
}

export const STRICT_OPTIONS = {
	conflicts: oneOf(CONFLICT_CHOICES),
	bindPose: oneOf(BIND_POSE_CHOICES),
	...GATE_OPTIONS,
} satisfies OptionSchemas<StrictSkinsOptions>;

export interface StrictSkinsReport extends Diagnosed {
	/** The number of skins in the input. */
	skinsBefore: number;
	/** The number of skins in the result. */
	skinsAfter: number;
	/** The number of nodes that became joints: nodes between joints, new roots and helpers. */
	jointsAdded: number;
	/** The number of helper joints added for `conflicts: 'helpers'`. */
	helpersAdded: number;
	/** The number of joints whose mesh, camera or light was moved to a new child. */
	objectsMoved: number;
	/** The number of primitives that were rebound. */
	primitivesRebound: number;
	/** The names of the meshes that cannot be rebound exactly. */
	conflicts: string[];
	/** The deviation, or null if the step was exact. */
	deviation: Deviation | null;
}

/**
 * Repairs every skin to the rules of `KHR_skin_strict`, and tags the document. Skins that share joints become one,
 * and their vertices are rebound so that they deform as before.
 *
 * @example
 * ```ts
 * await document.transform(strictSkins({ conflicts: 'helpers' }));
 * ```
 */
export function strictSkins(options: StrictSkinsOptions = {}): Transform {
	return defineTransform('strictSkins', STRICT_OPTIONS, options, (document, given) =>
		runGated(document, given, planStrict(document, given)),
	);
}

/** For a step that put nodes between joints, which would make a strict tag untrue. It is exact. */
export function* keepStrict(document: Document): Work {
	if (findExtension(document, KHR_SKIN_STRICT))
		yield* (yield* planStrict(document, { conflicts: 'helpers' })).apply((measure) => measure());
}

/** Throws what `keepStrict` would, so that a step can refuse before it changes anything. */
export function* checkKeepStrict(document: Document): Work {
	if (findExtension(document, KHR_SKIN_STRICT)) yield* planStrict(document, { conflicts: 'helpers' });
}

function* planStrict(document: Document, options: StrictSkinsOptions): Work<PlannedStep<Outcome<StrictSkinsReport>>> {
	const settings: Settings = { conflicts: options.conflicts ?? 'rebind', bindPose: options.bindPose ?? 'keep' };
	if (settings.conflicts === 'helpers' && settings.bindPose === 'rest') {
		throw new RigError(
			'USAGE',
			phrase`${option('bindPose', 'rest')} cannot be combined with ${option('conflicts', 'helpers')}, whose joints keep another bind pose.`,
		);
	}
	const before = RigSnapshot.sharing(document);
	const plans = planGroups(document, before, settings);
	const conflicts = listConflicts(
		plans.flatMap((plan) => plan.rebinds),
		settings,
	);
	const apply = function* (judge: Judge): Work<Outcome<StrictSkinsReport>> {
		yield;
		const changes = applyPlans(document, plans, before, settings);
		if (conflicts.length === 0) return { ...changes, conflicts, deviation: null };
		const deviation = yield* judge(() =>
			compareSnapshots(before, RigSnapshot.sharing(document), { keepsVertexOrder: true }),
		);
		warnOfConflicts(document, deviation, settings);
		return { ...changes, conflicts, deviation };
	};
	return { isLossy: conflicts.length > 0, apply };
}

function applyPlans(
	document: Document,
	plans: GroupPlan[],
	before: RigSnapshot,
	settings: Settings,
): Omit<Outcome<StrictSkinsReport>, 'conflicts' | 'deviation'> {
	const skinsBefore = document.getRoot().listSkins().length;
	const sampler = new FitSampler(before, FIT_POSES);
	const rewrites = plans.flatMap(({ pose, rebinds }) =>
		rebinds.map((plan): [Skin, SkinRewrite] => [
			plan.source.skin,
			{ slots: plan.slots, known: plan.source.primitives, moves: listMoves(plan, pose, sampler, settings) },
		]),
	);
	rewriteMeshes(document, new Map(rewrites));
	const maker = new NodeMaker(document);
	const objectsMoved = plans.reduce((sum, { skin }) => sum + joinSkins(maker, skin), 0);
	if (plans.length > 0) document.createExtension(KHRSkinStrict);

	return {
		skinsBefore,
		skinsAfter: document.getRoot().listSkins().length,
		jointsAdded: plans.reduce((sum, { skin }) => sum + skin.matrices.length, -before.joints.size),
		helpersAdded: plans.reduce((sum, { skin }) => sum + skin.helperParents.length, 0),
		objectsMoved,
		primitivesRebound: plans.flatMap((plan) => plan.rebinds).reduce((sum, { moved }) => sum + moved.size, 0),
	};
}

function listConflicts(rebinds: RebindPlan[], settings: Settings): string[] {
	const conflicted = rebinds.filter(({ conflicts }) => conflicts.size > 0);
	const labels = conflicted.flatMap(({ source, conflicts }) =>
		[...conflicts].map((each) => source.primitives.get(each)?.label ?? ''),
	);
	const meshes = [...new Set(labels)];
	if (meshes.length === 0 || settings.conflicts !== 'fail') return meshes;
	const exact = settings.bindPose === 'rest' ? option('bindPose', 'keep') : option('conflicts', 'helpers');
	const reason = phrase`bind conflict: ${quoteAll(meshes)} cannot be rebound exactly, because the bind poses differ. ${exact} is exact; ${option('conflicts', 'rebind')} measures the error.`;
	throw new RigError('BIND_CONFLICT', reason, { pointer: conflicted[0].source.pointer });
}

function warnOfConflicts(document: Document, deviation: Deviation, settings: Settings): void {
	const [cause, advice] =
		settings.bindPose === 'rest'
			? ['The rest pose is not the bind pose', undefined]
			: ['Bind conflict', phrase`${option('conflicts', 'helpers')} is exact, at the cost of more joints.`];
	warnOfDeviation(document, deviation, cause, advice);
}
