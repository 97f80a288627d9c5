import { bakeArticulations } from '../../transforms/articulation/bake-articulations.js';
import { mergeAvatar } from '../../transforms/avatar/merge-avatar.js';
import { buildRigInPlace } from '../../transforms/build/build-rig.js';
import { measureFileBytes } from '../io/file-bytes.js';
import type { JobContext } from './job.js';
import { loadBakeOptions, loadBuild, loadMerge } from './load-options.js';
import { optimizeOutfit } from './optimizing.js';
import type { Reports } from './reports.js';

export async function build({
	inputs,
	output,
	options: given,
	files,
	hidingCache,
	keep,
	write,
}: JobContext): Promise<void> {
	const { document, options } = await loadBuild(files, inputs, given);
	const built: Reports['buildRig'] = { deviation: null };
	await document.transform(
		buildRigInPlace(
			{ ...options, onReport: ({ deviation }) => Object.assign(built, { deviation }) },
			{ hidingCache, onStep: (name, report) => keep(name)(report as Reports[typeof name]) },
		),
	);
	keep('buildRig')(built);
	if (given.optimize) keep('optimizeRig')(await optimizeOutfit(document, given, files, built.deviation));
	await write(document);
	if (given.optimize) keep('fileBytes')({ before: null, after: await measureFileBytes(output, given) });
}

export async function merge({ inputs, options: given, files, keep, write }: JobContext): Promise<void> {
	const { document, options } = await loadMerge(files, inputs, given);
	await write(await document.transform(mergeAvatar({ ...options, onReport: keep('mergeAvatar') })));
}

export async function bake({ inputs: [model], options: given, io, files, keep, write }: JobContext): Promise<void> {
	const document = await io.read(model);
	const options = await loadBakeOptions(files, given);
	await write(await document.transform(bakeArticulations({ ...options, onReport: keep('bakeArticulations') })));
}
