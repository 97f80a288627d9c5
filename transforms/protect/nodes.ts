// Guards of the nodes whose place in the tree, or whose own frame, means something.
import type { Document, Mesh, Node, Scene } from '@gltf-transform/core';
import { AGI_ARTICULATIONS } from '../../extensions/agi-articulations/properties.js';
import { AGI_STK_METADATA } from '../../extensions/agi-stk-metadata/properties.js';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { listAttachmentNodes } from '../../extensions/gl-avatar/avatar.js';
import { GL_AVATAR } from '../../extensions/gl-avatar/properties.js';
import { isPhysical } from '../../extensions/khr-physics-rigid-bodies/links.js';
import { quote } from '../../extensions/util/text.js';
import { addTrack, createTimes, disposeClip } from '../edit/channels.js';
import { disposeIfUnused, listOwners } from '../edit/data.js';
import { isJoint, moveMeshBelongings } from '../edit/nodes.js';
import { matrixAt, shearOf } from '../math/matrix.js';
import { Pose } from '../rig/pose.js';
import { Rig } from '../rig/rig.js';
import { type Guard, type GuardedStep, NOTHING_TO_LIFT, warnUnguarded } from './guard.js';
import { hasMeshData } from './meshes.js';
import { isNode, isReferenced, listCarriedBlocks, listPointedAt, listTargets, type Reference } from './references.js';
import { listMeshKeepers, listSpringNodes } from './unquantized.js';

const MEANINGFUL_EXTENSIONS = [AGI_ARTICULATIONS, AGI_STK_METADATA, GL_AVATAR, 'KHR_node_visibility'];
const HUMAN_BONES = /^(VRM|VRMC_vrm)\/humanoid\/humanBones\//;
/** Losing less moves no vertex by more than this share of its mesh's size. */
const VISIBLE_SHEAR = 1e-5;
/** In metres. */
const FLOOR_TOLERANCE = 1e-4;

/** Whether more than the look of a node's mesh would change if that were fused with another, or the node rescaled. */
function hasMeaningfulMesh(node: Node, referenced: ReadonlySet<Mesh>): boolean {
	const mesh = node.getMesh();
	if (!mesh) return false;
	const hasCompany = Boolean(node.getCamera() || node.getExtension('KHR_lights_punctual'));
	return hasCompany || isJoint(node) || node.getWeights().length > 0 || referenced.has(mesh) || hasMeshData(mesh);
}

/** The nodes that a behaviour graph reaches from others, without naming them. */
export function listRelatives(references: readonly Reference[]): Node[] {
	const parents = listPointedAt(references, /^\/(children|nodes)\b/) as (Node | Scene)[];
	const children = listPointedAt(references, /^\/parent\b/).filter(isNode);
	return [
		...parents.flatMap((parent) => ('listChildren' in parent ? parent.listChildren() : [])),
		...children.flatMap((child) => child.getParentNode() ?? []),
	];
}

/** `flatten` and `instance` store a node's place in the world as a translation, a rotation and a scale. */
function listSheared(document: Document): Node[] {
	const pose = new Pose(new Rig(document));
	return pose.rig.nodes.filter((_, index) => shearOf(matrixAt(pose.worlds, index)) > VISIBLE_SHEAR);
}

/** The nodes that hold a skin's joints together, or below its `skeleton`. `flatten` would make each top joint a root. */
function listSkeletonTrunks(document: Document): Node[] {
	const trunks = new Set<Node>();
	for (const skin of document.getRoot().listSkins()) {
		const joints = new Set<Node | null>(skin.listJoints());
		const tops = skin.listJoints().filter((joint) => !joints.has(joint.getParentNode()));
		if (tops.length > 1 || (skin.getSkeleton() && !joints.has(skin.getSkeleton())))
			for (const top of tops) trunks.add(top);
	}
	for (const node of trunks) trunks.add(node.getParentNode() ?? node);
	return [...trunks];
}

