// The importers' entries for pages and workers. Each loads its importer when it is first called.
import type { Document } from '@gltf-transform/core';
import type { ImageConverter } from '../../transforms/avatar/images.js';
import type { Watching } from '../../transforms/base/task.js';
import type { Bytes } from '../codec/bytes.js';
import type { ListenerOptions } from '../codec/listener.js';
import { browserEncoder } from '../images/browser-encoder.js';
import type { BvhOptions } from '../importers/bvh/options.js';
import type { FbxOptions } from '../importers/fbx/report.js';
import { BVH_READER, COLLADA_READER, FBX_READER, SCENE_READER } from '../importers/formats.js';
import { type ImportOptions, importBytes } from '../importers/import-bytes.js';

export type ReadColladaOptions = ImportOptions;
export type ReadFbxOptions = ImportOptions & FbxOptions;
export type SceneDescriptorOptions = ImportOptions;
export interface ReadBvhOptions extends BvhOptions, ListenerOptions, Watching, Pick<ImportOptions, 'name'> {}

export const loadBrowserEncoder = async (): Promise<ImageConverter> => browserEncoder;

/**
 * Reads a COLLADA 1.4 or 1.5 file with its skins, morphs, clips, materials and images, in metres with +Y up.
 * Throws a `RigError` that names the line for a file that is broken. The `read` of `createIO` does the same for a URL.
 *
 * @example
 * ```ts
 * const resolve = (path) => dropped.find(({ name }) => name === path)?.arrayBuffer();
 * const document = await readCollada(await file.arrayBuffer(), { name: file.name, resolve });
 * ```
 */
export function readCollada(bytes: Bytes, options: ReadColladaOptions = {}): Promise<Document> {
	return importBytes(COLLADA_READER, bytes, options, loadBrowserEncoder);
}

/**
 * Reads a binary or ASCII FBX file with its skins, blend shapes, takes, materials and images, in metres with +Y up.
 * Throws a `RigError` that names the byte, the line or the object for a file that is broken.
 * The `read` of `createIO` does the same for a URL.
 *
 * @example
 * ```ts
 * const resolve = (path) => dropped.find(({ name }) => name === path)?.arrayBuffer();
 * const document = await readFbx(await file.arrayBuffer(), { name: file.name, resolve });
 * ```
 */
export function readFbx(bytes: Bytes, options: ReadFbxOptions = {}): Promise<Document> {
	return importBytes(FBX_READER, bytes, options, loadBrowserEncoder);
}

/**
 * Compiles a JSON scene of rigid bodies into a document with meshes, colliders and an articulated vehicle. An entry
 * that is switched off or misspelt is skipped with a warning; a malformed one throws a `RigError`.
 *
 * @example
 * ```ts
 * const scene = await readSceneDescriptor(new TextEncoder().encode(editor.value), { name: 'range.json' });
 * const glb = await (await createIO()).writeBinary(scene);
 * ```
 */
export function readSceneDescriptor(bytes: Bytes, options: SceneDescriptorOptions = {}): Promise<Document> {
	return importBytes(SCENE_READER, bytes, options, loadBrowserEncoder);
}

/**
 * Reads a BVH motion capture as a skeleton with one clip, in metres. The format states no unit, so a note says which
 * was taken. Throws a `RigError` that names the line for a file that is broken.
 *
 * @example
 * ```ts
 * const source = await readBvh(await file.arrayBuffer(), { name: file.name });
 * await avatar.transform(retarget({ source }));
 * ```
 */
export function readBvh(bytes: Bytes, options: ReadBvhOptions = {}): Promise<Document> {
	return importBytes(BVH_READER, bytes, options, loadBrowserEncoder);
}
