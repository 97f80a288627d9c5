import type { Vector2 } from 'three';
import { type Deviation, EXACT, type MeshDeviation } from '../../../../transforms/measure/deviation.js';
import { describeInstant } from '../../../../transforms/measure/gate.js';
import type { Trial } from '../../../../transforms/measure/trials.js';
import { Comparison, type Instants } from '../comparison.js';
import { button, byId, type Child, dropdown, element, heading, labelled, paragraph } from '../dom.js';
import type { Figure } from '../scene/figure.js';
import { showLegend } from '../scene/heat.js';
import type { Markers } from '../scene/markers.js';
import { pickInstance, showOnly } from '../scene/meshes.js';
import type { Studio } from '../studio.js';
import { describeDeviation, describeMesh, isMeasured } from './deviation-texts.js';
import type { Panel } from './panel.js';
import { Sweep } from './sweep.js';
import { WorstVertex } from './worst-vertex.js';

const MOST_MESHES = 100;
const VIEWS = [
	['now', 'B, by deviation now'],
	['worst', 'B, by its worst in the clip'],
	['a', 'A as it is'],
	['b', 'B as it is'],
] as const;

/** What `diff` says of A and B, and B coloured by how far each vertex is from A's. */
export class ComparePanel implements Panel {
	readonly title = 'Compare';
	view: (typeof VIEWS)[number][0] = 'now';
	private readonly now = paragraph('');
	private readonly chart = element('canvas', {
		className: 'chart',
		role: 'img',
		ariaLabel: 'Deviation through the clip',
	});
	private readonly worstVertex = new WorstVertex();
	private readonly showAll = button('Show all', () => this.isolate(undefined), { className: 'small' });
	private cards = new Map<string, HTMLElement>();
	/** A's name for the mesh that is shown alone. */
	private isolated?: string;
	private figures: Figure[] = [];
	private comparison?: Comparison;
	private sweep?: Sweep;
	/** A pose that no clip has, which stands in for the rest pose until a clip is chosen. */
	private madeUp?: Trial;

	constructor(private readonly studio: Studio) {
		const views = VIEWS.map(([view]) => view);
		studio.address.keepField<ComparePanel, 'view'>('show', this, 'view', views);
		studio.address.keep('mesh', {
			save: () => this.isolated,
			restore: (label) => {
				this.isolated = label;
			},
		});
		studio.on('pose', () => {
			if (studio.player.clip) this.madeUp = undefined;
			if (this.madeUp && studio.figure === this.figures[1]) studio.figure.pose.set(this.madeUp.instants[1]);
		});
		byId('transport').addEventListener('change', () => {
			this.madeUp = undefined;
		});
		this.chart.onpointerdown = this.chart.onpointermove = ({ buttons, offsetX }) => {
			if (buttons !== 1) return;
			studio.player.scrub((offsetX / this.chart.clientWidth) * (studio.player.clip?.duration ?? 0));
			studio.repose();
		};
	}

	private get deviation(): Deviation {
		return this.studio.session.compared?.deviation as Deviation;
	}

	private get instants(): Instants {
		const { clip, time } = this.studio.player;
		return this.madeUp?.instants ?? (this.comparison as Comparison).at(clip, time);
	}

	isUseful(): boolean {
		return this.studio.session.figures.length === 2;
	}

	build(): Child[] {
		const { deviation, studio } = this;
		const { figures } = studio.session;
		if (figures !== this.figures) {
			const isFirst = !this.comparison;
			[this.figures, this.madeUp] = [figures, undefined];
			this.comparison = new Comparison(figures[0].model, figures[1].model);
			const worst = deviation.meshes.find(({ mesh }) => mesh === this.isolated) ?? deviation.meshes[0];
			// A clip that the address chose stays.
			if (isFirst && !studio.player.clip && worst && worst.maxRelative > EXACT) this.goTo(worst);
		}
		const view = dropdown('Show', VIEWS, this.view, (chosen) => {
			this.view = chosen;
			studio.repose();
		});
		this.cards = new Map(deviation.meshes.slice(0, MOST_MESHES).map((mesh) => [mesh.mesh, this.cardOf(mesh)]));
		this.isolate(this.isolated);
		return [
			heading('Largest deviation'),
			...describeDeviation(deviation),
			labelled(view),
			this.now,
			this.chart,
			deviation.meshes.length > 0 && this.worstVertex.element,
			deviation.meshes.length > 0 && heading('Meshes', this.showAll),
			...this.cards.values(),
		];
	}

	posed(): void {
		const { comparison, deviation, isolated, studio } = this;
		if (!comparison) return;
		const { clip, time } = studio.player;
		const [a, b] = this.figures;
		const isPaired = !clip || comparison.clips.has(clip);
		const most = isPaired ? comparison.measure(this.instants, isolated) : 0;
		const meshes = deviation.meshes.filter(({ mesh }) => isolated === undefined || mesh === isolated);
		const figures =
			meshes.length > 0 && meshes.every(isMeasured)
				? `${(most / deviation.size).toExponential(2)} (${Number(most.toPrecision(3))} units)`
				: 'not measured';
		this.now.textContent = isPaired
			? `Now${this.madeUp ? `, ${describeInstant(this.madeUp.where)}` : ''}: ${figures}`
			: 'A has no such clip.';
		const top = Math.max(meshes.find(isMeasured)?.max ?? 0, 10 * EXACT * deviation.size);
		const sweep = this.sweepOf(comparison, isPaired);
		this.chart.style.display = sweep ? '' : 'none';
		sweep?.plot(this.chart, top, time);
		const strays = (this.view === 'worst' && sweep?.strays) || comparison.strays;
		const candidates = isPaired ? meshes.flatMap(({ mesh }) => strays.get(mesh) ?? []) : [];
		this.worstVertex.element.style.visibility = isPaired ? '' : 'hidden';
		this.worstVertex.show(candidates, comparison, this.figures, deviation.size);

		if (this.view === 'a') this.poseA();
		studio.viewport.substitute(this.view === 'a' ? a : b);
		if (this.view === 'a' || this.view === 'b' || !isPaired) {
			b.paint();
			byId('legend').replaceChildren();
		} else this.paint(b, (this.view === 'worst' && sweep?.worst) || comparison.distances, top);
	}

