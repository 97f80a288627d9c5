import { AGI_ARTICULATIONS, STAGE_TYPES } from '../../extensions/agi-articulations/properties.js';
import { AGI_STK_METADATA } from '../../extensions/agi-stk-metadata/properties.js';
import type { JsonField } from '../../extensions/json/json-field.js';
import { quote, quoteAll } from '../../extensions/util/text.js';
import { axisOf, partOf } from '../../transforms/rig/stages.js';
import { collectFaults } from '../codec/structure.js';
import { type Finding, type FindingCode, finding, findingOf } from './findings.js';

/** Wide enough for a vector that was typed with three decimals. */
const UNIT_TOLERANCE = 1e-3;

/** Judges both AGI extensions. `blockOf` finds a root block, which a sidecar holds in another place than a model. */
export function checkArticulations(root: JsonField, blockOf: (name: string) => JsonField): Finding[] {
	const findings: Finding[] = [];
	const attempt = (check: () => void) =>
		findings.push(...collectFaults([(run) => run(check)]).map((fault) => findingOf(fault)));
	const report = (code: FindingCode, field: JsonField, names: string[], message: string) =>
		findings.push(finding(code, 'error', field.pointer, names, message));

	const checkNames = (list: JsonField, what: string, visit: (item: JsonField, name: string) => void): Set<string> => {
		const names = new Set<string>();
		const checkItem = (item: JsonField) => {
			const name = item.get('name').string();
			if (names.has(name))
				report('ARTICULATION_NAME_REPEATED', item.get('name'), [name], `Two ${what}s are named ${quote(name)}.`);
			if (!/^\S+$/.test(name))
				report(
					'ARTICULATION_NAME_INVALID',
					item.get('name'),
					[name],
					`The ${what}'s name ${quote(name)} is empty or has a space.`,
				);
			names.add(name);
			visit(item, name);
		};
		attempt(() => {
			for (const item of list.items()) attempt(() => checkItem(item));
		});
		return names;
	};

	const checkArticulation = (articulation: JsonField, name: string) => {
		const axes = new Set<number>();
		if (articulation.get('stages').items().length === 0)
			throw articulation.get('stages').expected('a list of one or more stages');
		checkNames(articulation.get('stages'), 'stage', (stage, stageName) => {
			const type = stage.get('type').oneOf(STAGE_TYPES);
			if (partOf(type) === 'rotation') axes.add(axisOf(type));
			const [least, initial, most] = ['minimumValue', 'initialValue', 'maximumValue'].map((key) =>
				stage.get(key).number(),
			);
			if (least <= initial && initial <= most) return;
			report(
				'ARTICULATION_RANGE',
				stage,
				[name, stageName],
				`The minimum, initial and maximum values are out of order: ${least}, ${initial}, ${most}.`,
			);
		});
		const vector = articulation.get('pointingVector');
		if (!vector.exists) return;
		const length = Math.hypot(...vector.numbers(3));
		if (Math.abs(length - 1) > UNIT_TOLERANCE)
			report('POINTING_NOT_UNIT', vector, [name], `The pointing vector's length is ${length}, not 1.`);
		if (axes.size < 1 || axes.size > 2)
			report(
				'POINTING_AXES',
				vector,
				[name],
				`A pointing vector takes one or two axes of rotation, and there are ${axes.size}.`,
			);
	};

	const checkGroup = (group: JsonField, name: string) => {
		const efficiency = group.get('efficiency').number();
		if (efficiency < 0 || efficiency > 100)
			report('SOLAR_EFFICIENCY', group.get('efficiency'), [name], `The efficiency is ${efficiency}, outside 0 to 100.`);
	};

	const kinds = [
		[AGI_ARTICULATIONS, 'articulations', 'articulation', checkArticulation, 'articulationName', 'isAttachPoint'],
		[AGI_STK_METADATA, 'solarPanelGroups', 'solar panel group', checkGroup, 'solarPanelGroupName', 'noObscuration'],
	] as const;
	for (const [extension, listKey, what, check, nameKey, flagKey] of kinds) {
		attempt(() => blockOf(extension).members());
		const names = checkNames(blockOf(extension).at(listKey), what, check);
		for (const block of root.select(`nodes/*/extensions/${extension}`)) {
			attempt(() => {
				block.get(flagKey).optional()?.boolean();
				const name = block.get(nameKey).optional()?.string();
				if (name === undefined || names.has(name)) return;
				const node = String(root.at(...block.path.slice(0, 2), 'name').value ?? '');
				report(
					'DANGLING_NAME',
					block.get(nameKey),
					[node, name],
					`No ${what} is named ${quote(name)}. The file defines: ${quoteAll(names)}.`,
				);
			});
		}
	}
	return findings;
}
