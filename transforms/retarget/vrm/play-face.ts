// Bakes a VRM animation's expressions and gaze into ordinary tracks of a VRM, as a player would apply them:
//
// 1. Each weight is held between 0 and 1, and a binary expression's is rounded.
// 2. The gaze's yaw and pitch go through the model's range maps, to the eye bones or to the four look expressions.
// 3. Expressions that override blinking, looking or the mouth lessen those.
// 4. Each morph target gets the sum of the expressions that bind it.
import type { Document, Node } from '@gltf-transform/core';
import { quat } from 'gl-matrix';
import { warn } from '../../../extensions/diagnostics/diagnostic.js';
import { quoteAll } from '../../../extensions/util/text.js';
import { fitKeys, KeyBudget, momentAt, type Signal } from '../../animation/fit-keys.js';
import { multiply } from '../../math/matrix.js';
import {
	chain,
	frameOf,
	inverseOf,
	NO_ROTATION,
	type Rotation,
	rotate,
	rotationMatrix,
	subtract,
} from '../../math/rotation.js';
import { type Curve, listKeyValues, reachFrom, sampleCurve } from '../../rig/clip.js';
import { Pose } from '../../rig/pose.js';
import { localRotationFor, nearestAxis, UP } from '../../rig/posing.js';
import { Rig } from '../../rig/rig.js';
import type { PlannedClip, PlannedTrack } from '../transfer-clips.js';
import { type FaceCurves, type FaceNodes, readFaceCurves } from './animation-block.js';
import { type Expression, type Face, readFace } from './face.js';

const LOOKS = ['lookUp', 'lookDown', 'lookLeft', 'lookRight'];
/** `fitKeys` allows an error of 1e-5 of this, and no finer weight shows in a face. */
const WEIGHT_SIZE = 100;
/** A gaze or a weight that stays this near to none is only an exporter's keying of everything. */
const STILL = 1e-4;

const saturate = (weight: number) => Math.min(1, Math.max(0, weight));
const DEGREES = 180 / Math.PI;

/** Adds the face's tracks to each clip, and warns of what the model cannot show. */
export function playFace(document: Document, nodes: FaceNodes, clips: readonly PlannedClip[]): void {
	const [face, rest, budget] = [readFace(document), new Pose(new Rig(document)), new KeyBudget()];
	const played = new Set<string>();
	let gazes = false;
	for (const clip of clips) {
		const curves = readFaceCurves(nodes, clip.original);
		const player = new FacePlayer(face, rest, curves, clip.duration);
		const tracks = player
			.listSignals()
			.map(({ node, path, signal }): PlannedTrack => ({ node, path, ...fitKeys(signal, budget) }));
		const isReplaced = (old: PlannedTrack) => tracks.some(({ node, path }) => node === old.node && path === old.path);
		clip.tracks = [...clip.tracks.filter((track) => !isReplaced(track)), ...tracks];
		for (const [name, curve] of curves.expressions)
			if (listKeyValues(curve).some(([weight]) => weight > STILL)) played.add(name);
		gazes ||= curves.gaze !== undefined && reachFrom(curves.gaze, NO_ROTATION) > STILL;
	}
	warnOfUnshown(document, face, [...played], gazes);
}

function warnOfUnshown(document: Document, { expressions, gaze, bones }: Face, played: string[], gazes: boolean): void {
	const shows = (name: string) =>
		Boolean(expressions.get(name)?.morphs.length || expressions.get(name)?.changesMaterials);
	const missing = played.filter((name) => !shows(name));
	if (missing.length > 0)
		warn(document, 'VRM_EXPRESSION_DROPPED', `The target has no VRM expression for ${quoteAll(missing)}.`);
	const looks = gazes && gaze?.byExpressions ? LOOKS : [];
	const tinting = [...played, ...looks].filter((name) => expressions.get(name)?.changesMaterials);
	if (tinting.length > 0)
		warn(document, 'VRM_EXPRESSION_DROPPED', `The colour and texture changes of ${quoteAll(tinting)} are left out.`);
	const canGaze = gaze && (gaze.byExpressions ? LOOKS.some(shows) : bones.get('leftEye') || bones.get('rightEye'));
	if (gazes && !canGaze)
		warn(
			document,
			'VRM_GAZE_DROPPED',
			'The gaze is left out, because the target is not a VRM with eyes that can move.',
		);
}

