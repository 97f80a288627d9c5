// How far a change to a stored value moves a vertex in the world, at the worst of some poses.
import type { Primitive } from '@gltf-transform/core';
import { getOrCreate } from '../../../extensions/util/collections.js';
import type { Work } from '../../base/work.js';
import { Bounds } from '../../math/bounds.js';
import { IDENTITY, largestScale, matrixAt } from '../../math/matrix.js';
import { listFitInstants, seededInstant } from '../../measure/instants.js';
import { Deformer } from '../../rig/deformer.js';
import { type Influences, listUsedJoints } from '../../rig/influences.js';
import type { Binding, Geometry, Instance, RigSnapshot } from '../../rig/snapshot.js';

const CLIP_POSES = 96;
/** Made-up poses stand for the clips that the model is given later. */
const SEEDED_POSES = 4;

export interface Leverage {
	/** The most that a length in the primitive's space is stretched. It is the same for a whole skin, or a whole mesh. */
	stretch: number;
	/** The diagonal of the box around that skin or mesh, in the same space. */
	extent: number;
	/** For each influence, the furthest apart that its joint and the vertex's first one put the vertex. */
	spreads?: Float32Array;
}

export function* measureLeverage(model: RigSnapshot): Work<Map<Primitive, Leverage>> {
	const turned = new Map([...model.joints].map((joint) => [joint, joint]));
	const seeded = Array.from({ length: SEEDED_POSES }, (_, seed) => seededInstant(model, turned, seed));
	const deformer = new Deformer(model);
	const stretches = new Map<Binding | Instance, number>();
	const leverages = new Map<Primitive, Leverage>(
		model.drawn.map(({ primitive }) => [primitive, { stretch: 0, extent: Infinity }]),
	);
	const instants = [...listFitInstants(model, CLIP_POSES), ...seeded];
	for (const [index, instant] of instants.entries()) {
		yield index / instants.length;
		deformer.set(instant);
		for (const instance of model.drawn) {
			const { binding, geometry, primitive, node, placement = IDENTITY } = instance;
			let stretch = stretches.get(binding ?? instance) ?? 0;
			if (binding && geometry.influences) {
				const matrices = deformer.matricesOf(binding);
				for (const joint of listUsedJoints(geometry.influences))
					stretch = Math.max(stretch, largestScale(matrixAt(matrices, joint)) || 0);
				const leverage = leverages.get(primitive) as Leverage;
				leverage.spreads ??= new Float32Array(geometry.influences.weights.length);
				widenSpreads(leverage.spreads, geometry.positions.base, geometry.influences, matrices);
			} else stretch = Math.max(stretch, largestScale(deformer.pose.world(node)) * largestScale(placement) || 0);
			stretches.set(binding ?? instance, stretch);
		}
	}
	const boxes = new Map<Geometry, Bounds>();
	const wholes = new Map<Binding | number, Bounds>();
	for (const { binding, node, geometry } of model.instances) {
		const box = getOrCreate(boxes, geometry, () => new Bounds().add(geometry.positions.base));
		getOrCreate(wholes, binding ?? node, () => new Bounds()).include(box);
	}
	for (const instance of model.drawn) {
		const leverage = leverages.get(instance.primitive) as Leverage;
		const { binding, node } = instance.original ?? instance;
		leverage.extent = Math.min(leverage.extent, wholes.get(binding ?? node)?.diagonal() || Infinity);
		leverage.stretch = Math.max(leverage.stretch, stretches.get(instance.binding ?? instance) ?? 0);
	}
	return leverages;
}

function widenSpreads(
	spreads: Float32Array,
	positions: ArrayLike<number>,
	{ width, joints, weights }: Influences,
	matrices: Float64Array,
): void {
	for (let vertex = 0; vertex < spreads.length / width; vertex++) {
		const first = joints[vertex * width] * 16;
		for (let slot = vertex * width + 1; slot < (vertex + 1) * width && weights[slot] > 0; slot++) {
			const other = joints[slot] * 16;
			let squared = 0;
			for (let row = 0; row < 3; row++) {
				let gap = matrices[other + row + 12] - matrices[first + row + 12];
				for (let axis = 0; axis < 3; axis++)
					gap += (matrices[other + row + axis * 4] - matrices[first + row + axis * 4]) * positions[vertex * 3 + axis];
				squared += gap * gap;
			}
			if (squared > spreads[slot] * spreads[slot]) spreads[slot] = Math.sqrt(squared);
		}
	}
}
