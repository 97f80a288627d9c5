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
	/** The file that it is working on, where that is known. */
	file: string | null;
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
	private progress: Progress = { step: '', stage: null, fraction: null, file: null };
	private held?: Progress;
	private due = performance.now() + SLICE;

	constructor(public watching: Watching = {}) {}

	get isWatched(): boolean {
		return !!(this.watching.signal || this.watching.onProgress);
	}

	/** Runs `work` as the step of that name. After an abort it rejects with the reason, whatever `work` made of that. */
	async step<Result>(step: string, file: string | undefined, work: () => Result | Promise<Result>): Promise<Result> {
		if (!this.isWatched) return work();
		const outer = this.progress;
		try {
			this.watching.signal?.throwIfAborted();
			await this.report({ step, stage: null, fraction: null, file: file ?? outer.file });
			return await work();
		} finally {
			this.progress = outer;
			this.watching.signal?.throwIfAborted();
		}
	}

	/** Runs a step as a task of its own where its caller watches it, and otherwise as a part of this one. */
	nest<Result>(
		watching: Watching,
		step: string,
		file: string | undefined,
		work: (task: Task) => Result | Promise<Result>,
	): Promise<Result> {
		if (watching.signal || watching.onProgress) return watch(watching, step, file, work);
		return this.step(step, file, () => work(this));
	}

	/** Reports this, whatever the steps within `work` say. They can still be stopped. */
	async hold<Result>(progress: Progress, work: () => Promise<Result>): Promise<Result> {
		this.held = progress;
		try {
			await this.report(this.progress);
			return await work();
		} finally {
			this.held = undefined;
		}
	}

	/** A chance to stop between two pieces of work, which names the next. */
	async stage(stage: string, fraction: number | null = null): Promise<void> {
		if (stage !== this.progress.stage || performance.now() >= this.due)
			await this.report({ ...this.progress, stage, fraction });
	}

	/** Does the work in slices, or all at once where nobody watches. */
	async run<Result>(work: Work<Result>): Promise<Result> {
		if (!this.isWatched) return finish(work);
		const outer = this.progress;
		try {
			for (;;) {
				const next = work.next();
				if (next.done) return next.value;
				const tick = next.value;
				const stage = typeof tick === 'object' ? tick.stage : outer.stage;
				const isNew = stage !== this.progress.stage;
				if (!isNew && performance.now() < this.due) continue;
				const fraction = typeof tick === 'object' ? tick.fraction : (tick ?? (isNew ? null : this.progress.fraction));
				await this.report({ ...outer, stage, fraction });
			}
		} finally {
			this.progress = outer;
			work.return(undefined as Result);
		}
	}

	/** The last chance to stop, before something that cannot be undone. */
	commit(): void {
		this.watching.signal?.throwIfAborted();
		this.watching = { onProgress: this.watching.onProgress };
	}

	/** A document may outlive its task, and later work on it is none of this caller's business. */
	end(): void {
		this.watching = {};
	}

	private async report(progress: Progress): Promise<void> {
		if (!this.isWatched) return;
		const { signal, onProgress } = this.watching;
		this.progress = progress;
		onProgress?.({ ...(this.held ?? progress) });
		if (performance.now() >= this.due) {
			await giveTurn();
			this.due = performance.now() + SLICE;
		}
		signal?.throwIfAborted();
	}
}

/** Runs a public function as a task of its own, which ends with it. */
export async function watch<Result>(
	{ signal, onProgress }: Watching,
	step: string,
	file: string | undefined,
	work: (task: Task) => Result | Promise<Result>,
): Promise<Result> {
	const task = new Task({ signal, onProgress });
	try {
		return await task.step(step, file, () => work(task));
	} finally {
		task.end();
	}
}

const tasks = new WeakMap<Document, Task>();

/** The task that is working on the document. As with its logger, the steps within a step find it there. */
export function taskOf(document: Document): Task {
	return tasks.get(document) ?? new Task();
}

export function assignTask(document: Document, task: Task): Document {
	tasks.set(document, task);
	return document;
}
