// Makes the weights of a garment's morph targets follow the body's of the same names: at rest, and in the body's clips.
//
// A track holds the weights of all of a node's targets. Where those come from one track, or stand still, its keys are
// copied. Where they come from several, all are sampled at every key of any of them.
import type { Animation, Document, Mesh, Node } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { quoteAll } from '../../extensions/util/text.js';
import { addTrack, createTimes, disposeChannel, disposeClip } from '../edit/channels.js';
import { listChannelsOn } from '../edit/nodes.js';
import { mergeTimes } from '../measure/instants.js';
import { type Clip, type Curve, curveOf, sampleCurve } from '../rig/clip.js';
import type { RigSnapshot } from '../rig/snapshot.js';

/** Weights this close are one, as they are after being stored in 32 bits. */
const SAME_WEIGHT = 1e-6;

/** The body, and the one that the garment was made for, if that is another. */
interface Wearers {
	body: RigSnapshot;
	formerBody?: RigSnapshot;
}

/** A morph target of the body: an index into its rig, and the target's number on that node. */
export interface TargetSource {
	node: number;
	target: number;
}

/** One morph target of a garment. */
export interface Follower {
	name: string;
	isNew: boolean;
	/** The target of that name on the body, and on the body that the garment was made for, if that is another. */
	source?: TargetSource;
	former?: TargetSource;
}

/** One target's weight: a column of a curve, or else its value at rest. */
interface Column {
	curve?: Curve | null;
	target: number;
	rest: number;
}

const isTangent = ({ interpolation }: Curve, row: number) => interpolation === 'CUBICSPLINE' && row % 3 !== 1;

function addColumns(document: Document, clip: Animation, node: Node, columns: readonly Column[]): void {
	const curves = [...new Set(columns.flatMap(({ curve }) => curve ?? []))];
	const [first] = curves;
	const track = { node, path: 'weights' } as const;
	if (curves.length === 1) {
		const rows = first.values.length / first.width;
		const values = Array.from({ length: rows }, (_, row) =>
			columns.map(
				({ curve, target, rest }) => curve?.values[row * curve.width + target] ?? (isTangent(first, row) ? 0 : rest),
			),
		).flat();
		addTrack(document, clip, {
			...track,
			times: createTimes(document, first.times),
			values,
			interpolation: first.interpolation,
		});
		return;
	}
	const times = mergeTimes(curves.map((curve) => curve.times));
	const values = times.flatMap((time) =>
		columns.map(({ curve, target, rest }) => {
			const sampled = new Float64Array(curve?.width ?? 0);
			if (curve) sampleCurve(curve, time, sampled);
			return sampled[target] ?? rest;
		}),
	);
	const interpolation = curves.every((curve) => curve.interpolation === 'STEP') ? 'STEP' : 'LINEAR';
	addTrack(document, clip, { ...track, times: createTimes(document, times), values, interpolation });
}

/** The column, if its weight ever leaves that at rest. */
function ifMoving(column: Column): Column | undefined {
	const { curve, target, rest } = column;
	for (let row = 0; curve && row * curve.width < curve.values.length; row++)
		if (Math.abs(curve.values[row * curve.width + target] - (isTangent(curve, row) ? 0 : rest)) > SAME_WEIGHT)
			return column;
	return undefined;
}

const restOf = ({ rig }: RigSnapshot, { node, target }: TargetSource) => rig.restWeights.get(node)?.[target] ?? 0;

function columnOf(body: RigSnapshot, source: TargetSource, clip?: Clip): Column {
	const curve = clip?.tracks.find(({ path, node }) => path === 'weights' && node === source.node);
	return { curve, target: source.target, rest: restOf(body, source) };
}

/** Gives the new targets the body's weights at rest, and returns those of all. */
function followAtRest(node: Node, body: RigSnapshot, followers: readonly Follower[]): number[] {
	const mesh = node.getMesh() as Mesh;
	const extend = (weights: number[]) =>
		followers.map(({ isNew, source }, target) => (isNew && source ? restOf(body, source) : (weights[target] ?? 0)));
	if (followers.some(({ isNew }) => isNew)) {
		if (node.getWeights().length > 0) node.setWeights(extend(node.getWeights()));
		mesh.setWeights(extend(mesh.getWeights()));
	}
	return extend(node.getWeights().length > 0 ? node.getWeights() : mesh.getWeights());
}

/**
 * A clip that is named like the body's joins it in a merge. What the garment's own clip does to a target stays, unless it
 * followed the former body there.
 */
function followInClips(
	document: Document,
	node: Node,
	followers: readonly Follower[],
	rests: readonly number[],
	{ body, formerBody }: Wearers,
): void {
	const clips = document.getRoot().listAnimations();
	const names = new Set(clips.map((clip) => clip.getName()));
	const plans = [
		...clips.map((clip) => ({ clip, name: clip.getName() })),
		...body.clips.filter(({ name }) => name && !names.has(name)).map(({ name }) => ({ clip: undefined, name })),
	];
	for (const { clip, name } of plans) {
		const channel = listChannelsOn(node).find(
			(each) => each.getTargetPath() === 'weights' && clip?.listChannels().includes(each),
		);
		const curve = channel && curveOf(channel.getSampler(), false);
		const columnOn = (wearer?: RigSnapshot, source?: TargetSource) =>
			wearer &&
			source &&
			columnOf(
				wearer,
				source,
				wearer.clips.find((each) => name && each.name === name),
			);
		const owns: Column[] = rests.map((rest, target) => ({ curve, target, rest }));
		const columns = followers.map(({ isNew, source, former }, target) => {
			const own = owns[target];
			const [theirs, old] = [columnOn(body, source), columnOn(formerBody, former)];
			if (isNew && theirs) return theirs;
			if (ifMoving(own) && old?.curve) return theirs?.curve ? theirs : { ...own, curve: null };
			return ifMoving(own) ?? (theirs && ifMoving(theirs)) ?? own;
		});
		if (columns.every((column, target) => column === owns[target])) continue;
		if (columns.some((column) => column.curve))
			addColumns(document, clip ?? document.createAnimation(name), node, columns);
		if (channel) disposeChannel(channel);
		if (channel && clip?.listChannels().length === 0) disposeClip(clip);
	}
}

/** `meshes` has all the morph targets of each node, in their order. */
export function followWeights(document: Document, meshes: ReadonlyMap<Node, Follower[]>, wearers: Wearers): void {
	const { body } = wearers;
	const unnamed = body.clips.filter(({ name }) => !name);
	const [apart, unplayed] = [new Set<string>(), new Set<string>()];
	for (const [node, followers] of meshes) {
		const rests = followAtRest(node, body, followers);
		followInClips(document, node, followers, rests, wearers);
		for (const [target, { name, source }] of followers.entries()) {
			if (!source) continue;
			if (Math.abs(rests[target] - restOf(body, source)) > SAME_WEIGHT) apart.add(name);
			if (unnamed.some((clip) => ifMoving(columnOf(body, source, clip)))) unplayed.add(name);
		}
	}
	if (apart.size > 0) {
		const finding = `These morph targets have different default weights on the garment and the body: ${quoteAll([...apart])}`;
		warn(document, 'MORPHS_UNFOLLOWED', `${finding}. Set the weight of each when you merge the two.`);
	}
	if (unplayed.size > 0) {
		const finding = `A clip of the body has no name, so the garment cannot follow these morph targets in it: ${quoteAll([...unplayed])}`;
		warn(document, 'MORPHS_UNFOLLOWED', `${finding}. Name the clip, and fit again.`);
	}
}
