import type { Document } from '@gltf-transform/core';
import { Box3, Group, Mesh, Vector3 } from 'three';
import { getOrCreate } from '../../../../extensions/util/collections.js';
import { RigSnapshot } from '../../../../transforms/rig/snapshot.js';
import { countTriangles } from '../../../../transforms/rig/triangles.js';
import { Lamps, MOST_LAMPS } from './lamps.js';
import { Materials } from './materials.js';
import { PointedPose, PointerClips } from './pointers/pointer-clips.js';
import { PoseTexture } from './pose-texture.js';
import { Presence } from './presence.js';
import { readGlb } from './read-glb.js';
import { type ReadMaterials, readMaterials } from './read-materials.js';
import { Surface } from './surface.js';

/** Which of the things that a file offers are drawn. What a figure does not have counts as its default. */
export interface Appearance {
	variant?: string;
	/** Of detail, where 0 is the highest. */
	level: number;
	/** Whether the file's own lights shine. By default they do where a clip animates one. */
	isLit?: boolean;
}

/** A loaded model: the suite's own rig and pose, and a flat list of three.js objects that show them. */
export class Figure {
	readonly model: RigSnapshot;
	readonly pose: PointedPose;
	readonly group = new Group();
	/** Those of the chosen level of detail that are drawn, at rest or in some clip. */
	surfaces: Surface[] = [];
	/** All that the picture leaves out, for the report. */
	readonly notes: string[];
	/** Those of the notes that are about images. */
	readonly lostImages: string[];
	readonly lamps: Lamps;
	private readonly materials: Materials;
	private readonly presence: Presence;
	private readonly pointers: PointerClips;
	private readonly poseTexture: PoseTexture;
	/** By the index of the instance. A lower level's are made when it is first chosen. */
	private readonly made = new Map<number, Surface>();
	private level = 0;

	static async load(glb: Uint8Array<ArrayBuffer>): Promise<Figure> {
		const document = await readGlb(glb);
		const used = document.getRoot().listExtensionsUsed();
		const names = used.map(({ extensionName }) => extensionName);
		return new Figure(document, names, await readMaterials(glb, names));
	}

	private constructor(
		readonly document: Document,
		readonly extensionsUsed: string[],
		read: ReadMaterials,
	) {
		this.model = RigSnapshot.sharing(document);
		this.pose = new PointedPose(this.model.rig).set({ offsets: this.model.offsets });
		this.poseTexture = new PoseTexture(this.model);
		this.materials = new Materials(document, read);
		this.presence = new Presence(document, this.model.rig);
		this.pointers = new PointerClips(document, this.model, this.pose, this.presence, this.materials);
		this.lamps = new Lamps(this.model.rig, this.presence.markShown(0, this.pointers.switched));
		this.group.add(this.lamps.group);
		this.lostImages = [...read.lostImages];
		this.notes = [...this.lostImages, ...this.pointers.notes];
		if (read.originals.some((material) => read.mtoon?.hasUvAnimation(material)))
			this.notes.push("MToon's UV animation moves only with a clip's time.");
		if (this.lamps.count > MOST_LAMPS)
			this.notes.push(`Only the first ${MOST_LAMPS} of the file's ${this.lamps.count} lights can be switched on.`);
		this.appear({ level: 0 });
	}

	get variants(): string[] {
		return this.materials.variants;
	}

	get hasPhysics(): boolean {
		return this.extensionsUsed.includes('KHR_physics_rigid_bodies');
	}

	/** The joints. A file without skins or meshes may still hold a skeleton, for its clips. */
	get bones(): number[] {
		const { joints, rig, instances } = this.model;
		if (joints.size + instances.length > 0) return [...joints].sort((a, b) => a - b);
		const { nodes, parents } = rig;
		// Lights, cameras and their targets stand alone near the top.
		const isLoose = (node: number) => parents[node + 1] !== node && (parents[node] < 0 || parents[parents[node]] < 0);
		return [...nodes.keys()].filter((node) => !isLoose(node) && !nodes[node].getCamera());
	}

	nameOf(node: number): string {
		const { names, nodes } = this.model.rig;
		return names[node] || `node ${this.document.getRoot().listNodes().indexOf(nodes[node])}`;
	}

	positionOf(node: number, out = new Vector3()): Vector3 {
		return out.fromArray(this.pose.world(node), 12);
	}

	/** The number of triangles in each level of detail, at rest. */
	countLevels(): number[] {
		return Array.from({ length: this.presence.levelCount }, (_, level) => {
			const shown = this.presence.markShown(level);
			return this.model.drawn.reduce((sum, { node, geometry }) => sum + shown[node] * countTriangles(geometry), 0);
		});
	}

	/** Any heat map must be painted again after it. */
	appear({ variant, level, isLit = this.pointers.animatesLights }: Appearance): void {
		const wanted = this.presence.markShown(level, this.pointers.switched);
		this.level = level;
		this.lamps.group.visible = isLit && this.lamps.count > 0;
		this.surfaces = this.model.instances.flatMap((instance, index) =>
			wanted[instance.node]
				? getOrCreate(this.made, index, () => new Surface(instance, this.pose, this.poseTexture))
				: [],
		);
		for (const surface of this.surfaces) this.materials.dress(surface, variant);
		this.update();
	}

	/** Brings the picture to the pose, and to what the pose's clip does to materials, lights and visibility. */
	update(): void {
		const { pose, group } = this;
		this.pointers.update();
		this.materials.update(pose.instant.time ?? 0);
		this.poseTexture.update(pose);
		const shown = this.presence.markShown(this.level);
		this.lamps.update(pose, shown);
		for (const surface of this.made.values()) {
			const isShown = shown[surface.instance.node] === 1;
			if (isShown !== surface.isShown) group[isShown ? 'add' : 'remove'](surface.object);
			surface.update();
		}
	}

	/**
	 * Of the surfaces that are drawn; of one node's, if it is given. It is empty where there are none. It skins them on
	 * the processor, so it is not for every frame.
	 */
	bounds(node?: number): Box3 {
		const box = new Box3();
		for (const surface of this.surfaces) {
			if (!surface.isShown || (node !== undefined && surface.instance.node !== node)) continue;
			const own = surface.bounds();
			if (Number.isFinite(own.min.length() + own.max.length())) box.union(own);
		}
		return box;
	}

	/** Shows a heat map, whose values `fillHeat` writes. Without it, the figure has its own materials again. */
	paint(fillHeat?: (surface: Surface, heat: Float32Array) => void): void {
		for (const surface of this.surfaces) {
			if (!(surface.object instanceof Mesh)) continue;
			surface.showHeat(fillHeat !== undefined);
			fillHeat?.(surface, surface.heat());
		}
	}

	dispose(): void {
		for (const surface of this.made.values()) surface.dispose();
		this.materials.dispose();
		this.poseTexture.texture.dispose();
	}
}
