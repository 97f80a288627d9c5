import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { GLAvatar, mergeAvatar, sortWeights, strictSkins } from '../../../src/index.js';
import {
	editFixture,
	expectExact,
	expectStrict,
	fixture,
	jsonOf,
	nodeNamed,
	readGlb,
	readModel,
	recorder,
	toGlb,
	validatorErrors,
} from '../../support/harness.js';
import { Oracle } from '../../support/oracle.js';

const load = (...names) => Promise.all(names.map((name) => readModel(fixture(name))));

async function merge(body, contents, options) {
	const logger = recorder();
	let report;
	await body
		.setLogger(logger)
		.transform(mergeAvatar({ contents, encoder: sharp, ...options, onReport: (given) => (report = given) }));
	const glb = await toGlb(body);
	return { glb, json: jsonOf(glb), report, warnings: logger.warnings };
}

const meshIn = (oracle, name) => oracle.deform().find((mesh) => mesh.name === name);
function expectSamePoints(actual, expected) {
	expect(actual).toHaveLength(expected.length);
	expect(Math.max(...actual.map((point, vertex) => point.distanceTo(expected[vertex])))).toBeLessThan(1e-5);
}

describe('the fixture avatar', () => {
	it('has each part where its file and the joints put it, in one scene and one walk', async () => {
		const [body, ...contents] = await load('mannequin', 'coat', 'hat', 'ponytail');
		const before = await Promise.all(contents.map(toGlb));
		const { glb, json } = await merge(body, contents);
		expect(await Promise.all(contents.map(toGlb))).toEqual(before);
		expect([
			json.extensionsUsed,
			json.scenes.length,
			json.animations.map(({ name }) => name),
			await validatorErrors(glb),
		]).toEqual([undefined, 1, ['Walk'], []]);

		const merged = await Oracle.load(glb);
		const [coat, hat, ponytail] = await Promise.all(before.map(Oracle.load));
		// Alone, the coat's node puts it in the bind pose, which is the mannequin's rest pose.
		expectSamePoints(
			meshIn(merged.pose({ morph: 0.7 }), 'Coat').positions,
			meshIn(coat.pose({ morph: 0.7 }), 'Coat').positions,
		);
		const instant = { clip: 0, time: 0.3 };
		const head = (await Oracle.load(readFileSync(fixture('mannequin')))).pose(instant).world('Head');
		const onHead = ({ positions }) => positions.map((point) => point.applyMatrix4(head));
		expectSamePoints(meshIn(merged.pose(instant), 'Hat').positions, onHead(meshIn(hat.pose(), 'Hat')));
		expectSamePoints(meshIn(merged, 'Ponytail').positions, onHead(meshIn(ponytail.pose(instant), 'Ponytail')));

		const strict = await toGlb(await body.transform(strictSkins(), sortWeights()));
		expectStrict(jsonOf(strict));
		await expectExact(glb, strict);
	});

	it('takes a rigid bind of dialect 1', async () => {
		const hat = await readGlb(
			editFixture('hat', (json) => (json.nodes[0].extensions.gl_avatar = { skin: { name: 'main', joint: 7 } })),
		);
		const [body] = await load('mannequin');
		await merge(body, [hat]);
		expect(nodeNamed(body, 'Hat').getParentNode().getName()).toBe('LeftHand');
	});

	it('keeps the credit of every file', async () => {
		const [body, hat] = await load('mannequin', 'hat');
		body.getRoot().getAsset().copyright = 'Body makers';
		hat.getRoot().getAsset().copyright = 'Hat makers';
		expect((await merge(body, [hat])).json.asset.copyright).toBe('Body makers; Hat makers');
	});
});

it.each([
	['coat', (json) => (json.extensions.gl_avatar.linkedSkeletons[0].skeleton = 'other'), /needs the joint list "other"/],
	['coat', (json) => json.accessors.find(({ type }) => type === 'MAT4').count--, /has 16 inverse bind matrices/],
	['hat', (json) => (json.nodes[0].extensions.gl_avatar.root = 'nose'), /needs the attachment node "nose"/],
	['hat', (json) => (json.nodes[0].extensions.gl_avatar = { skin: { name: 'main', joint: 17 } }), /joint 17/],
])('refuses a %s that does not fit, says what the skeleton offers, and changes nothing', async (name, edit, cause) => {
	const [body, ponytail] = await load('mannequin', 'ponytail');
	const before = await toGlb(body);
	const error = await merge(body, [ponytail, await readGlb(editFixture(name, edit))]).catch((thrown) => thrown);
	expect(error).toMatchObject({
		code: 'AVATAR_LINK',
		pointer: expect.stringContaining('/nodes/0/'),
		message: expect.stringMatching(cause),
	});
	expect(error.message).toContain('"main" (17 joints); and the nodes: "head", "right-hand"');
	expect(await toGlb(body)).toEqual(before);
});

