import { readFileSync } from 'node:fs';
import {
	EXTMeshGPUInstancing,
	KHRLightsPunctual,
	KHRMaterialsVariants,
	KHRNodeVisibility,
	KHRTextureBasisu,
} from '@gltf-transform/extensions';
import { Vector3 } from 'three';
import { expect, it } from 'vitest';
import { deformInto, restSize } from '../../transforms/rig/deform.js';
import { Pose } from '../../transforms/rig/pose.js';
import { RigSnapshot } from '../../transforms/rig/snapshot.js';
import { picture as pngOf } from '../support/atlases.js';
import { SMALL, useSharedViewer } from '../support/browser.js';
import { runOk, save, scratch, toGlb } from '../support/harness.js';
import { COUNTS, knottedRig } from '../support/knotted-rig.js';
import { pipes, sleeveOnOtherNames } from '../support/pipes.js';
import { ReadBack } from '../support/read-back.js';
import { accessor } from '../support/rigs.js';
import { COLOURS, coloursIn, is, ktx2Of, rgba, Swatches } from '../support/swatches.js';
import { folderOf, paste, saveByRename, serve } from '../support/viewer.js';

const { show, visit } = useSharedViewer();
const [POINTS, LINES, TRIANGLES] = [0, 1, 4];
const RAW = "Show the files without build's changes";

const coloursOf = async (viewer) => coloursIn(await viewer.picture());
const loaded = (viewer) =>
	viewer.page.evaluate(() =>
		performance
			.getEntriesByType('resource')
			.map(({ name }) => name)
			.join(),
	);
const fragmentOf = (viewer) => viewer.until(() => viewer.page.evaluate(() => location.hash));

it('skins and morphs on the graphics card as the processor does, with 13 influences', async () => {
	const document = knottedRig();
	const model = new RigSnapshot(document);
	const size = restSize(model);
	const gpu = await ReadBack.tap(await show('empty.gltf'));
	const viewer = await show('knotted.glb', await toGlb(document));
	const expectPosed = ({ draws }, time, wanted) => {
		const pose = new Pose(model.rig).set({ clip: model.clips[0], time });
		for (const [name, mode] of wanted) {
			const draw = draws.find((each) => each.count === COUNTS[name] && each.mode === mode);
			const [positions, normals] = [0, 1].map(() => new Float64Array(3 * draw.count));
			deformInto(
				model.instances.find(({ label }) => label === name),
				pose,
				positions,
				normals,
			);
			const furthest = (found, right) =>
				Math.max(...found.map((v, k) => v.distanceTo(new Vector3().fromArray(right, 3 * k))));
			expect(furthest(draw.positions, positions) / size).toBeLessThan(2e-6);
			if (mode === TRIANGLES) expect(furthest(draw.normals, normals)).toBeLessThan(1e-5);
		}
	};
	const meshes = (mode) => ['Cloud', 'Mirrored', 'Face'].map((name) => [name, mode]);

	// `build` would take the mirror off the skinned node.
	await viewer.page.getByText('Options', { exact: true }).click();
	await viewer.click('checkbox', RAW);
	await viewer.slide('Time', 0.2);
	const moved = await gpu.during(() => viewer.slide('Time', 1.25), COUNTS.Cloud);
	expectPosed(moved, 1.25, [...meshes(TRIANGLES), ['Dust', POINTS]]);
	// A frame sends joints and weights, which are less than the positions of one mesh.
	expect(moved.uploaded).toBeLessThan(12 * COUNTS.Cloud);

	await viewer.click('tab', 'Weights');
	await viewer.click('button', 'Wireframe');
	const painted = await gpu.during(() => viewer.slide('Time', 1.75), COUNTS.Cloud);
	expectPosed(painted, 1.75, [...meshes(TRIANGLES), ...meshes(LINES)]);
	await viewer.click('button', 'Wireframe');

	// Framing and picking go by the posed vertices, which by now are far from the unposed ones.
	const { draws } = await gpu.during(() => viewer.click('button', 'Frame'));
	const shown = draws.filter(({ count }) => Object.values(COUNTS).includes(count));
	const reach = Math.max(...shown.flatMap(({ screen }) => screen.flat().map(Math.abs)));
	expect(reach).toBeLessThan(1);
	expect(reach).toBeGreaterThan(0.4);
	const { screen } = shown.find(({ count }) => count === COUNTS.Sail);
	const canvas = await viewer.page.locator('#picture').boundingBox();
	const [x, y] = [0, 1].map((axis) => 0.2 * screen[0][axis] + 0.6 * screen[1][axis] + 0.2 * screen[2][axis]);
	await viewer.page.mouse.click(canvas.x + (canvas.width * (1 + x)) / 2, canvas.y + (canvas.height * (1 - y)) / 2);
	await viewer.until(() => viewer.text('body')).toContain('Vertex 1 of Sail');
	await viewer.click('checkbox', RAW);
	await viewer.click('tab', 'Check');
});

