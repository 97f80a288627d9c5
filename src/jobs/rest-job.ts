import type { JobKind } from './job.js';
import { loadBoneMap } from './load-options.js';
import { pickOptions } from './options.js';

export const changeRestPose: JobKind['run'] = async ({ inputs: [model], options, files, io, keep, write }) => {
	const boneMap = await loadBoneMap(files, options);
	const document = await io.read(model);
	const { setRestPose } = await import('../../transforms/skeleton/rest/set-rest-pose.js');
	await write(
		await document.transform(
			setRestPose({ ...pickOptions(options, ['pose']), boneMap, onReport: keep('setRestPose') }),
		),
	);
};
