// Reduces a model to a clip file. The humanoid of a VRM is first recorded on its nodes, since its extension is removed
// along with the meshes, materials and cameras.
import { type Document, type Mesh, Primitive, type Transform } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { KHR_SKIN_STRICT } from '../../extensions/khr-skin-strict/skin-strict.js';
import { ANIMATION_POINTER } from '../../extensions/passthrough/index-table.js';
import { pluralize, quoteAll } from '../../extensions/util/text.js';
import { defineTransform } from '../base/transform.js';
import { markVrmHumanoid } from '../bones/vrm-humanoid.js';
import { disposeChannel, disposeClip } from '../edit/channels.js';
import { createAccessor, disposeIfUnused } from '../edit/data.js';
import { disposeIdleExtensions, disposeWithDependencies } from '../edit/extract.js';
import { listTargetNames } from '../edit/morph-targets.js';
import { NODE_VISIBILITY, nodeOf, pathOf } from '../edit/pointer-channels.js';
import { Rig } from '../rig/rig.js';
import { CLIP_SELECTION, selectSomeClips } from '../rig/select-clips.js';
import { type ClipsOptions, reportOn } from './edit-clips.js';

/**
 * Reduces the document to its nodes, its skins and the chosen clips, for `addClips` or `retarget` to read. A mesh whose
 * morph targets are animated is reduced to one point, which preserves the names of the targets.
 *
 * @example
 * ```ts
 * await io.write('walk.glb', await document.transform(extractClips({ clips: ['Walk'] })));
 * ```
 */
export function extractClips(options: ClipsOptions = {}): Transform {
	return defineTransform('extractClips', CLIP_SELECTION, options, (document, options) => {
		const root = document.getRoot();
		const clips = selectSomeClips(document, options.clips);
		if (!clips.some((clip) => clip.listChannels().some((channel) => nodeOf(channel))))
			throw new RigError('USAGE', 'the clips move no node, so nothing of them would be left.');
		markVrmHumanoid(document, new Rig(document));
		root
			.listAnimations()
			.filter((clip) => !clips.includes(clip))
			.forEach(disposeClip);
		const idle = clips.flatMap((clip) => clip.listChannels()).filter((channel) => !nodeOf(channel));
		if (idle.length > 0) {
			const subject = pluralize(
				idle.length,
				'channel that does not animate a node is',
				'channels that do not animate nodes are',
			);
			warn(document, 'CHANNEL_WITHOUT_NODE', `${subject} left out.`);
		}
		idle.forEach(disposeChannel);
		clips.filter((clip) => clip.listChannels().length === 0).forEach(disposeClip);
		stripToBones(document);
		return reportOn(root.listAnimations());
	});
}

function stripToBones(document: Document): void {
	const root = document.getRoot();
	const visible = [...root.listMeshes(), ...root.listMaterials(), ...root.listTextures(), ...root.listCameras()];
	const stubs = new Map<Mesh, Mesh>();
	const channels = root.listAnimations().flatMap((clip) => clip.listChannels());
	const morphed = new Set(channels.filter((channel) => pathOf(channel) === 'weights').map(nodeOf));
	const kept = [KHR_SKIN_STRICT, ANIMATION_POINTER];
	if (channels.some((channel) => pathOf(channel) === 'visible')) kept.push(NODE_VISIBILITY);
	for (const node of root.listNodes()) {
		const mesh = node.getMesh();
		const isMorphed = mesh && morphed.has(node);
		if (isMorphed && !stubs.has(mesh)) stubs.set(mesh, createStub(document, mesh));
		node
			.setSkin(null)
			.setMesh((isMorphed && stubs.get(mesh)) || null)
			.setWeights(isMorphed ? node.getWeights() : []);
	}
	disposeWithDependencies(visible);
	const dropped = root.listExtensionsUsed().filter(({ extensionName }) => !kept.includes(extensionName));
	// Those for materials and geometry go without saying, with what they described.
	const worthSaying = dropped
		.map(({ extensionName }) => extensionName)
		.filter((name) => !/^(KHR|EXT|VRMC)_(materials|texture|mesh)_/.test(name));
	if (worthSaying.length > 0)
		warn(
			document,
			'CLIP_EXTENSIONS_DROPPED',
			`These extensions are not copied into the clip file: ${quoteAll(worthSaying)}.`,
		);
	for (const extension of dropped) extension.dispose();
	disposeIdleExtensions(document);
	root.listAccessors().forEach(disposeIfUnused);
}

function createStub(document: Document, mesh: Mesh): Mesh {
	const point = () => createAccessor(document, 'VEC3', new Float32Array(3));
	const primitive = document.createPrimitive().setMode(Primitive.Mode.POINTS).setAttribute('POSITION', point());
	const delta = point();
	for (const name of listTargetNames(mesh))
		primitive.addTarget(document.createPrimitiveTarget(name).setAttribute('POSITION', delta));
	return document.createMesh(mesh.getName()).setWeights(mesh.getWeights()).addPrimitive(primitive);
}
