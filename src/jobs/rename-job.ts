import type { Document, Node } from '@gltf-transform/core';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { JsonField } from '../../extensions/json/json-field.js';
import { quote } from '../../extensions/util/text.js';
import type { NamingConvention } from '../../transforms/skeleton/rename/conventions.js';
import { renameInSidecar } from '../codec/rename-in-sidecar.js';
import { parseJson } from '../codec/text.js';
import { canonicalPath } from '../io/canonical-path.js';
import { agreesWithSidecar, findSidecar, findSidecarSharer } from '../io/gmdf.js';
import type { Output } from '../io/rig-io.js';
import type { JobContext, JobKind } from './job.js';
import { loadBoneMap } from './load-options.js';

/**
 * A model that is written in place takes its sidecar along. Under another name it holds the metadata itself, and the
 * sidecar stays true of the input.
 */
async function followInSidecar(
	{ inputs: [model], output, files }: JobContext,
	document: Document,
	oldNames: ReadonlyMap<Node, string>,
): Promise<Output[]> {
	const path = canonicalPath(model) === canonicalPath(output) ? await findSidecar(output) : undefined;
	if (!path) return [];
	const text = await files.readText(path, String);
	const content = renameInSidecar(text, new Map([...oldNames].map(([node, old]) => [old, node.getName()])));
	const refusal = (cause: string) => {
		const reason = `the sidecar ${quote(path)} ${cause}. Write to another file, which then holds the metadata.`;
		return new RigError('STALE_SIDECAR', reason, { file: output });
	};
	if (!agreesWithSidecar(document, new JsonField(parseJson(content))))
		throw refusal('finds nodes by name, and one of them would share its name');
	if (content === text) return [];
	const sharer = await findSidecarSharer(output);
	if (sharer) throw refusal(`also serves ${quote(sharer)}, which needs the old names`);
	return [{ path, content }];
}

async function run(context: JobContext): Promise<void> {
	const { inputs, output, options, io, files, keep, write } = context;
	const document = await io.read(inputs[0]);
	const oldNames = new Map(
		document
			.getRoot()
			.listNodes()
			.map((node) => [node, node.getName()]),
	);
	// The option serves `clips rename` too, so it is the transform that checks its value.
	const to = options.to as NamingConvention | undefined;
	const boneMap = await loadBoneMap(files, options);
	const { renameJoints } = await import('../../transforms/skeleton/rename/rename-joints.js');
	await document.transform(
		renameJoints({ to, boneMap, stripPrefix: options.stripPrefix, onReport: keep('renameJoints') }),
	);
	await write([{ path: output, content: document }, ...(await followInSidecar(context, document, oldNames))]);
}

export const RENAME_JOB: JobKind = { options: ['to', 'boneMap', 'stripPrefix'], run };
