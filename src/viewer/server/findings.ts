// The findings of `check`, each with the node that a click on it selects.

import { type Document, Node, type Property } from '@gltf-transform/core';
import { firstByName, indexOfEach } from '../../../extensions/util/collections.js';
import { Catalogue } from '../../../transforms/articulation/catalogue.js';
import { listOwners } from '../../../transforms/edit/data.js';
import { checkSpelled } from '../../check/check-rig.js';
import type { Finding } from '../../check/findings.js';
import { spellForCommandLine } from '../../messages/spelling.js';
import type { Checked, NodeAddress } from '../shared/protocol.js';
import { describeError, type ReadOptions, readModel } from './read-model.js';
import type { WatchedFile } from './watched-file.js';

const MOST_CANDIDATES = 4;

/** The nearest node that uses a mesh, an accessor or a material. */
function userOf(property: Property | undefined): Node | undefined {
	const reached = new Set(property ? [property] : []);
	for (const each of reached) {
		if (each instanceof Node) return each;
		for (const owner of listOwners(each)) reached.add(owner);
	}
	return undefined;
}

/** Those that the finding names, in its `names` or in quotes in its message. */
function listNamed(nodes: ReadonlyMap<string, Node>, names: readonly string[], message: string): Node[] {
	const quoted = [...message.matchAll(/"([^"]+)"/g)].map(([, name]) => name);
	return [...names, ...quoted].flatMap((name) => nodes.get(name) ?? []);
}

/** The node that a pointer leads to, or that uses what it leads to. */
function findPointedAt(document: Document, pointer: string): Node | null | undefined {
	const root = document.getRoot();
	const [, list, first, member, second] = pointer.split('/');
	const [index, inner] = [Number(first), Number(second)];
	switch (list) {
		case 'nodes':
			return root.listNodes()[index];
		case 'meshes':
			return userOf(root.listMeshes()[index]);
		case 'materials':
			return userOf(root.listMaterials()[index]);
		case 'images':
			return userOf(root.listTextures()[index]);
		case 'accessors':
			return userOf(root.listAccessors()[index]);
		case 'cameras':
			return userOf(root.listCameras()[index]);
		case 'skins':
			return member === 'joints' ? root.listSkins()[index]?.listJoints()[inner] : null;
		case 'animations': {
			const animation = root.listAnimations().at(index);
			const channels = animation?.listChannels() ?? [];
			if (member === 'channels') return channels[inner]?.getTargetNode();
			return channels.find((channel) => channel.getSampler() === animation?.listSamplers()[inner])?.getTargetNode();
		}
		default: {
			if (member !== 'articulations') return null;
			const catalogue = new Catalogue(document);
			return catalogue.articulations[inner] && catalogue.nodesOf(catalogue.articulations[inner])[0];
		}
	}
}

/** Finds the nodes that each finding is about, the likeliest first. */
function createLocator(document: Document): (finding: Finding) => NodeAddress[] {
	const root = document.getRoot();
	const nodes = root.listNodes();
	const [indices, byName] = [indexOfEach(nodes), firstByName(nodes)];
	return ({ pointer, names, message }) => {
		const skin = root.listSkins()[Number(/^\/skins\/(\d+)/.exec(pointer)?.[1])];
		// A skin's own name comes first, and a node often has it too.
		const others = skin && names[0] === skin.getName() ? names.slice(1) : names;
		const numbered = nodes[Number(/\bnode (\d+)/i.exec(message)?.[1])];
		const own = [
			findPointedAt(document, pointer),
			...listNamed(byName, others, message),
			numbered,
			skin?.listJoints()[0],
		];
		const found = own.filter((node): node is Node => Boolean(node)).slice(0, MOST_CANDIDATES);
		// Merging drops a content file's armature and its copy of the skeleton, but never its meshes.
		const mesh = userOf(skin) ?? (found.length > 0 ? nodes.find((node) => node.getMesh()) : undefined);
		return [...found, ...(mesh ? [mesh] : [])].map((node) => ({
			index: indices.get(node) ?? -1,
			name: node.getName(),
			meshName: node.getMesh()?.getName() ?? '',
		}));
	};
}

/** As `check FILE --skeleton SKELETON`. */
export async function checkFile(
	{ path, outline, error }: WatchedFile,
	skeleton: WatchedFile | undefined,
	options: ReadOptions,
): Promise<Checked> {
	try {
		const input = outline?.isScene ? (await readModel(path, options)).document : path;
		// An outline lacks the body-id texture and the bind matrices, which the file is held against.
		const wearer = skeleton && !skeleton.error ? await readModel(skeleton.path, options) : undefined;
		const { findings } = await checkSpelled(input, { ...options, skeleton: wearer?.document }, spellForCommandLine);
		const locate = outline && !error ? createLocator(outline.document) : () => [];
		return { findings: findings.map((each) => ({ ...each, nodes: locate(each) })) };
	} catch (fault) {
		return { findings: [], error: describeError(fault) };
	}
}
