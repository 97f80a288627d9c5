import { readFileSync } from 'node:fs';
import { Document } from '@gltf-transform/core';
import fc from 'fast-check';
import { Euler, Quaternion } from 'three';
import { describe, expect, it } from 'vitest';
import { createVrmAnimation, RigError, retarget } from '../../../src/index.js';
import { bvhOf, TURNS, walkingBvh } from '../../support/bvh.js';
import { GeneratedHumanoid } from '../../support/generated-humanoid.js';
import {
	editGlb,
	fixture,
	jsonOf,
	readGlb,
	readModel,
	recorder,
	run,
	runOk,
	save,
	scratch,
	toGlb,
	validatorErrors,
} from '../../support/harness.js';
import { Figure, limbError } from '../../support/humanoids.js';
import { Oracle } from '../../support/oracle.js';
import { addChannel, rotation, SEEDED } from '../../support/rigs.js';
import { figureOfPlayer, playVrma, vrm } from '../../support/vrms.js';

const STRAIGHT = [0, 0, 0, 1, 1, 1, 1, 0];
const TIMES = Array.from({ length: 40 }, (_, step) => 0.013 + step / 20);
const MORPHS = ['happy', 'blink', 'aa', 'wink', 'lookUp', 'lookDown', 'lookLeft', 'lookRight'];
const VRM0_PRESETS = { happy: 'joy', aa: 'a', wink: 'unknown' };

/** A VRM with eyes, and a morph target for each of `MORPHS` and one that nothing binds. VRM 0 is turned to face -Z. */
function avatar(version, gaze = 'bone') {
	const edit = (json, at) => {
		const [mesh] = json.meshes;
		mesh.primitives[0].targets = Array(MORPHS.length + 1).fill(mesh.primitives[0].targets[0]);
		mesh.weights = [0.2, ...MORPHS.slice(1).map(() => 0), 0.4];
		const eyes = ['leftEye', 'rightEye'].map((name) => [
			name,
			json.nodes.push({ name, rotation: rotation(1, 2, 3) }) - 1,
		]);
		json.nodes[at('head')].children = eyes.map(([, node]) => node);
		const ranges = Object.entries({ HorizontalInner: 0.4, HorizontalOuter: 0.9, VerticalDown: 0.6, VerticalUp: 0.6 });
		const scale = gaze === 'bone' ? 20 : 1;
		if (version === 1) {
			const { humanoid, expressions } = json.extensions.VRMC_vrm;
			for (const [bone, node] of eyes) humanoid.humanBones[bone] = { node };
			for (const [index, name] of MORPHS.entries()) {
				const morphTargetBinds = [{ node: at('Body'), index, weight: 0.8 }];
				expressions[name === 'wink' ? 'custom' : 'preset'][name] = { morphTargetBinds, isBinary: name === 'wink' };
			}
			Object.assign(expressions.preset.happy, {
				overrideBlink: 'block',
				overrideMouth: 'blend',
				overrideLookAt: 'blend',
			});
			const maps = ranges.map(([way, share]) => [`rangeMap${way}`, { inputMaxValue: 30, outputScale: share * scale }]);
			json.extensions.VRMC_vrm.lookAt = { type: gaze, ...Object.fromEntries(maps) };
			return;
		}
		const { humanoid, blendShapeMaster, firstPerson } = json.extensions.VRM;
		json.scenes[0].nodes = [json.nodes.push({ rotation: [0, 1, 0, 0], children: json.scenes[0].nodes }) - 1];
		humanoid.humanBones.push(...eyes.map(([bone, node]) => ({ bone, node })));
		blendShapeMaster.blendShapeGroups = MORPHS.map((name, index) => ({
			name,
			presetName: VRM0_PRESETS[name] ?? name.toLowerCase(),
			binds: [{ mesh: 0, index, weight: 80 }],
			isBinary: name === 'wink',
		}));
		firstPerson.lookAtTypeName = gaze === 'bone' ? 'Bone' : 'BlendShape';
		for (const [way, share] of ranges)
			firstPerson[`lookAt${way}`] = { curve: STRAIGHT, xRange: 30, yRange: share * scale };
	};
	return vrm(version, 'Body', { edit });
}

