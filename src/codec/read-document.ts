import {
	type Document,
	type Extension,
	type GLTF,
	type ILogger,
	type JSONDocument,
	type ReaderContext,
	WebIO,
} from '@gltf-transform/core';
import { messageOf, RigError } from '../../extensions/diagnostics/rig-error.js';
import type { Notify } from '../../extensions/diagnostics/warnings.js';
import {
	admitUnknown,
	type PassthroughField,
	survey,
	type UnknownPolicy,
} from '../../extensions/passthrough/collect.js';
import { foreignExtension } from '../../extensions/passthrough/foreign-extension.js';
import { isReadByStock, PassthroughReader } from '../../extensions/passthrough/read.js';
import { findExtension } from '../../extensions/property/definitions.js';
import { quote } from '../../extensions/util/text.js';
import { showManyShapesOfEvent } from './compat/event-shapes.js';
import { HOOK, hookExtension } from './compat/hooks.js';
import { deferInterleaved } from './compat/interleaving.js';
import { COMPRESSION_EXTENSIONS, loadCodecs, renameRatifiedMeshopt } from './compression.js';
import { padInfluences } from './pad-influences.js';
import { repairJson, type Unfinished } from './repair-json.js';

export interface ReadSettings {
	extensions: readonly (typeof Extension)[];
	dependencies: Record<string, unknown>;
	logger: ILogger;
	unknown?: UnknownPolicy;
	/** For a fault of the file that is repaired. */
	notify: Notify;
	/** For what is no fault of the file. */
	warn: Notify;
}

export interface Decoded {
	document: Document;
	context: ReaderContext;
	unfinished: Unfinished;
}

/** Makes a document of JSON whose structure is sound. The JSON is changed. */
export async function decodeDocument(jsonDoc: JSONDocument, settings: ReadSettings): Promise<Decoded> {
	const { json } = jsonDoc;
	const { logger, notify, warn } = settings;
	renameRatifiedMeshopt(json);
	const { passthrough, foreign } = declareExtensions(json, settings);
	const savedTextures = structuredClone(json.textures ?? []);
	const unfinished = repairJson(jsonDoc, notify);
	// The stock reader spreads such extras on the root, and its writer fails on them on a mesh.
	for (const { field, extension } of passthrough) {
		if (!extension && !isReadByStock(field.value) && !/^(textures|samplers)$/.test(String(field.path[0])))
			field.replace(undefined);
	}

	showManyShapesOfEvent();
	const used = json.extensionsUsed ?? [];
	json.extensionsUsed = [...used, HOOK];
	const contexts: ReaderContext[] = [];
	const io = new WebIO()
		.setLogger(logger)
		.registerExtensions([
			...settings.extensions,
			...foreign.map(foreignExtension),
			hookExtension({ preread: deferInterleaved(json), read: (context) => contexts.push(context) }),
		])
		.registerDependencies({ ...(await loadCodecs(used, 'decoder')), ...settings.dependencies });
	const document = await io.readJSON(jsonDoc).catch((cause) => {
		throw cause instanceof RigError
			? cause
			: new RigError('FILE_MALFORMED', `cannot be decoded: ${messageOf(cause)}`, { cause });
	});
	findExtension(document, HOOK)?.dispose();
	carryMinVersion(document, json, warn);
	new PassthroughReader(document, contexts[0], warn).read(passthrough, savedTextures);
	padInfluences(document, notify);
	for (const name of COMPRESSION_EXTENSIONS.filter((each) => used.includes(each))) {
		findExtension(document, name)?.dispose();
		warn(
			'COMPRESSION_DROPPED',
			'',
			`${name} is decoded. Only optimizing, which is the last step, compresses an output.`,
		);
	}
	return { document, context: contexts[0], unfinished };
}

/** The stock reader drops it. What we write is glTF 2.0, which can ask for no later version. */
function carryMinVersion(document: Document, { asset }: GLTF.IGLTF, warn: Notify): void {
	if (asset.minVersion === '2.0') document.getRoot().getAsset().minVersion = asset.minVersion;
	else if (asset.minVersion !== undefined)
		warn(
			'MIN_VERSION',
			'/asset/minVersion',
			`it asks for glTF ${quote(String(asset.minVersion))}, and is read and written as 2.0.`,
		);
}

/** Brings `extensionsUsed` in line with the file, and lists what has no class to read it. */
function declareExtensions(
	json: GLTF.IGLTF,
	{ extensions, unknown, notify, warn }: ReadSettings,
): { passthrough: PassthroughField[]; foreign: string[] } {
	const classes = new Set(extensions.map(({ EXTENSION_NAME }) => EXTENSION_NAME));
	const { blocks, extras, strays } = survey(json, (name) => classes.has(name));
	for (const stray of strays) {
		notify('EXTENSION_STRAY', stray.pointer, 'is a comment or a label, not an extension. It is left out.');
		stray.replace(undefined);
	}
	const declared = new Set(json.extensionsUsed);
	const names = new Set([...declared, ...(json.extensionsRequired ?? []), ...blocks.keys()]);
	const passthrough: PassthroughField[] = extras.map((field) => ({ field }));
	for (const name of names) {
		const found = blocks.get(name) ?? [];
		if (!declared.has(name))
			notify(
				'EXTENSION_UNDECLARED',
				found[0]?.pointer ?? '/extensionsRequired',
				`${quote(name)} is missing from extensionsUsed. It is read anyway.`,
			);
		if (classes.has(name)) {
			for (const block of found) block.object();
		} else if (admitUnknown(name, found, unknown, warn)) {
			for (const field of found) passthrough.push({ field, extension: name });
		} else {
			names.delete(name);
			for (const block of found) block.replace(undefined);
		}
	}
	json.extensionsUsed = [...names];
	json.extensionsRequired = json.extensionsRequired?.filter((name) => names.has(name));
	return { passthrough, foreign: [...names].filter((name) => !classes.has(name)) };
}