it('refuses the files in the wrong order', async () => {
	const [body, coat] = await load('mannequin', 'coat');
	await expect(merge(coat, [body])).rejects.toThrow(/Give the skeleton file first/);
});

describe('hiding', () => {
	const imageOf = (width, height, texels) =>
		sharp(Uint8Array.from(texels.flat()), { raw: { width, height, channels: texels[0].length } });
	const texelsOf = async (texture) => [...(await sharp(texture.getImage()).ensureAlpha().raw().toBuffer())];

	/** The body's ids are 1, 2 in its top row and 3, 200 below. The coat hides 2, 3 and 4. */
	async function maskedWood(prepare) {
		const [body, coat] = await load('mannequin', 'coat');
		const [wood] = body.getRoot().listMaterials();
		wood
			.getExtension('gl_avatar')
			.getBodyIdTexture()
			.setImage(
				await imageOf(2, 2, [[1], [2], [3], [200]])
					.withIccProfile('srgb')
					.png()
					.toBuffer(),
			);
		await prepare(wood, body);
		const { glb } = await merge(body, [coat]);
		expect(await validatorErrors(glb)).toEqual([]);
		return { wood, body, alphas: (await texelsOf(wood.getBaseColorTexture())).filter((_, at) => at % 4 === 3) };
	}

	it('masks a colour texture of another size, and keeps its colours', async () => {
		const texels = Array.from({ length: 8 }, (_, at) => [at, 10, 20, 40]);
		const { wood, alphas, body } = await maskedWood(async (material) =>
			material
				.setAlpha(0.2)
				.getBaseColorTexture()
				.setImage(await imageOf(4, 2, texels).png().toBuffer()),
		);
		// The material was opaque, so its alpha meant nothing.
		expect(alphas).toEqual([255, 255, 0, 0, 0, 0, 255, 255]);
		expect([wood.getAlphaMode(), wood.getAlphaCutoff(), wood.getAlpha()]).toEqual(['MASK', 0.5, 1]);
		expect((await texelsOf(wood.getBaseColorTexture())).slice(20, 23)).toEqual([5, 10, 20]);
		expect(body.getRoot().listTextures()).toHaveLength(1);
	});

	it('keeps the alpha of a blended material', async () => {
		const image = await imageOf(2, 2, Array(4).fill([9, 9, 9, 100]))
			.png()
			.toBuffer();
		const { wood, alphas } = await maskedWood((material) =>
			material.setAlphaMode('BLEND').getBaseColorTexture().setImage(image),
		);
		expect([wood.getAlphaMode(), alphas]).toEqual(['BLEND', [100, 0, 0, 100]]);
	});

	it('makes a white texture where there is none', async () => {
		expect((await maskedWood((material) => material.getBaseColorTexture().dispose())).alphas).toEqual([255, 0, 0, 255]);
	});

	it('leaves a JPEG that another material shares as it is', async () => {
		const image = await imageOf(2, 2, Array(4).fill([90, 90, 90]))
			.jpeg()
			.toBuffer();
		const { alphas, body } = await maskedWood((material, document) => {
			document
				.createMaterial('Other')
				.setBaseColorTexture(material.getBaseColorTexture().setImage(image).setMimeType('image/jpeg'));
		});
		expect([alphas, body.getRoot().listMaterials()[1].getBaseColorTexture().getImage()]).toEqual([
			[255, 0, 0, 255],
			image,
		]);
	});

	it("gives a primitive that shares the body's material, but has no table, an unmasked copy", async () => {
		const { body } = await maskedWood((material, document) => {
			const [mesh] = document.getRoot().listMeshes();
			const [primitive] = mesh.listPrimitives();
			mesh.addPrimitive(primitive.clone());
			primitive.setExtension(
				'gl_avatar',
				document
					.createExtension(GLAvatar)
					.createAvatarPrimitive()
					.setBodyIdTexture(material.getExtension('gl_avatar').getBodyIdTexture()),
			);
			material.setExtension('gl_avatar', null);
		});
		expect(
			body
				.getRoot()
				.listMeshes()[0]
				.listPrimitives()
				.map((each) => each.getMaterial().getAlphaMode()),
		).toEqual(['MASK', 'OPAQUE']);
	});

	it('needs an encoder and an image that it can decode, and says so before any change', async () => {
		const [body, coat] = await load('mannequin', 'coat');
		await expect(merge(body, [coat], { encoder: undefined })).rejects.toThrow(/encoder: sharp/);
		body.getRoot().listTextures()[0].setImage(new Uint8Array(99));
		await expect(merge(body, [coat])).rejects.toMatchObject({ code: 'IMAGE_UNREADABLE', pointer: '/images/0' });
		expect(nodeNamed(body, 'Coat')).toBeUndefined();
		expect((await merge(body, [coat], { hide: 'none' })).report.maskedMaterials).toEqual([]);
	});

	it('removes just the triangles of hidden parts, with their skin and morph data, and then needs no mask', async () => {
		const [body, coat] = await load('mannequin', 'coat');
		const uvs = body.getRoot().listMeshes()[0].listPrimitives()[0].getAttribute('TEXCOORD_0');
		const ids = Array.from({ length: uvs.getCount() }, (_, vertex) => uvs.getElement(vertex, [])).map(
			([u, v]) => Math.floor(v * 4) * 4 + Math.floor(u * 4),
		);
		const indices = [...body.getRoot().listMeshes()[0].listPrimitives()[0].getIndices().getArray()];
		const shown = indices.filter((vertex) => ![2, 3, 4].includes(ids[vertex]));
		const instant = { clip: 0, time: 0.4, morph: 1 };
		const whole = meshIn((await Oracle.load(await toGlb(body))).pose(instant), 'Body').positions;

		const { glb, report } = await merge(body, [coat], { hide: 'triangles' });
		expect([report.trianglesRemoved, report.maskedMaterials, await validatorErrors(glb)]).toEqual([
			(indices.length - shown.length) / 3,
			[],
			[],
		]);
		const left = meshIn((await Oracle.load(glb)).pose(instant), 'Body').positions;
		expectSamePoints(
			[...body.getRoot().listMeshes()[0].listPrimitives()[0].getIndices().getArray()].map((vertex) => left[vertex]),
			shown.map((vertex) => whole[vertex]),
		);
		expect(left).toHaveLength(new Set(shown).size);
	});

	it('keeps, and masks, a triangle whose corners are hidden but whose middle shows', async () => {
		const [body, coat] = await load('mannequin', 'coat');
		const texels = Array.from({ length: 128 * 128 }, () => [2]);
		texels[14 * 128 + 80] = [1];
		body
			.getRoot()
			.listTextures()[1]
			.setImage(await imageOf(128, 128, texels).png().toBuffer());
		const { report } = await merge(body, [coat], { hide: 'triangles' });
		expect(report.maskedMaterials).toEqual(['Wood']);
		expect(body.getRoot().listMeshes()[0].listPrimitives()[0].getIndices().getCount() / 3).toSatisfy(
			(count) => count >= 1 && count <= 12,
		);
	});
});

