// A clip's travel over the ground, and its heading: taken out, or moved from the hips to a root node.
import type { Animation, Document, Node, Transform } from '@gltf-transform/core';
import { vec3 } from 'gl-matrix';
import { defineTransform, type Outcome } from '../../base/transform.js';
import { inStage, mapEach, type Work } from '../../base/work.js';
import { addTrack, disposeChannel } from '../../edit/channels.js';
import { matchOneNode } from '../../edit/find-node.js';
import { isJoint } from '../../edit/nodes.js';
import { warnOfVrmRootMotion } from '../../edit/vrm-checks.js';
import { largestScale, transformInto } from '../../math/matrix.js';
import { addScaled, type Vector } from '../../math/rotation.js';
import { compileClip } from '../../rig/clip.js';
import { Pose } from '../../rig/pose.js';
import { listDepthFirst, Rig } from '../../rig/rig.js';
import { selectSomeClips } from '../../rig/select-clips.js';
import { checkKeepStrict, keepStrict } from '../../skin/strict-skins.js';
import { findHips } from '../find-hips.js';
import { skeletonSize } from '../skeleton-size.js';
import { turnAxisIn } from '../upright.js';
import { centerClip } from './center.js';
import { Course, type CourseParts } from './course.js';
import { findHeading } from './find-heading.js';
import { channelsOf, curveIn, findTravel, isTangent, removeTravel, type Travel } from './find-travel.js';
import { TRAVEL_OPTIONS, type TravelOptions, type TravelReport } from './options.js';
import { findBareRoot, insertRoot, isStill } from './root.js';

/** A root that turns is put under hips that start further from it than this share of the skeleton's size. */
const NEAR_ROOT = 0.25;

/**
 * Removes the horizontal movement of the hips and their ancestors, so that clips play in place. Vertical movement is
 * kept, and so is the sway of a steady walk. With `turn`, the character also keeps its starting heading.
 *
 * @example
 * ```ts
 * await document.transform(inPlaceClips({ clips: ['Run'], turn: true }));
 * ```
 */
export function inPlaceClips(options: TravelOptions = {}): Transform {
	return defineTransform('inPlaceClips', TRAVEL_OPTIONS, options, function* (document, options) {
		const walker = new Walker(document, options);
		const followers = listFollowers(document, walker.hips);
		if (options.center) walker.center(document);
		return yield* walker.report((clip) => {
			return walker.lineage.flatMap((node) => {
				const parts = walker.courseOf(clip, node);
				if (!parts) return [];
				const course = new Course(document, clip, parts);
				if (parts.heading) course.takeFrom(node);
				else if (parts.travel) removeTravel(document, clip, parts.travel);
				if (node === walker.hips) for (const follower of followers) course.takeFrom(follower);
				return [parts];
			});
		});
	});
}

/**
 * Moves the horizontal movement of the hips to a root node, for engines that use root motion. With `turn`, their
 * heading moves too. The motion in world space is unchanged. The root is the hips' parent if nothing else is below it,
 * and otherwise a new node.
 *
 * @example
 * ```ts
 * await document.transform(rootMotionClips({ turn: true }));
 * ```
 */
export function rootMotionClips(options: TravelOptions = {}): Transform {
	return defineTransform('rootMotionClips', TRAVEL_OPTIONS, options, function* (document, options) {
		const walker = new Walker(document, options);
		const { hips } = walker;
		if (options.center) {
			// A refusal must come before the first change.
			yield* checkKeepStrict(document);
			walker.center(document);
		}
		const following = mapEach(walker.clips, (clip) => [clip, walker.courseOf(clip, hips)] as const);
		const courses = new Map(yield* inStage('following the hips', following));
		const moving = walker.clips.filter((clip) => courses.get(clip));
		if (moving.length === 0) return yield* walker.report(() => []);

		yield* checkKeepStrict(document);
		const root = findBareRoot(document, hips, moving, options.turn ?? false) ?? insertRoot(document, hips);
		const report = yield* walker.report((clip) => {
			const parts = courses.get(clip);
			if (!parts) return [];
			const { travel, heading, start, size } = parts;
			if (travel && !heading && channelsOf(clip, root).every(isStill)) {
				giveTravel(document, clip, travel, root);
				removeTravel(document, clip, travel);
			} else {
				const isFar = heading && vec3.length(start) > NEAR_ROOT * size;
				const course = new Course(document, clip, { ...parts, anchor: isFar ? [0, 0, 0] : start });
				course.giveTo(root);
				course.takeFrom(hips);
			}
			return [parts];
		});
		warnOfVrmRootMotion(document);
		yield* keepStrict(document);
		return report;
	});
}

