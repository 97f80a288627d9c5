import { quote } from '../../extensions/util/text.js';
import type { Poke } from './poke-probe.js';
import type { PokeThrough } from './poke-through.js';

/** The share from which it is a warning. */
const VISIBLE = 0.01;

export const percent = (share: number) => `${Number((100 * share).toPrecision(2))}%`;

/** As a clause, with no capital and no full stop. */
export function describePokeThrough({ covered, rest, worst }: PokeThrough): string {
	if (covered === 0) return 'the cloth covers no skin that is drawn';
	if (rest.share === 0 && !worst?.share) return `no skin pokes through at rest${worst ? ' or in the clips' : ''}`;
	const on = ({ joint }: Poke) => (joint ? `, mostly on ${quote(joint)}` : '');
	const atRest = `${percent(rest.share)} of the covered skin pokes through at rest${on(rest)}`;
	if (!worst) return atRest;
	const when = `${Number(worst.time.toFixed(2))} s of ${worst.clip ? `clip ${quote(worst.clip)}` : 'an unnamed clip'}`;
	return `${atRest}; ${percent(worst.share)} at ${when}${on(worst)}`;
}

/** Whether enough pokes through to be seen at a glance. */
export function pokesVisibly({ rest, worst }: PokeThrough): boolean {
	return Math.max(rest.share, worst?.share ?? 0) > VISIBLE;
}
