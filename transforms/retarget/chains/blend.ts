// Which of the source's bones each bone of a chain follows. Chains with as many bones follow one another bone by bone.
// Otherwise both are laid over one length, and a bone takes the mean turn of those that it overlaps, which keeps the
// chain's end where it was to the first order. A foot, a head and the ends of a spine follow their like in full.
import { quat, vec3, vec4 } from 'gl-matrix';
import { IDENTITY, invert, type Matrix } from '../../math/matrix.js';
import { type Rotation, rotationOfProduct } from '../../math/rotation.js';
import type { Pose } from '../../rig/pose.js';
import { type ChainPair, isLeg } from './chain-map.js';

/** A bone of the source, and how much it counts. */
export interface Share {
	node: number;
	weight: number;
	/** From the source's reference pose, to be applied to the bone's world matrix in a clip. */
	unstand: Matrix;
}

/** The least length of a bone, as a share of its chain's. */
const SLIVER = 1e-5;

export function shareOf(reference: Pose, node: number, weight = 1): Share {
	return { node, weight, unstand: invert(reference.world(node)) ?? IDENTITY };
}

/** The turn in the source's world, away from its reference pose. */
export function blendTurns(played: Pose, shares: readonly Share[]): Rotation {
	if (shares.length === 1) return rotationOfProduct(played.world(shares[0].node), shares[0].unstand);
	const turns = shares.map(({ node, unstand }) => rotationOfProduct(played.world(node), unstand));
	const sum: Rotation = [0, 0, 0, 0];
	for (const [index, turn] of turns.entries())
		vec4.scaleAndAdd(sum, sum, turn, shares[index].weight * (quat.dot(turn, sum) < 0 ? -1 : 1));
	return quat.normalize(sum, sum) as Rotation;
}

/** By the target's bone. */
export function blendChain(pair: ChainPair, theirPose: Pose, ourPose: Pose): Map<number, Share[]> {
	const { name, source, target } = pair;
	const whole = (index: number) => [shareOf(theirPose, source[index])];
	if (source.length === target.length) return new Map(target.map((node, index) => [node, whole(index)]));
	const endsAlike = isLeg(pair) || name === 'neck' || (name === 'spine' && target.length > 1);
	// A foot and a head have no length along their chain.
	const count = (nodes: number[]) => nodes.length - Number(endsAlike && name !== 'spine' && nodes.length > 1);
	const [theirs, ours] = [listSpans(theirPose, source, count(source)), listSpans(ourPose, target, count(target))];
	return new Map(
		target.map((node, index) => {
			if (endsAlike && index === target.length - 1) return [node, whole(source.length - 1)];
			if (endsAlike && name === 'spine' && index === 0) return [node, whole(0)];
			const [from, to] = ours[index];
			const overlaps = theirs.map(([start, end]) => Math.min(to, end) - Math.max(from, start));
			const shares = overlaps.flatMap((weight, at) => (weight > 0 ? [shareOf(theirPose, source[at], weight)] : []));
			return [node, shares.length > 0 ? shares : whole(overlaps.indexOf(Math.max(...overlaps)))];
		}),
	);
}

/** Where each of the first `count` bones begins and ends, from 0 to 1. A chain may run up its tree as well as down. */
function listSpans(pose: Pose, nodes: readonly number[], count: number): [number, number][] {
	const { rig } = pose;
	const gaps = nodes.slice(1).map((node, index) => vec3.distance(pose.position(nodes[index]), pose.position(node)));
	const sliver = SLIVER * gaps.reduce((sum, gap) => sum + gap, 0) || 1;
	let place = 0;
	const spans = nodes.slice(0, count).map((node, index): [number, number] => {
		place += gaps[index - 1] ?? 0;
		const [before, after] = [nodes[index - 1], nodes[index + 1]];
		// A bone reaches towards its child, and one at the end is taken to be as long as its neighbour.
		const climbs = after !== undefined && rig.contains(after, node);
		const reachesBack = climbs || (before !== undefined && rig.contains(node, before));
		const reachesOn = !climbs && (after !== undefined || !reachesBack);
		const [back, on] = [gaps[index - 1] ?? gaps[index] ?? 0, gaps[index] ?? gaps[index - 1] ?? 0];
		return [place - (reachesBack ? back : 0), place + (reachesOn ? on : 0) + sliver];
	});
	const [start, end] = [spans[0][0], spans[spans.length - 1][1]];
	return spans.map(([from, to]) => [(from - start) / (end - start), (to - start) / (end - start)]);
}
