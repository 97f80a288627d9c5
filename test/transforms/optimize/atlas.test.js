import { readFileSync } from 'node:fs';
import { Primitive } from '@gltf-transform/core';
import {
	EXTTextureWebP,
	KHRMaterialsClearcoat,
	KHRMaterialsEmissiveStrength,
	KHRMaterialsUnlit,
	KHRMaterialsVariants,
	KHRTextureTransform,
} from '@gltf-transform/extensions';
import fc from 'fast-check';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { GLAvatar } from '../../../extensions/gl-avatar/avatar.js';
import { browserEncoder } from '../../../src/images/browser-encoder.js';
import { packAtlas } from '../../../transforms/optimize/atlas/pack-atlas.js';
import { optimizeRig } from '../../../transforms/optimize/optimize-rig.js';
import { CLAMP, differences, MIRROR, noise, picture, Quads, REPEAT, shade } from '../../support/atlases.js';
import {
	editGlb,
	jsonOf,
	readGlb,
	recorder,
	run,
	save,
	scratch,
	toGlb,
	validatorErrors,
} from '../../support/harness.js';

const [ONE, TWO, THREE] = await Promise.all([1, 2, 3].map((seed) => picture(noise(seed))));
const ramp = (size) => (x, y) => [(255 * (x + 0.5)) / size, (255 * (y + 0.5)) / size, 200];

async function pack(document, options) {
	const logger = recorder();
	const { report } = await packAtlas(document.setLogger(logger), { encoder: sharp, ...options });
	const glb = await toGlb(document);
	return {
		...report,
		glb,
		json: jsonOf(glb),
		logger,
		reasons: Object.fromEntries(report.apart.map((each) => [each.material, each.reason])),
	};
}

/** Packs, and holds what the written file shows against what the document did, within `steps` of 255. */
async function expectSame({ document }, { steps = 0.02, levels = [0], materials = 1, ...options } = {}) {
	const before = await Promise.all(levels.map((level) => shade(document, level)));
	const result = await pack(document, options);
	expect(result.json.materials).toHaveLength(materials);
	const written = await readGlb(result.glb);
	for (const [index, level] of levels.entries())
		for (const [key, difference] of Object.entries(differences(before[index], await shade(written, level))))
			expect(difference, `${key} at level ${level}`).toBeLessThanOrEqual(steps);
	return result;
}

const sizesOf = ({ atlases }) => atlases.flatMap(({ images }) => images.map(({ width, height }) => [width, height]));

