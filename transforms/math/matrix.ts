import { mat3, mat4, quat, vec3 } from 'gl-matrix';

/** A column-major 4x4 matrix in double precision. */
export type Matrix = Float64Array;
export type Numbers = ArrayLike<number>;

export interface Trs {
	translation: [number, number, number];
	rotation: [number, number, number, number];
	scale: [number, number, number];
}

export const IDENTITY: Matrix = identity();

export function identity(): Matrix {
	const matrix = new Float64Array(16);
	mat4.identity(matrix);
	return matrix;
}

export function identityTrs(): Trs {
	return { translation: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1] };
}

/** A view of one matrix in a packed list. */
export function matrixAt(matrices: Float64Array, index: number): Matrix {
	return matrices.subarray(index * 16, index * 16 + 16);
}

export function multiply(...factors: Matrix[]): Matrix {
	const product = identity();
	for (const factor of factors) mat4.multiply(product, product, factor);
	return product;
}

export function allFinite(matrix: Matrix): boolean {
	for (let at = 0; at < matrix.length; at++) if (!Number.isFinite(matrix[at])) return false;
	return true;
}

export function areEqual(a: Numbers, b: Numbers): boolean {
	if (a.length !== b.length) return false;
	for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
	return true;
}

const columnLength = (m: Numbers, column: number): number =>
	Math.hypot(m[column * 4], m[column * 4 + 1], m[column * 4 + 2]);

/** The longest that a unit axis becomes. */
export function largestScale(matrix: Numbers): number {
	return Math.max(columnLength(matrix, 0), columnLength(matrix, 1), columnLength(matrix, 2));
}

/** Null where the matrix flattens space, to the precision of the 32-bit floats that files hold. */
export function invert(matrix: Matrix): Matrix | null {
	const volume = lengthAt(matrix, 0) * lengthAt(matrix, 4) * lengthAt(matrix, 8);
	if (!(Math.abs(mat4.determinant(matrix)) > 1e-7 * volume)) return null;
	const inverse = new Float64Array(16);
	return mat4.invert(inverse, matrix) && allFinite(inverse) ? makeAffine(inverse) : null;
}

/** Sets the last row, which files get slightly or wholly wrong and engines ignore. */
export function makeAffine(matrix: Matrix): Matrix {
	matrix[3] = matrix[7] = matrix[11] = 0;
	matrix[15] = 1;
	return matrix;
}

/** The matrix as a file will hold it. */
export function toSaved(matrix: Matrix): Matrix {
	// Adding 0 turns -0 into 0, so that equal matrices have equal bytes.
	return matrix.map((value) => Math.fround(value) + 0);
}

const unitRotation = new Float64Array(4);

/** The rotation is normalised first, as a conforming file would have it. */
export function composeInto(out: Matrix, translation: vec3, rotation: quat, scale: vec3): Matrix {
	quat.normalize(unitRotation, rotation);
	mat4.fromRotationTranslationScale(out, unitRotation, translation, scale);
	return out;
}

export function compose({ translation, rotation, scale }: Trs): Matrix {
	return composeInto(new Float64Array(16), translation, rotation, scale);
}

type Vector = [number, number, number];
const columnsOf = (m: Numbers): Vector[] => [0, 4, 8].map((at) => [m[at], m[at + 1], m[at + 2]]);

/** The largest cosine between two columns: 0 for any matrix that a translation, rotation and scale can give. */
export function shearOf(matrix: Numbers): number {
	const floor = 1e-12 * Math.max(lengthAt(matrix, 0), lengthAt(matrix, 4), lengthAt(matrix, 8));
	let largest = 0;
	for (let a = 0, b = 8; a <= 8; b = a, a += 4) {
		if (!(Math.min(lengthAt(matrix, a), lengthAt(matrix, b)) > floor)) continue;
		const dot = matrix[a] * matrix[b] + matrix[a + 1] * matrix[b + 1] + matrix[a + 2] * matrix[b + 2];
		largest = Math.max(largest, Math.abs(dot) / (lengthAt(matrix, a) * lengthAt(matrix, b)));
	}
	return largest;
}

/** For a matrix without shear. An axis of zero length is completed from the others, so no value is NaN. */
export function decompose(matrix: Numbers): Trs {
	const axes = columnsOf(matrix);
	const floor = 1e-12 * largestScale(matrix);
	const scale = axes.map((axis) => (vec3.length(axis) > floor ? vec3.length(axis) : 0)) as Vector;
	for (const [k, axis] of axes.entries()) vec3.scale(axis, axis, scale[k] ? 1 / scale[k] : 0);
	const isSet = (k: number) => vec3.length(axes[k % 3]) > 0;
	if (![0, 1, 2].some(isSet)) axes[0] = [1, 0, 0];
	for (let pass = 0; pass < 6; pass++) {
		const [axis, next, last] = [axes[pass % 3], axes[(pass + 1) % 3], axes[(pass + 2) % 3]];
		if (isSet(pass) || !isSet(pass + 2)) continue;
		if (isSet(pass + 1)) vec3.cross(axis, next, last);
		else vec3.cross(axis, Math.abs(last[2]) < 0.9 ? [0, 0, 1] : [0, 1, 0], last);
		vec3.normalize(axis, axis);
	}
	const basis = Float64Array.from(axes.flat());
	if (mat3.determinant(basis) < 0) {
		scale[0] = -scale[0];
		for (let k = 0; k < 3; k++) basis[k] = -basis[k];
	}
	const rotation: Trs['rotation'] = [0, 0, 0, 1];
	quat.normalize(rotation, quat.fromMat3(rotation, basis));
	return { translation: [matrix[12], matrix[13], matrix[14]], rotation, scale };
}

