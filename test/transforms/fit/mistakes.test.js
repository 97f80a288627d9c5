// Bodies and garments that are not quite as they should be, and morph targets that both have.
import { Matrix4 } from 'three';
import { describe, expect, it } from 'vitest';
import { checkRig, fitGarment } from '../../../src/index.js';
import { surfaceOf } from '../../support/cloth-oracle.js';
import { fixture, nodeNamed, readModel, recorder } from '../../support/harness.js';
import { Oracle } from '../../support/oracle.js';
import {
	bareCoat,
	displace,
	fitOn,
	garmentOf,
	primitiveOf,
	reshape,
	skirtRows,
	tubeOf,
	wear,
} from '../../support/tailoring.js';

const mannequin = () => readModel(fixture('mannequin'));
const placesOf = (oracle, pattern, instant) => surfaceOf(oracle.pose(instant), pattern).positions;
const furthest = (a, b) => Math.max(...a.map((place, at) => place.distanceTo(b[at])));
const messageOf = ({ diagnostics }, code) => diagnostics.find((each) => each.code === code)?.message;

/** The mannequin, with `Belly` at `peak` halfway through a short clip. */
async function breathing(peak) {
	const body = await mannequin();
	const [buffer] = body.getRoot().listBuffers();
	const keys = (values) => body.createAccessor('', buffer).setArray(new Float32Array(values));
	const sampler = body
		.createAnimationSampler()
		.setInput(keys([0, 0.05, 0.1]))
		.setOutput(keys([0, peak, 0]));
	const channel = body.createAnimationChannel().setTargetNode(nodeNamed(body, 'Body')).setTargetPath('weights');
	body.getRoot().listAnimations()[0].dispose();
	body.createAnimation('Breathe').addSampler(sampler).addChannel(channel.setSampler(sampler));
	return body;
}

/** With the body's clips, which `fitOn` leaves out. */
async function fitWithClips(garment, options) {
	let report;
	await garment.setLogger(recorder()).transform(fitGarment({ ...options, onReport: (given) => (report = given) }));
	const oracle = await Oracle.load(await wear(options.body, garment));
	const coat = oracle
		.pose({ clip: 0, time: 0.05 })
		.deform()
		.find(({ name }) => /Coat/.test(name));
	return { report, belly: coat.object.morphTargetInfluences[0] };
}

describe('a morph target that the garment has too', () => {
	it("follows the body's clip, and lets go of it on another body", async () => {
		const [coat, first] = [await readModel(fixture('coat')), await breathing(1)];
		expect((await fitWithClips(coat, { body: first })).belly).toBeCloseTo(1, 6);
		const second = await breathing(0.25);
		expect((await fitWithClips(coat, { body: second, fromBody: first })).belly).toBeCloseTo(0.25, 6);
		await fitOn(coat, { fromBody: second });
		expect(coat.getRoot().listAnimations()).toEqual([]);
	});

	it('is said not to follow a clip without a name, or another weight at rest', async () => {
		const body = await breathing(1);
		body.getRoot().listAnimations()[0].setName('');
		const { report } = await fitWithClips(await bareCoat(), { body });
		expect(messageOf(report, 'MORPHS_UNFOLLOWED')).toMatch(/has no name.*"Belly"/);
		const coat = await readModel(fixture('coat'));
		nodeNamed(coat, 'Coat').getMesh().setWeights([0.5]);
		expect(messageOf((await fitOn(coat)).report, 'MORPHS_UNFOLLOWED')).toMatch(
			/have different default weights.*"Belly"/,
		);
	});

	it('counts at its resting weight, so that cloth which is clear is not pushed', async () => {
		const skirt = garmentOf({ Skirt: tubeOf(skirtRows(-0.06)) });
		const primitive = primitiveOf(skirt, 'Skirt');
		const base = primitive.getAttribute('POSITION');
		const deltas = base.clone().setArray(base.getArray().map((value, at) => (at % 3 === 1 ? 0 : value)));
		primitive.addTarget(skirt.createPrimitiveTarget('Wide').setAttribute('POSITION', deltas));
		nodeNamed(skirt, 'Skirt').getMesh().setWeights([1]);
		expect((await fitOn(skirt, { clearance: 0.005 })).report.pushed).toBe(0);
	});
});

