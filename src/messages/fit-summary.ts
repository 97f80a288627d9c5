import { groupBy } from '../../extensions/util/collections.js';
import { pluralize, quoteAll } from '../../extensions/util/text.js';
import { describePokeThrough } from '../../transforms/fit/describe-poke-through.js';
import type { FitGarmentReport } from '../../transforms/fit/fit-options.js';

const WEIGHTS: Record<FitGarmentReport['meshes'][number]['weights'], string> = {
	transferred: "gave the body's weights to",
	kept: 'kept the weights of',
	adapted: 'adapted the weights of',
	prop: 'left these props attached to their bones:',
};
const RESHAPINGS = {
	body: 'reshaped from the body that it was made for',
	skeleton: "reshaped to the body's proportions by its own skeleton",
};

export function summariseFit(report: FitGarmentReport): string[] {
	const { meshes, pose, reshapedBy, held, trimmings, pushed, morphs, pokeThrough } = report;
	const lines = [
		...[...groupBy(meshes, ({ weights }) => weights)].map(
			([weights, alike]) => `${WEIGHTS[weights]} ${quoteAll(alike.map(({ name }) => name))}`,
		),
		held !== null &&
			`${Math.round(100 * held)}% of the cloth got its weights from the skin under it, with the body in its ${pose} pose; the rest was interpolated`,
		trimmings > 0 && `kept ${pluralize(trimmings, 'small part')} rigid`,
		reshapedBy && RESHAPINGS[reshapedBy],
		pushed > 0 && `pushed out from under the skin by up to ${Number(pushed.toPrecision(3))} units`,
		morphs.carried.length > 0 && `transferred the morph targets ${quoteAll(morphs.carried)}`,
		morphs.kept.length > 0 && `kept its own morph targets ${quoteAll(morphs.kept)}`,
		morphs.leftOut.length > 0 && `left out ${pluralize(morphs.leftOut.length, 'morph target')} that would not move it`,
		describePokeThrough(pokeThrough),
	];
	return lines.filter(Boolean).map((line) => `fit: ${line}`);
}
