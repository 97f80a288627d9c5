import type { Articulation, ArticulationStage } from '../../../extensions/agi-articulations/properties.js';
import { Aimer, type AimResult } from '../../../transforms/articulation/aim-articulation.js';
import { Catalogue } from '../../../transforms/articulation/catalogue.js';
import { listTargetNames } from '../../../transforms/edit/morph-targets.js';
import type { Matrix } from '../../../transforms/math/matrix.js';
import type { Clip } from '../../../transforms/rig/clip.js';
import { articulationOffsets, clampToStage } from '../../../transforms/rig/stages.js';
import type { Posing } from '../shared/steps.js';
import type { Choice } from './choice.js';
import type { Figure } from './scene/figure.js';

interface MorphSlot {
	node: number;
	target: number;
}

/** Gives a figure the chosen morph weights, stage values and aims, by the rules and the code of `build`. */
export class Poser {
	readonly catalogue: Catalogue;
	readonly aimable: Articulation[];
	/** By the name of the target. */
	readonly morphs = new Map<string, MorphSlot[]>();
	values = new Map<ArticulationStage, number>();
	aims: AimResult[] = [];
	offsets = new Map<number, Matrix>();
	private readonly aimer: Aimer;

	constructor(
		private readonly figure: Figure,
		readonly choice: Choice,
	) {
		this.catalogue = new Catalogue(figure.document);
		this.aimer = new Aimer(this.catalogue);
		this.aimable = this.catalogue.articulations.filter((articulation) => this.canAim(articulation));
		const { nodes, restWeights } = figure.model.rig;
		for (const node of restWeights.keys()) {
			const mesh = nodes[node].getMesh();
			for (const [target, name] of (mesh ? listTargetNames(mesh) : []).entries())
				if (name) this.morphs.set(name, [...(this.morphs.get(name) ?? []), { node, target }]);
		}
		this.solve();
	}

	/** The choices that this model has a use for, as `build` takes them. */
	get posing(): Posing {
		const { morphs, values, aimed, target } = this.choice;
		const names = this.aimable.map((articulation) => articulation.getName());
		return {
			morphs: [...morphs].filter(([name]) => this.morphs.has(name)),
			values: this.catalogue.stages.flatMap(({ key, stage }): Posing['values'] => {
				const value = values.get(key);
				return value === undefined ? [] : [[key, clampToStage(stage, value)]];
			}),
			aims: target ? names.filter((name) => aimed.has(name)).map((name) => [name, target]) : [],
		};
	}

	/** To be called when a value or an aim has changed. */
	solve(): void {
		const { values, aims } = this.posing;
		const given = new Map(values);
		this.values = new Map(
			this.catalogue.stages.map(({ key, stage }) => [
				stage,
				clampToStage(stage, given.get(key) ?? stage.getInitialValue()),
			]),
		);
		this.aims = this.aimer.solve(
			aims.map(([name, [x, y, z]]) => this.aimer.aimAt(name, [x, y, z])),
			this.values,
		);
		this.offsets = articulationOffsets(this.figure.model.rig, this.values);
	}

	/** A chosen morph weight stands for the file's own, so a clip that animates it wins. */
	apply(clip: Clip | undefined, time: number): void {
		const pose = this.figure.pose.set({ clip, time, offsets: this.offsets });
		const animated = new Set(clip?.tracks.filter(({ path }) => path === 'weights').map(({ node }) => node));
		for (const [name, value] of this.choice.morphs)
			for (const { node, target } of this.morphs.get(name) ?? [])
				if (!animated.has(node) && !pose.pointsAtWeight(node, target)) pose.weights.get(node)?.set([value], target);
	}

	weightOf(name: string): number {
		const [{ node, target }] = this.morphs.get(name) as MorphSlot[];
		return this.choice.morphs.get(name) ?? this.figure.model.rig.restWeights.get(node)?.[target] ?? 0;
	}

	private canAim(articulation: Articulation): boolean {
		try {
			return Boolean(this.aimer.aimAt(articulation.getName(), [0, 0, 0]));
		} catch {
			return false;
		}
	}
}
