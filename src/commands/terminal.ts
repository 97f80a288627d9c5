import { printable } from '../../extensions/util/text.js';
import { describeSystemError } from '../io/files.js';
import type { Failure } from '../jobs/failure.js';
import { type Message, messagesOfFailure } from '../messages/messages.js';
import { type Status, type StatusDisplay, StatusLine } from './status-line.js';

/** Where lines go: results to `out`, and all else to `err`. */
export interface Terminal {
	out(text: string): void;
	err(text: string): void;
	/** Only a screen has it. */
	readonly status?: StatusDisplay;
}

let hasStatus = false;

function write(stream: NodeJS.WriteStream, text: string): void {
	if (hasStatus) process.stderr.write('\r\x1b[K');
	hasStatus = false;
	stream.write(text);
}

const PROCESS_STATUS: StatusDisplay = {
	show(text) {
		// Erasing last, and in the same write, keeps the line from flickering.
		if (hasStatus || text !== '') process.stderr.write(`\r${text}\x1b[K`);
		hasStatus = text !== '';
	},
	columns: () => process.stderr.columns || 80,
};

export const PROCESS_TERMINAL: Terminal = {
	out: (text) => write(process.stdout, text),
	err: (text) => write(process.stderr, text),
	get status() {
		return process.stderr.isTTY && process.env.TERM !== 'dumb' ? PROCESS_STATUS : undefined;
	},
};

/**
 * Lets the work go on when stdout or stderr fails. A reader that stops early, as `head` does, is no failure.
 * Lines that are lost in another way, as to a full disk, make the exit code 2.
 */
export function outliveStreams(): void {
	let hasFailed = false;
	for (const name of ['stdout', 'stderr'] as const) {
		process[name].on('error', (error: NodeJS.ErrnoException) => {
			if (error.code === 'EPIPE' || hasFailed) return;
			hasFailed = true;
			PROCESS_TERMINAL.err(`error: ${name}: cannot be written: ${describeSystemError(error)}. [WRITE_FAILED]\n`);
			process.once('exit', () => {
				process.exitCode = 2;
			});
		});
	}
}

/** Lays out what a command has to say. A `name` is that of a job in a batch. */
export class Screen {
	/** Absent where no progress is shown, so that none is worked out. */
	readonly onStatus?: (status: Status) => void;
	private readonly statusLine?: StatusLine;

	constructor(
		private readonly terminal: Terminal,
		private readonly verbose: boolean,
		private readonly quiet = false,
	) {
		if (quiet || !terminal.status) return;
		const line = new StatusLine(terminal.status);
		this.statusLine = line;
		this.onStatus = (status) => line.update(status);
	}

	endStatus(): void {
		this.statusLine?.clear();
	}

	message({ level, text, code }: Message, name?: string): void {
		if (!this.verbose && (level === 'debug' || level === 'stack')) return;
		if (this.quiet && level === 'note') return;
		const named = name === undefined || text.startsWith(`${printable(name)}: `) ? text : `${name}: ${text}`;
		const lines = level === 'stack' ? text.split('\n') : [`${level}: ${named}${code ? ` [${code}]` : ''}`];
		this.terminal.err(`${lines.map(printable).join('\n')}\n`);
	}

	failure(failure: Failure | null, name?: string): void {
		for (const message of messagesOfFailure(failure)) this.message(message, name);
	}

	/** What a command did, which is no answer that anyone asked for. */
	summary(lines: readonly string[], name?: string): void {
		if (!this.quiet) this.lines(lines, name);
	}

	/** The result, in lines that are already printable. */
	lines(lines: readonly string[], name?: string): void {
		const prefix = name === undefined ? '' : `${printable(name)}: `;
		if (lines.length > 0) this.terminal.out(lines.map((line) => `${prefix}${line}\n`).join(''));
	}
}
