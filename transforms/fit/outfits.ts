// The ways in which a body and its cloth come to be measured together.

import { type Document, Logger, type Node } from '@gltf-transform/core';
import { groupBy } from '../../extensions/util/collections.js';
import { listHiddenIds } from '../avatar/hide-body.js';
import type { ImageEncoder } from '../avatar/images.js';
import { mergeAvatar } from '../avatar/merge-avatar.js';
import { copyOfDocument } from '../base/copy.js';
import { matchNodes } from '../edit/find-node.js';
import { Deformer } from '../rig/deformer.js';
import { TRS_SIZE } from '../rig/rig.js';
import { type Instance, RigSnapshot } from '../rig/snapshot.js';
import { listWeightedJoints } from '../rig/weighted-joints.js';
import { Assembly } from './assembly.js';
import { Body } from './body.js';
import { findHiddenSkin } from './hidden-skin.js';
import type { Outfit } from './poke-probe.js';

function writeAssembly({ parts }: Assembly, deformer: Deformer, out: Float64Array): void {
	for (const { instance, first } of parts)
		deformer.write(instance, out.subarray(first * 3, (first + instance.geometry.count) * 3));
}

/** A garment that has a copy of the body's armature. `copies` is by index into the body's rig. */
export async function outfitOfGarment(
	body: Body,
	garment: Document,
	copies: ReadonlyMap<number, Node>,
	encoder?: ImageEncoder,
): Promise<Outfit> {
	const model = RigSnapshot.sharing(garment);
	const cloth = new Assembly(
		model.shown.filter(({ placement }) => !placement),
		() => false,
	);
	const [wearer, worn] = [new Deformer(body.model), new Deformer(model)];
	return {
		body,
		cloth,
		isHidden: await findHiddenSkin(garment, body, listHiddenIds([garment]), encoder),
		pose(skinPositions, clothPositions, clip, time) {
			wearer.set({ clip, time });
			worn.set({ clip: model.clips.find(({ name }) => name && name === clip?.name), time });
			for (const [node, copy] of copies) {
				const local = wearer.pose.locals.subarray(node * TRS_SIZE, (node + 1) * TRS_SIZE);
				worn.pose.locals.set(local, model.rig.indexOf(copy) * TRS_SIZE);
			}
			worn.pose.updateWorlds();
			writeAssembly(body.assembly, wearer, skinPositions);
			writeAssembly(cloth, worn, clothPositions);
		},
	};
}

/** The skinned mesh that the most joints move. Of two alike it is the first, as a merge puts the body first. */
function guessBody(model: RigSnapshot): Node[] {
	const nodes = [
		...groupBy(
			model.shown.filter(({ binding }) => binding),
			({ node }) => model.rig.nodes[node],
		).keys(),
	];
	const counts = nodes.map((node) => listWeightedJoints([node]).size);
	return nodes.filter((_, index) => index === counts.indexOf(Math.max(...counts)));
}

export type DressedOutfit = Outfit & { bodyNodes: Node[] };

/** An avatar that wears its clothes. Every skinned mesh is cloth but the body, which `globs` name or else is guessed. */
export function outfitOfAvatar(
	document: Document,
	globs: readonly string[] = [],
	encoder?: ImageEncoder,
): Promise<DressedOutfit> {
	const model = RigSnapshot.sharing(document);
	const meshes = model.rig.nodes.filter((node) => node.getMesh());
	const bodyNodes =
		globs.length > 0 ? [...new Set(globs.flatMap((glob) => matchNodes(meshes, glob)))] : guessBody(model);
	return outfitOfDressed(document, bodyNodes, ({ binding }) => Boolean(binding), encoder);
}

/** A body in a garment, as a merge would dress it. Neither is changed. */
export async function outfitOnSkeleton(
	skeleton: Document,
	garment: Document,
	encoder?: ImageEncoder,
): Promise<DressedOutfit> {
	const dressed = copyOfDocument(skeleton).setLogger(new Logger(Logger.Verbosity.SILENT));
	const bodyNodes = dressed
		.getRoot()
		.listNodes()
		.filter((node) => node.getMesh());
	await dressed.transform(mergeAvatar({ contents: [garment], encoder }));
	const { rig, joints } = RigSnapshot.sharing(dressed);
	const onJoints = new Set(rig.withDescendants([...joints]));
	const isWorn = ({ binding, node, placement }: Instance) => Boolean(binding) || (onJoints.has(node) && !placement);
	return outfitOfDressed(dressed, bodyNodes, isWorn, encoder);
}

async function outfitOfDressed(
	document: Document,
	bodyNodes: Node[],
	isWorn: (instance: Instance) => boolean,
	encoder?: ImageEncoder,
): Promise<DressedOutfit> {
	const body = Body.of(document, 'the avatar', (node) => bodyNodes.includes(node));
	const { rig, shown } = body.model;
	const cloth = new Assembly(
		shown.filter((instance) => isWorn(instance) && !bodyNodes.includes(rig.nodes[instance.node])),
		() => false,
	);
	const deformer = new Deformer(body.model);
	return {
		body,
		bodyNodes,
		cloth,
		isHidden: await findHiddenSkin(document, body, [], encoder),
		pose(skinPositions, clothPositions, clip, time) {
			deformer.set({ clip, time });
			writeAssembly(body.assembly, deformer, skinPositions);
			writeAssembly(cloth, deformer, clothPositions);
		},
	};
}
