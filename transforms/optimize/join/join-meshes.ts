// Joins what one draw call can show. Skinned meshes of one skin are already in one space. A prop below a joint is carried
// into that space by the inverse of the joint's inverse bind matrix, and gets all its weight from the joint, so it moves
// as it did in any pose. A prop that a clip moves becomes a joint itself.
import type { Document, Mesh, Node, Primitive, Skin } from '@gltf-transform/core';
import { note } from '../../../extensions/diagnostics/diagnostic.js';
import { linksTo } from '../../../extensions/passthrough/properties.js';
import { groupBy } from '../../../extensions/util/collections.js';
import { quote } from '../../../extensions/util/text.js';
import type { Work } from '../../base/work.js';
import { IdentityKeys, listOwners } from '../../edit/data.js';
import { disposeWithDependencies } from '../../edit/extract.js';
import { listTargetNames } from '../../edit/morph-targets.js';
import { listChannelsOn, NodeMaker, trsOf } from '../../edit/nodes.js';
import { compose, IDENTITY, identityTrs, invert, type Matrix, multiply } from '../../math/matrix.js';
import { listReferences } from '../../protect/references.js';
import { listInfluenceSets } from '../../rig/influences.js';
import { mirrors, originOf } from '../../rig/posing.js';
import { listTriangleCorners } from '../../rig/triangles.js';
import { keepStrict } from '../../skin/strict-skins.js';
import type { Baseline } from '../baseline.js';
import { bindBeside, inverseBindOf } from './bind-joints.js';
import { concatenate, joiningKey, type Part } from './concatenate.js';
import { JoinedMorphs, type RenamedTarget } from './joined-morphs.js';
import { type ApartReason, type Kept, NodeRoles } from './node-roles.js';
import { type Group, planGroups } from './plan-groups.js';

/** A graphics card holds every target for every vertex. Past this many zeros, vertices without targets stay apart. */
const MOST_ZERO_DELTAS = 2e6;

export interface JoinReport {
	/** Each new node, and the nodes whose meshes went into it. */
	joined: { node: string; from: string[] }[];
	/** The nodes that share a material with another but were not joined, with the reason. */
	apart: { node: string; reason: ApartReason }[];
	/** The morph targets that were renamed, because another has the same name and different weights. */
	renamedTargets: RenamedTarget[];
}

type Member = Part & { node: number };

const countVertices = (primitive: Primitive) => primitive.getAttribute('POSITION')?.getCount() ?? 0;

class Joiner {
	readonly report: JoinReport = { joined: [], apart: [], renamedTargets: [] };
	private readonly keys = new IdentityKeys();
	private readonly nodes: readonly Node[];
	/** Each new node, and the old one whose name it takes if that goes. */
	private readonly hosts: { host: Node; namesake: Node; from: string[] }[] = [];
	private readonly emptied = new Set<number>();
	/** The matrices of still nodes within their frames. */
	private readonly places = new Map<number, Matrix>();
	private hasNewJoints = false;

	constructor(
		private readonly document: Document,
		private readonly baseline: Baseline,
		private readonly roles: NodeRoles,
	) {
		this.nodes = roles.model.rig.nodes;
	}

	join(group: Group): void {
		const morphs = new JoinedMorphs(this.roles.model, group.members);
		const lists = this.sortParts(
			group.members.flatMap((node) => this.listParts(group, node, morphs)),
			morphs,
		);
		// All primitives of a mesh have the same targets, so those without any get a mesh of their own.
		for (const [isMorphing, primitives] of groupBy(lists, (parts) => parts.some(({ targets }) => targets.length > 0))) {
			const host = this.createHost(group, primitives.flat());
			for (const parts of primitives) {
				const { primitive, vertices } = concatenate(this.document, parts, isMorphing ? morphs.names : []);
				host.getMesh()?.addPrimitive(primitive);
				for (const [index, { primitive: from, node, targets }] of parts.entries()) {
					const nodes = { from: this.nodes[node], to: host, targets };
					this.baseline.follow(from, { to: primitive, vertices: vertices[index], nodes });
				}
			}
			if (isMorphing) morphs.moveTo(this.document, host);
		}
		this.report.renamedTargets.push(...morphs.renamed);
		for (const node of group.members) {
			const mesh = this.nodes[node].getMesh() as Mesh;
			this.nodes[node].setMesh(null).setSkin(null);
			if (listOwners(mesh).length === 0) disposeWithDependencies([mesh]);
			this.emptied.add(node);
		}
	}

