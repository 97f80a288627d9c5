import type { Document } from '@gltf-transform/core';
import * as v from 'valibot';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { fileOption, phrase, step } from '../../extensions/diagnostics/phrase.js';
import { inFile, RigError } from '../../extensions/diagnostics/rig-error.js';
import { isObject } from '../../extensions/json/json-field.js';
import { nearestNames, quote, quoteAll } from '../../extensions/util/text.js';
import { listOf, optionsOf, recordOf } from '../base/options.js';
import { fileOf } from '../base/transform.js';
import type { BoneMap } from '../bones/bone-names.js';
import { aBoneMap } from '../bones/bone-names.js';
import { detectHumanoid } from '../bones/detect-humanoid.js';
import { HUMAN_BONES, type HumanBone, type Humanoid, REQUIRED_BONES } from '../bones/human-bones.js';
import { findNode, isFoundByName } from '../edit/find-node.js';
import { isJoint } from '../edit/nodes.js';
import { Rig } from '../rig/rig.js';

/** The node of each humanoid bone, by name or by index, or `null` for none. */
export type HumanoidBones = Partial<Record<HumanBone, string | number | null>>;

/**
 * Pairs of bone chains, such as two tails. Each chain lists its nodes by name or index, and the two may differ in
 * length. `null` turns off the detected chain of that name.
 */
export type ChainMap = Record<string, { source: (string | number)[]; target: (string | number)[] } | null>;

/** A bone map for retargeting. Bones and chains that it does not list are detected. */
export interface HumanoidMap {
	/** The humanoid bones of the rig that has the clips. */
	source?: HumanoidBones;
	/** The humanoid bones of the rig that receives them. */
	target?: HumanoidBones;
	/** Pairs of bone chains, by name. */
	chains?: ChainMap;
}

/**
 * A bone map with everything that was detected. For creatures it has only chains. For humanoids it has chains only for
 * parts such as a tail.
 */
export interface FoundMap extends HumanoidMap {
	/** The humanoid bones of the source. */
	source: HumanoidBones;
	/** The humanoid bones of the target. */
	target: HumanoidBones;
}

const aNode = v.union([v.string(), v.number()], "a node's name or its index");
export const someBones = recordOf(v.nullable(aNode));
const someChains = recordOf(v.nullable(optionsOf({ source: listOf(aNode), target: listOf(aNode) })));
export const aHumanoidMap = optionsOf({
	source: someBones,
	target: someBones,
	chains: someChains,
}) as v.GenericSchema<HumanoidMap>;

export const aHumanoidOrBoneMap = v.lazy((map) =>
	isObject(map) && [map.source, map.target, map.chains].some(isObject) ? aHumanoidMap : aBoneMap,
);

export interface MappedRig {
	document: Document;
	rig: Rig;
	humanoid: Humanoid;
}

export function isHumanoidMap(map: HumanoidMap | BoneMap): map is HumanoidMap {
	return Object.values(map).some((value) => typeof value === 'object' && value !== null);
}

export function findBone(document: Document, rig: Rig, node: string | number | null): number {
	try {
		if (node === null) return -1;
		const found =
			typeof node === 'string' ? findNode(rig.nodes, node, [isJoint]) : document.getRoot().listNodes()[node];
		if (found) return rig.indexOf(found);
		throw new RigError('INDEX_OUT_OF_RANGE', `the bone map names node ${node}, and there are ${rig.nodes.length}.`);
	} catch (error) {
		throw inFile(error, fileOf(document));
	}
}

export function readGiven(document: Document, rig: Rig, bones: HumanoidBones = {}): Humanoid {
	const given: Humanoid = new Map();
	for (const [name, node] of Object.entries(bones)) {
		const bone = HUMAN_BONES.find((each) => each === name);
		if (!bone)
			throw new RigError(
				'UNKNOWN_NAME',
				`the bone map has ${quote(name)}, which is no humanoid bone. The nearest are: ${quoteAll(nearestNames(name, HUMAN_BONES))}.`,
			);
		const index = findBone(document, rig, node);
		if (index >= 0 && [...given.values()].includes(index))
			throw new RigError('AMBIGUOUS_NAME', `the bone map gives the node ${quote(String(node))} to two bones.`);
		given.set(bone, index);
	}
	return given;
}

/** The source, then the target. A plain `BoneMap` gives a bone the part that its partner is found to have. */
export function mapHumanoids(
	source: Document,
	target: Document,
	map: HumanoidMap | BoneMap = {},
): [MappedRig, MappedRig] {
	const documents = [source, target];
	const rigs = documents.map((document) => new Rig(document));
	const sides = isHumanoidMap(map) ? [map.source, map.target] : [];
	const given = documents.map((document, side) => readGiven(document, rigs[side], sides[side]));
	const detect = () => documents.map((document, side) => detectHumanoid(document, rigs[side], given[side]));
	const pairs = isHumanoidMap(map) ? [] : Object.entries(map);
	const found = pairs.length > 0 ? detect() : [];
	for (const pair of pairs) {
		const nodes = pair.map((name, side) => findBone(documents[side], rigs[side], name));
		const [bone] = found.flatMap((humanoid, side) => HUMAN_BONES.filter((each) => humanoid.get(each) === nodes[side]));
		if (!bone && pair[1] !== null) {
			const finding = `The bone map's pair ${quoteAll(pair as string[])} is not used: neither is a humanoid bone that was found.`;
			const advice = phrase`Edit the output of ${step('findHumanoids')} instead.`;
			warn(target, 'BONE_MAP_UNUSED', phrase`${finding} ${advice}`, { option: 'boneMap' });
		}
		for (const side of bone ? [0, 1] : []) given[side].set(bone, nodes[side]);
	}
	const [from, to] = detect().map((humanoid, side) => ({ document: documents[side], rig: rigs[side], humanoid }));
	return [from, to];
}

/** A node's name, or its index where a name would not do. */
export function labelOf({ document, rig }: MappedRig, index: number): string | number {
	const node = rig.nodes[index];
	return isFoundByName(rig.nodes, node) ? node.getName() : document.getRoot().listNodes().indexOf(node);
}

/** The map in the form that is passed back, with every bone listed. */
export function describeHumanoids(rigs: [MappedRig, MappedRig]): FoundMap {
	const [source, target] = rigs.map((mapped) => {
		const labels = new Map([...mapped.humanoid].map(([bone, node]) => [bone, labelOf(mapped, node)]));
		return Object.fromEntries(HUMAN_BONES.map((bone) => [bone, labels.get(bone) ?? null]));
	});
	return { source, target };
}

export function requireBones(rigs: [MappedRig, MappedRig]): void {
	const lacks = rigs.flatMap(({ document, humanoid }, side) => {
		const missing = REQUIRED_BONES.filter((bone) => !humanoid.has(bone));
		return missing.length > 0
			? [`the ${side === 0 ? 'source' : 'target'} (${fileOf(document) ?? 'a document'}) lacks ${missing.join(', ')}`]
			: [];
	});
	if (lacks.length === 0) return;
	const advice = phrase`Save the output of ${step('findHumanoids')}, fill it in, and pass it as ${fileOption('boneMap')}. For an animal, pass {"chains": {}} instead.`;
	throw new RigError('HUMANOID_INCOMPLETE', phrase`required bones were not found: ${lacks.join('; ')}. ${advice}`);
}
