// Simplifies a model to any number of triangles. Each count starts from the whole surface, so errors do not add up.
import type { Document, Primitive } from '@gltf-transform/core';
import type { MeshoptSimplifier } from 'meshoptimizer/simplifier';
import { groupBy } from '../../../extensions/util/collections.js';
import type { Work } from '../../base/work.js';
import { listMeasures } from './attributes.js';
import { Collapser, type Freedom } from './collapse.js';
import { sketchMotion } from './motion.js';
import { createPrimitive, movePositions } from './rebuild.js';
import { Refitter } from './refit.js';
import { refitNormals } from './refit-normals.js';
import { Shading } from './shading.js';
import type { Part, Surface } from './surface.js';
import { findWedges, type Wedges } from './wedges.js';

/** Triangles may span seams, which distorts their texture, only where that divides the error by this. */
const SEAM_WORTH = 1.5;

export interface Simplified {
	primitives: Map<Part, Primitive>;
	/** How many triangles they draw. */
	triangles: number;
	freedom: Freedom;
}

export class Simplifier {
	private readonly collapser: Collapser;
	private readonly refitter: Refitter;
	private readonly wedges: Wedges;

	static async create(document: Document, surface: Surface): Promise<Simplifier> {
		const { MeshoptSimplifier: library } = await import('meshoptimizer/simplifier');
		await library.ready;
		return new Simplifier(library, document, surface);
	}

	private constructor(
		library: typeof MeshoptSimplifier,
		private readonly document: Document,
		private readonly surface: Surface,
	) {
		const motion = sketchMotion(surface);
		const wedges = findWedges(surface, motion);
		this.collapser = new Collapser(library, surface, wedges, listMeasures(surface, wedges, motion));
		this.refitter = new Refitter(surface, wedges);
		this.wedges = wedges;
	}

	/** New primitives, in no mesh yet. `most` must allow one triangle for each primitive that is drawn. */
	*simplify(most: number): Work<Simplified> {
		const { corners, freedom } = this.collapse(most);
		const { document, surface, wedges, collapser, refitter } = this;
		yield;
		const shifts = yield* refitter.fit(corners, collapser.pointsUnder(freedom));
		yield;
		const shading = new Shading(surface, wedges, refitter.tree);
		const ofParts = groupBy(corners, (wedge) => surface.partOf[wedge]);
		const drafts = surface.parts.map((part, index) => {
			const own = Uint32Array.from(ofParts.get(index) ?? []);
			return shading.draft(part, own, movePositions(surface, part, own, shifts));
		});
		yield;
		refitNormals(drafts, surface, wedges, refitter.tree);
		const primitives = new Map(drafts.map((draft) => [draft.part, createPrimitive(document, surface, draft)]));
		return { primitives, triangles: collapser.countDrawn(corners), freedom };
	}

	private collapse(most: number): { corners: Uint32Array; freedom: Freedom } {
		const { collapser, refitter } = this;
		const [within, across] = [collapser.reach(most, 'seams'), collapser.reach(most, 'charts')];
		if (within && !(across && SEAM_WORTH * refitter.measure(across) < refitter.measure(within)))
			return { corners: within, freedom: 'seams' };
		if (across) return { corners: across, freedom: 'charts' };
		const apart = collapser.reach(most, 'parts');
		if (apart) return { corners: apart, freedom: 'parts' };
		return { corners: collapser.reach(most, 'clusters') as Uint32Array, freedom: 'clusters' };
	}
}
