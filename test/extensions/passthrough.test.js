import { readFileSync } from 'node:fs';
import { NodeIO } from '@gltf-transform/core';
import { dedup, flatten, join, palette, prune, resample } from '@gltf-transform/functions';
import { describe, expect, it } from 'vitest';
import { protect, RIG_EXTENSIONS } from '../../src/index.js';
import {
	editFixture,
	editGlb,
	fixture,
	jsonOf,
	readGlb,
	recorder,
	run,
	runOk,
	save,
	scratch,
	toGlb,
	validatorErrors,
} from '../support/harness.js';

const indexOf = (list, name) => list.findIndex((each) => each.name === name);
const use = (json, ...names) => (json.extensionsUsed = [...(json.extensionsUsed ?? []), ...names]);

async function through(command, glb, ...flags) {
	const path = scratch();
	const result = await runOk(command, save(path('in.glb'), glb), flags, '-o', path('out.glb'));
	return { ...result, json: jsonOf(readFileSync(path('out.glb'))), path: path('out.glb') };
}

it.each([[7], [0], [false], ['text'], [[1, 'a']], [null], [{}], [{ deep: [{ a: null }] }]])(
	'carries the extras %j on every kind of object',
	async (extras) => {
		const ownersIn = (json) => [
			json,
			json.asset,
			json.scenes[0],
			json.nodes[0],
			json.skins[0],
			json.meshes[0],
			json.meshes[0].primitives[0],
			json.accessors[json.meshes[0].primitives[0].indices],
			json.materials[0],
			json.materials[0].pbrMetallicRoughness,
			json.materials[0].pbrMetallicRoughness.baseColorTexture,
			json.textures[0],
			json.samplers[0],
			json.images[0],
			json.buffers[0],
			json.animations[0],
			json.animations[0].samplers[0],
			json.animations[0].channels[0],
			json.animations[0].channels[0].target,
			json.extensions.gl_avatar,
		];
		const glb = editFixture('mannequin', (json) => {
			for (const owner of ownersIn(json)) owner.extras = extras;
		});
		const owners = ownersIn((await through('strict', glb)).json);
		expect(owners.map((owner) => owner.extras)).toEqual(owners.map(() => extras));
	},
);

it('keeps tiny transforms, and the order, names and unused entries of textures and samplers', async () => {
	const tiny = { translation: [1e-7, 0, 0], rotation: [0, 2e-6, 0, 1], scale: [1, 1.000004, 1] };
	const glb = editFixture('mannequin', (json) => {
		Object.assign(json.nodes.at(-1), tiny);
		json.samplers = [{ name: 'nearest', magFilter: 9728 }, { name: 'plain' }];
		json.textures = [
			{ name: 'unused', source: 1, sampler: 0 },
			{ name: 'first', source: 0, sampler: 1 },
			{ name: 'empty' },
			{ name: 'twin', source: 0, sampler: 1 },
			{ source: 1 },
		];
		json.materials[0].pbrMetallicRoughness.baseColorTexture.index = 3;
		json.materials[0].extensions.gl_avatar.bodyIdLUT = 4;
	});
	const [{ json }, { textures, samplers, materials }] = [await through('convert', glb), jsonOf(glb)];
	expect([json.textures, json.samplers, json.materials]).toEqual([textures, samplers, materials]);
	expect(json.nodes.at(-1)).toMatchObject(tiny);
});

