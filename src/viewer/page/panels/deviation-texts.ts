// What `diff` says, in the paragraphs of the Compare panel.
import { quoteAll } from '../../../../extensions/util/text.js';
import { type Deviation, EXACT, type MeshDeviation } from '../../../../transforms/measure/deviation.js';
import { describeInstant, describeMethod } from '../../../../transforms/measure/gate.js';
import { isWithin } from '../../../../transforms/measure/verdict.js';
import { type Child, paragraph } from '../dom.js';

export const isMeasured = ({ method }: MeshDeviation) => method !== 'none';

function describeWhole(deviation: Deviation): Child[] {
	const { meshes, method, max, maxRelative, rmsRelative, normalDegrees, normalsCompared } = deviation;
	if (meshes.length === 0) return [paragraph('warning', 'No mesh of B has a counterpart in A.')];
	const lost = meshes.filter((mesh) => !isMeasured(mesh)).map(({ mesh }) => mesh);
	if (lost.length > 0)
		return [paragraph('warning', `These are not measured, because a position is not finite: ${quoteAll(lost)}`)];
	const isExact = isWithin(deviation, EXACT);
	const normals = normalsCompared ? `, normals ${normalDegrees.toFixed(2)}°` : '';
	return [
		paragraph(isExact ? 'figure' : 'figure warning', maxRelative.toExponential(2)),
		paragraph(
			'dim',
			`of the model's size, or ${Number(max.toPrecision(3))} units${isExact ? ', which counts as exact' : ''}`,
		),
		paragraph('dim', `rms ${rmsRelative.toExponential(2)}${normals}`),
		paragraph('dim', `Measured ${describeMethod(method)}.`),
	];
}

function describeUnpaired({ meshesOfA, meshesOfB, clipsOfA, clipsOfB }: Deviation['unpaired']): Child[] {
	const lists = {
		'Meshes only in A': meshesOfA,
		'Meshes only in B': meshesOfB,
		'Clips only in A': clipsOfA,
		'Clips only in B': clipsOfB,
	};
	return Object.entries(lists).map(
		([title, names]) => names.length > 0 && paragraph('warning', `${title}, so not compared: ${quoteAll(names)}`),
	);
}

export function describeDeviation(deviation: Deviation): Child[] {
	return [
		...describeWhole(deviation),
		...describeUnpaired(deviation.unpaired),
		...Object.entries(deviation.reversed).map(
			([kind, names]) => names.length > 0 && paragraph('warning', `B has reversed ${kind}: ${quoteAll(names)}`),
		),
	];
}

export function describeMesh(mesh: MeshDeviation, { method }: Deviation): string {
	if (!isMeasured(mesh)) return 'not measured';
	const where = mesh.maxRelative > EXACT ? `worst ${describeInstant(mesh.worst)}` : 'exact';
	const how = method === 'mixed' ? `, ${describeMethod(mesh.method)}` : '';
	return `${mesh.maxRelative.toExponential(2)}, ${where}${how}`;
}
