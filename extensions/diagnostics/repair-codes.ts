/** The validator errors that `repairRig` repairs. Each sentence is also the warning's message. */
export const REPAIR_CODES = {
	REPAIRED_ROTATIONS: 'Node rotations that were not of unit length are normalised.',
	REPAIRED_MORPH_WEIGHTS: 'Lists of morph weights are resized to the number of morph targets.',
	REPAIRED_UNWEIGHTED_SKIN: 'Skins are removed from primitives that have no joints and weights.',
	REPAIRED_BIND_MATRICES: 'Inverse bind matrices are rewritten as affine matrices of floats.',
	REPAIRED_SCENE_JOINTS: 'Missing joints are added to the scenes that have their skinned meshes.',
	REPAIRED_NORMALS: 'Normals and tangents that were not of unit length are normalised.',
	REPAIRED_INDEX_TYPES: 'Index types that were too narrow are widened.',
	REPAIRED_CHANNELS: 'Channels and clips that have no effect are dropped.',
	REPAIRED_KEY_TIMES: 'Keys that had the same time are moved slightly apart.',
	REPAIRED_ROTATION_KEYS: 'Rotation keys that were not of unit length are normalised.',
	REPAIRED_BOOLEAN_KEYS: 'The keys of animated booleans are stored as unsigned bytes with STEP interpolation.',
} as const;
