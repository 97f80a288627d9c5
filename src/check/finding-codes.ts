import type { Severity } from '../../extensions/diagnostics/diagnostic.js';

const SEE_CAUSE = "Look up the code in the finding's `cause`.";

/** `strict` stands for a note that the option of that name turns into an error. */
type Rating = Severity | 'strict' | 'note or warning';

/** The manual's text for the findings of `check`. Those of reading and merging keep their own codes. */
export const FINDING_CODES = {
	STRICT_NO_SKELETON: ['strict', 'A skin has no `skeleton`.', 'Run `strict`.'],
	STRICT_SKELETON_NOT_ROOT: ['strict', "A skin's `skeleton` is not its root joint.", 'Run `strict`.'],
	STRICT_JOINTS_DISCONNECTED: ['strict', "A skin's joints do not form one connected tree.", 'Run `strict`.'],
	STRICT_JOINT_SHARED: ['strict', 'A node is a joint of two skins.', 'Run `strict`.'],
	STRICT_JOINT_HAS_OBJECT: ['strict', 'A joint has a mesh, camera, skin or light.', 'Run `strict`.'],
	STRICT_TAG_UNTRUE: ['error', 'The file declares `KHR_skin_strict`, but breaks its rules.', 'Run `strict`.'],
	STRICT_TAG_REQUIRED: ['error', '`KHR_skin_strict` is in `extensionsRequired`.', 'Run `convert`.'],
	NODE_BELOW_JOINT: [
		'note',
		'A joint has a child that is not a joint. The draft of `KHR_skin_strict` leaves this open.',
		'Nothing, unless your engine rejects it.',
	],
	SKIN_BELOW_SKIN: [
		'note',
		"A skin's joints are below a joint of another skin. The draft of `KHR_skin_strict` leaves this open.",
		'Nothing, unless your engine rejects it.',
	],
	WEIGHTS_UNSORTED: ['strict', "A vertex's weights are not sorted from largest to smallest.", 'Run `weights`.'],
	WEIGHTS_NOT_NORMALIZED: ['error', "A vertex's weights do not sum to 1.", 'Run `weights`.'],
	WEIGHTS_NONE: ['error', "All of a vertex's weights are 0.", 'Run `weights`, or paint weights for the vertex.'],
	WEIGHTS_INVALID: ['error', 'A weight is negative or not finite.', 'Run `weights`.'],
	WEIGHTS_JOINT_REPEATED: ['error', 'A vertex has weight on the same joint twice.', 'Run `weights`.'],
	WEIGHTS_IDLE_JOINT: ['note', 'A slot with no weight has a joint index other than 0.', 'Run `weights`.'],
	ARMATURE_SCALED: ['note', 'A node above a skeleton, or its top joint, has a scale.', 'Run `skeleton apply`.'],
	ARTICULATION_NAME_REPEATED: [
		'error',
		'Two articulations, two stages of one articulation or two solar panel groups have the same name.',
		'Rename one.',
	],
	ARTICULATION_NAME_INVALID: [
		'error',
		'The name of an articulation, stage or solar panel group is empty or contains a space.',
		'Rename it.',
	],
	ARTICULATION_RANGE: [
		'error',
		"A stage's values are not in the order minimum ≤ initial ≤ maximum.",
		'Correct the values.',
	],
	POINTING_NOT_UNIT: ['error', 'A pointing vector is not of unit length.', 'Normalise it.'],
	POINTING_AXES: [
		'error',
		'An articulation with a pointing vector does not have one or two axes of rotation.',
		'Change its stages, or remove the vector.',
	],
	SOLAR_EFFICIENCY: ['error', 'The efficiency of a solar panel group is outside 0 to 100.', 'Give it as a percentage.'],
	SIDECAR_USED: ['note', 'A `.gmdf` sidecar replaces the embedded metadata. Both were checked.', 'Nothing.'],
	AVATAR_LINK: [
		'error',
		'A gl_avatar link does not fit its own node, or the file given as `--skeleton`.',
		'Split the content again for that skeleton file.',
	],
	BODY_ID_ABSENT: [
		'warning',
		'With `--skeleton`: the file hides a body id that does not occur in the body-id texture.',
		'Split the content again with other `--hides`.',
	],
	POKE_THROUGH: [
		'note or warning',
		'With `--fit`: how much skin pokes through the clothes.',
		'For a warning, use `fit --clearance` or `split --hides auto`.',
	],
	FIT_UNMEASURED: [
		'warning',
		'With `--fit`: no body was found, or no cloth on it.',
		'Name the body with `--body`, or give `--skeleton`.',
	],
	OVER_BUDGET: [
		'error',
		'With `--budget`: the model is over one of the limits.',
		'Run `optimize`, or raise the limit.',
	],
	FBX_IMPORT: ['warning', 'Importing an `.fbx` skips or approximates something.', SEE_CAUSE],
	COLLADA_IMPORT: ['warning', 'Importing a `.dae` skips or approximates something.', SEE_CAUSE],
	BVH_IMPORT: ['warning', 'Importing a `.bvh` skips or approximates something.', SEE_CAUSE],
	VALIDATOR_SKIPPED: [
		'warning',
		'The Khronos validator was not run, because the node tree is over 2,000 levels deep.',
		'Nothing. The other checks were run.',
	],
	VALIDATOR_FAILED: ['error', 'The Khronos validator could not read the file.', 'Run `convert`.'],
} satisfies Record<string, [severity: Rating, meaning: string, remedy: string]>;
