// The gap between two large skinned primitives in pose after pose, for which few of their vertices are deformed.
//
// Let a joint stand alike in both models. Its skinning matrices are then S in the first and S·D in the second, where
// the offset D holds for all poses. A vertex at p with the weights a in the first, and at q with the weights b in the
// second, has the gap Σ S·h, with h = a·p − b·D·q for each joint, in homogeneous coordinates. Summed by parts, that is
//
//     gap = Σ Δ·H,   where Δ is a joint's S less the next one's, and H is the running sum of the h.
//
// Δ depends on the pose alone and H on the vertex alone, and both are small where the gap is. So the vertices are
// grouped by their joints and surveyed once, and in each pose:
// - a group's sum of squared gaps is a quadratic form of Δ in the second moments of H, which is exact;
// - the range of H bounds the gaps of a group, and of each patch in it. The range of its weights bounds the angles
//   between normals. Only a patch whose bound reaches the largest figure known is deformed, the highest bound first.
//
// A group is deformed whole where that does not hold: where one of its joints stands apart, a morph target moves it
// from where it was surveyed, or a number is not finite.
import type { Deformer } from '../../rig/deformer.js';
import type { Instance } from '../../rig/snapshot.js';
import { addGap, type Gap, gapOver, noGap } from '../gap.js';
import { hasDeltas } from '../sameness.js';
import type { Grouping, Span } from './group-vertices.js';
import { PosedGroup } from './posed-group.js';
import type { SharedJoints } from './shared-joints.js';
import { type Group, surveyGroup } from './survey.js';
import type { Terms } from './terms.js';

/** Normals that are nearer than this differ by the rounding of their 32 bits, and the worst of them is not sought. */
const LEAST_CHORD = 1e-6;
/** The patches that `scout` deforms for each figure. */
const SCOUTED = 2;

/** The two figures of which the largest is sought. */
export type Peaks = Pick<Gap, 'max' | 'chord'>;

/** A patch, and the bounds on its figures. Where normals are not compared, `chord` is 0. */
interface Suspect extends Peaks {
	patch: Span;
	isDeformed: boolean;
}

export class PatchComparison {
	private readonly instances: Instance[];
	private readonly groups: Group[] = [];
	/** What is deformed in every pose. */
	private readonly loose: Span[];
	private readonly posed: PosedGroup;
	/** By morph target, the groups that it moves in either model. */
	private readonly morphed: Group[][] = [];

	constructor(
		instances: readonly Instance[],
		{ geometries, groups, loose }: Grouping,
		private readonly joints: SharedJoints,
		private readonly sides: readonly Deformer[],
		terms: Terms,
		patchSize: number,
	) {
		this.instances = instances.map((instance, side) => ({ ...instance, geometry: geometries[side] }));
		this.loose = [loose];
		this.posed = new PosedGroup(joints);
		const surveyed = instances.map(({ node }, side) => ({
			geometry: geometries[side],
			weights: sides[side].pose.rig.restWeights.get(node),
		}));
		for (const span of groups) {
			const group = surveyGroup(surveyed, joints, terms, span, patchSize);
			if (group) this.groups.push(group);
			else this.loose.push(span);
		}
	}

	/**
	 * In the deformers' poses. `max` and `chord` are those of every vertex where they reach `known`, and may otherwise
	 * be less.
	 */
	compare(known: Peaks, withNormals: boolean): Gap {
		const gap = noGap();
		const { whole, suspects, squares } = this.sift(known, withNormals);
		for (const { span, mayTurn } of whole) addGap(gap, this.deform(span, mayTurn));
		gap.squares += squares;
		return this.search(suspects, known, gap, Infinity);
	}

	/** Figures that some vertices have in the deformers' poses, and that are likely to be near the largest. */
	scout(known: Peaks, withNormals: boolean): Peaks {
		return this.search(this.sift(known, withNormals).suspects, known, noGap(), SCOUTED);
	}

	/** Finds what must be deformed `whole`. Of the other groups, it sums the `squares` and lists the `suspects`. */
	private sift(known: Peaks, withNormals: boolean) {
		const { posed, joints } = this;
		const morphed = this.listMorphed();
		const morphsNormals = this.instances.some(({ geometry }) => geometry.normals?.deltas.some(Boolean));
		const whole = this.loose.map((span) => ({ span, mayTurn: withNormals }));
		const suspects: Suspect[] = [];
		const leastChord = Math.max(known.chord, LEAST_CHORD);
		let squares = 0;
		joints.update(this.sides);
		const isApart = (slot: number) => joints.areApart[slot] === 1;
		for (const group of this.groups) {
			posed.set(group);
			const sum = group.slots.some(isApart) ? Number.NaN : posed.squares();
			const isUnbounded = !Number.isFinite(sum) || (morphsNormals && morphed.has(group));
			const mayTurn = withNormals && (isUnbounded || posed.boundChord(group) >= leastChord);
			if (isUnbounded || morphed.has(group)) {
				whole.push({ span: group, mayTurn });
				continue;
			}
			squares += sum;
			if (!mayTurn && posed.boundGap(group) < known.max) continue;
			for (const patch of group.patches) {
				const [max, chord] = [posed.boundGap(patch), mayTurn ? posed.boundChord(patch) : 0];
				if (max >= known.max || chord >= leastChord) suspects.push({ patch, max, chord, isDeformed: false });
			}
		}
		return { whole, suspects, squares };
	}

	/** Raises `found` by the suspects that can pass it: at the `most` so many for each figure. */
	private search(suspects: Suspect[], known: Peaks, found: Gap, most: number): Gap {
		const least = { max: known.max, chord: Math.max(known.chord, LEAST_CHORD) };
		const mayPass = (suspect: Suspect, figure: keyof Peaks) =>
			suspect[figure] >= Math.max(least[figure], found[figure]);
		for (const figure of ['max', 'chord'] as const) {
			suspects.sort((a, b) => b[figure] - a[figure] || 0);
			for (const suspect of suspects.slice(0, most)) {
				if (!mayPass(suspect, figure)) break;
				if (!suspect.isDeformed) addGap(found, this.deform(suspect.patch, mayPass(suspect, 'chord')), 0);
				suspect.isDeformed = true;
			}
		}
		return found;
	}

	/** The groups that a morph target moves, whose weight is not the one at rest. */
	private listMorphed(): Set<Group> {
		const groups = new Set<Group>();
		for (const [side, { node }] of this.instances.entries()) {
			const { weights, rig } = this.sides[side].pose;
			const atRest = rig.restWeights.get(node);
			for (const [target, weight] of weights.get(node)?.entries() ?? []) {
				if (weight === atRest?.[target]) continue;
				this.morphed[target] ??= this.groups.filter(({ first, end }) =>
					this.instances.some(({ geometry }) => hasDeltas(geometry, target, first, end)),
				);
				for (const group of this.morphed[target]) groups.add(group);
			}
		}
		return groups;
	}

	private deform({ first, end }: Span, withNormals: boolean): Gap {
		return gapOver(this.instances, this.sides, first, end, withNormals);
	}
}
