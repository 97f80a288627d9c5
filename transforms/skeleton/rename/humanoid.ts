// Finds the humanoid that is to be renamed, and sees to it that the new names lead to the same one.
import type { Document } from '@gltf-transform/core';
import { warn } from '../../../extensions/diagnostics/diagnostic.js';
import { fileOption, option, phrase } from '../../../extensions/diagnostics/phrase.js';
import { RigError } from '../../../extensions/diagnostics/rig-error.js';
import { quote, quoteAll } from '../../../extensions/util/text.js';
import { readBoneName } from '../../bones/bone-words.js';
import { findCopies, lacksWrist } from '../../bones/companions.js';
import { detectHumanoid } from '../../bones/detect-humanoid.js';
import { HUMAN_BONES, type HumanBone, type Humanoid, REQUIRED_BONES, SIDES } from '../../bones/human-bones.js';
import { markHumanoid, readVrmHumanoid } from '../../bones/vrm-humanoid.js';
import { isJoint, listChannelsOn, listSkinsWithJoint } from '../../edit/nodes.js';
import { readBindPose } from '../../retarget/bind-pose.js';
import { Body } from '../../retarget/body.js';
import { measurePosture } from '../../retarget/posture.js';
import { Pose } from '../../rig/pose.js';
import { Rig } from '../../rig/rig.js';
import { listWeightedJoints } from '../../rig/weighted-joints.js';
import { MOST_STOOP_DEGREES } from '../rest/humanoid-pose.js';
import { type NamingConvention, nameOfRole, prefixOf, type Role } from './conventions.js';
import { keyOf } from './map-keys.js';
import { stripPrefixes } from './prefixes.js';

/** The names of MMD's copies of the legs, which have the weights. */
const DEFORMING_COPY = /(?<![A-Z])(D|EX)(?![A-Za-z])/;

export const isComplete = (humanoid: Humanoid): boolean => REQUIRED_BONES.every((bone) => humanoid.has(bone));

/** Unreal has a name for each bone of a spine or a neck, and the first of them is the humanoid's. */
function roleOf(bone: HumanBone, convention: NamingConvention): Role {
	return convention === 'unreal' && (bone === 'spine' || bone === 'neck') ? `${bone}1` : bone;
}

/** `mapped` has the names that the bone map gives. One of the convention's tells which bone a node is. */
export function findHumanoid(
	document: Document,
	rig: Rig,
	mapped: ReadonlyMap<number, string>,
	convention?: NamingConvention,
): Humanoid {
	const given: Humanoid = new Map();
	const nodesByName = new Map([...mapped].map(([node, name]) => [stripPrefixes(name), node]));
	for (const bone of HUMAN_BONES) {
		const name = convention && nameOfRole(convention, roleOf(bone, convention));
		const node = name ? nodesByName.get(name) : undefined;
		if (node !== undefined) given.set(bone, node);
	}
	const humanoid = detectHumanoid(document, rig, given);
	// A stated humanoid may have had another part for a node that is given.
	const givenNodes = new Set(given.values());
	for (const [bone, node] of humanoid) if (givenNodes.has(node) && given.get(bone) !== node) humanoid.delete(bone);
	if (!given.has('root') && isRootForeign(rig, humanoid)) humanoid.delete('root');
	if (isComplete(humanoid) && listWeightedJoints(rig.nodes).size === 0) chooseAsWeightsWould(rig, humanoid, given);
	return humanoid;
}

/** A character that is mounted on a vehicle's joint has no root bone in that. */
function isRootForeign(rig: Rig, humanoid: Humanoid): boolean {
	const [ofRoot, ofHips] = (['root', 'hips'] as const).map((bone) => {
		const node = humanoid.get(bone);
		return node === undefined ? [] : listSkinsWithJoint(rig.nodes[node]);
	});
	return ofRoot.length > 0 && ofHips.length > 0 && !ofRoot.some((skin) => ofHips.includes(skin));
}

/** A file of clips has no weights, and often no skin, by which its model's bones were chosen. */
function chooseAsWeightsWould(rig: Rig, humanoid: Humanoid, given: Humanoid): void {
	for (const [bone, copy] of findCopies(new Pose(rig), humanoid))
		if (!given.has(bone) && DEFORMING_COPY.test(rig.names[copy].normalize('NFKC'))) humanoid.set(bone, copy);
	if (given.has('root') || rig.nodes.some(isJoint)) return;
	const above = rig.between(-1, humanoid.get('hips') ?? -1);
	const isRootBone = (node: number) =>
		!/armature|rig$|scene|rootnode/i.test(rig.names[node]) && !readBoneName(rig.names[node]).part;
	const bones = above.filter(isRootBone);
	const root =
		bones.find((node) => /root/i.test(rig.names[node])) ??
		bones.find((node) => listChannelsOn(rig.nodes[node]).length > 0);
	if (root !== undefined) humanoid.set('root', root);
}

