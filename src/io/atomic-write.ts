// Writes files so that a full disk or a kill, at any moment, leaves a whole model.

import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, mkdir, open, rename, rm, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { describeSystemError } from './files.js';
import { beforeInterruption, haltIfInterrupted, isInterrupted } from './interruption.js';
import { realPathOf } from './resources.js';

/** A list is written end to end. */
export type Bytes = Uint8Array | string | Uint8Array[];

/** Each loss means that another process got on with its own work, so this many is no race. */
const MOST_ATTEMPTS = 100;

interface Move {
	from: string;
	to: string;
	label: string;
}

class NameTaken extends Error {}

/** Collects files beside their places, and then puts them there by renaming, which needs no room and is atomic. */
export class Staging {
	private readonly temporaries: string[] = [];
	private readonly claims: Move[] = [];
	private readonly renames: Move[] = [];

	/** `label` is the file that an error names. Set it anew for each output of several. */
	private constructor(public label: string) {}

	/** Writes a file that lasts only until the commit is done. Returns its path. */
	async scratch(near: string, bytes: Bytes): Promise<string> {
		await mkdir(dirname(near), { recursive: true });
		const path = join(dirname(near), `.gltf-rig-${randomBytes(8).toString('hex')}.tmp`);
		// A name that is too long shows here, and else only when it is too late.
		const old = await stat(near).catch((error) => (error.code === 'ENAMETOOLONG' ? Promise.reject(error) : undefined));
		if (old && !old.isFile()) throw new Error(old.isDirectory() ? 'it is a folder' : 'it is not a regular file');
		const file = await open(path, 'wx', old?.mode);
		this.temporaries.push(path);
		try {
			// Not by `writeFile`, which goes back and forth for every half megabyte.
			for (const part of typeof bytes === 'string' ? [Buffer.from(bytes)] : [bytes].flat())
				for (let done = 0; done < part.length; ) done += (await file.write(part, done)).bytesWritten;
			await file.sync();
		} finally {
			await file.close();
		}
		return path;
	}

	/** Files take their places in the order in which they are added. */
	async add(path: string, bytes: Bytes): Promise<void> {
		this.renames.push({ from: await this.scratch(path, bytes), to: path, label: this.label });
	}

	/** For a name that was seen to be free. If another process takes it first, the staging is run again. */
	async addNew(path: string, bytes: Bytes): Promise<void> {
		this.claims.push({ from: await this.scratch(path, bytes), to: path, label: this.label });
	}

	/** Runs `stage`, then puts its files in place. `label` is the file that an error names. */
	static async commit<T>(label: string, stage: (staging: Staging) => Promise<T>): Promise<T> {
		for (let attempt = 1; ; attempt++) {
			await haltIfInterrupted();
			const release = beforeInterruption(() => running);
			const staging = new Staging(label);
			const running = staging.run(stage);
			try {
				return await running;
			} catch (cause) {
				if (cause instanceof NameTaken && attempt < MOST_ATTEMPTS) continue;
				if (cause instanceof RigError) throw cause;
				throw new RigError('WRITE_FAILED', `cannot be written: ${describeSystemError(cause)}.`, {
					file: staging.label,
					cause,
				});
			} finally {
				await haltIfInterrupted();
				release();
			}
		}
	}

	/** Throws as writing the file would, and leaves nothing behind, not even a folder. */
	static async probe(path: string): Promise<void> {
		let first = resolve(path);
		while (first !== dirname(first) && !existsSync(dirname(first))) first = dirname(first);
		await Staging.commit(path, (staging) => staging.scratch(first, ' '));
	}

	private async run<T>(stage: (staging: Staging) => Promise<T>): Promise<T> {
		let isUnderWay = false;
		try {
			const result = await stage(this);
			if (isInterrupted()) return result;
			for (const { from, to, label } of this.claims) {
				this.label = label;
				await claim(from, to);
			}
			for (const { from, to, label } of this.renames) {
				this.label = label;
				await rename(from, to);
				isUnderWay = true;
			}
			isUnderWay = false;
			return result;
		} finally {
			// A model that is half-way through being replaced refers to scratch files.
			if (!isUnderWay) await Promise.all(this.temporaries.map((path) => rm(path, { force: true })));
		}
	}
}

/** A link, unlike a rename, never replaces a file. Some disks have no links. */
async function claim(from: string, to: string): Promise<void> {
	try {
		await link(from, to);
	} catch (error) {
		if ((error as NodeJS.ErrnoException).code === 'EEXIST')
			throw new NameTaken('other files keep appearing under the names that it needs');
		await rename(from, to);
	}
}

/** The file that a path stands for, so that writing to a symbolic link keeps the link. */
export async function followLink(path: string): Promise<string> {
	return (await realPathOf(path)) ?? path;
}
