import { type Document, GLB_BUFFER, type ILogger, type JSONDocument, Logger } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import { DiagnosticLogger, formatDiagnostic, phraseOf } from '../../extensions/diagnostics/diagnostic.js';
import { option, phrase, spell } from '../../extensions/diagnostics/phrase.js';
import { inFile, RigError } from '../../extensions/diagnostics/rig-error.js';
import { Warnings } from '../../extensions/diagnostics/warnings.js';
import { JsonField } from '../../extensions/json/json-field.js';
import { RIG_EXTENSIONS } from '../../extensions/rig-extensions.js';
import { printable, quote } from '../../extensions/util/text.js';
import {
	aBoolean,
	aDocument,
	aString,
	checkOptions,
	describeMismatch,
	isDocument,
	listOf,
	optionsOf,
} from '../../transforms/base/options.js';
import { assignTask, type Task, WATCHING_OPTIONS, type Watching, watch } from '../../transforms/base/task.js';
import type { PokeThrough } from '../../transforms/fit/poke-through.js';
import { type Bytes, isBytes, viewOf } from '../codec/bytes.js';
import { parseContainer } from '../codec/container.js';
import { contentStages } from '../codec/content-checks.js';
import { decodeUri } from '../codec/file-names.js';
import { decodeDocument } from '../codec/read-document.js';
import { applySidecar, removeEmbeddedMetadata } from '../codec/sidecar.js';
import { copyResources, isJsonDocument, loadResources, type Sidecar } from '../codec/source.js';
import { collectFaults, structureStages } from '../codec/structure.js';
import { formatByBytes, formatByName, type ModelFormat } from '../importers/formats.js';
import { importBytes } from '../importers/import-bytes.js';
import { refuseOtherFormat } from '../importers/other-formats.js';
import { readModelBytes } from '../io/files.js';
import { readSidecar } from '../io/gmdf.js';
import { loadSharp } from '../io/importers.js';
import { ResourceFolders } from '../io/resources.js';
import { RigIO } from '../io/rig-io.js';
import { checkArticulations } from './articulation-findings.js';
import { checkAgainstSkeleton } from './avatar-findings.js';
import { BUDGET_OPTIONS, checkBudget, type ModelCost, measureCost } from './budget-findings.js';
import { confirmFixes } from './confirm-fixes.js';
import { capitalise, type Finding, finding, findingOf, type SpellText } from './findings.js';
import { checkArmatureScale } from './skeleton-findings.js';
import { checkMatrices, checkOwnLinks, checkWeights } from './skin-findings.js';
import { checkStrictRules } from './strict-findings.js';
import { runValidator } from './validator-findings.js';

const SILENT = new Logger(Logger.Verbosity.SILENT);
const MOST_FAULTS = 100;
/** Findings that a valid file may have, though `strict` makes errors of them. */
const MATTERS_OF_FORM = /^(STRICT_(?!TAG)|WEIGHTS_UNSORTED)/;
const SEVERITIES = ['error', 'warning', 'note'];

export interface CheckOptions extends Watching {
	/** Treats unsorted weights and breaches of the `KHR_skin_strict` rules as errors. Otherwise they are notes. */
	strict?: boolean;
	/** A gl_avatar skeleton file. The input is checked as a content file that must fit it. */
	skeleton?: Document;
	/**
	 * Also measures how much skin pokes through the clothes. The input is a dressed avatar, or a garment for `skeleton`.
	 */
	fit?: boolean;
	/** With `fit`: names or globs of the nodes of the unclothed body. Default: the mesh that the most joints move. */
	body?: string[];
	/** Limits on the model's cost. Each figure that is over its limit is an error. */
	budget?: Partial<ModelCost>;
	/** Extra folders that the model may read buffers and images from. */
	resourceRoots?: string[];
}

export type CheckInput = string | Bytes | Document | JSONDocument;

const SCHEMAS = {
	strict: aBoolean,
	skeleton: aDocument,
	fit: aBoolean,
	body: listOf(aString),
	budget: optionsOf(BUDGET_OPTIONS),
	resourceRoots: listOf(aString),
	...WATCHING_OPTIONS,
};

