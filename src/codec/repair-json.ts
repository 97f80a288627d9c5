// Repairs, in a sound file's JSON, what the stock reader would get wrong. No node, mesh or skin changes its index.
import { GLB_BUFFER, type GLTF, ImageUtils, type JSONDocument } from '@gltf-transform/core';
import type { Notify } from '../../extensions/diagnostics/warnings.js';
import { dropChildrenFromScenes } from '../../extensions/gl-avatar/read.js';
import { JsonField } from '../../extensions/json/json-field.js';
import { IMAGE_FORMAT_EXTENSIONS } from '../../extensions/passthrough/texture-entries.js';
import { quote } from '../../extensions/util/text.js';
import { decomposeAny, type Trs } from '../../transforms/math/matrix.js';
import { elementBytes, labelOfNode } from './structure.js';

/** What is left to do once the document exists. */
export interface Unfinished {
	/** By node: the rotation that a child must carry, to complete a sheared matrix. */
	shears: Map<number, Trs>;
	/** New nodes that stand for a joint's later places in a skin. */
	standIns: number[];
}

export function repairJson(jsonDoc: JSONDocument, notify: Notify): Unfinished {
	const { json } = jsonDoc;
	const root = new JsonField(json);
	json.asset.version = '2.0';
	dropChildrenFromScenes(json, (pointer, message) => notify('SCENE_LISTS_CHILD', pointer, message));
	for (const list of [...root.select('scenes/*/nodes'), ...root.select('nodes/*/children')]) {
		const distinct = [...new Set(list.numbers())];
		if (distinct.length === list.numbers().length) continue;
		notify('LIST_REPEATS', list.pointer, 'lists a node twice. It counts once.');
		list.replace(distinct);
	}
	// The stock reader would use the accessor's own offset for these.
	for (const part of root.select('accessors/*/sparse/*'))
		if (part.at('bufferView').exists) part.object().byteOffset ??= 0;
	repairStrides(json, notify);
	repairImages(jsonDoc, notify);
	repairTextures(root, notify);
	dropUnusableMatrices(json, notify);
	return { shears: decomposeMatrices(json, notify), standIns: addStandIns(json, notify) };
}

function repairStrides(json: GLTF.IGLTF, notify: Notify): void {
	const { bufferViews = [], accessors = [] } = json;
	const root = new JsonField(json);
	const packed = [
		'animations/*/samplers/*/input',
		'animations/*/samplers/*/output',
		'skins/*/inverseBindMatrices',
		'meshes/*/primitives/*/indices',
	];
	const views = new Set(
		packed.flatMap((pattern) => root.select(pattern)).map((field) => accessors[field.number()].bufferView),
	);
	for (const [index, view] of bufferViews.entries()) {
		if (view.byteStride !== undefined && (view.byteStride === 0 || views.has(index))) {
			notify(
				'BYTE_STRIDE',
				`/bufferViews/${index}/byteStride`,
				'glTF forbids a byte stride here. The data is read with it, and written without.',
			);
		}
		if (view.byteStride === 0) delete view.byteStride;
	}
	for (const [index, accessor] of accessors.entries()) {
		const stride = accessor.bufferView === undefined ? undefined : bufferViews[accessor.bufferView].byteStride;
		if (stride === undefined || stride >= elementBytes(accessor) || accessor.count === 1) continue;
		throw root
			.at('accessors', index)
			.error(
				'DATA_OUT_OF_BOUNDS',
				`its elements take ${elementBytes(accessor)} bytes, but its buffer view's stride is ${stride}.`,
			);
	}
}