describe('what an atlas shows', () => {
	test('flat colours and factors become swatches, and a factor that all share stays a factor', async () => {
		const quads = new Quads();
		quads.add('red', {}, null).material.setBaseColorFactor([0.8, 0.02, 0.1, 1]).setRoughnessFactor(0.3);
		quads.add('lamp').material.setBaseColorFactor([0.002, 0.2, 0.5, 0.1]).setEmissiveFactor([0.5, 0.1, 0]);
		quads.add('none').primitive.getMaterial().dispose();
		const { json, glb, atlases } = await expectSame(quads, { steps: 0.5 });
		expect(atlases[0].from).toEqual(['red', 'lamp', 'default']);
		expect(json.images).toHaveLength(3);
		expect(await validatorErrors(glb)).toEqual([]);
	});

	test('materials that differ only in name and sides keep their image and UVs', async () => {
		const quads = new Quads();
		quads.add('a', { base: ONE });
		quads.add('b', { base: ONE.slice() }).material.setDoubleSided(true);
		const { json, atlases } = await expectSame(quads);
		expect(atlases[0].images).toEqual([]);
		expect(json.materials[0].doubleSided).toBe(true);
		expect(
			quads.document
				.getRoot()
				.listTextures()
				.map((texture) => texture.getImage()),
		).toEqual([ONE]);
	});

	test('any part of a map, under any wrapping, is exact down to the fourth mip level', async () => {
		const wrap = fc.constantFrom(REPEAT, REPEAT, MIRROR, MIRROR, CLAMP);
		const [start, length] = [fc.integer({ min: -300, max: 300 }), fc.integer({ min: -120, max: 120 })];
		const part = fc.tuple(start, start, length, length, wrap, wrap, fc.nat(1));
		const property = fc.asyncProperty(fc.array(part, { minLength: 1, maxLength: 2 }), async (parts) => {
			const quads = new Quads();
			quads.add('whole', { base: THREE });
			for (const [u, v, width, height, wrapS, wrapT, image] of parts)
				quads
					.add(
						'part',
						{ base: [ONE, TWO][image] },
						[u, v, u + (width || 1), v + height].map((x) => x / 100),
					)
					.info.setWrapS(wrapS)
					.setWrapT(wrapT);
			// Past a clamped edge, each mip level repeats texels of its own.
			await expectSame(quads, { levels: parts.flat().includes(CLAMP) ? [0] : [0, 4] });
		});
		await fc.assert(property, { seed: 21, numRuns: 6 });
	});

	test('every map is packed alike, with its factors, in its own colour space', async () => {
		const quads = new Quads();
		const { material } = quads.add('all', { base: ONE, mr: TWO, normal: THREE, ao: ONE, glow: TWO });
		material.setBaseColorFactor([0.2, 0.5, 1, 1]).setMetallicFactor(0.4).setRoughnessFactor(0.7);
		material.setEmissiveFactor([0.1, 0.9, 0.3]).setNormalScale(-0.5).setOcclusionStrength(0.25);
		quads.add('some', { normal: ONE, ao: TWO, glow: THREE }).material.setEmissiveFactor([1, 0.2, 0.3]);
		quads.add('flat').material.setBaseColorFactor([0.6, 0.1, 0.1, 1]).setMetallicFactor(0);
		const result = await expectSame(quads, { steps: 1.01 });
		expect(result.atlases[0].images.map(({ slots }) => slots.length)).toEqual([1, 1, 2, 1]);
		// Normal maps without tangents need the shape that they had.
		for (const [width, height] of sizesOf(result)) expect(width).toBe(height);
		expect(await validatorErrors(result.glb)).toEqual([]);
	});

	test('texture transforms go into the UVs, and occlusion keeps a UV set of its own', async () => {
		const quads = new Quads();
		const { info, primitive } = quads.add('moved', { base: ONE }, [0, 0, 9, 9]);
		const transform = quads.document.createExtension(KHRTextureTransform).createTransform();
		info.setExtension(
			'KHR_texture_transform',
			transform.setOffset([0.3, 2.1]).setRotation(0.6).setScale([0.5, -0.7]).setTexCoord(1),
		);
		primitive.setAttribute('TEXCOORD_1', quads.uvs([0, 0, 1, 1]));
		const lit = quads.add('lit', { base: TWO, ao: THREE });
		lit.primitive.setAttribute('TEXCOORD_1', quads.uvs([0.5, 0.1, 0.2, 0.4]));
		lit.material.getOcclusionTextureInfo().setTexCoord(1);
		const { json, glb } = await expectSame(quads);
		expect(json.extensionsUsed).toBeUndefined();
		expect(json.materials[0].occlusionTexture.texCoord).toBe(1);
		expect(await validatorErrors(glb)).toEqual([]);
	});

	test('opaque joins masks of any cutoff, and alpha that was ignored cuts no holes', async () => {
		const quads = new Quads();
		const solid = quads.add('solid', { base: ONE });
		solid.material.setAlpha(0.1);
		solid.primitive.setAttribute('COLOR_0', quads.accessor('VEC4', Array(4).fill([1, 0.5, 1, 0]).flat()));
		quads.add('low', { base: TWO }).material.setAlphaMode('MASK').setAlphaCutoff(0.2);
		quads.add('high', { base: THREE }).material.setAlphaMode('MASK').setAlphaCutoff(0.6).setAlpha(0.8);
		quads.add('gone').material.setAlphaMode('MASK').setAlpha(0.3);
		quads.add('all', { base: TWO }).material.setAlphaMode('MASK').setAlphaCutoff(0);
		await expectSame(quads);
	});

	test('a mask that fades by vertex alpha keeps its cutoff', async () => {
		const quads = new Quads();
		quads.add('plain', { base: ONE }).material.setAlphaMode('MASK');
		for (const [name, cutoff] of [
			['faded', 0.3],
			['other', 0.4],
		]) {
			const { material, primitive } = quads.add(name, { base: TWO });
			material.setAlphaMode('MASK').setAlphaCutoff(cutoff);
			primitive.setAttribute(
				'COLOR_0',
				quads.accessor(
					'VEC4',
					[1, 0.2, 0.6, 0.8].flatMap((alpha) => [1, 1, 1, alpha]),
				),
			);
		}
		expect((await expectSame(quads, { materials: 2 })).reasons).toEqual({ other: 'alpha' });
	});

	test('equal extensions are shared with their maps, and emissive strength binds only what glows', async () => {
		const quads = new Quads();
		const coats = quads.document.createExtension(KHRMaterialsClearcoat);
		const coat = (name, factor, image) =>
			quads.add(name, { base: ONE }).material.setExtension(
				'KHR_materials_clearcoat',
				coats
					.createClearcoat()
					.setClearcoatFactor(factor)
					.setClearcoatTexture(image ? quads.texture(image) : null),
			);
		coat('bare', 0.5);
		const strength = quads.document.createExtension(KHRMaterialsEmissiveStrength).createEmissiveStrength();
		coat('mapped', 0.5, TWO)
			.setEmissiveFactor([1, 0, 0])
			.setExtension('KHR_materials_emissive_strength', strength.setEmissiveStrength(3));
		coat('other', 0.6);
		const { reasons, glb } = await expectSame(quads, { materials: 2 });
		expect(reasons).toEqual({ other: 'extensions' });
		expect(await validatorErrors(glb)).toEqual([]);
	});

	test('a surface without a normal map gets tangents, where the others have them', async () => {
		const quads = new Quads();
		const tangents = quads.accessor('VEC4', Array(4).fill([1, 0, 0, 1]).flat());
		quads.add('given', { normal: ONE }).primitive.setAttribute('TANGENT', tangents);
		const { primitive } = quads.add('flat');
		quads.add('derived', { normal: TWO });
		const { reasons } = await expectSame(quads, { materials: 2, steps: 1.01 });
		expect(reasons).toEqual({ derived: 'tangents' });
		expect(primitive.getAttribute('TANGENT').getElement(2, []).map(Math.abs)).toEqual([1, 0, 0, 1]);
	});

	test("the browser's encoder gives the same texels", async () => {
		const quads = new Quads();
		quads.add('a', { base: ONE }).material.setAlphaMode('MASK');
		quads.add('b', { base: TWO });
		await expectSame(quads, { encoder: browserEncoder });
	});
});