export interface CheckReport {
	/** The number of findings that are errors. */
	errors: number;
	/** The number of findings that are warnings. */
	warnings: number;
	/** The number of findings that are notes. */
	notes: number;
	/** All findings, with the errors first. */
	findings: Finding[];
	/** With the option `fit`: how much skin pokes through, or null if that could not be measured. */
	fit?: PokeThrough | null;
	/** With the option `budget`: the model's cost, or null if the file is too broken to measure. */
	cost?: ModelCost | null;
}

/**
 * Checks a model's structure, skins, weights, articulations and gl_avatar links, and runs the Khronos validator. A
 * path, bytes or a `JSONDocument` is checked as it is saved. A `Document` or an imported format, such as `.dae`, is
 * checked as it would be written. Throws a `RigError` only for a file that cannot be parsed at all.
 *
 * @example
 * ```ts
 * const { errors, findings } = await checkRig('avatar.glb', { strict: true });
 * for (const { code, pointer, message } of findings) console.log(code, pointer, message);
 * ```
 */
export async function checkRig(input: CheckInput, options: CheckOptions = {}): Promise<CheckReport> {
	if (typeof input !== 'string' && !isBytes(input) && !isDocument(input) && !isJsonDocument(input))
		throw new RigError(
			'USAGE',
			describeMismatch('checkRig', 'a path, bytes, a Document or { json, resources }', input),
		);
	return checkSpelled(input, checkOptions('checkRig', SCHEMAS, options), spell);
}

