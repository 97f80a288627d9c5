import {
	center,
	getTextureColorSpace,
	prune,
	quantize,
	simplify,
	textureCompress,
	unlit,
} from '@gltf-transform/functions';
import { VRMRequiredHumanBoneName } from '@pixiv/three-vrm';
import { MeshoptSimplifier } from 'meshoptimizer';
import sharp from 'sharp';
import { Vector3 } from 'three';
import { describe, expect, it } from 'vitest';
import { boxOf, listMeshes, loadVrm, modelOf, nearly, STOCK, throughProtect } from '../../support/carried.js';
import { editGlb, jsonOf, validatorErrors } from '../../support/harness.js';

const BONES = Object.values(VRMRequiredHumanBoneName);
const UNLIT = { KHR_materials_unlit: {} };
const [PLAIN, FACE, TWIN, HAT] = [0, 1, 2, 3];

/** three-vrm complains of any other curve, or none. */
const LOOK_AT = Object.fromEntries(
	['HorizontalInner', 'HorizontalOuter', 'VerticalDown', 'VerticalUp'].map((side) => [
		`lookAt${side}`,
		{ curve: [0, 0, 0, 1, 1, 1, 1, 0] },
	]),
);

const NODES = {
	Armature: { translation: [0, 0.1, 0] },
	...Object.fromEntries(
		BONES.map((bone, k) => [bone, { parent: k ? 'hips' : 'Armature', translation: [0, 0.1 + k / 20, 0] }]),
	),
	Hair: { parent: 'head', translation: [0.1, 0, 0] },
	Bead: { parent: 'Hair', translation: [0.2, -0.1, 0], mesh: PLAIN },
	Ribbon: { parent: 'Hair', translation: [0.3, 0, 0.1], mesh: PLAIN },
	Tip: { parent: 'Bead', translation: [0.2, 0, 0] },
	Ball: { parent: 'Armature', translation: [0.5, 0, 0], mesh: PLAIN },
	Follower: { parent: 'Armature', translation: [-1, 0, 0], mesh: PLAIN },
	Face: { translation: [0, 2, 0], mesh: FACE },
	Twin: { translation: [0, 2, 1], mesh: TWIN },
	Hat: { translation: [0, 3, 0], mesh: HAT },
	Feather: { parent: 'Hat', translation: [0, 0.3, 0], mesh: PLAIN },
	Unused: {},
};
const MESHES = [{ material: 0 }, { material: 1, morph: true }, { material: 1, morph: true }, { material: 0 }];
const shareMorph = (json) => {
	json.meshes[TWIN] = json.meshes[FACE];
};

const vrm0 = () =>
	modelOf({
		nodes: NODES,
		meshes: MESHES,
		images: 3,
		materials: [
			{ name: 'Cloth', extensions: UNLIT },
			{ name: 'Skin', extensions: UNLIT },
		],
		edit(json, at) {
			shareMorph(json);
			const toon = (name, textureProperties) => ({ name, shader: 'VRM/MToon', textureProperties });
			const materialValues = [{ materialName: 'Skin', propertyName: '_Color', targetValue: [0, 1, 0, 1] }];
			const VRM = {
				meta: { texture: 2 },
				humanoid: { humanBones: BONES.map((bone) => ({ bone, node: at[bone] })) },
				firstPerson: { meshAnnotations: [{ mesh: HAT, firstPersonFlag: 'ThirdPersonOnly' }], ...LOOK_AT },
				blendShapeMaster: {
					blendShapeGroups: [{ presetName: 'joy', binds: [{ mesh: FACE, index: 0, weight: 100 }], materialValues }],
				},
				secondaryAnimation: {
					colliderGroups: [{ node: at.Ball, colliders: [{ offset: { x: 0.1, y: 0, z: 0 }, radius: 0.1 }] }],
					boneGroups: [{ bones: [at.Hair], gravityPower: 1, stiffiness: 0.5, colliderGroups: [0] }],
				},
				materialProperties: [toon('Cloth', { _ShadeTexture: 1, _BumpMap: 0 }), toon('Skin', { _MainTex: 0 })],
			};
			json.extensions = { VRM };
		},
	});

