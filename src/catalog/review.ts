// Reads, repairs and judges the files of a catalog. It goes on after a fault, so that one run tells of them all.
import { posix } from 'node:path';
import { type Document, type ILogger, Logger } from '@gltf-transform/core';
import {
	createDiagnostic,
	type Diagnostic,
	DiagnosticLogger,
	logDiagnostic,
	phraseOf,
	warn,
} from '../../extensions/diagnostics/diagnostic.js';
import { type Phrase, phrase } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { hasUnknownExtension } from '../../extensions/passthrough/foreign-extension.js';
import { listAll, pluralize, quote, quoteAll } from '../../extensions/util/text.js';
import { disposeIfUnused } from '../../transforms/edit/data.js';
import { describeShift, shiftToZero } from '../../transforms/edit/negative-times.js';
import { repairDocument } from '../../transforms/repair/repair-rig.js';
import { sortWeights } from '../../transforms/skin/sort-weights.js';
import { checkRig } from '../check/check-rig.js';
import type { Finding } from '../check/findings.js';
import { RigIO } from '../io/rig-io.js';
import type { Source } from './find-sources.js';

const ABOUT_OPTIONS = ['attach', 'boneMap'];

export const SILENT = new Logger(Logger.Verbosity.SILENT);

/** A model or an about file. */
type Named = Pick<Source, 'path' | 'id'>;

/** A source that could be read. */
export interface Entry extends Source {
	/** Repaired. What is logged through it names the file. */
	document: Document;
	/** The errors that the file has as it is saved. */
	faults: Finding[];
}

export class Review {
	private readonly refused = new Set<string>();

	constructor(
		readonly io: RigIO,
		readonly logger: ILogger,
		private readonly resourceRoots?: string[],
	) {}

	async read(source: Source): Promise<Entry | undefined> {
		const { path } = source;
		return this.attempt(source, async () => {
			const faults = await this.findErrors(path);
			const document = await this.io.read(path).catch((error) => {
				// Reading stops at the first fault, and the check has them all.
				if (!(error instanceof RigError) || !faults.some(({ code }) => code === error.code)) throw error;
				this.refuseFor(source, faults);
			});
			if (!document) return undefined;
			refuseUnshowable(document);
			await repair(document.setLogger(new DiagnosticLogger((said) => this.say(source, said))));
			return { ...source, document, faults };
		});
	}

	/** Judges the site's copy of an entry, and `built`, which is what `build` makes of it. Returns the copy's bytes. */
	async approve(entry: Entry, copy: Document, built: Document): Promise<Uint8Array> {
		const bytes = await this.io.writeBinary(copy);
		// No step adds an error, so a sound file needs no second look.
		if (entry.faults.length === 0) return bytes;
		const left = await this.findErrors(bytes);
		const lasting =
			left.length > 0 ? await this.findErrors(await new RigIO({ logger: SILENT }).writeBinary(built)) : [];
		const codes = (findings: Finding[]) => new Set(findings.map(({ code }) => code));
		const [leftCodes, lastingCodes] = [codes(left), codes(lasting)];
		// The source's own findings point at the locations that its author can correct.
		const own = entry.faults.filter(({ code }) => leftCodes.has(code) && lastingCodes.has(code));
		if (own.length > 0) {
			this.refuseFor(entry, own);
			return bytes;
		}
		const repaired = [...codes(entry.faults)].filter((code) => !leftCodes.has(code));
		if (repaired.length > 0)
			warn(entry.document, 'CATALOG_REPAIRED', `these errors are repaired in the site's copy: ${listAll(repaired)}.`);
		if (left.length > 0) {
			const message = `the site's copy still has errors, which are repaired only when an avatar is exported: ${listAll([...leftCodes])}.`;
			warn(entry.document, 'CATALOG_COPY_INVALID', message);
		}
		return bytes;
	}

	/** A `RigError` refuses the source. */
	async attempt<T>(source: Named, work: () => Promise<T>): Promise<T | undefined> {
		try {
			return await work();
		} catch (error) {
			if (!(error instanceof RigError)) throw error;
			const other = error.file && error.file !== source.path ? `${quote(error.file)}: ` : '';
			this.refuse(source, error.code, phrase`${other}${error.phrase}`, other ? undefined : error.pointer);
			return undefined;
		}
	}

	/** Names the source, and its about file for an option that only that can give. */
	say({ path, id }: Named, said: Diagnostic): void {
		const aboutFile = quote(`${posix.basename(id)}.about.json`);
		const text = phrase`${phraseOf(said)}`;
		const parts = [...text].map((part) =>
			typeof part !== 'string' && 'option' in part && ABOUT_OPTIONS.includes(part.option)
				? `${quote(part.option)} in ${aboutFile}${part.inMemory ? `, ${part.inMemory}` : ''}`
				: part,
		);
		logDiagnostic(
			this.logger,
			createDiagnostic(said.code, said.severity, parts, { file: path, pointer: said.pointer }),
		);
	}

	/** Throws if any file was refused. */
	conclude(): void {
		if (this.refused.size === 0) return;
		const count = pluralize(this.refused.size, 'file is', 'files are');
		throw new RigError('CATALOG_REFUSED', `${count} refused, so no site is written: ${quoteAll(this.refused)}.`);
	}

	private refuseFor(source: Source, findings: readonly Finding[]): void {
		for (const { code, message, pointer } of findings) this.refuse(source, code, message, pointer);
	}

	private refuse(source: Named, code: string, text: Phrase, pointer?: string): void {
		this.refused.add(source.path);
		this.say(source, createDiagnostic('CATALOG_FINDING', 'error', phrase`${text} [${code}]`, { pointer }));
	}

	private async findErrors(input: string | Uint8Array): Promise<Finding[]> {
		const { findings } = await checkRig(input, { resourceRoots: this.resourceRoots });
		return findings.filter(({ severity }) => severity === 'error');
	}
}

function refuseUnshowable(document: Document): void {
	const textures = document.getRoot().listTextures();
	const index = textures.findIndex((texture) => texture.getMimeType() === 'image/ktx2');
	if (index < 0) return;
	const reason = 'this image is KTX2, which the page can neither show nor mask. Use PNG, JPEG or WebP.';
	throw new RigError('IMAGE_UNREADABLE', reason, { pointer: `/images/${index}` });
}

/** Those repairs of `build` that a file can have alone. */
async function repair(document: Document): Promise<void> {
	const root = document.getRoot();
	for (const clip of root.listAnimations()) {
		const shift = shiftToZero(document, clip);
		if (shift > 0) warn(document, 'KEY_TIME_NEGATIVE', `Clip ${quote(clip.getName())} ${describeShift(shift)}`);
	}
	repairDocument(document);
	await document.transform(sortWeights());
	if (!hasUnknownExtension(document)) root.listAccessors().forEach(disposeIfUnused);
}
