// It fails if glTF-Transform, or an extension of ours, starts to keep state where a savepoint cannot see it.
import { dedup, flatten, prune } from '@gltf-transform/functions';
import { expect, it } from 'vitest';
import { createSavepoint } from '../../../transforms/base/savepoint.js';
import { fixture, readModel, toGlb } from '../../support/harness.js';

const listProperties = (document) => [
	...new Set(
		document
			.getGraph()
			.listEdges()
			.map((edge) => edge.getChild()),
	),
];

const EDITS = {
	'stock transforms': (document) => document.transform(flatten(), dedup(), prune()),
	'the disposal of everything': (document) => {
		for (const each of [...document.getRoot().listExtensionsUsed(), ...listProperties(document)]) each.dispose();
	},
	'changes in place': (document) => {
		const [node] = document.getRoot().listNodes();
		delete node.getExtras().first;
		Object.assign(node.getExtras(), { first: 1, third: 3 }).list.pop();
		document.getRoot().getAsset().copyright = 'someone';
		node.addChild(document.createNode('new'));
	},
};

it.each(['mannequin', 'rover', 'coat'].flatMap((name) => Object.keys(EDITS).map((edit) => [name, edit])))(
	'puts the %s back after %s',
	async (name, edit) => {
		const document = await readModel(fixture(name));
		document
			.getRoot()
			.listNodes()[0]
			.setExtras({ first: 1, list: [1, 2] });
		const [bytes, properties] = [await toGlb(document), listProperties(document)];
		const rollBack = createSavepoint(document);
		await EDITS[edit](document);
		rollBack();
		expect(await toGlb(document)).toEqual(bytes);
		const now = listProperties(document);
		expect(now.length).toBe(properties.length);
		expect(now.filter((each, at) => each !== properties[at] || each.isDisposed()).length).toBe(0);
	},
);
