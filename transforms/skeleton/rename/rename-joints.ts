// Renames bones. All new names are planned and checked first. They are then set together with whatever refers to a bone
// by name, and a humanoid that the new names would hide is recorded in the bones' extras.
import type { Document, Transform } from '@gltf-transform/core';
import { note } from '../../../extensions/diagnostics/diagnostic.js';
import { option, phrase } from '../../../extensions/diagnostics/phrase.js';
import { RigError } from '../../../extensions/diagnostics/rig-error.js';
import { indexOfEach } from '../../../extensions/util/collections.js';
import { aBoolean, type OptionSchemas, oneOf } from '../../base/options.js';
import { type Diagnosed, defineTransform, type Outcome, type Reporting } from '../../base/transform.js';
import { aBoneMap, type BoneMap } from '../../bones/bone-names.js';
import { Rig } from '../../rig/rig.js';
import { CONVENTION_NAMES, type NamingConvention } from './conventions.js';
import { keepHumanoid, warnOfBuild, warnOfGuess, warnOfOtherHumanoid } from './humanoid.js';
import { planNames } from './plan.js';
import { checkExposedNames, followInAvatar, reportStaleNames } from './references.js';

export interface RenameJointsOptions extends Reporting<RenameJointsReport> {
	/** Gives a humanoid's bones the names of this convention. Bones for which it has none keep theirs. */
	to?: NamingConvention;
	/**
	 * Maps old names to new ones, and overrides the other options. `null` keeps a name. With `to`, a new name from that
	 * convention also identifies the node as that humanoid bone. A key such as `/nodes/7` selects a node by index.
	 */
	boneMap?: BoneMap;
	/** Drops prefixes such as `mixamorig:`, `Bip01 ` and `DEF-`. With `to: 'mixamo'`, the new names have none. */
	stripPrefix?: boolean;
}

const OPTIONS: OptionSchemas<RenameJointsOptions> = {
	to: oneOf(CONVENTION_NAMES),
	boneMap: aBoneMap,
	stripPrefix: aBoolean,
};

export interface RenameJointsReport extends Diagnosed {
	/** The renamed nodes, parents first. `node` is the index in the file. */
	renamed: { node: number; from: string; to: string }[];
	/** With `to`: the joints for which the convention has no name, as they are named now. */
	unmatched: string[];
}

/**
 * Renames bones: to Mixamo's, Unreal's or VRM's names, by a map, or by dropping prefixes. Nothing moves. If two bones
 * would get one name, it throws and changes nothing. A file of clips takes the same options as its model.
 *
 * @example
 * ```ts
 * await hero.transform(renameJoints({ to: 'unreal', stripPrefix: true, boneMap: { Tail1: 'tail_01' } }));
 * ```
 */
export function renameJoints(options: RenameJointsOptions): Transform {
	return defineTransform('renameJoints', OPTIONS, options ?? {}, rename);
}

function rename(document: Document, options: RenameJointsOptions): Outcome<RenameJointsReport> {
	const { to, boneMap, stripPrefix } = options;
	if (!to && !boneMap && !stripPrefix)
		throw new RigError(
			'USAGE',
			phrase`say how to rename, with ${option('to')}, ${option('boneMap')} or ${option('stripPrefix')}.`,
		);

	// 1. Find the new names, and refuse what cannot be done.
	const rig = new Rig(document);
	const { names, humanoid, unnamed, mapped } = planNames(document, rig, options);
	const wanted = rig.nodes.map((node, index) => [node, names[index]] as const);
	const renames = new Map(wanted.filter(([node, name]) => node.getName() !== name));
	checkExposedNames(document, renames);
	const indices = indexOfEach(document.getRoot().listNodes());
	const renamed = [...renames].map(([node, name]) => ({
		node: indices.get(node) ?? -1,
		from: node.getName(),
		to: name,
	}));
	const report = { renamed, unmatched: unnamed.map((node) => names[node]) };
	if (renames.size === 0) return report;

	// 2. Rename, with all that holds a name.
	if (to && humanoid) {
		warnOfGuess(document, rig, humanoid, mapped);
		warnOfBuild(document, rig, humanoid, mapped);
		warnOfOtherHumanoid(document, rig, humanoid, unnamed);
	}
	reportStaleNames(document, renames);
	followInAvatar(document, renames);
	for (const [node, name] of renames) node.setName(name);

	// 3. Let later steps find the same humanoid.
	if (humanoid && keepHumanoid(document, humanoid)) {
		const text =
			'The new names alone would be detected as a different humanoid, so the role of each bone is saved in "extras.humanBone".';
		note(document, 'HUMANOID_MARKED', text);
	}
	return report;
}