/** As `checkRig`, for a caller that has its own names for the options that a message mentions. */
export async function checkSpelled(
	input: CheckInput,
	options: CheckOptions,
	spellText: SpellText,
): Promise<CheckReport> {
	if (options.body && (!options.fit || options.skeleton))
		throw new RigError(
			'USAGE',
			phrase`${option('body')} has an effect only with ${option('fit')}, on a dressed avatar.`,
		);
	const check = await watch(options, 'checkRig', typeof input === 'string' ? input : undefined, async (task) => {
		const started = new Check(options, spellText, true, task);
		await started.run(input);
		return started;
	});
	const overruns = check.cost ? checkBudget(check.cost, options.budget ?? {}) : [];
	const findings = [...check.findings, ...overruns].sort(
		(a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
	);
	const [errors, warnings, notes] = SEVERITIES.map(
		(wanted) => findings.filter(({ severity }) => severity === wanted).length,
	);
	return {
		errors,
		warnings,
		notes,
		findings,
		...(options.fit && { fit: check.fit }),
		...(options.budget && { cost: check.cost }),
	};
}

/** The buffers and images lie beside `path`, or in `resources`, or else in the bytes themselves. */
interface Place {
	path?: string;
	resources?: JSONDocument['resources'];
}

class Check {
	findings: Finding[] = [];
	fit: PokeThrough | null = null;
	cost: ModelCost | null = null;
	/** The model's own file, and those beside it. */
	private files: Uint8Array[] = [];
	private readonly repairs = new Warnings();
	/** Set where the file has something for which a command may refuse it. */
	private isDoubtful = false;

	constructor(
		private readonly options: CheckOptions,
		private readonly spellText: SpellText,
		private readonly confirmsFixes: boolean,
		private readonly task: Task,
	) {}

	async run(input: CheckInput): Promise<void> {
		const { resourceRoots } = this.options;
		if (typeof input === 'string') {
			const format = formatByName(input);
			if (!format?.loadImporter) return this.runSaved(await readModelBytes(input), { path: input });
			return this.runImported(format, input, (logger) => new RigIO({ resourceRoots, logger }, this.task).read(input));
		}
		if (isBytes(input)) {
			const format = formatByBytes(viewOf(input));
			if (!format?.loadImporter) return this.runSaved(viewOf(input), {});
			const reader = { name: 'checkRig', loadImporter: format.loadImporter };
			return this.runImported(format, undefined, (logger) =>
				importBytes(reader, input, { logger }, loadSharp, this.task),
			);
		}
		const jsonDoc = isDocument(input) ? await new RigIO({ logger: SILENT }).writeJSON(input) : input;
		const bytes = new TextEncoder().encode(JSON.stringify(jsonDoc.json));
		return this.runSaved(bytes, { resources: copyResources(jsonDoc) });
	}

	private async runSaved(bytes: Uint8Array<ArrayBuffer>, place: Place): Promise<void> {
		refuseOtherFormat(bytes, place.path);
		await this.checkSaved(bytes, place);
		// A sound file is spared the trials, which take longer than the check.
		const isFault = ({ code, severity }: Finding) => severity !== 'note' && !MATTERS_OF_FORM.test(code);
		if (!this.confirmsFixes || !(this.isDoubtful || this.findings.some(isFault))) return;
		const { path, resources } = place;
		const io = new RigIO({ resourceRoots: this.options.resourceRoots, logger: SILENT }, this.task);
		this.findings = await confirmFixes(this.findings, {
			read: async () => {
				await this.task.stage('trying repairs');
				if (path !== undefined) return io.read(path);
				return resources
					? io.readJSON({ json: parseContainer(bytes, () => {}).json, resources })
					: io.readBinary(bytes);
			},
			check: async (document) => {
				const check = new Check({}, spell, false, this.task);
				await check.run(await io.writeBinary(document));
				return check.findings;
			},
		});
	}

	private async checkSaved(bytes: Uint8Array<ArrayBuffer>, { path, resources }: Place): Promise<void> {
		let jsonDoc: JSONDocument;
		try {
			jsonDoc = parseContainer(bytes, this.repairs.notify);
		} catch (error) {
			// Only JSON that was parsed has places to point at.
			if (!(error instanceof RigError && error.pointer)) throw inFile(error, path);
			this.findings.push(findingOf(error, [], this.spellText));
			return;
		}
		if (resources) jsonDoc.resources = { ...resources };
		const folders = path === undefined ? undefined : new ResourceFolders(path, this.options.resourceRoots ?? []);
		const uriFields = () =>
			['buffers', 'images'].flatMap((list) =>
				new JsonField(jsonDoc.json).select(`${list}/*/uri`).map(({ value }) => String(value)),
			);
		const saved = uriFields();
		const isLoaded = await this.attempt(() => loadResources(jsonDoc, folders, this.repairs.notify));
		const loaded = new Map(uriFields().map((uri, index) => [decodeUri(saved[index]), jsonDoc.resources[uri]]));
		const beside = [...loaded].flatMap(([uri, file]) => (file && !/^data:/i.test(uri) ? [file] : []));
		this.files = [bytes, ...new Set([...beside, ...(resources?.[GLB_BUFFER] ? [resources[GLB_BUFFER]] : [])])];
		let sidecar: Sidecar | undefined;
		await this.attempt(async () => {
			sidecar = path !== undefined && folders ? await readSidecar(path, folders) : undefined;
		});

		await this.checkContents(jsonDoc, isLoaded, sidecar);
		if (isLoaded && !this.findings.some(({ code }) => code === 'LIMIT_EXCEEDED')) {
			await this.task.stage('validating');
			const load = async (uri: string) => loaded.get(decodeUri(uri)) ?? Promise.reject(new Error('not found'));
			// A GLB's chunk has no URI under which the validator could ask for it.
			if (!resources?.[GLB_BUFFER])
				this.findings.push(...(await runValidator(bytes, new JsonField(jsonDoc.json), load)));
		}
		for (const { code, pointer = '', message } of this.repairs.list()) {
			this.findings.push(finding(code, 'warning', pointer, [], capitalise(message), 'convert'));
		}
	}

	/** Judges the glTF that the file becomes. What the import warns of is a finding, and so is its refusal of sound XML. */
	private async runImported(
		format: ModelFormat,
		path: string | undefined,
		read: (logger: ILogger) => Promise<Document>,
	): Promise<void> {
		const logger = new DiagnosticLogger((diagnostic) => {
			const message = capitalise(printable(this.spellText(phraseOf(diagnostic))));
			if (diagnostic.severity !== 'note')
				this.findings.push({ ...finding(`${format.name}_IMPORT`, 'warning', '', [], message), cause: diagnostic.code });
		});
		try {
			await this.run(await read(logger));
		} catch (error) {
			if (!(error instanceof RigError) || /^(FILE_|UNSUPPORTED_|LIMIT_)/.test(error.code)) throw error;
			const found = findingOf(error, [], this.spellText);
			const message = formatDiagnostic({ ...error, message: this.spellText(error.phrase) });
			this.findings.push(error.file === path ? found : { ...found, message });
		}
	}

	/** Turns a `RigError` into a finding. Returns whether there was none. */
	private async attempt(check: () => unknown): Promise<boolean> {
		try {
			await check();
			return true;
		} catch (error) {
			if (!(error instanceof RigError)) throw error;
			const found = findingOf(error, [], this.spellText);
			this.findings.push(
				error.file ? { ...found, message: `${quote(error.file)}: ${this.spellText(error.phrase)}` } : found,
			);
			return false;
		}
	}

	private addFaults(faults: RigError[], root: JsonField): boolean {
		const nameAt = (pointer: string) => root.at(...pointer.split('/').slice(1, 3), 'name').value;
		this.findings.push(
			...faults.map((fault) =>
				findingOf(
					fault,
					[nameAt(fault.pointer)].filter((name) => typeof name === 'string'),
					this.spellText,
				),
			),
		);
		return faults.length === 0;
	}

	private async checkContents(jsonDoc: JSONDocument, isLoaded: boolean, sidecar: Sidecar | undefined): Promise<void> {
		const { strict = false, skeleton } = this.options;
		const root = new JsonField(jsonDoc.json);
		const [types, hierarchy, data] = structureStages(jsonDoc);
		if (!this.addFaults(collectFaults([types], MOST_FAULTS), root)) return;
		this.findings.push(...checkArticulations(root, (name) => root.extension(name)));
		if (!this.addFaults(collectFaults([hierarchy], MOST_FAULTS), root)) return;
		this.findings.push(...checkStrictRules(jsonDoc.json, strict));
		if (!isLoaded || !this.addFaults(collectFaults([data], MOST_FAULTS), root)) return;

		removeEmbeddedMetadata(jsonDoc.json);
		await this.attempt(async () => {
			const extensions = [...ALL_EXTENSIONS, ...RIG_EXTENSIONS];
			const { document } = await decodeDocument(jsonDoc, {
				extensions,
				dependencies: {},
				logger: SILENT,
				unknown: 'keep',
				notify: this.repairs.notify,
				warn: (code) => {
					this.isDoubtful ||= code.startsWith('UNKNOWN_EXTENSION');
				},
			});
			assignTask(document, this.task);
			await this.task.stage('checking skins');
			if (sidecar) await this.checkSidecar(document, sidecar);
			const [shapes, skinning] = contentStages(document);
			if (!this.addFaults(collectFaults([shapes], MOST_FAULTS), root)) return;
			this.addFaults(collectFaults([skinning], MOST_FAULTS), root);
			this.findings.push(...checkWeights(document, strict), ...checkMatrices(document), ...checkOwnLinks(document));
			this.findings.push(...checkArmatureScale(document));
			if (skeleton) this.findings.push(...(await checkAgainstSkeleton(document, skeleton, this.spellText)));
			if (this.options.budget) this.cost = measureCost(document, this.files);
			if (this.options.fit) await this.checkFit(document);
		});
	}

	private async checkFit(document: Document): Promise<void> {
		const { checkFit } = await import('./fit-findings.js');
		await this.task.stage('measuring the fit');
		const { findings, fit } = await checkFit(document, this.options, this.spellText);
		this.findings.push(...findings);
		this.fit = fit;
	}

	private async checkSidecar(document: Document, { path, json }: Sidecar): Promise<void> {
		const root = new JsonField(json);
		const findings = checkArticulations(root, (name) => root.at(name));
		if (findings.length === 0)
			findings.push(
				...collectFaults([(attempt) => attempt(() => applySidecar(document, root))]).map((fault) =>
					findingOf(fault, [], this.spellText),
				),
			);
		this.findings.push(
			finding('SIDECAR_USED', 'note', '', [], `The sidecar ${quote(path)} replaces any embedded metadata.`),
			...findings.map((each) => ({ ...each, message: `In ${quote(path)}: ${each.message}` })),
		);
	}
}
