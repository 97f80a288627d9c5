// Builds a flat-shaded surface. Each polygon has its own vertices, is cut into a fan, and takes the sum of that fan's
// cross products as its normal.
import { IDENTITY, lengthAt, type Matrix, scaleAt, transformInto } from '../../../../transforms/math/matrix.js';

/** A position, a normal and a UV. */
const STRIDE = 8;
const [NORMAL, UV] = [3, 6];

export interface Surface {
	positions: Float32Array<ArrayBuffer>;
	normals: Float32Array<ArrayBuffer>;
	uvs: Float32Array<ArrayBuffer>;
	indices: Uint16Array<ArrayBuffer> | Uint32Array<ArrayBuffer>;
}

export type DrawFace = (out: Polygons, dimension: readonly number[]) => void;

/** Gathers flat, convex polygons, corner by corner and counter-clockwise as seen from outside. */
export class Polygons {
	/** Applies to the corners that follow. */
	frame: Matrix = IDENTITY;
	private values = new Float64Array(32 * STRIDE);
	private indices = new Uint32Array(32 * 3);
	private cornerCount = 0;
	private indexCount = 0;
	/** The first corner of the open polygon. */
	private first = 0;
	private readonly normal = new Float64Array(3);

	/** `v` is 0 at the bottom of the image. A corner that lies on its neighbour, as at a pole, is passed over. */
	corner(x: number, y: number, z: number, u: number, v: number): void {
		const at = this.cornerCount * STRIDE;
		if (at === this.values.length) this.grow();
		const { values } = this;
		values[at] = x;
		values[at + 1] = y;
		values[at + 2] = z;
		transformInto(values, at, this.frame, values, at, 1);
		values[at + UV] = u;
		values[at + UV + 1] = 1 - v;
		const isRepeat =
			this.cornerCount > this.first && (this.coincide(at, at - STRIDE) || this.coincide(at, this.first * STRIDE));
		if (!isRepeat) this.cornerCount++;
	}

	/** Ends a polygon. `clockwise` says that its corners were given the other way round. One without area is dropped. */
	close(clockwise = false): void {
		const { first, values, normal, indices } = this;
		normal.fill(0);
		for (let corner = first + 2; corner < this.cornerCount; corner++) this.addArea(corner);
		const length = lengthAt(normal, 0);
		if (length > 0) scaleAt(normal, 0, (clockwise ? -1 : 1) / length);
		else this.cornerCount = first;
		for (let corner = first; corner < this.cornerCount; corner++) values.set(normal, corner * STRIDE + NORMAL);
		for (let corner = first + 2; corner < this.cornerCount; corner++) {
			indices[this.indexCount++] = first;
			indices[this.indexCount++] = clockwise ? corner : corner - 1;
			indices[this.indexCount++] = clockwise ? corner - 1 : corner;
		}
		this.first = this.cornerCount;
	}

	finish(): Surface {
		const indices = this.indices.slice(0, this.indexCount);
		return {
			positions: this.gather(0, 3),
			normals: this.gather(NORMAL, 3),
			uvs: this.gather(UV, 2),
			indices: this.cornerCount < 0xffff ? new Uint16Array(indices) : indices,
		};
	}

	private coincide(a: number, b: number): boolean {
		const { values } = this;
		return values[a] === values[b] && values[a + 1] === values[b + 1] && values[a + 2] === values[b + 2];
	}

	/** Adds the cross product of the triangle of the fan that ends at this corner. */
	private addArea(corner: number): void {
		const { values, normal } = this;
		const a = this.first * STRIDE;
		const c = corner * STRIDE;
		const b = c - STRIDE;
		for (let axis = 0; axis < 3; axis++) {
			const i = (axis + 1) % 3;
			const j = (axis + 2) % 3;
			normal[axis] +=
				(values[b + i] - values[a + i]) * (values[c + j] - values[a + j]) -
				(values[b + j] - values[a + j]) * (values[c + i] - values[a + i]);
		}
	}

	private gather(offset: number, size: number): Float32Array<ArrayBuffer> {
		const gathered = new Float32Array(this.cornerCount * size);
		for (let corner = 0; corner < this.cornerCount; corner++) {
			for (let k = 0; k < size; k++) gathered[corner * size + k] = this.values[corner * STRIDE + offset + k];
		}
		return gathered;
	}

	private grow(): void {
		const { values, indices } = this;
		this.values = new Float64Array(values.length * 2);
		this.indices = new Uint32Array(indices.length * 2);
		this.values.set(values);
		this.indices.set(indices);
	}
}
