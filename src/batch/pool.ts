// Runs tasks here or in workers, and hands over their results in the tasks' order.
import { availableParallelism } from 'node:os';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import type { Progress } from '../../transforms/base/task.js';
import { beforeInterruption, haltIfInterrupted } from '../io/interruption.js';
import type { WorkerProcess } from './worker-process.js';

/** A worker takes some tenths of a second to start, so by default it gets at least this many tasks. */
const TASKS_A_WORKER = 4;

export interface BatchProgress {
	count: { done: number; total: number };
	/** Of the first task that is still running, since the results of the others wait for it. */
	name?: string;
	progress?: Progress;
}

export interface Work<Task, Result> {
	tasks: readonly Task[];
	/** By default, one for each core, as far as there are tasks for them. With 1, no worker is started. */
	workers?: number;
	/** The export of worker.ts that does what `runHere` does. Neither may throw. */
	entry: 'runJob' | 'checkFile';
	runHere(task: Task, onProgress?: (progress: Progress) => void): Promise<Result>;
	nameOf(task: Task): string;
	resultOfDeath(error: RigError): Result;
	onResult(result: Result, task: Task): unknown;
	/** Without it, the tasks are not watched. */
	onProgress?(progress: BatchProgress): void;
}

export async function runTasks<Task, Result>(work: Work<Task, Result>): Promise<void> {
	const pool = new Pool(work);
	const release = beforeInterruption(() => pool.interrupt());
	try {
		await pool.run();
	} finally {
		release();
	}
}

class Pool<Task, Result> {
	private readonly processes = new Set<WorkerProcess>();
	/** Results that are ahead of their turn, and tasks that wait for theirs, by index. */
	private readonly early = new Map<number, Result>();
	private readonly waiting = new Map<number, () => void>();
	private readonly running = new Map<number, Progress>();
	private started = 0;
	private delivered = 0;

	constructor(private readonly work: Work<Task, Result>) {}

	async run(): Promise<void> {
		const { tasks, workers, runHere } = this.work;
		this.report();
		const wanted = workers ?? Math.min(availableParallelism(), Math.floor(tasks.length / TASKS_A_WORKER));
		const count = Math.min(wanted, tasks.length);
		if (count > 1) await Promise.all(Array.from({ length: count }, () => this.runWorker()));
		else
			for (const [index, task] of tasks.entries())
				await this.deliver(index, await runHere(task, this.listenerOf(index)));
	}

	async interrupt(): Promise<void> {
		await Promise.all([...this.processes].map((each) => each.interrupt()));
	}

	/** Takes the next task until there is none. A worker that dies costs the task that it had, and is replaced. */
	private async runWorker(): Promise<void> {
		const { tasks, entry, resultOfDeath } = this.work;
		const { WorkerProcess } = await import('./worker-process.js');
		let worker: WorkerProcess | undefined;
		const close = async () => {
			if (!worker) return;
			await worker.close();
			this.processes.delete(worker);
			worker = undefined;
		};
		await haltIfInterrupted();
		while (this.started < tasks.length) {
			const index = this.started++;
			let result: Result;
			try {
				worker ??= new WorkerProcess();
				this.processes.add(worker);
				result = await worker.run(entry, tasks[index], () => this.turnOf(index), this.listenerOf(index));
			} catch (cause) {
				await close();
				const reason = 'the worker process died on this file, perhaps for lack of memory. Try a lower --jobs.';
				result = resultOfDeath(new RigError('WORKER_DIED', reason, { cause }));
			}
			await this.deliver(index, result);
		}
		await close();
	}

	private turnOf(index: number): Promise<void> {
		return new Promise((resolve) => (index === this.delivered ? resolve() : this.waiting.set(index, resolve)));
	}

	private async deliver(index: number, result: Result): Promise<void> {
		const { tasks, onResult } = this.work;
		await haltIfInterrupted();
		this.running.delete(index);
		this.early.set(index, result);
		for (; this.early.has(this.delivered); this.delivered++) {
			onResult(this.early.get(this.delivered) as Result, tasks[this.delivered]);
			this.early.delete(this.delivered);
		}
		this.waiting.get(this.delivered)?.();
		this.waiting.delete(this.delivered);
		this.report();
	}

	private listenerOf(index: number): ((progress: Progress) => void) | undefined {
		if (!this.work.onProgress) return undefined;
		return (progress) => {
			this.running.set(index, progress);
			this.report();
		};
	}

	private report(): void {
		const { tasks, nameOf, onProgress } = this.work;
		const count = { done: this.delivered + this.early.size, total: tasks.length };
		const first = Math.min(...this.running.keys());
		const progress = this.running.get(first);
		onProgress?.({ count, ...(progress && { name: nameOf(tasks[first]), progress }) });
	}
}
