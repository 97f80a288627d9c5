// Most of a small job's time goes into loading code, so this holds how much a plain `build` loads.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';

const PACKAGE = /.*node_modules\/((?:@[^/]+\/)?[^/]+)/;
let own;
let packages;

beforeAll(() => {
	const folder = mkdtempSync(join(tmpdir(), 'gltf-rig-'));
	const build = ['dist/src/cli/bin.js', 'build', 'fixtures/mannequin.glb', '-o', join(folder, 'out.glb')];
	const printed = execFileSync(process.execPath, ['--import', './test/support/list-loaded.mjs', ...build]);
	const scripts = JSON.parse(String(printed).trimEnd().split('\n').at(-1));
	own = scripts.filter(({ url }) => url.includes('/dist/') && !PACKAGE.test(url));
	packages = new Set(scripts.flatMap(({ url }) => PACKAGE.exec(url)?.[1] ?? []));
	return () => rmSync(folder, { recursive: true });
});

it('loads little of its own code, in few files', () => {
	expect(own.length).toBeLessThanOrEqual(25);
	expect(own.reduce((sum, { length }) => sum + length, 0)).toBeLessThan(1_150_000);
});

it('loads no step that it does not run', () => {
	const code = own.map(({ url }) => readFileSync(new URL(url), 'utf8')).join('\n');
	const steps = ['buildRigInPlace', 'optimizeRigInPlace', 'retarget', 'pruneJoints', 'splitAvatar', 'mirrorClips'];
	expect(steps.filter((name) => code.includes(`function ${name}(`))).toEqual(['buildRigInPlace']);
});

it('loads no heavy package', () => {
	expect([...packages].sort()).toEqual([
		'@gltf-transform/core',
		'@gltf-transform/extensions',
		'commander',
		'fastest-levenshtein',
		'gl-matrix',
		'jsonc-parser',
		'ktx-parse',
		'property-graph',
		'valibot',
	]);
});