	mark(markers: Markers): void {
		this.worstVertex.mark(markers);
	}

	/** Isolates the mesh that is hit. A click beside the model shows all again. */
	click(pixel: Vector2): void {
		const { comparison, deviation, studio } = this;
		const [a, b] = this.figures;
		const ray = studio.viewport.rayThrough(pixel);
		const hit = this.view === 'a' ? undefined : pickInstance(b, ray);
		const labels = deviation.meshes.map(({ mesh }) => mesh);
		const owners = hit ? labels.filter((label) => comparison?.counterpartsOf(label).has(hit)) : [];
		if (this.view === 'a' || owners.length > 1) {
			// Where B has joined several meshes, A tells which of them is there.
			this.poseA();
			this.isolate(pickInstance(a, ray)?.label ?? owners[0]);
		} else this.isolate(owners[0]);
	}

	close(): void {
		for (const figure of this.figures) showOnly(figure);
		if (this.studio.figure) this.studio.viewport.substitute(this.studio.figure);
	}

	private poseA(): void {
		const [a] = this.figures;
		a.pose.set(this.instants[0]);
		a.update();
	}

	/** A mesh that a reload has taken away is forgotten. */
	private isolate(wanted: string | undefined): void {
		const [a, b] = this.figures;
		const label = this.deviation.meshes.find(({ mesh }) => mesh === wanted)?.mesh;
		const counterparts = label === undefined ? undefined : this.comparison?.counterpartsOf(label);
		this.isolated = label;
		showOnly(a, counterparts && ((instance) => instance.label === label));
		showOnly(b, counterparts && ((instance) => counterparts.has(instance)));
		for (const [mesh, card] of this.cards) card.ariaPressed = String(mesh === label);
		this.showAll.disabled = label === undefined;
		this.studio.repose();
	}

	private paint(figure: Figure, distances: Comparison['distances'], top: number): void {
		const { size } = this.deviation;
		figure.paint(({ instance }, heat) => {
			const own = distances.get(instance);
			for (let vertex = 0; vertex < heat.length; vertex++)
				heat[vertex] = own && own[vertex] > EXACT * size ? own[vertex] / top : 0;
		});
		showLegend("Deviation, of the model's size", EXACT.toExponential(), (top / size).toExponential(2));
		// Its grey would pass for exact.
		if (figure.surfaces.some(({ instance }) => figure.model.rig.levels[instance.node] > 0 && !distances.has(instance)))
			byId('legend').append(paragraph('warning', 'This level is not compared, since A lacks it.'));
	}

	private sweepOf(comparison: Comparison, isPaired: boolean): Sweep | undefined {
		const { studio } = this;
		const { clip } = studio.player;
		const { sweep, isolated } = this;
		if (sweep?.comparison === comparison && sweep.clip === clip && sweep.label === isolated) return sweep;
		if (this.sweep) this.sweep.isCancelled = true;
		this.sweep = clip && isPaired ? new Sweep(comparison, clip, isolated) : undefined;
		const name = clip && comparison.clips.get(clip)?.name;
		const peaks = this.deviation.meshes.flatMap(({ worst }) => (worst.clip === name ? (worst.time ?? []) : []));
		if (this.sweep) void studio.waitFor(this.sweep.run([...new Set(peaks)]).then(() => studio.repose()));
		return this.sweep;
	}

	private cardOf(mesh: MeshDeviation): HTMLElement {
		const onclick = () => {
			const wasAlone = this.isolated === mesh.mesh;
			if (!wasAlone) this.goTo(mesh);
			this.isolate(wasAlone ? undefined : mesh.mesh);
		};
		return element(
			'button',
			{ type: 'button', className: 'card', title: 'Show it alone, in its worst pose', onclick },
			mesh.mesh,
			element('span', { className: 'dim' }, describeMesh(mesh, this.deviation)),
		);
	}

	/** `diff` names a clip, which several may be called, and no seed. So each that it may mean is tried. */
	private goTo({ mesh, worst }: MeshDeviation): void {
		const comparison = this.comparison as Comparison;
		const { player } = this.studio;
		const furthest = <T>(candidates: T[], instantsOf: (each: T) => Instants): T | undefined => {
			const distances = candidates.map((each) => comparison.measure(instantsOf(each), mesh));
			return candidates[distances.indexOf(Math.max(...distances))];
		};
		const clips = [...comparison.clips].filter(([, ofA]) => ofA.name === worst.clip).map(([ofB]) => ofB);
		player.choose(furthest(clips, (clip) => comparison.at(clip, worst.time ?? 0)));
		if (player.clip) player.scrub(worst.time ?? 0);
		const { morphed, targets, seeded } = comparison.trials;
		const madeUp = [...morphed, ...targets, ...seeded].filter(
			({ where }) => where.pose === worst.pose && where.target === worst.target,
		);
		this.madeUp = furthest(madeUp, ({ instants }) => instants);
		this.studio.repose();
	}
}
