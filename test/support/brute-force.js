// Deviation as three.js finds it by deforming every vertex, for models with one primitive and one morph target.
import { Box3, Vector3 } from 'three';
import { seededMorph } from '../../transforms/measure/instants.js';
import { toGlb } from './harness.js';
import { Oracle } from './oracle.js';

/** Keys at the even steps that are tried anyway, so that these are all the times. */
export const TIMES = Array.from({ length: 17 }, (_, key) => key / 16);

/** Gives a function from an instant to each vertex's `gaps`, the `chords` between its normals, and the first's size. */
export async function loadGaps(...documents) {
	const oracles = await Promise.all(documents.map(async (document) => Oracle.load(await toGlb(document))));
	const [p, q] = [new Vector3(), new Vector3()];
	const distances = (a, b) =>
		new Float64Array(a.length / 3).map((_, vertex) =>
			p.fromArray(a, vertex * 3).distanceTo(q.fromArray(b, vertex * 3)),
		);
	return (instant) => {
		const [a, b] = oracles.map((oracle) => oracle.pose(instant).deformPacked()[0]);
		const size = new Box3().setFromArray(a.positions).getSize(p).length();
		return { gaps: distances(a.positions, b.positions), chords: distances(a.directions, b.directions), size };
	};
}

export const largestOf = (values) => values.reduce((most, value) => Math.max(most, value), 0);
export const squaresOf = (values) => values.reduce((sum, value) => sum + value * value, 0);

/** At rest, at the `times`, with the morph target partly on, and with it alone. `peaks` has each instant's maximum. */
export async function bruteForce(a, b, times = TIMES) {
	const gapsAt = await loadGaps(a, b);
	const instants = [
		[{ pose: 'rest' }, {}],
		...times.map((time) => [
			{ pose: 'clip', clip: a.getRoot().listAnimations()[0].getName(), time },
			{ clip: 0, time },
		]),
		[{ pose: 'morphed' }, { morph: seededMorph(0)(0) }],
		[{ pose: 'morphed', target: 0 }, { morph: 1 }],
	];
	const peaks = [];
	let [size, chord, squares, samples] = [0, 0, 0, 0];
	for (const [where, instant] of instants) {
		const found = gapsAt(instant);
		peaks.push({ where, max: largestOf(found.gaps) });
		chord = Math.max(chord, largestOf(found.chords));
		if (where.pose !== 'morphed') size = Math.max(size, found.size);
		if (where.target !== undefined) continue;
		squares += squaresOf(found.gaps);
		samples += found.gaps.length;
	}
	const max = largestOf(peaks.map((peak) => peak.max));
	const normalDegrees = (Math.asin(chord / 2) * 360) / Math.PI;
	return { max, rms: Math.sqrt(squares / samples), size, normalDegrees, peaks };
}
