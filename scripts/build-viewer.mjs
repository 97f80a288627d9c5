// Bundles the viewer's page into dist/viewer. The physics, MToon and KTX2 are chunks that the page loads on demand.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import { BANNER, bundlePage } from './bundle-page.mjs';

const OUTPUT = 'dist/viewer';
const BASIS = 'node_modules/three/examples/jsm/libs/basis';

/** What KTX2Loader would put together in a blob: the transcoder, the loader's tables, and its worker's code. */
function ktx2Worker() {
	const tables = ['EngineFormat', 'EngineType', 'TranscoderFormat', 'BasisFormat'].map(
		(name) => `const _${name} = ${JSON.stringify(KTX2Loader[name])};`,
	);
	const transcoder = readFileSync(`${BASIS}/basis_transcoder.js`, 'utf8');
	return [BANNER, ...tables, transcoder, `;(${KTX2Loader.BasisWorker})();\n`].join('\n');
}

await bundlePage(
	{
		entryPoints: ['main.ts', 'style.css', 'index.html', 'icon.svg'].map((name) => `src/viewer/page/${name}`),
		outdir: OUTPUT,
		// The server sends uncompressed GLBs, so these codecs would never be loaded.
		external: ['#draco', 'meshoptimizer*'],
	},
	// three.js has copies of these without their licences. Zstandard's, in the last, covers the transcoder's copy too.
	['node_modules/ktx-parse', 'node_modules/zstddec'],
	// Nor has it that of Basis. The validator's is the plain text of the same one.
	[
		`Basis Universal transcoder, by Binomial LLC (Apache-2.0)\n\n${readFileSync('node_modules/gltf-validator/LICENSE')}`,
	],
);
writeFileSync(`${OUTPUT}/ktx2-worker.js`, ktx2Worker());
copyFileSync(`${BASIS}/basis_transcoder.wasm`, `${OUTPUT}/basis_transcoder.wasm`);