const vrm1 = () =>
	modelOf({
		nodes: NODES,
		meshes: MESHES,
		images: 3,
		materials: [
			{
				name: 'Cloth',
				normalTexture: { index: 1 },
				extensions: { ...UNLIT, VRMC_materials_mtoon: { specVersion: '1.0', shadeMultiplyTexture: { index: 1 } } },
			},
			{
				name: 'Skin',
				pbrMetallicRoughness: { baseColorTexture: { index: 0 } },
				extensions: { ...UNLIT, VRMC_materials_mtoon: { specVersion: '1.0' } },
			},
		],
		edit(json, at) {
			shareMorph(json);
			const specVersion = '1.0';
			const happy = {
				morphTargetBinds: [{ node: at.Face, index: 0, weight: 1 }],
				materialColorBinds: [{ material: 1, type: 'color', targetValue: [0, 1, 0, 1] }],
			};
			json.nodes[at.Follower].extensions = {
				VRMC_node_constraint: { specVersion, constraint: { rotation: { source: at.head } } },
			};
			json.extensions = {
				VRMC_vrm: {
					specVersion,
					meta: { name: 'Doll', authors: ['Nobody'], licenseUrl: 'https://vrm.dev/licenses/1.0/', thumbnailImage: 2 },
					humanoid: { humanBones: Object.fromEntries(BONES.map((bone) => [bone, { node: at[bone] }])) },
					firstPerson: { meshAnnotations: [{ node: at.Hat, type: 'thirdPersonOnly' }] },
					expressions: { preset: { happy } },
				},
				VRMC_springBone: {
					specVersion,
					colliders: [{ node: at.Ball, shape: { sphere: { offset: [0.1, 0, 0], radius: 0.1 } } }],
					colliderGroups: [{ colliders: [0] }],
					springs: [
						{
							joints: ['Hair', 'Bead', 'Tip'].map((name) => ({ node: at[name], gravityPower: 1 })),
							colliderGroups: [0],
						},
					],
				},
			};
		},
	});

/** What three-vrm shows of an avatar that smiles, has turned its head, and has let its hair fall for a while. */
async function play(glb) {
	const vrm = await loadVrm(glb);
	vrm.expressionManager.setValue('happy', 1);
	vrm.humanoid.getNormalizedBoneNode('head').rotation.y = 0.5;
	for (let frame = 0; frame < 5; frame++) vrm.update(1 / 30);
	vrm.scene.updateMatrixWorld(true);
	const meshes = listMeshes(vrm.scene);
	const boxOfNode = (name) => boxOf(listMeshes(vrm.scene.getObjectByName(name)));
	const lookOf = ({ material, geometry: { attributes } }) =>
		`${material.name} ${material.color.getHexString()} ${[material.map, material.shadeMultiplyTexture, attributes.normal, attributes.uv, material.normalMap && attributes.tangent].map(Boolean)}`;
	const seen = {
		springs: [...vrm.springBoneManager.joints].map(({ bone }) => [
			bone.name,
			...bone.getWorldPosition(new Vector3()),
			...bone.quaternion,
		]),
		colliders: vrm.springBoneManager.colliders.map(({ matrixWorld }) => matrixWorld.elements),
		boxes: ['Hair', 'Face', 'Hat'].map(boxOfNode),
		twin: boxOf(meshes.filter((mesh) => boxOf([mesh])[2] > 0.9)),
		whole: boxOf(meshes),
		looks: [...new Set(meshes.map(lookOf))].sort(),
	};
	vrm.firstPerson.setup();
	return { ...seen, firstPerson: boxOf(meshes.filter((mesh) => mesh.layers.isEnabled(0))) };
}

