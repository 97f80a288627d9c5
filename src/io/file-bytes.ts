// What a model weighs on the disk and over a connection, and which of its parts that is.
import { gzipSync } from 'node:zlib';
import { BufferUtils, GLB_BUFFER, type JSONDocument } from '@gltf-transform/core';
import { formatByName } from '../importers/formats.js';
import { readModelBytes } from './files.js';
import { unlogged } from './read-log.js';
import { type IOOptions, RigIO } from './rig-io.js';

export interface ByteCount {
	raw: number;
	gzipped: number;
}

export interface FileBytes {
	/** Of the model's file, and of the buffers and images beside it. */
	total: ByteCount;
	/** Each is gzipped on its own, so they need not add up to the total. Only glTF has them. */
	kinds?: Record<'geometry' | 'clips' | 'textures' | 'json', ByteCount>;
}

export function countBytes(files: readonly Uint8Array[]): ByteCount {
	const filled = files.filter(({ length }) => length > 0);
	return {
		raw: filled.reduce((sum, { length }) => sum + length, 0),
		gzipped: filled.reduce((sum, bytes) => sum + gzipSync(bytes).length, 0),
	};
}

function countKinds({ json, resources }: JSONDocument): FileBytes['kinds'] {
	const { accessors = [], animations = [], buffers = [], bufferViews = [], images = [] } = json;
	const samplers = animations.flatMap((clip) => clip.samplers);
	const ofClips = new Set(
		samplers.flatMap(({ input, output }) => [input, output]).map((k) => accessors[k]?.bufferView),
	);
	const ofImages = new Set(images.map(({ bufferView }) => bufferView));
	const parts = { geometry: [] as Uint8Array[], clips: [] as Uint8Array[], textures: [] as Uint8Array[] };
	for (const [index, view] of bufferViews.entries()) {
		const { buffer, byteOffset = 0, byteLength } = (view.extensions?.EXT_meshopt_compression ?? view) as typeof view;
		const bytes = resources[buffers[buffer]?.uri ?? GLB_BUFFER]?.subarray(byteOffset, byteOffset + byteLength);
		if (bytes) parts[ofImages.has(index) ? 'textures' : ofClips.has(index) ? 'clips' : 'geometry'].push(bytes);
	}
	const imageFiles = images.flatMap(({ uri }) => (uri === undefined ? [] : (resources[uri] ?? [])));
	return {
		geometry: countBytes([BufferUtils.concat(parts.geometry)]),
		clips: countBytes([BufferUtils.concat(parts.clips)]),
		textures: countBytes([...parts.textures, ...new Set(imageFiles)]),
		json: countBytes([BufferUtils.encodeText(JSON.stringify(json))]),
	};
}

export function measureFileBytes(path: string, { resourceRoots }: IOOptions): Promise<FileBytes> {
	return unlogged(async () => {
		const own = await readModelBytes(path);
		if (formatByName(path)?.loadImporter) return { total: countBytes([own]) };
		const io = new RigIO({ resourceRoots });
		const kinds = countKinds(await io.readAsJSON(path));
		const beside = await Promise.all([...io.inputs].map(readModelBytes));
		return { total: countBytes([own, ...beside]), kinds };
	});
}

/** As `measureFileBytes`, for a GLB that holds all its resources and is not on the disk. */
export async function measureGlbBytes(glb: Uint8Array): Promise<FileBytes> {
	return { total: countBytes([glb]), kinds: countKinds(await new RigIO().binaryToJSON(glb)) };
}