it('draws a KTX2 texture, and loads its transcoder only then', async () => {
	expect(await loaded(await show('empty.gltf'))).not.toMatch(/ktx2|basis/);
	const swatches = new Swatches();
	swatches.document.createExtension(KHRTextureBasisu).setRequired(true);
	const texture = swatches.document.createTexture().setMimeType('image/ktx2').setImage(ktx2Of('magenta', 'cyan'));
	swatches.add().material.setBaseColorTexture(texture);
	const viewer = await show('ktx2.glb', await swatches.toGlb());
	expect(await coloursOf(viewer)).toEqual(['magenta', 'cyan']);
	expect(await viewer.text('#export')).toContain('Report: 0 warnings');
	expect(await loaded(viewer)).toContain('basis_transcoder.wasm');
});

/** A lit square with an outline, which a shape has moved up, and a black one that is all in shade. */
function toonSwatches() {
	const swatches = new Swatches();
	const { document } = swatches;
	const { node, primitive } = swatches.add('red');
	swatches.add().material.setBaseColorFactor([0, 0, 0, 1]);
	// An outline is the back faces, moved out along the normals.
	const normals = [0, 1, 2, 3].map((k) => new Vector3((k % 2) - 0.5, (k >> 1) - 0.5, -0.05).normalize().toArray());
	primitive.setAttribute('NORMAL', accessor(document, 'VEC3', normals));
	primitive.setIndices(accessor(document, 'SCALAR', [0, 1, 2, 2, 1, 3, 2, 1, 0, 3, 1, 2], Uint16Array));
	const rise = accessor(document, 'VEC3', Array(4).fill([0, 1, 0]));
	primitive.addTarget(document.createPrimitiveTarget().setAttribute('POSITION', rise));
	node.getMesh().setWeights([1]);
	return swatches;
}

const TOONS = {
	'vrm1.glb'({ materials }) {
		const outline = { outlineWidthMode: 'worldCoordinates', outlineWidthFactor: 0.2, outlineLightingMixFactor: 0 };
		const blocks = [
			{ shadingShiftFactor: 2, ...outline, outlineColorFactor: COLOURS.yellow },
			{ shadingShiftFactor: -2, shadeColorFactor: COLOURS.green },
		];
		for (const [k, block] of blocks.entries())
			materials[k].extensions.VRMC_materials_mtoon = { specVersion: '1.0', ...block };
	},
	'vrm0.glb'(json) {
		const toon = (floatProperties, vectorProperties) => ({ shader: 'VRM/MToon', floatProperties, vectorProperties });
		const materialProperties = [
			toon(
				{ _ShadeShift: -0.9, _OutlineWidthMode: 1, _OutlineWidth: 20, _CullMode: 0 },
				{ _Color: rgba('red'), _OutlineColor: rgba('yellow') },
			),
			toon({ _ShadeShift: 0.99, _CullMode: 0 }, { _Color: [0, 0, 0, 1], _ShadeColor: rgba('green') }),
		];
		json.extensions = { VRM: { specVersion: '0.0', materialProperties } };
		// VRM 0 faces the other way.
		json.scenes[0].nodes = [json.nodes.push({ rotation: [0, 1, 0, 0], children: json.scenes[0].nodes }) - 1];
	},
};