/** A VRM animation of the face, on a walk or with no bones. */
async function faceAnimation({ hasBody = true, more = {} } = {}) {
	const walker = new GeneratedHumanoid({ clips: ['walk'] });
	const document = hasBody
		? await readGlb(await toGlb(await createVrmAnimation(walker.document.setLogger(recorder()))))
		: new Document();
	const root = document.getRoot();
	const [clip, scene] = [
		root.listAnimations()[0] ?? document.createAnimation('walk'),
		root.listScenes()[0] ?? document.createScene(),
	];
	const add = (name, ...keys) => {
		const node = document.createNode(name);
		scene.addChild(node);
		addChannel(document, clip, node, ...keys);
	};
	const weights = {
		happy: [0, 0, 1.3, 0, 0],
		blink: [1, 0, 1, -0.5, 1],
		aa: [0, 1, 1, 0.3, 0],
		wink: [0, 0.9, 0.1, 1, 0],
		...more,
	};
	for (const [name, values] of Object.entries(weights))
		add(
			name,
			'translation',
			[0, 0.5, 1, 1.5, 2],
			values.flatMap((x) => [x, 0, 0]),
		);
	const looks = [
		[0.3, 0.8, 0],
		[-0.7, -0.2, 0.3],
		[0.1, -0.9, 0],
	].map((angles) => new Quaternion().setFromEuler(new Euler(...angles, 'YXZ')));
	add(
		'gaze',
		'rotation',
		[0, 1, 2],
		looks.flatMap((look) => look.toArray()),
	);
	return editGlb(await toGlb(document), (json) => {
		const entry = (name) => ({ node: json.nodes.findIndex((node) => node.name === name) });
		const group = (names) => Object.fromEntries(names.map((name) => [name, entry(name)]));
		const expressions = { preset: group(['happy', 'blink', 'aa']), custom: group(['wink', ...Object.keys(more)]) };
		const lookAt = { ...entry('gaze'), offsetFromHeadBone: [0, 0.06, 0.02] };
		json.extensions = {
			VRMC_vrm_animation: { specVersion: '1.0', ...json.extensions?.VRMC_vrm_animation, expressions, lookAt },
		};
		json.extensionsUsed = ['VRMC_vrm_animation'];
	});
}

async function retargeted(vrma, model) {
	let codes;
	const onReport = ({ diagnostics }) => (codes = diagnostics.map(({ code, message }) => `${code} ${message}`));
	const document = await (await readGlb(model)).transform(retarget({ source: await readGlb(vrma), onReport }));
	return { glb: await toGlb(document), codes };
}

const faceOf = (scene) => [
	...scene.getObjectByName('Body').morphTargetInfluences,
	...['leftEye', 'rightEye'].flatMap((eye) => {
		const { quaternion } = scene.getObjectByName(eye);
		return quaternion.toArray().map((part) => part * Math.sign(quaternion.w));
	}),
];

