import { Document } from '@gltf-transform/core';
import { expect, it } from 'vitest';

it("copies each property's events in the one method that a node's go through", () => {
	const document = new Document();
	const [node, accessor] = [document.createNode(), document.createAccessor()];
	expect(accessor.dispatchEvent).toBe(node.dispatchEvent);
	const heard = [];
	for (const type of ['change', 'warm-up']) accessor.addEventListener(type, (event) => heard.push(event));
	const event = { type: 'warm-up', shape: true };
	accessor.setName('Times').dispatchEvent(event);
	expect(heard.map(({ type }) => type)).toEqual(['change', 'warm-up']);
	expect(heard[1].shape).toBe(true);
	expect(heard[1]).not.toBe(event);
});