it('draws the shade and the outline of MToon in VRM 1 and 0, and loads its code only then', async () => {
	expect(await loaded(await show('empty.gltf'))).not.toContain('mtoon');
	for (const [name, edit] of Object.entries(TOONS)) {
		const viewer = await show(name, await toonSwatches().toGlb(edit));
		const picture = await viewer.picture();
		expect(coloursIn(picture).sort(), name).toEqual(['green', 'red', 'yellow']);
		const [lit, outline, shaded] = ['red', 'yellow', 'green'].map((colour) => picture.where(is(colour)));
		expect(lit.y).toBeLessThan(shaded.top);
		expect(outline.top).toBeLessThan(lit.top);
		expect(outline.bottom).toBeGreaterThan(lit.bottom);
		expect(await loaded(viewer)).toContain('mtoon');
	}
});

it('switches material variants, and keeps the choice in the address and through a change of the file', async () => {
	const swatches = new Swatches();
	const extension = swatches.document.createExtension(KHRMaterialsVariants);
	const [winter, night] = ['Winter', 'Night <b>'].map((name) => extension.createVariant(name));
	const map = ({ primitive }, ...pairs) => {
		const list = extension.createMappingList();
		for (const [variant, colour] of pairs)
			list.addMapping(extension.createMapping().addVariant(variant).setMaterial(swatches.material(colour)));
		primitive.setExtension('KHR_materials_variants', list);
	};
	map(swatches.add('red'), [winter, 'cyan'], [night, 'blue']);
	const plain = swatches.add('green');
	const copies = swatches.document.createExtension(EXTMeshGPUInstancing).createInstancedMesh();
	copies.setAttribute('TRANSLATION', accessor(swatches.document, 'VEC3', [0, 0, 0, 0, 1.2, 0]));
	plain.node.setExtension('EXT_mesh_gpu_instancing', copies);
	map(plain, [night, 'magenta']);
	const viewer = await show('variants.glb', await swatches.toGlb());
	const command = await viewer.text('#export pre');
	expect(await coloursOf(viewer)).toEqual(['red', 'green']);
	await viewer.choose('Variant', 'Night <b>');
	const dark = await viewer.picture();
	expect(coloursIn(dark)).toEqual(['blue', 'magenta']);
	// The second square is two GPU instances.
	expect(dark.where(is('magenta')).count).toBeGreaterThan(2 * dark.where(is('blue')).count);
	await viewer.choose('Variant', 'Winter');
	expect(await coloursOf(viewer)).toEqual(['cyan', 'green']);
	expect(await viewer.text('#export pre')).toBe(command);
	await fragmentOf(viewer).toContain('variant=Winter');

	plain.material.setBaseColorFactor(rgba('yellow'));
	await show('variants.glb', await swatches.toGlb());
	await viewer.until(() => coloursOf(viewer)).toEqual(['cyan', 'yellow']);
});

