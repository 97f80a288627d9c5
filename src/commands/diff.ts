import { printable } from '../../extensions/util/text.js';
import { aNumber } from '../../transforms/base/options.js';
import { EXACT, measureDeviationAsync } from '../../transforms/measure/deviation.js';
import { isWithin } from '../../transforms/measure/verdict.js';
import { printableJson } from '../messages/messages.js';
import type { Command } from './command.js';
import { describeDeviation, describeVerdict } from './describe-deviation.js';
import { numberFlag } from './flags.js';
import { JSON_OUTPUT } from './shared-flags.js';

const TOLERANCE = numberFlag(
	'tolerance',
	'X',
	"The largest distance allowed, as a fraction of the model's size. Default: 1e-5.",
	aNumber({ least: 0 }),
);

export const diff: Command = {
	name: 'diff',
	summary: "Measure how far B's vertices are from A's, and exit with 1 if too far",
	description:
		'Compares the deformed meshes: at rest, through every clip, with each morph target alone, and in repeatable random poses ' +
		'where the clips show no difference. It measures by vertex where vertices correspond, and otherwise between the ' +
		'surfaces. Where neither model has a mesh, it compares the motion of the nodes. A mesh that one model lacks or ' +
		'hides, a clip that B lacks, and reversed triangles or normals fail at any tolerance. Materials, textures, ' +
		'UVs, cameras and lights are not compared.',
	examples: ['before.glb after.glb', 'hero.glb mobile.glb --tolerance 0.01 --json'],
	inputs: [
		{ name: 'a', description: 'The reference model' },
		{ name: 'b', description: 'The model to compare with it' },
	],
	flags: [TOLERANCE, JSON_OUTPUT],
	async answer({ inputs: [a, b], io, get }) {
		const deviation = await measureDeviationAsync(await io.read(a), await io.read(b));
		const tolerance = get(TOLERANCE) ?? EXACT;
		const ok = isWithin(deviation, tolerance);
		const exitCode = ok ? 0 : 1;
		if (get(JSON_OUTPUT)) return { exitCode, lines: [printableJson({ ok, tolerance, ...deviation })] };
		const verdict = describeVerdict(deviation, tolerance);
		return { exitCode, lines: [...describeDeviation(deviation), verdict].map(printable) };
	},
};
