// The gzipped bytes of clips, beside gltfpack's at the same measured error. Needs a build, and RIG_CORPUS.
//
// Only clips are compared. Each tool's channels are put on the original model, so that geometry adds no error, and the
// bytes are those of the clips' JSON and buffer views. It exits 1 if a geometric mean is over the target.
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { cloneDocument, copyToDocument } from '@gltf-transform/functions';
import { pack } from 'gltfpack';
import { MESHOPT, MeshoptWriter } from '../dist/extensions/compression/meshopt-writer.js';
import { createIO, measureDeviation } from '../dist/src/index.js';
import { finish } from '../dist/transforms/base/work.js';
import { compressClips } from '../dist/transforms/optimize/clips/compress-clips.js';
import { CHARACTERS } from './characters.mjs';

const TARGET = 0.9;
const SETTINGS = ['-af 0', '-af 0 -ar 14', '-af 30'];

const io = await createIO({ logger: { debug() {}, info() {}, warn() {}, error: console.error } });

/** Nodes and clips get names by which they are found again. */
async function readCharacter(path) {
	const document = await io.read(join(process.env.RIG_CORPUS, path));
	const root = document.getRoot();
	for (const list of [root.listNodes(), root.listAnimations()])
		for (const [index, each] of list.entries()) each.setName(String(index));
	return document;
}

async function packWithPeer(glb, setting) {
	let packed;
	const files = { read: () => glb, write: (_, bytes) => (packed = bytes.slice()) };
	await pack(['-i', 'in.glb', '-o', 'out.glb', '-cc', '-kn', ...setting.split(' ')], files);
	return packed;
}

async function packWithOurs(original, maxDeviation, size) {
	const document = cloneDocument(original);
	finish(compressClips(document, { maxDeviation, size }));
	document.createExtension(MeshoptWriter).setRequired(true);
	return io.writeBinary(document);
}

function countClipBytes(glb) {
	const file = Buffer.from(glb);
	const jsonEnd = 20 + file.readUInt32LE(12);
	const { animations, accessors, bufferViews } = JSON.parse(file.subarray(20, jsonEnd));
	const pick = (list, indices) => list.filter((_, index) => indices.has(index));
	const samplers = animations.flatMap((clip) => clip.samplers);
	const used = pick(accessors, new Set(samplers.flatMap(({ input, output }) => [input, output])));
	const views = pick(bufferViews, new Set(used.map(({ bufferView }) => bufferView)));
	const stored = views.map((view) => {
		const { byteOffset = 0, byteLength } = view.extensions?.[MESHOPT] ?? view;
		return file.subarray(jsonEnd + 8 + byteOffset).subarray(0, byteLength);
	});
	return gzipSync(Buffer.concat([Buffer.from(JSON.stringify([used, views, animations])), ...stored])).length;
}

async function measureClips(original, glb) {
	const [model, packed] = [cloneDocument(original), await io.readBinary(glb)];
	const [nodes, clips] = [model.getRoot().listNodes(), model.getRoot().listAnimations()];
	for (const part of clips.flatMap((clip) => [...clip.listChannels(), ...clip.listSamplers()])) part.dispose();
	for (const clip of packed.getRoot().listAnimations()) {
		const samplers = copyToDocument(model, packed, clip.listSamplers());
		for (const channel of clip.listChannels()) {
			// gltfpack moves a mesh, and so its weights, to an unnamed child.
			const target = channel.getTargetNode();
			const node = nodes[target.getName() || target.getParentNode().getName()];
			const sampler = samplers.get(channel.getSampler());
			const copy = model.createAnimationChannel().setTargetNode(node).setTargetPath(channel.getTargetPath());
			clips[clip.getName()].addSampler(sampler).addChannel(copy.setSampler(sampler));
		}
	}
	const { maxRelative, size } = measureDeviation(original, model);
	return { error: maxRelative, size, bytes: countClipBytes(glb) };
}

const models = await Promise.all(Object.values(CHARACTERS).map(readCharacter));
for (const setting of process.argv.length > 2 ? process.argv.slice(2) : SETTINGS) {
	const rows = {};
	let logarithms = 0;
	for (const [index, name] of Object.keys(CHARACTERS).entries()) {
		const original = models[index];
		const peer = await measureClips(original, await packWithPeer(await io.writeBinary(original), setting));
		const ours = await measureClips(original, await packWithOurs(original, peer.error, peer.size));
		if (ours.error > peer.error) throw new Error(`${name} moved by ${ours.error}, where ${peer.error} was allowed`);
		logarithms += Math.log(ours.bytes / peer.bytes);
		rows[name] = {
			'gltfpack error': peer.error.toExponential(1),
			'our error': ours.error.toExponential(1),
			'gltfpack bytes': peer.bytes,
			'our bytes': ours.bytes,
			ratio: (ours.bytes / peer.bytes).toFixed(2),
		};
	}
	const mean = Math.exp(logarithms / models.length);
	console.table(rows);
	console.log(`Beside gltfpack -cc ${setting}, the geometric mean is ${mean.toFixed(3)}. The target is ${TARGET}.`);
	if (mean > TARGET) process.exitCode = 1;
}
