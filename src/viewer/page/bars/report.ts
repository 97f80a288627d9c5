import { messageOf } from '../../../../extensions/diagnostics/rig-error.js';
import { pluralize } from '../../../../extensions/util/text.js';
import type { Transcript } from '../../shared/protocol.js';
import { type Child, element, fill } from '../dom.js';
import type { Studio } from '../studio.js';

const listItems = (className: string, lines: readonly string[]): Child[] =>
	lines.map((line) => element('li', { className }, line));

/** What the command line of the export prints, and what the picture leaves out. */
export class Report {
	readonly element = element('details', { ontoggle: () => this.catchUp() });
	private readonly title = this.element.appendChild(element('summary'));
	private readonly list = this.element.appendChild(element('ul'));
	/** Runs a command line that has changed since the report was made. */
	private run?: () => Promise<Transcript>;
	private isRunning = false;

	constructor(private readonly studio: Studio) {}

	show({ warnings, summary, error }: Transcript): void {
		const all = [...warnings, ...(this.studio.figure?.notes ?? [])];
		this.run = undefined;
		this.title.className = error ? 'error' : all.length > 0 ? 'warning' : '';
		this.title.textContent = `Report: ${error ? 'an error, ' : ''}${pluralize(all.length, 'warning')}`;
		fill(
			this.list,
			...listItems('error', error ? [error] : []),
			...listItems('warning', all),
			...listItems('dim', summary),
		);
	}

	/** A build for each move of a slider would be too slow, so `run` is called only while the report is open. */
	outdate(run: () => Promise<Transcript>): void {
		this.run = run;
		this.title.className = '';
		this.title.textContent = 'Report';
		fill(this.list, ...listItems('dim', ['Running the command…']));
		void this.catchUp();
	}

	private async catchUp(): Promise<void> {
		if (this.isRunning) return;
		this.isRunning = true;
		while (this.run && this.element.open) {
			const { run } = this;
			const failed = (error: unknown) => ({ summary: [], warnings: [], error: messageOf(error) });
			const transcript = await this.studio.waitFor(run().catch(failed));
			if (this.run === run) this.show(transcript);
		}
		this.isRunning = false;
	}
}
