import { Box3, type Matrix4, Vector3 } from 'three';
import { messageOf } from '../../../../extensions/diagnostics/rig-error.js';
import type { Clip } from '../../../../transforms/rig/clip.js';
import type { TryoutRequest } from '../../shared/protocol.js';
import type { PanelCommand } from '../../shared/steps.js';
import type { Details } from '../../shared/tryout.js';
import { call } from '../api.js';
import { button, type Child, element, fill, paragraph } from '../dom.js';
import type { Panel } from '../panels/panel.js';
import type { Figure } from '../scene/figure.js';
import type { Studio } from '../studio.js';
import { Companion } from './companion.js';
import { OptionControls } from './option-controls.js';
import { ProgressLine } from './progress-line.js';
import { Tryout } from './tryout.js';

/** A panel that runs a command when it is opened and whenever an option or a file changes, and shows the result. */
export abstract class TryoutPanel<Command extends PanelCommand> implements Panel {
	protected readonly controls: OptionControls;
	private readonly status = element('div', { role: 'status' });
	private readonly results = element('div');
	/** Stands for the last request, until its result is dropped. */
	private asked?: string;
	private running?: AbortController;
	private hasResult = false;
	/** The model for which the view has been widened to two figures. */
	private widened?: number;
	/** An address that opens at this panel has an orbit which was chosen for it. */
	private keepsOrbit: boolean;

	constructor(
		protected readonly studio: Studio,
		readonly title: string,
		private readonly command: Command,
	) {
		const opened = new URLSearchParams(location.hash.slice(1));
		this.keepsOrbit = opened.get('panel') === title && opened.has('orbit');
		this.controls = new OptionControls(command, () => void this.run());
		this.controls.keepIn(studio.address, title.toLowerCase());
	}

	abstract isUseful(): boolean;

	/** They stay as they are while results come and go, so that nothing that is being typed is lost. */
	protected abstract buildControls(): Child[];

	/** Takes up a result that is now in the picture, and returns what the panel says of it. */
	protected abstract take(tryout: Tryout, details: Details[Command]): Child[] | Promise<Child[]>;

	/** Undoes `take`. */
	protected abstract drop(): void;

	/** What the command needs beside its options. Undefined while something is yet to be chosen. */
	protected inputs(): Pick<TryoutRequest, 'source'> | undefined {
		return {};
	}

	/** It is called when the model is in the picture, so any result has gone. */
	build(): Child[] {
		if (this.hasResult) this.asked = undefined;
		this.clear();
		const controls = this.buildControls();
		void this.run();
		return [...controls, this.status, this.results];
	}

	close(): void {
		this.running?.abort();
		this.asked = undefined;
		this.studio.setAwaitsTryout(false);
		this.clear();
		// The tabs are in the middle of a change, and another load would start a second.
		queueMicrotask(() => {
			this.studio.present(undefined);
			if (this.widened === this.studio.session.loadedModel) this.frame(new Vector3());
			[this.widened, this.keepsOrbit] = [undefined, false];
		});
	}

	/** Puts a second figure beside the result. The view is widened once, and then left to the user. */
	protected addCompanion(tryout: Tryout, placement?: Matrix4, clip?: Clip): Companion {
		const { viewport, session } = this.studio;
		const companion = new Companion(tryout.beside as Figure, tryout.figure, viewport, placement, clip);
		if (this.widened !== session.loadedModel && !this.keepsOrbit) this.frame(companion.way);
		[this.widened, this.keepsOrbit] = [session.loadedModel, false];
		return companion;
	}

	protected async run(): Promise<void> {
		const { studio, command } = this;
		const { session } = studio;
		const inputs = this.inputs();
		const options = this.controls.options;
		const request = inputs && { ...session.wornOutfit, ...studio.posing, ...inputs, command, options };
		const key = JSON.stringify([request, session.listing?.revision]);
		if (key === this.asked) return;
		this.asked = key;
		this.running?.abort();
		studio.setAwaitsTryout(request !== undefined);
		if (request) await studio.waitFor(this.fetch(request));
		else this.stop();
	}

	private async fetch(request: Omit<TryoutRequest, 'ticket'>): Promise<void> {
		const running = new AbortController();
		const progress = new ProgressLine(this.command, () => {
			running.abort();
			this.stop(paragraph('dim', 'The command was cancelled.'), this.retryButton());
		});
		fill(this.status, progress.element);
		this.results.className = 'stale';
		this.running = running;
		try {
			const tryout = await Tryout.load(await call('tryout', { ...request, ticket: progress.ticket }, running.signal));
			if (running.signal.aborted) return tryout.dispose();
			this.clear();
			this.studio.present(tryout);
			this.studio.setAwaitsTryout(false);
			this.hasResult = true;
			const parts = await this.take(tryout, tryout.report.details as Details[Command]);
			if (running.signal.aborted) return;
			fill(this.status);
			fill(this.results, ...parts);
			this.studio.repose();
		} catch (error) {
			if (running.signal.aborted) return;
			this.studio.setAwaitsTryout(true);
			this.stop(paragraph('error', messageOf(error)), this.retryButton());
		} finally {
			progress.stop();
		}
	}

	private retryButton(): Child {
		return button('Run again', () => {
			this.asked = undefined;
			void this.run();
		});
	}

	/** Shows the model again, since an earlier result is not that of the options which stand in the panel. */
	private stop(...message: Child[]): void {
		this.clear();
		fill(this.status, ...message);
		this.studio.present(undefined);
	}

	/** Frames the figure, and its like at the end of `way`. */
	private frame(way: Vector3): void {
		const { bounds, camera } = this.studio.viewport;
		camera.frameNext(new Box3(), bounds.clone().translate(way).union(bounds).translate(camera.shift));
	}

	private clear(): void {
		this.hasResult = false;
		this.drop();
		this.results.className = '';
		fill(this.results);
	}
}
