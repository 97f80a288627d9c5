import { readFileSync } from 'node:fs';
import { Triangle, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { gatherDiagnostics } from '../../../extensions/diagnostics/diagnostic.js';
import {
	applyTransforms,
	inspectRig,
	measureDeviation,
	optimizeRig,
	pruneJoints,
	strictSkins,
} from '../../../src/index.js';
import { finish } from '../../../transforms/base/work.js';
import { compareSnapshots } from '../../../transforms/measure/deviation.js';
import { searchEveryPose } from '../../../transforms/optimize/simplify/search-poses.js';
import { simplifyMeshes } from '../../../transforms/optimize/simplify/simplify-meshes.js';
import { RigSnapshot } from '../../../transforms/rig/snapshot.js';
import {
	editGlb,
	jsonOf,
	nodeNamed,
	readGlb,
	recorder,
	run,
	runOk,
	save,
	scratch,
	toGlb,
	validatorErrors,
} from '../../support/harness.js';
import { Oracle } from '../../support/oracle.js';
import { accessor, addChannel, meshOf, rotation, skinOf } from '../../support/rigs.js';
import { firstNode, firstPrimitive, joined, modelOf, sheet, shifted, unwelded, warped } from '../../support/sheets.js';
import { surfaceDistanceBetween } from '../../support/surface-oracle.js';
import { loadVrm, meshesChangedBy, vrm } from '../../support/vrms.js';

const BENT = { instants: [{ clip: 0, time: 1 }], steps: 2 };

const around = (turn, radius, y) => [radius * Math.cos(2 * Math.PI * turn), y, -radius * Math.sin(2 * Math.PI * turn)];
const hills = (cells) => sheet(cells, { height: (x, y) => 0.1 * Math.sin(5 * x) * Math.sin(4 * y) });

/** A closed ring, cut open along two seams. `keeps` picks cells. */
const ring = (keeps) =>
	warped(sheet(16, { keeps }), ([u, v]) =>
		around(u, 1 + 0.4 * Math.cos(2 * Math.PI * v), 0.4 * Math.sin(2 * Math.PI * v)),
	);
const RING_UVS = sheet(16).positions.map(([u, v]) => [u, v]);

const setAttribute = (document, primitive, semantic, values) =>
	primitive.setAttribute(semantic, accessor(document, `VEC${values[0].length}`, values));

function addTarget(document, primitive, deltas) {
	primitive.addTarget(setAttribute(document, document.createPrimitiveTarget(), 'POSITION', deltas));
}

/** A straight tube, whose rings say nothing at rest, with an elbow a third of the way up that a clip bends. */
function arm() {
	const { positions, triangles } = warped(sheet(12), ([u, v]) => around(u, 0.1, 1.2 * v));
	const document = modelOf();
	const [upper, lower] = [document.createNode('Upper'), document.createNode('Lower').setTranslation([0, 0.4, 0])];
	const shares = positions.map(([, y]) => Math.min(1, Math.max(0, (y - 0.3) / 0.2)));
	const influences = shares.map((share) =>
		[
			[0, 1 - share],
			[1, share],
		].filter(([, weight]) => weight > 1e-6),
	);
	const mesh = meshOf(document, 'Arm', positions, influences);
	mesh.listPrimitives()[0].getIndices().setArray(Uint16Array.from(triangles.flat()));
	const scene = document.getRoot().listScenes()[0].addChild(upper.addChild(lower));
	scene.addChild(
		document
			.createNode('Arm')
			.setMesh(mesh)
			.setSkin(skinOf(document, [upper, lower])),
	);
	addChannel(
		document,
		document.createAnimation('Bend'),
		lower,
		'rotation',
		[0, 1],
		[rotation(0, 0, 0), rotation(0, 0, 1.5)],
	);
	return document;
}

async function simplified(document, options) {
	const before = await toGlb(document.setLogger(recorder()));
	const { result: report, diagnostics } = await gatherDiagnostics(document, () => simplifyMeshes(document, options));
	return { before, after: await toGlb(document), report, codes: diagnostics.map(({ code }) => code) };
}

async function optimized(model, options) {
	const document = await readGlb(model instanceof Uint8Array ? model : await toGlb(model));
	let report;
	await document.transform(optimizeRig({ ...options, onReport: (each) => (report = each) }));
	return { glb: await toGlb(document), report };
}

/** What three.js draws: each triangle's corners, and their normals and UVs. */
async function trianglesOf(glb, instant) {
	return (await Oracle.load(glb))
		.pose(instant)
		.deform()
		.flatMap(({ name, object: { geometry }, positions, directions }) =>
			Array.from({ length: geometry.index.count / 3 }, (_, triangle) => {
				const vertices = [0, 1, 2].map((k) => geometry.index.getX(3 * triangle + k));
				const us = vertices.map((vertex) => geometry.attributes.uv?.getX(vertex));
				return {
					name,
					corners: vertices.map((each) => positions[each]),
					normals: vertices.map((each) => directions[each]),
					us,
				};
			}),
		);
}

/** The edges that no triangle runs along the other way. */
function countOpenEdges(triangles) {
	const keyOf = (...ends) =>
		ends.flatMap((end) => end.toArray().map((value) => Math.round(value * 1e4 + 0.123) + 0)).join();
	const edges = triangles.flatMap(({ corners }) => corners.map((from, k) => [from, corners[(k + 1) % 3]]));
	const known = new Set(edges.map((edge) => keyOf(...edge)));
	return edges.filter(([from, to]) => !known.has(keyOf(to, from))).length;
}

describe('triangles', () => {
	test('an elbow keeps its loops', async () => {
		const { before, after, report } = await simplified(arm(), { triangles: 100 });
		// The rings at both ends and the three of the elbow take 96 triangles, and no other ring changes the shape.
		expect(await surfaceDistanceBetween(before, after, BENT)).toBeLessThan(1e-6);
		expect([report.before, report.levels[0].triangles]).toEqual([288, (await trianglesOf(after)).length]);
		expect(report.levels[0].triangles).toBeOneOf([99, 100]);
	});

	test('a flat sheet keeps the vertices that a morph target needs', async () => {
		const shape = sheet(12);
		const document = modelOf(shape);
		addTarget(
			document,
			firstPrimitive(document),
			shape.positions.map(([x, y]) => [0, 0, x === 0.25 && y === 0.75 ? 0.2 : 0]),
		);
		const { before, after } = await simplified(document, { triangles: 24 });
		expect(await surfaceDistanceBetween(before, after, { instants: [{ morph: 1 }], steps: 2 })).toBeLessThan(1e-4);
	});

	test('lips that are closed at rest still open', async () => {
		const lip = hills(6);
		const document = modelOf(
			joined(
				lip,
				warped(lip, ([x, y]) => [-x, 1 - y, 0]),
			),
		);
		addTarget(
			document,
			firstPrimitive(document),
			[0, 1].flatMap((side) => lip.positions.map(() => [-0.5 * side, 0, 0])),
		);
		const { after } = await simplified(document, { triangles: 20 });
		const spans = ({ corners }) => corners.some(({ x }) => x > -0.1) && corners.some(({ x }) => x < -0.4);
		expect((await trianglesOf(after, { morph: 1 })).filter(spans)).toEqual([]);
	});

	test('a flat-shaded model reaches the count, closed, flat-shaded and with its volume', async () => {
		const { positions } = unwelded(ring());
		const document = modelOf({ positions });
		const normalOf = (_, at) =>
			new Triangle(...[0, 1, 2].map((k) => new Vector3(...positions[at - (at % 3) + k])))
				.getNormal(new Vector3())
				.toArray();
		setAttribute(document, firstPrimitive(document), 'NORMAL', positions.map(normalOf));
		const { after } = await simplified(document, { triangles: 128 });
		const triangles = await trianglesOf(after);
		expect([triangles.length, countOpenEdges(triangles)]).toEqual([128, 0]);
		for (const { corners, normals } of triangles)
			for (const normal of normals)
				expect(normal.dot(new Triangle(...corners).getNormal(new Vector3()))).toBeGreaterThan(0.9999);
		// The 16 by 16 ring holds 2.999. With its vertices left on that surface, a quarter of it holds under 2.6.
		const volume = triangles.reduce((sum, { corners: [a, b, c] }) => sum + a.dot(b.clone().cross(c)) / 6, 0);
		expect(volume).toBeCloseTo(3, 1);
	});

	test('no crack opens at a UV seam, or between meshes in other spaces', async () => {
		const far = {
			...shifted(
				ring((i) => i >= 8),
				[0, -2, 0],
			),
			at: [0, 2, 0],
		};
		const document = modelOf(
			ring((i) => i < 8),
			far,
		);
		for (const mesh of document.getRoot().listMeshes())
			setAttribute(document, mesh.listPrimitives()[0], 'TEXCOORD_0', RING_UVS);
		const { after, codes } = await simplified(document, { triangles: 100 });
		const triangles = await trianglesOf(after);
		expect([triangles.length, countOpenEdges(triangles)]).toEqual([100, 0]);
		expect(codes).toEqual(['DEVIATION', 'DEVIATION']);
	});

	test('with a seam round every triangle, each that stays shows one colour of the palette', async () => {
		const { positions } = unwelded(ring());
		const document = modelOf({ positions });
		setAttribute(
			document,
			firstPrimitive(document),
			'TEXCOORD_0',
			positions.map((_, at) => [(Math.floor(at / 3) % 7) / 7, 0]),
		);
		const { after, codes } = await simplified(document, { triangles: 100 });
		const triangles = await trianglesOf(after);
		expect([triangles.length, countOpenEdges(triangles)]).toEqual([100, 0]);
		expect(triangles.filter(({ us }) => new Set(us).size > 1)).toEqual([]);
		expect(codes).toEqual(['DEVIATION', 'SEAMS_CROSSED']);
	});

	test('primitives that hold each other at every corner reach the count, with a warning', async () => {
		const squares = [0, 1].map((side) => ring((i, j) => (i + j) % 2 === side));
		const { after, codes } = await simplified(modelOf(...squares), { triangles: 40 });
		expect((await trianglesOf(after)).length).toBeOneOf([38, 39, 40]);
		expect(codes).toEqual(['DEVIATION', 'DEVIATION', 'SURFACE_TORN']);
	});

	test('a garment whose skeleton is in another file keeps its loops too', async () => {
		const document = arm();
		const skin = nodeNamed(document, 'Arm').getSkin();
		const before = await toGlb(document);
		nodeNamed(document, 'Arm').setSkin(null);
		await simplifyMeshes(document, { triangles: 100 });
		nodeNamed(document, 'Arm').setSkin(skin);
		expect(await surfaceDistanceBetween(before, await toGlb(document), BENT)).toBeLessThan(1e-6);
	});

	test('a mesh counts as often as it is drawn, and the smallest keeps a triangle', async () => {
		const speck = { ...warped(hills(2), (point) => point.map((value) => value / 1e4)), name: 'Speck' };
		const document = modelOf(hills(8), { ...hills(6), at: [2, 0, 0] }, speck);
		for (const x of [4, 6])
			document
				.getRoot()
				.listScenes()[0]
				.addChild(document.createNode().setMesh(firstNode(document).getMesh()).setTranslation([x, 0, 0]));
		const triangles = await trianglesOf((await simplified(document, { triangles: 100 })).after);
		expect(triangles.length).toBeOneOf([96, 97, 98, 99, 100]);
		expect(triangles.filter(({ name }) => name === 'Speck')).toHaveLength(1);
		await expect(simplifyMeshes(document, { triangles: 4 })).rejects.toThrow(
			'asks for 4 triangles, but the least is 5',
		);
	});

	test('a prop that rests scaled to nothing gets its share', async () => {
		const document = modelOf(hills(8), { ...hills(8), name: 'Prop', at: [2, 0, 0] });
		const prop = nodeNamed(document, 'Prop').setScale([0, 0, 0]);
		addChannel(
			document,
			document.createAnimation(),
			prop,
			'scale',
			[0, 1],
			[
				[1, 1, 1],
				[1, 1, 1],
			],
		);
		const triangles = await trianglesOf((await simplified(document, { triangles: 100 })).after);
		expect(triangles.filter(({ name }) => name === 'Prop').length).toBeGreaterThan(44);
	});

	test('the search for a gate finds the worst pose where a first measurement fell short', async () => {
		const { before, after } = await simplified(arm(), { triangles: 60 });
		const [a, b] = [new RigSnapshot(await readGlb(before)), new RigSnapshot(await readGlb(after))];
		const first = finish(compareSnapshots(a, b));
		const halved = (figures) => ({ ...figures, max: figures.max / 2, maxRelative: figures.maxRelative / 2 });
		const found = finish(searchEveryPose(a, b, { ...halved(first), meshes: first.meshes.map(halved) }));
		const instants = [{ clip: 0, time: found.meshes[0].worst.time ?? 0 }];
		const seen = await surfaceDistanceBetween(before, after, { instants, steps: 2 });
		expect(Math.abs(found.max / seen - 1)).toBeLessThan(0.03);
		expect(found.maxRelative).toBeGreaterThan(0.99 * first.maxRelative);
	});

	test('a count that is met already changes nothing', async () => {
		const { before, after, report } = await simplified(arm(), { triangles: 288 });
		expect([after, report.levels]).toEqual([before, [{ triangles: 288, deviation: null }]]);
	});
});

/** The arm with a morph target that a clip drives, and a shield that spins below a node that is scaled by 100. */
function armed() {
	const document = arm();
	const [clip] = document.getRoot().listAnimations();
	addTarget(
		document,
		firstPrimitive(document),
		sheet(12).positions.map(([, v]) => [0.1 * v * v, 0, 0]),
	);
	addChannel(document, clip, nodeNamed(document, 'Arm'), 'weights', [0, 1], [0, 1]);
	const { positions, triangles } = warped(hills(6), (point) => point.map((value) => value / 200));
	const mesh = meshOf(document, 'Shield', positions);
	mesh.listPrimitives()[0].getIndices().setArray(Uint16Array.from(triangles.flat()));
	const shield = document.createNode('Shield').setMesh(mesh).addChild(document.createNode('Boss'));
	nodeNamed(document, 'Lower').addChild(document.createNode('Grip').setScale([100, 100, 100]).addChild(shield));
	addChannel(document, clip, shield, 'rotation', [0, 1], [rotation(0, 0, 0), rotation(0, 1, 0)]);
	return document;
}

/** As a player that knows MSFT_lod shows it: each node of that level in place of the highest. */
const atLevel = (glb, level) =>
	editGlb(glb, ({ nodes, scenes, animations }) => {
		const swap = (node) => nodes[node].extensions?.MSFT_lod?.ids[level - 1] ?? node;
		for (const node of nodes) node.children &&= node.children.map(swap);
		for (const scene of scenes) scene.nodes = scene.nodes.map(swap);
		const isShown = ({ target }) => target.path !== 'weights' || scenes[0].nodes.includes(target.node);
		for (const clip of animations) clip.channels = clip.channels.filter(isShown);
	});

describe('lods', async () => {
	const original = await toGlb(armed());
	const { glb, report } = await optimized(original, { lods: [0.25, 0.5], keep: ['Shield'] });
	const namesOf = (model) => jsonOf(model).nodes.map(({ name }) => name);

	test('levels share the skin and the keys, and a player without the extension draws the top one', async () => {
		const { nodes, skins, animations, extensionsUsed, extensionsRequired } = jsonOf(glb);
		const highest = nodes.filter((node) => node.extensions?.MSFT_lod);
		expect(
			highest.map(({ name, extensions }) => [name, ...extensions.MSFT_lod.ids.map((id) => nodes[id].name)]).sort(),
		).toEqual([
			['Arm', 'Arm_LOD1', 'Arm_LOD2'],
			['Shield_mesh', 'Shield_mesh_LOD1', 'Shield_mesh_LOD2'],
		]);
		expect([extensionsUsed, extensionsRequired].map((list) => list.includes('MSFT_lod'))).toEqual([true, false]);
		const morphs = animations[0].channels.filter(({ target }) => target.path === 'weights');
		expect([
			skins.length,
			morphs.length,
			new Set(morphs.map(({ sampler }) => animations[0].samplers[sampler].output)).size,
		]).toEqual([1, 3, 1]);
		expect(await validatorErrors(glb)).toEqual([]);
		expect([(await trianglesOf(glb)).length, report.after.triangles]).toEqual([360, 360]);
	});

	test.each([
		[1, 180, 0.03],
		[2, 90, 0.1],
	])('level %i plays the clips, within the reported deviation', async (level, count, most) => {
		const { triangles, deviation } = report.steps.simplify.levels[level];
		expect(triangles).toBeOneOf([count - 1, count]);
		expect(await trianglesOf(atLevel(glb, level))).toHaveLength(triangles);
		const distance = await surfaceDistanceBetween(original, atLevel(glb, level), BENT);
		expect(distance).toBeLessThan(1.02 * deviation.max + report.deviation.max);
		expect(distance).toBeLessThan(most);
	});

	test('diff takes new levels for no fault, and holds a level against its like', async () => {
		const [a, b] = [await readGlb(original), await readGlb(glb)];
		expect(measureDeviation(a, b)).toMatchObject({
			unpaired: { meshesOfB: [] },
			levelsOfB: expect.arrayContaining(['Arm_LOD2']),
		});
		expect(measureDeviation(b, a).unpaired.meshesOfA).toContain('Shield_LOD1');
		nodeNamed(b, 'Shield_mesh_LOD2').setTranslation([0, 0.01, 0]);
		const { mesh, max } = measureDeviation(await readGlb(glb), b).meshes[0];
		expect([mesh, max]).toEqual(['Shield_LOD2', expect.closeTo(1, 2)]);
	});

	test('inspect lists the levels', async () => {
		expect(inspectRig(await readGlb(glb)).levels).toContainEqual({ node: 'Arm', lower: ['Arm_LOD1', 'Arm_LOD2'] });
	});

	test.each([
		['strict', strictSkins()],
		['skeleton apply', applyTransforms()],
		['skeleton prune', pruneJoints({ remove: ['Grip'] })],
		['a second optimize', optimizeRig()],
	])('%s keeps the levels in place', async (_, transform) => {
		const after = await toGlb(await (await readGlb(glb)).transform(transform));
		expect(await surfaceDistanceBetween(atLevel(glb, 2), atLevel(after, 2), BENT)).toBeLessThan(1e-3);
	});

	test('prune refuses the node in whose space levels stand', async () => {
		const document = await readGlb(glb);
		nodeNamed(document, 'Lower').addChild(nodeNamed(document, 'Shield_mesh'));
		await expect(document.transform(pruneJoints({ remove: ['Lower'] }))).rejects.toThrow('levels of detail are placed');
	});

	test('new levels replace the old, and a level that the top one has overtaken goes', async () => {
		const again = await optimized(glb, { lods: [0.4] });
		expect(
			namesOf(again.glb)
				.filter((name) => /LOD/.test(name))
				.sort(),
		).toEqual(['Arm_LOD1', 'Shield_mesh_LOD1']);
		expect([jsonOf(again.glb).meshes.length, await validatorErrors(again.glb)]).toEqual([4, []]);
		expect(again.report.diagnostics.map(({ code }) => code)).toContain('LEVELS_REMOVED');
		const fewer = await simplified(await readGlb(glb), { triangles: 130 });
		expect(namesOf(fewer.after).filter((name) => /Arm_LOD/.test(name))).toEqual(['Arm_LOD2']);
	});

	test.each([0, 1])('the expressions of a VRM %i name its levels too', async (version) => {
		const binds = (json) => JSON.stringify(json.extensions).match(/"(node|mesh)":\d+,"index"/g).length;
		const model = await vrm(version, 'Hero');
		const document = await readGlb(model);
		for (const mesh of document.getRoot().listMeshes())
			for (const indices of mesh.listPrimitives().map((each) => each.getIndices()))
				indices.setArray(Uint16Array.from([...indices.getArray(), ...indices.getArray()]));
		const { after } = await simplified(document, { lods: [0.9] });
		expect(binds(jsonOf(after))).toBe(2 * binds(jsonOf(model)));
		expect(meshesChangedBy(await loadVrm(after), 'happy')).toEqual(meshesChangedBy(await loadVrm(model), 'happy'));
	});

	test('the command reports each level, and a bound that is given gates each', async () => {
		const [input, output] = ['in.glb', 'out.glb'].map((name) => scratch()(name));
		save(input, original);
		const flags = ['optimize', input, '--keep', 'Shield', '-o', output, '--lods'];
		const { out } = await runOk(...flags, '0.5, 0.25');
		expect(out).toMatch(/simplify: level 2 has \d+ of 360 triangles; moves by up to/);
		expect(new Uint8Array(readFileSync(output))).toEqual(glb);
		expect(await run(...flags, '0.9,0.1', '--max-deviation', '5e-3')).toMatchObject({
			code: 1,
			err: expect.stringContaining('_LOD2" moves'),
		});
		expect(await run(...flags, '50')).toMatchObject({
			code: 2,
			err: expect.stringContaining('a share above 0 and below 1'),
		});
	});
});
