import { describeInstant } from '../../../../transforms/measure/gate.js';
import type { Optimized } from '../../shared/tryout.js';
import { button, type Child, dropdown, element, heading, labelled, paragraph } from '../dom.js';
import type { Figure } from '../scene/figure.js';
import type { Markers } from '../scene/markers.js';
import { showOnly } from '../scene/meshes.js';
import type { Studio } from '../studio.js';
import type { Companion } from './companion.js';
import type { Tryout } from './tryout.js';
import { TryoutPanel } from './tryout-panel.js';

const VIEWS = [
	['both', 'Side by side'],
	['before', 'Before'],
	['after', 'After'],
] as const;
const LODS = [[0.5], [0.5, 0.25], [0.5, 0.25, 0.1]];

function tableOf([head, ...rows]: string[][]): HTMLElement {
	const line = ([first, ...cells]: string[], tag: 'th' | 'td') =>
		element('tr', {}, element('th', {}, first), ...cells.map((cell) => element(tag, {}, cell)));
	return element('table', { className: 'costs' }, line(head, 'th'), ...rows.map((cells) => line(cells, 'td')));
}

/** The model before and after `optimize`, with the table that the command prints. */
export class OptimizePanel extends TryoutPanel<'optimize'> {
	view: (typeof VIEWS)[number][0] = 'both';
	private before?: Companion;
	private after?: Figure;

	constructor(studio: Studio) {
		super(studio, 'Optimize', 'optimize');
		studio.address.keepField<OptimizePanel, 'view'>(
			'stage',
			this,
			'view',
			VIEWS.map(([view]) => view),
		);
	}

	isUseful(): boolean {
		const { session, figure } = this.studio;
		return session.shown !== undefined && Boolean(figure?.surfaces.length);
	}

	posed(): void {
		const { before, after, view } = this;
		if (!before || !after) return;
		const { clips, clip, time } = this.studio.player;
		before.isAside = view === 'both';
		before.pose(clip && before.figure.model.clips[clips.indexOf(clip)], time);
		showOnly(before.figure, () => view !== 'after');
		showOnly(after, () => view !== 'before');
	}

	mark(markers: Markers): void {
		if (this.view === 'both') this.before?.mark(markers, 'Before', 'After');
	}

	protected buildControls(): Child[] {
		const { controls } = this;
		const lods = LODS.map((shares) =>
			String(shares) === String(controls.options.lods) ? controls.options.lods : shares,
		);
		return [
			element(
				'details',
				{ open: Object.values(controls.options).some((value) => value !== undefined) },
				element('summary', {}, 'Options of optimize'),
				controls.number('maxDeviation', 'Max deviation', '0.0005'),
				controls.number('triangles', 'Triangles', 'all'),
				controls.number('maxJoints', 'Joints', 'all that are used'),
				controls.number('textureSize', 'Texture size', 'as it is'),
				controls.choice('textureFormat', 'Texture format', [
					[undefined, 'As it is'],
					['webp', 'WebP'],
				]),
				controls.choice('lods', 'Lower levels', [
					[undefined, 'None'],
					...lods.map((shares): [typeof shares, string] => [shares, String(shares)]),
				]),
				controls.choice('compress', 'Codec', [
					[undefined, 'Default'],
					['meshopt', 'meshopt'],
					['draco', 'Draco'],
					['none', 'None'],
				]),
				controls.switch('atlas', 'Pack the materials into an atlas'),
			),
		];
	}

	protected take(tryout: Tryout, { table, deviation, worst }: Optimized): Child[] {
		const { studio } = this;
		this.after = tryout.figure;
		this.before = this.addCompanion(tryout);
		const view = dropdown('Show', VIEWS, this.view, (chosen) => {
			this.view = chosen;
			studio.repose();
		});
		const clip = worst?.pose === 'clip' && studio.player.clips.find(({ name }) => name === worst.clip);
		const goToWorst = () => {
			studio.player.choose(clip || undefined);
			studio.player.scrub(worst?.time ?? 0);
			studio.repose();
		};
		return [
			heading('Before and after'),
			labelled(view),
			tableOf(table),
			heading(
				'Deviation',
				clip && button('Go there', goToWorst, { className: 'small', title: describeInstant(worst) }),
			),
			paragraph('', `${deviation[0].toUpperCase()}${deviation.slice(1)}.`),
		];
	}

	protected drop(): void {
		this.before?.dispose();
		[this.before, this.after] = [undefined, undefined];
	}
}
