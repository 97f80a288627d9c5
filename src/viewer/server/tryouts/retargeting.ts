import { indexOfEach } from '../../../../extensions/util/collections.js';
import { NO_ROTATION } from '../../../../transforms/math/rotation.js';
import { type BonePairs, pairBones } from '../../../../transforms/retarget/bone-pairs.js';
import { selectClips } from '../../../../transforms/rig/select-clips.js';
import { parseHumanoidMap } from '../../../codec/value-formats.js';
import { readTextFile } from '../../../io/files.js';
import type { Retargeted } from '../../shared/tryout.js';
import type { Inspection, Run } from './inspection.js';

const NO_PAIRS: BonePairs = {
	pairs: [],
	turn: [...NO_ROTATION],
	scale: 1,
	anchors: [
		[0, 0, 0],
		[0, 0, 0],
	],
};

/** The target with its new clips, its source, and which bone follows which. */
export async function inspectRetargeting({ step, io, output }: Run): Promise<Inspection<Retargeted>> {
	const [source, target] = [await io.read(step.inputs[0]), await io.read(step.inputs[1])];
	const { floor, boneMap: mapFile } = step.options;
	const boneMap = mapFile === undefined ? undefined : await readTextFile(mapFile, parseHumanoidMap);
	const { pairs, ...placement } = pairBones(source, target, { floor, boneMap }) ?? NO_PAIRS;
	const [theirs, ours] = [source, target].map((document) => indexOfEach(document.getRoot().listNodes()));
	const clips = source.getRoot().listAnimations();
	const details: Retargeted = {
		...placement,
		clips: selectClips(source, step.options.clips).map((clip) => clips.indexOf(clip)),
		pairs: pairs.map(({ target: node, sources, part }) => ({
			target: ours.get(node) as number,
			sources: sources.map((each) => theirs.get(each) as number),
			part,
		})),
	};
	return { details, shown: output as Uint8Array<ArrayBuffer>, beside: await io.writeBinary(source) };
}