describe('mistakes', () => {
	it('pushes cloth outwards on a body that is inside out', async () => {
		const body = await mannequin();
		primitiveOf(body, 'Body').getIndices().getArray().reverse();
		const fitted = async (options) =>
			placesOf((await fitOn(await bareCoat(), { ...options, clearance: 0.02 })).oracle, /Coat/);
		expect(furthest(await fitted({ body }), await fitted({}))).toBeLessThan(1e-3);
	});

	it('turns shoes that are on back to front, and no others', async () => {
		const shoes = async () => {
			const document = await bareCoat();
			const [from, to] = [primitiveOf(await mannequin(), 'Body'), primitiveOf(document, 'Coat')];
			const [positions, normals] = ['POSITION', 'NORMAL'].map((semantic) => from.getAttribute(semantic).getArray());
			const corners = from.getIndices().getArray();
			const isLow = (first) => corners.subarray(first, first + 3).every((vertex) => positions[vertex * 3 + 1] < 0.2);
			const low = [...corners.filter((_, at) => isLow(at - (at % 3)))];
			const places = low.flatMap((vertex) =>
				[0, 1, 2].map((k) => positions[vertex * 3 + k] + 0.005 * normals[vertex * 3 + k]),
			);
			for (const semantic of to.listSemantics()) if (semantic !== 'POSITION') to.setAttribute(semantic, null);
			to.setIndices(null).getAttribute('POSITION').setArray(new Float32Array(places));
			nodeNamed(document, 'Coat').setMatrix(new Matrix4().elements);
			return document;
		};
		const right = await fitOn(await shoes());
		const turned = await fitOn(displace(await shoes(), new Matrix4().makeRotationY(Math.PI)));
		expect(right.codes).not.toContain('GARMENT_CONVERTED');
		expect(messageOf(turned.report, 'GARMENT_CONVERTED')).toMatch(/facing the other way/);
		expect(furthest(placesOf(turned.oracle, /Coat/), placesOf(right.oracle, /Coat/))).toBeLessThan(1e-6);
	});

	it('names the unit of a garment that is too loose to be sure of it', async () => {
		const skirt = displace(garmentOf({ Skirt: tubeOf(skirtRows(0.1)) }), new Matrix4().makeScale(100, 100, 100));
		expect(messageOf((await fitOn(skirt)).report, 'GARMENT_APART')).toMatch(/may be in centimetres/);
	});

	it('names a mesh that was left far from the rest', async () => {
		const garment = garmentOf({ Skirt: tubeOf(skirtRows()), Spare: tubeOf(skirtRows()) });
		reshape(garment, 'Spare', (place) => place.setZ(place.z + 1));
		expect(messageOf((await fitOn(garment)).report, 'GARMENT_APART')).toMatch(/worn: "Spare"\./);
	});

	it('sees a head through a hat that is a prop, as a check does', async () => {
		const hat = await readModel(fixture('hat'));
		reshape(hat, 'Hat', (place) => place.set(0.6 * place.x, place.y - 0.05, 0.6 * place.z));
		const { report } = await fitOn(hat);
		expect(messageOf(report, 'POKE_THROUGH')).toMatch(/"Head".*A prop keeps its shape/);
		const { fit } = await checkRig(hat, { skeleton: await mannequin(), fit: true });
		expect(fit.rest.share).toBeCloseTo(report.pokeThrough.rest.share, 2);
	});

	it('refuses a clearance in millimetres for a body in metres', async () => {
		await expect(fitOn(await bareCoat(), { clearance: 3 })).rejects.toMatchObject({ code: 'USAGE' });
	});
});
