// MToon, the toon material of VRM 0 and 1. Loaded only for a file that may have it.
import type { GLTF } from '@gltf-transform/core';
import { VRMMaterialsHDREmissiveMultiplierLoaderPlugin } from '@pixiv/three-vrm-materials-hdr-emissive-multiplier';
import { MToonMaterial, MToonMaterialLoaderPlugin } from '@pixiv/three-vrm-materials-mtoon';
import { VRMMaterialsV0CompatPlugin } from '@pixiv/three-vrm-materials-v0compat';
import { BackSide, type Material } from 'three';
import type { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

/** Blended materials that write no depth come after those that do, whose offsets are 0 to 9. Their own are -9 to 0. */
const WITHOUT_DEPTH_ORDER = 19;

interface MToonBlock {
	transparentWithZWrite?: boolean;
	renderQueueOffsetNumber?: number;
}

export function register(loader: GLTFLoader): void {
	// VRM 0's materials are rewritten as VRM 1's, before those are looked for.
	loader.register((parser) => new VRMMaterialsV0CompatPlugin(parser));
	loader.register((parser) => new VRMMaterialsHDREmissiveMultiplierLoaderPlugin(parser));
	loader.register((parser) => new MToonMaterialLoaderPlugin(parser));
}

/** The material that draws its outline, on the back faces, if it has one. */
export function outlineOf(material: Material): Material | undefined {
	if (!(material instanceof MToonMaterial) || material.outlineWidthMode === 'none') return undefined;
	if (!(material.outlineWidthFactor > 0)) return undefined;
	return Object.assign(material.clone(), { isOutline: true, side: BackSide });
}

export function renderOrderOf(definition: GLTF.IMaterial | undefined): number {
	const block = definition?.extensions?.VRMC_materials_mtoon as MToonBlock | undefined;
	if (!block || definition?.alphaMode !== 'BLEND') return 0;
	return (block.transparentWithZWrite ? 0 : WITHOUT_DEPTH_ORDER) + (block.renderQueueOffsetNumber ?? 0);
}

export function hasUvAnimation(material: Material): boolean {
	if (!(material instanceof MToonMaterial)) return false;
	const { uvAnimationScrollXSpeedFactor: x, uvAnimationScrollYSpeedFactor: y } = material;
	return Boolean(x || y || material.uvAnimationRotationSpeedFactor);
}

/** Hands its values to its shader, with its UV animation as it is after so many seconds. */
export function update(material: Material, seconds: number): void {
	if (!(material instanceof MToonMaterial)) return;
	material.uvAnimationScrollXOffset = 0;
	material.uvAnimationScrollYOffset = 0;
	material.uvAnimationRotationPhase = 0;
	material.update(seconds);
}
