import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { Vector3 } from 'three';
import { describe, expect, it } from 'vitest';
import { inspectRig, loopClips } from '../../../src/index.js';
import { near } from '../../support/armatures.js';
import {
	addTwinClip,
	bytesOfClip,
	degreesApart,
	edited,
	INTERPOLATIONS,
	keysFor,
	placeAt,
	turnAt,
	yaw,
} from '../../support/clip-editing.js';
import { GeneratedHumanoid, MOTIONS } from '../../support/generated-humanoid.js';
import { run, runOk, save, scratch, toGlb } from '../../support/harness.js';
import { blinker, pointedTracks, VISIBLE } from '../../support/pointers.js';
import { addChannel, chainRig, randomFrom, rotation, SEEDED, seeds, skinOf } from '../../support/rigs.js';
import { boxFooted } from '../../support/walkers.js';

/** A chain whose size is 4, with one clip. A track is a joint's index, and then what `addChannel` takes. */
function chainWith(...tracks) {
	const { document, joints, addStrip } = chainRig(3, { clip: false });
	addStrip('Strip', skinOf(document, joints));
	const clip = document.createAnimation('Go');
	for (const [joint, ...track] of tracks) addChannel(document, clip, joints[joint], ...track);
	return document;
}

const TIMES = [0, 1, 1.5, 2];
const rise = (interpolation) => {
	const heights = TIMES.map((time) => [0, 0.1 * time, 0]);
	return [0, 'translation', TIMES, keysFor(interpolation, heights, [0, 0.1, 0]), interpolation];
};
const heightsOf = (oracle, times) => times.map((time) => placeAt(oracle, 'J0', time).y);
const loopsOf = (document) => inspectRig(document).clips.map(({ loops }) => loops);

