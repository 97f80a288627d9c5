import { Matrix4, Quaternion, type Vector2, Vector3 } from 'three';
import type { Clip } from '../../../../transforms/rig/clip.js';
import type { ListedFile } from '../../shared/protocol.js';
import type { Retargeted } from '../../shared/tryout.js';
import { type Child, dropdown, element, fill, labelled, paragraph } from '../dom.js';
import type { Figure } from '../scene/figure.js';
import type { Markers } from '../scene/markers.js';
import type { Studio } from '../studio.js';
import { BonePairs, DRAWINGS, type Drawing } from './bone-pairs.js';
import type { Companion } from './companion.js';
import { PairList } from './pair-list.js';
import type { Tryout } from './tryout.js';
import { TryoutPanel } from './tryout-panel.js';

/** Takes the source to where the command takes its motion: the target's size, facing and floor. */
function placementOf({ turn, scale, anchors: [from, to] }: Retargeted): Matrix4 {
	return new Matrix4()
		.compose(new Vector3(...to), new Quaternion(...turn), new Vector3().setScalar(scale))
		.multiply(new Matrix4().makeTranslation(new Vector3(...from).negate()));
}

/** The open model with another file's clips, playing beside that file, and which bone follows which. */
export class RetargetPanel extends TryoutPanel<'retarget'> {
	drawing: Drawing = 'lines';
	/** The label of the file that was chosen as the source. */
	private chosen?: string;
	private readonly clipRow = element('div');
	private shown?: { source: Companion; pairs: BonePairs; list: PairList; clips: Map<Clip, Clip> };

	constructor(studio: Studio) {
		super(studio, 'Retarget', 'retarget');
		studio.address.keepField<RetargetPanel, 'drawing'>(
			'pairs',
			this,
			'drawing',
			DRAWINGS.map(([drawing]) => drawing),
		);
		studio.address.keep('source', {
			save: () => this.chosen,
			restore: (label) => {
				this.chosen = label;
			},
		});
	}

	/** Content files are made for one skeleton, and go on it as they are. */
	private get rigs(): ListedFile[] {
		return this.studio.session.listing?.files.filter(({ isContent, hasSkeleton }) => hasSkeleton && !isContent) ?? [];
	}

	private get sources(): ListedFile[] {
		return this.rigs.filter(({ id, clips }) => clips.length > 0 && id !== this.studio.session.loadedModel);
	}

	private get source(): ListedFile | undefined {
		const { sources } = this;
		return sources.find(({ label }) => label === this.chosen) ?? sources[0];
	}

	isUseful(): boolean {
		const { rigs } = this;
		const { shown, loadedModel, figures } = this.studio.session;
		const isRig = shown !== undefined && figures.length > 0 && rigs.some(({ id }) => id === loadedModel);
		return isRig && rigs.length > 1 && rigs.some(({ clips }) => clips.length > 0);
	}

	refresh(): void {
		this.shown?.list.select(this.studio.selected);
	}

	posed(): void {
		const { shown } = this;
		const { player, selected } = this.studio;
		shown?.source.pose(player.clip && shown.clips.get(player.clip), player.time);
		shown?.pairs.update(selected, this.drawing);
	}

	mark(markers: Markers): void {
		const { session, selected } = this.studio;
		this.shown?.source.mark(markers, this.source?.label ?? '', session.fileOf(session.loadedModel)?.label ?? '');
		this.shown?.pairs.mark(markers, selected);
	}

	click(pixel: Vector2): void {
		this.studio.select(this.shown?.pairs.findNear(pixel) ?? -1);
	}

	/** The model itself does not have the new clips. */
	override close(): void {
		const { player } = this.studio;
		if (player.clip ? this.shown?.clips.has(player.clip) : player.awaited) player.choose(undefined);
		super.close();
	}

	protected override inputs(): { source: number } | undefined {
		return this.source && { source: this.source.id };
	}

	protected buildControls(): Child[] {
		const { controls, source } = this;
		const { session } = this.studio;
		const named = (files: ListedFile[]) => files.map((file) => [file, file.label] as const);
		const model = this.rigs.find(({ id }) => id === session.loadedModel) as ListedFile;
		const target = dropdown('Target', named(this.rigs), model, ({ id }) => {
			// To choose the source as the target is to swap them.
			if (!this.source || this.source.id === id) this.chosen = model.label;
			session.open(id);
		});
		if (!source) {
			const advice = 'No other file has clips. Choose another target, and it gets those of this one.';
			return [labelled(target), paragraph('dim', advice)];
		}
		const sources = dropdown('Source', named(this.sources), source, ({ label }) => {
			this.chosen = label;
			this.listClips();
			void this.run();
		});
		this.listClips();
		return [
			labelled(sources),
			labelled(target),
			this.clipRow,
			element(
				'details',
				{ open: Object.entries(controls.options).some(([name, value]) => name !== 'clips' && value !== undefined) },
				element('summary', {}, 'Options of retarget'),
				controls.switch('lockFeet', 'Plant the feet'),
				controls.switch('lockHands', 'Keep the hands together'),
				controls.number('floor', "Source's floor", 'where its feet stand'),
			),
		];
	}

	protected take(tryout: Tryout, details: Retargeted): Child[] {
		const { studio } = this;
		const { player, viewport } = studio;
		const original = tryout.beside as Figure;
		const added = player.clips.slice(-details.clips.length);
		const clips = new Map(added.map((clip, index) => [clip, original.model.clips[details.clips[index]]]));
		if (!(player.clip && clips.has(player.clip))) {
			// A library often begins with a pose, which shows no motion.
			player.choose(added.find(({ duration }) => duration > 0.5) ?? added[0]);
			player.isPlaying = true;
		}
		const source = this.addCompanion(tryout, placementOf(details), clips.get(player.clip as Clip));
		const pairs = new BonePairs(original, tryout.figure, details.pairs, viewport);
		const list = new PairList(pairs, added, (node) => studio.select(node));
		this.shown = { source, pairs, list, clips };
		this.refresh();
		const drawing = dropdown('Draw', DRAWINGS, this.drawing, (chosen) => {
			this.drawing = chosen;
			studio.repose();
		});
		return [labelled(drawing), ...list.parts];
	}

	protected drop(): void {
		this.shown?.source.dispose();
		this.shown?.pairs.dispose();
		this.shown = undefined;
	}

	/** A clip that the source does not have is no longer asked for. */
	private listClips(): void {
		const { options } = this.controls;
		const labels = this.source?.clips ?? [];
		const choices = labels.map((label): [typeof options.clips, string] => [[label], label]);
		options.clips = choices.find(([, label]) => label === options.clips?.[0])?.[0];
		const all = `All ${labels.length}`;
		fill(this.clipRow, labels.length > 1 && this.controls.choice('clips', 'Clips', [[undefined, all], ...choices]));
	}
}
