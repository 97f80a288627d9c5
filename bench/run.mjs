// `npm run bench [-- PART...]` prints each figure beside its peer's, and exits 1 if a target is missed.
import { cpus } from 'node:os';
import { fileURLToPath } from 'node:url';
import { measureBuild, measureGrowth, measureImports, measureRetarget } from './commands.mjs';
import { measureEachCommand } from './each-command.mjs';
import { makeFigure } from './figure.mjs';
import { pathOf, readLarge, readLong } from './large-characters.mjs';
import { measureSkinning, measureSorting } from './vertices.mjs';
import { measureWardrobe } from './wardrobe.mjs';

const MANNEQUIN = fileURLToPath(new URL('../fixtures/mannequin.glb', import.meta.url));
/** Each is measured as it stands, and with ten times as much of what it names. */
const GROWING = {
	vertices: { vertices: 200_000, skins: 2 },
	joints: { vertices: 2000, skins: 2, joints: 400 },
	clips: { vertices: 2000, skins: 2, joints: 16, clips: 100 },
	nodes: { vertices: 2000, skins: 2, nodes: 10_000 },
	figures: { vertices: 40_000, skins: 2, joints: 8, figures: 200 },
};
const HEAVY = { vertices: 480_000, skins: 4, influences: 8, targets: 4 };
const REAL = ['Mannequiny', 'Rigify'];

const rounded = (value) => Number(value.toPrecision(3));
const time = (seconds) => (seconds < 1 ? `${rounded(seconds * 1000)} ms` : `${rounded(seconds)} s`);
const memory = (megabytes) => `${rounded(megabytes)} MB`;

function print(work, ours, peer, ratio, target, isMissed) {
	console.log(`| ${work} | ${ours} | ${peer} | ${ratio} | ${target ?? ''}${isMissed ? ': MISSED' : ''} |`);
	if (isMissed) process.exitCode = 1;
}

function printSpeed(work, ours, peer, least) {
	const ratio = peer / ours;
	print(work, time(ours), time(peer), `${rounded(ratio)} times as fast`, least && `at least ${least}`, ratio < least);
}

function printShare(work, show, ours, peer, most, ratio = ours / peer) {
	print(work, show(ours), show(peer), `${rounded(ratio)} times as much`, most && `at most ${most}`, ratio > most);
}

async function printBuild(work, model, rounds, mostTime, mostMemory, flags) {
	const { ours, peer } = await measureBuild(model, rounds, flags);
	printShare(`${work}: time`, time, ours.seconds, peer.seconds, mostTime);
	printShare(`${work}: memory`, memory, ours.megabytes, peer.megabytes, mostMemory);
}

const PARTS = {
	async sort() {
		for (const influences of [4, 8]) {
			const { ours, peer } = await measureSorting(makeFigure({ influences }));
			printSpeed(`sortWeights, ${influences} influences`, ours, peer, 25);
		}
	},
	async repeats() {
		const { ours, peer } = await measureSorting(makeFigure({ influences: 8, repeats: true }), { repeats: true });
		printSpeed('sortWeights, a joint named twice in two sets', ours, peer, 25);
	},
	async skin() {
		const { ours, peer, precise } = await measureSkinning();
		printSpeed('Skinning one pose: viewPositions', ours, peer, 25);
		printSpeed('Skinning one pose: getVertices', precise, peer);
	},
	async build() {
		await printBuild('build, skins rebound', { skins: 4 }, 7, 1.25, 1.5);
		await printBuild('build, bind conflict fitted and measured', { skins: 4, conflict: 0.05 }, 3);
		await printBuild('build, small model', MANNEQUIN, 11, 0.6);
	},
	limit: () => printBuild('build --limit 2, every vertex trimmed', HEAVY, 5, 1.25, undefined, ['--limit', '2']),
	conflict: () => printBuild('build with morph targets, bind conflict', { ...HEAVY, conflict: 0.05 }, 5, 1.25),
	exact: () => printBuild('build with morph targets, exact', HEAVY, 5, 0.8),
	async import() {
		printShare(
			'Importing the library: CPU time',
			time,
			...(await measureImports('gltf-rig', '@gltf-transform/extensions')),
			3,
		);
	},
	async split() {
		const crowd = (figures) => ({ vertices: 200 * figures, skins: 2, joints: 8, figures });
		const { before, after, ...growth } = await measureGrowth(crowd(50), crowd(500), ['split']);
		printShare('split of ten times the characters: time', time, after.seconds, before.seconds, 12, growth.time);
	},
	async wardrobe() {
		for (const [size, vertices] of [
			['large', 500_000],
			['small', 0],
		]) {
			const { ours, peer } = await measureWardrobe({ outfits: 200, vertices, sample: 20 });
			printSpeed(`wardrobe, 200 ${size} outfits`, ours, peer, 5);
		}
	},
	async growth() {
		for (const [name, small] of Object.entries(GROWING)) {
			const large = { ...small, [name]: small[name] * 10 };
			if (name === 'figures') large.vertices *= 10;
			const { before, after, ...growth } = await measureGrowth(small, large);
			printShare(`Ten times the ${name}: time`, time, after.seconds, before.seconds, 12, growth.time);
			printShare(`Ten times the ${name}: memory`, memory, after.megabytes, before.megabytes, 12, growth.memory);
		}
	},
};

/** These need RIG_CORPUS. */
const REAL_PARTS = {
	async 'real-sort'() {
		for (const name of REAL) {
			const { ours, peer } = await measureSorting(await readLarge(name, HEAVY.vertices));
			printSpeed(`sortWeights, ${name} subdivided`, ours, peer, 40);
		}
	},
	async 'real-build'() {
		for (const name of REAL) {
			const large = await readLarge(name, HEAVY.vertices);
			await printBuild(`build, ${name} subdivided`, large, 5, 0.8);
			await printBuild(`build --limit 2, ${name} subdivided`, large, 5, 1.25, undefined, ['--limit', '2']);
		}
	},
	async retarget() {
		const seconds = await measureRetarget(await readLong('Mannequiny', 'run', 10_000), pathOf('Mesh2Motion'));
		print('retarget, 10,000 keys', time(seconds), '', '', 'at most 2 s', seconds > 2);
	},
	async commands() {
		for await (const { work, ours, peer, small, growth } of measureEachCommand()) {
			if (peer) printShare(`${work}: beside ${peer.name}`, time, ours, peer.seconds);
			printShare(`${work}: beside a tenth of them`, time, ours, small, 12, growth);
		}
	},
};

const parts = { ...PARTS, ...(process.env.RIG_CORPUS && REAL_PARTS) };
const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
if (!wanted.every((name) => Object.hasOwn(parts, name))) {
	console.error(
		`The parts are ${Object.keys(PARTS).join(', ')}; with RIG_CORPUS, also ${Object.keys(REAL_PARTS).join(', ')}.`,
	);
	process.exit(2);
}
if (!process.env.RIG_CORPUS) console.log('RIG_CORPUS is not set, so real characters are left out.');
console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}\n`);
console.log('| Work | Ours | Peer | Ratio | Target |\n|---|---|---|---|---|');
for (const name of wanted) await parts[name]();
