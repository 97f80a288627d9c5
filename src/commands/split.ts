import type { SplitAvatarOptions } from '../../transforms/avatar/split-avatar.js';
import { batchable } from './batchable.js';
import { converted, type Flag, listFlag, recordFlag, switchFlag, textFlag } from './flags.js';
import { BONE_MAP, MODEL_INPUT } from './shared-flags.js';

const PART = listFlag(
	'parts',
	'NODE',
	'A mesh or prop to split off, or a glob for several. Default: every skinned mesh but the largest.',
);
const PROPS = switchFlag('props', 'Split off every unskinned mesh that is parented to a joint.');
const JOIN_AS = textFlag('joinAs', 'NAME', 'Put all the parts into one content file of this name.');
const SKELETON_ONLY = switchFlag('skeletonOnly', 'Split nothing off: the skeleton file keeps every mesh.');
const PLACE = converted(
	listFlag(
		'places',
		'[NAME=]NODE',
		'Expose a node of the skeleton file as an attachment node for content files. A glob exposes several.',
	),
	(texts) => Object.fromEntries(texts.map(parseAttachmentNode)),
);
const BODY_IDS = textFlag(
	'bodyIds',
	'FILE|auto',
	'A PNG with body ids in its red channel. With auto, the ids are generated from the joints, and each part hides what it covers.',
);
const BODY_MATERIAL = textFlag(
	'bodyMaterial',
	'NAME',
	'The material that the --body-ids image is for. Default: the material of the largest primitive.',
);
const LOOK = listFlag(
	'looks',
	'MATERIAL',
	'Write a texture override: a content file that replaces the textures of the material of this name.',
);
const SKELETON = textFlag(
	'skeleton',
	'FILE',
	'Treat the input as a garment with no body, and make it a content file for this skeleton file.',
);
const AUTHOR = textFlag('author', 'TEXT', 'Who made the content. It is written into each content file.');
const LICENSE = textFlag(
	'license',
	'TEXT',
	"The content's licence, such as CC-BY-4.0. It is written into each content file.",
);

/** A node alone is exposed under its own name. */
function parseAttachmentNode(text: string): [name: string, node: string] {
	const at = text.indexOf('=');
	return at < 0 ? [text, text] : [text.slice(0, at), text.slice(at + 1)];
}

const parseIds = (text: string) =>
	text === 'auto' ? text : text.split(',').map((part) => (/^\d+$/.test(part) ? Number(part) : part));
const HIDES_BY_PART = recordFlag(
	'hides',
	'PART=IDS',
	'The body parts that a part hides, as ids or names separated by commas. PART=auto detects them for one part, and auto for all parts.',
	parseIds,
);
const HIDES: Flag<SplitAvatarOptions['hides']> = {
	...HIDES_BY_PART,
	read: (given) => (given.length === 1 && given[0] === 'auto' ? 'auto' : HIDES_BY_PART.read(given)),
};

export const split = batchable({
	name: 'split',
	summary: 'Split a dressed character into a skeleton file and content files',
	description:
		'Writes skeleton.glb, and a gl_avatar content file for each part. Each file is valid glTF on its own, and "build" merges any combination of them.',
	examples: [
		'dressed.glb --body-ids auto -o wardrobe',
		'knight.glb --props --part "*_Cape" -o wardrobe',
		'coat.glb --skeleton wardrobe/skeleton.glb --hides auto -o wardrobe',
	],
	inputs: [MODEL_INPUT],
	output: { value: 'DIR', description: 'The folder to write to' },
	flags: [
		PART,
		PROPS,
		JOIN_AS,
		SKELETON_ONLY,
		PLACE,
		BODY_IDS,
		BODY_MATERIAL,
		HIDES,
		LOOK,
		SKELETON,
		BONE_MAP,
		AUTHOR,
		LICENSE,
	],
});
