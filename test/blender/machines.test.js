import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { editFixture, fixture, jsonOf, runOk, save, validatorErrors } from '../support/harness.js';
import { Oracle } from '../support/oracle.js';
import { gapBetween, runInBlender, workshop } from './blender.js';

const VALUES = [
	{},
	{ 'Wheels.Drive': 410, 'Dish.Azimuth': -120, 'Dish.Elevation': -75, 'Mast.Raise': 0.25, 'Arm.Bend': -60 },
	{ 'Wheels.Drive': -45, 'Dish.Elevation': 10, 'Mast.Tilt': -20, 'Panel.Open': 60, 'Arm.Bend': 90 },
];
const at = workshop();
let seen;

beforeAll(async () => {
	const rover = editFixture('rover', (json) => {
		json.extensionsRequired = ['AGI_articulations'];
		json.extensions.AGI_articulations.articulations[0].extras = { motor: [1, null] };
	});
	save(at('rover.glb'), rover);
	save(at('values.json'), JSON.stringify(VALUES));
	seen = await runInBlender(at, 'machines');
});

async function bake(model, values) {
	const flags = Object.entries(values).flatMap(([key, value]) => ['--set', `${key}=${value}`]);
	await runOk('bake', model, flags, '-o', at('baked.glb'));
	return (await Oracle.load(readFileSync(at('baked.glb')))).pose();
}

const pointsOf = (oracle) => oracle.deform().flatMap(({ positions }) => positions.map((point) => point.toArray()));
const byName = (list) => Object.fromEntries(list.map((each) => [each.name, each]));

describe('the rover', () => {
	it.each([...VALUES.entries()])(
		'is previewed as it bakes, and bakes the same once exported: values %i',
		async (index, values) => {
			const [original, exported] = [await bake(fixture('rover'), values), await bake(at('exported.glb'), values)];
			expect(gapBetween(seen.previews[index], original.deform())).toBeLessThan(2e-6);
			expect(gapBetween(pointsOf(original), exported.deform())).toBeLessThan(2e-6);
			for (const name of ['DishFeed', 'ToolMount'])
				expect(exported.world(name).elements).toEqual(
					original.world(name).elements.map((part) => expect.closeTo(part, 5)),
				);
		},
	);

	it('comes back valid, with the same definitions on the same nodes, and none of the preview', async () => {
		const glb = readFileSync(at('exported.glb'));
		const [before, after] = [readFileSync(at('rover.glb')), glb].map(jsonOf);
		const metadataOf = ({ extensions, extensionsUsed, nodes }) => ({
			used: extensionsUsed.filter((name) => name.startsWith('AGI_')).sort(),
			articulations: byName(extensions.AGI_articulations.articulations),
			groups: extensions.AGI_stk_metadata,
			nodes: Object.fromEntries(nodes.flatMap(({ name, extensions }) => (extensions ? [[name, extensions]] : []))),
		});
		expect(metadataOf(after)).toEqual(metadataOf(before));
		expect(JSON.stringify(after)).not.toMatch(/gltf_rig|preview/);
		expect(await validatorErrors(glb)).toEqual([]);
		expect(seen.afterExport).toEqual(seen.previews.at(-1));
	});

	it('moves on its own when it is imported a second time', () => {
		expect(seen.secondDish).toBe('Dish_2');
		expect(seen.twice).toContainEqual(expect.stringContaining('"Dish" is now "Dish_2"'));
	});
});

describe('an articulation made in the panel', () => {
	it("is written in glTF's axes", () => {
		const { extensions, nodes } = jsonOf(readFileSync(at('crane.glb')));
		const [crane] = extensions.AGI_articulations.articulations;
		expect(crane).toMatchObject({ name: 'Tower_crane', pointingVector: [0, 0, 1] });
		expect(crane.stages.map(({ type }) => type)).toEqual([
			'zTranslate',
			'yRotate',
			'zScale',
			'zRotate',
			'uniformScale',
		]);
		expect(crane.stages[0]).toMatchObject({ minimumValue: -1, maximumValue: 0.15, initialValue: 0.15 });
		expect(byName(nodes).Hook.extensions).toEqual({
			AGI_articulations: { isAttachPoint: true },
			AGI_stk_metadata: { noObscuration: true },
		});
	});

	it('is previewed as it bakes, on an unevenly scaled object and on a camera', async () => {
		const { values, points } = seen.crane;
		expect(values['Tower_crane.RotateZ']).toBe(90);
		expect(gapBetween(points, (await bake(at('crane.glb'), values)).deform())).toBeLessThan(2e-6);
	});

	it("takes Blender's axes in a file that is Z up", async () => {
		const values = { ...seen.crane.values, 'Tower_crane.TranslateY': -0.15, 'Tower_crane.RotateY': -25 };
		const points = seen.boom.map(([x, y, z]) => [x, -z, y]);
		expect(gapBetween(points, (await bake(at('z-up.glb'), values)).deform())).toBeLessThan(2e-6);
	});

	it('is previewed as it bakes under a constraint that was added later', async () => {
		expect(gapBetween(seen.limited, (await bake(at('limited.glb'), seen.crane.values)).deform())).toBeLessThan(2e-6);
	});

	it('warns of a part whose shear the exporter drops, and of no other', () => {
		expect(seen.craneExport).toEqual([]);
		expect(seen.sheared).toEqual([expect.stringContaining('"Hook" is rotated under a non-uniform scale')]);
	});

	it('leaves nothing in the file once the preview is off', () => {
		expect(seen.withoutPreview).toEqual({ constraints: 0, objects: ['Boom', 'Hook', 'Lamp'] });
	});
});
