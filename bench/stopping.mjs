// The longest that each step keeps an abort waiting, and what watching costs: `npm run bench:stopping`.
// Times are the process's CPU time, so that other programs add nothing to them.
import { join } from 'node:path';
import * as rig from 'gltf-rig';
import sharp from 'sharp';
import { CHARACTERS } from './characters.mjs';
import { makeFigure } from './figure.mjs';

const { RIG_CORPUS } = process.env;
if (!RIG_CORPUS) throw new Error('Name the folder of sample models in RIG_CORPUS.');

const logger = { debug() {}, info() {}, warn() {}, error: console.error };
const io = await rig.createIO({ logger });
const inCorpus = (path) => join(RIG_CORPUS, CHARACTERS[path] ?? path);
const read = (path) => io.read(inCorpus(path));
const [DRESS, CAPTURE] = ['avatars/v2/saber-dress-mixamo/saber-dress.gltf', 'motion/cmu/cmu-13_26.bvh'];

/** Each of these prepares a call, and returns it. */
const transforming = (model, factory, options) => async () => {
	const [document, given] = [await model(), await options?.()];
	return (watching) => document.transform(factory({ ...given, ...watching }));
};
const reading = (reader, path) => async () => (watching) => reader(inCorpus(path), { logger, ...watching });
const [saber, rigify, mannequiny] = ['Saber', 'Rigify', 'Mannequiny'].map((name) => () => read(name));
const dressed = async () => (await saber()).transform(rig.buildRig({ contents: [await read(DRESS)], encoder: sharp }));
const large = async () => makeFigure({ vertices: 480_000, skins: 4, influences: 8, targets: 4 }).setLogger(logger);

const CALLS = {
	'`io.read`, Rigify': async () => (watching) => io.read(inCorpus('Rigify'), watching),
	'`readFbx`, Robot': reading(rig.readFbx, 'fbx/real-quaternius/Robot.fbx'),
	'`readCollada`, CesiumMan': reading(rig.readCollada, 'collada/khronos-CesiumMan/CesiumMan.dae'),
	'`readBvh`, a CMU capture': reading(rig.readBvh, CAPTURE),
	'`buildRig`, Saber and dress': transforming(saber, rig.buildRig, async () => ({
		contents: [await read(DRESS)],
		encoder: sharp,
		weights: { limit: 2 },
	})),
	'`buildRig`, 480,000 vertices': transforming(large, rig.buildRig, () => ({ weights: { limit: 2 } })),
	'`splitAvatar`, Saber dressed': async () => {
		const document = await dressed();
		return (watching) => rig.splitAvatar(document, { bodyIds: 'auto', encoder: sharp, ...watching });
	},
	'`fitGarment`, the dress': transforming(
		() => read(DRESS),
		rig.fitGarment,
		async () => ({ body: await saber(), weights: 'transfer', clearance: 0.003, encoder: sharp }),
	),
	'`pruneJoints`, Mannequiny': transforming(mannequiny, rig.pruneJoints, () => ({ maxJoints: 22 })),
	'`retarget`, the capture to Mannequiny': transforming(mannequiny, rig.retarget, async () => ({
		source: await read(CAPTURE),
		lockFeet: true,
	})),
	'`groundClips`, Rigify': transforming(rigify, rig.groundClips, () => ({ lockFeet: true })),
	'`optimizeRig`, Rigify': transforming(rigify, rig.optimizeRig),
	'`optimizeRig` with atlas and simplifying, Saber dressed': transforming(dressed, rig.optimizeRig, () => ({
		atlas: true,
		triangles: 6000,
		encoder: sharp,
	})),
	'`measureDeviationAsync`, Mannequiny simplified': async () => {
		const [a, b] = [await mannequiny(), await (await mannequiny()).transform(rig.optimizeRig({ triangles: 4000 }))];
		return (watching) => rig.measureDeviationAsync(a, b, watching);
	},
	'`checkRig` with `fit`, Saber dressed': async () => {
		const glb = await io.writeBinary(await dressed());
		return (watching) => rig.checkRig(glb, { fit: true, ...watching });
	},
};

function cpuTime() {
	const { user, system } = process.cpuUsage();
	return (user + system) / 1000;
}

/** A timer stands for whatever would abort. Other threads count too, so the wait is also held to the clock's. */
async function time(call, watching) {
	const start = cpuTime();
	let [last, lastOnClock, longest] = [start, performance.now(), 0];
	const tick = () => {
		const [now, nowOnClock] = [cpuTime(), performance.now()];
		longest = Math.max(longest, Math.min(now - last, nowOnClock - lastOnClock));
		[last, lastOnClock] = [now, nowOnClock];
	};
	const timer = setInterval(tick, 5);
	await call(watching).finally(() => clearInterval(timer));
	tick();
	return { total: last - start, longest };
}

console.log('| Call | Unwatched | With a signal | Longest wait |\n|---|--:|--:|--:|');
const wanted = Object.entries(CALLS).filter(([name]) => name.includes(process.argv[2] ?? ''));
for (const [name, prepare] of wanted) {
	const [plain, watched] = [[], []];
	for (let round = 0; round < 2; round++) {
		plain.push(await time(await prepare(), {}));
		watched.push(await time(await prepare(), { signal: new AbortController().signal }));
	}
	const least = (runs, figure) => (Math.min(...runs.map((run) => run[figure])) / 1000).toFixed(2);
	console.log(
		`| ${name} | ${least(plain, 'total')} s | ${least(watched, 'total')} s | ${least(watched, 'longest')} s |`,
	);
}
