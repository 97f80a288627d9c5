// Bundles a page for browsers, with the licence of every package that went into it.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

export const BANNER = '/* The licences of the bundled libraries are in licences.txt. */';

function noticeOf(folder) {
	const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
	const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
	if (files.length === 0) throw new Error(`${name} is bundled, and has no licence file to pass on.`);
	const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim());
	return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

/**
 * `options` are esbuild's. `ownFolders` are packages to credit beside those that it bundles, and `ownNotices` are whole
 * notices, for what is no package.
 */
export async function bundlePage({ external = [], ...options }, ownFolders = [], ownNotices = []) {
	const { metafile } = await build({
		bundle: true,
		splitting: true,
		// These are imported on demand, by code that no page calls.
		external: ['node:fs', 'node:path', '@gltf-transform/functions', ...external],
		format: 'esm',
		target: 'es2023',
		minify: true,
		legalComments: 'none',
		banner: { js: BANNER },
		loader: { '.html': 'copy', '.svg': 'copy' },
		metafile: true,
		logLevel: 'warning',
		...options,
	});
	const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
	const folders = new Set(bundled.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
	const notices = [...new Set([...ownFolders, ...[...folders].sort()])].map(noticeOf).concat(ownNotices);
	writeFileSync(join(options.outdir, 'licences.txt'), `${notices.join(`\n\n${'='.repeat(80)}\n\n`)}\n`);
}
