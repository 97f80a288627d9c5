import { quote, quoteAll } from '../../extensions/util/text.js';
import type { Deviation, DeviationFigures, MeshDeviation, NodeDeviation } from '../../transforms/measure/deviation.js';
import {
	describeFigures,
	describeInstant,
	describeMethod,
	describeUneven,
	listMeasured,
} from '../../transforms/measure/gate.js';
import { isFullyCompared, isReversed } from '../../transforms/measure/verdict.js';

const MOST_LINES = 30;
/** The angle between normals from which on the verdict names it. Normals stored in 8 bits are off by less. */
const NOTABLE_DEGREES = 1;

function describeAllFigures(figures: DeviationFigures): string {
	const normals = figures.normalsCompared ? `, normals ${figures.normalDegrees.toFixed(2)}°` : '';
	return `max ${describeFigures(figures)}${normals}`;
}

function describeOne(deviation: MeshDeviation | NodeDeviation, namesMethod: boolean): string {
	const { method, max, worst } = deviation;
	const name = 'mesh' in deviation ? quote(deviation.mesh) : `Node ${quote(deviation.node)}`;
	if (method === 'none') return `${name}: not measured, because a position is not finite ${describeInstant(worst)}`;
	const where = max > 0 ? `, worst ${describeInstant(worst)}` : '';
	return `${name}: ${describeAllFigures(deviation)}${where}${namesMethod ? `, ${describeMethod(method)}` : ''}`;
}

/** The lines of `diff`, without its verdict. */
export function describeDeviation(deviation: Deviation): string[] {
	const { method, uneven, reversed, nodes } = deviation;
	const { meshesOfA, meshesOfB, clipsOfA, clipsOfB } = deviation.unpaired;
	const inBoth = new Set(uneven.map(({ mesh }) => mesh));
	const faults = {
		'Meshes only in A': meshesOfA.filter((mesh) => !inBoth.has(mesh)),
		'Meshes only in B': meshesOfB.filter((mesh) => !inBoth.has(mesh)),
		'Nodes only in A': nodes?.missing ?? [],
		'Clips only in A': clipsOfA,
		'Clips only in B': clipsOfB,
		'Lower levels of detail only in B, which are not measured': deviation.levelsOfB ?? [],
		'Triangles that face the other way in B': reversed.triangles,
		'Normals that point the other way in B': reversed.normals,
	};
	const measured = listMeasured(deviation).filter(({ max }) => !nodes || max > 0);
	const rest = measured.length - MOST_LINES;
	const hasTotal = method !== 'none' && measured.every((each) => each.method !== 'none');
	return [
		...measured.slice(0, MOST_LINES).map((each) => describeOne(each, method === 'mixed')),
		...(rest > 0
			? [`and ${rest} more ${nodes ? 'nodes' : 'meshes'}, each with a smaller distance; --json lists all`]
			: []),
		...uneven.slice(0, MOST_LINES).map((each) => `${quote(each.mesh)} ${describeUneven(each, 'in A', 'in B')}.`),
		...(uneven.length > MOST_LINES ? [`and ${uneven.length - MOST_LINES} more such meshes; --json lists all`] : []),
		...Object.entries(faults).flatMap(([title, names]) => (names.length > 0 ? [`${title}: ${quoteAll(names)}`] : [])),
		...(hasTotal ? [`All: ${describeAllFigures(deviation)}`] : []),
		method === 'none' ? 'No mesh was measured.' : `Measured ${describeMethod(method)}.`,
	];
}

/** The last line of `diff`. */
export function describeVerdict(deviation: Deviation, tolerance: number): string {
	if (!isFullyCompared(deviation)) return 'Not everything could be paired.';
	const { maxRelative, normalDegrees, reversed } = deviation;
	const isNear = maxRelative <= tolerance;
	const distance = `${isNear ? 'Within' : 'Over'} the tolerance of ${tolerance}`;
	if (isReversed(deviation)) {
		const kinds = (['triangles', 'normals'] as const).filter((kind) => reversed[kind].length > 0);
		return `${distance}, ${isNear ? 'but' : 'and'} ${kinds.join(' and ')} are reversed.`;
	}
	if (!isNear || normalDegrees < NOTABLE_DEGREES) return `${distance}.`;
	return `${distance}, but normals differ by up to ${normalDegrees.toFixed(2)}°.`;
}
