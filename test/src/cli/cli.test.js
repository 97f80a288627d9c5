import { existsSync, readFileSync } from 'node:fs';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { describe, expect, it } from 'vitest';
import { COMMANDS } from '../../../src/commands/commands.js';
import { editFixture, fixture, jsonOf, run, runOk, save, scratch, toGlb } from '../../support/harness.js';
import { Oracle } from '../../support/oracle.js';
import { conflictRig } from '../../support/rigs.js';

it.each(COMMANDS.map(({ name }) => name))('%s has help with its options and an example', async (name) => {
	const { out } = await runOk(name.split(' '), '--help');
	expect(out).toContain(`Examples:\n  gltf-rig ${name} `);
	expect(out).toContain('--resource-root');
});

it.each([
	[[], /Usage/],
	[['bild'], /Did you mean build/],
	[['build', 'a.glb'], /required option '-o/],
	[['strict', 'a.glb', 'b.glb', '-o', 'c.glb'], /too many arguments/],
	[['strict', 'a.glb', '--conflicts', 'maybe', '-o', 'c.glb'], /one of "rebind", "helpers", "fail"/],
	[['weights', 'a.glb', '--limit', '0', '-o', 'c.glb'], /--limit takes a whole number from 1 up/],
	[['weights', 'a.glb', '--max-deviation', '', '-o', 'c.glb'], /--max-deviation takes a number/],
	[['bake', 'a.glb', '--set', 'Dish.Azimuth', '-o', 'c.glb'], /--set takes Name.Stage=VALUE/],
	[['bake', 'a.glb', '--aim', 'Dish=1,2', '-o', 'c.glb'], /--aim takes Name=X,Y,Z/],
	[['build', 'a.glb', '--no-weights', '--limit', '2', '-o', 'c.glb'], /--limit has no effect with --no-weights/],
	[['inspect', 'missing.glb'], /missing.glb: cannot be read: there is no such file/],
])('%j is bad usage', async (args, message) => {
	expect(await run(args)).toEqual({ code: 2, out: '', err: expect.stringMatching(message) });
});

it('shows a stack trace only with --verbose', async () => {
	expect((await run('inspect', 'missing.glb')).err).not.toContain('    at ');
	expect((await run('inspect', 'missing.glb', '--verbose')).err).toContain('    at ');
});

it.each([
	['--conflicts', 'fail'],
	['--max-deviation', '1e-4'],
	['--fail-on-warning'],
	['--conflicts', 'helpers', '--limit', '1', '--max-deviation', '1e-4'],
])('the gate %s exits 1 and writes nothing', async (...flags) => {
	const path = scratch();
	const { code, out } = await run(
		'build',
		save(path('in.glb'), await toGlb(conflictRig().document)),
		flags,
		'-o',
		path('out.glb'),
	);
	expect([code, out, existsSync(path('out.glb'))]).toEqual([1, '', false]);
});

it('leaves out the steps of build that it is told to', async () => {
	const path = scratch();
	const { out } = await runOk(
		'build',
		fixture('rover'),
		'--no-bake',
		'--no-strict',
		'--no-weights',
		'-o',
		path('out.glb'),
	);
	expect([jsonOf(readFileSync(path('out.glb'))).extensionsUsed, out]).toEqual([
		['AGI_articulations', 'AGI_stk_metadata'],
		expect.stringMatching(/^Wrote /),
	]);
});

it('lets --set override --values, and reports an aim', async () => {
	const path = scratch();
	const values = save(path('v.json'), { Arm: { Bend: 10 }, 'Panel.Open': 30 });
	const { out } = await runOk(
		'bake',
		fixture('rover'),
		'--keep',
		'--values',
		values,
		'--set',
		'Arm.Bend=-20',
		'--aim',
		'Dish=-5.2,1,-0.5',
		'-o',
		path('out.glb'),
	);
	const { articulations } = JSON.parse((await runOk('inspect', path('out.glb'), '--json')).out);
	expect(
		['Panel', 'Arm'].map((wanted) => articulations.find(({ name }) => name === wanted).stages[0].initialValue),
	).toEqual([30, -20]);
	expect(out).toContain('aimed "Dish" with Dish.Azimuth=-90 Dish.Elevation=0; 0.00° off target');
});

it('never lets a name from a file drive the terminal', async () => {
	const path = scratch();
	const name = 'a\u001b[2J\u009b\nb\u202e';
	const model = save(
		path('in.glb'),
		editFixture('rover', (json) => {
			for (const each of [
				...json.nodes,
				...json.meshes,
				...json.skins,
				...json.extensions.AGI_articulations.articulations[0].stages,
			])
				each.name = name;
		}),
	);
	for (const args of [
		['inspect'],
		['inspect', '--json'],
		['check'],
		['diff', model],
		['bake', '--set', 'x=1', '-o', path('o.glb')],
	]) {
		const { out, err } = await run(args[0], model, args.slice(1));
		expect(out + err).toContain('a\\u001b[2J\\u009b');
		expect([...'\u001b\u009b\u202e'].filter((character) => (out + err).includes(character))).toEqual([]);
	}
	expect(JSON.parse((await run('inspect', model, '--json')).out).skins[0].name).toBe(name);
});

describe('inspect', () => {
	it('shows the joint tree, the influences, the clips and the avatar slots', async () => {
		const { out } = await runOk('inspect', fixture('mannequin'));
		for (const text of [
			'  Hips\n    Spine\n      Chest\n',
			'"Walk": 1 s, 15 channels on 14 nodes',
			'attachment node "head": node "Head"',
			'body part 2: "torso"',
		])
			expect(out).toContain(text);
		// The arm has six rings of 17 vertices, and one of them is shared by both joints.
		expect(JSON.parse((await runOk('inspect', fixture('rover'), '--json')).out).influences).toEqual([0, 85, 17]);
	});

	it('places attach points for given values as three.js does', async () => {
		const { attachPoints } = JSON.parse(
			(await runOk('inspect', fixture('rover'), '--set', 'Dish.Azimuth=-70', '--json')).out,
		);
		const world = (await Oracle.load(readFileSync(fixture('rover'))))
			.pose({ stages: { 'Dish.Azimuth': -70 } })
			.world('DishFeed');
		const { position, rotation } = attachPoints[0];
		const given = new Matrix4().compose(new Vector3(...position), new Quaternion(...rotation), new Vector3(1, 1, 1));
		expect(given.elements).toEqual(world.elements.map((value) => expect.closeTo(value, 9)));
	});
});

it('diff exits 0 within the tolerance, and 1 past it or where a mesh is missing', async () => {
	const path = scratch();
	await runOk('weights', fixture('mannequin'), '--limit', '1', '-o', path('b.glb'));
	const { code, out } = await run('diff', fixture('mannequin'), path('b.glb'), '--json');
	const { maxRelative, rmsRelative, meshes } = JSON.parse(out);
	expect([code, maxRelative > rmsRelative, meshes[0].worst.clip]).toEqual([1, true, 'Walk']);
	await runOk('diff', fixture('mannequin'), path('b.glb'), '--tolerance', `${maxRelative}`);
	expect(await run('diff', fixture('mannequin'), fixture('hat'), '--tolerance', '9')).toMatchObject({
		code: 1,
		out: expect.stringContaining('Meshes only in A: "Body"'),
	});
});
