// The step `retarget`. Each source's bones are matched to the target's, as a humanoid's or by chains. For humanoids,
// both reference poses are found, and each bone takes its partner's world rotation relative to that pose, as
// transfer.ts describes. The tracks of all sources are planned before any clip is added.
import type { Animation, Document, Node, Transform } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { option, phrase } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { NamePool, quote } from '../../extensions/util/text.js';
import { listClipNames, nameAddedClips, nameOwnClips } from '../animation/name-clips.js';
import { aBoolean, aDocument, aNumber, listOf, type OptionSchemas } from '../base/options.js';
import { aboutFile, type Diagnosed, defineTransform, fileOf, type Outcome, type Reporting } from '../base/transform.js';
import type { Work } from '../base/work.js';
import { mapWork } from '../base/work.js';
import type { BoneMap } from '../bones/bone-names.js';
import { SinkingMeter } from '../limbs/sinking.js';
import { CLIP_SELECTION, type ClipSelection, selectInSources } from '../rig/select-clips.js';
import { RigSnapshot } from '../rig/snapshot.js';
import { type Match, matchRigs } from './chains/match-rigs.js';
import { planCreature } from './chains/plan-creature.js';
import { aHumanoidOrBoneMap, type FoundMap, type HumanoidMap, requireBones } from './humanoid-map.js';
import { findReferences } from './reference-pose.js';
import { Stance } from './stance.js';
import { Transfer } from './transfer.js';
import {
	addPlannedClip,
	bodyOf,
	describeRig,
	type PlannedClip,
	planWithoutBody,
	type RetargetedClip,
	type RetargetedRig,
	transferClips,
} from './transfer-clips.js';
import { findFaceNodes, lacksBody, listFaceNodes } from './vrm/animation-block.js';
import { playFace } from './vrm/play-face.js';

export interface RetargetOptions extends ClipSelection, Reporting<RetargetReport> {
	/** The rig that has the clips. It is not changed. */
	source?: Document;
	/** Several rigs, instead of `source`. Their clips are named as in `addClips`. */
	sources?: Document[];
	/** Names bones that are not detected. Give an edited `map` from a report, or pairs of source and target names. */
	boneMap?: HumanoidMap | BoneMap;
	/** Keeps the feet planted whenever the source's are, by adjusting the stride and bending the legs. */
	lockFeet?: boolean;
	/** Keeps the hands together wherever the source's are, as on a two-handed grip, by bending the arms. */
	lockHands?: boolean;
	/** The height of the source's floor, in the units of its world. By default it is where the source's feet stand. */
	floor?: number;
	/** Names every clip after the source's file. By default, only unnamed clips are. */
	nameFromFile?: boolean;
}

const OPTIONS: OptionSchemas<RetargetOptions> = {
	...CLIP_SELECTION,
	source: aDocument,
	sources: listOf(aDocument),
	boneMap: aHumanoidOrBoneMap,
	lockFeet: aBoolean,
	lockHands: aBoolean,
	floor: aNumber(),
	nameFromFile: aBoolean,
};

/** The result for one source. */
export interface RetargetedSource {
	/** Where it was read from, if that is known. */
	file?: string;
	/** The clips that were added to the target. */
	clips: RetargetedClip[];
	/**
	 * The number of target bones that follow a source bone. If it is 0, as for a VRM animation of the face only, the rigs
	 * are not measured.
	 */
	bones: number;
	/** The factor from the source's lengths to the target's, which is the ratio of their leg lengths. */
	scale: number;
	/** What was measured on the source rig. */
	source: RetargetedRig;
	/** What was measured on the target rig. */
	target: RetargetedRig;
	/** The bones and chains that were used. Edit it and pass it as `boneMap` to correct them. */
	map: FoundMap;
}

/** With several sources, `clips` has those of all, and the other members are the first source's. */
export interface RetargetReport extends Omit<RetargetedSource, 'file'>, Diagnosed {
	/** With the option `sources`: the result for each source that has any of the selected clips. */
	sources?: RetargetedSource[];
}

/**
 * Transfers clips to a humanoid or a creature from other rigs, whatever their bone names, axes, bind poses, facing,
 * units and heights. The target keeps its bone lengths, its bind pose and its own clips. A VRM also gets the
 * expressions and gaze of a VRM animation.
 *
 * @example
 * ```ts
 * await avatar.transform(retarget({ source: await io.read('library.glb'), clips: ['Walk'], lockFeet: true }));
 * await avatar.transform(retarget({ sources: [await io.read('run.fbx'), await io.read('wave.bvh')] }));
 * ```
 */
export function retarget(options: RetargetOptions): Transform {
	return defineTransform('retarget', OPTIONS, options, run);
}

