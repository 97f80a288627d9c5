import { mat4, quat, vec3 } from 'gl-matrix';
import {
	compose,
	decomposeAny,
	identityTrs,
	lengthAt,
	type Matrix,
	normalMatrixInto,
	transformInto,
} from './matrix.js';

export type Rotation = [number, number, number, number];
export type Vector = [number, number, number];

const swung = new Float64Array(4);
const axes = new Float64Array(6);
const cofactors = new Float64Array(16);

/** The angle of the turn from one rotation to the other. It stays precise near 0, where an arc cosine does not. */
export function degreesBetween(a: quat, b: quat): number {
	const x = a[3] * b[0] - a[0] * b[3] - a[1] * b[2] + a[2] * b[1];
	const y = a[3] * b[1] - a[1] * b[3] - a[2] * b[0] + a[0] * b[2];
	const z = a[3] * b[2] - a[2] * b[3] - a[0] * b[1] + a[1] * b[0];
	const w = a[3] * b[3] + a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
	return (Math.atan2(Math.sqrt(x * x + y * y + z * z), Math.abs(w)) * 360) / Math.PI;
}

export function degreesBetweenVectors(a: vec3, b: vec3): number {
	return (Math.atan2(vec3.length(vec3.cross([0, 0, 0], a, b)), vec3.dot(a, b)) * 180) / Math.PI;
}

/** The shortest turn that takes one direction to another. */
export function swing(from: vec3, to: vec3): Rotation {
	const [a, b] = [from, to].map((each) => vec3.normalize([0, 0, 0], each));
	const dot = vec3.dot(a, b);
	// gl-matrix rounds turns below a tenth of a degree to none, so it serves only for opposite directions.
	if (dot < -0.999999) return quat.rotationTo([0, 0, 0, 1], a, b) as Rotation;
	const turn = [...vec3.cross([0, 0, 0], a, b), 1 + dot] as Rotation;
	return quat.normalize(turn, turn) as Rotation;
}

export const NO_ROTATION: Readonly<Rotation> = [0, 0, 0, 1];

/** In the order of matrices: the last is applied first. */
export function chain(...rotations: Readonly<Rotation>[]): Rotation {
	// Written out for the reason given at `rotationOfAxes`.
	let x = 0;
	let y = 0;
	let z = 0;
	let w = 1;
	for (let at = 0; at < rotations.length; at++) {
		const next = rotations[at];
		const nextX = x * next[3] + w * next[0] + y * next[2] - z * next[1];
		const nextY = y * next[3] + w * next[1] + z * next[0] - x * next[2];
		const nextZ = z * next[3] + w * next[2] + x * next[1] - y * next[0];
		w = w * next[3] - x * next[0] - y * next[1] - z * next[2];
		x = nextX;
		y = nextY;
		z = nextZ;
	}
	return [x, y, z, w];
}

export function inverseOf([x, y, z, w]: Readonly<Rotation>): Rotation {
	return [-x, -y, -z, w];
}

export function rotate(rotation: Readonly<Rotation>, vector: vec3): Vector {
	return vec3.transformQuat([0, 0, 0], vector, rotation) as Vector;
}

export function subtract(a: vec3, b: vec3): Vector {
	return vec3.subtract([0, 0, 0], a, b) as Vector;
}

export function addScaled(a: vec3, b: vec3, factor = 1): Vector {
	return vec3.scaleAndAdd([0, 0, 0], a, b, factor) as Vector;
}

export function rotationMatrix(rotation: Readonly<Rotation>): Matrix {
	return compose({ ...identityTrs(), rotation: [...rotation] });
}

/** Writes `rotationMatrix(rotation) · matrix`. */
export function turnInto(out: Matrix, rotation: Readonly<Rotation>, matrix: Matrix): Matrix {
	const x = rotation[0];
	const y = rotation[1];
	const z = rotation[2];
	const w = rotation[3];
	const twice = 2 / (x * x + y * y + z * z + w * w || 1);
	// With q for (x, y, z), each column v becomes v + w · t + q × t, where t is twice q × v.
	for (let at = 0; at < 16; at += 4) {
		const vx = matrix[at];
		const vy = matrix[at + 1];
		const vz = matrix[at + 2];
		const tx = twice * (y * vz - z * vy);
		const ty = twice * (z * vx - x * vz);
		const tz = twice * (x * vy - y * vx);
		out[at] = vx + w * tx + y * tz - z * ty;
		out[at + 1] = vy + w * ty + z * tx - x * tz;
		out[at + 2] = vz + w * tz + x * ty - y * tx;
		out[at + 3] = matrix[at + 3];
	}
	return out;
}

/** The rotation that takes +Y to `up`, and +X as near to `side` as is then possible. */
export function frameOf(up: vec3, side: vec3): Rotation {
	for (let k = 0; k < 3; k++) {
		axes[k] = side[k];
		axes[3 + k] = up[k];
	}
	return rotationOfAxes();
}

/**
 * As `frameOf`, of the two vectors in `axes`. It runs for each bone of each pose, so it does without gl-matrix, whose
 * functions are several times slower once they have seen every kind of array.
 */