it('plays pointers to nodes, weights, materials, textures and visibility, and reports the rest', async () => {
	const swatches = new Swatches();
	const { document } = swatches;
	swatches.add('red');
	const stripes = await pngOf((x) => rgba(x < 8 ? 'green' : 'magenta').map((on) => 255 * on), 16, 4);
	swatches.add().material.setBaseColorTexture(document.createTexture().setMimeType('image/png').setImage(stripes));
	const visibility = document.createExtension(KHRNodeVisibility).createVisibility().setVisible(false);
	swatches.add('cyan').node.setExtension('KHR_node_visibility', visibility);
	const rise = accessor(document, 'VEC3', Array(4).fill([0, 0.5, 0]));
	swatches.add('yellow').primitive.addTarget(document.createPrimitiveTarget('Rise').setAttribute('POSITION', rise));
	const transform = '/materials/1/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform';
	swatches.point('Looks', '/materials/0/pbrMetallicRoughness/baseColorFactor', rgba('red'), rgba('blue'));
	swatches.point('Looks', `${transform}/offset`, [0, 0], [0.5, 0]);
	swatches.point('Looks', '/nodes/2/extensions/KHR_node_visibility/visible', 0, 1, {
		Type: Uint8Array,
		interpolation: 'STEP',
	});
	swatches.point('Looks', '/materials/0/extras/wetness', 0, 1);
	swatches.point('Moves', '/nodes/0/translation/1', 0, 0.5);
	swatches.point('Moves', '/nodes/1/translation', [1.2, 0, 0], [1.2, 0.5, 0]);
	swatches.point('Moves', '/nodes/3/weights/0', 0, 1);
	const glb = await swatches.toGlb(({ materials }) => {
		materials[0].extras = { wetness: 0 };
		materials[1].pbrMetallicRoughness.baseColorTexture.extensions = { KHR_texture_transform: { scale: [0.45, 1] } };
	});
	const viewer = await show('pointers.glb', glb);
	// The camera would rise with the squares.
	await viewer.click('button', 'Follow');
	const rest = await viewer.picture();
	expect(coloursIn(rest)).toEqual(['red', 'green', 'yellow']);
	expect(await viewer.text('#export')).toContain(
		'does not play 1 channel of KHR_animation_pointer: "/materials/0/extras/wetness".',
	);
	await viewer.choose('Clip', 'Looks');
	await viewer.slide('Time', 1);
	expect(await coloursOf(viewer)).toEqual(['blue', 'magenta', 'cyan', 'yellow']);

	await viewer.choose('Clip', 'Moves');
	expect((await viewer.picture()).changedFrom(rest).count).toBe(0);
	// The clip wins over a slider.
	await viewer.click('tab', 'Morphs');
	await viewer.slide('Rise', 0.1);
	await viewer.slide('Time', 1);
	const moved = await viewer.picture();
	for (const colour of ['red', 'green', 'yellow']) {
		const [before, after] = [rest, moved].map((picture) => picture.where(is(colour)));
		const side = Math.sqrt(before.count);
		expect((before.y - after.y) / side, colour).toBeCloseTo(0.52, 1);
	}
	await viewer.click('button', 'Follow');
});

it("plays pointers to a camera and a light, and can switch the file's lights off", async () => {
	const swatches = new Swatches();
	const { document, scene } = swatches;
	swatches
		.add()
		.material.setExtension('KHR_materials_unlit', null)
		.setMetallicFactor(0)
		.setBaseColorFactor([0.2, 0.2, 0.2, 1]);
	const light = document.createExtension(KHRLightsPunctual).createLight().setType('directional').setIntensity(12);
	const camera = document.createCamera().setYFov(1).setZNear(0.1);
	const holder = document.createNode('Lens').setTranslation([0.5, 0.5, 4]).setCamera(camera);
	scene.addChild(holder.setExtension('KHR_lights_punctual', light));
	swatches.point('Zoom', '/extensions/KHR_lights_punctual/lights/0/color', COLOURS.red, COLOURS.green);
	swatches.point('Zoom', '/cameras/0/perspective/yfov', 1, 0.5);
	const viewer = await show('studio.glb', await swatches.toGlb());
	await viewer.choose('Camera', 'Through Lens');
	for (const [time, colour, fieldOfView] of [
		[0, 'red', 1],
		[1, 'green', 0.5],
	]) {
		await viewer.slide('Time', time === 0 ? 0.001 : time);
		const picture = await viewer.picture();
		const { top, bottom } = picture.where(is(colour));
		expect((bottom - top + 1) / picture.height, colour).toBeCloseTo(0.5 / 4 / Math.tan(fieldOfView / 2), 1.7);
	}
	await viewer.click('button', "File's lights");
	expect(await coloursOf(viewer)).toEqual([]);
	await fragmentOf(viewer).toContain('lights=false');
});

