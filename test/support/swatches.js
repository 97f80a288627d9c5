// Models of flat squares in pure colours, so that a test can tell from a picture what was drawn.
import { Document } from '@gltf-transform/core';
import { KHRMaterialsUnlit } from '@gltf-transform/extensions';
import { createDefaultContainer, KHR_DF_MODEL_UASTC, write } from 'ktx-parse';
import { editGlb, toGlb } from './harness.js';
import { accessor, addChannel } from './rigs.js';

export const COLOURS = {
	red: [1, 0, 0],
	green: [0, 1, 0],
	blue: [0, 0, 1],
	yellow: [1, 1, 0],
	cyan: [0, 1, 1],
	magenta: [1, 0, 1],
};
export const rgba = (name) => [...COLOURS[name], 1];

/** A test for `Picture.where`. The viewer's own greys pass none. */
export function is(name) {
	return (...pixel) => COLOURS[name].every((on, k) => (on ? pixel[k] > 120 : pixel[k] < 70));
}

/** The colours of which a picture has more than an edge, from left to right. */
export function coloursIn(picture) {
	const found = Object.keys(COLOURS).map((name) => ({ name, ...picture.where(is(name)) }));
	return found
		.filter(({ count }) => count > 60)
		.sort((a, b) => a.x - b.x)
		.map(({ name }) => name);
}

/** A KTX2 image in UASTC, 8 by 4, whose halves are blocks of one colour: the mode's five bits, then RGBA. */
export function ktx2Of(left, right) {
	const levelData = new Uint8Array(32);
	for (const [block, name] of [left, right].entries()) {
		const bits = rgba(name).reduce((sum, on, k) => sum | (BigInt(255 * on) << BigInt(5 + 8 * k)), 0x17n);
		new DataView(levelData.buffer).setBigUint64(16 * block, bits, true);
	}
	const container = Object.assign(createDefaultContainer(), { pixelWidth: 8, pixelHeight: 4, levelCount: 1 });
	container.levels = [{ levelData, uncompressedByteLength: 32 }];
	const sample = { bitOffset: 0, bitLength: 127, channelType: 0, samplePosition: [0, 0, 0, 0] };
	Object.assign(container.dataFormatDescriptor[0], {
		colorModel: KHR_DF_MODEL_UASTC,
		texelBlockDimension: [3, 3, 0, 0],
		bytesPlane: [16, 0, 0, 0, 0, 0, 0, 0],
		samples: [{ ...sample, sampleLower: 0, sampleUpper: 2 ** 32 - 1 }],
	});
	return write(container);
}

/** A row of squares along X that face +Z. The nth has the nth node, mesh and material. */
export class Swatches {
	document = new Document();
	scene = this.document.createScene();
	pointers = [];

	/** An unlit material of a colour by its name, or a white one. */
	material(colour) {
		const unlit = this.document.createExtension(KHRMaterialsUnlit).createUnlit();
		const material = this.document.createMaterial(colour).setExtension('KHR_materials_unlit', unlit);
		return material.setBaseColorFactor(colour ? rgba(colour) : [1, 1, 1, 1]).setDoubleSided(true);
	}

	add(colour) {
		const { document, scene } = this;
		const corners = [0, 1, 2, 3].map((corner) => [corner % 2, corner >> 1, 0]);
		const primitive = document
			.createPrimitive()
			.setIndices(accessor(document, 'SCALAR', [0, 1, 2, 2, 1, 3], Uint16Array))
			.setAttribute('POSITION', accessor(document, 'VEC3', corners))
			.setAttribute('NORMAL', accessor(document, 'VEC3', Array(4).fill([0, 0, 1])))
			.setAttribute('TEXCOORD_0', accessor(document, 'VEC2', [0, 1, 1, 1, 0, 0, 1, 0]))
			.setMaterial(this.material(colour));
		const node = document.createNode(`Square ${scene.listChildren().length}`);
		node
			.setMesh(document.createMesh().addPrimitive(primitive))
			.setTranslation([1.2 * scene.listChildren().length, 0, 0]);
		scene.addChild(node);
		return { node, primitive, material: primitive.getMaterial() };
	}

	/** Adds a channel of KHR_animation_pointer that goes from one value to another in a second. */
	point(clipName, pointer, from, to, { Type = Float32Array, interpolation } = {}) {
		const { document } = this;
		const clips = document.getRoot().listAnimations();
		const clip = clips.find((each) => each.getName() === clipName) ?? document.createAnimation(clipName);
		addChannel(document, clip, this.scene.listChildren()[0], 'weights', [0, 1], [0, 0], interpolation);
		const type = Array.isArray(from) ? `VEC${from.length}` : 'SCALAR';
		const channel = clip.listChannels().at(-1);
		channel.getSampler().setOutput(accessor(document, type, [from, to], Type));
		channel.setExtras({ pointer });
	}

	/** `edit` changes the JSON. Extensions that it adds are declared. */
	async toGlb(edit = () => {}) {
		return editGlb(await toGlb(this.document), (json) => {
			for (const channel of (json.animations ?? []).flatMap(({ channels }) => channels)) {
				channel.target = { path: 'pointer', extensions: { KHR_animation_pointer: channel.extras } };
				delete channel.extras;
			}
			edit(json);
			const used = new Set(json.extensionsUsed);
			JSON.stringify(json, (key, value) => {
				if (key === 'extensions') for (const name of Object.keys(value)) used.add(name);
				return value;
			});
			json.extensionsUsed = [...used];
		});
	}
}
