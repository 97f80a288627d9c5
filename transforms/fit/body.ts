// A body as fitting sees it: its skin, the weights and morph targets of that skin, and the poses that it can stand in.
import { type Document, type Node, Primitive } from '@gltf-transform/core';
import { inFile, RigError } from '../../extensions/diagnostics/rig-error.js';
import { groupBy } from '../../extensions/util/collections.js';
import { Armature } from '../avatar/matching/armature.js';
import { mirrors, nearestAbove } from '../avatar/matching/bone-tree.js';
import { fileOf } from '../base/transform.js';
import { IDENTITY, invert, isNearIdentity, largestScale, type Matrix, multiply } from '../math/matrix.js';
import { deformInto, restSize } from '../rig/deform.js';
import type { Influences } from '../rig/influences.js';
import { Pose } from '../rig/pose.js';
import { type Instance, RigSnapshot } from '../rig/snapshot.js';
import { type BindPose, combineBindPoses, fillBindPose, matrixBeside } from '../skin/bind-pose.js';
import { BindSource } from '../skin/bind-source.js';
import { Assembly, weldSurface } from './assembly.js';
import { Skin } from './skin.js';
import { isInsideOut } from './surface.js';

/** Hair hangs over clothes and under them. It gives no weights, and nothing is pushed out from under it. */
const HAIR = /(?<![cC])hair|braid|ponytail|髪/i;
/** Poses whose matrices differ by less than this are one. */
const SAME_POSE = 1e-3;

const countVertices = (instances: readonly Instance[]) =>
	instances.reduce((sum, { geometry }) => sum + geometry.count, 0);

/** Rigid meshes on joints are props, unless they are most of the body, as on a robot. */
function listSkinInstances(model: RigSnapshot, isOwn: (node: Node) => boolean): Instance[] {
	const isHair = ({ label, primitive }: Instance) => HAIR.test(`${label} ${primitive.getMaterial()?.getName() ?? ''}`);
	const onJoints = new Set(model.rig.withDescendants([...model.joints]));
	const shown = model.shown.filter(
		({ node, placement, geometry }) =>
			isOwn(model.rig.nodes[node]) && !placement && geometry.mode >= Primitive.Mode.TRIANGLES,
	);
	const skinned = shown.filter(({ binding }) => binding);
	const rigid = shown.filter(({ binding, node }) => !binding && onJoints.has(node));
	const isMostlyRigid = countVertices(rigid) > 2 * countVertices(skinned) && skinned.length > 0;
	const all = isMostlyRigid ? [...skinned, ...rigid] : skinned;
	return all.every(isHair) ? all : all.filter((instance) => !isHair(instance));
}

/** A body whose faces all look inwards would have its clothes pushed into it, so they are taken the other way round. */
function assembleOutwards(instances: readonly Instance[], rest: Pose): Assembly {
	const isMirrored = ({ node }: Instance) => mirrors(rest.world(node));
	const assembly = new Assembly(instances, isMirrored);
	const positions = assembly.gather((instance, out) => deformInto(instance, rest, out));
	return isInsideOut(positions, assembly.listCorners())
		? new Assembly(instances, (instance) => !isMirrored(instance))
		: assembly;
}

export class Body {
	readonly model: RigSnapshot;
	readonly armature: Armature;
	readonly rest: Pose;
	/** The diagonal of the box around its skin, at rest. */
	readonly size: number;
	readonly assembly: Assembly;
	/** The joints of its skin, by index into the rig, and one inverse bind matrix for each. */
	readonly joints: number[];
	readonly bindPose: BindPose;
	/** For each vertex of `assembly`. The joints are indices into the rig. */
	readonly influences: Influences;
	/** The pose that it was bound in, and the others that a garment may have been modelled on. */
	readonly bindStance: Pose;
	readonly stances: Pose[];
	readonly skinName: string;
	private readonly skins = new Map<Pose, Skin>();

	/** Its errors name its own file, or else `role`. `isOwn` tells its meshes from those of its clothes. */
	static of(document: Document, role: string, isOwn: (node: Node) => boolean = () => true): Body {
		try {
			return new Body(document, isOwn);
		} catch (error) {
			throw inFile(error, fileOf(document) ?? role);
		}
	}

	private constructor(
		readonly document: Document,
		isOwn: (node: Node) => boolean,
	) {
		this.model = RigSnapshot.sharing(document);
		const { rig } = this.model;
		const instances = listSkinInstances(this.model, isOwn);
		if (instances.length === 0) {
			const advice = 'Export it with its mesh and its armature, and give the body before the garment.';
			throw new RigError('BODY_UNSKINNED', `this body has no skinned mesh to fit a garment to. ${advice}`);
		}
		this.armature = new Armature(document);
		this.rest = new Pose(rig);
		this.size = restSize(this.model, instances);
		this.assembly = assembleOutwards(instances, this.rest);

		const skins = document.getRoot().listSkins();
		const sources = [...groupBy(instances, ({ binding, node }) => binding && rig.nodes[node].getSkin())].flatMap(
			([skin, users]) =>
				skin ? new BindSource(skin, `/skins/${skins.indexOf(skin)}`, users, this.rest, () => this.size) : [],
		);
		this.influences = this.readInfluences();
		this.joints = [...new Set([...sources.flatMap(({ joints }) => joints), ...new Set(this.influences.joints)])].filter(
			(node) => this.model.joints.has(node),
		);
		this.bindPose = combineBindPoses(sources, this.rest);
		fillBindPose(
			this.bindPose,
			this.joints.toSorted((a, b) => a - b),
			this.rest,
		);
		this.stances = this.listStances(instances[0]);
		this.bindStance = this.stances.at(1) ?? this.rest;
		this.skinName = sources[0].skin.getName();
		this.assembly.checkPlaced();
	}

