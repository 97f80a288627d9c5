// The keys that work anywhere in the page, unless the focused control has its own use for them.
import { isOn, returnFocusTo } from './focus.js';
import type { Studio } from './studio.js';

const ORBIT_RADIANS = Math.PI / 24;
const PAN_PIXELS = 30;
const ZOOM = 0.85;
const FRAME_SECONDS = 1 / 30;

export const ARROWS: Record<string, [right: number, down: number]> = {
	ArrowLeft: [-1, 0],
	ArrowRight: [1, 0],
	ArrowUp: [0, -1],
	ArrowDown: [0, 1],
};

export function isTyping(event: KeyboardEvent): boolean {
	return isOn(event, 'select, input[type="number"], input[type="search"]');
}

/** `buttons` are pressed by their key, while they are in the page. */
export function addKeys(studio: Studio, buttons: Record<string, HTMLButtonElement>): void {
	const { player, viewport } = studio;
	const { controls } = viewport.camera;
	const actions: Record<string, () => void> = {
		'+': () => controls.dollyIn(ZOOM),
		'=': () => controls.dollyIn(ZOOM),
		'-': () => controls.dollyOut(ZOOM),
		',': () => player.scrub(player.time - FRAME_SECONDS),
		'.': () => player.scrub(player.time + FRAME_SECONDS),
		Escape: () => studio.select(-1),
	};
	const actionOf = (event: KeyboardEvent): (() => void) | undefined => {
		const { key, shiftKey } = event;
		const isFree = isOn(event, 'body, canvas');
		if (key === ' ') return isFree || isOn(event, '[type="range"]') ? () => player.toggle() : undefined;
		if (isFree && key in ARROWS) {
			const [right, down] = ARROWS[key];
			if (shiftKey) return () => controls.pan(right * PAN_PIXELS, down * PAN_PIXELS);
			return () => (right ? controls.rotateLeft(right * ORBIT_RADIANS) : controls.rotateUp(down * ORBIT_RADIANS));
		}
		const keyed = buttons[key.toLowerCase()];
		return keyed?.isConnected ? () => keyed.click() : actions[key];
	};
	returnFocusTo(viewport.canvas);
	addEventListener('keydown', (event) => {
		if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || isTyping(event)) return;
		const action = actionOf(event);
		if (!action) return;
		event.preventDefault();
		action();
		studio.repose();
	});
}
