import { join } from 'node:path';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { avatarOf } from '../../extensions/gl-avatar/avatar.js';
import { NamePool } from '../../extensions/util/text.js';
import type { SplitAvatarOptions } from '../../transforms/avatar/split-avatar.js';
import { safeFileName } from '../codec/file-names.js';
import { readBytes } from '../io/files.js';
import { realPathOf } from '../io/resources.js';
import type { JobContext, JobKind } from './job.js';
import { loadBoneMap } from './load-options.js';
import { pickOptions } from './options.js';

const PLAIN_OPTIONS = [
	'parts',
	'props',
	'joinAs',
	'skeletonOnly',
	'places',
	'bodyMaterial',
	'hides',
	'looks',
	'author',
	'license',
] as const;

async function loadOptions({ options, io, files }: JobContext): Promise<SplitAvatarOptions> {
	const { skeleton, bodyIds } = options;
	return {
		...pickOptions(options, PLAIN_OPTIONS),
		bodyIds: bodyIds === undefined || bodyIds === 'auto' ? bodyIds : await readBytes(bodyIds),
		skeleton: skeleton === undefined ? undefined : await io.read(skeleton),
		boneMap: await loadBoneMap(files, options),
		encoder: await files.loadEncoder(),
	};
}

async function run(context: JobContext): Promise<void> {
	const { inputs, output, io, keep, write } = context;
	const { splitAvatar } = await import('../../transforms/avatar/split-avatar.js');
	const { skeleton, contents } = await splitAvatar(await io.read(inputs[0]), await loadOptions(context));

	// In lower case, since some disks do not tell two spellings apart.
	const names = new NamePool(['skeleton']);
	const parts = contents.map(({ name, document }) => {
		const safe = safeFileName(name);
		const suffix = names.claim(safe.toLowerCase()).slice(safe.toLowerCase().length);
		return { path: join(output, `${safe}${suffix}.glb`), content: document };
	});
	const partNames = avatarOf(skeleton)?.getBodyPartNames() ?? [];
	keep('splitAvatar')({
		contents: contents.map(({ name, hiddenIds }, index) => ({
			name,
			file: parts[index].path,
			hides: hiddenIds.map((id) => partNames[id] || id),
		})),
	});

	const outputs = [{ path: join(output, 'skeleton.glb'), content: skeleton }, ...parts];
	const source = await realPathOf(inputs[0]);
	for (const { path: file } of outputs) {
		if ((await realPathOf(file)) === source)
			throw new RigError('USAGE', 'one of the outputs would replace the input. Choose another folder.', { file });
	}
	await write(outputs);
}

/** Its output is a folder, which may have any name. */
export const SPLIT_JOB: JobKind = {
	options: [...PLAIN_OPTIONS, 'bodyIds', 'skeleton', 'boneMap'],
	checkOutput() {},
	run,
};
