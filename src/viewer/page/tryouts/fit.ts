import { quote } from '../../../../extensions/util/text.js';
import { percent, pokesVisibly } from '../../../../transforms/fit/describe-poke-through.js';
import type { Poke } from '../../../../transforms/fit/poke-probe.js';
import type { PokeThrough } from '../../../../transforms/fit/poke-through.js';
import type { Fitted } from '../../shared/tryout.js';
import { byId, type Child, checkbox, element, fill, heading, paragraph } from '../dom.js';
import type { Figure } from '../scene/figure.js';
import type { Markers } from '../scene/markers.js';
import type { Studio } from '../studio.js';
import type { PokeDots } from './poke-dots.js';
import type { Tryout } from './tryout.js';
import { TryoutPanel } from './tryout-panel.js';

/** The first colour of the heat map, which sets skin off from grey cloth. */
const SKIN = 1e-3;

const describe = ({ share, joint }: Poke) => `${percent(share)}${joint ? `, mostly on ${quote(joint)}` : ''}`;

function listSkinnedNames({ model }: Figure): string[] {
	const nodes = new Set(model.shown.flatMap(({ binding, node }) => (binding ? node : [])));
	return [...nodes].map((node) => model.rig.names[node]);
}

/** Where skin pokes through the clothes, by the measure of `fit` and `check --fit`. */
export class FitPanel extends TryoutPanel<'check'> {
	isColoured = true;
	private readonly now = paragraph('');
	private dots?: PokeDots;
	/** The model whose meshes the option `body` names. */
	private model?: number;
	/** Whether the panel has gone to the worst instant since it was opened. */
	private hasGone = false;

	constructor(studio: Studio) {
		super(studio, 'Fit', 'check');
		studio.address.keepField<FitPanel, 'isColoured'>('tint', this, 'isColoured', [true, false]);
	}

	isUseful(): boolean {
		const { session, figure } = this.studio;
		return session.shown !== undefined && figure !== undefined && listSkinnedNames(figure).length > 1;
	}

	refresh(): void {
		if (this.dots) this.paint();
	}

	posed(): void {
		const { clips, clip, time, isPlaying } = this.studio.player;
		const poke = this.dots?.update(clip ? clips.indexOf(clip) : -1, time, isPlaying);
		if (poke) this.now.textContent = `Now: ${describe(poke)}`;
	}

	mark(markers: Markers): void {
		this.dots?.mark(markers);
	}

	override close(): void {
		super.close();
		this.hasGone = false;
	}

	protected buildControls(): Child[] {
		const { loadedModel } = this.studio.session;
		if (this.model !== undefined && this.model !== loadedModel) {
			this.controls.options.body = undefined;
			this.hasGone = false;
		}
		this.model = loadedModel;
		return [heading('Skin through the cloth')];
	}

	protected async take(tryout: Tryout, { fit, message, body, covered }: Fitted): Promise<Child[]> {
		const { studio } = this;
		const { figure, report } = tryout;
		const choice = [heading('Meshes of the body'), ...this.listMeshes(figure, body)];
		if (!fit) return [paragraph('warning', message), ...choice];
		const { PokeDots } = await import('./poke-dots.js');
		const dots = await PokeDots.create(figure, report.steps.at(-1)?.options.body, covered);
		if (studio.tryout !== tryout) return [];
		this.dots = dots.addTo(studio.viewport);
		this.paint();
		// A clip that was chosen, also by the address, is left to play.
		if (!this.hasGone && !studio.player.clip)
			this.goTo(fit.worst && fit.worst.share > fit.rest.share ? fit.worst : null);
		this.hasGone = true;
		const tint = checkbox('Colour the skin and the cloth', this.isColoured, (isOn) => {
			this.isColoured = isOn;
			this.paint();
		});
		return [
			paragraph(
				`figure ${pokesVisibly(fit) ? 'warning' : ''}`,
				percent(Math.max(fit.rest.share, fit.worst?.share ?? 0)),
			),
			paragraph('dim', message),
			this.cardOf('At rest', fit.rest, null),
			fit.worst && this.cardOf(`Worst instant, at ${Number(fit.worst.time.toFixed(2))} s`, fit.worst, fit.worst),
			tint.row,
			this.now,
			...choice,
		];
	}

	protected drop(): void {
		this.dots?.dispose();
		this.dots = undefined;
		fill(byId('legend'));
	}

	private paint(): void {
		const { dots, isColoured, studio } = this;
		studio.figure?.paint(isColoured ? ({ instance }, heat) => heat.fill(dots?.isSkin(instance) ? SKIN : 0) : undefined);
		const tints = isColoured ? ' Skin is blue, and cloth grey.' : '';
		fill(byId('legend'), `Red dots poke through. Faint ones are out of sight from here.${tints}`);
		studio.redraw();
	}

	private cardOf(title: string, poke: Poke, instant: PokeThrough['worst']): Child {
		const own = {
			type: 'button' as const,
			className: 'card',
			title: 'Show this pose',
			onclick: () => this.goTo(instant),
		};
		return element('button', own, title, element('span', { className: 'dim' }, describe(poke)));
	}

	/** The figure names a clip, which several may be called. So each that it may mean is tried. */
	private goTo(instant: PokeThrough['worst']): void {
		const { player } = this.studio;
		const named = player.clips.filter(({ name }) => name === instant?.clip);
		const shares = named.map((clip) => this.dots?.update(player.clips.indexOf(clip), instant?.time ?? 0).share ?? 0);
		player.choose(named[shares.indexOf(Math.max(...shares))]);
		if (instant) player.scrub(instant.time);
		this.studio.repose();
	}

	/** With none ticked, the body is the default again. A mesh without a name cannot be given to the command. */
	private listMeshes(figure: Figure, body: readonly string[]): Child[] {
		const names = [...new Set(listSkinnedNames(figure))].filter(Boolean);
		const ticked = new Set(body);
		return names.map((name) => {
			const onChange = (isOn: boolean) => {
				ticked[isOn ? 'add' : 'delete'](name);
				const chosen = names.filter((each) => ticked.has(each));
				this.controls.set('body', chosen.length > 0 ? chosen : undefined);
			};
			return checkbox(name, ticked.has(name), onChange).row;
		});
	}
}
