// Brings vertices to the kernel that skins in 64 bits.
import { type Influences, listJointsOf, listUsedJoints } from './influences.js';
import { BLOCK, createWorkspace, KERNEL_VERTICES } from './kernels.js';

const MOST_JOINTS = 2 ** 16;
const MOST_SLOTS = BLOCK * 8;

/** Loading a matrix takes as long as looking at so many slots for the joints that they need. */
const SLOTS_A_MATRIX = 16;

/** Where the kernel wants the entries of a matrix. */
const ORDER = [0, 1, 4, 5, 8, 9, 12, 13, 2, 6, 10, 14];

const createSpace = () =>
	createWorkspace({
		joints: [Uint32Array, MOST_SLOTS],
		weights: [Float64Array, MOST_SLOTS],
		palette: [Float64Array, MOST_JOINTS * 16],
		positions: [Float64Array, BLOCK * 3],
		normals: [Float64Array, BLOCK * 3],
	});
let space: ReturnType<typeof createSpace> = null;

function loadPalette(palette: Float64Array, matrices: Float64Array, joints: readonly number[]): void {
	for (const joint of joints) for (let k = 0; k < 12; k++) palette[joint * 16 + k] = matrices[joint * 16 + ORDER[k]];
}

/** Skins the vertices from `first` on, in place. Returns false, and does nothing, where the plain loop must. */
export function skinWithKernel(
	influences: Influences,
	matrices: Float64Array,
	first: number,
	positions: Float64Array,
	normals: Float64Array | null,
): boolean {
	const { width } = influences;
	const count = positions.length / 3;
	const used = listUsedJoints(influences);
	const step = Math.min(BLOCK, Math.floor(MOST_SLOTS / width));
	const isWhole = (first + count) * width <= influences.joints.length && (normals ?? positions).length === count * 3;
	if (count < KERNEL_VERTICES || !isWhole || step === 0 || used[used.length - 1] >= MOST_JOINTS) return false;
	space ??= createSpace();
	if (!space) return false;
	const { arrays, kernels } = space;
	const addresses = [arrays.joints, arrays.weights, arrays.palette, arrays.positions].map((each) => each.byteOffset);
	const isFew = count * width < used.length * SLOTS_A_MATRIX;
	loadPalette(arrays.palette, matrices, isFew ? listJointsOf(influences, first, first + count) : used);
	for (let from = 0; from < count; from += step) {
		const size = Math.min(step, count - from);
		const slots = [(first + from) * width, (first + from + size) * width];
		arrays.joints.set(influences.joints.subarray(...slots));
		arrays.weights.set(influences.weights.subarray(...slots));
		arrays.positions.set(positions.subarray(from * 3, (from + size) * 3));
		if (normals) arrays.normals.set(normals.subarray(from * 3, (from + size) * 3));
		kernels.skinDoubles(size, width, ...addresses, normals ? arrays.normals.byteOffset : 0);
		positions.set(arrays.positions.subarray(0, size * 3), from * 3);
		normals?.set(arrays.normals.subarray(0, size * 3), from * 3);
	}
	return true;
}
