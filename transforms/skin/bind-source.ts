import type { Primitive, Skin } from '@gltf-transform/core';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { quote } from '../../extensions/util/text.js';
import { Bounds } from '../math/bounds.js';
import {
	allFinite,
	areEqual,
	IDENTITY,
	largestScale,
	type Matrix,
	matrixAt,
	multiply,
	type Numbers,
} from '../math/matrix.js';
import { inverseBindMatricesOf } from '../rig/accessors.js';
import { onceFor } from '../rig/constant.js';
import { type Influences, listUsedJoints } from '../rig/influences.js';
import type { Pose } from '../rig/pose.js';
import type { Instance } from '../rig/snapshot.js';

/** A primitive's vertices under one skin. */
export interface BoundPrimitive {
	label: string;
	positions: Numbers;
	influences: Influences;
	/** Slots in the skin's joint list that have weight. */
	used: readonly number[];
}

/** A skin as it is before the repair, with the vertices that it moves. */
export class BindSource {
	/** Indices into the rig. */
	readonly joints: number[];
	readonly primitives = new Map<Primitive, BoundPrimitive>();
	readonly used: number[];
	private readonly matrices: Float64Array;
	private corners?: number[][];
	/** How much the skin enlarges its vertices. */
	private readonly scale: number;

	constructor(
		readonly skin: Skin,
		readonly pointer: string,
		instances: readonly Instance[],
		rest: Pose,
		private readonly getSize: () => number,
	) {
		this.joints = skin.listJoints().map((joint) => rest.rig.indexOf(joint));
		this.matrices = inverseBindMatricesOf(skin);
		for (const {
			primitive,
			label,
			geometry: { positions, influences },
		} of instances) {
			if (!influences || this.primitives.has(primitive)) continue;
			this.primitives.set(primitive, {
				label,
				positions: positions.base,
				influences,
				used: listUsedJoints(influences),
			});
		}
		this.used = [...new Set([...this.primitives.values()].flatMap(({ used }) => used))].sort((a, b) => a - b);
		this.check();
		const scales = this.used.map((slot) => largestScale(multiply(rest.world(this.joints[slot]), this.matrix(slot))));
		// A skin that is shrunk to nothing at rest may grow in a clip.
		this.scale = scales.reduce((a, b) => Math.max(a, b), 0) || 1;
	}

	matrix(slot: number): Matrix {
		return matrixAt(this.matrices, slot);
	}

	/** A length in the space that `offset` leads to, as a share of the model's size. */
	share(length: number, offset: Matrix): number {
		return (length * (this.scale / this.getSize())) / (largestScale(offset) || 1);
	}

	/** How far apart two offsets put this skin's vertices at the most, as a share of the model's size. */
	gap(a: Matrix, b: Matrix): number {
		// That spares a skin which keeps its bind pose a look at its vertices.
		if (areEqual(a, IDENTITY) && areEqual(b, IDENTITY)) return 0;
		this.corners ??= boxCorners([...this.primitives.values()].map(({ positions }) => positions));
		const apart = ([x, y, z]: number[]) =>
			Math.hypot(
				...[0, 1, 2].map(
					(k) => (a[k] - b[k]) * x + (a[k + 4] - b[k + 4]) * y + (a[k + 8] - b[k + 8]) * z + a[k + 12] - b[k + 12],
				),
			);
		return this.share(Math.max(...this.corners.map(apart)), a);
	}

	private check(): void {
		const { pointer, joints } = this;
		const last = this.used.at(-1) ?? -1;
		if (last >= joints.length) {
			throw new RigError(
				'JOINT_OUT_OF_RANGE',
				`a vertex has weight on joint ${last}, but the skin has ${joints.length}.`,
				{ pointer },
			);
		}
		const count = this.skin.getInverseBindMatrices()?.getCount() ?? Infinity;
		if (last >= count) {
			throw new RigError('IBM_TOO_FEW', `the skin has ${joints.length} joints, but ${count} inverse bind matrices.`, {
				pointer,
			});
		}
		const broken = this.used.find((slot) => !allFinite(this.matrix(slot)));
		if (broken !== undefined) {
			const reason = `the inverse bind matrix of joint ${quote(this.skin.listJoints()[broken].getName())} is not finite. Export the skin again.`;
			throw new RigError('IBM_NOT_FINITE', reason, { pointer: `${pointer}/inverseBindMatrices` });
		}
	}
}

/** The corners of a cube around the points. A flat box would hide what an offset does to normals and morph targets. */
function boxCorners(lists: Numbers[]): number[][] {
	const { low, high } = lists
		.map((positions) => onceFor([positions], 'bounds', () => new Bounds().add(positions)))
		.reduce((all, bounds) => all.include(bounds), new Bounds());
	const half = Math.max(...high.map((value, k) => (value - low[k]) / 2), 0) || 1;
	const centre = low.map((value, k) => (value + high[k]) / 2 || 0);
	return Array.from({ length: 8 }, (_, corner) => centre.map((value, k) => value + (corner & (1 << k) ? half : -half)));
}
