// Finds the primitives whose vertices correspond. They must have the same elements, and must not have been renumbered.
// Where several have the same elements, names, materials and places say which is which.
import { getOrCreate, groupBy } from '../../extensions/util/collections.js';
import { areEqual, type Numbers } from '../math/matrix.js';
import { deformInto } from '../rig/deform.js';
import { Deformer } from '../rig/deformer.js';
import type { Geometry, Instance, RigSnapshot } from '../rig/snapshot.js';
import { viewElementCorners } from '../rig/triangles.js';
import { type Probe, pairNearest } from './nearest-pairs.js';
import type { Pairing } from './pairing.js';
import { longestStep, standardize, type Views, wereRenumbered } from './renumbering.js';
import { onceForEachPair } from './sameness.js';
import type { Showing } from './showing.js';
import { fingerprintElements, fingerprintValues } from './topology.js';
import type { Trial } from './trials.js';

/** Null for an instance that sits a round out. */
type Key = (instance: Instance, side: number) => string | null;

/** Where a few of each instance's vertices are, in each of a few trials. It is worked out when first asked for. */
function createProbe(models: readonly RigSnapshot[], trials: readonly Trial[]): Probe<Instance> {
	const probes = new Map<Instance, Float64Array>();
	const probeAll = (model: RigSnapshot, side: number) => {
		const deformer = new Deformer(model);
		for (const [index, { instants }] of trials.entries()) {
			deformer.set(instants[side]);
			for (const instance of model.drawn) {
				const numbers = getOrCreate(probes, instance, () => new Float64Array(trials.length * 9));
				const last = instance.geometry.count - 1;
				const matrices = instance.binding && deformer.matricesOf(instance.binding);
				for (const [k, first] of (last < 0 ? [] : [0, last >> 1, last]).entries()) {
					const at = index * 9 + k * 3;
					deformInto(instance, deformer.pose, numbers.subarray(at, at + 3), null, { first, matrices });
				}
			}
		}
	};
	return (instance) => {
		if (probes.size === 0) models.forEach(probeAll);
		return probes.get(instance) as Float64Array;
	};
}

/** Pairs instances, round by round. What a round leaves over goes on to the next. */
export class VertexPairer {
	onlyA: Instance[];
	onlyB: Instance[];
	private readonly probe: Probe<Instance>;
	/** By the arrays, which a step's two snapshots mostly share. */
	private readonly elements = new Map<object, Map<string, string>>();
	private readonly positions = new Map<Numbers, number>();

	/** `probes` are the trials that tell like instances apart, and `tolerance` is in model units. */
	constructor(
		private readonly models: [RigSnapshot, RigSnapshot],
		probes: readonly Trial[],
		private readonly tolerance: number,
		private readonly showing: Showing,
	) {
		[this.onlyA, this.onlyB] = models.map(({ drawn }) => drawn);
		this.probe = createProbe(models, probes);
	}

	/** The instances for which `keyOf` gives the same key and that are shown alike, the nearest first. */
	pairBy(keyOf: Key, reach = Infinity): Pairing<Instance>['pairs'] {
		if (this.onlyA.length === 0 || this.onlyB.length === 0) return [];
		const fullKeyOf: Key = (instance, side) => {
			const key = keyOf(instance, side);
			return key === null ? null : `${this.showing(instance, side)}|${key}`;
		};
		const groupsOfB = groupBy(this.onlyB, (instance) => fullKeyOf(instance, 1));
		const pairs = [...groupBy(this.onlyA, (instance) => fullKeyOf(instance, 0))].flatMap(([key, ofA]) => {
			const ofB = groupsOfB.get(key);
			return key === null || !ofB ? [] : this.pairGroup(ofA, ofB, reach);
		});
		const paired = new Set(pairs.flat());
		this.onlyA = this.onlyA.filter((instance) => !paired.has(instance));
		this.onlyB = this.onlyB.filter((instance) => !paired.has(instance));
		return pairs;
	}

