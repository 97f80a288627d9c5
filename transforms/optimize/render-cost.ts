import type { Document, Texture } from '@gltf-transform/core';
import { RigSnapshot } from '../rig/snapshot.js';
import { countTriangles } from '../rig/triangles.js';

/** What it takes to draw a model. Meshes that are never shown, such as lower levels of detail, do not count. */
export interface RenderCost {
	/** The number of draw calls: one for each primitive of each node. GPU instances share one. */
	drawCalls: number;
	/** The number of triangles drawn. */
	triangles: number;
	/** The number of nodes that are joints of a skin. */
	joints: number;
	/** The estimated bytes of texture memory: four per texel, or one for KTX2, plus a third for mipmaps. */
	textureMemory: number;
}

/** Null for an image whose header cannot be read. */
export function sizeOfTexture(texture: Texture): readonly number[] | null {
	try {
		return texture.getSize();
	} catch {
		return null;
	}
}

function memoryOf(texture: Texture): number {
	const [width, height] = sizeOfTexture(texture) ?? [0, 0];
	return Math.round((width * height * (texture.getMimeType() === 'image/ktx2' ? 1 : 4) * 4) / 3);
}

export function measureRenderCost(document: Document): RenderCost {
	const { shown, joints } = RigSnapshot.sharing(document);
	return {
		drawCalls: new Set(shown.map((instance) => instance.original ?? instance)).size,
		triangles: shown.reduce((sum, { geometry }) => sum + countTriangles(geometry), 0),
		joints: joints.size,
		textureMemory: document
			.getRoot()
			.listTextures()
			.reduce((sum, texture) => sum + memoryOf(texture), 0),
	};
}
