import { messageOf, RigError } from '../../../../extensions/diagnostics/rig-error.js';
import { BoundedCache } from '../../../../transforms/avatar/bounded-cache.js';
import type { Progress } from '../../../../transforms/base/task.js';
import { WorkerProcess } from '../../../batch/worker-process.js';
import type { Answer, TryoutRequest } from '../../shared/protocol.js';
import type { Invocation } from '../../shared/steps.js';
import type { Library } from '../library.js';
import type { OutfitPreview } from '../outfit-preview.js';
import { planTryout } from './plan.js';

const PROGRAM = 'dist/src/viewer/server/tryouts/worker.js';
const MOST_CACHED_BYTES = 256e6;
const MOST_CACHED = 16;
const DIED = 'The process that ran the command died, perhaps for lack of memory.';

/** Runs the panels' commands in other processes, and keeps their results for as long as the files stay the same. */
export class Tryouts {
	/** What each tryout that is under way last said, by its ticket. */
	readonly progress = new Map<string, Progress>();
	private readonly cache = new BoundedCache<Answer<'tryout'>>(MOST_CACHED_BYTES);
	/** One that has run a tryout, and so has its code loaded. */
	private spare?: WorkerProcess;

	/** `closing` is aborted when the server closes. */
	constructor(
		private readonly library: Library,
		private readonly preview: OutfitPreview,
		private readonly closing: AbortSignal,
	) {
		closing.addEventListener('abort', () => this.spare?.close());
	}

	/** `signal` ends the work, and the promise is then rejected. */
	async run(request: TryoutRequest, signal: AbortSignal): Promise<Answer<'tryout'>> {
		const source = request.command === 'retarget' ? this.library.get(request.source) : undefined;
		// A source with a mesh starts worn if it is named along with the model, but only its clips are wanted.
		const switched = { ...request.switched, ...(source && { [source.id]: false }) };
		const exported = this.preview.planExport({ ...request, switched });
		if (!exported || (request.command === 'retarget' && !source))
			throw new RigError('FILE_UNREADABLE', 'The file is no longer in the folder.');
		const steps = planTryout(request, exported, source, this.library);
		const key = JSON.stringify([steps, [...exported.files, source, this.library.merging].map((file) => file?.version)]);
		const answer =
			this.cache.get(key) ?? (await this.runApart(steps, request.ticket, AbortSignal.any([signal, this.closing])));
		const bytes = answer.models.reduce((sum, { length }) => sum + length, 0);
		if (!answer.report.error) this.cache.set(key, answer, Math.max(bytes, MOST_CACHED_BYTES / MOST_CACHED));
		return answer;
	}

	private async runApart(steps: Invocation[], ticket: string, signal: AbortSignal): Promise<Answer<'tryout'>> {
		signal.throwIfAborted();
		const worker = this.spare ?? new WorkerProcess(PROGRAM);
		const end = () => void worker.close();
		this.spare = undefined;
		signal.addEventListener('abort', end);
		try {
			const onProgress = (progress: Progress) => this.progress.set(ticket, progress);
			const answer = await worker.run<Answer<'tryout'>>('tryOut', steps, undefined, onProgress);
			signal.throwIfAborted();
			if (this.spare) end();
			else this.spare = worker;
			return answer;
		} catch (error) {
			end();
			signal.throwIfAborted();
			return { report: { summary: [], warnings: [], steps, error: `${DIED} (${messageOf(error)})` }, models: [] };
		} finally {
			signal.removeEventListener('abort', end);
			this.progress.delete(ticket);
		}
	}
}
