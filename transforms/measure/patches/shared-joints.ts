// The joints that move a primitive in both models. Each is known by its slot in the first model's skin.
import { getOrCreate } from '../../../extensions/util/collections.js';
import { areEqual, IDENTITY, invert, type Matrix, matrixAt, multiply } from '../../math/matrix.js';
import type { Deformer } from '../../rig/deformer.js';
import type { Binding } from '../../rig/snapshot.js';
import { type Stretch, stretchInto } from './stretch.js';

const difference = new Float64Array(12);
const stretch: Stretch = { least: 0, most: 0 };

/** Where a slot of the second skin leads. Its skinning matrix is that of `slot` in the first, times `offset`. */
export interface Link {
	slot: number;
	/** `IDENTITY` itself where the two are bound alike. */
	offset: Matrix;
}

export class SharedJoints {
	/** By slot of the second skin. Null where the first lacks the joint, or binds it with a singular matrix. */
	readonly links: (Link | null)[];
	/** The first skin's matrices. This and the three below hold for the pose of the last `update`. */
	matrices: Float64Array = IDENTITY;
	/** By slot of the first skin. */
	readonly stretches: Stretch[];
	/** By slot of the first skin, 1 where its counterpart stands elsewhere. */
	readonly areApart: Uint8Array;
	/** By `coupleOf`: how far apart two joints can take a unit vector. */
	readonly turns: number[] = [];
	private readonly couples = new Map<number, number>();

	/** `nodeInA` takes a joint of the second model to its counterpart. */
	constructor(
		readonly bindings: Binding[],
		nodeInA: ReadonlyMap<number, number>,
	) {
		const [a, b] = bindings;
		const slotOf = new Map<number | undefined, number>([...a.joints].map((node, slot) => [node, slot]));
		this.links = Array.from(b.joints, (node, slotInB) => {
			const slot = slotOf.get(nodeInA.get(node));
			if (slot === undefined) return null;
			const [ofA, ofB] = [matrixAt(a.inverseBindMatrices, slot), matrixAt(b.inverseBindMatrices, slotInB)];
			if (areEqual(ofA, ofB)) return { slot, offset: IDENTITY };
			const inverse = invert(ofA);
			return inverse && { slot, offset: multiply(inverse, ofB) };
		});
		this.stretches = Array.from(a.joints, () => ({ least: 0, most: 0 }));
		this.areApart = new Uint8Array(a.joints.length);
	}

	/** The place of two slots in `turns`. */
	coupleOf(first: number, second: number): number {
		return getOrCreate(this.couples, first * this.areApart.length + second, () => this.couples.size);
	}

	/** Finds the joints that stand apart in the deformers' poses. */
	compare([forA, forB]: readonly Deformer[]): void {
		const [a, b] = this.bindings;
		this.areApart.fill(0);
		for (let slotInB = 0; slotInB < this.links.length; slotInB++) {
			const link = this.links[slotInB];
			if (link && !areEqual(forA.pose.world(a.joints[link.slot]), forB.pose.world(b.joints[slotInB])))
				this.areApart[link.slot] = 1;
		}
	}

	update(sides: readonly Deformer[]): void {
		this.compare(sides);
		const matrices = sides[0].matricesOf(this.bindings[0]);
		const count = this.stretches.length;
		this.matrices = matrices;
		for (let slot = 0; slot < count; slot++) stretchInto(this.stretches[slot], matrices, slot * 16);
		for (const [key, couple] of this.couples) {
			const [first, second] = [Math.floor(key / count) * 16, (key % count) * 16];
			for (let k = 0; k < 12; k++) difference[k] = matrices[first + k] - matrices[second + k];
			this.turns[couple] = stretchInto(stretch, difference).most;
		}
	}
}
