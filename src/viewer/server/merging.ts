import { resolve } from 'node:path';
import type { BoneMap } from '../../../transforms/bones/match-names.js';
import { isHumanoidMap } from '../../../transforms/retarget/humanoid-map.js';
import { parseHumanoidMap } from '../../codec/value-formats.js';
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
	/** The bone map is one that `retarget --print-map` printed, which no merge takes. */
	private isForRetarget = false;

	constructor(private readonly given: MergingOptions = {}) {}

	async refresh(): Promise<void> {
		const path = this.given.boneMap;
		const version = path === undefined ? '' : await stampOf(path);
		if (path === undefined || version === this.version) return;
		this.version = version;
		try {
			const map = await readTextFile(path, parseHumanoidMap);
			[this.boneMap, this.isForRetarget, this.error] = isHumanoidMap(map)
				? [{}, true, undefined]
				: [map, false, undefined];
		} catch (error) {
			this.error = describeError(error);
		}
	}

	/** The option for `retarget`. Plain pairs are for it only if they name a bone of its source. */
	optionsForRetarget({ outline }: WatchedFile): Pick<MergingOptions, 'boneMap'> {
		const { boneMap } = this.given;
		const nodes = outline?.document.getRoot().listNodes() ?? [];
		const applies = this.isForRetarget || nodes.some((node) => Object.hasOwn(this.boneMap, node.getName()));
		return boneMap !== undefined && applies ? { boneMap: asArgument(boneMap) } : {};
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
			...(boneMap !== undefined && contents.length > 0 && !this.isForRetarget && { boneMap: asArgument(boneMap) }),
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
