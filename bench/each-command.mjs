// Each command beside a peer, on an input and on one with ten times as much. Where no other tool does the job, the peer
// is `gltf-transform copy`, which is the least that any step on that file costs.
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createIO } from 'gltf-rig';
import { walkingBvh } from '../test/support/bvh.js';
import { pathOf, readLarge, readLong } from './large-characters.mjs';
import { skinnedSheet } from './large-fbx.mjs';
import { comparePrograms, GLTF_RIG, GLTF_TRANSFORM, runProgram } from './measure.mjs';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const THREE = here('./three-peer.mjs');
const writeGlb = async (path, document) => (await createIO()).write(path, document);

/** Without `gl_avatar`, since a skeleton file cannot be scaled. */
async function readPlainFixture() {
	const document = await (await createIO()).read(here('../fixtures/mannequin.glb'));
	for (const extension of document.getRoot().listExtensionsUsed()) extension.dispose();
	return document;
}

/** How to make each kind of input. The first size is next to nothing, and its time is taken for the start-up. */
const INPUTS = {
	vertices: {
		extension: '.glb',
		sizes: [0, 30_000, 300_000],
		write: async (path, count) => writeGlb(path, await (count ? readLarge('Mannequiny', count) : readPlainFixture())),
	},
	keys: {
		extension: '.glb',
		sizes: [25, 1000, 10_000],
		write: async (path, count) => writeGlb(path, await readLong('Mannequiny', 'run', count)),
	},
	'FBX points': {
		extension: '.fbx',
		sizes: [100, 30_000, 300_000],
		write: (path, count) => writeFileSync(path, skinnedSheet(Math.round(Math.sqrt(count))).binary(7500, true)),
	},
	'BVH frames': {
		extension: '.bvh',
		sizes: [20, 10_000, 100_000],
		write(path, count) {
			const [head, motion] = walkingBvh().split(/Frames: .*\n/);
			const [rate, ...frames] = motion.trim().split('\n');
			const repeated = Array.from({ length: count }, (_, frame) => frames[frame % frames.length]);
			writeFileSync(path, `${head}Frames: ${count}\n${rate}\n${repeated.join('\n')}\n`);
		},
	},
	items: {
		extension: '',
		sizes: [1, 20, 200],
		write(path, count) {
			mkdirSync(join(path, 'clothes'), { recursive: true });
			cpSync(here('../fixtures/catalog/figure.glb'), join(path, 'figure.glb'));
			for (let item = 0; item < count; item++)
				cpSync(here('../fixtures/catalog/clothes/sweater.glb'), join(path, `clothes/${item}.glb`));
		},
	},
};

const stock = (name, ...flags) => ({
	name: `gltf-transform ${name}`,
	line: (input, output) => [GLTF_TRANSFORM, name, input, output, ...flags],
});
const threeLoader = { name: "three.js's loader", line: (input) => [THREE, 'read', input] };

/** `IN` stands for the input, and `TARGET` for another character. */
const COMMANDS = [
	['skeleton apply IN --scale 2', 'vertices', stock('copy')],
	['skeleton rename IN --to mixamo', 'vertices', stock('copy')],
	['skeleton rest IN --pose t', 'vertices', stock('copy')],
	['skeleton prune IN --max-joints 24', 'vertices', stock('copy')],
	['optimize IN', 'vertices', stock('optimize', '--texture-compress', 'false')],
	['clips loop IN', 'keys', stock('copy')],
	['clips mirror IN', 'keys', stock('copy')],
	['clips ground IN --lock-feet', 'keys', stock('copy')],
	[
		'retarget IN TARGET',
		'keys',
		{ name: "three.js's retargetClip", line: (input) => [THREE, 'retarget', input, pathOf('Mesh2Motion')] },
	],
	['convert IN', 'FBX points', threeLoader],
	['convert IN', 'BVH frames', threeLoader],
	['catalog IN', 'items'],
];

/** Yields the figures of each command whose line has `filter` in it. Times are those on the largest input. */
export async function* measureEachCommand(filter = '') {
	const folder = mkdtempSync(join(tmpdir(), 'gltf-rig-bench-'));
	const made = new Map();
	const inputsOf = async (kind) => {
		const { extension, sizes, write } = INPUTS[kind];
		const paths = sizes.map((size) => join(folder, `${kind} ${size}${extension}`));
		for (const [index, size] of sizes.entries()) await write(paths[index], size);
		return made.set(kind, paths).get(kind);
	};
	try {
		for (const [command, kind, peer] of COMMANDS.filter(([each]) => each.includes(filter))) {
			const inputs = made.get(kind) ?? (await inputsOf(kind));
			const output = join(folder, `out${INPUTS[kind].extension && '.glb'}`);
			const lineFor = (input) => {
				const words = command.split(' ').map((word) => ({ IN: input, TARGET: pathOf('Mesh2Motion') })[word] ?? word);
				return [GLTF_RIG, ...words, '-o', output];
			};
			const [idle, small] = await comparePrograms(3, lineFor(inputs[0]), lineFor(inputs[1]));
			const large = runProgram(...lineFor(inputs[2]));
			yield {
				work: `${command.replace(/ IN| TARGET/g, '')}, ${INPUTS[kind].sizes[2].toLocaleString('en')} ${kind}`,
				ours: large.seconds,
				peer: peer && { name: peer.name, ...runProgram(...peer.line(inputs[2], output)) },
				small: small.seconds,
				growth: (large.seconds - idle.seconds) / (small.seconds - idle.seconds),
			};
		}
	} finally {
		rmSync(folder, { recursive: true });
	}
}
