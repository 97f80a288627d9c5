// Joins the spring bones of two VRMs. A garment that was exported with its avatar has the body's springs too, on bones
// that the body's have replaced. A bone may swing in one spring only, so there the body's prevails.
import type { Node, Property } from '@gltf-transform/core';
import type { JsonField } from '../../../extensions/json/json-field.js';
import { listOwnLists } from '../../../extensions/passthrough/index-table.js';
import { appendTo, areSame, targetOf } from '../../../extensions/passthrough/open-block.js';
import { quoteAll } from '../../../extensions/util/text.js';
import { listDepthFirst } from '../../rig/rig.js';
import type { Joiner, Joining } from './join.js';

export const joinSpringBones: Joiner = (joining) => {
	const { own, other } = joining;
	joinColliders('VRMC_springBone', joining);
	const collidersOf = (spring: JsonField) =>
		spring
			.select('colliderGroups/*')
			.flatMap((group) => own.at('colliderGroups', Number(group.value)).select('colliders/*'))
			.map((collider) => own.at('colliders', Number(collider.value)).value);
	const effectOf = (spring: JsonField) => [spring.at('joints').value, spring.at('center').value, collidersOf(spring)];
	const springs = own.select('springs/*');
	const swinging = new Set(own.select('springs/*/joints/*/node').map(targetOf));
	const overruled: (Property | null)[] = [];
	for (const spring of other.select('springs/*')) {
		const joints = spring.select('joints/*');
		const last = joints.findLastIndex((joint) => swinging.has(targetOf(joint.at('node'))));
		if (last >= 0) {
			if (!springs.some((rival) => areSame(effectOf(rival), effectOf(spring))))
				overruled.push(targetOf(joints[last].at('node')));
			// The last joint of a chain is only its tail, so one alone does nothing.
			if (joints.length - last <= 2) continue;
			spring.at('joints').replace(joints.slice(last + 1).map(({ value }) => value));
		}
		appendTo(own, 'springs', [spring]);
	}
	warnOfOverruled(joining, overruled);
	return true;
};

/** VRM 0 lists the first bone of each chain, and all below that swings. */
export function joinVrm0Springs(joining: Joining): void {
	const { own, other } = joining;
	joinColliders('VRM', joining);
	const path = 'secondaryAnimation/boneGroups';
	const chainOf = (bone: JsonField) => (targetOf(bone) ? listDepthFirst([targetOf(bone) as Node]) : []);
	const effectOf = (group: JsonField) => [
		...['stiffiness', 'gravityPower', 'gravityDir', 'dragForce', 'center', 'hitRadius'].map(
			(key) => group.at(key).value,
		),
		group
			.select('colliderGroups/*')
			.map(({ value }) => own.at('secondaryAnimation', 'colliderGroups', Number(value)).value),
	];
	const groups = own.select(`${path}/*`);
	const swinging = new Map(
		groups.flatMap((group) =>
			group
				.select('bones/*')
				.flatMap(chainOf)
				.map((node) => [node, group] as const),
		),
	);
	const overruled: (Property | null)[] = [];
	for (const group of other.select(`${path}/*`)) {
		const free = group.select('bones/*').filter((bone) => {
			const shared = chainOf(bone).find((node) => swinging.has(node));
			const rival = shared && swinging.get(shared);
			if (rival && (shared !== targetOf(bone) || !areSame(effectOf(rival), effectOf(group)))) overruled.push(shared);
			return !rival;
		});
		if (free.length === 0) continue;
		group.at('bones').replace(free.map(({ value }) => value));
		appendTo(own, path, [group]);
	}
	warnOfOverruled(joining, overruled);
}

/** Appends the colliders and their groups, and shifts the indices into those lists. */
function joinColliders(extension: string, { own, other }: Joining): void {
	const lists = listOwnLists(extension);
	for (const [list, indices] of lists) {
		const offset = own.select(`${list}/*`).length;
		for (const field of other.select(indices))
			if (typeof field.value === 'number' && field.value >= 0) field.replace(field.value + offset);
	}
	for (const [list] of lists) appendTo(own, list, other.select(`${list}/*`));
}

function warnOfOverruled({ warn }: Joining, bones: readonly (Property | null)[]): void {
	if (bones.length === 0) return;
	const names = quoteAll(bones.map((bone) => bone?.getName() ?? ''));
	warn(
		'VRM_DATA_DROPPED',
		`these bones swing in an earlier file's springs, so its own springs for them are dropped: ${names}.`,
	);
}
