// Chooses which groups of joints go, so that enough joints do and the cost is least.
//
// First the cheapest group goes, again and again. A group's price seldom falls as others go, so only the cheapest is
// priced anew (Minoux's lazy greedy method). That cannot undo an early choice, so each group that went is then put back
// in turn, the cheapest others go in its place, and the exchange is kept if it lowers the cost.
import { aside, between, mapEach, type Work } from '../../base/work.js';

/** A joint, or a left and a right one. */
export type Group = readonly number[];

export interface SearchProblem {
	groups: readonly Group[];
	/** How many joints must go. */
	excess: number;
	costOf(gone: ReadonlySet<number>): number;
	/** For a joint, those that must be gone before it may go. */
	dependents: ReadonlyMap<number, readonly number[]>;
}

/** Bounds the exchanges by work and not by time, so that the result is repeatable. */
const MOST_EXCHANGE_TRIALS = 1500;
/** A gain of less than this share of the cost is rounding. */
const LEAST_GAIN = 1e-6;

interface Choice {
	gone: ReadonlySet<number>;
	cost: number;
}

class Search {
	trials = 0;

	constructor(private readonly problem: SearchProblem) {}

	price(gone: ReadonlySet<number>): Choice {
		this.trials++;
		return { gone, cost: this.problem.costOf(gone) };
	}

	/** Takes out the cheapest groups but `spared`, until enough joints are gone. Undefined if too few may go. */
	*eliminate(start: Choice, spared?: Group): Work<Choice | undefined> {
		const { groups, excess } = this.problem;
		const offers = groups
			.filter((group) => group !== spared && !start.gone.has(group[0]))
			.map((group) => ({ group, rise: -Infinity, pricedAt: start, result: undefined as Choice | undefined }));
		let choice = start;
		while (choice.gone.size < excess) {
			const { gone } = choice;
			const each = ({ group, rise }: (typeof offers)[number]) => rise / Math.min(group.length, excess - gone.size);
			const open = offers.filter(({ group }) => this.mayGo(group, gone));
			if (open.length === 0) return undefined;
			const best = open.reduce((a, b) => (each(b) < each(a) ? b : a));
			if (best.result && best.pricedAt === choice) {
				choice = best.result;
				offers.splice(offers.indexOf(best), 1);
				continue;
			}
			yield gone.size / excess;
			best.result = this.price(new Set([...gone, ...best.group]));
			best.rise = best.result.cost - choice.cost;
			best.pricedAt = choice;
		}
		return choice;
	}

	/** What putting back each group gives, the best first. `most` bounds their sizes. */
	*listReturns({ gone }: Choice, most = Infinity): Work<{ group: Group; choice: Choice }[]> {
		const { groups, dependents } = this.problem;
		const returns = yield* mapEach(groups, (group) => {
			if (!gone.has(group[0]) || group.length > most) return [];
			const others = new Set([...gone].filter((joint) => !group.includes(joint)));
			const isBarred = [...others].some((joint) => dependents.get(joint)?.some((each) => group.includes(each)));
			return isBarred ? [] : [{ group, choice: this.price(others) }];
		});
		return returns.flat().sort((a, b) => a.choice.cost - b.choice.cost);
	}

	/** A pair may have gone where one joint was enough, which leaves room for a single one. */
	*fillRoom(choice: Choice): Work<Choice> {
		const [best] = yield* this.listReturns(choice, choice.gone.size - this.problem.excess);
		return best && best.choice.cost < choice.cost ? best.choice : choice;
	}

	private mayGo(group: Group, gone: ReadonlySet<number>): boolean {
		const isGone = (joint: number) => gone.has(joint) || group.includes(joint);
		return group.every((joint) => this.problem.dependents.get(joint)?.every(isGone) ?? true);
	}
}

/** The groups must be enough, and hold all of their dependents. */
export function* chooseJoints(problem: SearchProblem): Work<ReadonlySet<number>> {
	const search = new Search(problem);
	// Groups that wait for one another can only go together.
	const first =
		(yield* between(0, 0.4, search.eliminate(search.price(new Set())))) ?? search.price(new Set(problem.groups.flat()));
	let best = yield* aside(search.fillRoom(first));
	const lastTrial = search.trials + MOST_EXCHANGE_TRIALS;
	for (let isImproved = true; isImproved && search.trials < lastTrial; ) {
		isImproved = false;
		for (const { group, choice } of yield* aside(search.listReturns(best))) {
			if (search.trials >= lastTrial) break;
			yield 1 - (0.6 * (lastTrial - search.trials)) / MOST_EXCHANGE_TRIALS;
			const exchanged = yield* aside(search.eliminate(choice, group));
			const filled = exchanged && (yield* aside(search.fillRoom(exchanged)));
			if (!filled || !(filled.cost < best.cost * (1 - LEAST_GAIN))) continue;
			best = filled;
			isImproved = true;
			break;
		}
	}
	return best.gone;
}
