import type { Document, Node, vec3, vec4 } from '@gltf-transform/core';
import { isAttachPoint } from '../../extensions/agi-articulations/articulations.js';
import type { StageType } from '../../extensions/agi-articulations/properties.js';
import { logDiagnostic } from '../../extensions/diagnostics/diagnostic.js';
import { avatarNodeOf, avatarOf } from '../../extensions/gl-avatar/avatar.js';
import { exposesSkeleton } from '../../extensions/gl-avatar/read.js';
import { JsonField } from '../../extensions/json/json-field.js';
import { groupBy, indexOfEach } from '../../extensions/util/collections.js';
import { SeamFinder } from '../animation/loop/clip-seams.js';
import { type ArticulationValues, Catalogue, someValues } from '../articulation/catalogue.js';
import { listHiddenIds } from '../avatar/hide-body.js';
import { bodyIdsOf } from '../avatar/material-uses.js';
import { checkOptions, type OptionSchemas, requireDocument } from '../base/options.js';
import type { Diagnosed } from '../base/transform.js';
import { listPrimitives } from '../edit/data.js';
import { listTargetNames } from '../edit/morph-targets.js';
import { isJoint } from '../edit/nodes.js';
import { nearestRotation } from '../math/rotation.js';
import { compileClip } from '../rig/clip.js';
import { listLowerLevels } from '../rig/detail-levels.js';
import { listInfluenceSets, readInfluences } from '../rig/influences.js';
import { Pose } from '../rig/pose.js';
import type { Rig } from '../rig/rig.js';
import { articulationOffsets } from '../rig/stages.js';

export interface InspectOptions {
	/** The stage values at which attach points are placed. By default, the initial ones. */
	values?: ArticulationValues;
}

export const INSPECT_OPTIONS = { values: someValues } satisfies OptionSchemas<InspectOptions>;

/** The contents of a rig. In `joints` and `attachPoints`, `node` is an index into the file's nodes. */
export interface RigSummary {
	/** The joints, parents first. `parent` is the nearest ancestor that is a joint, and `depth` counts such ancestors. */
	joints: { name: string; node: number; parent: number | null; depth: number }[];
	/** The skins, each with its number of joints, the name of its `skeleton` node and the meshes that use it. */
	skins: { name: string; joints: number; skeleton: string | null; hasInverseBindMatrices: boolean; meshes: string[] }[];
	/** Entry n is the number of vertices with n influences. A vertex with no weight counts as having 1. */
	influences: number[];
	/** The names of the morph targets of each mesh that has any. */
	morphTargets: { mesh: string; targets: string[] }[];
	/** The nodes that have levels of `MSFT_lod`, and those levels' nodes from the most detailed down. */
	levels: { node: string; lower: string[] }[];
	/**
	 * The clips, with their numbers of channels and animated nodes. A clip `loops` if it has a duration and ends in its
	 * starting pose, apart from root motion.
	 */
	clips: { name: string; duration: number; channels: number; nodes: number; loops: boolean }[];
	/** The articulations, each with the nodes that use it and its stages. */
	articulations: {
		name: string;
		nodes: string[];
		pointingVector: vec3 | null;
		stages: { name: string; type: StageType; minimumValue: number; maximumValue: number; initialValue: number }[];
	}[];
	/** The attach points, with their positions and rotations in world space. */
	attachPoints: { name: string; node: number; position: vec3; rotation: vec4 }[];
	/** The gl_avatar data, or null if the file has none. */
	avatar: AvatarSummary | null;
}

export interface AvatarSummary {
	/** Whether it is a skeleton file or a content file. */
	role: 'skeleton' | 'content';
	/** The dialect of gl_avatar that the file uses. */
	dialect: 1 | 2;
	/** The joint lists that a skeleton file exposes, with their lengths. */
	jointLists: { name: string; joints: number }[];
	/** The attachment nodes that a skeleton file exposes, with the name of each one's node. */
	places: { name: string; node: string }[];
	/** The names of the body ids. */
	bodyParts: { id: number; name: string }[];
	/** Whether some mesh has a texture of body ids, named or not. */
	hasBodyIds: boolean;
	/**
	 * What each node of a content file binds to: a joint list as its skin, one joint, or an attachment node (`place`).
	 */
	links: { node: string; kind: 'skin' | 'joint' | 'place'; name: string }[];
	/** The body ids that a content file hides. */
	hiddenIds: number[];
	/** The names of the materials whose textures a content file overrides. */
	looks: string[];
	/** The credits in the file's `asset`. Each is null if it is missing. */
	credits: Record<'author' | 'license' | 'copyright', string | null>;
}

/**
 * Returns a summary of a rig as plain data: joints, skins, influences, clips, articulations, attach points and
 * gl_avatar data.
 *
 * @example
 * ```ts
 * const { attachPoints } = inspectRig(document, { values: { 'Dish.Azimuth': 90 } });
 * ```
 */
