// Chooses the poses that weights are refitted over: instants of the clips, and seeded poses for what those leave open.
import type { Primitive } from '@gltf-transform/core';
import { getOrCreate, groupBy } from '../../extensions/util/collections.js';
import { clipsMoveJoints, seededInstant } from '../measure/instants.js';
import { skinningMatrices } from '../rig/deform.js';
import type { Instant } from '../rig/pose.js';
import type { Binding, Instance, RigSnapshot } from '../rig/snapshot.js';
import { FitSampler } from './fit-sampler.js';
import { type WeightedPose, WeightFitter } from './fit-weights.js';

const FIT_POSES = 160;
const SEEDED_POSES = 16;
/** Beside clips, seeded poses only settle what the clips leave open. */
const SEEDED_SHARE = 0.02;

/** Supplies the poses that each primitive's weights are fitted over. */
export class Refitter {
	private readonly instances: Map<Primitive, Instance[]>;
	private readonly poses = new Map<Binding, WeightedPose[]>();
	private readonly sampler: FitSampler;
	private readonly seeded: Instant[];
	private readonly isPlayed: boolean;

	constructor(readonly model: RigSnapshot) {
		this.instances = groupBy(
			model.instances.filter(({ binding }) => binding),
			({ primitive }) => primitive,
		);
		this.sampler = new FitSampler(model, FIT_POSES);
		const turned = new Map([...model.joints].map((joint) => [joint, joint]));
		// Other seeds than the measurement's, so that the figure is not flattered.
		this.seeded = Array.from({ length: SEEDED_POSES }, (_, seed) => seededInstant(model, turned, 1000 + seed));
		this.isPlayed = clipsMoveJoints(model);
	}

	dependenciesOf(primitive: Primitive): unknown[] {
		return [primitive.getAttribute('POSITION'), this.instances.get(primitive)?.[0].binding];
	}

	fitterFor(primitive: Primitive, width: number): WeightFitter | undefined {
		const [instance] = this.instances.get(primitive) ?? [];
		if (!instance?.binding) return undefined;
		const poses = getOrCreate(this.poses, instance.binding, (binding) => this.sample(binding));
		return new WeightFitter(poses, instance.geometry.positions.base, width);
	}

	private sample(binding: Binding): WeightedPose[] {
		const { sampler, seeded } = this;
		const { played } = sampler;
		const seededImportance = this.isPlayed ? (SEEDED_SHARE * played.length) / SEEDED_POSES : 1;
		return sampler.map(binding.joints, [...played, ...seeded], (pose, index) => ({
			matrices: skinningMatrices(binding, pose),
			importance: index < played.length ? 1 : seededImportance,
		}));
	}
}
