import { bake } from './bake.js';
import { blenderAddon } from './blender-addon.js';
import { build } from './build.js';
import { catalog } from './catalog.js';
import { check } from './check.js';
import { CLIP_COMMANDS } from './clips.js';
import type { Command } from './command.js';
import { convert } from './convert.js';
import { diff } from './diff.js';
import { fit } from './fit.js';
import { gmdfEmbed, gmdfExtract } from './gmdf.js';
import { inspect } from './inspect.js';
import { merge } from './merge.js';
import { optimize } from './optimize.js';
import { pose } from './pose.js';
import { retarget } from './retarget.js';
import { SKELETON_COMMANDS } from './skeleton.js';
import { split } from './split.js';
import { strict } from './strict.js';
import { view } from './view.js';
import { wardrobe } from './wardrobe.js';
import { weights } from './weights.js';

/** In the order of `--help`. */
export const COMMANDS: readonly Command[] = [
	build,
	merge,
	bake,
	strict,
	weights,
	check,
	inspect,
	diff,
	gmdfEmbed,
	gmdfExtract,
	fit,
	split,
	wardrobe,
	catalog,
	pose,
	...SKELETON_COMMANDS,
	...CLIP_COMMANDS,
	retarget,
	optimize,
	convert,
	view,
	blenderAddon,
];

/** The summaries of the first words of two-word commands. */
export const GROUPS: Record<string, string> = {
	clips: 'Add, extract and edit animation clips',
	gmdf: 'Move articulation metadata into or out of a .gmdf sidecar',
	skeleton: 'Apply transforms, prune or rename joints, or change the rest pose',
};
