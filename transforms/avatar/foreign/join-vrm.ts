// Joins the avatar data of two VRMs of one version. A file has one avatar, so the first one's licence, humanoid and
// gaze prevail, while expressions, first-person annotations and material properties add up.
import { note } from '../../../extensions/diagnostics/diagnostic.js';
import { isObject, type JsonField } from '../../../extensions/json/json-field.js';
import { appendTo, areSame, OWN_MATERIAL, objectAt, targetOf } from '../../../extensions/passthrough/open-block.js';
import { NamePool, quote, quoteAll } from '../../../extensions/util/text.js';
import type { Joiner, Joining } from './join.js';
import { joinVrm0Springs } from './join-springs.js';

const VRM1_BINDS = ['morphTargetBinds', 'materialColorBinds', 'textureTransformBinds'];
const VRM0_BINDS = ['binds', 'materialValues'];
const EXPRESSION_DEFAULTS = { isBinary: false, overrideBlink: 'none', overrideLookAt: 'none', overrideMouth: 'none' };

export const joinVrm1: Joiner = (joining) => {
	const { own, other } = joining;
	const clashes = [
		...listDiffering(own, other, ['humanoid', 'firstPerson', 'expressions']),
		...listOtherBones(own, other, (bone) => bone.key),
	];
	appendTo(own, 'firstPerson/meshAnnotations', other.select('firstPerson/meshAnnotations/*'));
	for (const kind of ['preset', 'custom']) {
		for (const expression of other.select(`expressions/${kind}/*`)) {
			const rival = objectAt(own, 'expressions', kind).at(expression.key);
			if (!isObject(rival.value)) rival.replace(expression.value);
			else if (!joinExpression(rival, expression, VRM1_BINDS)) clashes.push(`settings of ${expression.key}`);
		}
	}
	warnOfClashes(joining, clashes);
	return true;
};

export const joinVrm0: Joiner = (joining) => {
	const { own, other } = joining;
	const joined = ['humanoid', 'firstPerson', 'blendShapeMaster', 'secondaryAnimation', 'materialProperties'];
	const gaze = listDiffering(own.at('firstPerson'), other.at('firstPerson'), ['meshAnnotations']);
	const clashes = [
		...listDiffering(own, other, joined),
		...listOtherBones(own, other, (bone) => bone.at('bone').value),
	];
	if (gaze.length > 0) clashes.push('firstPerson');
	separateMaterialNames(joining);
	appendTo(own, 'materialProperties', other.select('materialProperties/*'));
	appendTo(own, 'firstPerson/meshAnnotations', other.select('firstPerson/meshAnnotations/*'));
	const path = 'blendShapeMaster/blendShapeGroups';
	const rivals = new Map(own.select(`${path}/*`).map((group) => [groupName(group), group]));
	for (const group of other.select(`${path}/*`)) {
		const rival = rivals.get(groupName(group));
		if (!rival) appendTo(own, path, [group]);
		else if (!joinExpression(rival, group, VRM0_BINDS)) clashes.push(`settings of ${group.at('name').value}`);
	}
	joinVrm0Springs(joining);
	warnOfClashes(joining, clashes);
	return true;
};

/** A group is known by its preset, and only without one by its name. */
function groupName(group: JsonField): string {
	const preset = group.at('presetName').value || 'unknown';
	return preset === 'unknown' ? `custom ${group.at('name').value}` : String(preset).toLowerCase();
}

/** Returns whether the two have the same settings. */
function joinExpression(own: JsonField, other: JsonField, binds: readonly string[]): boolean {
	if (!isObject(own.value)) return false;
	for (const key of binds) appendTo(own, key, other.at(key).children());
	return Object.entries(EXPRESSION_DEFAULTS).every(
		([key, fallback]) => (own.at(key).value ?? fallback) === (other.at(key).value ?? fallback),
	);
}

/** The members of `other`, but for those that are joined, in which it says something else. */
function listDiffering(own: JsonField, other: JsonField, joined: readonly string[]): string[] {
	return other
		.children()
		.filter(({ key, value }) => !areSame(own.at(key).value, value))
		.map(({ key }) => String(key))
		.filter((key) => ![...joined, 'specVersion', 'exporterVersion'].includes(key));
}

/** Nothing is lost with a humanoid whose bones the body's have replaced. */
function listOtherBones(own: JsonField, other: JsonField, roleOf: (bone: JsonField) => unknown): string[] {
	const nodes = new Map(own.select('humanoid/humanBones/*').map((bone) => [roleOf(bone), targetOf(bone.at('node'))]));
	const isReplaced = (bone: JsonField) => nodes.get(roleOf(bone)) === targetOf(bone.at('node'));
	return other.select('humanoid/humanBones/*').every(isReplaced) ? [] : ['humanoid'];
}

function warnOfClashes({ warn }: Joining, clashes: readonly string[]): void {
	if (clashes.length === 0) return;
	const advice = clashes.includes('meta') ? ' Check that its licence allows that.' : '';
	warn(
		'VRM_DATA_DROPPED',
		`a VRM describes one avatar, so an earlier file's data is used for these: ${quoteAll(clashes)}.${advice}`,
	);
}

/** VRM 0 binds a colour to every material of a name, so one file's expressions would tint the other's materials. */
function separateMaterialNames({ document, own, other, materials }: Joining): void {
	const pattern = 'blendShapeMaster/blendShapeGroups/*/materialValues/*/materialName';
	const bound = new Set([...own.select(pattern), ...other.select(pattern)].map(({ value }) => value));
	const all = document.getRoot().listMaterials();
	const earlier = new Set(all.filter((each) => !materials.includes(each)).map((each) => each.getName()));
	const pool = new NamePool(all.map((each) => each.getName()));
	for (const from of new Set(materials.map((each) => each.getName()))) {
		if (!bound.has(from) || !earlier.has(from)) continue;
		const to = pool.claim(from);
		for (const material of materials) if (material.getName() === from) material.setName(to);
		for (const field of other.select(pattern)) if (field.value === from) field.replace(to);
		for (const entry of other.select('materialProperties/*'))
			if (targetOf(entry.at(OWN_MATERIAL))?.getName() === to) entry.at('name').replace(to);
		const text = `Material ${quote(from)} of a merged VRM is now ${quote(to)}, since expressions bind it by name.`;
		note(document, 'DEFINITION_RENAMED', text);
	}
}
