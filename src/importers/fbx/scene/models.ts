// The tree of models, which become nodes.
import { getOrCreate } from '../../../../extensions/util/collections.js';
import { checkLimit, LIMITS } from '../../../codec/limits.js';
import type { FbxFile } from '../fbx-file.js';
import type { FbxObject } from '../fbx-object.js';

const BONE_TYPES = ['LimbNode', 'Limb', 'Root'];
/** MotionBuilder and the old exporters save their viewports as cameras. */
const VIEWPORTS = /^(Producer (Perspective|Front|Back|Left|Right|Top|Bottom)|Camera Switcher)$/;

export interface Model {
	object: FbxObject;
	parent: Model | undefined;
	children: Model[];
	/** The model at the top of its tree. Undefined for that one. */
	root: Model | undefined;
	isBone: boolean;
}

export function isViewport(object: FbxObject): boolean {
	const isCamera = object.type.startsWith('Camera') && VIEWPORTS.test(object.label);
	return isCamera && object.sourcesOf('Model').length === 0 && object.targetsOf('Deformer').length === 0;
}

/** Depth first, in the file's order. A model that is connected to nothing is a root. */
export function listModels(file: FbxFile): Model[] {
	const objects = file.all('Model').filter((object) => !isViewport(object));
	const below = new Map<FbxObject | undefined, FbxObject[]>();
	for (const object of objects) {
		const parents = new Set(object.targetsOf('Model'));
		if (parents.size > 1)
			object.warn('FBX_OBJECT_UNSUPPORTED', 'Models with several parents are placed only under the first');
		getOrCreate(below, [...parents].at(0), (): FbxObject[] => []).push(object);
	}
	const models: Model[] = [];
	const waiting: { object: FbxObject; parent?: Model; depth: number }[] = [];
	const addChildren = (parent: Model | undefined, depth: number) => {
		for (const object of below.get(parent?.object)?.toReversed() ?? []) waiting.push({ object, parent, depth });
	};
	addChildren(undefined, 1);
	for (let next = waiting.pop(); next; next = waiting.pop()) {
		const { object, parent, depth } = next;
		checkLimit(depth, LIMITS.nodeDepth, 'levels of models');
		const model = {
			object,
			parent,
			children: [],
			root: parent?.root ?? parent,
			isBone: BONE_TYPES.includes(object.type),
		};
		parent?.children.push(model);
		models.push(model);
		addChildren(model, depth + 1);
	}
	const reached = new Set(models.map(({ object }) => object));
	const lost = objects.find((object) => !reached.has(object));
	if (lost) throw lost.error('NODE_HIERARCHY', 'is its own ancestor, or lies below a model that is.');
	return models;
}
