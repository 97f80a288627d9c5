// Takes one part out of a character, and into a content file of its own.

import { Animation, type AnimationSampler, type Document, Node, type Property, type Skin } from '@gltf-transform/core';
import { articulationOf } from '../../extensions/agi-articulations/articulations.js';
import type { Articulation } from '../../extensions/agi-articulations/properties.js';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { avatarNodeOf, GLAvatar } from '../../extensions/gl-avatar/avatar.js';
import { type Avatar, GL_AVATAR } from '../../extensions/gl-avatar/properties.js';
import { isPhysical, listPhysicsTargets } from '../../extensions/khr-physics-rigid-bodies/links.js';
import { KHR_PHYSICS_RIGID_BODIES } from '../../extensions/khr-physics-rigid-bodies/properties.js';
import { hasUnknownExtension } from '../../extensions/passthrough/foreign-extension.js';
import { passthroughValuesOf } from '../../extensions/passthrough/properties.js';
import { getOrCreate, indexOfEach } from '../../extensions/util/collections.js';
import { NamePool, quote } from '../../extensions/util/text.js';
import { disposeArticulation } from '../articulation/bake-node.js';
import { addTrack, createTimes } from '../edit/channels.js';
import { createAccessor, listOwners, packMatrices } from '../edit/data.js';
import { disposeWithDependencies, extractProperties } from '../edit/extract.js';
import {
	hasSceneObject,
	isJoint,
	listChannelsOn,
	listSkinsWithJoint,
	moveSceneObjects,
	type NodeMaker,
} from '../edit/nodes.js';
import { IDENTITY, type Matrix, matrixAt } from '../math/matrix.js';
import { inverseBindMatricesOf } from '../rig/accessors.js';
import { Pose } from '../rig/pose.js';
import { listDepthFirst, listShownRoots, Rig } from '../rig/rig.js';
import { listWeightedJoints } from '../rig/weighted-joints.js';
import { matrixBeside } from '../skin/bind-pose.js';
import { rewriteMeshesOf } from '../skin/rewrite-meshes.js';
import { disposeTrees } from './absorb.js';
import { governsDescendants, PartReferences } from './foreign/part-references.js';

/** The roots of what goes with a part: its own tree, and a skeleton that only it uses. */
export function listPartRoots(maker: NodeMaker, rig: Rig, node: Node, allParts: readonly Node[]): Node[] {
	const tree = listDepthFirst([node]);
	// Joints and other parts stay where they are, so then only the mesh goes.
	if (tree.some((each) => isJoint(each) || (each !== node && allParts.includes(each)))) {
		const carrier = maker.addChild(node, 'mesh');
		moveSceneObjects(node, carrier);
		return [carrier];
	}
	const skin = node.getSkin();
	if (!skin || listOwners(skin).length > 1) return [node];
	const joints = skin.listJoints().map((joint) => rig.indexOf(joint));
	const top = rig.nodes[joints.reduce((a, b) => (a < 0 ? a : rig.commonAncestor(a, b)))];
	const bones = top ? listDepthFirst([top]) : [];
	const isOwn = (bone: Node) => !hasSceneObject(bone) && listSkinsWithJoint(bone).every((other) => other === skin);
	return top && bones.every(isOwn) && !bones.includes(node) ? [node, top] : [node];
}

/** Hands out the names under which the skeleton file exposes its joint lists and attachment nodes. */
export class ExposedNames {
	/** Whether a name was added that the skeleton did not expose before. */
	hasGrown = false;

	private readonly jointsOf = new Map<Skin, Set<Node>>();

	constructor(private readonly avatar: Avatar) {}

	exposeNode(node: Node): string {
		const { avatar } = this;
		const existing = avatar.listNodeNames().find((name) => avatar.getNode(name) === node);
		const name = existing ?? new NamePool(avatar.listNodeNames()).claim(node.getName() || 'place');
		avatar.setNode(name, node);
		this.hasGrown ||= existing === undefined;
		return name;
	}

