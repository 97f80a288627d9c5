import { readFileSync } from 'node:fs';
import { Document, NodeIO } from '@gltf-transform/core';
import { cloneDocument, mergeDocuments, prune, unpartition, unweld } from '@gltf-transform/functions';
import { describe, expect, it } from 'vitest';
import { AGIArticulations, GLAvatar, KHRSkinStrict, RIG_EXTENSIONS } from '../../src/index.js';
import { articulate, STAGE_TYPES } from '../support/articulated.js';
import { editFixture, fixture, jsonOf, nodeNamed, recorder, validatorErrors } from '../support/harness.js';
import { chainRig, skinOf } from '../support/rigs.js';

const stockIO = () => new NodeIO().setLogger(recorder()).registerExtensions(RIG_EXTENSIONS);
const written = async (document) => jsonOf(await stockIO().writeBinary(document));
const blocksOf = (json) =>
	[json, ...json.nodes, ...json.materials, ...json.meshes.flatMap((mesh) => mesh.primitives)].map(
		(owner) => owner.extensions,
	);

it.each(['mannequin', 'coat', 'hat', 'ponytail', 'rover'])(
	'%s survives a stock reader, a clone and a stock writer',
	async (name) => {
		const glb = readFileSync(fixture(name));
		const again = await stockIO().writeBinary(cloneDocument(await stockIO().readBinary(glb)));
		expect(blocksOf(jsonOf(again))).toEqual(blocksOf(jsonOf(glb)));
		expect(await validatorErrors(again)).toEqual([]);
	},
);

describe('AGI_articulations', () => {
	it('is authored in code with all ten stage types, extras, and an articulation that no node uses', async () => {
		const document = new Document();
		const node = document.createNode();
		articulate(
			document,
			'All',
			[node],
			STAGE_TYPES.map((type) => [type, 1, 0, 2]),
			[0, 1, 0],
		).setExtras({ maker: 'test' });
		articulate(document, 'Spare', [], [['xRotate', 0]]);
		node.getExtension('AGI_articulations').setAttachPoint(true);
		const json = await written(cloneDocument(document));
		const stages = STAGE_TYPES.map((type, index) => ({
			name: `S${index}`,
			type,
			minimumValue: 0,
			maximumValue: 2,
			initialValue: 1,
		}));
		expect(json.extensions.AGI_articulations.articulations).toEqual([
			{ name: 'All', stages, pointingVector: [0, 1, 0], extras: { maker: 'test' } },
			expect.objectContaining({ name: 'Spare' }),
		]);
		expect(json.nodes[0].extensions).toEqual({ AGI_articulations: { articulationName: 'All', isAttachPoint: true } });
	});

	it('follows a renamed articulation, since nodes hold a reference', async () => {
		const document = await stockIO().read(fixture('rover'));
		document.createExtension(AGIArticulations).listArticulations()[1].setName('Antenna');
		expect(
			(await written(document)).nodes.find(({ name }) => name === 'Dish').extensions.AGI_articulations.articulationName,
		).toBe('Antenna');
	});

	it('keeps two articulations of one name apart after a stock merge', async () => {
		const [document, other] = [await stockIO().read(fixture('rover')), await stockIO().read(fixture('rover'))];
		mergeDocuments(document, other);
		const { nodes } = await written(await document.transform(unpartition()));
		expect(
			nodes
				.filter(({ name }) => name === 'Dish')
				.map(({ extensions }) => extensions.AGI_articulations.articulationName),
		).toEqual(['Dish', 'Dish_2']);
	});
});

describe('gl_avatar', () => {
	it('reads and writes dialect 1 as dialect 1', async () => {
		const glb = editFixture('coat', (json) => {
			const [{ inverseBindMatrices }] = json.extensions.gl_avatar.linkedSkeletons;
			json.extensions.gl_avatar = { visibility: [1, 0] };
			json.nodes[0].extensions.gl_avatar = { skin: { name: 'main', inverseBindMatrices } };
			json.nodes.push({ extensions: { gl_avatar: { skin: { name: 'main', joint: 3 } } } });
		});
		const document = await stockIO().readBinary(glb);
		expect(document.getRoot().getExtension('gl_avatar').getDialect()).toBe(1);
		expect(blocksOf(await written(document))).toEqual(blocksOf(jsonOf(glb)));
	});

	it("carries a skeleton's kept skins, a primitive's id texture, and names that objects choke on", async () => {
		const glb = editFixture('mannequin', (json) => {
			json.extensions.gl_avatar.nodes = JSON.parse('{"constructor": 1, "__proto__": 2, "toString": 3}');
			json.skins.push({ joints: [1] });
			json.nodes[0].extensions = { gl_avatar: { skin: [0, 1] } };
			json.nodes[1].extensions = { gl_avatar: { skin: 1 } };
			json.meshes[0].primitives[0].extensions = {
				gl_avatar: { bodyIdTexture: json.materials[0].extensions.gl_avatar.bodyIdLUT },
			};
			delete json.materials[0].extensions;
		});
		const json = await written(await (await stockIO().readBinary(glb)).transform(prune()));
		expect(JSON.stringify(blocksOf(json))).toBe(JSON.stringify(blocksOf(jsonOf(glb))));
		expect(json.skins).toHaveLength(2);
	});

	it('keeps held attributes in step with the vertices', async () => {
		const json = await written(await (await stockIO().read(fixture('coat'))).transform(unweld()));
		const [{ attributes, extensions }] = json.meshes[0].primitives;
		expect(attributes.JOINTS_0).toBeUndefined();
		expect(json.accessors[extensions.gl_avatar.attributes.JOINTS_0].count).toBe(
			json.accessors[attributes.POSITION].count,
		);
	});

	it("leaves the caller's JSON as it was", async () => {
		const jsonDoc = await stockIO().readAsJSON(fixture('coat'));
		const before = structuredClone(jsonDoc.json);
		expect(
			nodeNamed(await stockIO().readJSON(jsonDoc), 'Coat')
				.getMesh()
				.listPrimitives()[0]
				.getAttribute('WEIGHTS_0'),
		).not.toBeNull();
		expect(jsonDoc.json).toEqual(before);
	});

	it('is gone from the file once disposed', async () => {
		const document = await stockIO().read(fixture('mannequin'));
		document.createExtension(GLAvatar).dispose();
		expect(JSON.stringify(await written(document))).not.toContain('gl_avatar');
	});
});

it('writes KHR_skin_strict only while it is true, and never as required', async () => {
	const { document, joints, addStrip } = chainRig();
	const skin = addStrip('Strip', skinOf(document, joints)).getSkin().setSkeleton(joints[0]);
	document.createExtension(KHRSkinStrict).setRequired(true);
	const { extensionsUsed, extensionsRequired } = await written(document);
	expect([extensionsUsed, extensionsRequired]).toEqual([['KHR_skin_strict'], undefined]);
	skin.removeJoint(joints[1]);
	const logger = recorder();
	expect(jsonOf(await stockIO().writeBinary(document.setLogger(logger))).extensionsUsed).toBeUndefined();
	expect(logger.warnings).toEqual([expect.stringMatching(/KHR_skin_strict is not written.*2 separate subtrees/)]);
});
