import { messageOf } from '../../../../extensions/diagnostics/rig-error.js';
import { pluralize } from '../../../../extensions/util/text.js';
import type { Transcript } from '../../shared/protocol.js';
import { commandLine, withPosing } from '../../shared/steps.js';
import { call } from '../api.js';
import { LIMITS } from '../choice.js';
import { button, byId, type Child, checkbox, dropdown, element, fill, labelled, paragraph, row } from '../dom.js';
import type { Studio } from '../studio.js';

const LIMIT_CHOICES = LIMITS.map((most) => [most, most ? `At most ${most}` : 'No limit'] as const);
/** Long enough for any browser to have begun the download. */
const KEEP_BLOB_MILLISECONDS = 60_000;

function download(bytes: Uint8Array<ArrayBuffer>, name: string): void {
	const href = URL.createObjectURL(new Blob([bytes], { type: 'model/gltf-binary' }));
	element('a', { href, download: name }).click();
	setTimeout(() => URL.revokeObjectURL(href), KEEP_BLOB_MILLISECONDS);
}

/** The export, the command line that gives the same file, and what that command says. */
export class ExportBar {
	private readonly command = element('pre', { tabIndex: 0, ariaLabel: 'Command line', role: 'group' });
	private readonly status = element('span', { className: 'wide dim', role: 'status' });
	private readonly failure = paragraph('error');
	private readonly report = element('details');
	private readonly options = element('details');
	private readonly exportButton = element(
		'button',
		// The second click of a double click may come when a small export is already done.
		{
			type: 'button',
			className: 'primary',
			name: 'Export GLB',
			onclick: ({ detail }) => detail < 2 && this.exportOnce(),
		},
		'Export GLB',
	);
	private isExporting = false;

	constructor(private readonly studio: Studio) {
		studio.on('load', () => this.build());
		studio.on('choose', () => this.showCommand());
	}

	private build(): void {
		const { session, figure } = this.studio;
		const { shown, choice } = session;
		if (!shown || !figure) {
			fill(byId('export'));
			return;
		}
		const limit = dropdown<number | undefined>('Influences', LIMIT_CHOICES, choice.limit, (chosen) => {
			choice.limit = chosen;
			void session.reload();
		});
		const raw = checkbox("Show the files without build's changes", session.isRaw, (isRaw) => {
			session.isRaw = isRaw;
			void session.reload();
		});
		const focused = document.activeElement?.getAttribute('name');
		fill(this.options, element('summary', {}, 'Options'), figure.model.joints.size > 0 && labelled(limit), raw.row);
		const buttons = [this.exportButton, button('Copy command', () => void this.copy())];
		const parts = [row(...buttons, this.status), this.failure, this.command, this.options, this.report];
		fill(byId('export'), ...parts);
		for (const control of [limit, raw.input]) if (control.name === focused) control.focus();
		this.showCommand();
		this.showReport(shown, figure.notes);
	}

	private showCommand(): void {
		const { session, poser } = this.studio;
		if (!session.shown || !session.listing || !poser) return;
		const line = commandLine(withPosing(session.shown.steps, poser.posing), session.listing.shell);
		// Each word is a box, so that a line never breaks at the dash of an option.
		fill(this.command, ...line.split(/(\s+)/).map((part) => (part.trim() ? element('span', {}, part) : part)));
		this.status.textContent = '';
		this.failure.textContent = '';
	}

	private showReport({ warnings, summary }: Transcript, notes: readonly string[] = []): void {
		const all = [...warnings, ...notes];
		const items = (className: string, lines: string[]): Child[] =>
			lines.map((line) => element('li', { className }, line));
		fill(
			this.report,
			element('summary', { className: all.length > 0 ? 'warning' : '' }, `Report: ${pluralize(all.length, 'warning')}`),
			element('ul', {}, ...items('warning', all), ...items('dim', summary)),
		);
	}

	private async copy(): Promise<void> {
		getSelection()?.selectAllChildren(this.command);
		this.status.textContent = await navigator.clipboard.writeText(this.command.textContent).then(
			() => 'Copied.',
			() => 'Selected.',
		);
	}

	private async exportOnce(): Promise<void> {
		if (this.isExporting) return;
		this.isExporting = true;
		await this.studio.waitFor(this.export());
		this.isExporting = false;
	}

	private async export(): Promise<void> {
		const { session, poser, figure } = this.studio;
		if (!session.shown || !poser || session.loadedModel !== session.model) return;
		// What could not be put on is not in the picture or the command line, so it is not exported.
		const failed = session.shown.wardrobe.filter(({ error }) => error).map(({ id }) => [id, false]);
		const switched = { ...session.outfit.switched, ...Object.fromEntries(failed) };
		this.status.textContent = 'Building…';
		try {
			const { report, models } = await call('export', { ...session.outfit, switched, ...poser.posing });
			this.showReport(report, figure?.notes);
			if (report.error) throw new Error(report.error);
			download(models[0], report.steps[0].output.replace(/^\.[/\\]/, ''));
			this.status.textContent = `${Math.ceil(models[0].length / 1e3).toLocaleString('en')} kB`;
			this.failure.textContent = '';
		} catch (error) {
			this.status.textContent = '';
			this.failure.textContent = messageOf(error);
		}
	}
}
