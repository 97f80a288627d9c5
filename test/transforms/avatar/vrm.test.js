// What our steps do with VRM data, as three-vrm reads the result.
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import {
	bakePose,
	buildRig,
	mergeAvatar,
	repairRig,
	rootMotionClips,
	splitAvatar,
	strictSkins,
} from '../../../src/index.js';
import {
	editFixture,
	fixture,
	jsonOf,
	nodeNamed,
	readGlb,
	readModel,
	toGlb,
	validatorErrors,
} from '../../support/harness.js';
import { addChannel, rotation } from '../../support/rigs.js';
import { attaching, step, transformed, wearing } from '../../support/steps.js';
import { loadVrm, meshesChangedBy, springsOf, vrm } from '../../support/vrms.js';

const TURNED = rotation(0.4, 1.1, -0.7);

describe.each([0, 1])('VRM %i', (version) => {
	const body = (options) => vrm(version, 'Body', { chains: ['Bang'], ...options });
	const wig = (options) => vrm(version, 'Hairdo', { chains: ['Tail'], ball: [0.03, 0.05, -0.2], ...options });
	// The last bone swings in version 0, and is only the tail in version 1.
	const chain = (name, ball) => (version ? [1, 2] : [1, 2, 3]).map((k) => [name + k, 0.02, [...ball, 0.1]]);
	const BOTH_CHAINS = [...chain('Bang', [0, 1.6, 0]), ...chain('Tail', [0.03, 1.65, -0.2])];

	it.each([
		['the same bones', {}],
		['other axes', { axes: TURNED }],
		['other axes, in centimetres', { axes: TURNED, unit: 100 }],
	])('joins the springs, expressions and annotations of a garment with %s', async (_, options) => {
		const contents = [await readGlb(await wig(options))];
		const { glb, codes } = await transformed(await body(), step(buildRig, { contents }));
		const avatar = await loadVrm(glb);
		expect(codes).toEqual([]);
		expect(springsOf(avatar)).toEqual(BOTH_CHAINS);
		expect(meshesChangedBy(avatar, 'happy')).toEqual(['Body', 'Hairdo']);
		expect(meshesChangedBy(avatar, 'tintBody')).toEqual(['Body']);
		expect(meshesChangedBy(avatar, 'tintHairdo')).toEqual(['Hairdo']);
		const annotated = avatar.firstPerson.meshAnnotations.filter(({ type }) => type === 'both');
		expect(annotated.map(({ meshes }) => meshes[0].name)).toEqual(['Body', 'Hairdo']);
		expect(await validatorErrors(glb)).toEqual([]);
	});

	it("swings a chain that both files have once, and says so where the garment's was another", async () => {
		const same = await transformed(
			await body(),
			wearing(await wig({ chains: ['Bang', 'Tail'], ball: [0, 0, 0], axes: TURNED })),
		);
		expect([same.codes, springsOf(await loadVrm(same.glb)).length]).toEqual([[], BOTH_CHAINS.length]);
		const other = await transformed(await body(), wearing(await wig({ chains: ['Bang', 'Tail'] })));
		expect([other.codes, springsOf(await loadVrm(other.glb))]).toEqual([['VRM_DATA_DROPPED'], BOTH_CHAINS]);
	});

	it('warns of a licence that is left out, and of the humanoid of an attached avatar', async () => {
		const edit = (json) => Object.assign(Object.values(json.extensions)[0].meta, { version: '2' });
		const worn = await transformed(await body(), wearing(await wig({ edit })));
		expect(worn.text).toMatch(/earlier file's data is used for these: "meta"\. Check that its licence/);
		const held = await transformed(await body(), attaching(await wig(), 'leftHand'));
		expect(held.text).toMatch(/earlier file's data is used for these: "humanoid"/);
		expect(springsOf(await loadVrm(held.glb))).toHaveLength(BOTH_CHAINS.length);
	});

	it('leaves out the other version, with a warning', async () => {
		const first = await body();
		const { glb, json, codes } = await transformed(
			first,
			wearing(await vrm(1 - version, 'Hairdo', { chains: ['Tail'] })),
		);
		expect(codes).toEqual(['ROOT_EXTENSION_DROPPED']);
		expect(json.extensionsUsed).toEqual(jsonOf(first).extensionsUsed.sort());
		expect(springsOf(await loadVrm(glb))).toEqual(chain('Bang', [0, 1.6, 0]));
	});

	it('binds both halves of a mesh that repair divides', async () => {
		const edit = ({ meshes: [{ primitives }] }) =>
			primitives.push({ ...primitives[0], attributes: { POSITION: primitives[0].attributes.POSITION } });
		const { glb, codes } = await transformed(await body({ edit }), step(repairRig));
		expect([codes, meshesChangedBy(await loadVrm(glb), 'happy').length]).toEqual([['REPAIRED_UNWEIGHTED_SKIN'], 2]);
	});

	it('stays a valid avatar when a bound part is split off, and says what the part loses', async () => {
		const dressed = await transformed(await body(), wearing(await wig()));
		const { skeleton, diagnostics } = await splitAvatar(await readGlb(dressed.glb), { parts: ['Hairdo'] });
		expect(diagnostics.map(({ code }) => code)).toEqual(['PART_MATERIAL_REFERENCED']);
		const avatar = await loadVrm(await toGlb(skeleton));
		expect([meshesChangedBy(avatar, 'happy'), springsOf(avatar)]).toEqual([['Body'], BOTH_CHAINS]);
	});

	it('warns of a pose that turns a humanoid bone, and not of one that turns the hair', async () => {
		const codesFor = async (bone) => {
			const document = await readGlb(await body());
			addChannel(document, document.createAnimation('Nod'), nodeNamed(document, bone), 'rotation', [0], [TURNED]);
			return (await transformed(await toGlb(document), step(bakePose))).codes;
		};
		expect([await codesFor('head'), await codesFor('Bang1')]).toEqual([['VRM_REST_POSE_CHANGED'], []]);
	});

	it("takes a removed node's collider out, and keeps the others with their springs", async () => {
		const edit = (json, at) => {
			const node = json.nodes.push({ name: 'Post' }) - 1;
			const { colliders, colliderGroups, springs, boneGroups } =
				json.extensions.VRMC_springBone ?? json.extensions.VRM.secondaryAnimation;
			const list = colliders ?? colliderGroups;
			list.unshift({ ...list[0], node });
			if (springs) colliderGroups[0].colliders = [0, 1];
			else boneGroups[0].colliderGroups = [0, 1];
			json.nodes[at('hips')].children.push(node);
		};
		const remove = () => (document) => nodeNamed(document, 'Post').dispose();
		const { glb, codes } = await transformed(await body({ edit }), remove);
		expect([codes, springsOf(await loadVrm(glb))]).toEqual([['EXTENSION_TARGET_REMOVED'], chain('Bang', [0, 1.6, 0])]);
	});

	it('warns where strict adds a node to a spring, if every node swings', async () => {
		const edit = (json, at) => Object.assign(json.nodes[at('Bang3')], { mesh: 0, skin: 0 });
		const { codes } = await transformed(await body({ edit }), step(strictSkins));
		expect(codes).toEqual(version ? [] : ['VRM_SPRING_CHANGED']);
	});
});

it("keeps each VRM 0 material's properties, past a file that is no VRM", async () => {
	const plain = await vrm(0, 'Plain', { edit: (json) => Object.assign(json, { extensions: {}, extensionsUsed: [] }) });
	const { glb } = await transformed(await vrm(0, 'Body'), wearing(plain, await vrm(0, 'Hairdo')));
	const { scene } = await loadVrm(glb);
	const powerOf = (name) => scene.getObjectByName(name).material.parametricRimFresnelPowerFactor;
	expect(['Body', 'Plain', 'Hairdo'].map(powerOf)).toEqual([4, undefined, 6]);
});

it('binds the copy of a VRM 0 mesh that strict makes for a second skin', async () => {
	const edit = (json) => {
		const { joints } = json.skins[0];
		json.skins.push({ joints: joints.toReversed() });
		json.scenes[0].nodes.push(json.nodes.push({ name: 'Twin', mesh: 0, skin: 1 }) - 1);
	};
	const { glb, json } = await transformed(await vrm(0, 'Body', { edit }), step(strictSkins, { conflicts: 'helpers' }));
	expect(json.meshes).toHaveLength(2);
	expect(meshesChangedBy(await loadVrm(glb), 'happy')).toEqual(['Body', 'Twin']);
});

it('moves the capsule and the plane of an extended collider into the axes of the bone that replaces theirs', async () => {
	const edit = ({ extensions: { VRMC_springBone: springs }, extensionsUsed }) => {
		const extended = { specVersion: '1.0', shape: { plane: { offset: [0, 0, 2] } } };
		springs.colliders[0].shape = { capsule: { radius: 0.1, tail: [1, 0, 0] } };
		springs.colliders[0].extensions = { VRMC_springBone_extended_collider: extended };
		extensionsUsed.push('VRMC_springBone_extended_collider');
	};
	// A quarter turn about Y takes the garment's Z to X, and its X to -Z.
	const garment = await vrm(1, 'Hairdo', { axes: rotation(0, Math.PI / 2, 0), edit });
	const { json } = await transformed(await vrm(1, 'Body'), wearing(garment));
	const { shape, extensions } = json.extensions.VRMC_springBone.colliders[1];
	const near = (...values) => values.map((value) => expect.closeTo(value, 5));
	expect(shape.capsule).toMatchObject({ offset: near(0, 0, 0), tail: near(0, 0, -1) });
	expect(extensions.VRMC_springBone_extended_collider.shape.plane).toEqual({
		offset: near(2, 0, 0),
		normal: near(1, 0, 0),
	});
});

it.each([
	[[0, 0, 0, 1], []],
	[TURNED, ['BONE_REFERENCE_CHANGED']],
])("makes a garment's constraint follow the body's bone, and warns if its axes were %j", async (axes, expected) => {
	const edit = (json, at) => {
		const constraint = { rotation: { source: at('leftHand') } };
		json.nodes[at('Tail1')].extensions = { VRMC_node_constraint: { specVersion: '1.0', constraint } };
		json.extensionsUsed.push('VRMC_node_constraint');
	};
	const garment = await vrm(1, 'Hairdo', { chains: ['Tail'], axes, edit });
	const { glb, codes } = await transformed(await vrm(1, 'Body'), wearing(garment));
	const { nodeConstraintManager, humanoid } = await loadVrm(glb);
	const [{ source }] = nodeConstraintManager.constraints;
	expect([source === humanoid.getRawBoneNode('leftHand'), codes]).toEqual([true, expected]);
});

it("hides a VRM 0 body in the material's own properties, which loaders go by", async () => {
	const body = editFixture('mannequin', (json) => {
		const { index } = json.materials[0].pbrMetallicRoughness.baseColorTexture;
		const textureProperties = { _MainTex: index, _ShadeTexture: index };
		json.extensions.VRM = { materialProperties: [{ shader: 'VRM/MToon', textureProperties }] };
		json.extensionsUsed.push('VRM');
	});
	const contents = [await readModel(fixture('coat'))];
	const { json } = await transformed(body, step(mergeAvatar, { contents, encoder: sharp }));
	const { index } = json.materials[0].pbrMetallicRoughness.baseColorTexture;
	expect(json.extensions.VRM.materialProperties[0]).toMatchObject({
		textureProperties: { _MainTex: index },
		floatProperties: { _BlendMode: 1, _Cutoff: 0.5 },
		keywordMap: { _ALPHATEST_ON: true },
	});
});

it.each([
	['leftHand', []],
	['rightHand', ['BONE_DATA_DROPPED']],
])("compares the constraint of a replaced bone with the body's by what it follows: %s", async (source, expected) => {
	const follow = (bone) => (json, at) => {
		const constraint = { roll: { source: at(bone), rollAxis: 'X' } };
		json.nodes[at('leftLowerArm')].extensions = { VRMC_node_constraint: { specVersion: '1.0', constraint } };
		json.extensionsUsed.push('VRMC_node_constraint');
	};
	// The garment has its left hand at another index.
	const edit = (json, at) => {
		const left = json.nodes[at('leftHand')];
		json.nodes.push({ ...left });
		for (const node of json.nodes)
			node.children &&= node.children.map((child) => (json.nodes[child] === left ? json.nodes.length - 1 : child));
		left.name = 'Spare';
		json.skins[0].joints = json.skins[0].joints.map((joint) => (json.nodes[joint] === left ? at('leftHand') : joint));
		json.extensions = {};
		follow(source)(json, at);
	};
	const garment = await vrm(1, 'Glove', { axes: TURNED, edit });
	expect((await transformed(await vrm(1, 'Body', { edit: follow('leftHand') }), wearing(garment))).codes).toEqual(
		expected,
	);
});

it('warns of root motion in a VRM clip', async () => {
	const edit = (json) => {
		json.extensions = { VRMC_vrm_animation: { specVersion: '1.0', humanoid: json.extensions.VRMC_vrm.humanoid } };
		json.extensionsUsed = ['VRMC_vrm_animation'];
	};
	const document = await readGlb(await vrm(1, 'Body', { edit }));
	addChannel(
		document,
		document.createAnimation('Walk'),
		nodeNamed(document, 'hips'),
		'translation',
		[0, 1],
		[0, 1, 0, 0, 1, 2],
	);
	expect((await transformed(await toGlb(document), step(rootMotionClips))).codes).toEqual(['VRM_ROOT_MOTION']);
});

it('shades a body with the texture that overrides its colour', async () => {
	const body = editFixture('mannequin', (json) => {
		const [material] = json.materials;
		material.extensions.VRMC_materials_mtoon = { shadeMultiplyTexture: material.pbrMetallicRoughness.baseColorTexture };
		json.extensionsUsed.push('VRMC_materials_mtoon');
	});
	const tanned = await readGlb(body);
	tanned.getRoot().listMaterials()[0].getBaseColorTexture().setName('tanned');
	const [{ document }] = (await splitAvatar(tanned, { looks: ['Wood'] })).contents;
	const { json } = await transformed(body, step(mergeAvatar, { contents: [document] }));
	const { index } = json.materials[0].extensions.VRMC_materials_mtoon.shadeMultiplyTexture;
	expect(json.images[json.textures[index].source].name).toBe('tanned');
});
