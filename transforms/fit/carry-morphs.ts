// Gives a garment the body's morph targets. Each is a field of moves on the skin, which is carried onto the cloth as
// weights are. The garment's normals turn as its surface does.
import type { Document, Node, Primitive, PrimitiveTarget } from '@gltf-transform/core';
import { mat4, vec3 } from 'gl-matrix';
import { accessorLike, replaceAttribute } from '../edit/data.js';
import { createDeltaAccessor, listTargetNames } from '../edit/morph-targets.js';
import { lengthAt, normalMatrixInto, transformInto } from '../math/matrix.js';
import { turnMatrixInto } from '../math/rotation.js';
import { valuesOf } from '../rig/accessors.js';
import { deformInto } from '../rig/deform.js';
import { Pose } from '../rig/pose.js';
import { pickVectors } from './assembly.js';
import type { BoundPart } from './bind-cloth.js';
import type { Body } from './body.js';
import type { Drape } from './drape.js';
import { type Follower, followWeights, type TargetSource } from './morph-tracks.js';
import type { ShapedCloth } from './shape-cloth.js';
import { Surface, vectorAt } from './surface.js';

/** Of the body's size: a target reaches a mesh that it moves this far, and a move below the second is left at 0. */
const REACHES = 2e-4;
const STILL = 2e-6;

export interface CarriedMorphs {
	/** The body's morph targets that were transferred to a mesh of the garment. */
	carried: string[];
	/** The targets that the garment already had, which are unchanged. */
	kept: string[];
	/** The targets that were not transferred, because they would not move the garment. */
	leftOut: string[];
}

/** By name: the first node of the body that has the target, and its number there. */
function listBodyTargets({ assembly, model }: Body): Map<string, TargetSource> {
	const sources = new Map<string, TargetSource>();
	for (const { instance } of assembly.parts) {
		for (const [target, name] of namesOn(model.rig.nodes[instance.node]).entries())
			if (!sources.has(name)) sources.set(name, { node: instance.node, target });
	}
	return sources;
}

function namesOn(node: Node): string[] {
	const mesh = node.getMesh();
	return mesh ? listTargetNames(mesh).map((name, target) => name || String(target)) : [];
}

/** How far one more unit of a target moves each point of the skin, in the world. */
function readField(body: Body, { skin }: Drape, stance: Pose, name: string): Float64Array {
	const morphed = new Pose(body.model.rig);
	morphed.worlds.set(stance.worlds);
	for (const [node, weights] of morphed.weights)
		for (const [target, each] of namesOn(body.model.rig.nodes[node]).entries()) if (each === name) weights[target]++;
	const positions = body.assembly.gather((instance, out) => deformInto(instance, morphed, out));
	return pickVectors(positions, skin.vertexOf).map((value, at) => value - skin.surface.positions[at]);
}

/** Smoothing spreads a little of any move far and wide, so only cloth that the skin holds counts. */
function reachOf(
	drape: Drape,
	field: Float64Array,
	{ pointOf }: ShapedCloth,
	parts: readonly BoundPart[],
	moves?: Float64Array,
): number {
	const vector = new Float64Array(3);
	let most = 0;
	for (const { first, instance } of parts) {
		for (let vertex = first; vertex < first + instance.geometry.count; vertex++) {
			const point = pointOf[vertex];
			const own = moves
				? lengthAt(moves, point * 3)
				: drape.holdOn(point) * lengthAt(drape.contacts.spots.sampleVector(vector, point, field), 0);
			most = Math.max(most, own);
		}
	}
	return most;
}

/** The deltas of one part's stored positions and normals. `moved` is the cloth with the target applied. */
function createDeltas(
	{ instance, first, primitive, skinning }: BoundPart,
	{ cloth, pointOf }: ShapedCloth,
	moved: Surface,
	still: number,
): Map<string, Float32Array<ArrayBuffer>> {
	const { count } = instance.geometry;
	const accessor = primitive.getAttribute('NORMAL');
	const normals = accessor && valuesOf(accessor);
	const [positionDeltas, normalDeltas] = [new Float32Array(count * 3), new Float32Array(count * 3)];
	const [matrix, back, turn, forNormals] = [0, 1, 2, 3].map(() => new Float64Array(16));
	const [from, to] = [new Float64Array(3), new Float64Array(3)];
	for (let vertex = 0; vertex < count; vertex++) {
		const point = pointOf[first + vertex];
		skinning(matrix, vertex);
		if (!mat4.invert(back, matrix)) continue;
		vec3.subtract(to, vectorAt(to, moved.positions, point), vectorAt(from, cloth.positions, point));
		if (vec3.length(to) < still) continue;
		transformInto(positionDeltas, vertex * 3, back, to, 0, 0);
		if (!normals) continue;
		turnMatrixInto(turn, vectorAt(from, cloth.normals, point), vectorAt(to, moved.normals, point));
		normalMatrixInto(forNormals, mat4.multiply(turn, back, mat4.multiply(turn, turn, matrix)) as Float64Array);
		transformInto(to, 0, forNormals, normals, vertex * 3, 0);
		vec3.normalize(to, to);
		for (let k = 0; k < 3; k++) normalDeltas[vertex * 3 + k] = to[k] - normals[vertex * 3 + k];
	}
	return new Map([['POSITION', positionDeltas], ...(normals ? [['NORMAL', normalDeltas] as const] : [])]);
}

