import { KHRNodeVisibility } from '@gltf-transform/extensions';
import { expect, it } from 'vitest';
import { editArticulatedNode } from '../../../extensions/agi-articulations/articulations.js';
import { AGIArticulations, mergeAvatar, sortWeights, strictSkins } from '../../../src/index.js';
import { expectExact, expectStrict, jsonOf, nodeNamed, readGlb, recorder, toGlb } from '../../support/harness.js';
import { rotation } from '../../support/rigs.js';
import { changeAxes, changeUnit, dressed, exportOf, renameJoints, reorderJoints } from '../../support/wardrobe.js';

const PARTS = ['Coat', 'Hat', 'Ponytail'];

/** Saves the dressed mannequin as two ordinary files, lets `edit` change them, and builds them again. */
async function rejoin(edit, options) {
	const original = await dressed('coat', 'hat', 'ponytail');
	const [body, garment] = [await exportOf(original, 'Body'), await exportOf(original, ...PARTS)];
	for (const name of ['Ponytail3', 'Ponytail2', 'Ponytail1']) {
		for (const channel of nodeNamed(body, name)
			.listParents()
			.filter((parent) => parent.propertyType === 'AnimationChannel'))
			channel.dispose();
		nodeNamed(body, name).dispose();
	}
	edit(garment, body);
	const logger = recorder();
	let report;
	await body
		.setLogger(logger)
		.transform(
			mergeAvatar({ contents: [garment], ...options, onReport: (given) => (report = given) }),
			strictSkins(),
			sortWeights(),
		);
	return { original, glb: await toGlb(body), content: report.contents[0], warnings: logger.warnings };
}

/** Puts a bone with no transform between a bone and its parent. */
function insertAbove(document, name, inserted) {
	const bone = nodeNamed(document, name);
	const between = document.createNode(inserted);
	bone.getParentNode().addChild(between);
	between.addChild(bone);
}

const isOwn = (name) => name.startsWith('Ponytail');
const respell = (rename) => (garment) => renameJoints(garment, (name) => (isOwn(name) ? name : rename(name)));

it.each([
	['the same names', () => {}],
	['another joint order', (garment) => reorderJoints(nodeNamed(garment, 'Coat'), (joints) => joints.toReversed())],
	[
		'no unweighted joints',
		(garment) => {
			reorderJoints(nodeNamed(garment, 'Coat'), (joints) =>
				joints.filter((joint) => !/Hand|Foot|LowerLeg/.test(joint.getName())),
			);
			for (const bone of garment
				.getRoot()
				.listNodes()
				.filter((node) => /Hand|Foot|LowerLeg/.test(node.getName())))
				bone.dispose();
		},
	],
	['a Mixamo prefix', respell((name) => `mixamorig:${name}`)],
	['a numbered Mixamo prefix', respell((name) => `mixamorig1_${name}`)],
	['an armature prefix and capitals', respell((name) => `Armature|${name.toUpperCase()}`)],
	['other separators', respell((name) => name.replace(/(?<=[a-z])(?=[A-Z])/g, '.'))],
	['a bone between that only it has', (garment) => insertAbove(garment, 'LeftLowerArm', 'Twist')],
	['a bone between that only the body has', (_, body) => insertAbove(body, 'Chest', 'Ribs')],
	['centimetres', (garment) => changeUnit(garment, 100)],
	[
		'centimetres under a scaled root',
		(garment) => {
			changeUnit(garment, 100);
			const root = garment.createNode('Armature').setScale([0.01, 0.01, 0.01]).addChild(nodeNamed(garment, 'Hips'));
			garment.getRoot().listScenes()[0].addChild(root);
		},
	],
	['other bone axes', changeAxes],
	[
		'a saved pose of its own',
		(garment) =>
			['LeftUpperArm', 'Head', 'Spine'].forEach(
				(name) => void nodeNamed(garment, name).setRotation(rotation(0.2, 0.5, -0.8)),
			),
	],
])('a garment with %s deforms as it did in one file', async (_, edit) => {
	const { original, glb, content, warnings } = await rejoin(edit);
	expectStrict(jsonOf(glb));
	// A turn by name is about the parent's axes, which for a grafted bone may be the garment's.
	await expectExact(original, glb, { turned: edit !== changeAxes });
	expect([content.grafted, content.clipsJoined, warnings]).toEqual([
		['Ponytail1', 'Ponytail2', 'Ponytail3'],
		['Walk'],
		[],
	]);
	expect(jsonOf(glb).nodes.filter(({ name }) => /hips/i.test(name))).toHaveLength(1);
});

