import {
	Box3,
	BufferAttribute,
	InstancedMesh,
	type Intersection,
	type Material,
	Mesh,
	MeshBasicMaterial,
	type Raycaster,
	Vector3,
} from 'three';
import { getOrCreate } from '../../../../extensions/util/collections.js';
import { deformInto } from '../../../../transforms/rig/deform.js';
import { listPlacements } from '../../../../transforms/rig/gpu-instances.js';
import type { Pose } from '../../../../transforms/rig/pose.js';
import type { Instance } from '../../../../transforms/rig/snapshot.js';
import { Deformation } from './deformation.js';
import { type Drawable, drawablesFor, geometryOf } from './drawable.js';
import { heatMaterial } from './heat.js';
import type { PoseTexture } from './pose-texture.js';
import { PosedTwin } from './posed-twin.js';

/** A camera that sees this layer draws the wireframe. */
export const WIRE_LAYER = 1;
/** After every surface, since it writes no depth. */
const WIRE_ORDER = 1000;
const WIRES = new MeshBasicMaterial({ color: 0, wireframe: true, transparent: true, opacity: 0.4, depthWrite: false });

const point = new Float64Array(3);

/** How a surface is drawn. */
export interface Look {
	material: Material;
	/** Of MToon: a second pass, and a place in the order of drawing. */
	outline?: Material;
	renderOrder?: number;
}

/**
 * One primitive on one node. The graphics card deforms it, so its geometry's attributes are never posed. `positionOf`,
 * `bounds` and a ray cast at `object` are: the processor works those out when they are asked for.
 */
export class Surface {
	readonly object: Drawable;
	readonly deformation?: Deformation;
	/** Its own material, while a heat map takes its place. */
	material: Material;
	private readonly wires?: Drawable;
	private outline?: Drawable;
	private readonly heatMaterials = new Map<Material, Material>();
	private readonly create: ReturnType<typeof drawablesFor>;
	private readonly twin: PosedTwin;

	constructor(
		readonly instance: Instance,
		private readonly pose: Pose,
		poseTexture: PoseTexture,
	) {
		const { primitive, binding, node } = instance;
		const geometry = geometryOf(primitive);
		this.create = drawablesFor(primitive, listPlacements(pose.rig.nodes[node]));
		if (binding || primitive.listTargets().length > 0) {
			this.deformation = new Deformation(instance, poseTexture);
			// Without tangents, the shader derives them from the deformed triangles.
			geometry.setAttribute('spans', this.deformation.lists.spans).deleteAttribute('tangent');
		}
		this.object = this.create(geometry);
		this.object.matrixAutoUpdate = false;
		this.object.frustumCulled = !this.deformation;
		this.object.raycast = (raycaster, hits) => this.raycast(raycaster, hits);
		this.material = this.object.material;
		this.twin = new PosedTwin(instance, pose, this.create(geometry), this.deformation);
		if (this.object instanceof Mesh) {
			this.wires = this.addPass(this.deformation?.addTo(WIRES.clone()) ?? WIRES);
			this.wires.layers.set(WIRE_LAYER);
			this.wires.renderOrder = WIRE_ORDER;
		}
	}

	/** False while the file hides it, or another level of detail stands in its place. */
	get isShown(): boolean {
		return this.object.parent !== null;
	}

	wear({ material, outline, renderOrder = 0 }: Look): void {
		this.material = material;
		this.object.material = material;
		this.outline?.removeFromParent();
		this.outline = outline && this.addPass(outline);
		for (const object of [this.object, this.outline]) if (object) object.renderOrder = renderOrder;
	}

	/** Follows the pose. The vertices are left to the graphics card. */
	update(): void {
		const { object, instance, deformation } = this;
		object.matrix.fromArray(this.pose.world(instance.node));
		if (deformation && instance.binding) {
			// The vertices are in world space. A mirrored node turns its triangles over, which three.js reads off the matrix.
			deformation.mirror.value = object.matrix.determinant() < 0 && !(object instanceof InstancedMesh) ? -1 : 1;
			object.matrix.makeScale(deformation.mirror.value, 1, 1);
		}
		object.matrixWorld.copy(object.matrix);
		this.twin.isStale = true;
	}

	/** Where a vertex is now, in world space. */
	positionOf(vertex: number, out = new Vector3()): Vector3 {
		deformInto(this.instance, this.pose, point, null, { first: vertex });
		return out.fromArray(point);
	}

	/** In world space. A deformed surface takes a pass over its vertices, once for each pose. */
	bounds(): Box3 {
		return new Box3().expandByObject(this.twin.of(this.object));
	}

	/** One number for each vertex. It is sent to the graphics card again after each call. */
	heat(): Float32Array {
		const { geometry } = this.object;
		if (!geometry.hasAttribute('heat'))
			geometry.setAttribute('heat', new BufferAttribute(new Float32Array(this.instance.geometry.count), 1));
		geometry.attributes.heat.needsUpdate = true;
		return geometry.attributes.heat.array as Float32Array;
	}

	/** Shows the heat map, or its own material again. */
	showHeat(isOn: boolean): void {
		const create = (own: Material) => this.deformation?.addTo(heatMaterial(own)) ?? heatMaterial(own);
		this.object.material = isOn ? getOrCreate(this.heatMaterials, this.material, create) : this.material;
		if (this.outline) this.outline.visible = !isOn;
	}

	/** The materials of its looks are their maker's to dispose of. */
	dispose(): void {
		this.object.geometry.dispose();
		this.deformation?.lists.texture.dispose();
		if (this.deformation) this.wires?.material.dispose();
		for (const material of this.heatMaterials.values()) material.dispose();
	}

	/** Draws the same vertices once more, wherever `object` is drawn. */
	private addPass(material: Material): Drawable {
		const pass = this.create(this.object.geometry, material);
		Object.assign(pass, { matrixAutoUpdate: false, matrixWorld: this.object.matrixWorld, raycast() {} });
		pass.frustumCulled = this.object.frustumCulled;
		this.object.add(pass);
		return pass;
	}

	private raycast(raycaster: Raycaster, hits: Intersection[]): void {
		if (!this.isShown) return;
		for (const hit of raycaster.intersectObject(this.twin.of(this.object))) hits.push({ ...hit, object: this.object });
	}
}
