import { messageOf } from '../../../../extensions/diagnostics/rig-error.js';
import type { Answer } from '../../shared/protocol.js';
import { commandLine, withPosing } from '../../shared/steps.js';
import { call } from '../api.js';
import { LIMITS } from '../choice.js';
import { button, byId, checkbox, dropdown, element, fill, labelled, paragraph, row } from '../dom.js';
import type { Studio } from '../studio.js';
import { Report } from './report.js';

const LIMIT_CHOICES = LIMITS.map((most) => [most, most ? `At most ${most}` : 'No limit'] as const);
/** Long enough for any browser to have begun the download. */
const KEEP_BLOB_MILLISECONDS = 60_000;

function download(bytes: Uint8Array<ArrayBuffer>, name: string): void {
	const href = URL.createObjectURL(new Blob([bytes], { type: 'model/gltf-binary' }));
	element('a', { href, download: name }).click();
	setTimeout(() => URL.revokeObjectURL(href), KEEP_BLOB_MILLISECONDS);
}

/** The export, the command line that gives the same file, and what that command says. A tryout's take their place. */
export class ExportBar {
	private readonly command = element('pre', { tabIndex: 0, ariaLabel: 'Command line', role: 'group' });
	private readonly status = element('span', { className: 'wide dim', role: 'status' });
	private readonly failure = paragraph('error');
	private readonly report: Report;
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
		this.report = new Report(studio);
		studio.on('load', () => this.build());
		studio.on('choose', () => this.showCommand());
		// Otherwise it would give an earlier result, or the model without the panel's command.
		studio.on('await', () => {
			this.exportButton.disabled = studio.awaitsTryout;
			this.exportButton.title = studio.awaitsTryout ? "The open panel's command has no result to export." : '';
		});
	}

	private build(): void {
		const { session, figure, tryout } = this.studio;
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
		fill(
			this.options,
			element('summary', {}, 'Options'),
			figure.model.joints.size > 0 && labelled(limit),
			!tryout && raw.row,
		);
		const buttons = [(!tryout || tryout.output) && this.exportButton, button('Copy command', () => void this.copy())];
		const parts = [row(...buttons, this.status), this.failure, this.command, this.options, this.report.element];
		fill(byId('export'), ...parts);
		for (const control of [limit, raw.input]) if (control.name === focused) control.focus();
		this.showCommand();
	}

	private showCommand(): void {
		const { session, posing, tryout } = this.studio;
		if (!session.shown || !session.listing) return;
		const line = commandLine(tryout?.report.steps ?? withPosing(session.shown.steps, posing), session.listing.shell);
		// Each word is a box, so that a line never breaks at the dash of an option.
		fill(this.command, ...line.split(/(\s+)/).map((part) => (part.trim() ? element('span', {}, part) : part)));
		// A tryout's own command comes last.
		this.command.scrollTop = tryout ? this.command.scrollHeight : 0;
		this.status.textContent = '';
		this.failure.textContent = '';
		if (tryout || Object.values(posing).every(({ length }) => length === 0))
			this.report.show(tryout?.report ?? session.shown);
		else this.report.outdate(async () => (await this.runExport()).report);
	}

	private runExport(): Promise<Answer<'export'>> {
		return call('export', { ...this.studio.session.wornOutfit, ...this.studio.posing });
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
		const { session, tryout } = this.studio;
		if (!session.shown || session.loadedModel !== session.model) return;
		this.status.textContent = 'Building…';
		try {
			const { report, models } = tryout?.output
				? { report: tryout.report, models: [tryout.output] }
				: await this.runExport();
			this.report.show(report);
			if (report.error) throw new Error(report.error);
			const name = report.steps.findLast(({ output }) => output)?.output ?? '';
			download(models[0], name.replace(/^\.[/\\]/, ''));
			this.status.textContent = `${Math.ceil(models[0].length / 1e3).toLocaleString('en')} kB`;
			this.failure.textContent = '';
		} catch (error) {
			this.status.textContent = '';
			this.failure.textContent = messageOf(error);
		}
	}
}