/** Engines want all the targets of a primitive to have the same attributes, so those that it has set the pattern. */
function addTarget(
	document: Document,
	primitive: Primitive,
	name: string,
	deltas: ReadonlyMap<string, Float32Array<ArrayBuffer>>,
): void {
	const [pattern] = primitive.listTargets() as (PrimitiveTarget | undefined)[];
	const target = document.createPrimitiveTarget(name);
	for (const semantic of new Set(['POSITION', ...(pattern?.listSemantics() ?? deltas.keys())])) {
		const like = pattern?.getAttribute(semantic);
		const values = deltas.get(semantic) ?? new Float32Array((like?.getCount() ?? 0) * (like?.getElementSize() ?? 0));
		target.setAttribute(semantic, createDeltaAccessor(document, like?.getType() ?? 'VEC3', values));
	}
	primitive.addTarget(target);
}

/** The garment was modelled on the body as it rests. If a target has weight there, the garment's base is without it. */
function takeOut(
	document: Document,
	primitive: Primitive,
	deltas: ReadonlyMap<string, Float32Array>,
	weight: number,
): void {
	const [accessor, moves] = [primitive.getAttribute('POSITION'), deltas.get('POSITION')];
	if (!accessor || !moves || weight === 0) return;
	const values = Float32Array.from(valuesOf(accessor)).map((value, at) => value - weight * moves[at]);
	replaceAttribute(primitive, 'POSITION', accessorLike(document, accessor, values));
}

/** `meshes` has the parts of each node of the garment. */
export function carryMorphs(
	document: Document,
	body: Body,
	shaped: ShapedCloth,
	meshes: ReadonlyMap<Node, BoundPart[]>,
	formerBody?: Body,
): CarriedMorphs {
	const report: CarriedMorphs = { carried: [], kept: [], leftOut: [] };
	const [sources, formers] = [listBodyTargets(body), formerBody && listBodyTargets(formerBody)];
	const followerOf = (name: string): Follower =>
		// A target without a name goes by its number, which says nothing of what it does.
		/^\d+$/.test(name)
			? { name, isNew: false }
			: { name, isNew: false, source: sources.get(name), former: formers?.get(name) };
	const followers = new Map([...meshes.keys()].map((node) => [node, namesOn(node).map(followerOf)]));
	for (const [name, source] of sources) {
		const lacking = [...meshes].filter(([node]) => !namesOn(node).includes(name));
		if (lacking.length < meshes.size) report.kept.push(name);
		if (lacking.length === 0) continue;
		const drape = shaped.drape();
		const field = readField(body, drape, shaped.stance, name);
		const isReached = reachOf(drape, field, shaped, [...meshes.values()].flat()) > REACHES * body.size;
		const moves = isReached ? drape.carryVectors(field) : undefined;
		const reached = lacking.filter(
			([, parts]) => moves && reachOf(drape, field, shaped, parts, moves) > REACHES * body.size,
		);
		if (!moves || reached.length === 0) {
			if (lacking.length === meshes.size) report.leftOut.push(name);
			continue;
		}
		report.carried.push(name);
		const { positions, corners } = shaped.cloth;
		const moved = new Surface(
			moves.map((move, at) => positions[at] + move),
			corners,
		);
		for (const [node, parts] of reached) {
			for (const part of parts) {
				const deltas = createDeltas(part, shaped, moved, STILL * body.size);
				takeOut(document, part.primitive, deltas, body.model.rig.restWeights.get(source.node)?.[source.target] ?? 0);
				addTarget(document, part.primitive, name, deltas);
			}
			followers.get(node)?.push({ name, isNew: true, source });
		}
	}
	followWeights(document, followers, { body: body.model, formerBody: formerBody?.model });
	return report;
}
