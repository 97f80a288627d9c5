// Names what the file holds and the import has not used.
import type { ColladaFile } from './collada-file.js';
import { PRIMITIVES } from './geometry/faces.js';
import { STEP_KINDS } from './scene/steps.js';
import type { Element } from './xml/element.js';

const LIBRARIES =
	'animations animation_clips cameras controllers effects geometries images lights materials nodes visual_scenes';
const INSTANCES = ['camera', 'controller', 'geometry', 'light', 'node'].map((kind) => `instance_${kind}`);

/** The children that are read, for the elements that can have others. */
const KNOWN_CHILDREN = new Map([
	['COLLADA', ['scene', ...LIBRARIES.split(' ').map((kind) => `library_${kind}`)]],
	['scene', ['instance_visual_scene']],
	['visual_scene', ['node', 'instance_node']],
	['node', ['node', ...STEP_KINDS, ...INSTANCES]],
	['geometry', ['mesh']],
	['mesh', ['source', 'vertices', ...PRIMITIVES]],
	['effect', ['profile_COMMON', 'newparam', 'image', 'annotate']],
]);
const INSTANCED = ['geometry', 'controller', 'camera', 'light', 'material', 'node'];

function isEmpty({ name, children }: Element): boolean {
	return name.startsWith('library_') && children.length === 0;
}

export function warnOfSkipped(file: ColladaFile): void {
	const { warnings } = file;
	let extraEnd = -1;
	for (const element of file.elements) {
		const { name, parent, order, text } = element;
		if (name === 'extra') extraEnd = Math.max(extraEnd, element.end);
		if (order <= extraEnd) {
			const owner = parent?.parent?.parent?.label;
			if (name === 'visibility' && /^(0([.,]0*)?|false)$/.test(text))
				warnings.addOnLine(element, 'COLLADA_NODE_HIDDEN', 'Hidden nodes are shown', owner);
			if (/^(pre|post)_infinity$/.test(name) && text !== 'CONSTANT')
				warnings.addOnLine(
					element,
					'COLLADA_CURVE_ENDS_HELD',
					'Curves hold their first and last values, instead of',
					text,
				);
			continue;
		}
		const known = parent && KNOWN_CHILDREN.get(parent.name);
		if (known && name !== 'asset' && !known.includes(name) && !isEmpty(element))
			warnings.addOnLine(
				element,
				'COLLADA_ELEMENT_UNSUPPORTED',
				'Elements that have no equivalent in glTF are skipped',
				name,
			);
		if (
			parent?.name.startsWith('library_') &&
			INSTANCED.includes(name) &&
			element.children.length > 0 &&
			!file.isReached(element)
		)
			warnings.addOnLine(
				element,
				'COLLADA_ELEMENT_UNUSED',
				`<${name}> elements that no scene uses are skipped`,
				element.label,
			);
	}
}

/** The applications whose own data the file holds. COLLADA lets a reader pass over it. */
export function listExtraProfiles(file: ColladaFile): Set<string> {
	const techniques = file.elements.filter(({ name, parent }) => name === 'technique' && parent?.name === 'extra');
	return new Set(techniques.flatMap(({ attributes }) => attributes.profile || []));
}
