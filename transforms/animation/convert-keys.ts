// Brings keys from one file's units and axes to another's. A node's world matrix in the model is to be G · S · C, where
// S is its world matrix in the source, G places that world in the model's, and C is the change of the node's own frame.
// Its local matrix L so becomes A · L · C, where A undoes its parent's C. A and C only scale evenly, turn and move, so
// each track maps linearly to one track, with its times, its interpolation and its tangents.
import type { Animation, Node } from '@gltf-transform/core';
import {
	compose,
	decompose,
	IDENTITY,
	invert,
	isNearIdentity,
	largestScale,
	type Matrix,
	multiply,
	type Numbers,
	type Trs,
} from '../math/matrix.js';
import {
	addScaled,
	chain,
	degreesBetween,
	inverseOf,
	NO_ROTATION,
	type Rotation,
	rotate,
	rotationMatrix,
	rotationOf,
	type Vector,
} from '../math/rotation.js';
import { type Clip, type Curve, reachFrom } from '../rig/clip.js';
import { type BoneUnits, findBoneUnits, UP_TURNS } from './bone-units.js';
import { findPlacement, type Placement, placementMatrix } from './find-placement.js';
import type { FittedKeys, KeyBudget } from './fit-keys.js';
import { foldCarriers } from './fold-carriers.js';
import {
	evenScaleOf,
	localOf,
	productOf,
	ROUNDING,
	type SkeletonPair,
	similarity,
	TRS_PATHS,
	type TrsPath,
} from './skeleton-pair.js';

/** A track that the source has no channel for, or that stands for several. */
export interface MadeTrack extends Omit<FittedKeys, 'error'> {
	node: Node;
	path: TrsPath;
}

interface Change {
	/** A, without the nodes of `skipped`. */
	above: Matrix;
	/** The nodes between this one and its parent's counterpart, top first. */
	skipped: number[];
	/** A and C. */
	before: Trs;
	after: Trs;
	isNone: boolean;
}

const NO_CHANGE = 1e-6;
/** Two exporters may tilt their roots in opposite ways, which makes a half turn between them. */
const CARRIER_TURNS: readonly Rotation[] = [...UP_TURNS, [1, 0, 0, 0]];

/** Undefined where the two files have too little in common, or where one stretches or mirrors its skeleton. */
export function planConversion(pair: SkeletonPair): KeyConverter | undefined {
	const { source, model, anchor, carriers, size } = pair;
	if (!(size > 0)) return undefined;
	const row = [...carriers, anchor];
	const partners = model.rig.withAncestors([pair.partnerOf(anchor)]);
	const worlds = [...row.map((node) => source.world(node)), ...partners.map((node) => model.world(node))];
	const units = worlds.every(evenScaleOf) ? findBoneUnits(pair) : undefined;
	return units && new KeyConverter(pair, units, findPlacement(pair, units));
}

export class KeyConverter {
	/** Whether any bone's keys change. */
	readonly changesBones: boolean;
	private readonly changes = new Map<number, Change>();

	constructor(
		private readonly pair: SkeletonPair,
		readonly units: BoneUnits,
		readonly placement: Placement,
	) {
		const { source, model } = pair;
		const frames = new Map([[-1, invert(placementMatrix(placement, units.scale)) ?? IDENTITY]]);
		for (const node of source.rig.nodes.keys()) {
			const partner = pair.partnerOf(node);
			if (partner < 0) continue;
			const holder = this.findHolder(node);
			// Within the body, a bone that one side lacks is a difference of the skeletons, which no conversion repairs.
			const isInner = pair.isBody(holder);
			const skipped = isInner ? [] : source.rig.between(holder, node);
			const added = isInner ? [] : model.rig.between(pair.partnerOf(holder), partner);
			const frame = frames.get(holder) ?? IDENTITY;
			const above = invert(multiply(frame, productOf(model, added))) ?? IDENTITY;
			const before = multiply(above, productOf(source, skipped));
			const after = pair.isBody(node) ? similarity(units.axesOf(node), 1 / units.unit) : this.fitFrame(node, before);
			frames.set(node, after);
			const isNone = isNearIdentity(before, NO_CHANGE) && isNearIdentity(after, NO_CHANGE);
			this.changes.set(node, { above, skipped, before: decompose(before), after: decompose(after), isNone });
		}
		this.changesBones = [...pair.bones].some((bone) => !this.changes.get(bone)?.isNone);
	}

	/** A curve's values for the node's partner. */
	convert(node: number, path: TrsPath, { values, width, interpolation }: Omit<Curve, 'times' | 'isRotation'>): Numbers {
		const change = this.changes.get(node);
		if (!change || change.isNone) return values;
		const map = mapOf(change, path, localOf(this.pair.source, node));
		const converted = new Float64Array(values.length);
		for (let row = 0; row < values.length / width; row++) {
			const value = Array.from({ length: width }, (_, k) => values[row * width + k]);
			converted.set(map(value, interpolation === 'CUBICSPLINE' && row % 3 !== 1), row * width);
		}
		return converted;
	}