interface FaceSignal {
	node: Node;
	path: 'rotation' | 'weights';
	signal: Signal;
}

class FacePlayer {
	private readonly value = new Float64Array(4);
	/** Those of the model that the clip drives. */
	private readonly driven: [string, Expression][];
	private readonly looks: boolean;

	constructor(
		private readonly face: Face,
		private readonly rest: Pose,
		private readonly curves: FaceCurves,
		private readonly duration: number,
	) {
		this.looks = Boolean(curves.gaze && face.gaze?.byExpressions);
		this.driven = [...face.expressions].filter(
			([name]) => curves.expressions.has(name) || (this.looks && LOOKS.includes(name)),
		);
	}

	listSignals(): FaceSignal[] {
		const morphed = new Set(this.driven.flatMap(([, { morphs }]) => morphs.map(({ node }) => node)));
		return [
			...[...morphed].flatMap((node) => this.morphSignal(node)),
			...this.eyeSignal('left'),
			...this.eyeSignal('right'),
		];
	}

	/** In degrees: to the model's left, and down. A roll does nothing. */
	private gazeAt(time: number): { yaw: number; pitch: number } {
		if (this.curves.gaze) sampleCurve(this.curves.gaze, time, this.value);
		const [x, y, z] = rotate(quat.normalize([0, 0, 0, 1], this.value) as Rotation, [0, 0, 1]);
		return { yaw: Math.atan2(x, z) * DEGREES, pitch: Math.atan2(-y, Math.hypot(x, z)) * DEGREES };
	}

	private inputAt(name: string, time: number): number {
		const [curve, { gaze }] = [this.curves.expressions.get(name), this.face];
		if (gaze && this.looks && LOOKS.includes(name)) {
			const { yaw, pitch } = this.gazeAt(time);
			if (name === 'lookUp') return gaze.map('VerticalUp', -pitch);
			if (name === 'lookDown') return gaze.map('VerticalDown', pitch);
			return gaze.map('HorizontalOuter', name === 'lookLeft' ? yaw : -yaw);
		}
		if (curve) sampleCurve(curve, time, this.value);
		return this.value[0];
	}

	/** For each that is driven. */
	private weightsAt(time: number): number[] {
		const own = this.driven.map(([name, { isBinary }]) => {
			const weight = saturate(this.inputAt(name, time));
			return isBinary ? Number(weight > 0.5) : weight;
		});
		return this.driven.map(([name, { isBinary }], index) => {
			const heldBack = this.driven.reduce((sum, [, { overrides }], other) => {
				const kind = overrides.get(name);
				return sum + (kind === 'block' ? Math.ceil(own[other]) : kind ? own[other] : 0);
			}, 0);
			return isBinary && heldBack > 0 ? 0 : own[index] * saturate(1 - heldBack);
		});
	}

	private morphSignal(node: Node): FaceSignal[] {
		const atRest = this.rest.weights.get(this.rest.rig.indexOf(node));
		if (!atRest) return [];
		const bindsOf = ({ morphs }: Expression) => morphs.filter((bind) => bind.node === node && bind.index in atRest);
		// A player clears every target that an expression binds, whatever the file has for it.
		const cleared = [...atRest];
		for (const { index } of [...this.face.expressions.values()].flatMap(bindsOf)) cleared[index] = 0;
		const binds = this.driven.map(([, expression]) => bindsOf(expression));
		const valueAt = (time: number) => {
			const values = [...cleared];
			for (const [at, amount] of this.weightsAt(time).entries())
				for (const { index, weight } of binds[at]) values[index] += amount * weight;
			return values;
		};
		return [
			{
				node,
				path: 'weights',
				signal: { ...this.morphTiming(), isRotation: false, sizeOf: () => WEIGHT_SIZE, valueAt },
			},
		];
	}

