// `renameJoints`: the expected names are written out as Mixamo, Unreal and VRM 1 have them.
import { describe, expect, it } from 'vitest';
import { addClips, extractClips, renameJoints } from '../../../src/index.js';
import { CONVENTIONS, conventionRig } from '../../support/conventions.js';
import { GeneratedHumanoid } from '../../support/generated-humanoid.js';
import { editGlb, expectExact, jsonOf, nodeNamed, readGlb, recorder, toGlb } from '../../support/harness.js';
import { chainRig } from '../../support/rigs.js';
import { step, transformed } from '../../support/steps.js';
import { loadVrm, springsOf, vrm } from '../../support/vrms.js';

const TURN = [0, 0.6, 0, 0.8];
const namesOf = (document) =>
	document
		.getRoot()
		.listNodes()
		.map((node) => node.getName());
const rigOf = (convention, options) => conventionRig(convention, options).document.setLogger(recorder());

/** The report, with each old name's new one as `names`. */
async function rename(document, options) {
	const before = namesOf(document);
	let report;
	await document.transform(renameJoints({ ...options, onReport: (each) => (report = each) }));
	const names = Object.fromEntries(namesOf(document).map((name, index) => [before[index], name]));
	return { ...report, names, codes: report.diagnostics.map(({ code }) => code) };
}

function chainNamed(...names) {
	const { document, joints, addStrip } = chainRig(names.length);
	for (const [index, joint] of joints.entries()) joint.setName(names[index]);
	const skin = document.createSkin();
	for (const joint of joints) skin.addJoint(joint);
	addStrip('Strip', skin);
	return document.setLogger(recorder());
}

