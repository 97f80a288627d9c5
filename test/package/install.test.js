// Installs the package as a user would, so it needs the npm registry.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { expect, it } from 'vitest';
import { useBrowser } from '../support/browser.js';
import { expectStrict, fixture, jsonOf, ROOT, runOk, save } from '../support/harness.js';
import { installedProject } from '../support/installed.js';
import { exec, install } from '../support/programs.js';
import { spawnViewer } from '../support/viewer.js';

const visit = useBrowser();
const FILES = ['mannequin', 'coat', 'hat', 'ponytail'].map(fixture);

const CHAIN = `import sharp from 'sharp';
import { createIO, mergeAvatar, sortWeights, strictSkins } from 'gltf-rig';
const io = await createIO();
const [avatar, ...contents] = await Promise.all(${JSON.stringify(FILES)}.map((file) => io.read(file)));
await avatar.transform(mergeAvatar({ contents, encoder: sharp }), strictSkins(), sortWeights());
await io.write('chain.glb', avatar);
`;

/** npm clones the last commit and builds it there. It takes the tarball's place, whose dependencies it shares. */
async function installFromGit() {
	const path = installedProject();
	// npm would write its list of what is installed into the file that all projects share.
	for (const name of ['gltf-rig', '.package-lock.json']) rmSync(path('node_modules', name), { recursive: true });
	await install(path(), `git+file://${ROOT}`);
	const { packages } = JSON.parse(readFileSync(path('package-lock.json'), 'utf8'));
	expect(packages['node_modules/gltf-rig'].resolved).toMatch(/^git\+file:/);
	return path;
}

it.each([
	['a tarball', installedProject],
	['a git URL', installFromGit],
])(
	'from %s, the command, the plugin and a typed import all run the main job, and the viewer opens',
	async (_, makeProject) => {
		const path = await makeProject();
		const project = path();
		save(join(project, 'rig.config.mjs'), "export { default } from 'gltf-rig/config';");
		for (const name of ['chain.mjs', 'chain.ts']) save(join(project, name), CHAIN);

		await exec(project, 'npx', 'gltf-rig', 'build', FILES, '-o', 'command.glb');
		await exec(project, 'npx', 'gltf-transform', 'rig-build', FILES, 'plugin.glb', '--config', 'rig.config.mjs');
		await exec(project, 'node', 'chain.mjs');
		await exec(
			project,
			join(ROOT, 'node_modules/.bin/tsc'),
			'--noEmit',
			'--strict',
			'--skipLibCheck',
			'--module',
			'nodenext',
			'--target',
			'es2023',
			'chain.ts',
		);
		const [command, ...others] = ['command', 'plugin', 'chain'].map((name) =>
			readFileSync(join(project, `${name}.glb`)),
		);
		expectStrict(jsonOf(command));
		expect(others.map((other) => other.equals(command))).toEqual([true, true]);

		await exec(project, 'npx', 'gltf-rig', 'blender-addon', '-o', 'installed.zip');
		await runOk('blender-addon', '-o', path('here.zip'));
		const [installed, here] = ['installed.zip', 'here.zip'].map((name) =>
			Object.keys(unzipSync(readFileSync(path(name)))),
		);
		expect(installed).toEqual(here);

		expect(['three', '@dimforge', 'esbuild'].filter((name) => existsSync(join(project, 'node_modules', name)))).toEqual(
			[],
		);
		const { address } = await spawnViewer(join(project, 'node_modules/.bin/gltf-rig'), [...FILES, '--no-open'], {
			cwd: project,
		});
		const viewer = await visit({ address, isOpen: true });
		expect((await viewer.picture()).where((r, g, b) => b > r + 50 && g > r + 20).count).toBeGreaterThan(3000);
		expect((await viewer.export()).glb.equals(command)).toBe(true);
		const licences = await (await fetch(`${address}licences.txt`)).text();
		for (const name of [
			'three',
			'@dimforge/rapier3d-compat',
			'@pixiv/three-vrm-materials-mtoon',
			'Basis Universal',
			'@gltf-transform/core',
		])
			expect(licences).toContain(`${name} `);
	},
);
