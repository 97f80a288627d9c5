// Copies clips between files of one skeleton. Each source is planned first, which binds its channels to the model's
// nodes and finds the conversion of units and axes. The keys are then copied through that conversion, and morph weights
// are reordered by their targets' names.
import type { Accessor, Animation, Document, Node, Transform } from '@gltf-transform/core';
import { logDiagnostic } from '../../extensions/diagnostics/diagnostic.js';
import { inFile, RigError } from '../../extensions/diagnostics/rig-error.js';
import { nearestNames, quote, quoteAll } from '../../extensions/util/text.js';
import { aBoolean, aDocument, listOf, type OptionSchemas, required } from '../base/options.js';
import { type Diagnosed, defineTransform, fileOf, type Outcome, type Reporting } from '../base/transform.js';
import { inStage, mapWork, type Work } from '../base/work.js';
import { aBoneMap, type BoneMap, findIdleKeys } from '../bones/bone-names.js';
import { addTrack, createTimes } from '../edit/channels.js';
import { curveOf, type TrackPath } from '../rig/clip.js';
import { CLIP_SELECTION, type ClipSelection, selectInSources } from '../rig/select-clips.js';
import { reorderWeights, targetNamesOf } from './bind-clips.js';
import type { ClipConversion } from './describe-conversion.js';
import { nameAddedClips } from './name-clips.js';
import { type Binding, planSource, type SourcePlan } from './plan-clips.js';

export interface AddClipsOptions extends ClipSelection, Reporting<AddClipsReport> {
	/** The documents that have the clips. They are not changed. */
	sources: Document[];
	/** Maps bones of the sources to bones of the model, where their names do not match. */
	boneMap?: BoneMap;
	/** Set it to false to copy the keys without converting their units and axes. Default: true. */
	convert?: boolean;
}

const OPTIONS: OptionSchemas<AddClipsOptions> = {
	...CLIP_SELECTION,
	sources: required(listOf(aDocument)),
	boneMap: aBoneMap,
	convert: aBoolean,
};

export interface AddClipsReport extends Diagnosed {
	/** The added clips. `from` is a clip's name in its source, and `conversion` is present if its keys were converted. */
	clips: { name: string; from: string; channels: number; conversion?: ClipConversion }[];
}

/**
 * Adds the clips of other documents with the same skeleton, bound by bone name. Morph tracks bind by the names of
 * the mesh and its targets. Keys are converted to the model's unit, up axis and armature. For another skeleton, use
 * `retarget`.
 *
 * @example
 * ```ts
 * await hero.transform(addClips({ sources: [await io.read('walk.glb'), await io.read('run.glb')] }));
 * ```
 */
export function addClips(options: AddClipsOptions): Transform {
	return defineTransform('addClips', OPTIONS, options, add);
}

function* add(
	document: Document,
	{ sources, clips: selectors = [], boneMap, convert }: AddClipsOptions,
): Work<Outcome<AddClipsReport>> {
	const chosen = selectInSources(sources, selectors);
	checkBoneMap(sources, boneMap);
	const plans = yield* inStage(
		'matching clips',
		mapWork(chosen, function* ({ source, clips }) {
			try {
				return yield* planSource(document, source, clips, { boneMap, convert });
			} catch (error) {
				throw inFile(error, fileOf(source));
			}
		}),
	);

	const names = nameAddedClips(document, chosen);
	const report: Outcome<AddClipsReport> = { clips: [] };
	for (const [index, plan] of plans.entries()) {
		const { clips, conversion, diagnostics } = plan;
		for (const diagnostic of diagnostics) logDiagnostic(document, diagnostic);
		const inputs = new Map<Accessor | null | undefined, Accessor>();
		for (const [at, { clip, bindings, made }] of clips.entries()) {
			yield (index + at / clips.length) / plans.length;
			const [from, name] = [clip.getName(), names[index][at]];
			const copy = document.createAnimation(name).setExtras(structuredClone(clip.getExtras()));
			for (const binding of bindings) copyChannel(document, copy, binding, plan, inputs);
			for (const track of made) addTrack(document, copy, { ...track, times: createTimes(document, track.times) });
			report.clips.push({ name, from, channels: bindings.length + made.length, ...(conversion && { conversion }) });
		}
	}
	return report;
}

function checkBoneMap(sources: Document[], boneMap: BoneMap = {}): void {
	const { idle: unknown, names } = findIdleKeys(sources, boneMap);
	if (unknown.length === 0) return;
	throw new RigError(
		'UNKNOWN_NAME',
		`the bone map has ${quoteAll(unknown)}, which no clip file has. The nearest to ${quote(unknown[0])} are: ${quoteAll(nearestNames(unknown[0], [...names]))}.`,
	);
}

function copyChannel(
	document: Document,
	clip: Animation,
	{ channel, node }: Binding,
	{ pair, converter }: SourcePlan,
	inputs: Map<Accessor | null | undefined, Accessor>,
): void {
	const [sampler, path] = [channel.getSampler(), channel.getTargetPath() as TrackPath];
	const curve = curveOf(sampler, path === 'rotation');
	if (!sampler || !curve) return;
	const times = inputs.get(sampler.getInput()) ?? createTimes(document, curve.times);
	inputs.set(sampler.getInput(), times);
	const from = channel.getTargetNode() as Node;
	const values =
		path === 'weights'
			? reorderWeights(curve, targetNamesOf(from), node)
			: (converter?.convert(pair.source.rig.indexOf(from), path, curve) ?? curve.values);
	const copy = addTrack(document, clip, { node, path, times, values, interpolation: curve.interpolation });
	copy.setExtras(structuredClone(channel.getExtras())).getSampler()?.setExtras(structuredClone(sampler.getExtras()));
}
