import { Quaternion, Vector3 } from 'three';
import { describe, expect, it } from 'vitest';
import { inPlaceClips, rootMotionClips } from '../../../src/index.js';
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
import { expectExact, jsonOf, runOk, save, scratch, toGlb } from '../../support/harness.js';
import { addChannel, chainRig, skinOf } from '../../support/rigs.js';

const TURN = { turn: true };
const pitch = (degrees) => new Quaternion().setFromAxisAngle(new Vector3(1, 0, 0), (degrees * Math.PI) / 180);
const at = (...place) => new Vector3(...place);

/** A skinned chain whose first joint has these turns and places in the world, a second apart. */
function turner(turns, places, { interpolation = 'LINEAR', above, scale = [1, 1, 1] } = {}) {
	const { document, scene, joints, addStrip } = chainRig(3, { clip: false });
	const [hips, tilt] = [joints[0], pitch(above ? -90 : 0)];
	const localTurn = (turn) => tilt.clone().invert().multiply(turn).toArray();
	const localPlace = (place) =>
		at(...place)
			.applyQuaternion(tilt.clone().invert())
			.divide(at(...scale))
			.toArray();
	if (above) {
		scene.addChild(document.createNode(above).setRotation(tilt.toArray()).setScale(scale).addChild(hips));
		hips.setRotation(localTurn(yaw(0)));
	}
	const skin = skinOf(document, joints);
	addStrip('Strip', skin);
	const clip = document.createAnimation('Go');
	const add = (path, keys) =>
		addChannel(document, clip, hips, path, [...keys.keys()], keysFor(interpolation, keys), interpolation);
	add('rotation', turns.map(localTurn));
	if (places) add('translation', places.map(localPlace));
	return { document, scene, clip, hips, skin };
}

/** It goes ahead, and then turns left on its way, leaning forwards. */
const CORNER = {
	turns: [0, 0, 120].map((degrees) => yaw(degrees).multiply(pitch(20))),
	places: [
		[0, 1, 0],
		[0, 1.1, 2],
		[2, 1, 2],
	],
};
const corner = (options) => turner(CORNER.turns, CORNER.places, options).document;
const BETWEEN = { turned: false, instants: [0.37, 0.9999, 1.13, 1.61, 1.9999].map((time) => ({ clip: 0, time })) };

describe('clips root-motion --turn', () => {
	it.each(INTERPOLATIONS)(
		'gives the root the heading of a %s clip, once, and leaves another',
		async (interpolation) => {
			const options = { ...TURN, clips: ['Go'] };
			const { after, input, glb, report } = await edited(
				addTwinClip(corner({ interpolation })),
				rootMotionClips,
				options,
			);
			const share = interpolation === 'STEP' ? 0 : 0.5;
			for (const [time, degrees, place] of [
				[1, 0, at(0, 0, 2)],
				[1.5, 120 * share, at(2 * share, 0, 2)],
				[2, 120, at(2, 0, 2)],
			]) {
				expect(degreesApart(turnAt(after, 'root_motion', time), yaw(degrees))).toBeLessThan(1e-3);
				expect(placeAt(after, 'root_motion', time).distanceTo(place)).toBeLessThan(1e-5);
			}
			expect(report.clips).toEqual([
				{ name: 'Go', distance: expect.closeTo(Math.sqrt(8), 5), degrees: expect.closeTo(120, 3) },
			]);
			await expectExact(input, glb, BETWEEN);
			expect(await bytesOfClip(glb, 1)).toEqual(await bytesOfClip(input, 1));
			expect(Buffer.compare((await edited(glb, rootMotionClips, options)).glb, glb)).toBe(0);
		},
	);

	it.each([
		[[0.01, 0.01, 0.01], 120, false],
		[[-2, -2, -2], 120, false],
		[[1, 2, 1], 120, true],
	])('keeps the motion under a root with Z up and a scale of %j', async (scale, degrees, isInserted) => {
		const { input, glb, report } = await edited(corner({ above: 'Root', scale }), rootMotionClips, TURN);
		expect(report.clips[0].degrees).toBeCloseTo(degrees, 3);
		expect(jsonOf(glb).nodes.some(({ name }) => name === 'root_motion')).toBe(isInserted);
		await expectExact(input, glb, BETWEEN);
	});

	it('adds the heading to a root that has the travel already', async () => {
		const { input, glb: travelled } = await edited(corner(), rootMotionClips);
		const { after, glb } = await edited(travelled, rootMotionClips, TURN);
		expect(jsonOf(glb).nodes).toHaveLength(jsonOf(travelled).nodes.length);
		expect(degreesApart(turnAt(after, 'root_motion', 2), yaw(120))).toBeLessThan(1e-3);
		await expectExact(input, glb, BETWEEN);
	});

	it('puts the root under hips that spin far from it, and counts whole circles', async () => {
		const turns = [0, 170, 340, 510].map((degrees, key) => yaw(-degrees).multiply(pitch(15 * key)));
		const { document } = turner(turns, [[8, 1, 6]]);
		const { after, input, glb, report } = await edited(document, rootMotionClips, TURN);
		expect(report.clips[0].degrees).toBeCloseTo(-510, 3);
		expect(placeAt(after, 'root_motion', 1.3).distanceTo(at(8, 0, 6))).toBeLessThan(1e-5);
		await expectExact(input, glb, BETWEEN);
	});
});