describe('what an atlas costs', () => {
	test('what no triangle reads is cropped', async () => {
		const quads = new Quads();
		const base = await picture(noise(4), 256);
		quads.add('corner', { base }, [1 / 32, 1 / 32, 7 / 32, 7 / 32]);
		quads.add('far corner', { base }, [25 / 32, 25 / 32, 31 / 32, 31 / 32]);
		quads.add('other', { base: ONE }, [1 / 8, 1 / 8, 7 / 8, 7 / 8]);
		const [[width, height]] = sizesOf(await expectSame(quads));
		expect(width * height).toBe(3 * 64 * 64);
	});

	test('an image is stored once, however it is tinted', async () => {
		const quads = new Quads();
		for (const red of [1, 0.5, 0.1])
			quads.add('tinted', { base: ONE.slice() }).material.setBaseColorFactor([red, 0.5, 1, 1]);
		quads.add('other', { base: TWO });
		const [[width, height]] = sizesOf(await expectSame(quads));
		expect(width * height).toBe(2 * 96 * 96);
	});

	test('a blended material that shares an image keeps only its own part of it', async () => {
		const quads = new Quads();
		quads.add('body', { base: ONE });
		quads.add('flat');
		quads.add('lashes', { base: ONE }, [0.4, 0.4, 0.6, 0.6]).material.setAlphaMode('BLEND').setAlpha(0.7);
		const result = await expectSame(quads, { materials: 2 });
		expect(result.json.images).toHaveLength(2);
		expect(sizesOf(result)[1]).toEqual([32, 32]);
	});

	test('each map keeps its own density, and one of factors alone is small', async () => {
		const quads = new Quads();
		const fine = await picture(noise(5), 128);
		quads.add('a', { base: ONE, normal: fine }).material.setRoughnessFactor(0.2);
		quads.add('b', { base: TWO, normal: fine });
		expect(sizesOf(await expectSame(quads)).map(([width]) => width)).toEqual([192, 384, 48]);
	});

	test('under a given size, a finer map gives way before the others shrink', async () => {
		const quads = new Quads();
		quads.add('a', { base: ONE, mr: await picture(ramp(128), 128) }, [0.125, 0.125, 0.875, 0.875]);
		quads.add('flat');
		const result = await expectSame(quads, { textureSize: 100, steps: 1 });
		expect(result.atlases[0].density).toBe(1);
		expect(Math.max(...sizesOf(result).flat())).toBeLessThanOrEqual(100);
	});

	test('a material that is too large for the atlas is left out alone', async () => {
		const quads = new Quads();
		for (const red of [1, 2, 3, 4])
			quads.add(`strip ${red}`, { base: await picture(() => [red], red < 4 ? 64 : 8200, 2) });
		const { atlases, reasons } = await pack(quads.document);
		expect(atlases.map(({ from }) => from)).toEqual([['strip 1', 'strip 2', 'strip 3']]);
		expect(reasons).toEqual({ 'strip 4': 'no-room' });
	});

	test('maps of unlike sizes are resampled in place', async () => {
		const quads = new Quads();
		const [small, large] = await Promise.all([24, 64].map((size) => picture(ramp(size), size)));
		quads.add('a', { base: large, mr: small }, [0.1, 0.1, 0.9, 0.9]);
		quads.add('b', { base: large, mr: large });
		await expectSame(quads, { steps: 1.5 });
	});

	test('charts shrink to a given size, and swatches and palettes stay exact', async () => {
		const quads = new Quads();
		quads.add('ramp', { base: await picture(ramp(512), 512) }, [0.1, 0.1, 0.9, 0.9]);
		quads.add('palette', { base: await picture(noise(6), 6) });
		quads.add('flat').material.setBaseColorFactor([0, 1, 0, 1]);
		const result = await expectSame(quads, { textureSize: 128, steps: 1.5 });
		expect(Math.max(...sizesOf(result)[0])).toBeLessThanOrEqual(128);
		expect(result.atlases[0].density).toBeGreaterThan(0.2);
	});

	test.each(['jpeg', 'webp'])('%s stays so, at a stated loss, unless it will be saved again', async (format) => {
		const waves = (phase) => (x, y) =>
			[0, 1, 2].map((k) => 128 + 100 * Math.sin(phase + x / (9 + k)) * Math.cos(y / 7));
		const images = await Promise.all([0, 1].map((phase) => picture(waves(phase), 128, 128, format)));
		const build = () => {
			const quads = new Quads();
			if (format === 'webp') quads.document.createExtension(EXTTextureWebP).setRequired(true);
			for (const base of images) quads.add('photo', { base }, [0.1, 0.1, 0.9, 0.9]);
			return quads;
		};
		const { json, atlases, glb } = await expectSame(build(), { steps: 12 });
		expect(json.images[0].mimeType).toBe(`image/${format}`);
		expect(atlases[0].images[0].error).toBeGreaterThan(0);
		expect(atlases[0].images[0].error).toBeLessThan(0.012);
		expect(await validatorErrors(glb)).toEqual([]);
		expect((await expectSame(build(), { textureFormat: 'webp' })).json.images[0].mimeType).toBe('image/png');
	});

	test('growth is a warning', async () => {
		const quads = new Quads();
		quads.add('photo', { base: await picture(noise(7), 128, 128, 'jpeg') });
		quads.add('mask', { base: ONE }).material.setAlphaMode('MASK');
		expect(JSON.stringify((await expectSame(quads)).logger)).toMatch(/the images take \d+ kB, where they took \d+ kB/);
	});
});

