// Measures how much of the covered skin pokes through the cloth: at rest, and at the worst instant of the clips.

import type { Work } from '../base/work.js';
import { thin } from '../measure/instants.js';
import type { Clip } from '../rig/clip.js';
import { type Outfit, type Poke, PokeProbe } from './poke-probe.js';

/** Where much pokes through at rest, so many such points are enough to rank the instants. The worst gets them all. */
const RANKING_POKES = 250;
const LEAST_RANKING = 1000;
/** A clip is tried this often in a second, within a budget for all clips. Then the worst instant is narrowed down. */
const RATE = 20;
const MOST_INSTANTS = 96;
const MOST_POSED_VERTICES = 2e6;
const LEAST_INSTANTS = 4;
const NARROWINGS = 3;

export interface PokeThrough {
	/** The fraction of the body's visible skin that the cloth covers. */
	covered: number;
	/** The skin that pokes through in the rest pose. */
	rest: Poke;
	/** The worst sampled time of the clips, or null if there are no clips. */
	worst: (Poke & { clip: string; time: number }) | null;
	/** The number of times at which the clips were sampled. */
	instants: number;
}

export function* measurePokeThrough(outfit: Outfit): Work<PokeThrough> {
	const { body } = outfit;
	const probe = new PokeProbe(outfit);
	const { covered, share } = probe.findCovered();
	const measure = (spots: readonly number[]): Poke => probe.summarise(probe.listPoking(spots), spots.length);
	yield;
	const rest = measure(covered);
	const ranking = thin(covered, Math.max(LEAST_RANKING, Math.ceil(RANKING_POKES / rest.share)));

	const clips = covered.length > 0 ? body.model.clips : [];
	const wanted = clips.map(({ duration }) => Math.ceil(RATE * duration));
	const budget = Math.min(MOST_INSTANTS, MOST_POSED_VERTICES / (body.assembly.count + outfit.cloth.count));
	const thinning = Math.min(1, budget / wanted.reduce((sum, steps) => sum + steps, 0));
	const tried: (Poke & { clip: Clip; time: number; step: number })[] = [];
	const tryAt = (clip: Clip, time: number, step: number) => {
		probe.pose(clip, time);
		tried.push({ ...measure(ranking), clip, time, step });
	};
	for (const [index, clip] of clips.entries()) {
		const steps = Math.min(wanted[index], Math.max(LEAST_INSTANTS - 1, Math.round(thinning * wanted[index])));
		for (let k = 0; k <= steps; k++) {
			yield (index + k / (steps + 1)) / clips.length;
			tryAt(clip, (clip.duration * k) / steps || 0, clip.duration / steps || 0);
		}
	}
	const findWorst = () => tried.reduce((worst, each) => (each.share > worst.share ? each : worst));
	for (let round = 1; round <= NARROWINGS && tried.length > 0 && findWorst().share > 0; round++) {
		yield;
		const { clip, time, step } = findWorst();
		const times = [-1, 1].map((sign) => time + (sign * step) / 2 ** round);
		for (const near of times.filter((each) => each > 0 && each < clip.duration)) tryAt(clip, near, step);
	}
	if (tried.length === 0) return { covered: share, rest, worst: null, instants: 0 };
	const { clip, time } = findWorst();
	probe.pose(clip, time);
	return { covered: share, rest, worst: { ...measure(covered), clip: clip.name, time }, instants: tried.length };
}
