// What the viewer shows of a step: where it does damage, and what its command says.
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { useViewer } from '../support/browser.js';
import { fixture, readModel, run, runOk, save, scratch, toGlb } from '../support/harness.js';
import { Oracle } from '../support/oracle.js';

const open = useViewer();
const viewport = { width: 780, height: 420 };
const isCoat = (r, g, b) => b > r + 50 && g > r + 20;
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
	const viewer = await open(paths, { isComparing: true, viewport });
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
	const viewer = await open([path], { viewport });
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
});
