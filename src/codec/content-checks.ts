// The faults that only decoded data shows. Each would make a transform read past an array.
import type { AnimationChannel, Document, Primitive, PrimitiveTarget, Skin } from '@gltf-transform/core';
import { RigError, type RigErrorCode } from '../../extensions/diagnostics/rig-error.js';
import { indexOfEach } from '../../extensions/util/collections.js';
import { quote } from '../../extensions/util/text.js';
import { valuesOf } from '../../transforms/rig/accessors.js';
import { isUsableWeight, listInfluenceSets } from '../../transforms/rig/influences.js';
import { morphTargetCount } from '../../transforms/rig/rig.js';
import type { Attempt } from './structure.js';

const ATTRIBUTE_TYPES: [RegExp, string][] = [
	[/^(POSITION|NORMAL)$/, 'VEC3'],
	[/^(TANGENT|JOINTS_\d+|WEIGHTS_\d+)$/, 'VEC4'],
	[/^TEXCOORD_\d+$/, 'VEC2'],
];

function refuse(code: RigErrorCode, pointer: string, reason: string): never {
	throw new RigError(code, reason, { pointer });
}

export function contentStages(document: Document): ((attempt: Attempt) => void)[] {
	const root = document.getRoot();
	return [
		(attempt) => {
			for (const [m, mesh] of root.listMeshes().entries()) {
				for (const [p, primitive] of mesh.listPrimitives().entries())
					attempt(() => checkPrimitive(primitive, `/meshes/${m}/primitives/${p}`));
			}
			for (const [a, animation] of root.listAnimations().entries()) {
				for (const [c, channel] of animation.listChannels().entries())
					attempt(() => checkChannel(channel, `/animations/${a}/channels/${c}`));
			}
		},
		(attempt) => checkSkinnedMeshes(document, attempt),
	];
}

function checkPrimitive(primitive: Primitive, pointer: string): void {
	const count = (primitive.getAttribute('POSITION') ?? primitive.listAttributes()[0])?.getCount() ?? 0;
	const checkAttributes = (owner: Primitive | PrimitiveTarget, place: string) => {
		for (const semantic of owner.listSemantics()) {
			const accessor = owner.getAttribute(semantic);
			const type =
				semantic === 'TANGENT' && owner !== primitive
					? 'VEC3'
					: ATTRIBUTE_TYPES.find(([pattern]) => pattern.test(semantic))?.[1];
			if (type && accessor?.getType() !== type)
				refuse(
					'WRONG_TYPE',
					`${place}/${semantic}`,
					`expected an accessor of type ${type}, found ${accessor?.getType()}.`,
				);
			if (accessor?.getCount() !== count) {
				refuse(
					'DATA_MISMATCH',
					`${place}/${semantic}`,
					`it has ${accessor?.getCount()} elements, but the primitive has ${count} vertices.`,
				);
			}
		}
	};
	checkAttributes(primitive, `${pointer}/attributes`);
	for (const [index, target] of primitive.listTargets().entries())
		checkAttributes(target, `${pointer}/targets/${index}`);
	const sets = listInfluenceSets(primitive);
	const lone = primitive
		.listSemantics()
		.find(
			(semantic) =>
				/^(JOINTS|WEIGHTS)_\d+$/.test(semantic) && !sets.some(({ number }) => semantic.endsWith(`_${number}`)),
		);
	if (lone)
		refuse(
			'DATA_MISMATCH',
			`${pointer}/attributes/${lone}`,
			'JOINTS_n and WEIGHTS_n must come in pairs, but only one of them is present.',
		);

	const indices = primitive.getIndices()?.getArray();
	const restart = indices && primitive.getMode() !== 4 ? 256 ** indices.BYTES_PER_ELEMENT - 1 : -1;
	for (let at = 0; indices && at < indices.length; at++) {
		if ((indices[at] >= 0 && indices[at] < count) || indices[at] === restart) continue;
		refuse(
			'INDEX_OUT_OF_RANGE',
			`${pointer}/indices`,
			`index ${indices[at]} is out of range: there are ${count} vertices.`,
		);
	}
}

