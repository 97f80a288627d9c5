// Brings one planned content file into the skeleton's document.

import type { Document, Node, Property, Scene, Texture } from '@gltf-transform/core';
import { createDiagnostic, logDiagnostic, phraseOf, warn } from '../../extensions/diagnostics/diagnostic.js';
import { phrase, step } from '../../extensions/diagnostics/phrase.js';
import { listPhysicsTargets } from '../../extensions/khr-physics-rigid-bodies/links.js';
import { linksTo } from '../../extensions/passthrough/properties.js';
import { pluralize, quote, quoteAll } from '../../extensions/util/text.js';
import type { CopyOf } from '../base/copy.js';
import { describeShift, shiftToZero } from '../edit/negative-times.js';
import { hasSceneObject, isJoint, NodeMaker } from '../edit/nodes.js';
import { watchVrm0Springs } from '../edit/vrm-checks.js';
import { listDepthFirst } from '../rig/rig.js';
import { absorb, disposeTrees, joinClips, type Renaming } from './absorb.js';
import type { ArmatureMatch } from './armature-match.js';
import { keepPlayedClipsApart } from './foreign/graph-merging.js';
import type { WarnOfContent } from './foreign/join.js';
import { joinForeignBlocks } from './foreign/join-blocks.js';
import { adaptToBody } from './foreign/replaced-bones.js';
import { graftArmature } from './graft.js';
import { applyLinks } from './links.js';
import type { JointOffset } from './matching/armature-fit.js';
import type { MatchMethod } from './matching/bone-tree.js';
import type { ContentPlan } from './merge-plan.js';
import { applyTextureOverride } from './texture-overrides.js';
import { keepWinding, readMirroring } from './winding.js';

export interface MergedContent {
	/** The name of its file, or its position in the list. */
	name: string;
	/** For an ordinary export: each of its bones that was matched to the body's, and how. */
	matches: { from: string; to: string; by: MatchMethod }[];
	/** The matched joint that is furthest from the body's, or null if they all coincide. */
	offset: JointOffset | null;
	/** The furthest that a vertex moved from the content's rest pose to the body's, in the body's units. */
	moved: number;
	/** Whether it deforms on the body as it did on its own armature. If not, a diagnostic says why. */
	isExact: boolean;
	/** The names of its bones that the body does not have, which were added to the skeleton. */
	grafted: string[];
	/** The factor from its units to the body's. */
	scale: number;
	/** The names of its clips that were joined with an earlier clip of the same name. */
	clipsJoined: string[];
	/** Its articulations and solar panel groups that were renamed, because their names were taken. */
	renamed: Renaming[];
}

export class ContentMerger {
	/** The textures that texture overrides replaced. */
	readonly replaced: Texture[] = [];
	private readonly copies: CopyOf[] = [];

	constructor(
		private readonly document: Document,
		private readonly scene: Scene,
	) {}

	/** A property of any input so far, as it is in the merged document. */
	merged<T extends Property>(property: T): T {
		return this.copiesOf(property).at(-1) ?? property;
	}

	/** More than one where a file was given twice. */
	copiesOf<T extends Property>(property: T): T[] {
		return this.copies.flatMap((copyOf) => copyOf(property) ?? []);
	}

