// `optimize` beside gltfpack and glTF-Transform's own `optimize`: draw calls, gzipped bytes and the measured deviation,
// with textures left as they are. Needs a build, and RIG_CORPUS. It exits 1 if a target is missed.
//
//     node bench/optimize.mjs [NAME...]    The names are those of the first column, and `Speed`.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { checkRig, createIO, measureDeviation } from '../dist/src/index.js';
import { measureRenderCost } from '../dist/transforms/optimize/render-cost.js';
import { Oracle } from '../test/support/oracle.js';
import { comparePrograms, GLTF_RIG, GLTF_TRANSFORM, runProgram } from './measure.mjs';

const GLTFPACK = fileURLToPath(new URL('../node_modules/gltfpack/cli.js', import.meta.url));
const SABER = 'avatars/v2/saber-';
/** Several files are built into one outfit first. */
const MODELS = {
	RobotExpressive: ['skins/three-RobotExpressive/RobotExpressive.glb'],
	'Saber, dressed': [
		`${SABER}body-mixamo-animations/saber-body-animations.gltf`,
		`${SABER}dress-mixamo/saber-dress.gltf`,
		`${SABER}lily-hair-sub-skeleton/saber-lily-hair-sub-skeleton.gltf`,
	],
	'Saber, first dialect': [
		'avatars/v1/saber-body-walk/saber-body-walk.gltf',
		'avatars/v1/saber-maid-dress/saber-maid-dress.gltf',
	],
	'Patrick, dressed': [
		'avatars/v1/patrick_no_shirt/patrick-no-shirt.gltf',
		'avatars/v1/gltf_shirt_glavatar_fix/gltf_shirt.gltf',
	],
	Rigify: ['humanoids/quaternius-UAL-rigify/AnimationLibrary_Godot_Standard.gltf'],
	Mannequiny: ['humanoids/gdquest-mannequiny/mannequiny-0.3.0.glb'],
	Mesh2Motion: ['humanoids/mesh2motion-unreal-names/m2m-sample-rig.glb'],
	'Mesh2Motion, no clips': ['humanoids/mesh2motion-unreal-names/human-male.glb'],
	KayKit: ['fbx/real-kaykit/KayKit_Animated_Character.fbx'],
	Phoenix: ['skins/sketchfab-phoenix/bird.glb'],
	Fox: ['skins/khronos-Fox/Fox.glb'],
	CesiumMan: ['skins/khronos-CesiumMan/CesiumMan.glb'],
	Greenman: ['skins/raylib-greenman/greenman.glb'],
};
const MOST_WITH_ATLAS = { RobotExpressive: 1, 'Saber, dressed': 2 };
const TOOLS = {
	ours: (input, output) => [GLTF_RIG, 'optimize', input, '-o', output],
	gltfpack: (input, output) => [GLTFPACK, '-i', input, '-o', output, '-cc', '-af', '0'],
	'glTF-Transform': (input, output) => [GLTF_TRANSFORM, 'optimize', input, output, '--texture-compress', 'false'],
};
const LARGE = { triangles: 20_000, clips: 50, seconds: 10, megabytes: 500 };

const io = await createIO({ logger: { debug() {}, info() {}, warn() {}, error: console.error } });
const folder = mkdtempSync(join(tmpdir(), 'gltf-rig-bench-'));
const [input, output] = ['in.glb', 'out.glb'].map((name) => join(folder, name));
const misses = [];

function prepare(files) {
	const paths = files.map((file) => join(process.env.RIG_CORPUS, file));
	runProgram(GLTF_RIG, paths.length > 1 ? 'build' : 'convert', ...paths, '-o', input);
}

async function weigh(original, command) {
	runProgram(...command);
	const document = await io.read(output);
	const { drawCalls } = measureRenderCost(document);
	return {
		drawCalls,
		bytes: gzipSync(readFileSync(output)).length,
		error: measureDeviation(original, document).maxRelative,
	};
}

