// Compresses clips within an allowance. For each clip, every track's keys and precision are chosen by how far its error
// moves the skin, as choose-encodings.ts describes. Tracks of properties that rest in every clip are then dropped, and
// the others are written.
import type { Animation, AnimationChannel, Document, Node } from '@gltf-transform/core';
import { isAttachPoint } from '../../../extensions/agi-articulations/articulations.js';
import { listAttachmentNodes } from '../../../extensions/gl-avatar/avatar.js';
import { mapWork, type Work } from '../../base/work.js';
import { IdentityKeys } from '../../edit/data.js';
import { nodeOf, pathOf } from '../../edit/pointer-channels.js';
import { createSharingReader } from '../../rig/accessors.js';
import { RigSnapshot } from '../../rig/snapshot.js';
import { chooseEncodings } from './choose-encodings.js';
import { Stage } from './error-meter.js';
import { Levers, sizeAtRest } from './levers.js';
import { listOtherKeys, pickKeys } from './other-channels.js';
import { readClip, type SourceClip } from './source-clips.js';
import { ClipWriter, isPlain, type StoredKeys, storedKeysOf } from './write-clips.js';

/** The error is measured at instants, and this share of the allowance is left for the times between them. */
const MARGIN = 0.03;
/** As a share of the size: what 64-bit arithmetic makes of no error at all. */
const NOISE = 1e-10;

export interface CompressClipsOptions {
	/** The most that a vertex may move in any clip, as a share of the model's size. At 0, only repeats are dropped. */
	maxDeviation: number;
	/** In model units. By default it is the size at rest. */
	size?: number;
	/** Unset where the file will not have EXT_meshopt_compression, so that coarse rotations would save nothing. */
	isPacked?: boolean;
	/** Nodes that a program moves, or attaches things to. Each keeps its tracks, and is held as if it carried a prop. */
	keep?: Iterable<Node>;
}

export interface ClipFigures {
	/** The number of tracks. */
	tracks: {
		/** The number before compression. */
		before: number;
		/** The number after compression. */
		after: number;
	};
	/** The number of keys. */
	keys: {
		/** The number before compression. */
		before: number;
		/** The number after compression. */
		after: number;
	};
	/** A bound on how far a vertex, or a point near a node, moved, as a fraction of the model's size. */
	deviation: number;
}

export interface ClipsReport extends ClipFigures {
	/** The same figures for each clip. */
	clips: (ClipFigures & { name: string })[];
}

/**
 * Drops tracks and keys, and rounds the rest, as far as the skin allows. The document then holds the very values that
 * a player will decode. Clips keep their start, their end and their steps, and the ends of a loop stay equal.
 *
 * @example
 * ```ts
 * const { keys, deviation } = compressClips(document, { maxDeviation: 4e-4 });
 * console.log(`${keys.before} keys became ${keys.after}, and the skin moved by ${deviation}`);
 * ```
 */
export function* compressClips(document: Document, options: CompressClipsOptions): Work<ClipsReport> {
	const { maxDeviation, isPacked = true, keep = [] } = options;
	const model = RigSnapshot.sharing(document);
	const size = options.size ?? sizeAtRest(model);
	const read = createSharingReader();
	const clips = document
		.getRoot()
		.listAnimations()
		.map((animation) => readClip(model, animation, read));
	const before = clips.map(({ animation }) => countKeys(animation));

	// 1. Choose, clip by clip.
	const kept = new Set(keep);
	const sockets = new Set([...kept, ...listAttachmentNodes(document), ...model.rig.nodes.filter(isAttachPoint)]);
	const allTracks = clips.flatMap(({ tracks }) => tracks);
	const stage = new Stage(new Levers(model, allTracks, size, sockets));
	const limit = size * Math.max(NOISE, Math.min(maxDeviation, 1) * (1 - MARGIN));
	const resting = new Set<AnimationChannel>();
	const plans = yield* mapWork(clips, function* (clip) {
		const { encodings, error } = yield* chooseEncodings(stage, clip, limit, isPacked);
		const keysOf = listOtherKeys(clip);
		for (const [index, track] of clip.tracks.entries()) {
			keysOf.set(track.channel, storedKeysOf(clip, track, encodings[index], isPacked));
			if (!encodings[index].keys && !kept.has(model.rig.nodes[track.node])) resting.add(track.channel);
		}
		return { keysOf, deviation: error / size };
	});

	// 2. Drop the tracks that only say what is so without them, and write the others.
	const idle = listIdle(clips, resting);
	const writer = new ClipWriter(document);
	for (const [index, clip] of clips.entries()) {
		yield;
		const { keysOf } = plans[index];
		const anchor = keepSpan(clip, keysOf, idle);
		writer.write(
			clip,
			new Map([...keysOf].map(([channel, keys]) => [channel, idle.has(channel) && channel !== anchor ? null : keys])),
		);
	}

	const figures = clips.map(({ animation }, index) => {
		const after = countKeys(animation);
		return {
			name: animation.getName(),
			tracks: { before: before[index].tracks, after: after.tracks },
			keys: { before: before[index].keys, after: after.keys },
			deviation: plans[index].deviation,
		};
	});
	const total = (kind: 'tracks' | 'keys') => ({
		before: figures.reduce((sum, each) => sum + each[kind].before, 0),
		after: figures.reduce((sum, each) => sum + each[kind].after, 0),
	});
	const deviation = figures.reduce((most, each) => Math.max(most, each.deviation), 0);
	return { tracks: total('tracks'), keys: total('keys'), deviation, clips: figures };
}

function countKeys(animation: Animation): { tracks: number; keys: number } {
	const channels = animation.listChannels();
	const keys = channels.reduce((sum, channel) => sum + (channel.getSampler()?.getInput()?.getCount() ?? 0), 0);
	return { tracks: channels.length, keys };
}

/**
 * The tracks of properties that rest in every clip. One that another clip moves must stay, since most engines leave a
 * property where the last clip put it.
 */
function listIdle(clips: readonly SourceClip[], resting: ReadonlySet<AnimationChannel>): Set<AnimationChannel> {
	const nodes = new IdentityKeys();
	const propertyOf = (channel: AnimationChannel) => `${nodes.of([nodeOf(channel)])} ${pathOf(channel)}`;
	const channels = clips.flatMap(({ animation }) => animation.listChannels());
	const moved = new Set(channels.filter((channel) => !resting.has(channel)).map(propertyOf));
	return new Set(
		[...resting].filter(
			(channel) => !moved.has(propertyOf(channel)) && isPlain(channel) && isPlain(channel.getSampler()),
		),
	);
}

/** Where no track is left that reaches the clip's start or its end, one with a single key is stretched, and returned. */
function keepSpan(
	{ tracks, start, end }: SourceClip,
	keysOf: Map<AnimationChannel, StoredKeys>,
	idle: ReadonlySet<AnimationChannel>,
): AnimationChannel | undefined {
	const kept = [...keysOf].filter(([channel]) => !idle.has(channel));
	const reaches = (time: number) => kept.some(([, { times }]) => times[0] === time || times[times.length - 1] === time);
	if (tracks.length === 0 || (reaches(start) && reaches(end))) return undefined;
	const single = [...kept, ...keysOf].find(
		([, { times, interpolation }]) => times.length === 1 && interpolation !== 'CUBICSPLINE',
	);
	if (!single) return undefined;
	const [channel, keys] = single;
	if (start < end)
		keysOf.set(channel, { ...keys, times: [start, end], values: pickKeys(keys.values, keys.values.length, [0, 0]) });
	return channel;
}
