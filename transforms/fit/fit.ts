// The steps of `fitGarment`, in order. All that can refuse a garment comes before its first change.
import type { Document, Node } from '@gltf-transform/core';
import { note, warn } from '../../extensions/diagnostics/diagnostic.js';
import { option, type Phrase, phrase } from '../../extensions/diagnostics/phrase.js';
import { findExtension } from '../../extensions/property/definitions.js';
import { groupBy } from '../../extensions/util/collections.js';
import { pluralize, quoteAll } from '../../extensions/util/text.js';
import { listHiddenIds } from '../avatar/hide-body.js';
import { mirrors } from '../avatar/matching/bone-tree.js';
import { bodyIdsOf } from '../avatar/material-uses.js';
import { taskOf } from '../base/task.js';
import type { Outcome } from '../base/transform.js';
import { inStage } from '../base/work.js';
import { listOwners } from '../edit/data.js';
import { disposeWithDependencies } from '../edit/extract.js';
import { removeLinks, unlinkContent } from './armature-copy.js';
import type { Part } from './assembly.js';
import { type BoundPart, ClothBinder, ownPrimitives, type Weighting } from './bind-cloth.js';
import { chainAnchors } from './bone-fit.js';
import { haveSameTriangles } from './carry-garment.js';
import { carryMorphs } from './carry-morphs.js';
import { describePokeThrough, pokesVisibly } from './describe-poke-through.js';
import type { Drape } from './drape.js';
import type { FitGarmentOptions, FitGarmentReport } from './fit-options.js';
import { Garment } from './garment.js';
import { outfitOfGarment } from './outfits.js';
import { type FitPlan, planFit } from './plan-fit.js';
import { measurePokeThrough, type PokeThrough } from './poke-through.js';
import { shapeCloth } from './shape-cloth.js';
import { swapArmature } from './swap-armature.js';
import { transferWeights } from './transfer-weights.js';

/** Shares of the covered skin, at rest: more than a tight fit lets through, and nearly all. */
const POKING = { much: 0.15, all: 0.9 };

function adviseOnPokes({ rest }: PokeThrough, hasCloth: boolean, { clearance, fromBody }: FitGarmentOptions): Phrase {
	if (!hasCloth) return phrase`A prop keeps its shape, so move it on its bone, or scale it.`;
	if (rest.share > POKING.all) return phrase`The garment lies inside the body. Were the two given the other way round?`;
	const push = clearance === undefined ? option('clearance') : 'more clearance';
	if (rest.share <= POKING.much)
		return phrase`Splitting can hide the skin under the cloth, and ${push} pushes the cloth out.`;
	return fromBody
		? phrase`Check that the garment lies well on ${option('fromBody')}. If it does, ${push} pushes the cloth out.`
		: phrase`If the garment was made for another body or pose, give that as ${option('fromBody')}. If it is positioned correctly and only too tight, ${push} pushes the cloth out.`;
}

function shareHeld(drape: Drape): number {
	const { areas } = drape.cloth;
	return (
		areas.reduce((sum, area, point) => sum + area * drape.holdOn(point), 0) / areas.reduce((a, b) => a + b, 0) || 0
	);
}

/** Body ids belong to one body, or to another shape of the same mesh. */
function makeOrdinary(document: Document, { body, bodies, match }: FitPlan): void {
	const hasIds = body.assembly.parts.some(({ instance }) => bodyIdsOf(instance.primitive));
	const keepsVisibility = bodies ? hasIds && haveSameTriangles(bodies.from, body) : !match?.offset;
	if (!keepsVisibility && listHiddenIds([document]).some((id) => id > 0))
		note(
			document,
			'HIDING_DROPPED',
			'The garment hid parts of the body that it was made for. It hides no part of this body. Split it again to choose the hidden parts.',
		);
	removeLinks(document, { keepsVisibility });
	findExtension(document, 'KHR_skin_strict')?.dispose();
	disposeWithDependencies(
		document
			.getRoot()
			.listSkins()
			.filter((skin) => listOwners(skin).length === 0),
	);
}

