// Drops what is unused or stored twice, with the stock functions under their guards.
import { type Document, Logger, type Primitive, PropertyType, type Transform } from '@gltf-transform/core';
import { findExtension } from '../../extensions/property/definitions.js';
import { listOwners } from '../edit/data.js';
import { Holder } from '../protect/guard.js';
import { protect } from '../protect/protect.js';
import { valuesOf } from '../rig/accessors.js';
import type { Kept } from './join/node-roles.js';

const { ACCESSOR, MATERIAL, MESH, PRIMITIVE, PRIMITIVE_TARGET, TEXTURE } = PropertyType;

/** They log what they removed, and their guards warn of harm that these uses cannot do. */
async function runQuietly(document: Document, ...transforms: Transform[]): Promise<void> {
	const logger = document.getLogger();
	document.setLogger(new Logger(Logger.Verbosity.SILENT));
	try {
		await protect(...transforms)(document);
	} finally {
		document.setLogger(logger);
	}
}

/**
 * A program finds the materials of these primitives by name, changes them alone, and may give them a map. So each is
 * made unlike any other, and the UVs are held. Returns the function that undoes that.
 */
function spareMaterials(document: Document, primitives: readonly Primitive[]): () => void {
	const materials = primitives.flatMap((primitive) => primitive.getMaterial() ?? []);
	const extras = new Map(materials.map((material) => [material, material.getExtras()]));
	for (const [index, material] of [...extras.keys()].entries()) material.setExtras({ 'gltf-rig:kept': index });
	const uvs = primitives.map((primitive) => primitive.getAttribute('TEXCOORD_0'));
	const holder = Holder.of(
		document,
		uvs.filter((each) => each !== null),
	);
	return () => {
		for (const [material, own] of extras) material.setExtras(own);
		for (const [index, primitive] of primitives.entries())
			if (!primitive.getAttribute('TEXCOORD_0')) primitive.setAttribute('TEXCOORD_0', uvs[index]);
		holder.dispose();
		for (const accessor of uvs) if (accessor && listOwners(accessor).length === 0) accessor.dispose();
	};
}

/** Exporters often write vertex colours that are all white, and so change nothing. */
function dropWhiteColours(document: Document, kept: Kept): void {
	const meshes = document
		.getRoot()
		.listMeshes()
		.filter((mesh) => !kept.meshes.has(mesh));
	for (const primitive of meshes.flatMap((mesh) => mesh.listPrimitives())) {
		const colours = primitive.getAttribute('COLOR_0');
		const isNeeded =
			primitive.getAttribute('COLOR_1') || primitive.listTargets().some((target) => target.getAttribute('COLOR_0'));
		if (colours && !isNeeded && valuesOf(colours).every((value: number) => value === 1))
			primitive.setAttribute('COLOR_0', null);
	}
}

/**
 * Leaves floats in every attribute that is rounded later, and one of any equal materials and images. A file that others
 * are merged with keeps its materials and attributes, which those may name or read.
 */
export async function cleanUpInput(document: Document, isAvatarPart: boolean, kept: Kept): Promise<void> {
	const { dedup, dequantize, prune } = await import('@gltf-transform/functions');
	if (findExtension(document, 'KHR_mesh_quantization'))
		await runQuietly(document, dequantize({ pattern: /^(POSITION|NORMAL|TANGENT|TEXCOORD_)/ }));
	if (isAvatarPart) return;
	dropWhiteColours(document, kept);
	const propertyTypes = [MESH, PRIMITIVE, PRIMITIVE_TARGET, MATERIAL, TEXTURE, ACCESSOR];
	const restore = spareMaterials(
		document,
		[...kept.meshes].flatMap((mesh) => mesh?.listPrimitives() ?? []),
	);
	await runQuietly(
		document,
		dedup({ propertyTypes: [TEXTURE, MATERIAL] }),
		prune({ propertyTypes, keepAttributes: false, keepSolidTextures: true, keepExtras: true }),
	);
	restore();
}

export async function shareEqualAccessors(document: Document): Promise<void> {
	const { dedup } = await import('@gltf-transform/functions');
	await runQuietly(document, dedup({ propertyTypes: [ACCESSOR] }));
}
