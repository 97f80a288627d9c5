import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Ajv from 'ajv';
import fc from 'fast-check';
import { PerspectiveCamera, Vector3 } from 'three';
import { describe, expect, it } from 'vitest';
import { RigError } from '../../../../src/index.js';
import { fixture, jsonOf, ROOT, run, runOk, save, scratch, validatorErrors } from '../../../support/harness.js';
import { loadWithThree } from '../../../support/oracle.js';
import {
	body,
	compile,
	compileFile,
	compound,
	expectNear,
	RANGE,
	refusal,
	saveScene,
	sceneOf,
	solid,
} from '../../../support/scenes.js';

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const fitsSchema = new Ajv({ strictTuples: false, allowUnionTypes: true }).compile(
	readJson(join(ROOT, 'schemas', 'scene-descriptor.schema.json')),
);
const PROPS = { 'props.json': readJson(join(dirname(RANGE), 'props.json')) };
const BALL = solid('sphere', [1]);
const withBody = (members) => ({ scene: [body(BALL, [0, 0, 0], members)] });
const withTexture = (texture) => sceneOf(solid('sphere', [1], texture));

describe('convert', () => {
	it.each(['range.glb', 'range.gltf'])('writes the example as a valid %s, without a warning', async (name) => {
		const output = scratch()(name);
		await runOk('convert', RANGE, '-o', output, '--fail-on-warning');
		expect(await validatorErrors(output)).toEqual([]);
		await runOk('check', output);
	});

	it('gives the same bytes again, also when it converts its own output', async () => {
		const at = scratch();
		await runOk('convert', RANGE, '-o', at('a.glb'));
		await runOk('convert', RANGE, '-o', at('b.glb'));
		await runOk('convert', at('a.glb'), '-o', at('c.glb'));
		expect(readFileSync(at('b.glb')).equals(readFileSync(at('a.glb')))).toBe(true);
		const [before, after] = ['a.glb', 'c.glb'].map((name) => jsonOf(readFileSync(at(name))));
		expect([after.nodes, after.extensions]).toEqual([before.nodes, before.extensions]);
	});

	it.each([
		['a byte order mark', (text) => `\ufeff${text}`],
		['CRLF', (text) => text.replaceAll('\n', '\r\n')],
		['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
	])('reads files with %s', async (_, resave) => {
		const [scene, props] = [readJson(RANGE), PROPS['props.json']].map((json) => JSON.stringify(json, null, 1));
		const clean = await compile(scene, { 'props.json': props });
		expect((await compile(resave(scene), { 'props.json': resave(props) })).json).toEqual(clean.json);
	});

	it('tells a descriptor from a glTF that is saved as .json', async () => {
		const at = scratch();
		await runOk('convert', fixture('rover'), '-o', at('rover.gltf'));
		await runOk('convert', save(at('rover.json'), readFileSync(at('rover.gltf'))), '-o', at('rover.glb'));
		await runOk('convert', save(at('A.JSON'), { asset: { version: '2.0' }, ...sceneOf(BALL) }), '-o', at('a.glb'));
		expect(jsonOf(readFileSync(at('a.glb'))).meshes).toHaveLength(1);
	});

	it('skips what is switched off, unless --fail-on-warning refuses', async () => {
		const [input, output] = [saveScene(sceneOf(solid('sphere-off', [1]), BALL)), scratch()('out.glb')];
		expect((await run('convert', input, '-o', output, '--fail-on-warning')).code).toBe(1);
		expect(existsSync(output)).toBe(false);
		expect((await runOk('convert', input, '-o', output)).err).toContain('Did you mean "sphere"?');
		expect(jsonOf(readFileSync(output)).nodes).toHaveLength(1);
	});

	it('never writes over an image that the scene uses, even one of an earlier output', async () => {
		const at = scratch();
		const convert = (descriptor) => runOk('convert', save(at('a.json'), descriptor), '-o', at('a.gltf'));
		await convert(withTexture({ color: 'red' }));
		const image = readFileSync(at('a.png'));
		await convert(sceneOf(solid('cone', [1, 1], { color: 'blue' }, { file: 'a.png' })));
		expect(readFileSync(at('a.png'))).toEqual(image);
	});

	it('writes an empty scene with no extension', async () => {
		const { glb, json } = await compile({ scene: [] });
		expect(await validatorErrors(glb)).toEqual([]);
		expect(json.extensionsUsed).toBeUndefined();
	});
});

describe('warnings', () => {
	it.each([
		[sceneOf(solid('Cylindre', 'ignored')), '/scene/0/shape/kind', 'Did you mean "cylinder"?'],
		[{ macros: { house: BALL, tree: BALL }, ...sceneOf('huose') }, '/scene/0/shape', 'Did you mean "house"?'],
		[{ player: { vehicle: 'v150', origin: [0, 0, 0] }, scene: [] }, '/player/vehicle', 'Did you mean "V150"?'],
		[{ player: { vehicle: 'tank' }, scene: [] }, '/player', 'no "origin"'],
		[{ camera: { follow: true }, scene: [] }, '/camera', 'no "eye"'],
		[{ scene: [{ shape: BALL }] }, '/scene/0', 'no "origin"'],
		[sceneOf({ kind: 'box' }), '/scene/0/shape', 'no "dimension"'],
		[sceneOf({ dimension: [1] }), '/scene/0/shape', 'no "kind"'],
		[sceneOf({ kind: 'compound' }), '/scene/0/shape', 'no "child"'],
		[sceneOf(compound()), '/scene/0', 'no parts'],
		[sceneOf('\u001b[2J\n'), '/scene/0/shape', '"\\u001b[2J\\u000a"'],
	])('skips the entry in %j', async (descriptor, pointer, words) => {
		const { json, warnings } = await compile(descriptor);
		expect(json.nodes).toBeUndefined();
		expect(warnings).toEqual([expect.stringContaining(`scene.json: ${pointer}: `)]);
		expect(warnings[0]).toContain(words);
	});

	it.each([
		[withBody({ Mass: 2 }), 'Did you mean "mass"?'],
		[withBody({ rotaton: [0, 1, 0, 5] }), 'Did you mean "rotation"?'],
		[sceneOf(solid('sphere', [1, 2])), 'only [radius] is read'],
		[withTexture({ repeat: 1 }), 'its faces are grey'],
	])('builds %j, and says what has no effect', async (descriptor, words) => {
		const { json, warnings } = await compile(descriptor);
		expect(json.nodes).toHaveLength(1);
		expect(warnings).toEqual([expect.stringContaining(words)]);
	});

	const ball = solid('sphere', [1]);
	it.each([
		[sceneOf({ ...ball, mass: 2 }), '/scene/0/shape/mass', 'on a body in "scene"'],
		[{ macros: { ball: { ...ball, origin: [0, 1, 0] } }, ...sceneOf('ball') }, '/macros/ball/origin', 'on a body,'],
		[sceneOf({ ...ball, color: 'red' }), '/scene/0/shape/color', 'in an entry of "textures"'],
		[sceneOf({ ...ball, child: [] }), '/scene/0/shape/child', 'on a compound'],
		[sceneOf(compound(body(ball, [0, 0, 0], { mass: 2 }))), '/scene/0/shape/child/0/mass', 'on a body in "scene"'],
		[sceneOf({ ...compound(body(ball)), dimension: [1] }), '/scene/0/shape/dimension', 'that is not a compound'],
		[sceneOf({ ...compound(body(ball)), textures: [] }), '/scene/0/shape/textures', 'on the shapes of its children'],
		[withBody({ textures: [] }), '/scene/0/textures', 'on a shape'],
		[withBody({ camera: {} }), '/scene/0/camera', 'at the top of the file'],
		[withTexture({ color: 'red', kind: 'box' }), '/scene/0/shape/textures/0/kind', 'on a shape'],
		[{ scene: [], follow: true }, '/follow', 'on the camera'],
		[
			{ scene: [], player: { vehicle: 'V150', origin: [0, 4, 0], rotation: [0, 1, 0, 9] } },
			'/player/rotation',
			'on a body,',
		],
	])('says where the misplaced member of %j belongs', async (descriptor, pointer, home) => {
		const { warnings } = await compile(descriptor);
		expect(warnings).toEqual([expect.stringContaining(`scene.json: ${pointer}: `)]);
		expect(warnings[0]).toContain(home);
	});

	it('keeps a misplaced mass as an annotation, and the body static', async () => {
		const { json } = await compile(sceneOf({ ...ball, mass: 2 }));
		expect(json.nodes[0].extras).toEqual({ mass: 2 });
		expect(json.nodes[0].extensions.KHR_physics_rigid_bodies.motion).toBeUndefined();
	});

	it('stays short, however many entries are wrong', async () => {
		expect((await compile(sceneOf(...Array(500).fill('gone')))).warnings).toEqual([
			expect.stringContaining('499 more places'),
		]);
		const { warnings } = await compile(sceneOf(...Array.from({ length: 500 }, (_, k) => `gone${k}`)));
		expect(warnings.slice(100)).toEqual(['And 400 more warnings.']);
	});
});

it.each([
	[[], ''],
	[{ scene: {} }, '/scene'],
	[{ scene: [7] }, '/scene/0'],
	[{ scene: [], macros: [] }, '/macros'],
	[{ scene: [], macros: { a: 1 } }, '/macros/a'],
	[{ scene: [], imports: 'a.json' }, '/imports'],
	[{ scene: [], imports: [1] }, '/imports/0'],
	[{ scene: [], player: 'tank' }, '/player'],
	[{ scene: [], player: { vehicle: 150, origin: [0, 0, 0] } }, '/player/vehicle'],
	[{ scene: [], camera: { eye: [0, 0, 0], follow: 'yes' } }, '/camera/follow'],
	[withBody({ origin: [0, 0] }), '/scene/0/origin'],
	[withBody({ origin: [0, '1', 0] }), '/scene/0/origin/1'],
	[withBody({ origin: [0, 0, 1e300] }), '/scene/0/origin/2'],
	[withBody({ rotation: [0, 0, 0, 1] }), '/scene/0/rotation'],
	[withBody({ rotation: [0, 90, 0] }), '/scene/0/rotation'],
	[withBody({ mass: -1 }), '/scene/0/mass'],
	[withBody({ mass: null }), '/scene/0/mass'],
	[sceneOf(null), '/scene/0/shape'],
	[sceneOf(solid(3, [1])), '/scene/0/shape/kind'],
	[sceneOf(solid('box', [1, 1])), '/scene/0/shape/dimension'],
	[sceneOf(solid('box', [1, -1, 1])), '/scene/0/shape/dimension/1'],
	[sceneOf(solid('box', [1, 1, 0])), '/scene/0/shape/dimension/2'],
	[sceneOf(solid('capsule', [1, -1])), '/scene/0/shape/dimension/1'],
	[sceneOf(solid('sphere', [1e-60])), '/scene/0/shape/dimension/0'],
	[sceneOf(compound(body(BALL, 5))), '/scene/0/shape/child/0/origin'],
	[withTexture('red'), '/scene/0/shape/textures/0'],
	[withTexture({ color: [1, 0, 0] }), '/scene/0/shape/textures/0/color'],
	[withTexture({ color: 'red', repeat: -1 }), '/scene/0/shape/textures/0/repeat'],
	[withTexture({ checker_board: [2, 'red', 'blue'] }), '/scene/0/shape/textures/0/checker_board'],
	[withTexture({ vertical_stripes: [0, 'red', 'blue'] }), '/scene/0/shape/textures/0/vertical_stripes/0'],
])('refuses %j at %j, as the schema does', async (descriptor, pointer) => {
	expect(await refusal(descriptor)).toMatchObject({
		code: 'WRONG_TYPE',
		pointer,
		file: expect.stringMatching(/scene\.json$/),
	});
	expect(fitsSchema(descriptor)).toBe(false);
});

it('refuses a file of macros alone, which the schema allows for imports', async () => {
	expect(await refusal(PROPS['props.json'])).toMatchObject({ code: 'WRONG_TYPE', pointer: '/scene' });
	expect([PROPS['props.json'], readJson(RANGE)].map((json) => fitsSchema(json))).toEqual([true, true]);
});

it('keeps annotations as extras, and takes a name from them', async () => {
	const shape = { ...solid('sphere', [1], { color: 'red', paint: 'gloss' }), description: 'round', maker: 'Ada' };
	const { json } = await compile({
		$schema: 'any.json',
		version: 2,
		player: { vehicle: 'tank', origin: [0, 0, 0], crew: 3 },
		camera: { eye: [0, 0, 0], lens: null },
		macros: { ball: shape },
		scene: [
			body('ball', [0, 0, 0], { name: 'Muzzle', description: 'mine' }),
			body(compound(body('ball', [0, 0, 0], { mass: 4 }))),
		],
	});
	const extrasOf = (name) => json.nodes.find((node) => node.name === name).extras;
	expect(json.extras).toEqual({ version: 2 });
	expect([extrasOf('tank'), extrasOf('Camera')]).toEqual([{ crew: 3 }, { lens: null }]);
	expect(extrasOf('Muzzle_2')).toEqual({
		name: 'Muzzle',
		description: 'mine',
		maker: 'Ada',
		shape: { description: 'round' },
	});
	expect(extrasOf('ball')).toEqual({ description: 'round', maker: 'Ada', mass: 4 });
	expect(json.materials.at(-1).extras).toEqual({ paint: 'gloss' });
});

describe('camera', () => {
	const V150 = { vehicle: 'V150', origin: [10, 4.81, 20] };
	it.each([
		[{ eye: [3, 4, 5], target: [-1, 0, 9] }, undefined, [3, 4, 5], [-1, 0, 9]],
		[{ eye: [3, 4, 5] }, V150, [3, 4, 5], [3, 4, 6]],
		[{ eye: [3, 4, 5], target: [3, 4, 5] }, undefined, [3, 4, 5], [3, 4, 6]],
		[{ eye: [3, 4, 5], follow: true }, undefined, [3, 4, 5], [3, 4, 6]],
		[{ eye: [3, 4, 5], follow: true }, V150, [13, 8, 25], [10, 4, 20]],
		[{ eye: [0, 0, 0], follow: true }, V150, [10, 4, 20], [10, 4, 21]],
		[{ eye: [3, 4, 5], target: [1, 9, 0], follow: true }, V150, [13, 8, 25], [11, 13, 20]],
		[{ eye: [0, 9, 0], target: [0, 0, 0] }, undefined, [0, 9, 0], [0, 0, 1e-7]],
	])('%j with the player %j', async (camera, player, eye, target) => {
		const { scene, cameras } = await loadWithThree((await compile({ camera, player, scene: [] })).glb);
		const expected = new PerspectiveCamera();
		expected.position.set(...eye);
		expected.lookAt(new Vector3(...target));
		for (const object of [scene, expected]) object.updateMatrixWorld(true);
		expectNear(cameras[0].matrixWorld.elements, expected.matrixWorld.elements);
		expectNear([cameras[0].fov, cameras[0].near, cameras[0].far], [60, 0.1, 600]);
		expect(cameras[0].parent === scene).toBe(!(camera.follow && player));
	});
});

it('ends any damaged descriptor in a valid file or in a located error', async () => {
	const whole = { ...readJson(RANGE), imports: [], player: undefined };
	Object.assign(whole.macros, PROPS['props.json'].macros);
	const placesIn = (value) =>
		value && typeof value === 'object'
			? Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])])
			: [];
	const odd = fc.constantFrom(
		undefined,
		null,
		-1,
		0,
		0.5,
		1e9,
		1e308,
		5e-324,
		'',
		'shed',
		'gear',
		'compound',
		'__proto__',
		[],
		{},
	);
	const damage = fc.tuple(fc.nat(), fc.oneof(odd, odd, fc.jsonValue({ maxDepth: 2 })));
	const path = scratch()('scene.json');
	const outcomes = new Set();
	await fc.assert(
		fc.asyncProperty(fc.array(damage, { minLength: 1, maxLength: 2 }), async (damages) => {
			const descriptor = structuredClone(whole);
			const places = placesIn(descriptor).filter(([holder, key]) => holder !== descriptor || key !== 'imports');
			for (const [index, value] of damages) {
				const [holder, key] = places[index % places.length];
				holder[key] = structuredClone(value);
			}
			const result = await compileFile(save(path, descriptor)).catch((error) => error);
			outcomes.add(result instanceof Error);
			if (result instanceof Error) {
				expect(result).toBeInstanceOf(RigError);
				expect([result.file, result.pointer[0]]).toEqual([path, '/']);
			} else expect(await validatorErrors(result.glb)).toEqual([]);
		}),
		{ seed: 4, numRuns: 150 },
	);
	expect(outcomes.size).toBe(2);
});