function rotationOfAxes(): Rotation {
	const toY = inverseLength(axes[3] * axes[3] + axes[4] * axes[4] + axes[5] * axes[5]);
	const yx = axes[3] * toY;
	const yy = axes[4] * toY;
	const yz = axes[5] * toY;
	let zx = axes[1] * yz - axes[2] * yy;
	let zy = axes[2] * yx - axes[0] * yz;
	let zz = axes[0] * yy - axes[1] * yx;
	const toZ = inverseLength(zx * zx + zy * zy + zz * zz);
	zx *= toZ;
	zy *= toZ;
	zz *= toZ;
	const xx = yy * zz - yz * zy;
	const xy = yz * zx - yx * zz;
	const xz = yx * zy - yy * zx;
	// The quaternion times one of its own parts, which keeps the precision if that part is far from 0.
	const part = xx + yy + zz > 0 ? 3 : zz > Math.max(xx, yy) ? 2 : Number(yy > xx);
	const x = part === 3 ? yz - zy : part === 2 ? zx + xz : part === 1 ? yx + xy : 1 + xx - yy - zz;
	const y = part === 3 ? zx - xz : part === 2 ? zy + yz : part === 1 ? 1 + yy - zz - xx : xy + yx;
	const z = part === 3 ? xy - yx : part === 2 ? 1 + zz - xx - yy : part === 1 ? yz + zy : xz + zx;
	const w = part === 3 ? 1 + xx + yy + zz : part === 2 ? xy - yx : part === 1 ? zx - xz : yz - zy;
	const toUnit = inverseLength(x * x + y * y + z * z + w * w);
	return [x * toUnit, y * toUnit, z * toUnit, w * toUnit];
}

function inverseLength(squared: number): number {
	return squared > 0 ? 1 / Math.sqrt(squared) : squared;
}

/** The rotation of any matrix, also of one with shear. */
export function nearestRotation(matrix: Matrix): Rotation {
	return chain(...decomposeAny(matrix).map(({ rotation }) => rotation));
}

/** The rotation of a matrix that does not mirror and has little shear. Much faster than `nearestRotation`. */
export function rotationOf(m: Matrix): Rotation {
	for (let k = 0; k < 3; k++) {
		axes[k] = m[k];
		axes[3 + k] = m[4 + k];
	}
	return rotationOfAxes();
}

/** `rotationOf(a · b)`, for which two columns of the product are enough. */
export function rotationOfProduct(a: Matrix, b: Matrix): Rotation {
	for (let k = 0; k < 3; k++) {
		axes[k] = a[k] * b[0] + a[4 + k] * b[1] + a[8 + k] * b[2];
		axes[3 + k] = a[k] * b[4] + a[4 + k] * b[5] + a[8 + k] * b[6];
	}
	return rotationOfAxes();
}

/** The `R` of `parent · R · scale = world`, or null where the parent or the scale flattens space. */
export function rotationUnder(parent: Matrix, world: Matrix, scale: Float64Array): Rotation | null {
	// Its columns are the rows of the parent's inverse, up to a positive factor.
	normalMatrixInto(cofactors, parent);
	const volume = cofactors[0] * parent[0] + cofactors[1] * parent[1] + cofactors[2] * parent[2];
	const isSolid = volume > 1e-7 * lengthAt(parent, 0) * lengthAt(parent, 4) * lengthAt(parent, 8);
	if (!isSolid || !(scale[0] * scale[1] * scale[2])) return null;
	for (let k = 0; k < 3; k++) {
		axes[k] =
			(cofactors[4 * k] * world[0] + cofactors[4 * k + 1] * world[1] + cofactors[4 * k + 2] * world[2]) / scale[0];
		axes[3 + k] =
			(cofactors[4 * k] * world[4] + cofactors[4 * k + 1] * world[5] + cofactors[4 * k + 2] * world[6]) / scale[1];
	}
	return rotationOfAxes();
}

/** A direction and its length under a matrix. */
export function carryVector(matrix: Matrix, vector: Vector): Vector {
	const out = new Float64Array(3);
	transformInto(out, 0, matrix, vector, 0, 0);
	return [out[0], out[1], out[2]];
}

/** As `swing`, as a matrix and with nothing allocated. Each vector has a length of 1 or 0. Opposite ones give no turn. */
export function turnMatrixInto(out: Matrix, from: vec3, to: vec3): Matrix {
	vec3.cross(swung, from, to);
	swung[3] = 1 + vec3.dot(from, to);
	if (swung[3] < 1e-6) quat.identity(swung);
	return mat4.fromQuat(out, quat.normalize(swung, swung)) as Matrix;
}

/** The rotation about a vector, by its length in radians. */
export function fromRotationVector(vector: vec3): Rotation {
	const angle = lengthAt(vector, 0);
	const factor = angle > 0 ? Math.sin(angle / 2) / angle : 0;
	return [vector[0] * factor, vector[1] * factor, vector[2] * factor, Math.cos(angle / 2)];
}

/** A rotation's axis times its angle in radians, the short way round. */
export function toRotationVector(rotation: Readonly<Rotation>): Vector {
	const sine = lengthAt(rotation, 0);
	const angle = 2 * Math.atan2(sine, Math.abs(rotation[3])) * (rotation[3] < 0 ? -1 : 1);
	return addScaled([0, 0, 0], [rotation[0], rotation[1], rotation[2]], sine > 0 ? angle / sine : 0);
}

/** An angle in radians, brought to within half a circle of 0. */
export function wrapAngle(angle: number): number {
	return angle - 2 * Math.PI * Math.round(angle / (2 * Math.PI));
}

/** The part of a rotation that is about a unit axis, in radians: its twist, with the swing taken off. */
export function twistAbout([x, y, z, w]: Readonly<Rotation>, axis: vec3): number {
	return wrapAngle(2 * Math.atan2(vec3.dot([x, y, z], axis), w));
}
