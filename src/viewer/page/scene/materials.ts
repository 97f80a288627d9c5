import type { Document, Material as FileMaterial, Primitive } from '@gltf-transform/core';
import type { MappingList } from '@gltf-transform/extensions';
import { type Material, type Mesh, MeshStandardMaterial, ShaderMaterial, Texture } from 'three';
import { getOrCreate, indexOfEach } from '../../../../extensions/util/collections.js';
import type { ReadMaterials } from './read-materials.js';
import type { Look, Surface } from './surface.js';

function listMappings(primitive: Primitive): [variant: string, material: FileMaterial | null][] {
	const mappings = primitive.getExtension<MappingList>('KHR_materials_variants')?.listMappings() ?? [];
	return mappings.flatMap((mapping) =>
		mapping.listVariants().map((variant): [string, FileMaterial | null] => [variant.getName(), mapping.getMaterial()]),
	);
}

/** A file's materials, and the copies of them that its surfaces are drawn with. */
export class Materials {
	/** The names of `KHR_materials_variants`. Merged files that share a name switch together. */
	readonly variants: string[];
	/** glTF's default is a white metal, in which no shape can be made out. */
	private readonly clay = new MeshStandardMaterial({ color: 0xb8b8b8, roughness: 0.8 });
	private readonly indices: Map<FileMaterial | null, number>;
	private readonly copies = new Map<Material, Set<Material>>();
	private readonly looks = new Map<Surface, Map<FileMaterial | null, Look>>();

	constructor(
		document: Document,
		private readonly read: ReadMaterials,
	) {
		const primitives = document
			.getRoot()
			.listMeshes()
			.flatMap((mesh) => mesh.listPrimitives());
		this.indices = indexOfEach(document.getRoot().listMaterials());
		this.variants = [...new Set(primitives.flatMap(listMappings).map(([name]) => name))];
	}

	/** What the copies are made of. It is not itself changed by a clip. */
	originalOf(material: FileMaterial | null): Material {
		return this.read.originals[this.indices.get(material) ?? -1] ?? this.clay;
	}

	/** It grows as surfaces put the material on. */
	copiesOf(original: Material): Set<Material> {
		return getOrCreate(this.copies, original, () => new Set());
	}

	/** Puts on the surface's material of that variant, or its own where it has none. */
	dress(surface: Surface, variant: string | undefined): void {
		const { primitive } = surface.instance;
		const material = listMappings(primitive).find(([name]) => name === variant)?.[1] ?? primitive.getMaterial();
		const looks = getOrCreate(this.looks, surface, () => new Map());
		surface.wear(getOrCreate(looks, material, () => this.createLook(surface, material)));
	}

	/** To be called after any change to a copy. `seconds` is the time of the clip. */
	update(seconds: number): void {
		const { mtoon } = this.read;
		if (mtoon) for (const copies of this.copies.values()) for (const copy of copies) mtoon.update(copy, seconds);
	}

	dispose(): void {
		for (const copies of this.copies.values()) {
			for (const copy of copies) {
				const uniforms = copy instanceof ShaderMaterial ? Object.values(copy.uniforms).map(({ value }) => value) : [];
				for (const value of [...Object.values(copy), ...uniforms]) if (value instanceof Texture) value.dispose();
				copy.dispose();
			}
		}
	}

	private createLook({ object, deformation }: Surface, own: FileMaterial | null): Look {
		const { parser, mtoon } = this.read;
		const original = this.originalOf(own);
		object.material = original;
		parser.assignFinalMaterial(object as Mesh);
		const material = deformation ? object.material.clone() : object.material;
		const outline = mtoon?.outlineOf(material);
		for (const copy of outline ? [material, outline] : [material]) {
			deformation?.addTo(copy);
			copy.userData.derivesTangents = !object.geometry.hasAttribute('tangent');
			this.copiesOf(original).add(copy);
		}
		const renderOrder = mtoon?.renderOrderOf(parser.json.materials?.[this.indices.get(own) ?? -1]);
		return { material, outline, renderOrder };
	}
}
