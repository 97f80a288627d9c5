import type { Clip } from '../../../../transforms/rig/clip.js';
import { button, byId, dropdown, element, fill } from '../dom.js';
import { SPEEDS } from '../player.js';
import type { Studio } from '../studio.js';

const SPEED_CHOICES = SPEEDS.map((speed) => [speed, `${speed}×`] as const);

/** The clips, with play, scrub and speed. */
export function addTransport(studio: Studio): void {
	const { player } = studio;
	const change = (action: () => void) => {
		action();
		studio.repose();
	};
	const play = button('Play', () => change(() => player.toggle()), { title: 'Space' });
	const clock = element('output', { className: 'dim', ariaLive: 'off' });
	const scrubber = element('input', {
		type: 'range',
		name: 'Time',
		ariaLabel: 'Time',
		min: '0',
		value: '0',
		step: 'any',
		oninput: () => change(() => player.scrub(scrubber.valueAsNumber)),
	});
	let clips: HTMLSelectElement | undefined;

	const showClip = () => {
		const { clip, awaited } = player;
		const index = awaited ? player.clips.length + 1 : player.clips.indexOf(clip as Clip) + 1;
		if (clips && clips.selectedIndex !== index) clips.selectedIndex = index;
	};
	// The bar is there even without clips, so that the picture keeps its size from one load to the next.
	const build = () => {
		const named = player.clips.map((clip, index) => [clip, clip.name || `Clip ${index}`] as const);
		const speed = dropdown('Speed', SPEED_CHOICES, player.speed, (chosen) => {
			player.speed = chosen;
		});
		const rest = [undefined, named.length > 0 ? 'Rest pose' : 'No clips'] as const;
		clips = dropdown('Clip', [rest, ...named], player.clip, (clip) => change(() => player.choose(clip)));
		if (player.awaited) clips.append(element('option', { disabled: true }, `Missing: ${player.awaited.label}`));
		for (const control of [clips, play, scrubber, speed]) control.disabled = named.length === 0;
		showClip();
		fill(byId('transport'), clips, play, scrubber, clock, speed);
	};
	build();
	studio.on('load', build);
	studio.on('posed', () => {
		const { clip, time, isPlaying } = player;
		const duration = (clip ?? player.clips[0])?.duration ?? 0;
		showClip();
		const action = isPlaying ? 'Pause' : 'Play';
		if (play.textContent !== action) play.textContent = action;
		Object.assign(scrubber, { max: String(duration), value: String(time) });
		clock.textContent = `${time.toFixed(2)} / ${duration.toFixed(2)} s`;
	});
}
