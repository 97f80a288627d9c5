import { call } from '../api.js';
import { button, element, row } from '../dom.js';

const TICK_MILLISECONDS = 1000;

/** Says that a command is running, for how long, and what it is doing. */
export class ProgressLine {
	readonly element: HTMLElement;
	/** For the request that it tells of. */
	readonly ticket = crypto.randomUUID();
	/** A screen reader is not told each second. */
	private readonly detail = element('span', { className: 'wide dim', ariaHidden: 'true' });
	private readonly start = performance.now();
	private readonly timer = setInterval(() => void this.tick(), TICK_MILLISECONDS);
	private doing = '';

	constructor(command: string, onCancel: () => void) {
		this.element = row(`Running ${command}…`, this.detail, button('Cancel', onCancel, { className: 'small' }));
	}

	stop(): void {
		clearInterval(this.timer);
	}

	private async tick(): Promise<void> {
		this.show();
		// If the server has stopped, the request itself says so.
		const { stage, fraction } = (await call('progress', { ticket: this.ticket }).catch(() => undefined))?.report ?? {};
		this.doing = stage ? `, ${stage}${fraction ? ` ${Math.floor(100 * fraction)}%` : ''}` : '';
		this.show();
	}

	private show(): void {
		this.detail.textContent = `${Math.round((performance.now() - this.start) / 1000)} s${this.doing}`;
	}
}