/**
 * The bones beside the hips that belong to the moving body, such as feet that were IK targets. One that no clip moves,
 * nor anything below it, may be a stand.
 */
function listFollowers(document: Document, hips: Node): Node[] {
	const root = document.getRoot();
	const skeletons = root.listSkins().map((skin) => skin.listJoints());
	const joints = new Set(skeletons.filter((each) => each.includes(hips)).flat());
	const beside = [...joints].filter((node) => node !== hips && node.getParentNode() === hips.getParentNode());
	if (beside.length === 0) return [];
	const channels = root.listAnimations().flatMap((clip) => clip.listChannels());
	const moves = channels.filter((channel) => channel.getTargetPath() === 'translation' && !isStill(channel));
	const moved = new Set(moves.map((channel) => channel.getTargetNode()));
	return beside.filter((top) => listDepthFirst([top]).some((node) => moved.has(node)));
}

/** For a root that is still. It gets the times and the interpolation that the hips have. */
function giveTravel(document: Document, clip: Animation, { curve, times, offsets }: Travel, root: Node): void {
	const [matrix, values] = [root.getMatrix(), new Float64Array(offsets.length * 3)];
	for (const [row, offset] of offsets.entries())
		transformInto(values, row * 3, matrix, offset, 0, isTangent(curve, row) ? 0 : 1);
	channelsOf(clip, root, 'translation').forEach(disposeChannel);
	addTrack(document, clip, { node: root, path: 'translation', times, values, interpolation: curve.interpolation });
}

class Walker {
	readonly clips: Animation[];
	readonly hips: Node;
	/** The hips and every node above them. */
	readonly lineage: Node[];
	private readonly pose: Pose;
	private readonly size: number;
	private readonly turns: boolean;
	private readonly shifts = new Map<Animation, number>();

	constructor(document: Document, { clips, hips, turn = false }: TravelOptions) {
		this.clips = selectSomeClips(document, clips);
		const rig = new Rig(document);
		this.pose = new Pose(rig);
		this.hips = hips === undefined ? findHips(document, rig) : matchOneNode(rig.nodes, hips, [isJoint]);
		const index = rig.indexOf(this.hips);
		this.lineage = [...rig.between(-1, index), index].map((node) => rig.nodes[node]);
		this.size = skeletonSize(this.pose, index);
		this.turns = turn;
	}

	center(document: Document): void {
		const body = { lineage: this.lineage, followers: listFollowers(document, this.hips), size: this.size };
		for (const clip of this.clips) this.shifts.set(clip, centerClip(document, clip, this.pose, body));
	}

	/** Undefined where the node neither travels nor turns. */
	courseOf(clip: Animation, node: Node): CourseParts | undefined {
		const { pose, size } = this;
		const [index, sways] = [pose.rig.indexOf(node), node === this.hips];
		const toWorld = pose.set({ clip: compileClip(pose.rig, clip) }).parentWorld(index);
		const axis = turnAxisIn(toWorld);
		if (!axis) return undefined;
		const travel = findTravel(clip, { node, toWorld, size, sways });
		const rotation = this.turns ? curveIn(clip, node, 'rotation') : null;
		const goesStraight = travel?.isSteady ?? true;
		const heading = rotation
			? findHeading({ rotation, rest: node.getRotation(), axis, sways, goesStraight })
			: undefined;
		if (!travel && !heading) return undefined;
		const place = pose.local(index, 'translation');
		const start = addScaled(place, axis, -vec3.dot(place, axis));
		// Hips with nothing below them have no size.
		return { travel, heading, start, anchor: start, size: (size || 1) / largestScale(toWorld) };
	}

	*report(edit: (clip: Animation) => CourseParts[]): Work<Outcome<TravelReport>> {
		const clips = yield* mapEach(this.clips, (clip) => {
			const taken = edit(clip);
			const way = taken.reduce<Vector>((sum, { travel }) => (travel ? addScaled(sum, travel.way) : sum), [0, 0, 0]);
			const radians = taken.reduce((sum, { heading }) => sum + (heading?.radians ?? 0), 0);
			const turned = this.turns && { degrees: (radians * 180) / Math.PI };
			const shifted = this.shifts.has(clip) && { shift: this.shifts.get(clip) };
			return { name: clip.getName(), distance: vec3.length(way), ...turned, ...shifted };
		});
		return { hips: this.hips.getName(), clips };
	}
}