/** Any affine matrix as a transform followed by a rotation: its singular values, by one-sided Jacobi turns. */
export function decomposeSheared(matrix: Numbers): [Trs, Trs] {
	const turned = Float64Array.from(matrix);
	const turns = identity();
	for (let step = 0; step < 90 && shearOf(turned) > 1e-14; step++) {
		const [i, j] = [step % 3, (step + 1) % 3];
		const columns = columnsOf(turned);
		const difference = vec3.squaredLength(columns[i]) - vec3.squaredLength(columns[j]);
		const angle =
			0.5 *
			Math.atan(
				difference ? (2 * vec3.dot(columns[i], columns[j])) / difference : vec3.dot(columns[i], columns[j]) && Infinity,
			);
		const rotate = [mat4.rotateZ, mat4.rotateX, mat4.rotateY][i];
		rotate(turned, turned, angle);
		rotate(turns, turns, angle);
	}
	return [decompose(turned), decompose(mat4.transpose(turns, turns))];
}

/** Writes the 3x3 part of the matrix that carries normals: the inverse transpose, up to a positive factor. */
export function normalMatrixInto(out: Float64Array, m: Numbers): void {
	const x = m[5] * m[10] - m[6] * m[9];
	const y = m[6] * m[8] - m[4] * m[10];
	const z = m[4] * m[9] - m[5] * m[8];
	const sign = m[0] * x + m[1] * y + m[2] * z < 0 ? -1 : 1;
	out[0] = sign * x;
	out[1] = sign * y;
	out[2] = sign * z;
	out[4] = sign * (m[9] * m[2] - m[10] * m[1]);
	out[5] = sign * (m[10] * m[0] - m[8] * m[2]);
	out[6] = sign * (m[8] * m[1] - m[9] * m[0]);
	out[8] = sign * (m[1] * m[6] - m[2] * m[5]);
	out[9] = sign * (m[2] * m[4] - m[0] * m[6]);
	out[10] = sign * (m[0] * m[5] - m[1] * m[4]);
}

type Writable = Float32Array | Float64Array;

/** `out[to] = m · (source[from], w)`: a point for a `w` of 1, a direction for 0. The two may be one place. */
export function transformInto(out: Writable, to: number, m: Numbers, source: Numbers, from: number, w: 0 | 1): void {
	const x = source[from];
	const y = source[from + 1];
	const z = source[from + 2];
	out[to] = m[0] * x + m[4] * y + m[8] * z + m[12] * w;
	out[to + 1] = m[1] * x + m[5] * y + m[9] * z + m[13] * w;
	out[to + 2] = m[2] * x + m[6] * y + m[10] * z + m[14] * w;
}

export function lengthAt(values: Numbers, at: number): number {
	return Math.sqrt(values[at] * values[at] + values[at + 1] * values[at + 1] + values[at + 2] * values[at + 2]);
}

export function scaleAt(values: Writable, at: number, factor: number): void {
	values[at] *= factor;
	values[at + 1] *= factor;
	values[at + 2] *= factor;
}

/** Solves `a · x = b` in place for `columns` right-hand sides, where `a` is symmetric and positive definite. */
export function solveSymmetric(a: Float64Array, b: Float64Array, size: number, columns: number): boolean {
	for (let pivot = 0; pivot < size; pivot++) {
		const diagonal = a[pivot * size + pivot];
		if (!(diagonal > 0)) return false;
		for (let row = 0; row < size; row++) {
			if (row === pivot) continue;
			const factor = a[row * size + pivot] / diagonal;
			for (let k = pivot; k < size; k++) a[row * size + k] -= factor * a[pivot * size + k];
			for (let k = 0; k < columns; k++) b[k * size + row] -= factor * b[k * size + pivot];
		}
	}
	for (let k = 0; k < columns; k++) for (let row = 0; row < size; row++) b[k * size + row] /= a[row * size + row];
	return true;
}

export function isNearIdentity(matrix: Matrix, tolerance = 1e-7): boolean {
	return matrix.every((value, k) => Math.abs(value - IDENTITY[k]) <= tolerance);
}

/** Files hold 32-bit floats, so any matrix in one has a little shear. */
const ROUNDING_SHEAR = 5e-6;

/** One transform, or two where the matrix has shear. */
export function decomposeAny(matrix: Numbers): Trs[] {
	return shearOf(matrix) > ROUNDING_SHEAR ? decomposeSheared(matrix) : [decompose(matrix)];
}
