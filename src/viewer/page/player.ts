import type { Clip } from '../../../transforms/rig/clip.js';
import { type Address, parseNumbers } from './address/address.js';
import { labelEach } from './address/labels.js';

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4];

/** A place in a clip, which outlasts the clip. */
interface Bookmark {
	label: string;
	time: number;
	isPlaying: boolean;
}

/** Which clip is shown, and where in it. Without a clip, the pose is the rest pose. */
export class Player {
	clips: readonly Clip[] = [];
	/** One for each of the clips. */
	labels: string[] = [];
	clip?: Clip;
	time = 0;
	speed = 1;
	isPlaying = false;
	/** The chosen clip, while the model lacks it, as when its file is broken. Another choice replaces it. */
	awaited?: Bookmark;

	private get bookmark(): Bookmark | undefined {
		const { clip, time, isPlaying } = this;
		return clip ? { label: this.labels[this.clips.indexOf(clip)], time, isPlaying } : this.awaited;
	}

	keepIn(address: Address): void {
		address.keep('clip', {
			save: () => this.bookmark?.label,
			restore: (label) => {
				this.awaited = { label, time: 0, isPlaying: true };
			},
		});
		// A clip with a time is paused there. One that plays has none, or the address would never stand still.
		address.keep('time', {
			save: () => (this.bookmark?.isPlaying === false ? String(Number(this.bookmark.time.toFixed(6))) : undefined),
			restore: (text) => {
				this.awaited &&= { ...this.awaited, time: parseNumbers(text, 1)?.[0] ?? 0, isPlaying: false };
			},
		});
		address.keepField<Player, 'speed'>('speed', this, 'speed', [1, ...SPEEDS]);
	}

	/** Keeps its place in the clip of the same name, or waits for that clip to come back. */
	take(clips: readonly Clip[]): void {
		const { bookmark } = this;
		this.clips = clips;
		this.labels = labelEach(clips.map(({ name }) => name));
		if (!bookmark) return;
		this.clip = clips[this.labels.indexOf(bookmark.label)];
		this.awaited = this.clip ? undefined : bookmark;
		this.isPlaying = bookmark.isPlaying && Boolean(this.clip);
		this.seek(bookmark.time);
	}

	choose(clip: Clip | undefined): void {
		[this.clip, this.awaited, this.time] = [clip, undefined, 0];
		this.isPlaying &&= Boolean(clip);
	}

	seek(time: number): void {
		this.time = Math.max(0, Math.min(this.clip?.duration ?? 0, time));
	}

	/** Pauses at a time, in the first clip if none is chosen. */
	scrub(time: number): void {
		this.chooseAny();
		this.isPlaying = false;
		this.seek(time);
	}

	toggle(): void {
		this.chooseAny();
		this.isPlaying = !this.isPlaying && Boolean(this.clip);
	}

	advance(seconds: number): void {
		if (this.isPlaying && this.clip?.duration) this.time = (this.time + seconds * this.speed) % this.clip.duration;
	}

	private chooseAny(): void {
		if (!this.clip && this.clips.length > 0) this.choose(this.clips[0]);
	}
}
