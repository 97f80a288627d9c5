// Puts the nodes and their clips into the planned spaces.
import type { Accessor, Animation, AnimationChannel, Document, Node } from '@gltf-transform/core';
import { getOrCreate } from '../../../extensions/util/collections.js';
import { replaceKeys } from '../../edit/channels.js';
import { accessorLike, IdentityKeys } from '../../edit/data.js';
import { setTrs, trsOf } from '../../edit/nodes.js';
import { areEqual, identityTrs, type Trs } from '../../math/matrix.js';
import { curveOf } from '../../rig/clip.js';
import { changesNothing, mapKeys, mapValue } from './key-maps.js';
import { TRS_PATHS, type TrsPath } from './node-motion.js';
import { FLOAT_NOISE, type NodePlan, type Plan } from './plan-frames.js';

/** Rounds what should be whole, and is not for the rounding on the way. `size` is that of the numbers that went in. */
function snapToWhole<T extends number[]>(value: T, size: number): T {
	const round = (each: number) => (Math.abs(each - Math.round(each)) <= 1e-12 * size ? Math.round(each) + 0 : each);
	return value.map(round) as T;
}

function mapRest(rest: Trs, { role, arriving, maps }: NodePlan): Trs {
	const mapped = { ...rest };
	if (!changesNothing(maps.translation)) {
		const size = Math.hypot(...maps.translation.offset, ...arriving.translation);
		mapped.translation = snapToWhole(mapValue(maps.translation, rest.translation), size);
	}
	if (!changesNothing(maps.rotation)) {
		mapped.rotation = snapToWhole(mapValue(maps.rotation, rest.rotation), 1);
		if (Math.hypot(...mapped.rotation.slice(0, 3)) === 0) mapped.rotation = identityTrs().rotation;
	}
	if (!changesNothing(maps.scale)) mapped.scale = snapToWhole(mapValue(maps.scale, rest.scale), 1);
	const shouldBeUnit = role === 'armature' || role === 'skinned' || !changesNothing(maps.scale);
	if (shouldBeUnit && mapped.scale.every((size) => Math.abs(size - 1) <= 4 * FLOAT_NOISE)) mapped.scale = [1, 1, 1];
	return mapped;
}

/** Returns the nodes whose transform changed. */
export function moveNodes(plan: Plan): Node[] {
	const changed: Node[] = [];
	for (const [node, nodePlan] of plan) {
		const rest = trsOf(node);
		const mapped = mapRest(rest, nodePlan);
		if (TRS_PATHS.every((path) => areEqual(rest[path], mapped[path]))) continue;
		setTrs(node, mapped);
		changed.push(node);
	}
	return changed;
}

/** Returns how many channels got new keys. Channels that shared their keys, and change alike, go on sharing them. */
export function moveKeys(document: Document, plan: Plan): number {
	const identities = new IdentityKeys();
	const made = new Map<string, Accessor>();
	const newKeysOf = (channel: AnimationChannel): Accessor | undefined => {
		const [node, path, output] = [channel.getTargetNode(), channel.getTargetPath(), channel.getSampler()?.getOutput()];
		const map = node && plan.get(node)?.maps[path as TrsPath];
		const curve = map && !changesNothing(map) && curveOf(channel.getSampler(), path === 'rotation');
		if (!curve || !output) return undefined;
		const key = `${identities.of([output])} ${curve.interpolation} ${map.linear} ${map.offset}`;
		return getOrCreate(made, key, () => accessorLike(document, output, mapKeys(map, curve)));
	};
	const editsOf = (clip: Animation) =>
		clip.listChannels().flatMap((channel) => {
			const keys = newKeysOf(channel);
			return keys ? [{ channel, keys }] : [];
		});
	const edits = document.getRoot().listAnimations().flatMap(editsOf);
	for (const { channel, keys } of edits) replaceKeys(channel, keys);
	return edits.length;
}
