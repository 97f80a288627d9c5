// Swaps the left and the right of clips.
import type { Document, Transform } from '@gltf-transform/core';
import { vec3 } from 'gl-matrix';
import { warn } from '../../../extensions/diagnostics/diagnostic.js';
import { fileOption, phrase } from '../../../extensions/diagnostics/phrase.js';
import { RigError } from '../../../extensions/diagnostics/rig-error.js';
import { quote } from '../../../extensions/util/text.js';
import { defineTransform } from '../../base/transform.js';
import { between, mapEach } from '../../base/work.js';
import type { BoneMap } from '../../bones/bone-names.js';
import { findNode } from '../../edit/find-node.js';
import { isJoint } from '../../edit/nodes.js';
import { largestScale, multiply } from '../../math/matrix.js';
import { addScaled, type Vector } from '../../math/rotation.js';
import { listSampleTimes } from '../../measure/instants.js';
import { type Clip, compileClip } from '../../rig/clip.js';
import { Pose } from '../../rig/pose.js';
import type { Rig } from '../../rig/rig.js';
import { quoteClip, selectSomeClips } from '../../rig/select-clips.js';
import { RigSnapshot } from '../../rig/snapshot.js';
import { KeyBudget } from '../fit-keys.js';
import { BoneMirrors } from './bone-mirrors.js';
import { TrackMirror } from './mirror-tracks.js';
import { MorphPairs } from './morph-pairs.js';
import { type Asymmetry, MIRROR_OPTIONS, type MirrorClipsOptions, type MirrorClipsReport } from './options.js';
import { reflect } from './plane.js';
import { type Symmetry, SymmetryFinder } from './symmetry.js';

/** From this share of the skeleton's size, a bone's distance from its partner's image may show. */
const ASYMMETRIC = 2e-3;
/** Of the skeleton's size, how far along its axes a bone is probed. */
const REACH = 0.05;
const MOST_MEASURED_TIMES = 24;
const MOST_NAMED = 8;
const BONE_MAP = fileOption('boneMap');

/**
 * Replaces each clip with its mirror image, on a rig with any names and bone axes. Paired bones and morph targets swap,
 * and tracks keep their times and their interpolation. Mirroring twice gives a clip back.
 *
 * @example
 * ```ts
 * await document.transform(mirrorClips({ clips: ['Wave'] }));
 * ```
 */
export function mirrorClips(options: MirrorClipsOptions = {}): Transform {
	return defineTransform('mirrorClips', MIRROR_OPTIONS, options, function* (document, options) {
		const animations = selectSomeClips(document, options.clips);
		const model = RigSnapshot.sharing(document);
		const { rig } = model;
		if (rig.nodes.length === 0) throw new RigError('USAGE', 'it has no nodes to mirror.');
		const symmetry = new SymmetryFinder(document, model, readPairs(rig, options.boneMap), options.axis).find();
		const bones = new BoneMirrors(symmetry, model.instances.length > 0);
		const tracks = new TrackMirror(document, bones, new MorphPairs(model, symmetry), new KeyBudget());

		const before = animations.map((animation) => compileClip(rig, animation));
		const plans = yield* between(
			0,
			0.2,
			mapEach(animations, (animation, k) => tracks.plan(animation, before[k])),
		);
		yield* between(
			0.2,
			0.7,
			mapEach(plans, (apply) => apply()),
		);
		const measuring = mapEach(animations, (animation, k) => ({
			name: animation.getName(),
			asymmetry: measureAsymmetry(bones, before[k], compileClip(rig, animation)),
		}));

		const clips = yield* between(0.7, 1, measuring);
		remark(document, symmetry, clips, [...tracks.unpaired]);
		const { normal, point } = symmetry.plane;
		const sign = normal.reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a)) < 0 ? -1 : 1;
		return {
			plane: { normal: addScaled([0, 0, 0], normal, sign), offset: sign * vec3.dot(normal, point) + 0 },
			referenceFrom: symmetry.from,
			pairs: [...symmetry.partners.entries()]
				.filter(([node, partner]) => node < partner)
				.map(([node, partner]): [string, string] => [rig.names[node], rig.names[partner]]),
			clips,
		};
	});
}