/** Valid, strict, and with all its clips playing in three.js. */
async function isSound(original) {
	const oracle = await Oracle.load(readFileSync(output));
	const plays = ({ duration }, clip) =>
		oracle
			.pose({ clip, time: duration / 2 })
			.deformPacked()
			.every(({ positions }) => positions.every(Number.isFinite));
	const hasClips = oracle.clips.length === original.getRoot().listAnimations().length;
	return hasClips && oracle.clips.every(plays) && (await checkRig(output, { strict: true })).errors === 0;
}

async function compare(name) {
	prepare(MODELS[name]);
	const original = await io.read(input);
	const ours = await weigh(original, TOOLS.ours(input, output));
	if (!(await isSound(original)) || ours.error > 5e-4) misses.push(`${name} is unsound, or moves too far`);
	const atlas = await weigh(original, [...TOOLS.ours(input, output), '--atlas']);
	if (atlas.drawCalls > (MOST_WITH_ATLAS[name] ?? Infinity)) misses.push(`${name} has ${atlas.drawCalls} draw calls`);
	const peers = [
		await weigh(original, TOOLS.gltfpack(input, output)),
		await weigh(original, TOOLS['glTF-Transform'](input, output)),
	];
	if (peers.some(({ bytes }) => bytes < ours.bytes)) misses.push(`${name} is larger than a peer's`);
	const all = [ours, ...peers];
	return {
		'draw calls': all.map(({ drawCalls }) => drawCalls).join(' / '),
		'with --atlas': atlas.drawCalls,
		'gzipped kB': all.map(({ bytes }) => (bytes / 1000).toFixed(1)).join(' / '),
		deviation: all.map(({ error }) => error.toExponential(1)).join(' / '),
	};
}

/** The Rigify library, with more of its own meshes and clips. */
async function makeLarge() {
	prepare(MODELS.Rigify);
	const document = await io.read(input);
	const [[mesh], clips] = [document.getRoot().listMeshes(), document.getRoot().listAnimations()];
	const primitives = mesh.listPrimitives().sort((a, b) => b.getIndices().getCount() - a.getIndices().getCount());
	for (let copy = 0; measureRenderCost(document).triangles < LARGE.triangles; copy++) {
		const positions = primitives[0].getAttribute('POSITION').clone();
		positions.setArray(positions.getArray().map((value) => value * (1.01 + copy / 100)));
		mesh.addPrimitive(primitives[0].clone().setAttribute('POSITION', positions));
	}
	for (let copy = 0; clips.length + copy < LARGE.clips; copy++) clips[copy].clone().setName(`Copy ${copy}`);
	await io.write(input, document);
	return measureRenderCost(document).triangles;
}

async function time() {
	const triangles = await makeLarge();
	const results = await comparePrograms(3, ...Object.values(TOOLS).map((command) => command(input, output)));
	console.log(`${triangles} triangles, ${LARGE.clips} clips:`);
	const round = ({ seconds, megabytes }) => ({ seconds: seconds.toFixed(1), megabytes: megabytes.toFixed(0) });
	console.table(Object.fromEntries(Object.keys(TOOLS).map((tool, index) => [tool, round(results[index])])));
	if (results[0].seconds > LARGE.seconds || results[0].megabytes > LARGE.megabytes)
		misses.push('too slow, or too large');
}

try {
	const wanted = process.argv.length > 2 ? process.argv.slice(2) : [...Object.keys(MODELS), 'Speed'];
	const rows = {};
	for (const name of wanted.filter((each) => each !== 'Speed')) rows[name] = await compare(name);
	console.log(Object.keys(TOOLS).join(' / '));
	console.table(rows);
	if (wanted.includes('Speed')) await time();
} finally {
	rmSync(folder, { recursive: true });
}
for (const miss of misses) console.error(`Missed: ${miss}.`);
process.exitCode = Math.min(1, misses.length);