it('sets a shape on the body and on each garment that has it', async () => {
	const [body, ...contents] = await load('mannequin', 'coat', 'hat');
	await expect(merge(body, contents, { morphs: { Bely: 1 } })).rejects.toThrow(/The files have: "Belly"/);
	expect((await merge(body, contents, { morphs: { Belly: 0.8 } })).json.meshes.map(({ weights }) => weights)).toEqual([
		[0.8],
		[0.8],
		undefined,
	]);
});

describe('an attached model', () => {
	it('rides on an articulated attach point, and its clashing names are changed and reported', async () => {
		const [rover, twin] = await load('rover', 'rover');
		const { glb, json, report } = await merge(rover, [], { attach: [{ document: twin, node: 'DishFeed' }] });
		expect(report.contents[0].renamed).toContainEqual({ kind: 'articulation', from: 'Dish', to: 'Dish_2' });
		expect(json.extensions.AGI_stk_metadata.solarPanelGroups.map(({ name }) => name)).toEqual(['Deck', 'Deck_2']);
		const alone = await Oracle.load(readFileSync(fixture('rover')));
		const feed = alone
			.pose({ stages: { 'Dish.Azimuth': 100 } })
			.world('DishFeed')
			.clone();
		const expected = meshIn(alone.pose({ stages: { 'Dish.Azimuth': -50 } }), 'Dish').positions.map((point) =>
			point.applyMatrix4(feed),
		);
		const dishes = (await Oracle.load(glb))
			.pose({ stages: { 'Dish.Azimuth': 100, 'Dish_2.Azimuth': -50 } })
			.deform()
			.filter(({ name }) => name.startsWith('Dish'));
		expectSamePoints(dishes[1].positions, expected);
	});

	it('needs a node that exists', async () => {
		const [rover, body] = await load('rover', 'mannequin');
		await expect(merge(rover, [], { attach: [{ document: body, node: 'toolmount' }] })).rejects.toThrow(
			/nearest names are: "ToolMount"/,
		);
	});
});