function checkChannel(channel: AnimationChannel, pointer: string): void {
	const [sampler, node, path] = [channel.getSampler(), channel.getTargetNode(), channel.getTargetPath()];
	const [input, output] = [sampler?.getInput(), sampler?.getOutput()];
	if (!input || !output) return;
	if (input.getType() !== 'SCALAR')
		refuse('WRONG_TYPE', pointer, `its key times are of type ${input.getType()}, not SCALAR.`);
	const times = valuesOf(input);
	for (let key = 0; key < times.length; key++) {
		if (!Number.isFinite(times[key]) || times[key] < times[key - 1])
			refuse('DATA_MISMATCH', pointer, `its key times do not increase: key ${key} is at ${times[key]} s.`);
	}
	const width = node && path && { translation: 3, rotation: 4, scale: 3, weights: morphTargetCount(node) }[path];
	if (typeof width !== 'number' || width === 0) return;
	const needed = times.length * width * (sampler?.getInterpolation() === 'CUBICSPLINE' ? 3 : 1);
	const found = output.getCount() * output.getElementSize();
	if (found !== needed)
		refuse('DATA_MISMATCH', pointer, `its ${times.length} keys need ${needed} numbers, and its output has ${found}.`);
}

/** The first vertex with weight on a joint past `count`, as a sentence's end. A vertex without weight uses its first slot. */
function describeStrayJoint(primitive: Primitive, count: number): string | undefined {
	const sets = listInfluenceSets(primitive).map(({ joints, weights }) => ({
		joints: joints.getArray() ?? [],
		weights: weights.getArray() ?? [],
	}));
	const hasWeight = (at: number) =>
		sets.some(({ weights }) => [0, 1, 2, 3].some((k) => isUsableWeight(weights[at + k])));
	for (const [index, { joints, weights }] of sets.entries()) {
		for (let at = 0; at < joints.length; at++) {
			if (joints[at] < count && joints[at] >= 0 && joints[at] % 1 === 0) continue;
			if (isUsableWeight(weights[at]) || (index === 0 && at % 4 === 0 && !hasWeight(at)))
				return `vertex ${at >> 2} has weight on joint ${joints[at]}`;
		}
	}
	return undefined;
}

/** A gl_avatar link is checked by the merge, which knows its joint list. */
function checkSkinnedMeshes(document: Document, attempt: Attempt): void {
	const root = document.getRoot();
	const [meshes, skins] = [indexOfEach(root.listMeshes()), indexOfEach(root.listSkins())];
	const seen = new Set<string>();
	for (const node of root.listNodes()) {
		const [mesh, skin] = [node.getMesh(), node.getSkin()];
		if (!mesh || !skin || seen.has(`${meshes.get(mesh)} ${skins.get(skin)}`)) continue;
		seen.add(`${meshes.get(mesh)} ${skins.get(skin)}`);
		attempt(() => checkMatrices(skin, `/skins/${skins.get(skin)}/inverseBindMatrices`));
		const count = skin.listJoints().length;
		for (const [index, primitive] of mesh.listPrimitives().entries()) {
			const stray = describeStrayJoint(primitive, count);
			const pointer = `/meshes/${meshes.get(mesh)}/primitives/${index}/attributes`;
			if (stray)
				attempt(() =>
					refuse(
						'JOINT_OUT_OF_RANGE',
						pointer,
						`in mesh ${quote(mesh.getName())}, ${stray}, which is out of range: the skin has ${count} joints.`,
					),
				);
		}
	}
}

function checkMatrices(skin: Skin, pointer: string): void {
	const [matrices, { length }] = [skin.getInverseBindMatrices(), skin.listJoints()];
	if (!matrices) return;
	if (matrices.getType() !== 'MAT4')
		refuse('WRONG_TYPE', pointer, `expected an accessor of type MAT4, found ${matrices.getType()}.`);
	if (matrices.getCount() < length)
		refuse(
			'IBM_TOO_FEW',
			pointer,
			`the skin has ${length} joints, but ${matrices.getCount()} inverse bind matrices. Export it again.`,
		);
}
