import { Mesh, type Vector2, type Vector3 } from 'three';
import { pluralize, quote } from '../../../../extensions/util/text.js';
import { byId, type Child, dropdown, element, fill, heading, labelled, paragraph, row } from '../dom.js';
import { forEachWeight, listWeights } from '../saved-weights.js';
import type { Figure } from '../scene/figure.js';
import { showLegend } from '../scene/heat.js';
import type { Markers } from '../scene/markers.js';
import type { Surface } from '../scene/surface.js';
import type { Studio } from '../studio.js';
import type { Panel } from './panel.js';

const DEEPEST_INDENT = 16;
/** A sum that is further from 1 than this shows in the four digits that are listed. */
const SUM_TOLERANCE = 5e-5;
const MODES: [boolean, string][] = [
	[false, 'Weight of the joint'],
	[true, 'Number of influences'],
];

interface Probe {
	surface: Surface;
	vertex: number;
}

function positionOf({ surface, vertex }: Probe): Vector3 {
	return surface.positionOf(vertex);
}

/** A heat map of the chosen joint's weights, and the influences of a vertex that is clicked. */
export class WeightsPanel implements Panel {
	readonly title = 'Weights';
	isCounting = false;
	private readonly list = element('select', { className: 'list', name: 'Joint', ariaLabel: 'Joint', size: 14 });
	private readonly summary = paragraph('dim');
	private readonly noMatch = paragraph('dim');
	private readonly probed = element('div');
	private filter = '';
	private probe?: Probe;
	/** The joint that the panel selected for want of one. It does not stay selected in other panels. */
	private suggested = -1;

	constructor(private readonly studio: Studio) {
		this.list.onchange = () => studio.select(Number(this.list.value));
		studio.address.keepField<WeightsPanel, 'isCounting'>('influences', this, 'isCounting', [false, true]);
	}

	isUseful(): boolean {
		return this.studio.figure?.surfaces.some(({ instance }) => instance.binding) ?? false;
	}

	build(): Child[] {
		const { studio } = this;
		const figure = studio.figure as Figure;
		const loads = new Map<number, number>();
		for (const { instance } of figure.surfaces)
			forEachWeight(instance, (_, joint, weight) => loads.set(joint, weight + (loads.get(joint) ?? 0)));
		this.probe = undefined;
		this.listJoints(figure, loads);
		if (!figure.model.joints.has(studio.selected)) {
			this.suggested = figure.bones.find((joint) => loads.has(joint)) ?? -1;
			studio.select(this.suggested);
		}
		const search = element('input', {
			type: 'search',
			className: 'wide',
			name: 'Find a joint',
			ariaLabel: 'Find a joint',
			placeholder: 'Find a joint',
			value: this.filter,
			oninput: () => {
				this.filter = search.value;
				this.listJoints(figure, loads);
			},
		});
		const mode = dropdown('Colour by', MODES, this.isCounting, (isCounting) => {
			this.isCounting = isCounting;
			this.refresh();
			studio.redraw();
		});
		return [heading('Joints'), labelled(mode), row(search), this.noMatch, this.list, this.summary, this.probed];
	}

	refresh(): void {
		const { figure, selected } = this.studio;
		if (!figure) return;
		this.list.value = String(selected);
		if (this.isCounting) this.paintCounts(figure);
		else this.paintWeights(figure, selected);
		fill(this.probed, ...(this.probe ? this.describeProbe(figure, this.probe) : []));
		if (!this.probe) this.probed.append(paragraph('dim', 'Click the model to list the influences of a vertex.'));
	}

	mark(markers: Markers): void {
		if (!this.probe) return;
		const point = positionOf(this.probe);
		const half = point.distanceTo(this.studio.viewport.camera.lens.position) / 300;
		markers.box(point.clone().subScalar(half), point.clone().addScalar(half), 0xffffff);
	}

