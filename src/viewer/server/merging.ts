import { resolve } from 'node:path';
import type { BoneMap } from '../../../transforms/bones/match-names.js';
import { parseBoneMap } from '../../codec/value-formats.js';
import { readTextFile } from '../../io/files.js';
import type { JobOptions } from '../../jobs/options.js';
import { asArgument } from './find-files.js';
import { describeError } from './read-model.js';
import { stampOf, type WatchedFile } from './watched-file.js';

export type MergingOptions = Pick<JobOptions, 'attach' | 'boneMap'>;

/** What `--attach` and `--bone-map` ask for. The attached files are in the library, and the bone map is watched here. */
export class Merging {
	/** From the last time that it could be read, so that a bad save takes nothing out of a wardrobe. */
	boneMap: BoneMap = {};
	/** Why the bone map cannot be read now. */
	error?: string;
	/** Changes with the bone map's file. */
	version = '';

	constructor(private readonly given: MergingOptions = {}) {}

	async refresh(): Promise<void> {
		const path = this.given.boneMap;
		const version = path === undefined ? '' : await stampOf(path);
		if (path === undefined || version === this.version) return;
		this.version = version;
		try {
			[this.boneMap, this.error] = [await readTextFile(path, parseBoneMap), undefined];
		} catch (error) {
			this.error = describeError(error);
		}
	}

	/** The nodes that a file is attached to. An ordinary content file has none. */
	mountsOf({ path }: WatchedFile): string[] {
		return (this.given.attach ?? []).filter(({ file }) => resolve(file) === resolve(path)).map(({ node }) => node);
	}

	/** Those of the files that are attached, in the order of the command line, since one may be attached to another. */
	listAttached(files: readonly WatchedFile[]): WatchedFile[] {
		return [...new Set(this.listMounts(files).map(({ file }) => file))];
	}

	/** Parts the files that a model wears into a command's inputs and its options. */
	arrange(worn: readonly WatchedFile[]): { contents: WatchedFile[]; options: MergingOptions } {
		const attach = this.listMounts(worn).map(({ file, node }) => ({ file: file.path, node }));
		const contents = worn.filter((file) => this.mountsOf(file).length === 0);
		const { boneMap } = this.given;
		const options = {
			...(attach.length > 0 && { attach }),
			// Without content, the command would only warn that the map is of no use.
			...(boneMap !== undefined && contents.length > 0 && { boneMap: asArgument(boneMap) }),
		};
		return { contents, options };
	}

	private listMounts(files: readonly WatchedFile[]): { file: WatchedFile; node: string }[] {
		return (this.given.attach ?? []).flatMap(({ file: wanted, node }) => {
			const file = files.find(({ path }) => resolve(path) === resolve(wanted));
			return file ? { file, node } : [];
		});
	}
}
