// One call of a public function, as its caller watches it: `signal` stops it, and `onProgress` hears of it.
import type { Document } from '@gltf-transform/core';
import * as v from 'valibot';
import { finish, type Work } from './work.js';

/** Milliseconds of work between two turns of the event loop. */
const SLICE = 20;

export interface Progress {
	/** The function that is at work, such as `sortWeights` within `buildRig`. */
	step: string;
	/** What it is doing, in words for people, such as "measuring". They may change between releases. */
	stage: string | null;
	/** How much of the stage is done, from 0 to 1. Null where that is not known. */
	fraction: number | null;
}

export interface Watching {
	/** Stops the work. The call then rejects with the signal's reason, and has changed nothing. */
	signal?: AbortSignal;
	/** Called as each step and stage begins, and up to 50 times a second within one. */
	onProgress?: (progress: Progress) => void;
}

export const WATCHING_OPTIONS = {
	// A signal from another realm, as a test runner's or a frame's, is no instance of this one's class.
	signal: v.custom((value) => typeof (value as AbortSignal | null)?.throwIfAborted === 'function', 'an AbortSignal'),
	onProgress: v.function('a function'),
};

/** Lets timers and events run. Unlike a timer, a message is not held back in a hidden tab. */
function giveTurn(): Promise<void> {
	const { port1, port2 } = new MessageChannel();
	return new Promise((resolve) => {
		port1.addEventListener('message', () => {
			port1.close();
			resolve();
		});
		port1.start();
		port2.postMessage(null);
	});
}

export class Task {
	private progress: Progress = { step: '', stage: null, fraction: null };
	private due = performance.now() + SLICE;

	constructor(private readonly watching: Watching = {}) {}

	get isWatched(): boolean {
		return !!(this.watching.signal || this.watching.onProgress);
	}

	/** Runs `work` as the step of that name. After an abort it rejects with the reason, whatever `work` made of that. */
	async step<Result>(step: string, work: () => Result | Promise<Result>): Promise<Result> {
		if (!this.isWatched) return work();
		const outer = this.progress;
		try {
			this.watching.signal?.throwIfAborted();
			await this.report({ step, stage: null, fraction: null });
			return await work();
		} finally {
			this.progress = outer;
			this.watching.signal?.throwIfAborted();
		}
	}

	/** A chance to stop between two pieces of work, which names the next. */
	stage(stage: string, fraction: number | null = null): Promise<void> {
		return this.report({ step: this.progress.step, stage, fraction });
	}

	/** Does the work in slices, or all at once where nobody watches. */
	async run<Result>(work: Work<Result>): Promise<Result> {
		if (!this.isWatched) return finish(work);
		const { step, stage: outer } = this.progress;
		try {
			for (;;) {
				const next = work.next();
				if (next.done) return next.value;
				const tick = next.value;
				const stage = typeof tick === 'object' ? tick.stage : outer;
				const isNew = stage !== this.progress.stage;
				if (!isNew && performance.now() < this.due) continue;
				const fraction = typeof tick === 'object' ? tick.fraction : (tick ?? (isNew ? null : this.progress.fraction));
				await this.report({ step, stage, fraction });
			}
		} finally {
			work.return(undefined as Result);
		}
	}

	private async report(progress: Progress): Promise<void> {
		if (!this.isWatched) return;
		const { signal, onProgress } = this.watching;
		this.progress = progress;
		onProgress?.({ ...progress });
		if (performance.now() >= this.due) {
			await giveTurn();
			this.due = performance.now() + SLICE;
		}
		signal?.throwIfAborted();
	}
}

const tasks = new WeakMap<Document, Task>();

/** The task that is working on the document. As with its logger, the steps within a step find it there. */
export function taskOf(document: Document): Task {
	return tasks.get(document) ?? new Task();
}

export async function withTask<Result>(document: Document, task: Task, work: () => Promise<Result>): Promise<Result> {
	const outer = tasks.get(document);
	tasks.set(document, task);
	try {
		return await work();
	} finally {
		if (outer) tasks.set(document, outer);
		else tasks.delete(document);
	}
}
