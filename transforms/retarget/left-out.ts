// Warns of the source's motion that does not reach the target.
import type { Animation, Document } from '@gltf-transform/core';
import { vec3 } from 'gl-matrix';
import type { DiagnosticCode } from '../../extensions/diagnostics/codes.js';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { fileOption, phrase, step } from '../../extensions/diagnostics/phrase.js';
import { listAll, pluralize, quote, quoteAll } from '../../extensions/util/text.js';
import { readBoneName } from '../bones/bone-words.js';
import { type HumanBone, SIDES, SPINE } from '../bones/human-bones.js';
import { isPointerChannel } from '../edit/pointer-channels.js';
import { IDENTITY, invert, largestScale, type Matrix, multiply } from '../math/matrix.js';
import { degreesBetween, rotationOf } from '../math/rotation.js';
import { listSampleTimes } from '../measure/instants.js';
import { type Clip, degreesFrom, reachFrom, type Track } from '../rig/clip.js';
import { Pose } from '../rig/pose.js';
import { varies } from './body.js';
import type { Stance } from './stance.js';
import type { Transfer } from './transfer.js';

/** Less than the error that sampling is allowed. */
const LEAST_DEGREES = 0.1;
/** A bone goes with another while it stays this near to its place on it. An IK solver leaves some play. */
const IN_STEP_DEGREES = 1;
const IN_STEP_OF_HEIGHT = 0.01;
const MOST_INSTANTS = 60;

const formatTurn = (degrees: number): string => `${degrees.toFixed(degrees < 10 ? 1 : 0)}°`;

/** What the clips do to the source's bones, and which of it the target follows. */
class Motion {
	readonly source: Stance;
	readonly followed: Set<number>;
	/** The followed bones and all above them, whose turns are part of theirs. */
	readonly counted: Set<number>;
	/** The nodes that move some vertex. */
	readonly carrying: Set<number>;
	/** By node: the furthest that a clip turns it from its stance, on its parent. */
	readonly turns = new Map<number, number>();
	private readonly copies: Set<number>;
	private readonly rest: Pose;
	private readonly played = new Map<Clip, Pose[]>();

	constructor(
		{ source, drives, parts }: Transfer,
		private readonly clips: readonly Clip[],
	) {
		const { rig } = source;
		this.source = source;
		this.rest = new Pose(rig);
		this.followed = new Set([...drives.values()].flatMap(({ shares }) => shares.map(({ node }) => node)));
		this.counted = new Set(rig.withAncestors(this.followed));
		const rigid = [...rig.nodes.keys()].filter((node) => rig.nodes[node].getMesh() && !rig.nodes[node].getSkin());
		this.carrying = new Set(rig.withAncestors([...parts.source.weighted, ...rigid]));
		this.copies = new Set(parts.source.copies.values());
		for (const clip of clips) for (const track of clip.tracks) if (track.path === 'rotation') this.addTurn(clip, track);
	}

	/** Only tracks that do something count: exporters key every bone's rest values. */
	differs(track: Track): boolean {
		if (track.path === 'weights') return false;
		const rest = this.rest.local(track.node, track.path);
		const noise = 1e-3 * Math.max(1e-2, Math.hypot(...rest));
		return reachFrom(track, rest, noise) > noise;
	}

	namesOf(test: (track: Track, clip: Clip) => boolean): Set<string> {
		const tracks = this.clips.flatMap((clip) => clip.tracks.filter((track) => test(track, clip)));
		return new Set(tracks.map(({ node }) => this.source.rig.labelOf(node)));
	}

	/** Whether a track's motion is also that of bones which are followed. */
	arrivesOtherwise(clip: Clip, track: Track): boolean {
		return this.isBakedControl(clip, track.node) || this.goesWithPartner(clip, track);
	}

	/** A control has been baked into its limb if the knee or the elbow turns, which a solver would otherwise do. */
	private isBakedControl(clip: Clip, node: number): boolean {
		const { side, stem, isControl } = readBoneName(this.source.rig.names[node]);
		if (!isControl || !side || this.carrying.has(node) || this.counted.has(node)) return false;
		const joint = this.source.at(/arm|elbow|hand|wrist/.test(stem) ? `${side}LowerArm` : `${side}LowerLeg`);
		return clip.tracks.some((track) => track.node === joint && track.path === 'rotation' && varies(track));
	}

	/** Whether a helper or a copy only goes with a bone that is followed, as an IK target does with its foot. */
	private goesWithPartner(clip: Clip, { node, path }: Track): boolean {
		const isBareHelper = !this.carrying.has(node) && readBoneName(this.source.rig.names[node]).isHelper;
		if (this.counted.has(node) || !(isBareHelper || this.copies.has(node))) return false;
		const poses = this.posesOf(clip);
		return [...this.followed].some((partner) => {
			const placeIn = (pose: Pose) => multiply(invert(pose.world(partner)) ?? IDENTITY, pose.world(node));
			const first = placeIn(poses[0]);
			const reach = (IN_STEP_OF_HEIGHT * this.source.legLength) / largestScale(poses[0].world(partner));
			const isInStep = (place: Matrix) =>
				path === 'rotation'
					? degreesBetween(rotationOf(place), rotationOf(first)) < IN_STEP_DEGREES
					: vec3.distance([place[12], place[13], place[14]], [first[12], first[13], first[14]]) < reach;
			return poses.every((pose) => isInStep(placeIn(pose)));
		});
	}

	private posesOf(clip: Clip): Pose[] {
		const known = this.played.get(clip);
		if (known) return known;
		// Clips are gone through in order, so only one's poses need be kept.
		this.played.clear();
		const poses = listSampleTimes([clip], MOST_INSTANTS).map((time) => new Pose(this.source.rig).set({ clip, time }));
		this.played.set(clip, poses);
		return poses;
	}