	/** An exposed list that has these joints; failing that, `own` becomes one. */
	exposeJoints(joints: ReadonlySet<Node>, own: Skin): { name: string; skin: Skin } {
		const { avatar } = this;
		const wanted = [...joints];
		for (const name of avatar.listSkinNames()) {
			const skin = avatar.getSkin(name);
			if (!skin) continue;
			const listed = getOrCreate(this.jointsOf, skin, () => new Set(skin.listJoints()));
			if (wanted.every((joint) => listed.has(joint))) return { name, skin };
		}
		const name = new NamePool(avatar.listSkinNames()).claim(
			avatar.listSkinNames().length === 0 ? 'main' : own.getName() || 'joints',
		);
		avatar.setSkin(name, own);
		this.hasGrown = true;
		return { name, skin: own };
	}
}

/** Rebinds a node's mesh to an exposed joint list, and replaces its skin with a link. */
function linkSkin(document: Document, exposed: ExposedNames, rest: Pose, node: Node, skin: Skin): void {
	const weighted = listWeightedJoints([node]);
	const { name, skin: list } = exposed.exposeJoints(weighted, skin);
	const [joints, listed, own] = [skin.listJoints(), list.listJoints(), inverseBindMatricesOf(skin)];
	const worldOf = (joint: Node) => rest.world(rest.rig.indexOf(joint));
	const [anchor] = weighted;
	const matrices = listed.map((joint): Matrix => {
		if (joints.includes(joint)) return matrixAt(own, joints.indexOf(joint));
		return anchor ? matrixBeside(worldOf(joint), worldOf(anchor), matrixAt(own, joints.indexOf(anchor))) : IDENTITY;
	});
	const rewrite = { slots: Uint32Array.from(joints, (joint) => Math.max(0, listed.indexOf(joint))) };
	const mesh = node.getMesh();
	const users = mesh ? listOwners(mesh).filter((owner) => owner instanceof Node) : [];
	rewriteMeshesOf(document, (user) => (user === node ? rewrite : undefined), users);
	node.setSkin(null);
	if (listOwners(skin).length === 0) disposeWithDependencies([skin]);

	const extension = document.createExtension(GLAvatar);
	const link = extension
		.createLinkedSkeleton(skin.getName())
		.setSkeletonName(name)
		.setInverseBindMatrices(createAccessor(document, 'MAT4', packMatrices(matrices)));
	node.setExtension(GL_AVATAR, extension.createAvatarNode().setLinkedSkeleton(link));
}

/** A clip finds its other half by name, so each needs a name of its own. */
function nameForRejoining(document: Document, clips: readonly Animation[]): void {
	if (clips.length === 0) return;
	const all = document.getRoot().listAnimations();
	const names = new NamePool(all.map((clip) => clip.getName()));
	for (const clip of clips) {
		const old = clip.getName();
		if (old && all.find((other) => other.getName() === old) === clip) continue;
		clip.setName(names.claim(old || 'clip'));
		warn(
			document,
			'CLIP_RENAMED',
			`Clip ${all.indexOf(clip)} is now named ${quote(clip.getName())}, because merging joins the parts of a clip by name.`,
		);
	}
}

/** A content file can name the skeleton's joints and attachment nodes, but nothing else outside itself. */
function checkSeparable({ document, shown }: Whole, roots: readonly Node[], nodes: ReadonlySet<Node>): void {
	for (const node of nodes) {
		const links = passthroughValuesOf(node).flatMap((value) =>
			value.listLinks().map((link) => ({ extension: value.getContent().extension, target: link.getTarget() })),
		);
		// A collider's geometry that is in no scene is copied into the content file.
		for (const target of listPhysicsTargets(node))
			if (shown.has(target) && !target.isDisposed()) links.push({ extension: KHR_PHYSICS_RIGID_BODIES, target });
		const outside = links.find(({ target }) => target instanceof Node && !nodes.has(target));
		if (!outside) continue;
		const cause = `its ${quote(outside.extension ?? '')} refers to ${quote(outside.target?.getName() ?? '')}, which is not in the part`;
		throw new RigError('USAGE', `${quote(node.getName())} cannot be split off: ${cause}.`);
	}
	const part = `Part ${quote(roots[0].getName())}`;
	if (!shown.has(roots[0]))
		warn(document, 'PART_OFFSTAGE', `${part} is outside the default scene, but its content file shows it.`);
}

function isGoverned(node: Node): boolean {
	for (let above = node.getParentNode(); above; above = above.getParentNode())
		if (governsDescendants(above)) return true;
	return false;
}

