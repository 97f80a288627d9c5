import { measureFileBytes } from '../io/file-bytes.js';
import type { JobKind } from './job.js';
import { optimizeDocument } from './optimizing.js';
import { OPTIMIZING_OPTIONS } from './options.js';

export const OPTIMIZE_JOB: JobKind = {
	options: OPTIMIZING_OPTIONS,
	async run({ inputs: [model], output, options, io, files, keep, write, measureFile }) {
		const measure = (path: string) => measureFile?.(path) ?? measureFileBytes(path, options);
		const document = await io.read(model);
		// The output may replace the input.
		const before = await measure(model);
		keep('optimizeRig')(await optimizeDocument(document, options, files));
		await write(document);
		keep('fileBytes')({ before, after: await measure(output) });
	},
};
