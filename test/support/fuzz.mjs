// Feeds spoiled copies of the fixtures to the built commands. Run in a process of its own, under a memory cap.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { main } from '../../dist/src/cli/main.js';

const [seed, numRuns] = process.argv.slice(2).map(Number);
const folder = mkdtempSync(join(tmpdir(), 'gltf-rig-fuzz-'));
const fixture = (name) => new URL(`../../fixtures/${name}.glb`, import.meta.url).pathname;
const ODD = [
	undefined,
	null,
	-1,
	0,
	1,
	2,
	0.5,
	1e9,
	2 ** 53,
	1e308,
	'',
	'x',
	'__proto__',
	true,
	[],
	[0],
	[[]],
	{},
	{ index: 0 },
	5121,
	'MAT4',
];

function spoil(name, edits, flips) {
	const glb = readFileSync(fixture(name));
	const end = 20 + glb.readUInt32LE(12);
	const json = JSON.parse(glb.toString('utf8', 20, end));
	for (const [steps, value] of edits) {
		let [holder, key] = [{ json }, 'json'];
		for (const step of steps) {
			const keys = holder[key] && typeof holder[key] === 'object' ? Object.keys(holder[key]) : [];
			if (keys.length > 0) [holder, key] = [holder[key], keys[step % keys.length]];
		}
		holder[key] = structuredClone(value);
	}
	const text = Buffer.from(JSON.stringify(json));
	const spoiled = Buffer.concat([glb.subarray(0, 20), text, Buffer.alloc(-text.length & 3, ' '), glb.subarray(end)]);
	spoiled.writeUInt32LE(spoiled.length, 8);
	spoiled.writeUInt32LE(text.length + (-text.length & 3), 12);
	for (const [at, byte] of flips) spoiled[(at * 7919) % spoiled.length] = byte;
	return spoiled;
}

const edits = fc.array(
	fc.tuple(fc.array(fc.nat(1000), { minLength: 1, maxLength: 8, size: 'max' }), fc.constantFrom(...ODD)),
	{ minLength: 1, maxLength: 2 },
);
const flips = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 2 });
const exits = [0, 0, 0];
const property = fc.asyncProperty(
	fc.constantFrom('mannequin', 'coat', 'hat', 'ponytail', 'rover'),
	edits,
	flips,
	async (name, ...spoiling) => {
		const [input, output] = [join(folder, 'in.glb'), join(folder, 'out.glb')];
		writeFileSync(input, spoil(name, ...spoiling));
		const inputs = { mannequin: [input, fixture('coat')], rover: [input] }[name] ?? [fixture('mannequin'), input];
		for (const args of [
			['build', ...inputs, '-o', output],
			['check', input],
			['inspect', input],
		]) {
			let err = '';
			exits[await main([...args, '--verbose'], { out() {}, err: (text) => (err += text) })]++;
			if (err.includes('a bug in gltf-rig')) throw new Error(err);
		}
	},
);
try {
	await fc.assert(property, { seed, numRuns, unbiased: true, endOnFailure: true });
	console.log(JSON.stringify(exits));
} finally {
	rmSync(folder, { recursive: true });
}
