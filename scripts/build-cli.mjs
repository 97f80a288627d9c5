// Bundles what Node runs: finding and loading some hundreds of modules took longer than a small job does.
// Packages stay outside, and what the source imports on demand is still loaded on demand.
import { chmodSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { build } from 'esbuild';
import { errorModuleAt } from './error-modules.mjs';

const BUNDLING = {
	bundle: true,
	splitting: true,
	packages: 'external',
	platform: 'node',
	format: 'esm',
	target: 'node20',
	plugins: [
		{
			name: 'one-copy-of-babylon',
			setup(bundler) {
				// The path leads from dist/chunks, and from dist/node.
				const bundled = { path: '../src/importers/fbx/babylon.js', external: true };
				bundler.onResolve({ filter: /\/babylon\.js$/ }, () => bundled);
			},
		},
	],
	logLevel: 'warning',
	// The import in `keepTogether` is there to group modules, and is meant to be left out of the code.
	logOverride: { 'ignored-bare-import': 'silent' },
};

/**
 * esbuild makes a chunk for each set of entries that share a module, and every `import()` is an entry. So the steps
 * that load on demand would cut what is always loaded into a hundred files. With this, each of them imports all of
 * `core`, which has been loaded by then, and `core` stays in one piece.
 */
function keepTogether(core) {
	return {
		name: 'keep-together',
		setup(bundler) {
			const namespace = 'on-demand';
			bundler.onResolve({ filter: /^\./ }, ({ kind, resolveDir, path }) => {
				if (kind !== 'dynamic-import') return null;
				return { namespace, path: relative('.', resolve(resolveDir, path)).replaceAll(sep, '/') };
			});
			bundler.onLoad({ filter: /./, namespace }, ({ path }) => ({
				contents: `import './${core}'; export * from './${path}';`,
				resolveDir: resolve('.'),
			}));
		},
	};
}

// The programs replace their modules.
await build({
	...BUNDLING,
	entryPoints: ['src/cli/bin.ts', 'src/batch/worker.ts', 'src/viewer/server/tryouts/worker.ts'],
	outbase: '.',
	outdir: 'dist',
	chunkNames: 'chunks/[name]-[hash]',
	plugins: [...BUNDLING.plugins, keepTogether('src/jobs/run-job.ts')],
});
chmodSync('dist/src/cli/bin.js', 0o755);

// The library keeps its modules, for bundlers. Its entries are bundled together, so that they share each class.
await build({
	...BUNDLING,
	entryPoints: ['src/index.ts', 'src/web.ts', 'src/config.ts'],
	outdir: 'dist/node',
	keepNames: true,
	plugins: [
		...BUNDLING.plugins,
		keepTogether('src/shared-exports.ts'),
		{
			name: 'one-class-of-errors',
			setup(bundler) {
				bundler.onResolve({ filter: /^\./ }, ({ resolveDir, path }) => {
					const place = errorModuleAt(resolve(resolveDir, path));
					return place ? { path: `../${place}`, external: true } : null;
				});
			},
		},
	],
});
