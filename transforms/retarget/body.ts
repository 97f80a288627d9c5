// A humanoid with its file's clips, and what is measured on it in any pose.
import type { Document } from '@gltf-transform/core';
import { vec3 } from 'gl-matrix';
import { carrierOfHips } from '../bones/detect-humanoid.js';
import { type HumanBone, type Humanoid, POINTS_AT, SIDES } from '../bones/human-bones.js';
import { isJoint } from '../edit/nodes.js';
import { IDENTITY, type Matrix } from '../math/matrix.js';
import { addScaled, subtract, type Vector } from '../math/rotation.js';
import { type Clip, compileClip, reachFrom, type Track, valueOfCurve } from '../rig/clip.js';
import { Pose } from '../rig/pose.js';
import type { Rig } from '../rig/rig.js';
import type { MappedRig } from './humanoid-map.js';
import { Parts, withTurnsOfCopies } from './partners.js';

const SURVEY_RATE = 30;
const MOST_SURVEYED = 600;

export function varies(track: Track): boolean {
	const first = valueOfCurve(track, -Infinity);
	const noise = 1e-4 * Math.max(1e-2, Math.hypot(...first));
	return reachFrom(track, first, noise) > noise;
}

/** Evenly spaced, so that a count of them is a share of the clip's time. */
export function listSurveyTimes({ duration }: Clip): number[] {
	const steps = Math.min(MOST_SURVEYED, Math.max(1, Math.ceil(duration * SURVEY_RATE)));
	return Array.from({ length: steps + 1 }, (_, step) => (duration * step) / steps);
}

/** In order along each limb. */
function findTethers(rig: Rig, humanoid: Humanoid): Map<number, number> {
	const links = [...POINTS_AT, ...SIDES.map((side) => [`${side}Foot`, `${side}Toes`] as const)];
	return new Map(
		links
			.map(([before, bone]): [number, number] => [humanoid.get(bone) ?? -1, humanoid.get(before) ?? -1])
			.filter(
				([node, before]) => node >= 0 && before >= 0 && !rig.contains(before, node) && !rig.contains(node, before),
			),
	);
}

export class Body {
	readonly document: Document;
	readonly rig: Rig;
	humanoid: Humanoid;
	/** The pose that the file was saved in. */
	readonly rest: Pose;
	/** The node that is moved to place the hips. */
	readonly carrier: number;
	/** From each bone that is not below its limb in the tree, as a foot that was an IK target, to the bone before it. */
	readonly tethers: Map<number, number>;
	/** The world matrix of the node that holds the skeleton. */
	readonly armature: Matrix;
	private compiled?: Clip[];

	constructor({ document, rig, humanoid }: MappedRig) {
		this.document = document;
		this.rig = rig;
		this.humanoid = humanoid;
		this.rest = new Pose(rig);
		this.carrier = carrierOfHips(rig, this.at('hips'));
		this.tethers = findTethers(rig, humanoid);
		const holder = rig.between(-1, this.carrier).findLast((node) => !isJoint(rig.nodes[node]));
		this.armature = holder === undefined ? IDENTITY : this.rest.world(holder);
	}

	/** All of the file's clips that move the body, whichever are selected, so that a selection changes no result. */
	get clips(): Clip[] {
		this.compiled ??= this.compileClips();
		return this.compiled;
	}

	at(bone: HumanBone): number {
		return this.humanoid.get(bone) ?? -1;
	}

	/** A scale above the hips sets the rig's size, and counts. One on a bone would bend what is read from it. */
	plays({ node, path }: Track): boolean {
		return path !== 'weights' && (path !== 'scale' || !this.rig.contains(this.at('hips'), node));
	}

	/** Each clip's first pose. */
	listStarts(): Pose[] {
		return this.clips.map((clip) => new Pose(this.rig).set({ clip }));
	}

	/** The poses of a clip at its survey times. Each overwrites the last. */
	*survey(clip: Clip): Generator<Pose> {
		const pose = new Pose(this.rig);
		const nodes = this.rig.withAncestors(this.humanoid.values());
		for (const time of listSurveyTimes(clip)) yield pose.set({ clip, time }, nodes);
	}

	/** From one bone's joint to another's. */
	span(pose: Pose, from: HumanBone, to: HumanBone): Vector {
		return subtract(pose.position(this.at(to)), pose.position(this.at(from)));
	}

	/** The point between a left and a right joint. */
	middle(pose: Pose, part: 'UpperArm' | 'UpperLeg' | 'Foot'): Vector {
		return addScaled(pose.position(this.at(`left${part}`)), this.span(pose, `left${part}`, `right${part}`), 0.5);
	}

	/** From the ankles to the shoulders. */
	upward(pose: Pose): Vector {
		return subtract(this.middle(pose, 'UpperArm'), this.middle(pose, 'Foot'));
	}

	/** From the hip joints to the shoulders. */
	trunk(pose: Pose): Vector {
		return subtract(this.middle(pose, 'UpperArm'), this.middle(pose, 'UpperLeg'));
	}

	leftward(pose: Pose): Vector {
		return addScaled(
			this.span(pose, 'rightUpperLeg', 'leftUpperLeg'),
			this.span(pose, 'rightUpperArm', 'leftUpperArm'),
		);
	}

	/** Thigh plus shin, so that no bend of the knee changes it. The mean of both sides. */
	measureLeg(pose: Pose): number {
		const bones = SIDES.flatMap((side) => [
			this.span(pose, `${side}UpperLeg`, `${side}LowerLeg`),
			this.span(pose, `${side}LowerLeg`, `${side}Foot`),
		]);
		return bones.reduce((sum, bone) => sum + vec3.length(bone), 0) / 2;
	}

	private compileClips(): Clip[] {
		const moved = new Set(this.rig.withAncestors(this.humanoid.values()));
		const parts = new Parts({ rig: this.rig, humanoid: this.humanoid, pose: this.rest, at: (bone) => this.at(bone) });
		return this.document
			.getRoot()
			.listAnimations()
			.map((animation) => withTurnsOfCopies(parts, compileClip(this.rig, animation)))
			.map((clip) => ({ ...clip, tracks: clip.tracks.filter((track) => moved.has(track.node) && this.plays(track)) }))
			.filter(({ tracks }) => tracks.length > 0);
	}
}
