// Measures how well a garment's armature, once matched, lies on the body's.
import { vec3 } from 'gl-matrix';
import { REQUIRED_BONES } from '../../bones/human-bones.js';
import { IDENTITY, invert, isNearIdentity, lengthAt, type Matrix, multiply } from '../../math/matrix.js';
import { addScaled, carryVector, subtract, type Vector } from '../../math/rotation.js';
import { EXACT } from '../../measure/deviation.js';
import { deformInto } from '../../rig/deform.js';
import { Pose } from '../../rig/pose.js';
import { RigSnapshot } from '../../rig/snapshot.js';
import type { Armature } from './armature.js';
import { nearestAbove, type Pairing } from './bone-tree.js';
import { scaling } from './units.js';

/** Of the body's size: how near a bone lies to one that it doubles, and each of two in a row. */
const ON_BONE = 0.015;
const ALONG_CHAIN = 0.03;

/** The matched joint that lies furthest from the body's, with the garment in the body's pose. */
export interface JointOffset {
	/** The joint's name in the garment. */
	bone: string;
	/** The distance, in the body's units. */
	distance: number;
	/** The distance as a fraction of the size of the body's skeleton. */
	relative: number;
}

export interface MatchedArmatures {
	garment: Armature;
	body: Armature;
	pairing: Pairing;
	conversions: ReadonlyMap<number, Matrix>;
	/** The garment's joints that some vertex has weight on. */
	weighted: ReadonlySet<number>;
}

/** From the garment's world to the body's, for what hangs on a matched node. */
function carrierOf({ pairing, conversions }: MatchedArmatures, node: number, own: Pose, other: Pose): Matrix {
	const target = pairing.get(node)?.target ?? 0;
	return multiply(other.world(target), conversions.get(node) ?? IDENTITY, invert(own.world(node)) ?? IDENTITY);
}

/**
 * Each joint is carried by the matched joint above it, and what is left adds up along the chain. The garment is right
 * if it agrees with the body either as bound or as saved, so the smaller figure counts.
 */
export function measureOffset(matched: MatchedArmatures): JointOffset | null {
	const { garment, body, pairing, weighted } = matched;
	const above = nearestAbove(garment.rig, (node) => pairing.has(node));
	// Only a joint that moves some vertex counts. It is measured from the hips, which may stand anywhere above a root.
	const bearing = new Set([...weighted].map((node) => (pairing.has(node) ? node : above[node])));
	const hips = body.humanoid.get('hips');
	const tops = [...pairing].filter(([node, { target }]) => bearing.has(node) || target === hips).map(([node]) => node);
	const spanned = new Set(garment.rig.withDescendants(tops));
	const measureIn = (own: Pose, other: Pose) => {
		const offsets = new Map<number, Vector>();
		let worst = { node: -1, distance: 0 };
		for (const node of spanned) {
			const [target, parent] = [pairing.get(node)?.target, pairing.get(above[node])?.target];
			if (target === undefined || parent === undefined || !spanned.has(above[node])) continue;
			const way = carryVector(
				carrierOf(matched, above[node], own, other),
				subtract(own.position(node), own.position(above[node])),
			);
			const left = subtract(way, subtract(other.position(target), other.position(parent)));
			const offset = addScaled(offsets.get(above[node]) ?? [0, 0, 0], left);
			offsets.set(node, offset);
			if (bearing.has(node) && vec3.length(offset) > worst.distance) worst = { node, distance: vec3.length(offset) };
		}
		return worst;
	};
	const [{ node, distance }] = [measureIn(garment.bound, body.bound), measureIn(garment.rest, body.rest)].sort(
		(a, b) => a.distance - b.distance,
	);
	return distance <= EXACT * body.size
		? null
		: { bone: garment.rig.names[node], distance, relative: distance / body.size };
}

