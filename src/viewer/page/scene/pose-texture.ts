import type { DataTexture } from 'three';
import { skinningMatrices } from '../../../../transforms/rig/deform.js';
import type { Pose } from '../../../../transforms/rig/pose.js';
import type { Binding, RigSnapshot } from '../../../../transforms/rig/snapshot.js';
import { createList } from './data-texture.js';

/**
 * All that a frame sends to the graphics card: three texels for the rows of each skinning matrix, and one for each
 * morph weight.
 */
export class PoseTexture {
	readonly texture: DataTexture;
	/** The first texel of each skin. */
	readonly matricesAt = new Map<Binding, number>();
	/** The first texel of each node's weights. */
	readonly weightsAt = new Map<number, number>();
	private readonly numbers: Float32Array;

	constructor({ bindings, rig }: RigSnapshot) {
		let texels = 0;
		for (const binding of bindings.values()) {
			this.matricesAt.set(binding, texels);
			texels += 3 * binding.joints.length;
		}
		for (const [node, weights] of rig.restWeights) {
			this.weightsAt.set(node, texels);
			texels += weights.length;
		}
		({ texture: this.texture, numbers: this.numbers } = createList(texels));
	}

	update(pose: Pose): void {
		const { numbers } = this;
		for (const [binding, first] of this.matricesAt) {
			const matrices = skinningMatrices(binding, pose);
			for (let from = 0, to = 4 * first; from < matrices.length; from += 16)
				for (let row = 0; row < 3; row++)
					for (let column = 0; column < 4; column++) numbers[to++] = matrices[from + 4 * column + row];
		}
		for (const [node, first] of this.weightsAt)
			for (const [target, weight] of pose.weights.get(node)?.entries() ?? []) numbers[4 * (first + target)] = weight;
		this.texture.needsUpdate = true;
	}
}
