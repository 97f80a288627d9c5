// Makes clips end as they start.
import type { Accessor, Animation, Document, Transform } from '@gltf-transform/core';
import { note, warn } from '../../../extensions/diagnostics/diagnostic.js';
import { option, phrase, step } from '../../../extensions/diagnostics/phrase.js';
import { graphLinksTo } from '../../../extensions/passthrough/behaviour.js';
import { getOrCreate } from '../../../extensions/util/collections.js';
import { quote, quoteAll } from '../../../extensions/util/text.js';
import { defineTransform } from '../../base/transform.js';
import { mapEach } from '../../base/work.js';
import { alignRotations, createTimes, replaceKeys } from '../../edit/channels.js';
import { accessorLike } from '../../edit/data.js';
import { matchOneNode } from '../../edit/find-node.js';
import { isJoint } from '../../edit/nodes.js';
import { isPointerChannel } from '../../edit/pointer-channels.js';
import { listKeyTimes, mergeTimes, thin } from '../../measure/instants.js';
import { compileClip, curveOf } from '../../rig/clip.js';
import { labelOfClip, selectSomeClips } from '../../rig/select-clips.js';
import { RigSnapshot } from '../../rig/snapshot.js';
import { ChangeMeter, type ClipChange } from '../clip-change.js';
import { inTypeOf, trim } from '../edit-clips.js';
import { type ChannelSeam, SeamFinder } from './clip-seams.js';
import { LOOP_OPTIONS, type LoopClipsOptions, type LoopedClip } from './options.js';

/** In seconds. A shorter clip is blended over its second half. */
const DEFAULT_BLEND = 0.25;
/** The first velocity is read from the start of a clip, so this share of it is never blended. */
const KEPT_START = 1 / 16;
/** A first key up to this late, in seconds, is an exporter's frame 1. */
const FIRST_FRAME = 0.05;
/** Beyond this share of the skeleton's size, or these degrees, the blend is a motion of its own. */
const FAR = { share: 0.15, degrees: 45 };
const MOST_MEASURED_TIMES = 24;

/**
 * Blends the last seconds of each clip so that it ends with the pose and velocity that it starts with. Root motion,
 * including any turn, is kept. Tracks that already loop are unchanged.
 *
 * @example
 * ```ts
 * await document.transform(trimClips({ start: 1.2, end: 2.3 }), loopClips({ blend: 0.3 }));
 * ```
 */
export function loopClips(options: LoopClipsOptions = {}): Transform {
	return defineTransform('loopClips', LOOP_OPTIONS, options, function* (document, options) {
		const animations = selectSomeClips(document, options.clips);
		const model = RigSnapshot.sharing(document);
		const { rig } = model;
		const hips = options.hips === undefined ? undefined : rig.indexOf(matchOneNode(rig.nodes, options.hips, [isJoint]));
		const [finder, meter] = [new SeamFinder(document, rig, hips), new ChangeMeter(model)];
		const labelOf = (clip: Animation) => labelOfClip(clip, document.getRoot().listAnimations());
		const shifted = animations.filter((animation) => dropFirstFrame(document, animation));
		if (shifted.length > 0) {
			const text = `The keys of ${quoteAll(shifted.map(labelOf))} started a frame late, which stalls a loop, and now start at 0.`;
			note(document, 'CLIP_SHIFTED', text);
		}
		const clips = yield* mapEach(animations, (animation): LoopedClip => {
			const before = compileClip(rig, animation);
			const { stride, seams, duration } = finder.find(animation);
			const blend = Math.min(options.blend ?? Math.min(DEFAULT_BLEND, duration / 2), (1 - KEPT_START) * duration);
			const from = Math.fround(duration - blend);
			// A clip that was made to loop may have a corner at its seam, as where a heel strikes.
			const keepsCorners = !seams.some(({ seam }) => seam.isSeen);
			const open = seams.filter(({ seam }) => !seam.isClosed(keepsCorners));
			closeSeams(document, open, from, keepsCorners);
			const after = compileClip(rig, animation);
			const times = mergeTimes([listKeyTimes([after]), [duration]]).filter((time) => open.length > 0 && time > from);
			const moved = meter.measure([before, after], thin(times, MOST_MEASURED_TIMES));
			if (moved.distance > FAR.share * finder.size || moved.degrees > FAR.degrees)
				warnOfGap(document, labelOf(animation), moved);
			const travel = { distance: stride.distance, degrees: stride.degrees };
			return { name: animation.getName(), blend, channels: open.length, moved, travel };
		});
		return { clips };
	});
}

/** Returns whether the clip was moved to start at 0. One that a behaviour graph plays keeps its times. */
function dropFirstFrame(document: Document, animation: Animation): boolean {
	const times = mergeTimes(animation.listSamplers().map((sampler) => curveOf(sampler, false)?.times ?? []));
	const isLate = times.length > 1 && times[0] > 0 && times[0] <= FIRST_FRAME && graphLinksTo(animation).length === 0;
	if (isLate) trim(document, animation, times[0], times[times.length - 1]);
	return isLate;
}

function closeSeams(document: Document, seams: readonly ChannelSeam[], from: number, keepsCorners: boolean): void {
	const inputs = new Map<string, Accessor>();
	for (const { channel, curve, seam } of seams) {
		const original = channel.getSampler()?.getOutput() as Accessor;
		const { times, values } = seam.close(from, keepsCorners);
		const floats = new Float32Array(values);
		if (curve.isRotation && curve.interpolation === 'LINEAR') alignRotations(floats);
		const keepsType = isPointerChannel(channel) && curve.interpolation === 'STEP';
		const output = keepsType ? inTypeOf(document, original, values) : accessorLike(document, original, floats);
		replaceKeys(channel, output, { input: getOrCreate(inputs, times.join(), () => createTimes(document, times)) });
	}
}

function warnOfGap(document: Document, clip: string, { distance, degrees }: ClipChange): void {
	const figures = `${Number(distance.toPrecision(3))} units and ${Math.round(degrees)} degrees`;
	warn(
		document,
		'LOOP_GAP_LARGE',
		phrase`Clip ${quote(clip)} ends far from how it starts, so making it loop changed the motion by up to ${figures}. Cut it to one cycle with ${step('trimClips')}, or leave it out with ${option('clips')}.`,
	);
}