it('draws what optimize writes as it draws the original, and each level of detail in its turn', async () => {
	const path = scratch();
	const gpu = await ReadBack.tap(await show('empty.gltf'));
	save(path('pipes.glb'), await toGlb(await pipes()));
	const bent = async (name) => {
		const viewer = await show(name, readFileSync(path(name)));
		await viewer.slide('Time', 0.3);
		return { viewer, picture: await viewer.picture() };
	};
	const original = (await bent('pipes.glb')).picture;
	const area = original.where((r, g, b) => Math.max(r, g, b) > 110).count;
	expect(area).toBeGreaterThan(4000);
	const RECIPES = {
		'draco.glb': ['--compress', 'draco'],
		'meshopt.glb': ['--atlas', '--texture-format', 'webp', '--lods', '0.5,0.25'],
	};
	let viewer;
	for (const [name, flags] of Object.entries(RECIPES)) {
		await runOk('optimize', path('pipes.glb'), ...flags, '-o', path(name));
		const shown = await bent(name);
		expect(shown.picture.changedFrom(original).count / area, name).toBeLessThan(0.01);
		viewer = shown.viewer;
	}

	const labels = await viewer.control('combobox', 'Level of detail').locator('option').allTextContents();
	expect(labels).toHaveLength(3);
	for (const label of labels.toReversed()) {
		const { draws } = await gpu.during(() => viewer.choose('Level of detail', label));
		const triangles = draws.reduce((sum, { mode, corners }) => sum + (mode === TRIANGLES ? corners / 3 : 0), 0);
		expect(label.replace(',', '')).toContain(`: ${triangles} triangles`);
		const changed = (await viewer.picture()).changedFrom(original).count;
		expect(changed / area).toBeLessThan(0.15);
		if (label === labels[2]) await fragmentOf(viewer).toContain('level=2');
	}
});

it('takes --attach and --bone-map, follows a changed map, and exports what its command line gives', async () => {
	const path = folderOf('mannequin', 'hat');
	const sleeve = sleeveOnOtherNames();
	const paint = sleeve.createMaterial().setBaseColorFactor(rgba('cyan')).setMetallicFactor(0).setDoubleSided(true);
	sleeve.getRoot().listMeshes()[0].listPrimitives()[0].setMaterial(paint);
	save(path('sleeve.glb'), await toGlb(sleeve));
	const boneMap = save(path('map.json'), { J0: 'LeftUpperArm', J1: 'LeftLowerArm' });
	const flags = ['--attach', `${path('hat.glb')}=RightHand`, '--bone-map', boneMap];
	const inputs = [path('mannequin.glb'), path('sleeve.glb')];
	const attach = [{ file: path('hat.glb'), node: 'RightHand' }];
	const viewer = await visit(await serve(inputs, { attach, boneMap }), SMALL);
	expect(await viewer.text('#panel')).toContain('hat.glbAttached to RightHand');
	const left = (await viewer.picture()).where(is('cyan'));
	expect(left.count).toBeGreaterThan(100);

	const reloaded = viewer.page.waitForResponse('**/api/show');
	saveByRename(boneMap, { J0: 'RightUpperArm', J1: 'RightLowerArm' });
	await reloaded;
	await viewer.settle();
	const right = (await viewer.picture()).where(is('cyan'));
	expect(right.count).toBeGreaterThan(100);
	expect(right.x).toBeLessThan(left.x - 10);
	const command = await viewer.text('#export pre');
	expect(command).toBe(`gltf-rig build ${[...inputs, ...flags].join(' ')} -o mannequin.build.glb`);
	expect(paste(command).glb.equals((await viewer.export()).glb)).toBe(true);
});