describe('retarget', () => {
	it.each([
		[1, 'bone', true],
		[1, 'expression', false],
		[0, 'bone', false],
		[0, 'expression', true],
	])('bakes the face of VRM %d with a gaze by %s as three-vrm plays it', async (version, gaze, hasBody) => {
		const [vrma, model] = [await faceAnimation({ hasBody }), await avatar(version, gaze)];
		const { glb, codes } = await retargeted(vrma, model);
		const [play, oracle] = [await playVrma(vrma, model), await Oracle.load(glb)];
		const misses = TIMES.flatMap((time) => {
			const expected = faceOf(play(time).scene);
			return faceOf(oracle.pose({ clip: 0, time }).scene).map((value, at) => Math.abs(value - expected[at]));
		});
		expect(Math.max(...misses)).toBeLessThan(1e-3);
		expect(codes.join()).not.toMatch(/VRM_|happy|gaze/);
		expect(await validatorErrors(glb)).toEqual([]);
	});

	it('gives linear weights linear keys, and few', async () => {
		const json = jsonOf((await retargeted(await faceAnimation(), await avatar(0))).glb);
		const { channels, samplers } = json.animations[0];
		const { input, interpolation } = samplers[channels.find(({ target }) => target.path === 'weights').sampler];
		expect([interpolation, json.accessors[input].count < 20]).toEqual(['LINEAR', true]);
	});

	it('says what the target cannot show', async () => {
		const vrma = await faceAnimation({
			more: { tintBody: [0, 1, 0, 0, 0], sneer: [1, 0, 0, 0, 0], idle: [0, 0, 0, 0, 0] },
		});
		const ofFace = async (model) => (await retargeted(vrma, model)).codes.filter((code) => code.startsWith('VRM'));
		expect(await ofFace(await avatar(1))).toEqual([
			expect.stringMatching(/^VRM_EXPRESSION_DROPPED .* for "sneer"\.$/),
			expect.stringMatching(/colour and texture changes of "tintBody" are left out/),
		]);
		const mannequin = readFileSync(fixture('mannequin'));
		expect(await ofFace(mannequin)).toEqual([
			expect.stringContaining('"happy"'),
			expect.stringContaining('VRM_GAZE_DROPPED'),
		]);
		await expect(retargeted(await faceAnimation({ hasBody: false }), mannequin)).rejects.toThrow('can show none');
	});

	it('gives a coded error or a valid model, whatever the extensions hold', async () => {
		const files = [await faceAnimation({ hasBody: false }), await avatar(1), await avatar(0)];
		const junk = fc.constantFrom(null, -1, 0, 3, 0.5, 1e9, 1e300, 'x', true, [], {}, [[]], { node: 0 });
		const property = fc.asyncProperty(fc.nat(2), fc.nat(), junk, async (which, pick, value) => {
			const broken = editGlb(files[which], (json) => {
				const places = Object.keys(json.extensions).map((key) => [json.extensions, key]);
				for (const [holder, key] of places)
					if (typeof holder[key] === 'object')
						places.push(...Object.keys(holder[key]).map((each) => [holder[key], each]));
				const [holder, key] = places[1 + (pick % (places.length - 1))];
				holder[key] = value;
			});
			const pair = which === 0 ? [broken, files[1]] : [files[0], broken];
			const { glb, error } = await retargeted(...pair).catch((error) => ({ error }));
			if (glb) expect(await validatorErrors(glb)).toEqual(await validatorErrors(pair[1]));
			else expect(error).toBeInstanceOf(RigError);
		});
		await fc.assert(property, { ...SEEDED, numRuns: 15 });
	});
});

