// A wardrobe in the library: a manifest's bytes and a resolver in, and a document for each outfit out.
import { type Document, type ILogger, Logger } from '@gltf-transform/core';
import { logDiagnostic } from '../../extensions/diagnostics/diagnostic.js';
import { inFile } from '../../extensions/diagnostics/rig-error.js';
import type { ImageConverter } from '../../transforms/avatar/images.js';
import { aFunction, aString, checkArgument, checkOptions, required } from '../../transforms/base/options.js';
import { type Task, WATCHING_OPTIONS, watch } from '../../transforms/base/task.js';
import type { Reporting } from '../../transforms/base/transform.js';
import { type BuildRigReport, buildRigInPlace } from '../../transforms/build/build-rig.js';
import type { OptimizeRigReport } from '../../transforms/optimize/options.js';
import { requireBytes } from '../codec/bytes.js';
import { normalizePath } from '../codec/file-names.js';
import { LISTENER_SCHEMAS } from '../codec/listener.js';
import type { Resolver } from '../codec/resolver-folder.js';
import { decodeText } from '../codec/text.js';
import { diagnosticsOf, JobLog } from '../jobs/job-log.js';
import { loadBuild } from '../jobs/load-options.js';
import { optimizeOutfit } from '../jobs/optimizing.js';
import { ResolvedFiles } from '../jobs/resolved-files.js';
import { aMaxOutfits, DEFAULT_MAX_OUTFITS, type Manifest, parseManifest, selectOutfits } from './manifest.js';
import { stackOptions } from './manifest-options.js';

export interface WardrobeOptions {
	/**
	 * Returns the bytes of each file, given its path relative to the manifest's folder, or `undefined` if there is none.
	 */
	resolve: Resolver;
	/** The manifest's name in messages. */
	name?: string;
	/** Makes the masks that hide body parts. The default is `sharp` in Node, and `browserEncoder` on the web. */
	encoder?: ImageConverter;
	/** The maximum number of outfits that the slots may combine into. Default: 10,000. */
	maxOutfits?: number;
	/** Receives the warnings and notes as lines. */
	logger?: ILogger;
}

interface OutfitReport extends BuildRigReport {
	/** The report of `optimizeRig`, if the manifest optimizes this outfit. */
	optimized?: OptimizeRigReport;
}

export interface Wardrobe {
	/** The names, in the manifest's order: the named outfits, and then the combinations of the slots. */
	outfits: string[];
	/** Reads the files of one outfit, and builds it. The report's diagnostics include those of reading. */
	build(outfit: string, options?: Reporting<OutfitReport>): Promise<Document>;
}

const SCHEMAS = {
	resolve: required(aFunction),
	name: aString,
	encoder: aFunction,
	maxOutfits: aMaxOutfits,
	logger: LISTENER_SCHEMAS.logger,
};

export function openWardrobe(
	input: unknown,
	options: WardrobeOptions,
	loadDefaultEncoder: () => Promise<ImageConverter>,
): Wardrobe {
	const bytes = requireBytes('readWardrobe', input);
	const given = checkOptions('readWardrobe', SCHEMAS, options);
	const { resolve, name: file, encoder, maxOutfits = DEFAULT_MAX_OUTFITS, logger = Logger.DEFAULT_INSTANCE } = given;
	const loadEncoder = async () => encoder ?? loadDefaultEncoder();
	let manifest: Manifest;
	try {
		manifest = parseManifest(decodeText(bytes).text, normalizePath, maxOutfits);
	} catch (error) {
		throw inFile(error, file);
	}

	async function build(name: string, reporting: Reporting<OutfitReport> = {}): Promise<Document> {
		checkArgument('build', aString, name);
		const given = checkOptions('build', { onReport: aFunction, ...WATCHING_OPTIONS }, reporting);
		const { document, report } = await watch(given, 'buildRig', file, (task) => buildOutfit(name, task));
		given.onReport?.(report);
		return document;
	}

	async function buildOutfit(name: string, task: Task): Promise<{ document: Document; report: OutfitReport }> {
		const [outfit] = selectOutfits(manifest.outfits, [name], file);
		const jobOptions = stackOptions(outfit.options);
		const log = new JobLog((entry) => 'diagnostic' in entry && logDiagnostic(logger, entry.diagnostic));
		const files = new ResolvedFiles({ resolve, loadEncoder, logger: log.logger, unknown: jobOptions.unknown, task });
		const { document, options } = await loadBuild(files, [manifest.skeleton, ...outfit.contents], jobOptions);
		const reports: BuildRigReport[] = [];
		await document.transform(buildRigInPlace({ ...options, onReport: (report) => reports.push(report) }, {}));
		const [built] = reports;
		const optimized = jobOptions.optimize && (await optimizeOutfit(document, jobOptions, files, built.deviation));
		log.refuseWarnings(jobOptions);
		const report = { ...built, ...(optimized && { optimized }), diagnostics: diagnosticsOf(log.entries) };
		return { document: document.setLogger(logger), report };
	}
	return { outfits: manifest.outfits.map(({ name }) => name), build };
}