	/** The instances with the same elements. Unless the order is known to be kept, renumbered ones are left over. */
	pairSameElements(keepsVertexOrder: boolean): Pairing<Instance>['pairs'] {
		const stored: Key = ({ geometry }) => `${this.positionsOf(geometry)}`;
		const mesh: Key = ({ meshName }) => meshName;
		const node: Key = (instance, side) => this.models[side].rig.names[instance.node];
		const appearance: Key = (instance) => instance.appearance;
		const elements = (instance: Instance) => this.elementsOf(instance.geometry);
		const round = (keys: Key[], reach?: number) =>
			this.pairBy(
				(instance, side) => JSON.stringify([elements(instance), ...keys.map((key) => key(instance, side))]),
				reach,
			);
		const rivals = [this.onlyA, this.onlyB].map((list) => groupBy(list, elements));
		const isAlone = (key: string) => rivals.every((groups) => groups.get(key)?.length === 1);
		const pairs = [
			this.pairBy((instance) => (isAlone(elements(instance)) ? elements(instance) : null)),
			// The same mesh on the same node is itself wherever it went, even where its twin now stands in its old place.
			this.pairBy((instance, side) => {
				const name = node(instance, side);
				return name ? JSON.stringify([elements(instance), name, instance.meshName, stored(instance, side)]) : null;
			}),
			// What has not moved outranks names, which tools swap and renumber.
			round([mesh, node], this.tolerance),
			round([appearance, stored], this.tolerance),
			round([appearance], this.tolerance),
			this.pairBy((instance, side) => {
				const names = [instance.meshName, node(instance, side)];
				return names.some(Boolean) ? JSON.stringify([elements(instance), names]) : null;
			}),
			this.pairBy((instance) => (instance.meshName ? `${elements(instance)} ${instance.meshName}` : null)),
			round([]),
		].flat();
		return keepsVertexOrder ? pairs : this.dropRenumbered(pairs);
	}

	/** The instances that store the same vertices in the same order, and join them otherwise. */
	pairSameVertices(): Pairing<Instance>['pairs'] {
		return this.pairBy(({ geometry, label }) => `${geometry.count} ${this.positionsOf(geometry)} ${label}`);
	}

	elementsOf(geometry: Geometry): string {
		const fingerprint = () => `${geometry.count} ${fingerprintElements(geometry)}`;
		const known = getOrCreate(this.elements, geometry.indices ?? geometry, () => new Map());
		return getOrCreate(known, `${geometry.count} ${geometry.mode}`, fingerprint);
	}

	private positionsOf(geometry: Geometry): number {
		return getOrCreate(this.positions, geometry.positions.base, () => fingerprintValues(geometry.positions.base));
	}

	/** Those that coincide go first, so that one that moved cannot take their partners. */
	private pairGroup(ofA: Instance[], ofB: Instance[], reach: number): Pairing<Instance>['pairs'] {
		if (ofA.length === 1 && ofB.length === 1 && reach === Infinity) return [[ofA[0], ofB[0]]];
		const still = pairNearest(ofA, ofB, this.probe, this.tolerance);
		if (reach < Infinity) return still;
		const paired = new Set(still.flat());
		const [restOfA, restOfB] = [ofA, ofB].map((list) => list.filter((instance) => !paired.has(instance)));
		return [...still, ...pairNearest(restOfA, restOfB, this.probe, reach)];
	}

	private dropRenumbered(pairs: Pairing<Instance>['pairs']): Pairing<Instance>['pairs'] {
		const deformers = this.models.map((model) => new Deformer(model).set({ offsets: model.offsets }));
		const isRenumbered = onceForEachPair((a, b) => {
			const stored: Views = [a.geometry.positions.base, b.geometry.positions.base];
			if (areEqual(...stored)) return false;
			const atRest = [a, b].map((instance, side) => {
				const positions = new Float64Array(instance.geometry.count * 3);
				deformers[side].write(instance, positions);
				return positions;
			});
			const world: Views = [atRest[0], atRest[1]];
			const corners: [Numbers, Numbers] = [viewElementCorners(a.geometry), viewElementCorners(b.geometry)];
			const listViews = (): Views[] => [world, stored, [standardize(stored[0]), standardize(stored[1])]];
			return longestStep(world) > this.tolerance && wereRenumbered(corners, a.geometry.count, listViews);
		});
		const dropped = pairs.filter(([a, b]) => isRenumbered(a, b));
		this.onlyA = [...this.onlyA, ...dropped.map(([a]) => a)];
		this.onlyB = [...this.onlyB, ...dropped.map(([, b]) => b)];
		return pairs.filter(([a, b]) => !isRenumbered(a, b));
	}
}
