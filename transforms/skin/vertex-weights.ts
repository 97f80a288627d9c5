// The arithmetic on one vertex's influences: an insertion sort by weight, and rounding to integers by the largest
// remainder, which keeps their sum exact.
import { isUsableWeight } from '../rig/influences.js';

/** Float weights whose sum is this near 1 are as normalised as 32 bits allow, and are left as they are. */
export const UNIT_SUM = 1e-7;

/** One vertex's influences while they are put in order. It is used for vertex after vertex, and never allocates. */
export class VertexWeights {
	readonly joints: Uint32Array;
	readonly weights: Float64Array;
	count = 0;

	constructor(width: number) {
		this.joints = new Uint32Array(width);
		this.weights = new Float64Array(width);
	}

	/** Passes over a negative or non-finite weight, and adds up a joint's repeats. */
	add(joint: number, weight: number): void {
		if (!isUsableWeight(weight)) return;
		let slot = 0;
		while (slot < this.count && this.joints[slot] !== joint) slot++;
		if (slot < this.count) {
			this.weights[slot] += weight;
			return;
		}
		this.joints[slot] = joint;
		this.weights[slot] = weight;
		this.count++;
	}

	sum(): number {
		let sum = 0;
		for (let slot = 0; slot < this.count; slot++) sum += this.weights[slot];
		return sum;
	}

	/** Largest first, ties by joint index. Weights of 0 go. */
	sort(): void {
		const { joints, weights } = this;
		for (let next = 1; next < this.count; next++) {
			const joint = joints[next];
			const weight = weights[next];
			let slot = next;
			for (
				;
				slot > 0 && (weights[slot - 1] < weight || (weights[slot - 1] === weight && joints[slot - 1] > joint));
				slot--
			) {
				joints[slot] = joints[slot - 1];
				weights[slot] = weights[slot - 1];
			}
			joints[slot] = joint;
			weights[slot] = weight;
		}
		while (this.count > 1 && weights[this.count - 1] === 0) this.count--;
	}

	/** How many of the sorted weights have at least this share of their sum. The largest always counts. */
	countFrom(share: number): number {
		const least = share * this.sum();
		let count = this.count;
		while (count > 1 && this.weights[count - 1] < least) count--;
		return count;
	}

	roundToFloats(): void {
		const sum = this.sum();
		const divisor = Math.abs(sum - 1) <= UNIT_SUM ? 1 : sum;
		for (let slot = 0; slot < this.count; slot++) this.weights[slot] = Math.fround(this.weights[slot] / divisor);
		this.sort();
	}

	/** Rounds to whole numbers that sum to `total`, by largest remainder. Returns whether that changed their shares. */
	roundToIntegers(total: number): boolean {
		const { weights, count } = this;
		const factor = total / this.sum();
		let missing = total;
		let changed = false;
		for (let slot = 0; slot < count; slot++) {
			const exact = weights[slot] * factor;
			const isWhole = Math.abs(exact - Math.round(exact)) < 1e-9 * total;
			weights[slot] = isWhole ? Math.round(exact) : exact;
			changed ||= !isWhole;
			missing -= Math.floor(weights[slot]);
		}
		for (; missing > 0; missing--) {
			let best = 0;
			for (let slot = 1; slot < count; slot++) if (weights[slot] % 1 > weights[best] % 1) best = slot;
			weights[best] = Math.floor(weights[best]) + 1;
		}
		for (let slot = 0; slot < count; slot++) weights[slot] = Math.floor(weights[slot]);
		this.sort();
		return changed;
	}
}
