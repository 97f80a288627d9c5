// What the steps that rework a clip's motion did, in a line for each clip.

import { pluralize, quote, quoteAll } from '../../extensions/util/text.js';
import type { ClipChange } from '../../transforms/animation/clip-change.js';
import type { LoopClipsReport } from '../../transforms/animation/loop/options.js';
import type { MirrorClipsReport } from '../../transforms/animation/mirror/options.js';
import type { GroundClipsReport } from '../../transforms/ground/ground-clips.js';
import { EXACT } from '../../transforms/measure/deviation.js';
import { quoteClip } from '../../transforms/rig/select-clips.js';

const short = (value: number): number => Number(value.toPrecision(3));

function describeChange({ distance, name, degrees }: ClipChange): string {
	if (name === null && degrees === 0) return 'moved nothing';
	return `moved ${name ? quote(name) : 'the model'} by up to ${short(distance)} units, and a bone by ${degrees.toFixed(1)}°`;
}

export function summariseLoop({ clips }: LoopClipsReport): string[] {
	return clips.map(({ name, blend, channels, moved, travel }) => {
		const parts = [
			channels > 0 ? `blended over ${short(blend)} s, which ${describeChange(moved)}` : 'loops already',
			travel.distance > 0 && `keeps ${short(travel.distance)} units of root motion`,
			travel.degrees !== 0 && `keeps a turn of ${travel.degrees.toFixed(1)}°`,
		];
		return `clips: ${quoteClip(name)}: ${parts.filter(Boolean).join('; ')}`;
	});
}

export function summariseMirror({ plane, pairs, clips }: MirrorClipsReport): string[] {
	const round = (value: number) => Number(value.toFixed(4)) + 0;
	const terms = plane.normal.flatMap((part, axis) =>
		round(part) === 0 ? [] : [`${round(part) === 1 ? '' : `${round(part)} `}${'xyz'[axis]}`],
	);
	return [
		`clips: ${pluralize(pairs.length, 'pair')} of nodes, across the plane ${terms.join(' + ').replaceAll('+ -', '- ')} = ${round(plane.offset)}`,
		...clips.map(({ name, asymmetry: { distance, share, bone } }) => {
			const outcome = share <= EXACT ? 'exact' : `${quote(bone ?? '')} is up to ${short(distance)} units off`;
			return `clips: mirrored ${quoteClip(name)}; ${outcome}`;
		}),
	];
}

export function summariseGround({ floor, feet, solesFrom, clips }: GroundClipsReport): string[] {
	const named = feet.includes('') ? pluralize(feet.length, 'foot', 'feet') : quoteAll(feet);
	const soles = feet.length > 0 ? `the soles of ${named}` : "the model's lowest points";
	return [
		`clips: the floor is at ${floor}; ${soles} are measured on the ${solesFrom}`,
		...clips.map(({ name, shift, offFloor, lock }) => {
			if (shift === null) return `clips: ${quoteClip(name)}: left as it is`;
			const parts = [
				shift === 0 ? 'already on the floor' : `${shift > 0 ? 'raised' : 'lowered'} by ${short(Math.abs(shift))} units`,
				`planted soles are within ${Number(offFloor.toFixed(4))} of the floor`,
				lock &&
					`foot sliding went from ${short(lock.slideBefore)} to ${short(lock.slide)}, which ${describeChange(lock.moved)}`,
			];
			return `clips: ${quoteClip(name)}: ${parts.filter(Boolean).join('; ')}`;
		}),
	];
}
