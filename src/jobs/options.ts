// What a job can be told. The command line, a manifest and the viewer are all held to this one schema.
//
// An option has the name and the rule that it has in the library. Where the library takes a document or a parsed file,
// a job takes a path, so a job is plain data and can be sent to a worker.

import * as v from 'valibot';
import { DIAGNOSTIC_CODES } from '../../extensions/diagnostics/codes.js';
import { RENAME_OPTIONS, TRIM_OPTIONS } from '../../transforms/animation/edit-clips.js';
import { LOOP_OPTIONS } from '../../transforms/animation/loop/options.js';
import { MIRROR_OPTIONS } from '../../transforms/animation/mirror/options.js';
import { POSE_OPTIONS } from '../../transforms/animation/pose-options.js';
import { TRAVEL_OPTIONS } from '../../transforms/animation/travel/options.js';
import { BAKE_OPTIONS } from '../../transforms/articulation/bake-articulations.js';
import { MERGE_OPTIONS } from '../../transforms/avatar/merge-avatar.js';
import {
	aBoolean,
	aNumber,
	aString,
	listOf,
	type Members,
	objectOf,
	oneOf,
	optionsOf,
	recordOf,
} from '../../transforms/base/options.js';
import { FIT_OPTIONS } from '../../transforms/fit/fit-options.js';
import { OPTIMIZE_OPTIONS } from '../../transforms/optimize/options.js';
import { APPLY_OPTIONS } from '../../transforms/skeleton/apply/options.js';
import { PRUNE_OPTIONS } from '../../transforms/skeleton/prune/options.js';
import { REST_OPTIONS } from '../../transforms/skeleton/rest/options.js';
import { WEIGHTS_OPTIONS } from '../../transforms/skin/sort-weights.js';
import { STRICT_OPTIONS } from '../../transforms/skin/strict-skins.js';
import { UNKNOWN_CHOICES } from '../codec/codec-io.js';
import { BVH_OPTIONS } from '../importers/bvh/options.js';

/** The codes of all warnings: those of the steps and readers, and those that only `check` has. */
export const WARNING_CODES = [
	...new Set([
		...Object.keys(DIAGNOSTIC_CODES),
		'BVH_IMPORT',
		'COLLADA_IMPORT',
		'FBX_IMPORT',
		'FIT_UNMEASURED',
		'VALIDATOR_SKIPPED',
	]),
].sort();

export const aPath: v.GenericSchema<string> = v.pipe(v.string("a file's path"), v.nonEmpty("a file's path"));
export const aWarningCode = v.picklist(WARNING_CODES, 'the code of a warning');

const auto = v.literal('auto');
const someBodyParts = v.union([auto, listOf(v.union([aNumber(), aString]))], '"auto", or a list of ids and names');

const OPTIMIZING_SCHEMAS = {
	maxDeviation: OPTIMIZE_OPTIONS.maxDeviation,
	maxJoints: OPTIMIZE_OPTIONS.maxJoints,
	/** The library's `keep`, a name that is taken here. */
	keepNodes: OPTIMIZE_OPTIONS.keep,
	atlas: OPTIMIZE_OPTIONS.atlas,
	triangles: OPTIMIZE_OPTIONS.triangles,
	lods: OPTIMIZE_OPTIONS.lods,
	compress: OPTIMIZE_OPTIONS.compress,
	textureSize: OPTIMIZE_OPTIONS.textureSize,
	textureFormat: OPTIMIZE_OPTIONS.textureFormat,
};

