// The main job: merge, repair, bake, strict and weights, in that order.
//
// Each step checks before it changes anything, but a later one can refuse a document that an earlier one has changed.
// So `buildRig` keeps a savepoint to go back to. A job owns its document and throws it away on a refusal, and skips that.
import type { Document, Transform } from '@gltf-transform/core';
import * as v from 'valibot';
import {
	BAKE_OPTIONS,
	type BakeArticulationsOptions,
	type BakeArticulationsReport,
	bakeArticulations,
} from '../articulation/bake-articulations.js';
import { HidingCache } from '../avatar/hiding-cache.js';
import {
	MERGE_OPTIONS,
	type MergeAvatarOptions,
	type MergeAvatarReport,
	mergeAvatarWith,
} from '../avatar/merge-avatar.js';
import { aFunction, type OptionSchemas, optionsOf } from '../base/options.js';
import { undoingOnFailure } from '../base/savepoint.js';
import { taskOf, type Watching } from '../base/task.js';
import { type Diagnosed, defineTransform, type Outcome, type Reporting } from '../base/transform.js';
import { compareSnapshots, type Deviation } from '../measure/deviation.js';
import { GATE_OPTIONS, type Gated, refuseDeviation, withoutSavepoints } from '../measure/gate.js';
import { type RepairRigReport, repairRig } from '../repair/repair-rig.js';
import { RigSnapshot } from '../rig/snapshot.js';
import { type SortWeightsOptions, type SortWeightsReport, sortWeights, WEIGHTS_OPTIONS } from '../skin/sort-weights.js';
import { STRICT_OPTIONS, type StrictSkinsOptions, type StrictSkinsReport, strictSkins } from '../skin/strict-skins.js';

/** The build's own `signal` and `onProgress` serve its steps. */
type StepOptions<Options> = Omit<Options, keyof Watching>;

export interface BuildRigOptions extends Omit<MergeAvatarOptions, 'onReport'>, Gated, Reporting<BuildRigReport> {
	/** The options of `bakeArticulations`, or false to leave the articulations as they are. */
	bake?: StepOptions<BakeArticulationsOptions> | boolean;
	/** The options of `strictSkins`, or false to leave the skins as they are. */
	strict?: StepOptions<StrictSkinsOptions> | boolean;
	/** The options of `sortWeights`, or false to leave the weights as they are. */
	weights?: StepOptions<SortWeightsOptions> | boolean;
}

/** The report of each step that ran, by the name of its transform. */
export interface BuildSteps {
	/** The report of merging. */
	mergeAvatar: MergeAvatarReport;
	/** The report of repairing validator errors. */
	repairRig: RepairRigReport;
	/** The report of baking, unless `bake` is false. */
	bakeArticulations?: BakeArticulationsReport;
	/** The report of making the skins strict, unless `strict` is false. */
	strictSkins?: StrictSkinsReport;
	/** The report of sorting the weights, unless `weights` is false. */
	sortWeights?: SortWeightsReport;
}

export interface BuildRigReport extends Diagnosed {
	/** The report of each step that ran. */
	steps: BuildSteps;
	/** The combined deviation of the lossy steps, or null if every step was exact. */
	deviation: Deviation | null;
}

function stepOptions(schemas: v.ObjectEntries): v.GenericSchema {
	const options = optionsOf({ ...schemas, onReport: aFunction });
	return v.lazy((given) => (typeof given === 'boolean' ? v.boolean() : options));
}

const OPTIONS: OptionSchemas<BuildRigOptions> = {
	...MERGE_OPTIONS,
	...GATE_OPTIONS,
	bake: stepOptions(BAKE_OPTIONS),
	strict: stepOptions(STRICT_OPTIONS),
	weights: stepOptions(WEIGHTS_OPTIONS),
};

