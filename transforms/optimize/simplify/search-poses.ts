// A comparison of surfaces looks within triangles in only some poses, so it can miss the worst place. That
// will do for a report, and not for a bound. This looks in every pose, and halfway between them too, where `diff` looks
// once the clips are packed. It seeks only what is farther than the figures so far, which spares most of the work.

import type { Work } from '../../base/work.js';
import { inStage, mapEach, mapWork } from '../../base/work.js';
import type { Deviation, DeviationFigures } from '../../measure/deviation.js';
import { clipsMoveJoints } from '../../measure/instants.js';
import { matchModels } from '../../measure/matching.js';
import { SurfaceComparison } from '../../measure/surface-comparison.js';
import { type Tallies, tallyOf } from '../../measure/tally.js';
import { type Trial, trialAtTime } from '../../measure/trials.js';
import type { RigSnapshot } from '../../rig/snapshot.js';

function withHalfways(trials: readonly Trial[]): Trial[] {
	const timeOf = ({ where }: Trial) => where.time ?? 0;
	return trials.flatMap((trial, index) =>
		index === 0 ? trial : [trialAtTime(trial, (timeOf(trials[index - 1]) + timeOf(trial)) / 2), trial],
	);
}

/** `found` is the comparison of `a` and `b`. Returns it with any larger distance that it passed over. */
export function* searchEveryPose(a: RigSnapshot, b: RigSnapshot, found: Deviation): Work<Deviation> {
	const { surfaces, trials, sizeAtRest } = matchModels(a, b);
	const tallies: Tallies = new Map();
	for (const { mesh } of found.meshes) tallyOf(tallies, mesh).max = found.max;
	const seeded = clipsMoveJoints(a) ? [] : trials.seeded;
	const poses = [...trials.targets, ...seeded, ...[...trials.played.values()].flatMap(withHalfways)];
	const search = (both: (typeof surfaces)[number]) => {
		const comparison = new SurfaceComparison(both, tallies, sizeAtRest);
		return mapEach(poses, (pose) => comparison.measure(pose));
	};
	yield* inStage('measuring every pose', mapWork(surfaces, search));
	const figures = (max: number): Partial<DeviationFigures> => ({ max, maxRelative: max / found.size });
	const meshes = found.meshes
		.map((each) => {
			const { max, worst } = tallyOf(tallies, each.mesh);
			return max > found.max ? { ...each, ...figures(max), worst } : each;
		})
		.sort((x, y) => y.max - x.max);
	return meshes[0]?.max > found.max ? { ...found, ...figures(meshes[0].max), meshes } : found;
}