	add({ source, label, links, armature, diagnostics, isExact, textureOverrides, mount }: ContentPlan): MergedContent {
		const { document } = this;
		const warnOf: WarnOfContent = (code, message) => warn(document, code, message, { file: label });
		for (const each of diagnostics)
			logDiagnostic(document, createDiagnostic(each.code, each.severity, phraseOf(each), { file: label }));
		const parent = mount && this.merged(mount);
		const targets = textureOverrides.map(({ onto }) => onto.map((material) => this.merged(material)));
		const earlierClips = new Set(
			document
				.getRoot()
				.listAnimations()
				.map((clip) => clip.getName()),
		);
		const checkSprings = watchVrm0Springs(document);
		const { copyOf, roots: shown, renamed } = absorb(document, source, warnOf);
		this.copies.push(copyOf);
		for (const { kind, from, to } of renamed)
			warnOf(
				'DEFINITION_RENAMED',
				`its ${kind} ${quote(from)} is renamed to ${quote(to)}, since an earlier file has that name.`,
			);

		const copies = source.getRoot().listNodes().map(copyOf);
		const mirroring = readMirroring(document, copies);
		const clips = source.getRoot().listAnimations().map(copyOf);
		keepPlayedClipsApart(document, clips, label);
		for (const clip of clips) {
			const shift = shiftToZero(document, clip);
			if (shift > 0) warnOf('KEY_TIME_NEGATIVE', `clip ${quote(clip.getName())} ${describeShift(shift)}`);
		}
		applyLinks(document, links, copyOf);
		const linked = [...links].filter(([, { skin }]) => skin).map(([node]) => copyOf(node));
		const allRoots = copies.filter((node) => !node.getParentNode());
		const isShown = new Set(shown);
		const offstage = new Set(allRoots.filter((root) => !isShown.has(root) && !listDepthFirst([root]).some(isJoint)));
		// A collider's geometry or a level of detail is often in no scene. It stays, and stays out of the scene.
		const targeted = new Set(listDepthFirst(shown).flatMap(listPhysicsTargets));
		const isTargeted = (node: Node) => targeted.has(node) || linksTo(node).length > 0;
		const unseen = [...offstage].filter((root) => !listDepthFirst([root]).some(isTargeted));
		const lost = listDepthFirst(unseen).filter(hasSceneObject);
		if (lost.length > 0)
			warnOf(
				'OFFSTAGE_OBJECTS_DROPPED',
				`${pluralize(lost.length, 'object')} outside its default scene left out: ${quoteAll(lost.map((node) => node.getName()))}.`,
			);
		disposeTrees(unseen);

		let roots = [...new Set([...shown, ...allRoots])].filter(
			(root) => !offstage.has(root) && !root.isDisposed() && !root.getParentNode(),
		);
		let grafted: Node[] = [];
		if (armature) {
			const counts = clips.map((clip) => clip.listChannels().length);
			const skins = source
				.getRoot()
				.listSkins()
				.map(copyOf)
				.filter((skin) => !skin.isDisposed());
			const match = translateMatch(armature, copyOf);
			const finishAdapting = adaptToBody(source, copyOf, match, warnOf);
			const graft = graftArmature(new NodeMaker(document), roots, skins, match);
			finishAdapting();
			({ roots, grafted } = graft);
			for (const [bone, carrier] of graft.carriers) {
				const was = mirroring.get(bone);
				if (was) mirroring.set(carrier, was);
			}
			if (graft.stripped.length > 0)
				warnOf(
					'BONE_DATA_DROPPED',
					`the body's bones replace its own, whose extras and extensions are left out: ${quoteAll(graft.stripped)}.`,
				);
			// A garment is often exported with the body's clips. A file with no mesh is there for its own, whatever their names.
			const isCopy = (name: string) => earlierClips.has(name) && source.getRoot().listMeshes().length > 0;
			const cut = clips.filter((clip, index) => clip.listChannels().length < counts[index] && !isCopy(clip.getName()));
			if (cut.length > 0) {
				const names = quoteAll(cut.map((clip) => clip.getName()));
				const message = phrase`the channels of these clips that animate the body's bones are dropped: ${names}. To play them on the body, use ${step('addClips')}.`;
				warn(document, 'BODY_CHANNELS_DROPPED', message, { file: label });
			}
		}
		for (const root of roots) (parent ?? this.scene).addChild(root);
		checkSprings();
		keepWinding(document, mirroring, linked);
		joinForeignBlocks(document, source, copyOf, warnOf);
		for (const [index, { from }] of textureOverrides.entries()) {
			for (const material of targets[index])
				this.replaced.push(...applyTextureOverride(document, copyOf(from), material));
		}
		return {
			name: label,
			matches: [...(armature?.matches ?? [])].map(([bone, { target, by }]) => ({
				from: bone.getName(),
				to: target.getName(),
				by,
			})),
			offset: armature?.offset ?? null,
			moved: armature?.moved ?? 0,
			isExact,
			grafted: grafted.map((node) => node.getName()),
			scale: armature?.scale ?? 1,
			clipsJoined: joinClips(document, clips, warnOf),
			renamed,
		};
	}
}

function translateMatch(match: ArmatureMatch, copyOf: CopyOf): ArmatureMatch {
	const matches = [...match.matches]
		.map(([bone, each]) => [copyOf(bone), each] as const)
		.filter(([bone]) => !bone.isDisposed());
	const [weighted, spare] = [match.weighted, match.spare].map((nodes) => new Set([...nodes].map(copyOf)));
	return { ...match, matches: new Map(matches), weighted, spare };
}
