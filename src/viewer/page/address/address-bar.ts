import type { Studio } from '../studio.js';

/** Browsers refuse a page that rewrites its address much more often. */
const WRITE_MILLISECONDS = 300;

/** Restores the choices from the browser's address once the files are listed, and from then on writes them to it. */
export function followAddressBar(studio: Studio): void {
	const { address, session } = studio;
	let isResting = false;
	let isDue = false;
	const write = () => {
		isDue = isResting;
		if (isResting || !session.listing) return;
		const hash = `#${address.fragment}`;
		if (hash === (location.hash || '#')) return;
		history.replaceState(null, '', hash);
		isResting = true;
		setTimeout(() => {
			isResting = false;
			if (isDue) write();
		}, WRITE_MILLISECONDS);
	};
	session.addEventListener('listed', () => address.restore(location.hash.slice(1)), { once: true });
	// Every choice either leads to a new picture or is made in a form control.
	studio.on('draw', write);
	addEventListener('change', write);
	// Only the user causes this, by entering another address of this page.
	addEventListener('hashchange', () => location.reload());
}