	private addTurn(clip: Clip, track: Track): void {
		const { node } = track;
		// A bone that a clip holds bent, as in a fist, matters only if that shows.
		if (!varies(track) && !(this.carrying.has(node) && this.differs(track))) return;
		const turn = degreesFrom(track, this.source.pose.local(node, 'rotation'));
		if (turn > (this.turns.get(node) ?? LEAST_DEGREES) && !this.arrivesOtherwise(clip, track))
			this.turns.set(node, turn);
	}
}

/** Those that move vertices first, and among each kind the furthest turn. */
function warnOfRotations(document: Document, { source, turns, counted, carrying }: Motion): void {
	const lost = [...turns].filter(([node]) => !counted.has(node)).sort(([, a], [, b]) => b - a);
	if (lost.length === 0) return;
	const list = (bones: [number, number][]) =>
		listAll(bones.map(([node, turn]) => `${quote(source.rig.labelOf(node))} (${formatTurn(turn)})`));
	const weighted = lost.filter(([node]) => carrying.has(node));
	const others = lost.filter(([node]) => !carrying.has(node));
	const lists = [
		...(weighted.length > 0 ? [`These carry weight, and turn by up to: ${list(weighted)}.`] : []),
		...(others.length > 0 ? [`These carry no weight in the source, and turn by up to: ${list(others)}.`] : []),
	];
	warn(document, 'ROTATION_TRACKS_DROPPED', `Rotations of bones with no partner are left out. ${lists.join(' ')}`);
}

/** For each optional bone within a chain that a rig is not known to have, the nodes that lie in its place. */
function listVacancies(stance: Stance): [HumanBone, number[]][] {
	const { rig, humanoid } = stance;
	const top = stance.at(SPINE.findLast((bone) => humanoid.has(bone)) ?? 'hips');
	const fork = rig.commonAncestor(stance.at('leftUpperArm'), stance.at('rightUpperArm'));
	const trunk = fork > top ? [...rig.between(top, fork), fork] : [];
	const places: [HumanBone, number[]][] = [
		['chest', trunk],
		['upperChest', trunk],
		['neck', rig.between(fork, stance.at('head'))],
		...SIDES.map((side): [HumanBone, number[]] => [`${side}Shoulder`, rig.between(fork, stance.at(`${side}UpperArm`))]),
	];
	const taken = new Set(humanoid.values());
	return places
		.filter(([bone]) => !humanoid.has(bone))
		.map(([bone, nodes]) => [bone, nodes.filter((node) => !taken.has(node))]);
}

/** Such a turn reaches the end of its chain, but bends the target at another joint. */
function warnOfVacancies(document: Document, { source, target, drives }: Transfer, { turns, followed }: Motion): void {
	const findings = [
		...listVacancies(source).flatMap(([bone, nodes]) => {
			const node = nodes.find((each) => turns.has(each) && !followed.has(each));
			if (node === undefined || !target.humanoid.has(bone)) return [];
			const turn = formatTurn(turns.get(node) ?? 0);
			return `The source has no ${bone}, yet ${quote(source.rig.labelOf(node))} is in that position and rotates by ${turn}.`;
		}),
		...listVacancies(target).flatMap(([bone, nodes]) => {
			const node = nodes.find((each) => !drives.has(each));
			const turn = turns.get(source.at(bone));
			if (node === undefined || turn === undefined) return [];
			const name = quote(target.rig.labelOf(node));
			return `The target has no ${bone}, so ${name}, which is in that position, loses a rotation of ${formatTurn(turn)}.`;
		}),
	];
	if (findings.length === 0) return;
	const advice = phrase`Save the output of ${step('findHumanoids')}, fill it in, and pass it as ${fileOption('boneMap')}.`;
	warn(document, 'HUMANOID_BONE_UNASSIGNED', phrase`${findings.join(' ')} ${advice}`, { option: 'boneMap' });
}

/** A pointer at a node's whole transform is read as an ordinary channel. The others have no place in another model. */
export function warnOfPointers(document: Document, animations: readonly Animation[]): void {
	const count = animations.flatMap((animation) => animation.listChannels()).filter(isPointerChannel).length;
	if (count === 0) return;
	const subject = pluralize(count, 'channel of KHR_animation_pointer is', 'channels of KHR_animation_pointer are');
	warn(document, 'CHANNEL_WITHOUT_NODE', `${subject} left out.`);
}

export function warnOfLeftOut(document: Document, transfer: Transfer, clips: readonly Clip[]): void {
	const { source } = transfer;
	const motion = new Motion(transfer, clips);
	const warnOf = (code: DiagnosticCode, kind: string, test: (track: Track, clip: Clip) => boolean) => {
		const names = motion.namesOf(test);
		if (names.size > 0) warn(document, code, `${kind} are left out: ${quoteAll(names)}.`);
	};
	const travels = (node: number) => source.rig.contains(node, source.at('hips')) || source.tethers.has(node);
	warnOf('SCALE_TRACKS_DROPPED', 'Scale tracks', (track) => track.path === 'scale' && motion.differs(track));
	warnOf(
		'TRANSLATION_TRACKS_DROPPED',
		"Translations other than the hips' and the root's",
		(track, clip) =>
			track.path === 'translation' &&
			!travels(track.node) &&
			motion.differs(track) &&
			!motion.arrivesOtherwise(clip, track),
	);
	warnOfRotations(document, motion);
	warnOfVacancies(document, transfer, motion);
	warnOf('MORPH_TRACKS_DROPPED', 'Morph tracks', (track) => track.path === 'weights' && varies(track));
}
