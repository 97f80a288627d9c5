// Decides, before anything changes, the strict skin that each group of skins becomes.
import type { Document } from '@gltf-transform/core';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { avatarOf } from '../../extensions/gl-avatar/avatar.js';
import { groupBy, indexOfEach } from '../../extensions/util/collections.js';
import { IDENTITY, type Matrix } from '../math/matrix.js';
import { restSize } from '../rig/deform.js';
import { Pose } from '../rig/pose.js';
import type { RigSnapshot } from '../rig/snapshot.js';
import { type BindPose, combineBindPoses, fillBindPose, matrixBeside, restBindPose } from './bind-pose.js';
import { BindSource } from './bind-source.js';
import type { StrictSkin } from './join-skins.js';
import { type JointList, planRebind, type RebindPlan } from './rebind-plan.js';
import { groupSkins, type SkinGroup } from './skin-groups.js';

export const CONFLICT_CHOICES = ['rebind', 'helpers', 'fail'] as const;
export const BIND_POSE_CHOICES = ['keep', 'rest'] as const;
const MOST_JOINTS = 65536;

export interface Settings {
	conflicts: (typeof CONFLICT_CHOICES)[number];
	bindPose: (typeof BIND_POSE_CHOICES)[number];
}

export interface GroupPlan {
	skin: StrictSkin;
	pose: BindPose;
	rebinds: RebindPlan[];
}

export function planGroups(document: Document, model: RigSnapshot, settings: Settings): GroupPlan[] {
	const skins = document.getRoot().listSkins();
	if (skins.length === 0) return [];
	const indices = indexOfEach(skins);
	const rest = new Pose(model.rig);
	let size: number | undefined;
	const getSize = () => (size ??= restSize(model));
	const instances = groupBy(model.instances, ({ node }) => model.rig.nodes[node].getSkin());
	const avatar = avatarOf(document);
	const exposed = avatar?.listSkinNames().map((name) => avatar.getSkin(name)) ?? [];
	return groupSkins(
		model.rig,
		skins.filter((skin) => skin.listJoints().length > 0),
	).map((group) => {
		const sources = group.skins
			.map((skin) => new BindSource(skin, `/skins/${indices.get(skin)}`, instances.get(skin) ?? [], rest, getSize))
			.sort((a, b) => Number(b.used.length > 0) - Number(a.used.length > 0));
		// An exposed joint list that is already whole keeps its order, and so stays usable.
		const leader = sources.find(({ skin, joints }) => exposed.includes(skin) && joints.length === group.nodes.length);
		return planGroup(group, sources, leader ?? sources[0], rest, settings);
	});
}

function planGroup(
	group: SkinGroup,
	sources: BindSource[],
	leader: BindSource,
	rest: Pose,
	settings: Settings,
): GroupPlan {
	const { nodes, tops } = group;
	const pose =
		settings.bindPose === 'rest' ? restBindPose(nodes, rest, leader.pointer) : combineBindPoses(sources, rest);
	fillBindPose(pose, nodes, rest);
	const order = [...new Set([...leader.joints, ...nodes])];
	const matrices: Matrix[] = order.map((node) => pose.get(node) ?? IDENTITY);
	if (tops.length > 1) {
		matrices.push(
			settings.bindPose === 'rest'
				? IDENTITY
				: matrixBeside(IDENTITY, rest.world(tops[0]), pose.get(tops[0]) ?? IDENTITY),
		);
	}
	const list: JointList = { pose, slots: indexOfEach(order), size: matrices.length, helpers: [] };
	const rebinds = sources.map((source) => planRebind(source, list, settings.conflicts === 'helpers'));
	for (const helper of list.helpers) matrices.push(helper.matrix);
	if (matrices.length > MOST_JOINTS) {
		const reason = `a strict skin would have ${matrices.length} joints, and glTF can index ${MOST_JOINTS}.`;
		throw new RigError('LIMIT_EXCEEDED', reason, { pointer: leader.pointer });
	}
	const nodeAt = (index: number) => rest.rig.nodes[index];
	const [survivor, ...others] = sources.map(({ skin }) => skin);
	const helperParents = list.helpers.map(({ parent }) => nodeAt(parent));
	return {
		pose,
		rebinds,
		skin: { survivor, others, joints: order.map(nodeAt), tops: tops.map(nodeAt), helperParents, matrices },
	};
}
