// The options of a build, as a manifest gives them. Its members are spelled as the flags are, and have JSON's types.
import * as v from 'valibot';
import type { JsonField } from '../../extensions/json/json-field.js';
import { isObject } from '../../extensions/json/json-field.js';
import type { AimTarget } from '../../transforms/articulation/aim-articulation.js';
import { aString, findFault, listOf, optionsOf, recordOf } from '../../transforms/base/options.js';
import { parseAimTarget } from '../codec/value-formats.js';
import {
	aPath,
	JOB_OPTIONS,
	type JobOptions,
	OPTIMIZING_OPTIONS,
	OPTIONAL_STEPS,
	type OptionName,
	STEP_OPTIONS,
} from '../jobs/options.js';
import { flagOf } from '../messages/spelling.js';
import { refuseUnknownMembers } from './members.js';

/** Null takes back what was given before. */
export type OptionLayer = { [Name in OptionName]?: JobOptions[Name] | null };

/** Gives the path that a manifest's text stands for. */
export type PathOf = (field: JsonField, text?: string) => string;

export interface ManifestOption {
	option: OptionName;
	/** For an editor to show. */
	description: string;
	schema: v.GenericSchema;
	/** Makes the job's value of one that fits the schema. */
	read(field: JsonField, pathOf: PathOf): unknown;
}

function member(option: OptionName, description: string, changes: Partial<ManifestOption> = {}): ManifestOption {
	const schema = JOB_OPTIONS[option];
	const read: ManifestOption['read'] = (field, pathOf) => (schema === aPath ? pathOf(field) : field.value);
	return { option, description, schema, read, ...changes };
}

/** A switch that is false is one that was not given. */
const asSwitch = (value: boolean): Partial<ManifestOption> => ({ read: (field) => (field.value ? value : null) });

/** A point may also be written as on the command line. */
function readTarget({ value }: JsonField): unknown {
	return typeof value === 'string' ? (parseAimTarget(value) ?? value) : (value as AimTarget);
}

const OPTIMIZING = new Map(OPTIMIZING_OPTIONS.map((name) => [flagOf(name), name]));
const optimizingOptions = optionsOf(
	Object.fromEntries([...OPTIMIZING].map(([flag, name]) => [flag, JOB_OPTIONS[name]])),
);

function readOptimizing(field: JsonField): unknown {
	if (typeof field.value === 'boolean') return field.value ? { isOn: true } : null;
	refuseUnknownMembers(field, [...OPTIMIZING.keys()]);
	return {
		isOn: true,
		...Object.fromEntries(field.members().map(({ key, value }) => [OPTIMIZING.get(String(key)), value])),
	};
}

/** Released, so each member keeps its name and its meaning. schemas/wardrobe.schema.json is made from this table. */
export const MANIFEST_OPTIONS: Record<string, ManifestOption> = {
	hide: member('hide', 'How to hide the body parts that clothes cover.'),
	attach: member('attach', 'Whole models to attach. Each key is a file, and its value is the name of a node.', {
		schema: recordOf(aString, aPath),
		read: (field, pathOf) =>
			field.members().map((each) => ({ file: pathOf(each, String(each.key)), node: each.value })),
	}),
	morph: member('morphs', 'Morph weights, keyed by the name of the morph target.'),
	'bone-map': member('boneMap', 'A JSON file that matches bones whose names differ.'),
	'no-bake': member('bake', 'Do not bake the articulations.', asSwitch(false)),
	set: member('set', 'Stage values, keyed by Name.Stage.'),
	values: member('values', 'A JSON file of stage values.'),
	aim: member(
		'aim',
		'Aim targets. Each key is an articulation, and its value is a point in world space or the name of a node.',
		{
			read: (field) => Object.fromEntries(field.members().map((each) => [each.key, readTarget(each)])),
		},
	),
	keep: member(
		'keep',
		'Keep the baked articulations in the file, so that viewers can still move them.',
		asSwitch(true),
	),
	only: member('only', 'Bake only these articulations.'),
	timeline: member('timeline', 'A JSON or CSV file of timed stage values or aim targets.'),
	'no-strict': member('strict', 'Do not make the skins strict.', asSwitch(false)),
	conflicts: member('conflicts', 'What to do with skins that were bound in different poses.'),
	'bind-pose': member('bindPose', 'The bind pose of a strict skin.'),
	'no-weights': member('weights', 'Do not sort or normalise the weights.', asSwitch(false)),
	limit: member('limit', 'The maximum number of influences per vertex.'),
	'min-weight': member('minWeight', "Drop weights below this fraction of a vertex's total weight."),
	refit: member('refit', 'Where weights are dropped, refit the remaining ones to the clips.', asSwitch(true)),
	type: member('type', 'The component type that weights are stored in.'),
	'max-deviation': member(
		'maxDeviation',
		"Refuse an outfit if a vertex moves by more than this fraction of the model's size.",
	),
	optimize: member('optimize', 'Optimize the outfit: true, or the options of "optimize".', {
		schema: v.lazy((given) => (typeof given === 'boolean' ? v.boolean() : optimizingOptions)),
		read: readOptimizing,
	}),
	'resource-root': member('resourceRoots', 'More folders that models may read from.', {
		schema: listOf(aPath),
		read: (field, pathOf) => field.items().map((item) => pathOf(item)),
	}),
	unknown: member('unknown', 'What to do with an unknown extension.'),
	'fail-on-warning': member('failOnWarning', 'Refuse an outfit that has any warning.', asSwitch(true)),
	allow: member('allow', 'The codes of warnings that "fail-on-warning" lets pass.'),
};

export function readOptions(object: JsonField, pathOf: PathOf): OptionLayer {
	refuseUnknownMembers(object, Object.keys(MANIFEST_OPTIONS));
	const entries = object.members().map((field) => {
		const { option, schema, read } = MANIFEST_OPTIONS[String(field.key)];
		if (field.value === null) return [option, null];
		const fault = findFault(schema, field.value);
		if (fault && 'takes' in fault) throw field.at(...fault.path).expected(fault.takes);
		return [option, read(field, pathOf)];
	});
	return Object.fromEntries(entries);
}

/** As on one command line: a later value wins, and lists and named values add up. */
export function stackOptions(layers: readonly OptionLayer[]): JobOptions {
	const stacked = new Map<string, unknown>();
	for (const layer of layers) {
		// To leave a step out also takes back its options, which a build would refuse.
		for (const step of OPTIONAL_STEPS.filter((each) => layer[each] === false))
			for (const name of STEP_OPTIONS[step]) stacked.delete(name);
		for (const [name, value] of Object.entries(layer)) {
			if (value === null) stacked.delete(name);
			else if (!isEmpty(value)) stacked.set(name, addUp(stacked.get(name), value));
		}
	}
	return Object.fromEntries(stacked);
}

function isEmpty(value: unknown): boolean {
	return value === undefined || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
}

function addUp(earlier: unknown, later: unknown): unknown {
	if (Array.isArray(earlier) && Array.isArray(later)) return [...earlier, ...later];
	return isObject(earlier) && isObject(later) ? { ...earlier, ...later } : later;
}
