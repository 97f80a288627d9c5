import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { asArgument } from '../../../src/viewer/server/find-files.js';
import { commandLine, withPosing } from '../../../src/viewer/shared/steps.js';
import { scratch } from '../../support/harness.js';
import { SEEDED } from '../../support/rigs.js';

const stepOf = (inputs, options = {}) => ({ command: 'build', inputs, options, output: 'out.glb' });

it('quotes any names so that a shell hands them on unchanged', () => {
	const name = fc.string({ unit: fc.constantFrom(...' \t\n\'"\\$`!#~*?[]{}()<>|&;=,-%aé骨'), maxLength: 8 });
	const cwd = scratch()();
	const property = fc.property(fc.array(name, { minLength: 20, maxLength: 40 }), (names) => {
		const line = commandLine([stepOf(names)], 'posix');
		const printed = execFileSync('bash', ['-c', `gltf-rig() { printf '%s\\0' "$@"; }\n${line}`], { cwd });
		expect(String(printed).split('\0')).toEqual(['build', ...names, '-o', 'out.glb', '']);
	});
	fc.assert(property, { ...SEEDED, numRuns: 15 });
});

it('quotes for PowerShell, where a comma makes a list', () => {
	const steps = withPosing([stepOf(['art\\body.glb', "it's $x ’.glb"], { bake: false })], {
		morphs: [['Big nose', 0.5]],
		values: [['Arm.Bend', -30]],
		aims: [['Dish', [1, -2, 3]]],
	});
	expect(commandLine(steps, 'powershell')).toBe(
		"gltf-rig build art\\body.glb 'it''s $x ’’.glb' --no-bake --morph 'Big nose=0.5' --set Arm.Bend=-30 --aim 'Dish=1,-2,3' -o out.glb",
	);
});

it('keeps a file name from being read as an option', () => {
	expect(['-o.glb', 'a-o.glb'].map(asArgument)).toEqual(['./-o.glb', 'a-o.glb']);
});

it('spells a switch, a list of shares and a repeated flag, and gives a check no output', () => {
	const steps = [
		{ ...stepOf(['in.glb'], { atlas: true, lods: [0.5, 0.25] }), command: 'optimize' },
		{ command: 'check', inputs: ['out.glb'], options: { fit: true, body: ['Body', 'Left eye'] } },
	];
	expect(commandLine(steps, 'posix').split(' &&\n')).toEqual([
		'gltf-rig optimize in.glb --atlas --lods 0.5,0.25 -o out.glb',
		"gltf-rig check out.glb --fit --body Body --body 'Left eye'",
	]);
});
