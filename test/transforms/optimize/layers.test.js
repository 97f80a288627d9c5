import fc from 'fast-check';
import { Euler, Ray, Vector3 } from 'three';
import { expect, it } from 'vitest';
import { asExponential } from '../../../extensions/compression/filtered.js';
import { optimized } from '../../support/optimizing.js';
import { Oracle } from '../../support/oracle.js';
import { accessor, chainRig, meshOf, randomFrom, SEEDED, seeds, skinOf } from '../../support/rigs.js';

const CELLS = 6;

/** A tilted square wall of side 1, and a decal `gap` in front of its middle. Both follow one joint. */
function wallWithDecal(seed, gap, dress = (material) => material) {
	const random = randomFrom(seed);
	const tilt = new Euler(random(-3, 3), random(-3, 3), random(-3, 3));
	const { document, joints } = chainRig();
	const skin = skinOf(document, joints);
	const addSheet = (name, side, height) => {
		const [positions, corners] = [[], []];
		for (let cell = 0; cell < CELLS * CELLS; cell++) {
			// Each cell has its own vertices, so every edge is a seam.
			for (const [u, v] of [0, 1, 3, 2].map((k) => [(cell % CELLS) + (k & 1), Math.floor(cell / CELLS) + (k >> 1)]))
				positions.push(
					new Vector3((u / CELLS - 0.5) * side, (v / CELLS - 0.5) * side, height).applyEuler(tilt).toArray(),
				);
			corners.push(...[0, 1, 2, 0, 2, 3].map((k) => 4 * cell + k));
		}
		const mesh = meshOf(
			document,
			name,
			positions,
			positions.map(() => [[0, 1]]),
		);
		const material = document.createMaterial(name).setBaseColorFactor([side, 0, 0, 1]);
		const [primitive] = mesh.listPrimitives();
		primitive.setIndices(accessor(document, 'SCALAR', corners, Uint16Array)).setMaterial(dress(material));
		document.getRoot().listScenes()[0].addChild(document.createNode(name).setMesh(mesh).setSkin(skin));
	};
	addSheet('Wall', 1, 0);
	addSheet('Decal', 0.45, gap);
	return { document, front: new Vector3(0, 0, 1).applyEuler(tilt) };
}

async function trianglesAtRest(glb) {
	const parts = (await Oracle.load(glb))
		.pose({})
		.deform()
		.map(({ object, positions }) => {
			const corners = [...object.geometry.index.array].map((vertex) => positions[vertex]);
			return [
				object.material.name,
				Array.from({ length: corners.length / 3 }, (_, k) => corners.slice(3 * k, 3 * k + 3)),
			];
		});
	return Object.fromEntries(parts);
}

/** The decal's triangles whose middle has no wall behind it, as three.js finds it. */
function countSunk({ Wall, Decal }, front) {
	return Decal.filter(([a, b, c]) => {
		const ray = new Ray(a.clone().add(b).add(c).divideScalar(3).addScaledVector(front, -1e-6), front.clone().negate());
		return !Wall.some((triangle) => ray.intersectTriangle(...triangle, false, new Vector3()));
	}).length;
}

const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);

it('keeps a decal in front of its wall, though the gap is far below the allowance, and opens no seam', async () => {
	const property = async (seed, compress) => {
		const { document, front } = wallWithDecal(seed, 2e-4);
		const { plain, report } = await optimized(document, { compress, maxDeviation: 5e-4 });
		const triangles = await trianglesAtRest(plain);
		expect(countSunk(triangles, front)).toBe(0);
		expect(new Set(triangles.Wall.flat().map((point) => point.toArray().join())).size).toBe((CELLS + 1) ** 2);
		expect(codesOf(report)).not.toContain('LAYERS_TOUCH');
		// The rest of the wall is still rounded coarsely.
		expect(report.totalDeviation).toBeGreaterThan(1e-4);
	};
	await fc.assert(fc.asyncProperty(seeds, fc.constantFrom('meshopt', 'draco'), property), { ...SEEDED, numRuns: 6 });
});

it('warns of a gap too narrow for the allowance, which a smaller one keeps open', async () => {
	const { document, front } = wallWithDecal(1, 1e-5);
	const coarse = await optimized(document);
	expect(countSunk(await trianglesAtRest(coarse.glb), front)).toBeGreaterThan(0);
	const warning = coarse.report.diagnostics.find(({ code }) => code === 'LAYERS_TOUCH');
	expect(warning).toMatchObject({ severity: 'warning', option: 'maxDeviation' });
	expect(warning.message).toMatch(/gap of up to 0\.000010 units/);

	const fine = await optimized(document, { maxDeviation: 3e-5 });
	expect(countSunk(await trianglesAtRest(fine.glb), front)).toBe(0);
	expect(codesOf(fine.report)).not.toContain('LAYERS_TOUCH');
});

it('reports the two long stages of rounding, so that they can be stopped', async () => {
	const heard = [];
	await optimized(wallWithDecal(1, 2e-4).document, { onProgress: ({ stage }) => heard.push(stage) });
	expect(heard).toEqual(expect.arrayContaining(['choosing precision', 'finding close surfaces']));
});

it('takes neither blended surfaces nor coincident ones for layers', async () => {
	const blended = wallWithDecal(1, 1e-5, (material) => material.setAlphaMode('BLEND'));
	for (const { document } of [blended, wallWithDecal(1, 0)])
		expect(codesOf((await optimized(document)).report)).not.toContain('LAYERS_TOUCH');
});

it('stores a few finer values exactly, in a byte of their own', () => {
	const values = Float32Array.from({ length: 300 }, (_, at) => (at - 150) / 64 + (at % 100 === 1 ? 1 / 512 : 0));
	const words = new Int32Array(asExponential(values, 12).bytes.buffer);
	expect(Float32Array.from(words, (word) => ((word << 8) >> 8) * 2 ** (word >> 24))).toEqual(values);
	expect(words.filter((word) => word & 0xff)).toHaveLength(3);
});
