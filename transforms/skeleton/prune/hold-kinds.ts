import { groupBy } from '../../../extensions/util/collections.js';
import type { Armature } from './armature.js';

interface HoldRule {
	/** Completes "the joint …". */
	reason: string;
	/** What becomes of a bone that is named all the same. `demote` leaves it as a plain node, in no skin. */
	ifNamed: 'remove' | 'demote' | 'refuse';
	/** What to do about a refusal. */
	advice?: string;
	/** A node that is no joint passes the hold on to the joint that carries it. */
	isCargo?: boolean;
}

const RULES = {
	kept: { reason: 'is named to be kept', ifNamed: 'remove' },
	prop: { reason: 'carries a prop or an attachment', ifNamed: 'remove', isCargo: true },
	object: { reason: 'has a mesh, a camera or a light', ifNamed: 'demote', isCargo: true },
	attachPoint: { reason: 'is an attach point', ifNamed: 'demote', isCargo: true },
	exposed: { reason: 'is exposed to gl_avatar content files', ifNamed: 'demote', isCargo: true },
	vrmAnchor: { reason: "places a VRM's collider, spring centre or view", ifNamed: 'demote', isCargo: true },
	marker: { reason: 'has extras, and is in no skin', ifNamed: 'remove', isCargo: true },
	spring: { reason: 'is part of a spring', ifNamed: 'remove' },
	springParent: { reason: 'carries a spring', ifNamed: 'remove' },
	constraint: { reason: 'is part of a constraint', ifNamed: 'remove' },
	gaze: { reason: "turns with a VRM's gaze", ifNamed: 'remove' },
	unskinned: { reason: 'skins no mesh of this file, so its weights are not known', ifNamed: 'remove' },
	flattened: { reason: 'has a scale of 0 at rest, so its cost is not known', ifNamed: 'remove' },
	root: { reason: 'is the root of a skin', ifNamed: 'remove' },

	jointList: {
		reason: 'is in a gl_avatar joint list, which content files index',
		ifNamed: 'refuse',
		advice: 'Merge the content files first, and prune the result.',
	},
	contentLink: {
		reason: 'is attached to a gl_avatar skeleton file',
		ifNamed: 'refuse',
		advice: 'Merge the files first.',
	},
	articulation: { reason: 'has an articulation', ifNamed: 'refuse', advice: 'Bake it first.', isCargo: true },
	physics: { reason: 'is part of a physics simulation', ifNamed: 'refuse', isCargo: true },
	pointer: { reason: 'is animated through a pointer', ifNamed: 'refuse' },
	graph: { reason: 'is used by a behaviour graph', ifNamed: 'refuse', isCargo: true },
	extension: { reason: 'has an extension, or is named by one', ifNamed: 'refuse', isCargo: true },
	parentSpace: {
		reason: 'has a child that physics, a constraint, a pointer, a graph or a merge places in its space',
		ifNamed: 'refuse',
	},
	levelSpace: {
		reason: 'has a child whose levels of detail are placed in its space',
		ifNamed: 'refuse',
		advice: 'Prune before the levels are made.',
	},
	vrmRequired: { reason: 'is a bone that VRM requires', ifNamed: 'refuse' },

	outline: { reason: 'is needed to detect this humanoid by its shape', ifNamed: 'remove' },
	socket: { reason: 'is named like a socket', ifNamed: 'remove' },
	rootMotion: { reason: 'carries root motion', ifNamed: 'remove' },
	humanoid: { reason: 'is a humanoid bone that retargeting needs', ifNamed: 'remove' },
} satisfies Record<string, HoldRule>;

export type HoldKind = keyof typeof RULES;
export const HOLD_KINDS: Record<HoldKind, HoldRule> = RULES;

/** The holds that give way, in this order, to a number of joints that cannot be reached otherwise. */
export const SOFT_HOLDS: readonly HoldKind[] = ['outline', 'socket', 'rootMotion', 'humanoid'];

/** Sentences that say why these bones stay, the commonest reason first. */
export function describeHeld(armature: Armature, bones: readonly number[], reasonOf: (bone: number) => string): string {
	return [...groupBy(bones, reasonOf)]
		.sort(([, a], [, b]) => b.length - a.length)
		.map(([reason, held]) => `${held.length > 1 ? 'Each of ' : ''}${armature.quoteNames(held)} ${reason}.`)
		.join(' ');
}