describe('an unknown extension', () => {
	const withUnknown = (block, name = 'rover') =>
		editFixture(name, (json) => {
			use(json, 'ACME_thing');
			json.extensionsRequired = ['ACME_thing'];
			json.extensions.ACME_thing = block;
			json.nodes[0].extensions = { ...json.nodes[0].extensions, ACME_thing: { hinge: true } };
		});

	it('is kept as it is, with one warning, and what it may count stays in order', async () => {
		const block = { node: 3, things: [{ material: 2, level: 9 }] };
		const glb = withUnknown(block);
		const { json, err } = await through('build', glb);
		expect([json.extensions.ACME_thing, json.nodes[0].extensions.ACME_thing, json.extensionsRequired]).toEqual([
			block,
			{ hinge: true },
			['ACME_thing'],
		]);
		for (const list of ['nodes', 'meshes', 'materials']) {
			expect(json[list].slice(0, jsonOf(glb)[list].length).map(({ name }) => name)).toEqual(
				jsonOf(glb)[list].map(({ name }) => name),
			);
		}
		expect(err.match(/ACME_thing" is passed through/g)).toHaveLength(1);
	});

	it.each([
		{ accessor: 1 },
		{ data: { bufferView: 0 } },
		{ skins: [0] },
		{ attributes: { SIZE: 2 } },
		{ sourceAccessorIndex: 1 },
	])('with %j is refused, unless --unknown decides', async (block) => {
		const path = scratch();
		const refusal = await run('build', save(path('in.glb'), withUnknown(block)), '-o', path('out.glb'));
		expect([refusal.code, refusal.err]).toEqual([2, expect.stringMatching(/\/extensions\/ACME_thing\/.*--unknown/)]);
		expect((await through('build', withUnknown(block), '--unknown', 'keep')).json.extensions.ACME_thing).toEqual(block);
		const dropped = await through('build', withUnknown(block), '--unknown', 'drop');
		expect([JSON.stringify(dropped.json).includes('ACME'), dropped.err]).toEqual([
			false,
			expect.stringContaining('is dropped'),
		]);
	});

	it('is refused by --unknown fail', async () => {
		const path = scratch();
		expect(
			(await run('convert', save(path('in.glb'), withUnknown({})), '--unknown', 'fail', '-o', path('out.glb'))).code,
		).toBe(2);
	});

	it('in a content file is renumbered, guessing what they refer to, which is said', async () => {
		const hat = save(scratch()('hat.glb'), withUnknown({ node: 0 }, 'hat'));
		const { json, err } = await through('merge', readFileSync(fixture('mannequin')), hat);
		expect([json.nodes[json.extensions.ACME_thing.node].name, err]).toEqual([
			'Hat',
			expect.stringContaining('renumbered, guessing what they refer to'),
		]);
	});

	it('makes a stock writer warn, since that cannot write it', async () => {
		const logger = recorder();
		await new NodeIO()
			.setLogger(logger)
			.registerExtensions(RIG_EXTENSIONS)
			.writeBinary(await readGlb(withUnknown({})));
		expect(logger.warnings).toEqual([expect.stringContaining('not registered')]);
	});
});

describe('VRM', () => {
	const vrm0 = (json) => {
		use(json, 'VRM');
		json.nodes.unshift({ name: 'Orphan' });
		for (const node of json.nodes) node.children &&= node.children.map((child) => child + 1);
		for (const { target } of json.animations[0].channels) target.node++;
		for (const list of [json.scenes[0], json.skins[0]])
			for (const key of ['nodes', 'joints']) list[key] &&= list[key].map((node) => node + 1);
		json.extensions.gl_avatar.nodes = { head: indexOf(json.nodes, 'Head') };
		json.extensions.VRM = {
			meta: { texture: 0 },
			humanoid: {
				humanBones: ['Hips', 'Head'].map((name) => ({ bone: name.toLowerCase(), node: indexOf(json.nodes, name) })),
			},
			firstPerson: { firstPersonBone: -1 },
			blendShapeMaster: { blendShapeGroups: [{ binds: [{ mesh: 0, index: 0 }] }] },
			materialProperties: [
				{
					name: 'Wood',
					shader: 'VRM/MToon',
					textureProperties: { _MainTex: json.materials[0].pbrMetallicRoughness.baseColorTexture.index },
				},
			],
		};
	};

	it('0 follows nodes that a stock transform renumbers', async () => {
		const document = await readGlb(editFixture('mannequin', vrm0));
		const { nodes, extensions } = jsonOf(await toGlb(await document.transform(protect(flatten(), prune(), dedup()))));
		expect(indexOf(nodes, 'Orphan')).toBe(-1);
		expect(extensions.VRM.humanoid.humanBones.map(({ node }) => nodes[node].name)).toEqual(['Hips', 'Head']);
		expect(extensions.VRM.firstPerson).toEqual({ firstPersonBone: -1 });
	});

	it('0 gets an entry for each material that a merge adds', async () => {
		const { json } = await through('build', editFixture('mannequin', vrm0), fixture('hat'), fixture('ponytail'));
		expect(json.extensions.VRM.materialProperties.map(({ name }) => name)).toEqual(
			json.materials.map(({ name }) => name),
		);
		expect(json.extensions.VRM.materialProperties[0].textureProperties._MainTex).toBe(
			json.materials[0].pbrMetallicRoughness.baseColorTexture.index,
		);
	});

	it('1 binds an expression to the child that takes the mesh of a joint', async () => {
		const glb = editFixture('mannequin', (json) => {
			const [head, body] = [indexOf(json.nodes, 'Head'), json.nodes.at(-1)];
			Object.assign(json.nodes[head], { mesh: body.mesh, skin: body.skin });
			use(json, 'VRMC_vrm');
			json.extensions.VRMC_vrm = {
				humanoid: { humanBones: { head: { node: head } } },
				expressions: { preset: { happy: { morphTargetBinds: [{ node: head, index: 0 }] } } },
			};
		});
		const { nodes, extensions } = (await through('build', glb)).json;
		expect(nodes[extensions.VRMC_vrm.humanoid.humanBones.head.node].name).toBe('Head');
		expect(nodes[extensions.VRMC_vrm.expressions.preset.happy.morphTargetBinds[0].node]).toMatchObject({
			name: 'Head_mesh',
			mesh: 0,
		});
	});

	it('1 keeps a texture that only MToon uses, in a content file and through prune', async () => {
		const body = editFixture('mannequin', (json) => {
			use(json, 'VRMC_materials_mtoon');
			json.materials[0].extensions = {
				VRMC_materials_mtoon: { shadeMultiplyTexture: { index: json.materials[0].extensions.gl_avatar.bodyIdLUT } },
			};
			delete json.extensions;
		});
		const { path } = await through(
			'merge',
			readFileSync(fixture('mannequin')),
			'--attach',
			`${save(scratch()('twin.glb'), body)}=Head`,
		);
		const json = jsonOf(await toGlb(await (await readGlb(readFileSync(path))).transform(prune())));
		const { index } = json.materials[1].extensions.VRMC_materials_mtoon.shadeMultiplyTexture;
		expect(json.images[json.textures[index].source].name).toBe('body_ids');
	});
});

describe('KHR_animation_pointer', () => {
	const pointed = editFixture('rover', (json) => {
		use(json, 'KHR_animation_pointer');
		const pointAt = (pointer) => ({
			sampler: 0,
			target: { path: 'pointer', extensions: { KHR_animation_pointer: { pointer } } },
		});
		json.animations[0].channels = [
			pointAt(`/nodes/${indexOf(json.nodes, 'Mast')}/rotation`),
			pointAt(`/materials/${indexOf(json.materials, 'Cells')}/pbrMetallicRoughness/baseColorFactor`),
		];
	});
	const targetsOf = (json) =>
		json.animations.at(-1).channels.map(({ target }) => {
			const [, list, index, ...rest] = target.extensions.KHR_animation_pointer.pointer.split('/');
			return [target.path, target.node, json[list][index].name, rest.at(-1)];
		});
	const EXPECTED = [
		['pointer', undefined, 'Mast', 'rotation'],
		['pointer', undefined, 'Cells', 'baseColorFactor'],
	];

	it('counts as animation when a node is baked', async () => {
		const { json } = await through('bake', pointed);
		expect(targetsOf(json)).toEqual(EXPECTED);
		expect(json.nodes.find(({ name }) => name === 'Mast').children).toHaveLength(1);
	});

	it('is renumbered in a merge', async () => {
		const { json } = await through(
			'merge',
			readFileSync(fixture('mannequin')),
			'--attach',
			`${save(scratch()('rover.glb'), pointed)}=Head`,
		);
		expect(targetsOf(json)).toEqual(EXPECTED);
	});

	it('survives the stock transforms that drop or fuse what it points at', async () => {
		const document = await readGlb(pointed);
		const glb = await toGlb(
			await document.transform(protect(dedup(), palette({ min: 1 }), flatten(), join(), resample(), prune())),
		);
		expect(targetsOf(jsonOf(glb))).toEqual(EXPECTED);
		expect(await validatorErrors(glb)).toEqual([]);
	});

	it('is refused where it points past a list', () =>
		expect(
			readGlb(
				editGlb(
					pointed,
					(json) =>
						(json.animations[0].channels[1].target.extensions.KHR_animation_pointer.pointer =
							'/materials/9/alphaCutoff'),
				),
			),
		).rejects.toMatchObject({ code: 'INDEX_OUT_OF_RANGE' }));
});