export async function fit(document: Document, options: FitGarmentOptions): Promise<Outcome<FitGarmentReport>> {
	const { weights = 'auto', limit = 4, clearance, morphs = true } = options;

	// 1. Find how the garment hangs on the body that it was made for, and that body on this one.
	const plan = planFit(document, options);
	const { body, bodies, links } = plan;
	const source = bodies?.from ?? body;
	const garment = new Garment(document, links ? unlinkContent(document, links, source) : plan.match, source);
	const anchors = garment.anchors?.map((anchor) => (bodies ? chainAnchors(anchor, bodies.anchors) : anchor)) ?? null;

	// 2. Shape the cloth, and take its weights from the skin.
	const task = taskOf(document);
	await task.stage('shaping the cloth');
	const shaped = shapeCloth(garment, body, bodies, clearance);
	await task.stage('binding the cloth');
	const { parts } = garment.assembly;
	// Weights that were painted for other bones would let the cloth slide through this body.
	const isAdapted = weights === 'auto' && bodies?.haveSameBones === false;
	const weightingOf = ({ instance }: Part): Weighting =>
		weights === 'transfer' || !instance.binding || !anchors ? 'transferred' : isAdapted ? 'adapted' : 'kept';
	const transferred = parts.some((part) => weightingOf(part) !== 'kept')
		? transferWeights(shaped.drape(), limit)
		: null;

	// 3. Give the garment the body's armature. Cloth that keeps its shape and its weights keeps its own binding too.
	const armature = swapArmature(garment, body, anchors, (garment.match?.scale ?? 1) * (bodies?.scale ?? 1));
	const reshapedBy = bodies ? 'body' : garment.match?.offset ? 'skeleton' : null;
	const isMirrored = ({ instance }: Part) => mirrors(garment.armature.rest.world(instance.node));
	const isRebound = reshapedBy || shaped.pushed > 0 || armature.hasFolded || transferred || parts.some(isMirrored);
	const nodeOf = ({ instance }: Part): Node => {
		const node = garment.model.rig.nodes[instance.node];
		return armature.carriers.get(node) ?? node;
	};
	const bound: BoundPart[] =
		isRebound && parts.length > 0
			? new ClothBinder(garment, body, shaped, armature, anchors).bind(parts, weightingOf, transferred)
			: [...groupBy(parts, nodeOf)].flatMap(([node, own]) =>
					ownPrimitives(document, node).map((primitive, k) => ({
						...own[k],
						primitive,
						skinning: shaped.matricesOf(own[k]),
					})),
				);
	const meshes = groupBy(bound, nodeOf);
	await task.stage('carrying morph targets');
	const carried =
		morphs && bound.length > 0
			? carryMorphs(document, body, shaped, meshes, bodies?.from)
			: { carried: [], kept: [], leftOut: [] };
	await task.stage('dressing the body');
	makeOrdinary(document, plan);

	// 4. Measure the garment as it will be written.
	const pokeThrough = await taskOf(document).run(
		inStage(
			'measuring poke-through',
			measurePokeThrough(await outfitOfGarment(body, document, armature.copies, options.encoder)),
		),
	);
	if (pokesVisibly(pokeThrough)) {
		const advice = adviseOnPokes(pokeThrough, meshes.size > 0, options);
		warn(document, 'POKE_THROUGH', phrase`On this body, ${describePokeThrough(pokeThrough)}. ${advice}`);
	}
	if (clearance !== undefined && shaped.cramped > 0) {
		const finding = `${pluralize(shaped.cramped, 'point')} of the cloth cannot get the clearance`;
		warn(document, 'CLEARANCE_UNMET', `${finding}, for example where two limbs leave no room between them.`);
	}
	if (garment.instanced.length > 0) {
		const names = quoteAll(garment.instanced.map((node) => node.getName()));
		warn(document, 'GARMENT_UNSKINNED', `GPU instances cannot take weights, so these meshes are not fitted: ${names}.`);
	}
	return {
		meshes: [
			...[...meshes].map(([node, own]) => ({
				name: node.getName() || own[0].instance.label,
				weights: weightingOf(own.find((part) => weightingOf(part) === 'transferred') ?? own[0]),
			})),
			...garment.props.map((node) => ({ name: node.getName(), weights: 'prop' as const })),
		],
		pose: shaped.modelledOn === source.rest ? 'rest' : 'bind',
		reshapedBy,
		held: transferred && shareHeld(shaped.drape()),
		trimmings: transferred ? shaped.drape().trimmings.count : 0,
		pushed: shaped.pushed,
		morphs: carried,
		pokeThrough,
	};
}
