// Loaded only for a file with KTX2 textures.
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';

/** With no compressed format available, a texture becomes plain RGBA, which is the same on every graphics card. */
const FORMATS = {
	astcSupported: false,
	astcHDRSupported: false,
	etc1Supported: false,
	etc2Supported: false,
	dxtSupported: false,
	bptcSupported: false,
	pvrtcSupported: false,
};

/**
 * The transcoder compiles strings to functions. The stock loader would run it in a blob, under the page's security
 * policy, which forbids that. So the build makes the worker a file, and the server gives it a policy of its own.
 */
class ServedKtx2Loader extends KTX2Loader {
	private started?: Promise<void>;

	override init(): Promise<void> {
		this.started ??= this.start().catch((error) => {
			this.started = undefined;
			throw error;
		});
		return this.started;
	}

	private async start(): Promise<void> {
		const transcoderBinary = await (await fetch('basis_transcoder.wasm')).arrayBuffer();
		this.workerPool.setWorkerCreator(() => {
			const worker = new Worker('ktx2-worker.js');
			worker.postMessage({ type: 'init', config: FORMATS, transcoderBinary });
			return worker;
		});
	}
}

export const ktx2Loader: KTX2Loader = Object.assign(new ServedKtx2Loader(), { workerConfig: FORMATS });
