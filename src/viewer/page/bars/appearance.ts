import { pluralize } from '../../../../extensions/util/text.js';
import { button, dropdown } from '../dom.js';
import type { Appearance, Figure } from '../scene/figure.js';
import type { Studio } from '../studio.js';

/** The choice of a material variant, a level of detail and the file's lights. None of them changes the export. */
export class AppearanceControls {
	/** It goes by the variant's name, so it outlasts a reload, and serves every model that has a use for it. */
	private readonly chosen: Appearance = { level: 0 };

	/** To be made before the panels, which read the figure's surfaces. `onChange` is called when those have changed. */
	constructor(
		private readonly studio: Studio,
		private readonly onChange: () => void,
	) {
		const { chosen } = this;
		studio.on('load', () => this.apply());
		studio.address.keep('variant', {
			save: () => chosen.variant,
			restore: (variant) => Object.assign(chosen, { variant }),
		});
		studio.address.keep('level', {
			save: () => (chosen.level > 0 ? String(chosen.level) : undefined),
			restore: (text) => Object.assign(chosen, { level: /^\d+$/.test(text) ? Number(text) : 0 }),
		});
		studio.address.keepField('lights', chosen, 'isLit', [undefined, true, false]);
	}

	/** Adds the controls that the figure has a use for. */
	appendTo(bar: HTMLElement): void {
		const { figure } = this.studio;
		const controls = figure ? [this.variantList(figure), this.levelList(figure), this.lightSwitch(figure)] : [];
		bar.append(...controls.filter((control) => control !== undefined));
	}

	private variantList({ variants }: Figure): HTMLElement | undefined {
		if (variants.length === 0) return undefined;
		const choices = [[undefined, 'Default materials'] as const, ...variants.map((name) => [name, name] as const)];
		return dropdown<string | undefined>('Variant', choices, this.chosen.variant, (variant) => this.choose({ variant }));
	}

	private levelList(figure: Figure): HTMLElement | undefined {
		const counts = figure.countLevels();
		if (counts.length === 1) return undefined;
		const choices = counts.map((count, level) => [level, `Level ${level}: ${pluralize(count, 'triangle')}`] as const);
		const shown = Math.min(this.chosen.level, counts.length - 1);
		return dropdown('Level of detail', choices, shown, (level) => this.choose({ level }));
	}

	private lightSwitch({ lamps }: Figure): HTMLElement | undefined {
		if (lamps.count === 0) return undefined;
		const toggle = () => {
			this.choose({ isLit: !lamps.group.visible });
			control.ariaPressed = String(lamps.group.visible);
		};
		const control = button("File's lights", toggle, { ariaPressed: String(lamps.group.visible) });
		return control;
	}

	private choose(change: Partial<Appearance>): void {
		Object.assign(this.chosen, change);
		this.apply();
		this.onChange();
	}

	private apply(): void {
		const { session, figure, tryout, viewport } = this.studio;
		for (const each of [...session.figures, tryout?.figure, tryout?.beside]) each?.appear(this.chosen);
		viewport.dimLight(figure?.lamps.group.visible ?? false);
	}
}
