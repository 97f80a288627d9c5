import { quote, quoteAll } from '../../extensions/util/text.js';
import { type BoneMap, findByName } from '../../transforms/bones/match-names.js';
import { type FileNode, isJoint, listWeightedSlots } from './file-node.js';
import { Fit } from './fit.js';
import { listBones, matchArmature } from './match-armature.js';
import type { ModelFile } from './model-file.js';

/** With `isWhole`, the file keeps its own bones. Throws what does not fit. */
export function fitContent(file: ModelFile, body: ModelFile, isWhole: boolean, boneMap: BoneMap): Fit {
	const fit = new Fit(file);
	for (const node of file.nodes.filter(({ template }) => template)) resolveLinks(node, body, fit);
	if (file.hasLinks && file.clips.length === 0) findSpare(file, body, fit);
	if (isWhole || file.hasLinks) return fit;
	if (file.isSkeleton) throw file.avatar.error('AVATAR_LINK', 'this is a skeleton file, which cannot be worn.');
	matchArmature(file, body, boneMap, fit);
	return fit;
}

/**
 * A content file may still hold the armature that it was exported with, whose copy would take most of a change's time.
 * Such nodes carry nothing, and their names lead to the body's joints.
 */
function findSpare({ nodes }: ModelFile, body: ModelFile, { spare }: Fit): void {
	const names = new Set(body.nodes.filter(isJoint).map((joint) => joint.getName()));
	for (const node of nodes) if (node.template?.type === 'Object3D' && names.has(node.getName())) spare.add(node.index);
	for (const { index, parent } of nodes.toReversed()) if (!spare.has(index)) spare.delete(parent);
}

function resolveLinks(node: FileNode, body: ModelFile, fit: Fit): void {
	const [root, link, { skin }] = [node.avatar.get('root'), node.avatar.get('skin'), node];
	const refuse = (cause: string, place = link): never => {
		const exposed = `The skeleton file has the joint lists: ${quoteAll(body.jointLists.keys())}; and the nodes: ${quoteAll(body.exposed.keys())}.`;
		throw place.error('AVATAR_LINK', `node ${quote(node.getName())} ${cause}. ${exposed}`);
	};
	const listNamed = (name: string) => body.jointLists.get(name) ?? refuse(`needs the joint list ${quote(name)}`);
	if (root.exists) {
		const name = root.string();
		const parent =
			body.exposed.get(name) ??
			findByName(name, listBones(body), isJoint) ??
			refuse(`needs the node ${quote(name)}`, root);
		fit.parents.set(node.index, parent.index);
		if (!body.exposed.has(name))
			fit.say(
				'ATTACHED_TO_BONE',
				'note',
				`${quote(name)} is not exposed, so it is attached to the bone ${quote(parent.getName())}.`,
			);
	} else if (link.has('joint')) {
		const [name, joint] = [link.get('name').string(), link.get('joint').integer()];
		fit.parents.set(node.index, listNamed(name)[joint] ?? refuse(`needs joint ${joint} of ${quote(name)}`));
	}
	if (!skin || node.primitives.length === 0) return;
	const { listName, matrices } = skin;
	const count = (listName === undefined ? skin.joints : listNamed(listName)).length;
	const [given, last] = [matrices ? matrices.length / 16 : count, Math.max(...listWeightedSlots(node))];
	const misfit = last >= count ? `weight on joint ${last}` : `${given} inverse bind matrices`;
	if (listName === undefined) {
		if (last >= count || given < count)
			throw node.field.error(
				last >= count ? 'JOINT_OUT_OF_RANGE' : 'IBM_TOO_FEW',
				`it has ${misfit}, and ${count} joints.`,
			);
	} else if (last >= count || given !== count)
		refuse(`has ${misfit}, which does not fit the ${count} joints of ${quote(listName)}`);
}