describe('what stays apart', () => {
	const KTX2 = Uint8Array.of(171, 75, 84, 88, 32, 50, 48, 187, 13, 10, 26, 10, ...Array(80).fill(0));
	const TETRAHEDRON = [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1];
	const reshape = (quads, primitive, corners) =>
		primitive
			.setAttribute('POSITION', quads.accessor('VEC3', TETRAHEDRON))
			.setIndices(quads.accessor('SCALAR', corners, Uint16Array));

	test.each([
		['tiling', (quads, { primitive }) => primitive.setAttribute('TEXCOORD_0', quads.uvs([0, 0, 2, 1]))],
		['blended', (_, { material }) => material.setAlphaMode('BLEND')],
		['filters', (_, { info }) => info.setMagFilter(9728)],
		['no-uvs', (_, { info }) => info.setTexCoord(1)],
		['not-triangles', (_, { primitive }) => primitive.setMode(Primitive.Mode.LINES)],
		['image-format', (quads, { material }) => material.setBaseColorTexture(quads.texture(KTX2))],
		['sides', (quads, { primitive }) => reshape(quads, primitive, [0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2])],
		['sides', (quads, { primitive }) => reshape(quads, primitive, [0, 1, 2, 2, 1, 0])],
		[undefined, (quads, { primitive }) => reshape(quads, primitive, [2, 1, 0, 1, 3, 0, 3, 2, 0, 2, 3, 1])],
		[
			'extensions',
			({ document }, { material }) =>
				material.setExtension('KHR_materials_unlit', document.createExtension(KHRMaterialsUnlit).createUnlit()),
		],
		[
			'morphed',
			(quads, { primitive }) =>
				primitive.addTarget(quads.document.createPrimitiveTarget().setAttribute('TEXCOORD_0', quads.uvs([0, 0, 1, 1]))),
		],
		[
			'mixed-uvs',
			(quads, { material, primitive }) => {
				material.setNormalTexture(quads.texture(ONE)).getNormalTextureInfo().setTexCoord(1);
				primitive.setAttribute('TEXCOORD_1', quads.uvs([0, 0, 0.5, 1]));
			},
		],
		[
			'variants',
			({ document }, { primitive }) => {
				const variants = document.createExtension(KHRMaterialsVariants);
				const mapping = variants
					.createMapping()
					.setMaterial(document.createMaterial())
					.addVariant(variants.createVariant());
				primitive.setExtension('KHR_materials_variants', variants.createMappingList().addMapping(mapping));
			},
		],
		[
			'body-ids',
			(quads, { material }) =>
				material.setExtension(
					'gl_avatar',
					quads.document.createExtension(GLAvatar).createAvatarMaterial().setBodyIdTexture(quads.texture(ONE)),
				),
		],
	])('%s', async (reason, change) => {
		const quads = new Quads();
		quads.add('a', { base: ONE }).material.setDoubleSided(true);
		quads.add('b', { base: TWO });
		const odd = quads.add('odd', { base: THREE });
		change(quads, odd);
		const stateOf = () => [
			odd.primitive.getMaterial(),
			odd.material.getBaseColorTexture(),
			...odd.primitive.listAttributes(),
		];
		const before = stateOf();
		const { report } = await packAtlas(quads.document.setLogger(recorder()), { encoder: sharp });
		expect(report.apart).toEqual(reason ? [{ material: 'odd', reason }] : []);
		expect(stateOf().every((each, at) => each === before[at] && !each.isDisposed())).toBe(reason !== undefined);
	});

	async function edited(edit) {
		const quads = new Quads();
		for (const [index, name] of ['a', 'b', 'odd'].entries()) quads.add(name).material.setRoughnessFactor(index / 2);
		return pack(await readGlb(editGlb(await toGlb(quads.document), edit)));
	}

	test('a material that a clip animates is still the one that it points at', async () => {
		const { reasons, json } = await edited((json) => {
			const pointer = '/materials/2/pbrMetallicRoughness/roughnessFactor';
			const input = json.accessors.push({ componentType: 5126, type: 'SCALAR', count: 1, min: [0], max: [0] }) - 1;
			const target = { path: 'pointer', extensions: { KHR_animation_pointer: { pointer } } };
			json.animations = [{ samplers: [{ input, output: input }], channels: [{ sampler: 0, target }] }];
			json.extensionsUsed = ['KHR_animation_pointer'];
		});
		expect(reasons).toEqual({ odd: 'named' });
		const { pointer } = json.animations[0].channels[0].target.extensions.KHR_animation_pointer;
		expect(json.materials[pointer.split('/')[2]].name).toBe('odd');
	});

	test('MToon', async () => {
		const { reasons } = await edited((json) => {
			json.materials[2].extensions = { VRMC_materials_mtoon: { specVersion: '1.0' } };
			json.extensionsUsed = ['VRMC_materials_mtoon'];
		});
		expect(reasons).toEqual({ odd: 'unknown-extension' });
	});

	test.each([
		['a shader of its own', 'VRM/MToon', []],
		['an expression that finds it by name', 'VRM_USE_GLTFSHADER', [{ materialName: 'odd' }]],
	])('a material of VRM 0 with %s', async (_, shader, materialValues) => {
		const { reasons, json } = await edited((json) => {
			const materialProperties = json.materials.map(({ name }) => ({
				name,
				shader: name === 'odd' ? shader : 'VRM_USE_GLTFSHADER',
			}));
			json.extensions = { VRM: { materialProperties, blendShapeMaster: { blendShapeGroups: [{ materialValues }] } } };
			json.extensionsUsed = ['VRM'];
		});
		expect(reasons).toEqual({ odd: 'named' });
		const entries = json.extensions.VRM.materialProperties.map((entry) => `${entry.name} ${entry.shader}`);
		expect(entries).toEqual([`${json.materials[0].name} VRM_USE_GLTFSHADER`, `${json.materials[1].name} ${shader}`]);
	});

	test('an image that cannot be decoded is an error, and changes nothing', async () => {
		const quads = new Quads();
		quads.add('a', { base: ONE });
		quads.add('b', { base: TWO.slice(0, 200) });
		const before = await toGlb(quads.document);
		await expect(pack(quads.document)).rejects.toMatchObject({ code: 'IMAGE_UNREADABLE' });
		expect(await toGlb(quads.document)).toEqual(before);
	});
});

