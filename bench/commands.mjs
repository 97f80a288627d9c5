// Whole commands, each in a process of its own.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Document, NodeIO } from '@gltf-transform/core';
import { makeFigure } from './figure.mjs';
import { comparePrograms, GLTF_RIG, GLTF_TRANSFORM, inTurns, median } from './measure.mjs';

/** `measure` gets a path for its output, and the paths of the figures. Each is a document, or a figure's options. */
async function withFigures(figures, measure) {
	const folder = mkdtempSync(join(tmpdir(), 'gltf-rig-bench-'));
	try {
		const paths = figures.map((_, index) => join(folder, `${index}.glb`));
		for (const [index, figure] of figures.entries())
			await new NodeIO().write(paths[index], figure instanceof Document ? figure : makeFigure(figure));
		return await measure(join(folder, 'out.glb'), paths);
	} finally {
		rmSync(folder, { recursive: true });
	}
}

/** `build` beside `gltf-transform copy`, of a file, a document or a figure with these options. */
export function measureBuild(model, rounds, flags = []) {
	const isFile = typeof model === 'string';
	return withFigures(isFile ? [] : [model], async (output, [input = model]) => {
		const commands = [
			[GLTF_RIG, 'build', input, ...flags, '-o', output],
			[GLTF_TRANSFORM, 'copy', input, output],
		];
		const [ours, peer] = await comparePrograms(rounds, ...commands);
		return { ours, peer };
	});
}

/**
 * How many times the time and the memory grow from one figure to a larger. What a run takes on a figure of almost
 * nothing is taken off both, since start-up would hide any growth. The weight limit has every step measure.
 */
export function measureGrowth(small, large, [name, ...flags] = ['build', '--limit', '3']) {
	return withFigures([{ vertices: 100, joints: 4, skins: 2 }, small, large], async (output, inputs) => {
		const commands = inputs.map((input) => [GLTF_RIG, name, input, ...flags, '-o', output]);
		const [idle, before, after] = await comparePrograms(3, ...commands);
		const growth = (key) => (after[key] - idle[key]) / (before[key] - idle[key]);
		return { time: growth('seconds'), memory: growth('megabytes'), before, after };
	});
}

/** `retarget` of a document's clips onto a file, in seconds. */
export function measureRetarget(source, target) {
	return withFigures([source], async (output, [input]) => {
		const [{ seconds }] = await comparePrograms(5, [GLTF_RIG, 'retarget', input, target, '-o', output]);
		return seconds;
	});
}

/** The CPU seconds of a process that only imports a package, for each of them. Node's start-up is in all alike. */
export async function measureImports(...packages) {
	const importing = (name) => () => {
		const code = `await import('${name}');
			const { user, system } = process.cpuUsage();
			console.log((user + system) / 1e6);`;
		return Number(
			execFileSync(process.execPath, ['--input-type=module', '-e', code], { cwd: new URL('..', import.meta.url) }),
		);
	};
	return (await inTurns(11, ...packages.map(importing))).map(median);
}