function listMeaningfulNodes(document: Document, { name: transform, references }: GuardedStep): Node[] {
	const sheared = transform === 'flatten' || transform === 'instance' ? listSheared(document) : [];
	const trunks = transform === 'flatten' ? listSkeletonTrunks(document) : [];
	const implied = new Set([
		...trunks,
		...sheared,
		...listAttachmentNodes(document),
		...listSpringNodes(references),
		...listRelatives(references),
	]);
	// Looking at a mesh takes as long as it has nodes.
	const referenced = new Set(document.getRoot().listMeshes().filter(isReferenced));
	const isMeaningful = (node: Node) =>
		MEANINGFUL_EXTENSIONS.some((name) => node.getExtension(name)) ||
		listCarriedBlocks(node).length > 0 ||
		implied.has(node) ||
		isPhysical(node) ||
		isReferenced(node) ||
		hasMeaningfulMesh(node, referenced);
	return document.getRoot().listNodes().filter(isMeaningful);
}

/** Gives each node a channel, and returns the function that takes them away. */
function animate(document: Document, [first, ...others]: readonly Node[]): () => void {
	const root = document.getRoot();
	const idleBuffers = root.listBuffers().filter((buffer) => listOwners(buffer).length === 0);
	const clip = document.createAnimation('guard');
	const times = createTimes(document, [0]);
	const channel = addTrack(document, clip, { node: first, path: 'translation', times, values: [0, 0, 0] });
	for (const node of others) clip.addChannel(channel.clone().setTargetNode(node));
	return () => {
		// The clip may have been given a buffer of its own, as by `partition`.
		const buffers = clip.listSamplers().flatMap((sampler) => sampler.getOutput()?.getBuffer() ?? []);
		for (const each of clip.listChannels()) each.dispose();
		disposeClip(clip);
		for (const buffer of buffers) if (!idleBuffers.includes(buffer)) disposeIfUnused(buffer);
	};
}

/** `flatten`, `join`, `prune` and `quantize` spare a node that is animated, and `flatten` all below it. */
export const pinNodes: Guard = (document, step) => {
	const pinned = step.name === 'instance' ? [] : listMeaningfulNodes(document, step);
	if (pinned.length === 0) return NOTHING_TO_LIFT;
	const childrenBefore = new Map(pinned.filter((node) => node.getMesh()).map((node) => [node, node.listChildren()]));
	const keepers = new Set(listMeshKeepers(step.references));
	const stopAnimating = animate(document, pinned);
	return () => {
		stopAnimating();
		// `quantize` hands the mesh of an animated node to a new child, and forgets what belongs with it.
		for (const [node, children] of childrenBefore) {
			if (node.getMesh()) continue;
			const heir = node.listChildren().find((child) => child.getMesh() && !children.includes(child));
			if (!heir) continue;
			moveMeshBelongings(node, heir);
			const harm = `The mesh of ${quote(node.getName())} was moved to a child, where an extension does not expect it`;
			if (keepers.has(node)) warnUnguarded(document, harm, 'quantize or meshopt');
		}
	};
};

/**
 * `instance` takes meshes out of the tree, and does nothing at all once there is a clip. So it gets no clip, and does
 * not see the meshes on and below the nodes that matter.
 */
export const hideFromInstancing: Guard = (document, step) => {
	if (step.name !== 'instance') return NOTHING_TO_LIFT;
	const skins = document.getRoot().listSkins();
	const tops = [...listMeaningfulNodes(document, step), ...skins.flatMap((skin) => skin.listJoints())];
	const covered = new Set(tops);
	for (const node of covered) for (const child of node.listChildren()) covered.add(child);
	const meshes = new Map([...covered].map((node) => [node, node.getMesh()]));
	for (const node of covered) node.setMesh(null);
	return () => {
		for (const [node, mesh] of meshes) node.setMesh(mesh);
	};
};

/** A VRM stands on y = 0, and players scale motions by the height of its hips. `center` moves it as it is told to. */
export const watchFloor: Guard = (document, { name, references }) => {
	const [bone] = listTargets(references, HUMAN_BONES).filter(isNode);
	if (name !== 'center' || !bone) return NOTHING_TO_LIFT;
	const before = bone.getWorldTranslation()[1];
	return () => {
		const rise = bone.getWorldTranslation()[1] - before;
		if (Math.abs(rise) <= FLOOR_TOLERANCE) return;
		const change = `${rise > 0 ? 'raised' : 'lowered'} by ${Math.abs(rise).toPrecision(3)} m`;
		warn(document, 'VRM_OFF_FLOOR', `The VRM humanoid was ${change}, but VRM players put the floor at y = 0.`);
	};
};
