// Matches an ordinary export's copy of the armature to the body's, with the part of a merge's matching that needs no
// humanoid: names, and then the unit of the bones. Where a merge would go on to guess, this refuses or warns.
import { vec3 } from 'gl-matrix';
import { option, phrase, step } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { quoteAll } from '../../extensions/util/text.js';
import {
	accessoryWord,
	nearestAbove,
	type Pairing,
	poseOf,
	type WorldPose,
} from '../../transforms/avatar/matching/bone-tree.js';
import { listConversions } from '../../transforms/avatar/matching/conversions.js';
import { inBone, PairedBones, type Poses } from '../../transforms/avatar/matching/paired-bones.js';
import {
	pairsAnyJoint,
	restoreNumbered,
	settlePairing,
	withdrawNumbered,
} from '../../transforms/avatar/matching/settle-pairing.js';
import { type BoneMap, matchByName, type NodeKind } from '../../transforms/bones/match-names.js';
import { IDENTITY, invert, largestScale, type Matrix, matrixAt, multiply } from '../../transforms/math/matrix.js';
import { carryVector, degreesBetweenVectors } from '../../transforms/math/rotation.js';
import { type FileNode, findNamed, isJoint, listWeightedSlots } from './file-node.js';
import type { Fit } from './fit.js';
import type { ModelFile } from './model-file.js';

/** A bone that is turned about its own length by more than this has other axes, or is bound far from its match. */
const ROLL_DEGREES = 20;
/** As a share of a bone's length. Joints that lie further apart stretch a garment visibly. */
const NEAR_JOINT = 0.01;

const HELP = phrase`Match bones with ${option('boneMap')}, or convert the file with ${step('splitAvatar')}.`;

const NODES: NodeKind<FileNode> = { isJoint, find: findNamed, help: () => HELP };
export const listBones = ({ nodes }: ModelFile) =>
	nodes.filter(({ template, isJoint, field }) => template && (isJoint || !(field.has('mesh') || field.has('camera'))));

export function matchArmature(file: ModelFile, bodyFile: ModelFile, boneMap: BoneMap, fit: Fit): void {
	const [{ tree: garment, nodes }, body] = [file, bodyFile.tree];
	const { names } = garment.rig;
	const isOpen = (node: number) => !Object.hasOwn(boneMap, names[node]);
	const idle = Object.keys(boneMap).filter((name) => !names.includes(name));
	if (idle.length > 0)
		fit.say('BONE_MAP_UNUSED', 'warning', `it lacks these bones of the bone map: ${quoteAll(idle)}.`);
	const pairing: Pairing = new Map();
	for (const [{ index }, target] of matchByName(listBones(file), listBones(bodyFile), NODES, {
		boneMap,
		matters: isJoint,
	}))
		pairing.set(index, { target: target.index, by: isOpen(index) ? 'name' : 'map' });
	restoreNumbered(garment, body, pairing, withdrawNumbered(garment, body, pairing));
	const namesOf = (bones: Iterable<number>) => quoteAll([...bones].map((node) => names[node]));
	if (!pairsAnyJoint(garment, body, pairing)) {
		if (garment.joints.size > 0)
			throw new RigError('UNKNOWN_NAME', phrase`the body has none of its bones (${namesOf(garment.joints)}). ${HELP}`);
		if (nodes.some(({ primitives }) => primitives.length > 0))
			fit.say(
				'GARMENT_UNSKINNED',
				'warning',
				phrase`it has no skin and no parent bone, so it will not move. Mount it with ${option('attach')}.`,
			);
		return;
	}

	const inner = settlePairing(garment, body, pairing, {
		isOpen,
		hasExtension: (node) => nodes[node].field.get('extensions').members().length > 0,
		isPlaced: (node) => !nodes[node].skin,
	});
	const bones = new PairedBones(garment, body, pairing, inner);
	// A file may be saved in any frame of a clip, so the bones may agree as they are bound or as they rest.
	const choices: Poses[] = [bones.rests, [bindPoseOf(file), bindPoseOf(bodyFile)]];
	const poses = choices.find((each) => bones.listStrays(each).length === 0 && !isRolled(bones, each));
	if (!poses || new Set(bones.listMirrorings()).size > 1)
		throw new RigError('AVATAR_LINK', phrase`its bones have other axes than the body's. ${HELP}`);
	const conversions = listConversions(bones);
	fit.scale = bones.scale;
	for (const [node, { target }] of pairing) fit.matches.set(node, { target, conversion: conversions.get(node) });

	const weighted = new Set(
		nodes.flatMap((node) => listWeightedSlots(node).map((slot) => node.skin?.joints[slot] ?? -1)),
	);
	const stretched = bones.direct.filter((bone) => {
		const [own, other] = inBone(bone, poses);
		const gap = vec3.distance(carryVector(conversions.get(bone.from[0]) ?? IDENTITY, own), other);
		return weighted.has(bone.from[0]) && gap > NEAR_JOINT * vec3.length(other);
	});
	if (stretched.length > 0)
		fit.say(
			'JOINTS_APART',
			'warning',
			`it is stretched to the body's joints at ${namesOf(stretched.map(({ to }) => to[0]))}.`,
		);

	// A merge could give such a bone a partner only where the body has a free joint in the same part of the tree.
	const above = nearestAbove(garment.rig, (node) => pairing.has(node) && garment.joints.has(node));
	const taken = new Set([...pairing.values()].map(({ target }) => target));
	const hosts = nearestAbove(body.rig, (node) => taken.has(node) && body.joints.has(node));
	const open = new Set([...body.joints].filter((node) => !taken.has(node)).map((node) => hosts[node]));
	const carrying = nodes.filter(({ skin, primitives }) => !skin && primitives.length > 0).map(({ parent }) => parent);
	const unsure = [...garment.joints].filter(
		(node) =>
			(weighted.has(node) || carrying.includes(node)) &&
			!pairing.has(node) &&
			isOpen(node) &&
			!accessoryWord(names[node]) &&
			open.has(pairing.get(above[node])?.target ?? -1),
	);
	if (unsure.length > 0)
		fit.say(
			'LIVE_BONES_UNMATCHED',
			'warning',
			phrase`the body has no bones named ${namesOf(unsure)}, so they follow none of its own. ${HELP}`,
		);
}

/** Bones that point along the same axis may still be rolled about it. That shows as a turn which keeps their direction. */
function isRolled({ direct }: PairedBones, poses: Poses): boolean {
	const parentOf = new Map(direct.map((bone) => [bone.to[0], bone]));
	return direct.some((bone) => {
		const above = parentOf.get(bone.from[0]);
		if (!above) return false;
		const [own, other] = poses.map((pose, side) =>
			multiply(invert(pose.world(above.from[side])) ?? IDENTITY, pose.world(above.to[side])),
		);
		const turn = multiply(invert(other) ?? IDENTITY, own);
		const [along] = inBone(bone, poses);
		const cosine = ((turn[0] + turn[5] + turn[10]) / largestScale(turn) - 1) / 2;
		return (
			degreesBetweenVectors(carryVector(turn, along), along) < 1 && cosine < Math.cos((ROLL_DEGREES * Math.PI) / 180)
		);
	});
}

function bindPoseOf({ nodes, tree }: ModelFile): WorldPose {
	const bound = new Map<number, Matrix | null>();
	for (const { skin } of nodes) {
		for (const [slot, joint] of skin?.joints.entries() ?? [])
			if (skin?.matrices) bound.set(joint, invert(matrixAt(skin.matrices, slot)));
	}
	return poseOf((node) => bound.get(node) ?? tree.rest.world(node));
}
