// What the viewer shows of a step: where it does damage, and what its command says.
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { useBrowser } from '../support/browser.js';
import { GeneratedHumanoid } from '../support/generated-humanoid.js';
import { fixture, readModel, run, runOk, save, scratch, toGlb } from '../support/harness.js';
import { Oracle } from '../support/oracle.js';
import { folderOf, serve } from '../support/viewer.js';

const visit = useBrowser();
const viewport = { width: 780, height: 420 };
const isCoat = (r, g, b) => b > r + 50 && g > r + 20;
const isRed = (r, g, b) => r > g + 40 && r > b + 40;
const isSkin = (r, g, b) => r > g + 10 && g > b + 10 && r < 1.6 * g;

async function clickAt(viewer, { x, y }) {
	await viewer.page.mouse.click(x, y);
	await viewer.settle();
}

async function centreOf(viewer, selector) {
	const { x, y, width, height } = await viewer.page.locator(selector).boundingBox();
	return { x: x + width / 2, y: y + height / 2 };
}

/** By three.js: the vertex of a mesh that is furthest from its twin, and its strongest joint in the second file. */
async function findWorstVertex(paths, mesh, time) {
	const oracles = await Promise.all(paths.map((path) => Oracle.load(readFileSync(path))));
	const [a, b] = oracles.map((oracle) =>
		oracle
			.pose({ clip: 0, time })
			.deform()
			.find(({ object }) => object.name === mesh),
	);
	const distances = a.positions.map((point, at) =>
		Math.hypot(...[...point].map((x, k) => x - [...b.positions[at]][k])),
	);
	const vertex = distances.indexOf(Math.max(...distances));
	const joint = b.object.skeleton.bones[b.object.geometry.attributes.skinIndex.getX(vertex)].name;
	return { joint, isWorst: (other) => distances[other] > 0.9999 * distances[vertex] };
}

it('marks the worst vertex of a comparison with its joint, and shows one mesh alone', async () => {
	const paths = ['soft.glb', 'stiff.glb'].map((name) => scratch()(name));
	await runOk('build', fixture('mannequin'), fixture('coat'), '--hide', 'none', '-o', paths[0]);
	await runOk('weights', paths[0], '--limit', '1', '-o', paths[1]);
	const { meshes } = JSON.parse((await run('diff', ...paths, '--json')).out);
	const viewer = await visit(await serve(paths, { isComparing: true }), viewport);
	const pressed = () => viewer.page.locator('.card[aria-pressed="true"]').allTextContents();
	expect(await viewer.text('.pin + .tag')).toContain(meshes[0].maxRelative.toExponential(2));

	for (const { mesh, maxRelative, worst } of meshes) {
		const { joint, isWorst } = await findWorstVertex(paths, mesh, worst.time);
		await viewer.click('button', new RegExp(`^${mesh}`));
		expect(await viewer.text('.pin + .tag')).toBe(`${maxRelative.toExponential(2)} on ${joint}`);
		expect(isWorst(new RegExp(`vertex (\\d+) of "${mesh}" in B`).exec(await viewer.text('.worst'))[1])).toBe(true);
		expect(await viewer.text('#legend')).toContain(maxRelative.toExponential(2));
	}

	await viewer.choose('Show', 'B as it is');
	const find = async () => {
		const picture = await viewer.picture();
		return { skin: picture.where(isSkin), coat: picture.where(isCoat) };
	};
	await viewer.click('button', 'Show all');
	const whole = await find();
	await clickAt(viewer, whole.coat);
	const [{ skin, coat }, pin] = [await find(), await centreOf(viewer, '.pin')];
	expect([await pressed(), skin.count]).toEqual([[expect.stringMatching(/^Coat/)], 0]);
	expect(Math.hypot(pin.x - coat.x, pin.y - coat.y)).toBeLessThan((coat.bottom - coat.top) / 2);
	await clickAt(viewer, { x: 8, y: 120 });
	expect(await pressed()).toEqual([]);
	await viewer.click('button', /^Body/);
	const body = await find();
	expect([body.coat.count, body.skin.count > 1.5 * whole.skin.count]).toEqual([0, true]);
});

it('lists the saved weights of a vertex with their sum, and the warnings of the command', async () => {
	const document = await readModel(fixture('mannequin'));
	const weights = document.getRoot().listMeshes()[0].listPrimitives()[0].getAttribute('WEIGHTS_0');
	weights.setArray(weights.getArray().map((weight) => 0.96 * weight));
	document.getRoot().listNodes()[1].setRotation([0, 0, 0, 1.01]);
	const path = save(scratch()('light.glb'), await toGlb(document));
	const { err } = await runOk('build', path, '-o', `${path}.glb`);
	const viewer = await visit(await serve([path]), viewport);
	const body = (await viewer.picture()).where(isSkin);
	await viewer.click('tab', 'Weights');
	const probe = async () => {
		await clickAt(viewer, { x: body.x, y: body.top + 0.3 * (body.bottom - body.top) });
		return viewer.text('#panel');
	};
	expect(await probe()).toContain('Sum, after build1.0000');
	await viewer.page.getByText('Options').click();
	await viewer.click('checkbox', /without build/);
	expect(await probe()).toContain('Sum, as saved0.9600');
	const warnings = await viewer.page.locator('#export li.warning').allTextContents();
	expect(warnings.length).toBeGreaterThan(0);
	expect(warnings).toEqual([...err.matchAll(/^warning: (.*?)(?: \[\w+\])?$/gm)].map(([, text]) => text));

	// A slider changes the command line, and so what it prints.
	await viewer.click('tab', 'Morphs');
	await viewer.slide('Belly', 1);
	await viewer.page.getByText('Report', { exact: true }).click();
	await viewer.until(() => viewer.text('#export ul')).toContain('set morph targets on 1 mesh');
});