	/** A weight has a corner where it meets 0 or 1. It jumps at a half if it is binary, and at 0 if it blocks another. */
	private morphTiming() {
		const curves = this.driven.flatMap(([name]) => this.curves.expressions.get(name) ?? []);
		const corners = curves.flatMap((curve) =>
			[0, 1].flatMap((level) => listCrossings(curve, level).map(({ time }) => time)),
		);
		const jumps = this.driven.flatMap(([name, { isBinary, overrides }]) => {
			const curve = this.curves.expressions.get(name);
			if (!curve || !(isBinary || [...overrides.values()].includes('block'))) return [];
			return listCrossings(curve, isBinary ? 0.5 : 0).map(({ time, hasCrossed }) =>
				hasCrossed ? time : time + momentAt(time, 0) / 2,
			);
		});
		return this.timingOf(this.looks && this.curves.gaze ? [...curves, this.curves.gaze] : curves, corners, jumps);
	}

	private eyeSignal(side: 'left' | 'right'): FaceSignal[] {
		const { rest, curves } = this;
		const { gaze, bones } = this.face;
		const node = bones.get(`${side}Eye`);
		if (!node || !curves.gaze || !gaze || gaze.byExpressions) return [];
		const [eye, facing] = [rest.rig.indexOf(node), this.findFacing()];
		const valueAt = (time: number) => {
			const { yaw, pitch } = this.gazeAt(time);
			const isOutward = yaw > 0 === (side === 'left');
			const across = Math.sign(yaw) * gaze.map(isOutward ? 'HorizontalOuter' : 'HorizontalInner', Math.abs(yaw));
			const down = Math.sign(pitch) * gaze.map(pitch > 0 ? 'VerticalDown' : 'VerticalUp', Math.abs(pitch));
			const turn = quat.rotateX(
				[0, 0, 0, 1],
				quat.rotateY([0, 0, 0, 1], NO_ROTATION, across / DEGREES),
				down / DEGREES,
			);
			const inWorld = rotationMatrix(chain(facing, turn as Rotation, inverseOf(facing)));
			return localRotationFor(rest, eye, multiply(inWorld, rest.world(eye)));
		};
		return [{ node, path: 'rotation', signal: { ...this.timingOf([curves.gaze]), isRotation: true, valueAt } }];
	}

	/** VRM 0 faces -Z and VRM 1 faces +Z. The legs tell which, also of a model that has been turned since. */
	private findFacing(): Readonly<Rotation> {
		const [left, right] = ['leftUpperLeg', 'rightUpperLeg'].map((bone) =>
			this.face.bones.get(bone)?.getWorldTranslation(),
		);
		const side = left && right && nearestAxis(subtract(left, right));
		return side && (side[0] || side[2]) ? frameOf(UP, side) : NO_ROTATION;
	}

	private timingOf(curves: readonly Curve[], corners: number[] = [], ownJumps: number[] = []) {
		const timesOf = (some: readonly Curve[]) => some.flatMap(({ times }) => Array.from(times));
		const steps = timesOf(curves.filter(({ interpolation }) => interpolation === 'STEP'));
		const jumps = new Set([...steps, ...ownJumps.filter((time) => time < this.duration)]);
		const times = [...new Set([0, this.duration, ...timesOf(curves), ...corners, ...jumps])].sort((a, b) => a - b);
		return { times, jumps, start: 0, isLinear: false, isThinned: true };
	}
}

/**
 * When a linear weight gets above a level, or back to it. Only where it lands on the level with a key is it sure to
 * have crossed at that very time. Those of a cubic weight are left for `fitKeys` to find.
 */
function listCrossings({ times, values, width, interpolation }: Curve, level: number) {
	const crossings: { time: number; hasCrossed: boolean }[] = [];
	for (let key = 1; interpolation === 'LINEAR' && key < times.length; key++) {
		const [from, to] = [values[(key - 1) * width], values[key * width]];
		if (from > level === to > level) continue;
		const share = (level - from) / (to - from);
		crossings.push({ time: times[key - 1] + share * (times[key] - times[key - 1]), hasCrossed: to === level });
	}
	return crossings;
}
