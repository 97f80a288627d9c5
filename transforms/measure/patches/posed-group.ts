// One group of vertices in one pose. The head of ./patch-comparison.ts has the method, and the symbols.
import type { SharedJoints } from './shared-joints.js';
import type { Group, Patch } from './survey.js';
import { MOST_JOINTS } from './terms.js';

/** Of the coordinates: far more than rounding can take a gap out of its bound. */
const SLACK = 1e-9;

/** It is set for group after group, and allocates nothing. */
export class PosedGroup {
	/** The columns of the matrices Δ, with three numbers in each. */
	private readonly columns = new Float64Array(MOST_JOINTS * 12);
	private group!: Group;
	private slack = 0;
	/** The least and the most that any of the group's joints stretches a vector. */
	private least = 0;
	private most = 0;
	/** The most that any blend of them takes off the square of `least`. */
	private mostLost = 0;

	constructor(private readonly joints: SharedJoints) {}

	set(group: Group): void {
		const { columns } = this;
		const { matrices, stretches, turns } = this.joints;
		const { slots, origin, couples } = group;
		let [least, most, shift, widest] = [Infinity, 0, 0, 0];
		for (let k = 0; k < slots.length; k++) {
			const own = slots[k] * 16;
			const next = k + 1 < slots.length ? slots[k + 1] * 16 : -1;
			for (let axis = 0; axis < 3; axis++) {
				const at = k * 12 + axis;
				for (let column = 0; column < 4; column++) {
					const entry = column * 4 + axis;
					columns[at + column * 3] = matrices[own + entry] - (next < 0 ? 0 : matrices[next + entry]);
				}
				columns[at + 9] += columns[at] * origin[0] + columns[at + 3] * origin[1] + columns[at + 6] * origin[2];
				shift = Math.max(shift, Math.abs(matrices[own + 12 + axis]));
			}
			least = Math.min(least, stretches[slots[k]].least);
			most = Math.max(most, stretches[slots[k]].most);
		}
		for (let k = 0; k < couples.length; k++) widest = Math.max(widest, turns[couples[k]]);
		this.group = group;
		this.slack = SLACK * (most * group.reach + shift);
		this.least = least;
		// The products of unlike weights sum to no more than where all are equal.
		this.mostLost = 0.5 * (1 - 1 / slots.length) * widest * widest;
		this.most = most;
	}

	/** The sum of the squared gaps of the group's vertices. */
	squares(): number {
		const { columns } = this;
		const { moments, low } = this.group;
		const size = low.length;
		let sum = 0;
		for (let row = 0; row < size; row++) {
			const own = 0.5 * moments[row * size + row];
			let x = own * columns[row * 3];
			let y = own * columns[row * 3 + 1];
			let z = own * columns[row * 3 + 2];
			for (let column = row + 1; column < size; column++) {
				const moment = moments[row * size + column];
				x += moment * columns[column * 3];
				y += moment * columns[column * 3 + 1];
				z += moment * columns[column * 3 + 2];
			}
			sum += x * columns[row * 3] + y * columns[row * 3 + 1] + z * columns[row * 3 + 2];
		}
		return Math.max(0, 2 * sum);
	}

	/** More than the gap of any vertex of the patch. */
	boundGap({ low, high }: Patch): number {
		const { columns } = this;
		let squared = 0;
		for (let axis = 0; axis < 3; axis++) {
			let centre = 0;
			let width = 0;
			for (let k = 0; k < low.length; k++) {
				centre += columns[k * 3 + axis] * (high[k] + low[k]);
				width += Math.abs(columns[k * 3 + axis]) * (high[k] - low[k]);
			}
			squared += (Math.abs(centre) + width) ** 2;
		}
		return Math.sqrt(squared) / 2 + this.slack;
	}

	/**
	 * More than the chord between the normals of any vertex of the patch, or Infinity.
	 *
	 * Where two blends take no unit vector further than e apart, and one shortens none to below s, they turn a normal
	 * apart by at most asin(e / s). And a blend widens the sine between two normals by at most its condition number.
	 */
	boundChord({ low, high, heaviest, chord }: Patch): number {
		const [least, most] = [this.boundShortening(heaviest), this.most];
		const { slots, couples, skew } = this.group;
		let apart = most * (skew + SLACK);
		for (let k = 0; k + 1 < slots.length; k++)
			apart += Math.max(-low[k * 4 + 3], high[k * 4 + 3]) * this.joints.turns[couples[k]];
		const ofStored = (chord * (most + apart)) / (least - apart);
		if (!(apart < least && ofStored < 1)) return Infinity;
		return 2 * Math.sin((Math.asin(apart / least) + Math.asin(ofStored)) / 2);
	}

	/** The least that a blend stretches a vector, by |Σ w S x|² = Σ w |S x|² − Σ w w' |(S − S') x|² over each two joints. */
	private boundShortening(heaviest: Float64Array): number {
		const { couples } = this.group;
		let lost = 0;
		for (let step = 1, couple = 0; step < heaviest.length; step++) {
			for (let k = 0; k + step < heaviest.length; k++)
				lost += Math.min(0.25, heaviest[k] * heaviest[k + step]) * this.joints.turns[couples[couple++]] ** 2;
		}
		return Math.sqrt(Math.max(0, this.least * this.least - Math.min(lost, this.mostLost)));
	}
}
