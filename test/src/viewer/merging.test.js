import { rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { commandLine } from '../../../src/viewer/shared/steps.js';
import { jsonOf, run, save, toGlb } from '../../support/harness.js';
import { sleeveOnOtherNames } from '../../support/pipes.js';
import { Swatches } from '../../support/swatches.js';
import { folderOf, saveByRename, serve } from '../../support/viewer.js';

/** What the page would get for the first model, or for the one of that label. */
async function show(server, { label, ...request } = {}) {
	const { files, first, notes } = await server.call('list');
	const model = label ? files.find((file) => file.label === label).id : first;
	const shown = await server.call('show', { model, hide: 'texture', ...request });
	const states = shown.wardrobe.map(({ id, isWorn, error }) => [
		files.find((file) => file.id === id).label,
		error ?? isWorn,
	]);
	return { ...shown, notes, json: jsonOf(shown.models[0]), states: Object.fromEntries(states) };
}

const childrenOf = ({ nodes }, name) => nodes.find((node) => node.name === name).children?.length ?? 0;

async function folderWithFlag(...fixtures) {
	const [path, flag] = [folderOf(...fixtures), new Swatches()];
	flag.add('red');
	save(path('flag.glb'), await flag.toGlb());
	return path;
}

describe('view --attach', () => {
	it('mounts one file on each of its nodes, and leaves them out of the command when it is switched off', async () => {
		const path = await folderWithFlag('rover');
		const attach = ['ToolMount', 'DishFeed'].map((node) => ({ file: path('flag.glb'), node }));
		const server = await serve([path('flag.glb'), path('rover.glb')], { attach });
		const { json, steps, wardrobe } = await show(server);
		expect(['ToolMount', 'DishFeed'].map((name) => childrenOf(json, name))).toEqual([1, 1]);
		expect(commandLine(steps, 'posix')).toBe(
			`gltf-rig build ${path('rover.glb')} --attach ${path('flag.glb')}=ToolMount --attach ${path('flag.glb')}=DishFeed -o rover.build.glb`,
		);
		const off = await show(server, { switched: { [wardrobe[0].id]: false } });
		expect(commandLine(off.steps, 'posix')).toBe(`gltf-rig build ${path('rover.glb')} -o rover.build.glb`);
	});

	it('starts on a model that has the node, and says so where the first lacks it', async () => {
		const path = await folderWithFlag('mannequin', 'rover', 'coat');
		const server = await serve([path()], { attach: [{ file: path('flag.glb'), node: 'Tool*' }] });
		expect((await show(server)).states).toEqual({ 'coat.glb': true, 'flag.glb': expect.stringContaining('"Tool*"') });
		expect((await show(server, { label: 'rover.glb' })).states).toEqual({ 'flag.glb': true });
		expect((await show(server, { label: 'coat.glb' })).states).toEqual({ 'flag.glb': false });
	});
});

describe('view --bone-map', () => {
	it('offers a file that fits only by the map, and names a map that is broken or gone', async () => {
		const path = folderOf('mannequin');
		save(path('sleeve.glb'), await toGlb(sleeveOnOtherNames()));
		expect((await show(await serve([path()]))).states).toEqual({});
		const boneMap = save(path('map.json'), { J0: 'LeftUpperArm', J1: 'LeftLowerArm' });
		const server = await serve([path()], { boneMap });
		const { states, wardrobe, steps } = await show(server);
		expect(states).toEqual({ 'sleeve.glb': false });
		expect(steps[0].options).toEqual({});
		const switched = { [wardrobe[0].id]: true };
		expect((await show(server, { switched })).steps[0].options).toEqual({ boneMap });

		for (const spoil of [() => saveByRename(boneMap, '{'), () => rmSync(boneMap)]) {
			spoil();
			const broken = await show(server, { switched });
			expect(broken.notes).toEqual([expect.stringContaining(boneMap)]);
			expect(broken.states).toEqual({ 'sleeve.glb': broken.notes[0] });
		}
	});
});

it.each([
	[(path) => ['--bone-map', path('none.json')], 'none.json: cannot be read'],
	[(path) => ['--attach', `${path('none.glb')}=Head`], 'none.glb: cannot be read'],
	[(path) => ['--attach', `${path()}=Head`], 'is a folder'],
	[(path) => [path('hat.glb'), '--compare', '--attach', `${path('hat.glb')}=Head`], '--compare merges nothing'],
])('refuses to start with a bad option (%#)', async (flagsOf, message) => {
	const path = folderOf('hat');
	const { code, err } = await run('view', '--no-open', path('hat.glb'), ...flagsOf(path));
	expect(err).toContain(message);
	expect(code).toBeGreaterThan(0);
});
