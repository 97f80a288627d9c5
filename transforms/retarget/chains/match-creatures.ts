// Pairs the chains of two creatures, lays a bone map's over them, and warns of what is left in doubt.
import { warn } from '../../../extensions/diagnostics/diagnostic.js';
import { fileOption, phrase, step } from '../../../extensions/diagnostics/phrase.js';
import { RigError } from '../../../extensions/diagnostics/rig-error.js';
import type { ChainMap, MappedRig } from '../humanoid-map.js';
import { Anatomy } from './anatomy.js';
import { BoneTree, listShowing } from './bone-tree.js';
import { type ChainPair, overrule, ROLES, warnOfIdleNulls } from './chain-map.js';
import { findFacings, sizeOf } from './facing.js';
import { kindOf } from './kinds.js';
import { pairChains } from './pair-chains.js';

/** A rest pose whose bones mirror worse than this share of the size may be a frame of a clip. */
const ASYMMETRIC = 0.02;

/** `given` are the chains that the map has `listed`. The warnings go to the target. */
export function matchCreatures(
	rigs: readonly MappedRig[],
	given: readonly ChainPair[],
	listed?: ChainMap,
): { chains: ChainPair[]; creatures: [Anatomy, Anatomy] } {
	const target = rigs[1].document;
	const byMesh = rigs.every(({ rig }) => listShowing(rig).length > 0);
	const trees = rigs.map(({ document, rig }) => new BoneTree(document, rig, byMesh));
	const lacking = trees.findIndex((tree) => !(sizeOf(tree) > 0));
	if (lacking >= 0)
		throw new RigError(
			'RIGS_UNRELATED',
			`the ${ROLES[lacking]} has no skeleton: at least two joints at different positions are needed.`,
		);
	const ends = given.flatMap((pair) =>
		[0, -1].map((at): [number, number] => [pair.source.at(at) ?? -1, pair.target.at(at) ?? -1]),
	);
	const { frames, isClear, asymmetries } = findFacings(trees, ends);
	const byName = trees.every(({ bones, rig }) => bones.some((node) => kindOf(rig.names[node])));
	const [from, to] = trees.map((tree, side) => new Anatomy(tree, frames[side], byName));
	const { pairs, doubts, refusal } = pairChains(from, to);
	if (refusal && given.length === 0) {
		const advice = phrase`To pair their bones anyway, list them as "chains" in ${fileOption('boneMap')}.`;
		throw new RigError('RIGS_UNRELATED', phrase`the rigs have nothing in common: ${refusal}. ${advice}`);
	}
	const chains = overrule(refusal ? [] : pairs, given, listed);
	if (chains.length === 0) throw new RigError('USAGE', 'the bone map leaves no chain to follow.');
	warnOfIdleNulls(target, pairs, listed);
	// Whoever lists chains has seen which bones have none.
	const isOpen = ({ name }: { name?: string }) =>
		name === undefined ? given.length === 0 : chains.some((pair) => pair.name === name && !given.includes(pair));
	const findings = [
		...(isClear ? [] : ['it is unclear which end is the front']),
		...doubts.filter(isOpen).map(({ text }) => text),
	];
	if (findings.length > 0) {
		const advice = phrase`Check the output of ${step('findHumanoids')}, and pass it as ${fileOption('boneMap')}.`;
		const finding = `The pairing of the chains is in doubt: ${[...new Set(findings)].join('; ')}.`;
		warn(target, 'CHAINS_UNCERTAIN', phrase`${finding} ${advice}`, { option: 'boneMap' });
	}
	for (const [side, role] of ROLES.entries()) {
		if (trees[side].isBound || asymmetries[side] < ASYMMETRIC) continue;
		const reason = `The ${role} has no bind pose, and its rest pose is not symmetric, so it may be a frame of a clip.`;
		warn(
			target,
			'REFERENCE_POSE_GUESSED',
			`${reason} Its rotations are measured from that pose. Export it with its skin.`,
		);
	}
	return { chains, creatures: [from, to] };
}
