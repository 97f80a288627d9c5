import { expect, it } from 'vitest';
import { groupFindings } from '../../../src/check/finding-groups.js';
import { finding } from '../../../src/check/findings.js';
import { describeFindings } from '../../../src/messages/findings.js';
import { editFixture, fixture, readModel, run, save, scratch, toGlb } from '../../support/harness.js';

const linesOf = (findings) => describeFindings('a.glb', { errors: 0, warnings: 0, notes: 0, findings }).slice(1);

it('says a message once, however many places share it', () => {
	const skins = Array.from({ length: 84 }, (_, skin) => `/skins/${skin}`);
	expect(
		linesOf(skins.map((skin) => finding('STRICT_NO_SKELETON', 'note', skin, [], 'No skeleton.', 'strict'))),
	).toEqual([
		'  note STRICT_NO_SKELETON in 84 places',
		'    No skeleton. Repair with: gltf-rig strict',
		'    /skins/0',
		'    /skins/1',
		'    /skins/2',
		'    and 81 more; --json lists all',
	]);
});

it('gives each place its own message where they differ', () => {
	const inMesh = (name, index) =>
		finding('WEIGHTS_NONE', 'error', `/meshes/${index}`, [name], `${index + 2} bad.`, 'weights');
	expect(linesOf(['Body', 'Hat'].map(inMesh))).toEqual([
		'  error WEIGHTS_NONE in 2 places',
		'    /meshes/0 ("Body"): 2 bad.',
		'    /meshes/1 ("Hat"): 3 bad.',
		'    Repair with: gltf-rig weights',
	]);
});

it("folds the validator's echo into our finding only if one command repairs both", () => {
	const own = finding('ACCESSOR_BOUNDS', 'warning', '/accessors/1', [], 'Wrong bounds.', 'convert');
	const echo = finding('VALIDATOR_ACCESSOR_MIN_MISMATCH', 'error', '/accessors/1/min', [], 'Mismatch.', 'convert');
	expect(groupFindings([echo, own])).toMatchObject([
		{ code: own.code, severity: 'error', findings: [own], echoes: [echo] },
	]);
	expect(groupFindings([{ ...echo, fix: null }, own]).map(({ code }) => code)).toEqual([echo.code, own.code]);
	expect(groupFindings([echo])).toMatchObject([{ findings: [echo], echoes: [] }]);
});

it('prints one count for a fault that the validator finds too, and keeps both in the JSON', async () => {
	const document = await readModel(fixture('mannequin'));
	const weights = document.getRoot().listMeshes()[0].listPrimitives()[0].getAttribute('WEIGHTS_0');
	for (const vertex of [0, 1, 2]) weights.setElement(vertex, [0.5, 0, 0, 0]);
	const path = save(scratch()('light.glb'), await toGlb(document));
	const { out } = await run('check', path);
	expect(out.match(/^ {2}error .*/gm)).toEqual(['  error WEIGHTS_NOT_NORMALIZED /meshes/0/primitives/0 ("Body")']);
	expect(out).toContain('3 vertices have weights that do not sum to 1.');
	expect(out).toContain('reports this too, as VALIDATOR_ACCESSOR_WEIGHTS_NON_NORMALIZED.');
	const { findings } = JSON.parse((await run('check', path, '--json')).out).files[0];
	expect(findings.slice(0, 2).map(({ code }) => code)).toEqual([
		'WEIGHTS_NOT_NORMALIZED',
		'VALIDATOR_ACCESSOR_WEIGHTS_NON_NORMALIZED',
	]);
	expect(Object.keys(findings[1])).toEqual(['code', 'severity', 'pointer', 'names', 'message', 'fix']);
});

it('says what to do about an error of the validator that no command repairs', async () => {
	const faulty = editFixture('mannequin', ({ materials }) => {
		materials[0].pbrMetallicRoughness.baseColorTexture.texCoord = 3;
	});
	const { out } = await run('check', save(scratch()('uv.glb'), faulty));
	expect(out).toMatch(/TOO_FEW_TEXCOORDS .*\n.* Give the mesh the UV map that its material uses/);
});