interface Plan {
	clips: PlannedClip[];
	taken: Omit<RetargetedSource, 'file' | 'clips'>;
}

function* run(document: Document, options: RetargetOptions): Work<Outcome<RetargetReport>> {
	const chosen = selectInSources(listSources(options), options.clips);
	// All are planned before any is added, since the target's clips have a say in its floor.
	const plans = yield* mapWork(chosen, ({ source, clips }) =>
		aboutFile(document, options.sources && fileOf(source), plan(document, source, clips, options)),
	);
	const names = options.sources
		? nameAddedClips(document, chosen, options.nameFromFile)
		: [claimNames(document, nameOwnClips(chosen[0], options.nameFromFile))];
	const added = plans.map(({ clips, taken }, index) => ({
		file: fileOf(chosen[index].source),
		clips: clips.map((clip, at) => addPlannedClip(document, names[index][at], clip)),
		...taken,
	}));
	warnOfSinking(
		document,
		plans.flatMap(({ clips }) => clips),
	);
	return { clips: added.flatMap(({ clips }) => clips), ...plans[0].taken, ...(options.sources && { sources: added }) };
}

/** The planned clips are by now the document's last. */
function warnOfSinking(document: Document, planned: readonly PlannedClip[]): void {
	const walker = planned.find((clip) => clip.walker)?.walker;
	if (!walker) return;
	const model = RigSnapshot.sharing(document);
	const meter = new SinkingMeter(model, walker);
	for (const [index, clip] of model.clips.slice(-planned.length).entries())
		if (planned[index].walker) meter.measure(clip, clip.name || String(model.clips.indexOf(clip)));
	meter.remark(document);
}

function listSources({ source, sources }: RetargetOptions): Document[] {
	if (source && sources)
		throw new RigError('USAGE', phrase`retarget takes ${option('source')} or ${option('sources')}, not both.`);
	const all = source ? [source] : (sources ?? []);
	if (all.length === 0) throw new RigError('USAGE', phrase`retarget needs ${option('source')}.`);
	return all;
}

function* plan(document: Document, source: Document, animations: Animation[], options: RetargetOptions): Work<Plan> {
	const match = matchRigs(source, document, options.boneMap);
	if (match.creatures) {
		const { clips, ...taken } = yield* planCreature(match.creatures, match.chains, animations, options);
		return { clips, taken: { ...taken, map: match.map } };
	}
	const face = findFaceNodes(source);
	const apart = new Set(listFaceNodes(face));
	const planned = lacksBody(source)
		? planNoBones(match, animations)
		: yield* planBones(match, animations, apart, options);
	if (apart.size > 0) playFace(document, face, planned.clips);
	if (planned.clips.some(({ tracks }) => tracks.length === 0))
		throw new RigError('USAGE', 'a clip has only expressions or a gaze, and the target can show none of them.', {
			file: fileOf(source),
		});
	return planned;
}

function planNoBones({ map }: Match, animations: Animation[]): Plan {
	const none = (): RetargetedRig => ({ legLength: 0, floor: 0, floorFrom: 'origin', referenceFrom: 'rest-pose' });
	const taken = { bones: 0, scale: 1, source: none(), target: none(), map };
	return { clips: planWithoutBody(animations), taken };
}

/** For two humanoids. */
export function transferOf({ rigs, chains }: Match, floor?: number): Transfer {
	requireBones(rigs);
	const bodies = rigs.map(bodyOf);
	const [from, to] = findReferences([bodies[0], bodies[1]]).map(
		(reference, side) => new Stance(bodies[side], reference),
	);
	return new Transfer(from, to, floor, chains);
}

function* planBones(match: Match, animations: Animation[], apart: Set<Node>, options: RetargetOptions): Work<Plan> {
	const transfer = transferOf(match, options.floor);
	const clips = yield* transferClips(transfer, animations, { ...options, apart });
	const floor = { ...transfer.floors.target, ...(options.lockFeet && { height: transfer.walkers.target.floor }) };
	const taken = {
		bones: transfer.drives.size,
		scale: transfer.scale,
		source: describeRig(transfer.source, transfer.floors.source),
		target: describeRig(transfer.target, floor),
		map: match.map,
	};
	return { clips, taken };
}

function claimNames(document: Document, wantedNames: readonly string[]): string[] {
	const pool = new NamePool(listClipNames(document));
	return wantedNames.map((wanted) => {
		const name = wanted && pool.claim(wanted);
		if (name !== wanted)
			warn(document, 'CLIP_RENAMED', `The target has a clip named ${quote(wanted)}, so the new one is ${quote(name)}.`);
		return name;
	});
}
