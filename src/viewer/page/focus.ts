// A list or a button keeps the focus once it has been used, and with it the arrow keys, Space and the letters. After a
// choice with the pointer, the user means those for the picture. One who works by keyboard keeps their place.

const DROP_DOWN = 'select:not([size])';

export function isOn({ target }: Event, selector: string): boolean {
	return target instanceof Element && target.matches(selector);
}

/** Gives the focus back to the picture after a choice with the pointer, and on Escape. */
export function returnFocusTo(picture: HTMLElement): void {
	let isKeyed = false;
	const giveBack = () => picture.focus({ preventScroll: true });
	addEventListener('keydown', (event) => {
		// The keys of an open list do not reach the page.
		isKeyed = isOn(event, DROP_DOWN) || event.key === 'Tab';
		if (event.key === 'Escape' && isOn(event, DROP_DOWN)) giveBack();
	});
	addEventListener('pointerdown', () => {
		isKeyed = false;
	});
	addEventListener('change', (event) => !isKeyed && isOn(event, DROP_DOWN) && giveBack());
	// A click that comes from a key has no count.
	addEventListener(
		'click',
		(event) => event.detail > 0 && isOn(event, ':is(#toolbar, #transport) button') && giveBack(),
	);
}
