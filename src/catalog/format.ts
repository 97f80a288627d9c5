// catalog.json. Its types and schemas/catalog.schema.json both come from these definitions.
import * as v from 'valibot';

export const CATALOG_VERSION = 1;
export const GENERATOR = 'gltf-rig';

const described = <Schema extends v.GenericSchema>(schema: Schema, text: string) =>
	v.pipe(schema, v.description<v.InferOutput<Schema>, string>(text));
const aCount = v.pipe(v.number(), v.integer(), v.minValue(0));
const aText = v.string();
const aCredit = v.nullable(v.string());

const FILE = {
	id: described(aText, "The source file's path within the folder, without its extension."),
	name: described(aText, 'The display name. Like every string in this file, it is plain text.'),
	file: described(aText, 'The URL of its GLB, relative to catalog.json.'),
	bytes: described(aCount, 'The size of that GLB, in bytes.'),
	author: aCredit,
	license: aCredit,
	copyright: described(aCredit, 'The copyright notice of the source file.'),
	tags: v.array(aText),
};

const MODEL = {
	picture: described(aText, 'The URL of a square WebP image, relative to catalog.json.'),
	triangles: aCount,
	morphs: described(v.array(aText), 'The names of its morph targets.'),
};

const FOR_SKELETON = {
	skeleton: described(aText, 'The id of its skeleton. A file that fits several has an entry for each.'),
};

const SKELETON = v.object({
	...FILE,
	...MODEL,
	facing: described(v.number(), 'The direction that it faces, in degrees about +Y from +Z: 0, 90, 180 or 270.'),
	outfit: described(v.array(aText), 'The ids of the items that it wears at first.'),
});

const ITEM = v.object({
	...FILE,
	...FOR_SKELETON,
	slot: described(v.nullable(aText), 'The id of its slot. Items without one can all be worn at once.'),
	hides: described(
		v.array(v.object({ id: aCount, name: v.nullable(aText) })),
		"The body parts that it hides, with the skeleton file's names for them.",
	),
	...MODEL,
});

const CLIP_FILE = v.object({
	...FILE,
	...FOR_SKELETON,
	animations: described(v.array(v.object({ name: aText, seconds: v.number() })), 'The clips, in the order of the GLB.'),
});

export const CATALOG = v.object({
	$schema: aText,
	version: described(
		v.literal(CATALOG_VERSION),
		'The version of the format. Properties may be added within a version.',
	),
	generator: v.literal(GENERATOR),
	title: aText,
	slots: described(
		v.array(v.object({ id: aText, name: aText })),
		'The slots. An avatar wears at most one item in each.',
	),
	skeletons: v.array(SKELETON),
	items: v.array(ITEM),
	clips: v.array(CLIP_FILE),
});

/** What `catalog.json` holds. docs/catalog.md describes each member. */
export type Catalog = v.InferOutput<typeof CATALOG>;
export type CatalogSkeleton = Catalog['skeletons'][number];
export type CatalogItem = Catalog['items'][number];
export type CatalogClips = Catalog['clips'][number];
/** What every entry has. */
export type CatalogFile = Pick<CatalogItem, keyof typeof FILE>;
