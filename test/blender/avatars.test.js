import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { editFixture, fixture, jsonOf, runOk, save, validatorErrors } from '../support/harness.js';
import { Oracle } from '../support/oracle.js';
import { gapBetween, runInBlender, workshop } from './blender.js';

const ODD = `it's a "wardrobe" & $(more) ü`;
const at = workshop();
let seen;

beforeAll(async () => {
	mkdirSync(at(ODD));
	save(at(ODD, 'mannequin.glb'), readFileSync(fixture('mannequin')));
	save(at('ponytail.glb'), readFileSync(fixture('ponytail')));
	const plain = editFixture('mannequin', (json) => {
		for (const each of [json, ...json.materials, ...json.nodes]) delete each.extensions;
		delete json.extensionsUsed;
	});
	save(at('plain.glb'), plain);
	seen = await runInBlender(at, 'avatars');
});

const faultsIn = (said) => said.filter((line) => !line.startsWith('Info: '));

/** At each instant, how far the content in a built avatar is from where Blender showed it. */
async function measure(instants, skeleton, content) {
	await runOk('build', skeleton, content, '--hide', 'none', '-o', at('avatar.glb'));
	const oracle = await Oracle.load(readFileSync(at('avatar.glb')));
	return instants.map(({ clip, time, points }) => {
		const index = clip && oracle.clips.findIndex(({ name }) => name === clip);
		const worn = oracle.pose({ clip: index, time }).deform();
		return gapBetween(
			points,
			worn.filter(({ name }) => !name.startsWith('Body')),
		);
	});
}

describe('a template', () => {
	it('has a locked reference, the clips, the body parts and a place for the garment, once it is saved', () => {
		expect(faultsIn(seen.template)).toEqual([]);
		const { collections, ...project } = seen.project;
		expect([collections.Reference.sort(), collections.Garment]).toEqual([['ARMATURE', 'MESH'], []]);
		expect(project).toEqual({
			active: 'Garment',
			isLocked: true,
			clips: ['Walk'],
			parts: ['head', 'torso', ...['arm', 'hand', 'leg', 'foot'].flatMap((limb) => [`left ${limb}`, `right ${limb}`])],
		});
	});

	it("names a plain character's parts after its joints", () => {
		expect(faultsIn(seen.plainTemplate)).toEqual([]);
		expect(seen.plainParts).toEqual(expect.arrayContaining(['Hips', 'Head', 'LeftLowerLeg']));
	});
});

describe('an export', () => {
	it('stands where Blender shows it, at rest and in Walk', async () => {
		expect(faultsIn(seen.export.said)).toEqual([]);
		const gaps = await measure(seen.modelled, fixture('mannequin'), at(ODD, 'outfit.glb'));
		expect(gaps).toHaveLength(4);
		expect(Math.max(...gaps)).toBeLessThan(2e-6);
	});

	it('is one valid content file, with the ticked parts and the credits', async () => {
		expect(readdirSync(at(ODD)).sort()).toEqual(['mannequin.glb', 'outfit.glb']);
		const glb = readFileSync(at(ODD, 'outfit.glb'));
		const { asset, extensions, nodes } = jsonOf(glb);
		expect(asset.extras).toEqual({ author: `--Ann "O'Neil" & Zoë`, license: 'CC-BY-4.0' });
		expect(extensions.gl_avatar.visibility).toEqual([1, 1, 1, 1, 1, 1, 1, 0, 0]);
		expect(nodes.map(({ name }) => name).sort()).toEqual(['Cuff', 'Grip', 'Wand']);
		expect(nodes.filter(({ extras }) => extras)).toEqual([]);
		expect(await validatorErrors(glb)).toEqual([]);
	});

	it('fits a garment without weights, works out what it covers, and writes the skeleton file of a plain character', async () => {
		expect(seen.fitted).toContainEqual(expect.stringMatching(/^Info: fit: /));
		expect(seen.covered).toEqual(['LeftLowerLeg']);
		expect(readdirSync(at('plain')).sort()).toEqual(['skeleton.glb', 'sleeve.glb']);
		const [gap] = await measure(seen.bare, at('plain', 'skeleton.glb'), at('plain', 'sleeve.glb'));
		expect(gap).toBeLessThan(1e-6);
	});

	it.each(['export', 'refused', 'unweighted', 'overSkeleton', 'missing', 'lossy'])(
		'leaves the scene as it was: %s',
		(name) => {
			expect(seen[name].after).toEqual(seen[name].before);
		},
	);

	it('warns of all that the viewport shows and the file cannot hold', () => {
		expect(faultsIn(seen.lossy.said).filter((line) => !line.endsWith(']'))).toEqual(
			[
				'"Mannequin" has been moved',
				'"Badge" follows a bone by a constraint',
				'"Belt" will deform differently',
				'"Loose" of "Belt" is exported without its vertex group',
				'"Peak" is rotated under a non-uniform scale',
				'The instances on "Sash" are left out',
				'"Sash" has no Armature modifier',
			].map((text) => expect.stringContaining(text)),
		);
	});

	it('says why it failed, and leaves the old file and no scratch files', () => {
		expect(seen.refused.said.at(-1)).toMatch(/^Error: .*"999" is neither a body id.*\[UNKNOWN_NAME\]$/);
		expect(seen.unweighted.said.at(-1)).toMatch(/^Error: "Cuff" has no weight on 8 of its vertices/);
		expect(seen.overSkeleton.said.at(-1)).toMatch(/^Error: "mannequin.glb" is the name of the skeleton file/);
		expect(seen.missing.said.at(-1)).toMatch(/^Error: .*nowhere" was not found.*npm install/);
		expect([seen.isKept, seen.leftOver, seen.isUnregistered]).toEqual([true, [], true]);
	});
});

describe('an opened content file', () => {
	it("is skinned to the template's armature, and moves as it does when built", async () => {
		expect(faultsIn(seen.reopened)).toEqual([]);
		expect(seen.afterOpening).toEqual({
			objects: ['Body', 'Mannequin', 'Sleeve'],
			armatures: 1,
			isBound: true,
			author: 'Bo',
		});
		const gaps = await measure(seen.sleeve, at('plain', 'skeleton.glb'), at('plain', 'sleeve.glb'));
		expect(Math.max(...gaps)).toBeLessThan(2e-6);
	});

	it('keeps bones and a clip of its own through an export, and needs no new skeleton file', async () => {
		expect(faultsIn([...seen.opened, ...seen.reexported])).toEqual([]);
		expect(existsSync(at('again', 'skeleton.glb'))).toBe(false);
		for (const content of [fixture('ponytail'), at('again', 'ponytail.glb')]) {
			const gaps = await measure(seen.ponytail, fixture('mannequin'), content);
			expect(Math.max(...gaps)).toBeLessThan(2e-6);
		}
	});
});