/**
 * Does what `gltf-rig build` does, with the same output: merges the contents into the document, repairs validator
 * errors, bakes articulations, makes the skins strict and sorts the weights. `maxDeviation` applies to each lossy step,
 * and to all of them together. If any step throws, the document is unchanged.
 *
 * @example
 * ```ts
 * const [avatar, coat] = [await io.read('body.glb'), await io.read('coat.glb')];
 * await avatar.transform(buildRig({ contents: [coat], encoder: sharp, weights: { limit: 4 }, maxDeviation: 1e-3 }));
 * await io.write('avatar.glb', avatar);
 * ```
 */
export function buildRig(options: BuildRigOptions = {}): Transform {
	return defineTransform('buildRig', OPTIONS, options, async (document, given) => {
		const outcome = await undoingOnFailure(document, () => runSteps(document, given, {}));
		// A step's own listener hears only of work that stays.
		for (const [name, report] of Object.entries(outcome.steps))
			callStepListener(given, name as keyof BuildSteps, report);
		return outcome;
	});
}

export interface BuildHooks {
	/** Shared by the outfits of a wardrobe. */
	hidingCache?: HidingCache;
	/** Called after each step, so that a build which is refused later has still reported the earlier ones. */
	onStep?<Name extends keyof BuildSteps>(name: Name, report: NonNullable<BuildSteps[Name]>): void;
}

/** As `buildRig`, for a caller that has no use for the document after a refusal. */
export function buildRigInPlace(options: BuildRigOptions, hooks: BuildHooks): Transform {
	return defineTransform('buildRig', OPTIONS, options, (document, given) => runSteps(document, given, hooks));
}

function optionsOfStep<Options extends object>(given: Options | boolean | undefined): Options {
	return typeof given === 'object' ? given : ({} as Options);
}

function callStepListener(options: BuildRigOptions, name: keyof BuildSteps, report: Diagnosed): void {
	const steps = { bakeArticulations: options.bake, strictSkins: options.strict, sortWeights: options.weights };
	optionsOfStep<Reporting<never>>(steps[name as keyof typeof steps]).onReport?.(report as never);
}

async function runSteps(
	document: Document,
	{ bake, strict, weights, maxDeviation, onReport: _, ...merge }: BuildRigOptions,
	{ hidingCache = new HidingCache(), onStep }: BuildHooks,
): Promise<Outcome<BuildRigReport>> {
	const steps = {} as BuildSteps;
	const reporting = <Name extends keyof BuildSteps>(name: Name) => ({
		onReport(report: NonNullable<BuildSteps[Name]>): void {
			steps[name] = report;
			onStep?.(name, report);
		},
	});
	const gated = <Options extends Gated>(given: Options | boolean | undefined): Options => {
		const options = optionsOfStep(given);
		const bounds = [maxDeviation, options.maxDeviation].filter((bound) => bound !== undefined);
		return bounds.length > 0 ? { ...options, maxDeviation: Math.min(...bounds) } : options;
	};

	await mergeAvatarWith({ ...merge, ...reporting('mergeAvatar') }, hidingCache)(document);
	await repairRig(reporting('repairRig'))(document);
	if (bake !== false) await bakeArticulations({ ...optionsOfStep(bake), ...reporting('bakeArticulations') })(document);
	const before = strict !== false && weights !== false ? RigSnapshot.sharing(document) : undefined;
	await withoutSavepoints(document, async () => {
		if (strict !== false) await strictSkins({ ...gated(strict), ...reporting('strictSkins') })(document);
		if (weights !== false) await sortWeights({ ...gated(weights), ...reporting('sortWeights') })(document);
	});

	const [rebound, trimmed] = [steps.strictSkins?.deviation, steps.sortWeights?.deviation];
	if (!before || !rebound || !trimmed) return { steps, deviation: rebound ?? trimmed ?? null };
	// Two lossy steps that each pass the gate may not pass it together.
	const deviation = await taskOf(document).run(
		compareSnapshots(before, RigSnapshot.sharing(document), { keepsVertexOrder: true }),
	);
	refuseDeviation(deviation, maxDeviation);
	return { steps, deviation };
}
