// The jobs on clips that read more than one file, or write more than one format.
import type { Document } from '@gltf-transform/core';
import { option, phrase } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import type { HumanoidMap } from '../../transforms/retarget/humanoid-map.js';
import type { RetargetOptions } from '../../transforms/retarget/retarget.js';
import { parseHumanoidMap } from '../codec/value-formats.js';
import { isVrmAnimationName } from '../importers/formats.js';
import { expandSources, isGlob } from '../io/inputs.js';
import type { JobContext } from './job.js';
import { type Loaded, loadBoneMap } from './load-options.js';
import { pickOptions } from './options.js';

async function readSources({ io, output }: JobContext, inputs: readonly string[], model: string): Promise<Document[]> {
	const sources: Document[] = [];
	for (const file of await expandSources(inputs, [model, output])) sources.push(await io.read(file));
	return sources;
}

export async function addClipsOf(context: JobContext): Promise<void> {
	const { inputs, options, io, files, keep, write } = context;
	const document = await io.read(inputs[0]);
	const sources = await readSources(context, inputs.slice(1), inputs[0]);
	const { addClips } = await import('../../transforms/animation/add-clips.js');
	const boneMap = await loadBoneMap(files, options);
	await write(
		await document.transform(
			addClips({ ...pickOptions(options, ['clips', 'convert']), sources, boneMap, onReport: keep('addClips') }),
		),
	);
}

/** The output's ending decides between a file of clips and a VRM animation. */
export async function extract({ inputs: [model], output, options, io, files, keep, write }: JobContext): Promise<void> {
	const { clips, floor, boneMap: mapFile } = options;
	if (isVrmAnimationName(output)) {
		const source = await io.read(model);
		const boneMap =
			mapFile === undefined ? undefined : ((await files.readText(mapFile, parseHumanoidMap)) as HumanoidMap);
		const { createVrmAnimation } = await import('../../transforms/retarget/vrm/create-vrm-animation.js');
		return write(await createVrmAnimation(source, { clips, floor, boneMap, onReport: keep('createVrmAnimation') }));
	}
	const [idle] = Object.keys(pickOptions(options, ['boneMap', 'floor']));
	if (idle) throw new RigError('USAGE', phrase`${option(idle)} is only for an output that ends in .vrma.`);
	const document = await io.read(model);
	const { extractClips } = await import('../../transforms/animation/extract-clips.js');
	await write(await document.transform(extractClips({ clips, onReport: keep('extractClips') })));
}

/** The last input gets the clips of the others. A glob counts as several, however many files it matches. */
export async function loadRetarget(context: JobContext): Promise<Loaded<RetargetOptions>> {
	const { inputs, options, io, files } = context;
	const [given, model] = [inputs.slice(0, -1), inputs[inputs.length - 1]];
	const sources = await readSources(context, given, model);
	const document = await io.read(model);
	const boneMap = options.boneMap === undefined ? undefined : await files.readText(options.boneMap, parseHumanoidMap);
	const from = given.length > 1 || (await isGlob(given[0])) ? { sources } : { source: sources[0] };
	return {
		document,
		options: { ...pickOptions(options, ['clips', 'lockFeet', 'lockHands', 'floor', 'nameFromFile']), ...from, boneMap },
	};
}

export async function retargetClips(context: JobContext): Promise<void> {
	const { document, options } = await loadRetarget(context);
	const { retarget } = await import('../../transforms/retarget/retarget.js');
	await context.write(await document.transform(retarget({ ...options, onReport: context.keep('retarget') })));
}

export async function mirror({ inputs: [model], options, io, files, keep, write }: JobContext): Promise<void> {
	const [document, boneMap] = [await io.read(model), await loadBoneMap(files, options)];
	const given = { ...pickOptions(options, ['clips', 'axis']), boneMap, onReport: keep('mirrorClips') };
	const { mirrorClips } = await import('../../transforms/animation/mirror/mirror-clips.js');
	await write(await document.transform(mirrorClips(given)));
}