/** How far the furthest vertex is carried: from its own rest pose, in the body's units, to the body's. 0 where none is. */
export function measureMove(matched: MatchedArmatures, scale: number): number {
	const { garment, body, pairing } = matched;
	const { rig, rest } = garment;
	const resizing = scaling(scale);
	const carriers = new Map([...pairing.keys()].map((node) => [node, carrierOf(matched, node, rest, body.rest)]));
	if ([...carriers.values()].every((carrier) => isNearIdentity(multiply(scaling(1 / scale), carrier)))) return 0;
	const above = nearestAbove(rig, (node) => pairing.has(node));
	const worn = new Pose(rig);
	for (const node of rig.nodes.keys()) {
		const carrier = carriers.get(node) ?? carriers.get(above[node]) ?? resizing;
		worn.world(node).set(multiply(carrier, rest.world(node)));
	}
	let furthest = 0;
	for (const instance of new RigSnapshot(garment.document).instances) {
		const [before, after] = [rest, worn].map((pose) => {
			const positions = new Float64Array(instance.geometry.count * 3);
			deformInto(instance, pose, positions);
			return positions;
		});
		for (let at = 0; at < after.length; at++) after[at] -= scale * before[at];
		for (let at = 0; at < after.length; at += 3) furthest = Math.max(furthest, lengthAt(after, at) || 0);
	}
	return furthest > EXACT * body.size ? furthest : 0;
}

/** The unmatched bones that move some vertex and lie on a bone of the body that they will not follow, each with that bone. */
export function findDoubles(matched: MatchedArmatures, isOpen: (node: number) => boolean): Map<number, number> {
	const { garment, body, pairing, weighted } = matched;
	const above = nearestAbove(garment.rig, (node) => pairing.has(node));
	const [anchor] = [...pairing.keys()].filter((node) => garment.joints.has(node));
	const grafts = garment.rig.withAncestors(weighted).filter((node) => garment.joints.has(node) && !pairing.has(node));
	const taken = new Set([...pairing.values()].map(({ target }) => target));
	const places = new Map<number, vec3>();
	for (const node of grafts) {
		const from = above[node] < 0 ? anchor : above[node];
		if (from === undefined || (above[node] < 0 && !weighted.has(node))) continue;
		const carrier = carrierOf(matched, from, garment.bound, body.bound);
		places.set(node, vec3.transformMat4([0, 0, 0], garment.bound.position(node), carrier));
	}
	const bones = new Map([...body.joints].map((bone) => [bone, body.bound.position(bone)]));
	const gap = (node: number, bone: number) => {
		const [own, other] = [places.get(node), bones.get(bone)];
		return own && other ? vec3.distance(own, other) / body.size : Infinity;
	};
	const doubles = new Map<number, number>();
	for (const node of [...places.keys()].filter(isOpen)) {
		const host = pairing.get(above[node])?.target ?? -1;
		const isAccessory = garment.isAccessory(node);
		const liesOn = (bone: number) => {
			const isFree = !taken.has(bone);
			// A bone at the very place of the one that it hangs on follows that one.
			if (bone === host || gap(node, bone) > ALONG_CHAIN || gap(node, host) <= gap(node, bone) + 1e-4) return false;
			if (isFree && !isAccessory && gap(node, bone) <= ON_BONE) return true;
			const reach = isFree && !isAccessory ? ALONG_CHAIN : ON_BONE / 3;
			const goesOn = garment
				.childrenOf(node)
				.some((child) => body.childrenOf(bone).some((next) => gap(child, next) <= reach));
			return gap(node, bone) <= reach && goesOn;
		};
		const [bone] = [...bones.keys()].filter(liesOn).sort((a, b) => gap(node, a) - gap(node, b));
		if (bone !== undefined) doubles.set(node, bone);
	}
	// However far apart they lie, a limb of the garment that found no partner is a double of the body's free one.
	for (const role of grafts.length > 0 && !garment.hasNamelessLimbs ? REQUIRED_BONES : []) {
		const [node, bone] = [garment.humanoid.get(role), body.humanoid.get(role)];
		if (role === 'spine' || node === undefined || bone === undefined || taken.has(bone)) continue;
		if (grafts.includes(node) && isOpen(node) && !garment.isAccessory(node)) doubles.set(node, bone);
	}
	return doubles;
}
