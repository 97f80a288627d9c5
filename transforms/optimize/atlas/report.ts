// What packing atlases has to say: what was packed, and why the rest was not.
import type { Document } from '@gltf-transform/core';
import { note, warn } from '../../../extensions/diagnostics/diagnostic.js';
import { option, phrase } from '../../../extensions/diagnostics/phrase.js';
import { groupBy } from '../../../extensions/util/collections.js';
import { quoteAll } from '../../../extensions/util/text.js';
import { measureRenderCost } from '../render-cost.js';
import type { TextureOptions } from '../texture-options.js';
import { countBytes } from './encode.js';
import { findConflict, type Group } from './groups.js';
import type { Member } from './maps.js';
import type { Plan } from './plan.js';
import { APART_REASONS, type ApartReason } from './reasons.js';

/** How far images may grow without a warning. */
const SLACK = { bytes: { factor: 1.1, extra: 4e3 }, memory: { factor: 1.5, extra: 4e6 } };

export interface AtlasImage {
	/** The slots that read it, such as `baseColorTexture`. */
	slots: string[];
	/** The width, in pixels. */
	width: number;
	/** The height, in pixels. */
	height: number;
	/** The root mean square error from saving it as JPEG or WebP, from 0 to 1. */
	error: number;
}

export interface Atlas {
	/** The name of the material that draws it. */
	material: string;
	/** The names of the materials that it replaces. */
	from: string[];
	/** The images of the atlas. */
	images: AtlasImage[];
	/** The resolution of its charts relative to the originals. It is 1 unless `textureSize` scaled them down. */
	density: number;
}

export interface AtlasReport {
	/** The number of materials that primitives use. */
	materials: {
		/** The number before packing. */
		before: number;
		/** The number after packing. */
		after: number;
	};
	/** The atlases that were made. */
	atlases: Atlas[];
	/** Each material that was not merged into the most widely used one, with the reason. */
	apart: { material: string; reason: ApartReason }[];
}

/** The reason of each member that is not drawn with the material that serves the most. */
export function explainGroups(groups: readonly Group[], plans: readonly Plan[]): [Member, ApartReason][] {
	const [largest] = plans.map(({ members }) => members).sort((a, b) => b.length - a.length);
	const isBlended = ({ members }: Group) => members[0].material.getAlphaMode() === 'BLEND';
	const main =
		groups.find(({ members }) => members.includes(largest?.[0])) ?? groups.find((group) => !isBlended(group));
	const served = new Set(largest?.length > 1 ? largest : []);
	return groups.flatMap((group) => {
		const other = group === main ? groups.find((each) => each !== group && !isBlended(each)) : main;
		const conflict = isBlended(group) ? 'blended' : (other && findConflict(group, other)) || 'alone';
		const reason = group === main && group.members.length > 1 ? 'no-room' : conflict;
		return group.members
			.filter((member) => !served.has(member))
			.map((member): [Member, ApartReason] => [member, reason]);
	});
}

export function noteApart(document: Document, { apart }: AtlasReport): void {
	for (const [reason, entries] of groupBy(apart, (entry) => entry.reason)) {
		const names = quoteAll(entries.map(({ material }) => material));
		const subject = entries.length > 1 ? `Each of the materials ${names}` : `The material ${names}`;
		if (reason !== 'alone')
			note(document, 'ATLAS_APART', `${subject} is not packed into an atlas, because ${APART_REASONS[reason]}.`);
	}
}

/** What a document's images cost, in a file and on a graphics card. */
export function weighImages(document: Document): { bytes: number; memory: number } {
	return { bytes: countBytes(document.getRoot().listTextures()), memory: measureRenderCost(document).textureMemory };
}

export function warnOfGrowth(
	document: Document,
	before: ReturnType<typeof weighImages>,
	{ textureFormat }: TextureOptions,
): void {
	const after = weighImages(document);
	const hasGrown = (cost: 'bytes' | 'memory') => after[cost] > before[cost] * SLACK[cost].factor + SLACK[cost].extra;
	if (textureFormat !== 'webp' && hasGrown('bytes')) {
		const [was, is] = [before, after].map(({ bytes }) => Math.round(bytes / 1e3));
		const finding = `With the atlas, the images take ${is} kB, where they took ${was} kB.`;
		warn(document, 'ATLAS_LARGER', phrase`${finding} ${option('textureFormat', 'webp')} makes them smaller.`);
	}
	if (hasGrown('memory')) {
		const [was, is] = [before, after].map(({ memory }) => Math.round(memory / 1e6));
		const finding = `With the atlas, the images need ${is} MB of texture memory, where they needed ${was} MB.`;
		warn(document, 'ATLAS_LARGER', phrase`${finding} ${option('textureSize')} limits that.`);
	}
}
