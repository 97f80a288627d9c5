import { flagOf } from '../../../messages/spelling.js';
import { PANEL_OPTIONS, type PanelCommand, type PanelOptions } from '../../shared/steps.js';
import type { Address } from '../address/address.js';
import { checkbox, dropdown, element, labelled } from '../dom.js';

type Name = keyof PanelOptions;

/** The options of a panel's command, and a control for each. The command judges their values, in its own words. */
export class OptionControls {
	/** Those that are not at their defaults. */
	readonly options: PanelOptions = {};

	constructor(
		private readonly command: PanelCommand,
		private readonly onChange: () => void,
	) {}

	/** Each is kept as `FLAG=JSON`. */
	keepIn(address: Address, key: string): void {
		const given = () => Object.entries(this.options).filter(([, value]) => value !== undefined);
		address.keep(key, {
			save: () => given().map(([name, value]) => `${flagOf(name)}=${JSON.stringify(value)}`),
			restore: (...texts) => {
				for (const text of texts) {
					const name = PANEL_OPTIONS[this.command].find((each) => text.startsWith(`${flagOf(each)}=`));
					try {
						if (name) this.options[name] = JSON.parse(text.slice(text.indexOf('=') + 1));
					} catch {
						// A value that was mistyped leaves the default, as elsewhere in the address.
					}
				}
			},
		});
	}

	set<Each extends Name>(name: Each, value: PanelOptions[Each]): void {
		this.options[name] = value;
		this.onChange();
	}

	switch(name: 'lockFeet' | 'lockHands' | 'atlas', text: string): HTMLElement {
		const { row } = checkbox(text, this.options[name] === true, (isOn) => this.set(name, isOn || undefined));
		return Object.assign(row, { title: `--${flagOf(name)}` });
	}

	/** The first choice is the default. */
	choice<Each extends Name>(name: Each, label: string, choices: [PanelOptions[Each], string][]): HTMLElement {
		const select = dropdown(label, choices, this.options[name], (value) => this.set(name, value));
		return Object.assign(labelled(select), { title: `--${flagOf(name)}` });
	}

	/** An empty field stands for the default, which `placeholder` names. */
	number(
		name: 'floor' | 'maxDeviation' | 'maxJoints' | 'triangles' | 'textureSize',
		label: string,
		placeholder: string,
	) {
		const input = element('input', {
			type: 'number',
			step: 'any',
			name: label,
			ariaLabel: label,
			placeholder,
			value: String(this.options[name] ?? ''),
			onchange: () => {
				if (!Number.isFinite(input.valueAsNumber)) input.value = '';
				this.set(name, input.value ? input.valueAsNumber : undefined);
			},
		});
		return Object.assign(labelled(input), { title: `--${flagOf(name)}` });
	}
}