	/** Removes the nodes that are left with nothing, and names the new ones. */
	*finish(): Work {
		const names = new Map(this.hosts.map(({ namesake }) => [namesake, namesake.getName()]));
		for (const index of [...this.emptied].sort((a, b) => b - a)) {
			const node = this.nodes[index];
			const isBare = !node.getCamera() && node.listChildren().length + listChannelsOn(node).length === 0;
			if (isBare && Object.keys(node.getExtras()).length + node.listExtensions().length === 0) node.dispose();
		}
		const [maker, taken] = [new NodeMaker(this.document), new Set<Node>()];
		for (const { host, namesake, from } of this.hosts) {
			const name = names.get(namesake) ?? '';
			const isFree = namesake.isDisposed() && !taken.has(namesake);
			if (name) host.setName(isFree ? name : maker.claimName(`${name}_mesh`));
			taken.add(namesake);
			this.report.joined.push({ node: host.getName(), from });
		}
		if (this.hasNewJoints) yield* keepStrict(this.document);
	}

	private listParts(group: Group, node: number, morphs: JoinedMorphs): Member[] {
		const { skin, parent } = group;
		const { rest } = this.roles;
		const isFlipped = mirrors(rest.world(node)) !== (parent >= 0 && mirrors(rest.world(parent)));
		let placing: Pick<Part, 'matrix' | 'joint'> = {};
		if (!skin) placing = { matrix: multiply(invert(this.anchorOf(group)) as Matrix, this.placeInFrame(node)) };
		else if (!this.nodes[node].getSkin()) placing = this.skinProp(skin, node);
		const common = { node, isFlipped, targets: morphs.targets.get(node) ?? [], ...placing };
		return (this.nodes[node].getMesh() as Mesh).listPrimitives().map((primitive) => ({ ...common, primitive }));
	}

	/** A rigid mesh stands where its first member did, since floats are coarse far from the origin. */
	private anchorOf({ members }: Group): Matrix {
		return compose({ ...identityTrs(), translation: originOf(this.placeInFrame(members[0])) });
	}

	private placeInFrame(node: number): Matrix {
		const { frames, model } = this.roles;
		const chain: number[] = [];
		let above = node;
		for (; above !== frames[node] && !this.places.has(above); above = model.rig.parents[above]) chain.push(above);
		let place = this.places.get(above) ?? IDENTITY;
		for (const each of chain.reverse()) {
			place = multiply(place, compose(trsOf(this.nodes[each])));
			this.places.set(each, place);
		}
		return place;
	}

	private skinProp(skin: Skin, node: number): Pick<Part, 'matrix' | 'joint'> {
		const { frames, joints, rest } = this.roles;
		const frame = this.nodes[frames[node]];
		if (!skin.listJoints().includes(frame)) {
			bindBeside(this.document, skin, frame, this.nodes[joints[node]], rest);
			this.hasNewJoints = true;
		}
		const matrix = multiply(invert(inverseBindOf(skin, frame)) as Matrix, this.placeInFrame(node));
		return { matrix, joint: skin.listJoints().indexOf(frame) };
	}

	/** The parts of each new primitive. */
	private sortParts(parts: readonly Member[], morphs: JoinedMorphs): Member[][] {
		return [...groupBy(parts, ({ primitive }) => joiningKey(primitive, this.keys)).values()].flatMap((alike) => {
			const still = alike.filter(({ targets }) => targets.length === 0);
			const zeros = morphs.names.length * still.reduce((sum, { primitive }) => sum + countVertices(primitive), 0);
			return zeros > MOST_ZERO_DELTAS ? [...groupBy(alike, ({ targets }) => targets.length > 0).values()] : [alike];
		});
	}

