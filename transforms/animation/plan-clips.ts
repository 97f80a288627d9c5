// What one file's clips will become in the model, and what there is to say about that. It changes nothing.
import type { Animation, AnimationChannel, Document, Node } from '@gltf-transform/core';
import type { DiagnosticCode } from '../../extensions/diagnostics/codes.js';
import { createDiagnostic, type Diagnostic } from '../../extensions/diagnostics/diagnostic.js';
import { option, type Phrase, phrase, step } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { pluralize, quote, quoteAll } from '../../extensions/util/text.js';
import { fileOf } from '../base/transform.js';
import { mapEach, type Work } from '../base/work.js';
import { type BoneMap, boneMapHelp } from '../bones/bone-names.js';
import { isJoint } from '../edit/nodes.js';
import { findMorphed, matchNodes, targetNamesOf } from './bind-clips.js';
import { listRestingOtherwise } from './compare-rests.js';
import { type KeyConverter, type MadeTrack, planConversion } from './convert-keys.js';
import { type ClipConversion, describeConversion, reportConversion } from './describe-conversion.js';
import { KeyBudget } from './fit-keys.js';
import { SkeletonPair } from './skeleton-pair.js';

const USE_RETARGET = phrase`For another skeleton, use ${step('retarget')}.`;

export interface Binding {
	channel: AnimationChannel;
	node: Node;
}

export interface SourcePlan {
	source: Document;
	clips: { clip: Animation; bindings: Binding[]; made: MadeTrack[] }[];
	pair: SkeletonPair;
	converter?: KeyConverter;
	conversion?: ClipConversion;
	diagnostics: Diagnostic[];
}

export function* planSource(
	document: Document,
	source: Document,
	clips: Animation[],
	{ boneMap = {}, convert = true }: { boneMap?: BoneMap; convert?: boolean },
): Work<SourcePlan> {
	const channels = clips.flatMap((clip) => clip.listChannels());
	const matches = matchNodes(source, document, new Set(channels.map((channel) => channel.getTargetNode())), boneMap);
	const pair = new SkeletonPair(source, document, clips, matches);
	const converter = convert ? planConversion(pair) : undefined;
	const { rig } = pair.source;
	const isLeftOut = (node: number) => Object.hasOwn(boneMap, rig.names[node]) && pair.partnerOf(node) < 0;
	const budget = new KeyBudget();
	const nodesFor = (channel: AnimationChannel): Node[] => {
		const matched = matches.get(channel.getTargetNode() as Node);
		return channel.getTargetPath() === 'weights' ? findMorphed(channel, matched, document) : matched ? [matched] : [];
	};
	const planned = yield* mapEach(clips, (clip) => {
		const bindings = clip.listChannels().flatMap((channel) => nodesFor(channel).map((node) => ({ channel, node })));
		// Two instances of one mesh can both find the same nodes, and a clip moves each thing once.
		const isFirst = (binding: Binding) =>
			binding.channel.getTargetPath() !== 'weights' ||
			bindings.find(({ node, channel }) => node === binding.node && channel.getTargetPath() === 'weights') === binding;
		return { clip, bindings: bindings.filter(isFirst), made: converter?.makeTracks(clip, budget, isLeftOut) ?? [] };
	});
	const isAbsorbed = (channel: AnimationChannel) => {
		const node = rig.indexOf(channel.getTargetNode() as Node);
		return channel.getTargetPath() !== 'weights' && converter?.absorbs(node) && !isLeftOut(node);
	};
	const bound = new Set(planned.flatMap(({ bindings }) => bindings.map(({ channel }) => channel)));
	const lost = [
		...new Set(
			channels
				.filter((channel) => !bound.has(channel) && !isAbsorbed(channel))
				.map((channel) => channel.getTargetNode()?.getName() ?? 'no node'),
		),
	];
	if (bound.size === 0 && planned.every(({ made }) => made.length === 0)) {
		const help = boneMapHelp(lost[0] ?? '', document.getRoot().listNodes());
		throw new RigError(
			'UNKNOWN_NAME',
			phrase`the model has none of the nodes that these clips animate: ${quoteAll(lost)}. ${help} ${USE_RETARGET}`,
		);
	}
	const lostTargets = planned
		.flatMap(({ bindings }) => bindings)
		.filter(({ channel }) => channel.getTargetPath() === 'weights')
		.flatMap(({ channel, node }) =>
			targetNamesOf(channel.getTargetNode() as Node).filter((name) => !targetNamesOf(node).includes(name)),
		);
	const bones = [...new Set(channels.flatMap((channel) => channel.getTargetNode() ?? []))].filter(isJoint);
	const isOtherSkeleton = bones.filter((bone) => matches.has(bone)).length < bones.length / 2;
	const conversion = converter && reportConversion(converter);
	const diagnostics: Diagnostic[] = [];
	const addWarning = (code: DiagnosticCode, text: Phrase) =>
		diagnostics.push(createDiagnostic(code, 'warning', text, { file: fileOf(source) }));
	if (lost.length > 0) {
		const finding = `channels are dropped, because the model lacks the nodes that they animate: ${quoteAll(lost)}.`;
		addWarning('CHANNEL_TARGET_MISSING', isOtherSkeleton ? phrase`${finding} ${USE_RETARGET}` : finding);
	}
	if (lostTargets.length > 0)
		addWarning('MORPH_TARGET_MISSING', `the model lacks the morph targets ${quoteAll(new Set(lostTargets))}.`);
	diagnostics.push(...diagnoseSkeleton({ source, pair, converter, conversion }));
	const kept = planned
		.map(({ clip, bindings, made }) => {
			const isReplaced = ({ node, channel }: Binding) =>
				made.some((track) => track.node === node && track.path === channel.getTargetPath());
			return { clip, bindings: bindings.filter((binding) => !isReplaced(binding)), made };
		})
		.filter(({ bindings, made }) => bindings.length + made.length > 0);
	return { source, clips: kept, pair, converter, conversion, diagnostics };
}

function diagnoseSkeleton({
	source,
	pair,
	converter,
	conversion,
}: Omit<SourcePlan, 'clips' | 'diagnostics'>): Diagnostic[] {
	const diagnostics: Diagnostic[] = [];
	const subject = { file: fileOf(source) };
	if (conversion) {
		const text = phrase`${describeConversion(conversion)} To copy the keys as they are, pass ${option('convert', false)}.`;
		diagnostics.push(createDiagnostic('CLIPS_CONVERTED', 'note', text, subject));
	}
	if (converter?.placement.isUpAssumed) {
		const finding = 'its up axis is unclear: its skeleton may be lying down, or have another up axis.';
		const advice = 'If the clips look tilted, export them with their mesh, in the bind pose.';
		diagnostics.push(createDiagnostic('UP_AXIS_ASSUMED', 'warning', `${finding} ${advice}`, subject));
	}
	const otherwise = listRestingOtherwise(pair, converter).map((node) => node.getName());
	if (otherwise.length > 0) {
		const finding = `its rest pose differs from the model's at ${pluralize(otherwise.length, 'bone')}`;
		const doubt = conversion ? ' It may be another skeleton, for which the conversion is a guess.' : '';
		const advice = phrase`If the clips look wrong, use ${step('retarget')}.`;
		const text = phrase`${finding}, such as ${quote(otherwise[0])}.${doubt} ${advice}`;
		diagnostics.push(createDiagnostic('REST_POSE_DIFFERS', 'warning', text, subject));
	}
	return diagnostics;
}