describe('as a step of optimize', () => {
	test('rounded UVs still hit the texels of a small palette in a large atlas', async () => {
		const quads = new Quads();
		quads.add('palette', { base: await picture(noise(8), 4) }, [0.375, 0.625, 0.375, 0.625]);
		quads.add('wide', { base: await picture(() => [9, 9, 9], 1500, 16) });
		const before = await shade(quads.document);
		await quads.document.setLogger(recorder()).transform(optimizeRig({ atlas: true, encoder: sharp }));
		const [primitive] = quads.mesh.listPrimitives();
		const [positions, uvs] = ['POSITION', 'TEXCOORD_0'].map((semantic) => primitive.getAttribute(semantic));
		const vertex = [...Array(positions.getCount()).keys()].find((each) => positions.getElement(each, [])[0] < 0.5);
		const texture = primitive.getMaterial().getBaseColorTexture();
		const [x, y] = uvs.getElement(vertex, []).map((value, axis) => value * texture.getSize()[axis] - 0.5);
		expect(Math.max(Math.abs(x - Math.round(x)), Math.abs(y - Math.round(y)))).toBeLessThanOrEqual(1 / 128);
		const texel = { left: Math.round(x), top: Math.round(y), width: 1, height: 1 };
		const colour = await sharp(texture.getImage()).extract(texel).removeAlpha().raw().toBuffer();
		expect([...colour]).toEqual(before.colour.slice(0, 3).map((value) => Math.round(255 * value)));
	});

	test('the command says what it packed and what it left, and flat colours lose nothing to WebP', async () => {
		const quads = new Quads();
		quads.add('red').material.setBaseColorFactor([1, 0, 0, 1]);
		quads.add('green').material.setBaseColorFactor([0, 1, 0, 1]);
		quads.add('glass').material.setAlphaMode('BLEND');
		const { primitive } = quads.add('steel');
		const sword = quads.document.createMesh().addPrimitive(primitive);
		quads.mesh.removePrimitive(primitive);
		quads.document.getRoot().getDefaultScene().addChild(quads.document.createNode('Sword').setMesh(sword));
		const folder = scratch();
		const [input, output] = [save(folder('in.glb'), await toGlb(quads.document)), folder('out.glb')];
		const result = await run('optimize', input, '--atlas', '--keep', 'Sword', '--texture-format', 'webp', '-o', output);
		const said = JSON.stringify(result);
		expect(said).toMatch(/atlas: 2 materials became ."atlas."; 1 image of/);
		expect(said).toMatch(/"glass." is not packed into an atlas, because it is blended/);
		expect(said).toMatch(/"steel." is not packed into an atlas, because it is used only by nodes that must be kept/);
		const [texture] = (await readGlb(readFileSync(output))).getRoot().listTextures();
		expect(texture.getMimeType()).toBe('image/webp');
		expect(new Set(await sharp(texture.getImage()).raw().toBuffer())).toEqual(new Set([0, 255]));
	});
});
