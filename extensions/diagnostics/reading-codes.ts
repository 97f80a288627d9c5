import type { CodeGroups } from './code-table.js';

const REPAIRED = 'Nothing. Any output, such as that of `convert`, has the repair.';
const INSPECT = 'Check the result in `view`.';
const EXPORT_AGAIN = 'Check the result. If it is wrong, export the file again.';
const CONVERT_FIRST = 'If you need them, convert them to meshes or keys before exporting.';
const USE_STANDARD_MATERIAL = 'Use a standard material with one UV-mapped image for each slot.';
const BAKE_KEYS = 'If the motion looks wrong, bake the animation when exporting.';
const JUDGE_ERROR = 'Nothing, if the error that the message gives is acceptable.';

/** The warnings and notes of reading, importing and writing a file. */
export const READING_CODES = {
	'Text and images in any format': {
		TEXT_ENCODING: [
			'The text has a byte order mark, is UTF-16 or Windows-1252, or is not in its declared encoding. It was decoded anyway.',
			'Check any names that are not ASCII. Saving the file as UTF-8 avoids the warning.',
		],
		RESOURCE_URI: [
			'A path has backslashes or a bare `%`, or differs from its file in letter case or Unicode form. The one matching file was used.',
			REPAIRED,
		],
		IMAGE_MISSING: [
			'An image named by an FBX file, COLLADA file or scene descriptor was not found, so the material has no such texture.',
			'Put the image beside the model, or embed it when exporting.',
		],
		IMAGE_FORBIDDEN: [
			'An image is outside the folders that the model may read, so the material has no such texture.',
			'Allow its folder with `--resource-root`.',
		],
		IMAGE_UNDECODABLE: [
			'An image could not be read or decoded, so the material has no such texture.',
			'Save the image as PNG or JPEG.',
		],
		IMAGE_SUBSTITUTED: [
			'An image was missing or unusable, so a PNG or JPEG of the same name was used instead.',
			'Nothing, if it is the right image.',
		],
		WARNINGS_UNLISTED: [
			'There were too many warnings to list them all.',
			'Deal with those that are listed, and run the command again.',
		],
	},
	'Reading glTF': {
		IMAGE_TYPE: ["An image's `mimeType` does not match its data. The type of the data was used.", REPAIRED],
		TEXTURE_NO_IMAGE: [
			'A material uses a texture that has no image. The texture was dropped.',
			'Export the model again with its images.',
		],
		LIST_REPEATS: ['A scene or a parent lists the same node twice. It was read once.', REPAIRED],
		SCENE_LISTS_CHILD: [
			'A scene lists a child node as one of its roots. The node stays under its parent, and is no longer a root.',
			REPAIRED,
		],
		NODE_SHEAR: [
			"A node's matrix has shear, which glTF forbids. It was split between the node and a new child.",
			REPAIRED,
		],
		JOINT_REPEATED: [
			'A skin lists a joint twice. It is now listed once, and a repeat with a different matrix became a child joint.',
			REPAIRED,
		],
		INFLUENCES_PADDED: [
			'Joints or weights of type `SCALAR`, `VEC2` or `VEC3` were padded to `VEC4` with zeros. A weight with no joint is an error.',
			REPAIRED,
		],
		IBM_UNUSABLE: ['A skin that no mesh uses has the wrong inverse bind matrices. They were dropped.', REPAIRED],
		BYTE_STRIDE: [
			'A buffer view has a `byteStride` where glTF forbids one. The data was read with the stride, and is written without it.',
			REPAIRED,
		],
		ACCESSOR_BOUNDS: ["An accessor's `min` and `max` do not match its data. They were recomputed.", REPAIRED],
		MIN_VERSION: [
			'The file requires a later version than glTF 2.0. It is read and written as 2.0.',
			'Check that the result has what you need.',
		],
		COMPRESSION_DROPPED: [
			'Draco or meshopt data was decoded, and the output is not compressed.',
			'Run `optimize` as the last step, which compresses it again.',
		],
	},
	Writing: {
		RESOURCE_LEFT_BEHIND: [
			'The `.gltf` that was replaced used files that the new one does not use. They were not deleted.',
			'Delete them if no other model uses them.',
		],
		DEPFILE_NAME: [
			'A depfile lists a file whose name Ninja cannot parse.',
			'If you use Ninja, rename the file. Make is not affected.',
		],
	},
	'Third-party extensions': {
		EXTENSION_UNDECLARED: ['An extension is missing from `extensionsUsed`. It was read anyway.', REPAIRED],
		EXTENSION_STRAY: [
			'An `extensions` object holds a `//comment`, or a gl_avatar label on a texture. It was dropped.',
			REPAIRED,
		],
		UNKNOWN_EXTENSION_KEPT: [
			'An unknown extension was passed through unchanged.',
			'Nothing. `--unknown drop` removes it.',
		],
		UNKNOWN_EXTENSION_DROPPED: ['An unknown extension was dropped, as `--unknown drop` asks.', 'Nothing.'],
		UNKNOWN_EXTENSION_UNSTABLE: [
			'An unknown extension was passed through unchanged, but it seems to hold indices that change on writing.',
			'Check it in the output, or remove it with `--unknown drop`.',
		],
		UNKNOWN_EXTENSION_RENUMBERED: [
			'Indices in an unknown extension were renumbered. What they refer to was guessed from their property names.',
			'Check the extension in the output.',
		],
		EXTENSION_BLOCK_DROPPED: [
			"An extension's data was not written, because the object that had it was removed or rebuilt.",
			'Check that the output works without it.',
		],
		EXTENSION_TARGET_REMOVED: [
			'An extension refers to something that was removed.',
			'If the extension needs it, leave out the step that removed it.',
		],
	},
	'Sidecars and timelines': {
		SIDECAR_USED: [
			'Articulations and metadata were read from a `.gmdf` sidecar, instead of any that the model embeds.',
			'Nothing. To use the embedded metadata, remove the sidecar.',
		],
		SIDECAR_MEMBER_UNREAD: [
			'A sidecar has an unknown or misspelt property, which was ignored.',
			'Correct or remove the property.',
		],
		TIMELINE_REMARKS_SKIPPED: [
			'A column of a timeline holds text and does not name a stage, so it was ignored as comments.',
			'If it is meant for a stage, correct its heading.',
		],
	},
	COLLADA: {
		COLLADA_XML_REPAIRED: ['The XML has an unescaped ampersand, which was read as text.', 'Nothing.'],
		COLLADA_NUMBER_NOT_FINITE: ['Numbers that are not finite were read as 0.', EXPORT_AGAIN],
		COLLADA_COUNT_MISMATCH: ['The counts that a `<source>` declares do not match its data.', EXPORT_AGAIN],
		COLLADA_REFERENCE_MISSING: ['A reference to an element that is not in the file was skipped.', EXPORT_AGAIN],
		COLLADA_ELEMENT_UNSUPPORTED: ['Elements that have no equivalent in glTF were skipped.', CONVERT_FIRST],
		COLLADA_ELEMENT_UNUSED: ['Elements that no scene uses were skipped.', 'If you need them, add them to the scene.'],
		COLLADA_EXTRAS_DROPPED: ['Application-specific `<extra>` settings were dropped.', 'Nothing.'],
		COLLADA_NO_SCENE: ['The file has no scene with nodes, so one was made from its contents.', INSPECT],
		COLLADA_UNIT_IGNORED: [
			'A nested unit or up axis is invalid, or is on an element where it cannot apply. It was ignored.',
			'Check the size and orientation of the result.',
		],
		COLLADA_KEY_UNIT_ASSUMED: [
			'Keys with no unit or up axis of their own were read in those of the node that they animate.',
			'If that is wrong, give their `<animation>` an `<asset>`.',
		],
		COLLADA_NODE_HIDDEN: [
			'A hidden node was imported as visible.',
			'If it should not be seen, leave it out of the export.',
		],
		COLLADA_MATRIX_LAST_ROW: [
			'The last row of a matrix was read as 0 0 0 1. The matrix may be transposed.',
			'Check that the exporter writes matrices row by row.',
		],
		COLLADA_SHEAR_DROPPED: ['A very small shear was treated as a rounding error, and removed from a node.', 'Nothing.'],
		COLLADA_CAMERA_DROPPED: [
			'A camera with no usable field of view was skipped.',
			'If you need it, give it a field of view.',
		],
		COLLADA_LIGHT_DROPPED: [
			'A light that is not a directional, point or spot light was skipped.',
			'If you need it, recreate it in your engine.',
		],
		COLLADA_GEOMETRY_EMPTY: ['A geometry with no faces or lines was skipped.', 'Nothing.'],
		COLLADA_FACE_DROPPED: ['Faces with too few corners were skipped.', 'Nothing.'],
		COLLADA_INDEX_NEGATIVE: ['Corners with the index -1 were given the first item of their source.', EXPORT_AGAIN],
		COLLADA_INPUT_DROPPED: [
			'A vertex input was skipped, because it has too few numbers or no equivalent in glTF.',
			INSPECT,
		],
		COLLADA_COLOR_CLAMPED: ['Vertex colours outside 0 to 1 were clamped.', INSPECT],
		COLLADA_NORMALS_REPAIRED: ['Zero-length normals and tangents were recomputed from the adjacent faces.', 'Nothing.'],
		COLLADA_JOINT_DROPPED: [
			'A joint that influences no vertices was skipped, because it has no node or no usable matrix.',
			'Nothing.',
		],
		COLLADA_VERTEX_UNWEIGHTED: [
			'Vertices with no weight stay where they were bound.',
			'If they should move, paint weights for them.',
		],
		COLLADA_WEIGHTS_NORMALIZED: ['Weights that were negative or did not sum to 1 were normalised.', INSPECT],
		COLLADA_WEIGHTS_SURPLUS: ['Weights for vertices that the mesh does not have were skipped.', EXPORT_AGAIN],
		COLLADA_CONTROLLER_NESTED: [
			"A controller nested in another was skipped, or was applied in glTF's order: morph targets first, then the skin.",
			'Use at most one morph and one skin on a mesh, in that order.',
		],
		COLLADA_MORPH_NORMALS_DROPPED: [
			'The normals of a morph target were skipped, because its faces differ from those of the base mesh.',
			'Export the target with the same faces as the base.',
		],
		COLLADA_EFFECT_UNSUPPORTED: ['An effect with no `profile_COMMON` became a plain material.', USE_STANDARD_MATERIAL],
		COLLADA_EFFECT_MADE_OPAQUE: [
			'An effect that would be invisible was made opaque, because many exporters invert transparency.',
			'Nothing, unless it was meant to be invisible.',
		],
		COLLADA_TEXTURE_DROPPED: [
			'A texture was skipped, because it is layered, glTF has no slot for it, or its mesh has no UVs.',
			USE_STANDARD_MATERIAL,
		],
		COLLADA_TEXTURE_TURN_DROPPED: [
			'The rotation of a texture was ignored.',
			'Apply the rotation to the UVs before exporting.',
		],
		COLLADA_CHANNEL_DROPPED: [
			'A channel was skipped, because it has no keys or its target is not in a scene.',
			INSPECT,
		],
		COLLADA_INTERPOLATION_UNKNOWN: [
			'An interpolation that is unknown, or has no tangents, was read as `LINEAR`.',
			BAKE_KEYS,
		],
		COLLADA_CURVE_ENDS_HELD: [
			'A curve that cycles or extrapolates holds its first and last values instead.',
			BAKE_KEYS,
		],
		COLLADA_ROTATION_RESAMPLED: ['Rotations that glTF cannot interpolate were resampled.', JUDGE_ERROR],
		COLLADA_CURVE_RESAMPLED: ['A curve that would need too many keys was approximated with fewer.', JUDGE_ERROR],
		COLLADA_MATRIX_RESAMPLED: ['A matrix with a separate curve for each element was sampled as poses.', JUDGE_ERROR],
		COLLADA_CLIPS_SEPARATED: ['Animations that drive the same values became separate clips.', 'Nothing.'],
		COLLADA_CLIP_EMPTY: ['A clip that animates nothing was skipped.', 'Nothing.'],
	},
	FBX: {
		FBX_NUMBER_NOT_FINITE: ['Numbers that are not finite were read as 0, or as their default value.', EXPORT_AGAIN],
		FBX_UNIT_ASSUMED: [
			'The file has no usable unit or axes, so centimetres or +Y up were assumed.',
			'Check the size and orientation. `skeleton apply --scale` resizes the result.',
		],
		FBX_REFERENCE_MISSING: ['A connection to an object that is not in the file was skipped.', EXPORT_AGAIN],
		FBX_OBJECT_UNSUPPORTED: [
			'Objects that have no equivalent in glTF, such as NURBS, constraints and caches, were skipped.',
			CONVERT_FIRST,
		],
		FBX_EDITOR_DATA_DROPPED: ['Viewports, sets, display layers, poses and control rigs were dropped.', 'Nothing.'],
		FBX_NODE_HIDDEN: [
			'A hidden mesh was imported as visible, or all levels of detail are visible at once.',
			'Leave what should not be seen out of the export.',
		],
		FBX_FACE_DROPPED: ['Loose points, loose edges and meshes with no faces were skipped.', 'Nothing.'],
		FBX_LAYER_DROPPED: [
			'A layer element of a mesh was skipped, because it has too few numbers or no equivalent in glTF.',
			INSPECT,
		],
		FBX_INDEX_REPAIRED: [
			'A corner, weight or blend shape offset refers to an item that does not exist. It was replaced or skipped.',
			EXPORT_AGAIN,
		],
		FBX_COLOR_DECODED: [
			'Vertex colours from Blender were assumed to be sRGB, and were converted to linear for glTF.',
			'Nothing, unless you exported them as linear. Then export them as sRGB.',
		],
		FBX_COLOR_CLAMPED: ['Vertex colours outside 0 to 1 were clamped.', INSPECT],
		FBX_NORMALS_REPAIRED: [
			'Normals or tangents had zero length, or belonged to a pose other than the bind pose. They were repaired.',
			'Nothing.',
		],
		FBX_JOINT_DROPPED: [
			'The weights of a skin cluster were skipped, because its bone is not in the file.',
			'Export the mesh with its whole skeleton.',
		],
		FBX_VERTEX_UNWEIGHTED: [
			'Vertices with no weight follow the node of their mesh.',
			'If they should deform, paint weights for them.',
		],
		FBX_WEIGHTS_NORMALIZED: [
			'Weights that were negative, or did not sum to 1 where they should, were normalised.',
			INSPECT,
		],
		FBX_SKIN_APPROXIMATED: [
			'Dual-quaternion or additive skinning became linear blend skinning, or a second skin on a mesh was skipped.',
			'Check twisted joints. To see the same result in your editor, use linear skinning there.',
		],
		FBX_MATERIAL_SIMPLIFIED: ['A shader is unknown, or has features that are not imported.', USE_STANDARD_MATERIAL],
		FBX_MATERIAL_MADE_OPAQUE: [
			'A material that would be invisible was made opaque, because many exporters invert transparency.',
			'Nothing, unless it was meant to be invisible.',
		],
		FBX_TEXTURE_DROPPED: [
			'A texture or its projection was skipped, because it is layered, glTF has no slot for it, or its mesh has no UVs.',
			USE_STANDARD_MATERIAL,
		],
		FBX_CURVE_DROPPED: [
			'A curve animates neither a transform nor a blend shape, or uses an interpolation that is not supported.',
			BAKE_KEYS,
		],
		FBX_CURVE_RESAMPLED: ['A curve that would need too many keys was approximated with fewer.', JUDGE_ERROR],
		FBX_CLIPS_BAKED: ['The takes were converted to glTF keys.', JUDGE_ERROR],
		FBX_TAKE_EMPTY: ['A take that animates nothing was dropped.', 'Nothing.'],
	},
	BVH: {
		BVH_UNIT_ASSUMED: [
			'BVH files have no unit, so one was guessed from the size of the skeleton.',
			'If the size is wrong, use `convert --scale`.',
		],
		BVH_POSITIONS_ADDED: [
			"Position channels start near zero, so they were added to the joints' offsets instead of replacing them.",
			'If that is wrong, use `convert --positions replace`.',
		],
		BVH_AXES_TURNED: [
			'The humanoid stands along Z, so the file was rotated to have +Y up.',
			'If that is wrong, use `convert --up`.',
		],
		BVH_FRAME_COUNT: ['The file has more frames than it declares, or one fewer. All its frames were read.', 'Nothing.'],
		BVH_NO_MOTION: [
			'The file ends after its hierarchy, so the result has a skeleton and no clip.',
			'If you expected motion, copy or export the file again.',
		],
	},
	'Scene descriptors': {
		DESCRIPTOR_NAME_UNKNOWN: [
			'The descriptor names a macro, shape type, vehicle or colour that does not exist.',
			'Correct the name.',
		],
		DESCRIPTOR_ENTRY_INCOMPLETE: [
			'An entry lacks a required property, so it was skipped or left grey.',
			'Add the property that the message names.',
		],
		DESCRIPTOR_MEMBER_IGNORED: [
			'A property is misspelt, misplaced or not needed, and has no effect.',
			'Correct, move or remove the property.',
		],
	},
} satisfies CodeGroups;
