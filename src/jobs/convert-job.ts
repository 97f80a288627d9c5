import { option, phrase, step } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { BVH, formatByName } from '../importers/formats.js';
import { isSceneDescriptorFile, readBvh, readSceneDescriptor } from '../io/importers.js';
import type { JobContext } from './job.js';
import { pickOptions } from './options.js';

export async function convert({ inputs: [path], options, io, logger, write }: JobContext): Promise<void> {
	const { resourceRoots } = options;
	const { onProgress } = io.task.watching;
	const forBvh = pickOptions(options, ['scale', 'positions', 'up']);
	const [given] = Object.keys(forBvh);
	if (given) {
		if (formatByName(path) === BVH) return write(await readBvh(path, { ...forBvh, logger, onProgress }));
		const advice = given === 'scale' ? phrase` To resize another model, run ${step('applyTransforms')}.` : '';
		throw new RigError('USAGE', phrase`${option(given)} is only for a BVH file.${advice}`, { file: path });
	}
	const isScene = await isSceneDescriptorFile(path);
	await write(await (isScene ? readSceneDescriptor(path, { resourceRoots, logger, onProgress }) : io.read(path)));
}
