import type { Transform } from '@gltf-transform/core';
import type { Reporting } from '../../transforms/base/transform.js';
import { withoutSavepoints } from '../../transforms/measure/gate.js';
import type { JobKind } from './job.js';
import { type JobOptions, type OptionName, pickOptions } from './options.js';
import type { Reports } from './reports.js';

/** For a transform that takes the job's options as they are. `factory` may first import its step. */
export function transformJob<Name extends keyof Reports, const Names extends OptionName>(
	name: Name,
	names: readonly Names[],
	factory: (
		options: Pick<JobOptions, NoInfer<Names>> & Reporting<Reports[NoInfer<Name>]>,
	) => Transform | Promise<Transform>,
): JobKind {
	return {
		options: names,
		async run({ inputs: [model], options, io, keep, write }) {
			const document = await io.read(model);
			const transform = await factory({ ...pickOptions(options, names), onReport: keep(name) });
			await write(await withoutSavepoints(document, () => document.transform(transform)));
		},
	};
}
