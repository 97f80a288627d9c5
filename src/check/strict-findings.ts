import type { GLTF } from '@gltf-transform/core';
import { findRuleBreaches, parentIndices } from '../../extensions/khr-skin-strict/rules.js';
import { KHR_SKIN_STRICT } from '../../extensions/khr-skin-strict/skin-strict.js';
import { pluralize } from '../../extensions/util/text.js';
import { type Finding, finding } from './findings.js';

export function checkStrictRules(json: GLTF.IGLTF, strict: boolean): Finding[] {
	const { nodes = [], skins = [], extensionsUsed = [], extensionsRequired = [] } = json;
	const isTagged = extensionsUsed.includes(KHR_SKIN_STRICT);
	const namesOf = (skin: number, list: number[]) => [skins[skin].name, ...list.map((node) => nodes[node].name)];
	const breaches = findRuleBreaches(json);
	const findings = breaches.map(({ code, pointer, message, skin, nodes: list }) =>
		finding(code, strict || isTagged ? 'error' : 'note', pointer, namesOf(skin, list), message, 'strict'),
	);
	if (isTagged && breaches.length > 0) {
		const pointer = `/extensionsUsed/${extensionsUsed.indexOf(KHR_SKIN_STRICT)}`;
		findings.push(
			finding(
				'STRICT_TAG_UNTRUE',
				'error',
				pointer,
				[],
				`The file claims ${KHR_SKIN_STRICT}, and breaks its rules.`,
				'strict',
			),
		);
	}
	if (extensionsRequired.includes(KHR_SKIN_STRICT)) {
		const pointer = `/extensionsRequired/${extensionsRequired.indexOf(KHR_SKIN_STRICT)}`;
		findings.push(
			finding('STRICT_TAG_REQUIRED', 'error', pointer, [], `${KHR_SKIN_STRICT} must never be required.`, 'convert'),
		);
	}

	// The draft leaves these two open, and some engines mind them.
	const parents = parentIndices(nodes);
	const allJoints = new Set(skins.flatMap(({ joints }) => joints));
	for (const [index, skin] of skins.entries()) {
		const joints = new Set(skin.joints);
		const hanging = [...joints]
			.flatMap((joint) => nodes[joint].children ?? [])
			.filter((child) => !allJoints.has(child));
		if (hanging.length > 0) {
			const message = `${pluralize(hanging.length, 'node that is not a joint is', 'nodes that are not joints are')} parented to the skin's joints.`;
			findings.push(finding('NODE_BELOW_JOINT', 'note', `/skins/${index}`, namesOf(index, hanging), message));
		}
		let above = parents[skin.joints[0]];
		while (above >= 0 && (joints.has(above) || !allJoints.has(above))) above = parents[above];
		if (above >= 0)
			findings.push(
				finding(
					'SKIN_BELOW_SKIN',
					'note',
					`/skins/${index}`,
					namesOf(index, [above]),
					"The skin's joints are below a joint of another skin.",
				),
			);
	}
	return findings;
}
