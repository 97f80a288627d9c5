import { BufferAttribute, BufferGeometry, Sphere } from 'three';
import { deformInto, morphInto, skinningMatrices } from '../../../../transforms/rig/deform.js';
import { BLOCK } from '../../../../transforms/rig/kernels.js';
import type { Pose } from '../../../../transforms/rig/pose.js';
import type { Instance } from '../../../../transforms/rig/snapshot.js';
import type { Deformation } from './deformation.js';
import type { Drawable } from './drawable.js';

const block = new Float64Array(3 * BLOCK);

/** A copy of a drawn object, for rays and boxes. It is never drawn, and the processor deforms it only on demand. */
export class PosedTwin {
	/** To be set when the pose has changed. */
	isStale = true;

	constructor(
		private readonly instance: Instance,
		private readonly pose: Pose,
		private readonly copy: Drawable,
		private readonly deformation?: Deformation,
	) {
		copy.matrixAutoUpdate = false;
		if (deformation) copy.geometry = new BufferGeometry().setIndex(copy.geometry.index);
	}

	/** The copy, made to agree with the drawn object. */
	of(drawn: Drawable): Drawable {
		const { copy, deformation } = this;
		copy.material = drawn.material;
		copy.matrix.copy(drawn.matrixWorld);
		copy.matrixWorld.copy(drawn.matrixWorld);
		if (!deformation || !this.isStale) return copy;
		this.isStale = false;
		const { geometry } = copy;
		if (!geometry.hasAttribute('position'))
			geometry.setAttribute('position', new BufferAttribute(new Float32Array(3 * this.instance.geometry.count), 3));
		this.deform(geometry.attributes.position.array as Float32Array, deformation.mirror.value);
		geometry.computeBoundingBox();
		geometry.boundingSphere = geometry.boundingBox?.getBoundingSphere(new Sphere()) ?? null;
		// Blended surfaces are sorted by it, and a skin's unposed vertices may be anywhere.
		drawn.geometry.boundingSphere = geometry.boundingSphere;
		if ('boundingBox' in copy) Object.assign(copy, { boundingBox: null, boundingSphere: null });
		return copy;
	}

	/** Into the space in which the shader leaves the vertices. */
	private deform(out: Float32Array, mirror: number): void {
		const { instance, pose } = this;
		const { count, positions } = instance.geometry;
		if (!instance.binding) {
			morphInto(out, positions, pose.weights.get(instance.node));
			return;
		}
		const matrices = skinningMatrices(instance.binding, pose);
		for (let first = 0; first < count; first += BLOCK) {
			deformInto(instance, pose, block, null, { first, matrices });
			out.set(block.subarray(0, 3 * (count - first)), 3 * first);
		}
		if (mirror < 0) for (let at = 0; at < out.length; at += 3) out[at] = -out[at];
	}
}