export function incompleteError(humanoid: Humanoid, convention: NamingConvention): RigError {
	const missing = REQUIRED_BONES.filter((bone) => !humanoid.has(bone));
	const example = prefixOf(convention) + nameOfRole(convention, roleOf(missing[0], convention));
	const map = fileOption('boneMap', { inMemory: 'as an object', inFile: 'FILE, where FILE is JSON' });
	const advice = phrase`Give them their new names with ${map} such as {"Bone.001": ${quote(example)}}. If the rig has no such bones, use the map without ${option('to')}.`;
	return new RigError('HUMANOID_INCOMPLETE', phrase`required bones were not found: ${missing.join(', ')}. ${advice}`);
}

/** Where no limb's name has a side, the tree's shape decided what is a limb, and which way the model faces. */
export function warnOfGuess(
	document: Document,
	rig: Rig,
	humanoid: Humanoid,
	mapped: ReadonlyMap<number, string>,
): void {
	const limbs = (['leftUpperArm', 'leftUpperLeg'] as const).map((bone) => humanoid.get(bone) ?? -1);
	const isStated = readVrmHumanoid(document, rig).size > 0 || limbs.every((node) => mapped.has(node));
	if (isStated || limbs.some((node) => readBoneName(rig.names[node]).side)) return;
	const [arm, leg] = limbs.map((node) => quote(keyOf(document, rig, node)));
	const finding = `The bones' names do not say which side is which, so the skeleton's shape was used: ${arm} is assumed to be the left arm and ${leg} the left leg.`;
	warn(document, 'HUMANOID_GUESSED', phrase`${finding} Override any bone with ${fileOption('boneMap')}.`);
}

/** Detection finds a humanoid's bones in an animal too, and a hand in an arm that has none. */
export function warnOfBuild(
	document: Document,
	rig: Rig,
	humanoid: Humanoid,
	mapped: ReadonlyMap<number, string>,
): void {
	if (readVrmHumanoid(document, rig).size > 0) return;
	const body = new Body({ document, rig, humanoid });
	// A rest pose may be a crouch, so only a bind pose tells how the body was built.
	const bound = readBindPose(body);
	const stoop = bound ? measurePosture(body, bound.pose).stoop : 0;
	if (stoop > MOST_STOOP_DEGREES) {
		const finding = `This rig's trunk leans ${Math.round(stoop)}° from its legs, as an animal's does, so its front legs may be named as arms.`;
		warn(document, 'HUMANOID_GUESSED', phrase`${finding} For other names, use ${fileOption('boneMap')} alone.`);
	}
	const hands = SIDES.filter((side) => lacksWrist(rig, humanoid, side))
		.map((side) => body.at(`${side}Hand`))
		.filter((node) => !mapped.has(node));
	if (hands.length === 0) return;
	const names = quoteAll(hands.map((node) => keyOf(document, rig, node)));
	const finding = `Some fingers are siblings of ${names} instead of children, so they keep their names, and the bone that is named as the hand does not move them.`;
	warn(document, 'HUMANOID_GUESSED', phrase`${finding} Override any bone with ${fileOption('boneMap')}.`);
}

/** One humanoid gets the names, since two would clash. Another shows by a left forearm in a skin that the first has no part in. */
export function warnOfOtherHumanoid(
	document: Document,
	rig: Rig,
	humanoid: Humanoid,
	unnamed: readonly number[],
): void {
	const ownSkins = new Set([...humanoid.values()].flatMap((node) => listSkinsWithJoint(rig.nodes[node])));
	const other = unnamed.find((node) => {
		const { part, side } = readBoneName(rig.names[node]);
		return (
			part === 'LowerArm' && side === 'left' && !listSkinsWithJoint(rig.nodes[node]).some((skin) => ownSkins.has(skin))
		);
	});
	if (other === undefined) return;
	const [renamed, left] = [humanoid.get('leftLowerArm') ?? -1, other].map((node) => quote(keyOf(document, rig, node)));
	const text = `The file has several humanoids. The one with the bone ${renamed} is renamed, and the one with ${left} is not. Rename each before merging them.`;
	warn(document, 'HUMANOIDS_SEVERAL', text);
}

/** After renaming: marks the bones, if their new names would lead to others. Returns whether it did. */
export function keepHumanoid(document: Document, humanoid: Humanoid): boolean {
	const rig = new Rig(document);
	const isFoundAgain = () => {
		const found = findHumanoid(document, rig, new Map());
		return HUMAN_BONES.every((bone) => found.get(bone) === humanoid.get(bone));
	};
	return !isFoundAgain() && markHumanoid(document, rig, humanoid);
}