describe('createVrmAnimation', () => {
	it.each([
		[1, { bind: 'A', axes: 'random', unit: 100, facing: 90 }],
		[0, { bind: 'fist', axes: 'bone', armature: 'Z-up', saved: 0.3, facing: 180 }],
		[1, { skin: false, origin: 'hips' }],
	])('plays on VRM %d in three-vrm, from a rig with %j', async (version, options) => {
		const rig = new GeneratedHumanoid({ ...options, clips: ['walk'] });
		const reports = [];
		const before = await toGlb(rig.document);
		const vrma = await toGlb(
			await createVrmAnimation(rig.document.setLogger(recorder()), { onReport: (report) => reports.push(report) }),
		);
		expect(Buffer.compare(await toGlb(rig.document), before)).toBe(0);
		expect([reports[0].diagnostics, await validatorErrors(vrma)]).toEqual([[], []]);

		// Whatever the rig was like, the same body and the same motion come out.
		const plain = new GeneratedHumanoid({ clips: ['walk'] });
		const expected = await Oracle.load(await toGlb(await createVrmAnimation(plain.document.setLogger(recorder()))));
		const actual = await Oracle.load(vrma);
		const axesOf = (oracle, name) =>
			new Quaternion().setFromRotationMatrix(oracle.pose({ clip: 0, time: 0.4 }).world(name));
		for (const { name } of actual.json.nodes)
			expect(axesOf(actual, name).angleTo(axesOf(expected, name)), name).toBeLessThan(0.01);

		const model = figureOfPlayer(await playVrma(vrma, await avatar(version)));
		const source = new Figure(await Oracle.load(await toGlb(plain.document)), (bone) =>
			plain.nodes.get(bone).getName(),
		);
		expect(limbError(source, new Figure(actual, (bone) => bone), 'walk')).toBeLessThan(0.3);
		// The model has no shoulders, whose swing of 4 degrees three-vrm drops.
		expect(limbError(source, model, 'walk')).toBeLessThan(4);
		const ankles = TIMES.slice(0, 20).map((time) => model.play('walk', time).place('leftFoot').y);
		expect(Math.abs(Math.min(...ankles) - 0.1)).toBeLessThan(0.015);
	});

	it.each([true, false])('keeps the expressions and the gaze of a VRM animation, with bones: %s', async (hasBody) => {
		const [vrma, model] = [await faceAnimation({ hasBody }), await avatar(1)];
		const again = await toGlb(await createVrmAnimation(await readGlb(vrma)));
		const [before, after] = [await playVrma(vrma, model), await playVrma(again, model)];
		for (const time of TIMES) expect(faceOf(after(time).scene)).toEqual(faceOf(before(time).scene));
		expect(jsonOf(again).extensions.VRMC_vrm_animation.lookAt.offsetFromHeadBone).toEqual([0, 0.06, 0.02]);
	});
});

it('is resized without a warning where its top node has no name', async () => {
	const path = scratch();
	await runOk('clips', 'extract', save(path('stride.bvh'), walkingBvh()), '-o', path('a.vrma'));
	const document = await readModel(path('a.vrma'));
	const [scene] = document.getRoot().listScenes();
	scene.addChild(document.createNode().addChild(scene.listChildren()[0]));
	save(path('a.vrma'), await toGlb(document));
	await runOk('skeleton', 'apply', path('a.vrma'), '--scale', '2', '--fail-on-warning', '-o', path('b.vrma'));
	const oracle = await Oracle.load(readFileSync(path('b.vrma')));
	expect(oracle.pose({ clip: 0, time: 1 }).world('hips').elements[14]).toBeCloseTo(2.4, 4);
});

it('is written by clips extract, kept by other commands, and refused as a name for anything else', async () => {
	const path = scratch();
	const walk = save(path('stride.bvh'), walkingBvh());
	await runOk('clips', 'extract', walk, '--format', 'vrma', '--fail-on-warning', '-o', path('a'));
	await runOk('clips', 'trim', path('a/*'), '--end', '0.5', '-o', path('b'));
	const play = await playVrma(readFileSync(path('b/stride.vrma')), await avatar(1));
	expect(figureOfPlayer(play).play('', 0.5).place('hips').z).toBeCloseTo(0.6 / 0.92, 2);
	for (const [args, message] of [
		[['convert', walk, '-o', path('x.vrma')], 'Make one with "gltf-rig clips extract"'],
		[['clips', 'extract', walk, '--floor', '0', '-o', path('x.glb')], '--floor is only for'],
		[
			['clips', 'extract', save(path('odd.bvh'), bvhOf(['Tail', [0, 0, 0], TURNS], [[0, 0, 0]])), '-o', path('x.vrma')],
			'needs a humanoid',
		],
	])
		expect(await run(args)).toMatchObject({ code: 2, err: expect.stringContaining(message) });
});
