// What holds a node's name, and so must follow it. Clips, skins, pointers, physics and VRM hold indices, and need nothing.
import type { Document, Node } from '@gltf-transform/core';
import { note, warn } from '../../../extensions/diagnostics/diagnostic.js';
import { RigError } from '../../../extensions/diagnostics/rig-error.js';
import { avatarOf } from '../../../extensions/gl-avatar/avatar.js';
import { GL_AVATAR } from '../../../extensions/gl-avatar/properties.js';
import { JsonField } from '../../../extensions/json/json-field.js';
import { isDescribed } from '../../../extensions/passthrough/index-table.js';
import { listPassthrough } from '../../../extensions/passthrough/properties.js';
import { quote, quoteAll } from '../../../extensions/util/text.js';
import { isJoint } from '../../edit/nodes.js';

/** The new name of each node that gets one. The functions here are called while the nodes have their old ones. */
export type Renames = ReadonlyMap<Node, string>;

/** Content files hang on exposed names, so each of those must keep its node. */
export function checkExposedNames(document: Document, renames: Renames): void {
	const avatar = avatarOf(document);
	for (const [node, name] of renames) {
		const holder = avatar?.getNode(name);
		if (!holder || holder === node) continue;
		// A name that was chosen for a place never said what the node is called.
		if (holder.getName() !== name && avatar?.getNode(node.getName()) !== node) continue;
		const cause = `content files use that name to attach to the node ${quote(holder.getName())}`;
		throw new RigError(
			'SKELETON_IN_USE',
			`${quote(node.getName())} cannot become ${quote(name)}: ${cause}. Merge them, rename, and split again.`,
			{
				pointer: `/extensions/${GL_AVATAR}/nodes`,
			},
		);
	}
}

/** A node that is exposed under its own name gets the new one beside it. A body part that is named after a joint follows. */
export function followInAvatar(document: Document, renames: Renames): void {
	const avatar = avatarOf(document);
	if (!avatar) return;
	const exposed = [...renames].filter(([node]) => avatar.getNode(node.getName()) === node);
	for (const [node, name] of exposed) avatar.setNode(name, node);
	const joints = new Map([...renames].filter(([node]) => isJoint(node)).map(([node, name]) => [node.getName(), name]));
	avatar.setBodyPartNames(avatar.getBodyPartNames().map((part) => (part && joints.get(part)) || part));
}

/** The names among the strings and keys of these values. */
function findNames(values: readonly unknown[], names: ReadonlySet<string>): string[] {
	const found = new Set<string>();
	const queue = values.map((value) => new JsonField(value));
	for (const field of queue) {
		for (const text of [field.key, field.value]) if (typeof text === 'string' && names.has(text)) found.add(text);
		for (const child of field.children()) queue.push(child);
	}
	return [...found];
}

/** What a string in someone else's data means is not known, so it is left as it is. */
export function reportStaleNames(document: Document, renames: Renames): void {
	const names = new Set([...renames.keys()].map((node) => node.getName()).filter(Boolean));
	for (const [, passthrough] of listPassthrough(document)) {
		const { extension, value } = passthrough.getContent();
		const held = extension && !isDescribed(extension) ? findNames([value], names) : [];
		if (held.length > 0)
			warn(
				document,
				'NAME_LEFT_BEHIND',
				`The extension ${quote(extension ?? '')} still has the old names ${quoteAll(held)}.`,
			);
	}
	const root = document.getRoot();
	const owners = [root, ...root.listScenes(), ...root.listSkins(), ...root.listAnimations()];
	const held = new Set(
		findNames(
			owners.map((owner) => owner.getExtras()),
			names,
		),
	);
	for (const node of root.listNodes()) {
		const { humanBone: _, ...extras } = node.getExtras();
		// Some exporters copy a node's own name into its extras.
		for (const name of findNames([extras], names)) if (name !== node.getName()) held.add(name);
	}
	if (held.size > 0) note(document, 'NAME_LEFT_BEHIND', `Extras still have the old names ${quoteAll(held)}.`);
}
