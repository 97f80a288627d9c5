// Finds the nodes that a skin's joint names stand for.
import type { Node } from '@gltf-transform/core';
import { mat4 } from 'gl-matrix';
import { nearestNames, quote, quoteAll } from '../../../../extensions/util/text.js';
import { areEqual, IDENTITY, invert, type Matrix } from '../../../../transforms/math/matrix.js';
import type { ColladaFile } from '../collada-file.js';
import type { PlacedNode, SceneTree } from '../scene/scene-tree.js';
import type { Element } from '../xml/element.js';
import { firstWithin, nearest } from '../xml/nesting.js';
import type { SkinData } from './skin.js';

export interface Joints {
	nodes: Node[];
	matrices: Matrix[];
	/** The place among `nodes` of each of the file's joints, and last of the bind shape; -1 where it has none. */
	slots: number[];
	/** Whether the joints at rest mirror the mesh. */
	isMirrored: boolean;
}

/** One for each name; undefined where the scene has no such node. */
export function findJoints(
	file: ColladaFile,
	tree: SceneTree,
	owner: PlacedNode,
	instance: Element,
	skin: SkinData,
): (PlacedNode | undefined)[] {
	const roots = instance.all('skeleton').flatMap((skeleton) => {
		const id = file.want(skeleton, skeleton.text, 'node')?.attributes.id;
		return (id !== undefined && nearest(tree.named('id', id), owner)) || [];
	});
	const keys = skin.jointList.name === 'IDREF_array' ? (['id', 'sid'] as const) : (['sid', 'id'] as const);
	return skin.jointNames.map((name) => {
		const lists = [...keys, 'name' as const].map((key) => tree.named(key, name));
		for (const candidates of lists) {
			for (const root of roots) {
				const found = firstWithin(candidates, root);
				if (found) return found;
			}
		}
		// Exporters name only some of the roots, or none.
		return nearest(lists.find((candidates) => candidates.length > 0) ?? [], roots[0] ?? owner);
	});
}

export function bindJoints(
	file: ColladaFile,
	tree: SceneTree,
	skin: SkinData,
	found: (PlacedNode | undefined)[],
	used: Uint8Array,
): Joints {
	const [nodes, matrices]: [Node[], Matrix[]] = [[], []];
	const slotOf = new Map<PlacedNode, number>();
	const add = (node: Node, matrix: Matrix): number => {
		matrices.push(matrix);
		return nodes.push(node) - 1;
	};
	const slots = found.map((joint, index) => {
		const [name, matrix] = [skin.jointNames[index], skin.inverseBindMatrices[index]];
		if (!joint || !invert(matrix)) {
			if (used[index]) throw describeFault(tree, skin, name, Boolean(joint));
			file.warnings.addOnLine(
				skin.jointList,
				'COLLADA_JOINT_DROPPED',
				'Joints with no vertices, and no node or no usable matrix, are skipped',
				name,
			);
			return -1;
		}
		const earlier = slotOf.get(joint);
		if (earlier === undefined) {
			slotOf.set(joint, nodes.length);
			return add(joint.carrier, matrix);
		}
		// glTF lists a node once, so a second matrix for it needs a node of its own.
		return areEqual(matrices[earlier], matrix) ? earlier : add(tree.maker.addChild(joint.carrier, 'bind'), matrix);
	});
	const hasStillVertices = used[found.length] === 1;
	slots.push(hasStillVertices ? add(tree.stillJoint(), IDENTITY) : -1);
	if (new Set([...slotOf.keys()].map(({ top }) => top)).size + Number(hasStillVertices) > 1) tree.needsRoot = true;
	const sample = used.indexOf(1);
	const joint = found[sample];
	const isMirrored = joint ? joint.isMirrored !== mat4.determinant(skin.inverseBindMatrices[sample]) < 0 : false;
	return { nodes, matrices, slots, isMirrored };
}

function describeFault(tree: SceneTree, { jointList }: SkinData, name: string, hasNode: boolean): Error {
	if (hasNode)
		return jointList.error('IBM_SINGULAR', `has the joint ${quote(name)}, whose inverse bind matrix is singular.`);
	const known = tree.nodes.map(({ element: { attributes } }) => attributes.sid ?? attributes.id ?? '');
	const reason = `has the joint ${quote(name)}, and no node of the scene has that sid, id or name. The nearest are ${quoteAll(nearestNames(name, known))}.`;
	return jointList.error('DANGLING_NAME', reason);
}
