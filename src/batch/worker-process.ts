// One worker. It is a process and not a thread, so that a crash in a codec, or running out of memory, ends it alone.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Tinypool } from 'tinypool';
import type { Progress } from '../../transforms/base/task.js';

const PACKAGE = dirname(createRequire(import.meta.url).resolve('gltf-rig/package.json'));

/** A pool of one, so that it is known which task a death belongs to. */
export class WorkerProcess {
	private readonly pool: Tinypool;
	private running: Promise<unknown> = Promise.resolve();
	private fail: (error: unknown) => void = () => {};

	/** `program` is a path within the package. */
	constructor(program = 'dist/src/batch/worker.js') {
		this.pool = new Tinypool({
			filename: join(PACKAGE, program),
			runtime: 'child_process',
			serialization: 'advanced',
			minThreads: 1,
			maxThreads: 1,
		});
		this.pool.on('error', (error) => this.fail(error));
	}

	/** Calls an export of the worker, and rejects if the worker dies. `awaitTurn` is what the worker's own stands for. */
	run<Result>(
		name: string,
		task: unknown,
		awaitTurn = async () => {},
		onProgress?: (progress: Progress) => void,
	): Promise<Result> {
		let answer: (message: unknown) => void;
		let isOver = false;
		const channel = {
			onMessage: (send: typeof answer) => {
				answer = send;
			},
			postMessage: (message: Progress | 'waiting') => {
				if (message === 'waiting') void awaitTurn().then(() => isOver || answer('go'));
				else if (!isOver) onProgress?.(message);
			},
		};
		const running = new Promise<Result>((resolve, reject) => {
			this.fail = reject;
			this.pool.run({ task, isWatched: !!onProgress }, { name, channel }).then(resolve, reject);
		}).finally(() => {
			isOver = true;
		});
		this.running = running.catch(() => {});
		return running;
	}

	/** Unlike `close`, this leaves a worker that is writing all the time it needs to clean up. */
	async interrupt(): Promise<void> {
		for (const { threadId: pid } of this.pool.threads) {
			try {
				process.kill(pid, 'SIGTERM');
			} catch {
				// A terminal sends Ctrl-C to the workers as well.
			}
		}
		await this.running;
		await this.close();
	}

	close(): Promise<void> {
		return this.pool.destroy().catch(() => {});
	}
}