	/** Takes the nearest corner of the triangle that is hit, and selects its strongest joint. */
	click(pixel: Vector2): void {
		const { figure, viewport } = this.studio;
		const skinned = figure?.surfaces.filter(({ instance, object }) => instance.binding && object instanceof Mesh) ?? [];
		const [hit] = viewport.rayThrough(pixel).intersectObjects(skinned.map(({ object }) => object));
		const surface = hit && skinned.find(({ object }) => object === hit.object);
		const corners =
			surface && hit.face ? [hit.face.a, hit.face.b, hit.face.c].map((vertex) => ({ surface, vertex })) : [];
		[this.probe] = corners.sort((a, b) => positionOf(a).distanceTo(hit.point) - positionOf(b).distanceTo(hit.point));
		const [strongest] = this.probe ? listWeights(this.probe.surface.instance, this.probe.vertex) : [];
		this.studio.select(strongest?.[0] ?? this.studio.selected);
		if (this.probe) this.probed.scrollIntoView({ block: 'nearest' });
	}

	close(): void {
		if (this.suggested >= 0 && this.studio.selected === this.suggested) this.studio.select(-1);
		this.suggested = -1;
	}

	private describeProbe(figure: Figure, { surface: { instance }, vertex }: Probe): Child[] {
		const weights = listWeights(instance, vertex);
		const sum = weights.reduce((total, [, weight]) => total + weight, 0);
		const line = (name: string, value: number, className: string) =>
			element('div', { className: `ends ${className}` }, name, element('code', {}, value.toFixed(4)));
		const { shown, isRaw } = this.studio.session;
		const isSaved = !shown || isRaw || Boolean(shown.error);
		return [
			heading(`Vertex ${vertex} of ${instance.label}`),
			...weights.map(([joint, weight]) => line(figure.nameOf(joint), weight, weight > 0 ? '' : 'warning')),
			line(isSaved ? 'Sum, as saved' : 'Sum, after build', sum, Math.abs(sum - 1) <= SUM_TOLERANCE ? 'dim' : 'warning'),
		];
	}

	private listJoints(figure: Figure, loads: ReadonlyMap<number, number>): void {
		const { joints, rig } = figure.model;
		const depths = new Int32Array(rig.parents.length);
		for (const [node, parent] of rig.parents.entries())
			depths[node] = parent < 0 ? 0 : depths[parent] + Number(joints.has(parent));
		const options = figure.bones.flatMap((joint) => {
			const name = figure.nameOf(joint);
			if (!name.toLowerCase().includes(this.filter.toLowerCase())) return [];
			const option = element('option', { value: String(joint), className: loads.has(joint) ? '' : 'dim' }, name);
			option.style.paddingLeft = `${4 + (this.filter ? 0 : 9 * Math.min(DEEPEST_INDENT, depths[joint]))}px`;
			return option;
		});
		fill(this.list, ...options);
		this.list.hidden = options.length === 0;
		this.noMatch.textContent = options.length === 0 ? `No joint has ${quote(this.filter)} in its name.` : '';
		this.list.value = String(this.studio.selected);
	}

	private paintWeights(figure: Figure, selected: number): void {
		let [count, most] = [0, 0];
		figure.paint(({ instance }, heat) => {
			heat.fill(0);
			forEachWeight(instance, (vertex, joint, weight) => {
				if (joint !== selected) return;
				count += Number(heat[vertex] === 0);
				heat[vertex] += weight;
				most = Math.max(most, heat[vertex]);
			});
		});
		if (!figure.model.joints.has(selected)) {
			this.summary.textContent = 'No joint is selected.';
			fill(byId('legend'));
			return;
		}
		const name = figure.nameOf(selected);
		const moved = `${pluralize(count, 'vertex', 'vertices')}, with weights up to ${Number(most.toFixed(3))}`;
		this.summary.textContent = `${name} moves ${count > 0 ? moved : 'no vertex'}.`;
		showLegend(`Weight of ${name}`, '0', '1');
	}

	private paintCounts(figure: Figure): void {
		let most = 0;
		figure.paint(({ instance }, heat) => {
			heat.fill(0);
			forEachWeight(instance, (vertex) => {
				most = Math.max(most, ++heat[vertex]);
			});
		});
		const top = Math.max(4, most);
		figure.paint((_, heat) => {
			// One influence is the first colour of the ramp, and not its grey.
			for (let vertex = 0; vertex < heat.length; vertex++) heat[vertex] &&= (heat[vertex] - 0.999) / (top - 1);
		});
		this.summary.textContent = `A vertex has at most ${pluralize(most, 'influence')}.`;
		showLegend('Influences on a vertex', '1', String(top), { hasGrey: false });
	}
}
