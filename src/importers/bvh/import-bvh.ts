// A BVH file becomes a skeleton that rests at its offsets, and one clip with a key for each frame.
import { type Accessor, Document, type Node, type Skin } from '@gltf-transform/core';
import { logDiagnostic, note, warn } from '../../../extensions/diagnostics/diagnostic.js';
import { option, phrase, step } from '../../../extensions/diagnostics/phrase.js';
import { inFile } from '../../../extensions/diagnostics/rig-error.js';
import { Warnings } from '../../../extensions/diagnostics/warnings.js';
import { NamePool } from '../../../extensions/util/text.js';
import { assignTask, taskOf } from '../../../transforms/base/task.js';
import { setFileOf } from '../../../transforms/base/transform.js';
import type { Work } from '../../../transforms/base/work.js';
import { inStage } from '../../../transforms/base/work.js';
import { addTrack, createTimes } from '../../../transforms/edit/channels.js';
import { checkTextSize, decodeText } from '../../codec/text.js';
import type { Imported, ImportSource } from '../importer.js';
import { type Figure, measureFigure } from './figure.js';
import { type Channel, type Joint, readHierarchy } from './hierarchy.js';
import { addsPositions, type BvhFile, channelsOf, rotationKeys, vectorKeys } from './keys.js';
import { readMotion } from './motion.js';
import type { BvhOptions, UpAxis } from './options.js';
import { guessUnit } from './unit.js';
import { guessUpAxes, turnUpright, type UpAxes } from './up-axis.js';
import { Words } from './words.js';

const UNNAMED = 'model';

export async function importBvh(source: ImportSource, options: BvhOptions = {}): Promise<Imported> {
	const document = assignTask(new Document().setLogger(source.logger), source.task);
	if (source.name !== undefined) setFileOf(document, source.name);
	try {
		const bytes = await source.content.readWhole(checkTextSize);
		const warnings = new Warnings();
		const words = new Words(decodeText(bytes).text);
		const hierarchy = readHierarchy(words);
		const file = {
			...hierarchy,
			...(await taskOf(document).run(inStage('parsing', readMotion(words, hierarchy.width, warnings)))),
		};
		for (const diagnostic of warnings.list(source.name)) logDiagnostic(document, diagnostic);

		const nodes = createSkeleton(document, file.joints);
		const figure = measureFigure(document);
		const scale = options.scale ?? takeUnit(document, figure, source);
		for (const node of nodes) {
			const [x, y, z] = node.getTranslation();
			node.setTranslation([x * scale, y * scale, z * scale]);
		}
		const adds = options.positions ? options.positions === 'add' : takePositions(document, file, source);
		if (file.frames > 0)
			await taskOf(document).run(
				inStage('making clips', createClip(document, source.stem || UNNAMED, file, nodes, { adds, scale })),
			);
		standUp(document, guessUpAxes(document, figure.humanoid, figure.leg * scale), options.up, source);
		return { document, byteLength: bytes.length };
	} catch (error) {
		throw inFile(error, source.name);
	}
}

/** A skin that no mesh uses is what makes bones of nodes, to three.js and Blender. Each root gets one. */
function createSkeleton(document: Document, joints: readonly Joint[]): Node[] {
	const scene = document.createScene();
	document.getRoot().setDefaultScene(scene);
	const pool = new NamePool(joints.map(({ name }) => name));
	const nodes: Node[] = [];
	let skin: Skin | undefined;
	for (const { name, isEnd, parent, offset = [0, 0, 0] } of joints) {
		const node = document.createNode(isEnd ? pool.claim(`${joints[parent].name}_end`) : name);
		(nodes[parent] ?? scene).addChild(node.setTranslation([offset[0], offset[1], offset[2]]));
		if (parent < 0) skin = document.createSkin().setSkeleton(node);
		skin?.addJoint(node);
		nodes.push(node);
	}
	return nodes;
}

function takeUnit(document: Document, figure: Figure, { name: file }: ImportSource): number {
	const { name, metres, part, length } = guessUnit(figure);
	const finding = `lengths are assumed to be in ${name}, which makes the ${part} ${Number(length.toPrecision(3))} m long.`;
	const text = phrase`${finding} For another unit, run ${step('readBvh')} with ${option('scale')}, which is now ${metres}.`;
	note(document, 'BVH_UNIT_ASSUMED', text, { file });
	return metres;
}

function takePositions(document: Document, bvh: BvhFile, { name: file }: ImportSource): boolean {
	if (!addsPositions(bvh)) return false;
	const finding = 'the position channels start near zero, so they are added to the offsets.';
	const text = phrase`${finding} To undo that, run ${step('readBvh')} with ${option('positions', 'replace')}.`;
	note(document, 'BVH_POSITIONS_ADDED', text, { file });
	return true;
}

function standUp(document: Document, guess: UpAxes, given: UpAxis | undefined, { name: file }: ImportSource): void {
	const frames = given ?? guess.frames;
	const rest = guess.rest ?? frames;
	if (rest === 'z' || frames === 'z') turnUpright(document, rest, frames);
	if (given) return;
	const other = frames === 'y' ? 'z' : 'y';
	const advice = phrase`If it is ${other.toUpperCase()}, run ${step('readBvh')} with ${option('up', other)}.`;
	if (guess.isUncertain) {
		const finding = `${frames.toUpperCase()} is assumed to be up, as in the offsets, but the body is then lying down in every frame.`;
		warn(document, 'UP_AXIS_ASSUMED', phrase`${finding} ${advice}`, { file });
	} else if (frames === 'z')
		note(document, 'BVH_AXES_TURNED', phrase`Z is assumed to be up, and is rotated to Y. ${advice}`, { file });
}

function* createClip(
	document: Document,
	name: string,
	file: BvhFile,
	nodes: readonly Node[],
	lengths: { adds: boolean; scale: number },
): Work {
	const { frames, frameTime, joints } = file;
	const clip = document.createAnimation(name);
	const times = Float32Array.from({ length: frames }, (_, frame) => frame && frame * frameTime);
	const inputs: { all?: Accessor; ends?: Accessor } = {};
	const add = (node: Node, path: Channel['path'], keys: Float32Array) => {
		const size = keys.length / frames;
		// A track that never changes keeps its first and last key, so that it still holds its joint and the clip's length.
		const isStill = frames > 2 && keys.every((value, at) => value === keys[at % size]);
		const kind = isStill ? 'ends' : 'all';
		inputs[kind] ??= createTimes(document, isStill ? [0, times[frames - 1]] : times);
		addTrack(document, clip, { node, path, times: inputs[kind], values: isStill ? keys.subarray(0, 2 * size) : keys });
	};
	for (const [index, joint] of joints.entries()) {
		yield index / joints.length;
		const [moves, turns, scales] = (['translation', 'rotation', 'scale'] as const).map((path) =>
			channelsOf(joint, path),
		);
		if (moves.length > 0) add(nodes[index], 'translation', vectorKeys(file, moves, joint.offset ?? [], lengths));
		if (turns.length > 0) add(nodes[index], 'rotation', rotationKeys(file, turns));
		if (scales.length > 0) add(nodes[index], 'scale', vectorKeys(file, scales, [1, 1, 1]));
	}
}
