// three.js reads a GLB's materials, and nothing else of it.
import type { GLTF } from '@gltf-transform/core';
import type { Material } from 'three';
import { GLTFLoader, type GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import { quote } from '../../../../extensions/util/text.js';

const TOON_EXTENSIONS = ['VRM', 'VRMC_materials_mtoon', 'VRMC_materials_hdr_emissiveMultiplier'];

interface SpecularGlossiness {
	diffuseFactor?: number[];
	diffuseTexture?: GLTF.ITextureInfo;
}

export interface ReadMaterials {
	/** In the order of the file. */
	originals: Material[];
	parser: GLTFParser;
	mtoon?: typeof import('./mtoon.js');
	/** A sentence for each image that cannot be drawn. */
	lostImages: Set<string>;
}

/** three.js has dropped this workflow. Its diffuse colour is near enough to judge a rig by. */
function useDiffuseColours(materials: GLTF.IMaterial[] = []): void {
	for (const material of materials) {
		const old = material.extensions?.KHR_materials_pbrSpecularGlossiness as SpecularGlossiness | undefined;
		if (!old) continue;
		const { diffuseFactor: baseColorFactor, diffuseTexture: baseColorTexture } = old;
		material.pbrMetallicRoughness = { baseColorFactor, baseColorTexture, metallicFactor: 0, roughnessFactor: 0.7 };
	}
}

function noteLostImages(parser: GLTFParser, notes: Set<string>): void {
	// A texture may have its only image in an extension that the loader does not know.
	const loadTexture = parser.loadTexture.bind(parser);
	parser.loadTexture = (index) => {
		if (parser.json.textures[index].source !== undefined) return loadTexture(index);
		notes.add(`Texture ${index} has no image in a format that the viewer knows, and is not drawn.`);
		return Promise.resolve(null as never);
	};
	// The loader passes over an image that cannot be decoded.
	const loadImage = parser.loadImageSource.bind(parser);
	parser.loadImageSource = (index, loader) =>
		loadImage(index, loader).catch((error) => {
			notes.add(`Image ${quote(parser.json.images[index].name ?? String(index))} cannot be decoded, and is not drawn.`);
			throw error;
		});
}

export async function readMaterials(glb: Uint8Array<ArrayBuffer>, extensionsUsed: string[]): Promise<ReadMaterials> {
	const loader = new GLTFLoader().register((parser) => {
		const json: GLTF.IGLTF = parser.json;
		Object.assign(json, { scenes: [], nodes: [], skins: [], animations: [], cameras: [], extensionsRequired: [] });
		useDiffuseColours(json.materials);
		return { name: 'materials only' };
	});
	if (extensionsUsed.includes('KHR_texture_basisu')) loader.setKTX2Loader((await import('./ktx2.js')).ktx2Loader);
	const mtoon = TOON_EXTENSIONS.some((name) => extensionsUsed.includes(name)) ? await import('./mtoon.js') : undefined;
	mtoon?.register(loader);
	const { parser } = await loader.parseAsync(glb.buffer, '');
	const lostImages = new Set<string>();
	noteLostImages(parser, lostImages);
	const originals: Material[] = await parser.getDependencies('material');
	return { originals, parser, mtoon, lostImages };
}
