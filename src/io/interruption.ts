// Lets work that is under way clean up before Ctrl-C ends the process.
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

type CleanUp = () => Promise<unknown>;

const pending = new Set<CleanUp>();
let isEnabled = false;
let isEnding = false;

/** For a command line. As a library, we leave a program's signals alone. */
export function handleInterruptions(): void {
	isEnabled = true;
}

export function isInterrupted(): boolean {
	return isEnding;
}

/** Never settles once the process is ending, so that nothing new is begun and no false failure is reported. */
export function haltIfInterrupted(): Promise<void> {
	return isEnding ? new Promise(() => {}) : Promise.resolve();
}

async function end(signal: NodeJS.Signals): Promise<void> {
	if (isEnding) return;
	isEnding = true;
	// All else may have halted, and an idle process would exit as if it had not been interrupted.
	setInterval(() => {}, 1000);
	await Promise.allSettled([...pending].map((cleanUp) => cleanUp()));
	for (const each of SIGNALS) process.off(each, end);
	// Dying of the signal, and not with a code, is what stops a shell's loop or Make.
	process.kill(process.pid, signal);
}

/**
 * Until the returned function is called, a signal waits for `cleanUp`. At other times none is listened for, since a
 * listener would have to wait for whatever is being computed.
 */
export function beforeInterruption(cleanUp: CleanUp): () => void {
	if (!isEnabled) return () => {};
	if (pending.size === 0 && !isEnding) for (const signal of SIGNALS) process.on(signal, end);
	pending.add(cleanUp);
	return () => {
		pending.delete(cleanUp);
		if (pending.size === 0 && !isEnding) for (const signal of SIGNALS) process.off(signal, end);
	};
}
