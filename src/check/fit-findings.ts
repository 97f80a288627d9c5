// How much skin pokes through an avatar's clothes.

import type { Document } from '@gltf-transform/core';
import { option, phrase } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { quoteAll } from '../../extensions/util/text.js';
import { taskOf } from '../../transforms/base/task.js';
import { describePokeThrough, pokesVisibly } from '../../transforms/fit/describe-poke-through.js';
import { outfitOfAvatar, outfitOnSkeleton } from '../../transforms/fit/outfits.js';
import { measurePokeThrough, type PokeThrough } from '../../transforms/fit/poke-through.js';
import { loadSharp } from '../io/importers.js';
import { capitalise, type Finding, finding, findingOf, type SpellText } from './findings.js';

export interface FitCheck {
	findings: Finding[];
	fit: PokeThrough | null;
}

/** With a `skeleton`, the document is a garment for it. Otherwise it is a dressed avatar, whose `body` meshes may be named. */
export async function checkFit(
	document: Document,
	{ skeleton, body }: { skeleton?: Document; body?: string[] },
	spellText: SpellText,
): Promise<FitCheck> {
	const encoder = await loadSharp();
	try {
		const outfit = await (skeleton
			? outfitOnSkeleton(skeleton, document, encoder)
			: outfitOfAvatar(document, body, encoder));
		const names = outfit.bodyNodes.map((node) => node.getName());
		if (outfit.cloth.count === 0)
			return unmeasured(`No skinned mesh is worn over ${quoteAll(names)}, so there is no fit to measure.`);
		const fit = await taskOf(document).run(measurePokeThrough(outfit));
		const guess =
			skeleton || body?.length
				? ''
				: spellText(phrase` These meshes were assumed to be the body. Use ${option('body')} to name others.`);
		const message = `${capitalise(describePokeThrough(fit))}.${guess}`;
		return { fit, findings: [finding('POKE_THROUGH', pokesVisibly(fit) ? 'warning' : 'note', '', names, message)] };
	} catch (error) {
		if (!(error instanceof RigError)) throw error;
		return unmeasured(`The fit cannot be measured. ${findingOf(error, [], spellText).message}`);
	}
}

function unmeasured(message: string): FitCheck {
	return { fit: null, findings: [finding('FIT_UNMEASURED', 'warning', '', [], message)] };
}
