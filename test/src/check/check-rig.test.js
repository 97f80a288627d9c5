import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { checkRig } from '../../../src/index.js';
import {
	editFixture,
	editGlb,
	fixture,
	quietIO,
	ROOT,
	readModel,
	run,
	runOk,
	save,
	scratch,
	toGlb,
} from '../../support/harness.js';
import { chainRig, meshOf, skinOf } from '../../support/rigs.js';

const DOCS = readFileSync(join(ROOT, 'docs/reference/codes.md'), 'utf8');

/** A sound rig: joints 0 to 2, and the mesh on node 3. */
async function rig(
	edit = () => {},
	influences = [
		[0, 0.75],
		[1, 0.25],
	],
	change = () => {},
) {
	const { document, joints, scene } = chainRig(3);
	const skin = skinOf(document, joints).setSkeleton(joints[0]).setName('Skin');
	scene.addChild(
		document
			.createNode('Mesh')
			.setMesh(meshOf(document, 'Mesh', [[0, 0, 0]], [influences]))
			.setSkin(skin),
	);
	change(skin.getInverseBindMatrices().getArray());
	return editGlb(await toGlb(document), edit);
}
const articulations = (edit) => editFixture('rover', (json) => edit(json.extensions.AGI_articulations.articulations));
const ARTICULATIONS = '/extensions/AGI_articulations/articulations';
const PRIMITIVE = '/meshes/0/primitives/0';

it('finds nothing in a sound rig, as a path, a document or JSON', async () => {
	const path = save(scratch()('a.glb'), await rig());
	const [document, io] = [await readModel(path), await quietIO()];
	for (const input of [path, document, await io.writeJSON(document)]) {
		expect(await checkRig(input, { strict: true })).toEqual({ errors: 0, warnings: 0, notes: 0, findings: [] });
	}
});

