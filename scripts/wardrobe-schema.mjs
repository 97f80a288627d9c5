// The JSON Schema of a wardrobe's manifest, for editors. Its options are converted from the schemas that check them.
import { toJsonSchema } from '@valibot/to-json-schema';

const reference = (name) => ({ $ref: `#/definitions/${name}` });

const CONVERSION = {
	// Of a pipe, the last schema has the members. The checks before it only refuse what JSON cannot hold.
	typeMode: 'output',
	ignoreActions: ['finite'],
	// A lazy schema also takes Infinity or a typed array, which JSON cannot hold either.
	overrideSchema: ({ valibotSchema }) => (valibotSchema.type === 'lazy' ? convert(valibotSchema.getter(0)) : undefined),
};

function convert(schema) {
	const { $schema, $defs, ...converted } = toJsonSchema(schema, CONVERSION);
	return converted;
}

function defineOptions(options) {
	const properties = Object.entries(options).map(([name, { description, schema }]) => {
		const { type, enum: choices, ...others } = convert(schema);
		// Its schema is lazy, and gave the form that has members.
		const types = name === 'optimize' ? [type, 'boolean'] : [type];
		const takes = choices ? { enum: [...choices, null] } : { type: [...types, 'null'] };
		return [name, { description, ...takes, ...others }];
	});
	return {
		description: 'The options of "build". Null cancels an option that was set at an outer level.',
		type: 'object',
		additionalProperties: false,
		properties: Object.fromEntries(properties),
	};
}

const SLOTS = {
	description:
		'Every combination of one choice from each slot is an outfit, named by its choices, joined with hyphens.',
	type: 'object',
	additionalProperties: {
		anyOf: [
			{
				description: 'Each choice is named after its file, and null is "none".',
				type: 'array',
				items: { type: ['string', 'null'], minLength: 1 },
				uniqueItems: true,
			},
			reference('named'),
		],
	},
};

const CONTENTS = {
	description: 'Content files, in the order in which they are merged.',
	anyOf: [reference('path'), { type: 'array', items: reference('path') }, { type: 'null' }],
};

const OUTFIT = { contents: reference('contents'), options: reference('options') };

const NAMED = {
	description: "Outfits, or a slot's choices, by name. Each name must be a valid file name.",
	type: 'object',
	propertyNames: { minLength: 1, maxLength: 240, not: { pattern: '^[.\\s]|[.\\s]$|[\\u0000-\\u001f<>:"|?*/\\\\]' } },
	additionalProperties: {
		anyOf: [reference('contents'), { type: 'object', additionalProperties: false, properties: OUTFIT }],
	},
};

/** `options` is `MANIFEST_OPTIONS`, from the source or from `dist`. */
export function defineWardrobeSchema(options) {
	const path = { type: 'string', minLength: 1 };
	return {
		$schema: 'http://json-schema.org/draft-07/schema#',
		title: 'Wardrobe manifest',
		description: 'The outfits for "gltf-rig wardrobe". Paths are relative to the manifest\'s folder.',
		type: 'object',
		required: ['version', 'skeleton'],
		anyOf: [{ required: ['outfits'] }, { required: ['slots'] }],
		additionalProperties: false,
		properties: {
			$schema: { type: 'string' },
			version: { const: 1 },
			skeleton: { description: 'The file with the joints, the clips and usually the body.', ...path },
			...OUTFIT,
			outfits: reference('named'),
			slots: SLOTS,
		},
		definitions: { path, contents: CONTENTS, named: NAMED, options: defineOptions(options) },
	};
}
