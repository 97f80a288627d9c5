// The few controls that the panels are made of. A string is only ever set as text, and never parsed as HTML.

export type Child = Node | string | false | null | undefined;

const present = (children: readonly Child[]) => children.filter((child): child is Node | string => Boolean(child));

export function byId(id: string): HTMLElement {
	return document.getElementById(id) as HTMLElement;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
	tag: Tag,
	properties: Partial<Omit<HTMLElementTagNameMap[Tag], 'innerHTML' | 'outerHTML'>> = {},
	...children: Child[]
): HTMLElementTagNameMap[Tag] {
	const made = Object.assign(document.createElement(tag), properties);
	made.append(...present(children));
	return made;
}

/** Replaces the children. The focus stays on the control of the same `name`, so that the keyboard keeps its place. */
export function fill(parent: HTMLElement, ...children: Child[]): void {
	const focused = parent.contains(document.activeElement) && document.activeElement?.getAttribute('name');
	const { scrollTop } = parent;
	parent.replaceChildren(...present(children));
	parent.scrollTop = scrollTop;
	if (focused) parent.querySelector<HTMLElement>(`[name="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

export const heading = (...children: Child[]) => element('h2', {}, ...children);
export const paragraph = (className: string, ...children: Child[]) => element('p', { className }, ...children);
export const row = (...children: Child[]) => element('div', { className: 'row' }, ...children);

export function button(text: string, onclick: () => void, more: Partial<HTMLButtonElement> = {}): HTMLButtonElement {
	return element('button', { type: 'button', name: text, onclick, ...more }, text);
}

export function checkbox(text: string, checked: boolean, onChange: (checked: boolean) => void, name = text) {
	const input = element('input', { type: 'checkbox', name, checked, onchange: () => onChange(input.checked) });
	return { input, row: element('label', { className: 'row' }, input, element('span', { className: 'wide' }, text)) };
}

export function dropdown<T>(
	label: string,
	choices: readonly (readonly [value: T, text: string])[],
	chosen: T,
	onChange: (value: T) => void,
): HTMLSelectElement {
	const options = choices.map(([value, text]) => element('option', { selected: value === chosen }, text));
	const onchange = () => onChange(choices[select.selectedIndex][0]);
	const select = element('select', { name: label, ariaLabel: label, onchange }, ...options);
	return select;
}

/** A control with its label before it. */
export function labelled(control: HTMLElement): HTMLElement {
	return element('label', { className: 'row' }, element('span', { className: 'name' }, control.ariaLabel), control);
}

/** To a power of ten that is about a thousandth of the span, so that a dragged value reads well in a command line. */
export function roundWithin(value: number, span: number): number {
	const digits = Math.max(0, Math.min(20, 2 - Math.floor(Math.log10(span))));
	return Number(value.toFixed(digits)) + 0;
}

/** A field that is left empty, or with no number in it, shows its last value again. */
export function numberField(label: string, onChange: (value: number) => void): HTMLInputElement {
	const onchange = () => {
		if (Number.isFinite(input.valueAsNumber)) onChange(input.valueAsNumber);
		else input.value = input.dataset.shown ?? '';
	};
	const input = element('input', { type: 'number', step: 'any', name: label, ariaLabel: label, onchange });
	return input;
}

/** Leaves the field alone while its value stands, so that a playing clip does not wipe what is being typed. */
export function showNumber(field: HTMLInputElement, value: number): void {
	const text = String(Number(value.toPrecision(5)));
	if (field.dataset.shown !== text || document.activeElement !== field) field.value = text;
	field.dataset.shown = text;
}

export interface SliderOptions {
	text: string;
	/** Its name for a screen reader, which no other slider has. */
	label: string;
	least: number;
	most: number;
	unit?: string;
	/** A typed value may lie outside the slider's range. */
	onChange(value: number): void;
}

export interface Slider {
	row: HTMLElement;
	show(value: number): void;
}

export function slider({ text, label, least, most, unit, onChange }: SliderOptions): Slider {
	const range = element('input', {
		type: 'range',
		name: label,
		ariaLabel: label,
		min: String(least),
		max: String(most),
		step: 'any',
		disabled: !(least < most),
		oninput() {
			const value = range.valueAsNumber;
			onChange(value <= least || value >= most ? value : roundWithin(value, most - least));
		},
	});
	const field = numberField(`${label} value`, (value) => {
		delete field.dataset.shown;
		onChange(value);
	});
	const title = `${label}: ${least} to ${most}`;
	const parts = [element('label', { title }, text), range, field, element('span', { className: 'dim' }, unit)];
	return {
		row: element('div', { className: 'slider' }, ...parts),
		show(value) {
			range.value = String(value);
			showNumber(field, value);
		},
	};
}