describe('clips in-place --turn', () => {
	it.each(INTERPOLATIONS)('keeps the lean and the bob of a %s clip, and leaves another', async (interpolation) => {
		const options = { ...TURN, clips: ['Go'] };
		const document = addTwinClip(corner({ interpolation, above: 'Armature', scale: [0.01, 0.01, 0.01] }));
		const { after, input, glb } = await edited(document, inPlaceClips, options);
		// A cubic track's heading is followed at 60 steps a second.
		for (const time of [0, 1.21, 1.5, 2]) expect(degreesApart(turnAt(after, 'J0', time), pitch(20))).toBeLessThan(0.02);
		expect(placeAt(after, 'J0', 1.5).distanceTo(at(0, interpolation === 'STEP' ? 1.1 : 1.05, 0))).toBeLessThan(1e-5);
		expect(await bytesOfClip(glb, 1)).toEqual(await bytesOfClip(input, 1));
		expect(Buffer.compare((await edited(glb, inPlaceClips, options)).glb, glb)).toBe(0);
	});

	it('keeps the twist and the sway of a steady turn, as the body sees them', async () => {
		const places = [0, 0.1, 0].map((x) => [x, 1, 0]);
		const { after } = await edited(turner([0, 100, 180].map(yaw), places).document, inPlaceClips, TURN);
		expect(degreesApart(turnAt(after, 'J0', 1), yaw(10))).toBeLessThan(1e-3);
		// A body that faces +X has +X ahead of it.
		expect(placeAt(after, 'J0', 1).distanceTo(at(0, 1, 0.1))).toBeLessThan(1e-5);
	});

	it.each([
		['a punch', [0, 70, 0].map(yaw)],
		['a somersault', [0, 90, 175, 270, 360].map((degrees) => pitch(degrees).multiply(yaw(degrees === 175 ? 6 : 0)))],
	])('finds no turn in %s', async (_, turns) => {
		const { input, glb } = await edited(turner(turns).document, inPlaceClips, TURN);
		expect(await bytesOfClip(glb, 0)).toEqual(await bytesOfClip(input, 0));
	});

	it.each([
		[true, at(1, 0, 0), 0],
		[false, at(0, 0, -1), 90],
	])('takes along a foot that is beside the hips, and no stand, with turn %s', async (turn, place, degrees) => {
		const path = (...places) => places.map((each) => each.toArray());
		const { document, scene, clip, skin } = turner([0, 90].map(yaw), path(at(0, 1, 0), at(0, 1, 3)));
		const [foot, stand] = ['Foot', 'Stand'].map((name) => document.createNode(name));
		scene.addChild(document.createNode('Armature').addChild(foot).addChild(stand).addChild(skin.listJoints()[0]));
		skin.addJoint(foot).addJoint(stand).setInverseBindMatrices(null);
		addChannel(document, clip, foot, 'translation', [0, 1], path(at(1, 0, 0), at(0, 0, 2)));
		addChannel(document, clip, foot, 'rotation', [0, 1], path(yaw(0), yaw(90)));
		const { after } = await edited(document, inPlaceClips, { turn, hips: 'J0' });
		expect(placeAt(after, 'Stand', 1)).toEqual(at(0, 0, 0));
		expect(placeAt(after, 'Foot', 1).distanceTo(place)).toBeLessThan(1e-5);
		expect(degreesApart(turnAt(after, 'Foot', 1), yaw(degrees))).toBeLessThan(1e-3);
	});

	it('takes the turn out of a root, from the command line', async () => {
		const path = scratch();
		save(path('in.glb'), await toGlb(corner()));
		await runOk('clips', 'root-motion', path('in.glb'), '--turn', '-o', path('root.glb'));
		const { out } = await runOk('clips', 'in-place', path('root.glb'), '--turn', '-o', path('out.glb'));
		expect(out).toContain('"Go": 2.8284 units of horizontal movement of "J0" and 120° of its turn removed');
	});
});
