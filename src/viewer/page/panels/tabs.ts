import { button, byId, fill } from '../dom.js';
import type { Studio } from '../studio.js';
import type { Panel } from './panel.js';

/** Shows one panel at a time, and passes the studio's moments on to it. */
export class Tabs {
	active?: Panel;
	/** The title of the one that the user opened, which comes back with a model that has a use for it. */
	private wanted?: string;
	private panels: readonly Panel[] = [];

	constructor(private readonly studio: Studio) {
		// A tryout is the open panel's own doing, and the other panels are still those of the model.
		studio.on('load', () => studio.tryout || this.rebuild());
		for (const moment of ['choose', 'select'] as const) studio.on(moment, () => this.active?.refresh?.());
		studio.on('posed', () => this.active?.posed?.());
		studio.address.keep('panel', {
			save: () => this.wanted,
			restore: (title) => {
				this.wanted = title;
			},
		});
	}

	add(...panels: Panel[]): void {
		this.panels = [...this.panels, ...panels];
	}

	rebuild(): void {
		const useful = this.panels.filter((panel) => panel.isUseful());
		try {
			this.show(useful.find((panel) => panel.title === this.wanted) ?? useful[0]);
		} finally {
			// A panel that throws can still be left for another.
			fill(byId('tabs'), ...useful.map((panel) => this.tabOf(panel, useful)));
		}
	}

	private show(panel: Panel | undefined): void {
		const { studio } = this;
		if (panel !== this.active) this.active?.close?.();
		this.active = panel;
		studio.figure?.paint();
		fill(byId('legend'));
		fill(byId('panel'), ...(panel?.build() ?? []));
		byId('panel').ariaLabel = panel?.title ?? null;
		panel?.refresh?.();
		studio.repose();
	}

	private open(panel: Panel): void {
		if (panel === this.active && this.studio.tryout) return;
		this.wanted = panel.title;
		byId('panel').scrollTop = 0;
		this.rebuild();
		byId('tabs').querySelector<HTMLElement>('[aria-selected="true"]')?.focus();
	}

	private tabOf(panel: Panel, all: readonly Panel[]): HTMLElement {
		const isOpen = panel === this.active;
		return button(panel.title, () => this.open(panel), {
			role: 'tab',
			ariaSelected: String(isOpen),
			tabIndex: isOpen ? 0 : -1,
			onkeydown: (event) => {
				const step = { ArrowLeft: all.length - 1, ArrowRight: 1 }[event.key];
				if (step && !event.defaultPrevented) this.open(all[(all.indexOf(panel) + step) % all.length]);
			},
		});
	}
}
