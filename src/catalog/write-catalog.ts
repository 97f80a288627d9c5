import { basename, resolve } from 'node:path';
import type { ILogger } from '@gltf-transform/core';
import {
	type Diagnostic,
	DiagnosticLogger,
	formatDiagnostic,
	logDiagnostic,
} from '../../extensions/diagnostics/diagnostic.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { aString, checkArgument, checkOptions, listOf } from '../../transforms/base/options.js';
import { type Task, WATCHING_OPTIONS, type Watching, watch } from '../../transforms/base/task.js';
import type { Diagnosed } from '../../transforms/base/transform.js';
import { CODEC_SCHEMAS } from '../codec/codec-io.js';
import { listenerOf } from '../codec/listener.js';
import { type IOOptions, type Output, RigIO } from '../io/rig-io.js';
import { aPath } from '../jobs/options.js';
import { nameFromFile } from './about.js';
import { Compiler } from './compile.js';
import { findSources } from './find-sources.js';
import { CATALOG_VERSION, type Catalog, type CatalogItem, GENERATOR } from './format.js';
import { type Entry, Review } from './review.js';
import { assignRoles, placeEntry } from './roles.js';
import { SCHEMA_FILE, Site } from './site.js';

export interface WriteCatalogOptions extends IOOptions, Watching {
	/** The site's name. Default: the `name` in the folder's about.json, or else the folder's own. */
	title?: string;
}

export interface WriteCatalogReport extends Diagnosed {
	/**
	 * The contents of catalog.json. schemas/catalog.schema.json describes each property.
	 *
	 * @preventInline Catalog
	 */
	catalog: Catalog;
}

const SCHEMAS = { ...CODEC_SCHEMAS, resourceRoots: listOf(aString), title: aString, ...WATCHING_OPTIONS };

/**
 * Makes a static site of a folder of skeleton, content and clip files: `catalog.json`, a repaired copy and a picture of
 * each, and a character creator. If a file does not fit, or has errors that cannot be repaired, nothing is written: each
 * finding goes to `onDiagnostic` and the logger, and a `CATALOG_REFUSED` error is thrown.
 *
 * @example
 * ```ts
 * const { catalog } = await writeCatalog('library', 'site', { title: 'Outfitters' });
 * for (const { name, slot, license } of catalog.items) console.log(name, slot, license);
 * ```
 */
export async function writeCatalog(
	folder: string,
	site: string,
	options: WriteCatalogOptions = {},
): Promise<WriteCatalogReport> {
	for (const path of [folder, site]) checkArgument('writeCatalog', aPath, path);
	const { title, resourceRoots, unknown, signal, onProgress, ...listening } = checkOptions(
		'writeCatalog',
		SCHEMAS,
		options,
	);
	const listener = listenerOf(listening);
	const said = new Map<string, Diagnostic>();
	const logger = new DiagnosticLogger((diagnostic) => {
		const line = formatDiagnostic(diagnostic);
		if (said.has(line)) return;
		said.set(line, diagnostic);
		logDiagnostic(listener, diagnostic);
	});
	const catalog = await watch({ signal, onProgress }, 'writeCatalog', folder, (task) => {
		const io = new RigIO({ resourceRoots, unknown, logger }, task);
		const write = (outputs: Output[]) => io.writeAll(outputs);
		return makeSite(folder, site, { io, logger, write, title, resourceRoots });
	});
	return { catalog, diagnostics: [...said.values()] };
}

/** What a job has already, and `writeCatalog` sets up. */
export interface SiteContext extends Pick<WriteCatalogOptions, 'title' | 'resourceRoots'> {
	io: RigIO;
	logger: ILogger;
	write(outputs: Output[]): Promise<unknown>;
}

export async function makeSite(folder: string, siteFolder: string, context: SiteContext): Promise<Catalog> {
	const { io, logger, resourceRoots } = context;
	const site = new Site(siteFolder, folder);
	const review = new Review(io, logger, resourceRoots);
	const { models, nameOf } = await findSources(folder, review);
	const entries: Entry[] = [];
	for (const [index, source] of models.entries()) {
		const entry = await attend(io.task, source, 'reviewing', index / models.length, () => review.read(source));
		if (entry) entries.push(entry);
	}

	const { skeletons, items, clips } = assignRoles(entries);
	if (skeletons.length === 0) {
		review.conclude();
		const reason = 'has no skeleton. Add a gl_avatar skeleton file, or put a skinned model in a folder "bodies".';
		throw new RigError('AVATAR_LINK', reason, { file: folder });
	}
	const catalog: Catalog = {
		$schema: SCHEMA_FILE,
		version: CATALOG_VERSION,
		generator: GENERATOR,
		title: context.title || (nameOf([]) ?? nameFromFile(basename(resolve(folder)))),
		slots: [],
		skeletons: [],
		items: [],
		clips: [],
	};
	const compiler = new Compiler(folder, review, site);
	let done = 0;
	const compile = <T>(entry: Entry, work: () => Promise<T>) =>
		attend(io.task, entry, 'compiling', done++ / entries.length, () => review.attempt(entry, work));
	for (const entry of skeletons)
		await compile(entry, async () => catalog.skeletons.push(await compiler.addSkeleton(entry)));
	// Every item of a skeleton that cannot be built would be blamed for it.
	if (catalog.skeletons.length < skeletons.length) review.conclude();
	for (const entry of items) {
		const placement = placeEntry(entry, skeletons);
		const added = (await compile(entry, () => compiler.addItem(entry, placement))) ?? [];
		catalog.items.push(...added);
		const id = added[0]?.slot;
		if (id && placement.slot && !catalog.slots.some((slot) => slot.id === id))
			catalog.slots.push({ id, name: nameOf(placement.slot) ?? nameFromFile(id) });
	}
	for (const entry of clips) {
		const added = await compile(entry, () => compiler.addClips(entry, placeEntry(entry, skeletons)));
		catalog.clips.push(...(added ?? []));
	}
	review.conclude();

	const wishes = new Map(items.map(({ id, about }) => [id, about.worn]));
	for (const skeleton of catalog.skeletons) {
		const own = catalog.items.filter((item) => item.skeleton === skeleton.id);
		skeleton.outfit = chooseOutfit(own, wishes);
	}
	await site.write(catalog, context.write);
	return catalog;
}

/** Of a folder, the share of the files says more than the steps on each of them. */
function attend<T>(
	task: Task,
	{ path }: { path: string },
	stage: string,
	fraction: number,
	work: () => Promise<T>,
): Promise<T> {
	return task.hold({ step: 'writeCatalog', stage, fraction, file: path }, work);
}

/** The items that are marked as worn. Where none is, the first of each slot that hides nothing that an earlier one does. */
function chooseOutfit(items: readonly CatalogItem[], wishes: ReadonlyMap<string, boolean | undefined>): string[] {
	const marked = items.filter(({ id }) => wishes.get(id));
	const taken = new Set<string | number>();
	const outfit: string[] = [];
	for (const { id, slot, hides } of marked.length > 0 ? marked : items) {
		const claims = [slot ?? [], marked.length > 0 ? [] : hides.map((part) => part.id)].flat();
		if (wishes.get(id) === false || claims.some((claim) => taken.has(claim))) continue;
		for (const claim of claims) taken.add(claim);
		outfit.push(id);
	}
	return outfit;
}
