import type { GLTF } from '@gltf-transform/core';
import { pluralize } from '../util/text.js';

/** Node extensions that put something in the scene, which a strict joint may not carry. */
export const SCENE_OBJECT_EXTENSIONS: readonly string[] = [
	'KHR_lights_punctual',
	'EXT_mesh_gpu_instancing',
	'EXT_lights_ies',
	'EXT_lights_area',
	'KHR_audio',
	'KHR_audio_emitter',
	'OMI_audio_emitter',
	'MSFT_audio_emitter',
];

export interface RuleBreach {
	code: `STRICT_${'NO_SKELETON' | 'SKELETON_NOT_ROOT' | 'JOINTS_DISCONNECTED' | 'JOINT_SHARED' | 'JOINT_HAS_OBJECT'}`;
	pointer: string;
	message: string;
	skin: number;
	/** The nodes at fault. */
	nodes: number[];
}

interface SkinView {
	index: number;
	definition: GLTF.ISkin;
	/** The joints whose parent is no joint of this skin. */
	roots: number[];
	nodes: GLTF.INode[];
	/** The first skin that lists each joint. */
	owners: Map<number, number>;
}

type Rule = (skin: SkinView) => Omit<RuleBreach, 'skin'>[];

function sceneObjectsOf(node: GLTF.INode): string[] {
	const members = (['mesh', 'camera', 'skin'] as const).filter((member) => node[member] !== undefined);
	return [...members, ...SCENE_OBJECT_EXTENSIONS.filter((name) => node.extensions?.[name] !== undefined)];
}

const hasSkeleton: Rule = ({ index, definition }) =>
	definition.skeleton === undefined
		? [{ code: 'STRICT_NO_SKELETON', pointer: `/skins/${index}`, message: 'The skin has no "skeleton".', nodes: [] }]
		: [];

const skeletonIsRoot: Rule = ({ index, definition: { skeleton }, roots }) => {
	if (skeleton === undefined || roots.includes(skeleton)) return [];
	const message = 'The skin\'s "skeleton" is not its root joint.';
	return [{ code: 'STRICT_SKELETON_NOT_ROOT', pointer: `/skins/${index}/skeleton`, message, nodes: [skeleton] }];
};

const jointsAreConnected: Rule = ({ index, roots }) => {
	if (roots.length === 1) return [];
	const message = `The skin's joints form ${roots.length} separate subtrees.`;
	return [{ code: 'STRICT_JOINTS_DISCONNECTED', pointer: `/skins/${index}/joints`, message, nodes: roots }];
};

const jointsAreOwn: Rule = ({ index, definition, owners }) => {
	const nodes = definition.joints.filter((joint) => owners.get(joint) !== index);
	if (nodes.length === 0) return [];
	const message = `The skin shares ${pluralize(nodes.length, 'joint')} with an earlier skin.`;
	return [{ code: 'STRICT_JOINT_SHARED', pointer: `/skins/${index}/joints`, message, nodes }];
};

const jointsCarryNothing: Rule = ({ index, definition, nodes, owners }) =>
	[...new Set(definition.joints)]
		.filter((joint) => owners.get(joint) === index && sceneObjectsOf(nodes[joint]).length > 0)
		.map((joint) => ({
			code: 'STRICT_JOINT_HAS_OBJECT',
			pointer: `/nodes/${joint}`,
			message: `The joint also has: ${sceneObjectsOf(nodes[joint]).join(', ')}.`,
			nodes: [joint],
		}));

/** A profile is a list of rules, so that another draft's list can stand beside this one. */
const SKIN_STRICT_PROFILE: readonly Rule[] = [
	hasSkeleton,
	skeletonIsRoot,
	jointsAreConnected,
	jointsAreOwn,
	jointsCarryNothing,
];

/** Each node's parent, or -1. */
export function parentIndices(nodes: readonly GLTF.INode[]): Int32Array {
	const parents = new Int32Array(nodes.length).fill(-1);
	nodes.forEach((node, index) => {
		for (const child of node.children ?? []) parents[child] = index;
	});
	return parents;
}

/** Works on JSON, so that it judges a file as it is saved or about to be. */
export function findRuleBreaches({ nodes = [], skins = [] }: GLTF.IGLTF, profile = SKIN_STRICT_PROFILE): RuleBreach[] {
	const parents = parentIndices(nodes);
	const owners = new Map<number, number>();
	return skins.flatMap((definition, index) => {
		const joints = new Set(definition.joints);
		for (const joint of joints) if (!owners.has(joint)) owners.set(joint, index);
		const roots = [...joints].filter((joint) => !joints.has(parents[joint]));
		const breaches = profile.flatMap((rule) => rule({ index, definition, roots, nodes, owners }));
		return breaches.map((breach) => ({ ...breach, skin: index }));
	});
}