it('reports the matches, and takes a bone map before any guess', async () => {
	const rename = respell((name) => `B${[...name].reverse().join('')}`);
	const names = jsonOf(await dressed())
		.nodes.map(({ name }) => name)
		.filter((name) => name !== 'Body');
	const { original, glb, content } = await rejoin(rename, {
		boneMap: Object.fromEntries(names.map((name) => [`B${[...name].reverse().join('')}`, name])),
	});
	expect(content.matches).toContainEqual({ from: 'BdaeH', to: 'Head', by: 'map' });
	await expectExact(original, glb);
});

it('refuses a match that is ambiguous', async () => {
	const edit = (garment, body) => {
		nodeNamed(garment, 'Neck').setName('NECK');
		nodeNamed(body, 'Chest').setName('neck');
	};
	await expect(rejoin(edit)).rejects.toMatchObject({
		code: 'AMBIGUOUS_NAME',
		message: expect.stringMatching(/"NECK" to "neck", "Neck".*`boneMap`/),
	});
});

it("warns of a clip of its own that moves the body's bones, and points to adding it", async () => {
	const { warnings } = await rejoin((garment) => {
		garment.getRoot().listAnimations()[0].setName('Twirl');
	});
	expect(warnings).toEqual([expect.stringMatching(/are dropped: "Twirl".*`addClips`/)]);
});

const topOf = (document) => document.getRoot().listSkins()[0].listJoints()[0];

/** Puts the armature under a new node. */
function hold(document, name) {
	const [holder, scene] = [document.createNode(name), document.getRoot().listScenes()[0]];
	scene.addChild(holder.addChild(topOf(document)));
	return holder;
}

const placeOf = async (glb, name) => nodeNamed(await readGlb(glb), name).getWorldTranslation();

it('does not take two empties of one name for the same node', async () => {
	const { glb } = await rejoin((garment, body) => {
		nodeNamed(body, 'Head').addChild(body.createNode('Empty'));
		nodeNamed(garment, 'Hips').addChild(garment.createNode('Empty').addChild(garment.createNode('Buckle')));
	});
	expect(
		nodeNamed(await readGlb(glb), 'Buckle')
			.getParentNode()
			.getParentNode()
			.getName(),
	).toBe('Hips');
});

it.each(['Rig', 'Rig.001'])('brings a prop along with the armature %s, which was moved aside', async (name) => {
	const { glb } = await rejoin((garment, body) => {
		hold(body, 'Rig');
		hold(garment, name)
			.setTranslation([5, 0, 0])
			.addChild(garment.createNode('Cane').setTranslation([0.5, 1, 0]));
	});
	expect(await placeOf(glb, 'Cane')).toEqual([0.5, 1, 0].map((value) => expect.closeTo(value, 5)));
});

it("carries an attach point over to the body's bone, and names a bone whose data is left out", async () => {
	const { glb, warnings } = await rejoin((garment) => {
		editArticulatedNode(nodeNamed(garment, 'Hips'), (block) => block.setAttachPoint(true));
		garment.createExtension(AGIArticulations);
		nodeNamed(garment, 'Head').setExtras({ wobble: 1 });
	});
	const hips = jsonOf(glb).nodes.find(({ name }) => name === 'Hips');
	expect(hips.extensions).toEqual({ AGI_articulations: { isAttachPoint: true } });
	expect(warnings).toEqual([expect.stringMatching(/extras and extensions are left out: "Head"\.$/)]);
});

it('leaves a skinned mesh below the node that hides it', async () => {
	const { glb } = await rejoin((garment) => {
		const hidden = garment.createExtension(KHRNodeVisibility).createVisibility().setVisible(false);
		const group = garment.createNode('Winter').setExtension('KHR_node_visibility', hidden);
		garment
			.getRoot()
			.listScenes()[0]
			.addChild(group.addChild(nodeNamed(garment, 'Coat')));
	});
	expect(
		nodeNamed(await readGlb(glb), 'Coat')
			.getParentNode()
			.getName(),
	).toBe('Winter');
});

it('warns of a bone map key that names no bone', async () => {
	const { warnings } = await rejoin(() => {}, { boneMap: { Hipz: 'Hips' } });
	expect(warnings).toEqual([expect.stringContaining('no content file has: "Hipz"')]);
});
