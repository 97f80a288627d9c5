// How far an edit of a clip's keys moved the model.
import { vec3 } from 'gl-matrix';
import { degreesBetween } from '../math/rotation.js';
import type { Clip } from '../rig/clip.js';
import { Deformer } from '../rig/deformer.js';
import { BLOCK } from '../rig/kernels.js';
import type { RigSnapshot } from '../rig/snapshot.js';

export interface ClipChange {
	/** The furthest that a vertex moved, in model units. In a file with no meshes, nodes are measured instead. */
	distance: number;
	/** The name of that vertex's mesh, or of that node. It is null if nothing moved. */
	name: string | null;
	/** The largest change in the local rotation of a node. */
	degrees: number;
}

export class ChangeMeter {
	private readonly sides: Deformer[];

	/** Only the clips may have changed since the snapshot was taken. */
	constructor(private readonly model: RigSnapshot) {
		this.sides = [new Deformer(model), new Deformer(model)];
	}

	measure(clips: [before: Clip, after: Clip], times: readonly number[]): ClipChange {
		const { rig, shown, offsets } = this.model;
		const change: ClipChange = { distance: 0, name: null, degrees: 0 };
		const raise = (distance: number, name: string) => {
			if (distance > change.distance) Object.assign(change, { distance, name });
		};
		for (const time of times) {
			const [before, after] = this.sides.map((side, k) => side.set({ clip: clips[k], time, offsets }));
			for (const node of rig.nodes.keys()) {
				const degrees = degreesBetween(before.pose.local(node, 'rotation'), after.pose.local(node, 'rotation'));
				change.degrees = Math.max(change.degrees, degrees);
				if (shown.length === 0)
					raise(vec3.distance(before.pose.position(node), after.pose.position(node)), rig.labelOf(node));
			}
			for (const instance of shown) {
				for (let first = 0; first < instance.geometry.count; first += BLOCK)
					raise(
						furthest(before.block(instance, first).positions, after.block(instance, first).positions),
						instance.label,
					);
			}
		}
		return change;
	}
}

function furthest(a: Float64Array, b: Float64Array): number {
	let most = 0;
	for (let at = 0; at < a.length; at += 3)
		most = Math.max(most, (a[at] - b[at]) ** 2 + (a[at + 1] - b[at + 1]) ** 2 + (a[at + 2] - b[at + 2]) ** 2);
	return Math.sqrt(most);
}
