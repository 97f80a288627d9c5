// What the errors of the Khronos validator mean to a rigger. Its own messages say what is wrong, but not what to do.

/** Our codes, each with the validator's for the same fault. */
const SAME_FAULTS: Record<string, RegExp> = {
	WEIGHTS_NOT_NORMALIZED: /^ACCESSOR_WEIGHTS_NON_NORMALIZED$/,
	WEIGHTS_INVALID: /^ACCESSOR_WEIGHTS_NEGATIVE$/,
	WEIGHTS_JOINT_REPEATED: /^ACCESSOR_JOINTS_INDEX_DUPLICATE$/,
	JOINT_OUT_OF_RANGE: /^ACCESSOR_JOINTS_INDEX_OOB$/,
	IBM_TOO_FEW: /^INVALID_IBM_ACCESSOR_COUNT$/,
	INDEX_OUT_OF_RANGE: /^UNRESOLVED_REFERENCE$/,
	NODE_HIERARCHY: /^NODE_(LOOP|PARENT_OVERRIDE)$/,
	DATA_OUT_OF_BOUNDS: /^(ACCESSOR|BUFFER_VIEW)_TOO_LONG$/,
	TEXT_ENCODING: /^BOM_FOUND$/,
	IMAGE_TYPE: /^IMAGE_MIME_TYPE_INVALID$/,
	EXTENSION_UNDECLARED: /^UNDECLARED_EXTENSION$/,
	SCENE_LISTS_CHILD: /^SCENE_NON_ROOT_NODE$/,
	LIST_REPEATS: /^DUPLICATE_ELEMENTS$/,
	NODE_SHEAR: /^NODE_MATRIX_NON_TRS$/,
	BYTE_STRIDE: /_WITH_BYTESTRIDE$/,
	ACCESSOR_BOUNDS: /^ACCESSOR_((MIN|MAX)_MISMATCH|ELEMENT_OUT_OF_(MIN|MAX)_BOUND)$/,
	KEY_TIME_NEGATIVE: /^ACCESSOR_ANIMATION_INPUT_NEGATIVE$/,
};

/** The first that matches counts. */
const ADVICE: [RegExp, string][] = [
	[/^IO_ERROR|^INVALID_URI/, 'Put the file where its URI points, or correct the URI.'],
	[/IMAGE/, 'Save the image again as PNG or JPEG.'],
	[/^GLB_|^BUFFER|_TOO_LONG$/, 'The binary data is damaged or cut short. Copy or export the file again.'],
	[/TOO_FEW_TEXCOORDS/, 'Give the mesh the UV map that its material uses, or take the texture off the material.'],
	[/NO_TANGENT_SPACE/, 'Export the mesh with normals and UVs, or take the normal map off its material.'],
	[/INVALID_FLOAT/, 'Find the NaN or infinite values in the source, such as a bone of zero scale, and export again.'],
	[
		/MORPH|WEIGHTS_COUNT|TARGETS_COUNT|^NODE_WEIGHTS/,
		'Give each primitive the same morph targets, with one weight each.',
	],
	[/ANIMATION/, 'Bake the clip and export it again, or remove the clip.'],
	[/SKIN|JOINTS|IBM|_WEIGHTS_/, 'Bind the mesh to its skeleton again, and export both together.'],
	[/^MESH|^ACCESSOR/, 'The vertex data is faulty. Export the mesh again.'],
	[/^CAMERA/, "Correct the camera's size or clipping planes."],
	[/EXTENSION/, 'Correct "extensionsUsed" and "extensionsRequired", or remove the extension.'],
	[/./, 'Correct the value at this JSON pointer, or export the model again.'],
];

/** The validator's own code in a finding's. Two findings are about the validator itself. */
function validatorCodeOf(code: string): string | undefined {
	return /^VALIDATOR_(?!SKIPPED$|FAILED$)(.+)/.exec(code)?.[1];
}

/** For a finding of the validator: the code under which `check` reports the same fault itself. */
export function ownCodeOf(code: string): string | undefined {
	const theirs = validatorCodeOf(code);
	return theirs && Object.keys(SAME_FAULTS).find((own) => SAME_FAULTS[own].test(theirs));
}

/** For a finding of the validator: what the model's author can do. */
export function adviseOn(code: string): string | undefined {
	const theirs = validatorCodeOf(code);
	return theirs && ADVICE.find(([pattern]) => pattern.test(theirs))?.[1];
}
