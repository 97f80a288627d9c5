import {
	type Accessor,
	type Document,
	type Extension,
	Format,
	type JSONDocument,
	PropertyType,
	VertexLayout,
	WebIO,
} from '@gltf-transform/core';
import { Compressor } from '../../extensions/compression/compressor.js';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { phrase, step } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { PassthroughWriter } from '../../extensions/passthrough/write.js';
import { quote } from '../../extensions/util/text.js';
import { copyOfDocument } from '../../transforms/base/copy.js';
import { keepNormalisedDense, listOwners } from '../../transforms/edit/data.js';
import { compactJson } from './compact-json.js';
import { hasMixedUsage, splitByUsage } from './compat/accessor-usages.js';
import { orderMembers, restoreDetails } from './compat/finish-json.js';
import { hookExtension, writeHooked } from './compat/hooks.js';
import { deferInterleaving } from './compat/interleaving.js';
import { disguiseNarrowTracks } from './compat/narrow-tracks.js';
import { orderSharedAttributes } from './compat/shared-attributes.js';
import { listStrayRootBlocks } from './compat/stray-blocks.js';
import { loadCodecs } from './compression.js';
import { type ListenerOptions, listenerOf } from './listener.js';

export interface WriteSettings extends ListenerOptions {
	dependencies: Record<string, unknown>;
	vertexLayout: VertexLayout;
	format?: Format;
	basename?: string;
}

/** The stock writer's JSON, with all that it would lose put back. */
export async function encodeDocument(original: Document, settings: WriteSettings): Promise<JSONDocument> {
	const logger = listenerOf(settings);
	for (const name of listStrayRootBlocks(original))
		warn(
			logger,
			'ROOT_EXTENSION_DROPPED',
			phrase`${quote(name)} is dropped from the root of a merged file. ${step('mergeAvatar')} handles it.`,
		);
	const document = await makeWritable(original, settings);
	const used = document.getRoot().listExtensionsUsed();
	const dependencies = {
		...(await loadCodecs(
			used.map(({ extensionName }) => extensionName),
			'encoder',
		)),
		...settings.dependencies,
	};
	const unnamed = document
		.getRoot()
		.listMeshes()
		.filter((mesh) => !('targetNames' in mesh.getExtras()));
	const laysOutPlainly =
		settings.vertexLayout === VertexLayout.INTERLEAVED &&
		!used.some(({ prewriteTypes }) => prewriteTypes.includes(PropertyType.BUFFER));
	let finish = (): void => {};
	const Hook = hookExtension({
		prewrite: (context) => {
			revealTracks();
			const passthrough = new PassthroughWriter(document, context);
			const owners = orderSharedAttributes(document, context);
			const interleave = laysOutPlainly ? deferInterleaving(document, context, owners) : undefined;
			finish = () => {
				interleave?.();
				restoreDetails(context, unnamed);
				passthrough.finish();
				orderMembers(context.jsonDoc.json);
				if (used.some((extension) => extension instanceof Compressor)) compactJson(context.jsonDoc.json);
			};
		},
	});
	const io = new WebIO()
		.setLogger(logger)
		.setVertexLayout(settings.vertexLayout)
		.registerExtensions(used.map((extension) => extension.constructor as typeof Extension))
		.registerDependencies(dependencies);
	// Extensions warn through the logger that the document has when the writing starts, not through the IO's.
	const ownLogger = document.getLogger();
	document.setLogger(listenerOf({ logger: ownLogger, onDiagnostic: settings.onDiagnostic }));
	const revealTracks = disguiseNarrowTracks(document);
	const pending = writeHooked(io, document, Hook, { format: settings.format, basename: settings.basename });
	// The writer may have failed before it called the hook.
	revealTracks();
	document.setLogger(ownLogger);
	const jsonDoc = await pending;
	finish();
	return jsonDoc;
}

/** The document itself, or a copy of it where the stock writer needs it changed. */
async function makeWritable(original: Document, { format }: WriteSettings): Promise<Document> {
	const needsChange = (document: Document): boolean => {
		const root = document.getRoot();
		const buffers = root.listBuffers().length;
		const isAwkward = (accessor: Accessor) =>
			!accessor.getBuffer() || (accessor.getSparse() && accessor.getNormalized()) || hasMixedUsage(accessor);
		return (
			root.listAccessors().some(isAwkward) ||
			(format === Format.GLB && (buffers > 1 || (buffers === 0 && root.listTextures().length > 0)))
		);
	};
	const blank = original
		.getRoot()
		.listTextures()
		.find((texture) => !texture.getImage());
	if (blank) {
		const pointer = `/images/${original.getRoot().listTextures().indexOf(blank)}`;
		throw new RigError(
			'RESOURCE_MISSING',
			`the texture ${quote(blank.getName())} has no image. Give it one, or dispose it.`,
			{ pointer },
		);
	}
	if (!needsChange(original)) return original;

	const document = copyOfDocument(original);
	const root = document.getRoot();
	const [first = document.createBuffer(), ...others] = root.listBuffers();
	for (const buffer of format === Format.GLB ? others : []) {
		for (const owner of listOwners(buffer)) owner.swap(buffer, first);
		buffer.dispose();
	}
	keepNormalisedDense(document);
	for (const accessor of root.listAccessors()) {
		if (!accessor.getBuffer()) accessor.setBuffer(first);
		splitByUsage(accessor);
	}
	return document;
}
