import { Color, type Vector2 } from 'three';
import type { Retargeted } from '../../shared/tryout.js';
import type { Figure } from '../scene/figure.js';
import type { Markers } from '../scene/markers.js';
import { Skeleton } from '../scene/skeleton.js';
import type { Viewport } from '../scene/viewport.js';

const UNPAIRED = new Color(0xff3020).multiplyScalar(1.5);
const [LINK, CHOSEN_LINK] = [0x55688f, 0xffb340];
/** How near a click must be to a joint, in pixels. */
const PICK_REACH = 12;

export const DRAWINGS = [
	['lines', 'Bones and their pairs'],
	['bones', 'Bones'],
	['nothing', 'Only the meshes'],
] as const;
export type Drawing = (typeof DRAWINGS)[number][0];

/** Its nodes are those of the two figures' rigs. */
export type Pair = Retargeted['pairs'][number];

/** The skeletons of a source and a target, with a line between the bones of each pair and the other bones in red. */
export class BonePairs {
	readonly pairs: Pair[];
	/** Of the source, and of the target. */
	readonly unpaired: [Set<number>, Set<number>];
	private shows: Drawing = 'lines';
	private readonly skeletons: Skeleton[];

	/** The nodes of `pairs` go by their indices in the files. */
	constructor(
		readonly source: Figure,
		readonly target: Figure,
		pairs: readonly Pair[],
		private readonly viewport: Viewport,
	) {
		const [theirs, ours] = [source, target].map(({ document, model }) =>
			document
				.getRoot()
				.listNodes()
				.map((node) => model.rig.indexOf(node)),
		);
		this.pairs = pairs.map((pair) => ({
			...pair,
			target: ours[pair.target],
			sources: pair.sources.map((node) => theirs[node]),
		}));
		const without = ({ bones }: Figure, paired: number[]) => new Set(bones.filter((node) => !paired.includes(node)));
		this.unpaired = [
			without(
				source,
				this.pairs.flatMap(({ sources }) => sources),
			),
			without(
				target,
				this.pairs.map((pair) => pair.target),
			),
		];
		this.skeletons = [source, target].map((figure) => new Skeleton(figure, viewport.size));
		// After the overlay's own skeleton, whose place the target's has.
		for (const { group } of this.skeletons) viewport.overlays.add(Object.assign(group, { renderOrder: 1 }));
	}

	/** `selected` is a node of the target. */
	update(selected: number, shows: Drawing): void {
		this.shows = shows;
		const chosen = [this.pairOf(selected)?.sources[0] ?? -1, selected];
		for (const [side, skeleton] of this.skeletons.entries()) {
			skeleton.group.visible = this.shows !== 'nothing' || skeleton.figure.surfaces.length === 0;
			skeleton.update(chosen[side], (node) => (this.unpaired[side].has(node) ? UNPAIRED : undefined));
		}
	}

	mark(markers: Markers, selected: number): void {
		const { source, target } = this;
		const link = ({ target: node, sources }: Pair, colour: number) => {
			for (const each of sources) markers.line(source.positionOf(each), target.positionOf(node), colour);
		};
		for (const pair of this.shows === 'lines' ? this.pairs : []) link(pair, LINK);
		const chosen = this.pairOf(selected);
		if (!chosen) return;
		link(chosen, CHOSEN_LINK);
		for (const node of chosen.sources) markers.frame(source.pose.world(node), source.nameOf(node), 'warning');
	}

	/** The target's bone that is at a pixel, or that follows the source's bone there; or else -1. */
	findNear(pixel: Vector2): number {
		const distanceOf = (figure: Figure, node: number) =>
			this.viewport.project(figure.positionOf(node))?.distanceTo(pixel) ?? Infinity;
		const candidates = [
			...this.target.bones.map((node) => [node, distanceOf(this.target, node)]),
			...this.pairs.map(({ target, sources }) => [target, distanceOf(this.source, sources[0])]),
		];
		return candidates.reduce((best, each) => (each[1] < best[1] ? each : best), [-1, PICK_REACH])[0];
	}

	dispose(): void {
		for (const skeleton of this.skeletons) skeleton.dispose();
	}

	private pairOf(node: number): Pair | undefined {
		return this.pairs.find(({ target }) => target === node);
	}
}
