// Which nodes are drawn: those of the default scene that KHR_node_visibility does not hide, with the chosen level of
// MSFT_lod in the place of each node that has levels.
import type { Document } from '@gltf-transform/core';
import { listLowerLevels } from '../../../../transforms/rig/detail-levels.js';
import { visibilityOf } from '../../../../transforms/rig/node-pointers.js';
import { listShownRoots, type Rig } from '../../../../transforms/rig/rig.js';

interface Level {
	/** The node in whose place it stands, which for level 0 is itself. */
	highest: number;
	level: number;
	/** The number of the last level of that node. */
	lowest: number;
}

export class Presence {
	/** The most levels that a node has, its own included. */
	readonly levelCount: number = 1;
	/** Each node's own flag, which a clip may change. */
	readonly visible: Uint8Array;
	private readonly roots: Set<number>;
	private readonly levels = new Map<number, Level>();

	constructor(
		document: Document,
		private readonly rig: Rig,
	) {
		this.roots = new Set(listShownRoots(document).map((node) => rig.indexOf(node)));
		this.visible = Uint8Array.from(rig.nodes, (node) => Number(visibilityOf(node)?.getVisible() ?? true));
		for (const [highest, node] of rig.nodes.entries()) {
			const lowers = listLowerLevels(node);
			if (lowers.length === 0) continue;
			for (const [level, each] of [node, ...lowers].entries())
				this.levels.set(rig.indexOf(each), { highest, level, lowest: lowers.length });
			this.levelCount = Math.max(this.levelCount, lowers.length + 1);
		}
	}

	/** 1 for each node that is drawn. A node with fewer levels shows its last. `switched` nodes count as visible. */
	markShown(chosen: number, switched?: ReadonlySet<number>): Uint8Array {
		const { parents } = this.rig;
		const shown = new Uint8Array(parents.length);
		for (let node = 0; node < parents.length; node++) {
			const own = this.levels.get(node);
			if (own && own.level !== Math.min(chosen, own.lowest)) continue;
			const place = own?.highest ?? node;
			const isPlaced = this.roots.has(place) || shown[parents[place]] === 1;
			shown[node] = Number(isPlaced && (this.visible[node] === 1 || Boolean(switched?.has(node))));
		}
		return shown;
	}
}
