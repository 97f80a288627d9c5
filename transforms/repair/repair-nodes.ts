// Repairs of nodes, skins and scenes. Each returns how many things it changed.
import type { Document, Node, Primitive } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { linksTo } from '../../extensions/passthrough/properties.js';
import { quote } from '../../extensions/util/text.js';
import { accessorLike, disposeIfUnused } from '../edit/data.js';
import { hasSceneObject, listChannelsOn, NodeMaker } from '../edit/nodes.js';
import { nameCopyToo } from '../edit/references.js';
import { areEqual } from '../math/matrix.js';
import { inverseBindMatricesOf, valuesOf } from '../rig/accessors.js';
import { listInfluenceSets } from '../rig/influences.js';
import { listDepthFirst, morphTargetCount, Rig } from '../rig/rig.js';
import { UNIT_TOLERANCE } from './repair-directions.js';

export function repairRotations(document: Document): number {
	const lengthOf = (node: Node) => Math.hypot(...node.getRotation());
	const isFaulty = (node: Node) =>
		Math.abs(lengthOf(node) - 1) > UNIT_TOLERANCE || node.getRotation().some((part) => Math.abs(part) > 1);
	const faulty = document.getRoot().listNodes().filter(isFaulty);
	for (const node of faulty) {
		const [[x, y, z, w], length] = [node.getRotation(), lengthOf(node)];
		node.setRotation(length > 0 ? [x / length, y / length, z / length, w / length] : [0, 0, 0, 1]);
	}
	return faulty.length;
}

export function repairMorphWeights(document: Document): number {
	let count = 0;
	for (const node of document.getRoot().listNodes()) {
		const length = morphTargetCount(node);
		for (const owner of [node, node.getMesh()]) {
			const weights = owner?.getWeights() ?? [];
			if (weights.length === 0 || weights.length === length) continue;
			owner?.setWeights(Array.from({ length }, (_, target) => weights[target] ?? 0));
			count++;
		}
	}
	return count;
}

/** Engines place a primitive without influences by its node, so that is where it goes. */
export function repairUnskinnedPrimitives(document: Document): number {
	const isRigid = (primitive: Primitive) => listInfluenceSets(primitive).length === 0;
	const faulty = document
		.getRoot()
		.listNodes()
		.filter((node) => node.getSkin() && (node.getMesh()?.listPrimitives().some(isRigid) ?? true));
	const maker = new NodeMaker(document);
	for (const node of faulty) {
		const mesh = node.getMesh();
		if (!mesh || mesh.listPrimitives().every(isRigid)) {
			node.setSkin(null);
			continue;
		}
		const [skinned, rigid] = [mesh.clone(), mesh.clone()];
		for (const primitive of mesh.listPrimitives()) (isRigid(primitive) ? skinned : rigid).removePrimitive(primitive);
		const child = maker.addChild(node.setMesh(skinned), 'rigid').setMesh(rigid).setWeights(node.getWeights());
		for (const channel of listChannelsOn(node).filter((each) => each.getTargetPath() === 'weights')) {
			const clip = document
				.getRoot()
				.listAnimations()
				.find((animation) => animation.listChannels().includes(channel));
			clip?.addChannel(channel.clone().setTargetNode(child));
		}
		nameCopyToo(document, node, child);
		if (mesh.listParents().some(({ propertyType }) => propertyType === 'Node')) nameCopyToo(document, mesh, skinned);
		else for (const link of linksTo(mesh)) link.setTarget(skinned);
		nameCopyToo(document, skinned, rigid);
		disposeIfUnused(mesh);
	}
	return faulty.length;
}

/** The last row of an inverse bind matrix must be 0, 0, 0, 1, and its numbers 32-bit floats. */
export function repairMatrixRows(document: Document): number {
	let count = 0;
	for (const skin of document.getRoot().listSkins()) {
		const accessor = skin.getInverseBindMatrices();
		const matrices = new Float32Array(inverseBindMatricesOf(skin));
		const saved = accessor && new Float32Array(valuesOf(accessor)).subarray(0, matrices.length);
		if (
			!accessor ||
			!saved ||
			matrices.some(Number.isNaN) ||
			(areEqual(saved, matrices) && accessor.getComponentType() === 5126)
		)
			continue;
		skin.setInverseBindMatrices(accessorLike(document, accessor, matrices));
		disposeIfUnused(accessor);
		count++;
	}
	return count;
}

/** A scene that shows a skinned mesh must hold its joints. They are added unless that would show something more. */
export function repairScenes(document: Document): number {
	const rig = new Rig(document);
	const tops = new Int32Array(rig.nodes.length);
	for (const [index, parent] of rig.parents.entries()) tops[index] = parent < 0 ? index : tops[parent];
	let count = 0;
	for (const scene of document.getRoot().listScenes()) {
		const roots = new Set(scene.listChildren());
		const skins = new Set(listDepthFirst([...roots]).map((node) => node.getSkin()));
		const needed = [...skins]
			.flatMap((skin) => skin?.listJoints() ?? [])
			.map((joint) => rig.nodes[tops[rig.indexOf(joint)]]);
		for (const top of new Set(needed)) {
			if (roots.has(top)) continue;
			if (listDepthFirst([top]).some(hasSceneObject)) {
				const reason = `the joints below ${quote(top.getName())} are outside it. They are not added, since objects would come with them`;
				warn(document, 'SCENE_STAYS_INVALID', `Scene ${quote(scene.getName())} stays invalid: ${reason}.`);
				continue;
			}
			scene.addChild(top);
			count++;
		}
	}
	return count;
}
