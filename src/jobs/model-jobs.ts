// The jobs that transform a model and write it. A step that `build` does not run is imported when its job runs.

import { removeClips, renameClip, trimClips } from '../../transforms/animation/edit-clips.js';
import { sortWeights } from '../../transforms/skin/sort-weights.js';
import { strictSkins } from '../../transforms/skin/strict-skins.js';
import { bake, build, merge } from './build-jobs.js';
import { addClipsOf, extract, mirror, retargetClips } from './clip-jobs.js';
import { convert } from './convert-job.js';
import type { JobKind, JobName } from './job.js';
import { BUILD_OPTIONS, MERGING_OPTIONS, STEP_OPTIONS } from './options.js';
import { transformJob } from './transform-job.js';

export const MODEL_JOBS = {
	build: { options: BUILD_OPTIONS, run: build },
	merge: { options: MERGING_OPTIONS, run: merge },
	bake: { options: STEP_OPTIONS.bake, run: bake },
	strict: transformJob('strictSkins', [...STEP_OPTIONS.strict, 'maxDeviation'], strictSkins),
	weights: transformJob('sortWeights', [...STEP_OPTIONS.weights, 'maxDeviation'], sortWeights),
	pose: transformJob('bakePose', ['clip', 'time', 'static'], async (options) => {
		const { bakePose } = await import('../../transforms/animation/bake-pose.js');
		return bakePose(options);
	}),
	'clips add': { options: ['clips', 'boneMap', 'convert'], run: addClipsOf },
	'clips extract': { options: ['clips', 'boneMap', 'floor'], run: extract },
	'clips remove': transformJob('removeClips', ['clips'], removeClips),
	'clips rename': transformJob('renameClip', ['clip', 'to'], ({ to = '', ...others }) => renameClip({ ...others, to })),
	'clips trim': transformJob('trimClips', ['clips', 'start', 'end'], trimClips),
	'clips in-place': transformJob(
		'inPlaceClips',
		['clips', 'hips', 'heading', 'center'],
		async ({ heading, ...others }) => {
			const { inPlaceClips } = await import('../../transforms/animation/travel/travel-clips.js');
			return inPlaceClips({ ...others, turn: heading });
		},
	),
	'clips root-motion': transformJob(
		'rootMotionClips',
		['clips', 'hips', 'heading', 'center'],
		async ({ heading, ...others }) => {
			const { rootMotionClips } = await import('../../transforms/animation/travel/travel-clips.js');
			return rootMotionClips({ ...others, turn: heading });
		},
	),
	'clips loop': transformJob('loopClips', ['clips', 'blend', 'hips'], async (options) => {
		const { loopClips } = await import('../../transforms/animation/loop/loop-clips.js');
		return loopClips(options);
	}),
	'clips mirror': { options: ['clips', 'axis', 'boneMap'], run: mirror },
	'clips ground': transformJob('groundClips', ['clips', 'lockFeet', 'floor'], async (options) => {
		const { groundClips } = await import('../../transforms/ground/ground-clips.js');
		return groundClips(options);
	}),
	retarget: { options: ['clips', 'lockFeet', 'lockHands', 'floor', 'nameFromFile', 'boneMap'], run: retargetClips },
	convert: { options: ['scale', 'positions', 'up'], run: convert },
} satisfies Partial<Record<JobName, JobKind>>;
