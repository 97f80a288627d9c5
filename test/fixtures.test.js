import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { expectExact, jsonOf, ROOT, readGlb, readModel, scratch } from './support/harness.js';

const sumsOf = (document) =>
	document
		.getRoot()
		.listAccessors()
		.map((accessor) => accessor.getArray().reduce((sum, value) => sum + Math.abs(value), 0));

function expectSameNumbers(made, committed, file) {
	expect(sumsOf(made), file).toEqual(sumsOf(committed).map((sum) => expect.closeTo(sum, 3)));
}

it('has the fixtures that their code makes', async () => {
	const path = scratch();
	execFileSync(process.execPath, [join(ROOT, 'fixtures/make.mjs'), path()]);
	const listFiles = (folder) =>
		readdirSync(folder, { recursive: true }).filter((file) => /(\.glb|about\.json)$/.test(file));
	expect(listFiles(path()).sort()).toEqual(listFiles(join(ROOT, 'fixtures')).sort());
	// Not by bytes, which depend on the platform's PNG encoder and sines.
	for (const file of listFiles(path())) {
		const [made, committed] = [path(file), join(ROOT, 'fixtures', file)].map((each) => readFileSync(each));
		if (file.endsWith('.json')) {
			expect(JSON.parse(made)).toEqual(JSON.parse(committed));
			continue;
		}
		expect(jsonOf(made).extensions).toEqual(jsonOf(committed).extensions);
		// The catalog's many files are spared the oracle, and some have no mesh for it.
		if (file.startsWith('catalog')) expectSameNumbers(await readGlb(made), await readGlb(committed), file);
		else await expectExact(made, committed);
	}
});

it("has the guides' samples that their code makes", async () => {
	const [path, samples] = [scratch(), join(ROOT, 'examples/samples')];
	execFileSync(process.execPath, [join(ROOT, 'fixtures/make-samples.mjs'), path()]);
	const listFiles = (folder) => readdirSync(folder, { recursive: true }).filter((file) => file.includes('.'));
	expect(listFiles(path()).sort()).toEqual(listFiles(samples).sort());
	for (const file of listFiles(path()))
		expectSameNumbers(await readModel(path(file)), await readModel(join(samples, file)), file);
});
