// Keeps other people's extensions in step with a change to what they name.
import { Animation, AnimationChannel, type Document, type Node, type Property } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { JsonField } from '../../extensions/json/json-field.js';
import { closeBlock, copyJson, LinkedIndex, OWN_MATERIAL, openBlock } from '../../extensions/passthrough/open-block.js';
import {
	holderOf,
	keep,
	linksTo,
	PASSTHROUGH,
	type PassthroughLink,
	type PassthroughValue,
	passthroughValuesOf,
} from '../../extensions/passthrough/properties.js';
import { groupBy } from '../../extensions/util/collections.js';
import { quote } from '../../extensions/util/text.js';
import { disposeWithDependencies } from './extract.js';

const TRANSFORM = /^\/(translation|rotation|scale|matrix|globalMatrix)\b/;

/** The block of an extension that has no class, on the root. */
export function rootBlockOf(document: Document, extension: string): PassthroughValue | undefined {
	return passthroughValuesOf(document.getRoot()).find((value) => {
		const content = value.getContent();
		return content.extension === extension && content.path.length === 2;
	});
}

export function editBlock(value: PassthroughValue, edit: (block: JsonField) => void): void {
	const block = openBlock(value);
	edit(block);
	for (const link of closeBlock(value, block)) link.dispose();
}

/** Disposes a block, and the images that only it used. */
export function disposeBlock(value: PassthroughValue): void {
	const isKept = ({ propertyType }: Property) => !/^(Passthrough.*|Texture|TextureInfo)$/.test(propertyType);
	disposeWithDependencies([...value.listLinks(), value], isKept);
}

/** The KHR_animation_pointer channel that a link belongs to, if it does. */
export function channelOf(link: PassthroughLink): AnimationChannel | undefined {
	const holders = holderOf(link)?.listParents() ?? [];
	return holders.flatMap((holder) => holder.listParents()).find((owner) => owner instanceof AnimationChannel);
}

/** The parts of a node's transform that a pointer, a behaviour graph or a constraint uses at run time. */
export function listDrivenPaths(node: Node): string[] {
	const members = linksTo(node)
		.flatMap((link) => link.getPlace().members ?? [])
		.map((member) => member.split('/')[1]);
	const paths = ['translation', 'rotation', 'scale'].filter(
		(path) => members.includes(path) || members.includes('matrix'),
	);
	const isConstrained = passthroughValuesOf(node).some(
		(value) => value.getContent().extension === 'VRMC_node_constraint',
	);
	return isConstrained ? [...paths, 'rotation'] : paths;
}

/** Whether an extension goes by where a node is: for a collider, a spring's centre, an aim, a pointer or a graph. */
export function isPlaceUsed(node: Node): boolean {
	return linksTo(node).some((link) => {
		const { follows, path, members = [] } = link.getPlace();
		return follows === 'frame' || path.at(-1) === 'center' || members.some((member) => TRANSFORM.test(member));
	});
}

/** Whether a VRM expression, a pointer or a behaviour graph uses the weight of one of a node's morph targets. */
export function isMorphDriven(node: Node, target: number): boolean {
	const mesh = node.getMesh();
	return [...linksTo(node), ...(mesh ? linksTo(mesh) : [])].some((link) => {
		const { path, members = [] } = link.getPlace();
		if (members.includes('/weights') || members.includes(`/weights/${target}`)) return true;
		if (path.at(-3) !== 'morphTargetBinds' && path.at(-3) !== 'binds') return false;
		const block = new JsonField(holderOf(link)?.getContent().value);
		return block.at(...path.slice(0, -1), 'index').value === target;
	});
}

/**
 * For a mesh or a material that was copied for some of its users: gives the copy the binds, annotations, properties
 * and pointer channels of the original, and warns of what cannot name two things. For a node, these are the ones
 * that name it for its mesh.
 */
export function nameCopyToo(document: Document, original: Property, copy: Property): void {
	const links = linksTo(original).filter(
		(link) => original.propertyType !== 'Node' || link.getPlace().follows === 'mesh',
	);
	for (const [value, own] of groupBy(links, holderOf)) {
		if (!value) continue;
		const { extension = '' } = value.getContent();
		const channel = channelOf(own[0]);
		if (channel) copyChannel(channel, value, own[0], copy);
		else if (extension === 'VRM' || extension === 'VRMC_vrm') copyEntries(value, own, copy);
		else {
			const what = `${original.propertyType} ${quote(original.getName())} is copied for some of its users`;
			warn(document, 'MESH_COPY_UNREFERENCED', `${what}. ${quote(extension)} refers only to the original.`);
		}
	}
}

function copyChannel(channel: AnimationChannel, value: PassthroughValue, link: PassthroughLink, to: Property): void {
	const copy = channel.clone().setExtension(PASSTHROUGH, null);
	keep(copy, value.getContent()).addLink(link.getPlace()).setTarget(to);
	for (const clip of channel.listParents()) if (clip instanceof Animation) clip.addChannel(copy);
}

/** In a VRM, each index of a mesh or a material is a member of an entry in some list. */
function copyEntries(value: PassthroughValue, links: readonly PassthroughLink[], to: Property): void {
	const block = openBlock(value);
	const standIns = links.map((link) => {
		const { path, parallel } = link.getPlace();
		const entryPath = parallel ? path : path.slice(0, -1);
		const list = block.at(...entryPath.slice(0, -1));
		const standIn = link.clone().setTarget(to);
		const entry = copyJson(block.at(...entryPath).value) as Record<string, unknown>;
		entry[parallel ? OWN_MATERIAL : String(path.at(-1))] = new LinkedIndex(standIn, parallel ? undefined : 0);
		if (Array.isArray(list.value)) list.value.push(entry);
		return standIn;
	});
	closeBlock(value, block);
	for (const standIn of standIns) standIn.dispose();
}
