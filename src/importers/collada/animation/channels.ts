// Ties each <channel> to the numbers that it drives.
import { groupBy } from '../../../../extensions/util/collections.js';
import { quote } from '../../../../extensions/util/text.js';
import type { ColladaFile } from '../collada-file.js';
import { readMorph } from '../controllers/morph.js';
import {
	ANGLE,
	branchOfSkew,
	ENDLESS_SKEW,
	ROUNDED_ROW,
	readSteps,
	type Step,
	warnOfLastRows,
} from '../scene/steps.js';
import { inputOf } from '../sources.js';
import type { Element } from '../xml/element.js';
import { type Address, findAddress } from './address.js';
import { inFrameOfNode } from './channel-frame.js';
import { evaluateInto, hasOneNumberAKey, readCurve, type SamplerCurve } from './curve.js';

const NO_TARGET = "Channels are skipped if their target is missing, or is not a node's transform or morph weight";
const ANGLE_PLACES: Partial<Record<Step['kind'], number>> = { rotate: ANGLE, skew: 0 };
const SKEW_PROBES = 16;

/** A transform of a node, or the weights of a morph. */
export interface Driven {
	values: Float64Array;
}

export interface Channel {
	element: Element;
	/** The `<node>` or `<morph>`. */
	owner: Element;
	driven: Driven;
	/** The first of the numbers that the curve sets. */
	offset: number;
	curve: SamplerCurve;
}

export interface Channels {
	/** In document order. */
	list: Channel[];
	/** The transforms of the nodes that have channels. */
	stacks: Map<Element, Step[]>;
}

export function listChannelElements(file: ColladaFile): Element[] {
	return file.elements.filter(({ name, parent }) => name === 'channel' && parent?.name === 'animation');
}

export function valuesAt({ values }: Driven, channels: readonly Channel[], time: number): Float64Array {
	const out = values.slice();
	for (const { offset, curve } of channels) evaluateInto(out, offset, curve, time);
	return out;
}

export function readChannels(file: ColladaFile): Channels {
	const skip = (element: Element, cause = NO_TARGET): [] => {
		file.warnings.addOnLine(element, 'COLLADA_CHANNEL_DROPPED', cause, element.attributes.target);
		return [];
	};
	const addressed = listChannelElements(file).flatMap((element) => {
		const address = findAddress(file, element);
		return address ? [{ element, ...address }] : skip(element);
	});
	const stacks = new Map<Element, Step[]>();
	const isFileColumnFirst = orderByValue(file, addressed) ?? file.isFromFCollada;
	const list = [...groupBy(addressed, ({ owner }) => owner)].flatMap(([owner, addresses]) => {
		const weights = owner.name === 'morph' ? { values: Float64Array.from(readMorph(file, owner).weights) } : undefined;

		const steps = weights ? [] : readSteps(file, owner);
		if (!weights) stacks.set(owner, steps);
		const columnFirst = orderByAddress(addresses) ?? isFileColumnFirst;
		return addresses.flatMap(({ element, sid, indices: selected, isAngle }): Channel[] => {
			const driven = weights ?? steps.find((step) => step.sid === sid);
			if (!driven) return skip(element);
			const sampler = file.need(element, element.attributes.source, 'sampler');
			const angle = 'kind' in driven ? ANGLE_PLACES[driven.kind] : undefined;
			if (isAngle && angle === undefined) return skip(element);
			// Some exporters leave out the .ANGLE.
			const drivesAngle = angle !== undefined && selected.length === 0 && (isAngle || hasOneNumberAKey(file, sampler));
			const indices = drivesAngle ? [angle] : selected;
			const [first = 0, second] = indices;
			const offset = second === undefined ? first : columnFirst ? second * 4 + first : first * 4 + second;
			const isInside = second === undefined || (driven.values.length === 16 && first < 4 && second < 4);
			if (offset >= driven.values.length || !isInside) return skip(element);
			const curve = readCurve(file, sampler, indices.length > 0 ? 1 : driven.values.length);
			if (!curve) return skip(element, 'Channels without keys are skipped');
			const saved = { element, owner, driven, offset, curve };
			if (!('kind' in driven)) return [saved];
			// ColladaMax keys a matrix's last number as 0, which is no sign of a transposed matrix.
			const isBlankCorner = offset === 15 && curve.values.every((value) => value === 0);
			if (driven.kind === 'matrix' && !isBlankCorner)
				warnOfLastRows(file, element, owner.label, curve.values, offset, curve.width);
			const channel = inFrameOfNode(file, saved, sampler, driven);
			if (driven.kind === 'skew') checkSkewKeys(channel);
			return [channel];
		});
	});
	return { list: list.sort((a, b) => a.element.order - b.element.order), stacks };
}

/** A curved span may swing past its keys, so it is tried along its length. */
function checkSkewKeys(channel: Channel): void {
	const { element, driven, curve } = channel;
	for (const [key, start] of curve.times.entries()) {
		const end = curve.spans[key] === 'STEP' ? start : (curve.times[key + 1] ?? start);
		const times = Array.from({ length: SKEW_PROBES + 1 }, (_, probe) => start + ((end - start) * probe) / SKEW_PROBES);
		const branches = times.map((time) => branchOfSkew(valuesAt(driven, [channel], time)));
		if (branches.every((branch) => branch !== undefined && branch === branches[0])) continue;
		const target = quote(element.attributes.target ?? '');
		throw element.error('DATA_MISMATCH', `takes the skew ${target}, from key ${key} on, to an angle ${ENDLESS_SKEW}`);
	}
}

/**
 * Exporters differ on which index of `(i)(j)` is the row. A matrix's last row never moves, which often settles it.
 * True where the column comes first, and undefined where these addresses leave it open.
 */
function orderByAddress(addresses: readonly Address[]): boolean | undefined {
	const [firstIsLast, secondIsLast] = [0, 1].map((place) =>
		addresses.some(({ indices }) => indices[place] === 3 && indices[1 - place] < 3),
	);
	return firstIsLast === secondIsLast ? undefined : firstIsLast;
}

/** Where all 16 numbers have channels, those of the last row are the ones that stay 0. */
function orderByValue(file: ColladaFile, addresses: readonly (Address & { element: Element })[]): boolean | undefined {
	return orderByAddress(
		addresses.filter(({ element, indices }) => {
			if (indices.length !== 2 || (indices[0] === 3) === (indices[1] === 3)) return false;
			const sampler = file.find(element, element.attributes.source, 'sampler');
			const output = sampler && file.find(sampler, inputOf(sampler, 'OUTPUT')?.attributes.source, 'source');
			return output?.child('float_array')?.floats.some((value) => Math.abs(value) > ROUNDED_ROW);
		}),
	);
}
