// How one content file will be bound to the body, and what there is to say of it. It changes nothing, so `check` asks too.
import type { Document, Node } from '@gltf-transform/core';
import { createDiagnostic, type Diagnostic } from '../../extensions/diagnostics/diagnostic.js';
import { option, phrase, step } from '../../extensions/diagnostics/phrase.js';
import { pluralize, quote, quoteAll } from '../../extensions/util/text.js';
import type { BoneMap } from '../bones/bone-names.js';
import { isJoint } from '../edit/nodes.js';
import { type ArmatureMatch, matchArmature } from './armature-match.js';
import { hasLinks, type ResolvedLink, resolveLinks } from './links.js';
import type { Armature } from './matching/armature.js';
import { findStillGarments } from './still-meshes.js';

/** Of the skeleton's size: joints that lie further apart stretch a garment visibly. */
const NEAR_JOINT = 0.01;

export interface ContentFit {
	links: Map<Node, ResolvedLink>;
	armature: ArmatureMatch | null;
	/** They name no file. */
	diagnostics: Diagnostic[];
	/** Whether it will deform on the body as it did on its own armature. */
	isExact: boolean;
}

/** Throws what would refuse the merge. */
export function fitContent(source: Document, body: Armature, boneMap?: BoneMap): ContentFit {
	const armature = hasLinks(source) ? null : matchArmature(source, body, boneMap);
	const links = resolveLinks(source, body.document);
	const faults = [
		...(armature ? describeMisfits(armature) : []),
		...describeStill(findStillGarments(source, body, armature, links)),
	];
	const guesses = [...(armature ? describeGuesses(armature) : []), ...describeFallbacks(links)];
	return { links, armature, diagnostics: [...guesses, ...faults], isExact: faults.length === 0 };
}

/** For a model that is mounted whole, with its own bones. */
export function fitAttachment(source: Document, skeleton: Document): ContentFit {
	const links = resolveLinks(source, skeleton);
	return { links, armature: null, diagnostics: describeFallbacks(links), isExact: true };
}

const namesOf = (nodes: Iterable<Node>) => quoteAll([...nodes].map((node) => node.getName()));

export function describeGuesses({ matches }: ArmatureMatch): Diagnostic[] {
	const guessed = [...matches].filter(
		([bone, { by, target }]) => by !== 'name' && by !== 'map' && (isJoint(bone) || isJoint(target)),
	);
	if (guessed.length === 0) return [];
	const [bone, { target }] = guessed.find(([each]) => each.getName()) ?? guessed[0];
	const example = bone.getName() && `, such as ${quote(bone.getName())} to ${quote(target.getName())}`;
	const taken = `${pluralize(guessed.length, 'bone')} matched by ${guessed.length === 1 ? 'its' : 'their'} humanoid role, position or shape${example}.`;
	return [createDiagnostic('BONES_GUESSED', 'note', phrase`${taken} Use ${option('boneMap')} to override a match.`)];
}

export function describeTwist({ isCertain }: ArmatureMatch): Diagnostic[] {
	const message =
		"its bones differ from the body's in both axes and pose, so their twist is guessed. Export both in the same pose.";
	return isCertain ? [] : [createDiagnostic('BONE_TWIST_GUESSED', 'warning', message)];
}

function describeMisfits(match: ArmatureMatch): Diagnostic[] {
	const { doubles, offset } = match;
	const found = describeTwist(match);
	if (offset) {
		const figures = `${Number(offset.distance.toPrecision(3))} units (${Number((100 * offset.relative).toPrecision(2))}% of the skeleton's size)`;
		const place = offset.bone && `, at ${quote(offset.bone)}`;
		const message = `its joints lie up to ${figures} from the body's${place}. The mesh is stretched to the body's joints.`;
		found.push(createDiagnostic('JOINTS_APART', offset.relative > NEAR_JOINT ? 'warning' : 'note', message));
	}
	if (doubles.size > 0) {
		const cause = `these unmatched bones coincide with bones of the body, but will not follow them: ${namesOf(doubles.keys())} on ${namesOf(doubles.values())}.`;
		const message = phrase`${cause} Match them with ${option('boneMap')}, or map a bone to null to keep it separate.`;
		found.push(createDiagnostic('GRAFT_ON_BODY_BONE', 'warning', message));
	}
	return found;
}

function describeStill(nodes: readonly Node[]): Diagnostic[] {
	if (nodes.length === 0) return [];
	const cause = `these meshes lie on the body, but are neither skinned nor parented to a bone, so they will not move with it: ${namesOf(nodes)}.`;
	const message = phrase`${cause} Give them weights with ${step('fitGarment')}, export them with their armature, or mount them with ${option('attach')}.`;
	return [createDiagnostic('GARMENT_UNSKINNED', 'warning', message)];
}

function describeFallbacks(links: ReadonlyMap<Node, ResolvedLink>): Diagnostic[] {
	return [...links].flatMap(([node, { parent, unexposed }]) => {
		if (!parent || unexposed === undefined) return [];
		const message = `the skeleton file does not expose the attachment node ${quote(unexposed)}, so ${quote(node.getName())} is attached to the bone ${quote(parent.getName())}.`;
		return createDiagnostic('ATTACHED_TO_BONE', 'note', message);
	});
}
