// The functions that a worker process exposes.
import { once } from 'node:events';
import type { Progress } from '../../transforms/base/task.js';
import { handleInterruptions } from '../io/interruption.js';
import { type CheckTask, FileChecker } from './file-checker.js';
import { JobRunner, type JobTask } from './job-runner.js';

handleInterruptions();
const [runner, checker] = [new JobRunner(), new FileChecker()];

/** A worker has one task at a time, so the next message can only be the answer. */
async function awaitTurn(): Promise<void> {
	process.send?.('waiting');
	await once(process, 'message');
}

interface Call<Task> {
	task: Task;
	isWatched: boolean;
}

const send = (progress: Progress) => void process.send?.(progress);

export const runJob = ({ task, isWatched }: Call<JobTask>) => runner.run(task, awaitTurn, isWatched ? send : undefined);
export const checkFile = ({ task, isWatched }: Call<CheckTask>) => checker.check(task, isWatched ? send : undefined);