	/** The tracks that a clip needs beside its converted ones, or in their place. */
	makeTracks(animation: Animation, budget: KeyBudget, isLeftOut: (node: number) => boolean): MadeTrack[] {
		const { pair } = this;
		const clip = pair.clips.get(animation);
		if (!clip?.tracks.some(({ node }) => pair.bones.has(node) || pair.isCarrier(node))) return [];
		const tracks = clip.tracks.filter(({ node }) => !isLeftOut(node));
		return [...this.changes].flatMap(([node, change]) => {
			if (pair.isBody(pair.source.rig.parents[node]) || !(pair.bones.has(node) || pair.isCarrier(node))) return [];
			const partner = pair.model.rig.nodes[pair.partnerOf(node)];
			const isCarried = tracks.some((track) => change.skipped.includes(track.node) && pair.leavesRest(track));
			const row = { nodes: [...change.skipped, node], before: change.above, after: compose(change.after) };
			const made = isCarried ? foldCarriers(pair.source.rig, { ...clip, tracks }, row, budget) : this.hold(clip, node);
			return made.map((track) => ({ ...track, node: partner }));
		});
	}

	/** Whether the motion of a node that the model lacks arrives through those below it. */
	absorbs(node: number): boolean {
		return this.pair.isCarrier(node) && this.pair.partnerOf(node) < 0;
	}

	/** Where a clip leaves one of the topmost nodes at rest, its partner must be where that rest has been converted to. */
	private hold({ tracks }: Clip, node: number): Omit<MadeTrack, 'node'>[] {
		if (this.changes.get(node)?.isNone && !this.pair.isCarrier(node)) return [];
		const { source, model } = this.pair;
		const unkeyed = TRS_PATHS.filter((path) => !tracks.some((track) => track.node === node && track.path === path));
		return unkeyed.flatMap((path) => {
			const [rest, ours] = [source.local(node, path), model.local(this.pair.partnerOf(node), path)];
			const shape = { times: [0], width: rest.length, interpolation: 'LINEAR' as const };
			const values = Float32Array.from(this.convert(node, path, { ...shape, values: rest }));
			const miss = reachFrom({ ...shape, values, isRotation: path === 'rotation' }, ours);
			return miss > (ROUNDING / 4) * Math.max(Math.hypot(...ours), 0.1) ? [{ ...shape, values, path }] : [];
		});
	}

	/** The nearest node above that is also above in the model, or -1. */
	private findHolder(node: number): number {
		const { pair } = this;
		const holds = (above: number) =>
			pair.partnerOf(above) >= 0 && pair.model.rig.contains(pair.partnerOf(above), pair.partnerOf(node));
		let holder = pair.source.rig.parents[node];
		while (holder >= 0 && !holds(holder)) holder = pair.source.rig.parents[holder];
		return holder;
	}

	/** C for an armature, a root or a prop. Any C keeps the motion below it; this one keeps its partner's own meshes right. */
	private fitFrame(node: number, before: Matrix): Matrix {
		const { pair } = this;
		const theirs = invert(multiply(before, productOf(pair.source, [node])));
		const exact = theirs && multiply(theirs, productOf(pair.model, [pair.partnerOf(node)]));
		const scale = exact && evenScaleOf(exact);
		const plain = 1 / largestScale(before);
		if (!exact || !scale) return similarity(NO_ROTATION, plain);
		const isCarrier = pair.isCarrier(node);
		const mayBePosed = !this.placement.isSameRest && pair.carriers.some((above) => above <= node && pair.moves(above));
		if (isCarrier && !mayBePosed) return pair.moves(node) ? similarity(rotationOf(exact), scale) : exact;
		// The node may rest in a frame of a clip, so only what a unit or an up axis explains is taken.
		const turns = [NO_ROTATION, inverseOf(rotationOf(before)), ...(isCarrier ? CARRIER_TURNS : [])];
		const placed = chain(this.placement.rotation, rotationOf(pair.source.world(node)));
		const found = isCarrier
			? chain(inverseOf(placed), rotationOf(pair.model.world(pair.partnerOf(node))))
			: rotationOf(exact);
		const miss = (turn: Readonly<Rotation>) => Math.round(degreesBetween(turn, found));
		const [turn] = turns.toSorted((a, b) => miss(a) - miss(b));
		const apart = (factor: number) => Math.abs(Math.log(factor / scale));
		const [likely] = [1, plain, 1 / this.units.unit].sort((a, b) => apart(a) - apart(b));
		const isPosed = apart(likely) < Math.LN2 && (pair.moves(node, ['scale']) || !isCarrier);
		return similarity(turn, isPosed ? likely : scale);
	}
}

/** C moves only the origin of a node that stands still, so the rest pose serves for that part. */
function mapOf({ before, after }: Change, path: TrsPath, rest: Trs): (value: number[], isTangent: boolean) => number[] {
	if (path === 'rotation') return (value) => chain(before.rotation, value as Rotation, after.rotation);
	if (path === 'scale') {
		const [axes, factor] = [rotationMatrix(after.rotation), before.scale[0] * after.scale[0]];
		return (value) => [0, 4, 8].map((at) => factor * value.reduce((sum, part, k) => sum + part * axes[at + k] ** 2, 0));
	}
	const shift = rotate(rest.rotation, after.translation.map((part, k) => part * rest.scale[k]) as Vector);
	const origin = addScaled(before.translation, rotate(before.rotation, shift), before.scale[0]);
	return (value, isTangent) =>
		addScaled(isTangent ? [0, 0, 0] : origin, rotate(before.rotation, value as Vector), before.scale[0]);
}
