import type { Vector3 } from 'three';
import { quote } from '../../../../extensions/util/text.js';
import { EXACT } from '../../../../transforms/measure/deviation.js';
import type { Instance } from '../../../../transforms/rig/snapshot.js';
import type { Comparison, Stray } from '../comparison.js';
import { element, fill, paragraph } from '../dom.js';
import { listWeights } from '../saved-weights.js';
import type { Figure } from '../scene/figure.js';
import type { Markers } from '../scene/markers.js';

const SIDES = ['A', 'B'];

function describeWeights(figure: Figure, instance: Instance, vertex: number): string {
	const weights = listWeights(instance, vertex);
	if (weights.length === 0) return `on ${figure.nameOf(instance.node)}`;
	return weights.map(([joint, weight]) => `${figure.nameOf(joint)} ${Number(weight.toFixed(3))}`).join(', ');
}

/** The vertex of a comparison that is furthest off: its marker in the picture, and its joints in the panel. */
export class WorstVertex {
	readonly element = element('div', { className: 'worst' });
	private marked?: { point: Vector3; text: string; inA?: Vector3 };

	/** Takes the worst of the candidates, unless it is exact. The comparison must be in the pose that is shown. */
	show(candidates: readonly Stray[], comparison: Comparison, figures: readonly Figure[], size: number): void {
		const [worst] = candidates.toSorted((x, y) => y.distance - x.distance);
		this.marked = undefined;
		if (!(worst?.distance > EXACT * size)) {
			fill(this.element, paragraph('dim', 'No vertex is off in this pose.'));
			return;
		}
		const { side, instance, vertex, distance, twin } = worst;
		const [[joint] = [instance.node]] = listWeights(instance, vertex);
		const figure = (distance / size).toExponential(2);
		this.marked = {
			point: comparison.positionOf(side, instance, vertex),
			text: `${figure} on ${figures[side].nameOf(joint)}`,
			inA: twin && comparison.positionOf(0, twin, vertex),
		};
		const weightsIn = (own: number, of: Instance) =>
			paragraph('dim', `${SIDES[own]}: ${describeWeights(figures[own], of, vertex)}`);
		fill(
			this.element,
			paragraph('', `The ring marks vertex ${vertex} of ${quote(instance.label)} in ${SIDES[side]}, ${figure} off.`),
			twin && weightsIn(0, twin),
			weightsIn(side, instance),
		);
	}

	/** A line leads to where the vertex is in A. */
	mark(markers: Markers): void {
		if (!this.marked) return;
		const { point, text, inA } = this.marked;
		markers.pin(point, text);
		if (inA) markers.line(point, inA, 0xffffff);
	}
}