it.each([
	['STRICT_NO_SKELETON', '/skins/0', 'note', () => rig((json) => delete json.skins[0].skeleton)],
	[
		'STRICT_SKELETON_NOT_ROOT',
		'/skins/0/skeleton',
		'note',
		() =>
			rig((json) =>
				Object.assign(json, {
					scenes: [{ nodes: [4, 3] }],
					skins: [{ ...json.skins[0], skeleton: json.nodes.push({ children: [0] }) - 1 }],
				}),
			),
	],
	['STRICT_JOINTS_DISCONNECTED', '/skins/0/joints', 'note', () => rig((json) => json.skins[0].joints.splice(1, 1))],
	['STRICT_JOINT_SHARED', '/skins/1/joints', 'note', () => rig((json) => json.skins.push(json.skins[0]))],
	[
		'STRICT_JOINT_HAS_OBJECT',
		'/nodes/1',
		'note',
		() => rig((json) => Object.assign(json.nodes[1], { mesh: 0, skin: 0 })),
	],
	[
		'WEIGHTS_UNSORTED',
		PRIMITIVE,
		'note',
		() =>
			rig(undefined, [
				[0, 0.25],
				[1, 0.75],
			]),
	],
	[
		'STRICT_TAG_UNTRUE',
		'/extensionsUsed/0',
		'error',
		() => rig((json) => delete Object.assign(json, { extensionsUsed: ['KHR_skin_strict'] }).skins[0].skeleton),
	],
	[
		'STRICT_TAG_REQUIRED',
		'/extensionsRequired/0',
		'error',
		() => rig((json) => (json.extensionsUsed = json.extensionsRequired = ['KHR_skin_strict'])),
	],
	['WEIGHTS_NOT_NORMALIZED', PRIMITIVE, 'error', () => rig(undefined, [[0, 0.88]])],
	['WEIGHTS_NONE', PRIMITIVE, 'error', () => rig(undefined, [[0, 0]])],
	[
		'WEIGHTS_INVALID',
		PRIMITIVE,
		'error',
		() =>
			rig(undefined, [
				[0, 1],
				[1, -0.5],
			]),
	],
	[
		'WEIGHTS_JOINT_REPEATED',
		PRIMITIVE,
		'error',
		() =>
			rig(undefined, [
				[1, 0.5],
				[1, 0.5],
			]),
	],
	['JOINT_OUT_OF_RANGE', `${PRIMITIVE}/attributes`, 'error', () => rig(undefined, [[9, 1]])],
	[
		'IBM_SINGULAR',
		'/skins/0/inverseBindMatrices',
		'error',
		() => rig(undefined, undefined, (matrices) => matrices.fill(0, 16, 20)),
	],
	[
		'IBM_NOT_FINITE',
		'/skins/0/inverseBindMatrices',
		'error',
		() => rig(undefined, undefined, (matrices) => matrices.fill(Infinity, 16, 17)),
	],
	[
		'IBM_TOO_FEW',
		'/skins/0/inverseBindMatrices',
		'error',
		() => rig((json) => json.accessors[json.skins[0].inverseBindMatrices].count--),
	],
	['NODE_HIERARCHY', '/nodes/2/children', 'error', () => rig((json) => (json.nodes[2].children = [0]))],
	['RESOURCE_MISSING', '/buffers/0/uri', 'error', () => rig((json) => (json.buffers[0].uri = 'gone.bin'))],
	['VALIDATOR_SCENE_NON_ROOT_NODE', '/scenes/0/nodes/2', 'error', () => rig((json) => json.scenes[0].nodes.push(1))],
	['VALIDATOR_DUPLICATE_ELEMENTS', '/skins/0/joints/2', 'error', () => rig((json) => (json.skins[0].joints[2] = 1))],
	['ARTICULATION_NAME_REPEATED', `${ARTICULATIONS}/5/name`, 'error', () => articulations((list) => list.push(list[0]))],
	[
		'ARTICULATION_NAME_INVALID',
		`${ARTICULATIONS}/0/stages/0/name`,
		'error',
		() => articulations((list) => (list[0].stages[0].name = 'a b')),
	],
	[
		'ARTICULATION_RANGE',
		`${ARTICULATIONS}/1/stages/0`,
		'error',
		() => articulations((list) => (list[1].stages[0].initialValue = 181)),
	],
	[
		'DANGLING_NAME',
		'/nodes/1/extensions/AGI_articulations/articulationName',
		'error',
		() => articulations((list) => list.shift()),
	],
	[
		'POINTING_NOT_UNIT',
		`${ARTICULATIONS}/1/pointingVector`,
		'error',
		() => articulations((list) => (list[1].pointingVector = [0, 0, 2])),
	],
	[
		'POINTING_AXES',
		`${ARTICULATIONS}/1/pointingVector`,
		'error',
		() => articulations((list) => list[1].stages.push({ ...list[1].stages[0], name: 'Roll', type: 'zRotate' })),
	],
	[
		'WRONG_TYPE',
		`${ARTICULATIONS}/0/stages/0/type`,
		'error',
		() => articulations((list) => (list[0].stages[0].type = 'wRotate')),
	],
	[
		'INDEX_OUT_OF_RANGE',
		'/nodes/0/extensions/gl_avatar/skin',
		'error',
		() => editFixture('coat', (json) => (json.nodes[0].extensions.gl_avatar.skin = 4)),
	],
	[
		'AVATAR_LINK',
		'/nodes/0/extensions/gl_avatar/skin',
		'error',
		() => editFixture('coat', (json) => (json.accessors.find(({ type }) => type === 'MAT4').count = 3)),
	],
])('reports %s at %s as %s', async (code, pointer, severity, make) => {
	const path = save(scratch()('a.glb'), await make());
	const [plain, strict] = [await run('check', '--json', path), await run('check', '--json', '--strict', path)];
	const find = ({ out }) => JSON.parse(out).files[0].findings.find((finding) => finding.code === code);
	expect([find(plain), plain.code]).toEqual([
		expect.objectContaining({ pointer, severity }),
		severity === 'error' ? 1 : 0,
	]);
	expect([find(strict).severity, strict.code]).toEqual(['error', 1]);
	expect(DOCS).toContain(code.startsWith('VALIDATOR_') ? '`VALIDATOR_' : `\`${code}\``);

	// The command that a finding names does repair it.
	if (!find(plain).fix) return;
	await runOk(find(plain).fix.split(' ').slice(1), path, '-o', path);
	expect(find(await run('check', '--json', '--strict', path))).toBeUndefined();
});

it('notes a node below a joint and a skin below a skin, and names them', async () => {
	const path = scratch();
	await runOk('build', ['mannequin', 'hat', 'ponytail'].map(fixture), '-o', path('a.glb'));
	expect((await checkRig(path('a.glb'), { strict: true })).findings).toMatchObject([
		{ code: 'NODE_BELOW_JOINT', severity: 'note', names: ['Mannequin', 'Hat'] },
		{ code: 'SKIN_BELOW_SKIN', severity: 'note', names: ['Ponytail', 'Head'] },
	]);
});

it("holds a content file's links against a skeleton file, and goes on past a file that it cannot parse", async () => {
	await runOk('check', fixture('coat'), '--skeleton', fixture('mannequin'));
	expect(await run('check', fixture('coat'), '--skeleton', fixture('rover'))).toMatchObject({
		code: 1,
		out: expect.stringContaining('AVATAR_LINK'),
	});
	expect(await run('check', save(scratch()('a.glb'), 'x'), fixture('hat'))).toMatchObject({
		code: 2,
		out: expect.stringContaining('hat.glb: 0 errors'),
	});
});
