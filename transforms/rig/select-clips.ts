import type { Animation, Document } from '@gltf-transform/core';
import * as v from 'valibot';
import { option, phrase } from '../../extensions/diagnostics/phrase.js';
import { inFile, RigError } from '../../extensions/diagnostics/rig-error.js';
import { quote, quoteAll } from '../../extensions/util/text.js';
import { listOf, type OptionSchemas } from '../base/options.js';
import { fileOf } from '../base/transform.js';

/** A clip's name, or its index in the file. A number in a string counts as an index where no clip has that name. */
export type ClipSelector = string | number;

export interface ClipSelection {
	/** The clips to act on, by name or index. Default: all. */
	clips?: ClipSelector[];
}

export const aClipSelector = v.union([v.string(), v.number()], "a clip's name or its index");
export const CLIP_SELECTION: OptionSchemas<ClipSelection> = { clips: listOf(aClipSelector) };

/** What users call a clip: its name, or else its index. */
export function labelOfClip(clip: Animation, all: readonly Animation[]): string {
	return clip.getName() || String(all.indexOf(clip));
}

/** For a message that has only a clip's name. */
export function quoteClip(name: string): string {
	return name ? quote(name) : 'an unnamed clip';
}

export function clipsMatching(all: readonly Animation[], selector: ClipSelector): Animation[] {
	const named = all.filter((clip) => clip.getName() === selector);
	return named.length > 0 || !/^\d+$/.test(String(selector))
		? named
		: all.slice(Number(selector), Number(selector) + 1);
}

export function unknownClipError(selector: ClipSelector, all: readonly Animation[]): RigError {
	return new RigError(
		'UNKNOWN_NAME',
		`no clip is named ${quote(String(selector))}. The clips are: ${quoteAll(all.map((clip) => labelOfClip(clip, all)))}.`,
	);
}

/** In the file's order. */
export function selectClips(document: Document, selectors: readonly ClipSelector[] = []): Animation[] {
	return selectAmong(document.getRoot().listAnimations(), selectors);
}

function selectAmong(all: Animation[], selectors: readonly ClipSelector[]): Animation[] {
	const unknown = selectors.find((selector) => clipsMatching(all, selector).length === 0);
	if (unknown !== undefined) throw unknownClipError(unknown, all);
	const chosen = new Set(selectors.flatMap((selector) => clipsMatching(all, selector)));
	return selectors.length === 0 ? all : all.filter((clip) => chosen.has(clip));
}

/** As `selectClips`, for a job that is pointless without one. */
export function selectSomeClips(document: Document, selectors?: readonly ClipSelector[]): Animation[] {
	return requireSome(selectClips(document, selectors));
}

/** A file that clips are taken from, and those that are. */
export interface SourceClips {
	source: Document;
	clips: Animation[];
}

/** A selector need fit in only one of the sources. Those in which none fits are left out. */
export function selectInSources(sources: readonly Document[], selectors: readonly ClipSelector[] = []): SourceClips[] {
	const all = sources.map((source) => source.getRoot().listAnimations());
	const unknown = selectors.find((selector) => all.every((clips) => clipsMatching(clips, selector).length === 0));
	if (unknown !== undefined)
		throw inFile(unknownClipError(unknown, all.flat()), sources.length === 1 ? fileOf(sources[0]) : undefined);
	return sources.flatMap((source, index) => {
		const own = selectors.filter((selector) => clipsMatching(all[index], selector).length > 0);
		try {
			return selectors.length > 0 && own.length === 0 ? [] : [{ source, clips: selectSomeClips(source, own) }];
		} catch (error) {
			throw inFile(error, fileOf(source));
		}
	});
}

function requireSome(clips: Animation[]): Animation[] {
	if (clips.length === 0) throw new RigError('USAGE', 'it has no clips.', { pointer: '/animations' });
	return clips;
}

/** The selector may be left out where there is only one clip. */
export function selectOneClip(document: Document, selector?: ClipSelector): Animation {
	return selectOneOf(document.getRoot().listAnimations(), selector);
}

export function selectOneOf(all: Animation[], selector?: ClipSelector): Animation {
	const clips = requireSome(selectAmong(all, selector === undefined ? [] : [selector]));
	if (clips.length === 1) return clips[0];
	const choices =
		selector === undefined
			? quoteAll(clips.map((clip) => labelOfClip(clip, all)))
			: `its index: ${clips.map((clip) => all.indexOf(clip)).join(', ')}`;
	throw new RigError(
		'AMBIGUOUS_NAME',
		phrase`${clips.length} clips fit. Choose one with ${option('clip')}, by ${selector === undefined ? 'name: ' : ''}${choices}.`,
	);
}
