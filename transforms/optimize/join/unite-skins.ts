// Makes one strict skin of those that draw with one material, such as a body's and that of the hair below its head.
// Strict skins that share a joint become one, so each is given the root of the first.
import type { Document, Node, Skin } from '@gltf-transform/core';
import { groupBy } from '../../../extensions/util/collections.js';
import type { Work } from '../../base/work.js';
import { listReferences } from '../../protect/references.js';
import { RigSnapshot } from '../../rig/snapshot.js';
import { keepStrict } from '../../skin/strict-skins.js';
import { bindBeside } from './bind-joints.js';
import { type Kept, NodeRoles } from './node-roles.js';
import { MOST_JOINTS } from './plan-groups.js';

interface Union {
	root: Node;
	/** With the nodes between the skins, which become joints. */
	joints: Set<number>;
	materials: Set<unknown>;
}

export function* uniteSkins(document: Document, kept: Kept): Work {
	if (document.getRoot().listSkins().length < 2) return;
	const model = RigSnapshot.sharing(document);
	const { rig } = model;
	const roles = new NodeRoles(model, listReferences(document), kept);
	const free = model.instances.filter(({ binding, node }) => binding && !roles.reasonOf(node));
	const unions: Union[] = [];
	let isChanged = false;
	for (const [skin, instances] of groupBy(free, ({ node }) => rig.nodes[node].getSkin() as Skin)) {
		const root = skin.getSkeleton();
		if (!root) continue;
		const joints = [...(model.bindings.get(skin)?.joints ?? [])];
		const materials = instances.map(({ primitive }) => primitive.getMaterial());
		const linkTo = (union: Union): number[] | undefined => {
			const ends = [union.root, root].map((each) => rig.indexOf(each));
			const top = rig.commonAncestor(ends[0], ends[1]);
			if (top < 0 || !materials.some((material) => union.materials.has(material))) return undefined;
			const link = [top, ...ends.flatMap((end) => rig.between(top, end))];
			const isFree = link.every((node) =>
				model.joints.has(node) ? union.joints.has(node) || joints.includes(node) : !roles.isNeeded(node),
			);
			return isFree && new Set([...union.joints, ...joints, ...link]).size <= MOST_JOINTS ? link : undefined;
		};
		const union = unions.find(linkTo);
		if (!union) {
			unions.push({ root, joints: new Set(joints), materials: new Set(materials) });
			continue;
		}
		for (const joint of [...joints, ...(linkTo(union) ?? [])]) union.joints.add(joint);
		for (const material of materials) union.materials.add(material);
		bindBeside(document, skin, union.root, root, roles.rest);
		isChanged = true;
	}
	if (isChanged) yield* keepStrict(document);
}
