// What each step did, in a line or a few.

import { groupBy } from '../../extensions/util/collections.js';
import { listAll, pluralize, quote, quoteAll } from '../../extensions/util/text.js';
import type { AddClipsReport } from '../../transforms/animation/add-clips.js';
import type { BakePoseReport } from '../../transforms/animation/pose-options.js';
import type { TravelReport } from '../../transforms/animation/travel/options.js';
import type { BakeArticulationsReport } from '../../transforms/articulation/bake-articulations.js';
import type { MatchMethod } from '../../transforms/avatar/matching/bone-tree.js';
import type { MergeAvatarReport } from '../../transforms/avatar/merge-avatar.js';
import type { MergedContent } from '../../transforms/avatar/merge-content.js';
import { type Deviation, EXACT } from '../../transforms/measure/deviation.js';
import { describeOutcome } from '../../transforms/measure/gate.js';
import type { RetargetedSource, RetargetReport } from '../../transforms/retarget/retarget.js';
import type { RetargetedClip, RetargetedRig } from '../../transforms/retarget/transfer-clips.js';
import type { VrmAnimationReport } from '../../transforms/retarget/vrm/create-vrm-animation.js';
import { quoteClip } from '../../transforms/rig/select-clips.js';
import type { SortWeightsReport } from '../../transforms/skin/sort-weights.js';
import type { StrictSkinsReport } from '../../transforms/skin/strict-skins.js';
import type { Reports, SplitReport } from '../jobs/reports.js';
import { summariseGround, summariseLoop, summariseMirror } from './clip-summaries.js';
import { summariseFit } from './fit-summary.js';
import { summariseOptimize } from './optimize-summary.js';
import { summariseApply, summarisePrune, summariseRename, summariseRest } from './skeleton-summaries.js';

type Summariser<Report> = (report: Report, all: Partial<Reports>) => string | string[];

const SUMMARISERS: { [Name in keyof Reports]: Summariser<Reports[Name]> } = {
	mergeAvatar: summariseMerge,
	// Each repair is a warning.
	repairRig: () => [],
	bakeArticulations: summariseBake,
	strictSkins: summariseStrict,
	sortWeights: summariseWeights,
	buildRig: summariseBuild,
	bakePose: summarisePose,
	addClips: summariseAddedClips,
	extractClips: ({ clips }) => `clips: extracted ${listAll(clips.map(quoteClip))}`,
	removeClips: ({ clips }) => `clips: removed ${listAll(clips.map(quoteClip))}`,
	renameClip: ({ clips }) => `clips: renamed to ${quoteAll(clips)}`,
	trimClips: ({ clips }) => `clips: trimmed ${listAll(clips.map(quoteClip))}`,
	inPlaceClips: (report) => summariseTravel(report, 'removed'),
	rootMotionClips: (report) => summariseTravel(report, 'moved to the root'),
	mirrorClips: summariseMirror,
	groundClips: summariseGround,
	loopClips: summariseLoop,
	retarget: summariseRetarget,
	createVrmAnimation: summariseVrmAnimation,
	applyTransforms: summariseApply,
	pruneJoints: summarisePrune,
	renameJoints: summariseRename,
	setRestPose: summariseRest,
	splitAvatar: summariseSplit,
	writeCatalog: ({ skeletons, items, slots, clipFiles }) =>
		`catalog: ${pluralize(skeletons, 'skeleton')}, ${pluralize(items, 'item')}, ${pluralize(slots, 'slot')}, ${pluralize(clipFiles, 'clip file')}`,
	fitGarment: summariseFit,
	optimizeRig: summariseOptimize,
	// They are in the table of `optimizeRig`.
	fileBytes: () => [],
};

/** In the order in which the steps ran. */
export function summarise(reports: Partial<Reports>): string[] {
	return Object.entries(reports).flatMap(([name, report]) =>
		(SUMMARISERS[name as keyof Reports] as Summariser<unknown>)(report, reports),
	);
}

const METHODS: Record<MatchMethod, string> = {
	map: 'by the bone map',
	name: 'by name',
	humanoid: 'by humanoid role',
	position: 'by position',
	shape: 'by chain shape',
};

function summariseMatches(matches: MergedContent['matches']): string {
	const groups = [...groupBy(matches, ({ by }) => by)];
	const counts = groups.map(([by, { length }]) => `${length} ${METHODS[by]}`);
	return `${pluralize(matches.length, 'bone')} matched${groups.length === 1 ? ` ${METHODS[groups[0][0]]}` : `: ${counts.join(', ')}`}`;
}

