// What a skin hands on when `strict` joins it to another.
import { expect, it } from 'vitest';
import { strictSkins } from '../../../src/index.js';
import { editGlb, jsonOf, readGlb, recorder, toGlb, validatorErrors } from '../../support/harness.js';
import { chainRig, skinOf } from '../../support/rigs.js';

/** Joins skins A, B and so on, each with these members. */
async function joined(...members) {
	const { document, joints, addStrip } = chainRig();
	for (const index of members.keys()) addStrip(`Strip${index}`, skinOf(document, joints).setName('ABC'[index]));
	const glb = editGlb(await toGlb(document), (json) => {
		for (const [index, each] of members.entries()) Object.assign(json.skins[index], each);
		const used = [...new Set(members.flatMap(({ extensions = {} }) => Object.keys(extensions)))];
		if (used.length > 0) json.extensionsUsed = used;
	});
	const logger = recorder();
	const output = await toGlb(await (await readGlb(glb)).setLogger(logger).transform(strictSkins()));
	expect(await validatorErrors(output)).toEqual([]);
	const { skins, extensionsUsed } = jsonOf(output);
	expect(skins).toHaveLength(1);
	return { skin: skins[0], extensionsUsed, warnings: logger.warnings };
}

it('carries over the extensions of every joined skin', async () => {
	const blocks = [{ ACME_cloth: { drag: 2 } }, { ACME_fur: { length: 3 } }, { ACME_tags: { list: ['x'] } }];
	const { skin, extensionsUsed, warnings } = await joined(...blocks.map((extensions) => ({ extensions })));
	expect(skin.extensions).toEqual(Object.assign({}, ...blocks));
	expect(extensionsUsed).toEqual(expect.arrayContaining(['ACME_cloth', 'ACME_fur', 'ACME_tags']));
	expect(warnings).toEqual([]);
});

it('gives an extension to a skin that had none, and is silent where two agree', async () => {
	const extensions = { ACME_cloth: { drag: 2 } };
	const { skin, warnings } = await joined({}, { extensions }, { extensions });
	expect([skin.extensions, warnings]).toEqual([extensions, []]);
});

it("keeps the first skin's where two differ, and names what is lost", async () => {
	const { skin, warnings } = await joined(
		{ extensions: { ACME_cloth: { drag: 2 } }, extras: { author: 'a' } },
		{ extensions: { ACME_cloth: { drag: 5 }, ACME_fur: { length: 3 } }, extras: { author: 'b' } },
	);
	expect(skin).toMatchObject({
		extensions: { ACME_cloth: { drag: 2 }, ACME_fur: { length: 3 } },
		extras: { author: 'a' },
	});
	expect(warnings).toEqual(['Skin "B" is joined into skin "A", and loses its own "extras", "ACME_cloth".']);
});
