import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Address } from '../../../src/viewer/page/address/address.js';
import { labelEach } from '../../../src/viewer/page/address/labels.js';
import { Player } from '../../../src/viewer/page/player.js';

function page() {
	const state = { address: new Address(), mode: 'weight', names: [], numbers: new Map() };
	state.address.keepField('mode', state, 'mode', ['weight', 'count']);
	state.address.keepNumbers('morph', () => state.numbers);
	state.address.keep('wear', { save: () => state.names, restore: (...names) => state.names.push(...names) });
	return state;
}

describe('the address', () => {
	it('is readable, and leaves out defaults', () => {
		const state = page();
		expect(state.address.fragment).toBe('');
		Object.assign(state, { mode: 'count', names: ['a/coat copy.glb', 'R&D#1.glb'] }).numbers.set('Belly', 0.8);
		expect(state.address.fragment).toBe('mode=count&morph=Belly=0.8&wear=a/coat+copy.glb&wear=R%26D%231.glb');
	});

	it('carries any name through a URL', () => {
		const name = fc.string({ unit: fc.constantFrom(...'a2C=&#%+ ,/:?é髪'), minLength: 1 });
		const property = fc.property(name, fc.integer(), (text, thousandths) => {
			const [before, after] = [page(), page()];
			before.names.push(text);
			before.numbers.set(text, thousandths / 1000);
			after.address.restore(new URL(`http://localhost/#${before.address.fragment}`).hash.slice(1));
			expect([after.names, after.numbers]).toEqual([before.names, before.numbers]);
		});
		fc.assert(property, { seed: 1, numRuns: 200 });
	});

	it('ignores what it cannot use', () => {
		const state = page();
		state.address.restore('mode=other&morph=A=&morph=B=x&morph=3&morph=C=1e999&morph=D=2&unknown=%');
		expect(state.address.fragment).toBe('morph=D=2');
	});

	it('refuses a key that is taken', () => {
		expect(() => page().address.keepNumbers('mode', () => new Map())).toThrow('already has the key "mode"');
	});
});

describe('the player', () => {
	const clipsOf = (...names) => names.map((name) => ({ name, duration: 2 }));

	it('tells namesakes and nameless clips apart', () => {
		expect(labelEach(['Walk', '', 'Walk', ''])).toEqual(['Walk', '(1)', 'Walk (2)', '(2)']);
	});

	it('goes on with a clip that comes back, unless another was chosen meanwhile', () => {
		const player = new Player();
		player.take(clipsOf('Walk', 'Sway'));
		player.choose(player.clips[1]);
		player.toggle();
		player.advance(0.5);
		player.take(clipsOf('Walk'));
		expect(player).toMatchObject({ clip: undefined, time: 0, isPlaying: false });
		player.take(clipsOf('Sway', 'Walk'));
		expect(player).toMatchObject({ clip: { name: 'Sway' }, time: 0.5, isPlaying: true });

		player.take(clipsOf('Walk'));
		player.choose(undefined);
		player.take(clipsOf('Sway', 'Walk'));
		expect(player.clip).toBeUndefined();
	});

	it.each([
		['clip=Walk+%282%29&time=0.5&speed=2', { time: 0.5, isPlaying: false, speed: 2 }],
		['clip=Walk+%282%29', { time: 0, isPlaying: true, speed: 1 }],
	])('opens at %s', (fragment, expected) => {
		const [player, address] = [new Player(), new Address()];
		player.keepIn(address);
		address.restore(fragment);
		expect(address.fragment).toBe(fragment);
		player.take(clipsOf('Walk', 'Walk'));
		expect(player.clip).toBe(player.clips[1]);
		expect(player).toMatchObject(expected);
		expect(address.fragment).toBe(fragment);
	});
});