export function inspectRig(document: Document, options: InspectOptions = {}): RigSummary & Diagnosed {
	requireDocument('inspectRig', document);
	const given = checkOptions('inspectRig', INSPECT_OPTIONS, options);
	const root = document.getRoot();
	const catalogue = new Catalogue(document);
	const { rig } = catalogue;
	const fileIndices = indexOfEach(root.listNodes());
	const indexOf = (node: Node) => fileIndices.get(node) ?? -1;
	const values = new Map(
		Object.entries(given.values ?? {}).map(([key, value]) => {
			const named = catalogue.findStage(key);
			return [named.stage, catalogue.clamp(named, value ?? named.stage.getInitialValue())];
		}),
	);
	const diagnostics = [...catalogue.clamped.values()];
	for (const diagnostic of diagnostics) logDiagnostic(document, diagnostic);
	const pose = new Pose(rig).set({ offsets: articulationOffsets(rig, values) });
	const users = groupBy(root.listNodes(), (node) => node.getSkin());
	let seams: SeamFinder | undefined;
	return {
		joints: listJoints(rig, indexOf),
		skins: root.listSkins().map((skin) => ({
			name: skin.getName(),
			joints: skin.listJoints().length,
			skeleton: skin.getSkeleton()?.getName() ?? null,
			hasInverseBindMatrices: skin.getInverseBindMatrices() !== null,
			meshes: (users.get(skin) ?? []).map((node) => node.getMesh()?.getName() || node.getName()),
		})),
		influences: countInfluences(document),
		morphTargets: root
			.listMeshes()
			.map((mesh) => ({ mesh: mesh.getName(), targets: listTargetNames(mesh) }))
			.filter(({ targets }) => targets.length > 0),
		levels: root
			.listNodes()
			.map((node) => ({ node: node.getName(), lower: listLowerLevels(node).map((each) => each.getName()) }))
			.filter(({ lower }) => lower.length > 0),
		clips: root.listAnimations().map((animation) => {
			const { name, duration, tracks } = compileClip(rig, animation);
			seams ??= new SeamFinder(document, rig);
			return {
				name,
				duration,
				channels: animation.listChannels().length,
				nodes: new Set(tracks.map(({ node }) => node)).size,
				loops: duration > 0 && seams.loops(animation),
			};
		}),
		articulations: catalogue.articulations.map((articulation) => ({
			name: articulation.getName(),
			nodes: catalogue.nodesOf(articulation).map((node) => node.getName()),
			pointingVector: articulation.getPointingVector(),
			stages: articulation.listStages().map((stage) => ({
				name: stage.getName(),
				type: stage.getType(),
				minimumValue: stage.getMinimumValue(),
				maximumValue: stage.getMaximumValue(),
				initialValue: stage.getInitialValue(),
			})),
		})),
		attachPoints: root
			.listNodes()
			.filter(isAttachPoint)
			.map((node) => {
				const at = rig.indexOf(node);
				return {
					name: node.getName(),
					node: indexOf(node),
					position: pose.position(at),
					rotation: nearestRotation(pose.world(at)),
				};
			}),
		avatar: summariseAvatar(document),
		diagnostics,
	};
}

function listJoints(rig: Rig, indexOf: (node: Node) => number): RigSummary['joints'] {
	const nearest: (RigSummary['joints'][number] | undefined)[] = [];
	return rig.nodes.flatMap((node, index) => {
		const above = nearest[rig.parents[index]];
		const joint = isJoint(node) && {
			name: node.getName(),
			node: indexOf(node),
			parent: above?.node ?? null,
			depth: above ? above.depth + 1 : 0,
		};
		nearest[index] = joint || above;
		return joint || [];
	});
}

function countInfluences(document: Document): number[] {
	const counts: number[] = [];
	const distinct = groupBy(listPrimitives(document).map(listInfluenceSets), (sets) => sets[0]?.weights);
	for (const [sets] of distinct.values()) {
		const { width, weights } = readInfluences(sets) ?? { width: 1, weights: [] };
		for (let start = 0; start < weights.length; start += width) {
			let count = 0;
			for (let slot = start; slot < start + width; slot++) if (weights[slot] > 0) count++;
			counts[count] = (counts[count] ?? 0) + 1;
		}
	}
	return Array.from(counts, (count) => count ?? 0);
}

function summariseAvatar(document: Document): AvatarSummary | null {
	const avatar = avatarOf(document);
	if (!avatar) return null;
	const links = document
		.getRoot()
		.listNodes()
		.flatMap((node) => {
			const block = avatarNodeOf(node);
			const names = {
				skin: block?.getLinkedSkeleton()?.getSkeletonName(),
				joint: block?.getRigidBind()?.skeletonName,
				place: block?.getRootName(),
			};
			return (['skin', 'joint', 'place'] as const).flatMap((kind) =>
				typeof names[kind] === 'string' ? [{ node: node.getName(), kind, name: names[kind] }] : [],
			);
		});
	return {
		role: exposesSkeleton(avatar) ? 'skeleton' : 'content',
		dialect: avatar.getDialect(),
		jointLists: avatar
			.listSkinNames()
			.map((name) => ({ name, joints: avatar.getSkin(name)?.listJoints().length ?? 0 })),
		places: avatar.listNodeNames().map((name) => ({ name, node: avatar.getNode(name)?.getName() ?? '' })),
		bodyParts: avatar
			.getBodyPartNames()
			.map((name, id) => ({ id, name }))
			.filter(({ name }) => name),
		hasBodyIds: listPrimitives(document).some(bodyIdsOf),
		links,
		hiddenIds: listHiddenIds([document]),
		looks: avatar.listLookNames(),
		credits: readCredits(document),
	};
}

function readCredits(document: Document): AvatarSummary['credits'] {
	const asset = new JsonField(document.getRoot().getAsset());
	const textOf = ({ value }: JsonField) => (typeof value === 'string' ? value : null);
	return {
		author: textOf(asset.at('extras', 'author')),
		license: textOf(asset.at('extras', 'license')),
		copyright: textOf(asset.at('copyright')),
	};
}
