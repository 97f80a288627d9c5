// A skin is a list of clusters. Each has a bone, the vertices that it moves, and the matrices that they were bound with.
import { getOrCreate } from '../../../../extensions/util/collections.js';
import { areEqual, invert, type Matrix, makeAffine, multiply } from '../../../../transforms/math/matrix.js';
import { checkLimit, LIMITS } from '../../../codec/limits.js';
import { type Influences, packInfluences } from '../../mesh/influences.js';
import { childOf, childrenOf, type NumberList, textOf } from '../container/records.js';
import type { FbxFile } from '../fbx-file.js';
import type { FbxObject } from '../fbx-object.js';
import type { NodeTree, Placed } from '../scene/node-tree.js';
import type { Polygons } from './polygons.js';

export interface Binding {
	bone: Placed;
	/** From the mesh's model to the bone, in the file's space. */
	meshToBone: Matrix;
}

export interface SkinData {
	bindings: Binding[];
	/** The mesh's model in the file's world, when it was bound. */
	meshToWorld: Matrix;
	influences: Influences;
	/** Such vertices are given one more joint, after those of `bindings`. */
	hasUnweighted: boolean;
}

function toMatrix(values: NumberList): Matrix | undefined {
	return values.length === 16 && values.some(Boolean) ? makeAffine(Float64Array.from(values)) : undefined;
}

/** Undefined for a geometry that no bone moves. */
export function readSkin(file: FbxFile, tree: NodeTree, polygons: Polygons, mesh: Placed): SkinData | undefined {
	const { geometry } = polygons;
	const [skin, ...others] = geometry
		.sourcesOf('Deformer', 'Skin')
		.filter((each) => each.sourcesOf('Deformer').length > 0);
	if (!skin) return undefined;
	if (others.length > 0) geometry.warn('FBX_SKIN_APPROXIMATED', 'Skins after the first are skipped on');
	if (/^(DualQuaternion|Blend)$/.test(textOf(childOf(skin.record, 'SkinningType'))))
		geometry.warn('FBX_SKIN_APPROXIMATED', 'Dual-quaternion skinning becomes linear, which thins twisted joints, on');

	const bindings: Binding[] = [];
	const byBone = new Map<Placed, number[]>();
	const [clusters, slots]: [FbxObject[], number[]] = [[], []];
	let meshToWorld: Matrix | undefined;
	for (const cluster of skin.sourcesOf('Deformer', 'Cluster')) {
		const bone = tree.placed.get(cluster.sourcesOf('Model')[0]);
		const hasWeights = cluster.list('Weights').some(Boolean);
		if (!bone) {
			if (hasWeights) cluster.warn('FBX_JOINT_DROPPED', 'Weights are skipped where the bone is not in the file, for');
			continue;
		}
		if (textOf(childOf(cluster.record, 'Mode')) === 'Additive')
			geometry.warn('FBX_SKIN_APPROXIMATED', 'Additive clusters are blended as ordinary ones on');
		const boneToWorld = toMatrix(cluster.list('TransformLink')) ?? findBindPose(file, tree, bone);
		const worldToBone = () => invert(boneToWorld) ?? new Float64Array(16);
		const meshToBone = toMatrix(cluster.list('Transform')) ?? multiply(worldToBone(), findBindPose(file, tree, mesh));
		if (!invert(meshToBone)) {
			if (hasWeights)
				throw cluster.error('IBM_SINGULAR', 'was bound with a singular matrix, which flattens its vertices.');
			continue;
		}
		if (hasWeights) meshToWorld ??= multiply(boneToWorld, meshToBone);
		const known = getOrCreate(byBone, bone, (): number[] => []);
		let slot = known.find((each) => areEqual(bindings[each].meshToBone, meshToBone));
		if (slot === undefined) {
			slot = bindings.push({ bone, meshToBone }) - 1;
			known.push(slot);
		}
		clusters.push(cluster);
		slots.push(slot);
	}
	if (!meshToWorld) return undefined;
	checkLimit(bindings.length + 1, LIMITS.joints, 'joints in one skin');

	const spare = bindings.length;
	const packed = packInfluences(
		listWeights(clusters, polygons),
		{ slots, spare, jointCount: spare + 1 },
		polygons.pointCount,
	);
	const { influences } = packed;
	const hasUnweighted =
		packed.hasUnweighted && polygons.corners.some((point) => influences.joints[influences.starts[point]] === spare);
	if (hasUnweighted) geometry.warn('FBX_VERTEX_UNWEIGHTED', "Vertices without weight follow their mesh's node in");
	// A cluster normalises unless its mode says otherwise, so any sum is then exact.
	const countsSums = (cluster: FbxObject) =>
		/^(Total1|Additive)$/.test(textOf(childOf(cluster.record, 'Mode'))) ||
		cluster.list('Weights').some((weight) => weight < 0);
	if (packed.hasUnevenSum && clusters.some(countsSums))
		geometry.warn('FBX_WEIGHTS_NORMALIZED', 'Weights that are negative or do not sum to 1 are normalised in');
	return { bindings, meshToWorld, influences, hasUnweighted };
}

/** A model in the file's world, for a cluster that lacks its matrices: in a bind pose that lists it, or else at rest. */
function findBindPose(file: FbxFile, tree: NodeTree, { model, world, frame }: Placed): Matrix {
	const { id, label } = model.object;
	for (const pose of file.all('Pose').filter(({ type }) => type === 'BindPose')) {
		const entry = childrenOf(pose.record, 'PoseNode').find((each) => {
			const named = childOf(each, 'Node')?.properties[0]?.value;
			return named === id || named === `Model::${label}` || named === `${label}\0\x01Model`;
		});
		const matrix = entry && toMatrix(pose.list('Matrix', entry));
		if (matrix) return matrix;
	}
	return multiply(invert(tree.sceneFrame.matrix) ?? world, world, frame.matrix);
}

/** The file lists vertices by bone, and glTF bones by vertex. */
function listWeights(clusters: readonly FbxObject[], { pointCount }: Polygons) {
	const lists = clusters.map((cluster) => {
		const [indices, weights] = [cluster.list('Indexes'), cluster.list('Weights')];
		if (indices.length !== weights.length)
			throw cluster.error('DATA_MISMATCH', `lists ${indices.length} vertices, and has ${weights.length} weights.`);
		if (indices.some((point) => point < 0 || point >= pointCount))
			cluster.warn('FBX_INDEX_REPAIRED', 'Weights for vertices that the mesh lacks are skipped in');
		return { indices, weights };
	});
	const counts = new Uint32Array(pointCount);
	for (const { indices } of lists) for (let item = 0; item < indices.length; item++) counts[indices[item]]++;
	const next = new Uint32Array(pointCount + 1);
	for (let point = 0; point < pointCount; point++) next[point + 1] = next[point] + counts[point];
	const [joints, weights] = [new Uint32Array(next[pointCount]), new Float32Array(next[pointCount])];
	for (const [joint, list] of lists.entries()) {
		for (let item = 0; item < list.indices.length; item++) {
			const point = list.indices[item];
			if (counts[point] === undefined) continue;
			joints[next[point]] = joint;
			weights[next[point]++] = list.weights[item];
		}
	}
	return { counts, joints, weights };
}