function readPairs(rig: Rig, boneMap: BoneMap = {}): Map<number, number> {
	const pairs = new Map<number, number>();
	const indexOf = (name: string | null) => (name === null ? -1 : rig.indexOf(findNode(rig.nodes, name, [isJoint])));
	const add = (node: number, partner: number) => {
		const refuse = (cause: string) =>
			new RigError('USAGE', phrase`${BONE_MAP} pairs ${quote(rig.labelOf(node))} with ${cause}.`);
		if ((pairs.get(node) ?? partner) !== partner) throw refuse('two bones');
		if (partner !== node && partner >= 0 && rig.contains(node, partner)) throw refuse('a bone below it');
		pairs.set(node, partner);
	};
	for (const [node, partner] of Object.entries(boneMap).map((names) => names.map(indexOf))) {
		add(node, partner);
		if (partner >= 0) add(partner, node);
	}
	return pairs;
}

/** Each bone is probed at its origin and along its axes, which shows a scale that its partner's axes cannot hold. */
function measureAsymmetry(bones: BoneMirrors, before: Clip, after: Clip): Asymmetry {
	const { pose, partners, plane, shown, size } = bones.symmetry;
	const [old, mirrored] = [new Pose(pose.rig), new Pose(pose.rig)];
	const worst: Asymmetry = { distance: 0, share: 0, bone: null };
	const reachOf = (node: number) => (REACH * size) / (largestScale(pose.world(node)) || 1);
	const [probe, image] = [0, 1].map((): Vector => [0, 0, 0]);
	for (const time of listSampleTimes([before], MOST_MEASURED_TIMES)) {
		old.set({ clip: before, time });
		mirrored.set({ clip: after, time });
		for (const node of shown.filter((each) => partners[each] >= 0)) {
			const [own, other] = [mirrored.world(node), multiply(old.world(partners[node]), bones.basisOf(node))];
			for (let column = 0; column < 4; column++) {
				const [reach, otherReach] = column < 3 ? [reachOf(node), reachOf(partners[node])] : [0, 0];
				for (let k = 0; k < 3; k++) {
					probe[k] = own[12 + k] + reach * own[4 * column + k];
					image[k] = other[12 + k] + otherReach * other[4 * column + k];
				}
				const distance = vec3.distance(probe, reflect(plane, image));
				if (distance > worst.distance)
					Object.assign(worst, {
						distance,
						share: distance / size,
						bone: pose.rig.labelOf(node),
					});
			}
		}
	}
	return worst;
}

function remark(document: Document, { from }: Symmetry, clips: MirrorClipsReport['clips'], unpaired: string[]): void {
	if (from === 'guess') {
		const text =
			"The file has no bind pose, and its sides differ at rest, so the bones' axes were matched by their offsets. Bones may be twisted. Add the clips to the skinned model, and mirror them there.";
		warn(document, 'REFERENCE_POSE_GUESSED', text);
	}
	const { name, asymmetry } = clips.reduce((a, b) => (b.asymmetry.distance > a.asymmetry.distance ? b : a));
	if (asymmetry.share > ASYMMETRIC) {
		const figure = `${Number(asymmetry.distance.toPrecision(3))} units, ${(100 * asymmetry.share).toFixed(1)}% of the skeleton's size,`;
		const text = `The rig's sides differ, so ${quote(asymmetry.bone ?? '')} is up to ${figure} from the mirror image of ${name && 'clip '}${quoteClip(name)}.`;
		warn(document, 'RIG_ASYMMETRIC', text);
	}
	if (unpaired.length > 0) {
		const more = unpaired.length > MOST_NAMED ? ` and ${unpaired.length - MOST_NAMED} more` : '';
		warn(
			document,
			'MIRROR_UNPAIRED',
			phrase`These have no counterpart on the other side, so their tracks are not mirrored: ${unpaired.slice(0, MOST_NAMED).join(', ')}${more}. Bones can be paired with ${BONE_MAP}.`,
		);
	}
}
