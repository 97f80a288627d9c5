import { stat } from 'node:fs/promises';
import type { Document } from '@gltf-transform/core';
import { RigError } from '../../../extensions/diagnostics/rig-error.js';
import { isContentFile } from '../../../transforms/avatar/merge-plan.js';
import { listPrimitives } from '../../../transforms/edit/data.js';
import { restSize } from '../../../transforms/rig/deform.js';
import { RigSnapshot } from '../../../transforms/rig/snapshot.js';
import { findSidecar } from '../../io/gmdf.js';
import { logReads } from '../../io/read-log.js';
import type { FoundFile } from './find-files.js';
import { describeError, hasBodies, isJsonPath, type ReadOptions, readModel } from './read-model.js';

/** A file that is tried again and again takes no more than one part in this many of the time. */
const RETRY_SHARE = 20;

/** What is kept of a model, to tell what it fits and what its findings point at. */
export interface Outline {
	/** Without its images and, unless its links are tested against them, its arrays. */
	document: Document;
	isScene: boolean;
	isContent: boolean;
	vertices: number;
	/** The diagonal of its box in the rest pose. It is 0 for a content file, and for a model that cannot be posed. */
	size: number;
}

/** Goes by the path and not by the open file, so that a save by rename or a return after deletion is seen too. */
export async function stampOf(path: string): Promise<string> {
	const stats = await stat(path).catch(() => undefined);
	return `${path} ${stats?.ino} ${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`;
}

function measureSize(document: Document): number {
	try {
		return restSize(RigSnapshot.sharing(document));
	} catch {
		// The file must still be listed, so that `build` and `check` can say what is wrong with it.
		return 0;
	}
}

function outlineOf(document: Document, isScene: boolean): Outline {
	const isContent = isContentFile(document);
	const counts = listPrimitives(document).map((primitive) => primitive.getAttribute('POSITION')?.getCount() ?? 0);
	const size = isContent ? 0 : measureSize(document);
	for (const texture of document.getRoot().listTextures()) texture.setImage(null);
	for (const accessor of isContent ? [] : document.getRoot().listAccessors()) accessor.setArray(null);
	return { document, isScene, isContent, size, vertices: counts.reduce((sum, count) => sum + count, 0) };
}

/** One model, which is read again when it, its sidecar or one of its resources changes. */
export class WatchedFile {
	readonly path: string;
	readonly isNamed: boolean;
	/** It came into its folder while the viewer ran. */
	readonly isNew: boolean;
	/** From the last time that it could be read, so that a bad save does not move it out of its wardrobe. */
	outline?: Outline;
	error?: string;
	/** Changes with all that its contents depend on. */
	version = '';
	private resources: string[] = [];
	private retryAt = Infinity;

	constructor(
		readonly id: number,
		found: FoundFile & { isNew: boolean },
		private readonly options: ReadOptions,
	) {
		this.path = found.path;
		this.isNamed = found.isNamed;
		this.isNew = found.isNew;
	}

	/** False for the other JSON that a folder holds. */
	get isModel(): boolean {
		return Boolean(this.outline ?? this.error);
	}

	/** Frees its outline. It is read again if it comes back. */
	markGone(): void {
		this.error = `${this.path}: is no longer in the folder. It is shown again when it is back.`;
		[this.outline, this.version] = [undefined, ''];
	}

	async refresh(): Promise<void> {
		const stamps = new Map<string, string>();
		// A stamp from before the reading is kept, so that a change during it is seen the next time.
		const versionNow = async () => {
			const paths = [this.path, (await findSidecar(this.path)) ?? '', ...this.resources];
			for (const path of paths) if (!stamps.has(path)) stamps.set(path, await stampOf(path));
			return JSON.stringify([this.error, ...paths.map((path) => stamps.get(path))]);
		};
		if ((await versionNow()) === this.version && performance.now() < this.retryAt) return;
		const start = performance.now();
		const isSettled = await this.read();
		// A file that is missing has no path yet to be watched by.
		this.retryAt = isSettled ? Infinity : start + (performance.now() - start) * RETRY_SHARE;
		this.version = await versionNow();
	}

	/** Resolves to false if a file that it names is missing. */
	private async read(): Promise<boolean> {
		const isDoubtful = isJsonPath(this.path) && !this.isNamed && !this.isModel;
		if (isDoubtful && !(await hasBodies(this.path))) return true;
		const reads = new Set<string>();
		try {
			const { document, isScene, lacksImage } = await logReads(reads, () => readModel(this.path, this.options));
			[this.outline, this.error] = [outlineOf(document, isScene), undefined];
			return !lacksImage;
		} catch (error) {
			this.error = describeError(error);
			return !(error instanceof RigError && error.code === 'RESOURCE_MISSING');
		} finally {
			this.resources = [...reads];
		}
	}
}
