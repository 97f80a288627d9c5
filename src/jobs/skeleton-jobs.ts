// The jobs that edit a model's skeleton.
import type { JobKind, JobName } from './job.js';
import { RENAME_JOB } from './rename-job.js';
import { changeRestPose } from './rest-job.js';
import { transformJob } from './transform-job.js';

export const SKELETON_JOBS = {
	'skeleton apply': transformJob('applyTransforms', ['scale', 'turn'], async (options) => {
		const { applyTransforms } = await import('../../transforms/skeleton/apply/apply-transforms.js');
		return applyTransforms(options);
	}),
	'skeleton prune': transformJob(
		'pruneJoints',
		['remove', 'keepJoints', 'maxJoints', 'maxDeviation'],
		async ({ keepJoints, ...others }) => {
			const { pruneJoints } = await import('../../transforms/skeleton/prune/prune-joints.js');
			return pruneJoints({ ...others, keep: keepJoints });
		},
	),
	'skeleton rename': RENAME_JOB,
	'skeleton rest': { options: ['pose', 'boneMap'], run: changeRestPose },
} satisfies Partial<Record<JobName, JobKind>>;
