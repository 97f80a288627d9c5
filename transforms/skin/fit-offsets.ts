// The matrices that rebind a skin's vertices to another bind pose. Where a vertex's joints agree, the weighted blend of
// their offsets is exact. Elsewhere an affine matrix is fitted by least squares over a set of poses, through 3 × 3
// normal equations that are pulled slightly toward that blend.
import { solveSymmetric } from '../math/matrix.js';
import type { VertexMatrices } from '../rig/carry.js';
import { blendInto, type Influences } from '../rig/influences.js';
import { getRowBlender, ROW, type RowBlender } from './row-blender.js';

/** One pose's skinning matrices, under the matrices that are kept and under the skin's own. */
export interface PosePair {
	kept: Float64Array;
	own: Float64Array;
}

/** Pulls the fit to the plain blend where the poses say nothing, as when a joint is scaled to nothing. */
const PULL = 1e-9;
/** A 3x3 matrix, and four right-hand sides. */
const SYSTEM_SIZE = 21;

/** The plain blend `Σ w · D`, which is exact wherever a vertex's joints agree, and in the kept bind pose. */
export function blendedOffsets(influences: Influences, offsets: Float64Array): VertexMatrices {
	return (out, vertex) => blendInto(out, offsets, influences, vertex);
}

/**
 * For each vertex, the affine matrix M that makes `Σ |kept · M · v − own · v|²` over the poses least. Being a matrix,
 * it serves the vertex's morph targets and normal too.
 */
export function fittedOffsets(
	influences: Influences,
	offsets: Float64Array,
	poses: readonly PosePair[],
): VertexMatrices {
	const sums = new PoseSums(poses, influences);
	const [gram, right] = [sums.system.subarray(0, 9), sums.system.subarray(9, SYSTEM_SIZE)];
	return (out, vertex) => {
		blendInto(out, offsets, influences, vertex);
		sums.blend(vertex);
		const pull = PULL * (gram[0] + gram[4] + gram[8]);
		for (let row = 0; row < 3; row++) {
			gram[row * 4] += pull;
			for (let column = 0; column < 4; column++) right[column * 3 + row] += pull * out[column * 4 + row];
		}
		if (!solveSymmetric(gram, right, 3, 4)) return;
		for (let column = 0; column < 4; column++) {
			for (let row = 0; row < 3; row++) out[column * 4 + row] = right[column * 3 + row];
		}
	};
}

/**
 * A vertex's system is quadratic in its weights. So the sum over the poses is taken once for each two joints that meet,
 * and not for each vertex.
 */
class PoseSums {
	/** Of the vertex that was last blended. */
	readonly system: Float64Array;
	private readonly byJoints = new Map<number, Float64Array>();
	/** Has one vertex's terms. */
	private readonly blender: RowBlender;
	/** The two joints of each of the blender's rows, which the next vertex mostly has too. */
	private readonly loaded: Int32Array;

	constructor(
		private readonly poses: readonly PosePair[],
		private readonly influences: Influences,
	) {
		const terms = (influences.width * (influences.width + 1)) / 2;
		this.blender = getRowBlender(terms);
		this.system = this.blender.sum;
		this.loaded = new Int32Array(terms * 2);
	}

	blend(vertex: number): void {
		const { blender, loaded } = this;
		const { width, joints, weights } = this.influences;
		const { shares } = blender;
		if (blender.owner !== loaded) loaded.fill(-1);
		blender.owner = loaded;
		let terms = 0;
		for (let first = vertex * width, end = first + width; first < end; first++) {
			const weight = weights[first];
			const joint = joints[first] | 0;
			for (let second = first; second < end && weight !== 0; second++) {
				const share = weight * weights[second];
				if (share === 0) continue;
				if (loaded[terms * 2] !== joint || loaded[terms * 2 + 1] !== (joints[second] | 0))
					this.load(terms, joint, joints[second]);
				shares[terms++] = first === second ? share * 0.5 : share;
			}
		}
		blender.blend(terms);
	}

	private load(term: number, first: number, second: number): void {
		const low = Math.min(first, second);
		const high = Math.max(first, second);
		const key = (high * (high + 1)) / 2 + low;
		this.blender.rows.set(this.byJoints.get(key) ?? this.sum(key, low * 16, high * 16), term * ROW);
		this.loaded[term * 2] = first;
		this.loaded[term * 2 + 1] = second;
	}

	private sum(key: number, a: number, b: number): Float64Array {
		const system = new Float64Array(ROW);
		for (const pose of this.poses) {
			addProducts(system, pose, a, b);
			addProducts(system, pose, b, a);
		}
		this.byJoints.set(key, system);
		return system;
	}
}

/** The terms of the normal equations in which the matrices at `a` multiply those at `b`. */
function addProducts(system: Float64Array, { kept, own }: PosePair, a: number, b: number): void {
	for (let row = 0; row < 3; row++) {
		const axis = a + row * 4;
		for (let column = 0; column < 3; column++) {
			system[row * 3 + column] += dotAt(kept, axis, kept, b + column * 4);
			system[9 + column * 3 + row] += dotAt(kept, axis, own, b + column * 4);
		}
		for (let k = 0; k < 3; k++) system[18 + row] += kept[axis + k] * (own[b + 12 + k] - kept[b + 12 + k]);
	}
}

function dotAt(a: Float64Array, i: number, b: Float64Array, j: number): number {
	return a[i] * b[j] + a[i + 1] * b[j + 1] + a[i + 2] * b[j + 2];
}