async function expectRefused(document, options, code, message) {
	const before = namesOf(document);
	await expect(rename(document, options)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
	expect(namesOf(document)).toEqual(before);
}

describe('to a convention', () => {
	const REQUIRED = {
		hips: ['mixamorig:Hips', 'pelvis', 'hips'],
		spine: ['mixamorig:Spine', 'spine_01', 'spine'],
		head: ['mixamorig:Head', 'head', 'head'],
		leftUpperArm: ['mixamorig:LeftArm', 'upperarm_l', 'leftUpperArm'],
		rightLowerArm: ['mixamorig:RightForeArm', 'lowerarm_r', 'rightLowerArm'],
		leftHand: ['mixamorig:LeftHand', 'hand_l', 'leftHand'],
		rightUpperLeg: ['mixamorig:RightUpLeg', 'thigh_r', 'rightUpperLeg'],
		leftLowerLeg: ['mixamorig:LeftLeg', 'calf_l', 'leftLowerLeg'],
		rightFoot: ['mixamorig:RightFoot', 'foot_r', 'rightFoot'],
		leftToes: ['mixamorig:LeftToeBase', 'ball_l', 'leftToes'],
	};

	it.each(Object.keys(CONVENTIONS).map((name, index) => [name, ['vrm', 'mixamo', 'unreal'][index % 3]]))(
		'%s gets the names of %s, once',
		async (convention, to) => {
			const { document, bones } = conventionRig(convention);
			const boneMap = convention.startsWith('Daz') ? { pelvis: 'pelvis_lower' } : undefined;
			const { names } = await rename(document.setLogger(recorder()), { to, boneMap });
			const column = ['mixamo', 'unreal', 'vrm'].indexOf(to);
			for (const [bone, expected] of Object.entries(REQUIRED)) expect(names[bones[bone]]).toBe(expected[column]);
			expect((await rename(document, { to, boneMap })).renamed).toEqual([]);
		},
	);

	it.each([
		[
			'Unreal 5',
			'mixamo',
			{
				spine_02: 'spine_02',
				spine_03: 'mixamorig:Spine1',
				spine_05: 'mixamorig:Spine2',
				pinky_03_r: 'mixamorig:RightHandPinky3',
			},
		],
		[
			'Unreal 4',
			'vrm',
			{
				thumb_01_l: 'leftThumbMetacarpal',
				thumb_02_l: 'leftThumbProximal',
				pinky_02_r: 'rightLittleIntermediate',
				spine_03: 'upperChest',
			},
		],
		[
			'Rigify',
			'unreal',
			{ 'DEF-spine.005': 'neck_02', 'DEF-palm.04.R': 'pinky_metacarpal_r', 'DEF-shin.L.001': 'DEF-shin.L.001' },
		],
		[
			'Character Creator',
			'unreal',
			{
				CC_Base_BoneRoot: 'root',
				CC_Base_L_ForearmTwist02: 'lowerarm_twist_01_l',
				CC_Base_R_ThighTwist02: 'thigh_twist_02_r',
			},
		],
		['3ds Max Biped', 'unreal', { 'Bip001 L ForeTwist': 'Bip001 L ForeTwist', 'Bip001 L Finger02': 'thumb_03_l' }],
		['3ds Max Biped', 'mixamo', { 'Bip001 R Toe0Nub': 'mixamorig:RightToe_End' }],
		['HumanIK', 'mixamo', { Character1_LeftHandIndex4: 'mixamorig:LeftHandIndex4' }],
	])('names the spine, fingers, twists and ends of %s as %s does', async (convention, to, expected) => {
		expect((await rename(rigOf(convention), { to })).names).toMatchObject(expected);
	});

	it("leaves Unreal's own rig as it is, and lists the bones beyond the convention", async () => {
		const { renamed, unmatched } = await rename(rigOf('Unreal 5'), { to: 'unreal' });
		expect(renamed).toEqual([]);
		expect(unmatched).toContain('ik_hand_gun');
	});

	it('refuses a name that another bone has, until a map makes room', async () => {
		const [document, options] = [rigOf('Daz Genesis 9'), { to: 'unreal', boneMap: { pelvis: 'pelvis_lower' } }];
		await expectRefused(document, { to: 'unreal' }, 'AMBIGUOUS_NAME', /"hip".* and "pelvis".* both be named "pelvis"/);
		expect((await rename(document, options)).names).toMatchObject({
			hip: 'pelvis',
			pelvis: 'pelvis_lower',
			spine4: 'spine_04',
		});
		expect((await rename(document, options)).renamed).toEqual([]);
		await expectRefused(document, { to: 'unreal', boneMap: { pelvis: 'spine_02' } }, 'AMBIGUOUS_NAME', /"spine_02"/);
	});

	it('refuses a rig that is no humanoid', () =>
		expectRefused(chainNamed('A', 'B'), { to: 'vrm' }, 'HUMANOID_INCOMPLETE', /leftHand/));

	it('warns of a rig that was bound on all fours, and not of one that is only saved so', async () => {
		const animal = new GeneratedHumanoid({ bind: { turns: { spine: [90, 0, 0] } } });
		expect((await rename(animal.document.setLogger(recorder()), { to: 'unreal' })).diagnostics).toMatchObject([
			{ code: 'HUMANOID_GUESSED', severity: 'warning', message: expect.stringContaining("an animal's") },
		]);
		const bowing = new GeneratedHumanoid({});
		bowing.nodes.get('spine').setRotation([Math.SQRT1_2, 0, 0, Math.SQRT1_2]);
		expect((await rename(bowing.document.setLogger(recorder()), { to: 'unreal' })).codes).toEqual([]);
	});

	it('warns of a hand that has fingers beside it', async () => {
		const { document, nodes } = new GeneratedHumanoid({});
		nodes.get('leftLowerArm').addChild(document.createNode('LeftThumb1').setTranslation([0.2, 0, 0.05]));
		expect((await rename(document.setLogger(recorder()), { to: 'unreal' })).diagnostics).toMatchObject([
			{ code: 'HUMANOID_GUESSED', severity: 'warning', message: expect.stringContaining('fingers are siblings of') },
		]);
	});

	it('says so where only the shape tells left from right', async () => {
		const document = rigOf('plain');
		for (const node of document.getRoot().listNodes()) node.setName('');
		const { diagnostics } = await rename(document, { to: 'vrm' });
		expect(diagnostics).toMatchObject([
			{
				code: 'HUMANOID_GUESSED',
				severity: 'warning',
				message: expect.stringMatching(/"\/nodes\/\d+" is assumed to be the left arm/),
			},
		]);
		expect(nodeNamed(document, 'leftHand').getWorldTranslation()[0]).toBeCloseTo(0.7);
	});
});

describe('by a map', () => {
	it('renames a row of names once, and swaps two', async () => {
		const [document, boneMap] = [chainNamed('A', 'B', 'X'), { A: 'B', B: 'C' }];
		expect((await rename(document, { boneMap })).names).toMatchObject({ A: 'B', B: 'C', X: 'X' });
		expect((await rename(document, { boneMap })).renamed).toEqual([]);
		expect((await rename(document, { boneMap: { B: 'C', C: 'B' } })).names).toMatchObject({ B: 'C', C: 'B' });
	});

	it('reaches nodes without a name of their own by index', async () => {
		const document = chainNamed('Tip', 'Tip', '');
		const keys = document
			.getRoot()
			.listSkins()[0]
			.listJoints()
			.map((joint) => `/nodes/${document.getRoot().listNodes().indexOf(joint)}`);
		await expectRefused(
			document,
			{ boneMap: { Tip: 'A' } },
			'AMBIGUOUS_NAME',
			new RegExp(`"${keys[0]}", "${keys[1]}"`),
		);
		const boneMap = { [keys[1]]: 'B', [keys[2]]: 'C' };
		expect((await rename(document, { boneMap })).renamed).toMatchObject([
			{ from: 'Tip', to: 'B' },
			{ from: '', to: 'C' },
		]);
		expect((await rename(document, { boneMap })).renamed).toEqual([]);
	});

	it('wins over the other options', async () => {
		const boneMap = { 'DEF-hand.L': null, 'DEF-pelvis.L': 'hip_l' };
		const { names } = await rename(rigOf('Rigify'), { to: 'mixamo', stripPrefix: true, boneMap });
		expect(names).toMatchObject({
			'DEF-hand.L': 'DEF-hand.L',
			'DEF-pelvis.L': 'hip_l',
			'DEF-hand.R': 'RightHand',
			'DEF-pelvis.R': 'pelvis.R',
		});
	});

	it.each([
		[{ boneMap: { Tial: 'tail' } }, 'UNKNOWN_NAME', /"Tial". The nearest names are: "Tail"/],
		[{ boneMap: { Tail: 'Hips' } }, 'AMBIGUOUS_NAME', /both be named "Hips"/],
		[{ boneMap: { Tail: 'X', Hips: 'X' } }, 'AMBIGUOUS_NAME', /both be named "X"/],
		[{ boneMap: { Tail: ' ' } }, 'USAGE', /empty name/],
		[{ boneMap: { '/nodes/99': 'X' } }, 'INDEX_OUT_OF_RANGE', /"\/nodes\/99"/],
		[{}, 'USAGE', /say how to rename/],
	])('refuses %j', (options, code, message) => expectRefused(chainNamed('Hips', 'Tail'), options, code, message));
});

describe('without a prefix', () => {
	it('drops those of known tools, and nothing that is part of a name', async () => {
		const names = {
			'Armature_mixamorig1:Hips': 'Hips',
			'Bip01 L Thigh': 'L Thigh',
			'DEF-toe.L': 'toe.L',
			'Hand:L': 'Hand:L',
			Bip01: 'Bip01',
			DEFAULT: 'DEFAULT',
		};
		expect((await rename(chainNamed(...Object.keys(names)), { stripPrefix: true })).names).toMatchObject(names);
	});

	it('refuses two skeletons that only their prefixes tell apart', () =>
		expectRefused(chainNamed('a:Hips', 'b:Hips'), { stripPrefix: true }, 'AMBIGUOUS_NAME', /both be named "Hips"/));
});

describe('a file of clips that takes the same options', () => {
	it.each([
		['Rigify', { to: 'unreal' }, 'DEF-forearm.L'],
		['MMD', { to: 'mixamo' }, '左ひざD'],
		['ValveBiped', { stripPrefix: true }, 'ValveBiped.Bip01_L_Calf'],
	])('still fits %s after %j', async (convention, options, bone) => {
		const moving = () => rigOf(convention, { turns: { [bone]: TURN } });
		const clips = await moving().transform(extractClips(), renameJoints(options));
		const model = await rigOf(convention).transform(renameJoints(options));
		expect(namesOf(clips)).toEqual(namesOf(model));
		await model.transform(addClips({ sources: [clips] }));
		// The oracle's own turned pose finds joints by name.
		await expectExact(await toGlb(moving()), await toGlb(model), { turned: false });
	});

	it('does not take the empty node of a mesh for a bone', async () => {
		const document = rigOf(CONVENTIONS.SMPL.replace(/\{left\}_wrist=Hand.*/, 'palm.{L}=Hand'), {
			turns: { neck: TURN },
		});
		const [scene] = document.getRoot().listScenes();
		for (const side of 'LR')
			scene.addChild(document.createNode(`Hand.${side}`).setMesh(nodeNamed(document, 'Body').getMesh()));
		const { names } = await rename(await document.transform(extractClips()), { to: 'unreal' });
		expect(names).toMatchObject({ 'palm.L': 'hand_l', 'palm.R': 'hand_r' });
	});
});

describe('extensions', () => {
	it.each([0, 1])('VRM %i keeps its bones and springs', async (version) => {
		const before = await vrm(version, 'Body', { chains: ['Tail'] });
		const { glb, json, codes } = await transformed(before, step(renameJoints, { to: 'unreal' }));
		expect([json.extensions, codes]).toEqual([jsonOf(before).extensions, []]);
		const loaded = await loadVrm(glb);
		expect(loaded.humanoid.getRawBoneNode('leftLowerLeg').name).toBe('calf_l');
		expect(springsOf(loaded)).toEqual(springsOf(await loadVrm(before)));
	});

	it('an unknown one that holds an old name is warned of', async () => {
		const glb = editGlb(await toGlb(chainNamed('Hips', 'Tail')), (json) => {
			json.extensionsUsed = ['ACME_wag'];
			json.extensions = { ACME_wag: { bones: ['Tail'] } };
		});
		const { diagnostics } = await rename(await readGlb(glb), { boneMap: { Tail: 'tail_01' } });
		expect(diagnostics).toMatchObject([
			{ code: 'NAME_LEFT_BEHIND', severity: 'warning', message: expect.stringMatching(/ACME_wag.*"Tail"/) },
		]);
	});
});
