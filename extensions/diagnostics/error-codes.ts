import type { CodeTable } from './code-table.js';

const CORRECT_VALUE = 'Correct the value at the JSON pointer in the message, or export the model again.';

/** The codes of a `RigError`. A released code is never renamed or given another meaning. */
export const ERROR_CODES = {
	USAGE: [
		'An option is unknown, or an option or argument is wrong.',
		'Correct it as the message says. `--help` lists the options.',
	],
	FILE_UNREADABLE: [
		'An input is missing, is not a regular file or cannot be fetched, or a glob matches nothing.',
		'Check the path and its permissions.',
	],
	FILE_MALFORMED: [
		'A file is empty, truncated, a Git LFS pointer, or not in the expected format.',
		'Copy or export it again. For a pointer, run `git lfs pull`.',
	],
	UNSUPPORTED_VERSION: [
		'The file is not glTF 2, or is a version of COLLADA or of a manifest that is not supported.',
		'Export a model again. For a manifest, install a newer gltf-rig.',
	],
	LIMIT_EXCEEDED: [
		'The input is past one of the [limits](../errors.md).',
		'Split the model, or check that the file is not corrupt.',
	],
	WRONG_TYPE: ['A property is missing, or has the wrong type.', CORRECT_VALUE],
	INDEX_OUT_OF_RANGE: ['An index is past the end of its list.', CORRECT_VALUE],
	JOINT_OUT_OF_RANGE: [
		'A vertex has weight on a joint that its skin does not have.',
		'Export the mesh again with its skeleton.',
	],
	NODE_HIERARCHY: ['Nodes form a cycle, or a node has two parents.', 'Give each node at most one parent.'],
	DATA_OUT_OF_BOUNDS: [
		'An accessor or a buffer view extends past the end of its data.',
		'The file may be truncated. Copy or export it again.',
	],
	DATA_MISMATCH: ['Attributes or keys have inconsistent counts, or key times decrease.', 'Export the model again.'],
	IBM_TOO_FEW: ['A skin has fewer inverse bind matrices than joints.', 'Export the skin again.'],
	IBM_NOT_FINITE: ['An inverse bind matrix contains NaN or infinity.', 'Export the skin again.'],
	IBM_SINGULAR: [
		'An inverse bind matrix cannot be inverted or computed, usually because a joint has a scale of 0.',
		'Remove the zero scale, and bind the mesh again.',
	],
	RESOURCE_MISSING: [
		'A buffer, image or sidecar is missing.',
		'Put the file where the model expects it, or correct the path.',
	],
	RESOURCE_FORBIDDEN: [
		'A buffer, image or sidecar is outside the folders that the model may read.',
		'Move it beside the model, or allow its folder with `--resource-root`.',
	],
	UNKNOWN_EXTENSION: [
		'An unknown extension seems to hold indices that would change, or `--unknown fail` was given.',
		'Pass `--unknown drop` or `--unknown keep`. See [Pipelines](../pipelines.md).',
	],
	GRAPH_CONFLICT: [
		'A step would make a `KHR_interactivity` behaviour graph refer to the wrong object.',
		'Leave that step out. See [Pipelines](../pipelines.md).',
	],
	SKELETON_IN_USE: [
		'A skeleton edit would break something that depends on it, such as a content file, or a joint limit cannot be reached.',
		'Merge content files before editing the skeleton, or raise the limit. See [Editing a skeleton](../skeleton.md).',
	],
	DANGLING_NAME: [
		'A node names an articulation or solar panel group that does not exist, or a COLLADA element refers to a missing one.',
		'Define it, or correct the name.',
	],
	UNKNOWN_NAME: ['A name that you gave matches nothing.', 'Use one of the names that the message or `inspect` lists.'],
	AMBIGUOUS_NAME: [
		'A name matches several things, where it must match one.',
		'Rename all but one, or give a more specific name.',
	],
	REFERENCE_CYCLE: [
		'Definitions in an imported file refer to one another in a cycle.',
		'Remove one of the references.',
	],
	ARTICULATION_RANGE: ["A stage's minimum is above its maximum.", 'Correct the limits of the stage.'],
	ARTICULATION_POINTING: [
		'An articulation cannot be aimed.',
		'Give it a `pointingVector`, one or two rotation stages, and a node that uses it.',
	],
	ARTICULATION_NOT_UNDOABLE: [
		'An articulation cannot stay live, because it would be baked at a scale of 0.',
		'Set another value, or bake without `--keep`.',
	],
	AVATAR_LINK: [
		'A content file does not fit the skeleton file, or the files are in the wrong order.',
		'Give the skeleton file first, and use content that was made for it.',
	],
	NO_BIND_POSE: [
		'The bind pose was requested, but the file has no skin.',
		'Use `--pose t` or `--pose a`, or export the rig with its mesh.',
	],
	HUMANOID_INCOMPLETE: [
		'Required humanoid bones were not found, or do not form an upright body.',
		'Name the bones with `--bone-map`.',
	],
	RIGS_UNRELATED: [
		'Two creatures have no bone chains in common to retarget.',
		'List the chains in `--bone-map`. See [Creatures](../creatures.md).',
	],
	BODY_UNSKINNED: [
		'The body has no skinned mesh to fit a garment to.',
		'Export the body with its mesh and armature, and give it before the garment.',
	],
	IMAGE_UNREADABLE: [
		'An image that must be masked, converted or read for body ids cannot be decoded.',
		'Save it as PNG.',
	],
	STALE_SIDECAR: [
		"A `.gmdf` beside the output would override the output's metadata.",
		'Write to another name, or remove the sidecar.',
	],
	WRITE_FAILED: ['The output could not be written.', 'Check the path, its permissions and the free space.'],
	WORKER_DIED: [
		'A batch worker was killed or crashed on this file, often for lack of memory.',
		'Try a lower `--jobs`.',
	],
	BIND_CONFLICT: [
		'Skins are bound in different poses, and `--conflicts fail` was given.',
		'Use `--conflicts helpers`, which is exact, or `--conflicts rebind`, which measures the error.',
	],
	CATALOG_REFUSED: [
		'A file of a catalog does not fit its skeleton, or has errors that cannot be repaired.',
		'Correct or remove the files that the message names.',
	],
	DEVIATION_EXCEEDED: [
		'A step moved a vertex by more than `--max-deviation`.',
		'Use less lossy options, or raise the limit.',
	],
	DEVIATION_UNMEASURED: [
		'`--max-deviation` cannot be checked because part of the model cannot be compared, or two surfaces are too large to compare.',
		'Remove the cause that the message gives, or leave out the limit. See [Checking and measuring](../check.md).',
	],
	WARNINGS_REFUSED: [
		'There was a warning, and `--fail-on-warning` was given.',
		'Remove its cause, or accept its code with `--allow`.',
	],
} satisfies CodeTable;