it('shows a retargeted clip beside its source, where skin pokes through, and what optimize does', async () => {
	const path = folderOf('mannequin', 'coat');
	const [model, coat, source, built] = ['mannequin', 'coat', 'source', 'built'].map((name) => path(`${name}.glb`));
	// It faces away and is in centimetres, so it stands beside the target only if it is turned and scaled.
	const walker = new GeneratedHumanoid({ names: 'Mixamo', facing: 180, unit: 100, clips: ['walk'] });
	save(source, await toGlb(walker.document));
	const viewer = await visit(await serve([model, coat, source]), viewport, 'wear=coat.glb&hide=none');
	const { page } = viewer;
	const lastCommand = async () => (await viewer.text('#export pre')).split('\n').at(-1);
	await runOk('build', model, coat, '--hide', 'none', '-o', built);

	await viewer.control('tab', 'Retarget').click();
	await viewer.click('button', 'Pause');
	const { out: printed } = await runOk('retarget', source, built, '-o', path('animated.glb'));
	expect(await lastCommand()).toBe(`gltf-rig retarget ${source} mannequin.build.glb -o mannequin.animated.glb`);
	expect(printed).toContain(`retarget: ${await page.locator('.pair').count()} bones matched`);
	expect(await viewer.text('#panel')).toMatch(/In the source \(\d+\): .*mixamorig:LeftToeBase/);
	await viewer.click('button', /LeftFoot.*LeftFoot/);
	const feet = [];
	for (const time of [0.25, 0.75]) {
		await viewer.slide('Time', time);
		const boxOf = (name) => page.locator('.tag').getByText(name, { exact: true }).boundingBox();
		feet.push([await boxOf('mixamorig:LeftFoot'), await boxOf('LeftFoot')]);
	}
	for (const [theirs, ours] of feet)
		expect([ours.x - theirs.x > 60, Math.abs(ours.y - theirs.y) < 8]).toEqual([true, true]);
	const [theirStep, ourStep] = [0, 1].map((side) => feet[1][side].x - feet[0][side].x);
	expect([Math.abs(ourStep) > 5, Math.sign(theirStep)]).toEqual([true, Math.sign(ourStep)]);
	expect((await viewer.export()).glb.equals(readFileSync(path('animated.glb')))).toBe(true);

	await viewer.click('tab', 'Fit');
	const { fit } = JSON.parse((await run('check', built, '--fit', '--body', 'Body', '--json')).out).files[0];
	const describe = ({ share, joint }) => `Now: ${Number((100 * share).toPrecision(2))}%, mostly on "${joint}"`;
	expect(await lastCommand()).toBe('gltf-rig check mannequin.build.glb --fit --body Body');
	// It opens at the worst instant, where the page's own measure must meet the command's.
	expect(await viewer.text('#panel')).toContain(describe(fit.worst));
	const [dots, ring] = [(await viewer.picture()).where(isRed), await centreOf(viewer, '.pin')];
	expect([ring.x >= dots.left, ring.x <= dots.right, ring.y >= dots.top, ring.y <= dots.bottom]).not.toContain(false);
	await viewer.click('button', /^At rest/);
	expect(await viewer.text('#panel')).toContain(describe(fit.rest));

	// A request that is held back stands for a slow step.
	await page.route('**/api/tryout', () => {}, { times: 1 });
	await viewer.control('tab', 'Optimize').click();
	await viewer.click('button', 'Cancel');
	expect(await viewer.text('#panel')).toContain('The command was cancelled.');
	await page.getByText('Options of optimize').click();
	await viewer.type('Triangles', -1);
	expect(await viewer.text('#panel .error')).toContain('--triangles');
	expect(await viewer.control('button', 'Export GLB').isDisabled()).toBe(true);
	await viewer.type('Triangles', 1500);
	expect(await lastCommand()).toBe('gltf-rig optimize mannequin.build.glb --triangles 1500 -o mannequin.min.glb');
	const { glb } = await viewer.export();
	const rowOf = (name) => page.getByRole('row', { name }).locator('td').allTextContents();
	const kilobytes = [readFileSync(built), glb].map(({ length }) => `${(length / 1e3).toFixed(1)} kB`);
	expect((await rowOf(/^file/)).slice(0, 2)).toEqual(kilobytes);
	const both = (await viewer.picture()).where(isCoat);
	await viewer.choose('Show', 'Before');
	const before = await viewer.picture();
	await viewer.choose('Show', 'After');
	const after = await viewer.picture();
	expect(both.count / before.where(isCoat).count).toBeCloseTo(2, 0);
	expect(Math.abs(after.where(isCoat).x - before.where(isCoat).x)).toBeLessThan(2);
	expect(after.changedFrom(before).count).toBeGreaterThan(0);
	await viewer.until(() => page.url()).toMatch(/optimize=triangles=1500.*stage=after/);
});
