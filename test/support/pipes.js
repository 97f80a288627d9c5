// Small skinned models, which are quick to optimize and to merge.
import { CylinderGeometry } from 'three';
import { picture } from './atlases.js';
import { accessor, chainRig, meshOf, skinOf } from './rigs.js';

/** It has no edge for WebP to blur. */
const wave = (y) => 127 - 127 * Math.cos((2 * Math.PI * y) / 64);

/** Two pipes along one chain, each with its own bands of colour. */
export async function pipes() {
	const { document, scene, joints } = chainRig(2);
	const skin = skinOf(document, joints);
	for (const side of [0, 1]) {
		const { attributes, index } = new CylinderGeometry(0.3, 0.3, 2, 12, 6, true).translate(side - 0.5, 1, 0);
		const { position, normal, uv } = attributes;
		const positions = Array.from({ length: position.count }, (_, k) => [...position.array.subarray(3 * k, 3 * k + 3)]);
		const influences = positions.map(([, y]) => [
			[0, 1 - y / 2],
			[1, y / 2],
		]);
		const image = await picture((_, y) => [255 * side, wave(y), 255 - wave(y)]);
		const texture = document.createTexture().setMimeType('image/png').setImage(image);
		const mesh = meshOf(document, `Pipe ${side}`, positions, influences);
		mesh
			.listPrimitives()[0]
			.setIndices(accessor(document, 'SCALAR', [...index.array], Uint16Array))
			.setAttribute('NORMAL', accessor(document, 'VEC3', [...normal.array]))
			.setAttribute('TEXCOORD_0', accessor(document, 'VEC2', [...uv.array]))
			.setMaterial(document.createMaterial().setMetallicFactor(0).setBaseColorTexture(texture));
		scene.addChild(document.createNode(mesh.getName()).setMesh(mesh).setSkin(skin));
	}
	return document;
}

/** A skinned strip on two joints, J0 and J1, whose names no fixture has. */
export function sleeveOnOtherNames() {
	const { document, joints, addStrip } = chainRig(2, { clip: false });
	addStrip('Sleeve', skinOf(document, joints));
	return document;
}
