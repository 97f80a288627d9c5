// Everything that can refuse a fit, done before anything changes.
import type { Document, Node } from '@gltf-transform/core';
import { logDiagnostic } from '../../extensions/diagnostics/diagnostic.js';
import { option, phrase } from '../../extensions/diagnostics/phrase.js';
import { inFile, RigError } from '../../extensions/diagnostics/rig-error.js';
import { quote } from '../../extensions/util/text.js';
import { type ArmatureMatch, matchArmature } from '../avatar/armature-match.js';
import { describeGuesses, describeTwist } from '../avatar/content-fit.js';
import { hasLinks, type ResolvedLink, resolveLinks } from '../avatar/links.js';
import { fileOf } from '../base/transform.js';
import { type Instance, RigSnapshot } from '../rig/snapshot.js';
import { Assembly } from './assembly.js';
import { Body } from './body.js';
import { anchorNodes } from './bone-fit.js';
import type { Bodies } from './carry-garment.js';
import type { FitGarmentOptions } from './fit-options.js';
import { Garment } from './garment.js';

/** Of the body's size. More is a slip of the unit. */
const MOST_CLEARANCE = 0.1;

export interface FitPlan {
	body: Body;
	bodies?: Bodies;
	/** How the garment hangs on the body that it was made for: by the links of a content file, or by its own bones. */
	links?: Map<Node, ResolvedLink>;
	match: ArmatureMatch | null;
}

function planBodies(document: Document, from: Body, to: Body, { boneMap }: FitGarmentOptions): Bodies {
	try {
		const match = matchArmature(from.document, to.armature, boneMap) as ArmatureMatch;
		for (const each of [...describeGuesses(match), ...describeTwist(match)]) logDiagnostic(document, each);
		const haveSameBones = [...match.weighted].every((joint) => match.matches.get(joint)?.by === 'name');
		return { from, to, anchors: anchorNodes(from.armature, match, to), scale: match.scale, haveSameBones };
	} catch (error) {
		throw inFile(error, fileOf(from.document) ?? 'fromBody');
	}
}

function planLinks(document: Document, source: Body, isGiven: boolean): Map<Node, ResolvedLink> {
	try {
		return resolveLinks(document, source.document);
	} catch (error) {
		if (!(error instanceof RigError) || isGiven) throw error;
		const advice = phrase`A content file has no bones of its own, so give the skeleton file that it was made for as ${option('fromBody')}.`;
		throw new RigError(error.code, phrase`${error.phrase} ${advice}`, { pointer: error.pointer });
	}
}

function planMatch(document: Document, source: Body, { boneMap, fromBody }: FitGarmentOptions): ArmatureMatch | null {
	const match = matchArmature(document, source.armature, fromBody ? undefined : boneMap);
	for (const each of match ? [...describeGuesses(match), ...describeTwist(match)] : []) logDiagnostic(document, each);
	return match;
}

export function planFit(document: Document, options: FitGarmentOptions): FitPlan {
	if (options.body === document || options.fromBody === document)
		throw new RigError('USAGE', 'a document cannot be fitted to itself.');
	const body = Body.of(options.body, 'body');
	if ((options.clearance ?? 0) > MOST_CLEARANCE * body.size) {
		const [most, size] = [MOST_CLEARANCE * body.size, body.size].map((each) => String(Number(each.toPrecision(2))));
		throw new RigError(
			'USAGE',
			phrase`${option('clearance')} is in the body's units. This body measures ${size} from corner to corner, so the largest clearance allowed is about ${most}.`,
		);
	}
	const bodies = options.fromBody && planBodies(document, Body.of(options.fromBody, 'fromBody'), body, options);
	const source = bodies?.from ?? body;
	const { instances } = RigSnapshot.sharing(document);
	if (instances.length === 0) throw new RigError('USAGE', 'this garment has no mesh.');
	new Assembly(instances, () => false).checkPlaced();
	const links = hasLinks(document) ? planLinks(document, source, Boolean(bodies)) : undefined;
	const match = links ? null : planMatch(document, source, options);
	if (options.weights === 'keep') {
		const bare = findBare(document, links, match, source);
		if (bare)
			throw new RigError(
				'USAGE',
				phrase`${quote(bare.label)} has no weights to keep. Use ${option('weights', 'auto')}.`,
			);
	}
	return { body, bodies, links, match };
}

/** The first primitive that is neither a prop's nor has weights. */
function findBare(
	document: Document,
	links: FitPlan['links'],
	match: ArmatureMatch | null,
	source: Body,
): Instance | undefined {
	const { assembly, model } = new Garment(document, match, source);
	const isHung = (node: number) =>
		model.rig.withAncestors([node]).some((each) => links?.get(model.rig.nodes[each])?.parent);
	return assembly.parts
		.map(({ instance }) => instance)
		.find(
			({ node, binding, geometry }) =>
				!binding && !(links?.get(model.rig.nodes[node])?.skin ? geometry.influences : isHung(node)),
		);
}
