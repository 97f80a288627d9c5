// Plays a timeline. Its keys are split into one series for each stage and each aim, which are interpolated linearly. An
// aim interpolates its target and not its angles, so it is solved again at each instant.
import * as v from 'valibot';
import type { Articulation, ArticulationStage } from '../../extensions/agi-articulations/properties.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { groupBy } from '../../extensions/util/collections.js';
import { quote } from '../../extensions/util/text.js';
import { aNumber, aString, listOf, objectOf, recordOf } from '../base/options.js';
import { keyBefore } from '../rig/clip.js';
import { partOf, type StageValues } from '../rig/stages.js';
import { type Aim, Aimer, type AimTarget, anAimTarget, listAimStages } from './aim-articulation.js';
import type { ArticulationValues, Catalogue } from './catalogue.js';
import { someValues } from './catalogue.js';

export interface TimelineKey {
	/** The time of the key in seconds, from 0 up. */
	time: number;
	/** Stage values, keyed by `Articulation.Stage`. */
	values?: ArticulationValues;
	/** Targets by the name of the articulation. */
	aim?: Record<string, AimTarget>;
}

/** Stage values and targets over time. Each changes linearly from one key that gives it to the next. */
export interface Timeline {
	/** The clip's name; `timeline` by default. */
	name?: string;
	/** The values and targets at each time. */
	keys: TimelineKey[];
}

const aTimelineKey = objectOf({
	time: aNumber({ least: 0 }),
	values: v.optional(someValues),
	aim: v.optional(recordOf(anAimTarget)),
});

const MOST_KEYS = 1_000_000;

export function checkKeyCount(count: number): void {
	if (count <= MOST_KEYS) return;
	throw new RigError('LIMIT_EXCEEDED', `the timeline would need more than ${MOST_KEYS} keys. Shorten it, or split it.`);
}

/** A list that is too long is not gone through, since the player refuses it at once. */
const someKeys = v.lazy((keys) => (Array.isArray(keys) && keys.length > MOST_KEYS ? v.any() : listOf(aTimelineKey)));

export const aTimeline = objectOf({ name: v.nullish(aString), keys: someKeys });

/** Gives a name as the model spells it, where only its letter case differs and no other name fits. */
function spellerOf(names: readonly string[]): (name: string) => string {
	const byLowerCase = groupBy(names, (name) => name.toLowerCase());
	return (name) => {
		const alike = byLowerCase.get(name.toLowerCase());
		return alike?.length === 1 ? alike[0] : name;
	};
}

class Series<T> {
	readonly times: number[] = [];
	readonly items: T[] = [];

	add(time: number, item: T, name: string): void {
		if (this.times.at(-1) === time)
			throw new RigError('USAGE', `the timeline gives ${quote(name)} twice at ${time} s.`);
		this.times.push(time);
		this.items.push(item);
	}

	/** The items on either side of a time, and how far it is from the first to the second. */
	around(time: number): [T, T, number] {
		const from = keyBefore(this.times, time);
		const to = Math.min(from + 1, this.times.length - 1);
		const share = to > from ? Math.max(0, (time - this.times[from]) / (this.times[to] - this.times[from])) : 0;
		return [this.items[from], this.items[to], share];
	}
}

function seriesOf<K, T>(all: Map<K, Series<T>>, key: K): Series<T> {
	const series = all.get(key) ?? new Series<T>();
	all.set(key, series);
	return series;
}

/** Gives the value of every stage at any time of a timeline. */
export class TimelinePlayer {
	readonly times: number[];
	readonly varying = new Set<ArticulationStage>();
	/** By articulation: the largest angle by which its limits kept it off a target that it did not hand on. */
	readonly degreesLeft = new Map<string, number>();
	private readonly values = new Map<ArticulationStage, Series<number>>();
	private readonly aims = new Map<Articulation, Series<Aim>>();
	private readonly aimer: Aimer;

	/** `fixedAims` hold throughout, and follow whatever the timeline moves. */
	constructor(catalogue: Catalogue, { keys }: Timeline, fixedAims: readonly Aim[]) {
		checkKeyCount(keys.length);
		const late = keys.find(({ time }) => Math.fround(time) === Infinity);
		if (late) throw new RigError('USAGE', `the timeline's time ${late.time} is too large for a clip.`);
		this.aimer = new Aimer(catalogue);
		const ordered = keys.toSorted((a, b) => a.time - b.time);
		this.times = [...new Set(ordered.map(({ time }) => Math.fround(time)))];
		const spellStage = spellerOf(catalogue.stages.map(({ key }) => key));
		const spellArticulation = spellerOf(catalogue.articulations.map((articulation) => articulation.getName()));
		for (const { time, values = {}, aim = {} } of ordered) {
			for (const [key, value] of Object.entries(values)) {
				const named = catalogue.findStage(spellStage(key));
				seriesOf(this.values, named.stage).add(Math.fround(time), catalogue.clamp(named, value), key);
			}
			for (const [name, target] of Object.entries(aim)) {
				const resolved = this.aimer.aimAt(spellArticulation(name), target);
				seriesOf(this.aims, resolved.articulation).add(Math.fround(time), resolved, name);
			}
		}
		if (this.values.size + this.aims.size === 0)
			throw new RigError('USAGE', 'the timeline has no value and no target.');
		for (const aim of fixedAims)
			if (!this.aims.has(aim.articulation)) seriesOf(this.aims, aim.articulation).add(0, aim, '');
		for (const stage of this.values.keys()) this.varying.add(stage);
		for (const articulation of this.aims.keys()) {
			for (const stage of listAimStages(articulation)) {
				if (this.values.has(stage)) {
					const key = quote(`${articulation.getName()}.${stage.getName()}`);
					throw new RigError('USAGE', `${key} is both aimed and given values by the timeline. Choose one.`);
				}
				this.varying.add(stage);
			}
		}
	}

	get hasAims(): boolean {
		return this.aims.size > 0;
	}

	/** `near` has the stages that the timeline leaves alone, and the angles that an aim stays nearest to on a tie. */
	valuesAt(time: number, near: StageValues): Map<ArticulationStage, number> {
		const values = new Map(near);
		for (const [stage, series] of this.values) {
			const [from, to, share] = series.around(time);
			values.set(stage, from + share * (to - from));
		}
		const aims = [...this.aims.values()].map((series): Aim => {
			const [from, to, share] = series.around(time);
			const locate: Aim['locate'] = (pose) => {
				const [a, b] = [from.locate(pose), to.locate(pose)];
				return [0, 1, 2].map((k) => a[k] + share * (b[k] - a[k]));
			};
			return { ...from, locate, isMoving: from.isMoving || to.isMoving };
		});
		for (const [articulation, degreesLeft] of this.aimer.listMisses(aims, this.aimer.solve(aims, values))) {
			this.degreesLeft.set(articulation, Math.max(degreesLeft, this.degreesLeft.get(articulation) ?? 0));
		}
		return values;
	}

	/** The largest turn of a stage that has values, between two times with no key between them. */
	largestTurn(from: number, to: number): number {
		const turns = [...this.values].map(([stage, series]) => {
			const [a, b] = [from, to].map((time) => series.around(time)).map(([x, y, share]) => x + share * (y - x));
			return partOf(stage.getType()) === 'rotation' ? Math.abs(b - a) : 0;
		});
		return Math.max(0, ...turns);
	}
}
