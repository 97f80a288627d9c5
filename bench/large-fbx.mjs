// FBX files of about 100 MB: one skinned mesh, as binary and as ASCII, a long capture, and a scene of many parts.
import { FbxScene, layer } from '../test/src/importers/fbx/fbx-scene.js';

const JOINTS = 100;
const listOf = (Type, length, valueAt) => Type.from({ length }, (_, at) => valueAt(at));

function addChain(scene) {
	const bones = [];
	for (let joint = 0; joint < JOINTS; joint++) bones.push(scene.bone(`joint${joint}`, {}, bones.at(-1)));
	return bones;
}

/** A wavy sheet of quads, with a normal for each corner as exporters write them. */
function addSheet(scene, name, side) {
	const corners = listOf(Int32Array, (side - 1) ** 2 * 4, (at) => {
		const quad = at >> 2;
		return quad + Math.floor(quad / (side - 1)) + [0, 1, side + 1, side][at % 4];
	});
	const points = listOf(Float64Array, side * side * 3, (at) => {
		const [x, y] = [Math.floor(at / 3) % side, Math.floor(at / 3 / side)];
		return [x, y, Math.sin(x * 0.11 + y * 0.07)][at % 3] / side;
	});
	const normals = listOf(Float64Array, corners.length * 3, (at) => {
		const point = corners[Math.floor(at / 3)];
		return at % 3 === 2 ? 1 : 0.1 * Math.sin(point * (1 + (at % 3)));
	});
	const uvs = listOf(Float64Array, side * side * 2, (at) => points[(at >> 1) * 3 + (at % 2)]);
	const indices = corners.map((point, at) => (at % 4 === 3 ? ~point : point));
	return scene.geometry(scene.model(name, {}, 0n, 'Mesh'), points, indices, [
		layer('Normal', 'Normals', 'ByPolygonVertex', normals),
		layer('UV', 'UV', 'ByPolygonVertex', uvs, { indices: corners }),
	]);
}

export function skinnedSheet(side) {
	const scene = new FbxScene();
	const clusters = addChain(scene).map((bone) => ({ bone, points: [], weights: [] }));
	for (let point = 0; point < side * side; point++) {
		for (let slot = 0; slot < 4; slot++) {
			const { points, weights } = clusters[Math.floor((point / side ** 2) * (JOINTS - 3)) + slot];
			points.push(point);
			weights.push(0.25 + 0.2 * Math.sin(point) * (-1) ** slot);
		}
	}
	scene.skin(addSheet(scene, 'sheet', side), clusters);
	return scene;
}

function capture(frames) {
	const scene = new FbxScene();
	const take = scene.take('capture', 0, (frames - 1) / 30);
	const times = listOf(Float64Array, frames, (frame) => frame / 30);
	for (const [joint, bone] of addChain(scene).entries()) {
		const curve = (axis) => ({ times, values: times.map((time) => 40 * Math.sin(time * (2 + axis) + joint)) });
		scene.animate(take, bone, 'Lcl Rotation', { X: curve(0), Y: curve(1), Z: curve(2) });
	}
	return scene;
}

function parts(count) {
	const scene = new FbxScene();
	for (let part = 0; part < count; part++) addSheet(scene, `part${part}`, 9);
	return scene;
}

/** Each gives the file, and the size that it has with its arrays inflated. */
export const LARGE_FILES = {
	mesh: () => sized(skinnedSheet(1000)),
	ascii: () => {
		const bytes = skinnedSheet(480).ascii();
		return { bytes, decoded: bytes.length };
	},
	clip: () => sized(capture(28_000), false),
	parts: () => sized(parts(8_000), false),
};

function sized(scene, isCompressed = true) {
	return { bytes: scene.binary(7500, isCompressed), decoded: scene.binary(7500, false).length };
}
