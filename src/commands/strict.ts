import { BIND_POSE_CHOICES, CONFLICT_CHOICES } from '../../transforms/skin/strict-skins.js';
import { oneModelCommand } from './batchable.js';
import { choiceFlag } from './flags.js';
import { MAX_DEVIATION } from './shared-flags.js';

const CONFLICTS = choiceFlag(
	'conflicts',
	CONFLICT_CHOICES,
	'What to do with skins that were bound in different poses: refit the vertices and measure the error, add helper joints with no error, or exit with 1. Default: rebind.',
);
const BIND_POSE = choiceFlag(
	'bindPose',
	BIND_POSE_CHOICES,
	"Keep the first skin's bind pose, or make the rest pose the bind pose. Default: keep.",
);

export const STRICT_FLAGS = [CONFLICTS, BIND_POSE];

export const strict = oneModelCommand({
	name: 'strict',
	summary: 'Make skins follow the rules of KHR_skin_strict',
	description:
		'Gives each skin one connected tree of plain joints that no other skin shares, and rebinds the vertices so that they deform as before.',
	examples: ['robot.glb -o strict.glb', 'knight.glb --conflicts helpers -o strict.glb'],
	flags: [...STRICT_FLAGS, MAX_DEVIATION],
});
