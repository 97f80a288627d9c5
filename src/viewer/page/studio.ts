import type { Posing } from '../shared/steps.js';
import { Address } from './address/address.js';
import { keepSession } from './address/keep-session.js';
import { labelEach } from './address/labels.js';
import { Choice } from './choice.js';
import { byId } from './dom.js';
import { Player } from './player.js';
import { Poser } from './poser.js';
import type { Figure } from './scene/figure.js';
import { Viewport } from './scene/viewport.js';
import { Session } from './session.js';
import type { Tryout } from './tryouts/tryout.js';

/** A frame that comes later than this, as after a hidden tab, does not make things jump. */
const LONGEST_FRAME_SECONDS = 0.25;

/**
 * `load`: the files or the outfit changed. `choose`: a slider or the target moved. `pose`: the figure's pose is set,
 * and may still be changed. `posed`: it is final. `draw`: the camera is placed, and the picture is about to be drawn.
 * `await`: `awaitsTryout` was set.
 */
type Moment = 'load' | 'choose' | 'pose' | 'posed' | 'draw' | 'select' | 'await';

/** What all panels share: the figure, its pose and the selection. It draws only when something has changed. */
export class Studio {
	readonly address = new Address();
	readonly session = new Session();
	readonly player = new Player();
	readonly viewport = new Viewport(byId('picture') as HTMLCanvasElement, () => this.redraw());
	/** The model's, or the tryout's. */
	figure?: Figure;
	poser?: Poser;
	tryout?: Tryout;
	/** The open panel's command has no result for its present options: it is running, was cancelled or has failed. */
	awaitsTryout = false;
	/** A node of the figure's rig, or -1. */
	selected = -1;
	/** Since the last frame, while one follows another. */
	seconds = 0;
	/** Work in the background whose result is yet to be shown. */
	private pending = 0;
	private readonly listeners = new Map<Moment, (() => void)[]>();
	private framedModel: number | undefined | null = null;
	/** The label of the selected node. While a file is broken, it waits for the node to come back. */
	private selection?: string;
	/** The model's own, also while a tryout is shown. */
	private modelPoser?: Poser;
	private isPoseStale = false;
	private isScheduled = false;
	private lastFrame?: number;

	constructor() {
		this.session.addEventListener('loading', () => this.showState());
		this.session.addEventListener('loaded', () => this.loadModel());
		keepSession(this.address, this.session);
		this.player.keepIn(this.address);
		this.viewport.camera.keepIn(this.address);
		this.address.keep('node', {
			save: () => this.selection,
			restore: (label) => {
				this.selection = label;
			},
		});
	}

	/** What the sliders and the target add to the export. */
	get posing(): Posing {
		return this.modelPoser?.posing ?? { morphs: [], values: [], aims: [] };
	}

	on(moment: Moment, listener: () => void): void {
		this.listeners.set(moment, [...(this.listeners.get(moment) ?? []), listener]);
	}

	select(node: number): void {
		this.selected = node;
		this.selection = this.listNodeLabels()[node];
		this.emit('select');
		this.repose();
	}

	/** To be called after a change to the session's `choice` that needs no new model. */
	choose(): void {
		this.poser?.solve();
		this.emit('choose');
		this.repose();
	}

	/** Shows a tryout in the model's place, until the model is loaded again or this is called without one. */
	present(tryout: Tryout | undefined): void {
		if (tryout !== this.tryout) this.load(tryout);
	}

	setAwaitsTryout(isAwaited: boolean): void {
		this.awaitsTryout = isAwaited;
		this.emit('await');
	}

	repose(): void {
		this.isPoseStale = true;
		this.redraw();
	}

	redraw(): void {
		if (!this.isScheduled) requestAnimationFrame((now) => this.frame(now));
		this.isScheduled = true;
		this.showState();
	}

	/** Shows the page as busy until the work is done. */
	async waitFor<T>(work: Promise<T>): Promise<T> {
		this.pending++;
		this.showState();
		try {
			return await work;
		} finally {
			this.pending--;
			this.redraw();
		}
	}

	/** A fault in one panel is reported, and does not keep the others from their work. */
	private emit(moment: Moment): void {
		for (const listener of this.listeners.get(moment) ?? []) {
			try {
				listener();
			} catch (error) {
				reportError(error);
			}
		}
	}

	private showState(): void {
		const isLoading = this.session.isLoading || this.pending > 0;
		document.body.dataset.state = isLoading ? 'loading' : this.isScheduled ? 'drawing' : 'ready';
	}

	/** If the model cannot be shown, the page goes on without it, so that another can be chosen. */
	private loadModel(): void {
		try {
			this.load(undefined);
		} catch (error) {
			this.session.discardFigures(error);
			this.load(undefined);
		}
	}

	private load(tryout: Tryout | undefined): void {
		const { session, player, viewport } = this;
		const model = session.figures.at(-1);
		const figure = tryout?.figure ?? model;
		const isNewModel = figure !== undefined && session.loadedModel !== this.framedModel;
		this.tryout?.dispose();
		[this.figure, this.tryout] = [figure, tryout];
		this.modelPoser = model && new Poser(model, session.choice);
		// What was chosen is already built into a tryout.
		this.poser = tryout ? new Poser(tryout.figure, new Choice()) : this.modelPoser;
		// The first model keeps what the address chose.
		if (isNewModel && this.framedModel !== null) {
			this.selection = undefined;
			player.choose(undefined);
		}
		if (isNewModel) this.framedModel = session.loadedModel;
		player.take(figure?.model.clips ?? []);
		this.selected = this.selection === undefined ? -1 : this.listNodeLabels().indexOf(this.selection);
		this.poser?.apply(undefined, 0);
		viewport.show(figure, isNewModel);
		this.pose();
		this.emit('load');
		this.repose();
	}

	private listNodeLabels(): string[] {
		return labelEach(this.figure?.model.rig.names ?? []);
	}

	private pose(): void {
		this.poser?.apply(this.player.clip, this.player.time);
	}

	private frame(now: number): void {
		const { player, figure } = this;
		this.seconds = Math.min(LONGEST_FRAME_SECONDS, (now - (this.lastFrame ?? now)) / 1000);
		this.isScheduled = false;
		if (this.isPoseStale && figure) {
			this.isPoseStale = false;
			player.advance(this.seconds);
			this.pose();
			this.emit('pose');
			figure.update();
			this.emit('posed');
			if (player.isPlaying) this.repose();
		}
		this.viewport.prepare(this.seconds);
		this.emit('draw');
		this.viewport.draw();
		this.lastFrame = this.isScheduled ? now : undefined;
		this.showState();
	}
}
