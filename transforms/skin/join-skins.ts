// Turns a planned group of skins into one strict skin.

import { type Document, type Node, Scene, type Skin } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { phrase, step } from '../../extensions/diagnostics/phrase.js';
import { avatarOf } from '../../extensions/gl-avatar/avatar.js';
import { Passthrough, passthroughValuesOf } from '../../extensions/passthrough/properties.js';
import { quote, quoteAll } from '../../extensions/util/text.js';
import { accessorLike, createAccessor, disposeIfUnused, listOwners, packMatrices } from '../edit/data.js';
import { joinExtras } from '../edit/extras.js';
import { hasSceneObject, moveSceneObjects, type NodeMaker, setJoints } from '../edit/nodes.js';
import { areEqual, type Matrix } from '../math/matrix.js';
import { matricesOf } from '../rig/accessors.js';
import { listDepthFirst } from '../rig/rig.js';

export interface StrictSkin {
	survivor: Skin;
	others: Skin[];
	/** The existing nodes that become its joints, in order. */
	joints: Node[];
	/** More than one get a new root, which follows `joints`. */
	tops: Node[];
	/** The parents of the helpers, which come last. */
	helperParents: Node[];
	/** One for each joint, the new ones included. */
	matrices: Matrix[];
}

/** Returns the number of joints that handed their mesh, camera or light to a child. */
export function joinSkins(
	maker: NodeMaker,
	{ survivor, others, joints, tops, helperParents, matrices }: StrictSkin,
): number {
	const { document } = maker;
	const newRoots = tops.length > 1 ? [addRoot(maker, tops)] : [];
	const all = [...joints, ...newRoots, ...helperParents.map((parent) => maker.addChild(parent, 'bind'))];
	dropChangedJointLists(document, [survivor, ...others], all);
	if (!hasJoints(survivor, all)) setJoints(survivor, all);
	survivor.setSkeleton(newRoots[0] ?? tops[0]);
	setMatrices(document, survivor, matrices);
	for (const other of others) {
		for (const owner of listOwners(other)) owner.swap(other, survivor);
		inherit(document, survivor, other);
		const accessor = other.getInverseBindMatrices();
		other.dispose();
		disposeIfUnused(accessor);
	}
	const laden = joints.filter(hasSceneObject);
	for (const joint of laden) moveSceneObjects(joint, maker.addChild(joint, joint.getMesh() ? 'mesh' : 'object'));
	return laden.length;
}

function inherit(document: Document, survivor: Skin, other: Skin): void {
	const lost = joinExtras(survivor, other) ? [] : ['extras'];
	for (const value of passthroughValuesOf(other)) {
		const { extension } = value.getContent();
		if (!extension) continue;
		const rival = passthroughValuesOf(survivor).find((own) => own.getContent().extension === extension);
		if (!rival) Passthrough.on(survivor).addValue(value);
		else if (JSON.stringify(rival.getContent()) !== JSON.stringify(value.getContent())) lost.push(extension);
	}
	if (lost.length === 0) return;
	const [from, into] = [other, survivor].map((skin) => quote(skin.getName()));
	warn(document, 'SKIN_DATA_DROPPED', `Skin ${from} is joined into skin ${into}, and loses its own ${quoteAll(lost)}.`);
}

function hasJoints(skin: Skin, joints: readonly Node[]): boolean {
	const current = skin.listJoints();
	return current.length === joints.length && current.every((joint, slot) => joint === joints[slot]);
}

export function setMatrices(document: Document, skin: Skin, matrices: readonly Matrix[]): void {
	const old = skin.getInverseBindMatrices();
	const packed = packMatrices(matrices);
	const isWhole = !old || old.getCount() >= matrices.length;
	if (isWhole && areEqual(packed, matricesOf(old, matrices.length))) return;
	skin.setInverseBindMatrices(
		old ? accessorLike(document, old, packed).setType('MAT4') : createAccessor(document, 'MAT4', packed),
	);
	disposeIfUnused(old);
}

/** The root takes the place of the first tree in each scene that had one of them. */
function addRoot(maker: NodeMaker, tops: Node[]): Node {
	const root = maker.create('skeleton_root');
	const scenes = new Set(tops.flatMap((top) => top.listParents().filter((parent) => parent instanceof Scene)));
	const orders = [...scenes].map((scene): [Scene, Node[]] => [scene, scene.listChildren()]);
	for (const [scene, before] of orders) {
		const gained = listDepthFirst(tops.filter((top) => !before.includes(top))).filter(hasSceneObject);
		if (gained.length === 0) continue;
		warn(
			maker.document,
			'SCENE_GAINS_OBJECTS',
			`Scene ${quote(scene.getName())} now also shows ${quoteAll(gained.map((node) => node.getName()))}, ` +
				'since the joints of one skin must share a root.',
		);
	}
	for (const top of tops) root.addChild(top);
	for (const [scene, before] of orders) {
		for (const node of scene.listChildren()) scene.removeChild(node);
		for (const node of new Set(before.map((each) => (tops.includes(each) ? root : each)))) scene.addChild(node);
	}
	return root;
}

/** Content files count on the order of an exposed joint list. One that changes must not stay exposed. */
function dropChangedJointLists(document: Document, skins: Skin[], joints: Node[]): void {
	const avatar = avatarOf(document);
	for (const name of avatar?.listSkinNames() ?? []) {
		const skin = avatar?.getSkin(name);
		if (!skin || !skins.includes(skin) || hasJoints(skin, joints)) continue;
		avatar?.setSkin(name, null);
		const finding = `The gl_avatar joint list ${quote(name)} is no longer exposed, because the strict skin has different joints.`;
		warn(document, 'JOINT_LIST_WITHDRAWN', phrase`${finding} Merge content files first, as ${step('buildRig')} does.`);
	}
}
