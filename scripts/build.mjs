// Builds dist, unless it is already what the sources give. Installing, packing and every test tier ask for a build.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';

const INPUTS = ['extensions/**', 'transforms/**', 'src/**', 'scripts/*.mjs', 'tsconfig*.json', 'package*.json'];
const OUTPUTS = ['dist/**'];
const STAMP = '.build-stamp';

/** A hash of the files' names and contents. Their times would miss a removed file, or an older one put back. */
function digestOf(patterns) {
	const hash = createHash('sha256');
	for (const path of globSync(patterns, { dot: true }).sort()) {
		const bytes = readFileSync(path);
		hash.update(`${path}\0${bytes.length}\0`).update(bytes);
	}
	return hash.digest('hex');
}

async function build() {
	// Starts from an empty dist, so that a removed source file is never packed.
	rmSync('dist', { recursive: true, force: true });
	const { status } = spawnSync('tsc', { stdio: 'inherit', shell: true });
	if (status !== 0) process.exit(status ?? 1);
	await import('./build-fbx.mjs');
	await import('./build-cli.mjs');
	await import('./build-draco.mjs');
	await import('./build-three.mjs');
	await import('./build-viewer.mjs');
	await import('./build-catalog.mjs');
}

// The kernels are compiled into a source file, so they come before the sources are hashed.
await import('./build-kernels.mjs');

// Taken before the build, so that a file saved while it runs is built the next time.
const inputs = digestOf(INPUTS);
const stamp = () => `${inputs} ${digestOf(OUTPUTS)}\n`;

if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== stamp()) {
	rmSync(STAMP, { force: true });
	await build();
	writeFileSync(STAMP, stamp());
}
