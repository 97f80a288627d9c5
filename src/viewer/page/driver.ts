import { messageOf } from '../../../extensions/diagnostics/rig-error.js';
import type { Simulation } from '../physics/simulation.js';
import { byId, type Child, fill, paragraph } from './dom.js';
import { isOn } from './focus.js';
import { ARROWS, isTyping } from './keys.js';
import type { Figure } from './scene/figure.js';
import type { Studio } from './studio.js';

interface Run {
	figure: Figure;
	simulation: Simulation;
	/** Indices into the rig. */
	moving: Set<number>;
	/** The stage values that the bodies were made for. */
	stages: string;
}

/** Runs a scene's physics in place of its pose, and drives its vehicle with the arrow keys. */
export class Driver {
	state: 'stopped' | 'running' | 'paused' = 'stopped';
	private run?: Run;
	private isStarting = false;
	/** Why the last run ended, if the user did not end it. */
	private notice?: string;
	private readonly held = new Set<string>();

	constructor(private readonly studio: Studio) {
		let model: number | undefined;
		studio.on('load', () => {
			if (model !== studio.session.loadedModel) this.reset();
			else if (this.run && this.run.figure !== studio.figure) this.restart('The model changed');
			model = studio.session.loadedModel;
		});
		studio.on('pose', () => {
			if (this.run && this.run.stages !== this.stages) this.restart('A stage moved');
			if (this.run) this.step(this.run);
		});
		addEventListener('keydown', (event) => this.takeArrow(event), { capture: true });
		addEventListener('keyup', ({ key }) => this.held.delete(key));
		addEventListener('blur', () => this.held.clear());
		addEventListener(
			'click',
			(event) => isOn(event, '[type="range"], .handle') && event.detail > 0 && this.takeFocus(),
		);
	}

	private get stages(): string {
		return [...(this.studio.poser?.values.values() ?? [])].join();
	}

	/** Starts, pauses or resumes. */
	toggle(): void {
		this.notice = undefined;
		this.enter(this.state === 'running' ? 'paused' : 'running');
		this.takeFocus();
	}

	reset(): void {
		this.notice = undefined;
		this.discard();
		this.enter('stopped');
	}

	/** The bodies cannot be changed once they move, so a run begins again. */
	private restart(cause: string): void {
		const goesOn = this.state === 'running' && this.studio.figure?.hasPhysics;
		this.notice = `${cause}, so the physics ${goesOn ? 'started again' : 'was reset'}.`;
		this.discard();
		this.enter(goesOn ? 'running' : 'stopped');
	}

	private discard(): void {
		this.run?.simulation.dispose();
		this.run = undefined;
		this.studio.viewport.camera.chase(-1);
	}

	private enter(state: Driver['state']): void {
		this.state = state;
		fill(byId('caption'), ...this.describe());
		if (state === 'running' && !this.run && !this.isStarting) void this.studio.waitFor(this.start());
		this.studio.repose();
	}

	/** A slider with the focus would take the arrow keys. */
	private takeFocus(): void {
		if (this.state === 'running') this.studio.viewport.canvas.focus({ preventScroll: true });
	}

	private takeArrow(event: KeyboardEvent): void {
		if (!this.run?.simulation.vehicle || !(event.key in ARROWS)) return;
		if (isTyping(event) || isOn(event, 'input') || event.shiftKey || event.altKey) return;
		// In a pause the arrows orbit, unless that would leave the file's camera, or the key is still down from driving.
		const isDriving = this.state === 'running' || this.held.has(event.key);
		if (!isDriving && !(this.studio.viewport.camera.through >= 0 && isOn(event, 'body, canvas'))) return;
		event.preventDefault();
		this.held.add(event.key);
	}

	private async start(): Promise<void> {
		this.isStarting = true;
		try {
			const run = await this.createRun();
			this.isStarting = false;
			// The user or a reload may have come first, while the engine loaded.
			if (run && run.figure === this.studio.figure && this.state !== 'stopped') {
				const { vehicle } = run.simulation;
				this.run = run;
				this.studio.viewport.camera.chase(vehicle ? run.figure.model.rig.indexOf(vehicle) : -1);
			} else run?.simulation.dispose();
			this.enter(run ? this.state : 'stopped');
		} catch (error) {
			this.isStarting = false;
			this.fail(error);
		}
	}

	private async createRun(): Promise<Run | undefined> {
		const { startSimulation } = await import('../physics/simulation.js');
		const { stages } = this;
		const { figure, poser } = this.studio;
		if (!figure?.hasPhysics || !poser) return undefined;
		// It starts from the initial values, so for that moment they are the chosen ones.
		const initial = [...poser.values.keys()].map((stage) => [stage, stage.getInitialValue()] as const);
		for (const [stage, value] of poser.values) stage.setInitialValue(value);
		const simulation = await startSimulation(figure.document).finally(() => {
			for (const [stage, value] of initial) stage.setInitialValue(value);
		});
		const moving = new Set(simulation.moving.map((node) => figure.model.rig.indexOf(node)));
		return { figure, simulation, moving, stages };
	}

	private step({ figure, simulation, moving }: Run): void {
		const { studio, held } = this;
		const axis = (plus: string, minus: string) => Number(held.has(plus)) - Number(held.has(minus));
		const controls = { throttle: axis('ArrowUp', 'ArrowDown'), steer: axis('ArrowRight', 'ArrowLeft') };
		try {
			if (this.state === 'running') simulation.advance(studio.seconds, controls);
		} catch (error) {
			this.fail(error);
			return;
		}
		for (const [index, node] of figure.model.rig.nodes.entries()) {
			if (moving.has(index)) simulation.worldMatrixOf(node, figure.pose.world(index));
			else figure.pose.updateWorld(index, studio.poser?.offsets.get(index));
		}
		if (this.state === 'running') studio.repose();
	}

	private describe(): Child[] {
		const { vehicle, warnings = [] } = this.run?.simulation ?? {};
		const hint = this.state === 'paused' ? 'The physics is paused.' : vehicle && 'The arrow keys drive.';
		return [hint, ...[this.notice, ...warnings].map((warning) => warning && paragraph('warning', warning))];
	}

	private fail(error: unknown): void {
		this.reset();
		fill(byId('caption'), paragraph('error', `The physics cannot run: ${messageOf(error)}`));
	}
}