	/** It is named after the member with morph targets, by which a program finds those, or else after the largest. */
	private createHost(group: Group, parts: readonly Member[]): Node {
		const { skin, parent } = group;
		const rank = (a: Member, b: Member) =>
			b.targets.length - a.targets.length || countVertices(b.primitive) - countVertices(a.primitive);
		const [{ node }] = parts.toSorted(rank);
		const old = this.nodes[node].getMesh() as Mesh;
		const { targetNames: _, ...extras } = old.getExtras();
		const host = this.document.createNode().setSkin(skin);
		if (!skin) host.setTranslation(originOf(this.anchorOf(group)));
		host.setMesh(this.document.createMesh(old.getName()).setExtras(structuredClone(extras)));
		for (const owner of parent >= 0 ? [this.nodes[parent]] : this.roles.scenesOf(node)) owner.addChild(host);
		const from = [...new Set(parts.map((part) => this.nodes[part.node]))].map((each) => each.getName());
		this.hosts.push({ host, namesake: this.nodes[node], from });
		return host;
	}
}

/** Joins the primitives of one mesh with each other. Whatever names the mesh or its targets sees no change. */
function joinWithin(document: Document, baseline: Baseline, mesh: Mesh): void {
	const keys = new IdentityKeys();
	const isFree = (primitive: Primitive) =>
		primitive.listExtensions().length === 0 &&
		listOwners(primitive).length === 1 &&
		listTriangleCorners(primitive)?.length;
	const keyOf = (primitive: Primitive) =>
		`${joiningKey(primitive, keys)} ${primitive.listTargets().length} ${listInfluenceSets(primitive).length > 0}`;
	const names = listTargetNames(mesh);
	for (const alike of groupBy(mesh.listPrimitives().filter(isFree), keyOf).values()) {
		if (alike.length < 2 || alike[0].listTargets().length !== names.length) continue;
		const parts = alike.map((primitive) => ({ primitive, targets: [...names.keys()] }));
		const { primitive, vertices } = concatenate(document, parts, names);
		for (const [index, from] of alike.entries()) baseline.follow(from, { to: primitive, vertices: vertices[index] });
		// It takes the place of the first, since primitives are drawn in their order.
		const order = mesh.listPrimitives();
		for (const each of order) mesh.removePrimitive(each);
		for (const each of order)
			if (each === alike[0] || !alike.includes(each)) mesh.addPrimitive(each === alike[0] ? primitive : each);
		disposeWithDependencies(alike);
	}
}

/** The skins must be strict, and `baseline` must have just been taken. */
export function* joinMeshes(document: Document, baseline: Baseline, kept: Kept): Work<JoinReport> {
	const { model } = baseline;
	const roles = new NodeRoles(model, listReferences(document), kept);
	const { groups, apart } = planGroups(roles);
	const joiner = new Joiner(document, baseline, roles);
	for (const group of groups) joiner.join(group);
	yield* joiner.finish();

	// A behaviour graph may count a mesh's primitives.
	const isCounted = (mesh: Mesh) => linksTo(mesh).some((link) => link.getPlace().inGraph);
	const meshes = new Set(
		document
			.getRoot()
			.listNodes()
			.flatMap((node) => node.getMesh() ?? []),
	);
	for (const mesh of meshes) if (!isCounted(mesh)) joinWithin(document, baseline, mesh);

	const { report } = joiner;
	for (const { node, from, to } of report.renamedTargets) {
		const cause = `The morph target ${quote(from)} of ${quote(node)} has different weights from another of the same name`;
		note(document, 'MORPH_RENAMED', `${cause}, so in the joined mesh it is ${quote(to)}.`);
	}
	return { ...report, apart: apart.map(({ node, reason }) => ({ node: model.rig.names[node], reason })) };
}