function summariseContent(content: MergedContent): string[] {
	const { name, matches, offset, moved, grafted, scale, clipsJoined, renamed } = content;
	const details = [
		matches.length > 0 && summariseMatches(matches),
		moved > 0 && `moved by up to ${Number(moved.toPrecision(3))} units onto the body's bones`,
		offset && `joints up to ${Number(offset.distance.toPrecision(3))} units from the body's`,
		scale !== 1 && `scaled by ${Number(scale.toPrecision(6))}`,
		grafted.length > 0 && `added the bones ${quoteAll(grafted)}`,
		clipsJoined.length > 0 && `joined the clips ${quoteAll(clipsJoined)}`,
		...renamed.map(({ kind, from, to }) => `${kind} ${quote(from)} is now ${quote(to)}`),
	].filter(Boolean);
	const respelled = matches
		.filter(({ from, to }) => from !== to)
		.map(({ from, to, by }) => `  ${quote(from)} -> ${quote(to)}${by === 'name' ? '' : ` (${METHODS[by]})`}`);
	return [`merge: added ${name}${details.length > 0 ? ` (${details.join('; ')})` : ''}`, ...respelled];
}

function summariseMerge({
	contents,
	hiddenIds,
	maskedMaterials,
	trianglesRemoved,
	meshesMorphed,
	duplicates: { images, materials },
}: MergeAvatarReport): string[] {
	const repeats = [images > 0 && pluralize(images, 'image'), materials > 0 && pluralize(materials, 'material')].filter(
		Boolean,
	);
	const hiding = [
		trianglesRemoved > 0 && `removed ${pluralize(trianglesRemoved, 'triangle')}`,
		maskedMaterials.length > 0 && `masked ${quoteAll(maskedMaterials)}`,
	].filter(Boolean);
	return [
		...contents.flatMap(summariseContent),
		...(hiding.length > 0 ? [`merge: hid ${pluralize(hiddenIds.length, 'body part')}: ${hiding.join(', ')}`] : []),
		...(repeats.length > 0 ? [`merge: deduplicated ${repeats.join(' and ')}`] : []),
		...(meshesMorphed > 0 ? [`merge: set morph targets on ${pluralize(meshesMorphed, 'mesh', 'meshes')}`] : []),
	];
}

/** After a merge that was not exact, the word would be taken for the whole build's. */
function describeStep(deviation: Deviation | null, { mergeAvatar }: Partial<Reports>): string {
	const isAfterMisfit = mergeAvatar?.contents.some(({ isExact }) => !isExact);
	return !deviation && isAfterMisfit ? "adds nothing to the merge's error" : describeOutcome(deviation);
}

function summariseBake(
	{ articulations, nodesBaked, nodesAdded, aims, timeline }: BakeArticulationsReport,
	all: Partial<Reports>,
): string[] {
	if (articulations.length === 0) return ['bake: no articulations'];
	const lines = [
		`bake: ${pluralize(articulations.length, 'articulation')} on ${pluralize(nodesBaked, 'node')}, ${pluralize(nodesAdded, 'node')} added; ${describeStep(null, all)}`,
	];
	for (const { articulation, values, degreesLeft } of aims) {
		const stages = Object.entries(values).map(([key, value]) => `${key}=${Number(value.toFixed(4))}`);
		lines.push(`bake: aimed ${quote(articulation)} with ${stages.join(' ')}; ${degreesLeft.toFixed(2)}° off target`);
	}
	if (timeline) {
		const { clip, keys, duration, maxDegrees } = timeline;
		lines.push(
			`bake: clip ${quote(clip)} has ${pluralize(keys, 'key')} over ${Number(duration.toFixed(3))} s, within ${maxDegrees.toFixed(3)}°`,
		);
	}
	return lines;
}

function summariseStrict(
	{ skinsBefore, skinsAfter, jointsAdded, objectsMoved, primitivesRebound, deviation }: StrictSkinsReport,
	all: Partial<Reports>,
): string {
	if (skinsBefore === 0) return 'strict: no skins';
	const changes = [
		skinsBefore === skinsAfter ? pluralize(skinsAfter, 'skin') : `${skinsBefore} skins became ${skinsAfter}`,
		jointsAdded > 0 && `${pluralize(jointsAdded, 'joint')} added`,
		objectsMoved > 0 && `${pluralize(objectsMoved, 'object')} moved off joints`,
		primitivesRebound > 0 && `${pluralize(primitivesRebound, 'primitive')} rebound`,
	];
	return `strict: ${changes.filter(Boolean).join(', ')}; ${describeStep(deviation, all)}`;
}

function summariseWeights(
	{ primitives, primitivesChanged, verticesTrimmed, maxInfluences, primitivesUnmeasured, deviation }: SortWeightsReport,
	all: Partial<Reports>,
): string {
	if (primitives === 0) return 'weights: none';
	const trimmed = verticesTrimmed > 0 ? `, ${pluralize(verticesTrimmed, 'vertex', 'vertices')} trimmed` : '';
	const changes = `${primitivesChanged} of ${pluralize(primitives, 'primitive')} changed${trimmed}`;
	const outcomes = [
		primitivesUnmeasured < primitives && describeStep(deviation, all),
		primitivesUnmeasured > 0 && `not measured on ${pluralize(primitivesUnmeasured, 'primitive')}`,
	].filter(Boolean);
	return `weights: ${changes}, at most ${pluralize(maxInfluences, 'influence')}; ${outcomes.join('; ')}`;
}

