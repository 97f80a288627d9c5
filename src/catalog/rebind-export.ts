// A page matches bones by name alone. An ordinary export that needs more is merged here, and the body is then taken
// away again. What is left is the same garment as if it had been exported on the body's own armature.
import type { Document } from '@gltf-transform/core';
import { mat4 } from 'gl-matrix';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { avatarOf, GLAvatar } from '../../extensions/gl-avatar/avatar.js';
import { GL_AVATAR } from '../../extensions/gl-avatar/properties.js';
import { quoteAll } from '../../extensions/util/text.js';
import type { ArmatureMatch } from '../../transforms/avatar/armature-match.js';
import { type MergeAvatarOptions, mergeAvatar, sceneOf } from '../../transforms/avatar/merge-avatar.js';
import { disposeChannel } from '../../transforms/edit/channels.js';
import { extractProperties } from '../../transforms/edit/extract.js';
import { IDENTITY } from '../../transforms/math/matrix.js';
import { Rig } from '../../transforms/rig/rig.js';

export function isOnSameBones({ matches, offset }: ArmatureMatch): boolean {
	const isSame = [...matches].every(
		([bone, { target, conversion }]) => bone.getName() === target.getName() && mat4.equals(conversion, IDENTITY),
	);
	return isSame && !offset;
}

const listExtensions = (document: Document) =>
	document
		.getRoot()
		.listExtensionsUsed()
		.map(({ extensionName }) => extensionName);

/** `merging` puts the garment on. `body` is used up, and its logger gets what there is to say. */
export async function rebindExport(garment: Document, body: Document, merging: MergeAvatarOptions): Promise<Document> {
	const root = body.getRoot();
	const ownNodes = new Set(root.listNodes());
	const ownChannels = root.listAnimations().flatMap((clip) => clip.listChannels());
	await body.transform(mergeAvatar({ ...merging, hide: 'none' }));

	const rig = new Rig(body);
	const added = rig.nodes.filter((node) => !ownNodes.has(node));
	const used = [...added, ...added.flatMap((node) => node.getSkin()?.listJoints() ?? [])];
	const needed = new Set(rig.withAncestors(used.map((node) => rig.indexOf(node))).map((index) => rig.nodes[index]));
	ownChannels.forEach(disposeChannel);
	for (const node of ownNodes) {
		for (const { extensionName } of node.listExtensions()) node.setExtension(extensionName, null);
		if (needed.has(node)) node.setMesh(null).setSkin(null).setCamera(null).setWeights([]).setExtras({});
		else node.dispose();
	}
	root.getAsset().copyright = garment.getRoot().getAsset().copyright;
	const scene = sceneOf(body);
	const clips = root.listAnimations().filter((clip) => clip.listChannels().length > 0);
	const { document, copyOf } = await extractProperties(body, [scene, ...clips]);
	document.getRoot().setDefaultScene(copyOf(scene));

	const visibility = avatarOf(garment)?.getVisibility();
	if (visibility) {
		const avatar = document.createExtension(GLAvatar).createAvatar().setType('skin').setVisibility(visibility);
		document.getRoot().setExtension(GL_AVATAR, avatar);
	}
	const lost = listExtensions(garment).filter((name) => !listExtensions(document).includes(name));
	if (lost.length > 0)
		warn(
			body,
			'CATALOG_EXTENSION_DROPPED',
			`the site's copy is rebound to the body's bones, and loses ${quoteAll(lost)}.`,
		);
	return document;
}
