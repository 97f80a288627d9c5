// The clip verbs that need no rig: remove, rename and trim.

import {
	type Accessor,
	type Animation,
	type Document,
	MathUtils,
	type Transform,
	type TypedArray,
} from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { option, phrase } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { checkUnusedByGraph, graphLinksTo } from '../../extensions/passthrough/behaviour.js';
import { quote, quoteAll } from '../../extensions/util/text.js';
import { aNumber, aString, type OptionSchemas, orInfinity } from '../base/options.js';
import { type Diagnosed, defineTransform, type Outcome, type Reporting } from '../base/transform.js';
import { disposeClip } from '../edit/channels.js';
import { accessorLike, disposeIfUnused } from '../edit/data.js';
import { isPointerChannel } from '../edit/pointer-channels.js';
import { curveOf } from '../rig/clip.js';
import {
	aClipSelector,
	CLIP_SELECTION,
	type ClipSelection,
	type ClipSelector,
	selectClips,
	selectOneClip,
	selectSomeClips,
} from '../rig/select-clips.js';
import { trimCurve } from './trim-curve.js';

export interface ClipsReport extends Diagnosed {
	/** The names of the clips that the transform acted on. */
	clips: string[];
}

export type ClipsOptions = ClipSelection & Reporting<ClipsReport>;

export function reportOn(clips: readonly Animation[]): Outcome<ClipsReport> {
	return { clips: clips.map((clip) => clip.getName()) };
}

/**
 * Removes clips, and any key data that is no longer used.
 *
 * @example
 * ```ts
 * await document.transform(removeClips({ clips: ['TPose'] }));
 * ```
 */
export function removeClips(options: ClipsOptions = {}): Transform {
	return defineTransform('removeClips', CLIP_SELECTION, options, (document, options) => {
		const clips = selectClips(document, options.clips);
		checkUnusedByGraph(document, clips, 'removed');
		clips.forEach(disposeClip);
		return reportOn(clips);
	});
}

export interface RenameClipOptions extends Reporting<ClipsReport> {
	/** The clip to rename. It may be left out if there is only one. */
	clip?: ClipSelector;
	/** The new name. */
	to: string;
}

export const RENAME_OPTIONS = { clip: aClipSelector, to: aString } satisfies OptionSchemas<RenameClipOptions>;

/**
 * Renames a clip. No other clip may have the new name.
 *
 * @example
 * ```ts
 * await document.transform(renameClip({ clip: 'mixamo.com', to: 'Walk' }));
 * ```
 */
export function renameClip(options: RenameClipOptions): Transform {
	return defineTransform('renameClip', RENAME_OPTIONS, options, (document, options) => {
		const clip = selectOneClip(document, options.clip);
		if (!options.to) throw new RigError('USAGE', phrase`give the new name with ${option('to')}.`);
		if (
			document
				.getRoot()
				.listAnimations()
				.some((other) => other !== clip && other.getName() === options.to)
		) {
			throw new RigError('AMBIGUOUS_NAME', `another clip is named ${quote(options.to)} already.`);
		}
		return reportOn([clip.setName(options.to)]);
	});
}

export interface TrimClipsOptions extends ClipsOptions {
	/** The start of the range to keep, in seconds. Default: the start of the clip. */
	start?: number;
	/** The end of the range to keep, in seconds. Default: the end of the clip. */
	end?: number;
}

export const TRIM_OPTIONS = {
	...CLIP_SELECTION,
	start: aNumber({ least: 0 }),
	end: orInfinity(aNumber({ least: 0 })),
} satisfies OptionSchemas<TrimClipsOptions>;

/**
 * Cuts each clip to a time range, and shifts it to start at 0. Every track gets a key at both cuts, so the motion in
 * the range is unchanged.
 *
 * @example
 * ```ts
 * await document.transform(trimClips({ clips: ['Jump'], start: 0.4, end: 1.2 }));
 * ```
 */
export function trimClips(options: TrimClipsOptions = {}): Transform {
	return defineTransform('trimClips', TRIM_OPTIONS, options, (document, options) => {
		// As 32-bit floats, so that a cut at a key's time is at that key.
		const [start, end] = [options.start ?? 0, options.end ?? Infinity].map(Math.fround);
		if (end <= start) throw new RigError('USAGE', 'the start must be from 0 up, and the end after it.');
		const clips = selectSomeClips(document, options.clips);
		const durations = clips.map((clip) =>
			clip.listSamplers().reduce((most, sampler) => Math.max(most, sampler.getInput()?.getMax([])[0] ?? 0), 0),
		);
		const short = durations.findIndex((duration) => duration <= start && start > 0);
		if (short >= 0) {
			throw new RigError(
				'USAGE',
				phrase`clip ${quote(clips[short].getName())} ends at ${Number(durations[short].toFixed(4))} s, so nothing of it would be left. Choose clips with ${option('clips')}.`,
			);
		}
		const played = clips.filter(
			(clip, index) => graphLinksTo(clip).length > 0 && (start > 0 || end < durations[index]),
		);
		if (played.length > 0) {
			const names = quoteAll(played.map((clip) => clip.getName()));
			warn(
				document,
				'GRAPH_TIMES_STALE',
				`The behaviour graph plays ${names} at times that were not updated for the trim.`,
			);
		}
		for (const [index, clip] of clips.entries())
			if (start > 0 || end < durations[index]) trim(document, clip, start, Math.min(end, durations[index]));
		return reportOn(clips);
	});
}

/** `values` are some of those that the accessor stands for. */
export function inTypeOf(document: Document, original: Accessor, values: number[]): Accessor {
	const Type = original.getArray()?.constructor as new (values: number[]) => TypedArray;
	const isNormalized = original.getNormalized();
	const encode = (value: number) => MathUtils.encodeNormalizedInt(value, original.getComponentType());
	return accessorLike(document, original, new Type(isNormalized ? values.map(encode) : values), isNormalized);
}

export function trim(document: Document, clip: Animation, start: number, end: number): void {
	const rotations = new Set(
		clip
			.listChannels()
			.filter((channel) => channel.getTargetPath() === 'rotation')
			.map((channel) => channel.getSampler()),
	);
	const pointed = new Set(
		clip.listChannels().flatMap((channel) => (isPointerChannel(channel) ? channel.getSampler() : [])),
	);
	const inputs = new Map<string, Accessor>();
	for (const sampler of clip.listSamplers()) {
		const [input, output, curve] = [sampler.getInput(), sampler.getOutput(), curveOf(sampler, rotations.has(sampler))];
		if (!input || !output || !curve) continue;
		const { times, values } = trimCurve(curve, start, end);
		const shared = inputs.get(times.join()) ?? accessorLike(document, input, new Float32Array(times));
		inputs.set(times.join(), shared);
		// A boolean or an integer has no other form than its own, and keys that step need no other.
		const keepsType = pointed.has(sampler) && curve.interpolation === 'STEP';
		const keys = keepsType
			? inTypeOf(document, output, values)
			: accessorLike(document, output, new Float32Array(values));
		sampler.setInput(shared).setOutput(keys);
		[input, output].forEach(disposeIfUnused);
	}
}