describe.each([
	['VRM 0', vrm0, ['Hair', 'Bead', 'Tip', 'Ribbon']],
	['VRM 1', vrm1, ['Hair', 'Bead']],
])('a %s', async (_, create, springs) => {
	const input = await create();
	const before = await play(input);

	it('has its springs and its smile to begin with', () => {
		expect(before.springs.map(([name]) => name)).toEqual(expect.arrayContaining(springs));
		expect([before.boxes[1][5], before.twin[5]]).toEqual(nearly([0.1, 1]));
	});

	it.each(Object.keys(STOCK))('plays the same in three-vrm after %s', async (name) => {
		const { glb, warnings } = await throughProtect(input, STOCK[name]());
		expect(await play(glb)).toEqual(nearly(before));
		expect(warnings).toEqual([]);
	});

	it('is valid after optimize, which has done its work, and keeps a PNG for a thumbnail', async () => {
		const { glb } = await throughProtect(input, STOCK.optimize());
		const { nodes, meshes, accessors, images } = jsonOf(glb);
		const attributes = meshes.flatMap(({ primitives }) => primitives.map((primitive) => primitive.attributes));
		expect(nodes.map(({ name }) => name)).not.toContain('Unused');
		expect(new Set(attributes.flatMap(Object.keys))).toEqual(new Set(['POSITION', 'NORMAL', 'TANGENT', 'TEXCOORD_0']));
		expect(Math.min(...attributes.map(({ POSITION }) => accessors[POSITION].count))).toBeLessThan(9);
		expect(attributes.map(({ POSITION }) => accessors[POSITION].normalized)).toContain(true);
		expect(images.map(({ mimeType }) => mimeType)).toEqual(['image/webp', 'image/webp', 'image/png']);
		expect(await validatorErrors(glb)).toEqual([]);
	});

	it('keeps its expression when all else is simplified away', async () => {
		const { glb } = await throughProtect(input, [simplify({ simplifier: MeshoptSimplifier, error: 10 })]);
		const vrm = await loadVrm(glb);
		expect(vrm.scene.getObjectByName('Face').geometry.index.count).toBe(24);
	});

	it('tells an encoder that a shade texture holds colours', async () => {
		const spaces = [];
		await throughProtect(input, [
			(document) => spaces.push(...document.getRoot().listTextures().map(getTextureColorSpace)),
		]);
		expect(spaces.slice(0, 3)).toEqual(['srgb', 'srgb', null]);
	});

	it('lets its thumbnail be resized', async () => {
		const { glb } = await throughProtect(input, [textureCompress({ encoder: sharp, resize: [2, 2] })]);
		const sizes = [];
		await throughProtect(glb, [(document) => sizes.push(document.getRoot().listTextures()[2].getSize())]);
		expect(sizes).toEqual([[2, 2]]);
	});

	const wrapped = (transform) => (document) => document.transform(transform);
	it.each([
		['center', () => center({ pivot: [0, 1, 0] }), 'lowered by 1.00 m'],
		['unlit', () => unlit(), 'MToon overrides KHR_materials_unlit on 2 materials'],
		['a wrapped quantize', () => wrapped(quantize()), 'The mesh of "Hat" was moved'],
		['a wrapped simplify', () => wrapped(STOCK.simplify()[0]), 'lost triangles'],
	])('warns of %s', async (_, create, text) => {
		expect((await throughProtect(input, [create()])).warnings).toContainEqual(expect.stringContaining(text));
	});

	it('has each guard that goes by a name lifted again', async () => {
		const { glb: same } = await throughProtect(input, []);
		for (const name of ['prune', 'instance', 'simplify', 'quantize']) {
			const idle = Object.defineProperty(() => {}, 'name', { value: name });
			expect(await play((await throughProtect(input, [idle])).glb), name).toEqual(await play(same));
		}
	});
});

it('warns when a wrapped prune folds a texture into a colour that an expression sets', async () => {
	const { warnings } = await throughProtect(await vrm1(), [(document) => document.transform(prune())]);
	expect(warnings).toContainEqual(expect.stringContaining('"Skin", which an extension may animate, lost a texture'));
});

it('keeps the material that an expression of VRM 0 finds by its name, apart from its equal', async () => {
	const input = editGlb(await vrm0(), (json) => {
		json.extensions.VRM.materialProperties = [];
	});
	const colours = async (glb) => (await play(glb)).looks.map((look) => look.split(' ').slice(0, 2).join(' '));
	const { glb } = await throughProtect(input, STOCK.optimize());
	expect(await colours(glb)).toContain('Skin 00ff00');
	expect((await colours(glb)).filter((colour) => !colour.endsWith('00ff00'))).toHaveLength(1);
});
