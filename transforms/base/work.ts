// Long synchronous work is a generator, so that one piece of code serves a caller that waits and one that watches.
// Each `yield` is a chance to report, to give the event loop a turn, and to stop. A chance costs about 0.1 µs for each
// generator that it passes through, so it belongs in a loop over poses, clips or meshes, and not in one over vertices.

/** What work says it is doing. */
export interface Stage {
	stage: string;
	fraction: number | null;
}

/** A number is the share of the work that is done. Work that does not know it yields nothing. */
type Tick = Stage | number | undefined;

/** Call it with `yield*`, `finish` or a task's `run`. A bare call does nothing. */
export type Work<Result = void> = Generator<Tick, Result, void>;

export function isWork<Result>(value: object): value is Work<Result> {
	return Symbol.iterator in value;
}

/** Does all of the work at once. */
export function finish<Result>(work: Work<Result>): Result {
	for (;;) {
		const next = work.next();
		if (next.done) return next.value;
	}
}

function* mapTicks<Result>(work: Work<Result>, change: (tick: Tick) => Tick): Work<Result> {
	try {
		for (;;) {
			const next = work.next();
			if (next.done) return next.value;
			yield change(next.value);
		}
	} finally {
		// Work that is given up runs its own `finally` blocks.
		work.return(undefined as Result);
	}
}

/** Names what the work does, in words such as "measuring". A stage within it goes by its own name. */
export function* inStage<Result>(stage: string, work: Work<Result>): Work<Result> {
	let fraction: number | null = null;
	yield { stage, fraction };
	return yield* mapTicks(work, (tick) => {
		if (typeof tick === 'object') return tick;
		fraction = tick ?? fraction;
		return { stage, fraction };
	});
}

/** Counts the work as what takes its caller from one share to another. */
export function between<Result>(from: number, to: number, work: Work<Result>): Work<Result> {
	let share = from;
	return mapTicks(work, (tick) => {
		if (typeof tick === 'object') return tick;
		if (tick !== undefined) share = Math.max(share, from + tick * (to - from));
		return share;
	});
}

/** For work whose shares say nothing about how far its caller is. */
export function aside<Result>(work: Work<Result>): Work<Result> {
	return mapTicks(work, (tick) => (typeof tick === 'object' ? tick : undefined));
}

/** As `items.map`, with an equal share for each item. */
export function* mapWork<Item, Result>(
	items: readonly Item[],
	work: (item: Item, index: number) => Work<Result>,
): Work<Result[]> {
	const results: Result[] = [];
	for (const [index, item] of items.entries()) {
		yield index / items.length;
		results.push(yield* between(index / items.length, (index + 1) / items.length, work(item, index)));
	}
	return results;
}

/** As `items.map`, with a chance to stop before each item. */
export function* mapEach<Item, Result>(
	items: readonly Item[],
	convert: (item: Item, index: number) => Result,
): Work<Result[]> {
	const results: Result[] = [];
	for (const [index, item] of items.entries()) {
		yield index / items.length;
		results.push(convert(item, index));
	}
	return results;
}
