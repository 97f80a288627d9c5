import type { Accessor, Document } from '@gltf-transform/core';
import type { Severity } from '../../extensions/diagnostics/diagnostic.js';
import { avatarNodeOf } from '../../extensions/gl-avatar/avatar.js';
import { GL_AVATAR } from '../../extensions/gl-avatar/properties.js';
import { pluralize } from '../../extensions/util/text.js';
import { describeMisfit } from '../../transforms/avatar/links.js';
import { allFinite, invert, matrixAt } from '../../transforms/math/matrix.js';
import { matricesOf, valuesOf } from '../../transforms/rig/accessors.js';
import { type InfluenceSet, isUsableWeight, listInfluenceSets } from '../../transforms/rig/influences.js';
import { VertexWeights } from '../../transforms/skin/vertex-weights.js';
import { type Finding, finding } from './findings.js';

/** For each weight in the sum, as the Khronos validator has it. */
const SUM_TOLERANCE = 2e-7;

const WEIGHT_FAULTS = {
	WEIGHTS_INVALID: 'a negative or non-finite weight',
	WEIGHTS_NONE: 'no weight',
	WEIGHTS_NOT_NORMALIZED: 'weights that do not sum to 1',
	WEIGHTS_JOINT_REPEATED: 'weight on one joint twice',
	WEIGHTS_UNSORTED: 'weights that are not sorted, largest first',
	WEIGHTS_IDLE_JOINT: 'a joint other than 0 in an unused slot',
};
type WeightFault = keyof typeof WEIGHT_FAULTS;

function countWeightFaults(sets: readonly InfluenceSet[]): Record<WeightFault, number> {
	const counts = {
		WEIGHTS_INVALID: 0,
		WEIGHTS_NONE: 0,
		WEIGHTS_NOT_NORMALIZED: 0,
		WEIGHTS_JOINT_REPEATED: 0,
		WEIGHTS_UNSORTED: 0,
		WEIGHTS_IDLE_JOINT: 0,
	};
	const [joints, weights] = [sets.map((set) => set.joints.getArray() ?? []), sets.map((set) => valuesOf(set.weights))];
	const vertex = new VertexWeights(sets.length * 4);
	for (let at = 0; at < weights[0].length; at += 4) {
		let usable = 0;
		let last = Infinity;
		let invalid = 0;
		let unsorted = 0;
		let idle = 0;
		vertex.count = 0;
		for (let slot = 0; slot < sets.length * 4; slot++) {
			const joint = joints[slot >> 2][at + (slot & 3)];
			const weight = weights[slot >> 2][at + (slot & 3)];
			vertex.add(joint, weight);
			if (isUsableWeight(weight)) usable++;
			else if (weight !== 0) invalid = 1;
			else if (joint !== 0) idle = 1;
			if (weight > last) unsorted = 1;
			last = weight;
		}
		counts.WEIGHTS_INVALID += invalid;
		counts.WEIGHTS_UNSORTED += unsorted;
		counts.WEIGHTS_IDLE_JOINT += idle;
		if (usable > vertex.count) counts.WEIGHTS_JOINT_REPEATED++;
		if (usable === 0) counts.WEIGHTS_NONE++;
		else if (Math.abs(vertex.sum() - 1) > SUM_TOLERANCE * usable) counts.WEIGHTS_NOT_NORMALIZED++;
	}
	return counts;
}

export function checkWeights(document: Document, strict: boolean): Finding[] {
	const severities: Partial<Record<string, Severity>> = {
		WEIGHTS_UNSORTED: strict ? 'error' : 'note',
		WEIGHTS_IDLE_JOINT: 'note',
	};
	return document
		.getRoot()
		.listMeshes()
		.flatMap((mesh, m) =>
			mesh.listPrimitives().flatMap((primitive, p) => {
				const sets = listInfluenceSets(primitive);
				const counts = sets.length > 0 ? Object.entries(countWeightFaults(sets)).filter(([, count]) => count > 0) : [];
				return counts.map(([code, count]) => {
					const message = `${pluralize(count, 'vertex has', 'vertices have')} ${WEIGHT_FAULTS[code as WeightFault]}.`;
					return finding(
						code as WeightFault,
						severities[code] ?? 'error',
						`/meshes/${m}/primitives/${p}`,
						[mesh.getName()],
						message,
						'weights',
					);
				});
			}),
		);
}

export function checkMatrices(document: Document): Finding[] {
	const faultsIn = (accessor: Accessor | null, names: string[], owner: string, pointer: string): Finding[] => {
		const count = Math.min(names.length || Infinity, accessor?.getType() === 'MAT4' ? accessor.getCount() : 0);
		const matrices = matricesOf(accessor, count);
		const slots = Array.from({ length: count }, (_, slot) => slot);
		const notFinite = slots.filter((slot) => !allFinite(matrixAt(matrices, slot)));
		const singular = slots.filter((slot) => allFinite(matrixAt(matrices, slot)) && !invert(matrixAt(matrices, slot)));
		const kinds = [
			['IBM_NOT_FINITE', notFinite, 'not finite'],
			['IBM_SINGULAR', singular, 'singular'],
		] as const;
		return kinds
			.filter(([, list]) => list.length > 0)
			.map(([code, list, what]) => {
				const message = `${pluralize(list.length, 'inverse bind matrix is', 'inverse bind matrices are')} ${what}, the first in slot ${list[0]}.`;
				return finding(code, 'error', pointer, [owner, ...list.map((slot) => names[slot])], message);
			});
	};
	const root = document.getRoot();
	return [
		...root.listSkins().flatMap((skin, index) =>
			faultsIn(
				skin.getInverseBindMatrices(),
				skin.listJoints().map((joint) => joint.getName()),
				skin.getName(),
				`/skins/${index}/inverseBindMatrices`,
			),
		),
		...root
			.listNodes()
			.flatMap((node, index) =>
				faultsIn(
					avatarNodeOf(node)?.getLinkedSkeleton()?.getInverseBindMatrices() ?? null,
					[],
					node.getName(),
					`/nodes/${index}/extensions/${GL_AVATAR}/skin`,
				),
			),
	];
}

/** What can be told of a content file's links without its skeleton file. */
export function checkOwnLinks(document: Document): Finding[] {
	return document
		.getRoot()
		.listNodes()
		.flatMap((node, index) => {
			const link = avatarNodeOf(node)?.getLinkedSkeleton();
			if (!link) return [];
			const matrices = link.getInverseBindMatrices();
			const isSkinned = node
				.getMesh()
				?.listPrimitives()
				.some((primitive) => listInfluenceSets(primitive).length > 0);
			const misfit = isSkinned
				? describeMisfit(node, matrices, matrices?.getCount() ?? Infinity)
				: 'has no mesh with JOINTS_0 and WEIGHTS_0';
			const pointer = `/nodes/${index}/extensions/${GL_AVATAR}/skin`;
			return misfit
				? [
						finding(
							'AVATAR_LINK',
							'error',
							pointer,
							[node.getName(), link.getSkeletonName()],
							`The linked node ${misfit}, so it cannot be skinned through its gl_avatar link.`,
						),
					]
				: [];
		});
}