/** What holds of a character while its parts are taken out, and so is worked out once. */
export interface Whole {
	document: Document;
	rest: Pose;
	shown: ReadonlySet<Node>;
	clipOrder: ReadonlyMap<Animation, number>;
}

export function surveyWhole(document: Document): Whole {
	return {
		document,
		rest: new Pose(new Rig(document)),
		shown: new Set(listDepthFirst(listShownRoots(document))),
		clipOrder: indexOfEach(document.getRoot().listAnimations()),
	};
}

/** Changes the whole's document, which is left without the part. */
export async function splitPart(whole: Whole, exposed: ExposedNames, roots: readonly Node[]): Promise<Document> {
	const { document, rest, clipOrder } = whole;
	const nodes = new Set(listDepthFirst(roots));
	checkSeparable(whole, roots, nodes);
	const references = new PartReferences(document, nodes, roots[0].getName());
	const extension = document.createExtension(GLAvatar);
	for (const root of roots) {
		const parent = root.getParentNode();
		// A skinned mesh is placed by its joints alone.
		const isPlaced = root.getCamera() || root.getExtension('KHR_lights_punctual') || isPhysical(root);
		const needsAttachment = !root.getSkin() || root.listChildren().length > 0 || isPlaced || isGoverned(root);
		if (parent && needsAttachment)
			root.setExtension(GL_AVATAR, extension.createAvatarNode().setRootName(exposed.exposeNode(parent)));
	}
	for (const node of nodes) {
		const skin = node.getSkin();
		if (!skin || skin.listJoints().every((joint) => nodes.has(joint))) continue;
		const rootName = avatarNodeOf(node)?.getRootName() ?? null;
		linkSkin(document, exposed, rest, node, skin);
		avatarNodeOf(node)?.setRootName(rootName);
	}
	const channels = new Set([...[...nodes].flatMap(listChannelsOn), ...references.channels]);
	const channelsIn = (clip: Animation) => clip.listChannels().filter((channel) => channels.has(channel));
	const owners = [...channels].flatMap(listOwners).filter((owner) => owner instanceof Animation);
	const clips = [...new Set(owners)].sort((a, b) => (clipOrder.get(a) ?? 0) - (clipOrder.get(b) ?? 0));
	nameForRejoining(document, clips);

	const { document: content, copyOf } = await extractProperties(document, [...roots, ...clips.flatMap(channelsIn)]);
	const scene = content.createScene();
	for (const root of roots) scene.addChild(copyOf(root));
	content.getRoot().setDefaultScene(scene);
	for (const clip of clips) {
		const copy = content.createAnimation(clip.getName());
		for (const channel of channelsIn(clip).map(copyOf))
			copy.addChannel(channel).addSampler(channel.getSampler() as AnimationSampler);
	}
	const contentExtension = content.createExtension(GLAvatar);
	content.getRoot().setExtension(GL_AVATAR, contentExtension.createAvatar().setType('skin'));
	const unskinned = content
		.getRoot()
		.listNodes()
		.filter((node) => avatarNodeOf(node)?.getLinkedSkeleton());
	for (const primitive of unskinned.flatMap((node) => node.getMesh()?.listPrimitives() ?? [])) {
		primitive.setExtension(GL_AVATAR, contentExtension.createAvatarPrimitive().setHoldsInfluences(true));
	}

	// An unknown extension may count on the order of materials and textures.
	const isPinned = ({ propertyType }: Property) =>
		hasUnknownExtension(document) && ['Material', 'Texture', 'Mesh'].includes(propertyType);
	const articulations = new Set([...nodes].flatMap((node) => articulationOf(node) ?? []));
	disposeTrees(roots, isPinned);
	references.release(isPinned);
	for (const node of articulations.size > 0 ? document.getRoot().listNodes() : [])
		articulations.delete(articulationOf(node) as Articulation);
	articulations.forEach(disposeArticulation);
	holdClipOrder(document, clips);
	return content;
}

/** A clip that went wholly with the part keeps its place in the order, by one key that changes nothing. */
function holdClipOrder(document: Document, clips: readonly Animation[]): void {
	for (const clip of clips.filter((each) => each.listChannels().length === 0)) {
		const node = document.getRoot().listNodes()[0] ?? document.createNode();
		addTrack(document, clip, { node, path: 'scale', times: createTimes(document, [0]), values: node.getScale() });
	}
}
