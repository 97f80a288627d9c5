// The error of simplifying, beside gltfpack's at as many triangles. Needs a build, and RIG_CORPUS.
//
// three.js poses each result through the clips. The error is the root mean square distance between it and the original,
// both ways, at points spread evenly by area. Neither tool rounds anything. It exits 1 if `-si` is ever the better.
import { join } from 'node:path';
import { pack } from 'gltfpack';
import { createIO } from '../dist/src/index.js';
import { finish } from '../dist/transforms/base/work.js';
import { Bounds } from '../dist/transforms/math/bounds.js';
import { ElementTree } from '../dist/transforms/math/element-tree.js';
import { samplePoints } from '../dist/transforms/math/spread.js';
import { Simplifier } from '../dist/transforms/optimize/simplify/simplifier.js';
import { Surface } from '../dist/transforms/optimize/simplify/surface.js';
import { RigSnapshot } from '../dist/transforms/rig/snapshot.js';
import { Oracle } from '../test/support/oracle.js';
import { CHARACTERS } from './characters.mjs';

const SHARES = [0.5, 0.25, 0.1];
/** The second lets gltfpack cross seams, move vertices and go further. */
const SETTINGS = ['-si', '-sp -sv -se 0.05 -si'];
const INSTANTS = 16;
const SAMPLES = 3000;

const io = await createIO({ logger: { debug() {}, info() {}, warn() {}, error: console.error } });

async function simplifyWithPeer(glb, setting, share) {
	let packed;
	const files = { read: () => glb, write: (_, bytes) => (packed = bytes.slice()) };
	const flags = `${setting} ${share} -noq -kn -af 0 -ar 16 -at 24 -as 24 -ac`;
	await pack(['-i', 'in.glb', '-o', 'out.glb', ...flags.split(' ')], files);
	return packed;
}

/** Without the step's own measurement, which would be most of the time. */
async function simplifyWithOurs(glb, triangles) {
	const document = await io.readBinary(glb);
	const model = new RigSnapshot(document);
	const simplifier = await Simplifier.create(document, new Surface(model, model.drawn));
	for (const [{ mesh, instance }, primitive] of finish(simplifier.simplify(triangles)).primitives)
		mesh.removePrimitive(instance.primitive).addPrimitive(primitive);
	return io.writeBinary(document);
}

/** The surface at instants spread over all clips. */
async function play(glb) {
	const oracle = await Oracle.load(glb);
	return Array.from({ length: INSTANTS }, (_, step) => {
		const clip = Math.floor(((step + 0.5) * oracle.clips.length) / INSTANTS);
		const meshes = oracle.pose({ clip, time: ((step * 0.618 + 0.3) % 1) * oracle.clips[clip].duration }).deformPacked();
		let first = 0;
		const corners = meshes.flatMap(({ object, positions }) => {
			const own = Array.from(object.geometry.index?.array ?? Array(positions.length / 3).keys(), (k) => first + k);
			first += positions.length / 3;
			return own;
		});
		return new ElementTree(
			Float64Array.from(meshes.flatMap(({ positions }) => [...positions])),
			Uint32Array.from(corners),
		);
	});
}

function rmsBetween(original, simplified) {
	let squares = 0;
	for (const [step, first] of original.entries()) {
		const both = [first, simplified[step]];
		for (const [side, { positions, corners }] of both.entries()) {
			const [points, other] = [samplePoints(positions, corners, SAMPLES), both[1 - side]];
			for (let at = 0; at < points.length; at += 3) squares += other.nearest(points, at, other.found) ** 2;
		}
	}
	return Math.sqrt(squares / (2 * INSTANTS * SAMPLES)) / new Bounds().add(original[0].positions).diagonal();
}

const trianglesOf = ([{ corners }]) => corners.length / 3;
const rows = [];
for (const [name, path] of Object.entries(CHARACTERS)) {
	const glb = await io.writeBinary(await io.read(join(process.env.RIG_CORPUS, path)));
	const original = await play(glb);
	for (const setting of SETTINGS) {
		const counts = new Set();
		for (const share of SHARES) {
			const peer = await play(await simplifyWithPeer(glb, setting, share));
			const triangles = trianglesOf(peer);
			// On flat-shaded models gltfpack stops early, or removes nothing.
			if (counts.has(triangles) || triangles > 0.9 * trianglesOf(original)) continue;
			counts.add(triangles);
			const ours = await play(await simplifyWithOurs(glb, triangles));
			const [ourError, peerError] = [ours, peer].map((each) => rmsBetween(original, each));
			const errors = { ours: ourError.toExponential(2), gltfpack: peerError.toExponential(2) };
			const ratio = Number((ourError / peerError).toFixed(2));
			rows.push({ name, setting, share, triangles, 'our triangles': trianglesOf(ours), ...errors, ratio });
		}
	}
}
console.table(rows);
for (const setting of SETTINGS) {
	const ratios = rows.filter((row) => row.setting === setting).map(({ ratio }) => ratio);
	const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
	console.log(`${setting}: geometric mean ${mean.toFixed(2)}, at worst ${Math.max(...ratios)}, of ${ratios.length}`);
	if (setting === SETTINGS[0] && Math.max(...ratios) > 1) process.exitCode = 1;
}
