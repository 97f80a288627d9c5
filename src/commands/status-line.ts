// The one line on a terminal that says what a command is doing. Whatever is printed next replaces it.
import { printable } from '../../extensions/util/text.js';
import type { Progress } from '../../transforms/base/task.js';
import { beforeInterruption, isInterrupted } from '../io/interruption.js';

/** In milliseconds: how long work goes on before it is shown, and how often the line is drawn from then on. */
const [DELAY, INTERVAL] = [500, 100];
/** The last column would wrap the line, and Ctrl-C is echoed as two more characters. */
const MARGIN = 3;
const LEAST_FILE_WIDTH = 12;

const STEP_WORDS: Record<string, string> = {
	addClips: 'adding clips',
	applyTransforms: 'applying transforms',
	bakeArticulations: 'baking articulations',
	bakePose: 'posing',
	buildRig: 'building',
	checkRig: 'checking',
	createVrmAnimation: 'making a VRM animation',
	extractClips: 'extracting clips',
	fitGarment: 'fitting',
	groundClips: 'grounding clips',
	inPlaceClips: 'taking out travel',
	loopClips: 'looping clips',
	measureDeviation: 'comparing',
	mergeAvatar: 'merging',
	mirrorClips: 'mirroring clips',
	optimizeRig: 'optimizing',
	pruneJoints: 'pruning joints',
	read: 'reading',
	readBvh: 'reading',
	readSceneDescriptor: 'reading',
	removeClips: 'removing clips',
	renameClip: 'renaming a clip',
	renameJoints: 'renaming joints',
	repairRig: 'repairing',
	retarget: 'retargeting',
	rootMotionClips: 'making root motion',
	setRestPose: 'changing the rest pose',
	sortWeights: 'sorting weights',
	splitAvatar: 'splitting',
	strictSkins: 'making skins strict',
	trimClips: 'trimming clips',
	write: 'writing',
	writeCatalog: 'making the catalog',
};

/** What a terminal needs to show the line. */
export interface StatusDisplay {
	/** Shows a line that whatever is written next replaces. An empty one erases it. */
	show(text: string): void;
	columns(): number;
}

export interface Status {
	/** Of a batch. */
	count?: { done: number; total: number };
	/** A batch's name for the job, which is shown in place of its file. */
	name?: string;
	progress?: Progress;
}

/** No script before Hangul's, at U+1100, has wide characters. To count all the rest as wide can only cut too soon. */
const widthOf = (characters: readonly string[]) =>
	characters.reduce((sum, each) => sum + (each < '\u1100' || each === '…' ? 1 : 2), 0);

/** Keeps the end, which tells most about a path, and has the figures of a step. */
function cut(text: string, width: number): string {
	const characters = [...text];
	let excess = widthOf(characters) - width;
	if (excess <= 0) return text;
	let start = 0;
	for (; excess >= 0 && start < characters.length; start++) excess -= widthOf([characters[start]]);
	return `…${characters.slice(start).join('')}`;
}

export function describeStatus({ count, name, progress }: Status, seconds: number, columns: number): string {
	const width = Math.max(1, columns - MARGIN);
	const counted = count && count.total > 1 ? `${count.done} of ${count.total} done` : '';
	const time = seconds >= 1 ? ` (${Math.floor(seconds)} s)` : '';
	if (!progress) return counted && cut(`${counted}${time}`, width);
	const { step, stage, fraction, file } = progress;
	const percent = fraction === null ? '' : ` ${Math.floor(100 * fraction)}%`;
	const doing = `${[STEP_WORDS[step] ?? step, stage].filter(Boolean).join(', ')}${percent}${time}`;
	const head = counted && `${counted}; `;
	const subject = printable(name ?? file ?? '');
	const room = Math.max(LEAST_FILE_WIDTH, width - head.length - doing.length - ': '.length);
	return cut(`${head}${subject && `${cut(subject, room)}: `}${doing}`, width);
}

export class StatusLine {
	private status: Status = {};
	private readonly start = performance.now();
	private drawn = -Infinity;
	private timer?: NodeJS.Timeout;
	private release?: () => void;

	constructor(private readonly display: StatusDisplay) {}

	update(status: Status): void {
		const [before, now] = [this.status.progress, status.progress];
		// A stage is drawn as it begins, since it may leave the timer no turn.
		const isNew = now?.step !== before?.step || now?.stage !== before?.stage;
		this.status = status;
		this.timer ??= setInterval(() => this.draw(), INTERVAL).unref();
		if (isNew || performance.now() - this.drawn >= INTERVAL) this.draw();
	}

	/** Erases the line, until the next update. */
	clear(): void {
		clearInterval(this.timer);
		if (this.release) this.display.show('');
		this.release?.();
		[this.timer, this.release] = [undefined, undefined];
	}

	private draw(): void {
		const now = performance.now();
		if (now - this.start < DELAY || isInterrupted()) return;
		this.drawn = now;
		this.release ??= beforeInterruption(async () => this.display.show(''));
		this.display.show(describeStatus(this.status, (now - this.start) / 1000, this.display.columns()));
	}
}
