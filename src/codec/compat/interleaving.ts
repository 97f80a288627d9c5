// Interleaves vertex data and takes it apart. The stock reader and writer do so a number at a time, which is most of
// their work on a large model. These give the same result in whole words.
import {
	Accessor,
	BufferUtils,
	ComponentTypeToTypedArray,
	type Document,
	GLB_BUFFER,
	type GLTF,
	type Property,
	type ReaderContext,
	WriterContext,
} from '@gltf-transform/core';
import { groupBy } from '../../../extensions/util/collections.js';
import { IdentityKeys } from '../../../transforms/edit/data.js';
import { areConstant, onceFor } from '../../../transforms/rig/constant.js';

/** Elements at a time. */
const RUN = 256;

/** Elements that start `stride` bytes apart, the first at the start of `bytes`. */
interface Strided {
	bytes: Uint8Array;
	stride: number;
}

/** Copies the elements from `first` to `end`. */
type Copier = (first: number, end: number) => void;

function createCopier(to: Strided, from: Strided, size: number): Copier {
	const places = size | to.stride | from.stride | to.bytes.byteOffset | from.bytes.byteOffset;
	const Word = places & 1 ? Uint8Array : places & 2 ? Uint16Array : Int32Array;
	const unit = Word.BYTES_PER_ELEMENT;
	const [target, source] = [to, from].map(
		({ bytes }) => new Word(bytes.buffer as ArrayBuffer, bytes.byteOffset, Math.floor(bytes.length / unit)),
	);
	const [targetStep, sourceStep, words] = [to.stride, from.stride, size].map((bytes) => (bytes / unit) | 0);
	return (first, end) => {
		for (let word = 0; word < words; word += 4) {
			const [to, from] = [first * targetStep + word, first * sourceStep + word];
			copyColumns(target, to, targetStep, source, from, sourceStep, end - first, words - word);
		}
	};
}

type Words = Uint8Array | Uint16Array | Int32Array;

/** Copies up to four words of each element. */
function copyColumns(
	target: Words,
	start: number,
	toStep: number,
	source: Words,
	first: number,
	fromStep: number,
	count: number,
	words: number,
): void {
	for (let k = 0, to = start, from = first; k < count; k++, to += toStep, from += fromStep) {
		target[to] = source[from];
		if (words > 1) target[to + 1] = source[from + 1];
		if (words > 2) target[to + 2] = source[from + 2];
		if (words > 3) target[to + 3] = source[from + 3];
	}
}

/** All the copiers do one run of elements before the next, so that the interleaved bytes stay in the cache. */
function copyInRuns(copiers: readonly Copier[], count: number): void {
	for (let first = 0; first < count; first += RUN)
		for (const copy of copiers) copy(first, Math.min(count, first + RUN));
}

/** Empties the interleaved accessors for the stock reader. Call the result once it has made them, to fill them. */
export function deferInterleaved({ accessors = [], bufferViews = [] }: GLTF.IGLTF): (context: ReaderContext) => void {
	const deferred = accessors.flatMap((definition, index) => {
		const { bufferView = -1, byteOffset = 0, componentType, type, count } = definition;
		const stride = bufferViews[bufferView]?.byteStride;
		const Type = ComponentTypeToTypedArray[componentType];
		if (!stride || !Type) return [];
		const size = Accessor.getElementSize(type) * Type.BYTES_PER_ELEMENT;
		if (stride === size) return [];
		definition.count = 0;
		return (context: ReaderContext) => {
			const array = new Type((count * size) / Type.BYTES_PER_ELEMENT);
			const saved = { bytes: context.bufferViews[bufferView].subarray(byteOffset), stride };
			copyInRuns([createCopier({ bytes: BufferUtils.toView(array), stride: size }, saved, size)], count);
			context.accessors[index].setArray(array);
			definition.count = count;
		};
	});
	return (context) => {
		for (const fill of deferred) fill(context);
	};
}

const elementBytes = (accessor: Accessor) => accessor.getElementSize() * accessor.getComponentSize();

/**
 * Has the stock writer put each owner's attributes end to end, which takes as much room as interleaving where no element
 * needs padding. Call the result once it has written them, to interleave them in that room.
 */
export function deferInterleaving(
	document: Document,
	context: WriterContext,
	ownerOf: ReadonlyMap<Accessor, Property>,
): () => void {
	const keys = new IdentityKeys();
	const attributes = document
		.getRoot()
		.listAccessors()
		.filter((each) => !context.accessorIndexMap.has(each) && ownerOf.has(each))
		.filter((each) => context.getAccessorUsage(each) === WriterContext.BufferViewUsage.ARRAY_BUFFER);
	const groups = [...groupBy(attributes, (each) => keys.of([each.getBuffer(), ownerOf.get(each)]))].filter(
		([, group]) => group.every((each) => elementBytes(each) % 4 === 0 && each.getCount() === group[0].getCount()),
	);
	for (const [key, group] of groups) for (const each of group) context.addAccessorToUsageGroup(each, `vertices ${key}`);
	return () => {
		for (const [, group] of groups) interleave(group, context);
	};
}

function interleave(group: Accessor[], { jsonDoc: { json, resources }, accessorIndexMap }: WriterContext): void {
	const { accessors = [], bufferViews = [], buffers = [] } = json;
	const definitionOf = (accessor: Accessor) => accessors[accessorIndexMap.get(accessor) ?? 0];
	const view = bufferViews[definitionOf(group[0]).bufferView ?? 0];
	const members = group.toSorted((a, b) => (accessorIndexMap.get(a) ?? 0) - (accessorIndexMap.get(b) ?? 0));
	let stride = 0;
	const offsets = members.map((accessor) => {
		const offset = stride;
		definitionOf(accessor).byteOffset = offset;
		stride += elementBytes(accessor);
		return offset;
	});
	const fill = (room: Uint8Array) => {
		const copiers = members.map((accessor, index) => {
			const packed = {
				bytes: BufferUtils.toView(accessor.getArray() ?? new Uint8Array()),
				stride: elementBytes(accessor),
			};
			return createCopier({ bytes: room.subarray(offsets[index]), stride }, packed, packed.stride);
		});
		copyInRuns(copiers, members[0].getCount());
		return room;
	};
	const room = resources[buffers[view.buffer].uri ?? GLB_BUFFER]?.subarray(view.byteOffset);
	const arrays = members.map((accessor) => accessor.getArray());
	if (areConstant(arrays))
		room?.set(onceFor(arrays, `interleaved ${offsets}`, () => fill(new Uint8Array(view.byteLength))));
	else if (room) fill(room);
	view.byteStride = stride;
	view.target = WriterContext.BufferViewTarget.ARRAY_BUFFER;
}