/** An image's bytes say what it is, whatever its name or its stated type. */
function repairImages({ json, resources }: JSONDocument, notify: Notify): void {
	for (const [index, image] of (json.images ?? []).entries()) {
		const view = image.bufferView === undefined ? undefined : json.bufferViews?.[image.bufferView];
		const bytes = view
			? resources[json.buffers?.[view.buffer].uri ?? GLB_BUFFER]?.subarray(
					view.byteOffset,
					(view.byteOffset ?? 0) + view.byteLength,
				)
			: resources[image.uri ?? ''];
		const type = bytes && bytes.length >= 32 ? ImageUtils.getMimeType(bytes.slice(0, 256)) : null;
		if (type && image.mimeType && image.mimeType !== type) {
			notify('IMAGE_TYPE', `/images/${index}/mimeType`, `says ${quote(image.mimeType)}, but the image is ${type}.`);
		}
		if (type) image.mimeType = type;
	}
}

function repairTextures(root: JsonField, notify: Notify): void {
	const textures = root.get('textures').items();
	for (const texture of textures) {
		const inExtensions = texture.select('extensions/*/source');
		const preferred = inExtensions.find(({ path }) => IMAGE_FORMAT_EXTENSIONS.includes(String(path[3])));
		texture.object().source = preferred?.value ?? texture.at('source').value ?? inExtensions[0]?.value;
	}
	for (const index of ['materials/*/*/index', 'materials/*/*/*/index', 'materials/*/extensions/*/*/index'].flatMap(
		(pattern) => root.select(pattern),
	)) {
		const holder = root.at(...index.path.slice(0, -1));
		const isStock = /^\/materials\/\d+(\/pbrMetallicRoughness|\/extensions\/KHR_\w+)?\/\w+Texture$/.test(
			holder.pointer,
		);
		if (!isStock || textures[index.number()].at('source').exists) continue;
		notify('TEXTURE_NO_IMAGE', holder.pointer, 'uses a texture that has no image. The texture is dropped.');
		holder.replace(undefined);
	}
}

/** A skin that no mesh uses is only a list of joints, and gl_avatar's files give those any accessor. */
function dropUnusableMatrices({ skins = [], nodes = [], accessors = [] }: GLTF.IGLTF, notify: Notify): void {
	const used = new Set(nodes.map((node) => (node.mesh === undefined ? undefined : node.skin)));
	for (const [index, skin] of skins.entries()) {
		const matrices = skin.inverseBindMatrices === undefined ? undefined : accessors[skin.inverseBindMatrices];
		if (used.has(index) || !matrices || (matrices.type === 'MAT4' && matrices.count >= skin.joints.length)) continue;
		notify(
			'IBM_UNUSABLE',
			`/skins/${index}/inverseBindMatrices`,
			'does not hold a matrix for each joint. No mesh uses the skin, so its matrices are dropped.',
		);
		delete skin.inverseBindMatrices;
	}
}

function decomposeMatrices(json: GLTF.IGLTF, notify: Notify): Map<number, Trs> {
	const shears = new Map<number, Trs>();
	for (const [index, node] of (json.nodes ?? []).entries()) {
		if (!node.matrix) continue;
		const [own, rest] = decomposeAny(node.matrix);
		delete Object.assign(node, own).matrix;
		if (!rest) continue;
		shears.set(index, rest);
		notify(
			'NODE_SHEAR',
			`/nodes/${index}/matrix`,
			`${labelOfNode(json, index)} has shear, which glTF forbids. Its matrix is split between the node and a new child.`,
		);
	}
	return shears;
}

function addStandIns(json: GLTF.IGLTF, notify: Notify): number[] {
	const { skins = [], nodes = [] } = json;
	const standIns: number[] = [];
	for (const [index, { joints }] of skins.entries()) {
		const seen = new Set<number>();
		for (const [slot, joint] of joints.entries()) {
			if (seen.has(joint)) {
				notify(
					'JOINT_REPEATED',
					`/skins/${index}/joints/${slot}`,
					`lists ${labelOfNode(json, joint)} again. Its vertices are rebound so that it is listed once.`,
				);
				joints[slot] = nodes.push({}) - 1;
				nodes[joint].children = [...(nodes[joint].children ?? []), joints[slot]];
				standIns.push(joints[slot]);
			}
			seen.add(joint);
		}
	}
	return standIns;
}