	/** Its skin in one of its stances. */
	skinIn(stance: Pose): Skin {
		const known = this.skins.get(stance);
		if (known) return known;
		const positions = this.assembly.gather((instance, out) => deformInto(instance, stance, out));
		const skin = new Skin(weldSurface(positions, this.listBareCorners(), this.size), this.influences, this.size);
		this.skins.set(stance, skin);
		return skin;
	}

	/** The inverse bind matrix of any node of the rig. */
	bindMatrixOf(node: number): Matrix {
		const [joint] = this.joints;
		const { bindPose, bindStance } = this;
		return (
			bindPose.get(node) ??
			matrixBeside(bindStance.world(node), bindStance.world(joint), bindPose.get(joint) ?? IDENTITY)
		);
	}

	/** The triangles of `assembly`, without those that hair bones move. */
	listBareCorners(): Uint32Array {
		const isHair = this.model.rig.names.map((name) => HAIR.test(name));
		const corners = this.assembly.listCorners();
		if (!isHair.includes(true)) return corners;
		const bare = corners.filter((_, at) => !isHair[this.strongestJoint(corners[at - (at % 3)])]);
		return bare.length > 0 ? bare : corners;
	}

	/** Of a vertex of `assembly`. */
	strongestJoint(vertex: number): number {
		const { width, joints, weights } = this.influences;
		let best = vertex * width;
		for (let slot = best, end = best + width; slot < end; slot++) if (weights[slot] > weights[best]) best = slot;
		return joints[best];
	}

	/** A rigid part is wholly on the joint that it hangs from. */
	private readInfluences(): Influences {
		const { assembly, model } = this;
		const width = Math.max(...assembly.parts.map(({ instance }) => instance.geometry.influences?.width ?? 1));
		const joints = new Uint32Array(assembly.count * width);
		const weights = new Float64Array(assembly.count * width);
		const above = nearestAbove(model.rig, (node) => model.joints.has(node));
		for (const { instance, first } of assembly.parts) {
			const { binding, node, geometry } = instance;
			const own = binding && geometry.influences;
			const holder = binding?.joints[0] ?? (model.joints.has(node) ? node : above[node]);
			joints.fill(holder, first * width, (first + geometry.count) * width);
			for (let vertex = 0, to = first * width; vertex < geometry.count; vertex++, to += width) {
				if (!own) weights[to] = 1;
				for (let k = 0, from = vertex * (own?.width ?? 0); own && k < own.width; k++, from++) {
					weights[to + k] = own.weights[from];
					if (own.weights[from] > 0) joints[to + k] = binding.joints[own.joints[from]];
				}
			}
		}
		return { width, joints, weights };
	}

	/**
	 * The rest pose comes first. A file does not say where its bind pose stands in the world, so the others are the bind
	 * pose with its top joint where that rests, in the space of the mesh's node, and in the world's own.
	 */
	private listStances({ node }: Instance): Pose[] {
		const { rest, bindPose, size } = this;
		const weighted = [...new Set(this.influences.joints.filter((_, slot) => this.influences.weights[slot] > 0))];
		const [top] = weighted.sort((a, b) => a - b);
		const resting = multiply(rest.world(top), bindPose.get(top) ?? IDENTITY);
		const hasItsScale = (space: Matrix) => Math.abs(Math.log(largestScale(space) / largestScale(resting))) < 0.1;
		const areAlike = (a: Pose, b: Pose) =>
			weighted.every((joint) => {
				const change = multiply(a.world(joint), invert(b.world(joint)) ?? IDENTITY);
				for (let k = 12; k < 15; k++) change[k] /= size;
				return isNearIdentity(change, SAME_POSE);
			});
		const stances = [rest];
		for (const space of [resting, rest.world(node), IDENTITY].filter(hasItsScale)) {
			const stance = new Pose(rest.rig);
			for (const each of rest.rig.nodes.keys()) {
				const bound = invert(bindPose.get(each) ?? new Float64Array(16));
				if (bound) stance.world(each).set(multiply(space, bound));
				else stance.updateWorld(each);
			}
			// A body that rests as it was bound needs no other stance.
			if (space === resting && areAlike(stance, rest)) break;
			if (!stances.some((other) => areAlike(stance, other))) stances.push(stance);
		}
		return stances;
	}
}
