/**
 * The pages of the library's reference, in their order. A declaration goes on the first page whose `sources` match the
 * path of its file, so a new export needs an entry here only if it is in a new folder.
 */
export const PAGES = [
	{
		name: 'avatars',
		title: 'Building avatars',
		about: 'Merging, splitting and fitting clothes, the whole build, wardrobes and catalogs.',
		sources: /^transforms\/(avatar|build|fit|repair)\/|^src\/(catalog\/|wardrobe\/(?!read-wardrobe-web))/,
	},
	{
		name: 'skeletons',
		title: 'Skins and skeletons',
		about: 'Strict skins, weights, and edits of the joints and the rest pose.',
		sources: /^transforms\/(skin|skeleton|bones)\//,
	},
	{
		name: 'animation',
		title: 'Animation',
		about: 'Playing, editing and retargeting clips, and baking articulations.',
		sources: /^transforms\/(animation|articulation|ground|limbs|retarget|rig|math)\//,
	},
	{
		name: 'shipping',
		title: 'Optimizing, checking and measuring',
		about:
			"Optimizing a model, checking it, measuring what a step changed, and using glTF-Transform's own functions safely.",
		sources: /^transforms\/(optimize|measure|inspect|protect|edit)\/|^src\/check\//,
	},
	{
		name: 'files',
		title: 'Files, errors and diagnostics',
		about: 'Reading and writing glTF, the importers, and the types that all transforms share.',
		sources: /^src\/(io|codec|importers)\/|^extensions\/diagnostics\/|^transforms\/base\//,
	},
	{
		name: 'extensions',
		title: 'Extensions',
		about: 'The glTF extensions that gltf-rig adds to glTF-Transform, and their properties.',
		sources: /^extensions\//,
	},
	{
		name: 'web',
		title: 'gltf-rig/web',
		about: 'What the entry for pages and workers has in place of the functions that read from a disk.',
		sources: /^src\/(fetch|images|wardrobe)\//,
	},
	{
		name: 'three',
		title: 'gltf-rig/three',
		about: 'Changing clothes and moving articulations in a running three.js scene.',
		sources: /^src\/three\//,
	},
	{
		name: 'config',
		title: 'gltf-rig/config',
		about: 'The plugin for the `gltf-transform` command line.',
		sources: /^src\/(config|plugin)/,
	},
];