describe('clips loop', () => {
	// The rise is 0.1 t, and its gap of 0.2 is taken off by 3u² - 2u³ over the last second.
	it.each([
		['CUBICSPLINE', [0.5, 1, 1.25, 1.5, 2], [0.05, 0.1, 0.125 - 0.03125, 0.05, 0]],
		['STEP', [0.5, 1.25, 1.75, 2], [0, 0.1, 0.05, 0]],
		['LINEAR', [0.5, 1, 1.95, 2], [0.05, 0.1, -0.005, 0]],
	])('closes a %s rise', async (interpolation, times, heights) => {
		const { after, report, document, codes } = await edited(chainWith(rise(interpolation)), loopClips, { blend: 1 });
		expect(heightsOf(after, times)).toEqual(near(heights));
		const moved = { distance: expect.closeTo(0.2, 2), name: 'Strip', degrees: 0 };
		expect(report.clips).toEqual([{ name: 'Go', blend: 1, channels: 1, moved, travel: { distance: 0, degrees: 0 } }]);
		expect([codes, loopsOf(chainWith(rise(interpolation))), loopsOf(document)]).toEqual([[], [false], [true]]);
	});

	it.each(INTERPOLATIONS)('makes any %s rotation meet, and changes nothing else or again', async (interpolation) => {
		const property = fc.asyncProperty(fc.noShrink(seeds), async (seed) => {
			const random = randomFrom(seed);
			const turns = TIMES.map(() => rotation(random(-0.5, 0.5), random(-0.5, 0.5), random(-0.5, 0.5)));
			const keys = keysFor(interpolation, turns, [random(-0.3, 0.3), random(-0.3, 0.3), 0, 0]);
			const model = addTwinClip(chainWith(rise('LINEAR'), [1, 'rotation', TIMES, keys, interpolation]));
			const { before, after, glb, input } = await edited(model, loopClips, { clips: ['Go'], blend: 0.4 });
			const at = (time) => turnAt(after, 'J1', time);
			for (const time of [0, 0.7, 1.55]) expect(degreesApart(at(time), turnAt(before, 'J1', time))).toBeLessThan(1e-3);
			expect(degreesApart(at(2), at(0))).toBeLessThan(1e-4);
			// The step into the seam is the step out of it. One of 1 ms is some 0.03 degrees.
			const [into, out] = [at(1.999).invert().multiply(at(2)), at(0).invert().multiply(at(0.001))];
			if (interpolation !== 'STEP') expect(degreesApart(into, out)).toBeLessThan(4e-3);
			expect(await bytesOfClip(glb, 1)).toEqual(await bytesOfClip(input, 1));
			expect(Buffer.compare((await edited(glb, loopClips, { clips: ['Go'] })).glb, glb)).toBe(0);
		});
		await fc.assert(property, { ...SEEDED, numRuns: 3 });
	});

	it.each([undefined, 'scaled', 'Z-up'])(
		'keeps the travel of a walk under an armature that is %s',
		async (armature) => {
			const clips = { walk: (time) => MOTIONS.walk(0.95 * time) };
			const { document } = new GeneratedHumanoid({
				armature,
				unit: armature === 'scaled' ? 100 : 1,
				axes: 'random',
				clips,
			});
			const { before, after, report } = await edited(document, loopClips);
			const wayOf = (oracle, name) =>
				placeAt(oracle, name, 1)
					.sub(placeAt(oracle, name, 0))
					.toArray();
			expect(wayOf(before, 'LeftHand')).not.toEqual(near([0, 0, 1.14], 2));
			for (const name of ['Hips', 'LeftHand', 'RightToes']) expect(wayOf(after, name)).toEqual(near([0, 0, 1.14], 5));
			expect(report.clips[0].travel).toEqual({ distance: expect.closeTo(1.14, 5), degrees: 0 });
		},
	);

	it('keeps a turn, and ends with the first velocity turned', async () => {
		const path = [0, 0, 0, 0, 0, 1, 0.45, 0, 1.1, 1, 0.05, 1];
		const turns = [0, 20, 70, 90].map((degrees) => yaw(degrees).toArray());
		const model = chainWith([0, 'translation', TIMES, path], [0, 'rotation', TIMES, turns]);
		const { after, report } = await edited(model, loopClips);
		expect(placeAt(after, 'J0', 2).toArray()).toEqual(near([1, 0, 1]));
		expect(placeAt(after, 'J0', 1.99).toArray()).toEqual(near([0.99, 0, 1]));
		expect(degreesApart(turnAt(after, 'J0', 1.99), yaw(89.8))).toBeLessThan(1e-3);
		expect(report.clips[0].travel.degrees).toBeCloseTo(90, 4);
	});

	it('closes a drift, and lets a foot beside the hips travel with them', async () => {
		const build = (way) => {
			const { document, scene, joints } = chainRig(3, { clip: false });
			const [foot, clip] = [document.createNode('Foot'), document.createAnimation()];
			scene.addChild(document.createNode('Root').addChild(joints[0]).addChild(foot));
			scene.removeChild(joints[0]);
			addChannel(document, clip, joints[0], 'translation', [0, 2], [0, 0, 0, 0, 0, way]);
			addChannel(document, clip, foot, 'translation', [0, 2], [1, 0, 0, 1, 0, way + 0.2]);
			return edited(document, loopClips, { hips: 'J0' });
		};
		for (const [way, kept] of [
			[3, 3],
			[0.05, 0],
		]) {
			const { after } = await build(way);
			expect([placeAt(after, 'J0', 2), placeAt(after, 'Foot', 2)].flatMap((end) => end.toArray())).toEqual(
				near([0, 0, kept, 1, 0, kept]),
			);
		}
	});

	it.each([
		['stay, closes the lean of the hips', 0, 0],
		['go along, keeps the travel', 0.3, 0.3],
	])('where feet beside the hips %s', async (_, way, kept) => {
		const { document, nodes } = boxFooted();
		const [scene] = document.getRoot().listScenes();
		const [root, clip] = [document.createNode('Root'), document.createAnimation('Lean')];
		scene.removeChild(nodes.get('Hips')).addChild(root.addChild(nodes.get('Hips')));
		addChannel(document, clip, nodes.get('Hips'), 'translation', [0, 1], [0, 0.92, 0, 0, 0.92, 0.3]);
		for (const [name, x] of Object.entries({ LeftFoot: 0.1, RightFoot: -0.1 })) {
			root.addChild(nodes.get(name).setTranslation([x, 0.08, 0]));
			if (way > 0) addChannel(document, clip, nodes.get(name), 'translation', [0, 1], [x, 0.08, 0, x, 0.08, way]);
		}
		expect(loopsOf(document)).toEqual([way > 0]);
		const { after, report } = await edited(document, loopClips);
		expect(['Hips', 'LeftFoot'].map((name) => placeAt(after, name, 1).z)).toEqual(near([kept, kept]));
		expect(report.clips[0].travel.distance).toBeCloseTo(kept, 6);
	});

	it('leaves a sampled cycle alone, and takes a sharp corner with a small detour', async () => {
		const times = Array.from({ length: 31 }, (_, key) => key / 30);
		const swing = (angleAt) => chainWith([1, 'rotation', times, times.map((time) => rotation(angleAt(time), 0, 0))]);
		const cycle = await edited(
			swing((time) => Math.sin(2 * Math.PI * time + 1)),
			loopClips,
		);
		expect(await bytesOfClip(cycle.glb, 0)).toEqual(await bytesOfClip(cycle.input, 0));
		const [{ moved }] = (
			await edited(
				swing((time) => 12 * time * (1 - time)),
				loopClips,
			)
		).report.clips;
		expect(moved.degrees).toBeGreaterThan(1);
		expect(moved.degrees).toBeLessThanOrEqual(5);
	});

	it('keeps weights from going below 0, and a switch in its type', async () => {
		const weights = { node: 'Face', times: [0, 1, 2], values: Float32Array.of(0, 0, 0, 1, 0, 0, 0.5, 0, 0) };
		const blink = { node: 'Face', member: VISIBLE, times: [0, 1.9], values: Uint8Array.of(1, 0), step: true };
		const { glb } = await edited(await blinker({ Blink: [weights, blink] }), loopClips);
		const [{ values }, shown] = (await pointedTracks(glb)).Blink;
		expect([Math.min(...values), ...values.slice(-3)]).toEqual([0, 0, 0, 0]);
		expect(shown).toMatchObject({ times: near([0, 1.9, 2]), values: Uint8Array.of(1, 0, 1), step: true });
	});

	it('moves a clip that starts at frame 1 to 0', async () => {
		const model = chainWith([0, 'translation', [0.04, 1.04], [0, 0, 0, 0, 0, 2]]);
		const { after, codes, report } = await edited(model, loopClips);
		expect([codes, after.clips[0].duration, report.clips[0].channels]).toEqual([
			['CLIP_SHIFTED'],
			expect.closeTo(1),
			0,
		]);
		expect(placeAt(after, 'J0', 0.5).distanceTo(new Vector3(0, 0, 1))).toBeLessThan(1e-6);
	});

	it('says on the command line what it moved, and warns of a clip that is no cycle', async () => {
		const path = scratch();
		const fall = chainWith([1, 'rotation', [0, 1], [rotation(0, 0, 0), rotation(Math.PI / 2, 0, 0)]]);
		const input = save(path('in.glb'), await toGlb(fall));
		expect((await runOk('inspect', input)).out).not.toContain('loops');
		const { out, err } = await runOk('clips', 'loop', input, '--blend', '0.5', '-o', path('out.glb'));
		expect(out).toMatch(/"Go": blended over 0.5 s, which moved "Strip" by up to .* units, and a bone by 9\d.\d°/);
		expect(err).toMatch(/gltf-rig clips trim.*LOOP_GAP_LARGE/);
		expect((await runOk('inspect', path('out.glb'))).out).toContain('on 1 node; loops');
		expect((await runOk('clips', 'loop', path('out.glb'), '-o', path('again.glb'))).out).toContain('loops already');
		expect(Buffer.compare(readFileSync(path('again.glb')), readFileSync(path('out.glb')))).toBe(0);
		expect((await run('clips', 'loop', input, '--blend', '0', '-o', path('no.glb'))).code).toBe(2);
	});
});