/** The figure of one lossy step stands in its own line. */
function summariseBuild({ deviation }: Reports['buildRig'], { strictSkins, sortWeights }: Partial<Reports>): string[] {
	if (!deviation || !strictSkins?.deviation || !sortWeights?.deviation || deviation.maxRelative <= EXACT) return [];
	return [`together: ${describeOutcome(deviation)}`];
}

function summarisePose({ clip, time, nodesPosed, tracksAdded, meshesFrozen }: BakePoseReport): string {
	const changes = [
		`${pluralize(nodesPosed, 'node')} posed`,
		tracksAdded > 0 && `${pluralize(tracksAdded, 'track')} added to keep the clips as they were`,
		meshesFrozen > 0 && `${pluralize(meshesFrozen, 'mesh', 'meshes')} made static`,
	];
	return `pose: ${clip === null ? 'the rest pose' : `${quote(clip)} at ${Number(time.toFixed(4))} s`}: ${changes.filter(Boolean).join(', ')}`;
}

function summariseAddedClips({ clips }: AddClipsReport): string[] {
	return clips.map(({ name, from, channels }) => {
		const before = name === from ? '' : ` (was ${quote(from)})`;
		return `clips: added ${quote(name)}${before}, ${pluralize(channels, 'channel')}`;
	});
}

function summariseTravel({ hips, clips }: TravelReport, done: string): string[] {
	return clips.map(({ name, distance, degrees, shift }) => {
		const centered = shift ? `; start moved by ${Number(shift.toFixed(4))} units to the rest position` : '';
		const turn = degrees === undefined ? '' : ` and ${Number(degrees.toFixed(1))}° of its turn`;
		return `clips: ${quoteClip(name)}: ${Number(distance.toFixed(4))} units of horizontal movement of ${hips ? quote(hips) : 'the hips'}${turn} ${done}${centered}`;
	});
}

const FLOORS: Record<RetargetedRig['floorFrom'], string> = {
	'rest-pose': 'where it stands at rest',
	clips: 'where its feet stand in its clips',
	origin: 'the height of its origin',
	'lowest-point': 'the lowest that its feet get',
	option: 'as given',
};

const REFERENCES: Record<RetargetedRig['referenceFrom'], string> = {
	'bind-pose': 'its bind pose',
	'rest-pose': 'its rest pose',
	'other-rig': "the other file's pose of the same skeleton",
	'pose-clip': 'the clip that is named as a pose',
	'zero-rotations': 'its pose with no rotations',
	guess: 'a guessed pose',
};

function summariseRetarget(report: RetargetReport): string[] {
	if (!report.sources) return summariseSource(report);
	return report.sources.flatMap((each) => [`retarget: from ${each.file}`, ...summariseSource(each)]);
}

const roundLength = (value: number) => Number(value.toPrecision(4));

function describeRig(role: string, { floor, floorFrom, referenceFrom }: RetargetedRig): string {
	return `the ${role}'s floor is at ${floor}, ${FLOORS[floorFrom]}; rotations are measured from ${REFERENCES[referenceFrom]}`;
}

function describeClip({ name, keys, duration, feet }: RetargetedClip): string {
	const planted = feet
		? `; feet planted, with the stride scaled by ${feet.stride.toFixed(2)} and the legs turned by up to ${feet.bent.toFixed(1)}°`
		: '';
	return `${quote(name)}, ${pluralize(keys, 'key')} over ${Number(duration.toFixed(3))} s${planted}`;
}

function summariseSource({ clips, bones, scale, source, target, map }: RetargetedSource): string[] {
	const chains = Object.keys(map.chains ?? {}).filter((name) => map.chains?.[name]);
	const legs = `leg lengths of ${roundLength(source.legLength)} and ${roundLength(target.legLength)}`;
	const rigs = [
		`${pluralize(bones, 'bone')} matched; lengths are scaled by ${roundLength(scale)}, for ${legs}`,
		...(chains.length > 0 ? [`paired ${pluralize(chains.length, 'chain')}: ${quoteAll(chains)}`] : []),
		describeRig('source', source),
		describeRig('target', target),
	];
	return [...(bones > 0 ? rigs : []), ...clips.map((clip) => `added ${describeClip(clip)}`)].map(
		(line) => `retarget: ${line}`,
	);
}

function summariseVrmAnimation({ clips, bones, scale, source }: VrmAnimationReport): string[] {
	return [
		`a VRM animation of ${pluralize(bones, 'bone')}${scale === 1 ? '' : `, with lengths scaled by ${roundLength(scale)}`}`,
		...(source ? [describeRig('source', source)] : []),
		...clips.map((clip) => `extracted ${describeClip(clip)}`),
	].map((line) => `clips: ${line}`);
}

function summariseSplit({ contents }: SplitReport): string[] {
	return contents.map(
		({ name, file, hides }) =>
			`split: ${quote(name)} is ${file}${hides.length > 0 ? `, and hides ${hides.join(', ')}` : ''}`,
	);
}