export const JOB_OPTIONS = {
	hide: MERGE_OPTIONS.hide,
	attach: listOf(objectOf({ file: aPath, node: aString })),
	morphs: MERGE_OPTIONS.morphs,
	boneMap: aPath,

	/** False leaves the step out of a build, as with `strict` and `weights`. */
	bake: aBoolean,
	/** Stage values, which override those of the `values` file. */
	set: recordOf(aNumber()),
	values: aPath,
	aim: BAKE_OPTIONS.aim,
	keep: BAKE_OPTIONS.keep,
	only: BAKE_OPTIONS.only,
	timeline: aPath,
	strict: aBoolean,
	...STRICT_OPTIONS,
	weights: aBoolean,
	...WEIGHTS_OPTIONS,

	...POSE_OPTIONS,
	...RENAME_OPTIONS,
	...TRIM_OPTIONS,
	hips: TRAVEL_OPTIONS.hips,
	center: TRAVEL_OPTIONS.center,
	/** The `turn` of the steps on travel, a name that is taken here. */
	heading: TRAVEL_OPTIONS.turn,
	axis: MIRROR_OPTIONS.axis,
	blend: LOOP_OPTIONS.blend,
	clips: listOf(RENAME_OPTIONS.clip),
	lockFeet: aBoolean,
	lockHands: aBoolean,
	floor: aNumber(),
	nameFromFile: aBoolean,
	convert: aBoolean,

	...APPLY_OPTIONS,
	positions: BVH_OPTIONS.positions,
	up: BVH_OPTIONS.up,
	pose: REST_OPTIONS.pose,
	stripPrefix: aBoolean,

	remove: PRUNE_OPTIONS.remove,
	/** The library's `keep`, a name that is taken here. */
	keepJoints: PRUNE_OPTIONS.keep,

	...OPTIMIZING_SCHEMAS,
	/** Has a build optimize its result. `isOn` keeps an object with no options from counting as none. */
	optimize: optionsOf({ ...OPTIMIZING_SCHEMAS, isOn: aBoolean }),

	weightSource: FIT_OPTIONS.weights,
	carriesMorphs: aBoolean,
	fromBody: aPath,
	clearance: FIT_OPTIONS.clearance,
	fit: aBoolean,
	body: listOf(aString),

	parts: listOf(aString),
	props: aBoolean,
	joinAs: aString,
	skeletonOnly: aBoolean,
	places: recordOf(aString),
	/** Or `auto`. */
	bodyIds: aPath,
	bodyMaterial: aString,
	hides: v.union([auto, recordOf(someBodyParts)], '"auto", or an object'),
	looks: listOf(aString),
	skeleton: aPath,
	author: aString,
	license: aString,

	resourceRoots: listOf(aString),
	unknown: oneOf(UNKNOWN_CHOICES),
	failOnWarning: aBoolean,
	/** Codes of warnings that `failOnWarning` lets pass. */
	allow: listOf(aWarningCode),
};

export type JobOptions = Partial<Members<typeof JOB_OPTIONS>>;
export type OptionName = keyof JobOptions;

/** Every job takes these. */
export const COMMON_OPTIONS = ['resourceRoots', 'unknown', 'failOnWarning', 'allow'] as const;

export const MERGING_OPTIONS = ['hide', 'attach', 'morphs', 'boneMap'] as const;

/** The options of each step of a build that can be left out, by the option that leaves it out. */
export const STEP_OPTIONS = {
	bake: ['set', 'values', 'aim', 'keep', 'only', 'timeline'],
	strict: ['conflicts', 'bindPose'],
	weights: ['limit', 'minWeight', 'refit', 'type'],
} as const;

export const OPTIONAL_STEPS = ['bake', 'strict', 'weights'] as const;

export const BUILD_OPTIONS = [
	...MERGING_OPTIONS,
	...OPTIONAL_STEPS.flatMap((step) => [step, ...STEP_OPTIONS[step]]),
	'maxDeviation',
	'optimize',
] as const;

export const OPTIMIZING_OPTIONS = Object.keys(OPTIMIZING_SCHEMAS) as (keyof typeof OPTIMIZING_SCHEMAS)[];

/** Those of the named options that are given. */
export function pickOptions<Name extends OptionName>(
	options: JobOptions,
	names: readonly Name[],
): Pick<JobOptions, Name> {
	const given = names.filter((name) => options[name] !== undefined);
	return Object.fromEntries(given.map((name) => [name, options[name]])) as Pick<JobOptions, Name>;
}

/** The files that the options name. */
export function listOptionFiles({
	attach = [],
	boneMap,
	values,
	timeline,
	bodyIds,
	skeleton,
	fromBody,
}: JobOptions): string[] {
	const files = [boneMap, values, timeline, bodyIds === 'auto' ? undefined : bodyIds, skeleton, fromBody];
	return [...attach.map(({ file }) => file), ...files.filter((file) => file !== undefined)];
}
