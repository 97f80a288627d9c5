// Rewrites the vertices of skinned meshes for a changed skin, copying whatever is shared.

import type { Accessor, Document, Mesh, Node, Primitive, Skin } from '@gltf-transform/core';
import { spareCollisionMesh } from '../../extensions/khr-physics-rigid-bodies/links.js';
import { groupBy } from '../../extensions/util/collections.js';
import { accessorLike, IdentityKeys, replaceAttribute, unsharePrimitives } from '../edit/data.js';
import { nameCopyToo } from '../edit/references.js';
import { carryVertices, type VertexMatrices } from '../rig/carry.js';
import { type Influences, listInfluenceSets, listUsedJoints, readInfluences } from '../rig/influences.js';

export interface MeshRewrite {
	/** For each slot of the old joint list, its slot in the new one. */
	slots?: Uint32Array;
	/** Influences that have been read already, which spares a second copy. */
	known?: ReadonlyMap<Primitive, { influences: Influences }>;
	/** The primitives whose vertices move, and how. */
	moves?: ReadonlyMap<Primitive, VertexMatrices>;
	/** Of a list that gets shorter: its new length, which not even a slot without weight may pass. */
	jointCount?: number;
	/** All the new data of a primitive whose weights change. Undefined for one whose slots alone do. */
	reweigh?(primitive: Primitive): Replacement[] | undefined;
}

export type SkinRewrite = MeshRewrite & { slots: Uint32Array };

export interface Replacement {
	/** -1 for the primitive itself. */
	target: number;
	semantic: string;
	/** Null removes the attribute. */
	accessor: Accessor | null;
}

/** Rewrites the mesh of each node whose skin is listed. The nodes keep their skins. */
export function rewriteMeshes(document: Document, rewrites: ReadonlyMap<Skin | null, SkinRewrite>): void {
	rewriteMeshesOf(document, (node) => rewrites.get(node.getSkin()));
}

/**
 * Nodes that share a mesh, and get the same rewrite, go on sharing it. `candidates` must have every node that gets a
 * rewrite, and all others with its mesh.
 */
export function rewriteMeshesOf(
	document: Document,
	rewriteOf: (node: Node) => MeshRewrite | undefined,
	candidates: readonly Node[] = document.getRoot().listNodes(),
): void {
	const keys = new IdentityKeys();
	const made = new Map<string, Replacement[]>();
	// Primitives that share their vertex data go on sharing it.
	const replacementsFor = (primitive: Primitive, rewrite: MeshRewrite): Replacement[] => {
		const attributes = [primitive, ...primitive.listTargets()].flatMap((owner) => [null, ...owner.listAttributes()]);
		const key = keys.of([rewrite, ...primitive.listSemantics(), ...attributes]);
		const replacements = made.get(key) ??
			rewrite.reweigh?.(primitive) ?? [
				...remapJoints(document, primitive, rewrite),
				...moveVertices(document, primitive, rewrite.moves?.get(primitive)),
			];
		made.set(key, replacements);
		return replacements;
	};

	// All is worked out before anything is replaced, since one primitive can be under several skins.
	const edits: { mesh: Mesh; nodes: Node[]; isCopy: boolean; replacements: Replacement[][] }[] = [];
	for (const [mesh, users] of groupBy(candidates, (node) => node.getMesh())) {
		if (!mesh) continue;
		const variants = [...groupBy(users, rewriteOf)].map(([rewrite, nodes]) => ({
			nodes,
			replacements: rewrite ? mesh.listPrimitives().map((primitive) => replacementsFor(primitive, rewrite)) : [],
		}));
		const changed = variants.filter(({ replacements }) => replacements.some((list) => list.length > 0));
		const keeper = changed.length === variants.length ? changed[0] : undefined;
		for (const variant of changed) edits.push({ mesh, ...variant, isCopy: variant !== keeper });
	}
	for (const { mesh, isCopy, replacements } of edits)
		if (!isCopy && replacements.flat().some(({ semantic }) => semantic === 'POSITION')) spareCollisionMesh(mesh);
	const meshes = edits.map(({ mesh, nodes, isCopy }) => (isCopy ? copyMesh(document, mesh, nodes) : mesh));
	const primitives = meshes.map(unsharePrimitives);
	for (const [index, { replacements }] of edits.entries()) {
		for (const [k, primitive] of primitives[index].entries()) {
			const targets = primitive.listTargets();
			for (const { target, semantic, accessor } of replacements[k])
				replaceAttribute(targets[target] ?? primitive, semantic, accessor);
		}
	}
}

export function copyMesh(document: Document, mesh: Mesh, nodes: Node[]): Mesh {
	const copy = mesh.clone();
	unsharePrimitives(copy);
	nameCopyToo(document, mesh, copy);
	for (const node of nodes) node.setMesh(copy);
	return copy;
}

function remapJoints(
	document: Document,
	primitive: Primitive,
	{ slots, known, jointCount = Infinity }: MeshRewrite,
): Replacement[] {
	if (!slots || slots.every((slot, index) => slot === index)) return [];
	const sets = listInfluenceSets(primitive);
	const influences = known?.get(primitive)?.influences ?? readInfluences(sets);
	if (!influences) return [];
	const { largest, changes } = surveySlots(influences, slots, jointCount);
	if (!changes) return [];
	return sets.map((set, index) => {
		const IndexArray = largest > 255 || set.joints.getComponentSize() > 1 ? Uint16Array : Uint8Array;
		const array = new IndexArray((influences.joints.length / influences.width) * 4);
		writeSlots(array, influences, index, slots);
		return { target: -1, semantic: `JOINTS_${set.number}`, accessor: accessorLike(document, set.joints, array) };
	});
}

/** The largest new slot that has weight, and whether any vertex must be rewritten. */
function surveySlots(influences: Influences, slots: Uint32Array, jointCount: number) {
	const used = listUsedJoints(influences);
	const largest = used.reduce((most, joint) => Math.max(most, slots[joint]), 0);
	const { joints, weights } = influences;
	const changes =
		used.some((joint) => slots[joint] !== joint) ||
		(jointCount < Infinity && joints.some((joint, at) => joint >= jointCount && !(weights[at] > 0)));
	return { largest, changes };
}

/** Writes one set's new joints. A slot without weight stays 0. */
function writeSlots(
	out: Uint8Array | Uint16Array,
	{ width, joints, weights }: Influences,
	set: number,
	slots: Uint32Array,
): void {
	for (let to = 0, from = set * 4; to < out.length; to += 4, from += width)
		for (let k = 0; k < 4; k++) if (weights[from + k] > 0) out[to + k] = slots[joints[from + k]];
}

export function moveVertices(
	document: Document,
	primitive: Primitive,
	matrices: VertexMatrices | undefined,
): Replacement[] {
	const targets = primitive.listTargets();
	return (matrices ? carryVertices(primitive, matrices) : []).flatMap(({ target, semantic, values }) => {
		const original = (targets[target] ?? primitive).getAttribute(semantic);
		return original ? [{ target, semantic, accessor: accessorLike(document, original, values) }] : [];
	});
}
