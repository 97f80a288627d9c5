import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { editFixture, fixture, jsonOf, run, runOk, save, scratch } from '../../support/harness.js';

const metadataOf = (path) => {
	const { extensions, nodes } = jsonOf(readFileSync(path));
	return [extensions, nodes.map((node) => node.extensions)];
};
const STAGES = [{ name: 'Turn', type: 'yRotate', minimumValue: 0, maximumValue: 90, initialValue: 10 }];
const sidecarFor = (...modelNodes) => ({
	AGI_articulations: { articulations: [{ name: 'Spin', stages: STAGES, modelNodes }] },
});

it('extracts a sidecar that names the nodes, and embeds it back to the same metadata', async () => {
	const path = scratch();
	await runOk('gmdf', 'extract', fixture('rover'), '-o', path('plain.glb'));
	expect(jsonOf(readFileSync(path('plain.glb'))).extensionsUsed).toBeUndefined();
	expect(JSON.parse(readFileSync(path('plain.gmdf'), 'utf8'))).toMatchObject({
		AGI_articulations: {
			articulations: { 1: { name: 'Dish', modelNodes: ['Dish'], pointingVector: [0, 0, 1] } },
			attachPoints: ['DishFeed', 'ToolMount'],
		},
		AGI_stk_metadata: { solarPanelGroups: [{ name: 'Deck', efficiency: 28, modelNodes: ['Panel'] }] },
	});
	await runOk('gmdf', 'embed', path('plain.glb'), '-o', path('plain.glb'));
	expect(metadataOf(path('plain.glb'))).toEqual(metadataOf(fixture('rover')));
});

it('lets a sidecar replace embedded metadata wholly, broken or not, in every command, and says so', async () => {
	const path = scratch();
	save(
		path('rover.glb'),
		editFixture('rover', (json) => json.extensions.AGI_articulations.articulations.pop()),
	);
	save(path('rover.GMDF'), `\ufeff${JSON.stringify(sidecarFor('Mast'))}`);
	const { out, err } = await runOk('inspect', '--json', path('rover.glb'));
	expect(JSON.parse(out)).toMatchObject({ articulations: [{ name: 'Spin', nodes: ['Mast'] }], attachPoints: [] });
	expect(err).toMatch(/sidecar ".*rover.GMDF", in place of what the model embeds/);
});

it.each([
	[
		'a missing name',
		sidecarFor('Mats'),
		/rover.gmdf: .*modelNodes\/0: no node is named "Mats". The nearest names are: "Mast"/,
	],
	['an ambiguous name', sidecarFor('Twin'), /modelNodes\/0: 2 nodes are named "Twin"/],
	['a wrong type', { AGI_stk_metadata: { noObscurationNodes: 'Mast' } }, /noObscurationNodes: expected a list/],
	['a wrong top level', { articulations: [] }, /has neither/],
])('refuses %s, which check reports too', async (_, sidecar, message) => {
	const path = scratch();
	save(
		path('rover.glb'),
		editFixture('rover', (json) => json.nodes.push({ name: 'Twin' }, { name: 'Twin' })),
	);
	save(path('rover.gmdf'), sidecar);
	expect(await run('bake', path('rover.glb'), '-o', path('out.glb'))).toMatchObject({
		code: 2,
		err: expect.stringMatching(message),
	});
	expect((await run('check', path('rover.glb'))).code).toBe(1);
});

it('refuses an output that a sidecar beside it would override', async () => {
	const path = scratch();
	copyFileSync(fixture('rover'), path('rover.glb'));
	save(path('rover.gmdf'), sidecarFor('Mast'));
	expect(await run('bake', path('rover.glb'), '-o', path('rover.gltf'))).toMatchObject({
		code: 2,
		err: expect.stringContaining('[STALE_SIDECAR]'),
	});
	expect(existsSync(path('rover.gltf'))).toBe(false);
});

it('has nothing to embed or extract without metadata, and cannot extract a node without a name', async () => {
	const path = scratch();
	expect((await run('gmdf', 'embed', fixture('rover'), '-o', path('a.glb'))).err).toMatch(/no sidecar to embed/);
	expect((await run('gmdf', 'extract', fixture('hat'), '-o', path('a.gmdf'))).err).toMatch(/has no articulations/);
	const unnamed = save(
		path('unnamed.glb'),
		editFixture('rover', (json) => delete json.nodes[1].name),
	);
	expect((await run('gmdf', 'extract', unnamed, '-o', path('a.gmdf'))).err).toMatch(
		/\/nodes\/1: this node has metadata but no name/,
	);
});

it('warns of a misspelt member of a sidecar', async () => {
	const path = scratch();
	copyFileSync(fixture('rover'), path('rover.glb'));
	save(path('rover.gmdf'), { AGI_articulations: { attachpoints: ['Mast'] } });
	expect((await runOk('inspect', path('rover.glb'))).err).toMatch(/attachpoints" is ignored.*"attachPoints"/);
});
