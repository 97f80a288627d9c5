// Chooses an encoding for each track of a clip: few bytes in all, with no point further from its place than a limit.
//
// The method is Lagrangian relaxation. Each region puts a price on its squared error. A track pays the prices of the
// regions below it, each times the square of its lever, and takes the encoding for which bytes and payment are least.
// The clip is then played, and each price rises or falls as its region was over or under the limit. After some rounds
// prices only rise, until every point is within the limit. As in ACL and ozz-animation, errors are distances on the
// skin, through the hierarchy.
import { getOrCreate } from '../../../extensions/util/collections.js';
import type { Work } from '../../base/work.js';
import type { Curve } from '../../rig/clip.js';
import { Encoder, type Encoding, roundKeys } from './encodings.js';
import { ErrorMeter, type Stage } from './error-meter.js';
import { decodeRounded } from './grids.js';
import type { SourceClip, SourceTrack } from './source-clips.js';

/** Rounds in which prices move both ways, and in all. A clip that is not within the limit by then stays exact. */
const ROUNDS = { free: 4, most: 60 };
/** Levers are measured along the bones, so a bent limb allows more than they say. */
const LEEWAY = 1.5;
/** In bytes for each number of the clip: about what the regions together end up asking for the whole limit. */
const FIRST_PRICE = 0.05;

export interface Choice {
	encodings: Encoding[];
	/** The furthest that any point moves, in model units. */
	error: number;
}

export function* chooseEncodings(stage: Stage, clip: SourceClip, limit: number, isPacked: boolean): Work<Choice> {
	const { tracks } = clip;
	if (tracks.length === 0) return { encodings: [], error: 0 };
	const meter = new ErrorMeter(stage, clip);
	const { nodes, regions } = meter;

	// 1. List each track's encodings, up to the error that would use the whole limit on its longest lever.
	const prices = new Float64Array(regions.length + tracks.length).fill(1);
	const encoder = new Encoder(clip, isPacked);
	const offers = stage.levers
		.weigh(tracks, nodes, regions, prices, Math.max)
		.map((squared, index) => encoder.list(tracks[index], (LEEWAY * limit) / (Math.sqrt(squared) || 1)));

	// 2. Halving every error costs a bit for each number, which gives the first prices.
	const numbers = tracks.reduce((count, { isStill, values, width }) => count + (isStill ? width : values.length), 0);
	prices.fill((FIRST_PRICE * numbers) / regions.length / limit ** 2);

	// 3. Trade.
	const played = new Map<Encoding, Curve>();
	let best: Choice = { encodings: offers.map(([exact]) => exact), error: 0 };
	let last: Encoding[] = [];
	let errors: Float64Array = new Float64Array();
	for (let round = 0; round < ROUNDS.most; round++) {
		yield round / ROUNDS.most;
		const rates = stage.levers.weigh(tracks, nodes, regions, prices);
		const encodings = offers.map((list, index) => cheapest(list, rates[index]));
		const isFree = round < ROUNDS.free;
		if (!isFree && bytesOf(encodings) >= bytesOf(best.encodings)) break;
		if (encodings.some((encoding, index) => encoding !== last[index])) {
			const curves = encodings.map((encoding, index) =>
				getOrCreate(played, encoding, () => curveOf(tracks[index], encoding)),
			);
			errors = meter.probe(curves);
			if (largest(errors) <= limit && bytesOf(encodings) < bytesOf(best.encodings)) {
				meter.prove(curves, errors, largest(errors));
				if (largest(errors) <= limit) best = { encodings, error: largest(errors) };
			}
		}
		last = encodings;
		for (const [index, error] of errors.entries()) prices[index] *= priceFactor(error / limit, round - ROUNDS.free + 1);
	}
	meter.finish();
	return best;
}

/** An error goes with the inverse square root of its price. `overtime` is below 0 while prices may fall. */
function priceFactor(share: number, overtime: number): number {
	if (overtime < 0) return Math.min(16, Math.max(0.5, (share * 1.05) ** 2));
	return share <= 1 ? 1 : Math.min(16, share ** 2 * 1.08 ** (1 + overtime));
}

function cheapest(encodings: readonly Encoding[], rate: number): Encoding {
	let [best, least] = [encodings[0], Infinity];
	for (const encoding of encodings) {
		const cost = encoding.bytes + rate * encoding.error ** 2;
		if (cost < least) [best, least] = [encoding, cost];
	}
	return best;
}

function bytesOf(encodings: readonly Encoding[]): number {
	return encodings.reduce((sum, { bytes }) => sum + bytes, 0);
}

function largest(errors: Float64Array): number {
	return errors.reduce((most, error) => Math.max(most, error), 0);
}

/** What a player makes of an encoding. */
function curveOf(track: SourceTrack, { keys, grid }: Encoding): Curve {
	const { width, isRotation } = track;
	if (!keys) return { times: [0], values: track.rest ?? [], width, isRotation, interpolation: 'LINEAR' };
	const values = decodeRounded(roundKeys(track, keys, grid));
	return { times: keys.times, values, width, isRotation, interpolation: keys.interpolation };
}
