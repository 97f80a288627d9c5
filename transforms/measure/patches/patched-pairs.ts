// Chooses the pairs that are worth comparing by patches, and keeps the largest figures that each mesh is known to reach.
import { getOrCreate } from '../../../extensions/util/collections.js';
import type { Deformer } from '../../rig/deformer.js';
import { type Influences, listUsedJoints } from '../../rig/influences.js';
import type { Binding, Geometry, Instance, RigSnapshot } from '../../rig/snapshot.js';
import type { Gap } from '../gap.js';
import type { VertexPair } from '../matching.js';
import { pairJoints } from '../pairing.js';
import { onceForEachPair } from '../sameness.js';
import { groupVertices } from './group-vertices.js';
import { PatchComparison, type Peaks } from './patch-comparison.js';
import { SharedJoints } from './shared-joints.js';
import { MOST_WIDTH, PATCH, Terms } from './terms.js';

/** With fewer changed vertices, or fewer poses, a survey costs about as much as it saves. */
const LEAST_VERTICES = 4096;
const LEAST_POSES = 12;
/** Small patches have tighter bounds and a slower survey, which so many poses make up for. */
const MANY_POSES = 64;

/** Whether the instance is large and skinned, and nothing else places it. */
function canBePatched({ binding, placement, geometry }: Instance): boolean {
	if (geometry.count < LEAST_VERTICES || !binding || placement) return false;
	return !!geometry.influences && geometry.influences.width <= MOST_WIDTH;
}

export class PatchedPairs {
	private readonly comparisons = new Map<VertexPair, { covered: Geometry; comparison: PatchComparison }>();
	private readonly joints = new Map<VertexPair, SharedJoints>();
	/** By label. Some trial has each figure, though it may be still to come. */
	private readonly peaks = new Map<string, Peaks>();
	private nodeInA?: Map<number, number>;
	private readonly groupingOf = onceForEachPair((a, b) => {
		const [ofA, ofB] = [a, b].map(({ geometry }) => geometry.influences as Influences);
		return groupVertices([a.geometry, b.geometry], ofB.width > ofA.width ? ofB : ofA);
	});

	/** `tolerance` is the distance within which two joints of other names are at one place. `poses` are the clips'. */
	constructor(
		private readonly models: [RigSnapshot, RigSnapshot],
		private readonly sides: readonly Deformer[],
		private readonly tolerance: number,
		private readonly poses: number,
	) {}

	/** Whether the pair is large and skinned, and is tried in enough poses. */
	mayPay({ a, b }: VertexPair): boolean {
		return this.poses >= LEAST_POSES && canBePatched(a) && canBePatched(b);
	}

	/** Whether most of the pair's joints stand alike in the deformers' poses, as they do unless the clips changed. */
	movesAlike(pair: VertexPair): boolean {
		const joints = this.jointsOf(pair);
		joints.compare(this.sides);
		const used = listUsedJoints(pair.b.geometry.influences as Influences);
		const alike = used.filter((slot) => joints.areApart[joints.links[slot]?.slot ?? -1] === 0);
		return 2 * alike.length > used.length;
	}

	/** Raises the peaks by a guess at the worst vertices in the deformers' poses. It surveys a pair that is new. */
	scout(pair: VertexPair, [a, b]: readonly Instance[], withNormals: boolean): void {
		const terms = canBePatched(b) && Terms.create();
		if (!terms) return;
		const { comparison } = getOrCreate(this.comparisons, pair, () => ({
			covered: b.geometry,
			comparison: new PatchComparison(
				[a, b],
				this.groupingOf(a, b),
				this.jointsOf(pair),
				this.sides,
				terms,
				this.poses < MANY_POSES ? PATCH : PATCH / 4,
			),
		}));
		this.raise(pair, comparison.scout(this.peaksOf(pair), withNormals));
	}

	/**
	 * Undefined unless the pair was surveyed with these vertices. The gap's `max` and `chord` may be too low where that
	 * leaves its mesh's as they are, and they are truly below `ceiling`.
	 */
	compare(pair: VertexPair, geometry: Geometry, withNormals: boolean, ceiling?: Peaks): Gap | undefined {
		const surveyed = this.comparisons.get(pair);
		if (surveyed?.covered !== geometry) return undefined;
		const { max, chord } = this.peaksOf(pair);
		const known = { max: Math.min(max, ceiling?.max ?? max), chord: Math.min(chord, ceiling?.chord ?? chord) };
		const gap = surveyed.comparison.compare(known, withNormals);
		this.raise(pair, gap);
		return gap;
	}

	private peaksOf({ a }: VertexPair): Peaks {
		return getOrCreate(this.peaks, a.label, () => ({ max: 0, chord: 0 }));
	}

	private raise(pair: VertexPair, { max, chord }: Peaks): void {
		const peaks = this.peaksOf(pair);
		peaks.max = Math.max(peaks.max, max);
		peaks.chord = Math.max(peaks.chord, chord);
	}

	private jointsOf(pair: VertexPair): SharedJoints {
		this.nodeInA ??= new Map(pairJoints(...this.models, this.tolerance).map(([inA, inB]) => [inB, inA]));
		const { nodeInA } = this;
		return getOrCreate(
			this.joints,
			pair,
			() => new SharedJoints([pair.a.binding, pair.b.binding] as Binding[], nodeInA),
		);
	}
}
