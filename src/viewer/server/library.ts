import { getOrCreate } from '../../../extensions/util/collections.js';
import { findFiles, type Input } from './find-files.js';
import type { Merging } from './merging.js';
import type { ReadOptions } from './read-model.js';
import { WatchedFile } from './watched-file.js';

/** The models that the command line stands for. It looks at the disk when it is asked to, and needs no watcher. */
export class Library {
	files: WatchedFile[] = [];
	/** Models that a folder held at an earlier look. */
	gone: WatchedFile[] = [];
	notes: string[] = [];
	revision = 0;
	/** By path. A file that comes back is the one that it was, with its id and its place in a wardrobe. */
	private readonly known = new Map<string, WatchedFile>();
	private hasLooked = false;
	private versions = '';

	constructor(
		private readonly inputs: readonly Input[],
		readonly options: ReadOptions,
		readonly merging: Merging,
	) {}

	get(id: number | undefined): WatchedFile | undefined {
		return this.files.find((file) => file.id === id);
	}

	/** Why `get` has no file for this id. */
	explainAbsence(id: number): string {
		return this.gone.find((file) => file.id === id)?.error ?? 'There is no such model.';
	}

	async refresh(signal?: AbortSignal): Promise<void> {
		const { files, notes } = await findFiles(this.inputs);
		const present = new Set<WatchedFile>();
		for (const found of files) {
			signal?.throwIfAborted();
			const create = () => new WatchedFile(this.known.size, { ...found, isNew: this.hasLooked }, this.options);
			const file = getOrCreate(this.known, found.path, create);
			present.add(file);
			await file.refresh();
		}
		this.hasLooked = true;
		this.files = [...present].filter(({ isModel }) => isModel);
		this.gone = [...this.known.values()].filter((file) => file.isModel && !present.has(file));
		for (const file of this.gone) file.markGone();
		await this.merging.refresh();
		this.notes = this.merging.error ? [...notes, this.merging.error] : notes;
		const versions = [...this.files, this.merging].map(({ version }) => version).join();
		if (versions !== this.versions) this.revision++;
		this.versions = versions;
	}
}
